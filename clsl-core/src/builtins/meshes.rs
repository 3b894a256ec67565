//! The built-ins of task shaders and mesh shaders.

use clsl_ir::ir::stage_sets;

use super::intrinsic::{Action, Bound, Gives, MeshStep, Parameter, Passing, Takes};
use super::{Advice, Row};
use crate::types::Type;

const COUNT: Parameter = Parameter::new("a count", Takes::Index);
const INDEX: Parameter = Parameter::new("an index", Takes::Index);
const VALUES: Parameter = Parameter::new("a value", Takes::Values).passed(Passing::Rest);

const INDICES: Parameter = Parameter::new("the indices", Takes::Any(&CORNERS));

const CORNERS: Bound = Bound {
    holds: |ty| ty.columns() == 1 && ty.rows() <= 3 && ty.component().is_integer(),
    word: "integers",
    help: "give the numbers of its vertices: a `:uvec3` for a triangle, a `:uvec2` for a line, or a `:uint` for a point",
};

const SAME_LAUNCH: Advice = Advice {
    wrong_stage: None,
    divergent: Some((
        "some invocations of a workgroup may not reach this `launch-meshes`",
        "let the whole workgroup call it: move it out of the branch or the loop",
    )),
};

const SAME_SIZE: Advice = Advice {
    wrong_stage: None,
    divergent: Some((
        "some invocations of a workgroup may not reach this `set-mesh-size`",
        "let the whole workgroup call it: move it out of the branch or the loop",
    )),
};

pub(super) const ROWS: &[Row] = &[
    Row::intrinsic("(launch-meshes x [y [z]])",
        "Ends a task shader, and launches `x` by `y` by `z` workgroups of the mesh shader, like GLSL's \
         `EmitMeshTasksEXT`. Every invocation of the workgroup must call it, with the same counts. No workgroups are \
         launched if a count is above 65,535, if the total is above 4,194,304, or if the shader ends without calling \
         it.",
        &[COUNT, COUNT.passed(Passing::Defaulted(1)), COUNT.passed(Passing::Defaulted(1))],
        Gives::Nothing, Action::Mesh(MeshStep::Launch)).only_in(stage_sets::TASK).advice(&SAME_LAUNCH)
        .shown("(define-shader pick (:task :workgroup-size (32)) (&payload (chosen (:array :uint 32)))\n  \
                (setf (aref chosen (local-invocation-index)) (x (global-invocation-id)))\n  (launch-meshes 32))"),
    Row::intrinsic("(set-mesh-size vertices primitives)",
        "Sets the number of vertices and primitives in the workgroup's mesh, like GLSL's `SetMeshOutputsEXT`. The \
         limits are the stage's `:max-vertices` and `:max-primitives`. Every invocation of the workgroup must call \
         it once, with the same counts, before any vertex or primitive is set. Every vertex starts as all zeros, and \
         a primitive that is never set is not drawn.",
        &[COUNT, COUNT],
        Gives::Nothing, Action::Mesh(MeshStep::Size)).only_in(stage_sets::MESH).advice(&SAME_SIZE)
        .shown("(define-shader triangle (:mesh :workgroup-size (3) :output :triangles :max-vertices 3 :max-primitives 1) ()\n  \
                (set-mesh-size 3 1)\n  (let ((i (local-invocation-index)))\n    \
                (set-mesh-vertex i (vec4 (if (= i 1) 3.0 -1) (if (= i 2) 3.0 -1) 0 1)))\n  \
                (set-mesh-primitive 0 (uvec3 0 1 2)))"),
    Row::intrinsic("(set-mesh-vertex index position value ...)",
        "Sets one vertex of the mesh. The values after the position are the inputs of the fragment shader. The \
         vertex also gets the current values of `point-size`, `clip-distance` and `cull-distance`. If `index` is \
         beyond the mesh's size, the call does nothing.",
        &[INDEX, Parameter::new("the position", Takes::Is(Type::VEC4)), VALUES],
        Gives::Nothing, Action::Mesh(MeshStep::Vertex)).only_in(stage_sets::MESH),
    Row::intrinsic("(set-mesh-primitive index indices value ... [:cull test])",
        "Sets one primitive of the mesh. `indices` holds the indices of its vertices, and the values after it go to \
         the fragment shader's `:per-primitive` inputs. The primitive also gets the current values of `layer`, \
         `viewport-index` and `primitive-shading-rate`. It is not drawn if the `:cull` test is true, or if one of \
         its vertices is beyond the mesh's size. If `index` is beyond the mesh's size, the call does nothing.",
        &[INDEX, INDICES, VALUES],
        Gives::Nothing, Action::Mesh(MeshStep::Primitive)).only_in(stage_sets::MESH),
];
