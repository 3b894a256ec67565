//! Ray queries, and the built-ins of ray pipelines. `check` lowers them.

use clsl_base::known;
use clsl_ir::ir::rays::HitField;
use clsl_ir::ir::{BuiltIn, Op, stage_sets};

use super::Row;
use super::intrinsic::{Action, Gives, Limits, Memory, Parameter, Passing, Takes, Width};
use super::stages::input;
use crate::types::Type;

#[derive(Clone, Copy)]
pub(crate) enum RayAction {
    Closest,
    Blocked,
    /// Reads a slot of a `ray-hit`.
    Field(HitField),
    /// Makes the `ray-hit` of a miss.
    NoHit,
    Trace,
    Call,
    CurrentHit,
    Ignore,
    Report,
}

impl RayAction {
    /// Whether a call with this action can build the operation `op`.
    pub fn builds(self, op: Op) -> bool {
        match self {
            Self::Closest | Self::Blocked => {
                matches!(op, Op::RayQueryProceed | Op::RayQueryCandidate | Op::RayQueryNearest)
            }
            Self::Field(_)
            | Self::NoHit
            | Self::Trace
            | Self::Call
            | Self::CurrentHit
            | Self::Ignore
            | Self::Report => false,
        }
    }
}

const SCENE: Parameter = Parameter::new("the scene", Takes::Is(Type::SCENE));
const ORIGIN: Parameter = Parameter::new("a ray's origin", Takes::Is(Type::VEC3));
const DIRECTION: Parameter = Parameter::new("a ray's direction", Takes::Is(Type::VEC3));
const NEAR: Parameter = Parameter::new("`:near`", Takes::Is(Type::FLOAT)).keyed(known::KEY_NEAR);
const FAR: Parameter = Parameter::new("`:far`", Takes::Is(Type::FLOAT)).keyed(known::KEY_FAR);
const MASK: Parameter =
    Parameter::new("`:mask`", Takes::Integers(Width::One)).keyed(known::KEY_MASK);
const CULL: Parameter =
    Parameter::new("a side to cull", Takes::Keyword(&["back", "front"])).keyed(known::KEY_CULL);
const PAYLOAD: Parameter = Parameter::new("the payload", Takes::Place(Memory::Payload));

const QUERY: &[Parameter] = &[
    SCENE,
    ORIGIN,
    DIRECTION,
    NEAR,
    FAR,
    MASK,
    CULL,
    Parameter::new("`:accept`", Takes::Function).keyed(known::KEY_ACCEPT),
    Parameter::new("`:intersect`", Takes::Function).keyed(known::KEY_INTERSECT),
];

const FOUR_BITS: Limits = Limits {
    range: 0..=15,
    subject: "an offset or a stride among the hit groups",
    message: "an offset or a stride among the hit groups must be from 0 to 15",
    help: "Vulkan gives each four bits; an instance chooses the group that they count from",
};

const TRACE: &[Parameter] = &[
    SCENE,
    ORIGIN,
    DIRECTION,
    PAYLOAD,
    Parameter::new("`:miss`", Takes::Shader).keyed(known::KEY_MISS),
    Parameter::new("`:hit-offset`", Takes::Constants(Width::One, &FOUR_BITS))
        .keyed(known::KEY_HIT_OFFSET),
    Parameter::new("`:hit-stride`", Takes::Constants(Width::One, &FOUR_BITS))
        .keyed(known::KEY_HIT_STRIDE),
    NEAR,
    FAR,
    MASK,
    Parameter::new("`:closest`", Takes::Switch).keyed(known::KEY_CLOSEST),
    Parameter::new("`:first`", Takes::Switch).keyed(known::KEY_FIRST),
    Parameter::new("`:opaque`", Takes::Switch).keyed(known::KEY_OPAQUE),
    CULL,
];

const fn field(usage: &'static str, field: HitField, documentation: &'static str) -> Row {
    const HIT: &[Parameter] = &[Parameter::new("the hit", Takes::RayHit)];
    let gives = Gives::Is(Type::plain(field.ty()));
    Row::intrinsic(usage, documentation, HIT, gives, Action::Ray(RayAction::Field(field)))
}

