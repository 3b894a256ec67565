//! Runs forms and programs on the CPU.

use clsl_base::{DiagnosticKind, Error, Fault, Faults, Id, Span, words};
use clsl_ir::eval::{CpuFunction, CpuProgram, Executable, Resources, Variable, picture_output};
use clsl_ir::ir::{Function, Global, Module, verify};
use clsl_types::{ImageFormat, Program, Stage};

use super::Library;
use super::print::print;
use crate::check::{Resolved, Routine, UniformKind, lost_values};
use crate::definitions::{DefinitionKind, Namespace};
use crate::link;
use crate::types::{EnumKind, Type};

impl Library {
    /// Runs a form on the CPU, and prints its values on one line as Lisp does.
    ///
    /// # Errors
    ///
    /// If the form has a mistake, does something undefined, or never ends.
    pub fn eval(&mut self, form: &str) -> Result<String, Error> {
        self.eval_named("<form>", form)
    }

    /// Like [`Self::eval`], for a text that messages call `name`.
    #[doc(hidden)]
    pub fn eval_named(&mut self, name: &str, text: &str) -> Result<String, Error> {
        let mut faults = Faults::default();
        let mut checker = self.checker(&mut faults);
        let routine =
            checker.loader().read(name, text).and_then(|forms| checker.check_forms(forms));
        faults.finish(&self.database.sources)?;
        let Some(routine) = routine else {
            return Err(self.error([Fault::new(Span::default(), "there is no form to evaluate")
                .help("write one, as in `(+ 1 2)`")]));
        };
        let (cells, module) = (self.run_alone(routine)?, &self.database.module);
        let types =
            self.database.catalog.routines[routine].built.results.types(self.database.types());
        Ok(print(&types, &cells, self.database.types(), &module.names))
    }

    /// Evaluates a form that must have the type `ty`, and returns its value as the evaluator's cells.
    #[doc(hidden)]
    pub fn eval_cells(&mut self, name: &str, form: &str, ty: &str) -> Result<Vec<u64>, Error> {
        let routine = self.with_form(name, form, |checker, form| checker.check_typed(form, ty))?;
        self.run_alone(routine)
    }

