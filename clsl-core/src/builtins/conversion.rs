//! The functions that change the kind of a number.

use super::Lowering::{Library, Same, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Exact, Prelude, Row};
use crate::number::{Computed, Number};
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
    ]).exact(exact_float).gives("(float (ivec2 1 -2))", "#(1.0 -2.0)"),
    Row::function("(int integer)", "The `:int` with the same bits. A float becomes an integer by `truncate` and its kin.", &[
        over(INTEGERS, &[T], &[Like(Scalar::Int)], With(|lower, call| lower.reinterpret(call.arguments[0], Scalar::Int))),
    ]).gives("(int 4294967295)", "-1"),
    Row::function("(uint integer)", "The `:uint` with the same bits.", &[
        over(INTEGERS, &[T], &[Like(Scalar::Uint)], With(|lower, call| lower.reinterpret(call.arguments[0], Scalar::Uint))),
    ]).gives("(uint -1)", "4294967295"),
    Row::function("(dfloat number)", "The float pair nearest the number, in its shape.", &[
        over(NO_T, &[Is(Type::PAIR)], &[Is(Type::PAIR)], Same),
        over(PAIRS.vectors(), &[T], &[T], Same),
        over(SINGLES, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-float")),
        over(INTEGERS, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-integer")),
        over(DOUBLES, &[T], &[Like(Scalar::Pair)], Library(Prelude::Pairs, "pair-of-double")),
    ]).gives("(+ (dfloat 16777216) 1)", "1.6777217d7"),
];

fn exact_float(numbers: &[Number]) -> Computed<Exact> {
    let real = numbers[0].real()?;
    Ok(match numbers.get(1) {
        Some(prototype) => real.to_float(prototype.real()?)?,
        None => real.irrational(|value| value)?,
    }
    .into())
}
