//! What a scalar type is: a kind of number, and a width. Code that computes with scalars or prints them depends only on
//! these two properties, so that a new width needs only its row here.

use clsl_types::F16;

use super::Scalar;

/// How a scalar's bits encode a number.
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
            Self::Half => (ScalarKind::Float, 16),
            Self::Int8 => (ScalarKind::Signed, 8),
            Self::Uint8 => (ScalarKind::Unsigned, 8),
            Self::Int16 => (ScalarKind::Signed, 16),
            Self::Uint16 => (ScalarKind::Unsigned, 16),
            Self::Int64 => (ScalarKind::Signed, 64),
            Self::Uint64 => (ScalarKind::Unsigned, 64),
        }
    }

    /// The signed or the unsigned integer of 8, 16, 32 or 64 bits.
    #[inline]
    pub const fn integer_of(is_signed: bool, width: u32) -> Self {
        let (signed, unsigned) = match width {
            8 => (Self::Int8, Self::Uint8),
            16 => (Self::Int16, Self::Uint16),
            64 => (Self::Int64, Self::Uint64),
            _ => (Self::Int, Self::Uint),
        };
        if is_signed { signed } else { unsigned }
    }

    /// The scalar of the same kind that has 32 bits.
    #[inline]
    pub const fn in_32_bits(self) -> Self {
        match self.kind() {
            ScalarKind::Bool => Self::Bool,
            ScalarKind::Signed => Self::Int,
            ScalarKind::Unsigned => Self::Uint,
            ScalarKind::Float => Self::Float,
        }
    }

    /// Whether it has 8 or 16 bits.
    #[inline]
    pub const fn is_small(self) -> bool {
        self.width() < 32
    }

    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed)
    }

    #[inline(always)]
    pub const fn kind(self) -> ScalarKind {
        self.row().0
    }

    /// The width in bits. A boolean has 32, as it does in a specialization constant.
    #[inline(always)]
    pub const fn width(self) -> u32 {
        self.row().1
    }

    /// The size in bytes.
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
        matches!(self, Self::Float | Self::Double | Self::Half)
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
            Self::Half => F16::from_bits(bits as u16).to_f32() as f64,
            Self::Bool
            | Self::Int
            | Self::Uint
            | Self::Int8
            | Self::Uint8
            | Self::Int16
            | Self::Uint16
            | Self::Int64
            | Self::Uint64 => self.integer(bits) as f64,
        }
    }

    /// The bits of the float of this type that is nearest `number`. An integer is truncated and wraps.
    #[inline(always)]
    pub const fn round(self, number: f64) -> u64 {
        match self {
            Self::Double => number.to_bits(),
            Self::Float => (number as f32).to_bits() as u64,
            Self::Bool => (number != 0.0) as u64,
            Self::Half => F16::from_f64(number).to_bits() as u64,
            Self::Int
            | Self::Uint
            | Self::Int8
            | Self::Uint8
            | Self::Int16
            | Self::Uint16
            | Self::Int64
            | Self::Uint64 => self.wrap(number as i128),
        }
    }
}

/// A set of scalars, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScalarSet(pub(super) u16);

impl ScalarSet {
    pub const NONE: Self = Self(0);
    pub const HALF: Self = Self::of(Scalar::Half);
    pub const INTEGERS_8: Self = Self::of(Scalar::Int8).or(Self::of(Scalar::Uint8));
    pub const INTEGERS_16: Self = Self::of(Scalar::Int16).or(Self::of(Scalar::Uint16));
    pub const INTEGERS_64: Self = Self::of(Scalar::Int64).or(Self::of(Scalar::Uint64));
    pub const WIDE: Self = Self::INTEGERS_64.or(Self::of(Scalar::Double));
    pub const SMALL_INTEGERS: Self = Self::INTEGERS_8.or(Self::INTEGERS_16);
    pub const SMALL: Self = Self::SMALL_INTEGERS.or(Self::HALF);

    #[inline(always)]
    pub const fn of(scalar: Scalar) -> Self {
        Self(1 << scalar as u8)
    }

    #[inline(always)]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the two have a scalar in common.
    #[inline(always)]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub const fn contains(self, scalar: Scalar) -> bool {
        self.meets(Self::of(scalar))
    }
}
