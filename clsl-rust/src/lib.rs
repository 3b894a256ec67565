//! Gets shader source for the compiler, which reads nothing itself: from files, and from Rust's tokens.
//! With the feature `generate`, it also writes the Rust items of what has been compiled.
//!
//! The macros and hot reload both use this crate, so that a reload compiles the text that the macro
//! would. Depend on `clsl` or `clsl-runtime`: anything here may change in any release.

mod crates;
mod files;
#[cfg(feature = "generate")]
pub mod generate;
#[cfg(feature = "tokens")]
pub mod tokens;

pub use crates::{Bundle, Crate, CrateFinder, Link};
pub use files::{Fetched, Files};
