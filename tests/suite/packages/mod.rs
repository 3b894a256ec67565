//! Packages: against SBCL, as the host sees them, and in generated Rust.

mod generated;
mod host;
mod lisp;
