//! The task and the mesh stage: their modes, their payload, and launching.

use clsl_spirv::Id;
use clsl_spirv::spirv::{BuiltIn, ExecutionMode as Mode, Op as Spirv, StorageClass};
use clsl_types::MeshOutput;

use super::Writer;
use crate::ir::{Module, Role, Value};
use crate::types::Type;

/// Whether the module is a fragment stage that has per-primitive inputs from a mesh.
pub(super) fn takes_primitives(module: &Module) -> bool {
    let mut globals = module.globals.iter();
    globals.any(|(_, global)| matches!(global.role, Role::Input(input) if input.per_primitive))
}

/// The built-in that holds a primitive's indices, which have the type `ty`.
pub(super) fn indices(ty: Type) -> BuiltIn {
    match ty.rows() {
        1 => BuiltIn::PrimitivePointIndicesEXT,
        2 => BuiltIn::PrimitiveLineIndicesEXT,
        _ => BuiltIn::PrimitiveTriangleIndicesEXT,
    }
}

impl Writer<'_> {
    pub(super) fn mesh_modes(&mut self, main: Id, output: MeshOutput, capacity: [u32; 2]) {
        let output = match output {
            MeshOutput::Points => Mode::OutputPoints,
            MeshOutput::Lines => Mode::OutputLinesEXT,
            MeshOutput::Triangles => Mode::OutputTrianglesEXT,
        };
        self.mode(main, output, &[]);
        self.mode(main, Mode::OutputVertices, &capacity[..1]);
        self.mode(main, Mode::OutputPrimitivesEXT, &capacity[1..]);
    }

    /// The type of a pointer into the task payload, which in SPIR-V has a different storage class from
    /// shared variables.
    pub(super) fn payload_pointer(&mut self, pointee: Type) -> Id {
        let pointee = self.ty(pointee);
        self.builder.pointer_type(StorageClass::TaskPayloadWorkgroupEXT, pointee)
    }

    pub(super) fn declare_payload(&mut self, ty: Type) -> Id {
        let class = StorageClass::TaskPayloadWorkgroupEXT as u32;
        let operands = [self.payload_pointer(ty), self.builder.new_id(), class];
        self.builder.write(Spirv::Variable, &operands);
        operands[1]
    }

    /// Launches the meshes. The instruction is a terminator, so it replaces the return that follows it in the IR.
    pub(super) fn launch(&mut self, counts: &[Value]) {
        let payload = self.module.task_payload().map(Value::global);
        self.control.next += 1;
        self.stop(Spirv::EmitMeshTasksEXT, &[counts, payload.as_slice()].concat());
    }
}
