//! `floor` and the other functions that divide and round, and their remainders.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Lowering::{LibraryWith, Several, With};
use super::arithmetic::zero_divisor;
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Exact, Prelude, Row};
use crate::lower::{Argument, Expression, Lower, Typed};
use crate::number::{Computed, Number, Real, Rounding};
use crate::types::Scalar;

const TWO: &[Pattern] = &[Spread, Spread];

/// A function whose quotient is an integer.
macro_rules! to_integer {
    ($usage:literal, $documentation:literal, $rounding:expr) => {
        Row::function(
            $usage,
            $documentation,
            &[
                over(INTEGERS, TWO, &[T, T], Several(|lower, call| split(lower, call, $rounding))),
                over(INTEGERS, &[T], &[T, T], Several(|lower, call| split(lower, call, $rounding))),
                over(
                    FLOATS,
                    TWO,
                    &[Like(Scalar::Int), T],
                    Several(|lower, call| split(lower, call, $rounding)),
                ),
                over(
                    FLOATS,
                    &[T],
                    &[Like(Scalar::Int), T],
                    Several(|lower, call| split(lower, call, $rounding)),
                ),
                over(
                    PAIRS,
                    TWO,
                    &[Like(Scalar::Int), T],
                    LibraryWith(Prelude::Pairs, "pair-round-by", $rounding as i32),
                ),
                over(
                    PAIRS,
                    &[T],
                    &[Like(Scalar::Int), T],
                    LibraryWith(Prelude::Pairs, "pair-round", $rounding as i32),
                ),
            ],
        )
        .exact(|numbers| exact(numbers, |a, b| $rounding.divide(a, b)))
        .objection(zero_divisor)
        .widens()
    };
}

/// A function whose quotient is a float.
macro_rules! to_float {
    ($usage:literal, $documentation:literal, $rounding:expr) => {
        Row::function(
            $usage,
            $documentation,
            &[
                over(
                    INTEGERS,
                    TWO,
                    &[Like(Scalar::Float), T],
                    Several(|lower, call| split(lower, call, $rounding)),
                ),
                over(
                    INTEGERS,
                    &[T],
                    &[Like(Scalar::Float), T],
                    Several(|lower, call| split(lower, call, $rounding)),
                ),
                over(FLOATS, TWO, &[T, T], Several(|lower, call| split(lower, call, $rounding))),
                over(FLOATS, &[T], &[T, T], Several(|lower, call| split(lower, call, $rounding))),
                over(
                    PAIRS,
                    TWO,
                    &[T, T],
                    LibraryWith(Prelude::Pairs, "pair-split-by", $rounding as i32),
                ),
                over(
                    PAIRS,
                    &[T],
                    &[T, T],
                    LibraryWith(Prelude::Pairs, "pair-split", $rounding as i32),
                ),
            ],
        )
        .exact(|numbers| exact(numbers, |a, b| $rounding.divide_to_float(a, b)))
        .objection(zero_divisor)
        .widens()
    };
}

macro_rules! remainder {
    ($usage:literal, $documentation:literal, $rounding:expr, $op:expr) => {
        Row::function(
            $usage,
            $documentation,
            &[
                over(
                    INTEGERS,
                    TWO,
                    &[T],
                    With(|lower, call| {
                        let divisor = safe_divisor(lower, call.arguments[0], call.arguments[1]);
                        lower.binary($op, call.arguments[0], divisor)
                    }),
                ),
                over(
                    FLOATS,
                    TWO,
                    &[T],
                    With(|lower, call| {
                        // A GPU's own remainder need not be consistent with its quotient, as Lisp requires.
                        divide_floats(lower, call.arguments[0], Some(call.arguments[1]), $rounding)
                            .1
                    }),
                ),
                over(
                    PAIRS,
                    TWO,
                    &[T],
                    LibraryWith(Prelude::Pairs, "pair-remainder", $rounding as i32),
                ),
            ],
        )
        .exact(|numbers| Ok($rounding.divide(numbers[0].real()?, numbers[1].real()?)?.1.into()))
        .objection(zero_divisor)
        .widens()
    };
}

