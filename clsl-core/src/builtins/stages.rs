//! The built-ins of particular stages: inputs, outputs, derivatives, barriers and atomics.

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
    input("(vertex-index)", BuiltIn::VertexIndex, Type::UINT, stage_sets::VERTEX, "The index of the current vertex: \
        GLSL's `gl_VertexIndex`.")
        .shown("(define-shader whole-screen :vertex ()\n  (let ((i (vertex-index)))\n    (vec4 (if (= i 1) 3.0 -1) (if (= i 2) 3.0 -1) 0 1)))"),
    input("(instance-index)", BuiltIn::InstanceIndex, Type::UINT, stage_sets::VERTEX,
        "The index of the current instance: GLSL's `gl_InstanceIndex`. The count starts at the draw's first instance."),
    input("(base-vertex)", BuiltIn::BaseVertex, Type::INT, stage_sets::VERTEX, "The draw's first vertex or, in an \
        indexed draw, the offset that is added to each index: GLSL's `gl_BaseVertex`. In OpenGL, it is 0 in a draw \
        that is not indexed."),
    input("(base-instance)", BuiltIn::BaseInstance, Type::UINT, stage_sets::VERTEX, "The draw's first instance: \
        GLSL's `gl_BaseInstance`."),
    input("(draw-index)", BuiltIn::DrawIndex, Type::UINT, stage_sets::FIRST, "The index of the draw within a \
        multi-draw command, or 0 in a single draw: GLSL's `gl_DrawID`. A mesh shader can read it only if its program \
        has no task shader."),
    input("(view-index)", BuiltIn::ViewIndex, Type::UINT, stage_sets::VIEWING, "The index of the view in a multiview \
        pass, or 0 in any other pass: GLSL's `gl_ViewIndex`."),
    input("(invocation-id)", BuiltIn::InvocationId, Type::UINT, stage_sets::CONTROL.union(stage_sets::GEOMETRY),
        "GLSL's `gl_InvocationID`. In a tessellation control shader, it is the index of the output vertex. In a \
         geometry shader, it is the index of this invocation among those of the primitive."),
    input("(primitive-id)", BuiltIn::PrimitiveId, Type::UINT, HAS_PRIMITIVES, "The index of the current patch or \
        primitive: GLSL's `gl_PrimitiveID`. After a mesh shader, it is the primitive's index within its mesh. \
        Reading it in a fragment shader needs the device feature for geometry shaders."),
    input("(tessellation-coord)", BuiltIn::TessellationCoord, Type::VEC3, stage_sets::EVALUATION,
        "The position of the vertex in the tessellation domain: GLSL's `gl_TessCoord`."),
    Row::intrinsic("(input-position index)",
        "Returns the position that the previous stage output for one vertex of the patch or the primitive: GLSL's \
         `gl_in[index].gl_Position`.",
        &[INDEX],
        Gives::Is(Type::VEC4), Action::InputPosition).only_in(HAS_VERTICES),
    Row::intrinsic("(set-tessellation-levels outer inner)",
        "Sets how finely the patch is divided: GLSL's `gl_TessLevelOuter` and `gl_TessLevelInner`. `outer` is a \
         `:vec4` and `inner` is a `:vec2`. Either may be a shorter vector or a scalar, with only the levels that the \
         domain uses. Every invocation of the patch must set the same levels. A level that is not set is 0.",
        &[Parameter::new("the levels", Takes::FloatsUpTo(4)), Parameter::new("the levels", Takes::FloatsUpTo(2)).passed(Passing::Optional)],
        Gives::Nothing, Action::SetTessellationLevels).only_in(stage_sets::CONTROL),
    Row::intrinsic("(emit-vertex position value ...)",
        "Emits a vertex from a geometry shader, like GLSL's `EmitVertex`. The values after the position are the \
         inputs of the fragment shader. Vertices beyond the stage's `:max-vertices` are dropped.",
        &[Parameter::new("the position", Takes::Is(Type::VEC4)), VALUES],
        Gives::Nothing, Action::EmitVertex).only_in(stage_sets::GEOMETRY)
        .shown("(define-shader corners (:geometry :input :triangles :output :points :max-vertices 3) ()\n  (dotimes (i 3)\n    (emit-vertex (input-position i) (float i))))"),
    statement!("(end-primitive)", EndPrimitive, "Ends the strip that a geometry shader is emitting, like GLSL's \
        `EndPrimitive`."),
    Row::intrinsic("(point-size)",
        "The width of a point in pixels: GLSL's `gl_PointSize`. Assign it with `setf`. It starts as 1. Like \
         `clip-distance` and `layer`, it takes effect only in the last stage before the fragment shader, and it \
         keeps its value after `emit-vertex`.",
        &[], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::PointSize, None)).only_in(stage_sets::PLACING)
        .shown("(define-shader dots :vertex ((at :vec2))\n  (setf (point-size) 4)\n  (vec4 at 0 1))"),
    Row::intrinsic("(clip-distance index)",
        "One of eight clip distances: GLSL's `gl_ClipDistance[index]`. Assign it with `setf`. Each starts as 0. A \
         primitive is clipped wherever any of the interpolated distances is negative.",
        &[INDEX], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::ClipDistance, Some(CLIP_DISTANCES))).only_in(stage_sets::PLACING)
        .shown("(define-shader above-water :vertex ((at :vec3))\n  (setf (clip-distance 0) (y at))\n  (vec4 at 1))"),
    Row::intrinsic("(cull-distance index)",
        "One of eight cull distances: GLSL's `gl_CullDistance[index]`. Assign it with `setf`. Each starts as 0. A \
         primitive is culled if one of the distances is negative at all of its vertices. A shader can use at most \
         eight clip and cull distances together, and an index that is not a constant uses up all eight.",
        &[INDEX], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::CullDistance, Some(CLIP_DISTANCES))).only_in(stage_sets::PLACING),
    Row::intrinsic("(viewport-index)",
        "The viewport that the primitive is drawn in: GLSL's `gl_ViewportIndex`. Assign it with `setf`. It starts as \
         0. All the vertices of a primitive must have the same value, and the pipeline must have that viewport.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::ViewportIndex, None)).only_in(stage_sets::PLACING),
    Row::intrinsic("(primitive-shading-rate)",
        "The shading rate that the primitive asks for, encoded as in `shading-rate`. Assign it with `setf`. It \
         starts as 0. The value at the primitive's first vertex is used. A request for 8 pixels on an axis becomes \
         4, and any higher bits are ignored.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::PrimitiveShadingRate, None)).only_in(stage_sets::RATING)
        .shown("(define-shader coarse :vertex ((at :vec4))\n  (setf (primitive-shading-rate) 5)\n  at)"),
    Row::intrinsic("(layer)",
        "The layer of the render targets that the primitive is drawn into: GLSL's `gl_Layer`. Assign it with `setf`. \
         It starts as 0. All the vertices of a primitive must have the same value, and the render targets must have \
         that layer.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::Layer, None)).only_in(stage_sets::PLACING),
    Row::intrinsic("(fragment-depth)",
        "The depth that is tested and stored for the fragment: GLSL's `gl_FragDepth`. Assign it with `setf`. It \
         starts as the z of `fragment-coord`, and is clamped to the range from 0 to 1 when the shader ends. If the \
         stage has `:depth :greater`, the final depth is at least that z. With `:depth :less`, it is at most that z.",
        &[], Gives::Is(Type::FLOAT), Action::Output(BuiltIn::FragmentDepth, None)).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader dented (:fragment :depth :greater) ((dent :float))\n  (incf (fragment-depth) dent)\n  (vec4 1))"),
    Row::intrinsic("(sample-mask)",
        "The fragment's output coverage, with one bit for each sample: GLSL's `gl_SampleMask[0]`. Assign it with \
         `setf`. It starts with every bit set. A sample is not drawn if its bit is clear when the shader ends.",
        &[], Gives::Is(Type::UINT), Action::Output(BuiltIn::SampleMask, Some(1))).only_in(stage_sets::FRAGMENT),
    input("(fragment-coord)", BuiltIn::FragmentCoord, Type::VEC4, stage_sets::FRAGMENT,
        "GLSL's `gl_FragCoord`. Its x and y are the fragment's position in pixels from the top left corner. Its z is \
         the depth, and its w is the reciprocal of the clip-space w."),
    input("(barycentric-coord)", BuiltIn::BarycentricCoord, Type::VEC3, stage_sets::FRAGMENT,
        "The perspective-correct barycentric coordinates of the fragment: the weight of each of the primitive's \
         vertices."),
    input("(shading-rate)", BuiltIn::ShadingRate, Type::UINT, stage_sets::FRAGMENT, "The size of the fragment in \
        pixels, encoded as bits. It is 0 for a single pixel. A height of 2 adds 1, a height of 4 adds 2, a width of \
        2 adds 4, and a width of 4 adds 8."),
    input("(front-facing-p)", BuiltIn::FrontFacing, Type::BOOL, stage_sets::FRAGMENT,
        "Whether the primitive faces the viewer: GLSL's `gl_FrontFacing`."),
    input("(helper-invocation-p)", BuiltIn::HelperInvocation, Type::BOOL, stage_sets::FRAGMENT,
        "Whether this is a helper invocation, which runs only so that its quad can compute derivatives: GLSL's \
         `gl_HelperInvocation`. An invocation becomes a helper after `discard`."),
    input("(point-coord)", BuiltIn::PointCoord, Type::VEC2, stage_sets::FRAGMENT, "The fragment's position within a \
        point primitive, from 0 to 1: GLSL's `gl_PointCoord`."),
    input("(sample-index)", BuiltIn::SampleIndex, Type::UINT, stage_sets::FRAGMENT, "The index of the current \
        sample: GLSL's `gl_SampleID`. A shader that reads it runs once for each sample."),
    input("(sample-position)", BuiltIn::SamplePosition, Type::VEC2, stage_sets::FRAGMENT,
        "The position of the current sample within its pixel, from 0 to 1: GLSL's `gl_SamplePosition`. A shader that \
         reads it runs once for each sample."),
    Row::intrinsic("(discard)",
        "Discards the fragment: it is not drawn, and its later writes to memory have no effect. The invocation keeps \
         running as a helper, so derivatives stay defined. `(discard)` may be a branch of a conditional, whatever \
         type the other branches return.",
        &[],
        Gives::Nothing, Action::Discard).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader cut-out :fragment ((color :vec4))\n  (when (< (w color) 0.5)\n    (discard))\n  color)"),
    derivative!("(dfdx value)", Dfdx, "Returns how much the value changes from one pixel to the next pixel on the \
        right, like GLSL's `dFdx`. Every derivative must be in uniform control flow.")
        .shown("(define-shader facets :fragment ((point :vec3))\n  (vec4 (normalize (cross (dfdy point) (dfdx point))) 1))"),
    derivative!("(dfdy value)", Dfdy, "Returns how much the value changes from one pixel to the next pixel below, \
        like GLSL's `dFdy`."),
    derivative!("(fwidth value)", Fwidth, "Returns the sum of the absolute values of `dfdx` and `dfdy`."),
    derivative!("(dfdx-fine value)", DfdxFine, "Like `dfdx`, computed from the fragment's own row of its quad."),
    derivative!("(dfdy-fine value)", DfdyFine, "Like `dfdy`, computed from the fragment's own column of its quad."),
    derivative!("(fwidth-fine value)", FwidthFine, "Like `fwidth`, computed from `dfdx-fine` and `dfdy-fine`."),
    derivative!("(dfdx-coarse value)", DfdxCoarse, "Like `dfdx`, but the GPU may compute a single value for the \
        whole quad."),
    derivative!("(dfdy-coarse value)", DfdyCoarse, "Like `dfdy`, but the GPU may compute a single value for the \
        whole quad."),
    derivative!("(fwidth-coarse value)", FwidthCoarse, "Like `fwidth`, computed from `dfdx-coarse` and `dfdy-coarse`."),
    Row::intrinsic("(interpolate-at-centroid input)",
        "Interpolates an input of the fragment shader at a point that is inside both the pixel and the primitive. \
         `input` must be an input that holds floats, or a part of one. The indices that select the part need not be \
         constants.",
        &[INPUT],
        Gives::T, Action::Interpolate(Op::InterpolateAtCentroid)).only_in(stage_sets::FRAGMENT),
    Row::intrinsic("(interpolate-at-sample input sample)",
        "Interpolates an input of the fragment shader at the sample that has the given index.",
        &[INPUT, Parameter::new("the sample", Takes::Integers(Width::One))],
        Gives::T, Action::Interpolate(Op::InterpolateAtSample)).only_in(stage_sets::FRAGMENT),
    Row::intrinsic("(interpolate-at-offset input offset)",
        "Interpolates an input of the fragment shader at an offset from the pixel's center. The offset is a `:vec2`, \
         in pixels.",
        &[INPUT, Parameter::new("the offset", Takes::Is(Type::VEC2))],
        Gives::T, Action::Interpolate(Op::InterpolateAtOffset)).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader nudged :fragment ((color :vec4))\n  (interpolate-at-offset color (vec2 0.25 0)))"),
    input("(global-invocation-id)", BuiltIn::GlobalInvocationId, Type::UVEC3, stage_sets::WORKGROUPS,
        "The invocation's position in the whole dispatch: GLSL's `gl_GlobalInvocationID`."),
    input("(local-invocation-id)", BuiltIn::LocalInvocationId, Type::UVEC3, stage_sets::WORKGROUPS,
        "The invocation's position in its workgroup: GLSL's `gl_LocalInvocationID`."),
    input("(local-invocation-index)", BuiltIn::LocalInvocationIndex, Type::UINT, stage_sets::WORKGROUPS,
        "The invocation's position in its workgroup as a single index, in which x varies fastest: GLSL's \
         `gl_LocalInvocationIndex`."),
    input("(workgroup-id)", BuiltIn::WorkgroupId, Type::UVEC3, stage_sets::WORKGROUPS,
        "The workgroup's position in the dispatch: GLSL's `gl_WorkGroupID`."),
    input("(workgroup-count)", BuiltIn::WorkgroupCount, Type::UVEC3, stage_sets::WORKGROUPS,
        "The number of workgroups that were dispatched on each axis: GLSL's `gl_NumWorkGroups`."),
    Row::intrinsic("(workgroup-size)",
        "The shader's `:workgroup-size`, as a `:uvec3`: GLSL's `gl_WorkGroupSize`.",
        &[],
        Gives::Is(Type::UVEC3), Action::WorkgroupSize).only_in(stage_sets::WORKGROUPS),
    statement!("(barrier)", Barrier, "Waits until every invocation of the workgroup has reached this call. \
        Afterwards, each invocation sees what the others wrote to shared variables and storage buffers. To see their \
        writes to storage images too, call `memory-barrier-image` first. The call must be in uniform control flow.")
        .advice(&WHOLE_WORKGROUP)
        .shown("(define-shader reverse-numbers (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :uint \
            64) :storage :read-write))\n  (let* ((i (local-invocation-index))\n         (mine (aref numbers \
            i)))\n    (barrier)\n    (setf (aref numbers (- 63 i)) mine)))"),
    Row::intrinsic("(workgroup-uniform place)",
        "Reads a shared variable, or a part of one, with a barrier before and after, like WGSL's \
         `workgroupUniformLoad`. Every invocation of the workgroup gets the same value, so that value may control a \
         branch or a loop that contains a `barrier`. The call must be in uniform control flow, and any indices in \
         `place` must be uniform.",
        &[Parameter::new("the place", Takes::Place(Memory::Shared))],
        Gives::T, Action::OnPlace(Op::WorkgroupUniformLoad)).only_in(stage_sets::WORKGROUPS).advice(&SAME_PLACE)
        .shown("(define-shader rounds (:compute :workgroup-size (64)) (&shared (most :uint))\n  (atomic-max most (local-invocation-index))\n  (dotimes (i (workgroup-uniform most))\n    (barrier)))"),
    statement!("(memory-barrier)", MemoryBarrier, "Orders this invocation's reads and writes of all memory, as every \
        other invocation sees them, like GLSL's `memoryBarrier`. It does not wait for any other invocation."),
    statement!("(memory-barrier-buffer)", MemoryBarrierBuffer, "Like `memory-barrier`, but only for storage buffers."),
    statement!("(memory-barrier-image)", MemoryBarrierImage, "Like `memory-barrier`, but only for storage images."),
    statement!("(memory-barrier-shared)", MemoryBarrierShared, "Like `memory-barrier`, but only for shared variables."),
    statement!("(group-memory-barrier)", GroupMemoryBarrier, "Like `memory-barrier`, but the order holds only for \
        the invocations of the same workgroup."),
    atomic("(atomic-incf place [delta])", Op::AtomicAdd, &[ATOMIC, DELTA],
        "Atomically adds `delta`, which is 1 by default, to the place, and returns the old value, like GLSL's \
         `atomicAdd`. The place is in a storage buffer or a shared variable, or is an `image-texel`. It holds a \
         32-bit or 64-bit integer, or a `:float`. Every atomic has relaxed memory ordering. If the place's index is \
         out of range, an atomic changes nothing and returns 0.")
        .shown("(define-shader tally (:compute :workgroup-size (64))\n    (&uniform (total :uint :storage :read-write))\n  (atomic-incf total))"),
    atomic("(atomic-decf place [delta])", Op::AtomicSubtract, &[ATOMIC, DELTA],
        "Atomically subtracts `delta`, which is 1 by default, from the place, and returns the old value."),
    atomic("(atomic-min place integer)", Op::AtomicMin, &[ATOMIC, OPERAND],
        "Atomically stores the minimum of the place's value and the integer, and returns the old value."),
    atomic("(atomic-max place integer)", Op::AtomicMax, &[ATOMIC, OPERAND],
        "Atomically stores the maximum of the place's value and the integer, and returns the old value."),
    atomic("(atomic-logand place integer)", Op::AtomicAnd, &[ATOMIC, OPERAND],
        "Atomically stores the bitwise AND of the place's value and the integer, and returns the old value, like \
         GLSL's `atomicAnd`."),
    atomic("(atomic-logior place integer)", Op::AtomicOr, &[ATOMIC, OPERAND],
        "Atomically stores the bitwise OR of the place's value and the integer, and returns the old value, like \
         GLSL's `atomicOr`."),
    atomic("(atomic-logxor place integer)", Op::AtomicXor, &[ATOMIC, OPERAND],
        "Atomically stores the bitwise exclusive OR of the place's value and the integer, and returns the old value, \
         like GLSL's `atomicXor`."),
    atomic("(atomic-exchange place number)", Op::AtomicExchange, &[ATOMIC, OPERAND],
        "Atomically stores an integer or a `:float` in the place, and returns the old value."),
    atomic("(compare-and-swap place old new)", Op::AtomicCompareExchange, &[ATOMIC, OPERAND, OPERAND],
        "Atomically stores `new` in the place if the place holds `old`, like GLSL's `atomicCompSwap`. It returns the \
         value that the place held before."),
    Row::intrinsic("(debug-format string value ...)",
        "Prints a message through the Vulkan validation layer's debug printf, if the program is built with the \
         option `debug`. Otherwise it only evaluates its arguments. In the string, each `~a` is replaced by the next \
         value, which is a scalar or a vector. `~%` prints a newline, and `~~` prints a tilde. `t` and `nil` print \
         as 1 and 0. A half or a double is printed as a `:float`.",
        &[Parameter::new("the string", Takes::Text), VALUES],
        Gives::Nothing, Action::DebugFormat)
        .shown("(define-shader chatty (:compute :workgroup-size (1)) ()\n  (debug-format \"this is workgroup ~a\" (workgroup-id)))"),
];
