//! Device addresses as a buffer holds them.

#![allow(unsafe_code)]

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// The address of the first byte of a run's memory. The CPU uses it directly, and a GPU runner relocates it.
pub const FIRST_ADDRESS: u64 = 1 << 40;

/// A `(:pointer type)`: the device address of a `T`, or null.
///
/// Rust never dereferences a `Pointer`. The address must be a multiple of the alignment of the shader's type, and the
/// memory must stay allocated while a shader uses it.
///
/// ```
/// # use clsl_types::Pointer;
/// let total = Pointer::<u32>::new(0x1000);
/// assert!(!total.is_null() && Pointer::<u32>::default().is_null());
/// ```
#[repr(transparent)]
pub struct Pointer<T> {
    address: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> Pointer<T> {
    /// The null pointer. A shader that reads through it gets zero, and writes through it are dropped.
    pub const NULL: Self = Self::new(0);

    /// The pointer to `address`, such as `vkGetBufferDeviceAddress` gives.
    pub const fn new(address: u64) -> Self {
        Self { address, target: PhantomData }
    }

    /// The device address.
    pub const fn address(self) -> u64 {
        self.address
    }

    /// Whether the address is 0.
    pub const fn is_null(self) -> bool {
        self.address == 0
    }
}

/// A `(:slice type)`: the device address of a contiguous sequence of `T`s, and their count.
///
/// A shader checks each index against the count. The rules for the address of a [`Pointer`] apply here too.
///
/// ```
/// # use clsl_types::{Pointer, Slice};
/// let weights = Slice::<f32>::new(0x1000, 4);
/// assert_eq!(weights.get(3), Some(Pointer::new(0x100C)));
/// assert_eq!(weights.get(4), None);
/// ```
#[repr(C)]
pub struct Slice<T> {
    first: Pointer<T>,
    count: u32,
    padding: u32,
}

impl<T> Slice<T> {
    /// The slice with no elements.
    pub const EMPTY: Self = Self::new(0, 0);

    /// The slice of `count` elements that starts at `address`.
    pub const fn new(address: u64, count: u32) -> Self {
        Self { first: Pointer::new(address), count, padding: 0 }
    }

    /// The address of its first element.
    pub const fn address(self) -> u64 {
        self.first.address
    }

    /// The number of elements. A slice at address 0 has none, whatever its stored count.
    pub const fn len(self) -> u32 {
        if self.first.is_null() { 0 } else { self.count }
    }

    /// Whether the slice has no elements.
    pub const fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The pointer to the element at `index`, or `None` if `index` is out of bounds.
    pub const fn get(self, index: u32) -> Option<Pointer<T>> {
        let offset = (size_of::<T>() as u64).wrapping_mul(index as u64);
        if index < self.len() {
            Some(Pointer::new(self.address().wrapping_add(offset)))
        } else {
            None
        }
    }
}

/// Converts a pointer to a slice of one element. A null pointer becomes an empty slice.
impl<T> From<Pointer<T>> for Slice<T> {
    fn from(pointer: Pointer<T>) -> Self {
        Self::new(pointer.address, (!pointer.is_null()).into())
    }
}

/// Implements the standard traits without the bounds on `T` that a derive would add. `$key` gives the value to compare.
macro_rules! plain_traits {
    ($name:ident, $key:expr) => {
        // SAFETY: its fields are integers with no padding between them.
        unsafe impl<T> Zeroable for $name<T> {}
        unsafe impl<T: 'static> Pod for $name<T> {}

        impl<T> Copy for $name<T> {}

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self::zeroed()
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                $key(*self) == $key(*other)
            }
        }

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                $key(*self).hash(state);
            }
        }
    };
}

plain_traits!(Pointer, Self::address);
plain_traits!(Slice, |slice: Self| (slice.address(), slice.len()));

impl<T> fmt::Debug for Pointer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Pointer({:#x})", self.address)
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Slice({:#x}, {})", self.address(), self.count)
    }
}