pub(super) const ROWS: &[Row] = &[
    to_integer!("(floor number [divisor])", "Divides `number` by `divisor`, which is 1 by default, and rounds down. \
        It returns two values: the quotient, as an integer, and the remainder. For GLSL's `floor`, which returns a \
        float, use `ffloor`. Dividing an integer by zero returns that integer and 0. A quotient of floats that is \
        outside the range of `:int` becomes the nearest `:int`, and a NaN becomes 0.",
        Rounding::Floor).gives("(floor -7 2)", "-4 1"),
    to_integer!("(ceiling number [divisor])", "Like `floor`, but rounds up.",
        Rounding::Ceiling).gives("(ceiling 2.25)", "3 -0.75"),
    to_integer!("(truncate number [divisor])", "Like `floor`, but rounds towards zero. This is Rust's `/` on \
        integers, and GLSL's `int(x)` on a float.", Rounding::Truncate).gives("(truncate -7 2)", "-3 -1"),
    to_integer!("(round number [divisor])", "Like `floor`, but rounds to the nearest integer. A tie goes to the even \
        one.", Rounding::Round).gives("(round 2.5)", "2 0.5"),
    to_float!("(ffloor number [divisor])", "Like `floor`, but returns the quotient as a float. With one argument, it \
        is GLSL's `floor`.", Rounding::Floor).gives("(ffloor -0.25)", "-1.0 0.75"),
    to_float!("(fceiling number [divisor])", "Like `ceiling`, but returns the quotient as a float. With one \
        argument, it is GLSL's `ceil`.", Rounding::Ceiling).gives("(fceiling 1.5)", "2.0 -0.5"),
    to_float!("(ftruncate number [divisor])", "Like `truncate`, but returns the quotient as a float. With one \
        argument, it is GLSL's `trunc`.", Rounding::Truncate).gives("(ftruncate -1.5)", "-1.0 -0.5"),
    to_float!("(fround number [divisor])", "Like `round`, but returns the quotient as a float. With one argument, it \
        is GLSL's `roundEven`.", Rounding::Round).gives("(fround 3.5)", "4.0 -0.5"),
    remainder!("(mod number divisor)", "Returns the remainder of `floor`, which has the sign of `divisor`, like \
        GLSL's `mod`.", Rounding::Floor, Op::Mod).gives("(mod -7 3)", "2"),
    remainder!("(rem number divisor)", "Returns the remainder of `truncate`, which has the sign of `number`, like \
        Rust's `%`.", Rounding::Truncate, Op::Rem).gives("(rem -7 3)", "-1"),
];

fn exact(
    numbers: &[Number],
    divide: impl Fn(Real, Real) -> Computed<(Real, Real)>,
) -> Computed<Exact> {
    let divisor = numbers.get(1).map_or(Ok(Real::integer(1)), |divisor| divisor.real())?;
    let (quotient, remainder) = divide(numbers[0].real()?, divisor)?;
    Ok(Exact::Two(quotient.into(), remainder.into()))
}

fn split(lower: &mut Lower, call: &Call, rounding: Rounding) -> Expression {
    let (dividend, divisor) = (call.arguments[0], call.arguments.get(1).copied());
    let (quotient, remainder) = match (INTEGERS.contains(dividend.ty), divisor) {
        (true, Some(divisor)) => divide_integers(lower, dividend, divisor, rounding),
        (true, None) => (dividend, lower.zero(dividend.ty)),
        (false, _) => divide_floats(lower, dividend, divisor, rounding),
    };
    let quotient = match call.result.scalar() {
        _ if quotient.ty == call.result => quotient,
        Some(Scalar::Int) if divisor.is_none() && dividend.ty == quotient.ty => {
            lower.integer_of(quotient, dividend)
        }
        Some(Scalar::Int) => lower.integer_of(quotient, quotient),
        _ => lower.float_of(quotient, Scalar::Float),
    };
    lower.values(&[Argument::of(quotient, call.form), Argument::of(remainder, call.form)])
}

