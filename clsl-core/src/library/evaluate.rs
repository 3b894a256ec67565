//! Runs forms and programs on the CPU.

use super::Library;
use crate::base::Error;
use crate::eval::{CpuProgram, Executable, Resources, print};
use crate::lower::Joined;

impl Library {
    /// Runs a form on the CPU, and prints its values on one line as Lisp does.
    ///
    /// # Errors
    ///
    /// If the form has a mistake, does something undefined, or never ends.
    pub fn eval(&mut self, form: &str) -> Result<String, Error> {
        let (module, function, results) = self.link_form(form)?;
        let types = match results {
            Joined::One(ty) => vec![ty],
            Joined::Several(tuple) => {
                self.image.module.types.members(tuple).iter().map(|member| member.ty).collect()
            }
            Joined::Never | Joined::Nothing(_) => Vec::new(),
        };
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
}
