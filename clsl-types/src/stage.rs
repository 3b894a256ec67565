//! The stages of a pipeline, and the APIs that programs are compiled for.

keywords! {
    /// A stage of a pipeline. Stages sort in the order that they run.
    #[non_exhaustive]
    pub enum Stage {
        Vertex = "vertex",
        TessellationControl = "tessellation-control",
        TessellationEvaluation = "tessellation-evaluation",
        Geometry = "geometry",
        Fragment = "fragment",
        Compute = "compute",
    }
}

keywords! {
    /// The API that a program's code is for.
    #[non_exhaustive]
    pub enum Target {
        /// SPIR-V 1.6 for Vulkan 1.4.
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

    /// This set and `stage`.
    #[must_use]
    pub const fn with(self, stage: Stage) -> Self {
        Self(self.0 | 1 << stage as u16)
    }

    /// The stages of either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `stage` is in the set.
    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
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
