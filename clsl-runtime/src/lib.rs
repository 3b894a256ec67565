//! The clsl shader compiler at run time, and with the feature `vulkan` a runner for its programs.

#[cfg(feature = "vulkan")]
pub mod vulkan;

pub use clsl_core::*;
