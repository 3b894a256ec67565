//! The four arithmetic operations, and `abs`, `signum`, `min`, `max` and `clamp`.

use clsl_base::Fault;
use clsl_ir::ir::Op;

use super::Lowering::{Library, Op as By, Same, Swapped, With};
use super::OnElements::Arithmetic;
use super::signature::Pattern::*;
use super::signature::*;
use super::{Arity, Call, Exact, Kind, Prelude, Row};
use crate::lower::{Lower, Typed};
use crate::number::{ArithmeticError, Computed, Number, Operator};
use crate::syntax::Datum;

const TWO: &[Pattern] = &[Spread, Spread];
const ANY_NUMBER: TypeSet = REALS.or(COMPLEXES).or(MATRICES);

pub(super) const ROWS: &[Row] = &[
    Row::function(
        "(+ number ...)",
        "Adds the arguments. A scalar is added to each component of a vector. Integers \
        wrap on overflow.",
        &[
            over(NUMBERS.or(COMPLEXES), TWO, &[T], By(Op::Add)),
            over(MATRICES, &[T, T], &[T], With(|lower, call| by_column(lower, Op::Add, call))),
            over(PAIRS, TWO, &[T], Library(Prelude::Pairs, "pair-add")),
            over(ANY_NUMBER, &[T], &[T], Same),
        ],
    )
    .arity(Arity::Fold(Some(0)))
    .exact(|numbers| exact(Operator::Add, numbers))
    .reserved()
    .in_subgroups(Op::SubgroupAdd, NUMBERS)
    .on_elements(Arithmetic(Op::Add))
    .gives("(+ (vec2 1 2) 0.5)", "#(1.5 2.5)"),
    Row::function(
        "(- number ...)",
        "Subtracts the other arguments from the first. With one argument, it returns the \
        negation. Integers wrap on overflow.",
        &[
            over(NUMBERS.or(COMPLEXES), TWO, &[T], By(Op::Subtract)),
            over(MATRICES, &[T, T], &[T], With(|lower, call| by_column(lower, Op::Subtract, call))),
            over(PAIRS, TWO, &[T], Library(Prelude::Pairs, "pair-subtract")),
            over(ANY_NUMBER, &[T], &[T], With(negate)),
        ],
    )
    .arity(Arity::Fold(None))
    .exact(|numbers| exact(Operator::Subtract, numbers))
    .reserved()
    .on_elements(Arithmetic(Op::Subtract))
    .gives("(- (ivec2 5 7) 1 2)", "#(2 4)"),
    Row::function(
        "(* number ...)",
        "Multiplies the arguments. As in GLSL, vectors multiply component by component, \
        and matrices multiply as in linear algebra. Integers wrap on overflow.",
        &[
            over(FLOATS.vectors(), &[T, Component], &[T], By(Op::VectorTimesScalar)),
            over(FLOATS.vectors(), &[Component, T], &[T], Swapped(Op::VectorTimesScalar)),
            over(NUMBERS, TWO, &[T], By(Op::Multiply)),
            over(MATRICES, &[T, RowVector], &[Column], By(Op::MatrixTimesVector)),
            over(MATRICES, &[Column, T], &[RowVector], By(Op::VectorTimesMatrix)),
            over(MATRICES, &[T, Factor], &[Product], By(Op::MatrixTimesMatrix)),
            over(MATRICES, &[T, Component], &[T], By(Op::MatrixTimesScalar)),
            over(MATRICES, &[Component, T], &[T], Swapped(Op::MatrixTimesScalar)),
            over(COMPLEXES, &[T, Component], &[T], By(Op::VectorTimesScalar)),
            over(COMPLEXES, &[Component, T], &[T], Swapped(Op::VectorTimesScalar)),
            over(COMPLEXES, TWO, &[T], Library(Prelude::Complex, "complex-multiply")),
            over(PAIRS, TWO, &[T], Library(Prelude::Pairs, "pair-multiply")),
            over(ANY_NUMBER, &[T], &[T], Same),
        ],
    )
    .arity(Arity::Fold(Some(1)))
    .exact(|numbers| exact(Operator::Multiply, numbers))
    .reserved()
    .in_subgroups(Op::SubgroupMultiply, NUMBERS)
    .on_elements(Arithmetic(Op::Multiply))
    .gives("(* (mat2 0 1 -1 0) (vec2 3 4))", "#(-4.0 3.0)"),
    Row::function(
        "(/ number ...)",
        "Divides the first argument by the others. With one argument, it returns the \
        reciprocal. To divide integers, use `truncate`, `floor`, `ceiling` or `round`.",
        &[
            over(FLOATS, TWO, &[T], By(Op::Divide)),
            over(
                MATRICES,
                &[T, Component],
                &[T],
                With(|lower, call| by_column(lower, Op::Divide, call)),
            ),
            over(COMPLEXES, &[T, Component], &[T], With(divide_parts)),
            over(COMPLEXES, TWO, &[T], Library(Prelude::Complex, "complex-divide")),
            over(PAIRS, TWO, &[T], Library(Prelude::Pairs, "pair-divide")),
            over(FLOATS, &[T], &[T], With(reciprocal)),
            over(COMPLEXES, &[T], &[T], Library(Prelude::Complex, "complex-reciprocal")),
            over(PAIRS, &[T], &[T], Library(Prelude::Pairs, "pair-reciprocal")),
        ],
    )
    .arity(Arity::Fold(None))
    .exact(|numbers| exact(Operator::Divide, numbers))
    .objection(zero_divisor)
    .reserved()
    .on_elements(Arithmetic(Op::Divide))
    .gives("(/ (vec2 1 3) 2)", "#(0.5 1.5)"),
    Row::new("(1+ number)", "Returns the number plus one.", Kind::Shorthand("+", 1))
        .gives("(1+ 41)", "42"),
    Row::new("(1- number)", "Returns the number minus one.", Kind::Shorthand("-", 1))
        .gives("(1- 0.5)", "-0.5"),
    Row::function(
        "(abs number)",
        "Returns the absolute value of a number, or of each component of a vector. The \
        most negative value of a signed integer type is returned unchanged.",
        &[
            over(SIGNED.or(FLOATS), &[T], &[T], By(Op::Abs)),
            over(UNSIGNED, &[T], &[T], Same),
            over(COMPLEXES, &[T], &[Component], Library(Prelude::Complex, "complex-abs")),
            over(PAIRS, &[T], &[T], Library(Prelude::Pairs, "pair-abs")),
        ],
    )
    .exact(|numbers| Ok(numbers[0].real()?.abs().into()))
    .gives("(abs (ivec2 -3 4))", "#(3 4)"),
    Row::function(
        "(signum number)",
        "Returns -1, 0 or 1, in the type of the argument, like GLSL's `sign`. For a \
        complex number, it returns the number of magnitude 1 that has the same phase.",
        &[
            over(SIGNED.or(FLOATS), &[T], &[T], By(Op::Sign)),
            over(
                UNSIGNED,
                &[T],
                &[T],
                With(|lower, call| lower.against(Op::Min, call.arguments[0], 1)),
            ),
            over(COMPLEXES, &[T], &[T], Library(Prelude::Complex, "complex-signum")),
            over(PAIRS, &[T], &[T], Library(Prelude::Pairs, "pair-signum")),
        ],
    )
    .exact(|numbers| Ok(numbers[0].real()?.signum()?.into()))
    .gives("(signum -2.5)", "-1.0"),
    Row::function(
        "(min number ...)",
        "Returns the smallest argument. Vectors are compared component by component.",
        &[
            over(NUMBERS, TWO, &[T], By(Op::Min)),
            over(PAIRS, TWO, &[T], Library(Prelude::Pairs, "pair-min")),
            over(REALS, &[T], &[T], Same),
        ],
    )
    .arity(Arity::Fold(None))
    .exact(|numbers| extreme(numbers, std::cmp::Ordering::Less))
    .in_subgroups(Op::SubgroupMin, NUMBERS)
    .gives("(min (vec2 1 5) 3)", "#(1.0 3.0)"),
    Row::function(
        "(max number ...)",
        "Returns the largest argument. Vectors are compared component by component.",
        &[
            over(NUMBERS, TWO, &[T], By(Op::Max)),
            over(PAIRS, TWO, &[T], Library(Prelude::Pairs, "pair-max")),
            over(REALS, &[T], &[T], Same),
        ],
    )
    .arity(Arity::Fold(None))
    .exact(|numbers| extreme(numbers, std::cmp::Ordering::Greater))
    .in_subgroups(Op::SubgroupMax, NUMBERS)
    .gives("(max 1 7 4)", "7"),
    Row::function(
        "(clamp x low high)",
        "Limits `x` to the range from `low` to `high`. It means `(min (max x low) \
        high)`.",
        &[over(NUMBERS, &[Spread, Spread, Spread], &[T], With(super::domains::clamp))],
    )
    .gives("(clamp (vec3 -1 0.5 2) 0 1)", "#(0.0 0.5 1.0)"),
];

