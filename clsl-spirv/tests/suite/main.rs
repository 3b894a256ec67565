//! The tests of clsl-spirv. They run Khronos's tools: use `cargo xtask test`.

mod builder;
mod damage;
mod disassemble;
mod foreign;
mod library;
mod tools;
