//! What ray queries and ray pipelines share: the type `ray-hit`, and the guard of a ray.

use clsl_base::{CollectVec, Id, known};
use clsl_ir::ir::rays::{HitField, flags};
use clsl_ir::ir::{Op, Value};
use clsl_ir::types::Keywords;

use super::place::Place;
use crate::builtins::intrinsic::Application;
use crate::builtins::rays::RayAction;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Lower, Typed};
use crate::types::{Member, Scalar, Type};

/// The bits of a float's exponent, which are also those of the positive infinity.
pub(super) const EXPONENT: u32 = 0x7F80_0000;

/// The slots of a `ray-hit`, in order.
fn slots() -> impl Iterator<Item = HitField> {
    HitField::ALL.iter().copied().filter(|field| *field != HitField::Triangle)
}

/// A ray that Vulkan allows.
pub(super) struct Ray {
    /// The ray's seven operands in the IR.
    pub operands: [Value; 7],
    pub near: Typed,
    pub far: Typed,
}

impl Lower<'_> {
    /// Maps a float to a `:uint` that keeps the order of the floats from zero to infinity. A negative float or a NaN
    /// ranks above infinity. A driver may assume that floats are never NaNs, but cannot do so for this integer.
    pub(super) fn rank(&mut self, float: Typed) -> Typed {
        let bits = self.op(Op::Bitcast, Type::UINT, [float]);
        let is_negative_zero = self.against(Op::Equal, bits, 1u32 << 31);
        self.replace(is_negative_zero, 0, bits)
    }

    fn is_finite(&mut self, vector: Typed) -> Typed {
        let bits = self.op(Op::Bitcast, Type::UVEC3, [vector]);
        let exponents = self.against(Op::LogAnd, bits, EXPONENT);
        let each = self.against(Op::NotEqual, exponents, EXPONENT);
        self.op(Op::All, Type::BOOL, [each])
    }
}

impl Checker<'_> {
    pub(super) fn on_rays(
        &mut self,
        action: RayAction,
        call: &Application,
        place: Option<Id<Place>>,
    ) -> Checked<Typed> {
        match action {
            RayAction::Closest => self.closest_hit(call),
            RayAction::Blocked => self.is_blocked(call),
            RayAction::Field(field) => {
                let position = slots().take_while(|slot| *slot != field).count();
                Ok(self.lower.part(call.value(0), position as u32))
            }
            RayAction::NoHit => {
                let ty = self.ray_hit_type();
                Ok(self.lower.zero(ty))
            }
            RayAction::Trace => self.trace_ray(call, place.ok_or(Stop::Silent)?),
            RayAction::Call => self.call_shader(call, place.ok_or(Stop::Silent)?),
            RayAction::CurrentHit => Ok(self.make_hit(&mut |lower, field| {
                lower.raw(Op::CurrentHit, Type::plain(field.ty()), &[field.literal()])
            })),
            RayAction::Ignore => {
                self.lower.statement(Op::IgnoreHit, &[]);
                self.lower.statement(Op::Unreachable, &[]);
                Err(Stop::Silent)
            }
            RayAction::Report => Ok(self.report_hit(call)),
        }
    }

    /// The struct `ray-hit`, which is made when it is first needed.
    pub(in crate::check) fn ray_hit_type(&mut self) -> Type {
        if let Some(ty) = self.catalog.ray_hit {
            return ty;
        }
        let members = slots().map(|field| Member {
            name: Some(self.lower.module.names.intern(field.name())),
            ty: Type::plain(field.ty()),
            qualifiers: Default::default(),
        });
        let members = members.collect_vec();
        let ty = self.lower.records.add_struct(self.lower.module, Some(known::RAY_HIT), members);
        *self.catalog.ray_hit.insert(ty)
    }

    /// Makes a `ray-hit` whose `found` slot is true. `read` gives the other slots.
    pub(super) fn make_hit(
        &mut self,
        read: &mut dyn FnMut(&mut Lower, HitField) -> Typed,
    ) -> Typed {
        let (ty, lower) = (self.ray_hit_type(), &mut self.lower);
        let slot =
            |field| if field == HitField::Found { lower.truth(true) } else { read(lower, field) };
        let parts = slots().map(slot).collect_vec();
        lower.assemble(ty, &parts)
    }

    /// The ray of a call, with the flags `bits` and those of its `:cull`. A ray that Vulkan forbids
    /// is replaced by one that hits nothing.
    pub(super) fn ray(&mut self, call: &Application, mut bits: u32) -> Ray {
        let lower = &mut self.lower;
        if let Some(side) = call.key(known::KEY_CULL).and_then(|side| lower.known_integer(side)) {
            bits |= [flags::CULL_BACK, flags::CULL_FRONT][side as usize];
        }
        let (mut origin, mut direction) = (call.value(1), call.value(2));
        let mut near = call.key(known::KEY_NEAR).unwrap_or_else(|| lower.zero(Type::FLOAT));
        let mut far =
            call.key(known::KEY_FAR).unwrap_or_else(|| lower.constant(Type::FLOAT, f32::MAX));
        let mut mask = match call.key(known::KEY_MASK) {
            Some(mask) => {
                let mask = lower.reinterpret(mask, Scalar::Uint);
                lower.against(Op::LogAnd, mask, 0xFF)
            }
            None => lower.constant(Type::UINT, 0xFF),
        };
        if lower.guarded {
            let (least, most) = (lower.rank(near), lower.rank(far));
            let mut is_allowed = lower.against(Op::LessEqual, most, EXPONENT);
            for also in [
                lower.binary(Op::LessEqual, least, most),
                lower.is_finite(origin),
                lower.is_finite(direction),
            ] {
                is_allowed = lower.binary(Op::And, is_allowed, also);
            }
            for (value, otherwise) in [
                (&mut origin, 0),
                (&mut direction, 1),
                (&mut near, 0),
                (&mut far, 0),
                (&mut mask, 0),
            ] {
                let otherwise = lower.constant(value.ty, otherwise);
                *value = lower.select(is_allowed, *value, otherwise);
            }
        }
        let (scene, bits) =
            (lower.unary(Op::Load, call.value(0)), lower.constant(Type::UINT, bits));
        let operands = [
            scene.value,
            bits.value,
            mask.value,
            origin.value,
            near.value,
            direction.value,
            far.value,
        ];
        Ray { operands, near, far }
    }
}
