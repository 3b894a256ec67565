//! Reads a module part by part, so that a back end or an analysis can be written outside clsl.
//!
//! [`Module::walk`](super::Module::walk) verifies the module first, so every view here keeps the IR's rules.
//!
//! ```
//! # use clsl_core::__private::ir::{Module, Operation, walk};
//! fn count(block: walk::Block<'_>, wanted: Operation) -> usize {
//!     let within = |statement: walk::Statement<'_>| {
//!         let inner: usize = statement.blocks().map(|block| count(block, wanted)).sum();
//!         inner + usize::from(statement.operation() == wanted)
//!     };
//!     block.map(within).sum()
//! }
//!
//! let text = "(:module :compute
//!              (:function main () :void
//!               (:barrier)
//!               (:if (:bool t) (:then (:barrier) (:exit-if)) (:else (:exit-if)))
//!               (:return))
//!              (:entry-point main :workgroup-size (64 1 1)))";
//! let module = Module::read("twice.ir", text)?;
//! let walk = module.walk()?;
//! assert_eq!(count(walk.entry_function().body(), Operation::Barrier), 2);
//! # Ok::<(), clsl_core::Error>(())
//! ```

mod code;
mod data;
mod interface;

use std::fmt;

use clsl_base::{Error, Id};
use clsl_ir::ir::{self, Structure};

pub use clsl_ir::ir::Coherence;
pub use clsl_ir::types::{ScalarKind, Space};
pub use code::{Block, Function, Operand, Statement, Variable};
pub use data::{Constant, ConstantKind, Member, TextureShape, Type, TypeKind};
pub use interface::{Global, Options};

/// A verified module, from which every view is reached.
pub struct Walk<'a> {
    module: &'a ir::Module,
    entry: ir::EntryPoint,
    /// The nesting of each function.
    structures: Vec<Structure>,
}

impl super::Module {
    /// Verifies the module, and gives the views of its parts.
    ///
    /// # Errors
    ///
    /// As [`Self::verify`].
    pub fn walk(&self) -> Result<Walk<'_>, Error> {
        self.verify()?;
        let module = &self.inner;
        let entry = module.entry.expect("the verifier requires an entry point");
        let structures = module.functions.iter().map(|(_, one)| Structure::new(one)).collect();
        Ok(Walk { module, entry, structures })
    }
}

impl Walk<'_> {
    /// The global variables.
    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.module.globals.ids().map(|id| Global::new(self.module, id))
    }

    /// The functions. Each calls only those before it.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.module.functions.ids().map(|id| self.function(id))
    }

    /// The function that the stage runs.
    pub fn entry_function(&self) -> Function<'_> {
        self.function(self.entry.function)
    }

    /// The options of the stage.
    pub fn options(&self) -> Options {
        Options::new(self.entry, self.module.modes)
    }

    /// The pieces of text around the values of a `DebugPrint`, whose first operand is `position`.
    pub fn format(&self, position: u32) -> Option<&[String]> {
        self.module.formats.get(position as usize).map(Vec::as_slice)
    }

    fn function(&self, id: Id<ir::Function>) -> Function<'_> {
        Function { walk: self, id }
    }
}

impl fmt::Debug for Walk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").finish_non_exhaustive()
    }
}
