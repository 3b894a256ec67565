//! Reads sources into a library, and checks what it holds.

use clsl_base::{Diagnostic, Error, Fault, Faults, Id};

use super::Library;
use crate::check::{Checker, Resolved, Uniform, UniformKind};
use crate::definitions::{Definition, DefinitionKind};
use crate::link;
use crate::options::Safety;

impl Library {
    /// Adds the definitions of a source, and checks each. `name` identifies the source in messages.
    ///
    /// A definition may come after its uses, and it replaces any definition of the same name from an earlier load. A
    /// definition that shadows a built-in does not affect the sources of earlier loads, or those that its source
    /// imports. Forms that are evaluated or expanded later are read in the package in which this source ends.
    ///
    /// # Errors
    ///
    /// If the library would have any mistake. The error lists them all, and the library is left unchanged.
    pub fn load(&mut self, name: &str, text: &str) -> Result<(), Error> {
        self.load_all(&[(name, text)])
    }

    /// Like [`Self::load`], for several sources whose definitions may use one another.
    ///
    /// # Errors
    ///
    /// As [`Self::load`]. It is also an error if two of the sources define the same name.
    pub fn load_all(&mut self, sources: &[(&str, &str)]) -> Result<(), Error> {
        let (before, mut faults) = (self.database.definitions.clone(), Faults::default());
        if let Some(replaces) = self.add_sources(sources, &mut faults) {
            if let Some((last, _)) = sources.last() {
                self.database.loader(&mut faults).enter_package_of(last);
            }
            let known = if replaces || self.has_faults {
                self.uncheck();
                0
            } else {
                before.all.len()
            };
            self.apply_settings(&mut faults);
            self.checker(&mut faults).check_definitions();
            self.plan_programs(known, &mut faults);
            self.warn_of_programs(&mut faults);
        }
        match faults.finish(&self.database.sources) {
            Ok(mut warnings) => {
                warnings.retain(|warning| !self.warnings.contains(warning));
                self.warnings.extend(warnings);
                self.settle_settings();
            }
            Err(error) => {
                self.database.definitions = before;
                self.check_leniently();
                return Err(error);
            }
        }
        Ok(())
    }

    pub(super) fn checker<'a>(&'a mut self, faults: &'a mut Faults) -> Checker<'a> {
        Checker::new(&mut self.database, faults, self.safety == Safety::Guarded)
    }

    /// Adds definitions without checking them. Returns whether the earlier definitions must be checked again, or
    /// `None` if the sources cannot be read.
    pub(super) fn add_sources(
        &mut self,
        sources: &[(&str, &str)],
        faults: &mut Faults,
    ) -> Option<bool> {
        let mut loader = self.database.loader(faults);
        let read = loader.read_all(sources, self.resolver.as_deref())?;
        let replaces = loader.collect(&read.sources);
        loader.check_unseen(&read.unseen);
        Some(replaces)
    }

    fn uncheck(&mut self) {
        self.database.uncheck();
        self.warnings.clear();
        self.plans.clear();
        self.has_faults = false;
    }

    /// Checks every definition afresh, however many fail, and gives the warnings.
    pub(super) fn check_leniently(&mut self) -> Vec<Diagnostic> {
        self.uncheck();
        let mut faults = Faults::warnings_only();
        self.apply_settings(&mut faults);
        self.checker(&mut faults).check_definitions();
        let mut misfits = Faults::default();
        self.plan_programs(0, &mut misfits);
        self.warn_of_programs(&mut faults);
        self.warnings = faults.finish(&self.database.sources).unwrap_or_default();
        self.has_faults = misfits.has_errors() || !self.database.catalog.failures.is_empty();
        self.warnings.clone()
    }

    /// Fits together the stages of each program that is not among the first `known` definitions.
    pub(super) fn plan_programs(&mut self, known: usize, faults: &mut Faults) {
        let database = &self.database;
        let programs = database.definitions.since(known);
        for (id, _) in programs.filter(|(_, one)| one.kind == DefinitionKind::Program) {
            let Some(Resolved::Program(program)) = database.catalog.resolved(id) else { continue };
            match link::plans(database, &database.catalog.programs[program]) {
                Ok(plans) => _ = self.plans.insert(program, plans),
                Err(_) => self.misfits(id).into_iter().for_each(|fault| faults.push(fault)),
            }
        }
    }

    pub(super) fn warn_of_programs(&self, faults: &mut Faults) {
        let is_pushed =
            |uniform: &Uniform| uniform.kind == UniformKind::Member && uniform.group.set.is_none();
        if self.database.catalog.uniforms.iter().any(|(_, uniform)| is_pushed(uniform)) {
            self.programs().iter().for_each(|name| self.warn_of_program(name, faults));
        }
    }

    pub(super) fn warn_of_program(&self, name: &str, faults: &mut Faults) {
        let plan = self.request(name).and_then(|request| self.plans(&request));
        let warning = plan.ok().and_then(|plans| plans[0].warning(&self.database));
        warning.into_iter().for_each(|warning| faults.push(warning.within(name)));
    }

    /// The errors in fitting the stages of `definition` together, if it is a program.
    pub(super) fn misfits(&self, definition: Id<Definition>) -> Vec<Fault> {
        let database = &self.database;
        let Some(Resolved::Program(program)) = database.catalog.resolved(definition) else {
            return Vec::new();
        };
        let name = database.public_name(definition);
        let faults = link::plans(database, &database.catalog.programs[program]).err();
        faults.into_iter().flatten().map(|fault| fault.within(name)).collect()
    }
}
