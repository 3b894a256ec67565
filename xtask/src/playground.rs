//! Builds the playground, and serves, tests or measures it.

use std::ffi::OsString;
use std::fs;
use std::process::ExitCode;

use crate::web::{self, Site};
use crate::{Result, USAGE, root, run, succeed, tools};

/// A browser's local storage is separate for each port, so a fixed port keeps the user's drafts.
const PORT: &str = "8158";

/// The cargo flags for the build that visitors get.
const SMALL: &[&str] = &["--profile=playground"];

/// The cargo flags for the fastest build.
const QUICK: &[&str] = &["--config=profile.dev.debug=false"];

pub fn task(arguments: &[OsString]) -> Result<ExitCode> {
    let words: Option<Vec<_>> = arguments.iter().map(|word| word.to_str()).collect();
    let test = |site: Site| site.visitor("playground/tests/run.cjs");
    match words.ok_or(USAGE)?[..] {
        [] => run(build("playground", SMALL)?.server()?.arg(PORT)),
        ["build"] => {
            println!("the site is in {}", build("playground", SMALL)?.folder.display());
            Ok(ExitCode::SUCCESS)
        }
        ["test"] => run(&mut test(build("playground", SMALL)?)?),
        ["test", "--short"] => run(test(build("playground-quick", QUICK)?)?.arg("--short")),
        ["measure"] => {
            run(&mut build("playground", SMALL)?.visitor("playground/tests/measure.cjs")?)
        }
        _ => Err(USAGE.into()),
    }
}

/// Builds the site `name`. `flags` are passed to cargo when it builds the WebAssembly.
fn build(name: &str, flags: &[&str]) -> Result<Site> {
    install_packages()?;
    let (module, site) = (web::build_module("playground", flags)?, Site::named(name.as_ref()));
    succeed(
        tools::node(&[])?.arg(root().join("playground/build.mjs")).args([&site.folder, &module]),
    )?;
    Ok(site)
}

/// Installs the npm packages in the lock file, unless they were installed after the lock file last changed.
fn install_packages() -> Result<()> {
    let folder = root().join("playground");
    let changed =
        |file: &str| fs::metadata(folder.join(file)).and_then(|file| file.modified()).ok();
    // npm writes this file once the packages are in place.
    if changed("node_modules/.package-lock.json") >= changed("package-lock.json") {
        return Ok(());
    }
    succeed(tools::npm()?.current_dir(folder).args(["ci", "--no-audit", "--no-fund"]))
}
