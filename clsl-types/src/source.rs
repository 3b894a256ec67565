//! The text that a macro compiled, for a program that wants it at run time.

use crate::parts::SourceParts;

/// The shader code of one macro invocation, with all that it imports.
///
/// `Library::from_source` in `clsl-runtime` loads a `Source`. The macro generates it as a `const`, so the text is
/// included only in a binary that uses it.
#[derive(Clone, Copy, Debug)]
pub struct Source(pub(crate) SourceParts);
