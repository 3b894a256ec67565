//! The sets of stages that operations and built-ins belong to.

use clsl_types::{Stage, Stages};

/// The stages of whose row in the table of stages a condition is true.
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
/// Those that know which view of a multiview pass they draw. A mesh stage does not, since Vulkan leaves it
/// undefined if its primitives depend on that.
pub const VIEWING: Stages = VERTEX.union(CONTROL).union(EVALUATION).union(GEOMETRY).union(FRAGMENT);
/// Those that a draw may start with.
pub const FIRST: Stages = VERTEX.union(TASK).union(MESH);
/// Those that may give a primitive its shading rate.
pub const RATING: Stages = VERTEX.union(GEOMETRY).union(MESH);
/// Those that may come last before the rasterizer.
pub const PLACING: Stages = stages_where!(|facts| facts.places_vertices);

pub const RAYS: Stages = stages_where!(|facts| facts.is_of_rays);
pub const ANY_HIT: Stages = Stages::NONE.with(Stage::AnyHit);
pub const INTERSECTION: Stages = Stages::NONE.with(Stage::Intersection);
/// Those that run for a hit, or for what may be one.
pub const HITS: Stages = ANY_HIT.with(Stage::ClosestHit).with(Stage::Intersection);
/// Those that run for a ray.
pub const ON_A_RAY: Stages = HITS.with(Stage::Miss);
/// Those that may trace a ray.
pub const TRACING: Stages =
    Stages::NONE.with(Stage::RayGeneration).with(Stage::ClosestHit).with(Stage::Miss);
/// Those that may call a shader.
pub const CALLING: Stages = TRACING.with(Stage::Callable);
/// Those that a trace or a call hands its payload to.
pub const RECEIVING: Stages =
    ANY_HIT.with(Stage::ClosestHit).with(Stage::Miss).with(Stage::Callable);
