//! The harness of clsl's tests. Its functions panic where a test should fail.
//!
//! The tools that it runs are found on the path, where `cargo xtask test` puts them.

mod api;
mod compile;
mod glslang;
mod gpu;
mod handles;
mod lisp;
mod numbers;
mod opengl;
mod refusals;
mod scratch;
mod targets;
mod tint;
mod tools;
mod validator;
mod versions;
mod wgpu;

pub use api::{Api, dispatch_elsewhere, keep_picture};
pub use compile::{compile, compile_named, compile_with, read_back, refusal, validate, verdict};
pub use gpu::{device, device_for, dispatch, draw, shared_device};
pub use lisp::sbcl;
pub use numbers::{Random, assert_close};
pub use opengl::opengl_has;
pub use scratch::{Printed, Scratch};
pub use targets::{program_verdict, refusal_verdict, source_verdict, text_verdict, validate_texts};
pub use tint::tint;
pub use tools::{compile_glsl, disassemble, glsl_twin, with_code, with_words};
pub use versions::{validate_embedded, validate_versions, versions_verdict};
pub use wgpu::{Gpu, draw_in_wgpu, trace_in_wgpu};
