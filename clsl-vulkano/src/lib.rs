//! What vulkano needs to run a clsl program: a module and a feature for each version of vulkano.
//!
//! The crate `clsl` re-exports the modules. They are separate from `clsl-types` so that the compiler, which needs that
//! crate, can build in parallel with vulkano.

#[cfg(feature = "vulkano-0_35")]
pub mod vulkano_0_35;
