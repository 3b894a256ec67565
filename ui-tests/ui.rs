//! Each file in `cases` fails to compile with the output in the `.stderr` file beside it.
//!
//! After a change of wording, run with `TRYBUILD=overwrite` and read the difference.

mod editor;

use std::fs;
use std::path::Path;

/// Puts the files that cases include beside the `Cargo.toml` that trybuild writes.
fn copy_shaders() {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild");
    let folder = project.join(env!("CARGO_PKG_NAME")).join("shaders");
    fs::create_dir_all(&folder).unwrap();
    for file in fs::read_dir("shaders").unwrap().flatten() {
        fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
}

#[test]
fn refusals() {
    copy_shaders();
    let cases = trybuild::TestCases::new();
    cases.compile_fail("cases/*.rs");
    // These quote the system's own messages.
    if cfg!(unix) {
        cases.compile_fail("cases/unix/*.rs");
    }
}
