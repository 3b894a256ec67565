//! Runs the checks that a release needs, but that are too slow for the tests.

mod bevy;
mod libraries;
mod listing;

use std::path::Path;
use std::process::Command;
use std::{env, fs, process};

use crate::{Result, cargo_program, root, succeed};

/// A package that is published.
struct Package {
    name: String,
    version: String,
    features: Vec<String>,
}

/// A program that compiles one shader with both the macro and the run-time compiler, and asserts that they agree.
const USER: &str = r#"
clsl::clsl! { (define-shader fill :fragment (&uniform (color :vec4)) (sqrt color)) }

fn main() -> Result<(), clsl_runtime::Error> {
    let mut library = clsl_runtime::Library::new();
    library.load("", "(define-shader fill :fragment (&uniform (color :vec4)) (sqrt color))")?;
    let program = library.compile("fill", clsl::Target::Vulkan)?;
    assert_eq!(program.spirv(clsl::Stage::Fragment), Some(fill::FRAGMENT));
    Ok(())
}
"#;

pub fn check() -> Result<()> {
    let packages = published(root())?;
    for Package { name, features, .. } in &packages {
        for feature in features.iter().map(String::as_str).chain([""]) {
            let arguments = ["check", "-p", name, "--no-default-features", "--features", feature];
            succeed(Command::new(cargo_program()).current_dir(root()).args(arguments))?;
        }
    }
    let document = ["doc", "--workspace", "--all-features", "--no-deps", "--lib"];
    succeed(
        Command::new(cargo_program())
            .current_dir(root())
            .args(document)
            .env("RUSTDOCFLAGS", "-D warnings"),
    )?;
    let outside = env::temp_dir().join(format!("clsl-package-{}", process::id()));
    let result = build_outside(&packages, &outside);
    fs::remove_dir_all(&outside)?;
    result
}

/// Packages the workspace's crates, and runs crates that depend on them. Cargo unpacks each package to verify it, and
/// those unpacked copies are used.
fn build_outside(packages: &[Package], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("user/src"))?;
    let cargo = |place: &Path, arguments: &[&str]| {
        let mut command = Command::new(cargo_program());
        succeed(command.current_dir(place).args(arguments).env("CARGO_TARGET_DIR", folder))
    };
    let mut arguments = vec!["package", "--allow-dirty"];
    arguments.extend(packages.iter().flat_map(|package| ["-p", &package.name]));
    cargo(root(), &arguments)?;

    let mut patches = "[patch.crates-io]\n".to_owned();
    for Package { name, version, .. } in packages {
        patches += &format!("{name}.path = '../package/{name}-{version}'\n");
    }
    let manifest = "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n\
                    [dependencies]\nclsl = '*'\nclsl-runtime = '*'\n";
    fs::write(folder.join("user/Cargo.toml"), [manifest, &patches].concat())?;
    fs::write(folder.join("user/src/main.rs"), USER)?;
    cargo(&folder.join("user"), &["run"])?;
    libraries::check(folder, &patches)?;
    bevy::check(folder, &patches)
}

fn published(workspace: &Path) -> Result<Vec<Package>> {
    let arguments = ["metadata", "--no-deps", "--format-version", "1"];
    let output = Command::new(cargo_program()).current_dir(workspace).args(arguments).output()?;
    let metadata = jzon::parse(&String::from_utf8(output.stdout)?)?;
    let packages = metadata["packages"].members().filter(|package| package["publish"].is_null());
    let packages: Vec<_> = packages.collect();
    packages.iter().copied().try_for_each(listing::check)?;
    Ok(packages
        .into_iter()
        .map(|package| Package {
            name: package["name"].to_string(),
            version: package["version"].to_string(),
            features: package["features"].entries().map(|(name, _)| name.to_owned()).collect(),
        })
        .collect())
}
