//! Imports and hot reload. They depend on the file system and on no tool, so they run under Wine too.

mod imports;
#[path = "../../../tests/suite/limits/nesting.rs"]
#[expect(dead_code, reason = "only the sources that take the most stack are used here")]
mod nesting;
mod reloader;
