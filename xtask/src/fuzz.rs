//! Runs the targets in `fuzz/` under libFuzzer, one after another.

use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode};

use crate::{Result, USAGE, root, run, tools};

const TARGETS: [&str; 5] = ["source", "macros", "format", "ir", "spirv"];

/// libFuzzer's settings: the time and memory that count as a failure, and how inputs are chosen.
const SETTINGS: [&str; 5] = [
    "-timeout=20",
    "-rss_limit_mb=1536",
    "-max_len=4096",
    "-entropic_scale_per_exec_time=1",
    "-print_final_stats=1",
];

/// A command for `cargo fuzz`. It uses rustup's `cargo`, since the one that runs this task knows only its own
/// toolchain.
fn cargo_fuzz() -> Result<Command> {
    let mut command = tools::command(OsStr::new("cargo"))?;
    command.args(["+nightly", "fuzz"]).current_dir(root());
    Ok(command)
}

pub fn fuzz(arguments: &[OsString]) -> Result<ExitCode> {
    let (seconds, named) = match arguments.split_first() {
        Some((first, rest)) => (first.to_str().and_then(|text| text.parse().ok()), rest),
        None => (Some(600_u32), arguments),
    };
    let seconds = seconds.filter(|seconds| *seconds > 0).ok_or(USAGE)?;
    if let Some(unknown) = named.iter().find(|name| !TARGETS.iter().any(|known| name == known)) {
        let (unknown, known) = (unknown.display(), TARGETS.join(", "));
        return Err(format!("no fuzz target is called `{unknown}`: choose among {known}").into());
    }
    if !cargo_fuzz()?.arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Err(
            "first run `rustup install nightly` and `cargo install cargo-fuzz --locked`".into()
        );
    }
    let folder = root().join("target").join("fuzz");
    let seed = ["run", "--package", "clsl-fuzz", "--features", "seed", "--bin", "seed", "--"];
    let mut outcome = crate::cargo(&seed, &[folder.clone().into()])?;
    let is_wanted = |target: &&str| named.is_empty() || named.iter().any(|name| name == target);
    for target in TARGETS.into_iter().filter(is_wanted) {
        if outcome != ExitCode::SUCCESS {
            break;
        }
        let own = folder.join(target);
        // The code under test is safe, so a sanitizer would only slow it.
        outcome = run(cargo_fuzz()?
            .args(["run", "--sanitizer", "none", "--codegen-units", "16", target])
            .args([own.join("corpus"), own.join("seeds")])
            .args(["--", &format!("-max_total_time={seconds}")])
            .arg(format!("-dict={}", own.join("dictionary").display()))
            .args(SETTINGS))?;
    }
    Ok(outcome)
}
