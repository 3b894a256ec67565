//! Gets shader source from files and from Rust tokens, since the compiler does no I/O itself. With the feature
//! `generate`, this crate also generates the Rust items for compiled programs.
//!
//! The macros and hot reload both use this crate, so that a reload compiles the same text as the macro would. Depend on
//! `clsl` or `clsl-runtime` instead: anything here may change in any release.

mod crates;
mod files;
#[cfg(feature = "generate")]
pub mod generate;
#[cfg(feature = "tokens")]
pub mod tokens;

pub use crates::{Bundle, Crate, CrateFinder, Link};
pub use files::{Fetched, Files};
