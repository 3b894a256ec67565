//! Seeded data, and the comparison of floats.

use std::array;
use std::ops::Range;

/// A generator of random numbers that are the same in every run.
pub struct Random(fastrand::Rng);

impl Random {
    /// Creates a generator with this seed.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// An integer in `range`.
    pub fn uint(&mut self, range: Range<u32>) -> u32 {
        self.0.u32(range)
    }

    /// A float in `range`.
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        range.start + self.0.f32() * (range.end - range.start)
    }

    /// A vector whose components are in `range`.
    pub fn vector<const N: usize>(&mut self, range: Range<f32>) -> [f32; N] {
        array::from_fn(|_| self.float(range.clone()))
    }

    /// `count` values, each made by `make`.
    pub fn many<T>(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| make(self)).collect()
    }
}

/// Asserts that each float is within `tolerance` of the expected one. The tolerance is absolute for magnitudes up to 1,
/// and relative above that. A NaN never matches.
#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len(), "the counts differ");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let close = expected.is_finite()
            && (actual - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(
            close || actual == expected,
            "at {index}: {actual} is not within {tolerance} of {expected}"
        );
    }
}
