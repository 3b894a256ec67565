//! The limits that keep time, memory and the stack bounded on any input.

/// Bytes in one source.
pub(crate) const SOURCE_SIZE: usize = 16 << 20;
/// Levels of forms, types or macro expansions inside one another.
pub(crate) const NESTING: u32 = 256;
/// Bytes in a value of one type.
pub(crate) const TYPE_SIZE: u64 = 2 << 30;
/// Bytes in a name of the IR's text.
#[cfg(feature = "ir")]
pub(crate) const NAME: usize = 1 << 16;
/// Errors that one run reports.
pub(crate) const ERRORS: usize = 100;
/// Forms that one definition may come to, with its macros expanded.
pub(crate) const FORMS: u32 = 4_000_000;
/// Instances of generic functions in a library.
pub(crate) const INSTANCES: usize = 10_000;
/// Locations that a stage's inputs, or its outputs, may take. No GPU has nearly as many.
pub(crate) const LOCATIONS: u32 = 256;