fn exact(operator: Operator, numbers: &[Number]) -> Computed<Exact> {
    Ok(Exact::One(match (operator, numbers) {
        (_, [a, b]) => a.apply(operator, *b)?,
        (Operator::Add | Operator::Multiply, _) => numbers[0],
        (Operator::Subtract, _) => numbers[0].negated(),
        (Operator::Divide, _) => Number::integer(1).apply(operator, numbers[0])?,
    }))
}

/// Folds `min` or `max` of two literals. The result has the wider type of the two, as it would at run time.
fn extreme(numbers: &[Number], side: std::cmp::Ordering) -> Computed<Exact> {
    let (a, b) = (numbers[0].real()?, numbers[numbers.len() - 1].real()?);
    let (wide_a, wide_b) = a.with_contagion(b);
    Ok(if b.compare(a) == side { wide_b } else { wide_a }.into())
}

/// Refuses a divisor that is the literal zero, or a call of a vector constructor that has a literal zero.
pub(super) fn zero_divisor(lower: &Lower, call: &Call) -> Option<Fault> {
    let [_, divisor] = *call.written else { return None };
    let is_zero = match divisor.literal() {
        Some(literal) => lower.forms.number(literal).is_zero(),
        None => {
            // A variable that is known to be zero is allowed, because a test of that variable may
            // protect the division.
            let (_, parts) = lower.forms.call(divisor.form)?;
            let is_zero = |part| match lower.forms.datum(part) {
                Datum::Number(literal) => lower.forms.number(literal).is_zero(),
                _ => false,
            };
            call.ends_in_constructor && parts.iter().any(is_zero)
        }
    };
    is_zero.then(|| {
        lower
            .fault(call.form, ArithmeticError::DivisionByZero.message())
            .help("write a divisor other than zero")
    })
}

