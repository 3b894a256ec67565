//! The clsl shader compiler: source text in, programs out, with no I/O and no global state.
//!
//! Start at [`Library`].

mod analysis;
mod backend;
mod base;
mod builtins;
mod check;
#[cfg(any(test, feature = "eval"))]
mod eval;
mod ir;
mod library;
mod link;
mod lisp;
mod lower;
mod manual;
mod number;
mod profile;
mod syntax;
#[cfg(feature = "ir")]
mod toolkit;
mod transform;
mod types;

pub use base::{Diagnostic, DiagnosticKind, Error, Import, Location, Note, Resolver, decode};
pub use check::DefinitionKind;
pub use clsl_types::{ClipSpace, Target, VulkanVersion};
pub use library::{Constant, ConstantValue, Dependencies, Library, Named, Options, Safety};

/// What only clsl's own crates use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::base::read_source;
    pub use crate::base::words::suggest;
    pub use crate::library::{Entry, declarations, expanded_definitions};

    #[cfg(feature = "ir")]
    #[doc = include_str!("toolkit/overview.md")]
    pub mod ir {
        pub use crate::toolkit::*;
    }

    /// Makes text of inline code.
    pub mod inline {
        pub use crate::syntax::inline::*;
    }

    /// Lists the built-ins.
    #[cfg(feature = "eval")]
    pub mod listing {
        pub use crate::builtins::listing::{Category, Instance, Listed, Role, Shape, built_ins};
    }

    /// The documentation of the language.
    pub mod manual {
        pub use crate::manual::{Example, describe, examples, index, names, pages};
    }

    /// Runs programs on the CPU.
    #[cfg(feature = "eval")]
    pub mod eval {
        pub use crate::eval::{Address, Bindings, Bound, Comparison, CpuProgram, FUEL, Filter};
        pub use crate::eval::{
            CpuFunction, Fragment, Sampler, Texels, Variable, Varyings, convert_texels,
        };
        pub use crate::ir::{BuiltIn, Slot};
    }
}
