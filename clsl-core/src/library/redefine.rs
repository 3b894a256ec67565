//! Changes definitions one at a time, as at a REPL. Their dependents may be broken for a while.

use clsl_base::{Diagnostic, DiagnosticKind, Error, Fault, Faults, Id, Span, words};

use super::{Library, NamedShaders};
use crate::check::Needs;
use crate::definitions::{Checkpoint, Definition, DefinitionKind, Namespace};
use crate::options::Options;
use crate::syntax::Form;

/// A snapshot of the definitions that a program depends on.
///
/// Two snapshots from one library are equal unless, between them, one of those definitions was redefined or removed,
/// or a new definition took a name that the program uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependencies(Vec<Form>);

impl Library {
    /// Adds or replaces the definitions of a source, even if that breaks others. `name` is for
    /// messages.
    ///
    /// It warns of each call of a function that is not defined yet, and of each program that
    /// compiled before and no longer does. Compiling such a program gives its errors.
    ///
    /// # Errors
    ///
    /// If one of the source's own definitions has a mistake. The library stays as it was.
    pub fn define(&mut self, name: &str, text: &str) -> Result<Vec<Diagnostic>, Error> {
        let (checkpoint, mut faults) = (self.database.definitions.checkpoint(), Faults::default());
        let symbols = self.database.module.names.count();
        let replaces = self.add_sources(&[(name, text)], &mut faults);
        if let Err(error) = faults.finish(&self.database.sources) {
            self.database.definitions.roll_back(checkpoint);
            return Err(error);
        }
        let only_adds = replaces == Some(false) && self.leaves_the_rest(&checkpoint, symbols);
        if only_adds && let Some(warnings) = self.check_additions(checkpoint.count) {
            return Ok(warnings);
        }
        let (next, first) = (self.clone(), checkpoint.count);
        self.database.definitions.roll_back(checkpoint);
        if only_adds {
            // Check everything again, so that the catalog forgets the definitions that were rolled back.
            self.check_leniently();
        }
        self.change_to(next, first)
    }

    /// Whether the definitions added since `checkpoint` are certain not to change the meaning of any earlier one.
    /// `symbols` is the number of symbols that existed before they were read.
    fn leaves_the_rest(&self, checkpoint: &Checkpoint, symbols: usize) -> bool {
        use DefinitionKind::{Enum, Flags, Function, Program, Shader, Struct, TypeAlias};
        let definitions = &self.database.definitions;
        // A form that was evaluated may have left a generic function broken too.
        let is_whole = !self.has_faults && self.database.catalog.failures.is_empty();
        let is_harmless = |(_, definition): (_, &Definition)| match definition.kind {
            // Any earlier code that used such a name would have had an error, and there is none.
            Function | Program | Shader | Struct | TypeAlias | Enum | Flags if is_whole => true,
            // Broken code may be waiting for one of its functions or its keywords.
            Struct | Enum | Flags => false,
            // The build may have a setting for this option.
            DefinitionKind::Option => false,
            // If the name is a new symbol, no earlier code mentions it.
            _ => definition.name.index() >= symbols,
        };
        definitions.has_glam == checkpoint.had_glam
            && definitions.since(checkpoint.count).all(is_harmless)
    }

    /// Checks only the definitions after the first `known`. Gives their warnings, if none fails.
    fn check_additions(&mut self, known: usize) -> Option<Vec<Diagnostic>> {
        let mut faults = Faults::default();
        self.checker(&mut faults).check_definitions_since(known);
        self.plan_programs(known, &mut faults);
        for (id, definition) in self.database.definitions.since(known) {
            self.database.catalog.resolved(id)?;
            if matches!(definition.kind, DefinitionKind::Program | DefinitionKind::Shader) {
                self.warn_of_program(self.public_name(definition), &mut faults);
            }
        }
        let mut warnings = faults.finish(&self.database.sources).ok()?;
        warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.extend(warnings.iter().cloned());
        Some(warnings)
    }

    /// Checks the library `next`, and replaces `self` with it unless a definition from the index
    /// `first` on has an error.
    fn change_to(&mut self, mut next: Self, first: usize) -> Result<Vec<Diagnostic>, Error> {
        let warnings = next.check_leniently();
        let (database, mut faults) = (&next.database, Faults::default());
        let needs = Needs::new(database);
        for (id, _) in database.definitions.since(first) {
            let own = needs.own_faults(id).into_iter().chain(next.misfits(id));
            own.for_each(|fault| faults.push(fault.forgive_undefined_function()));
        }
        let mut all = faults.finish(&database.sources)?;
        all.extend(warnings.into_iter().filter(|warning| !self.warnings.contains(warning)));
        all.extend(next.broken_since(self));
        *self = next;
        self.settle_settings();
        Ok(all)
    }

