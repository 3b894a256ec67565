//! Finds the files that an invocation's code imports.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use clsl_core::__private::read_source;
use clsl_core::{Import, Resolver};

use crate::report::{Place, Report};
use crate::source::{Origin, Source, resolve, shown};

/// Clones share what has been found.
#[derive(Clone, Default)]
pub struct Imports(Arc<Mutex<Vec<File>>>);

struct File {
    name: String,
    path: PathBuf,
    identity: Option<PathBuf>,
    /// Of an import: its text, and the source and the path that first named it.
    imported: Option<(String, String, String)>,
}

impl File {
    fn new(path: PathBuf) -> Self {
        Self { name: shown(&path), identity: path.canonicalize().ok(), path, imported: None }
    }
}

impl Imports {
    /// `paths` are those of the invocation itself.
    pub fn after(paths: &[String]) -> Self {
        Self(Arc::new(Mutex::new(paths.iter().map(|path| File::new(resolve(path))).collect())))
    }

    fn files(&self) -> MutexGuard<'_, Vec<File>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What messages call the file at `path`, if it was read.
    pub fn name_of(&self, path: &str) -> Option<String> {
        let identity = resolve(path).canonicalize().ok()?;
        Some(
            self.files()
                .iter()
                .find(|file| file.identity.as_ref() == Some(&identity))?
                .name
                .clone(),
        )
    }

    /// Adds the files that were imported to `sources`, and has cargo watch them.
    pub fn record(&self, sources: &mut Vec<Source>, report: &mut Report) {
        for file in self.files().iter_mut() {
            let Some((text, importer, written)) = file.imported.take() else { continue };
            // rustc points at the last thing on the way there that it can see.
            let importer = sources.iter().find(|source| source.name == importer);
            let place = importer.map_or_else(Place::call_site, |source| match &source.origin {
                Origin::Literal(span) => Place::at(*span),
                Origin::Tokens(map) => {
                    let start = source.text.find(&format!("\"{written}\"")).unwrap_or(0);
                    map.place(&(start..start + 1))
                }
            });
            report.depend_on(&file.path, place.start());
            sources.push(Source {
                name: file.name.clone(),
                text,
                origin: Origin::Literal(place.start()),
            });
        }
    }
}

impl Resolver for Imports {
    fn resolve(&self, importer: &str, written: &str) -> io::Result<Import> {
        let mut files = self.files();
        let folder = files.iter().find(|file| file.name == importer).map(|file| file.path.parent());
        let mut file = File::new(resolve(folder.flatten().unwrap_or(Path::new("")).join(written)));
        let bytes = read_source(fs::File::open(&file.path)?)?;
        let is_same = |known: &&File| known.identity.is_some() && known.identity == file.identity;
        if let Some(known) = files.iter().find(is_same) {
            return Ok(Import::new(&known.name, bytes));
        }
        let import = Import::new(&file.name, bytes);
        file.imported = Some((import.text().unwrap_or_default(), importer.into(), written.into()));
        files.push(file);
        Ok(import)
    }
}
