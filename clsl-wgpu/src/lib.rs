//! What wgpu needs to run a clsl program: a module and a feature for each version of wgpu.
//!
//! The crate `clsl` re-exports the modules. They are separate from `clsl-types` so that the compiler, which needs that
//! crate, can build in parallel with wgpu.
#![no_std]
// Each version's module compiles the folder `helpers` against its own wgpu.
#![allow(clippy::duplicate_mod)]

extern crate alloc;

mod since;
#[cfg(feature = "wgpu-29")]
pub mod wgpu_29;
#[cfg(feature = "wgpu-30")]
pub mod wgpu_30;
#[cfg(feature = "wgpu-31")]
pub mod wgpu_31;
