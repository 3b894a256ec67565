//! The stages of a pipeline, and the APIs that programs are compiled for.

use crate::{Access, Feature};

keywords! {
    /// A stage of a pipeline. Stages sort in the order that they run.
    #[non_exhaustive]
    pub enum Stage {
        Vertex = "vertex",
        TessellationControl = "tessellation-control",
        TessellationEvaluation = "tessellation-evaluation",
        Geometry = "geometry",
        Task = "task",
        Mesh = "mesh",
        Fragment = "fragment",
        Compute = "compute",
        RayGeneration = "ray-generation",
        Miss = "miss",
        ClosestHit = "closest-hit",
        AnyHit = "any-hit",
        Intersection = "intersection",
        Callable = "callable",
    }
}

/// What the compiler and its hosts need to know of a stage.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct StageFacts {
    /// The file extension for the stage's code.
    pub extension: &'static str,
    /// The number of its `ExecutionModel` in SPIR-V.
    pub execution_model: u32,
    /// Its bit of `VkShaderStageFlags`.
    pub vulkan_flag: u32,
    /// The number of the SPIR-V capability that it declares, where several allow its execution model.
    pub capability: Option<u32>,
    /// The device feature that it needs, apart from those of its capabilities.
    pub feature: Option<Feature>,
    /// Whether it has options that no other stage has, and so a variant of its own in the IR's `Execution`.
    pub has_own_options: bool,
    /// Whether the values of its shader's body are its outputs.
    pub has_results: bool,
    /// Whether any invocation may set the outputs of any vertex or primitive, by its index.
    pub sets_outputs_by_index: bool,
    /// The name of its function in WGSL, if WGSL has the stage.
    pub wgsl_entry: Option<&'static str>,
    /// The feature that a device needs for the stage to write to a buffer or an image.
    pub stores: Option<Feature>,
    /// Whether its invocations form workgroups, which share variables.
    pub has_workgroup: bool,
    /// Whether it has inputs and outputs at locations.
    pub has_locations: bool,
    /// Whether each input is an array with one value per vertex.
    pub takes_arrays: bool,
    /// Whether each output is an array with one value per vertex.
    pub gives_arrays: bool,
    /// Whether the stage may be the last before the rasterizer, and so output the positions.
    pub places_vertices: bool,
    /// Whether it may use subgroup operations.
    pub has_subgroups: bool,
    /// The property that a device needs for the stage to use subgroup operations.
    pub subgroup_property: Option<Feature>,
    /// The stage's access to the payload that a task shader passes to its meshes, if it has any access.
    pub task_payload: Option<Access>,
    /// Whether this stage must output the primitive id for a later fragment shader to read it.
    pub relays_primitive_id: bool,
    /// Whether the stage comes from a Vulkan extension. If so, it needs SPIR-V 1.4 or later, OpenGL lacks it, and a
    /// layout may name it only on a device that supports it.
    pub is_extension: bool,
    /// Whether no other stage may be in its program.
    pub is_solitary: bool,
    /// The stages that its program must have too.
    pub needs: &'static [Stage],
    /// Whether it belongs to a ray pipeline, which may have several shaders of one stage.
    pub is_of_rays: bool,
    /// The stages that its program must not have.
    pub excludes: &'static [Stage],
}

