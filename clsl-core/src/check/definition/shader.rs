//! `define-shader`: its parameters, its body and its outputs.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_base::{Fault, Id, Span, Symbol, known, words};
use clsl_ir::ir::{BuiltIn, Execution, Global, Interface, Modes, Op, Role, Slot};
use clsl_types::Stage;

use super::mesh::PayloadParameter;
use crate::check::code::{Declarations, Meaning, Seen, lost_values};
use crate::check::{Checked, Checker, MeshInterface, Shader, Singleton, Stop, Uniform, Varying};
use crate::definitions::Definition;
use crate::interface::{Cursor, Side, first_locations, global_count};
use crate::lower::{Absence, Expression, Want};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Inputs,
    Uniforms,
    Shared,
    Payload,
}

/// A shader whose parts are being gathered.
pub(super) struct Draft {
    pub execution: Execution,
    pub side: Side,
    pub inputs: Vec<Varying>,
    pub interface: Vec<Id<Global>>,
    uniforms: Vec<Id<Uniform>>,
    pub outputs: Vec<Type>,
    pub mesh: MeshInterface,
    /// The separate interface of a fragment shader's inputs with `:per-primitive`.
    pub primitive_side: Side,
    pub payload: Vec<PayloadParameter>,
    pub ray_payload: Option<super::rays::RayPayload>,
    /// A form whose value would be an output, if every path gave one.
    lost_output: Option<Form>,
}

/// `(name type option ...)`.
#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub name: Symbol,
    pub name_form: Form,
    pub type_form: Form,
    pub options: List,
    pub form: Form,
}

