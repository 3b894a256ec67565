//! What a scalar type is: a kind of number, and a width. Code that computes with scalars or prints them
//! asks these two questions, so that a new width needs only its row here.

use super::Scalar;

/// How a scalar's bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    /// 0 is false, and 1 is true.
    Bool,
    /// Two's complement.
    Signed,
    Unsigned,
    /// IEEE 754's binary format of its width.
    Float,
}

impl Scalar {
    /// The table of scalars: each one's kind, and its width in bits.
    #[inline(always)]
    const fn row(self) -> (ScalarKind, u32) {
        match self {
            Self::Bool => (ScalarKind::Bool, 32),
            Self::Int => (ScalarKind::Signed, 32),
            Self::Uint => (ScalarKind::Unsigned, 32),
            Self::Float => (ScalarKind::Float, 32),
            Self::Double => (ScalarKind::Float, 64),
        }
    }

    #[inline(always)]
    pub const fn kind(self) -> ScalarKind {
        self.row().0
    }

    /// In bits. A boolean has the width that it takes in a specialization.
    #[inline(always)]
    pub const fn width(self) -> u32 {
        self.row().1
    }

    /// In bytes.
    #[inline]
    pub const fn size(self) -> u32 {
        self.width() / 8
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed | ScalarKind::Unsigned)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The least and the greatest value of an integer or a boolean.
    #[inline]
    pub const fn range(self) -> Option<(i128, i128)> {
        let half = 1 << (self.width() - 1);
        match self.kind() {
            ScalarKind::Bool => Some((0, 1)),
            ScalarKind::Signed => Some((-half, half - 1)),
            ScalarKind::Unsigned => Some((0, 2 * half - 1)),
            ScalarKind::Float => None,
        }
    }

    /// The integer, or the boolean, that has these bits. The bits above a scalar's width are always zero.
    #[inline(always)]
    pub const fn integer(self, bits: u64) -> i128 {
        let unused = 64 - self.width();
        match self.kind() {
            ScalarKind::Signed => ((bits << unused) as i64 >> unused) as i128,
            ScalarKind::Bool | ScalarKind::Unsigned | ScalarKind::Float => bits as i128,
        }
    }

    /// The low bits of an integer, as many as this scalar has.
    #[inline(always)]
    pub const fn wrap(self, integer: i128) -> u64 {
        integer as u64 & u64::MAX >> (64 - self.width())
    }

    /// The number that has these bits. It is exact for every float, and for integers of up to 53 bits.
    #[inline(always)]
    pub const fn float(self, bits: u64) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Float => f32::from_bits(bits as u32) as f64,
            Self::Bool | Self::Int | Self::Uint => self.integer(bits) as f64,
        }
    }

    /// The bits of the float of this type that is nearest `number`. An integer is truncated and wraps.
    #[inline(always)]
    pub const fn round(self, number: f64) -> u64 {
        match self {
            Self::Double => number.to_bits(),
            Self::Float => (number as f32).to_bits() as u64,
            Self::Bool => (number != 0.0) as u64,
            Self::Int | Self::Uint => self.wrap(number as i128),
        }
    }
}
