//! The evaluator: runs a linked, verified module on the CPU.
//!
//! An operation whose result the IR leaves undefined is an error here, so that a missing guard
//! shows. Floats are rounded after every operation, to the precision of their own type.
//!
//! Every value is a run of 64-bit *cells*, one for each scalar. No function recurses, so each
//! value of a module has one place in an invocation's cells, and an invocation can stop anywhere.

mod algebra;
mod cell;
mod function;
mod invocation;
mod memory;
mod operations;
mod picture;
mod prepare;
mod program;
mod resources;
mod sampler;
mod stages;
mod steps;
mod subgroups;
#[cfg(test)]
mod tests;
mod texels;
mod textures;

pub use function::{CpuFunction, Variable};
pub use picture::picture_output;
pub use prepare::Executable;
pub use program::{Bindings, CpuProgram};
pub use resources::Bound;
pub use resources::Resources;
pub use sampler::{Address, Comparison, Filter, Sampler};
pub use stages::{Fragment, Varyings};
pub use texels::{Texels, convert_texels};

use clsl_base::Fault;

/// The steps that one call, one workgroup, one quad or one primitive may take, unless told.
pub const FUEL: u64 = 100_000_000;

type Evaluated<T> = Result<T, Fault>;

/// What was undefined, for an error at the instruction.
type Defined<T> = Result<T, String>;
