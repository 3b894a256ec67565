//! The middle end and the back ends of the clsl compiler. This crate knows nothing of Lisp syntax.
//!
//! [`ir`] specifies the representation. [`transform`] rewrites a module for a target's [`profile`], and
//! [`backend`] prints it.
//!
//! This crate is internal, and may change in any release. The public face of the IR is the module `ir`
//! of `clsl-runtime`.
#![allow(missing_docs, reason = "only clsl's own crates read it")]
#![cfg_attr(not(test), warn(clippy::wildcard_enum_match_arm))]

pub mod analysis;
pub mod backend;
#[cfg_attr(not(feature = "eval"), allow(dead_code, reason = "rustc makes no code for it"))]
pub mod eval;
pub mod ir;
pub mod profile;
mod refusal;
pub mod transform;
pub mod types;
