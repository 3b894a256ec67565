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
