//! Reads the sources of an embedded program again, and compiles them against its layout.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clsl_core::{Import, Library, Options, Resolver, Safety};
use clsl_types::__private::{Origin, Written, origin_of};
use clsl_types::{Feature, Program};

use super::inline::Invocation;
use super::watch::Contents;
use super::{Outcome, ReloadError};
use crate::Files;

pub struct Sources {
    embedded: Program,
    enabled: Vec<Feature>,
    origin: &'static Origin,
    roots: Roots,
}

enum Roots {
    Files(&'static [&'static str]),
    Inline(Invocation),
}

/// Keeps the very bytes that were compiled, so that no save can slip in unseen.
#[derive(Clone)]
struct Recorder {
    files: Files,
    read: Arc<Mutex<Contents>>,
}

impl Recorder {
    fn record(&self, path: PathBuf) -> io::Result<Import> {
        let found = self.files.open(path.clone());
        let bytes = found.as_ref().ok().map(|import| import.bytes().to_vec());
        self.read.lock().unwrap_or_else(PoisonError::into_inner).push((path, bytes));
        found
    }

    fn root(&self, path: PathBuf) -> Result<Import, ReloadError> {
        self.record(path.clone()).map_err(|error| ReloadError::Unreadable { path, error })
    }
}

impl Resolver for Recorder {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.record(self.files.locate(importer, path))
    }
}

impl Sources {
    pub fn of(program: &Program, enabled: &[Feature]) -> Result<Self, ReloadError> {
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
        Ok(Self { embedded: program.clone(), enabled: enabled.into(), origin, roots })
    }

    fn recorder(origin: &Origin) -> Recorder {
        Recorder { files: Files::in_folder(origin.folder), read: Arc::default() }
    }

    /// The new program, and every file that had a part in the outcome.
    pub fn compile(&mut self) -> (Outcome, Contents) {
        let recorder = Self::recorder(self.origin);
        let outcome = self.compile_with(&recorder);
        (outcome, std::mem::take(&mut recorder.read.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn compile_with(&mut self, recorder: &Recorder) -> Outcome {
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
                // Inline code imports from the crate's folder, and not from its file's.
                recorder.files.forget_folder(file.name());
                texts.push((file.name().to_owned(), invocation.extract(&file.text()?)?));
            }
        }
        let mut library = Library::new();
        library.set_safety(if self.origin.guarded { Safety::Guarded } else { Safety::Unguarded });
        library.set_resolver(recorder.clone());
        library
            .load_all(&texts.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())?;
        let options =
            Options::new(self.embedded.target()).strip(self.origin.strip).debug(self.origin.debug);
        Ok(library.compile_like(&self.embedded, options, &self.enabled)?)
    }
}
