//! Arithmetic and comparison, with Lisp's contagion.

use std::cmp::Ordering;

use super::{ArithmeticError, Computed, Number, Ratio, Real};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Real {
    /// Converts both numbers to the wider of their two types.
    pub fn with_contagion(self, other: Self) -> (Self, Self) {
        match (self, other) {
            (Self::Rational(_), Self::Rational(_)) => (self, other),
            (Self::Double(_), _) | (_, Self::Double(_)) => {
                (Self::Double(self.to_f64()), Self::Double(other.to_f64()))
            }
            _ => (Self::Single(self.to_f32()), Self::Single(other.to_f32())),
        }
    }

    pub fn apply(self, operator: Operator, other: Self) -> Computed<Self> {
        if operator == Operator::Divide && other.is_zero() {
            return Err(ArithmeticError::DivisionByZero);
        }
        let (a, b) = self.with_contagion(other);
        if let (Self::Rational(a), Self::Rational(b)) = (a, b) {
            return Ok(Self::Rational(match operator {
                Operator::Add => a.plus(b)?,
                Operator::Subtract => a.plus(b.negated())?,
                Operator::Multiply => a.times(b)?,
                Operator::Divide => a.times(b.reciprocal()?)?,
            }));
        }
        // A double has more than twice a single's digits, so rounding twice gives the same result as rounding once.
        let (x, y) = (a.to_f64(), b.to_f64());
        let result = match operator {
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply => x * y,
            Operator::Divide => x / y,
        };
        Self::float_like(result, &[a])
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Rational(ratio) => Self::Rational(ratio.negated()),
            Self::Single(value) => Self::Single(-value),
            Self::Double(value) => Self::Double(-value),
        }
    }

    pub fn abs(self) -> Self {
        if self.to_f64().is_sign_negative() { self.negated() } else { self }
    }

    pub fn signum(self) -> Computed<Self> {
        if self.is_zero() { Ok(self) } else { self.apply(Operator::Divide, self.abs()) }
    }

    /// Lisp's `rational`.
    pub fn to_ratio(self) -> Computed<Ratio> {
        match self {
            Self::Rational(ratio) => Ok(ratio),
            Self::Single(_) | Self::Double(_) => Ratio::of_float(self.to_f64()),
        }
    }

    /// Compares two reals exactly, as Lisp does, even a float with a rational.
    pub fn compare(self, other: Self) -> Ordering {
        match (self.to_ratio(), other.to_ratio()) {
            (Ok(a), Ok(b)) => a.compare(b),
            _ => self.to_f64().partial_cmp(&other.to_f64()).unwrap_or(Ordering::Equal),
        }
    }
}

impl Number {
    pub fn apply(self, operator: Operator, other: Self) -> Computed<Self> {
        use Operator::{Add, Divide, Multiply, Subtract};
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        let (real, imaginary) = match (self, operator, other) {
            (Self::Real(_), _, Self::Real(_)) => return a.apply(operator, c).map(Self::Real),
            (_, Add | Subtract, _) => (a.apply(operator, c)?, b.apply(operator, d)?),
            (_, _, Self::Real(_)) => (a.apply(operator, c)?, b.apply(operator, c)?),
            (_, Multiply, _) => (
                a.apply(Multiply, c)?.apply(Subtract, b.apply(Multiply, d)?)?,
                a.apply(Multiply, d)?.apply(Add, b.apply(Multiply, c)?)?,
            ),
            (_, Divide, _) => {
                // Scale by the divisor's larger part first, since its square might overflow.
                let larger = if c.abs().compare(d.abs()).is_gt() { c } else { d };
                let (p, q) = (c.apply(Divide, larger)?, d.apply(Divide, larger)?);
                let norm = c.apply(Multiply, p)?.apply(Add, d.apply(Multiply, q)?)?;
                return self
                    .apply(Multiply, Self::Complex(p, q.negated()))?
                    .apply(Divide, norm.into());
            }
        };
        Ok(Self::complex(real, imaginary))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Real(real) => Self::Real(real.negated()),
            Self::Complex(real, imaginary) => Self::Complex(real.negated(), imaginary.negated()),
        }
    }

    /// Lisp's `=`.
    pub fn equals(self, other: Self) -> bool {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        a.compare(c).is_eq() && b.compare(d).is_eq()
    }

    /// Lisp's `expt`, where the power is an integer or the result is real.
    pub fn expt(self, power: Self) -> Computed<Self> {
        let rational = matches!(self.parts().0, Real::Rational(_));
        let exponent = match power.as_integer() {
            Some(exponent) if rational || self.real().is_err() => exponent,
            _ => {
                let (base, power) = self.real()?.with_contagion(power.real()?);
                if base.is_zero() && power.to_f64() < 0.0 {
                    return Err(ArithmeticError::DivisionByZero);
                }
                let result = libm::pow(base.to_f64(), power.to_f64());
                return Real::float_like(result, &[base]).map(Self::Real);
            }
        };
        if exponent == 0 {
            // A complex number of floats to the power zero is a 1 made of floats too.
            return self.apply(Operator::Subtract, self)?.apply(Operator::Add, Self::integer(1));
        }
        let (mut result, mut square, mut left) = (Self::integer(1), self, exponent.unsigned_abs());
        while left != 0 {
            if left & 1 == 1 {
                result = result.apply(Operator::Multiply, square)?;
            }
            left >>= 1;
            if left != 0 {
                square = square.apply(Operator::Multiply, square)?;
            }
        }
        if exponent < 0 { Self::integer(1).apply(Operator::Divide, result) } else { Ok(result) }
    }
}
