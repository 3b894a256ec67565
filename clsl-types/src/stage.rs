//! The stages of a pipeline, and the APIs that programs are compiled for.

keywords! {
    /// A stage of a pipeline. Stages sort in the order that they run.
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
    }
}
