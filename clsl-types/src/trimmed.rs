//! A value whose trailing padding is occupied by a later field, as the scalar layout allows.

#![allow(unsafe_code)]

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// The first `SIZE` bytes of a `T`, whose other bytes are padding.
///
/// The scalar layout may place a field in the trailing padding of the struct or the array before it, which Rust never
/// does. The earlier field then has this type. Make one with `into`, and read it with [`get`](Self::get).
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Trimmed<T: Pod, const SIZE: usize>([u8; SIZE], PhantomData<T>);

// SAFETY: it is an array of bytes.
unsafe impl<T: Pod, const SIZE: usize> Zeroable for Trimmed<T, SIZE> {}
unsafe impl<T: Pod, const SIZE: usize> Pod for Trimmed<T, SIZE> {}

impl<T: Pod, const SIZE: usize> Trimmed<T, SIZE> {
    /// The value, with zeros for the padding.
    pub fn get(self) -> T {
        const { assert!(SIZE <= size_of::<T>()) };
        let mut value = T::zeroed();
        bytemuck::bytes_of_mut(&mut value)[..SIZE].copy_from_slice(&self.0);
        value
    }
}

impl<T: Pod, const SIZE: usize> From<T> for Trimmed<T, SIZE> {
    fn from(value: T) -> Self {
        const { assert!(SIZE <= size_of::<T>()) };
        let mut trimmed = Self::zeroed();
        trimmed.0.copy_from_slice(&bytemuck::bytes_of(&value)[..SIZE]);
        trimmed
    }
}

impl<T: Pod, const SIZE: usize> Default for Trimmed<T, SIZE> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<T: Pod + PartialEq, const SIZE: usize> PartialEq for Trimmed<T, SIZE> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Pod + Eq, const SIZE: usize> Eq for Trimmed<T, SIZE> {}

impl<T: Pod + Hash, const SIZE: usize> Hash for Trimmed<T, SIZE> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl<T: Pod + fmt::Debug, const SIZE: usize> fmt::Debug for Trimmed<T, SIZE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(formatter)
    }
}
