//! Device addresses as a buffer holds them.

#![allow(unsafe_code)]

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// The address of the first byte of a run's memory, on the CPU and until a device's runner moves it.
pub const FIRST_ADDRESS: u64 = 1 << 40;

/// A `(:pointer type)`: the device address of a `T`, or null.
///
/// Rust never reads through it. The address must be a multiple of the alignment that the shader's
/// type has, and its memory must be live while a shader uses it.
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
    /// The pointer that a shader reads zero through, and whose writes are dropped.
    pub const NULL: Self = Self::new(0);

    /// The pointer to `address`, such as `vkGetBufferDeviceAddress` gives.
    pub const fn new(address: u64) -> Self {
        Self { address, target: PhantomData }
    }

    /// Its address.
    pub const fn address(self) -> u64 {
        self.address
    }

    /// Whether its address is 0.
    pub const fn is_null(self) -> bool {
        self.address == 0
    }
}

/// A `(:slice type)`: the device address of some `T`s that lie side by side, and their count.
///
/// A shader checks each index against the count. All that [`Pointer`] says of the address holds.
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

    /// The slice of `count` elements from `address` on.
    pub const fn new(address: u64, count: u32) -> Self {
        Self { first: Pointer::new(address), count, padding: 0 }
    }

    /// The address of its first element.
    pub const fn address(self) -> u64 {
        self.first.address
    }

    /// How many elements it has. At the address 0 it has none, whatever its count.
    pub const fn len(self) -> u32 {
        if self.first.is_null() { 0 } else { self.count }
    }

    /// Whether it has no elements.
    pub const fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The pointer to the element at `index`, if it has one there.
    pub const fn get(self, index: u32) -> Option<Pointer<T>> {
        let offset = (size_of::<T>() as u64).wrapping_mul(index as u64);
        if index < self.len() {
            Some(Pointer::new(self.address().wrapping_add(offset)))
        } else {
            None
        }
    }
}

/// The slice of the one value that a pointer points to. That of a null pointer is empty.
impl<T> From<Pointer<T>> for Slice<T> {
    fn from(pointer: Pointer<T>) -> Self {
        Self::new(pointer.address, (!pointer.is_null()).into())
    }
}

/// Implements the traits that a derive would ask of `T` too. `$key` gives what tells two apart.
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
