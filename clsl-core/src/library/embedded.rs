//! Loads the text that a macro embedded.

use std::io;

use clsl_base::{Error, Import, Resolver};
use clsl_types::__private::{SourceParts, source_parts};
use clsl_types::Source;

use super::Library;
use crate::options::Safety;

impl Library {
    /// Loads everything that one invocation of `clsl!` or `include_clsl!` defines or imports, with the same safety
    /// and `#![define]`s. `source` is the `SOURCE` of any of its programs. No file is read.
    ///
    /// # Errors
    ///
    /// Only if this compiler refuses source that the macro's compiler accepted.
    pub fn from_source(source: Source) -> Result<Self, Error> {
        let parts @ SourceParts { texts, roots, guarded, defines, .. } = source_parts(source);
        let mut library = Self::new();
        library.set_safety(if guarded { Safety::Guarded } else { Safety::Unguarded });
        library.set_resolver(Embedded(parts));
        defines.iter().try_for_each(|(name, value)| library.set_option(name, value))?;
        library.load_all(&texts[..roots])?;
        Ok(library)
    }
}

/// Resolves the imports that a macro followed, and no others.
struct Embedded(SourceParts);

impl Embedded {
    fn follow(&self, importer: &str, library: Option<&str>, path: &str) -> io::Result<Import> {
        let SourceParts { texts, links, .. } = self.0;
        let alike = || links.iter().filter(|link| (link.1, link.2) == (library, path));
        // Text that is added later may import the same files from a crate as the embedded text does.
        let link =
            alike().find(|link| link.0 == importer).or_else(|| library.and(alike().next_back()));
        let found = link.and_then(|link| texts.iter().find(|(name, _)| *name == link.3));
        let import = found.map(|(name, text)| Import::new(*name, *text));
        import.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it was not embedded"))
    }
}

impl Resolver for Embedded {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.follow(importer, None, path)
    }

    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        self.follow(importer, Some(name), path)
    }
}
