//! A shader's inputs, from vertex buffers or from the stage before.

use clsl_base::{Fault, Id, known};
use clsl_ir::ir::Global;
use clsl_ir::types::Space;
use clsl_types::{Stage, Step};

use super::shader::{Draft, Parameter};
use crate::check::code::{Declarations, Meaning, NameKind};
use crate::check::{Checked, Checker, Feed, Varying};
use crate::interface::is_split;
use crate::lower::{Argument, Typed};
use crate::syntax::Form;
use crate::types::{Qualifiers, Type};

/// The highest number that a vertex buffer may have. No device supports more.
const LAST_BUFFER: u32 = 31;

/// The forms after the keywords of an input. A stage takes only some of them.
#[derive(Default)]
struct InputOptions {
    location: Option<Form>,
    when: Option<Form>,
    format: Option<Form>,
    step: Option<Form>,
    buffer: Option<Form>,
    interpolation: Option<Form>,
    sampling: Option<Form>,
    per_primitive: Option<Form>,
}

impl Checker<'_> {
    pub(super) fn shader_input(
        &mut self,
        parameter: Parameter,
        declarations: &Declarations,
        draft: &mut Draft,
    ) -> Checked<()> {
        let ty = self.any_type(parameter.type_form)?;
        let options = self.input_options(parameter, draft)?;
        if !self.switch_option(options.per_primitive, ":per-primitive")? {
            return self.bind_input((parameter, ty), options, declarations, draft);
        }
        if let Some(form) = options.interpolation.or(options.sampling) {
            let message = "a `:per-primitive` input has one value for its whole primitive, so it is not interpolated";
            return Err(self.fault(form, message).help("remove this option").into());
        }
        // Per-primitive values have their own locations, and are matched separately from per-vertex values.
        let exchange = |draft: &mut Draft| {
            std::mem::swap(&mut draft.side, &mut draft.primitive_side);
            std::mem::swap(&mut draft.inputs, &mut draft.mesh.inputs);
        };
        exchange(draft);
        let bound = self.bind_input((parameter, ty), options, declarations, draft);
        exchange(draft);
        bound
    }

    fn bind_input(
        &mut self,
        (parameter, ty): (Parameter, Type),
        options: InputOptions,
        declarations: &Declarations,
        draft: &mut Draft,
    ) -> Checked<()> {
        let Parameter { name, type_form, form, .. } = parameter;
        let absence = self.absence(options.when)?;
        if let Some(location) = options.location {
            draft.side.next_location = self.written_count(location, 0..=255, "a location")?;
        }
        let mut input = Varying {
            name,
            ty,
            location: draft.side.next_location,
            end: 0,
            span: self.span(form),
            feed: Feed::default(),
            is_pinned: options.location.is_some(),
            is_absent: absence.is_some(),
        };
        let qualifiers = self.qualifiers(ty, options.interpolation, options.sampling)?;
        if draft.execution.stage() == Stage::Vertex {
            input.feed = self.feed(ty, &options, &draft.inputs, parameter)?;
        }
        let first = self.lower.module.globals.len();
        let value = match (draft.execution.stage(), draft.side.per_vertex) {
            (Stage::Vertex, _) => draft.side.attribute(&mut self.lower, name, ty, type_form)?,
            (_, Some(count)) => {
                input.ty = self.vertex_element(ty, count, type_form)?;
                self.per_vertex_input(parameter, ty, count, draft)?
            }
            (_, None) => {
                let mut next =
                    draft.side.declare(&mut self.lower, name, ty, qualifiers, type_form)?;
                next.read(&mut self.lower, ty, None)
            }
        };
        input.end = draft.side.next_location;
        self.check_overlap(&input, &draft.inputs, parameter.name_form)?;
        draft.inputs.push(input);
        let variable = self.bind_value(name, Argument::of(value, form), declarations)?;
        self.code.variables[variable].input = draft.side.is_interpolated.then_some(Id::new(first));
        // Nothing may read an input that is left out, so linking drops its loads and its globals.
        if let (Some(test), Some(Meaning::Place(place))) =
            (absence, self.code.scope.find(NameKind::Variable, name))
        {
            self.bind(name, Meaning::Absent(place, test));
            return Ok(());
        }
        let is_input = |id: &Id<Global>| self.lower.module.globals[*id].space() == Space::Input;
        draft
            .interface
            .extend((first..self.lower.module.globals.len()).map(Id::new).filter(is_input));
        Ok(())
    }

    fn input_options(&self, parameter: Parameter, draft: &Draft) -> Result<InputOptions, Fault> {
        let (list, none) = (parameter.options, InputOptions::default());
        Ok(match (draft.execution.stage(), draft.side.per_vertex) {
            (stage, _) if stage.facts().has_workgroup => {
                let help = "declare it after `&uniform`, or read `(global-invocation-id)`";
                return Err(self
                    .fault(parameter.form, format!("a {stage} shader has no inputs"))
                    .help(help));
            }
            (stage, _) if stage.facts().is_of_rays => {
                let help = "declare it after `&payload` or `&uniform`, or read `(current-hit)`";
                return Err(self
                    .fault(parameter.form, "a shader of a ray program has no inputs")
                    .help(help));
            }
            (Stage::Vertex, _) => {
                let keys = [
                    known::KEY_LOCATION,
                    known::KEY_FORMAT,
                    known::KEY_STEP,
                    known::KEY_BUFFER,
                    known::KEY_WHEN,
                ];
                let [location, format, step, buffer, when] =
                    self.options(list, keys, "a vertex shader's input")?;
                InputOptions { location, format, step, buffer, when, ..none }
            }
            (_, Some(_)) => {
                let [location, when] = self.options(
                    list,
                    [known::KEY_LOCATION, known::KEY_WHEN],
                    "an input of this stage",
                )?;
                InputOptions { location, when, ..none }
            }
            (_, None) => {
                let keys = [
                    known::KEY_INTERPOLATION,
                    known::KEY_SAMPLING,
                    known::KEY_LOCATION,
                    known::KEY_WHEN,
                    known::KEY_PER_PRIMITIVE,
                ];
                let [interpolation, sampling, location, when, per_primitive] =
                    self.options(list, keys, "a fragment shader's input")?;
                InputOptions { interpolation, sampling, location, when, per_primitive, ..none }
            }
        })
    }

    /// Checks the `:format`, `:step` and `:buffer` options of a vertex shader's input.
    fn feed(
        &mut self,
        ty: Type,
        options: &InputOptions,
        earlier: &[Varying],
        parameter: Parameter,
    ) -> Checked<Feed> {
        let per_instance = self.optional_keyword(options.step, "a step")? == Some(Step::Instance);
        let buffer = options
            .buffer
            .map(|form| self.written_count(form, 0..=LAST_BUFFER, "a vertex buffer's slot"));
        let feed = Feed {
            per_instance,
            format: self.vertex_format(ty, options.format)?,
            buffer: buffer.transpose()?,
        };
        // A per-instance input with no `:buffer` gets a vertex buffer that no per-vertex input uses.
        let slot = |feed: Feed| feed.buffer.or((!feed.per_instance).then_some(0));
        let clashes = |other: &&Varying| {
            other.feed.per_instance != per_instance && slot(other.feed) == slot(feed)
        };
        let Some(other) = earlier.iter().find(clashes) else { return Ok(feed) };
        let message = format!(
            "`{}` and `{}` are both in buffer {}, and only one has `:step :instance`",
            self.name(other.name),
            self.name(parameter.name),
            slot(feed).unwrap_or_default()
        );
        let fault =
            self.fault(parameter.name_form, message).help("give one of them another `:buffer`");
        Err(fault.note(other.span, "the other is here").into())
    }

    fn check_overlap(
        &self,
        input: &Varying,
        earlier: &[Varying],
        name_form: Form,
    ) -> Result<(), Fault> {
        let Some(other) =
            earlier.iter().find(|other| other.location < input.end && input.location < other.end)
        else {
            return Ok(());
        };
        let message = format!(
            "`{}` and `{}` are both at location {}",
            self.name(other.name),
            self.name(input.name),
            input.location.max(other.location)
        );
        Err(self
            .fault(name_form, message)
            .help("give one of them another `:location`")
            .note(other.span, "the other is here"))
    }

    /// The element type of an input that must be an array with one element for each of `count` vertices.
    fn vertex_element(&self, ty: Type, count: u32, type_form: Form) -> Result<Type, Fault> {
        let array = self.types().as_array(ty);
        array.filter(|array| array.length == Some(count)).map(|array| array.element).ok_or_else(|| {
            let help = format!("write `(:array {} {count})`", self.types().spell(array.map_or(ty, |array| array.element)));
            let message = format!("an input of this stage is an array of a value for each vertex, and it takes {count}");
            self.fault(type_form, message).help(help)
        })
    }

    fn per_vertex_input(
        &mut self,
        parameter: Parameter,
        ty: Type,
        count: u32,
        draft: &mut Draft,
    ) -> Checked<Typed> {
        let Parameter { name, type_form, .. } = parameter;
        let element = self.types().element(ty);
        let first =
            draft.side.declare(&mut self.lower, name, element, Qualifiers::default(), type_form)?;
        if !is_split(self.types(), element) {
            return Ok(first.clone().read(&mut self.lower, ty, None));
        }
        let mut elements = Vec::with_capacity(count as usize);
        for index in 0..count {
            let vertex = self.lower.constant(Type::UINT, index);
            elements.push(first.clone().read(&mut self.lower, element, Some(vertex)));
        }
        Ok(self.lower.assemble(ty, &elements))
    }
}
