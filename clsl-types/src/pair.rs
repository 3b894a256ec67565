//! Float pairs as a buffer holds them.
#![allow(unsafe_code)]

use core::{array, fmt};

use bytemuck::{Pod, Zeroable};

use crate::{Paddable, Padded};

/// A number stored as the sum of two floats. It is a `:dfloat` if `T` is `f32`, and a `:dfvec2` to `:dfvec4` if `T` is
/// an array of `f32`. It converts to and from `f64`, or an array of `f64`.
///
/// The high parts come first and then the low parts. Each is followed by `PAD` unused floats.
///
/// ```
/// # use clsl_types::FloatPair;
/// let radius: FloatPair = 6_371_000.123_456_789.into();
/// assert_eq!((radius.high(), radius.low()), (6_371_000.0, 0.123_456_79));
/// ```
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct FloatPair<T: Paddable = f32, const PAD: usize = 0> {
    high: Padded<T, PAD>,
    low: Padded<T, PAD>,
}

// SAFETY: both fields are `Pod` and made of one type of number, so nothing lies between them.
unsafe impl<T: Paddable, const PAD: usize> Zeroable for FloatPair<T, PAD> {}
unsafe impl<T: Paddable, const PAD: usize> Pod for FloatPair<T, PAD> {}

impl<T: Paddable, const PAD: usize> FloatPair<T, PAD> {
    /// Makes a pair from its parts. `low` must be at most half a unit in the last place of `high`.
    pub fn from_parts(high: T, low: T) -> Self {
        Self { high: high.into(), low: low.into() }
    }

    /// The high parts: the nearest float to each value.
    pub const fn high(self) -> T {
        self.high.get()
    }

    /// The low parts: the nearest float to the difference between each value and its high part.
    pub const fn low(self) -> T {
        self.low.get()
    }
}

fn high_part(value: f64) -> f32 {
    value as f32
}

fn low_part(value: f64) -> f32 {
    let high = high_part(value);
    // The low part of an infinity would be a NaN, which would make the sum a NaN.
    if high.is_finite() { (value - f64::from(high)) as f32 } else { 0.0 }
}

fn sum(high: f32, low: f32) -> f64 {
    // Adding a zero would lose the sign of -0.0.
    if low == 0.0 { high.into() } else { f64::from(high) + f64::from(low) }
}

impl From<f64> for FloatPair {
    fn from(value: f64) -> Self {
        Self::from_parts(high_part(value), low_part(value))
    }
}

impl From<FloatPair> for f64 {
    fn from(pair: FloatPair) -> Self {
        sum(pair.high(), pair.low())
    }
}

impl<const N: usize, const PAD: usize> From<[f64; N]> for FloatPair<[f32; N], PAD> {
    fn from(values: [f64; N]) -> Self {
        Self::from_parts(values.map(high_part), values.map(low_part))
    }
}

impl<const N: usize, const PAD: usize> From<FloatPair<[f32; N], PAD>> for [f64; N] {
    fn from(pair: FloatPair<[f32; N], PAD>) -> Self {
        array::from_fn(|index| sum(pair.high[index], pair.low[index]))
    }
}

impl<T: Paddable + fmt::Debug, const PAD: usize> fmt::Debug for FloatPair<T, PAD> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("FloatPair")
            .field("high", &self.high)
            .field("low", &self.low)
            .finish()
    }
}
