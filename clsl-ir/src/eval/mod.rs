//! The evaluator: runs a linked, verified module on the CPU.
//!
//! An operation whose result the IR leaves undefined is an error here, so that a missing guard
//! shows. Floats are rounded after every operation, to the precision of their own type.
//!
//! Every value is a run of 64-bit *cells*, one for each scalar. No function recurses, so each
//! value of a module has one place in an invocation's cells, and an invocation can stop anywhere.
//!
//! Without the feature `eval`, the evaluator only computes [`constant`]s.

#[cfg(feature = "eval")]
mod addresses;
mod algebra;
mod cell;
mod constants;
#[cfg(feature = "eval")]
mod cooperative;
#[cfg(feature = "eval")]
mod function;
mod invocation;
mod memory;
#[cfg(feature = "eval")]
mod meshes;
mod operations;
#[cfg(feature = "eval")]
mod picture;
mod prepare;
#[cfg(feature = "eval")]
mod program;
#[cfg(feature = "eval")]
mod rays;
mod resources;
mod sampler;
#[cfg(feature = "eval")]
mod scene;
#[cfg(feature = "eval")]
mod stages;
mod steps;
#[cfg(feature = "eval")]
mod subgroups;
#[cfg(test)]
mod tests;
mod texels;
mod textures;
#[cfg(feature = "eval")]
mod workgroups;

#[cfg(feature = "eval")]
pub use self::{
    function::{CpuFunction, Variable},
    meshes::Mesh,
    picture::picture_output,
    prepare::Executable,
    program::{Bindings, CpuProgram},
    resources::{Bound, Resources},
    sampler::{Address, Comparison, Filter, Sampler},
    scene::{Geometry, Instance, Primitives, Scene},
    stages::{Fragment, Varyings},
    texels::{Texels, convert_texels},
};
#[cfg(not(feature = "eval"))]
use self::{prepare::Executable, sampler::Sampler, texels::Texels};
pub use constants::constant;

use clsl_base::Fault;

/// The default limit on the steps that one call, one workgroup, one quad or one primitive may take.
pub const FUEL: u64 = 100_000_000;

type Evaluated<T> = Result<T, Fault>;

/// A result whose error says what was undefined. The error is reported at the instruction.
type Defined<T> = Result<T, String>;
