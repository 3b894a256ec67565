//! Predicates, which take scalars and give one boolean.

use clsl_ir::ir::Op;

use super::Lowering::{Library, Op as By, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Arity, Call, Exact, Kind, Prelude, Row};
use crate::lower::{Lower, Typed};
use crate::number::{ArithmeticError, Computed, Number};
use crate::types::Type;

const TWO: &[Pattern] = &[Spread, Spread];
const BOOL: &[Pattern] = &[Is(Type::BOOL)];

macro_rules! order {
    ($usage:literal, $documentation:literal, $op:ident, $of_pairs:literal, $holds:ident) => {
        Row::function(
            $usage,
            $documentation,
            &[
                over(NUMBERS.scalars(), TWO, BOOL, By(Op::$op)),
                over(PAIRS.scalars(), TWO, BOOL, Library(Prelude::Pairs, $of_pairs)),
            ],
        )
        .reserved()
        .arity(Arity::Neighbours)
        .exact(|numbers| Ok(Exact::Truth(numbers[0].real()?.compare(numbers[1].real()?).$holds())))
    };
}

pub(super) const ROWS: &[Row] = &[
    Row::function(
        "(= number ...)",
        "Returns whether all the arguments are equal, like `==`. A NaN is not equal to anything. To assign, use \
         `setf`. To catch that mix-up, it is an error to discard the result of `=` or of the other five comparisons.",
        &[
            over(NUMBERS.scalars(), TWO, BOOL, By(Op::Equal)),
            over(
                PAIRS.or(COMPLEXES).scalars(),
                TWO,
                BOOL,
                With(|lower, call| by_parts(lower, call, Op::Equal, Op::All)),
            ),
        ],
    )
    .reserved()
    .arity(Arity::Neighbours)
    .exact(|numbers| Ok(Exact::Truth(numbers[0].equals(numbers[1]))))
    .gives("(= 2 2.0)", "T"),
    Row::function(
        "(/= number ...)",
        "Returns whether all the arguments differ from one another. With two arguments, it is `!=`.",
        &[
            over(NUMBERS.scalars(), TWO, BOOL, By(Op::NotEqual)),
            over(
                PAIRS.or(COMPLEXES).scalars(),
                TWO,
                BOOL,
                With(|lower, call| by_parts(lower, call, Op::NotEqual, Op::Any)),
            ),
        ],
    )
    .reserved()
    .arity(Arity::AllPairs)
    .exact(|numbers| Ok(Exact::Truth(!numbers[0].equals(numbers[1]))))
    .gives("(/= 1 2 1)", "NIL"),
    order!("(< number ...)", "Returns whether each argument is less than the next.", Less, "pair-less", is_lt)
        .gives("(< 0 0.5 1)", "T"),
    order!(
        "(<= number ...)",
        "Returns whether each argument is less than or equal to the next.",
        LessEqual,
        "pair-less-equal",
        is_le
    )
    .gives("(<= 1 1 0)", "NIL"),
    order!(
        "(> number ...)",
        "Returns whether each argument is greater than the next.",
        Greater,
        "pair-greater",
        is_gt
    )
    .gives("(> 3 2 1)", "T"),
    order!(
        "(>= number ...)",
        "Returns whether each argument is greater than or equal to the next.",
        GreaterEqual,
        "pair-greater-equal",
        is_ge
    )
    .gives("(>= 2 2 1)", "T"),
    Row::new("(zerop number)", "Returns whether the number is zero.", Kind::Shorthand("=", 0))
        .gives("(zerop -0.0)", "T"),
    Row::new("(plusp number)", "Returns whether the number is greater than zero.", Kind::Shorthand(">", 0))
        .gives("(plusp 0)", "NIL"),
    Row::new("(minusp number)", "Returns whether the number is less than zero.", Kind::Shorthand("<", 0))
        .gives("(minusp -1)", "T"),
    Row::function(
        "(evenp integer)",
        "Returns whether the integer is even.",
        &[over(INTEGERS.scalars(), &[T], BOOL, With(|lower, call| parity(lower, call, Op::Equal)))],
    )
    .exact(|numbers| is_odd(numbers[0]).map(|odd| Exact::Truth(!odd)))
    .gives("(evenp -4)", "T"),
    Row::function(
        "(oddp integer)",
        "Returns whether the integer is odd.",
        &[over(
            INTEGERS.scalars(),
            &[T],
            BOOL,
            With(|lower, call| parity(lower, call, Op::NotEqual)),
        )],
    )
    .exact(|numbers| is_odd(numbers[0]).map(Exact::Truth))
    .gives("(oddp -3)", "T"),
    Row::function(
        "(not boolean)",
        "Negates a boolean, like `!`.",
        &[over(BOOLS.scalars(), &[T], BOOL, By(Op::Not))],
    )
    .gives("(not nil)", "T"),
    Row::function(
        "(eql a b)",
        "Returns whether two integers, booleans, keywords, enums, sets of flags or pointers are equal.",
        &[over(INTEGERS.or(BOOLS).scalars(), TWO, BOOL, By(Op::Equal))],
    )
    .gives("(eql 2 2)", "T"),
    Row::function(
        "(xor a b)",
        "Returns whether exactly one of two booleans is true, like GLSL's `^^`. For integers, use `logxor`.",
        &[over(BOOLS.scalars(), &[T, T], BOOL, By(Op::NotEqual))],
    )
    .gives("(xor t (> 1 2))", "T"),
];

fn by_parts(lower: &mut Lower, call: &Call, compare: Op, combine: Op) -> Typed {
    let parts = lower.binary(compare, call.arguments[0].erased(), call.arguments[1].erased());
    lower.op(combine, Type::BOOL, [parts])
}

fn parity(lower: &mut Lower, call: &Call, compare: Op) -> Typed {
    let lowest = lower.against(Op::LogAnd, call.arguments[0], 1);
    lower.against(compare, lowest, 0)
}

fn is_odd(number: Number) -> Computed<bool> {
    Ok(number.as_integer().ok_or(ArithmeticError::Domain)? & 1 == 1)
}
