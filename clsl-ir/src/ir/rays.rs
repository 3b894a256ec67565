//! What the operations on rays share.
//!
//! A *ray* is seven operands: an acceleration structure; the `:uint` flags and mask; a `:vec3` origin; a
//! `:float` near; a `:vec3` direction; and a `:float` far. It is undefined unless its origin and its
//! direction are finite, and 0 <= near <= far.

use super::rewrite::rewrite;
use super::{Function, Module, Op, Value};
use crate::types::{Scalar, Type, keywords};

/// The types of a ray's operands.
pub const RAY: [Type; 7] =
    [Type::SCENE, Type::UINT, Type::UINT, Type::VEC3, Type::FLOAT, Type::VEC3, Type::FLOAT];

/// The bits of a ray's flags, which SPIR-V and WGSL share.
pub mod flags {
    /// No triangle is a candidate: each is a hit at once.
    pub const OPAQUE: u32 = 0x1;
    /// Every triangle is a candidate, even an opaque one.
    pub const NOT_OPAQUE: u32 = 0x2;
    /// The search ends at the first hit that it finds.
    pub const FIRST: u32 = 0x4;
    /// No closest-hit shader runs.
    pub const SKIP_CLOSEST: u32 = 0x8;
    pub const CULL_BACK: u32 = 0x10;
    pub const CULL_FRONT: u32 = 0x20;
}

keywords! {
    /// A property of a hit. If a query has found no hit, every field except `Found` is undefined.
    enum HitField {
        /// Whether there is a hit. Only a query's nearest hit has this field.
        Found "found",
        /// Whether the hit is on a triangle instead of in a box. Only a query's hits have this field.
        Triangle "triangle",
        /// The distance along the ray. It is undefined for a candidate that is a box.
        Distance "distance",
        /// The barycentric coordinates. These and `FrontFacing` are undefined for a query's hit in a box.
        Barycentrics "barycentrics",
        Primitive "primitive",
        Geometry "geometry",
        Instance "instance",
        CustomIndex "custom-index",
        FrontFacing "front-facing",
        ObjectToWorld "object-to-world",
    }
}

impl HitField {
    pub const fn ty(self) -> Type {
        match self {
            Self::Found | Self::Triangle | Self::FrontFacing => Type::BOOL,
            Self::Distance => Type::FLOAT,
            Self::Barycentrics => Type::VEC2,
            Self::Primitive | Self::Geometry | Self::Instance | Self::CustomIndex => Type::UINT,
            Self::ObjectToWorld => Type::matrix(Scalar::Float, 4, 3),
        }
    }

    /// The literal operand that names this field.
    pub const fn literal(self) -> Value {
        Value::literal(self as u32)
    }
}

/// The variable that a linked entry point copies its payload into.
fn payload_variable(entry: &Function) -> Option<Value> {
    let loaded = entry.instructions.iter().position(|one| one.op == Op::LoadPayload)?;
    let stores = entry.instructions.iter().filter(|one| one.op == Op::Store);
    let mut operands = stores.map(|store| entry.operands(store));
    operands.find(|both| both[1] == Value::instruction(loaded)).map(|both| both[0])
}

/// Writes the payload back before each `IgnoreHit`, since shader code works on a copy of its stage's payload.
pub fn hand_back_payload(module: &mut Module) {
    let entry =
        module.entry.filter(|entry| Op::IgnoreHit.stages().contains(entry.execution.stage()));
    let Some(variable) =
        entry.and_then(|entry| payload_variable(&module.functions[entry.function]))
    else {
        return;
    };
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            if old.instruction.op == Op::IgnoreHit {
                let payload = rewriter.load(variable);
                rewriter.push(Op::StorePayload, Type::VOID, &[payload]);
            }
            rewriter.keep(old)
        });
    }
}
