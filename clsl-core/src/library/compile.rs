//! Compiles checked definitions to a program: plans it, links each stage, verifies, translates and reflects.

use std::borrow::Cow;

use clsl_base::{DiagnosticKind, Error, Fault, Id, Span, limits, sort_by_rank, words};
use clsl_ir::backend;
use clsl_ir::ir::{Module, outputs};
use clsl_types::__private::{into_parts, program};
use clsl_types::{Program, Stage, Target};

use super::Library;
use super::translate::Translator;
use crate::check::{self, Resolved, Shader, Variant};
use crate::definitions::{Definition, Namespace};
use crate::link::{self, Plan};
use crate::options::Options;
use crate::syntax::Form;

/// What to compile.
pub(super) struct Request<'a> {
    name: String,
    program: Cow<'a, check::Program>,
    /// The program's id, if `define-program` made it.
    id: Option<Id<check::Program>>,
}

impl Request<'_> {
    /// A request for shaders that no `define-program` joins. They must be in pipeline order.
    fn of_shaders(
        name: String,
        shaders: Vec<(Id<Shader>, Span)>,
        documentation: Option<Form>,
    ) -> Self {
        let variants = vec![Variant { values: Vec::new(), shaders }];
        let program = check::Program {
            options: Vec::new(),
            variants,
            variants_span: Span::default(),
            hit_groups: Vec::new(),
            documentation,
        };
        Self { name, program: Cow::Owned(program), id: None }
    }
}

