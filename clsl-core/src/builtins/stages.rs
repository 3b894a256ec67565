//! What belongs to some stages only: inputs, derivatives, vertices, barriers and atomics.

use clsl_ir::ir::{BuiltIn, Op, Stages};

use super::Lowering::Op as By;
use super::signature::Pattern::T;
use super::signature::{NO_T, SINGLES, over};
use super::{Kind, Row, StageFunction};
use crate::types::Type;

pub(super) const fn input(
    usage: &'static str,
    built_in: BuiltIn,
    ty: Type,
    stages: Stages,
    documentation: &'static str,
) -> Row {
    stage(usage, StageFunction::Input(built_in, ty, stages), documentation)
}

const fn stage(usage: &'static str, function: StageFunction, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Stage(function))
}

const fn output(
    usage: &'static str,
    built_in: BuiltIn,
    stages: Stages,
    documentation: &'static str,
) -> Row {
    Row::new(usage, documentation, Kind::Output(built_in, stages))
}

const fn atomic(usage: &'static str, op: Op, documentation: &'static str) -> Row {
    let default = if matches!(op, Op::AtomicAdd | Op::AtomicSubtract) { Some(1) } else { None };
    Row::new(usage, documentation, Kind::Atomic(op, default))
}

macro_rules! derivative {
    ($usage:literal, $op:ident, $documentation:literal) => {
        Row::function($usage, $documentation, &[over(SINGLES, &[T], &[T], By(Op::$op))])
    };
}

macro_rules! statement {
    ($usage:literal, $op:ident, $documentation:literal) => {
        Row::function($usage, $documentation, &[over(NO_T, &[], &[], By(Op::$op))])
    };
}

const HAS_PRIMITIVES: Stages =
    Stages::CONTROL.or(Stages::EVALUATION).or(Stages::GEOMETRY).or(Stages::FRAGMENT);

