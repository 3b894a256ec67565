//! The functions that take floats apart.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Lowering::{Library, Op as By, Several, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Prelude, Row};
use crate::lower::{Argument, Expression, Lower, Typed};
use crate::types::{Scalar, Type};

const BOOL: &[Pattern] = &[Is(Type::BOOL)];

pub(super) const ROWS: &[Row] = &[
    Row::function("(decode-float x)", "Splits a float into three values: the significand, which is at least 1/2 and \
        less than 1; the exponent, as an `:int`; and the sign. It is like GLSL's `frexp`, with the sign returned \
        separately. For an infinity or a NaN, the values are its absolute value, 0 and its sign.", &[
        over(FLOATS, &[T], &[T, Like(Scalar::Int), T], Several(decode)),
    ]).widens().gives("(decode-float -12.0)", "0.75 4 -1.0"),
    Row::function("(scale-float x count)", "Multiplies `x` by 2 raised to the integer `count`, like GLSL's `ldexp`.", &[
        over(SHORT_FLOATS, &[Spread, Count], &[T], Library(Prelude::Numbers, "scale-single")),
        over(DOUBLES, &[Spread, Count], &[T], Library(Prelude::Numbers, "scale-double")),
    ]).widens().gives("(scale-float 0.75 4)", "12.0"),
    Row::function("(float-sign x [magnitude])", "Returns `magnitude`, which is 1 by default, with the sign of `x`, \
        like Rust's `magnitude.copysign(x)`. The sign of -0.0 is negative.", &[
        over(FLOATS, &[T], &[T], With(|lower, call| sign(lower, call.arguments[0]))),
        over(FLOATS, &[Spread, Spread], &[T], With(|lower, call| with_sign(lower, call.arguments[0], call.arguments[1]))),
    ]).widens().gives("(float-sign -0.0 3.0)", "-3.0"),
    Row::function("(float-nan-p x)", "Returns whether the float is a NaN, like GLSL's `isnan`.",
        &[over(FLOATS.scalars(), &[T], BOOL, By(Op::IsNan))])
        .widens().gives("(float-nan-p (float-from-bits #x7fc00000))", "T"),
    Row::function("(float-infinity-p x)", "Returns whether the float is an infinity, like GLSL's `isinf`.",
        &[over(FLOATS.scalars(), &[T], BOOL, By(Op::IsInf))])
        .widens().gives("(float-infinity-p most-positive-single-float)", "NIL"),
    Row::function("(float-bits x)", "Returns the bits of a `:float` as a `:uint`, like GLSL's `floatBitsToUint`.",
        &[over(SINGLES, &[T], &[Like(Scalar::Uint)], By(Op::Bitcast))])
        .gives("(float-bits 1.0)", "1065353216"),
    Row::function("(float-from-bits integer)", "Returns the `:float` that has the given bits, like GLSL's \
        `uintBitsToFloat`.", &[
        over(WORDS, &[T], &[Like(Scalar::Float)], By(Op::Bitcast)),
    ]).gives("(float-from-bits #x40000000)", "2.0"),
];

fn sign(lower: &mut Lower, float: Typed) -> Typed {
    let one = lower.constant(float.ty, 1);
    with_sign(lower, float, one)
}

/// Gives `magnitude` the sign of `sign`. It works on the bits, since no comparison can tell 0.0 from -0.0.
fn with_sign(lower: &mut Lower, sign: Typed, magnitude: Typed) -> Typed {
    let merge = |lower: &mut Lower, sign: Typed, magnitude: Typed, mask: Typed| {
        let [sign_bits, bits] =
            [sign, magnitude].each(|float| lower.op(Op::Bitcast, mask.ty, [float]));
        let differing = lower.binary(Op::LogXor, sign_bits, bits);
        let flip = lower.binary(Op::LogAnd, differing, mask);
        let merged = lower.binary(Op::LogXor, bits, flip);
        lower.op(Op::Bitcast, sign.ty, [merged])
    };
    if sign.ty.has(Scalar::Float) {
        lower.signed_zeros.float = true;
        let mask = lower.constant(sign.ty.with_scalar(Scalar::Uint), 1u32 << 31);
        return merge(lower, sign, magnitude, mask);
    }
    lower.signed_zeros.double = true;
    let words = [0, 1u32 << 31].each(|word| lower.constant(Type::UINT, word));
    let mask = lower.assemble(Type::UVEC2, &words);
    lower.by_part(sign.ty, |lower, index| {
        let (sign, magnitude) = (lower.component(sign, index), lower.component(magnitude, index));
        merge(lower, sign, magnitude, mask)
    })
}

fn decode(lower: &mut Lower, call: &Call) -> Expression {
    let float = call.arguments[0];
    let magnitude = lower.unary(Op::Abs, float);
    let special = lower.guarded.then(|| {
        let [nan, infinite] = [Op::IsNan, Op::IsInf]
            .each(|op| lower.op(op, float.ty.with_scalar(Scalar::Bool), [float]));
        lower.binary(Op::Or, nan, infinite)
    });
    // Infinities and NaNs are replaced by zero, whose exponent is the 0 that they must give.
    let finite = special.map_or(magnitude, |special| lower.replace(special, 0, magnitude));
    let tuple = lower.tuple(&[float.ty, float.ty.with_scalar(Scalar::Int)]);
    let parts = lower.op(Op::Frexp, tuple, [finite]);
    let (significand, exponent) = (lower.part(parts, 0), lower.part(parts, 1));
    let significand =
        special.map_or(significand, |special| lower.select(special, magnitude, significand));
    let values = [significand, exponent, sign(lower, float)];
    lower.values(&values.each(|value| Argument::of(value, call.form)))
}
