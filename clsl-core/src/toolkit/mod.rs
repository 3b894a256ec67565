//! The public API of the IR, which `clsl-runtime` exports as its module `ir`.

mod builder;
mod declare;
mod number;
#[cfg(feature = "eval")]
mod run;
mod text;
mod uniformity;
pub mod walk;

use std::fmt;

use clsl_types::{Feature, Stage};

pub use builder::{Block, ModuleBuilder, Type, Value};
pub use declare::{EntryPoint, Global};
pub use number::Number;
#[cfg(feature = "eval")]
pub use run::Values;
pub use uniformity::UniformityFailure;

use clsl_base::{DiagnosticKind, Error, Fault, Faults, Sources};
use clsl_ir::backend;
pub use clsl_ir::ir::op::{Effect, Op as Operation};
use clsl_ir::ir::{self, verify};
pub use clsl_ir::ir::{
    BuiltIn, Depth, Domain, InputPrimitive, OutputPrimitive, Slot, Spacing, Winding,
};
pub use clsl_ir::types::{Interpolation, Sampling};

use crate::options::Options;

/// One stage of a program. It prints as its external form, and equals a module that prints the same.
#[derive(Clone)]
pub struct Module {
    pub(crate) inner: ir::Module,
    /// The source texts that the module's statements came from.
    pub(crate) sources: Sources,
}

/// The code that a [`Module`] is translated to, for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Translation(backend::Code);

impl Translation {
    /// The module's words, for Vulkan. Its entry point is `main`.
    pub fn spirv(&self) -> Option<&[u32]> {
        Some(&*self.0.words).filter(|words| !words.is_empty())
    }

    /// The module's source, for the other targets. For OpenGL, each binding's number is its binding point.
    pub fn source(&self) -> Option<&str> {
        Some(&*self.0.text).filter(|text| !text.is_empty())
    }

    /// The device features that the code needs.
    pub fn features(&self) -> &[Feature] {
        &self.0.features
    }
}

impl Module {
    /// Reads a module in the external form, of any version so far. `name` identifies the text in messages.
    ///
    /// # Errors
    ///
    /// If the text is malformed. [`Self::verify`] checks whether the module follows the IR's rules.
    pub fn read(name: &str, text: &str) -> Result<Self, Error> {
        let (mut sources, mut faults) = (Sources::default(), Faults::default());
        let module = text::read(&mut sources, name, text, &mut faults);
        faults.finish(&sources)?;
        Ok(Self { inner: module.unwrap_or_default(), sources })
    }

    /// The module's stage.
    pub fn stage(&self) -> Stage {
        self.inner.entry.map_or(Stage::Compute, |entry| entry.execution.stage())
    }

    fn error(&self, fault: Fault) -> Error {
        Error::new(vec![fault.locate(&self.sources)])
    }

    /// Checks the IR's rules.
    ///
    /// # Errors
    ///
    /// The first broken rule, with its function and its statement, and what would fit.
    pub fn verify(&self) -> Result<(), Error> {
        verify::verify(&self.inner).map_err(|error| {
            self.error(
                Fault::new(error.span.unwrap_or_default(), error.to_string())
                    .kind(DiagnosticKind::Ir),
            )
        })
    }

    /// Verifies the module, and translates it for a target.
    ///
    /// # Errors
    ///
    /// As [`Self::verify`], and if the target cannot express the module.
    pub fn translate(&self, options: impl Into<Options>) -> Result<Translation, Error> {
        self.verify()?;
        let options =
            options.into().for_backend(&self.sources).map_err(|fault| self.error(fault))?;
        let mut modules = [self.inner.clone()];
        let layout = clsl_types::__private::empty_program();
        match backend::translate(&mut modules, &layout, &options) {
            Ok(mut translation) => Ok(Translation(translation.stages.swap_remove(0))),
            Err((_, error)) => Err(self.error(error.into_fault(Default::default(), &modules[0]))),
        }
    }

    /// The module that [`Self::translate`] would print: this one, after the target's transforms.
    ///
    /// # Errors
    ///
    /// As [`Self::verify`], and if a transform finds that the target cannot express it.
    pub fn transformed(&self, options: impl Into<Options>) -> Result<Self, Error> {
        self.verify()?;
        let options =
            options.into().for_backend(&self.sources).map_err(|fault| self.error(fault))?;
        let mut modules = [self.inner.clone()];
        backend::prepare(&mut modules, 0, &options)
            .map_err(|error| self.error(error.into_fault(Default::default(), &modules[0])))?;
        let [inner] = modules;
        Ok(Self { inner, sources: self.sources.clone() })
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ir::text::print(&self.inner))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}
