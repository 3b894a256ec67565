//! The clsl shader compiler: source text in, programs out, with no I/O and no global state.
//!
//! Start at [`Library`].
#![cfg_attr(
    not(feature = "runtime"),
    allow(
        dead_code,
        unused_imports,
        reason = "rustc makes no code for what only that feature calls"
    )
)]

mod builtins;
mod check;
mod definitions;
mod expand;
#[warn(clippy::wildcard_enum_match_arm)]
mod interface;
mod library;
#[warn(clippy::wildcard_enum_match_arm)]
mod link;
mod load;
#[warn(clippy::wildcard_enum_match_arm)]
mod lower;
#[cfg(feature = "runtime")]
mod manual;
mod options;
#[cfg(feature = "ir")]
mod toolkit;
#[warn(clippy::wildcard_enum_match_arm)]
mod types;

use clsl_syntax::{lisp, number, syntax};

pub use clsl_base::{Diagnostic, DiagnosticKind, Edit, Error, Import, Location, Note, Resolver};
pub use clsl_base::{Suggestion, decode};
pub use clsl_types::{ClipSpace, Target, VulkanVersion};
pub use definitions::DefinitionKind;
#[cfg(feature = "runtime")]
pub use library::Dependencies;
pub use library::{BuildOption, Constant, ConstantValue, Library, Named};
pub use options::{Options, Safety};

/// Internals for clsl's own crates. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::library::{Composite, composites, declarations, outline, setting_source};
    #[cfg(feature = "runtime")]
    pub use crate::library::{Entry, Global, Part, Survey, Usage, read_faults};
    pub use clsl_base::read_source;
    pub use clsl_base::words::suggest;
    pub use clsl_syntax::syntax::{Piece, PieceKind, mended_pieces, pieces};

    #[cfg(feature = "ir")]
    #[doc = include_str!("toolkit/overview.md")]
    pub mod ir {
        pub use crate::toolkit::*;
    }

    /// Lists the built-ins.
    #[cfg(feature = "eval")]
    pub mod listing {
        pub use crate::builtins::listing::{Category, Instance, Listed, Role, Shape, built_ins};
    }

    /// The documentation of the language.
    #[cfg(feature = "runtime")]
    pub mod manual {
        pub use crate::manual::{
            Example, Sort, describe, examples, index, names, pages, sort, usage,
        };
    }

    /// Runs programs on the CPU.
    #[cfg(feature = "eval")]
    pub mod eval {
        pub use clsl_ir::eval::{Address, Bindings, Bound, Comparison, CpuProgram, FUEL, Filter};
        pub use clsl_ir::eval::{
            CpuFunction, Fragment, Mesh, Sampler, Texels, Variable, Varyings, convert_texels,
        };
        pub use clsl_ir::eval::{Geometry, Instance, Primitives, Scene};
        pub use clsl_ir::ir::{BuiltIn, Slot};
    }
}
