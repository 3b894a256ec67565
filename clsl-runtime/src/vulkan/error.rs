//! The errors of Vulkan calls.

pub(super) use crate::RunError as Error;
pub(super) use crate::run::error::{Result, require};

/// Converts a Vulkan error. This is not a `From` impl, which would expose an ash type in the public API.
pub(super) fn driver(result: ash::vk::Result) -> Error {
    Error::Driver(format!("{result} ({result:?})"))
}
