//! The functions that make complex numbers and take them apart.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Lowering::{Library, Op as By, Same, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Exact, Prelude, Row};
use crate::lower::{Lower, Typed};
use crate::number::{ArithmeticError, Computed, Number, Operator, Real};

pub(super) const ROWS: &[Row] = &[
    Row::function(
        "(complex real [imaginary])",
        "Constructs a complex number from two floats or two doubles. The imaginary part is 0 by default.",
        &[
            over(SINGLES.or(DOUBLES).scalars(), &[T, T], &[Complex], By(Op::Construct)),
            over(
                SINGLES.or(DOUBLES).scalars(),
                &[T],
                &[Complex],
                With(|lower, call| lower.spread(call.arguments[0], call.result)),
            ),
        ],
    )
    .exact(exact_complex)
    .gives("(* (complex 0.0 1.0) (complex 0.0 1.0))", "#C(-1.0 0.0)"),
    Row::function(
        "(realpart number)",
        "Returns the real part of a number.",
        &[
            over(REALS.scalars(), &[T], &[T], Same),
            over(
                COMPLEXES,
                &[T],
                &[Component],
                With(|lower, call| lower.part(call.arguments[0].erased(), 0)),
            ),
        ],
    )
    .exact(|numbers| Ok(numbers[0].parts().0.into()))
    .gives("(realpart #c(3.0 4.0))", "3.0"),
    Row::function(
        "(imagpart number)",
        "Returns the imaginary part of a number. For a real number, it returns zero.",
        &[
            over(REALS.scalars(), &[T], &[T], With(|lower, call| lower.zero(call.result))),
            over(
                COMPLEXES,
                &[T],
                &[Component],
                With(|lower, call| lower.part(call.arguments[0].erased(), 1)),
            ),
        ],
    )
    .exact(|numbers| match numbers[0] {
        Number::Complex(_, imaginary) => Ok(imaginary.into()),
        real => Ok(real.apply(Operator::Subtract, real)?.into()),
    })
    .gives("(imagpart #c(3.0 4.0))", "4.0"),
    Row::function(
        "(conjugate number)",
        "Returns the complex conjugate: the number with its imaginary part negated.",
        &[over(REALS.scalars(), &[T], &[T], Same), over(COMPLEXES, &[T], &[T], With(conjugate))],
    )
    .exact(|numbers| match numbers[0] {
        Number::Complex(real, imaginary) => Ok(Number::Complex(real, imaginary.negated()).into()),
        real => Ok(real.into()),
    })
    .gives("(conjugate #c(3.0 4.0))", "#C(3.0 -4.0)"),
    Row::function(
        "(phase number)",
        "Returns the number's angle from the positive real axis, from -π to π.",
        &[
            over(SINGLES.scalars(), &[T], &[T], Library(Prelude::Complex, "real-phase")),
            over(COMPLEX, &[T], &[Component], Library(Prelude::Complex, "complex-phase")),
        ],
    )
    .gives("(phase #c(-1.0 -0.0))", "-3.1415927"),
    Row::function(
        "(cis radians)",
        "Returns the complex number of magnitude 1 at the given angle.",
        &[over(SINGLES.scalars(), &[T], &[Complex], With(cis))],
    )
    .gives("(cis 0)", "#C(1.0 0.0)"),
];

/// Folds `complex` of literals. Lisp reduces a rational with a zero imaginary part to a real, which would have the
/// wrong type here, so that call is not folded.
fn exact_complex(numbers: &[Number]) -> Computed<Exact> {
    let imaginary = numbers.get(1).map_or(Ok(Real::integer(0)), |number| number.real())?;
    match Number::complex(numbers[0].real()?, imaginary) {
        Number::Real(_) => Err(ArithmeticError::Domain),
        complex => Ok(complex.into()),
    }
}

fn conjugate(lower: &mut Lower, call: &Call) -> Typed {
    let [real, imaginary] = [0, 1].each(|index| lower.part(call.arguments[0].erased(), index));
    let negated = lower.unary(Op::Negate, imaginary);
    lower.op(Op::Construct, call.result, [real, negated])
}

fn cis(lower: &mut Lower, call: &Call) -> Typed {
    let parts = [Op::Cos, Op::Sin].each(|op| lower.unary(op, call.arguments[0]));
    lower.op(Op::Construct, call.result, parts)
}
