//! Shaders in Common Lisp, compiled to SPIR-V while Rust compiles.
#![no_std]