/// Applies `op` to each column of a matrix, with the same column of a second matrix or with a scalar.
pub(super) fn by_column(lower: &mut Lower, op: Op, call: &Call) -> Typed {
    let (a, b) = (call.arguments[0], call.arguments[1]);
    lower.by_part(a.ty, |lower, index| {
        let left = lower.part(a, index);
        let right = if b.ty.is_matrix() { lower.part(b, index) } else { lower.spread(b, left.ty) };
        lower.binary(op, left, right)
    })
}

fn negate(lower: &mut Lower, call: &Call) -> Typed {
    let number = call.arguments[0].erased();
    if !number.ty.is_matrix() {
        return lower.unary(Op::Negate, number).retyped(call.result);
    }
    let negated = lower.by_part(number.ty, |lower, index| {
        let column = lower.part(number, index);
        lower.unary(Op::Negate, column)
    });
    negated.retyped(call.result)
}

fn reciprocal(lower: &mut Lower, call: &Call) -> Typed {
    let one = lower.constant(call.result, 1);
    lower.binary(Op::Divide, one, call.arguments[0])
}

fn divide_parts(lower: &mut Lower, call: &Call) -> Typed {
    let divisors = lower.spread(call.arguments[1], call.result.erased());
    lower.binary(Op::Divide, call.arguments[0], divisors)
}
