//! What a run takes and gives, on the CPU or on Vulkan.

pub mod error;
pub mod resources;
pub mod texture;
