//! How a program is compiled.

use clsl_types::Target;

use crate::backend;
use crate::base::{Fault, Sources};

/// Whether operations have the guards that give each a defined result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Safety {
    /// They have, unless the code declares `(optimize (safety 0))`.
    #[default]
    Guarded,
    /// They have not, unless the code declares a higher safety.
    Unguarded,
}

/// A target, and what else there is to choose. A [`Target`] alone converts to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub(super) target: Target,
    pub(super) strip: bool,
    pub(super) debug: bool,
    pub(super) safety: Option<Safety>,
}

impl Options {
    /// With names in the code, at the library's safety.
    pub fn new(target: Target) -> Self {
        Self { target, strip: false, debug: false, safety: None }
    }

    pub(crate) fn translator(self, sources: &Sources) -> Result<backend::Translator<'_>, Fault> {
        let options = backend::Options { strip: self.strip, debug: self.debug.then_some(sources) };
        backend::Translator::new(self.target, options)
    }

    /// The same options, for another target.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Keeps `debug-format`, and marks the code with the lines of its source.
    #[must_use]
    pub fn debug(self, debug: bool) -> Self {
        Self { debug, ..self }
    }

    /// Leaves the names of variables, functions and structs out of the code.
    #[must_use]
    pub fn strip(self, strip: bool) -> Self {
        Self { strip, ..self }
    }

    /// Compiles at this safety. One that is not the library's costs a second check of its
    /// definitions, which [`Library::set_safety`](crate::Library::set_safety) saves.
    #[must_use]
    pub fn safety(self, safety: Safety) -> Self {
        Self { safety: Some(safety), ..self }
    }
}

impl From<Target> for Options {
    fn from(target: Target) -> Self {
        Self::new(target)
    }
}
