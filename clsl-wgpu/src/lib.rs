//! What wgpu needs to run a clsl program: a module and a feature for each version of wgpu.
//!
//! The crate `clsl` re-exports the modules. They are apart from `clsl-types` so that the compiler,
//! which needs that crate, builds while wgpu does.
#![no_std]

extern crate alloc;

#[cfg(feature = "wgpu-31")]
pub mod wgpu_31;
