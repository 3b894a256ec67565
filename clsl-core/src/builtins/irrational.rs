//! Roots, powers, logarithms and trigonometry. A GPU has the last three only for `:float`, so a
//! half is computed as a float and then rounded.

use clsl_base::{Each, Fault};
use clsl_ir::ir::Op;

use super::Lowering::{Library, Op as By, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Exact, Prelude, Row, domains};
use crate::lower::{Lower, Typed};
use crate::number::{ArithmeticError, Computed, Number, Real, integer};

const TWO: &[Pattern] = &[Spread, Spread];

macro_rules! elementary {
    ($usage:literal, $documentation:literal, $lowering:expr, $of_complex:literal, $exact:ident) => {
        Row::function(
            $usage,
            $documentation,
            &[
                over(SHORT_FLOATS, &[T], &[T], $lowering),
                over(COMPLEX, &[T], &[T], Library(Prelude::Complex, $of_complex)),
            ],
        )
        .exact(|numbers| exact(numbers[0], libm::$exact))
        .widens()
    };
}

pub(super) const ROWS: &[Row] = &[
    Row::function("(sqrt number)", "Returns the square root. The result is undefined for a negative real number. To \
        get the complex root, as Common Lisp would, write `(sqrt (complex x))`.", &[
        over(FLOATS, &[T], &[T], By(Op::Sqrt)),
        over(COMPLEXES, &[T], &[T], Library(Prelude::Complex, "complex-sqrt")),
        over(PAIRS, &[T], &[T], Library(Prelude::Pairs, "pair-sqrt")),
    ]).exact(|numbers| exact(numbers[0], libm::sqrt)).gives("(sqrt (vec2 4 9))", "#(2.0 3.0)"),
    Row::function("(inverse-sqrt x)", "Returns 1 divided by the square root, like GLSL's `inversesqrt`.",
        &[over(FLOATS, &[T], &[T], By(Op::InverseSqrt))])
        .gives("(inverse-sqrt 4.0)", "0.5"),
    Row::function("(isqrt integer)", "Returns the integer square root: the largest integer whose square is at most \
        the argument. For a negative argument, it returns 0.", &[
        over(INTEGERS, &[T], &[T], Library(Prelude::Numbers, "integer-root")),
    ]).exact(|numbers| Ok(Number::integer(integer::isqrt(numbers[0].as_integer().ok_or(ArithmeticError::Domain)?)?).into()))
    .widens().gives("(isqrt 99)", "9"),
    Row::function("(expt base power)", "Raises `base` to `power`, like GLSL's `pow`. The base may be negative if the \
        power is an integer, or a float literal with no fraction. If an integer is raised to a power that turns out \
        negative at run time, the result is truncated towards zero, and is 0 if the base is 0.", &[
        over(NUMBERS, &[T, Written], &[T], With(written_power)),
        over(INTEGERS, &[Spread, Count], &[T], Library(Prelude::Numbers, "integer-power")),
        over(FLOATS.or(PAIRS).or(COMPLEXES), &[Spread, Count], &[T], Library(Prelude::Numbers, "float-power")),
        over(SHORT_FLOATS, TWO, &[T], With(float_power)),
        over(COMPLEX, TWO, &[T], Library(Prelude::Complex, "complex-expt")),
    ]).exact(|numbers| Ok(numbers[0].expt(numbers[1])?.into())).objection(negative_power)
    .widens().gives("(expt (vec2 -2 3) 3)", "#(-8.0 27.0)"),
    elementary!("(exp number)", "Returns e raised to the given power.",
        By(Op::Exp), "complex-exp", exp).gives("(exp 0)", "1.0"),
    Row::function("(log number [base])", "Returns the logarithm of `number` to the given base. With no base, it \
        returns the natural logarithm.", &[
        over(SHORT_FLOATS, &[T], &[T], By(Op::Log)),
        over(SHORT_FLOATS, TWO, &[T], With(log_base)),
        over(COMPLEX, &[T], &[T], Library(Prelude::Complex, "complex-log")),
        over(COMPLEX, TWO, &[T], Library(Prelude::Complex, "complex-log-base")),
    ]).exact(|numbers| match *numbers {
        [number, base] => exact_of_two(number, base, |x, base| libm::log2(x) / libm::log2(base)),
        _ => exact(numbers[0], libm::log),
    }).widens().gives("(log 8 2)", "3.0"),
    elementary!("(sin radians)", "Returns the sine.", By(Op::Sin), "complex-sin", sin).gives("(sin 0.5)", "0.47942555"),
    elementary!("(cos radians)", "Returns the cosine.", By(Op::Cos), "complex-cos", cos).gives("(cos 0)", "1.0"),
    elementary!("(tan radians)", "Returns the tangent.", By(Op::Tan), "complex-tan", tan).gives("(tan 0)", "0.0"),
    elementary!("(asin number)", "Returns the arc sine, in radians.",
        By(Op::Asin), "complex-asin", asin).gives("(asin 1)", "1.5707964"),
    elementary!("(acos number)", "Returns the arc cosine, in radians.",
        By(Op::Acos), "complex-acos", acos).gives("(acos -1)", "3.1415927"),
    Row::function("(atan y [x])", "Returns the arc tangent of `y`, in radians. With two arguments, it returns the \
        angle of the point (x, y), from -π to π, like Rust's `atan2`.", &[
        over(SHORT_FLOATS, &[T], &[T], By(Op::Atan)),
        over(SHORT_FLOATS, TWO, &[T], With(domains::atan)),
        over(COMPLEX, &[T], &[T], Library(Prelude::Complex, "complex-atan")),
    ]).exact(|numbers| match *numbers {
        [y, x] => exact_of_two(y, x, libm::atan2),
        _ => exact(numbers[0], libm::atan),
    }).widens().gives("(atan 1 -1)", "2.3561945"),
    elementary!("(sinh number)", "Returns the hyperbolic sine.",
        By(Op::Sinh), "complex-sinh", sinh).gives("(sinh 0)", "0.0"),
    elementary!("(cosh number)", "Returns the hyperbolic cosine.",
        By(Op::Cosh), "complex-cosh", cosh).gives("(cosh 0)", "1.0"),
    elementary!("(tanh number)", "Returns the hyperbolic tangent.",
        With(domains::tanh), "complex-tanh", tanh).gives("(tanh 20)", "1.0"),
    elementary!("(asinh number)", "Returns the inverse hyperbolic sine.",
        With(domains::asinh), "complex-asinh", asinh).gives("(asinh 0)", "0.0"),
    elementary!("(acosh number)", "Returns the inverse hyperbolic cosine.",
        By(Op::Acosh), "complex-acosh", acosh).gives("(acosh 1)", "0.0"),
    elementary!("(atanh number)", "Returns the inverse hyperbolic tangent.",
        By(Op::Atanh), "complex-atanh", atanh).gives("(atanh 0)", "0.0"),
];

