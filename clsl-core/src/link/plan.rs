//! Fits a program's stages together, and gives its uniforms places that all its variants share.

use std::sync::Arc;

use clsl_base::{FastMap, Fault, Faults, Id, Span, Symbol};
use clsl_ir::ir::{Global, Interface, Role, Slot};

use super::bindings::{self, Bindings};
use super::{shader_name, stages};
use crate::check::{BuildOption, Database, Program, Shader, Uniform, variant_note};

/// One variant of a program whose stages fit together.
#[derive(Clone)]
pub(crate) struct Plan {
    /// The shaders, in pipeline order.
    pub shaders: Vec<Id<Shader>>,
    /// The uniforms of all the variants.
    pub(super) bindings: Arc<Bindings>,
    /// The options after `:variants`.
    pub(super) options: Vec<Id<BuildOption>>,
    /// For each option, the index of its value.
    pub(super) values: Vec<u32>,
    variants_span: Span,
    pub(super) rays: clsl_types::__private::RayParts,
    /// Whether `debug-format` is kept.
    pub prints: bool,
}

impl Plan {
    /// The name that the reflection gives one of the program's uniforms.
    pub fn uniform_name<'a>(&self, database: &'a Database, uniform: Symbol) -> &'a str {
        self.bindings.name_of(database, uniform)
    }

    /// The plan of a program that has no stages, and only these uniforms.
    pub fn of_group(database: &Database, members: &[Id<Uniform>]) -> Self {
        Self {
            shaders: Vec::new(),
            bindings: Arc::new(Bindings::of_group(&database.catalog, &database.module, members)),
            options: Vec::new(),
            values: Vec::new(),
            variants_span: Span::default(),
            rays: clsl_types::__private::RayParts::NONE,
            prints: false,
        }
    }

    /// The outputs of the stage at `position` that the next stage does not take. Linking leaves them
    /// out, with the code that only they need.
    pub fn untaken_outputs(&self, database: &Database, position: usize) -> Vec<Id<Global>> {
        let (shaders, mut untaken) = (&database.catalog.shaders, Vec::new());
        let Some(&next) = self.shaders.get(position + 1) else { return untaken };
        for &global in &shaders[self.shaders[position]].interface {
            if let Role::Output(Interface { slot: Slot::Location(at), per_primitive, .. }) =
                database.module.globals[global].role
                && let inputs =
                    if per_primitive { &shaders[next].mesh.inputs } else { &shaders[next].inputs }
                && !inputs
                    .iter()
                    .any(|input| !input.is_absent && (input.location..input.end).contains(&at))
            {
                untaken.push(global);
            }
        }
        untaken
    }

    pub fn uniforms(&self) -> impl Iterator<Item = Id<Uniform>> {
        self.bindings.entries.iter().map(|entry| entry.uniform)
    }

    pub fn warning(&self, database: &Database) -> Option<Fault> {
        self.bindings.push_warning(database)
    }

    /// Gives each uniform the offset or the binding that it has in `layout`, which must have them all.
    pub fn pin(&mut self, database: &Database, layout: &clsl_types::Program) {
        Arc::make_mut(&mut self.bindings).pin(database, &clsl_types::__private::whole(layout));
    }

    /// Adds a note to `fault` that names the variant, if the program has variants.
    #[cold]
    pub fn with_variant(&self, database: &Database, fault: Fault) -> Fault {
        match self.options.is_empty() {
            true => fault,
            false => fault.note(
                self.variants_span,
                variant_note(&database.settings(&self.options, &self.values)),
            ),
        }
    }
}

/// The plan of each variant of `program`.
pub(crate) fn plans(database: &Database, program: &Program) -> Result<Vec<Plan>, Vec<Fault>> {
    let mut misplaced = Vec::new();
    let bindings = Arc::new(bindings::assign(database, &program.variants, &mut misplaced));
    let (mut plans, mut misfits, mut failures) =
        (Vec::with_capacity(program.variants.len()), Vec::new(), 0);
    for variant in &program.variants {
        let mut faults = stages::check(database, &variant.shaders);
        let rays = super::rays::check(database, program, &variant.shaders, &mut faults);
        failures += usize::from(!faults.is_empty());
        misfits.extend(faults.into_iter().map(|fault| (plans.len(), fault)));
        plans.push(Plan {
            shaders: variant.shaders.iter().map(|(shader, _)| *shader).collect(),
            bindings: Arc::clone(&bindings),
            options: program.options.clone(),
            values: variant.values.clone(),
            variants_span: program.variants_span,
            rays,
            prints: false,
        });
    }
    misplaced.extend(unlike_inputs(database, &plans));
    if misfits.is_empty() && misplaced.is_empty() {
        return Ok(plans);
    }
    let mut faults = Faults::default();
    for (position, fault) in misfits {
        faults.push(if failures < plans.len() {
            plans[position].with_variant(database, fault)
        } else {
            fault
        });
    }
    misplaced.into_iter().for_each(|fault| faults.push(fault));
    Err(faults.errors())
}

/// Refuses a vertex input whose position differs between variants.
fn unlike_inputs(database: &Database, plans: &[Plan]) -> Option<Fault> {
    let shaders = &database.catalog.shaders;
    let first = &shaders[*plans.get(1).and(plans.first())?.shaders.first()?];
    if first.execution.stage() != clsl_types::Stage::Vertex {
        return None;
    }
    let mut seen = FastMap::default();
    for plan in plans.iter().filter(|plan| seen.insert(plan.shaders[0], ()).is_none()) {
        for (one, other) in first.inputs.iter().zip(&shaders[plan.shaders[0]].inputs) {
            if (one.ty, one.location, one.feed) != (other.ty, other.location, other.feed) {
                let name = database.module.names.name(one.name);
                let message = format!(
                    "the variants share their vertex buffers, so `{name}` cannot depend on their options"
                );
                let fault = Fault::new(one.span, message)
                    .help("write an input of its own for each case, with `:when`");
                return Some(
                    plan.with_variant(database, fault).within(shader_name(database, first)),
                );
            }
        }
    }
    None
}
