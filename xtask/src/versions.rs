//! Tests each version of wgpu and of glam with no other version's feature on.

use std::process::ExitCode;

use crate::{Result, cargo};

/// The features of `clsl-version-tests` that are on in each run.
const RUNS: [[&str; 2]; 3] =
    [["wgpu-29", "glam-0_32"], ["wgpu-30", "glam-0_33"], ["wgpu-31", "glam-0_34"]];

pub fn test_alone() -> Result<ExitCode> {
    // With the workspace selected, other projects' crates keep the features that `cargo xtask test` built them
    // with, so none is built again. `clsl` is left out because its examples turn on a version of glam.
    let test =
        ["test", "--workspace", "--exclude", "clsl", "--test", "versions", "--no-default-features"];
    for run in RUNS {
        let outcome =
            cargo(&test, &run.map(|name| format!("--features=clsl-version-tests/{name}").into()))?;
        if outcome != ExitCode::SUCCESS {
            return Ok(outcome);
        }
    }
    Ok(ExitCode::SUCCESS)
}
