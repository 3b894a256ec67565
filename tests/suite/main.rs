//! The tests that cross crates, a module for each topic. Run them with `cargo xtask test`.

mod generated;
mod harness;
mod layout;
mod macro_input;
mod reflection;
mod runner;
mod workloads;