    /// Returns a function that prints a value of the type `ty`, given as cells, in Lisp's syntax.
    #[doc(hidden)]
    pub fn printer(&mut self, ty: &str) -> Result<impl Fn(&[u64]) -> String + use<'_>, Error> {
        let (ty, database) = (self.read_type(ty)?, &self.database);
        Ok(move |cells: &[u64]| print(&[ty], cells, database.types(), &database.module.names))
    }

    /// Makes a function ready to run on the CPU.
    #[doc(hidden)]
    pub fn cpu_function(&self, name: &str) -> Result<CpuFunction, Error> {
        let (database, routine) = (&self.database, self.callable(name)?);
        let (executable, function, globals) = self.link_routine(routine)?;
        let variable = |name, ty, has_default| Variable {
            name: database.module.names.name(name).to_owned(),
            ty: link::describe_types(database, &[ty]),
            has_default,
        };
        let (names, all) = (&database.module.names, routine.uses.all_uniforms(&database.catalog));
        let is_read = |symbol| all.iter().any(|id| database.catalog.uniforms[*id].name == symbol);
        let uniforms = globals.iter().map(|(id, _)| {
            let uniform = &database.catalog.uniforms[*id];
            let name = database.definitions.name_among(names, uniform.name, &is_read).to_owned();
            Variable { name, ..variable(uniform.name, uniform.ty, uniform.default.is_some()) }
        });
        Ok(CpuFunction {
            name: name.to_owned(),
            parameters: routine
                .built
                .parameters
                .iter()
                .map(|(name, ty)| variable(*name, *ty, false))
                .collect(),
            uniforms: uniforms.collect(),
            result: link::describe_types(database, &routine.built.results.types(database.types())),
            executable,
            function,
            globals: globals.iter().map(|(_, global)| *global).collect(),
            sources: database.sources.clone(),
        })
    }

    /// The function `name`, if it can run with no program around it.
    fn callable(&self, name: &str) -> Result<&Routine, Error> {
        let (database, found) = (&self.database, self.find(Namespace::Function, name));
        self.check_unambiguous(&[Namespace::Function], name)?;
        self.check_whole(found)?;
        if let Some(id) =
            found.filter(|id| matches!(database.catalog.resolved(*id), Some(Resolved::Generic)))
        {
            let place = database.forms.span(database.definitions.all[id].name_form);
            let fault =
                Fault::new(place, format!("`{name}` is generic, so only shader code can call it"));
            return Err(
                self.error([fault.help("call it from a function whose parameters have types")])
            );
        }
        let Some((id, Resolved::Function(routine))) =
            found.and_then(|id| Some((id, database.catalog.resolved(id)?)))
        else {
            let functions =
                self.definitions().filter(|(kind, _)| *kind == DefinitionKind::Function);
            let fault =
                Fault::new(Span::default(), format!("no `define-function` has the name `{name}`"));
            let help = words::suggest(name, functions.map(|(_, name)| name));
            return Err(
                self.error([fault.kind(DiagnosticKind::UndefinedFunction).maybe_help(help)])
            );
        };
        let (routine, place) = (
            &database.catalog.routines[routine],
            database.forms.span(database.definitions.all[id].name_form),
        );
        if let Some(form) = routine.built.results.lost() {
            return Err(
                self.error([lost_values(database.forms.span(form), "the result").within(name)])
            );
        }
        if let Some(parameter) = routine.built.place {
            let parameter = database.module.names.name(parameter);
            let message =
                format!("`{name}` takes `{parameter}` as a place, which only shader code has");
            let help =
                "call it from a function that binds a variable with `let`, and gives that back";
            return Err(self.error([Fault::new(place, message).help(help)]));
        }
        if let Some(found) = routine.uses.absent {
            return Err(self.error([found.fault(&database.module.names).within(name)]));
        }
        let types = database.types();
        let is_bare = |ty: &Type| {
            types
                .enumeration(types.innermost(*ty))
                .is_some_and(|one| one.kind == EnumKind::Keywords)
        };
        if routine.built.results.types(types).iter().any(is_bare) {
            let fault = Fault::new(
                place,
                format!("`{name}` gives a keyword, which has a number only in an enum"),
            );
            return Err(
                self.error([fault.help("give it its enum's type, as in `(the type :keyword)`")])
            );
        }
        let handles =
            routine.built.parameters.iter().filter(|(_, ty)| ty.is_handle()).map(|(name, _)| *name);
        let uniforms = routine
            .uses
            .all_uniforms(&database.catalog)
            .into_iter()
            .map(|id| &database.catalog.uniforms[id]);
        let resources = uniforms
            .filter(|one| {
                matches!(
                    one.kind,
                    UniformKind::Storage(_) | UniformKind::Buffer | UniformKind::Handle(_)
                )
            })
            .filter(|one| one.ty != Type::SCENE)
            .map(|one| one.name);
        let resource =
            handles.chain(resources).next().map(|name| (database.module.names.name(name), place));
        match resource.or(routine.uses.of_a_stage()) {
            None => Ok(routine),
            Some((what, span)) => Err(self.error([Fault::new(
                span,
                format!("`{name}` uses `{what}`, which only a program has"),
            )
            .help("call it from a shader, and run that")])),
        }
    }

    /// Makes a program ready to run on the CPU.
    #[doc(hidden)]
    pub fn cpu_program(&self, name: &str) -> Result<CpuProgram, Error> {
        let (modules, reflection) = self.link_program(name)?;
        CpuProgram::new(reflection, modules, &self.database.sources)
            .map_err(|fault| self.error([fault]))
    }

    /// The number of channels that a fragment shader outputs, if it can be drawn by itself into a picture.
    #[doc(hidden)]
    pub fn picture_channels(&self, shader: &str, format: ImageFormat) -> Result<usize, Error> {
        let request = self.request_stages(&[(Stage::Fragment, shader)])?;
        let module = self.stage_module(&self.plan(&request)?, 0)?;
        let output =
            picture_output(&module, shader, format).map_err(|fault| self.error([fault]))?;
        Ok(module.globals[output].ty.rows() as usize)
    }

    /// The IR of each stage of a program, and its reflection.
    fn link_program(&self, name: &str) -> Result<(Vec<Module>, Program), Error> {
        let program = self.compile(name, clsl_types::Target::Vulkan)?;
        let plan = self.plan(&self.request(name)?)?;
        let modules = (0..plan.shaders.len()).map(|position| self.stage_module(&plan, position));
        Ok((modules.collect::<Result<_, _>>()?, program))
    }

    fn run_alone(&self, routine: Id<Routine>) -> Result<Vec<u64>, Error> {
        let (executable, function, _) =
            self.link_routine(&self.database.catalog.routines[routine])?;
        let outcome =
            executable.rooted(function, None).call(function, &[], &mut Resources::default());
        outcome.map_err(|fault| self.error([fault]))
    }

    fn link_routine(&self, routine: &Routine) -> Result<Linked, Error> {
        let (module, function, globals) = link::link_function(&self.database, routine);
        verify::verify(&module).map_err(|error| {
            self.error([clsl_ir::backend::Error::Internal(error.to_string())
                .into_fault(Span::default(), &module)])
        })?;
        Ok((Executable::new(module).map_err(|fault| self.error([fault]))?, function, globals))
    }
}

/// A linked function: its executable, its id there, and the global of each uniform that it reads.
type Linked = (Executable, Id<Function>, Vec<(Id<crate::check::Uniform>, Option<Id<Global>>)>);
