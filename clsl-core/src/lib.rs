//! The clsl shader compiler.

mod backend;
mod base;
mod ir;
mod number;
mod syntax;
mod types;

pub use base::{Diagnostic, DiagnosticKind, Error, Location, Note, decode};
