//! The errors of Vulkan calls.

pub(super) use crate::RunError as Error;
pub(super) use crate::run::error::{Result, require};

/// Not a `From`, which would show an ash type in public.
pub(super) fn driver(result: ash::vk::Result) -> Error {
    Error::Driver(format!("{result} ({result:?})"))
}
