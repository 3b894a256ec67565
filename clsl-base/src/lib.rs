//! The foundations of the clsl compiler: ids, interned symbols, spans and diagnostics.
//!
//! This crate is internal, and may change in any release. Depend on `clsl` or `clsl-runtime`.
#![allow(missing_docs, reason = "only clsl's own crates read it")]

mod arena;
mod diagnostic;
pub mod floats;
mod hash;
mod help;
mod import;
pub mod known;
mod lean;
pub mod limits;
mod map;
mod pool;
mod render;
mod sort;
mod source;
mod symbol;
pub mod words;

pub use arena::{Arena, Id};
pub use diagnostic::{Diagnostic, DiagnosticKind, Error, Note};
pub use diagnostic::{Fault, Faults, Topic};
pub use hash::{IdTable, NameTable, hash_name, mix};
pub use help::{Edit, Help, Suggestion};
pub use import::{Import, Resolver};
pub use lean::{CollectVec, Each};
pub use map::{FastMap, FastSet};
pub use pool::Pool;
pub use sort::sort_by_rank;
pub use source::{Location, decode, read_source};
pub use source::{Sources, Span};
pub use symbol::{Interner, Symbol, SymbolMap};
