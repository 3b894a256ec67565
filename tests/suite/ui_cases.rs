//! `ui-tests/cases` shows every kind of diagnostic, and every family of refusals.

use std::fs;
use std::path::{Path, PathBuf};

use clsl_core::DiagnosticKind;

use crate::cases::diagnostics;

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

#[test]
fn every_kind_of_diagnostic_has_a_case() {
    let mut shown = Vec::new();
    for case in [files("../ui-tests/cases", "rs"), files("../ui-tests/cases/unix", "rs")].concat() {
        let output = fs::read_to_string(case.with_extension("stderr")).unwrap();
        let text = fs::read_to_string(&case).unwrap().replace("\r\n", "\n");
        // Inline code means the same to the library, which tells the kinds that rustc does not.
        for invocation in text.split("\nclsl::clsl! {\n").skip(1) {
            let found = diagnostics("case", invocation.split("\n}").next().unwrap());
            let printed = found
                .iter()
                .filter(|one| output.contains(one.message().split(": ").next().unwrap()));
            shown.extend(printed.map(|one| one.kind()));
        }
    }
    // No macro gives these. No input is known to cause an internal error: one that did would be a
    // fault to fix. The others come of changing definitions, or of the IR, and `live` and `ir` have their cases.
    use DiagnosticKind::{BrokenProgram, ForwardReference, Internal, LayoutChanged, UndefinedName};
    shown.extend([
        DiagnosticKind::Ir,
        Internal,
        UndefinedName,
        LayoutChanged,
        ForwardReference,
        BrokenProgram,
    ]);
    let missing: Vec<_> = DiagnosticKind::ALL.iter().filter(|kind| !shown.contains(kind)).collect();
    assert!(missing.is_empty(), "add to ui-tests/cases: {missing:?}");
}

#[test]
fn every_family_of_refusals_has_a_case() {
    let name = |path: &PathBuf| path.file_stem().unwrap().to_string_lossy().replace('-', "_");
    let cases: Vec<_> = files("../ui-tests/cases", "stderr").iter().map(name).collect();
    let families = files("cases/refusals", "clsl");
    let missing: Vec<_> = families.iter().map(name).filter(|one| !cases.contains(one)).collect();
    assert!(!families.is_empty() && missing.is_empty(), "add to ui-tests/cases: {missing:?}");
}
