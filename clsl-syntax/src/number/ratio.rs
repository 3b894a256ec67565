//! Exact rationals of 128-bit integers.

use std::cmp::Ordering;

use super::integer::gcd;
use super::{ArithmeticError, Computed};

/// A rational in lowest terms, with a positive denominator. Neither part is `i128::MIN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: i128,
    denominator: i128,
}

/// The result of a checked operation, if it can also be negated.
pub(super) fn fitting(result: Option<i128>) -> Computed<i128> {
    result.filter(|value| *value != i128::MIN).ok_or(ArithmeticError::TooLarge)
}

impl Ratio {
    pub const fn integer(numerator: i128) -> Self {
        Self { numerator, denominator: 1 }
    }

    pub fn new(numerator: i128, denominator: i128) -> Computed<Self> {
        let (numerator, denominator) = (fitting(Some(numerator))?, fitting(Some(denominator))?);
        let common = match denominator {
            0 => return Err(ArithmeticError::DivisionByZero),
            1 => return Ok(Self::integer(numerator)),
            _ => gcd(numerator, denominator) * denominator.signum(),
        };
        Ok(Self { numerator: numerator / common, denominator: denominator / common })
    }

    /// Lisp's `rational`: the exact value of a float.
    pub fn of_float(value: f64) -> Computed<Self> {
        let (significand, exponent) = libm::frexp(value);
        let whole = libm::scalbn(significand, 53) as i128;
        if whole == 0 {
            return Ok(Self::integer(0));
        }
        let zeros = whole.trailing_zeros();
        let (odd, exponent) = (whole >> zeros, exponent - 53 + zeros as i32);
        let power = fitting(2i128.checked_pow(exponent.unsigned_abs()))?;
        match exponent < 0 {
            true => Self::new(odd, power),
            false => fitting(odd.checked_mul(power)).map(Self::integer),
        }
    }

    pub fn numerator(self) -> i128 {
        self.numerator
    }

    pub fn denominator(self) -> i128 {
        self.denominator
    }

    pub fn as_integer(self) -> Option<i128> {
        (self.denominator == 1).then_some(self.numerator)
    }

    pub fn negated(self) -> Self {
        Self { numerator: -self.numerator, ..self }
    }

    pub fn reciprocal(self) -> Computed<Self> {
        Self::new(self.denominator, self.numerator)
    }

    pub fn plus(self, other: Self) -> Computed<Self> {
        let common = gcd(self.denominator, other.denominator);
        let (mine, theirs) = (other.denominator / common, self.denominator / common);
        let left = fitting(self.numerator.checked_mul(mine))?;
        let right = fitting(other.numerator.checked_mul(theirs))?;
        Self::new(fitting(left.checked_add(right))?, fitting(self.denominator.checked_mul(mine))?)
    }

    pub fn times(self, other: Self) -> Computed<Self> {
        let a = Self::new(self.numerator, other.denominator)?;
        let b = Self::new(other.numerator, self.denominator)?;
        Ok(Self {
            numerator: fitting(a.numerator.checked_mul(b.numerator))?,
            denominator: fitting(a.denominator.checked_mul(b.denominator))?,
        })
    }

    /// Compares by continued fractions, since the cross products may overflow.
    pub fn compare(self, other: Self) -> Ordering {
        let (mut a, mut b) =
            ((self.numerator, self.denominator), (other.numerator, other.denominator));
        loop {
            let whole = a.0.div_euclid(a.1).cmp(&b.0.div_euclid(b.1));
            let rests = (a.0.rem_euclid(a.1), b.0.rem_euclid(b.1));
            if whole.is_ne() || rests.0 == 0 || rests.1 == 0 {
                return whole.then(rests.0.cmp(&rests.1));
            }
            (a, b) = ((b.1, rests.1), (a.1, rests.0));
        }
    }

    /// The nearest float of `digits` binary digits, ties to even, and whether it is exact.
    pub fn nearest(self, digits: u32) -> (f64, bool) {
        let (top, bottom) = (self.numerator.unsigned_abs(), self.denominator.unsigned_abs());
        if bottom == 1 && top >> digits == 0 {
            return (self.numerator as i64 as f64, true);
        }
        // Long division, until the quotient has one digit more than is kept.
        let (mut quotient, mut rest, mut exponent) = (top / bottom, top % bottom, 0);
        while quotient >> digits == 0 {
            rest <<= 1;
            quotient = quotient << 1 | u128::from(rest >= bottom);
            rest %= bottom;
            exponent -= 1;
        }
        let extra = 128 - quotient.leading_zeros() - digits;
        let (kept, dropped) = (quotient >> extra, quotient & ((1 << extra) - 1));
        let half = 1 << (extra - 1);
        let up = dropped > half || (dropped == half && (rest != 0 || kept & 1 == 1));
        let magnitude = libm::scalbn((kept + u128::from(up)) as f64, exponent + extra as i32);
        (if self.numerator < 0 { -magnitude } else { magnitude }, dropped == 0 && rest == 0)
    }
}
