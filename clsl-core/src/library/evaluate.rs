//! Runs forms and programs on the CPU.

use clsl_types::Program;

use super::Library;
use super::compile::internal;
use crate::base::{Error, Fault, Faults, Id, Span};
use crate::eval::{CpuProgram, Executable, Resources, print};
use crate::ir::{Function, Module, verify};
use crate::link;
use crate::lower::Joined;

impl Library {
    /// Runs a form on the CPU, and prints its values on one line as Lisp does.
    ///
    /// # Errors
    ///
    /// If the form has a mistake, does something undefined, or never ends.
    pub fn eval(&mut self, form: &str) -> Result<String, Error> {
        let (module, function, results) = self.link_form(form)?;
        let types = results.types(&self.image.module.types);
        let cells = Executable::new(module)
            .and_then(|executable| executable.call(function, &[], &mut Resources::default()))
            .map_err(|fault| self.error([fault]))?;
        Ok(print(&types, &cells, &self.image.module.types, &self.image.module.names))
    }

    /// Makes a program ready to run on the CPU.
    #[doc(hidden)]
    pub fn cpu_program(&self, name: &str) -> Result<CpuProgram, Error> {
        let (modules, reflection) = self.link_program(name)?;
        CpuProgram::new(reflection, modules, &self.image.sources)
            .map_err(|fault| self.error([fault]))
    }

    /// The IR of each stage of a program, and its reflection.
    fn link_program(&self, name: &str) -> Result<(Vec<Module>, Program), Error> {
        let program = self.compile(name, clsl_types::Target::Vulkan)?;
        let plan = self.plan(&self.request(name)?)?;
        let modules = (0..plan.shaders.len()).map(|position| self.stage_module(&plan, position));
        Ok((modules.collect::<Result<_, _>>()?, program))
    }

    /// The IR of one form as a function of no arguments, and what that gives, in the types of
    /// this library's module.
    fn link_form(&mut self, text: &str) -> Result<(Module, Id<Function>, Joined), Error> {
        let mut faults = Faults::default();
        let mut checker = self.checker(&mut faults);
        let routine = checker.read("<form>", text).and_then(|forms| checker.check_forms(forms));
        faults.finish(&self.image.sources)?;
        let Some(routine) = routine.map(|routine| &self.image.catalog.routines[routine]) else {
            return Err(self.error([Fault::new(Span::default(), "there is no form to evaluate")
                .help("write one, as in `(+ 1 2)`")]));
        };
        let (module, function) = link::link_function(&self.image, routine);
        verify::verify(&module)
            .map_err(|error| self.error([internal(Span::default(), &error.to_string())]))?;
        Ok((module, function, routine.results))
    }
}
