//! The tests that cross crates, a module for each topic. Run them with `cargo xtask test`.

mod building;
mod builtins;
mod cases;
mod generated;
mod harness;
mod layout;
mod library;
mod limits;
mod macro_input;
mod manual;
mod random;
mod reflection;
mod runner;
mod stages;
mod textures;
mod ui_cases;
mod workloads;
