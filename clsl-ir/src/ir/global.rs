//! Global variables: a stage's interface, its resources, and the memory that it shares.

use clsl_base::{Id, Symbol};
use clsl_types::Access;

use super::Constant;
use crate::types::{Interpolation, Layout, Sampling, Space, Type, keywords};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Global {
    pub name: Symbol,
    /// Of what it holds.
    pub ty: Type,
    pub role: Role,
    /// The rules that place its contents, if it is a buffer.
    pub layout: Option<Layout>,
    /// Only a storage buffer or a storage image has any.
    pub coherence: Coherence,
    /// If it is the workgroup's variable that a task stage hands to its meshes, what this stage may do to it.
    pub task_payload: Option<Access>,
    /// Of a subpass input: its position among the subpass's input attachments.
    pub attachment: Option<u32>,
}

/// Which other invocations can see what one writes to a resource, once a barrier or a fence orders that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coherence {
    /// Those that the module's barriers and fences speak of. A transform works that out for a target.
    #[default]
    None,
    Workgroup,
    /// All those of the dispatch or the draw.
    Device,
}

impl Coherence {
    /// That of a resource which is or is not declared `:coherent`.
    pub fn declared(is_coherent: bool) -> Self {
        if is_coherent { Self::Device } else { Self::None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Holds numbers, a vector or a matrix of them, or arrays of those; never a struct. In a
    /// tessellation or geometry stage, a location or a position is an array of a value for each
    /// vertex.
    Input(Interface),
    /// As an input. A tessellation control stage has arrays of a value for each vertex. Each output of a
    /// mesh stage is an array of a value for each vertex or primitive, and is only written, by whole elements.
    Output(Interface),
    /// A struct, which is the type of no other global and of no member; or an array of such buffers.
    Uniform(Binding),
    /// A struct, which is the type of no member. Its last member may be an
    /// array with no length. Several at one binding are views of one buffer, and have one access.
    /// It may be an array of such buffers too.
    Storage(Binding, Access),
    /// A sampler or a texture, whose access is `Read`, or a storage image; or an array of one
    /// of those, which may have no length.
    Handle(Binding, Access),
    /// A struct. A module has at most one.
    Push,
    /// A scalar that is only loaded, whose value a pipeline may set by its id.
    Specialization { id: u32, default: Id<Constant> },
    /// Starts at zero in each workgroup, or else with no value.
    Workgroup { zeroed: bool },
    /// Belongs to one invocation, and starts with this value.
    Private(Id<Constant>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The descriptor set.
    pub group: u32,
    pub number: u32,
}

impl Binding {
    /// Stands for the push constants, where resources are found by their bindings.
    pub const PUSH: Self = Self { group: u32::MAX, number: 0 };
    /// Stands likewise for the memory that addresses reach.
    pub const MEMORY: Self = Self { group: u32::MAX, number: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interface {
    pub slot: Slot,
    /// Other than `Smooth` and `Center` only on a fragment stage's input at a location, which is
    /// `Flat` if it holds integers or doubles. Vulkan takes both from the fragment stage.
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

    /// That of a value for a whole primitive of a mesh.
    pub fn of_primitive(slot: Slot) -> Self {
        Self { per_primitive: true, ..Self::at(slot) }
    }
}

/// Names an input or an output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// One of the user's.
    Location(u32),
    /// One of the pipeline's.
    BuiltIn(BuiltIn),
}

keywords! {
    /// An input or an output that the pipeline gives a meaning.
    #[non_exhaustive]
    enum BuiltIn {
        /// A `:vec4`, or an array of one for each vertex.
        Position "position",
        /// A `:uint`, as are the next three.
        VertexIndex "vertex-index",
        InstanceIndex "instance-index",
        InvocationId "invocation-id",
        /// An input; and an output of a geometry or a mesh stage, which passes it on.
        PrimitiveId "primitive-id",
        /// A `:vec3`.
        TessellationCoord "tessellation-coord",
        /// An output of the whole patch: an `(:array :float 4)`.
        TessellationLevelOuter "tessellation-level-outer",
        /// An output of the whole patch: an `(:array :float 2)`.
        TessellationLevelInner "tessellation-level-inner",
        /// A `:vec4`.
        FragmentCoord "fragment-coord",
        /// A `:bool`, as is the next.
        FrontFacing "front-facing-p",
        HelperInvocation "helper-invocation-p",
        /// A `:vec2`.
        PointCoord "point-coord",
        /// A `:uint`.
        SampleIndex "sample-index",
        /// A `:vec2`.
        SamplePosition "sample-position",
        /// A `:uvec3`, as are the next three.
        GlobalInvocationId "global-invocation-id",
        LocalInvocationId "local-invocation-id",
        WorkgroupId "workgroup-id",
        WorkgroupCount "workgroup-count",
        /// A `:uint`.
        LocalInvocationIndex "local-invocation-index",
        /// A `:uint`, as is the next.
        SubgroupSize "subgroup-size",
        SubgroupInvocationId "subgroup-invocation-id",
        /// A `:uint`: the number of the invocation's subgroup in its workgroup.
        SubgroupId "subgroup-id",
        /// A `:uint`: how many subgroups the workgroup has.
        SubgroupCount "subgroup-count",
        /// An output: a `:float`, as is the next.
        FragmentDepth "fragment-depth",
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
        /// A `:uint`, as are the next two.
        ViewIndex "view-index",
        DrawIndex "draw-index",
        BaseInstance "base-instance",
        /// An `:int`.
        BaseVertex "base-vertex",
        /// A `:vec3`.
        BarycentricCoord "barycentric-coord",
        /// A `:uint`: four times the logarithm of the fragment's width in pixels, plus that of its height.
        ShadingRate "shading-rate",
        /// An output: a `:uint` like the last.
        PrimitiveShadingRate "primitive-shading-rate",
        /// An output: a `:uint`.
        ViewportIndex "viewport-index",
        /// An output: an array of `:float` values, of which it and `ClipDistance` have at most eight together.
        CullDistance "cull-distance",
        /// A `:uvec3`: the position of the ray generation shader's invocation in the launch.
        LaunchId "launch-id",
        /// A `:uvec3`: how many invocations were launched along each axis.
        LaunchSize "launch-size",
        /// A `:vec3`: where the stage's ray starts, in the world.
        RayOrigin "current-ray-origin",
        /// A `:vec3`: the direction of that ray, in the world.
        RayDirection "current-ray-direction",
        /// A `:vec3`: where that ray starts, in the space of the instance that it has reached.
        ObjectRayOrigin "current-object-ray-origin",
        /// A `:vec3`: the direction of that ray, in the same space.
        ObjectRayDirection "current-object-ray-direction",
    }
}

impl BuiltIn {
    /// Whether a mesh stage gives it for each primitive, and not for each vertex.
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
    /// A buffer gets the layout that is usual for its role.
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

    /// Whether it is an array of uniform buffers or of storage buffers, whose first index chooses one.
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
