//! A module's entry point, and the options of its stage.

use clsl_base::Id;
use clsl_types::{MeshOutput, Stage};

use super::{Function, Global};
use crate::types::keywords;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntryPoint {
    /// The entry point's function, which has no parameters and no result.
    pub function: Id<Function>,
    pub execution: Execution,
    /// For each axis, the `:uint` specialization constant that replaces the fixed workgroup size, if there is one.
    pub specialized_size: [Option<Id<Global>>; 3],
    /// The float types that the GPU must round to the nearest value.
    pub round_to_nearest: FloatKinds,
    /// The floats whose signed zeros, infinities and NaNs the GPU must keep.
    pub preserve_specials: FloatKinds,
}

/// What a stage promises of its outputs, or asks of the pipeline for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    /// For a fragment stage, whether depth and stencil are tested before the stage runs.
    pub early_tests: bool,
    /// For a fragment stage that writes its depth, how the written depth relates to the original.
    pub depth: Depth,
    /// For a fragment stage, whether its outputs at locations 0 and 1 are the two blend sources of the first target.
    pub dual_source: bool,
    /// For a vertex stage, whether the same code and inputs must give the same position in every program.
    pub invariant: bool,
    /// For a compute stage, the required subgroup size. All of its subgroups are then full.
    pub subgroup_size: Option<u32>,
}

/// The most invocations that Vulkan lets a subgroup have.
pub const LARGEST_SUBGROUP: u32 = 128;

keywords! {
    /// How the depth that a fragment stage writes compares with the fragment's original depth.
    #[derive(Default)]
    enum Depth { #[default] Any "any", Greater "greater", Less "less" }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatKinds {
    pub float: bool,
    pub double: bool,
}

/// A stage with its options.
///
/// Most stages have no variant here, since their row in the table of stages says all that the compiler needs.
/// Code that serves every stage reads that row and the methods below, and does not match on the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Execution {
    /// A stage with no options.
    Plain(Stage),
    /// A stage whose only option is the size of its workgroups.
    Workgroups(Stage, [u32; 3]),
    TessellationControl {
        output_vertices: u32,
    },
    TessellationEvaluation {
        domain: Domain,
        spacing: Spacing,
        winding: Winding,
        point_mode: bool,
    },
    Geometry {
        input: InputPrimitive,
        output: OutputPrimitive,
        max_vertices: u32,
        invocations: u32,
    },
    Mesh {
        workgroup_size: [u32; 3],
        output: MeshOutput,
        max_vertices: u32,
        max_primitives: u32,
    },
}

impl Execution {
    pub const VERTEX: Self = Self::Plain(Stage::Vertex);
    pub const FRAGMENT: Self = Self::Plain(Stage::Fragment);

    pub fn stage(self) -> Stage {
        match self {
            Self::Plain(stage) | Self::Workgroups(stage, _) => stage,
            Self::TessellationControl { .. } => Stage::TessellationControl,
            Self::TessellationEvaluation { .. } => Stage::TessellationEvaluation,
            Self::Geometry { .. } => Stage::Geometry,
            Self::Mesh { .. } => Stage::Mesh,
        }
    }

    /// Whether it has the options that its stage's row asks for.
    pub fn is_complete(self) -> bool {
        let facts = self.stage().facts();
        let is_common = matches!(self, Self::Plain(_) | Self::Workgroups(..));
        is_common != facts.has_own_options && self.workgroup_size().is_some() == facts.has_workgroup
    }

    /// The number of invocations along each axis of a workgroup, if the stage has workgroups.
    pub fn workgroup_size(self) -> Option<[u32; 3]> {
        match self {
            Self::Workgroups(_, size) | Self::Mesh { workgroup_size: size, .. } => Some(size),
            Self::Plain(_)
            | Self::TessellationControl { .. }
            | Self::TessellationEvaluation { .. }
            | Self::Geometry { .. } => None,
        }
    }

    /// The most vertices that the stage gives at once, if it gives several.
    pub fn output_vertices(self) -> Option<u32> {
        match self {
            Self::TessellationControl { output_vertices: count }
            | Self::Geometry { max_vertices: count, .. }
            | Self::Mesh { max_vertices: count, .. } => Some(count),
            Self::Plain(_) | Self::Workgroups(..) | Self::TessellationEvaluation { .. } => None,
        }
    }

    /// The kind and the greatest number of the stage's primitives, if it has outputs for each of them.
    pub fn output_primitives(self) -> Option<(MeshOutput, u32)> {
        let Self::Mesh { output, max_primitives, .. } = self else { return None };
        Some((output, max_primitives))
    }

    /// How many times a geometry stage runs for each primitive.
    pub fn invocations(self) -> Option<u32> {
        let Self::Geometry { invocations, .. } = self else { return None };
        Some(invocations)
    }
}

keywords! {
    /// What a tessellator divides.
    enum Domain { Triangles "triangles", Quads "quads", Isolines "isolines" }
}

keywords! {
    /// How a tessellator spaces the parts of an edge.
    enum Spacing { Equal "equal", FractionalEven "fractional-even", FractionalOdd "fractional-odd" }
}

keywords! {
    /// The winding order in the tessellation domain, whose origin is at the top left, as in Vulkan.
    enum Winding { CounterClockwise "counter-clockwise", Clockwise "clockwise" }
}

keywords! {
    /// What a geometry stage takes.
    enum InputPrimitive {
        Points "points", Lines "lines", LinesAdjacency "lines-adjacency", Triangles "triangles",
        TrianglesAdjacency "triangles-adjacency",
    }
}

impl InputPrimitive {
    pub fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesAdjacency => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}

keywords! {
    /// What a geometry stage makes.
    enum OutputPrimitive { Points "points", LineStrip "line-strip", TriangleStrip "triangle-strip" }
}
