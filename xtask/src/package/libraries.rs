//! Builds the application in `tests/libraries` against clsl's packaged crates. The application gets its shader
//! libraries in three ways: by path, from a git URL, and from the packages that `cargo package` makes of them.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::succeed;
use crate::{Result, cargo_program, root};

/// Each library's package, its folder in `tests/libraries`, and its dependency on another.
const LIBRARIES: [(&str, &str, &str); 3] = [
    ("random", "random", ""),
    ("noise-lib", "noise", "random = { path = '../random', version = '=0.1.0' }"),
    ("brdf", "brdf", "rng = { package = 'random', path = '../random', version = '=0.1.0' }"),
];

/// `folder` is the target folder, and holds every crate. `patches` is the manifest section that points a crate in that
/// folder at clsl's packaged crates.
pub fn check(folder: &Path, patches: &str) -> Result<()> {
    let sources = folder.join("libraries");
    for (name, from, dependency) in LIBRARIES {
        write_crate(&sources.join(name), name, from, dependency)?;
    }
    fs::write(
        sources.join("Cargo.toml"),
        "[workspace]\nresolver = '3'\nmembers = ['random', 'noise-lib', 'brdf']\n",
    )?;

    let git =
        |arguments: &[&str]| succeed(Command::new("git").current_dir(&sources).args(arguments));
    git(&["init", "--quiet"])?;
    git(&["add", "."])?;
    git(&[
        "-c",
        "user.name=clsl",
        "-c",
        "user.email=clsl@example.com",
        "commit",
        "--quiet",
        "--no-gpg-sign",
        "-m",
        "Add the libraries",
    ])?;
    let url = format!(
        "file:///{}",
        sources.display().to_string().replace('\\', "/").trim_start_matches('/')
    );
    Application::new(folder, "from-git", &|_| format!("git = '{url}'"), patches)?.run(&["5.25"])?;

    // The libraries' names are made up, so cargo runs offline to keep it from looking for them in a registry.
    let packing = ["package", "--workspace", "--offline", "--no-verify", "--exclude-lockfile"];
    succeed(cargo(folder, &sources).args(packing))?;
    let mut with_libraries = patches.to_owned();
    for (name, ..) in LIBRARIES {
        succeed(
            Command::new("tar")
                .current_dir(folder.join("package"))
                .args(["-xzf", &format!("{name}-0.1.0.crate")]),
        )?;
        with_libraries += &format!("{name}.path = '../package/{name}-0.1.0'\n");
    }
    let packaged = Application::new(
        folder,
        "from-packages",
        &|_| "version = '=0.1.0'".into(),
        &with_libraries,
    )?;
    Application { is_offline: true, ..packaged }.run(&["5.25"])?;

    // The first run edits a library and reloads it. The second finds that the edit has been built in.
    let by_path = Application::new(
        folder,
        "by-path",
        &|name| format!("path = '../libraries/{name}'"),
        patches,
    )?;
    by_path.run(&["5.25", &sources.join("random/shaders/random.clsl").to_string_lossy()])?;
    by_path.run(&["7.75"])
}

struct Application<'a> {
    target: &'a Path,
    name: &'a str,
    is_offline: bool,
}

impl<'a> Application<'a> {
    /// Writes the application's crate. `source` returns the manifest keys that say where to find the library with a
    /// given name.
    fn new(
        target: &'a Path,
        name: &'a str,
        source: &dyn Fn(&str) -> String,
        patches: &str,
    ) -> Result<Self> {
        let (noise, brdf) = (source("noise-lib"), source("brdf"));
        let rest = format!(
            "clsl-runtime = '*'\nnoise-lib = {{ {noise} }}\nshading = {{ package = 'brdf', {brdf} }}\n[workspace]\n{patches}"
        );
        write_crate(&target.join(name), name, "app", &rest)?;
        fs::copy(target.join("user/Cargo.lock"), target.join(name).join("Cargo.lock"))?;
        Ok(Self { target, name, is_offline: false })
    }

    /// Runs the application, and then checks its shaders with `clsl check`.
    fn run(&self, arguments: &[&str]) -> Result<()> {
        let (folder, offline) =
            (self.target.join(self.name), self.is_offline.then_some(("CARGO_NET_OFFLINE", "true")));
        succeed(cargo(self.target, &folder).envs(offline).args(["run", "--"]).args(arguments))?;
        let mut command = Command::new(cargo_program());
        command
            .current_dir(root())
            .envs(offline)
            .args(["run", "--quiet", "-p", "clsl-cli", "--", "check"]);
        succeed(command.arg(folder.join("shaders/scene.clsl")))
    }
}

fn cargo(target: &Path, folder: &Path) -> Command {
    let mut command = Command::new(cargo_program());
    command.current_dir(folder).env("CARGO_TARGET_DIR", target);
    command
}

/// Copies the crate `from` of `tests/libraries`, and gives it a manifest that ends with `rest`.
fn write_crate(folder: &Path, name: &str, from: &str, rest: &str) -> Result<()> {
    copy(&root().join("tests/libraries").join(from), folder)?;
    let manifest = format!(
        "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n[dependencies]\nclsl = '{}'\n{rest}\n",
        env!("CARGO_PKG_VERSION")
    );
    Ok(fs::write(folder.join("Cargo.toml"), manifest)?)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name()))?,
            false => _ = fs::copy(entry.path(), to.join(entry.file_name()))?,
        }
    }
    Ok(())
}
