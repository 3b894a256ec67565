//! Why a program could not be run.

use std::fmt;
use std::time::Duration;

use clsl_types::Feature;

use crate::pack;

/// Why a program could not be run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunError {
    /// On the CPU, the code did something undefined or ran out of fuel.
    Shader(clsl_core::Error),
    /// A value does not fit its type.
    Value(pack::Error),
    /// There is no Vulkan loader, no driver, or no suitable device. The message says which.
    NoDriver(String),
    /// The validation layer was asked for, and is not installed.
    NoValidationLayer,
    /// The device lacks these features, or was made without them.
    MissingFeatures(Vec<Feature>),
    /// An input does not fit the program or the device.
    Input(String),
    /// The validation layer reported these messages.
    Validation(Vec<String>),
    /// A Vulkan call failed.
    Driver(String),
    /// The device did not finish in this time. It may still be busy, so it takes no more work.
    Timeout(Duration),
}

impl fmt::Display for RunError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shader(error) => error.fmt(formatter),
            Self::Value(error) => error.fmt(formatter),
            Self::NoDriver(reason) => write!(formatter, "no Vulkan driver to run on: {reason}"),
            Self::NoValidationLayer => {
                formatter.write_str("the Vulkan validation layer is not installed")
            }
            Self::MissingFeatures(features) => {
                formatter.write_str("the device does not have")?;
                features.iter().try_for_each(|feature| write!(formatter, " :{feature}"))
            }
            Self::Input(message) => formatter.write_str(message),
            Self::Validation(messages) => {
                write!(formatter, "the validation layer says:\n{}", messages.join("\n"))
            }
            Self::Driver(message) => write!(formatter, "the Vulkan driver failed: {message}"),
            Self::Timeout(time) => write!(formatter, "the device did not finish in {time:?}"),
        }
    }
}

impl std::error::Error for RunError {}

impl From<clsl_core::Error> for RunError {
    fn from(error: clsl_core::Error) -> Self {
        Self::Shader(error)
    }
}

impl From<pack::Error> for RunError {
    fn from(error: pack::Error) -> Self {
        Self::Value(error)
    }
}

pub(crate) type Result<T> = std::result::Result<T, RunError>;

/// Returns an [`RunError::Input`] with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::RunError::Input(format!($($message)*)));
        }
    };
}

pub(crate) use require;
