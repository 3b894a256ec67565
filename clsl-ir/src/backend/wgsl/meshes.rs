//! The task and the mesh stage, as wgpu's extension of WGSL has them.
//!
//! In that extension, a task stage returns its counts, and a mesh stage fills one shared struct of its vertices, its
//! primitives and their counts. The counts wait in a private variable until the shader's own function returns.

use clsl_types::{Feature, Stage};

use super::entry::{Field, interpolation};
use super::types::numeric;
use super::{Section, Writer, call};
use crate::backend::text::{Expression, Operand, Printed};
use crate::ir::{BuiltIn, Execution, Function, Interface, Op, Role, Slot, ValueKind};
use crate::types::{Keywords, Space, Type};

/// The variable that holds the mesh.
pub const MESH: &str = "clsl_mesh";
/// The attributes of each per-primitive value at a location, both in the primitive's struct and in the fragment stage.
pub const PER_PRIMITIVE: &str = "@per_primitive @interpolate(flat) ";
/// The payload of a task stage that has none, since WGSL wants one.
const NO_PAYLOAD: &str = "clsl_payload";

/// The name of an output in the struct of a vertex or a primitive.
fn field_name(slot: Slot) -> String {
    match slot {
        Slot::Location(location) => format!("output_{location}"),
        Slot::BuiltIn(built_in) => built_in.name().replace('-', "_"),
    }
}

