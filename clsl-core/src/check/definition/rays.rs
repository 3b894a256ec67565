//! `define-ray-program`, and the payloads of its shaders. Linking checks that the payloads agree.

use clsl_base::{FastMap, Id, Span, Symbol, known, sort_by_rank};
use clsl_ir::ir::{Global, Op, Role, Value, stage_sets};
use clsl_types::Stage;

use super::shader::{Draft, Parameter};
use crate::check::code::Meaning;
use crate::check::{Checked, Checker, Program, Shader, Variant};
use crate::definitions::Definition;
use crate::syntax::{Form, List};
use crate::types::Type;

/// The parameter after `&payload`, and the variable that holds the payload while the shader runs.
#[derive(Clone, Copy)]
pub(super) struct RayPayload {
    pub ty: Type,
    pub span: Span,
    variable: Id<Global>,
}

/// The shaders of a program so far, each with the first span that names it.
#[derive(Default)]
struct Named {
    shaders: Vec<(Id<Shader>, Span)>,
    places: FastMap<Id<Shader>, Span>,
}

/// The keyword under which `define-ray-program` lists a shader of this stage.
pub(super) fn key_of(stage: Stage) -> Symbol {
    match stage {
        Stage::Miss => known::KEY_MISS,
        Stage::ClosestHit => known::KEY_CLOSEST,
        Stage::AnyHit => known::KEY_ANY,
        Stage::Intersection => known::KEY_INTERSECTION,
        Stage::Callable => known::KEY_CALLABLE,
        _ => known::KEY_GENERATE,
    }
}

impl Checker<'_> {
    pub(super) fn define_ray_program(&mut self, definition: &Definition) -> Checked<Id<Program>> {
        let (documentation, list) = self.written().documentation(definition.rest);
        let keys = [known::KEY_GENERATE, known::KEY_MISS, known::KEY_HIT, known::KEY_CALLABLE];
        let [generate, miss, hit, callable] = self.options(list, keys, "a ray program")?;
        let Some(generate) = generate else {
            let fault = self.fault(definition.form, "this program has no ray generation shader");
            return Err(fault.help("name one, as in `:generate camera`").into());
        };
        let mut named = Named::default();
        self.add_ray_shader(&mut named, generate, Stage::RayGeneration);
        for (listed, stage) in [(miss, Stage::Miss), (callable, Stage::Callable)] {
            for form in self.listed(listed, "a list of shaders", "(shader ...)")?.iter() {
                self.add_ray_shader(&mut named, form, stage);
            }
        }
        let (mut hit_groups, usage) =
            (Vec::new(), "((:closest shader :any shader :intersection shader) ...)");
        for group in self.listed(hit, "a list of hit groups", usage)?.iter() {
            let stages = [Stage::ClosestHit, Stage::AnyHit, Stage::Intersection];
            let options = self.listed(Some(group), "a hit group", &usage[1..usage.len() - 5])?;
            let mut shaders = Vec::new();
            for (form, stage) in
                self.options(options, stages.map(key_of), "a hit group")?.into_iter().zip(stages)
            {
                shaders.extend(form.and_then(|form| self.add_ray_shader(&mut named, form, stage)));
            }
            hit_groups.push(shaders);
        }
        let mut shaders = named.shaders;
        sort_by_rank(&mut shaders, |(shader, _)| {
            self.catalog.shaders[*shader].execution.stage() as usize
        });
        Ok(self.catalog.programs.push(Program {
            options: Vec::new(),
            variants: vec![Variant { values: Vec::new(), shaders }],
            variants_span: Span::default(),
            hit_groups,
            documentation,
        }))
    }

    /// The elements of a list that may be missing or empty.
    fn listed(&self, form: Option<Form>, what: &str, usage: &str) -> Checked<List> {
        match form.filter(|form| self.forms().symbol(*form) != Some(known::NIL)) {
            None => Ok(List::default()),
            Some(form) => {
                Ok(self.forms().list(form).ok_or_else(|| self.malformed(form, what, usage))?)
            }
        }
    }

    /// Adds a shader to the program, or returns `None` after an error. Only a hit shader may be named more than once.
    fn add_ray_shader(
        &mut self,
        named: &mut Named,
        form: Form,
        stage: Stage,
    ) -> Option<Id<Shader>> {
        let found = self.program_stage(form, stage, &known::name(key_of(stage))[1..]);
        let (shader, span) = self.recover(found)?;
        match named.places.get(&shader) {
            None => {
                named.places.insert(shader, span);
                named.shaders.push((shader, span));
            }
            Some(_) if stage_sets::HITS.contains(stage) => {}
            Some(first) => {
                let fault =
                    self.fault(form, format!("`{}` is listed twice", self.lower.brief(form)));
                self.report(
                    fault
                        .help("list it once: traces and calls find it by its name")
                        .note(*first, "it is first here"),
                );
            }
        }
        Some(shader)
    }

    /// Binds the parameter after `&payload` to a variable, and copies the payload there.
    pub(super) fn ray_payload_parameter(
        &mut self,
        parameter: Parameter,
        draft: &mut Draft,
    ) -> Checked<()> {
        let (Parameter { name, type_form, options, form, .. }, stage) =
            (parameter, draft.execution.stage());
        if !stage_sets::RECEIVING.contains(stage) {
            let help = match stage {
                Stage::Intersection => {
                    "tell the hit shaders more with the attributes of `report-hit`"
                }
                _ => "bind a variable with `let`, and give that to `trace-ray`",
            };
            return Err(self
                .fault(form, format!("no payload is handed to this {stage} shader"))
                .help(help)
                .into());
        }
        if let Some(first) = draft.ray_payload {
            let fault = self.fault(form, "a shader of a ray program has only one payload");
            return Err(fault
                .help("make a struct of them")
                .note(first.span, "this is its first")
                .into());
        }
        self.options(options, [], "the payload of a ray")?;
        let ty = self.any_type(type_form)?;
        self.check_payload_type(ty, type_form)?;
        let zero = self.lower.module.constants.zero(ty.ir());
        let variable = self.lower.add_global(name, ty, Role::Private(zero));
        let variable = self.lasting_global(variable);
        let handed = self.lower.raw(Op::LoadPayload, ty, &[]);
        self.lower.statement(Op::Store, &[Value::global(variable), handed.value]);
        draft.ray_payload = Some(RayPayload { ty, span: self.span(form), variable });
        let place = self.global_place(variable);
        self.bind(name, Meaning::Place(place));
        Ok(())
    }

    /// Copies the variable back to the payload, at the end of the shader.
    pub(super) fn return_ray_payload(&mut self, payload: RayPayload) {
        let left = self.lower.raw(Op::Load, payload.ty, &[Value::global(payload.variable)]);
        self.lower.statement(Op::StorePayload, &[left.value]);
    }
}
