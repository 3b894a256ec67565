//! Builds a crate into a site, and runs scripts that serve the site or drive Chromium through it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cross::System;
use crate::{Result, cargo_program, output, root, succeed, tools};

/// The npm packages that the scripts require.
const PACKAGES: [(&str, &str); 3] =
    [("playwright-core", "1.66.1"), ("pngjs", "7.0.0"), ("sirv", "3.0.2")];

/// The names that Chromium's executable has on various systems.
const CHROMIUMS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "chrome"];

/// A folder that holds a crate's `index.html`, its WebAssembly, and the JavaScript that loads that.
pub struct Site {
    pub folder: PathBuf,
}

impl Site {
    /// Builds a site from the library crate in `source`, which is relative to the workspace root. `flags` are passed to
    /// cargo.
    pub fn build(source: &str, flags: &[&str]) -> Result<Self> {
        let module = build_module(source, flags)?;
        let Self { folder } = Self::named(module.file_stem().unwrap_or_default());
        let mut bind = Command::new(wasm_bindgen(&manifest(source))?);
        succeed(
            bind.args(["--target=web", "--no-typescript", "--out-dir"]).args([&folder, &module]),
        )?;
        fs::copy(root().join(source).join("index.html"), folder.join("index.html"))?;
        Ok(Self { folder })
    }

    /// The site of this name, which may not be built yet.
    pub fn named(name: &OsStr) -> Self {
        Self { folder: root().join("target/sites").join(name) }
    }

    /// A command that serves the site on loopback until it is stopped.
    pub fn server(&self) -> Result<Command> {
        self.node("xtask/web/serve.cjs")
    }

    /// A command that runs a script which uses `xtask/web/chromium.cjs`.
    pub fn visitor(&self, script: &str) -> Result<Command> {
        let found = || CHROMIUMS.into_iter().find_map(tools::find_program);
        let chromium = tools::setting("CLSL_CHROMIUM").or_else(found).ok_or(
            "Chromium is not on the path\n\
             help: install it, as with `apt install chromium`, or set CLSL_CHROMIUM to its program",
        )?;
        let mut node = self.node(script)?;
        node.env("CLSL_CHROMIUM", chromium);
        Ok(node)
    }

    /// A command that runs `script`, with the site's folder as its first argument.
    fn node(&self, script: &str) -> Result<Command> {
        let mut node = tools::node(&PACKAGES)?;
        node.arg(root().join(script)).arg(&self.folder);
        Ok(node)
    }
}

fn manifest(source: &str) -> PathBuf {
    root().join(source).join("Cargo.toml")
}

/// Builds the library of the crate in `source` as [`Site::build`] does, and gives its `.wasm` file.
pub fn build_module(source: &str, flags: &[&str]) -> Result<PathBuf> {
    let mut cargo = System::Browser.cargo("build")?;
    cargo.args(["--lib", "--message-format=json-render-diagnostics", "--manifest-path"]);
    cargo.arg(manifest(source)).args(flags).arg("--target-dir").arg(root().join("target"));
    Ok(built_module(&output(&mut cargo)?).ok_or("cargo built no `.wasm` file")?)
}

/// The last `.wasm` file that cargo's messages name.
fn built_module(messages: &str) -> Option<PathBuf> {
    messages.lines().rev().filter_map(|line| jzon::parse(line).ok()).find_map(|message| {
        let mut files = message["filenames"].members().filter_map(|file| file.as_str());
        files.find(|file| file.ends_with(".wasm")).map(PathBuf::from)
    })
}

/// The `wasm-bindgen` program, which must have the version of the crate that `manifest` is built with.
fn wasm_bindgen(manifest: &Path) -> Result<PathBuf> {
    let mut ask = Command::new(cargo_program());
    let id = output(ask.args(["pkgid", "wasm-bindgen", "--manifest-path"]).arg(manifest))?;
    let (_, version) = id.rsplit_once('@').ok_or("cargo names no version of wasm-bindgen")?;
    let folder = tools::apart(&format!("wasm-bindgen-{version}"))?;
    if !folder.join("bin").is_dir() {
        succeed(
            Command::new(cargo_program())
                .args(["install", "wasm-bindgen-cli", "--bin=wasm-bindgen", "--version", version])
                .args(["--quiet", "--debug", "--config=profile.dev.debug=false", "--root"])
                .arg(&folder),
        )?;
    }
    Ok(folder.join("bin/wasm-bindgen"))
}
