//! From checked definitions to a program: plan, link each stage, verify, translate, describe.

use std::borrow::Cow;

use clsl_base::{DiagnosticKind, Error, FastMap, Fault, Id, Span, limits, sort_by_rank, words};
use clsl_ir::backend;
use clsl_ir::ir::{Binding, Module, outputs};
use clsl_types::__private::{into_parts, program};
use clsl_types::{Program, Stage, Target};

use super::Library;
use crate::check::{self, Resolved, Shader};
use crate::definitions::{Definition, Namespace};
use crate::link::{self, Plan};
use crate::options::Options;
use crate::syntax::Form;

/// The shaders to compile, in the order that they run, each with the place that names it.
pub(super) struct Request {
    name: String,
    shaders: Vec<(Id<Shader>, Span)>,
    program: Option<Id<check::Program>>,
    documentation: Option<Form>,
}

impl Library {
    /// Compiles the program `name`, or the shader of that name as a program of its own.
    ///
    /// # Errors
    ///
    /// If nothing has the name, or the target cannot express the program.
    pub fn compile(&self, name: &str, options: impl Into<Options>) -> Result<Program, Error> {
        self.compile_request(options.into(), None, &|library| library.request(name))
    }

    /// Compiles a program of the shaders named, one for each stage, in any order.
    ///
    /// # Errors
    ///
    /// As [`Self::compile`], and if the shaders do not fit together.
    #[cfg(feature = "runtime")]
    pub fn compile_stages(
        &self,
        shaders: &[(Stage, &str)],
        options: impl Into<Options>,
    ) -> Result<Program, Error> {
        self.compile_request(options.into(), None, &|library| library.request_stages(shaders))
    }

    /// The IR of each stage of the program `name`, in the order that they run.
    ///
    /// # Errors
    ///
    /// As [`Self::compile`].
    #[cfg(feature = "ir")]
    pub fn ir(&self, name: &str) -> Result<Vec<crate::toolkit::Module>, Error> {
        let (plan, sources) = (self.plan(&self.request(name)?)?, &self.database.sources);
        let stage = |position| {
            Ok(crate::toolkit::Module {
                inner: self.stage_module(&plan, position)?,
                sources: sources.clone(),
            })
        };
        (0..plan.shaders.len()).map(stage).collect()
    }

    /// `layout` is a program whose offsets and bindings this one must have.
    pub(super) fn compile_request(
        &self,
        options: Options,
        layout: Option<&Program>,
        request: &dyn Fn(&Self) -> Result<Request, Error>,
    ) -> Result<Program, Error> {
        #[cfg(feature = "runtime")]
        if let Some(safety) = options.safety.filter(|safety| *safety != self.safety) {
            let mut other = self.clone();
            other.set_safety(safety);
            return other.compile_request(options, layout, request);
        }
        let request = request(self)?;
        let mut plan = self.plan(&request)?;
        if let Some(layout) = layout {
            plan.to_mut().pin(&self.database, layout);
        }
        if options.debug {
            plan.to_mut().prints = true;
        }
        let bare = link::reflect(
            &self.database,
            &plan,
            (&request.name, request.documentation),
            options.target,
        );
        let settings =
            options.for_backend(&self.database.sources).map_err(|fault| self.error([fault]))?;
        let mut modules = Vec::with_capacity(plan.shaders.len());
        for position in 0..plan.shaders.len() {
            modules.push(self.link_stage(&plan, position)?);
        }
        let backend::Translation { stages, samplers } =
            backend::translate(&mut modules, layout.unwrap_or(&bare), &settings).map_err(
                |(position, error)| self.stage_error(&plan, position, &modules[position], error),
            )?;
        let samplers = paired_samplers(&bare, &samplers);
        let mut parts = into_parts(bare);
        parts.vulkan = (options.target == Target::Vulkan).then_some(options.vulkan);
        parts.clip_space = options.clip_space;
        for (texture, sampler) in samplers {
            parts.resources.to_mut()[texture].sampler = Some(sampler);
        }
        for (shader, code) in parts.shaders.to_mut().iter_mut().zip(stages) {
            (shader.spirv, shader.source) = (code.words.into(), code.text.into());
            parts.features.to_mut().extend(code.features);
            parts.shared_size = parts.shared_size.max(code.shared_size);
            parts.varying_count = parts.varying_count.max(code.varying_count);
        }
        sort_by_rank(parts.features.to_mut(), |feature| *feature as usize);
        parts.features.to_mut().dedup();
        Ok(program(parts))
    }

