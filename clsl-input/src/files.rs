//! Reads sources from the file system.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use clsl_base::{Import, Resolver, read_source};

/// The [`Resolver`] of files: an import's path starts at the folder of the file that has it.
///
/// A file keeps the name that it was first found under, however a later path spells it. Clones share
/// what they know. Give a clone to `Library::set_resolver`, and load what [`Self::read`] gives.
#[derive(Clone, Debug, Default)]
pub struct Files {
    folder: PathBuf,
    /// A prefix that names leave out of their paths.
    hidden_prefix: PathBuf,
    known: Arc<Mutex<Known>>,
}

#[derive(Debug, Default)]
struct Known {
    /// The name of each file, by its canonical path.
    names: HashMap<PathBuf, String>,
    /// The path that each file was first found at, by its name.
    paths: HashMap<String, PathBuf>,
    asked: Vec<PathBuf>,
}

impl Files {
    /// Paths in text that came from no file start at the current folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Paths in text that came from no file start at `folder`, as do those of [`Self::read`].
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// Leaves `prefix` out of the names of the files that are under it.
    #[doc(hidden)]
    pub fn named_from(self, prefix: PathBuf) -> Self {
        Self { hidden_prefix: prefix, ..self }
    }

    /// Reads a source that is to be loaded by the name that it has here.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Import> {
        self.open(self.folder.join(path))
    }

    /// Every path that was asked for, whether or not it could be read: what to watch for changes.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.known().asked.clone()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The file that `path` names in the source called `importer`.
    #[doc(hidden)]
    pub fn locate(&self, importer: &str, path: &str) -> PathBuf {
        let known = self.known();
        known.paths.get(importer).and_then(|file| file.parent()).unwrap_or(&self.folder).join(path)
    }

    /// Treats the source called `name` as text that came from no file.
    #[doc(hidden)]
    pub fn forget_folder(&self, name: &str) {
        self.known().paths.remove(name);
    }

    /// The name of the file at `path`, if it has been read, by this path or another.
    #[doc(hidden)]
    pub fn name_of(&self, path: &Path) -> Option<String> {
        self.known().names.get(&fs::canonicalize(path).ok()?).cloned()
    }

    /// As [`Self::read`], of a path that does not start at the folder.
    #[doc(hidden)]
    pub fn open(&self, path: PathBuf) -> io::Result<Import> {
        let mut known = self.known();
        if !known.asked.contains(&path) {
            known.asked.push(path.clone());
        }
        let bytes = read_source(fs::File::open(&path)?)?;
        let identity = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        let shown = match self.hidden_prefix.as_os_str().is_empty() {
            true => &path,
            false => path.strip_prefix(&self.hidden_prefix).unwrap_or(&path),
        };
        let name =
            known.names.entry(identity).or_insert_with(|| shown.display().to_string()).clone();
        known.paths.entry(name.clone()).or_insert(path);
        Ok(Import::new(name, bytes))
    }
}

impl Resolver for Files {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.open(self.locate(importer, path))
    }
}
