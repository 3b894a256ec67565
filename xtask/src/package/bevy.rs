//! Packages `clsl-bevy`, which is outside the workspace, and builds the Bevy demo against the packaged crates.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Result, cargo_program, root, succeed};

/// `folder` holds the workspace's packaged crates. `patches` is the manifest section that makes a crate in that folder
/// use them.
pub fn check(folder: &Path, patches: &str) -> Result<()> {
    let source = root().join("clsl-bevy");
    let [package] = &super::published(&source)?[..] else {
        return Err("`clsl-bevy` is not published".into());
    };
    // Cargo itself would look for clsl in a registry, both to lock the package and to verify it.
    let arguments = ["package", "--allow-dirty", "--no-verify", "--exclude-lockfile"];
    succeed(
        Command::new(cargo_program())
            .current_dir(source)
            .args(arguments)
            .env("CARGO_TARGET_DIR", folder),
    )?;
    let stem = format!("{}-{}", package.name, package.version);
    succeed(
        Command::new("tar")
            .current_dir(folder.join("package"))
            .args(["-xzf", &format!("{stem}.crate")]),
    )?;

    let (demo, copy) = (root().join("hosts/bevy"), folder.join("bevy"));
    for part in ["src", "shaders"] {
        fs::create_dir_all(copy.join(part))?;
        for file in fs::read_dir(demo.join(part))? {
            let file = file?;
            fs::copy(file.path(), copy.join(part).join(file.file_name()))?;
        }
    }
    fs::copy(demo.join("Cargo.lock"), copy.join("Cargo.lock"))?;
    let manifest = fs::read_to_string(demo.join("Cargo.toml"))?
        .replace("path = \"../..\"", "version = \"*\"")
        .replace("path = \"../../clsl-bevy\"", &format!("path = \"../package/{stem}\""));
    fs::write(copy.join("Cargo.toml"), manifest + patches)?;
    crate::hosts::build(&copy)?;
    succeed(crate::hosts::cargo(&copy).args(["test", "--doc", "-p", &package.name]))
}
