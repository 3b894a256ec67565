//! The tests that cross crates, a module for each topic. Run them with `cargo xtask test`.

mod ash;
mod building;
mod builtins;
mod cases;
mod convert;
mod generated;
mod groups;
mod harness;
mod ir;
mod layout;
mod library;
mod limits;
mod live;
mod macro_input;
mod manual;
mod random;
mod reflection;
mod runner;
mod running;
mod stages;
mod stored;
mod targets;
mod textures;
mod ui_cases;
mod wgpu;
mod workloads;
