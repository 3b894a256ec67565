//! Lisp's numbers, for literals and for macro bodies: exact to 128 bits, and the same on any host.

mod arithmetic;
pub mod integer;
mod ratio;
mod rounding;
mod text;

pub use arithmetic::Operator;
pub use ratio::Ratio;
pub use rounding::Rounding;
pub use text::{parse_rational, parse_real};

/// A real number. A float is always finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Real {
    Rational(Ratio),
    Single(f32),
    Double(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Real(Real),
    /// Both parts are of one kind, and a rational imaginary part is not zero.
    Complex(Real, Real),
}

/// Why a computation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArithmeticError {
    DivisionByZero,
    /// An exact result needs more than 128 bits.
    TooLarge,
    FloatOverflow,
    /// The arguments are of the wrong kind, or the result would not be real.
    Domain,
}

impl ArithmeticError {
    pub fn message(self) -> &'static str {
        match self {
            Self::DivisionByZero => "this divides by zero",
            Self::TooLarge => "this number is past the limit of 128 bits for exact arithmetic",
            Self::FloatOverflow => "this number is too large for its kind of float",
            Self::Domain => "this has no real result",
        }
    }
}

pub type Computed<T> = Result<T, ArithmeticError>;

impl Real {
    pub const fn integer(value: i128) -> Self {
        Self::Rational(Ratio::integer(value))
    }

    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Rational(ratio) => ratio.as_integer(),
            Self::Single(_) | Self::Double(_) => None,
        }
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Rational(ratio) => ratio.nearest(f64::MANTISSA_DIGITS).0,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// The nearest single float, which may be an infinity.
    pub fn to_f32(self) -> f32 {
        match self {
            Self::Rational(ratio) => ratio.nearest(f32::MANTISSA_DIGITS).0 as f32,
            Self::Single(value) => value,
            Self::Double(value) => value as f32,
        }
    }

    pub fn is_zero(self) -> bool {
        match self {
            Self::Rational(ratio) => ratio.numerator() == 0,
            Self::Single(_) | Self::Double(_) => self.to_f64() == 0.0,
        }
    }

    /// Converts `value` to the widest float type among `sources`, or to a single float if none of them is a float.
    pub fn float_like(value: f64, sources: &[Self]) -> Computed<Self> {
        let double = sources.iter().any(|source| matches!(source, Self::Double(_)));
        let real = if double { Self::Double(value) } else { Self::Single(value as f32) };
        match real.to_f64() {
            rounded if rounded.is_nan() => Err(ArithmeticError::Domain),
            rounded if rounded.is_infinite() => Err(ArithmeticError::FloatOverflow),
            _ => Ok(real),
        }
    }

    /// Lisp's `(float self prototype)`.
    pub fn to_float(self, prototype: Self) -> Computed<Self> {
        match prototype {
            Self::Rational(_) => Err(ArithmeticError::Domain),
            Self::Single(_) => Self::float_like(self.to_f32().into(), &[]),
            Self::Double(_) => Ok(Self::Double(self.to_f64())),
        }
    }

    /// A function such as `sin`, with Lisp's rule for the kind of its result.
    pub fn irrational(self, function: fn(f64) -> f64) -> Computed<Self> {
        let argument = if let Self::Double(value) = self { value } else { self.to_f32().into() };
        Self::float_like(function(argument), &[self])
    }
}

impl Number {
    pub const fn integer(value: i128) -> Self {
        Self::Real(Real::integer(value))
    }

    /// Lisp's `complex`.
    pub fn complex(real: Real, imaginary: Real) -> Self {
        match real.with_contagion(imaginary) {
            (real, Real::Rational(ratio)) if ratio.numerator() == 0 => Self::Real(real),
            (real, imaginary) => Self::Complex(real, imaginary),
        }
    }

    pub fn parts(self) -> (Real, Real) {
        match self {
            Self::Real(real) => (real, Real::integer(0)),
            Self::Complex(real, imaginary) => (real, imaginary),
        }
    }

    pub fn real(self) -> Computed<Real> {
        match self {
            Self::Real(real) => Ok(real),
            Self::Complex(..) => Err(ArithmeticError::Domain),
        }
    }

    pub fn as_integer(self) -> Option<i128> {
        self.real().ok()?.as_integer()
    }

    pub fn is_zero(self) -> bool {
        self.parts().0.is_zero() && self.parts().1.is_zero()
    }
}

impl From<Real> for Number {
    fn from(real: Real) -> Self {
        Self::Real(real)
    }
}
