//! Numbers and bits.

use std::cmp::Ordering;

use super::{Lisp, MANY, Row, Run, Value};
use crate::lisp::value::Kind;
use crate::number::{Computed, Number, Operator, Ratio, Real, Rounding, integer};

/// The steps that arithmetic costs on anything but small integers. Ratios cost more, since they must be reduced.
const STEPS: usize = 3;
const STEPS_OF_RATIO: usize = 40;

pub(super) const ROWS: &[Row] = &[
    Row("+", 0, MANY, |l, a| fold(l, Operator::Add, 0, a)),
    Row("*", 0, MANY, |l, a| fold(l, Operator::Multiply, 1, a)),
    Row("-", 1, MANY, |l, a| match a {
        [only] => l.number(*only).and_then(|number| l.give(number.negated())),
        _ => fold(l, Operator::Subtract, 0, a),
    }),
    Row("/", 1, MANY, |l, a| match a {
        [only] => fold(l, Operator::Divide, 1, &[1.into(), *only]),
        _ => fold(l, Operator::Divide, 1, a),
    }),
    Row("1+", 1, 1, |l, a| fold(l, Operator::Add, 0, &[a[0], 1.into()])),
    Row("1-", 1, 1, |l, a| fold(l, Operator::Subtract, 0, &[a[0], 1.into()])),
    Row("<", 1, MANY, |l, a| ordered(l, a, Ordering::is_lt)),
    Row(">", 1, MANY, |l, a| ordered(l, a, Ordering::is_gt)),
    Row("<=", 1, MANY, |l, a| ordered(l, a, Ordering::is_le)),
    Row(">=", 1, MANY, |l, a| ordered(l, a, Ordering::is_ge)),
    Row("=", 1, MANY, |l, a| Ok((equal_to(l, a[0], a)? == a.len()).into())),
    Row("/=", 1, MANY, |l, a| {
        let distinct = |all, at: usize| Ok(equal_to(l, a[at], &a[at + 1..])? == 0 && all);
        (0..a.len()).try_fold(true, distinct).map(Value::from)
    }),
    Row("min", 1, MANY, |l, a| extreme(l, a, Ordering::Less)),
    Row("max", 1, MANY, |l, a| extreme(l, a, Ordering::Greater)),
    Row("zerop", 1, 1, |l, a| Ok(l.number(a[0])?.is_zero().into())),
    Row("plusp", 1, 1, |l, a| ordered(l, &[a[0], 0.into()], Ordering::is_gt)),
    Row("minusp", 1, 1, |l, a| ordered(l, &[a[0], 0.into()], Ordering::is_lt)),
    Row("evenp", 1, 1, |l, a| Ok((l.integer(a[0])? & 1 == 0).into())),
    Row("oddp", 1, 1, |l, a| Ok((l.integer(a[0])? & 1 == 1).into())),
    Row("numberp", 1, 1, |l, a| Ok(l.as_number(a[0]).is_some().into())),
    Row("integerp", 1, 1, |l, a| is(l, a, |real| real.as_integer().is_some())),
    Row("rationalp", 1, 1, |l, a| is(l, a, |real| matches!(real, Real::Rational(_)))),
    Row("floatp", 1, 1, |l, a| is(l, a, |real| !matches!(real, Real::Rational(_)))),
    Row("%double-p", 1, 1, |l, a| is(l, a, |real| matches!(real, Real::Double(_)))),
    Row("realp", 1, 1, |l, a| is(l, a, |_| true)),
    Row("floor", 1, 2, |l, a| round(l, a, Rounding::Floor, Rounding::divide)),
    Row("ceiling", 1, 2, |l, a| round(l, a, Rounding::Ceiling, Rounding::divide)),
    Row("truncate", 1, 2, |l, a| round(l, a, Rounding::Truncate, Rounding::divide)),
    Row("round", 1, 2, |l, a| round(l, a, Rounding::Round, Rounding::divide)),
    Row("ffloor", 1, 2, |l, a| round(l, a, Rounding::Floor, Rounding::divide_to_float)),
    Row("fceiling", 1, 2, |l, a| round(l, a, Rounding::Ceiling, Rounding::divide_to_float)),
    Row("ftruncate", 1, 2, |l, a| round(l, a, Rounding::Truncate, Rounding::divide_to_float)),
    Row("fround", 1, 2, |l, a| round(l, a, Rounding::Round, Rounding::divide_to_float)),
    Row("mod", 2, 2, |l, a| binary(l, a, |x, y| Ok(Rounding::Floor.divide(x, y)?.1))),
    Row("rem", 2, 2, |l, a| binary(l, a, |x, y| Ok(Rounding::Truncate.divide(x, y)?.1))),
    Row("abs", 1, 1, |l, a| match l.number(a[0])? {
        Number::Real(real) => l.give(real.abs()),
        Number::Complex(x, y) => {
            l.give(Real::float_like(libm::hypot(x.to_f64(), y.to_f64()), &[x])?)
        }
    }),
    Row("signum", 1, 1, |l, a| unary(l, a, Real::signum)),
    Row("float", 1, 2, |l, a| match a.len() {
        1 => unary(l, a, |real| real.irrational(|value| value)),
        _ => binary(l, a, Real::to_float),
    }),
    Row("rational", 1, 1, |l, a| unary(l, a, |real| real.to_ratio().map(Real::Rational))),
    Row("numerator", 1, 1, |l, a| l.give(Number::integer(l.ratio(a[0])?.numerator()))),
    Row("denominator", 1, 1, |l, a| l.give(Number::integer(l.ratio(a[0])?.denominator()))),
    Row("complex", 1, 2, |l, a| {
        let imaginary = a.get(1).map_or(Ok(Real::integer(0)), |part| l.real(*part))?;
        l.real(a[0]).and_then(|real| l.give(Number::complex(real, imaginary)))
    }),
    Row("realpart", 1, 1, |l, a| l.number(a[0]).and_then(|number| l.give(number.parts().0))),
    Row("imagpart", 1, 1, |l, a| match l.number(a[0])? {
        Number::Real(_) => fold(l, Operator::Multiply, 1, &[0.into(), a[0]]),
        Number::Complex(_, imaginary) => l.give(imaginary),
    }),
    Row("expt", 2, 2, |l, a| {
        let (base, power) = (l.number(a[0])?, l.number(a[1])?);
        let bits = power.as_integer().map_or(1, integer::integer_length);
        l.spend(bits as usize * STEPS_OF_RATIO / 4)?;
        l.give(base.expt(power)?)
    }),
    Row("%sqrt", 1, 1, |l, a| irrational(l, a, libm::sqrt)),
    Row("%exp", 1, 1, |l, a| irrational(l, a, libm::exp)),
    Row("log", 1, 2, |l, a| match a.len() {
        1 => irrational(l, a, libm::log),
        _ => binary(l, a, |x, base| {
            Real::float_like(libm::log2(x.to_f64()) / libm::log2(base.to_f64()), &[x, base])
        }),
    }),
    Row("sin", 1, 1, |l, a| irrational(l, a, libm::sin)),
    Row("cos", 1, 1, |l, a| irrational(l, a, libm::cos)),
    Row("tan", 1, 1, |l, a| irrational(l, a, libm::tan)),
    Row("asin", 1, 1, |l, a| irrational(l, a, libm::asin)),
    Row("acos", 1, 1, |l, a| irrational(l, a, libm::acos)),
    Row("atan", 1, 2, |l, a| match a.len() {
        1 => irrational(l, a, libm::atan),
        _ => binary(l, a, |y, x| Real::float_like(libm::atan2(y.to_f64(), x.to_f64()), &[y, x])),
    }),
    Row("sinh", 1, 1, |l, a| irrational(l, a, libm::sinh)),
    Row("cosh", 1, 1, |l, a| irrational(l, a, libm::cosh)),
    Row("tanh", 1, 1, |l, a| irrational(l, a, libm::tanh)),
    Row("asinh", 1, 1, |l, a| irrational(l, a, libm::asinh)),
    Row("acosh", 1, 1, |l, a| irrational(l, a, libm::acosh)),
    Row("atanh", 1, 1, |l, a| irrational(l, a, libm::atanh)),
    Row("float-sign", 1, 2, |l, a| {
        binary(l, &[a[0], *a.get(1).unwrap_or(&1.into())], |sign, size| {
            Real::float_like(libm::copysign(size.to_f64(), sign.to_f64()), &[sign, size])
        })
    }),
    Row("scale-float", 2, 2, |l, a| {
        let (real, power) = (l.real(a[0])?, l.integer(a[1])?.clamp(-5000, 5000));
        l.give(Real::float_like(libm::scalbn(real.to_f64(), power as i32), &[real])?)
    }),
    Row("gcd", 0, MANY, |l, a| {
        l.spend(a.len() * STEPS_OF_RATIO)?;
        bitwise(l, a, 0, integer::gcd)
    }),
    Row("logand", 0, MANY, |l, a| bitwise(l, a, -1, |x, y| x & y)),
    Row("logior", 0, MANY, |l, a| bitwise(l, a, 0, |x, y| x | y)),
    Row("logxor", 0, MANY, |l, a| bitwise(l, a, 0, |x, y| x ^ y)),
    Row("logeqv", 0, MANY, |l, a| bitwise(l, a, -1, |x, y| !(x ^ y))),
    Row("lognot", 1, 1, |l, a| exact(l, a, |n| Ok(!n[0]))),
    Row("ash", 2, 2, |l, a| exact(l, a, |n| integer::ash(n[0], n[1]))),
    Row("logcount", 1, 1, |l, a| exact(l, a, |n| Ok(integer::logcount(n[0])))),
    Row("integer-length", 1, 1, |l, a| exact(l, a, |n| Ok(integer::integer_length(n[0])))),
    Row("isqrt", 1, 1, |l, a| exact(l, a, |n| integer::isqrt(n[0]))),
    Row("ldb", 2, 2, |l, a| on_byte(l, a, |n| integer::ldb(n[0], n[1], n[2]))),
    Row("mask-field", 2, 2, |l, a| on_byte(l, a, |n| integer::mask_field(n[0], n[1], n[2]))),
    Row("dpb", 3, 3, |l, a| on_byte(l, a, |n| integer::dpb(n[0], n[1], n[2], n[3]))),
    Row("deposit-field", 3, 3, |l, a| {
        on_byte(l, a, |n| integer::deposit_field(n[0], n[1], n[2], n[3]))
    }),
];

