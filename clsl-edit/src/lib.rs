//! Formats sources, and answers an editor's questions about them, however broken they are.
//!
//! It reads no file and knows no protocol. A place is a file's name and a byte offset. An [`Analysis`] is made
//! afresh after each edit. The compiler tells it what is defined and what type each variable has, and it finds
//! local names itself, in a tree of the text as it is written.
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
