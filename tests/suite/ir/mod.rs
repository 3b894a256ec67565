//! The IR as a library. The harness also prints and reads back every module that it compiles.

mod api;
mod mangled;
mod operations;
mod outside;
mod runs;
mod texts;
mod transforms;