impl Lisp<'_> {
    fn number(&mut self, value: Value) -> Run<Number> {
        let number = self.as_number(value).ok_or_else(|| self.not_a(value, "a number"))?;
        let is_ratio = |part| matches!(part, Real::Rational(ratio) if ratio.denominator() > 1);
        let (real, imaginary) = number.parts();
        self.spend(if is_ratio(real) || is_ratio(imaginary) { STEPS_OF_RATIO } else { STEPS })?;
        Ok(number)
    }

    pub(in crate::lisp) fn real(&mut self, value: Value) -> Run<Real> {
        self.number(value)?.real().map_err(|_| self.not_a(value, "a real number"))
    }

    fn ratio(&self, value: Value) -> Run<Ratio> {
        match self.as_number(value) {
            Some(Number::Real(Real::Rational(ratio))) => Ok(ratio),
            _ => Err(self.not_a(value, "a rational")),
        }
    }

    fn integer(&self, value: Value) -> Run<i128> {
        let integer = self.as_number(value).and_then(Number::as_integer);
        integer.ok_or_else(|| self.not_a(value, "an integer"))
    }

    fn give(&mut self, number: impl Into<Number>) -> Run<Value> {
        Ok(self.state.heap.number(number.into()))
    }

    fn compare(&mut self, a: Value, b: Value) -> Run<Ordering> {
        match (a.kind, b.kind) {
            (Kind::Integer(a), Kind::Integer(b)) => Ok(a.cmp(&b)),
            _ => Ok(self.real(a)?.compare(self.real(b)?)),
        }
    }
}

