//! A set of definitions, and the pipeline from their source to programs.

mod compile;
#[cfg(feature = "runtime")]
mod describe;
#[cfg(feature = "runtime")]
mod embedded;
#[cfg(feature = "eval")]
mod evaluate;
mod inquire;
mod load;
#[cfg(feature = "runtime")]
mod lone;
mod names;
#[cfg(feature = "eval")]
mod print;
#[cfg(feature = "runtime")]
mod redefine;
#[cfg(feature = "runtime")]
mod refit;
mod settings;
#[cfg(feature = "runtime")]
mod survey;
#[cfg(test)]
mod tests;
mod translate;

use std::sync::Arc;

#[cfg(feature = "runtime")]
pub use inquire::read_faults;
pub use inquire::{Composite, Constant, ConstantValue, Named, composites, declarations, outline};
#[cfg(feature = "runtime")]
pub use lone::Entry;
#[cfg(feature = "runtime")]
pub use redefine::Dependencies;
pub use settings::{BuildOption, setting_source};
#[cfg(feature = "runtime")]
pub use survey::{Global, Part, Survey, Usage};

use clsl_base::{Diagnostic, FastMap, Id, Resolver};

use crate::check::{Database, Program};
use crate::link;
use crate::options::Safety;

/// The names of shaders, each with its stage.
type NamedShaders<'a> = [(clsl_types::Stage, &'a str)];

/// Definitions that have been loaded and checked, from which programs are compiled.
///
/// ```
/// use clsl_core::{Library, Target};
///
/// let mut library = Library::new();
/// library.load("grey.clsl", "(define-shader grey :fragment () (vec4 0.5))")?;
/// let program = library.compile("grey", Target::Vulkan)?;
/// assert!(program.spirv(clsl_types::Stage::Fragment).is_some());
/// # Ok::<(), clsl_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Library {
    database: Database,
    safety: Safety,
    resolver: Option<Arc<dyn Resolver>>,
    warnings: Vec<Diagnostic>,
    /// Whether a redefinition has left something broken.
    has_faults: bool,
    /// The plan of each variant of each program of `define-program`.
    plans: FastMap<Id<Program>, Vec<link::Plan>>,
    /// The values that the build gives options.
    settings: Vec<settings::Setting>,
}

impl Library {
    /// A library with no definitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the safety of code that declares none. It applies to everything that is loaded, now or later.
    pub fn set_safety(&mut self, safety: Safety) {
        if std::mem::replace(&mut self.safety, safety) != safety {
            self.check_leniently();
        }
    }

    /// Sets the resolver that finds the sources which `import` names. Without one, an import is an error.
    pub fn set_resolver(&mut self, resolver: impl Resolver + 'static) {
        self.resolver = Some(Arc::new(resolver));
    }

    /// The warnings about the definitions that are loaded.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("programs", &self.programs()).finish_non_exhaustive()
    }
}
