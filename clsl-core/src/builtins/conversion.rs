//! The conversions between numeric types.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_ir::ir::Op;

use super::Lowering::{Library, Same, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Exact, Prelude, Row, TypeArgument};
use crate::lower::{Lower, Typed};
use crate::number::{Computed, Number};
use crate::types::{Scalar, Type};

const ANY_NUMBER: TypeSet = REALS.or(MATRICES);
const DOUBLE_COMPLEX: Type = Type::of(Scalar::DoubleComplex);
const TO_SINGLE: super::Lowering =
    With(|lower, call| lower.float_of(call.arguments[0], Scalar::Float));
const TO_HALF: super::Lowering =
    With(|lower, call| lower.float_of(call.arguments[0], Scalar::Half));
const TO_DOUBLE: super::Lowering =
    With(|lower, call| lower.float_of(call.arguments[0], Scalar::Double));

/// The row of a conversion to one integer type, which keeps the low bits of its argument.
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
        .converts_to(Scalar::$scalar)
    };
}

/// The signatures of `truncate-to`, for each of these integer types.
macro_rules! truncations {
    ($($scalar:ident)*) => {
        &[$(
            over(NUMBERS, &[Named(Scalar::$scalar), T], &[Like(Scalar::$scalar)], With(truncate_to)),
            over(PAIRS, &[Named(Scalar::$scalar), T], &[Like(Scalar::$scalar)], Library(Prelude::Pairs, "pair-to-integer")),
        )*]
    };
}

pub(super) const ROWS: &[Row] = &[
    Row::function("(float number [prototype])", "Converts a number, or each component of a vector or a matrix, to \
        the nearest float. The type of `prototype` chooses the type of the result: `1.0` for `:float`, `1d0` for \
        `:double`, or any half for `:half`. With no prototype the result is a `:float`, except that a double stays a \
        double.", &[
        over(INTEGERS.or(PAIRS), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(HALVES.and_matrices(), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(SINGLES.or(DOUBLES).or(COMPLEXES).and_matrices(), &[T], &[T], Same),
        over(ANY_NUMBER, &[T, Is(Type::FLOAT)], &[Like(Scalar::Float)], TO_SINGLE),
        over(ANY_NUMBER, &[T, Is(Type::DOUBLE)], &[Like(Scalar::Double)], TO_DOUBLE),
        over(ANY_NUMBER, &[T, Is(Type::HALF)], &[Like(Scalar::Half)], TO_HALF),
        over(COMPLEXES, &[T, Is(Type::FLOAT)], &[Is(Type::COMPLEX)], TO_SINGLE),
        over(COMPLEXES, &[T, Is(Type::DOUBLE)], &[Is(DOUBLE_COMPLEX)], TO_DOUBLE),
    ]).makes_float().exact(exact_float).on_elements(super::OnElements::Convert(Scalar::Float)).gives("(float (ivec2 1 -2))", "#(1.0 -2.0)"),
    Row::function("(half number)", "Converts a number, or each component of a vector or a matrix, to the nearest \
        `:half`. A tie goes to the even one. A magnitude of 65520 or more becomes an infinity.", &[
        over(ANY_NUMBER, &[T], &[Like(Scalar::Half)], TO_HALF),
    ]).makes_float().converts_to(Scalar::Half).on_elements(super::OnElements::Convert(Scalar::Half)).gives("(half (vec2 0.1 2049))", "#(0.099975586 2048.0)"),
    wrapping!("(int integer)", "Converts an integer to `:int`, keeping its low 32 bits, like Rust's `as i32`. To \
        convert a float, use `truncate`, `floor`, `ceiling` or `round`.", Int).gives("(int 4294967295)", "-1"),
    wrapping!("(uint integer)", "Converts an integer to `:uint`, keeping its low 32 bits, like Rust's `as u32`. To \
        convert a float, use `truncate-to`.", Uint).gives("(uint -1)", "4294967295"),
    wrapping!("(int8 integer)", "Converts an integer to `:int8`, keeping its low 8 bits.",
        Int8).gives("(int8 200)", "-56"),
    wrapping!("(uint8 integer)", "Converts an integer to `:uint8`, keeping its low 8 bits.",
        Uint8).gives("(uint8 (ivec2 300 -1))", "#(44 255)"),
    wrapping!("(int16 integer)", "Converts an integer to `:int16`, keeping its low 16 bits.",
        Int16).gives("(int16 40000)", "-25536"),
    wrapping!("(uint16 integer)", "Converts an integer to `:uint16`, keeping its low 16 bits.",
        Uint16).gives("(uint16 -1)", "65535"),
    wrapping!("(int64 integer)", "Converts an integer to `:int64`, keeping its low 64 bits.",
        Int64).gives("(* (int64 65536) -65536)", "-4294967296"),
    wrapping!("(uint64 integer)", "Converts an integer to `:uint64`, keeping its low 64 bits.",
        Uint64).gives("(uint64 -1)", "18446744073709551615"),
    Row::function("(truncate-to type number)", "Rounds a real number towards zero, and converts it to an integer \
        type, such as `:uint` or `:int8`. A vector is converted component by component, and `type` may then be \
        either the component type or the vector type. The conversion saturates: a number out of range becomes the \
        type's minimum or maximum, and a NaN becomes 0.", truncations!(Int Uint Int8 Uint8 Int16 Uint16 Int64 Uint64))
        .takes_type(TypeArgument::Saturates).gives("(truncate-to :uint (vec3 -1 2.75 3e9))", "#(0 2 3000000000)"),
    Row::function("(bit-cast type number)", "Reinterprets the bits of a number or a vector as another type, which \
        must have the same number of bits. The first component of a vector holds the lowest bits. An integer literal \
        stands for its bit pattern.", &[
        over(NUMBERS, &[NamedT, SameSize], &[T], With(bit_cast)),
    ]).takes_type(TypeArgument::Reinterprets).gives("(bit-cast :u8vec4 #x04030201)", "#(1 2 3 4)"),
    Row::function("(dfloat number)", "Converts a number, or each component of a vector, to the nearest float pair. A \
        float pair holds about 14 digits in two `:float` values.", &[
        over(NO_T, &[Is(Type::PAIR)], &[Is(Type::PAIR)], Same),
        over(PAIRS.vectors(), &[T], &[T], Same),
        over(SHORT_FLOATS, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-float")),
        over(INTEGERS, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-integer")),
        over(DOUBLES, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-double")),
    ]).makes_float().widens().gives("(+ (dfloat 16777216) 1)", "1.6777217d7"),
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
    let (number, scalar) = (call.arguments[1], call.result.scalar().unwrap_or(Scalar::Int));
    if INTEGERS.contains(number.ty) {
        lower.saturate_to(number, scalar)
    } else {
        lower.truncate_to(number, scalar)
    }
}

fn bit_cast(lower: &mut Lower, call: &Call) -> Typed {
    let number = call.arguments[1];
    if number.ty == call.result { number } else { lower.op(Op::Bitcast, call.result, [number]) }
}
