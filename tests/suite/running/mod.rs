//! Packing at run time, and running on the CPU.

mod functions;
mod packing;
mod programs;

fn library(source: &str) -> clsl_runtime::Library {
    let mut library = clsl_runtime::Library::new();
    library.load("test.clsl", source).unwrap();
    library
}