fn fold(lisp: &mut Lisp, operator: Operator, unit: usize, values: &[Value]) -> Run<Value> {
    // A fast path for small integers, since most of what macros compute is counting.
    if let [Value { kind: Kind::Integer(a), .. }, Value { kind: Kind::Integer(b), .. }] = *values {
        let small = match operator {
            Operator::Add => a.checked_add(b),
            Operator::Subtract => a.checked_sub(b),
            Operator::Multiply => a.checked_mul(b),
            Operator::Divide => None,
        };
        if let Some(small) = small {
            return Ok(Value::new(Kind::Integer(small)));
        }
    }
    let Some((first, rest)) = values.split_first() else { return Ok(unit.into()) };
    let mut result = lisp.number(*first)?;
    for value in rest {
        result = result.apply(operator, lisp.number(*value)?)?;
    }
    lisp.give(result)
}

fn ordered(lisp: &mut Lisp, values: &[Value], test: fn(Ordering) -> bool) -> Run<Value> {
    let mut holds = values.len() > 1 || lisp.real(values[0]).map(|_| true)?;
    for index in 1..values.len() {
        holds &= test(lisp.compare(values[index - 1], values[index])?);
    }
    Ok(holds.into())
}

/// How many of `others` are `=` to a number.
fn equal_to(lisp: &mut Lisp, value: Value, others: &[Value]) -> Run<usize> {
    lisp.spend(others.len() / 2)?;
    others.iter().try_fold(0, |count, other| {
        let is_equal = match (value.kind, other.kind) {
            (Kind::Integer(a), Kind::Integer(b)) => a == b,
            _ => lisp.number(value)?.equals(lisp.number(*other)?),
        };
        Ok(count + usize::from(is_equal))
    })
}