/// What to compile.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    /// One variant of a program.
    One(&'a str),
    /// The same program and variant as an earlier `Program`. The flag says whether to keep its offsets and bindings.
    Like(&'a Program, bool),
    /// Every variant of a program.
    All(&'a str),
    Stages(&'a super::NamedShaders<'a>),
}

impl<'a> Subject<'a> {
    fn name(self) -> Option<&'a str> {
        match self {
            Self::One(name) | Self::All(name) => Some(name),
            Self::Like(old, _) => Some(old.name()),
            Self::Stages(_) => None,
        }
    }
}

impl Library {
    /// Compiles the program `name`, or the shader of that name as a program of its own.
    ///
    /// If the program has variants, this compiles the one that [`Options::define`] chooses. An option that is not
    /// defined has its default, as far as `:only` allows.
    ///
    /// # Errors
    ///
    /// If no program or shader has the name, or the target cannot express the program.
    pub fn compile(&self, name: &str, options: impl Into<Options>) -> Result<Program, Error> {
        self.compile_one(Subject::One(name), &options.into())
    }

    /// Compiles every variant of the program `name`, apart from those that a defined option rules out.
    /// The last option of `:variants` changes fastest. A program with no variants gives one.
    ///
    /// # Errors
    ///
    /// As [`Self::compile`].
    pub fn compile_variants(
        &self,
        name: &str,
        options: impl Into<Options>,
    ) -> Result<Vec<Program>, Error> {
        self.compile_subject(Subject::All(name), &options.into())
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
        self.compile_one(Subject::Stages(shaders), &options.into())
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

    pub(super) fn compile_one(
        &self,
        subject: Subject<'_>,
        options: &Options,
    ) -> Result<Program, Error> {
        Ok(self.compile_subject(subject, options)?.swap_remove(0))
    }

    /// Compiles `subject`. On success, the result has at least one program.
    fn compile_subject(
        &self,
        subject: Subject<'_>,
        options: &Options,
    ) -> Result<Vec<Program>, Error> {
        let mut defines = options.defines().map_err(|fault| self.error([fault]))?;
        if let Subject::Like(old, _) = subject {
            defines.retain(|(name, _)| old.variant().all(|(own, _)| own != name));
            defines.extend(old.variant().map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        let program =
            subject.name().filter(|_| !defines.is_empty()).and_then(|name| self.find_program(name));
        let mut other = self.defined(&defines, program)?;
        if let Some(safety) = options.safety.filter(|safety| *safety != self.safety) {
            other.get_or_insert_with(|| self.clone()).set_safety(safety);
        }
        other.as_ref().unwrap_or(self).compile_here(subject, options, &defines)
    }

    /// Like [`Self::compile_subject`], for a library that has already been checked with the safety
    /// and the defines of `options`.
    fn compile_here(
        &self,
        subject: Subject<'_>,
        options: &Options,
        defines: &[(String, String)],
    ) -> Result<Vec<Program>, Error> {
        let (request, layout) = match subject {
            Subject::Like(old, is_pinned) => (self.request(old.name())?, is_pinned.then_some(old)),
            Subject::One(name) | Subject::All(name) => (self.request(name)?, None),
            Subject::Stages(shaders) => (self.request_stages(shaders)?, None),
        };
        let (plans, database) = (self.plans(&request)?, &self.database);
        let mut chosen = self.remaining_variants(&request.program, defines)?;
        if !matches!(subject, Subject::All(_)) {
            chosen = vec![self.default_variant(&request.program, &chosen)];
        }
        let settings =
            options.for_backend(&database.sources).map_err(|fault| self.error([fault]))?;
        let mut translator = Translator::new(self, settings, chosen.len() > 1);
        let (mut programs, mut whole) = (Vec::with_capacity(chosen.len()), None);
        for &position in &chosen {
            let mut plan = Cow::Borrowed(&plans[position]);
            if let Some(layout) = layout {
                plan.to_mut().pin(database, layout);
            }
            if options.debug {
                plan.to_mut().prints = true;
            }
            let own = whole.take().unwrap_or_else(|| {
                let about = (request.name.as_str(), request.program.documentation);
                let mut parts = into_parts(link::reflect(database, &plan, about, options.target));
                parts.vulkan = (options.target == Target::Vulkan).then_some(options.vulkan);
                parts.clip_space = options.clip_space;
                program(parts)
            });
            whole = (programs.len() + 1 < chosen.len()).then(|| own.clone());
            programs.push(translator.program(
                &plan,
                link::describe_variant(database, &plan, own),
                layout,
            )?);
        }
        Ok(programs)
    }

    pub(super) fn error(&self, faults: impl IntoIterator<Item = Fault>) -> Error {
        Error::new(faults.into_iter().map(|fault| fault.locate(&self.database.sources)).collect())
    }

    /// The plan of each variant.
    pub(super) fn plans(&self, request: &Request<'_>) -> Result<Cow<'_, [Plan]>, Error> {
        match request.id.and_then(|program| self.plans.get(&program)) {
            Some(plans) => Ok(Cow::Borrowed(plans)),
            None => link::plans(&self.database, &request.program)
                .map(Cow::Owned)
                .map_err(|faults| self.error(faults)),
        }
    }

    /// The plan of the variant that the library's own options choose.
    #[cfg(feature = "runtime")]
    pub(super) fn plan(&self, request: &Request<'_>) -> Result<Plan, Error> {
        let position = self
            .default_variant(&request.program, &self.remaining_variants(&request.program, &[])?);
        Ok(self.plans(request)?[position].clone())
    }

    pub(super) fn link_stage(&self, plan: &Plan, position: usize) -> Result<Module, Error> {
        self.check_size(&self.database.catalog.shaders[plan.shaders[position]])?;
        let mut module = link::link_stage(&self.database, plan, position);
        let shader = &self.database.catalog.shaders[plan.shaders[position]];
        module.modes = shader.modes;
        outputs::define(&mut module);
        clsl_ir::ir::rays::hand_back_payload(&mut module);
        clsl_ir::ir::launches::move_to_ends(&mut module);
        clsl_ir::ir::meshes::complete(&mut module, shader.uses.mesh.clears);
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

    /// Refuses a shader with too many instructions. SPIR-V has room for few more values, and it
    /// would be slow to find that out by translating.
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
    pub(super) fn stage_error(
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
        let fault = plan.with_variant(
            &self.database,
            error.blaming_callers(module, is_ours).into_fault(whole, module),
        );
        self.error([fault.within(self.database.module.names.name(definition.name))])
    }

    /// Fails if a redefinition has broken `definition` or something that it depends on.
    pub(super) fn check_whole(&self, definition: Option<Id<Definition>>) -> Result<(), Error> {
        match definition.filter(|id| self.database.catalog.resolved(*id).is_none()) {
            Some(broken) => Err(self.error(self.database.catalog.faults_behind(broken))),
            None => Ok(()),
        }
    }

    pub(super) fn request(&self, name: &str) -> Result<Request<'_>, Error> {
        let (catalog, found) = (&self.database.catalog, self.find_program(name));
        self.check_unambiguous(&super::names::PROGRAMS, name)?;
        self.check_whole(found)?;
        let named =
            found.and_then(|id| Some((catalog.resolved(id)?, &self.database.definitions.all[id])));
        let own_name = |definition: &Definition| self.public_name(definition).to_owned();
        match named {
            Some((Resolved::Program(id), definition)) => Ok(Request {
                name: own_name(definition),
                program: Cow::Borrowed(&catalog.programs[id]),
                id: Some(id),
            }),
            Some((Resolved::Shader(id), definition)) => {
                let shaders = vec![(id, self.database.forms.span(definition.name_form))];
                Ok(Request::of_shaders(
                    own_name(definition),
                    shaders,
                    catalog.shaders[id].documentation,
                ))
            }
            _ => Err(self.error([undefined("program", name, self.programs())])),
        }
    }

    pub(super) fn request_stages(&self, named: &[(Stage, &str)]) -> Result<Request<'_>, Error> {
        for (_, name) in named {
            self.check_unambiguous(&[Namespace::Shader], name)?;
            self.check_whole(self.find(Namespace::Shader, name))?;
        }
        self.find_stages(named).map_err(|fault| self.error([fault]))
    }

    fn find_stages(&self, named: &[(Stage, &str)]) -> Result<Request<'_>, Fault> {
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
        Ok(Request::of_shaders(name, named.iter().map(shader).collect::<Result<_, _>>()?, None))
    }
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