    pub(super) fn error(&self, faults: impl IntoIterator<Item = Fault>) -> Error {
        Error::new(faults.into_iter().map(|fault| fault.locate(&self.database.sources)).collect())
    }

    pub(super) fn plan(&self, request: &Request) -> Result<Cow<'_, Plan>, Error> {
        match request.program.and_then(|program| self.plans.get(&program)) {
            Some(plan) => Ok(Cow::Borrowed(plan)),
            None => link::plan(&self.database, &request.shaders)
                .map(Cow::Owned)
                .map_err(|faults| self.error(faults)),
        }
    }

    fn link_stage(&self, plan: &Plan, position: usize) -> Result<Module, Error> {
        self.check_size(&self.database.catalog.shaders[plan.shaders[position]])?;
        let mut module = link::link_stage(&self.database, plan, position);
        module.modes = self.database.catalog.shaders[plan.shaders[position]].modes;
        outputs::define(&mut module);
        Ok(module)
    }

    /// The verified module of a stage, before any target's transforms.
    #[cfg(any(feature = "eval", feature = "ir"))]
    pub(super) fn stage_module(&self, plan: &Plan, position: usize) -> Result<Module, Error> {
        let module = self.link_stage(plan, position)?;
        clsl_ir::ir::verify::verify(&module).map_err(|error| {
            self.stage_error(plan, position, &module, backend::Error::Internal(error.to_string()))
        })?;
        Ok(module)
    }

    /// SPIR-V has room for few more values, but finding that out would take long.
    fn check_size(&self, shader: &Shader) -> Result<(), Error> {
        let (database, most) = (&self.database, limits::FORMS as usize);
        if database.catalog.operations <= most
            || link::operations(&database.module, shader.function) <= most
        {
            return Ok(());
        }
        let definition = &database.definitions.all[shader.definition];
        let message = "with its functions, this shader is past the limit of 4 million operations";
        Err(self.error([Fault::new(database.forms.span(definition.name_form), message)
            .kind(DiagnosticKind::Limit)
            .help("write loops in place of repeated code")
            .within(database.module.names.name(definition.name))]))
    }

    #[cold]
    fn stage_error(
        &self,
        plan: &Plan,
        position: usize,
        module: &Module,
        error: backend::Error,
    ) -> Error {
        let definition = &self.database.definitions.all
            [self.database.catalog.shaders[plan.shaders[position]].definition];
        let whole = self.database.forms.span(definition.name_form);
        let is_ours = |span| {
            self.database.sources.locate(span).is_some_and(|at| at.file().starts_with("<clsl>/"))
        };
        let fault = error.blaming_callers(module, is_ours).into_fault(whole, module);
        self.error([fault.within(self.database.module.names.name(definition.name))])
    }

    /// Fails if a redefinition has broken what `definition` needs.
    pub(super) fn check_whole(&self, definition: Option<Id<Definition>>) -> Result<(), Error> {
        match definition.filter(|id| self.database.catalog.resolved(*id).is_none()) {
            Some(broken) => Err(self.error(self.database.catalog.faults_behind(broken))),
            None => Ok(()),
        }
    }

    pub(super) fn request(&self, name: &str) -> Result<Request, Error> {
        let (catalog, found) = (&self.database.catalog, self.find_program(name));
        self.check_unambiguous(&super::names::PROGRAMS, name)?;
        self.check_whole(found)?;
        let (shaders, documentation) = match found
            .and_then(|id| Some((catalog.resolved(id)?, &self.database.definitions.all[id])))
        {
            Some((Resolved::Program(id), _)) => {
                (catalog.programs[id].shaders.clone(), catalog.programs[id].documentation)
            }
            Some((Resolved::Shader(id), definition)) => (
                vec![(id, self.database.forms.span(definition.name_form))],
                catalog.shaders[id].documentation,
            ),
            _ => return Err(self.error([undefined("program", name, self.programs())])),
        };
        let name = found.map_or(name, |id| self.database.public_name(id));
        let program = match found.and_then(|id| catalog.resolved(id)) {
            Some(Resolved::Program(program)) => Some(program),
            _ => None,
        };
        Ok(Request { name: name.to_owned(), shaders, program, documentation })
    }

    pub(super) fn request_stages(&self, named: &[(Stage, &str)]) -> Result<Request, Error> {
        for (_, name) in named {
            self.check_unambiguous(&[Namespace::Shader], name)?;
            self.check_whole(self.find(Namespace::Shader, name))?;
        }
        self.find_stages(named).map_err(|fault| self.error([fault]))
    }

    fn find_stages(&self, named: &[(Stage, &str)]) -> Result<Request, Fault> {
        let (database, mut named) = (&self.database, named.to_vec());
        sort_by_rank(&mut named, |(stage, _)| *stage as usize);
        if named.is_empty() || named.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(Fault::new(
                Span::default(),
                "a program has one shader for each of its stages, and at least one stage",
            ));
        }
        let shader = |&(stage, name): &(Stage, &str)| match self
            .find(Namespace::Shader, name)
            .and_then(|id| Some((id, database.catalog.resolved(id)?)))
        {
            Some((id, Resolved::Shader(shader)))
                if database.catalog.shaders[shader].execution.stage() == stage =>
            {
                Ok((shader, database.forms.span(database.definitions.all[id].name_form)))
            }
            _ => {
                let of_stage = database
                    .catalog
                    .shaders
                    .iter()
                    .filter(|(_, shader)| shader.execution.stage() == stage);
                let known =
                    of_stage.map(|(_, shader)| database.public_name(shader.definition).to_owned());
                Err(undefined(&format!("{} shader", stage.name()), name, known.collect()))
            }
        };
        let name = named.iter().map(|(_, name)| name.to_lowercase()).collect::<Vec<_>>().join("+");
        Ok(Request {
            name,
            shaders: named.iter().map(shader).collect::<Result<_, _>>()?,
            program: None,
            documentation: None,
        })
    }
}

/// The positions, among `program`'s resources, of each texture and the sampler that is bound with it.
fn paired_samplers(program: &Program, samplers: &FastMap<Binding, Binding>) -> Vec<(usize, u32)> {
    if samplers.is_empty() {
        return Vec::new();
    }
    let mut positions = FastMap::default();
    for (resource, position) in program.resources().zip(0..) {
        let at = resource.binding();
        positions.insert(Binding { group: at.group(), number: at.number() }, position);
    }
    let pair =
        |(texture, sampler)| Some((*positions.get(texture)? as usize, *positions.get(sampler)?));
    samplers.iter().filter_map(pair).collect()
}

#[cold]
fn undefined(what: &str, name: &str, known: Vec<String>) -> Fault {
    let listed = || match known.is_empty() {
        true => "none is defined".to_owned(),
        false => format!(
            "choose {}",
            words::join(known.iter().take(20).map(|name| format!("`{name}`")), "or")
        ),
    };
    Fault::new(Span::default(), format!("no {what} is named `{name}`"))
        .kind(DiagnosticKind::UndefinedProgram)
        .help(words::suggest(name, &known).unwrap_or_else(listed))
}