fn extreme(lisp: &mut Lisp, values: &[Value], wanted: Ordering) -> Run<Value> {
    values.iter().try_fold(values[0], |best, value| {
        Ok(if lisp.compare(*value, best)? == wanted { *value } else { best })
    })
}

fn is(lisp: &Lisp, arguments: &[Value], test: fn(Real) -> bool) -> Run<Value> {
    Ok(matches!(lisp.as_number(arguments[0]), Some(Number::Real(real)) if test(real)).into())
}

fn unary(
    lisp: &mut Lisp,
    arguments: &[Value],
    function: impl Fn(Real) -> Computed<Real>,
) -> Run<Value> {
    let result = function(lisp.real(arguments[0])?)?;
    lisp.give(result)
}

fn binary(
    lisp: &mut Lisp,
    arguments: &[Value],
    function: fn(Real, Real) -> Computed<Real>,
) -> Run<Value> {
    let result = function(lisp.real(arguments[0])?, lisp.real(arguments[1])?)?;
    lisp.give(result)
}

fn irrational(lisp: &mut Lisp, arguments: &[Value], function: fn(f64) -> f64) -> Run<Value> {
    unary(lisp, arguments, |real| real.irrational(function))
}

type Division = fn(Rounding, Real, Real) -> Computed<(Real, Real)>;

fn round(lisp: &mut Lisp, arguments: &[Value], rounding: Rounding, divide: Division) -> Run<Value> {
    let divisor = arguments.get(1).map_or(Ok(Real::integer(1)), |value| lisp.real(*value))?;
    let (quotient, remainder) = divide(rounding, lisp.real(arguments[0])?, divisor)?;
    let values = [lisp.give(quotient)?, lisp.give(remainder)?];
    Ok(lisp.values(&values))
}

fn exact(
    lisp: &mut Lisp,
    values: &[Value],
    function: impl Fn(&[i128]) -> Computed<i128>,
) -> Run<Value> {
    let integers = values.iter().map(|value| lisp.integer(*value)).collect::<Run<Vec<_>>>()?;
    lisp.give(Real::Rational(Ratio::new(function(&integers)?, 1)?))
}

fn bitwise(
    lisp: &mut Lisp,
    values: &[Value],
    unit: i128,
    combine: fn(i128, i128) -> i128,
) -> Run<Value> {
    exact(lisp, values, |integers| Ok(integers.iter().copied().fold(unit, combine)))
}

/// Applies `function` with the second-to-last argument, a `byte`, split into its size and its position.
fn on_byte(
    lisp: &mut Lisp,
    values: &[Value],
    function: fn(&[i128]) -> Computed<i128>,
) -> Run<Value> {
    let (before, after) = values.split_at(values.len() - 2);
    let (size, position) = lisp.pair(after[0]).ok_or_else(|| lisp.not_a(after[0], "a byte"))?;
    exact(lisp, &[before, &[size, position, after[1]]].concat(), function)
}
