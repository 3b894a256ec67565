//! The Lisp of the clsl compiler. It knows no shader type.
//!
//! [`syntax`] reads text into forms and prints them, [`number`] is their arithmetic, and [`lisp`] runs the
//! bodies of macros.
//!
//! This crate is internal, and may change in any release. Depend on `clsl` or `clsl-runtime`.
#![allow(missing_docs, reason = "only clsl's own crates read it")]

pub mod lisp;
pub mod number;
pub mod syntax;
