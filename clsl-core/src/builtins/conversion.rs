//! The functions that change the kind of a number.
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
    Row::function("(float number [prototype])", "The nearest float, in the number's shape. With the prototype `1.0` it is a `:float`, \
        with `1d0` a `:double`, and with a half a `:half`. With none it is a `:float`, but a double stays one.", &[
        over(INTEGERS.or(PAIRS), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(HALVES.and_matrices(), &[T], &[Like(Scalar::Float)], TO_SINGLE),
        over(SINGLES.or(DOUBLES).or(COMPLEXES).and_matrices(), &[T], &[T], Same),
        over(ANY_NUMBER, &[T, Is(Type::FLOAT)], &[Like(Scalar::Float)], TO_SINGLE),
        over(ANY_NUMBER, &[T, Is(Type::DOUBLE)], &[Like(Scalar::Double)], TO_DOUBLE),
        over(ANY_NUMBER, &[T, Is(Type::HALF)], &[Like(Scalar::Half)], TO_HALF),
        over(COMPLEXES, &[T, Is(Type::FLOAT)], &[Is(Type::COMPLEX)], TO_SINGLE),
        over(COMPLEXES, &[T, Is(Type::DOUBLE)], &[Is(DOUBLE_COMPLEX)], TO_DOUBLE),
    ]).makes_float().exact(exact_float).on_elements(super::OnElements::Convert(Scalar::Float)).gives("(float (ivec2 1 -2))", "#(1.0 -2.0)"),
    Row::function("(half number)", "The nearest `:half`, or the even one of two, in the number's shape. From 65520 on, that is an infinity.", &[
        over(ANY_NUMBER, &[T], &[Like(Scalar::Half)], TO_HALF),
    ]).makes_float().converts_to(Scalar::Half).on_elements(super::OnElements::Convert(Scalar::Half)).gives("(half (vec2 0.1 2049))", "#(0.099975586 2048.0)"),
    wrapping!("(int integer)", "The `:int` with the integer's low 32 bits. A float becomes an integer by `truncate` and its kin.", Int).gives("(int 4294967295)", "-1"),
    wrapping!("(uint integer)", "The `:uint` with the integer's low 32 bits. A float becomes a `:uint` by `truncate-to`.", Uint).gives("(uint -1)", "4294967295"),
    wrapping!("(int8 integer)", "The `:int8` with the integer's low 8 bits.", Int8).gives("(int8 200)", "-56"),
    wrapping!("(uint8 integer)", "The `:uint8` with the integer's low 8 bits.", Uint8).gives("(uint8 (ivec2 300 -1))", "#(44 255)"),
    wrapping!("(int16 integer)", "The `:int16` with the integer's low 16 bits.", Int16).gives("(int16 40000)", "-25536"),
    wrapping!("(uint16 integer)", "The `:uint16` with the integer's low 16 bits.", Uint16).gives("(uint16 -1)", "65535"),
    wrapping!("(int64 integer)", "The `:int64` with the integer's low 64 bits.", Int64).gives("(* (int64 65536) -65536)", "-4294967296"),
    wrapping!("(uint64 integer)", "The `:uint64` with the integer's low 64 bits.", Uint64).gives("(uint64 -1)", "18446744073709551615"),
    Row::function("(truncate-to type number)", "The real rounded towards zero, as the integer type, such as `:uint` or `:int8`. \
        A vector gives a vector, whose own type may be written instead. A number that the type cannot hold gives the \
        nearer end of its range, and a NaN gives 0.", truncations!(Int Uint Int8 Uint8 Int16 Uint16 Int64 Uint64))
        .takes_type(TypeArgument::Saturates).gives("(truncate-to :uint (vec3 -1 2.75 3e9))", "#(0 2 3000000000)"),
    Row::function("(bit-cast type number)", "The number or the vector of that type which has the same bits. Both have \
        as many, and a vector's first component has the lowest. An integer written in the code stands for its bits.", &[
        over(NUMBERS, &[NamedT, SameSize], &[T], With(bit_cast)),
    ]).takes_type(TypeArgument::Reinterprets).gives("(bit-cast :u8vec4 #x04030201)", "#(1 2 3 4)"),
    Row::function("(dfloat number)", "The float pair nearest the number, in its shape.", &[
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
