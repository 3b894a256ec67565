//! The clsl shader compiler.

mod backend;
mod base;
mod builtins;
#[cfg(any(test, feature = "eval"))]
mod eval;
mod ir;
mod lisp;
mod lower;
mod number;
mod syntax;
mod types;

pub use base::{Diagnostic, DiagnosticKind, Error, Location, Note, decode};

/// What only clsl's own crates use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    /// Runs programs on the CPU.
    #[cfg(feature = "eval")]
    pub mod eval {
        pub use crate::eval::{Address, Bindings, Bound, Comparison, CpuProgram, FUEL, Filter};
        pub use crate::eval::{Fragment, Sampler, Texels, Varyings};
        pub use crate::ir::{BuiltIn, Slot};
    }
}
