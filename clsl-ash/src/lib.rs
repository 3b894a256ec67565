//! Vulkan's create-infos for a clsl program: a module and a feature for each version of ash.
//!
//! The crate `clsl` re-exports the modules. They are separate from `clsl-types` so that the compiler, which needs that
//! crate, can build in parallel with ash.
#![no_std]

extern crate alloc;

#[cfg(feature = "ash-0_38")]
pub mod ash_0_38;
