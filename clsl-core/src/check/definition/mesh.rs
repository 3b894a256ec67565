//! Task shaders and mesh shaders: their options, their payload, and the checks of a whole shader.

use clsl_base::{CollectVec, DiagnosticKind, Fault, Id, Span, known};
use clsl_ir::analysis::mesh_order::late_size;
use clsl_ir::ir::{BuiltIn, Execution, Function, Role};
use clsl_ir::types::Layout;
use clsl_types::{Access, MeshOutput};

use super::shader::{Draft, Parameter};
use crate::check::code::{Meaning, Seen};
use crate::check::mesh_uses::Element;
use crate::check::{Checked, Checker, PayloadSlot, Singleton};
use crate::interface::{first_locations, global_count, location_count};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

const CAPACITY: std::ops::RangeInclusive<u32> = 1..=clsl_ir::ir::meshes::MOST_ELEMENTS;
/// The largest payload, in bytes, that every device supports.
const PAYLOAD_SIZE: u64 = 16_384;

/// A parameter after `&payload`. It is bound only when all of them have been read.
#[derive(Clone, Copy)]
pub(super) struct PayloadParameter {
    parameter: Parameter,
    ty: Type,
    zeroed: bool,
}

impl Checker<'_> {
    pub(super) fn mesh_stage(&mut self, form: Form, options: List) -> Checked<Execution> {
        let example =
            "(:mesh :workgroup-size (32) :output :triangles :max-vertices 64 :max-primitives 124)";
        let keys = [
            known::KEY_WORKGROUP_SIZE,
            known::KEY_OUTPUT,
            known::KEY_MAX_VERTICES,
            known::KEY_MAX_PRIMITIVES,
        ];
        let [size, output, vertices, primitives] = self.options(options, keys, "a mesh shader")?;
        let workgroup_size = self.workgroup_axes(size, form, example)?;
        let output = self.required(output, form, ":output", example)?;
        let vertices = self.required(vertices, form, ":max-vertices", example)?;
        let primitives = self.required(primitives, form, ":max-primitives", example)?;
        Ok(Execution::Mesh {
            workgroup_size,
            output: self.keyword(output, "a primitive that a mesh can have")?,
            max_vertices: self.written_count(vertices, CAPACITY, "`:max-vertices`")?,
            max_primitives: self.written_count(primitives, CAPACITY, "`:max-primitives`")?,
        })
    }

    pub(super) fn task_payload_parameter(
        &mut self,
        parameter: Parameter,
        draft: &mut Draft,
    ) -> Checked<()> {
        let Parameter { type_form, options, form, .. } = parameter;
        let stage = draft.execution.stage();
        let zeroed = match stage.facts().task_payload {
            Some(Access::Read) => {
                self.options(options, [], "the payload of a mesh shader")?;
                false
            }
            Some(_) => {
                let [zeroed] = self.options(options, [known::KEY_ZEROED], "a payload")?;
                zeroed.is_none() || self.switch_option(zeroed, ":zeroed")?
            }
            None => {
                let help = "a task shader hands one to its mesh shader; other stages pass values as their results";
                return Err(self
                    .fault(form, format!("a {stage} shader has no payload"))
                    .help(help)
                    .into());
            }
        };
        let ty = self.value_type(type_form, "a payload")?;
        self.lower.check_no_cooperative(ty, type_form, "a payload")?;
        self.lower.check_unspecialized(ty, type_form, "a payload")?;
        let sizes = draft.payload.iter().map(|earlier| earlier.ty).chain([ty]);
        let size = sizes.fold(0u64, |end, ty| {
            let alignment = self.lower.module.types.alignment(ty.ir(), Layout::Std430);
            end.next_multiple_of(alignment.into()) + self.types().size(ty, Layout::Std430)
        });
        if size > PAYLOAD_SIZE {
            let message =
                format!("with this, the payload has {size} bytes, and the limit is 16,384");
            let fault = self.fault(type_form, message).kind(DiagnosticKind::Limit);
            return Err(fault.help("keep the data in a storage buffer, and pass indexes").into());
        }
        draft.payload.push(PayloadParameter { parameter, ty, zeroed });
        Ok(())
    }

    /// Declares the one variable that holds a shader's payload, and binds each name to its part of that.
    pub(super) fn bind_task_payload(&mut self, seen: Seen, draft: &mut Draft) {
        let mut types = draft.payload.iter().map(|one| one.ty).collect_vec();
        let mut whole = self.lower.tuple(&types);
        // wgpu takes no payload of less than four bytes.
        if self.types().size(whole, Layout::Std430) < 4 {
            types.push(Type::UINT);
            whole = self.lower.tuple(&types);
        }
        let role = Role::Workgroup { zeroed: draft.payload.iter().any(|one| one.zeroed) };
        let name = self.lower.module.names.unique("payload");
        let global = self.lower.add_global(name, whole, role);
        self.lower.module.globals[global].task_payload =
            draft.execution.stage().facts().task_payload;
        draft.interface.push(global);
        draft.mesh.payload_size = self.types().size(whole, Layout::Std430) as u32;
        let whole = self.global_place(global);
        for (&PayloadParameter { parameter, ty, .. }, position) in draft.payload.iter().zip(0..) {
            let name = self.variable_name(parameter.name_form, Some(seen));
            let Some(name) = self.recover(name) else { continue };
            let place = self.fixed_part(whole, position);
            self.bind(name, Meaning::Place(place));
            draft.mesh.payload.push(PayloadSlot { name, ty, span: self.span(parameter.form) });
        }
    }

    pub(super) fn finish_task(&self, name: Form) -> Result<(), Fault> {
        if self.context.uses.mesh.launches {
            return Ok(());
        }
        Err(self
            .fault(name, "this shader never launches a mesh, so it would draw nothing")
            .help("end it with `(launch-meshes count)`"))
    }

    /// Completes a mesh shader. Returns the span of the form that gives its vertices' values.
    pub(super) fn finish_mesh(
        &mut self,
        (name, function): (Form, Id<Function>),
        output: MeshOutput,
        draft: &mut Draft,
    ) -> Result<Span, Fault> {
        let uses = &self.context.uses.mesh;
        let never = |what: &str, help: &str| {
            Err(self
                .fault(name, format!("this shader never sets {what}, so it would draw nothing"))
                .help(format!("call `{help}`")))
        };
        let (vertices, primitives) = match uses.values {
            _ if !uses.sets_size => {
                return never("its mesh's size", "(set-mesh-size vertices primitives)");
            }
            [None, _] => return never("a vertex", "(set-mesh-vertex index position value ...)"),
            [_, None] => return never("a primitive", "(set-mesh-primitive index indices)"),
            [Some(vertices), Some(primitives)] => (vertices, primitives),
        };
        let indices = Type::vector(Scalar::Uint, output.vertices());
        for (span, count) in uses.indices.into_iter().zip(1..) {
            if let Some(span) = span.filter(|_| count != output.vertices()) {
                let message = format!(
                    "this shader makes `:{output}`, which have {} indices each, and this has {count}",
                    output.vertices()
                );
                let help = format!(
                    "give it a {}, or change the stage's `:output`",
                    self.lower.spell(indices)
                );
                return Err(Fault::new(span, message).help(help));
            }
        }
        self.check_size_comes_first(function)?;
        draft.interface.push(self.mesh_built_in(BuiltIn::Position, Type::VEC4));
        draft.interface.push(self.mesh_built_in(BuiltIn::PrimitiveIndices, indices));
        for (element, (tuple, _)) in [(Element::Vertex, vertices), (Element::Primitive, primitives)]
        {
            let first = self.catalog.singletons.get(&Singleton::MeshValues(element, tuple));
            let first = first.map_or(0, |first| first.index());
            draft.interface.extend((first..first + global_count(self.types(), tuple)).map(Id::new));
        }
        draft.outputs = self.types().parts(vertices.0);
        draft.mesh.outputs = self.types().parts(primitives.0);
        draft.mesh.output_locations = first_locations(self.types(), &draft.mesh.outputs);
        draft.mesh.vertex_locations =
            draft.outputs.iter().map(|ty| location_count(self.types(), *ty)).sum();
        draft.mesh.outputs_span = primitives.1;
        Ok(vertices.1)
    }

    fn check_size_comes_first(&self, function: Id<Function>) -> Result<(), Fault> {
        let Some(late) = late_size(self.lower.module, function) else { return Ok(()) };
        if !late.is_repeated {
            return Err(Fault::new(
                late.size,
                "the mesh's size may be set after the mesh is written",
            )
            .help("call `set-mesh-size` before any `set-mesh-vertex` or `set-mesh-primitive`")
            .note(late.earlier, "this may write it first"));
        }
        let fault = Fault::new(late.size, "the mesh's size may be set twice")
            .help("call `set-mesh-size` once, outside any loop, and choose its counts with `if`");
        Err(match late.earlier == late.size {
            true => fault,
            false => fault.note(late.earlier, "this may set it first"),
        })
    }
}