fn divide_floats(
    lower: &mut Lower,
    dividend: Typed,
    divisor: Option<Typed>,
    rounding: Rounding,
) -> (Typed, Typed) {
    let op = match rounding {
        Rounding::Floor => Op::Floor,
        Rounding::Ceiling => Op::Ceiling,
        Rounding::Truncate => Op::Truncate,
        Rounding::Round => Op::Round,
    };
    let ratio = divisor.map_or(dividend, |divisor| lower.binary(Op::Divide, dividend, divisor));
    let quotient = lower.unary(op, ratio);
    let taken = divisor.map_or(quotient, |divisor| lower.binary(Op::Multiply, quotient, divisor));
    (quotient, lower.binary(Op::Subtract, dividend, taken))
}

/// Replaces the divisor by 1 wherever the division would be undefined, so that the quotient is the dividend.
fn safe_divisor(lower: &mut Lower, dividend: Typed, divisor: Typed) -> Typed {
    let constants = &lower.module.constants;
    let harmless = |id| !matches!(constants.integer(id), Some(0 | -1));
    let is_safe = |id| harmless(id) && constants.parts(id).iter().all(|part| harmless(*part));
    if !lower.guarded || divisor.value.as_constant().is_some_and(is_safe) {
        return divisor;
    }
    if !divisor.ty.is_signed() {
        return lower.against(Op::Max, divisor, 1);
    }
    let least = lower.integer(dividend.ty, -1 << (dividend.ty.width() - 1));
    let (least, minus_one) =
        (lower.binary(Op::Equal, dividend, least), lower.against(Op::Equal, divisor, -1));
    let (overflows, zero) =
        (lower.binary(Op::And, least, minus_one), lower.against(Op::Equal, divisor, 0));
    let undefined = lower.binary(Op::Or, overflows, zero);
    lower.replace(undefined, 1, divisor)
}

/// Truncates, then steps the quotient away from zero where the rounding asks for it.
fn divide_integers(
    lower: &mut Lower,
    dividend: Typed,
    divisor: Typed,
    rounding: Rounding,
) -> (Typed, Typed) {
    let divisor = safe_divisor(lower, dividend, divisor);
    let quotient = lower.binary(Op::Divide, dividend, divisor);
    let taken = lower.binary(Op::Multiply, quotient, divisor);
    let remainder = lower.binary(Op::Subtract, dividend, taken);
    let signed = dividend.ty.is_signed();
    if rounding == Rounding::Truncate || (rounding == Rounding::Floor && !signed) {
        return (quotient, remainder);
    }
    let negative = match signed {
        true => {
            let signs = lower.binary(Op::LogXor, dividend, divisor);
            lower.against(Op::Less, signs, 0)
        }
        false => lower.zero(dividend.ty.with_scalar(Scalar::Bool)),
    };
    let steps = match rounding {
        Rounding::Round => is_past_half(lower, quotient, remainder, divisor),
        _ => {
            let inexact = lower.against(Op::NotEqual, remainder, 0);
            let wrong_side =
                if rounding == Rounding::Floor { negative } else { lower.unary(Op::Not, negative) };
            lower.binary(Op::And, inexact, wrong_side)
        }
    };
    let away = match rounding {
        Rounding::Floor => lower.constant(dividend.ty, -1),
        _ => lower.constant(dividend.ty, 1),
    };
    let away = if rounding == Rounding::Round { lower.replace(negative, -1, away) } else { away };
    let stepped = lower.binary(Op::Add, quotient, away);
    let quotient = lower.select(steps, stepped, quotient);
    let taken = lower.binary(Op::Multiply, quotient, divisor);
    (quotient, lower.binary(Op::Subtract, dividend, taken))
}

/// Whether the remainder is more than half the divisor, or exactly half with an odd quotient.
fn is_past_half(lower: &mut Lower, quotient: Typed, remainder: Typed, divisor: Typed) -> Typed {
    // The magnitudes are unsigned, since that of the minimum signed integer does not fit in its own type.
    let [remainder, divisor] = [remainder, divisor].each(|value| {
        let magnitude = if value.ty.is_signed() { lower.unary(Op::Abs, value) } else { value };
        lower.with_sign(magnitude, false)
    });
    let odd = lower.against(Op::LogAnd, quotient, 1);
    let odd = lower.with_sign(odd, false);
    let (near, far) =
        (lower.binary(Op::Add, remainder, odd), lower.binary(Op::Subtract, divisor, remainder));
    lower.binary(Op::Greater, near, far)
}
