//! How a library gets the sources that `import` names, though it reads no files itself.

use std::io;

/// Finds the sources that `(import "path")` names.
///
/// A closure with the signature of [`resolve`](Self::resolve) implements this trait.
pub trait Resolver: Send + Sync {
    /// Finds the source for `path`, which an `import` names in the source called `importer`.
    ///
    /// # Errors
    ///
    /// The error is reported at the `import`.
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import>;

    /// The source that `(import "path" :crate name)` names. Any hyphen in `name` has been made an
    /// underscore.
    ///
    /// # Errors
    ///
    /// The error is reported at the `import`. A second line of its message is shown as help.
    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        _ = (importer, name, path);
        let message = "this library's resolver finds no crates\n\
                       implement `Resolver::resolve_in_crate`, or use `Files::with_crate`";
        Err(io::Error::new(io::ErrorKind::Unsupported, message))
    }
}

impl<F: Fn(&str, &str) -> io::Result<Import> + Send + Sync> Resolver for F {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self(importer, path)
    }
}

/// A source that a [`Resolver`] found.
#[derive(Clone, Debug)]
pub struct Import {
    #[doc(hidden)]
    pub name: String,
    #[doc(hidden)]
    pub bytes: Vec<u8>,
}

impl Import {
    /// Creates an import. `name` appears in messages and identifies the source: a load reads each name once. `bytes`
    /// are the contents of a file, in an encoding that [`decode`](crate::decode) accepts.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    /// The source's name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The source as text.
    ///
    /// # Errors
    ///
    /// As [`decode`](crate::decode).
    pub fn text(&self) -> Result<String, super::Error> {
        super::decode(&self.name, &self.bytes)
    }

    /// The source, not yet decoded.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
