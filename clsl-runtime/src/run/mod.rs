//! What a run takes and gives, on the CPU or on Vulkan.

pub mod error;
#[allow(missing_docs)]
pub mod host;
pub mod resources;
pub mod texture;
