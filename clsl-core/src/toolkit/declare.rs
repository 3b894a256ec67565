//! The descriptions of globals and of the entry point that a builder takes.

use clsl_ir::ir::{Binding, Execution, FloatKinds, Interface, Modes, Role};
use clsl_types::Stage;
use clsl_types::{Access, MeshOutput};

use super::Value;
use super::{
    Depth, Domain, InputPrimitive, Interpolation, OutputPrimitive, Sampling, Slot, Spacing, Winding,
};

/// The kind of a global variable, and where it is bound.
#[derive(Clone, Copy, Debug)]
pub struct Global {
    /// This is `None` for a private variable, until the builder has made its initial value.
    pub(super) role: Option<Role>,
    pub(super) is_coherent: bool,
    pub(super) is_scalar: bool,
    pub(super) task_payload: Option<Access>,
    pub(super) attachment: Option<u32>,
}

impl Global {
    fn of(role: Option<Role>) -> Self {
        Self { role, is_coherent: false, is_scalar: false, task_payload: None, attachment: None }
    }

    /// Makes a storage buffer or image one whose writes other invocations see with no barrier.
    #[must_use]
    pub fn coherent(self) -> Self {
        Self { is_coherent: true, ..self }
    }

    /// Gives a uniform block, a storage buffer or the push constants the scalar layout.
    #[must_use]
    pub fn scalar_layout(self) -> Self {
        Self { is_scalar: true, ..self }
    }

    /// Makes a mesh stage's output, or a fragment stage's input, one that has a value for each primitive.
    #[must_use]
    pub fn per_primitive(mut self) -> Self {
        if let Some(Role::Input(interface) | Role::Output(interface)) = &mut self.role {
            interface.per_primitive = true;
        }
        self
    }

    /// An input of the stage.
    pub fn input(slot: Slot) -> Self {
        Self::of(Some(Role::Input(Interface::at(slot))))
    }

    /// An input of a fragment stage that is interpolated in this way.
    pub fn interpolated(location: u32, interpolation: Interpolation, sampling: Sampling) -> Self {
        Self::of(Some(Role::Input(Interface {
            interpolation,
            sampling,
            ..Interface::at(Slot::Location(location))
        })))
    }

    /// An output of the stage.
    pub fn output(slot: Slot) -> Self {
        Self::of(Some(Role::Output(Interface::at(slot))))
    }

    /// A uniform block, which holds a struct.
    pub fn uniform(group: u32, binding: u32) -> Self {
        Self::of(Some(Role::Uniform(Binding { group, number: binding })))
    }

    /// A storage buffer, which holds a struct. Several at one binding are views of one buffer.
    pub fn storage(group: u32, binding: u32, access: Access) -> Self {
        Self::of(Some(Role::Storage(Binding { group, number: binding }, access)))
    }

    /// A texture, whose access is `Read`, or a storage image.
    pub fn handle(group: u32, binding: u32, access: Access) -> Self {
        Self::of(Some(Role::Handle(Binding { group, number: binding }, access)))
    }

    /// A subpass input, and its position among the subpass's input attachments.
    pub fn subpass_input(group: u32, binding: u32, attachment: u32) -> Self {
        Self { attachment: Some(attachment), ..Self::handle(group, binding, Access::Read) }
    }

    /// The push constants, which are a struct.
    pub fn push() -> Self {
        Self::of(Some(Role::Push))
    }

    /// A scalar that is the constant `default`, unless a pipeline gives this id another value.
    pub fn specialization(id: u32, default: Value) -> Self {
        Self::of(default.0.as_constant().map(|default| Role::Specialization { id, default }))
    }

    /// A variable that a workgroup shares, which starts at zero.
    pub fn workgroup() -> Self {
        Self::of(Some(Role::Workgroup { zeroed: true }))
    }

    /// A variable that a workgroup shares, which starts with no value.
    pub fn unzeroed_workgroup() -> Self {
        Self::of(Some(Role::Workgroup { zeroed: false }))
    }

    /// The variable that a task stage hands to its meshes. That stage has `ReadWrite`, and the variable then
    /// starts at zero. A mesh stage has `Read`.
    pub fn task_payload(access: Access) -> Self {
        Self {
            task_payload: Some(access),
            ..Self::of(Some(Role::Workgroup { zeroed: access.writes() }))
        }
    }

    /// A variable of one invocation, which starts at zero.
    pub fn private() -> Self {
        Self::of(None)
    }
}

