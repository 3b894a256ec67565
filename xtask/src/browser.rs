//! The tasks that run clsl in a browser.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, ExitCode};

use crate::web::Site;
use crate::{Result, USAGE, cargo_program, root, run, succeed};

/// Draws the wgpu demo in Chromium and checks its pixels, or only serves it.
pub fn demo(arguments: &[OsString]) -> Result<ExitCode> {
    let build = || Site::build("hosts/browser", &[]);
    match arguments {
        [] => {
            let out = root().join("out");
            fs::create_dir_all(&out)?;
            run(build()?.visitor("hosts/browser/check.cjs")?.arg(out.join("browser.png")))
        }
        [flag] if flag == "--serve" => run(&mut build()?.server()?),
        _ => Err(USAGE.into()),
    }
}

/// Compares the compiler's output in Chromium with its native output.
pub fn compiler(arguments: &[OsString]) -> Result<ExitCode> {
    match arguments {
        [] => compare(&[]),
        [flag] if flag == "--release" => compare(&["--release"]),
        _ => Err(USAGE.into()),
    }
}

fn compare(flags: &[&str]) -> Result<ExitCode> {
    let site = Site::build("tests/wasm", flags)?;
    let mut native = Command::new(cargo_program());
    native.current_dir(root()).args(["run", "--package=clsl-wasm-tests", "--"]);
    succeed(native.arg(&site.folder))?;
    run(&mut site.visitor("tests/wasm/check.cjs")?)
}
