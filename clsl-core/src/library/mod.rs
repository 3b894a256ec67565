//! A set of definitions, and the pipeline from their source to programs.

mod compile;
#[cfg(any(test, feature = "eval"))]
mod evaluate;
mod inquire;
mod options;

pub use inquire::{Constant, ConstantValue, Named, expanded_definitions};
pub use options::{Options, Safety};

use crate::base::{Diagnostic, Error, FastMap, Faults, Id};
use crate::check::{Checker, DefinitionKind, Image, Program, Resolved};
use crate::link;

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
    image: Image,
    safety: Safety,
    warnings: Vec<Diagnostic>,
    /// Of the programs of `define-program`.
    plans: FastMap<Id<Program>, link::Plan>,
}

impl Library {
    /// A library with no definitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the safety of code that declares none, for all that is and will be loaded.
    pub fn set_safety(&mut self, safety: Safety) {
        if std::mem::replace(&mut self.safety, safety) != safety {
            self.recheck();
        }
    }

    /// Adds the definitions of a source, and checks each. `name` is for messages.
    ///
    /// A definition may follow its use, and replaces one of its name from an earlier load.
    ///
    /// # Errors
    ///
    /// Gives every mistake that it finds, and leaves the library as it was.
    pub fn load(&mut self, name: &str, text: &str) -> Result<(), Error> {
        self.load_all(&[(name, text)])
    }

    /// As [`Self::load`], of several sources whose definitions may use one another's.
    ///
    /// # Errors
    ///
    /// As [`Self::load`]. A name that two of the sources define is one too.
    pub fn load_all(&mut self, sources: &[(&str, &str)]) -> Result<(), Error> {
        let (before, mut faults) = (self.image.definitions.clone(), Faults::default());
        let mut checker =
            Checker::new(&mut self.image, &mut faults, self.safety == Safety::Guarded);
        let read: Vec<_> =
            sources.iter().filter_map(|(name, text)| checker.read(name, text)).collect();
        if read.len() == sources.len() {
            if checker.collect(&read) {
                self.image.uncheck();
                self.warnings.clear();
            }
            self.check(&mut faults);
        }
        match faults.finish(&self.image.sources) {
            Ok(warnings) => self.warnings.extend(warnings),
            Err(error) => {
                self.image.definitions = before;
                self.recheck();
                return Err(error);
            }
        }
        Ok(())
    }

    /// The warnings about the definitions that are loaded.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Checks the definitions that have not been, and the programs among those.
    fn check(&mut self, faults: &mut Faults) {
        let known_programs = self.image.catalog.programs.len();
        Checker::new(&mut self.image, faults, self.safety == Safety::Guarded).check_definitions();
        let image = &self.image;
        for (id, definition) in image
            .definitions
            .current()
            .filter(|(_, definition)| definition.kind == DefinitionKind::Program)
        {
            let Some(Resolved::Program(program)) = image.catalog.resolved(id) else { continue };
            if program.index() < known_programs {
                continue;
            }
            let name = image.module.names.name(definition.name);
            match link::plan(image, &image.catalog.programs[program].shaders) {
                Ok(plan) => _ = self.plans.insert(program, plan),
                Err(misfits) => {
                    misfits.into_iter().for_each(|fault| faults.push(fault.within(name)))
                }
            }
        }
    }

    /// Checks afresh definitions that are known to have no error.
    fn recheck(&mut self) {
        let mut faults = Faults::default();
        self.image.uncheck();
        self.check(&mut faults);
        self.warnings = faults.finish(&self.image.sources).unwrap_or_default();
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("programs", &self.programs()).finish_non_exhaustive()
    }
}
