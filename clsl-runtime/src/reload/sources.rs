//! Reads the sources of an invocation again, and compiles its programs against their layouts.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clsl_core::{Import, Library, Options, Resolver, Safety};
use clsl_rust::{Crate, CrateFinder, Fetched};
use clsl_types::__private::{Dependency, Origin, Written, origin_of};
use clsl_types::{Feature, Program};

use super::ReloadError;
use super::inline::Invocation;
use super::watch::Contents;
use crate::Files;

/// The sources of one invocation of a macro.
pub struct Sources {
    origin: &'static Origin,
    roots: Roots,
}

enum Roots {
    Files(&'static [&'static str]),
    Inline(Invocation),
}

/// Records the exact bytes that were compiled, so that no save goes unnoticed.
#[derive(Clone)]
struct Recorder {
    files: Files,
    read: Arc<Mutex<Contents>>,
}

impl Recorder {
    fn record(&self, path: PathBuf, found: &io::Result<Import>) {
        let bytes = found.as_ref().ok().map(|import| import.bytes().to_vec());
        self.read.lock().unwrap_or_else(PoisonError::into_inner).push((path, bytes));
    }

    fn root(&self, path: PathBuf) -> Result<Import, ReloadError> {
        let found = self.files.open(path.clone());
        self.record(path.clone(), &found);
        found.map_err(|error| ReloadError::Unreadable { path, error })
    }

    fn follow(&self, importer: &str, library: Option<&str>, path: &str) -> io::Result<Import> {
        let Fetched { path, import } = self.files.fetch(importer, library, path);
        if let Some(path) = path {
            self.record(path, &import);
        }
        import
    }
}

impl Resolver for Recorder {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.follow(importer, None, path)
    }

    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        self.follow(importer, Some(name), path)
    }
}

/// The shader libraries that a macro imported from, at the locations that they had when the macro ran.
#[derive(Debug)]
struct Built(&'static [Dependency]);

impl CrateFinder for Built {
    fn find(&self, user: Option<&Crate>, _: &Path, name: &str) -> io::Result<Crate> {
        let user = user.map_or("", |user| &user.label);
        let found = self.0.iter().find(|one| (one.user, one.name) == (user, name));
        let message =
            "the program was built with no import from it\nbuild and start the host again";
        let found = found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, message))?;
        Ok(Crate { label: found.label.to_owned(), folder: found.folder.into() })
    }
}

impl Sources {
    pub fn of(program: &Program) -> Result<Self, ReloadError> {
        let origin = origin_of(program)
            .ok_or_else(|| ReloadError::NoSources { program: program.name().into() })?;
        let recorder = Self::recorder(origin);
        let roots = match origin.written {
            Written::Files(paths) => {
                paths.iter().try_for_each(|path| {
                    recorder.root(Path::new(origin.folder).join(path)).map(drop)
                })?;
                Roots::Files(paths)
            }
            Written::Inline { file, line, module } => {
                let text = recorder.root(file.into())?.text()?;
                Roots::Inline(Invocation::find(
                    file.as_ref(),
                    &text,
                    line as usize,
                    module,
                    program.name(),
                )?)
            }
        };
        Ok(Self { origin, roots })
    }

    /// Whether `program` comes from these sources too.
    pub fn has(&self, program: &Program) -> bool {
        origin_of(program).is_some_and(|origin| origin.is_beside(self.origin))
    }

    fn recorder(origin: &Origin) -> Recorder {
        let files = Files::in_folder(origin.folder).with_finder(Built(origin.dependencies));
        Recorder { files, read: Arc::default() }
    }

    /// Loads the current sources. Also returns the contents of every file that affected the result.
    pub fn load(&mut self) -> (Result<Library, ReloadError>, Contents) {
        let recorder = Self::recorder(self.origin);
        let outcome = self.load_with(&recorder);
        (outcome, std::mem::take(&mut recorder.read.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn load_with(&mut self, recorder: &Recorder) -> Result<Library, ReloadError> {
        let mut texts = Vec::new();
        match &mut self.roots {
            Roots::Files(paths) => {
                for path in *paths {
                    let file = recorder.root(Path::new(self.origin.folder).join(path))?;
                    texts.push((file.name().to_owned(), file.text()?));
                }
            }
            Roots::Inline(invocation) => {
                let file = recorder.root(invocation.path().into())?;
                // Inline code imports relative to the crate's folder, not the folder of its Rust file.
                recorder.files.forget_folder(file.name());
                texts.push((file.name().to_owned(), invocation.extract(&file.text()?)?));
            }
        }
        let mut library = Library::new();
        library.set_safety(if self.origin.guarded { Safety::Guarded } else { Safety::Unguarded });
        library.set_resolver(recorder.clone());
        self.origin.defines.iter().try_for_each(|(name, value)| library.set_option(name, value))?;
        library
            .load_all(&texts.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())?;
        Ok(library)
    }

    /// Compiles the program of `library` that can replace `embedded`.
    pub fn compile(
        &self,
        library: &Library,
        embedded: &Program,
        enabled: &[Feature],
    ) -> Result<Program, clsl_core::Error> {
        let options =
            Options::new(embedded.target()).strip(self.origin.strip).debug(self.origin.debug);
        library.compile_like(embedded, options, enabled)
    }
}