impl Writer<'_> {
    pub(super) fn enable_meshes(&mut self) {
        self.program.directives.insert("enable wgpu_mesh_shader");
        self.need(Feature::MeshShaders);
    }

    /// Prints the instruction at `index`, if it launches meshes or builds a mesh.
    pub(super) fn mesh_operation(
        &mut self,
        function: &Function,
        index: usize,
        operands: &[Operand],
    ) -> Option<Expression> {
        self.entry.execution.stage().facts().task_payload?;
        let op = function.instructions[index].op;
        if op.needs_uniform_operands() {
            let (variable, ty) = self.counts();
            return Some(Expression::tight(format!("{variable} = {};", call(ty, operands).text)));
        }
        let pointer = operands.first().filter(|first| first.ty.space() == Some(Space::Output))?;
        let ValueKind::Global(id) = function.pointer_root(pointer.value).kind() else {
            return None;
        };
        let Role::Output(Interface { slot, per_primitive, .. }) = self.module.globals[id].role
        else {
            return None;
        };
        if op == Op::Access {
            let array = if per_primitive { "primitives" } else { "vertices" };
            let element = self.path(pointer.ty.pointee(), &operands[1..]);
            return Some(Expression::tight(format!(
                "{MESH}.{array}{element}.{}",
                field_name(slot)
            )));
        }
        let value = operands.get(1).filter(|_| matches!(slot, Slot::Location(_)))?;
        let stores = self.vectors(value.ty).into_iter().map(|(_, indexes)| {
            let part: String = indexes.iter().map(|index| format!("[{index}]")).collect();
            let whole = if part.is_empty() { value.bare().to_owned() } else { value.to_string() };
            format!("{}{} = {whole}{part};\n", pointer.bare(), suffix(&indexes))
        });
        Some(Expression::tight(stores.collect()))
    }

    /// The name and the type of the private variable that holds the stage's counts until the shader returns.
    fn counts(&self) -> (&'static str, &'static str) {
        match self.entry.execution.stage() == Stage::Task {
            true => ("clsl_mesh_counts", "vec3u"),
            false => ("clsl_mesh_size", "vec2u"),
        }
    }

    /// The type of each scalar or vector that a value is made of, with the indexes that lead to it.
    fn vectors(&self, ty: Type) -> Vec<(Type, Vec<u32>)> {
        if ty.columns() == 1 {
            return vec![(ty, Vec::new())];
        }
        let (part, count) = self.varying_parts(ty);
        let inside = self.vectors(part);
        let of_part =
            |index: u32| inside.iter().map(move |(ty, rest)| (*ty, [&[index], &rest[..]].concat()));
        (0..count).flat_map(of_part).collect()
    }

    /// Three parts of the entry point: its stage attributes, the text after its parameters, and its last statements.
    pub(super) fn mesh_entry(&mut self) -> Printed<[String; 3]> {
        self.enable_meshes();
        let (counts, ty) = self.counts();
        self.declare(Section::Variables, counts, &format!("var<private> {counts}: {ty};"));
        let own = self.module.task_payload().map(|id| self.use_global(id)).transpose()?;
        let Execution::Mesh { max_vertices, max_primitives, .. } = self.entry.execution else {
            self.need(Feature::TaskShaders);
            let payload = own.unwrap_or_else(|| {
                let declaration = format!("var<task_payload> {NO_PAYLOAD}: u32;");
                self.declare(Section::Variables, NO_PAYLOAD, &declaration);
                NO_PAYLOAD.to_owned()
            });
            let attributes = format!("@task @payload({payload})");
            self.program.task_payload = Some(payload);
            let result = " -> @builtin(mesh_task_size) vec3u".to_owned();
            return Ok([attributes, result, format!("    return {counts};\n")]);
        };
        self.declare_mesh(max_vertices, max_primitives)?;
        // wgpu wants both stages to have payloads of one size, even if the mesh stage reads none.
        let payload = own.or_else(|| self.program.task_payload.clone());
        let payload = payload.map(|name| format!(" @payload({name})")).unwrap_or_default();
        let ending = format!(
            "    {MESH}.vertex_count = {counts}.x;\n    {MESH}.primitive_count = {counts}.y;\n"
        );
        Ok([format!("@mesh({MESH}){payload}"), String::new(), ending])
    }

    fn declare_mesh(&mut self, max_vertices: u32, max_primitives: u32) -> Printed<()> {
        let (mut primitive, mut cull) = (String::new(), String::new());
        for (_, global) in self.module.globals.iter() {
            let Role::Output(interface) = global.role else { continue };
            for (location, field) in self.fields(interface, self.module.types.element(global.ty))? {
                match location {
                    _ if !interface.per_primitive => {
                        self.program.varyings.fields.push((location, field))
                    }
                    Some(at) => {
                        primitive += &format!("    @location({at}) {PER_PRIMITIVE}{field},\n")
                    }
                    // wgpu gives a shared boolean one byte, so no field may come directly after it.
                    None if global.built_in() == Some(BuiltIn::CullPrimitive) => {
                        cull = format!("    {field},\n")
                    }
                    None => primitive += &format!("    {field},\n"),
                }
            }
        }
        let types = format!(
            "struct clsl_primitive_outputs {{\n{primitive}{cull}}}\n\n\
             struct clsl_mesh_outputs {{\n    \
             @builtin(vertices) vertices: array<clsl_vertex_outputs, {max_vertices}>,\n    \
             @builtin(primitives) primitives: array<clsl_primitive_outputs, {max_primitives}>,\n    \
             @builtin(vertex_count) vertex_count: u32,\n    \
             @builtin(primitive_count) primitive_count: u32,\n}}"
        );
        self.declare(Section::Types, "clsl_mesh_outputs", &types);
        self.declare(
            Section::Variables,
            MESH,
            &format!("var<workgroup> {MESH}: clsl_mesh_outputs;"),
        );
        Ok(())
    }

    /// The struct fields for an output whose type, per vertex or per primitive, is `ty`.
    fn fields(&mut self, interface: Interface, ty: Type) -> Printed<Vec<Field>> {
        let name = field_name(interface.slot);
        let first = match interface.slot {
            Slot::Location(first) => first,
            Slot::BuiltIn(built_in) => {
                let attribute = match (built_in, ty.rows()) {
                    (BuiltIn::PrimitiveIndices, 1) => "@builtin(point_index)".to_owned(),
                    (BuiltIn::PrimitiveIndices, 2) => "@builtin(line_indices)".to_owned(),
                    _ => self.built_in(built_in)?,
                };
                return Ok(vec![(None, format!("{attribute} {name}: {}", self.ty(ty)?))]);
            }
        };
        let mut fields = Vec::new();
        for ((ty, indexes), location) in self.vectors(ty).into_iter().zip(first..) {
            self.program.varyings.interpolations.insert(location, interpolation(interface, ty));
            fields.push((Some(location), format!("{name}{}: {}", suffix(&indexes), numeric(ty))));
        }
        Ok(fields)
    }
}

/// The suffix that is added to an output's name, to name the field for one of its vectors.
fn suffix(indexes: &[u32]) -> String {
    indexes.iter().map(|index| format!("_{index}")).collect()
}
