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

/// A function that gives the low bits of any integer, as the type of its own name.
macro_rules! wrapping {
    ($usage:literal, $documentation:literal, $scalar:ident) => {
        Row::function(
            $usage,
            $documentation,
            &[over(
                INTEGERS,
                &[T],
                &[Like(Scalar::$scalar)],
                With(|lower, call| lower.wrap_to(call.arguments[0], Scalar::$scalar)),
            )],
        )
    };
}

pub(super) const ROWS: &[Row] = &[
    Row::function("(float number [prototype])", "The nearest float, in the number's shape. With the prototype `1.0` it is a `:float`, and with `1d0` a `:double`; with none, a double stays one.", &[
        over(INTEGERS.or(PAIRS), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(HALVES.and_matrices(), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(SINGLES.or(DOUBLES).or(COMPLEXES).and_matrices(), &[T], &[T], Same),
        over(ANY_NUMBER, &[T, Is(Type::FLOAT)], &[Like(Scalar::Float)], TO_SINGLE),
        over(ANY_NUMBER, &[T, Is(Type::DOUBLE)], &[Like(Scalar::Double)], TO_DOUBLE),
        over(COMPLEXES, &[T, Is(Type::FLOAT)], &[Is(Type::COMPLEX)], TO_SINGLE),
        over(COMPLEXES, &[T, Is(Type::DOUBLE)], &[Is(DOUBLE_COMPLEX)], TO_DOUBLE),
    ]).makes_float().exact(exact_float).on_elements(super::OnElements::Convert(Scalar::Float)).gives("(float (ivec2 1 -2))", "#(1.0 -2.0)"),
    Row::function("(half number)", "The nearest `:half`, or the even one of two, in the number's shape. From 65520 on, that is an infinity.", &[
        over(ANY_NUMBER, &[T], &[Like(Scalar::Half)], With(|lower, call| lower.float_of(call.arguments[0], Scalar::Half))),
    ]).makes_float().on_elements(super::OnElements::Convert(Scalar::Half)).gives("(half (vec2 0.1 2049))", "#(0.099975586 2048.0)"),
    wrapping!("(int integer)", "The `:int` with the integer's low 32 bits. A float becomes an integer by `truncate` and its kin.", Int).gives("(int 4294967295)", "-1"),
    wrapping!("(uint integer)", "The `:uint` with the integer's low 32 bits. A float becomes a `:uint` by `truncate-to`.", Uint).gives("(uint -1)", "4294967295"),
    wrapping!("(int8 integer)", "The `:int8` with the integer's low 8 bits.", Int8).gives("(int8 200)", "-56"),
    wrapping!("(uint8 integer)", "The `:uint8` with the integer's low 8 bits.", Uint8).gives("(uint8 (ivec2 300 -1))", "#(44 255)"),
    wrapping!("(int16 integer)", "The `:int16` with the integer's low 16 bits.", Int16).gives("(int16 40000)", "-25536"),
    wrapping!("(uint16 integer)", "The `:uint16` with the integer's low 16 bits.", Uint16).gives("(uint16 -1)", "65535"),
    wrapping!("(int64 integer)", "The `:int64` with the integer's low 64 bits.", Int64).gives("(* (int64 65536) -65536)", "-4294967296"),
    wrapping!("(uint64 integer)", "The `:uint64` with the integer's low 64 bits.", Uint64).gives("(uint64 -1)", "18446744073709551615"),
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
    let (low, high) = scalar.part().range().unwrap_or_default();
    let (low, high) = (low as f64, high as f64);
    // Only a number far outside the range is too large to divide exactly.
    let whole = Rounding::Truncate.divide(real, Real::integer(1)).map_or(real, |(whole, _)| whole);
    whole.to_f64().clamp(low, high)
}
