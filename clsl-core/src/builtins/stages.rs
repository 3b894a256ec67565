//! What belongs to some stages only: inputs, derivatives, vertices, barriers and atomics.

use clsl_ir::ir::outputs::CLIP_DISTANCES;
use clsl_ir::ir::{BuiltIn, Op, stage_sets};
use clsl_types::Stages;

use super::Lowering::Op as By;
use super::intrinsic::{Action, Gives, Memory, Parameter, Passing, Takes, Width};
use super::signature::Pattern::T;
use super::signature::{NO_T, SHORT_FLOATS, over};
use super::{Advice, Row};
use crate::types::Type;

pub(super) const fn input(
    usage: &'static str,
    built_in: BuiltIn,
    ty: Type,
    stages: Stages,
    documentation: &'static str,
) -> Row {
    Row::intrinsic(usage, documentation, &[], Gives::Is(ty), Action::Input(built_in))
        .only_in(stages)
}

const fn atomic(
    usage: &'static str,
    op: Op,
    parameters: &'static [Parameter],
    documentation: &'static str,
) -> Row {
    Row::intrinsic(usage, documentation, parameters, Gives::T, Action::OnPlace(op))
}

macro_rules! derivative {
    ($usage:literal, $op:ident, $documentation:literal) => {
        Row::function($usage, $documentation, &[over(SHORT_FLOATS, &[T], &[T], By(Op::$op))])
            .widens()
    };
}

macro_rules! statement {
    ($usage:literal, $op:ident, $documentation:literal) => {
        Row::function($usage, $documentation, &[over(NO_T, &[], &[], By(Op::$op))])
    };
}

/// The stages that take all the vertices of a patch or a primitive.
const HAS_VERTICES: Stages =
    stage_sets::CONTROL.union(stage_sets::EVALUATION).union(stage_sets::GEOMETRY);
const HAS_PRIMITIVES: Stages = HAS_VERTICES.union(stage_sets::FRAGMENT);

const INDEX: Parameter = Parameter::new("an index", Takes::Index);
const INPUT: Parameter = Parameter::new("the input", Takes::Place(Memory::Input));
const ATOMIC: Parameter = Parameter::new("the place", Takes::Place(Memory::Atomic));
const OPERAND: Parameter = Parameter::new("an atomic's operand", Takes::T);
const DELTA: Parameter = OPERAND.passed(Passing::Defaulted(1));
const VALUES: Parameter = Parameter::new("a value", Takes::Values).passed(Passing::Rest);

const WHOLE_WORKGROUP: Advice = Advice {
    wrong_stage: None,
    divergent: Some((
        "some invocations of a workgroup may not reach this `barrier`",
        "move it out of the branch or the loop, or decide on a value that the whole workgroup shares",
    )),
};

const SAME_PLACE: Advice = Advice {
    wrong_stage: None,
    divergent: Some((
        "some invocations of a workgroup may not reach this `workgroup-uniform`, or may name another place",
        "move it out of the branch or the loop, and index with values that the whole workgroup shares",
    )),
};

