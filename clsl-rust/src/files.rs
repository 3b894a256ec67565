//! Reads sources from the file system.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use clsl_base::{FastMap, Import, Resolver, read_source};
use clsl_types::Source;

use crate::crates::spelled;
use crate::{Bundle, Crate, CrateFinder};

/// A [`Resolver`] that reads files. An import's path is relative to the folder of the importing file.
///
/// A file keeps the name that it was first found under, even if a later import reaches it by another path. Clones share
/// their record of the files. Give a clone to `Library::set_resolver`, and load the source that [`Self::read`] returns.
///
/// `(import "noise.clsl" :crate shaderlib)` finds the libraries that were added with [`Self::with_crate`] or
/// [`Self::with_crate_folder`].
#[derive(Clone, Debug, Default)]
pub struct Files {
    folder: PathBuf,
    /// A path prefix that is left out of the names of files.
    hidden_prefix: PathBuf,
    known: Arc<Mutex<Known>>,
    /// The libraries whose text is embedded, each with the name that imports use for it.
    bundles: Vec<(String, Arc<Bundle>)>,
    /// The libraries that were given as folders. Each library's label is the name that imports use for it.
    crates: Vec<Crate>,
    /// Finds any other library.
    finder: Option<Arc<dyn CrateFinder>>,
}

/// The result of resolving an import.
pub struct Fetched {
    /// The file that was asked for, unless the source is embedded or its crate is unknown.
    pub path: Option<PathBuf>,
    /// The source, or the reason that it could not be read.
    pub import: io::Result<Import>,
}

#[derive(Debug, Default)]
struct Known {
    /// The name of each file, by its canonical path.
    names: FastMap<PathBuf, String>,
    /// The path that each file was first found at, by the file's name.
    paths: FastMap<String, PathBuf>,
    /// The library that contains each file that was imported from a crate, by the file's name.
    owners: FastMap<String, Crate>,
    asked: Vec<PathBuf>,
}

impl Files {
    /// Creates a resolver. Imports in text that did not come from a file are relative to the current folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a resolver for `folder`. Imports in text that did not come from a file are relative to that folder, and
    /// so are the paths given to [`Self::read`].
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// Lets imports refer to a shader library as `:crate name`. `source` is the `SOURCE` that the library's
    /// `export_clsl!` generates. It also holds everything that the library imports, so no file is read.
    #[must_use]
    pub fn with_crate(self, name: &str, source: Source) -> Self {
        self.with_bundle(name, Arc::new(source.into()))
    }

    /// Lets imports refer to the crate in `folder` as `:crate name`. The crate's files are read from its `shaders`
    /// folder, so an edit shows in the next load. Also add any crates that those files import from.
    #[must_use]
    pub fn with_crate_folder(mut self, name: &str, folder: impl Into<PathBuf>) -> Self {
        self.crates.push(Crate { label: name.replace('-', "_"), folder: folder.into() });
        self
    }

    #[doc(hidden)]
    pub fn with_bundle(mut self, name: &str, bundle: Arc<Bundle>) -> Self {
        self.bundles.push((name.replace('-', "_"), bundle));
        self
    }

    #[doc(hidden)]
    pub fn with_finder(self, finder: impl CrateFinder + 'static) -> Self {
        Self { finder: Some(Arc::new(finder)), ..self }
    }

    /// Leaves `prefix` out of the names of the files that are under it.
    #[doc(hidden)]
    pub fn named_from(self, prefix: PathBuf) -> Self {
        Self { hidden_prefix: prefix, ..self }
    }

    /// Reads a source file. Load the source under the name that the result gives it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Import> {
        self.open(self.folder.join(path))
    }

    /// Every path that has been requested, whether or not it could be read. These are the paths to watch for changes.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.known().asked.clone()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Resolves an import of `path` in the source `importer`. `library` is the crate that the import names, if any.
    #[doc(hidden)]
    pub fn fetch(&self, importer: &str, library: Option<&str>, path: &str) -> Fetched {
        for (_, bundle) in &self.bundles {
            if let Some(import) = bundle.follow(importer, library, path) {
                return Fetched { path: None, import: Ok(import) };
            }
        }
        let (folder, user) = {
            let known = self.known();
            let folder = known.paths.get(importer).and_then(|file| file.parent());
            (folder.unwrap_or(&self.folder).to_owned(), known.owners.get(importer).cloned())
        };
        let (path, owner) = match library {
            None => (folder.join(path), user),
            Some(name) => {
                if let Some((_, bundle)) = self.bundles.iter().find(|(own, _)| own == name) {
                    return Fetched { path: None, import: bundle.open(path) };
                }
                match self.find_crate(user.as_ref(), &folder, name) {
                    Ok(library) => (library.file(path), Some(library)),
                    Err(error) => return Fetched { path: None, import: Err(error) },
                }
            }
        };
        Fetched { import: self.open_in(owner, path.clone()), path: Some(path) }
    }

    fn find_crate(&self, user: Option<&Crate>, folder: &Path, name: &str) -> io::Result<Crate> {
        match (self.crates.iter().find(|library| library.label == name), &self.finder) {
            (Some(library), _) => Ok(library.clone()),
            (None, Some(finder)) => finder.find(user, folder, name),
            (None, None) => Err(io::Error::new(
                io::ErrorKind::NotFound,
                format!(
                    "this library has not been given that crate\n\
                     give it a resolver such as `Files::new().with_crate(\"{name}\", {name}::SOURCE)`"
                ),
            )),
        }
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

    /// Like [`Self::read`], but `path` is not taken relative to this resolver's folder.
    #[doc(hidden)]
    pub fn open(&self, path: PathBuf) -> io::Result<Import> {
        self.open_in(None, path)
    }

    /// Like [`Self::open`], for a file that may belong to the library `owner`.
    fn open_in(&self, owner: Option<Crate>, path: PathBuf) -> io::Result<Import> {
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
        let mut name = owner.as_ref().map_or_else(|| spelled(shown), |owner| owner.name_of(&path));
        // Two crates from different places may have the same name and version.
        if owner.is_some() && known.paths.contains_key(&name) {
            name = spelled(shown);
        }
        let name = known.names.get_or_insert(identity, name).clone();
        if let Some(owner) = owner {
            known.owners.get_or_insert(name.clone(), owner);
        }
        known.paths.get_or_insert(name.clone(), path);
        Ok(Import::new(name, bytes))
    }
}

impl Resolver for Files {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.fetch(importer, None, path).import
    }

    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        self.fetch(importer, Some(name), path).import
    }
}
