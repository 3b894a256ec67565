//! Conversions between the widths of numbers.
//!
//! A number of 8 or 16 bits converts only to and from the one of its kind that has 32. Those are the
//! conversions that a device has even if it can only store such numbers.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::{Lower, Typed};
use crate::types::{Scalar, Type};

impl Lower<'_> {
    /// The same numbers with 32 bits in place of 8 or 16. Any other value is unchanged.
    #[inline]
    pub fn widen(&mut self, value: Typed) -> Typed {
        self.resize(value, value.ty.widened())
    }

    /// A scalar, a vector or a matrix as the type `ty`, which differs from its own at most in width.
    pub fn resize(&mut self, value: Typed, ty: Type) -> Typed {
        if value.ty == ty {
            return value;
        } else if !ty.is_matrix() {
            return self.op(Op::Convert, ty, [value]);
        }
        self.by_part(ty, |lower, index| {
            let column = lower.part(value, index);
            lower.op(Op::Convert, ty.column(), [column])
        })
    }

    /// The low bits of any integers, as integers of the type `scalar`.
    pub fn wrap_to(&mut self, value: Typed, scalar: Scalar) -> Typed {
        let ty = value.ty.with_scalar(scalar);
        if value.ty == ty {
            return value;
        }
        let (wide, target) = (self.widen(value), scalar.widened());
        let resized = self.resize(wide, ty.with_scalar(target.with_sign(value.ty.is_signed())));
        let wrapped = self.reinterpret(resized, target);
        self.resize(wrapped, ty)
    }

    /// Any integers as the nearest of the type `scalar`.
    pub fn saturate_to(&mut self, value: Typed, scalar: Scalar) -> Typed {
        let [own, (least, most)] = [value.ty.scalar().unwrap_or(scalar), scalar]
            .each(|scalar| scalar.part().range().unwrap_or_default());
        let mut fitting = value;
        for (is_past, op, end) in [(own.0 < least, Op::Max, least), (own.1 > most, Op::Min, most)] {
            if is_past {
                let (wide, end) = (self.widen(fitting), self.integer(value.ty.widened(), end));
                fitting = self.binary(op, wide, end);
            }
        }
        self.wrap_to(fitting, scalar)
    }

    /// Any integers as `:int` or `:uint` values, by their own sign. Those of 64 bits saturate.
    #[inline]
    pub fn in_32_bits(&mut self, value: Typed) -> Typed {
        match value.ty.width() {
            64 => self.saturate_to(value, Scalar::Int.with_sign(value.ty.is_signed())),
            _ => self.widen(value),
        }
    }

    /// Any real scalar or vector as the nearest halves.
    pub(super) fn half_of(&mut self, value: Typed) -> Typed {
        let mut float = self.float_of(value, Scalar::Float);
        // An integer that a float cannot hold is far past the largest half.
        if value.ty.has(Scalar::Pair) {
            let low = self.part(value.erased(), 1);
            float = self.rounded_to_odd(float, low);
        } else if value.ty.has(Scalar::Double) {
            let back = self.float_of(float, Scalar::Double);
            let missed = self.binary(Op::Subtract, value, back);
            float = self.rounded_to_odd(float, missed);
        }
        self.op(Op::Convert, value.ty.with_scalar(Scalar::Half), [float])
    }

    /// Of the two floats around a number, the one whose last bit is 1. Rounding that to a half gives
    /// what rounding the number would. The number is `float` plus `missed`.
    fn rounded_to_odd(&mut self, float: Typed, missed: Typed) -> Typed {
        let bits = self.reinterpret(float, Scalar::Int);
        let [is_below, is_above] = [Op::Less, Op::Greater].each(|op| self.against(op, missed, 0));
        let is_negative = self.against(Op::Less, bits, 0);
        let is_too_far = self.select(is_negative, is_above, is_below);
        let nearer_zero = self.against(Op::Subtract, bits, 1);
        let truncated = self.select(is_too_far, nearer_zero, bits);
        let odd = self.against(Op::LogIor, truncated, 1);
        let is_inexact = self.binary(Op::Or, is_below, is_above);
        let bits = self.select(is_inexact, odd, bits);
        self.reinterpret(bits, Scalar::Float)
    }
}
