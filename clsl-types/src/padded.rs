//! Numbers and vectors with the padding that a GPU layout adds and Rust does not.
#![allow(unsafe_code)]

use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::{F16, FloatPair};

mod sealed {
    pub trait Sealed {}
}

/// A number, a vector or a pointer: what [`Padded`] holds. This trait is sealed.
pub trait Paddable: Pod + sealed::Sealed {
    /// The type of its components, in which its padding is counted.
    type Component: Pod;
}

macro_rules! paddable {
    ($($number:ty),*) => {$(
        impl sealed::Sealed for $number {}
        impl Paddable for $number {
            type Component = $number;
        }
        impl<const N: usize> sealed::Sealed for [$number; N] {}
        impl<const N: usize> Paddable for [$number; N] {
            type Component = $number;
        }
    )*};
}

paddable!(i8, u8, i16, u16, i32, u32, i64, u64, F16, f32, f64);

impl sealed::Sealed for FloatPair {}
impl Paddable for FloatPair {
    type Component = f32;
}

impl<T> sealed::Sealed for crate::Pointer<T> {}
impl<T: 'static> Paddable for crate::Pointer<T> {
    type Component = u64;
}

/// A value followed by `PAD` unused components, such as an element of a runtime array of `:vec3`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded<T: Paddable, const PAD: usize> {
    value: T,
    padding: [T::Component; PAD],
}

// SAFETY: both fields are `Pod` and made of one type of number, so nothing lies between them.
unsafe impl<T: Paddable, const PAD: usize> Zeroable for Padded<T, PAD> {}
unsafe impl<T: Paddable, const PAD: usize> Pod for Padded<T, PAD> {}

impl<T: Paddable, const PAD: usize> Padded<T, PAD> {
    /// The value, without its padding.
    pub const fn get(self) -> T {
        self.value
    }
}

impl<T: Paddable, const PAD: usize> From<T> for Padded<T, PAD> {
    fn from(value: T) -> Self {
        Self { value, ..Self::zeroed() }
    }
}

impl<T, const N: usize, const PAD: usize> From<Padded<[T; N], PAD>> for [T; N]
where
    [T; N]: Paddable,
{
    fn from(padded: Padded<[T; N], PAD>) -> Self {
        padded.value
    }
}

impl<T: Paddable, const PAD: usize> Deref for Padded<T, PAD> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Paddable, const PAD: usize> DerefMut for Padded<T, PAD> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Paddable, const PAD: usize> Default for Padded<T, PAD> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<T: Paddable + PartialEq, const PAD: usize> PartialEq for Padded<T, PAD> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Paddable + Eq, const PAD: usize> Eq for Padded<T, PAD> {}

impl<T: Paddable + Hash, const PAD: usize> Hash for Padded<T, PAD> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl<T: Paddable + fmt::Debug, const PAD: usize> fmt::Debug for Padded<T, PAD> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(formatter)
    }
}

/// `N` values, each followed by `PAD` unused components: the columns of a `:mat3`, or a std140 array of scalars. It
/// converts to and from `[T; N]`, and is indexed like an array.
///
/// ```
/// # use clsl_types::PaddedArray;
/// let mut weights: PaddedArray<f32, 3, 3> = [0.25, 0.5, 0.25].into();
/// weights[1] = 1.0;
/// assert_eq!(<[f32; 3]>::from(weights), [0.25, 1.0, 0.25]);
/// assert_eq!(size_of_val(&weights), 48);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PaddedArray<T: Paddable, const N: usize, const PAD: usize>([Padded<T, PAD>; N]);

// SAFETY: it is an array of `Pod` values.
unsafe impl<T: Paddable, const N: usize, const PAD: usize> Zeroable for PaddedArray<T, N, PAD> {}
unsafe impl<T: Paddable, const N: usize, const PAD: usize> Pod for PaddedArray<T, N, PAD> {}

impl<T: Paddable, const N: usize, const PAD: usize> From<[T; N]> for PaddedArray<T, N, PAD> {
    fn from(values: [T; N]) -> Self {
        Self(values.map(Padded::from))
    }
}

impl<T: Paddable, const N: usize, const PAD: usize> From<PaddedArray<T, N, PAD>> for [T; N] {
    fn from(array: PaddedArray<T, N, PAD>) -> Self {
        array.0.map(Padded::get)
    }
}

impl<T: Paddable, const N: usize, const PAD: usize> Index<usize> for PaddedArray<T, N, PAD> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T: Paddable, const N: usize, const PAD: usize> IndexMut<usize> for PaddedArray<T, N, PAD> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index]
    }
}

impl<T: Paddable, const N: usize, const PAD: usize> Default for PaddedArray<T, N, PAD> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<T: Paddable + fmt::Debug, const N: usize, const PAD: usize> fmt::Debug
    for PaddedArray<T, N, PAD>
{
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