/// A stage, with its options.
#[derive(Clone, Copy, Debug)]
pub struct EntryPoint {
    pub(super) execution: Execution,
    pub(super) modes: Modes,
    pub(super) specialized_size: [Option<Value>; 3],
    pub(super) round_to_nearest: FloatKinds,
    pub(super) preserve_specials: FloatKinds,
}

impl EntryPoint {
    fn of(execution: Execution) -> Self {
        Self {
            execution,
            modes: Modes::default(),
            specialized_size: [None; 3],
            round_to_nearest: FloatKinds::default(),
            preserve_specials: FloatKinds::default(),
        }
    }

    /// A vertex stage.
    pub fn vertex() -> Self {
        Self::of(Execution::VERTEX)
    }

    /// A tessellation control stage that outputs patches of `output_vertices` vertices.
    pub fn tessellation_control(output_vertices: u32) -> Self {
        Self::of(Execution::TessellationControl { output_vertices })
    }

    /// A tessellation evaluation stage.
    pub fn tessellation_evaluation(
        domain: Domain,
        spacing: Spacing,
        winding: Winding,
        point_mode: bool,
    ) -> Self {
        Self::of(Execution::TessellationEvaluation { domain, spacing, winding, point_mode })
    }

    /// A geometry stage.
    pub fn geometry(
        input: InputPrimitive,
        output: OutputPrimitive,
        max_vertices: u32,
        invocations: u32,
    ) -> Self {
        Self::of(Execution::Geometry { input, output, max_vertices, invocations })
    }

    /// A task stage.
    pub fn task(workgroup_size: [u32; 3]) -> Self {
        Self::of(Execution::Workgroups(Stage::Task, workgroup_size))
    }

    /// A mesh stage.
    pub fn mesh(
        workgroup_size: [u32; 3],
        output: MeshOutput,
        max_vertices: u32,
        max_primitives: u32,
    ) -> Self {
        Self::of(Execution::Mesh { workgroup_size, output, max_vertices, max_primitives })
    }

    /// A stage of a ray pipeline. It is `None` for any other stage.
    pub fn ray(stage: Stage) -> Option<Self> {
        stage.facts().is_of_rays.then(|| Self::of(Execution::Plain(stage)))
    }

    /// A fragment stage.
    pub fn fragment() -> Self {
        Self::of(Execution::FRAGMENT)
    }

    /// A compute stage.
    pub fn compute(workgroup_size: [u32; 3]) -> Self {
        Self::of(Execution::Workgroups(Stage::Compute, workgroup_size))
    }

    /// Makes these globals, which are `:uint` specializations, the workgroup's size along their axes.
    #[must_use]
    pub fn specialized_size(self, specialized_size: [Option<Value>; 3]) -> Self {
        Self { specialized_size, ..self }
    }

    /// Makes a compute stage run in full subgroups of this size.
    #[must_use]
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.modes.subgroup_size = Some(size);
        self
    }

    /// Makes a fragment stage run only where the depth and stencil tests have passed.
    #[must_use]
    pub fn early_tests(mut self) -> Self {
        self.modes.early_tests = true;
        self
    }

    /// Makes a fragment stage's outputs at the locations 0 and 1 the two sources of the first target's blending.
    #[must_use]
    pub fn dual_source(mut self) -> Self {
        self.modes.dual_source = true;
        self
    }

    /// Declares in which direction a fragment stage may change the depth.
    #[must_use]
    pub fn depth(mut self, depth: Depth) -> Self {
        self.modes.depth = depth;
        self
    }

    /// Makes a vertex stage's position invariant: the same code gives the same position in any other module.
    #[must_use]
    pub fn invariant(mut self) -> Self {
        self.modes.invariant = true;
        self
    }

    /// Makes the GPU round `:float` values to the nearest.
    #[must_use]
    pub fn round_to_nearest(mut self) -> Self {
        self.round_to_nearest.float = true;
        self
    }

    /// Makes the GPU preserve the signed zeros, infinities and NaNs of `:float` values.
    #[must_use]
    pub fn preserve_float_specials(mut self) -> Self {
        self.preserve_specials.float = true;
        self
    }

    /// Makes the GPU preserve the signed zeros, infinities and NaNs of `:double` values.
    #[must_use]
    pub fn preserve_double_specials(mut self) -> Self {
        self.preserve_specials.double = true;
        self
    }
}
