//! Ray queries, and what the stages of a ray pipeline do. `check` holds their lowering.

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
    /// Whether its calls are where the operation `op` comes from.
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
        "The `ray-hit` nearest to `origin` along a ray, in any stage. All of it is zero on a miss. Distances count in \
         lengths of `direction`, from `:near` (0) to `:far` (the largest float). `:accept` says whether a candidate \
         `ray-hit` counts. `:intersect` takes a candidate in a box, and gives two values: whether the box's content is \
         hit, and at what distance. A ray that Vulkan forbids misses. See [Rays](../rays.md).",
        QUERY, Gives::RayHit, Action::Ray(RayAction::Closest))
        .shown("(define-uniform *scene* :acceleration-structure)\n(define-function height-above-ground ((point :vec3))\n  \
            (ray-hit-distance (ray-closest *scene* point (vec3 0 -1 0))))"),
    Row::intrinsic("(ray-blocked-p scene origin direction [:near n] [:far f] [:mask m] [:cull :back] [:accept f] [:intersect f])",
        "Whether `ray-closest` would find a hit. It stops at the first that it finds, so use it for shadows.",
        QUERY, Gives::Is(Type::BOOL), Action::Ray(RayAction::Blocked))
        .shown("(define-function sees-p ((scene :acceleration-structure) (from :vec3) (to :vec3))\n  \
            (not (ray-blocked-p scene from (- to from) :near 0.001 :far 1)))"),
    Row::intrinsic("(make-ray-hit)", "The `ray-hit` of a miss, which is all zero. Start a payload or a search with it.",
        &[], Gives::RayHit, Action::Ray(RayAction::NoHit)),
    field("(ray-hit-found hit)", HitField::Found, "Whether the ray hit anything."),
    field("(ray-hit-distance hit)", HitField::Distance, "How far along the ray the hit is, in lengths of its direction."),
    field("(ray-hit-barycentrics hit)", HitField::Barycentrics,
        "The weights of a triangle's second and third corner. For a box it is zero, or what `report-hit` was given."),
    field("(ray-hit-primitive hit)", HitField::Primitive, "The number of the triangle or the box in its geometry."),
    field("(ray-hit-geometry hit)", HitField::Geometry, "The number of the geometry in its instance."),
    field("(ray-hit-instance hit)", HitField::Instance, "The number of the instance in the scene."),
    field("(ray-hit-custom-index hit)", HitField::CustomIndex, "The 24 bits that the host gave the instance."),
    field("(ray-hit-front-facing hit)", HitField::FrontFacing, "Whether the ray hit the front of a triangle."),
    field("(ray-hit-object-to-world hit)", HitField::ObjectToWorld,
        "The instance's transform. Multiply it by a `:vec4` whose w is 1 for a point, or 0 for a direction."),
    Row::intrinsic("(trace-ray scene origin direction place :miss shader [:hit-offset n] [:hit-stride n] [:near n] [:far f] \
        [:mask m] [:closest nil] [:first t] [:opaque t] [:cull :back])",
        "Traces a ray through a [ray program](../rays.md#ray-pipelines). Its hit shaders, or the miss shader, get `place` as \
         their payload. `:closest nil` runs no closest-hit shader, `:opaque t` no any-hit shader, and `:first t` \
         stops at the first hit that is found. A ray that Vulkan forbids misses.",
        TRACE, Gives::Nothing, Action::Ray(RayAction::Trace)).only_in(stage_sets::TRACING)
        .shown("(define-shader sky :miss (&payload (color :vec3))\n  (setf color (vec3 0.4 0.6 1)))\n\
            (define-shader camera :ray-generation\n    (&uniform (scene :acceleration-structure) (seen :vec3 :storage :read-write))\n  \
            (trace-ray scene (vec3 0) (vec3 0 0 1) seen :miss sky))\n(define-ray-program tracer :generate camera :miss (sky))"),
    Row::intrinsic("(call-shader shader place)",
        "Runs a shader that the ray program lists after `:callable`, with `place` as its payload.",
        &[Parameter::new("the shader", Takes::Shader), PAYLOAD],
        Gives::Nothing, Action::Ray(RayAction::Call)).only_in(stage_sets::CALLING),
    input("(launch-id)", BuiltIn::LaunchId, Type::UVEC3, stage_sets::RAYS, "The position of the ray generation shader's invocation in the launch."),
    input("(launch-size)", BuiltIn::LaunchSize, Type::UVEC3, stage_sets::RAYS, "How many invocations were launched along each axis."),
    input("(current-ray-origin)", BuiltIn::RayOrigin, Type::VEC3, stage_sets::ON_A_RAY, "Where the ray that the shader runs for starts, in the world."),
    input("(current-ray-direction)", BuiltIn::RayDirection, Type::VEC3, stage_sets::ON_A_RAY, "The direction of that ray, in the world."),
    input("(current-object-ray-origin)", BuiltIn::ObjectRayOrigin, Type::VEC3, stage_sets::HITS, "Where that ray starts, in the instance's own space."),
    input("(current-object-ray-direction)", BuiltIn::ObjectRayDirection, Type::VEC3, stage_sets::HITS, "The direction of that ray, in the instance's own space."),
    Row::intrinsic("(current-hit)",
        "The `ray-hit` that the shader runs for. In an intersection shader its distance is that of the nearest hit so far, \
         or else the ray's far.",
        &[], Gives::RayHit, Action::Ray(RayAction::CurrentHit)).only_in(stage_sets::HITS),
    Row::intrinsic("(ignore-hit)",
        "Ends an any-hit shader, and lets the ray go on as if it had not met this primitive. The payload keeps what was written to it.",
        &[], Gives::Nothing, Action::Ray(RayAction::Ignore)).only_in(stage_sets::ANY_HIT)
        .shown("(define-shader holes :any-hit ()\n  (when (< (x (ray-hit-barycentrics (current-hit))) 0.25)\n    (ignore-hit)))"),
    Row::intrinsic("(report-hit distance [attributes])",
        "Tells of a hit on a box's content, and gives whether it was accepted. One outside the ray, or at a NaN, is not. \
         The hit shaders read `attributes`, a `:vec2`, as the hit's barycentrics.",
        &[Parameter::new("the distance", Takes::Is(Type::FLOAT)),
          Parameter::new("the attributes", Takes::Is(Type::VEC2)).passed(Passing::Optional)],
        Gives::Is(Type::BOOL), Action::Ray(RayAction::Report)).only_in(stage_sets::INTERSECTION),
];
