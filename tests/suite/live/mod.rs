//! Definitions that change while a program runs.

mod fitting;
mod registry;
mod shadowing;
mod threads;

use clsl::{Program, Stage};
use clsl_runtime::{Diagnostic, DiagnosticKind};

/// Whether the fragment shader has this float among its words.
fn holds(program: &Program, value: f32) -> bool {
    program.spirv(Stage::Fragment).unwrap().contains(&value.to_bits())
}

fn kinds(diagnostics: &[Diagnostic]) -> Vec<DiagnosticKind> {
    diagnostics.iter().map(Diagnostic::kind).collect()
}
