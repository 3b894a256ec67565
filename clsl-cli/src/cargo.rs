//! Finds the shader libraries that imports name, by asking cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, io};

use clsl_runtime::__private::{Crate, CrateFinder, suggest};
use serde_json::Value;

/// Runs `cargo metadata` at the first import from a crate, once for each workspace.
#[derive(Debug, Default)]
pub struct Cargo {
    graphs: Mutex<Vec<Graph>>,
}

/// What `cargo metadata` printed.
#[derive(Debug)]
struct Graph(Value);

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn folder_of(package: &Value) -> PathBuf {
    let folder = Path::new(text(&package["manifest_path"])).parent().unwrap_or(Path::new(""));
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.into())
}

/// An error whose second line is help.
fn failure(why: &str, help: &str) -> io::Error {
    io::Error::other(format!("{why}\n{help}"))
}

/// The output of cargo when it is run in `folder`.
fn cargo(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    let program = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .env("CARGO_TERM_COLOR", "never")
        .output();
    let output = output.map_err(|error| {
        failure(
            &format!("cargo cannot be run: {error}"),
            "install Rust, or put `cargo` on the path",
        )
    })?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(failure(
            &format!("`cargo {}` failed", arguments[0]),
            &format!("mend what cargo says:\n{}", complaint.trim_end()),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Graph {
    fn of(folder: &Path, more: &[&str]) -> io::Result<Self> {
        // Without a platform filter, cargo would also download the dependencies of every other platform.
        let version = cargo(folder, &["-vV"])?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let mut arguments = vec!["metadata", "--format-version", "1"];
        arguments.extend(host.into_iter().flat_map(|host| ["--filter-platform", host]));
        arguments.extend(more);
        Ok(Self(serde_json::from_str(&cargo(folder, &arguments)?)?))
    }

    fn package_in(&self, folder: &Path) -> Option<&Value> {
        items(&self.0["packages"]).iter().find(|package| folder_of(package) == folder)
    }

    /// Each library that `package` can import, with the name that it uses. A package's examples can import the
    /// package's own library.
    fn libraries<'a>(&'a self, package: &'a Value) -> Vec<(&'a str, &'a Value)> {
        let node =
            items(&self.0["resolve"]["nodes"]).iter().find(|node| node["id"] == package["id"]);
        let mut libraries = Vec::new();
        for edge in node.map_or(&[][..], |node| items(&node["deps"])) {
            let found = items(&self.0["packages"]).iter().find(|other| other["id"] == edge["pkg"]);
            libraries.extend(found.map(|found| (text(&edge["name"]), found)));
        }
        let is_library =
            |target: &&Value| items(&target["kind"]).iter().any(|kind| text(kind).ends_with("lib"));
        libraries.extend(
            items(&package["targets"])
                .iter()
                .find(is_library)
                .map(|target| (text(&target["name"]), package)),
        );
        libraries
    }

    /// The library that the package in `folder` calls `name`.
    fn find(&self, folder: &Path, name: &str) -> Option<Crate> {
        let libraries = self.libraries(self.package_in(folder)?);
        let (_, package) = libraries.into_iter().find(|(own, _)| own.replace('-', "_") == name)?;
        let label = format!("{}@{}", text(&package["name"]), text(&package["version"]));
        Some(Crate { label, folder: folder_of(package) })
    }
}

/// The folder of the nearest `Cargo.toml` above the sources in `folder`.
fn enclosing_package(folder: &Path) -> io::Result<PathBuf> {
    let folder =
        dunce::canonicalize(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?;
    let found = folder.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    found.map(Path::to_owned).ok_or_else(not_in_a_package)
}

fn not_in_a_package() -> io::Error {
    failure(
        "this source is in no cargo package",
        "put it under the folder of a `Cargo.toml` that depends on that crate",
    )
}

impl CrateFinder for Cargo {
    fn find(&self, user: Option<&Crate>, folder: &Path, name: &str) -> io::Result<Crate> {
        let folder =
            user.map_or_else(|| enclosing_package(folder), |user| Ok(user.folder.clone()))?;
        let mut graphs = self.graphs.lock().unwrap_or_else(PoisonError::into_inner);
        if graphs.iter().all(|graph| graph.package_in(&folder).is_none()) {
            graphs.push(Graph::of(&folder, &[])?);
        }
        if let Some(found) = graphs.iter().find_map(|graph| graph.find(&folder, name)) {
            return Ok(found);
        }
        let (graph, package) =
            (graphs.iter().find_map(|graph| Some((graph, graph.package_in(&folder)?))))
                .ok_or_else(not_in_a_package)?;
        let known: Vec<_> = graph.libraries(package).into_iter().map(|(name, _)| name).collect();
        let help = suggest(name, known)
            .unwrap_or_else(|| format!("add it to `{}`", folder.join("Cargo.toml").display()));
        let missing =
            failure(&format!("`{}` has no dependency of that name", text(&package["name"])), &help);
        if !items(&package["dependencies"]).iter().any(|dependency| dependency["optional"] == true)
        {
            return Err(missing);
        }
        graphs.push(Graph::of(&folder, &["--all-features"])?);
        graphs.last().and_then(|graph| graph.find(&folder, name)).ok_or(missing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These folders are shown in messages, and cargo is run in them.
    #[test]
    fn a_packages_folder_is_spelled_as_people_spell_it() {
        let folder = tempfile::tempdir().unwrap();
        let manifest = folder.path().join("Cargo.toml");
        std::fs::write(&manifest, "").unwrap();
        let found = enclosing_package(folder.path()).unwrap();
        assert_eq!(found, folder_of(&serde_json::json!({ "manifest_path": manifest })));
        assert!(!found.display().to_string().starts_with(r"\\?\"), "{}", found.display());
    }
}
