//! Loads the text that a macro embedded.

use std::io;

use clsl_base::{Error, Import};
use clsl_types::__private::{SourceParts, source_parts};
use clsl_types::Source;

use super::Library;
use crate::options::Safety;

impl Library {
    /// A library of all that one invocation of `clsl!` or `include_clsl!` defines or imports, at its
    /// safety. `source` is the `SOURCE` of any of its programs. No file is read.
    ///
    /// # Errors
    ///
    /// Only if this compiler refuses what the macro's accepted.
    pub fn from_source(source: Source) -> Result<Self, Error> {
        let SourceParts { texts, roots, links, guarded } = source_parts(source);
        let mut library = Self::new();
        library.set_safety(if guarded { Safety::Guarded } else { Safety::Unguarded });
        library.set_resolver(move |importer: &str, path: &str| {
            let link = links.iter().find(|link| (link.0, link.1) == (importer, path));
            let found = link.and_then(|link| texts.iter().find(|(name, _)| *name == link.2));
            let import = found.map(|(name, text)| Import::new(*name, *text));
            import.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it was not embedded"))
        });
        library.load_all(&texts[..roots])?;
        Ok(library)
    }
}
