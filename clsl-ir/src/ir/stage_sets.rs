//! The sets of stages that operations and built-ins belong to.

use clsl_types::{Stage, Stages};

/// The set of the stages whose row in the table of stages satisfies a condition.
macro_rules! stages_where {
    (|$facts:pat_param| $holds:expr) => {{
        let (mut stages, mut index) = (Stages::NONE, 0);
        while index < Stage::ALL.len() {
            let $facts = Stage::ALL[index].facts();
            if $holds {
                stages = stages.with(Stage::ALL[index]);
            }
            index += 1;
        }
        stages
    }};
}

pub const ALL: Stages = stages_where!(|_| true);
pub const VERTEX: Stages = Stages::NONE.with(Stage::Vertex);
pub const CONTROL: Stages = Stages::NONE.with(Stage::TessellationControl);
pub const EVALUATION: Stages = Stages::NONE.with(Stage::TessellationEvaluation);
pub const GEOMETRY: Stages = Stages::NONE.with(Stage::Geometry);
pub const TASK: Stages = Stages::NONE.with(Stage::Task);
pub const MESH: Stages = Stages::NONE.with(Stage::Mesh);
pub const FRAGMENT: Stages = Stages::NONE.with(Stage::Fragment);
pub const COMPUTE: Stages = Stages::NONE.with(Stage::Compute);
pub const WORKGROUPS: Stages = stages_where!(|facts| facts.has_workgroup);
pub const SUBGROUPS: Stages = stages_where!(|facts| facts.has_subgroups);
/// The stages that know which view of a multiview pass they draw. The mesh stage is excluded, since Vulkan leaves the
/// result undefined if its primitives depend on the view.
pub const VIEWING: Stages = VERTEX.union(CONTROL).union(EVALUATION).union(GEOMETRY).union(FRAGMENT);
/// The stages that a draw may start with.
pub const FIRST: Stages = VERTEX.union(TASK).union(MESH);
/// The stages that may give a primitive its shading rate.
pub const RATING: Stages = VERTEX.union(GEOMETRY).union(MESH);
/// The stages that may come last before the rasterizer.
pub const PLACING: Stages = stages_where!(|facts| facts.places_vertices);

pub const RAYS: Stages = stages_where!(|facts| facts.is_of_rays);
pub const ANY_HIT: Stages = Stages::NONE.with(Stage::AnyHit);
pub const INTERSECTION: Stages = Stages::NONE.with(Stage::Intersection);
/// The stages that run for a hit, or for a candidate hit.
pub const HITS: Stages = ANY_HIT.with(Stage::ClosestHit).with(Stage::Intersection);
/// The stages that run for a ray.
pub const ON_A_RAY: Stages = HITS.with(Stage::Miss);
/// The stages that may trace a ray.
pub const TRACING: Stages =
    Stages::NONE.with(Stage::RayGeneration).with(Stage::ClosestHit).with(Stage::Miss);
/// The stages that may call a shader.
pub const CALLING: Stages = TRACING.with(Stage::Callable);
/// The stages that receive a payload from a trace or a call.
pub const RECEIVING: Stages =
    ANY_HIT.with(Stage::ClosestHit).with(Stage::Miss).with(Stage::Callable);
