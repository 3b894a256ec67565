//! The limits that keep time, memory and the stack bounded on any input.

/// Bytes in one source.
pub(crate) const SOURCE_SIZE: usize = 16 << 20;
/// Bytes in a file that holds such a source, as UTF-16 with its mark.
pub(crate) const FILE_SIZE: usize = 2 * SOURCE_SIZE + 2;
/// Levels of forms, types or macro expansions inside one another.
pub(crate) const NESTING: u32 = 256;
/// Bytes in a value of one type.
pub(crate) const TYPE_SIZE: u64 = 2 << 30;
/// Bytes in a uniform's `:value`.
pub(crate) const VALUE_SIZE: u64 = 1 << 20;
/// Bytes in a name of the IR's text.
#[cfg(feature = "ir")]
pub(crate) const NAME: usize = 1 << 16;
/// Errors that one run reports.
pub(crate) const ERRORS: usize = 100;
/// Top-level forms that may run out of steps or of forms, after which a run looks no further.
pub(crate) const EXHAUSTIONS: u32 = 2;
/// Forms that one definition may come to, with its macros expanded; and its instructions.
pub(crate) const FORMS: u32 = 4_000_000;
/// Instances of generic functions in a library.
pub(crate) const INSTANCES: usize = 10_000;
/// Locations that a stage's inputs, or its outputs, may take. No GPU has nearly as many.
pub(crate) const LOCATIONS: u32 = 256;