pub(super) const ROWS: &[Row] = &[
    input("(vertex-index)", BuiltIn::VertexIndex, Type::UINT, Stages::VERTEX, "The number of the vertex.")
        .shown("(define-shader whole-screen :vertex ()\n  (let ((i (vertex-index)))\n    (vec4 (if (= i 1) 3.0 -1) (if (= i 2) 3.0 -1) 0 1)))"),
    input("(instance-index)", BuiltIn::InstanceIndex, Type::UINT, Stages::VERTEX, "The number of the instance, counted from the draw's first instance."),
    input("(invocation-id)", BuiltIn::InvocationId, Type::UINT, Stages::CONTROL.or(Stages::GEOMETRY), "The number of the vertex that a tessellation control shader makes, or of a geometry shader's run for its primitive."),
    input("(primitive-id)", BuiltIn::PrimitiveId, Type::UINT, HAS_PRIMITIVES, "The number of the patch or the primitive. In a fragment shader it needs the device feature of geometry shaders."),
    input("(tessellation-coord)", BuiltIn::TessellationCoord, Type::VEC3, Stages::EVALUATION, "Where in its domain the tessellator put the vertex."),
    stage("(input-position index)", StageFunction::InputPosition, "The position, a `:vec4`, that the stage before gave a vertex of the patch or the primitive."),
    stage("(set-tessellation-levels outer inner)", StageFunction::SetTessellationLevels,
        "Says how finely the patch is divided: a `:vec4` and a `:vec2`, or shorter vectors or scalars of just the levels that the domain uses. Every invocation of the patch must set the same. Levels left unset are 0."),
    stage("(emit-vertex position value ...)", StageFunction::EmitVertex, "Emits a vertex from a geometry shader, with the values that the fragment shader takes. One past `:max-vertices` is not emitted.")
        .shown("(define-shader corners (:geometry :input :triangles :output :points :max-vertices 3) ()\n  (dotimes (i 3)\n    (emit-vertex (input-position i) (float i))))"),
    statement!("(end-primitive)", EndPrimitive, "Ends the strip that a geometry shader is emitting."),
    output("(point-size)", BuiltIn::PointSize, Stages::PLACING, "The place of the point's width in pixels, a `:float` that starts as 1. Like `clip-distance` and `layer`, it counts in the last stage before the fragment shader, and keeps its value past `emit-vertex`.")
        .shown("(define-shader dots :vertex ((at :vec2))\n  (setf (point-size) 4)\n  (vec4 at 0 1))"),
    output("(clip-distance index)", BuiltIn::ClipDistance, Stages::PLACING, "The place of one of eight `:float` values, which start as 0. A primitive is cut away where any of them, interpolated, is negative.")
        .shown("(define-shader above-water :vertex ((at :vec3))\n  (setf (clip-distance 0) (y at))\n  (vec4 at 1))"),
    output("(layer)", BuiltIn::Layer, Stages::PLACING, "The place of the render targets' layer that the primitive is drawn into, a `:uint` that starts as 0. Give all its vertices the same, and one that the targets have."),
    output("(fragment-depth)", BuiltIn::FragmentDepth, Stages::FRAGMENT, "The place of the depth that is tested and stored, a `:float` that starts as the z of `fragment-coord`, and is clamped to 0 to 1 at the end. Under the stage's `:depth :greater` it ends no lower than that, and under `:less` no higher.")
        .shown("(define-shader dented (:fragment :depth :greater) ((dent :float))\n  (incf (fragment-depth) dent)\n  (vec4 1))"),
    output("(sample-mask)", BuiltIn::SampleMask, Stages::FRAGMENT, "The place of a `:uint` with a bit for each sample, which starts with all set. A sample whose bit ends clear is not drawn."),
    input("(fragment-coord)", BuiltIn::FragmentCoord, Type::VEC4, Stages::FRAGMENT, "The fragment's x and y in pixels from the top left, its depth, and the reciprocal of its w."),
    input("(front-facing-p)", BuiltIn::FrontFacing, Type::BOOL, Stages::FRAGMENT, "Whether the primitive faces the viewer."),
    input("(helper-invocation-p)", BuiltIn::HelperInvocation, Type::BOOL, Stages::FRAGMENT, "Whether the invocation runs only for its quad's derivatives, as one does after `discard`."),
    input("(point-coord)", BuiltIn::PointCoord, Type::VEC2, Stages::FRAGMENT, "Where the fragment is in its point, from 0 to 1."),
    input("(sample-index)", BuiltIn::SampleIndex, Type::UINT, Stages::FRAGMENT, "The number of the sample. A shader that reads it runs for each sample."),
    input("(sample-position)", BuiltIn::SamplePosition, Type::VEC2, Stages::FRAGMENT, "Where the sample is in its pixel, from 0 to 1. A shader that reads it runs for each sample."),
    stage("(discard)", StageFunction::Discard, "Makes the fragment draw nowhere and write nothing more. It goes on running, so derivatives stay defined. As a branch it fits any type.")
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
    stage("(interpolate-at-centroid input)", StageFunction::Interpolate(Op::InterpolateAtCentroid), "A fragment shader's input of floats, or a part of one at any indexes, interpolated at a point that both the pixel and the primitive cover."),
    stage("(interpolate-at-sample input sample)", StageFunction::Interpolate(Op::InterpolateAtSample), "The input interpolated at the sample of that number."),
    stage("(interpolate-at-offset input offset)", StageFunction::Interpolate(Op::InterpolateAtOffset), "The input interpolated at a `:vec2` offset, in pixels, from the pixel's centre.")
        .shown("(define-shader nudged :fragment ((color :vec4))\n  (interpolate-at-offset color (vec2 0.25 0)))"),
    input("(global-invocation-id)", BuiltIn::GlobalInvocationId, Type::UVEC3, Stages::COMPUTE, "The invocation's position in the whole dispatch."),
    input("(local-invocation-id)", BuiltIn::LocalInvocationId, Type::UVEC3, Stages::COMPUTE, "The invocation's position in its workgroup."),
    input("(local-invocation-index)", BuiltIn::LocalInvocationIndex, Type::UINT, Stages::COMPUTE, "The invocation's number in its workgroup, x counting fastest."),
    input("(workgroup-id)", BuiltIn::WorkgroupId, Type::UVEC3, Stages::COMPUTE, "The workgroup's position in the dispatch."),
    input("(workgroup-count)", BuiltIn::WorkgroupCount, Type::UVEC3, Stages::COMPUTE, "How many workgroups were dispatched on each axis."),
    stage("(workgroup-size)", StageFunction::WorkgroupSize, "The compute shader's `:workgroup-size`, a `:uvec3`."),
    statement!("(barrier)", Barrier, "Waits until the whole workgroup is here, so that each invocation sees what the others wrote to shared variables and storage buffers. For storage images, put `memory-barrier-image` before it. It needs uniform control flow.")
        .shown("(define-shader reverse-numbers (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :uint 64) :storage :read-write))\n  (let* ((i (local-invocation-index))\n         (mine (aref numbers i)))\n    (barrier)\n    (setf (aref numbers (- 63 i)) mine)))"),
    stage("(workgroup-uniform place)", StageFunction::WorkgroupUniform, "What a shared variable, or a part of one, holds, read between two barriers. The whole workgroup gets the same, so a branch or a loop around a `barrier` may depend on it. It needs uniform control flow and uniform indexes.")
        .shown("(define-shader rounds (:compute :workgroup-size (64)) (&shared (most :uint))\n  (atomic-max most (local-invocation-index))\n  (dotimes (i (workgroup-uniform most))\n    (barrier)))"),
    statement!("(memory-barrier)", MemoryBarrier, "Orders the invocation's reads and writes of all memory, as every other invocation sees them. It waits for none."),
    statement!("(memory-barrier-buffer)", MemoryBarrierBuffer, "As `memory-barrier`, for storage buffers."),
    statement!("(memory-barrier-image)", MemoryBarrierImage, "As `memory-barrier`, for storage images."),
    statement!("(memory-barrier-shared)", MemoryBarrierShared, "As `memory-barrier`, for shared variables."),
    statement!("(group-memory-barrier)", GroupMemoryBarrier, "As `memory-barrier`, as the workgroup sees them."),
    atomic("(atomic-incf place [delta])", Op::AtomicAdd, "Adds `delta`, or 1, to an integer of a storage buffer or a shared variable in one step, and gives what it held. Like every atomic it is relaxed; out of range it changes nothing and gives 0.")
        .shown("(define-shader tally (:compute :workgroup-size (64))\n    (&uniform (total :uint :storage :read-write))\n  (atomic-incf total))"),
    atomic("(atomic-decf place [delta])", Op::AtomicSubtract, "Takes `delta`, or 1, from the place in one step, and gives what it held."),
    atomic("(atomic-min place integer)", Op::AtomicMin, "Stores the lesser of the two in one step, and gives what the place held."),
    atomic("(atomic-max place integer)", Op::AtomicMax, "Stores the greater of the two in one step, and gives what the place held."),
    atomic("(atomic-logand place integer)", Op::AtomicAnd, "Stores the `logand` of the two in one step, and gives what the place held."),
    atomic("(atomic-logior place integer)", Op::AtomicOr, "Stores the `logior` of the two in one step, and gives what the place held."),
    atomic("(atomic-logxor place integer)", Op::AtomicXor, "Stores the `logxor` of the two in one step, and gives what the place held."),
    atomic("(atomic-exchange place integer)", Op::AtomicExchange, "Stores the integer, and gives what the place held."),
    atomic("(compare-and-swap place old new)", Op::AtomicCompareExchange, "Stores `new` if the place holds `old`, in one step, and gives what it held."),
    stage("(debug-format string value ...)", StageFunction::DebugFormat, "With the option `debug`, prints through the validation layer's debug printf. Without it, it only evaluates its arguments. Each `~a` stands for a scalar or a vector, `~%` for a new line and `~~` for a tilde. `t` and `nil` print as 1 and 0, and a double as a `:float`.")
        .shown("(define-shader chatty (:compute :workgroup-size (1)) ()\n  (debug-format \"this is workgroup ~a\" (workgroup-id)))"),
];
