//! `floor`, `ceiling`, `truncate` and `round`.

use super::{Computed, Operator, Ratio, Real};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    /// Rounds to the nearest integer, with ties to even.
    Round,
}

impl Rounding {
    fn of_float(self, value: f64) -> f64 {
        match self {
            Self::Floor => libm::floor(value),
            Self::Ceiling => libm::ceil(value),
            Self::Truncate => libm::trunc(value),
            Self::Round => libm::roundeven(value),
        }
    }

    fn of_ratio(self, ratio: Ratio) -> i128 {
        let (top, bottom) = (ratio.numerator(), ratio.denominator());
        let (below, rest) = (top.div_euclid(bottom), top.rem_euclid(bottom));
        let up = match self {
            Self::Floor => false,
            Self::Ceiling => rest != 0,
            Self::Truncate => rest != 0 && top < 0,
            Self::Round => rest > bottom - rest || (rest == bottom - rest && below & 1 == 1),
        };
        below + i128::from(up)
    }

    /// The rounded quotient and the remainder. The quotient has the type that plain division would give.
    fn whole(self, dividend: Real, divisor: Real) -> Computed<(Real, Real)> {
        let quotient = match dividend.apply(Operator::Divide, divisor)? {
            Real::Rational(ratio) => Real::integer(self.of_ratio(ratio)),
            float => Real::float_like(self.of_float(float.to_f64()), &[float])?,
        };
        let taken = quotient.apply(Operator::Multiply, divisor)?;
        Ok((quotient, dividend.apply(Operator::Subtract, taken)?))
    }

    /// The integer quotient and the remainder, as `floor` gives them.
    pub fn divide(self, dividend: Real, divisor: Real) -> Computed<(Real, Real)> {
        let (quotient, remainder) = self.whole(dividend, divisor)?;
        Ok((Real::Rational(quotient.to_ratio()?), remainder))
    }

    /// The quotient as a float and the remainder, as `ffloor` gives them.
    pub fn divide_to_float(self, dividend: Real, divisor: Real) -> Computed<(Real, Real)> {
        let (quotient, remainder) = self.whole(dividend, divisor)?;
        Ok((quotient.irrational(|value| value)?, remainder))
    }
}