/// Folds `function` of a literal. Outside the function's domain, the call is left to the GPU and is not an error.
fn exact(number: Number, function: fn(f64) -> f64) -> Computed<Exact> {
    number.real()?.irrational(function).map(Exact::from).or(Err(ArithmeticError::Domain))
}

fn exact_of_two(a: Number, b: Number, function: fn(f64, f64) -> f64) -> Computed<Exact> {
    let (a, b) = a.real()?.with_contagion(b.real()?);
    Real::float_like(function(a.to_f64(), b.to_f64()), &[a])
        .map(Exact::from)
        .or(Err(ArithmeticError::Domain))
}

fn log_base(lower: &mut Lower, call: &Call) -> Typed {
    let [number, base] = [0, 1].each(|index| lower.unary(Op::Log2, call.arguments[index]));
    lower.binary(Op::Divide, number, base)
}

fn negative_power(lower: &Lower, call: &Call) -> Option<Fault> {
    let power = lower.forms.number(call.written[1].literal()?).as_integer()?;
    (power < 0 && INTEGERS.contains(call.result)).then(|| {
        let base = lower.brief(call.written[0].form);
        let message = "an integer to a negative power would be a ratio, and shader code has none";
        lower.fault(call.form, message).help(format!("write `(expt (float {base}) {power})`"))
    })
}

fn written_power(lower: &mut Lower, call: &Call) -> Typed {
    let power = lower.known_integer(call.arguments[1]).unwrap_or(0);
    by_squaring(lower, call, power)
}

/// A GPU's `pow` is undefined for a negative base, so a whole power such as 2.0 becomes multiplications. A high power
/// of a base that cannot be negative, as in a specular highlight, stays one operation.
fn float_power(lower: &mut Lower, call: &Call) -> Typed {
    let written = call.written[1].literal().and_then(|id| lower.forms.number(id).real().ok());
    match written.map(Real::to_f64).filter(|power| f64::from(*power as i32) == *power) {
        Some(power) if power <= 4.0 || !domains::is_never_negative(lower, call.arguments[0]) => {
            by_squaring(lower, call, power as i64)
        }
        _ => domains::power(lower, call.arguments[0], call.arguments[1]),
    }
}

/// Raises the first argument to a constant power, with at most two multiplications for each bit of the power.
fn by_squaring(lower: &mut Lower, call: &Call, power: i64) -> Typed {
    let (mut square, mut product, mut left) = (call.arguments[0], None, power.abs());
    while left != 0 {
        if left & 1 == 1 {
            product =
                Some(product.map_or(square, |product| lower.binary(Op::Multiply, product, square)));
        }
        left >>= 1;
        square = lower.binary(Op::Multiply, square, square);
    }
    let one = lower.constant(call.result, 1);
    match product {
        Some(product) if power < 0 => lower.binary(Op::Divide, one, product),
        _ => product.unwrap_or(one),
    }
}
