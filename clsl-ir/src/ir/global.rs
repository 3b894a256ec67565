//! Global variables: a stage's interface, its resources, and the memory that it shares.

use clsl_base::{Id, Symbol};
use clsl_types::Access;

use super::Constant;
use crate::types::{Interpolation, Layout, Sampling, Space, Type, keywords};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Global {
    pub name: Symbol,
    /// The type of the variable's contents.
    pub ty: Type,
    pub role: Role,
    /// The layout of the contents, if the global is a buffer.
    pub layout: Option<Layout>,
    /// The coherence, which only a storage buffer or a storage image can have.
    pub coherence: Coherence,
    /// If the global is the payload that a task stage passes to its meshes, this stage's access to it.
    pub task_payload: Option<Access>,
    /// For a subpass input, its index among the subpass's input attachments.
    pub attachment: Option<u32>,
}

/// Which other invocations can see an invocation's writes to a resource, once a barrier or a fence orders them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coherence {
    /// Only the invocations that the module's barriers and fences cover. A transform works out what
    /// that needs on a target.
    #[default]
    None,
    Workgroup,
    /// All the invocations of the dispatch or the draw.
    Device,
}

impl Coherence {
    /// The coherence of a resource, given whether it is declared `:coherent`.
    pub fn declared(is_coherent: bool) -> Self {
        if is_coherent { Self::Device } else { Self::None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// An input, which holds a number, a vector, a matrix, or arrays of those, but never a struct. In a tessellation or
    /// a geometry stage, an input at a location or a position is an array with one value per vertex.
    Input(Interface),
    /// An output, which holds the same types as an input. A tessellation control stage has arrays with one value per
    /// vertex. Each output of a mesh stage is an array with one value per vertex or primitive, which can only be
    /// written, and only by whole elements.
    Output(Interface),
    /// A uniform buffer, or an array of them. A buffer's type is a struct that no other global and no member has.
    Uniform(Binding),
    /// A storage buffer, or an array of them. A buffer's type is a struct that no member has, and that may end in a
    /// runtime array. Several globals at one binding are views of one buffer, and have the same access.
    Storage(Binding, Access),
    /// A sampler or a texture, whose access is `Read`, or a storage image; or an array of one
    /// of those, which may have no length.
    Handle(Binding, Access),
    /// The push constants, whose type is a struct. A module has at most one such global.
    Push,
    /// A specialization constant: a scalar that is only loaded, and whose value a pipeline may set by its id.
    Specialization { id: u32, default: Id<Constant> },
    /// A shared variable. In each workgroup it starts at zero if `zeroed` is true, and is otherwise undefined.
    Workgroup { zeroed: bool },
    /// A variable that belongs to one invocation, and starts with this value.
    Private(Id<Constant>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The descriptor set.
    pub group: u32,
    pub number: u32,
}

impl Binding {
    /// A placeholder binding for the push constants, for code that looks resources up by binding.
    pub const PUSH: Self = Self { group: u32::MAX, number: 0 };
    /// A placeholder binding for the memory that addresses point into.
    pub const MEMORY: Self = Self { group: u32::MAX, number: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interface {
    pub slot: Slot,
    /// The interpolation and the sampling are `Smooth` and `Center`, except on a fragment stage's input at a location.
    /// Such an input is `Flat` if it holds integers or doubles. Vulkan takes both settings from the fragment stage.
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    /// Whether it is a mesh stage's output, or a fragment stage's input, that has one value for a whole primitive.
    pub per_primitive: bool,
}

impl Interface {
    pub fn at(slot: Slot) -> Self {
        let (interpolation, sampling) = (Interpolation::Smooth, Sampling::Center);
        Self { slot, interpolation, sampling, per_primitive: false }
    }

    /// The interface of a per-primitive value of a mesh.
    pub fn of_primitive(slot: Slot) -> Self {
        Self { per_primitive: true, ..Self::at(slot) }
    }
}

/// Names an input or an output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A user-defined input or output, at this location.
    Location(u32),
    /// A built-in input or output.
    BuiltIn(BuiltIn),
}

keywords! {
    /// An input or an output that the pipeline gives a meaning.
    #[non_exhaustive]
    enum BuiltIn {
        /// A `:vec4`, or an array of one for each vertex.
        Position "position",
        /// A `:uint`.
        VertexIndex "vertex-index",
        /// A `:uint`.
        InstanceIndex "instance-index",
        /// A `:uint`.
        InvocationId "invocation-id",
        /// A `:uint` input. It is also an output of a geometry or a mesh stage, which passes it on.
        PrimitiveId "primitive-id",
        /// A `:vec3`.
        TessellationCoord "tessellation-coord",
        /// An output of the whole patch: an `(:array :float 4)`.
        TessellationLevelOuter "tessellation-level-outer",
        /// An output of the whole patch: an `(:array :float 2)`.
        TessellationLevelInner "tessellation-level-inner",
        /// A `:vec4`.
        FragmentCoord "fragment-coord",
        /// A `:bool`.
        FrontFacing "front-facing-p",
        /// A `:bool`.
        HelperInvocation "helper-invocation-p",
        /// A `:vec2`.
        PointCoord "point-coord",
        /// A `:uint`.
        SampleIndex "sample-index",
        /// A `:vec2`.
        SamplePosition "sample-position",
        /// A `:uvec3`.
        GlobalInvocationId "global-invocation-id",
        /// A `:uvec3`.
        LocalInvocationId "local-invocation-id",
        /// A `:uvec3`.
        WorkgroupId "workgroup-id",
        /// A `:uvec3`.
        WorkgroupCount "workgroup-count",
        /// A `:uint`.
        LocalInvocationIndex "local-invocation-index",
        /// A `:uint`.
        SubgroupSize "subgroup-size",
        /// A `:uint`.
        SubgroupInvocationId "subgroup-invocation-id",
        /// A `:uint`: the number of the invocation's subgroup in its workgroup.
        SubgroupId "subgroup-id",
        /// A `:uint`: how many subgroups the workgroup has.
        SubgroupCount "subgroup-count",
        /// An output: a `:float`.
        FragmentDepth "fragment-depth",
        /// An output: a `:float`.
        PointSize "point-size",
        /// An output: an `(:array :uint 1)`.
        SampleMask "sample-mask",
        /// An output: an array of one to eight `:float` values.
        ClipDistance "clip-distance",
        /// An output: a `:uint`.
        Layer "layer",
        /// An output for each primitive of a mesh: a `:uint` for each of its vertices.
        PrimitiveIndices "primitive-indices",
        /// An output for each primitive of a mesh: a `:bool`, which is true if it is not drawn.
        CullPrimitive "cull-primitive",
        /// A `:uint`.
        ViewIndex "view-index",
        /// A `:uint`.
        DrawIndex "draw-index",
        /// A `:uint`.
        BaseInstance "base-instance",
        /// An `:int`.
        BaseVertex "base-vertex",
        /// A `:vec3`.
        BarycentricCoord "barycentric-coord",
        /// A `:uint`: four times the logarithm of the fragment's width in pixels, plus that of its height.
        ShadingRate "shading-rate",
        /// An output: a `:uint`, encoded like `ShadingRate`.
        PrimitiveShadingRate "primitive-shading-rate",
        /// An output: a `:uint`.
        ViewportIndex "viewport-index",
        /// An output: an array of `:float` values. This array and `ClipDistance` have at most eight elements together.
        CullDistance "cull-distance",
        /// A `:uvec3`: the position of the ray generation shader's invocation in the launch.
        LaunchId "launch-id",
        /// A `:uvec3`: how many invocations were launched along each axis.
        LaunchSize "launch-size",
        /// A `:vec3`: where the stage's ray starts, in the world.
        RayOrigin "current-ray-origin",
        /// A `:vec3`: the direction of the stage's ray, in the world.
        RayDirection "current-ray-direction",
        /// A `:vec3`: where the stage's ray starts, in the space of the instance that it has reached.
        ObjectRayOrigin "current-object-ray-origin",
        /// A `:vec3`: the direction of the stage's ray, in the space of the instance that it has reached.
        ObjectRayDirection "current-object-ray-direction",
    }
}

impl BuiltIn {
    /// Whether a mesh stage outputs this built-in per primitive instead of per vertex.
    #[doc(hidden)]
    pub fn is_per_primitive(self) -> bool {
        matches!(
            self,
            Self::PrimitiveIndices
                | Self::CullPrimitive
                | Self::PrimitiveId
                | Self::Layer
                | Self::ViewportIndex
                | Self::PrimitiveShadingRate
        )
    }
}

impl Global {
    /// Creates a global. A buffer gets the default layout for its role.
    pub fn new(name: Symbol, ty: Type, role: Role) -> Self {
        let layout = Self::usual_layout(role);
        Self {
            name,
            ty,
            role,
            layout,
            coherence: Coherence::None,
            task_payload: None,
            attachment: None,
        }
    }

    /// The layout that a buffer of this role has unless it has the scalar layout.
    pub fn usual_layout(role: Role) -> Option<Layout> {
        match role {
            Role::Uniform(_) => Some(Layout::Std140),
            Role::Storage(..) | Role::Push => Some(Layout::Std430),
            Role::Input(_)
            | Role::Output(_)
            | Role::Handle(..)
            | Role::Specialization { .. }
            | Role::Workgroup { .. }
            | Role::Private(_) => None,
        }
    }

    pub fn space(&self) -> Space {
        match self.role {
            Role::Input(_) => Space::Input,
            Role::Output(_) => Space::Output,
            Role::Uniform(_) => Space::Uniform,
            Role::Storage(..) => Space::Storage,
            Role::Handle(..) => Space::Handle,
            Role::Workgroup { .. } => Space::Workgroup,
            Role::Push => Space::Push,
            Role::Private(_) | Role::Specialization { .. } => Space::Private,
        }
    }

    /// Whether the global is an array of uniform buffers or of storage buffers, whose first index chooses a buffer.
    pub fn is_buffer_array(&self) -> bool {
        self.layout.is_some() && self.ty.is_array()
    }

    pub fn pointer_type(&self) -> Type {
        self.ty.pointer(self.space())
    }

    pub fn built_in(&self) -> Option<BuiltIn> {
        match self.role {
            Role::Input(Interface { slot: Slot::BuiltIn(built_in), .. })
            | Role::Output(Interface { slot: Slot::BuiltIn(built_in), .. }) => Some(built_in),
            Role::Input(_)
            | Role::Output(_)
            | Role::Uniform(_)
            | Role::Storage(..)
            | Role::Handle(..)
            | Role::Push
            | Role::Specialization { .. }
            | Role::Workgroup { .. }
            | Role::Private(_) => None,
        }
    }
}
