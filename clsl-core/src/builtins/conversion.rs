//! The functions that change the kind of a number.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_ir::ir::Op;

use super::Lowering::{Library, Same, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Exact, Prelude, Row};
use crate::lower::{Lower, Typed};
use crate::number::{Computed, Number, Real, Rounding};
use crate::types::{Scalar, Type};

const ANY_NUMBER: TypeSet = REALS.or(MATRICES);
const DOUBLE_COMPLEX: Type = Type::of(Scalar::DoubleComplex);
const TO_SINGLE: super::Lowering =
    With(|lower, call| lower.float_of(call.arguments[0], Scalar::Float));
const TO_DOUBLE: super::Lowering =
    With(|lower, call| lower.float_of(call.arguments[0], Scalar::Double));

pub(super) const ROWS: &[Row] = &[
    Row::function("(float number [prototype])", "The nearest float, in the number's shape. With the prototype `1.0` it is a `:float`, and with `1d0` a `:double`; with none, a double stays one.", &[
        over(INTEGERS.or(PAIRS), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(FLOATS.or(MATRICES).or(COMPLEXES), &[T], &[T], Same),
        over(ANY_NUMBER, &[T, Is(Type::FLOAT)], &[Like(Scalar::Float)], TO_SINGLE),
        over(ANY_NUMBER, &[T, Is(Type::DOUBLE)], &[Like(Scalar::Double)], TO_DOUBLE),
        over(COMPLEXES, &[T, Is(Type::FLOAT)], &[Is(Type::COMPLEX)], TO_SINGLE),
        over(COMPLEXES, &[T, Is(Type::DOUBLE)], &[Is(DOUBLE_COMPLEX)], TO_DOUBLE),
    ]).makes_float().exact(exact_float).gives("(float (ivec2 1 -2))", "#(1.0 -2.0)"),
    Row::function("(int integer)", "The `:int` with the same bits. A float becomes an integer by `truncate` and its kin.", &[
        over(INTEGERS, &[T], &[Like(Scalar::Int)], With(|lower, call| lower.reinterpret(call.arguments[0], Scalar::Int))),
    ]).gives("(int 4294967295)", "-1"),
    Row::function("(uint integer)", "The `:uint` with the same bits. A float becomes a `:uint` by `truncate-to`.", &[
        over(INTEGERS, &[T], &[Like(Scalar::Uint)], With(|lower, call| lower.reinterpret(call.arguments[0], Scalar::Uint))),
    ]).gives("(uint -1)", "4294967295"),
    Row::function("(truncate-to type number)", "The real rounded towards zero, as the integer type: `:int` or `:uint`. \
        A vector gives a vector, whose own type may be written instead. A number that the type cannot hold gives the \
        nearer end of its range, and a NaN gives 0.", &[
        over(NUMBERS, &[Named(Scalar::Int), T], &[Like(Scalar::Int)], With(truncate_to)),
        over(NUMBERS, &[Named(Scalar::Uint), T], &[Like(Scalar::Uint)], With(truncate_to)),
        over(PAIRS, &[Named(Scalar::Int), T], &[Like(Scalar::Int)], Library(Prelude::Pairs, "pair-to-int")),
        over(PAIRS, &[Named(Scalar::Uint), T], &[Like(Scalar::Uint)], Library(Prelude::Pairs, "pair-to-uint")),
    ]).takes_type(truncate_literal).gives("(truncate-to :uint (vec3 -1 2.75 3e9))", "#(0 2 3000000000)"),
    Row::function("(dfloat number)", "The float pair nearest the number, in its shape.", &[
        over(NO_T, &[Is(Type::PAIR)], &[Is(Type::PAIR)], Same),
        over(PAIRS.vectors(), &[T], &[T], Same),
        over(SINGLES, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-float")),
        over(INTEGERS, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-integer")),
        over(DOUBLES, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-double")),
    ]).makes_float().gives("(+ (dfloat 16777216) 1)", "1.6777217d7"),
];

fn exact_float(numbers: &[Number]) -> Computed<Exact> {
    let real = numbers[0].real()?;
    Ok(match numbers.get(1) {
        Some(prototype) => real.to_float(prototype.real()?)?,
        None => real.irrational(|value| value)?,
    }
    .into())
}

fn truncate_to(lower: &mut Lower, call: &Call) -> Typed {
    let (number, is_signed) = (call.arguments[1], call.result.has(Scalar::Int));
    match number.ty.scalar() {
        _ if number.ty == call.result => number,
        Some(Scalar::Int) => {
            let fitting = lower.against(Op::Max, number, 0);
            lower.reinterpret(fitting, Scalar::Uint)
        }
        Some(Scalar::Uint) => {
            let fitting = lower.against(Op::Min, number, i32::MAX);
            lower.reinterpret(fitting, Scalar::Int)
        }
        _ if is_signed => lower.integer_of(number, number),
        _ => lower.unsigned_of(number),
    }
}

/// The result is a whole number, which a double holds exactly.
fn truncate_literal(real: Real, scalar: Scalar) -> f64 {
    let (low, high) = match scalar {
        Scalar::Int => (i32::MIN.into(), i32::MAX.into()),
        Scalar::Bool
        | Scalar::Uint
        | Scalar::Float
        | Scalar::Double
        | Scalar::Pair
        | Scalar::Complex
        | Scalar::DoubleComplex
        | Scalar::Enum => (0.0, u32::MAX.into()),
    };
    // Only a number far outside the range is too large to divide exactly.
    let whole = Rounding::Truncate.divide(real, Real::integer(1)).map_or(real, |(whole, _)| whole);
    whole.to_f64().clamp(low, high)
}
