//! Floats of 16 bits, as a buffer holds them.

#![allow(unsafe_code)]

use core::cmp::Ordering;
use core::fmt;

use bytemuck::{Pod, Zeroable};

/// A `:half`: an IEEE float of 16 bits. It converts to and from `f32`, and has no arithmetic.
///
/// With the cargo feature `half`, it also converts to and from `half::f16`.
///
/// ```
/// # use clsl_types::F16;
/// let third = F16::from(1.0_f32 / 3.0);
/// assert_eq!(f32::from(third), 0.333_251_95);
/// assert_eq!(F16::from_f32(1.0).to_bits(), 0x3C00);
/// ```
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct F16(u16);

// SAFETY: it is a `u16`, and any bits are some float.
unsafe impl Zeroable for F16 {}
unsafe impl Pod for F16 {}

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7C00;
const QUIET: u16 = 0x0200;
/// How many more fraction bits a double has than a half.
const EXTRA_BITS: u32 = 42;

impl F16 {
    /// The largest finite half, 65504.
    pub const MAX: Self = Self(INFINITY - 1);

    /// The half that has these bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its bits.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// Rounds to the nearest half, with ties to even. A magnitude of 65520 or more becomes an infinity.
    pub const fn from_f32(value: f32) -> Self {
        Self::from_f64(value as f64)
    }

    /// Like [`Self::from_f32`], for a double. The value is rounded only once.
    pub const fn from_f64(value: f64) -> Self {
        let sign = (value.to_bits() >> 48) as u16 & SIGN;
        let magnitude = value.abs().to_bits();
        let (exponent, fraction) = ((magnitude >> 52) as i32 - 1023, magnitude & ((1 << 52) - 1));
        if value.is_nan() {
            return Self(sign | INFINITY | QUIET | (fraction >> EXTRA_BITS) as u16);
        } else if exponent > 15 {
            return Self(sign | INFINITY);
        } else if exponent < -25 {
            return Self(sign);
        }

        // A subnormal half keeps fewer bits. For a normal half, the leading 1 carries into the exponent field.
        let (dropped, field) = match exponent < -14 {
            true => (EXTRA_BITS + (-14 - exponent) as u32, 0),
            false => (EXTRA_BITS, (exponent + 14) as u16),
        };
        let significand = fraction | 1 << 52;
        let is_odd = significand >> dropped & 1;
        let rounded = (significand + (1 << (dropped - 1)) - 1 + is_odd) >> dropped;
        Self(sign | ((field << 10) + rounded as u16))
    }

    /// Converts to `f32`, which is always exact.
    pub const fn to_f32(self) -> f32 {
        let (sign, magnitude) = (((self.0 & SIGN) as u32) << 16, (self.0 & !SIGN) as u32);
        let bits = match magnitude >> 10 {
            0 => (magnitude as f32 / (1 << 24) as f32).to_bits(),
            31 => magnitude << 13 | f32::INFINITY.to_bits(),
            _ => (magnitude << 13) + ((127 - 15) << 23),
        };
        f32::from_bits(sign | bits)
    }
}

impl From<f32> for F16 {
    fn from(value: f32) -> Self {
        Self::from_f32(value)
    }
}

impl From<F16> for f32 {
    fn from(value: F16) -> Self {
        value.to_f32()
    }
}

impl From<F16> for f64 {
    fn from(value: F16) -> Self {
        value.to_f32().into()
    }
}

#[cfg(feature = "half")]
impl From<half::f16> for F16 {
    fn from(value: half::f16) -> Self {
        Self(value.to_bits())
    }
}

#[cfg(feature = "half")]
impl From<F16> for half::f16 {
    fn from(value: F16) -> Self {
        Self::from_bits(value.0)
    }
}

/// Halves compare as floats do: the two zeros are equal, and a NaN equals nothing.
impl PartialEq for F16 {
    fn eq(&self, other: &Self) -> bool {
        self.to_f32() == other.to_f32()
    }
}

impl PartialOrd for F16 {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.to_f32().partial_cmp(&other.to_f32())
    }
}

impl fmt::Debug for F16 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_f32(), formatter)
    }
}

impl fmt::Display for F16 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_f32(), formatter)
    }
}
