//! The clsl shader compiler.

mod backend;
mod base;
mod builtins;
mod ir;
mod lisp;
mod lower;
mod number;
mod syntax;
mod types;

pub use base::{Diagnostic, DiagnosticKind, Error, Location, Note, decode};