pub(super) const ROWS: &[Row] = &[
    input("(vertex-index)", BuiltIn::VertexIndex, Type::UINT, stage_sets::VERTEX, "The number of the vertex.")
        .shown("(define-shader whole-screen :vertex ()\n  (let ((i (vertex-index)))\n    (vec4 (if (= i 1) 3.0 -1) (if (= i 2) 3.0 -1) 0 1)))"),
    input("(instance-index)", BuiltIn::InstanceIndex, Type::UINT, stage_sets::VERTEX, "The number of the instance, counted from the draw's first instance."),
    input("(base-vertex)", BuiltIn::BaseVertex, Type::INT, stage_sets::VERTEX, "The draw's first vertex, or what an indexed draw adds to \
        each index. In OpenGL it is 0 in a draw with no indices."),
    input("(base-instance)", BuiltIn::BaseInstance, Type::UINT, stage_sets::VERTEX, "The draw's first instance."),
    input("(draw-index)", BuiltIn::DrawIndex, Type::UINT, stage_sets::FIRST, "The number of the draw among those of one command, which is 0 \
        in a single draw. A mesh shader has it only if its program has no task shader."),
    input("(view-index)", BuiltIn::ViewIndex, Type::UINT, stage_sets::VIEWING, "The number of the view in a multiview pass, and 0 in any other."),
    input("(invocation-id)", BuiltIn::InvocationId, Type::UINT, stage_sets::CONTROL.union(stage_sets::GEOMETRY), "The number of \
        the vertex that a tessellation control shader makes, or of a geometry shader's run for its primitive."),
    input("(primitive-id)", BuiltIn::PrimitiveId, Type::UINT, HAS_PRIMITIVES, "The number of the patch or the primitive, which after a mesh shader is its index in its mesh. \
        In a fragment shader it needs the device feature of geometry shaders."),
    input("(tessellation-coord)", BuiltIn::TessellationCoord, Type::VEC3, stage_sets::EVALUATION, "Where in its domain the tessellator put the vertex."),
    Row::intrinsic("(input-position index)",
        "The position, a `:vec4`, that the stage before gave a vertex of the patch or the primitive.",
        &[INDEX],
        Gives::Is(Type::VEC4), Action::InputPosition).only_in(HAS_VERTICES),
    Row::intrinsic("(set-tessellation-levels outer inner)",
        "Says how finely the patch is divided: a `:vec4` and a `:vec2`, or shorter vectors or scalars of just the \
         levels that the domain uses. Every invocation of the patch must set the same. Levels left unset are 0.",
        &[Parameter::new("the levels", Takes::FloatsUpTo(4)), Parameter::new("the levels", Takes::FloatsUpTo(2)).passed(Passing::Optional)],
        Gives::Nothing, Action::SetTessellationLevels).only_in(stage_sets::CONTROL),
    Row::intrinsic("(emit-vertex position value ...)",
        "Emits a vertex from a geometry shader, with the values that the fragment shader takes. One past `:max-vertices` is not emitted.",
        &[Parameter::new("the position", Takes::Is(Type::VEC4)), VALUES],
        Gives::Nothing, Action::EmitVertex).only_in(stage_sets::GEOMETRY)
        .shown("(define-shader corners (:geometry :input :triangles :output :points :max-vertices 3) ()\n  (dotimes (i 3)\n    (emit-vertex (input-position i) (float i))))"),
    statement!("(end-primitive)", EndPrimitive, "Ends the strip that a geometry shader is emitting."),
    Row::intrinsic("(point-size)",
        "The place of the point's width in pixels, a `:float` that starts as 1. Like `clip-distance` and `layer`, it \
         counts in the last stage before the fragment shader, and keeps its value past `emit-vertex`.",
        &[], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::PointSize, None)).only_in(stage_sets::PLACING)
        .shown("(define-shader dots :vertex ((at :vec2))\n  (setf (point-size) 4)\n  (vec4 at 0 1))"),
    Row::intrinsic("(clip-distance index)",
        "The place of one of eight `:float` values, which start as 0. A primitive is cut away where any of them, interpolated, is negative.",
        &[INDEX], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::ClipDistance, Some(CLIP_DISTANCES))).only_in(stage_sets::PLACING)
        .shown("(define-shader above-water :vertex ((at :vec3))\n  (setf (clip-distance 0) (y at))\n  (vec4 at 1))"),
    Row::intrinsic("(cull-distance index)",
        "The place of one of eight `:float` values, which start as 0. A primitive is dropped if one of them is negative at all its \
        vertices. A shader has eight clip and cull distances in all, and a computed index takes all eight.",
        &[INDEX], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::CullDistance, Some(CLIP_DISTANCES))).only_in(stage_sets::PLACING),
    Row::intrinsic("(viewport-index)",
        "The place of the viewport that the primitive is drawn in, a `:uint` that starts as 0. Give all its vertices the same, and one that the pipeline has.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::ViewportIndex, None)).only_in(stage_sets::PLACING),
    Row::intrinsic("(primitive-shading-rate)",
        "The place of the rate that the primitive asks for, a `:uint` as `shading-rate` gives, which starts as 0. Its first vertex's \
        counts. An axis that asks for 8 pixels gets 4, and higher bits are dropped.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::PrimitiveShadingRate, None)).only_in(stage_sets::RATING)
        .shown("(define-shader coarse :vertex ((at :vec4))\n  (setf (primitive-shading-rate) 5)\n  at)"),
    Row::intrinsic("(layer)",
        "The place of the render targets' layer that the primitive is drawn into, a `:uint` that starts as 0. Give all its vertices the same, and one that the targets have.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::Layer, None)).only_in(stage_sets::PLACING),
    Row::intrinsic("(fragment-depth)",
        "The place of the depth that is tested and stored, a `:float` that starts as the z of `fragment-coord`, and is \
         clamped to 0 to 1 at the end. Under the stage's `:depth :greater` it ends no lower than that, and under \
         `:less` no higher.",
        &[], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::FragmentDepth, None)).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader dented (:fragment :depth :greater) ((dent :float))\n  (incf (fragment-depth) dent)\n  (vec4 1))"),
    Row::intrinsic("(sample-mask)",
        "The place of a `:uint` with a bit for each sample, which starts with all set. A sample whose bit ends clear is not drawn.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::SampleMask, Some(1))).only_in(stage_sets::FRAGMENT),
    input("(fragment-coord)", BuiltIn::FragmentCoord, Type::VEC4, stage_sets::FRAGMENT, "The fragment's x and y in pixels from the top left, its depth, and the reciprocal of its w."),
    input("(barycentric-coord)", BuiltIn::BarycentricCoord, Type::VEC3, stage_sets::FRAGMENT, "The weight of each of the primitive's \
        vertices at the fragment, with perspective."),
    input("(shading-rate)", BuiltIn::ShadingRate, Type::UINT, stage_sets::FRAGMENT, "How many pixels the fragment covers: 0 for one, plus \
        1 or 2 for a height of 2 or 4, plus 4 or 8 for such a width."),
    input("(front-facing-p)", BuiltIn::FrontFacing, Type::BOOL, stage_sets::FRAGMENT, "Whether the primitive faces the viewer."),
    input("(helper-invocation-p)", BuiltIn::HelperInvocation, Type::BOOL, stage_sets::FRAGMENT, "Whether the invocation runs only for its quad's derivatives, as one does after `discard`."),
    input("(point-coord)", BuiltIn::PointCoord, Type::VEC2, stage_sets::FRAGMENT, "Where the fragment is in its point, from 0 to 1."),
    input("(sample-index)", BuiltIn::SampleIndex, Type::UINT, stage_sets::FRAGMENT, "The number of the sample. A shader that reads it runs for each sample."),
    input("(sample-position)", BuiltIn::SamplePosition, Type::VEC2, stage_sets::FRAGMENT, "Where the sample is in its pixel, from 0 to 1. A shader that reads it runs for each sample."),
    Row::intrinsic("(discard)",
        "Makes the fragment draw nowhere and write nothing more. It goes on running, so derivatives stay defined. As a branch it fits any type.",
        &[],
        Gives::Nothing, Action::Discard).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader cut-out :fragment ((color :vec4))\n  (when (< (w color) 0.5)\n    (discard))\n  color)"),
    derivative!("(dfdx value)", Dfdx, "How the value changes from one pixel to the next on the right. Like every derivative, it needs uniform control flow.")
        .shown("(define-shader facets :fragment ((point :vec3))\n  (vec4 (normalize (cross (dfdy point) (dfdx point))) 1))"),
    derivative!("(dfdy value)", Dfdy, "How the value changes from one pixel to the next below."),
    derivative!("(fwidth value)", Fwidth, "The sum of the magnitudes of `dfdx` and `dfdy`."),
    derivative!("(dfdx-fine value)", DfdxFine, "`dfdx` along the fragment's own row of its quad."),
    derivative!("(dfdy-fine value)", DfdyFine, "`dfdy` along the fragment's own column of its quad."),
    derivative!("(fwidth-fine value)", FwidthFine, "`fwidth` of the fine derivatives."),
    derivative!("(dfdx-coarse value)", DfdxCoarse, "`dfdx`, which may be one for the whole quad."),
    derivative!("(dfdy-coarse value)", DfdyCoarse, "`dfdy`, which may be one for the whole quad."),
    derivative!("(fwidth-coarse value)", FwidthCoarse, "`fwidth` of the coarse derivatives."),
    Row::intrinsic("(interpolate-at-centroid input)",
        "A fragment shader's input of floats, or a part of one at any indexes, interpolated at a point that both the pixel and the primitive cover.",
        &[INPUT],
        Gives::T, Action::Interpolate(Op::InterpolateAtCentroid)).only_in(stage_sets::FRAGMENT),
    Row::intrinsic("(interpolate-at-sample input sample)",
        "The input interpolated at the sample of that number.",
        &[INPUT, Parameter::new("the sample", Takes::Integers(Width::One))],
        Gives::T, Action::Interpolate(Op::InterpolateAtSample)).only_in(stage_sets::FRAGMENT),
    Row::intrinsic("(interpolate-at-offset input offset)",
        "The input interpolated at a `:vec2` offset, in pixels, from the pixel's centre.",
        &[INPUT, Parameter::new("the offset", Takes::Is(Type::VEC2))],
        Gives::T, Action::Interpolate(Op::InterpolateAtOffset)).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader nudged :fragment ((color :vec4))\n  (interpolate-at-offset color (vec2 0.25 0)))"),
    input("(global-invocation-id)", BuiltIn::GlobalInvocationId, Type::UVEC3, stage_sets::WORKGROUPS, "The invocation's position in the whole dispatch."),
    input("(local-invocation-id)", BuiltIn::LocalInvocationId, Type::UVEC3, stage_sets::WORKGROUPS, "The invocation's position in its workgroup."),
    input("(local-invocation-index)", BuiltIn::LocalInvocationIndex, Type::UINT, stage_sets::WORKGROUPS, "The invocation's number in its workgroup, x counting fastest."),
    input("(workgroup-id)", BuiltIn::WorkgroupId, Type::UVEC3, stage_sets::WORKGROUPS, "The workgroup's position in the dispatch."),
    input("(workgroup-count)", BuiltIn::WorkgroupCount, Type::UVEC3, stage_sets::WORKGROUPS, "How many workgroups were dispatched on each axis."),
    Row::intrinsic("(workgroup-size)",
        "The shader's `:workgroup-size`, a `:uvec3`.",
        &[],
        Gives::Is(Type::UVEC3), Action::WorkgroupSize).only_in(stage_sets::WORKGROUPS),
    statement!("(barrier)", Barrier, "Waits until the whole workgroup is here, so that each invocation sees what the \
        others wrote to shared variables and storage buffers. For storage images, put `memory-barrier-image` before it. \
        It needs uniform control flow.")
        .advice(&WHOLE_WORKGROUP)
        .shown("(define-shader reverse-numbers (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :uint \
            64) :storage :read-write))\n  (let* ((i (local-invocation-index))\n         (mine (aref numbers \
            i)))\n    (barrier)\n    (setf (aref numbers (- 63 i)) mine)))"),
    Row::intrinsic("(workgroup-uniform place)",
        "What a shared variable, or a part of one, holds, read between two barriers. The whole workgroup gets the same, \
         so a branch or a loop around a `barrier` may depend on it. It needs uniform control flow and uniform indexes.",
        &[Parameter::new("the place", Takes::Place(Memory::Shared))],
        Gives::T, Action::OnPlace(Op::WorkgroupUniformLoad)).only_in(stage_sets::WORKGROUPS).advice(&SAME_PLACE)
        .shown("(define-shader rounds (:compute :workgroup-size (64)) (&shared (most :uint))\n  (atomic-max most (local-invocation-index))\n  (dotimes (i (workgroup-uniform most))\n    (barrier)))"),
    statement!("(memory-barrier)", MemoryBarrier, "Orders the invocation's reads and writes of all memory, as every other invocation sees them. It waits for none."),
    statement!("(memory-barrier-buffer)", MemoryBarrierBuffer, "As `memory-barrier`, for storage buffers."),
    statement!("(memory-barrier-image)", MemoryBarrierImage, "As `memory-barrier`, for storage images."),
    statement!("(memory-barrier-shared)", MemoryBarrierShared, "As `memory-barrier`, for shared variables."),
    statement!("(group-memory-barrier)", GroupMemoryBarrier, "As `memory-barrier`, as the workgroup sees them."),
    atomic("(atomic-incf place [delta])", Op::AtomicAdd, &[ATOMIC, DELTA],
        "Adds `delta`, or 1, to an integer of 32 or 64 bits, or a `:float`, of a storage buffer or a shared variable in one step, and gives what it \
         held. Like every atomic it is relaxed; out of range it changes nothing and gives 0.")
        .shown("(define-shader tally (:compute :workgroup-size (64))\n    (&uniform (total :uint :storage :read-write))\n  (atomic-incf total))"),
    atomic("(atomic-decf place [delta])", Op::AtomicSubtract, &[ATOMIC, DELTA],
        "Takes `delta`, or 1, from the place in one step, and gives what it held."),
    atomic("(atomic-min place integer)", Op::AtomicMin, &[ATOMIC, OPERAND],
        "Stores the lesser of the two in one step, and gives what the place held."),
    atomic("(atomic-max place integer)", Op::AtomicMax, &[ATOMIC, OPERAND],
        "Stores the greater of the two in one step, and gives what the place held."),
    atomic("(atomic-logand place integer)", Op::AtomicAnd, &[ATOMIC, OPERAND],
        "Stores the `logand` of the two in one step, and gives what the place held."),
    atomic("(atomic-logior place integer)", Op::AtomicOr, &[ATOMIC, OPERAND],
        "Stores the `logior` of the two in one step, and gives what the place held."),
    atomic("(atomic-logxor place integer)", Op::AtomicXor, &[ATOMIC, OPERAND],
        "Stores the `logxor` of the two in one step, and gives what the place held."),
    atomic("(atomic-exchange place number)", Op::AtomicExchange, &[ATOMIC, OPERAND],
        "Stores the integer or the `:float`, and gives what the place held."),
    atomic("(compare-and-swap place old new)", Op::AtomicCompareExchange, &[ATOMIC, OPERAND, OPERAND],
        "Stores `new` if the place holds `old`, in one step, and gives what it held."),
    Row::intrinsic("(debug-format string value ...)",
        "With the option `debug`, prints through the validation layer's debug printf. Without it, it only evaluates its \
         arguments. Each `~a` stands for a scalar or a vector, `~%` for a new line and `~~` for a tilde. `t` and `nil` \
         print as 1 and 0, and a half or a double as a `:float`.",
        &[Parameter::new("the string", Takes::Text), VALUES],
        Gives::Nothing, Action::DebugFormat)
        .shown("(define-shader chatty (:compute :workgroup-size (1)) ()\n  (debug-format \"this is workgroup ~a\" (workgroup-id)))"),
];
