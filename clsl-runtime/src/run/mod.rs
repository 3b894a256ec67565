//! The inputs and outputs of a run, on the CPU or on Vulkan.

pub mod addresses;
pub mod error;
#[allow(missing_docs)]
pub mod host;
pub mod memory;
pub mod resources;
pub mod texture;
