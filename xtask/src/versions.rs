//! Tests each version of wgpu and of glam with the features for all other versions off.

use std::process::ExitCode;

use crate::{Result, cargo};

/// The features of `clsl-version-tests` that are on in each run.
const RUNS: [[&str; 2]; 3] =
    [["wgpu-29", "glam-0_32"], ["wgpu-30", "glam-0_33"], ["wgpu-31", "glam-0_34"]];

pub fn test_alone() -> Result<ExitCode> {
    // Selecting the workspace keeps the dependencies' features the same as in `cargo xtask test`, so none is rebuilt.
    // `clsl` is excluded because its examples turn on a version of glam.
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
