//! The limits that keep time, memory and the stack bounded on any input.

/// Bytes in one source.
pub const SOURCE_SIZE: usize = 16 << 20;
/// Bytes in a file that holds such a source, as UTF-16 with its mark.
pub const FILE_SIZE: usize = 2 * SOURCE_SIZE + 2;
/// Levels of forms, types or macro expansions inside one another.
pub const NESTING: u32 = 256;
/// Bytes in a value of one type.
pub const TYPE_SIZE: u64 = 2 << 30;
/// Bytes in a uniform's `:value`.
pub const VALUE_SIZE: u64 = 1 << 20;
/// Bytes in a name of the IR's text.
pub const NAME: usize = 1 << 16;
/// Errors that one run reports.
pub const ERRORS: usize = 100;
/// Top-level forms that may run out of steps or of forms, after which a run looks no further.
pub const EXHAUSTIONS: u32 = 2;
/// Forms that one definition may come to, with its macros expanded; and its instructions.
pub const FORMS: u32 = 4_000_000;
/// Instances of generic functions in a library.
pub const INSTANCES: usize = 10_000;
/// Packages in a library.
pub const PACKAGES: usize = 256;
/// Bytes in the name of a package.
pub const PACKAGE_NAME: usize = 128;
/// Variants of one program.
pub const VARIANTS: usize = 1024;
/// Combinations of options among which `:only` chooses the variants of one program.
pub const COMBINATIONS: usize = 1 << 16;
/// Locations that a stage's inputs, or its outputs, may take. No GPU has nearly as many.
pub const LOCATIONS: u32 = 256;
