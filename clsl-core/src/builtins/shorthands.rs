//! Convenience functions from other shading languages, such as `fract` and `saturate`.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Lowering::{Op as By, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Row};
use crate::lower::{Lower, Typed};
use crate::types::{Scalar, Type};

const SELECTABLE: TypeSet = NUMBERS.or(BOOLS);

pub(super) const ROWS: &[Row] = &[
    Row::function("(fract x)", "Returns the fractional part of `x`, which is `(- x (ffloor x))`.",
        &[over(FLOATS, &[T], &[T], With(fract))])
        .gives("(fract (vec2 2.25 -0.25))", "#(0.25 0.75)"),
    Row::function("(step edge x)", "Returns 0 where `x` is less than `edge`, and 1 elsewhere.",
        &[over(FLOATS, &[Spread, Spread], &[T], With(step))])
        .gives("(step 1 (vec3 0 1 2))", "#(0.0 1.0 1.0)"),
    Row::function("(saturate x)", "Limits `x` to the range from 0 to 1. It means `(clamp x 0 1)`.",
        &[over(FLOATS, &[T], &[T], With(saturate))])
        .gives("(saturate (vec3 -1 0.5 2))", "#(0.0 0.5 1.0)"),
    Row::function("(radians degrees)", "Converts an angle from degrees to radians.", &[
        over(FLOATS, &[T], &[T], With(|lower, call| lower.against(Op::Multiply, call.arguments[0], 1f64.to_radians()))),
    ]).widens().gives("(radians 180)", "3.1415927"),
    Row::function("(degrees radians)", "Converts an angle from radians to degrees.", &[
        over(FLOATS, &[T], &[T], With(|lower, call| lower.against(Op::Multiply, call.arguments[0], 1f64.to_degrees()))),
    ]).widens().gives("(degrees 1)", "57.29578"),
    Row::function("(exp2 x)", "Returns 2 raised to the power `x`.",
        &[over(SHORT_FLOATS, &[T], &[T], By(Op::Exp2))]).widens().gives("(exp2 3)", "8.0"),
    Row::function("(log2 x)", "Returns the base-2 logarithm of `x`.",
        &[over(SHORT_FLOATS, &[T], &[T], By(Op::Log2))]).widens().gives("(log2 8)", "3.0"),
    Row::function("(select test then else)", "Returns `then` if the test is true, and `else` otherwise. If the test \
        is a vector of booleans, it chooses each component separately. Unlike `if`, it always evaluates both `then` \
        and `else`.", &[
        over(SELECTABLE.vectors(), &[Is(Type::BOOL), Spread, Spread], &[T], By(Op::Select)),
        over(SELECTABLE, &[Like(Scalar::Bool), Spread, Spread], &[T], By(Op::Select)),
    ]).gives("(select (bvec2 t nil) (ivec2 1 2) 0)", "#(1 0)"),
    super::textures::size("(image-size image)", "Returns the size of a storage image, like GLSL's `imageSize`. The \
        result is the same as that of `texture-size`.")
        .shown("(define-shader measure (:compute :workgroup-size (1))\n    (&uniform (canvas :image2d :format :r32-float) (size :ivec2 :storage :read-write))\n  (setf size (image-size canvas)))"),
];

fn fract(lower: &mut Lower, call: &Call) -> Typed {
    let floor = lower.unary(Op::Floor, call.arguments[0]);
    lower.binary(Op::Subtract, call.arguments[0], floor)
}

fn step(lower: &mut Lower, call: &Call) -> Typed {
    let is_below = lower.binary(Op::Less, call.arguments[1], call.arguments[0]);
    let one = lower.constant(call.result, 1);
    lower.replace(is_below, 0, one)
}

fn saturate(lower: &mut Lower, call: &Call) -> Typed {
    let [low, high] = [0, 1].each(|bound| lower.constant(call.result, bound));
    lower.op(Op::Clamp, call.result, [call.arguments[0], low, high])
}