impl Stage {
    /// The table of stages.
    #[doc(hidden)]
    #[inline]
    pub const fn facts(self) -> &'static StageFacts {
        const RAY_TRACING: u32 = 4479;
        const MESH_SHADING: u32 = 5283;
        const VERTEX: StageFacts = StageFacts {
            extension: "vert",
            execution_model: 0,
            vulkan_flag: 0x1,
            capability: None,
            feature: None,
            has_own_options: false,
            has_results: true,
            sets_outputs_by_index: false,
            wgsl_entry: Some("vertex_main"),
            stores: Some(Feature::VertexStores),
            has_workgroup: false,
            has_locations: true,
            takes_arrays: false,
            gives_arrays: false,
            places_vertices: true,
            has_subgroups: false,
            subgroup_property: None,
            task_payload: None,
            relays_primitive_id: false,
            is_extension: false,
            is_solitary: false,
            needs: &[],
            is_of_rays: false,
            excludes: &[],
        };
        const COMPUTE: StageFacts = StageFacts {
            extension: "comp",
            execution_model: 5,
            vulkan_flag: 0x20,
            has_results: false,
            wgsl_entry: Some("compute_main"),
            stores: None,
            has_workgroup: true,
            has_locations: false,
            places_vertices: false,
            has_subgroups: true,
            is_solitary: true,
            ..VERTEX
        };
        const MISS: StageFacts = StageFacts {
            extension: "rmiss",
            execution_model: 5317,
            vulkan_flag: 0x800,
            capability: Some(RAY_TRACING),
            has_results: false,
            wgsl_entry: Some("miss_main"),
            stores: None,
            has_locations: false,
            places_vertices: false,
            is_extension: true,
            is_of_rays: true,
            needs: &[Stage::RayGeneration],
            ..VERTEX
        };
        match self {
            Self::Vertex => &VERTEX,
            Self::TessellationControl => &StageFacts {
                extension: "tesc",
                execution_model: 1,
                vulkan_flag: 0x2,
                has_own_options: true,
                wgsl_entry: None,
                takes_arrays: true,
                gives_arrays: true,
                places_vertices: false,
                needs: &[Self::TessellationEvaluation, Self::Vertex],
                ..VERTEX
            },
            Self::TessellationEvaluation => &StageFacts {
                extension: "tese",
                execution_model: 2,
                vulkan_flag: 0x4,
                has_own_options: true,
                wgsl_entry: None,
                takes_arrays: true,
                needs: &[Self::TessellationControl],
                ..VERTEX
            },
            Self::Geometry => &StageFacts {
                extension: "geom",
                execution_model: 3,
                vulkan_flag: 0x8,
                has_own_options: true,
                has_results: false,
                wgsl_entry: None,
                takes_arrays: true,
                relays_primitive_id: true,
                needs: &[Self::Vertex],
                ..VERTEX
            },
            Self::Task => &StageFacts {
                extension: "task",
                execution_model: 5364,
                vulkan_flag: 0x40,
                capability: Some(MESH_SHADING),
                feature: Some(Feature::TaskShaders),
                wgsl_entry: Some("task_main"),
                subgroup_property: Some(Feature::TaskSubgroups),
                task_payload: Some(Access::ReadWrite),
                is_extension: true,
                is_solitary: false,
                needs: &[Self::Mesh],
                ..COMPUTE
            },
            Self::Mesh => &StageFacts {
                extension: "mesh",
                execution_model: 5365,
                vulkan_flag: 0x80,
                capability: Some(MESH_SHADING),
                has_own_options: true,
                sets_outputs_by_index: true,
                wgsl_entry: Some("mesh_main"),
                has_locations: true,
                gives_arrays: true,
                places_vertices: true,
                subgroup_property: Some(Feature::MeshSubgroups),
                task_payload: Some(Access::Read),
                relays_primitive_id: true,
                is_extension: true,
                is_solitary: false,
                excludes: &[Self::Vertex],
                ..COMPUTE
            },
            Self::Fragment => &StageFacts {
                extension: "frag",
                execution_model: 4,
                vulkan_flag: 0x10,
                wgsl_entry: Some("fragment_main"),
                stores: Some(Feature::FragmentStores),
                places_vertices: false,
                has_subgroups: true,
                subgroup_property: Some(Feature::FragmentSubgroups),
                ..VERTEX
            },
            Self::Compute => &COMPUTE,
            Self::RayGeneration => &StageFacts {
                extension: "rgen",
                execution_model: 5313,
                vulkan_flag: 0x100,
                wgsl_entry: Some("ray_generation_main"),
                needs: &[],
                excludes: &[Self::Vertex, Self::Mesh, Self::Fragment],
                ..MISS
            },
            Self::Miss => &MISS,
            Self::ClosestHit => &StageFacts {
                extension: "rchit",
                execution_model: 5316,
                vulkan_flag: 0x400,
                wgsl_entry: Some("closest_hit_main"),
                ..MISS
            },
            Self::AnyHit => &StageFacts {
                extension: "rahit",
                execution_model: 5315,
                vulkan_flag: 0x200,
                wgsl_entry: Some("any_hit_main"),
                ..MISS
            },
            Self::Intersection => &StageFacts {
                extension: "rint",
                execution_model: 5314,
                vulkan_flag: 0x1000,
                wgsl_entry: None,
                ..MISS
            },
            Self::Callable => &StageFacts {
                extension: "rcall",
                execution_model: 5318,
                vulkan_flag: 0x2000,
                wgsl_entry: None,
                ..MISS
            },
        }
    }
}

keywords! {
    /// The API that a program's code is for.
    #[non_exhaustive]
    pub enum Target {
        /// SPIR-V, for the Vulkan that a [`VulkanVersion`](crate::VulkanVersion) names.
        Vulkan = "vulkan",
        /// GLSL 4.50 for OpenGL 4.5.
        OpenGl = "opengl",
        /// WGSL for wgpu.
        WebGpu = "webgpu",
    }
}

/// A set of stages.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stages(u16);

impl Stages {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// This set with `stage` added.
    #[must_use]
    pub const fn with(self, stage: Stage) -> Self {
        Self(self.0 | 1 << stage as u16)
    }

    /// The stages of either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The stages that are in both sets.
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether `stage` is in the set.
    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
    }

    /// Whether the set has every stage that needs no extension. That is the case for a member of a `define-group`,
    /// unless its `:stages` option restricts it.
    #[doc(hidden)]
    pub fn is_unrestricted(self) -> bool {
        Stage::ALL.iter().all(|stage| stage.facts().is_extension || self.contains(*stage))
    }

    /// The stages, in the order that they run.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |stage| self.contains(*stage))
    }
}

impl From<Stage> for Stages {
    fn from(stage: Stage) -> Self {
        Self::NONE.with(stage)
    }
}

impl FromIterator<Stage> for Stages {
    fn from_iter<I: IntoIterator<Item = Stage>>(stages: I) -> Self {
        stages.into_iter().fold(Self::NONE, Self::with)
    }
}

impl core::fmt::Debug for Stages {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}
