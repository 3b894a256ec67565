//! The limits that keep time, memory and the stack bounded on any input.

/// The maximum size of one source, in bytes.
pub const SOURCE_SIZE: usize = 16 << 20;
/// The maximum size of a source file in bytes, which allows for UTF-16 with a byte order mark.
pub const FILE_SIZE: usize = 2 * SOURCE_SIZE + 2;
/// The maximum nesting depth of forms, types or macro expansions.
pub const NESTING: u32 = 256;
/// The maximum size of a type, in bytes.
pub const TYPE_SIZE: u64 = 2 << 30;
/// The maximum size of a uniform's `:value`, in bytes.
pub const VALUE_SIZE: u64 = 1 << 20;
/// The maximum length of a name in the IR's text, in bytes.
pub const NAME: usize = 1 << 16;
/// The maximum number of errors that one run reports.
pub const ERRORS: usize = 100;
/// How many top-level forms may hit the limit on steps or on forms before a run stops looking for errors.
pub const EXHAUSTIONS: u32 = 2;
/// The maximum number of forms in one definition after macro expansion, and also of its instructions.
pub const FORMS: u32 = 4_000_000;
/// The maximum number of instances of generic functions in a library.
pub const INSTANCES: usize = 10_000;
/// The maximum number of packages in a library.
pub const PACKAGES: usize = 256;
/// The maximum length of a package's name, in bytes.
pub const PACKAGE_NAME: usize = 128;
/// The maximum number of variants of one program.
pub const VARIANTS: usize = 1024;
/// The maximum number of combinations of options from which `:only` chooses the variants of one program.
pub const COMBINATIONS: usize = 1 << 16;
/// The maximum number of locations for a stage's inputs, or for its outputs. No GPU has nearly as many.
pub const LOCATIONS: u32 = 256;
