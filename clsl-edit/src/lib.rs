//! Formats sources, and answers an editor's queries about them, even if they have errors.
//!
//! This crate reads no files and knows no protocol. A position is a file's name and a byte offset. A new [`Analysis`]
//! is made after each edit. It asks the compiler what is defined and what type each variable has. It resolves local
//! names itself, using a syntax tree of the text as written.
#![allow(missing_docs, reason = "only clsl's own crates read it")]

mod analysis;
mod complete;
mod format;
mod hover;
mod indent;
mod locals;
mod marks;
mod navigate;
mod problems;
pub mod rust;
mod tree;

pub use analysis::{Analysis, Kind, Place};
pub use complete::{Completion, Signature};
pub use format::{Bodies, changed_lines, format, format_rust};
pub use marks::Symbol;
pub use navigate::Target;
pub use problems::{Fix, Problem};