pub(super) const ROWS: &[Row] = &[
    Row::intrinsic("(ray-closest scene origin direction [:near n] [:far f] [:mask m] [:cull :back] [:accept f] [:intersect f])",
        "Runs a ray query, in any stage, and returns the `ray-hit` that is nearest to `origin`. On a miss, every \
         slot of the result is zero. Distances are measured in multiples of the length of `direction`. A ray that \
         Vulkan does not allow, such as one whose origin is not finite, counts as a miss. See [Rays](../rays.md).\n\n\
         - `:near` and `:far` limit the distance of a hit. By default they are 0 and the largest float.\n\
         - `:mask` skips each instance whose own mask has none of these 8 bits.\n\
         - `:cull` is `:back` or `:front`, and ignores that side of triangles.\n\
         - `:accept` is a function that takes a candidate `ray-hit`, and returns whether it counts as a hit.\n\
         - `:intersect` is a function that takes a candidate in a bounding box. It returns two values: whether the \
         ray hits the box's content, and at what distance.\n\n\
         The signature is:",
        QUERY, Gives::RayHit, Action::Ray(RayAction::Closest))
        .shown("(define-uniform *scene* :acceleration-structure)\n(define-function height-above-ground ((point :vec3))\n  \
            (ray-hit-distance (ray-closest *scene* point (vec3 0 -1 0))))"),
    Row::intrinsic("(ray-blocked-p scene origin direction [:near n] [:far f] [:mask m] [:cull :back] [:accept f] [:intersect f])",
        "Returns whether `ray-closest` would find a hit. It stops at the first hit that it finds, so use it for \
         shadows.",
        QUERY, Gives::Is(Type::BOOL), Action::Ray(RayAction::Blocked))
        .shown("(define-function sees-p ((scene :acceleration-structure) (from :vec3) (to :vec3))\n  \
            (not (ray-blocked-p scene from (- to from) :near 0.001 :far 1)))"),
    Row::intrinsic("(make-ray-hit)", "Returns the `ray-hit` of a miss, in which every slot is zero. Use it as the \
        initial value of a payload or of a search.",
        &[], Gives::RayHit, Action::Ray(RayAction::NoHit)),
    field("(ray-hit-found hit)", HitField::Found, "Returns whether the ray hit anything."),
    field("(ray-hit-distance hit)", HitField::Distance, "Returns the distance from the ray's origin to the hit, in \
        multiples of the length of the ray's direction."),
    field("(ray-hit-barycentrics hit)", HitField::Barycentrics,
        "Returns the weights of the second and the third vertex of the triangle that was hit. For a hit in a \
         bounding box, it returns the attributes that were passed to `report-hit`, or else zero."),
    field("(ray-hit-primitive hit)", HitField::Primitive, "Returns the index of the triangle or the bounding box \
        within its geometry."),
    field("(ray-hit-geometry hit)", HitField::Geometry, "Returns the index of the geometry within its instance."),
    field("(ray-hit-instance hit)", HitField::Instance, "Returns the index of the instance within the scene."),
    field("(ray-hit-custom-index hit)", HitField::CustomIndex, "Returns the 24-bit custom index that the host gave \
        the instance."),
    field("(ray-hit-front-facing hit)", HitField::FrontFacing, "Returns whether the ray hit the front of a triangle."),
    field("(ray-hit-object-to-world hit)", HitField::ObjectToWorld,
        "Returns the instance's transform from object space to world space. Multiply it by a `:vec4` whose w is 1 \
         for a point, or 0 for a direction."),
    Row::intrinsic("(trace-ray scene origin direction place :miss shader [:hit-offset n] [:hit-stride n] [:near n] [:far f] \
        [:mask m] [:closest nil] [:first t] [:opaque t] [:cull :back])",
        "Traces a ray in a [ray program](../rays.md#ray-pipelines), like GLSL's `traceRayEXT`. The hit shaders, or \
         the miss shader that `:miss` names, receive `place` as their payload. `:closest nil` skips the closest-hit \
         shader, `:opaque t` skips the any-hit shaders, and `:first t` stops at the first hit that is found. \
         `:hit-offset` and `:hit-stride` are constants from 0 to 15 that select the hit group. `:near`, `:far`, \
         `:mask` and `:cull` are as in `ray-closest`. A ray that Vulkan does not allow counts as a miss.",
        TRACE, Gives::Nothing, Action::Ray(RayAction::Trace)).only_in(stage_sets::TRACING)
        .shown("(define-shader sky :miss (&payload (color :vec3))\n  (setf color (vec3 0.4 0.6 1)))\n\
            (define-shader camera :ray-generation\n    (&uniform (scene :acceleration-structure) (seen :vec3 :storage :read-write))\n  \
            (trace-ray scene (vec3 0) (vec3 0 0 1) seen :miss sky))\n(define-ray-program tracer :generate camera :miss (sky))"),
    Row::intrinsic("(call-shader shader place)",
        "Runs a callable shader with `place` as its payload, like GLSL's `executeCallableEXT`. The ray program must \
         list the shader after `:callable`.",
        &[Parameter::new("the shader", Takes::Shader), PAYLOAD],
        Gives::Nothing, Action::Ray(RayAction::Call)).only_in(stage_sets::CALLING),
    input("(launch-id)", BuiltIn::LaunchId, Type::UVEC3, stage_sets::RAYS, "The position of the ray generation \
        invocation in the launch: GLSL's `gl_LaunchIDEXT`."),
    input("(launch-size)", BuiltIn::LaunchSize, Type::UVEC3, stage_sets::RAYS, "The number of invocations that were \
        launched on each axis: GLSL's `gl_LaunchSizeEXT`."),
    input("(current-ray-origin)", BuiltIn::RayOrigin, Type::VEC3, stage_sets::ON_A_RAY,
        "The origin of the current ray, in world space: GLSL's `gl_WorldRayOriginEXT`."),
    input("(current-ray-direction)", BuiltIn::RayDirection, Type::VEC3, stage_sets::ON_A_RAY,
        "The direction of the current ray, in world space: GLSL's `gl_WorldRayDirectionEXT`."),
    input("(current-object-ray-origin)", BuiltIn::ObjectRayOrigin, Type::VEC3, stage_sets::HITS,
        "The origin of the current ray, in the instance's object space: GLSL's `gl_ObjectRayOriginEXT`."),
    input("(current-object-ray-direction)", BuiltIn::ObjectRayDirection, Type::VEC3, stage_sets::HITS,
        "The direction of the current ray, in the instance's object space: GLSL's `gl_ObjectRayDirectionEXT`."),
    Row::intrinsic("(current-hit)",
        "Returns the `ray-hit` that the shader is running for. In an intersection shader, its distance is that of \
         the nearest hit so far, or the ray's `:far` if there is none yet.",
        &[], Gives::RayHit, Action::Ray(RayAction::CurrentHit)).only_in(stage_sets::HITS),
    Row::intrinsic("(ignore-hit)",
        "Ends an any-hit shader and rejects the hit, like GLSL's `ignoreIntersectionEXT`. The ray continues as if it \
         had missed this primitive. Any writes to the payload are kept.",
        &[], Gives::Nothing, Action::Ray(RayAction::Ignore)).only_in(stage_sets::ANY_HIT)
        .shown("(define-shader holes :any-hit ()\n  (when (< (x (ray-hit-barycentrics (current-hit))) 0.25)\n    (ignore-hit)))"),
    Row::intrinsic("(report-hit distance [attributes])",
        "Reports a hit on the content of a bounding box, like GLSL's `reportIntersectionEXT`, and returns whether \
         the hit was accepted. A hit is rejected if its distance is outside the ray's range or is a NaN. \
         `attributes` is a `:vec2`, which the hit shaders read with `ray-hit-barycentrics`.",
        &[Parameter::new("the distance", Takes::Is(Type::FLOAT)),
          Parameter::new("the attributes", Takes::Is(Type::VEC2)).passed(Passing::Optional)],
        Gives::Is(Type::BOOL), Action::Ray(RayAction::Report)).only_in(stage_sets::INTERSECTION),
];
