//! The files that the formatter and the language server work on, some of which an editor has not saved.
//!
//! A file's name, for the compiler, is its canonical path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use clsl_edit::rust::{Invocation, invocations, only_code};
use clsl_edit::{Analysis, Bodies};
use clsl_runtime::__private::{Crate, CrateFinder, read_source};
use clsl_runtime::{Diagnostic, Files, Import, Resolver};

use crate::cargo::Cargo;

#[derive(Default)]
pub struct Project {
    /// The texts that an editor has, by their files' names.
    pub unsaved: Arc<HashMap<String, Arc<str>>>,
    pub cargo: Arc<Cargo>,
}

/// Sources that are loaded together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// The files of an `include_clsl!`, or one file alone.
    Files(Vec<String>),
    /// A Rust file, and the position of a `clsl!` among its invocations.
    Inline(String, usize),
}

pub fn name_of(path: &Path) -> String {
    dunce::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.into())
        .display()
        .to_string()
}

pub fn is_rust(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|extension| extension == "rs")
}

/// The folder of the nearest `Cargo.toml` above a file.
pub fn package_of(file: &str) -> Option<&Path> {
    Path::new(file).ancestors().skip(1).find(|folder| folder.join("Cargo.toml").is_file())
}

/// The `.clsl` and `.rs` files under a folder. It skips hidden folders, cargo's and npm's folders, and any folder that
/// has a file `.clsl-ignore`.
pub fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let is_marked =
            || ["CACHEDIR.TAG", ".clsl-ignore"].iter().any(|mark| entry.path().join(mark).exists());
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || name == "node_modules"
                || name == "target"
                || entry.file_type().is_dir() && is_marked())
    };
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_searched)
        .flatten();
    let paths =
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    paths
        .filter(|path| {
            is_rust(path) || path.extension().is_some_and(|extension| extension == "clsl")
        })
        .collect()
}

impl Project {
    /// The editor's text of a file, or else the saved one.
    pub fn text(&self, file: &str) -> Option<Arc<str>> {
        let saved =
            || clsl_runtime::decode(file, &fs::File::open(file).and_then(read_source).ok()?).ok();
        self.unsaved.get(file).cloned().or_else(|| saved().map(Arc::from))
    }

    /// The unit of each of a Rust file's invocations.
    pub fn units_in(&self, file: &str) -> Vec<Unit> {
        let Some(text) = self.text(file).filter(|text| text.contains("clsl!")) else {
            return Vec::new();
        };
        let folder = package_of(file).or(Path::new(file).parent()).unwrap_or(Path::new(""));
        let unit = |(position, invocation)| match invocation {
            Invocation::Inline { .. } => Unit::Inline(file.into(), position),
            Invocation::Files(paths) => {
                Unit::Files(paths.iter().map(|path| name_of(&folder.join(path))).collect())
            }
        };
        invocations(&text).into_iter().enumerate().map(unit).collect()
    }

    pub fn analyse(&self, unit: &Unit) -> Analysis {
        let sources: Vec<(&str, Arc<str>)> = match unit {
            Unit::Files(files) => {
                files.iter().filter_map(|file| Some((file.as_str(), self.text(file)?))).collect()
            }
            Unit::Inline(file, position) => {
                let text = self.text(file).unwrap_or_default();
                match invocations(&text).get(*position) {
                    Some(Invocation::Inline { code, .. }) => {
                        vec![(file, only_code(&text, code).into())]
                    }
                    _ => Vec::new(),
                }
            }
        };
        self.analysis_of(&sources.iter().map(|(name, text)| (*name, &**text)).collect::<Vec<_>>())
    }

    fn analysis_of(&self, sources: &[(&str, &str)]) -> Analysis {
        // Inline code imports relative to its crate's folder.
        let first = sources.first().map_or("", |(name, _)| name);
        let folder = package_of(first).filter(|_| is_rust(first)).or(Path::new(first).parent());
        let files = Files::in_folder(folder.unwrap_or(Path::new("")))
            .with_finder(Shared(self.cargo.clone()));
        let opened = sources.iter().filter(|(name, _)| !is_rust(name)).filter_map(|(name, _)| {
            Some(((*name).to_owned(), files.open(name.into()).ok()?.name().to_owned()))
        });
        let known = Mutex::new(opened.collect());
        Analysis::new(
            sources,
            Some(Arc::new(Imports { files, known, unsaved: self.unsaved.clone() })),
        )
    }

    /// Indents `text`, the contents of the file at `path`.
    pub fn format(&self, path: &Path, text: &str) -> Result<String, Vec<Diagnostic>> {
        let (shown, name, mut imported) =
            (path.display().to_string(), name_of(path), Bodies::default());
        let codes = match is_rust(path) {
            false => vec![text.to_owned()],
            true => (invocations(text).into_iter())
                .filter_map(|one| {
                    if let Invocation::Inline { code, .. } = one {
                        Some(text[code].to_owned())
                    } else {
                        None
                    }
                })
                .collect(),
        };
        for code in codes.iter().filter(|code| code.contains("import")) {
            self.analysis_of(&[(&name, code)]).files().for_each(|(_, text)| imported.learn(text));
        }
        match is_rust(path) {
            true => clsl_edit::format_rust(&shown, text, &imported),
            false => clsl_edit::format(&shown, text, &imported),
        }
    }
}

/// Lets every analysis use what one run of cargo has found.
#[derive(Debug)]
struct Shared(Arc<Cargo>);

impl CrateFinder for Shared {
    fn find(&self, user: Option<&Crate>, folder: &Path, name: &str) -> io::Result<Crate> {
        self.0.find(user, folder, name)
    }
}

/// Finds imports as the compiler does, but names them by their paths, and prefers the editor's texts.
struct Imports {
    files: Files,
    /// The name under which `files` knows each file.
    known: Mutex<HashMap<String, String>>,
    unsaved: Arc<HashMap<String, Arc<str>>>,
}

impl Imports {
    fn fetch(&self, importer: &str, library: Option<&str>, path: &str) -> io::Result<Import> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let fetched =
            self.files.fetch(known.get(importer).map_or(importer, String::as_str), library, path);
        let Some(name) = fetched.path.as_deref().map(name_of) else { return fetched.import };
        if let Ok(import) = &fetched.import {
            known.insert(name.clone(), import.name().into());
        }
        match self.unsaved.get(&name) {
            Some(text) => Ok(Import::new(&name, text.as_bytes())),
            None => Ok(Import::new(name, fetched.import?.bytes())),
        }
    }
}

impl Resolver for Imports {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.fetch(importer, None, path)
    }

    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        self.fetch(importer, Some(name), path)
    }
}
