//! Conversions between the widths of numbers.

use clsl_base::Each;
use clsl_ir::ir::{Op, Value};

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
        match value.ty.width() == scalar.width() {
            true => self.reinterpret(value, scalar),
            false => self.op(Op::Convert, value.ty.with_scalar(scalar), [value]),
        }
    }

    /// The same bits as signed or as unsigned integers.
    pub fn with_sign(&mut self, value: Typed, is_signed: bool) -> Typed {
        self.reinterpret(value, Scalar::integer_of(is_signed, value.ty.width()))
    }

    /// Converts any integers to the type `scalar`, saturating.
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

    /// Converts any integers to `:int` or `:uint`, keeping their signedness. 64-bit integers saturate.
    #[inline]
    pub fn in_32_bits(&mut self, value: Typed) -> Typed {
        match value.ty.width() {
            64 => self.saturate_to(value, Scalar::integer_of(value.ty.is_signed(), 32)),
            _ => self.widen(value),
        }
    }

    /// Converts floats to the integer type `scalar`, rounding towards zero and saturating. A NaN gives 0.
    pub fn truncate_to(&mut self, float: Typed, scalar: Scalar) -> Typed {
        let float = self.widen(float);
        match scalar.width() {
            _ if scalar == Scalar::Uint => self.unsigned_of(float),
            64 => self.truncate_to_64_bits(float, scalar),
            _ => {
                let integer = self.integer_of(float, float);
                self.saturate_to(integer, scalar)
            }
        }
    }

    fn truncate_to_64_bits(&mut self, float: Typed, scalar: Scalar) -> Typed {
        let ty = float.ty.with_scalar(scalar);
        if !self.guarded {
            return self.op(Op::Convert, ty, [float]);
        }
        // Bits are tested, because `IsNan` makes the whole stage keep NaNs and signed zeros.
        let (own, (least, most)) = (
            float.ty.scalar().unwrap_or(Scalar::Float).part(),
            scalar.part().range().unwrap_or_default(),
        );
        let bits = self.with_sign(float, true);
        let [mask, past, infinity] =
            [own.wrap(-1) >> 1, own.round((most + 1) as f64), own.round(f64::INFINITY)]
                .each(|own| self.of_bits(bits.ty, own));
        let magnitude = self.binary(Op::LogAnd, bits, mask);
        let is_negative = self.against(Op::Less, bits, 0);
        let mut is_outside = self.binary(Op::GreaterEqual, magnitude, past);
        if !scalar.is_signed() {
            is_outside = self.binary(Op::Or, is_outside, is_negative);
        }
        let inside = self.replace(is_outside, 0, float);
        let integer = self.op(Op::Convert, ty, [inside]);

        let [least, most] = [least, most].each(|end| self.integer(ty, end));
        let end = self.select(is_negative, least, most);
        let is_nan = self.binary(Op::Greater, magnitude, infinity);
        let end = self.replace(is_nan, 0, end);
        self.select(is_outside, end, integer)
    }

    /// Converts the operands of a `Switch` on a key of any width to those of a `Switch` on 32 bits.
    pub fn switch_operands(&mut self, key: Typed, operands: &[Value]) -> Vec<Value> {
        let mut operands = operands.to_vec();
        if key.ty.width() < 32 {
            for value in operands.iter_mut().step_by(2) {
                *value = self.widen(Typed { value: *value, ..key }).value;
            }
        } else if key.ty.width() == 64 {
            // Only SPIR-V switches on 64 bits, so each key is replaced by its position, from 1 on.
            let mut found = self.zero(Type::UINT);
            for (value, position) in operands[2..].iter_mut().step_by(2).zip(1u32..) {
                let is_it = self.binary(Op::Equal, key, Typed { value: *value, ..key });
                found = self.replace(is_it, position, found);
                *value = self.constant(Type::UINT, position).value;
            }
            operands[0] = found.value;
        }
        operands
    }

    /// Converts any real scalar or vector to the nearest halves.
    pub(super) fn half_of(&mut self, value: Typed) -> Typed {
        let value = if value.ty.has(Scalar::Double) { self.shortened(value) } else { value };
        // An integer that a float cannot hold is far past the largest half.
        let mut float = self.float_of(value, Scalar::Float);
        if value.ty.has(Scalar::Pair) {
            let low = self.part(value.erased(), 1);
            float = self.rounded_to_odd(float, low);
        }
        self.op(Op::Convert, value.ty.with_scalar(Scalar::Half), [float])
    }

    /// Cuts doubles to the precision of a float, and sets the last bit if any bits were dropped. The results round to
    /// the same halves as the originals. This works on bits, since a driver may skip a conversion to floats and back.
    fn shortened(&mut self, doubles: Typed) -> Typed {
        const DROPPED: u32 = (1 << 29) - 1;
        if !doubles.ty.is_scalar() {
            return self.by_part(doubles.ty, |lower, index| {
                let one = lower.part(doubles, index);
                lower.shortened(one)
            });
        }
        let words = self.op(Op::Bitcast, Type::UVEC2, [doubles]);
        let [low, high] = [0, 1].each(|index| self.part(words, index));
        let dropped = self.against(Op::LogAnd, low, DROPPED);
        let carried = self.against(Op::Add, dropped, DROPPED);
        let odd = self.binary(Op::LogIor, low, carried);
        let low = self.against(Op::LogAnd, odd, !DROPPED);
        let words = self.op(Op::Construct, Type::UVEC2, [low, high]);
        self.op(Op::Bitcast, Type::DOUBLE, [words])
    }

    /// Rounds the number `float` + `missed` to odd: to the neighboring float whose last bit is 1. Rounding that to a
    /// half gives the same result as rounding the exact number.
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
