//! What vulkano needs to run a clsl program: a module and a feature for each version of vulkano.
//!
//! The crate `clsl` re-exports the modules. They are apart from `clsl-types` so that the compiler,
//! which needs that crate, builds while vulkano does.

#[cfg(feature = "vulkano-0_35")]
pub mod vulkano_0_35;
