//! Guards for float functions that some API leaves undefined where Lisp has an answer.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Call;
use crate::lower::{Lower, Typed};
use crate::types::Scalar;

/// Whether `low` and `high` are constants, and each component of `low` is below that of `high`.
fn are_ordered(lower: &Lower, low: Typed, high: Typed) -> bool {
    let constants = &lower.module.constants;
    let components = |typed: Typed| {
        let id = typed.value.as_constant()?;
        let all = [id].into_iter().chain(constants.parts(id).iter().copied());
        let scalar = typed.ty.scalar()?.part();
        Some(all.filter_map(|id| constants.bits(id)).map(move |bits| scalar.float(bits)))
    };
    components(low)
        .zip(components(high))
        .is_some_and(|(low, high)| low.zip(high).all(|(a, b)| a < b))
}

/// Whether the float `x` is the result of `abs`, or of `max` or `clamp` with a constant lower bound of at least 0.
pub(super) fn is_never_negative(lower: &mut Lower, x: Typed) -> bool {
    let function = &lower.builder.function;
    let Some(made) = x.value.as_instruction().map(|index| &function.instructions[index]) else {
        return false;
    };
    let ((Op::Max, &[_, value]) | (Op::Clamp, &[_, value, _])) = (made.op, function.operands(made))
    else {
        return made.op == Op::Abs;
    };
    let (zero, bound) = (lower.zero(x.ty), Typed { value, ty: x.ty });
    bound.value == zero.value || are_ordered(lower, zero, bound)
}

/// Lowers `clamp`. GLSL and SPIR-V leave the result undefined if `low` is above `high`.
pub(super) fn clamp(lower: &mut Lower, call: &Call) -> Typed {
    let [x, low, high] = [0, 1, 2].each(|index| call.arguments[index]);
    let is_float = x.ty.scalar().is_some_and(Scalar::is_float);
    if is_float && (!lower.guarded || are_ordered(lower, low, high)) {
        return lower.op(Op::Clamp, x.ty, [x, low, high]);
    }
    let raised = lower.binary(Op::Max, x, low);
    lower.binary(Op::Min, raised, high)
}

/// Lowers `smoothstep`. GLSL and SPIR-V leave it undefined if `low` is above `high`, but shaders
/// often write a falling curve that way.
pub(super) fn smoothstep(lower: &mut Lower, call: &Call) -> Typed {
    let [mut low, mut high, mut x] = [0, 1, 2].each(|index| call.arguments[index]);
    if lower.guarded && !are_ordered(lower, low, high) {
        let (offset, width) =
            (lower.binary(Op::Subtract, x, low), lower.binary(Op::Subtract, high, low));
        x = lower.binary(Op::Divide, offset, width);
        (low, high) = (lower.constant(x.ty, 0), lower.constant(x.ty, 1));
    }
    lower.op(Op::Smoothstep, x.ty, [low, high, x])
}

/// Lowers `tanh`. A GPU may divide `sinh` by `cosh`, which both overflow, so the guard clamps the argument to ±10.
/// Beyond that, the nearest float is ±1.
pub(super) fn tanh(lower: &mut Lower, call: &Call) -> Typed {
    let mut x = call.arguments[0];
    if lower.guarded {
        let [low, high] = [-10, 10].each(|bound| lower.constant(x.ty, bound));
        x = lower.op(Op::Clamp, x.ty, [x, low, high]);
    }
    lower.unary(Op::Tanh, x)
}

/// Lowers `asinh`. A GPU may take the logarithm of x + sqrt(x² + 1), and that sum rounds to 0 for a large negative x.
pub(super) fn asinh(lower: &mut Lower, call: &Call) -> Typed {
    let x = call.arguments[0];
    if !lower.guarded {
        return lower.unary(Op::Asinh, x);
    }
    let (magnitude, is_negative) = (lower.unary(Op::Abs, x), lower.against(Op::Less, x, 0));
    let positive = lower.unary(Op::Asinh, magnitude);
    let negative = lower.unary(Op::Negate, positive);
    lower.select(is_negative, negative, positive)
}

/// Lowers `atan` of two arguments, which a GPU leaves undefined at the origin. There, Lisp gives the angle of the
/// point (1, 0) or (-1, 0), by the sign of x.
pub(super) fn atan(lower: &mut Lower, call: &Call) -> Typed {
    let (y, mut x) = (call.arguments[0], call.arguments[1]);
    if lower.guarded {
        let [y_is_zero, x_is_zero] = [y, x].each(|one| lower.against(Op::Equal, one, 0));
        let is_origin = lower.binary(Op::And, y_is_zero, x_is_zero);
        let bits = lower.op(Op::Bitcast, x.ty.with_scalar(Scalar::Uint), [x]);
        let one = lower.against(Op::LogIor, bits, 1f32.to_bits());
        let one = lower.op(Op::Bitcast, x.ty, [one]);
        x = lower.select(is_origin, one, x);
    }
    lower.binary(Op::Atan2, y, x)
}

/// Lowers a float power. A GPU leaves zero to the power zero undefined, and the guard makes it 1, as for integers.
pub(super) fn power(lower: &mut Lower, base: Typed, power: Typed) -> Typed {
    let result = lower.binary(Op::Power, base, power);
    let zero = lower.zero(power.ty);
    if !lower.guarded || are_ordered(lower, zero, power) || are_ordered(lower, zero, base) {
        return result;
    }
    let is_zero = lower.binary(Op::Equal, power, zero);
    lower.replace(is_zero, 1, result)
}
