//! Why a program could not be run.

use std::fmt;

use clsl_types::Feature;

/// Why a program could not be run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, no driver, or no device that fits. The text says which.
    NoDriver(String),
    /// The validation layer was asked for, and is not installed.
    NoValidationLayer,
    /// The device lacks these features, or was made without them.
    MissingFeatures(Vec<Feature>),
    /// What was given does not fit the program or the device.
    Input(String),
    /// What the validation layer said.
    Validation(Vec<String>),
    /// A Vulkan call failed.
    Driver(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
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
        }
    }
}

impl std::error::Error for Error {}

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Not a `From`, which would show an ash type in public.
pub(super) fn driver(result: ash::vk::Result) -> Error {
    Error::Driver(format!("{result} ({result:?})"))
}

/// Returns an [`Error::Input`] with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::vulkan::Error::Input(format!($($message)*)));
        }
    };
}

pub(super) use require;