impl Checker<'_> {
    pub(super) fn define_shader(&mut self, id: Id<Definition>) -> Checked<Id<Shader>> {
        let definition = self.definitions.all[id];
        let Some(([stage, parameters], body)) = definition.rest.split() else {
            return Err(self
                .malformed(
                    definition.form,
                    "a shader",
                    "(define-shader name stage (parameter ...) form ...)",
                )
                .into());
        };
        let mut modes = Modes::default();
        let (execution, input_vertices) = self.stage(stage, &mut modes)?;
        let (list, stage) = (self.parameter_list(parameters)?, execution.stage());
        let (documentation, body) = self.written().documentation(body);
        let side = Side::inputs(input_vertices, stage == Stage::Fragment);

        let mut draft = Draft {
            execution,
            side,
            inputs: Vec::new(),
            interface: Vec::new(),
            uniforms: Vec::new(),
            outputs: Vec::new(),
            mesh: MeshInterface::default(),
            primitive_side: Side::inputs(None, false).of_primitives(),
            payload: Vec::new(),
            ray_payload: None,
            lost_output: None,
        };

        let first_function = self.lower.module.functions.len();
        self.enter_frame(known::MAIN, self.size_of(definition.form));
        let (declarations, body) = self.declarations(body);
        self.shader_parameters(list, &declarations, &mut draft);
        self.declare(&declarations);
        self.lower.builder.span = self.span(definition.name_form);
        let last = body.split_last().map_or(definition.form, |(_, last)| last);
        let gave = self.shader_body(body, last, &mut draft);
        self.recover(gave);
        draft.ray_payload.into_iter().for_each(|payload| self.return_ray_payload(payload));
        self.lower.statement(Op::Return, &[]);
        let function = self.leave_frame(Type::VOID).function;

        self.check_stage(stage)?;
        if let Some(span) = self.context.uses.depth.filter(|_| modes.early_tests) {
            return Err(Fault::new(
                span,
                "with `:early-tests`, the depth is stored before this shader runs",
            )
            .help("remove that option; `:depth :greater` or `:less` lets a GPU still test early")
            .into());
        }
        if self.context.failed {
            return Err(Stop::Silent);
        }
        if self.catalog.has_subpass_inputs {
            self.check_subpass_inputs(stage, &draft.uniforms)?;
        }
        if modes.dual_source {
            self.check_sources(&draft.outputs, last)?;
        }
        let outputs_span = self
            .finish_stage(definition.name_form, function, &mut draft)?
            .unwrap_or(self.span(last));
        self.check_uniformity(function, stage);
        if let Some(output) = draft.lost_output
            && !self.context.failed
        {
            return Err(self.lost_output(output).into());
        }
        let Draft { inputs, interface, uniforms, outputs, mesh, ray_payload, .. } = draft;
        if !self.context.skipped.is_empty() {
            self.unbind_skipped(&uniforms, first_function);
        }
        let output_locations = first_locations(self.types(), &outputs);
        let uses = self.take_uses();
        Ok(self.catalog.shaders.push(Shader {
            definition: id,
            modes,
            execution,
            input_vertices,
            specialized_size: self.context.specialized_size,
            function,
            inputs,
            outputs,
            output_locations,
            outputs_span,
            mesh,
            ray_payload: ray_payload.map(|payload| (payload.ty, payload.span)),
            interface,
            uniforms,
            uses,
            documentation,
        }))
    }

    fn shader_parameters(&mut self, list: List, declarations: &Declarations, draft: &mut Draft) {
        let (mut section, seen) = (Section::Inputs, self.code.scope.seen());
        for form in list.iter() {
            match self.forms().symbol(form) {
                Some(known::AND_UNIFORM) => section = Section::Uniforms,
                Some(known::AND_SHARED) => section = Section::Shared,
                Some(known::AND_PAYLOAD) => section = Section::Payload,
                Some(marker) if self.name(marker).starts_with('&') => {
                    // The parameters after this form are most likely meant as uniforms.
                    section = Section::Uniforms;
                    self.report(self.not_a_parameter(form));
                }
                _ => {
                    let bound = self.shader_parameter(form, section, (seen, declarations), draft);
                    self.recover_binding(form, bound);
                }
            }
        }
        if !draft.payload.is_empty() {
            self.bind_task_payload(seen, draft);
        }
    }

    #[cold]
    fn not_a_parameter(&self, form: Form) -> Fault {
        let written = self.lower.brief(form);
        let general =
            "write `(name type)`; uniforms follow `&uniform`, and shared variables `&shared`";
        let help = words::suggest(&written, ["&uniform", "&shared", "&payload"])
            .unwrap_or_else(|| general.to_owned());
        self.fault(form, format!("`{written}` is not a shader's parameter")).help(help)
    }

    fn shader_parameter(
        &mut self,
        form: Form,
        section: Section,
        (seen, declarations): (Seen, &Declarations),
        draft: &mut Draft,
    ) -> Checked<()> {
        let Some(([name_form, type_form], options)) = self.forms().list(form).and_then(List::split)
        else {
            return Err(self.not_a_parameter(form).into());
        };
        let name = self.variable_name(name_form, Some(seen))?;
        let parameter = Parameter { name, name_form, type_form, options, form };
        self.lower.builder.span = self.span(form);
        let global = match section {
            Section::Inputs => return self.shader_input(parameter, declarations, draft),
            Section::Payload if draft.execution.stage().facts().is_of_rays => {
                return self.ray_payload_parameter(parameter, draft);
            }
            Section::Payload => return self.task_payload_parameter(parameter, draft),
            Section::Uniforms => {
                let uniform =
                    self.uniform((None, &draft.uniforms), name, name_form, type_form, options)?;
                draft.uniforms.push(uniform);
                let Uniform { global, absence, .. } = self.catalog.uniforms[uniform];
                if let Some(test) = absence {
                    let place = self.global_place(global);
                    self.bind(name, Meaning::Absent(place, test));
                    return Ok(());
                }
                global
            }
            Section::Shared if !draft.execution.stage().facts().has_workgroup => {
                let help =
                    "pass values between other stages as their results, or in a storage buffer";
                return Err(self
                    .fault(form, "only a compute, a task or a mesh shader has shared variables")
                    .help(help)
                    .into());
            }
            Section::Shared => self.shared_variable(name, type_form, options)?,
        };
        let global = self.lasting_global(global);
        let place = self.global_place(global);
        self.bind(name, Meaning::Place(place));
        Ok(())
    }

    fn shader_body(&mut self, body: List, last: Form, draft: &mut Draft) -> Checked<()> {
        if !draft.execution.stage().facts().has_results {
            return self.named_body(body, last, Want::Nothing).map(drop);
        }
        let per_vertex = draft.execution.output_vertices();
        if per_vertex.is_some() {
            self.store_levels([&[], &[]]);
        }
        let given = self.named_body(body, last, Want::Outputs)?;
        if let Some(form) = given.lost(given.count()) {
            return Err(lost_values(self.span(form), "the shader").into());
        }
        self.lower.builder.span = self.span(last);
        let mut values = self.lower.each_value(given, last).into_iter();
        let vertex = per_vertex.map(|_| self.built_in_input(BuiltIn::InvocationId, Type::UINT));
        let first = self.lower.module.globals.len();
        match (draft.execution, given) {
            (Execution::FRAGMENT, Expression::Nothing(reason @ Absence::Mismatch(..))) => {
                return Err(self.no_value(last, reason).into());
            }
            (Execution::FRAGMENT, Expression::Nothing(_)) => {
                draft.lost_output = self.context.first_output
            }
            (Execution::FRAGMENT, _) => {}
            (_, Expression::Nothing(reason)) => return Err(self.no_position(last, reason).into()),
            _ => {
                let position = values.next().ok_or(Stop::Silent)?;
                let position = self.lower.expect(position, Type::VEC4, |_| {
                    "the position, which is the shader's first value,".to_owned()
                })?;
                let ty = per_vertex
                    .map_or(Type::VEC4, |count| self.lower.array(Type::VEC4, Some(count)));
                let (name, role) = (
                    self.lower.module.names.unique("position"),
                    Role::Output(Interface::at(Slot::BuiltIn(BuiltIn::Position))),
                );
                let global = self.lower.add_global(name, ty, role);
                Cursor(global).write(&mut self.lower, position, vertex);
            }
        }
        let mut side = Side::outputs(per_vertex);
        for (index, argument) in values.enumerate() {
            let value = self.lower.typed(argument)?;
            if draft.execution == Execution::FRAGMENT {
                self.check_render_target(value.ty, argument.form)?;
                let count = self.lower.count_at(argument.form);
                if let Some(count) = count.filter(|count| count.unless_assigned.is_none()) {
                    return Err(self.lower.count_as_float(count).into());
                }
            }
            let mut next = side.declare_output(&mut self.lower, index, value.ty, argument.form)?;
            next.write(&mut self.lower, value, vertex);
            draft.outputs.push(value.ty);
        }
        draft.interface.extend((first..self.lower.module.globals.len()).map(Id::new));
        Ok(())
    }

    #[cold]
    fn lost_output(&self, output: Form) -> Fault {
        let message = format!(
            "this shader would draw nothing, because only some paths give the value of `{}`",
            self.lower.brief(output)
        );
        self.fault(output, message).help("give every path a value, or end the others in `(discard)`, as in `(if test color (discard))`; \
end with `(values)` to give nothing")
    }

    #[cold]
    fn no_position(&self, last: Form, reason: Absence) -> Fault {
        match reason {
            Absence::Plain | Absence::Discarded => self
                .fault(
                    last,
                    "this shader must give its vertex's position, and its last form gives no value",
                )
                .help("end it with a `:vec4`, or with `(values position value ...)`"),
            Absence::Branch | Absence::Lost(_) | Absence::Mismatch(..) => {
                self.no_value(last, reason)
            }
        }
    }

    /// Checks the values of a fragment shader with `:dual-source t`, which `last` gives.
    fn check_sources(&self, outputs: &[Type], last: Form) -> Result<(), Fault> {
        if matches!(outputs, [one, other] if one == other && one.widened().has(Scalar::Float)) {
            return Ok(());
        }
        let message = format!(
            "with `:dual-source t` a shader gives two values of one type of floats, and this gives {}",
            self.types().spell_all(outputs)
        );
        Err(self
            .fault(last, message)
            .help("end it with `(values color weight)`, of two `:vec4` values"))
    }

    fn check_render_target(&self, ty: Type, form: Form) -> Result<(), Fault> {
        if ty.columns() == 1
            && matches!(ty.widened().scalar(), Some(Scalar::Float | Scalar::Int | Scalar::Uint))
        {
            return Ok(());
        }
        Err(self.fault(form, format!("a fragment shader gives a value for each render target, and none holds {}", self.lower.spell(ty)))
            .help("give a `:float`, an `:int`, a `:uint` or a vector of those; end with `(values)` to give nothing"))
    }

    /// Checks the stage's requirements on the shader as a whole. Returns the span of its outputs,
    /// if calls such as `emit-vertex` give them.
    fn finish_stage(
        &mut self,
        name: Form,
        function: Id<clsl_ir::ir::Function>,
        draft: &mut Draft,
    ) -> Result<Option<Span>, Fault> {
        if let (Some((index, span)), Some(count)) =
            (self.context.uses.last_vertex, draft.side.per_vertex)
            && !(0..count.into()).contains(&index)
        {
            let message = format!("this shader takes no vertex at the index {index}");
            return Err(
                Fault::new(span, message).help(format!("its indexes run from 0 to {}", count - 1))
            );
        }
        if let Some((output, _)) = draft.execution.output_primitives() {
            return self.finish_mesh((name, function), output, draft).map(Some);
        }
        match (draft.execution.stage(), self.context.uses.emits) {
            (Stage::Task, _) => self.finish_task(name).map(|()| None),
            (Stage::TessellationControl, _) if self.context.uses.levels.is_empty() => {
                Err(self.fault(name, "this shader never sets its tessellation levels, so every patch would be discarded")
                    .help("call `(set-tessellation-levels outer inner)`"))
            }
            (Stage::Geometry, None) => Err(self.fault(name, "this shader never emits a vertex, so it would draw nothing")
                .help("call `(emit-vertex position value ...)`")),
            (Stage::Geometry, Some((tuple, span))) => {
                draft.outputs = self.types().parts(tuple);
                let first = self.catalog.singletons.get(&Singleton::Emitted(tuple)).map_or(0, |first| first.index());
                draft.interface.extend((first..first + global_count(self.types(), tuple)).map(Id::new));
                Ok(Some(span))
            }
            _ => Ok(None),
        }
    }
}
