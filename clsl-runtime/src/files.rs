//! Reads sources from the file system.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use clsl_core::__private::read_source;
use clsl_core::{Import, Resolver};

/// The [`Resolver`] of files: an import's path starts at the folder of the file that has it.
///
/// A file keeps the name that it was first found under, however a later path spells it. Clones share
/// what they know.
///
/// ```no_run
/// use clsl_runtime::{Files, Library};
///
/// let (mut library, files) = (Library::new(), Files::new());
/// library.set_resolver(files.clone());
/// let scene = files.read("shaders/scene.clsl")?;
/// library.load(scene.name(), &scene.text()?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Files {
    folder: PathBuf,
    known: Arc<Mutex<Known>>,
}

#[derive(Debug, Default)]
struct Known {
    /// By canonical path.
    names: HashMap<PathBuf, String>,
    /// By name.
    folders: HashMap<String, PathBuf>,
    asked: Vec<PathBuf>,
}

impl Files {
    /// Paths in text that came from no file start at the current folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Paths in text that came from no file start at `folder`, as do those of [`Self::read`].
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), known: Arc::default() }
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
    pub(crate) fn locate(&self, importer: &str, path: &str) -> PathBuf {
        self.known().folders.get(importer).unwrap_or(&self.folder).join(path)
    }

    /// Treats the source called `name` as text that came from no file.
    #[cfg(feature = "reload")]
    pub(crate) fn forget_folder(&self, name: &str) {
        self.known().folders.remove(name);
    }

    pub(crate) fn open(&self, path: PathBuf) -> io::Result<Import> {
        let mut known = self.known();
        if !known.asked.contains(&path) {
            known.asked.push(path.clone());
        }
        let bytes = read_source(fs::File::open(&path)?)?;
        let identity = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        let name =
            known.names.entry(identity).or_insert_with(|| path.display().to_string()).clone();
        known.folders.entry(name.clone()).or_insert_with(|| path.parent().unwrap_or(&path).into());
        Ok(Import::new(name, bytes))
    }
}

impl Resolver for Files {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.open(self.locate(importer, path))
    }
}
