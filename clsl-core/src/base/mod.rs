//! What every other part stands on: ids, interning, spans and diagnostics.

mod arena;
mod diagnostic;
mod hash;
mod import;
pub(crate) mod known;
pub(crate) mod limits;
mod pool;
mod render;
mod source;
mod symbol;
pub(crate) mod words;

pub(crate) use arena::{Arena, Id};
pub use diagnostic::{Diagnostic, DiagnosticKind, Error, Note};
pub(crate) use diagnostic::{Fault, Faults};
pub(crate) use hash::{FastMap, IdTable, NameTable, hash_name, mix};
pub use import::{Import, Resolver};
pub(crate) use pool::Pool;
pub use source::{Location, decode, read_source};
pub(crate) use source::{Sources, Span};
pub(crate) use symbol::{Interner, Symbol, SymbolMap};
