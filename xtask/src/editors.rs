//! Tests what is under `editors`: VS Code's grammar and package, and real edits in Neovim and Emacs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Result, cargo_program, output, root, succeed, tools};

const NEOVIM: (&str, &str) = ("nvim", "0.12.2");
const EMACS: (&str, &str) = ("emacs", "30.2");

pub fn check() -> Result<()> {
    vs_code()?;
    let folder = build_command()?;
    let edit = |package, flags: [&str; 2], script: &str| {
        let mut editor = tools::program_apart(package)?;
        tools::prepend(&mut editor, "PATH", folder.clone())?;
        // An editor that asks a question must fail, rather than wait for an answer.
        succeed(editor.args(flags).arg("-l").arg(root().join(script)).stdin(Stdio::null()))
    };
    edit(NEOVIM, ["--headless", "--clean"], "editors/neovim/test.lua")?;
    edit(EMACS, ["-Q", "--batch"], "editors/emacs/test.el")
}

/// Tests the extension's grammars, and packages it as `out/clsl.vsix`.
fn vs_code() -> Result<()> {
    let npm = || -> Result<Command> {
        let mut npm = tools::npm()?;
        npm.current_dir(root().join("editors/vscode"));
        Ok(npm)
    };
    let out = root().join("out");
    fs::create_dir_all(&out)?;
    succeed(npm()?.args(["install", "--no-audit", "--no-fund", "--no-package-lock"]))?;
    succeed(npm()?.arg("test"))?;
    succeed(npm()?.args(["run", "package", "--", "--out"]).arg(out.join("clsl.vsix")))
}

/// Builds the `clsl` command, and gives the folder that holds it.
fn build_command() -> Result<PathBuf> {
    let mut cargo = Command::new(cargo_program());
    cargo.current_dir(root()).args(["build", "--package=clsl-cli", "--bin=clsl"]);
    let messages = output(cargo.arg("--message-format=json-render-diagnostics"))?;
    let folder = messages.lines().filter_map(|line| jzon::parse(line).ok()).find_map(|message| {
        Path::new(message["executable"].as_str()?).parent().map(Path::to_owned)
    });
    Ok(folder.ok_or("cargo built no `clsl` command")?)
}