    /// Removes the definition of this kind and name, and warns of each program that this breaks.
    ///
    /// # Errors
    ///
    /// If there is no such definition.
    pub fn remove(&mut self, kind: DefinitionKind, name: &str) -> Result<Vec<Diagnostic>, Error> {
        let definitions = &self.database.definitions;
        let is_it = |id: &Id<Definition>| {
            definitions.all[*id].kind == kind
                && self.symbols(name).contains(&definitions.all[*id].name)
        };
        self.check_unambiguous(&[kind.namespace()], name)?;
        let Some(id) = self.find(kind.namespace(), name).filter(is_it) else {
            let known = self.definitions().filter(|(own, _)| *own == kind).map(|(_, name)| name);
            let message = format!("no `{}` has the name `{name}`", kind.definer());
            let fault = Fault::new(Span::default(), message).kind(DiagnosticKind::UndefinedName);
            return Err(self.error([fault.maybe_help(words::suggest(name, known))]));
        };
        let before = self.clone();
        self.database.definitions.remove(id);
        self.check_leniently();
        Ok(self.broken_since(&before))
    }

    /// The kind and the name of each definition, oldest first.
    pub fn definitions(&self) -> impl Iterator<Item = (DefinitionKind, &str)> {
        self.database.definitions.current().map(|(_, one)| (one.kind, self.public_name(one)))
    }

    /// The definitions that the program `name` depends on: its shaders, and the functions, macros, types, uniforms
    /// and constants that those use. A compiled program is stale once this has changed.
    pub fn dependencies(&self, name: &str) -> Dependencies {
        self.dependencies_of(self.find_program(name).as_slice())
    }

    /// Like [`Self::dependencies`], for the program that [`Self::compile_stages`] makes.
    pub fn stage_dependencies(&self, shaders: &NamedShaders<'_>) -> Dependencies {
        let found = shaders.iter().filter_map(|(_, name)| self.find(Namespace::Shader, name));
        self.dependencies_of(&found.collect::<Vec<_>>())
    }

    /// Like [`Self::dependencies`], with the defines of `options`, which may select other branches.
    #[doc(hidden)]
    pub fn dependencies_with(&self, name: &str, options: &Options) -> Dependencies {
        let defined = options
            .defines()
            .ok()
            .and_then(|defines| self.defined(&defines, self.find_program(name)).ok());
        defined.map_or(Dependencies(Vec::new()), |other| {
            other.as_ref().unwrap_or(self).dependencies(name)
        })
    }

    /// Like [`Self::dependencies_with`], for the program that [`Self::compile_stages`] makes.
    #[doc(hidden)]
    pub fn stage_dependencies_with(
        &self,
        shaders: &NamedShaders<'_>,
        options: &Options,
    ) -> Dependencies {
        let defined = options.defines().ok().and_then(|defines| self.defined(&defines, None).ok());
        defined.map_or(Dependencies(Vec::new()), |other| {
            other.as_ref().unwrap_or(self).stage_dependencies(shaders)
        })
    }

    fn dependencies_of(&self, roots: &[Id<Definition>]) -> Dependencies {
        let all = Needs::new(&self.database).definitions(roots).into_iter();
        // Definitions are identified by their forms, because a failed load frees its ids for reuse
        // but never its forms.
        let mut forms: Vec<_> = all.map(|id| self.database.definitions.all[id].form).collect();
        if roots.iter().any(|id| self.database.catalog.resolved(*id).is_none()) {
            forms.clear();
        }
        Dependencies(forms)
    }

    /// A warning for each program of `before` that is still defined, and now fails.
    fn broken_since(&self, before: &Self) -> Vec<Diagnostic> {
        let link = |library: &Self, name: &str| library.plans(&library.request(name)?).map(drop);
        let warning = |name: String| {
            let definition = &self.database.definitions.all[self.find_program(&name)?];
            let error = link(self, &name).err().filter(|_| link(before, &name).is_ok())?;
            let span = self.database.forms.span(definition.name_form);
            let fault = Fault::new(span, "this program no longer compiles")
                .kind(DiagnosticKind::BrokenProgram)
                .within(&name);
            Some(fault.locate(&self.database.sources).caused_by(error))
        };
        before.programs().into_iter().filter_map(warning).collect()
    }
}
