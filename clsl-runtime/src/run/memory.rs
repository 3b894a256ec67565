//! The memory of a run that pointers and slices point into.

use std::ops::Range;

use bytemuck::Pod;
use clsl_types::__private::FIRST_ADDRESS;
use clsl_types::{Pointer, Slice};

use super::error::{Result, RunError, require};
use super::resources::Resources;

/// The alignment of every allocation, which is the most that any type needs.
pub(crate) const ALIGNMENT: usize = 32;

/// All the allocations of a run, stored consecutively from [`FIRST_ADDRESS`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    pub bytes: Vec<u8>,
    /// The range of each allocation in `bytes`, in order.
    allocations: Vec<Range<usize>>,
}

impl Memory {
    /// The range of the `size` bytes at `address`, if they are all within one allocation.
    pub fn range(&self, address: u64, size: u64) -> Option<Range<usize>> {
        let start = usize::try_from(address.checked_sub(FIRST_ADDRESS)?).ok()?;
        let end = start.checked_add(size.try_into().ok()?)?;
        let holder = self.allocations.partition_point(|own| own.start <= start).checked_sub(1)?;
        (end <= self.allocations[holder].end).then_some(start..end)
    }

    fn range_of<T>(&self, slice: Slice<T>) -> Result<Range<usize>> {
        let size = u64::from(slice.len()).saturating_mul(size_of::<T>() as u64);
        self.range(slice.address(), size).ok_or_else(|| {
            let address = slice.address();
            RunError::Input(format!(
                "the {size} bytes at the address {address:#x} are not in one allocation"
            ))
        })
    }
}

/// Memory that has an address. The same calls serve the CPU and a device.
///
/// ```
/// # use clsl_runtime::Resources;
/// let mut resources = Resources::new();
/// let numbers = resources.allocate(&[1.0f32, 2.0, 3.0]);
/// resources.write_at(numbers.get(1).unwrap(), &5.0)?;
/// let resources = resources.uniform("numbers", &numbers);
/// assert_eq!(resources.read_at(numbers)?, [1.0, 5.0, 3.0]);
/// # Ok::<(), clsl_runtime::RunError>(())
/// ```
impl Resources {
    /// Copies `contents` to new memory, and returns a slice of the copy. Put that slice, or a pointer to one of its
    /// elements, in a uniform, a buffer or another allocation.
    ///
    /// The address is valid for these resources and their clones. Before a run, every address that the
    /// program could follow is checked. On a device, the addresses are replaced by device addresses for
    /// the run, and are translated back afterwards.
    ///
    /// # Panics
    ///
    /// If the number of elements does not fit in a `u32`.
    pub fn allocate<T: Pod>(&mut self, contents: &[T]) -> Slice<T> {
        assert!(u32::try_from(contents.len()).is_ok(), "a slice counts its elements in a `u32`");
        let Memory { bytes, allocations } = &mut self.memory;
        let start = bytes.len().next_multiple_of(ALIGNMENT);
        bytes.resize(start, 0);
        bytes.extend_from_slice(bytemuck::cast_slice(contents));
        allocations.push(start..bytes.len());
        Slice::new(FIRST_ADDRESS + start as u64, contents.len() as u32)
    }

    /// Replaces the value that `pointer` points to.
    ///
    /// # Errors
    ///
    /// If the pointer is null, or the value is not within one allocation of [`Self::allocate`].
    pub fn write_at<T: Pod>(&mut self, pointer: Pointer<T>, value: &T) -> Result<()> {
        require!(!pointer.is_null(), "nothing can be written through a null pointer");
        let range = self.memory.range_of(Slice::from(pointer))?;
        self.memory.bytes[range].copy_from_slice(bytemuck::bytes_of(value));
        Ok(())
    }

    /// Reads the elements of a slice. For a pointer, it reads the one value pointed to, or nothing if
    /// the pointer is null.
    ///
    /// # Errors
    ///
    /// If the elements are not within one allocation of [`Self::allocate`].
    pub fn read_at<T: Pod>(&self, at: impl Into<Slice<T>>) -> Result<Vec<T>> {
        let slice = at.into();
        if slice.is_empty() || size_of::<T>() == 0 {
            return Ok(vec![T::zeroed(); slice.len() as usize]);
        }
        Ok(bytemuck::pod_collect_to_vec(&self.memory.bytes[self.memory.range_of(slice)?]))
    }
}
