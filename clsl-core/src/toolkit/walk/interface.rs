//! The views of global variables and of a stage's options.

use clsl_base::Id;
use clsl_ir::ir::{self, Coherence, Execution, FloatKinds, Modes, Role};
use clsl_ir::types::Space;
use clsl_types::{Access, Layout, MeshOutput};

use super::{Constant, Type};
use crate::toolkit::{
    Depth, Domain, InputPrimitive, Interpolation, OutputPrimitive, Sampling, Slot, Spacing, Winding,
};

/// A global variable.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Global<'a> {
    /// The global's unique index in the module.
    pub index: usize,
    /// The name that the source gave it.
    pub name: &'a str,
    /// The type of what it holds.
    pub ty: Type<'a>,
    /// Its address space.
    pub space: Space,
    /// Which input or output it is, and how a fragment stage interpolates it.
    pub interface: Option<(Slot, Interpolation, Sampling)>,
    /// The group and the binding of a buffer, a texture, an image or a sampler.
    pub binding: Option<(u32, u32)>,
    /// What code may do with a storage buffer or a handle.
    pub access: Option<Access>,
    /// The rules that place a buffer's contents.
    pub layout: Option<Layout>,
    /// Which invocations must be able to see its writes.
    pub coherence: Coherence,
    /// The first value of a private variable, or the default of a specialization.
    pub initial: Option<Constant<'a>>,
    /// The id by which a pipeline sets a specialization.
    pub specialization: Option<u32>,
    /// Whether it is a shared variable that must start at zero.
    pub is_zeroed: bool,
    /// Whether it is an input or an output with a value for each primitive of a mesh.
    pub is_per_primitive: bool,
    /// If it is the shared variable that a task stage hands to its meshes, what this stage may do with it.
    pub task_payload: Option<Access>,
    /// If it is a subpass input, its position among the subpass's input attachments.
    pub attachment: Option<u32>,
}

impl<'a> Global<'a> {
    pub(super) fn new(module: &'a ir::Module, id: Id<ir::Global>) -> Self {
        let global = &module.globals[id];
        let mut view = Self {
            index: id.index(),
            name: module.names.name(global.name),
            ty: Type::new(module, global.ty),
            space: global.space(),
            interface: None,
            binding: None,
            access: None,
            layout: global.layout,
            coherence: global.coherence,
            initial: None,
            specialization: None,
            is_zeroed: false,
            is_per_primitive: false,
            task_payload: global.task_payload,
            attachment: global.attachment,
        };
        match global.role {
            Role::Input(at) | Role::Output(at) => {
                view.interface = Some((at.slot, at.interpolation, at.sampling));
                view.is_per_primitive = at.per_primitive;
            }
            Role::Uniform(at) => view.binding = Some((at.group, at.number)),
            Role::Storage(at, access) | Role::Handle(at, access) => {
                view.binding = Some((at.group, at.number));
                view.access = Some(access);
            }
            Role::Push => {}
            Role::Specialization { id, default } => {
                view.specialization = Some(id);
                view.initial = Some(Constant::new(module, default));
            }
            Role::Workgroup { zeroed } => view.is_zeroed = zeroed,
            Role::Private(initial) => view.initial = Some(Constant::new(module, initial)),
        }
        view
    }
}

/// The options of a stage. Those of the other stages are `None` or false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A workgroup's invocations along each axis.
    pub workgroup_size: Option<[u32; 3]>,
    /// For each axis, the index of a global whose specialization replaces that count.
    pub specialized_size: [Option<usize>; 3],
    /// The size that a compute stage asks its subgroups to have.
    pub subgroup_size: Option<u32>,
    /// The vertices of a tessellation control stage's patch, or the most that a geometry or a mesh stage makes.
    pub output_vertices: Option<u32>,
    /// What a tessellation evaluation stage's tessellator does.
    pub tessellation: Option<(Domain, Spacing, Winding)>,
    /// Whether the tessellator makes points.
    pub point_mode: bool,
    /// What a geometry stage takes and makes.
    pub primitives: Option<(InputPrimitive, OutputPrimitive)>,
    /// The kind of a mesh stage's primitives, and the most that it makes.
    pub mesh_primitives: Option<(MeshOutput, u32)>,
    /// How often a geometry stage runs for each primitive.
    pub invocations: Option<u32>,
    /// Whether depth and stencil are tested before a fragment stage runs.
    pub early_tests: bool,
    /// In which direction a fragment stage may change the depth.
    pub depth: Depth,
    /// Whether a fragment stage's two outputs are the sources of the first target's blending.
    pub dual_source: bool,
    /// Whether a vertex stage's position must be the same in every program with the same code.
    pub invariant: bool,
    /// The widths of the floats that must be rounded to the nearest.
    pub round_to_nearest: Vec<u32>,
    /// The widths of the floats whose signed zeros, infinities and NaNs must be kept.
    pub preserve_specials: Vec<u32>,
}

impl Options {
    pub(super) fn new(
        entry: ir::EntryPoint,
        Modes { early_tests, depth, dual_source, invariant, subgroup_size }: Modes,
    ) -> Self {
        let widths = |FloatKinds { float, double }| {
            float.then_some(32).into_iter().chain(double.then_some(64)).collect()
        };
        let mut options = Self {
            workgroup_size: entry.execution.workgroup_size(),
            output_vertices: entry.execution.output_vertices(),
            mesh_primitives: entry.execution.output_primitives(),
            invocations: entry.execution.invocations(),
            specialized_size: entry.specialized_size.map(|axis| axis.map(Id::index)),
            subgroup_size,
            early_tests,
            depth,
            dual_source,
            invariant,
            round_to_nearest: widths(entry.round_to_nearest),
            preserve_specials: widths(entry.preserve_specials),
            ..Self::default()
        };
        if let Execution::TessellationEvaluation { domain, spacing, winding, point_mode } =
            entry.execution
        {
            options.tessellation = Some((domain, spacing, winding));
            options.point_mode = point_mode;
        }
        if let Execution::Geometry { input, output, .. } = entry.execution {
            options.primitives = Some((input, output));
        }
        options
    }
}
