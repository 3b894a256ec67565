//! The layout engine: where std140, std430 and the scalar layout put the parts of a value.
//!
//! The compiler lays out its own types with this too, so code and reflection cannot disagree.

use crate::parts::{TypeRef, TypeTable};

keywords! {
    /// The rules that place a value's parts in a buffer.
    #[non_exhaustive]
    pub enum Layout {
        /// Uniform blocks: arrays, matrix columns and structs are aligned to 16 bytes.
        Std140 = "std140",
        /// Storage buffers and push constants.
        Std430 = "std430",
        /// Vulkan's scalar block layout: each type has the alignment of its largest scalar. The size of a struct or an
        /// array excludes its trailing padding, and a later field may be placed in that padding.
        Scalar = "scalar",
    }
}

/// Every layout, in the order of their discriminants. A table of sizes has an entry for each layout.
pub const LAYOUTS: [Layout; 3] = [Layout::Std140, Layout::Std430, Layout::Scalar];

/// The size and alignment of a type. Sizes saturate, so that an oversized type can be measured and rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The size in bytes.
    pub size: u64,
    /// The alignment in bytes, which is a power of two.
    pub alignment: u32,
}

impl Extent {
    /// The extent of a struct before any field is added.
    pub const EMPTY: Self = Self { size: 0, alignment: 1 };

    /// The extent of a device address.
    pub const ADDRESS: Self = Self { size: 8, alignment: 8 };

    /// The extent of a scalar, a vector or a matrix, whose components take `width` bytes each.
    #[inline]
    pub fn numeric(width: u32, columns: u32, rows: u32, layout: Layout) -> Self {
        let alignment =
            if matches!(layout, Layout::Scalar) { width } else { width * rows.next_power_of_two() };
        let column = Self { size: (width * rows).into(), alignment };
        if columns > 1 { column.array(columns, layout) } else { column }
    }

    /// The extent of an array of `length` elements that each have this extent.
    #[inline]
    pub fn array(self, length: u32, layout: Layout) -> Self {
        let element = self.as_element(layout);
        let size = element.size.saturating_mul(length.into());
        let unused = element.size - self.closed(layout).size;
        Self { size: size.saturating_sub(unused), ..element }
    }

    /// Appends a field to a struct, and returns the field's offset.
    #[inline]
    pub fn append(&mut self, slot: Self) -> u64 {
        let offset = self.aligned_size(slot.alignment);
        *self = Self {
            size: offset.saturating_add(slot.size),
            alignment: self.alignment.max(slot.alignment),
        };
        offset
    }

    /// Adds the padding that ends a struct.
    #[inline]
    pub fn closed(self, layout: Layout) -> Self {
        if matches!(layout, Layout::Scalar) { self } else { self.as_element(layout) }
    }

    /// Adds the padding that an array gives its element.
    #[inline]
    pub fn as_element(self, layout: Layout) -> Self {
        let alignment = match layout {
            Layout::Std140 => self.alignment.max(16),
            Layout::Std430 | Layout::Scalar => self.alignment,
        };
        Self { size: self.aligned_size(alignment), alignment }
    }

    #[inline]
    fn aligned_size(self, alignment: u32) -> u64 {
        self.size.checked_next_multiple_of(alignment.into()).unwrap_or(u64::MAX)
    }
}

/// Narrows a size or an offset to the `u32` that reflection holds. An array whose size fits under
/// std430 may overflow under std140.
pub(crate) fn saturated(bytes: u64) -> u32 {
    bytes.try_into().unwrap_or(u32::MAX)
}

impl TypeTable {
    pub(crate) fn extent(&self, ty: TypeRef, layout: Layout) -> Extent {
        let rules = layout as usize;
        match ty {
            TypeRef::Scalar(scalar) => {
                Extent::numeric(scalar.component_size(), 1, scalar.component_count(), layout)
            }
            // A vector of float pairs is laid out as two columns: the high parts, and then the low parts.
            TypeRef::Vector(scalar, count) => {
                Extent::numeric(scalar.component_size(), scalar.component_count(), count, layout)
            }
            TypeRef::Pointer(_) => Extent::ADDRESS,
            // A slice is a struct of an address, a count and a word of padding.
            TypeRef::Slice(_) => Extent { size: 16, ..Extent::ADDRESS }.closed(layout),
            TypeRef::Enum(_) => Extent::numeric(4, 1, 1, layout),
            TypeRef::Complex(scalar) => Extent::numeric(scalar.component_size(), 1, 2, layout),
            TypeRef::Matrix(scalar, columns, rows) => {
                Extent::numeric(scalar.component_size(), columns, rows, layout)
            }
            TypeRef::Array(index) => {
                let array = &self.arrays[index as usize];
                let (size, alignment) = (array.stride[rules].into(), array.alignment[rules]);
                let element = match layout {
                    Layout::Std140 | Layout::Std430 => Extent { size, alignment },
                    Layout::Scalar => self.extent(array.element, layout),
                };
                element.array(array.length.unwrap_or(0), layout)
            }
            TypeRef::Struct(index) => {
                let parts = &self.structs[index as usize];
                Extent { size: parts.size[rules].into(), alignment: parts.alignment[rules] }
            }
            TypeRef::Texture(_)
            | TypeRef::SeparateTexture(_)
            | TypeRef::AccelerationStructure
            | TypeRef::Sampler(_)
            | TypeRef::UnformattedImage(_)
            | TypeRef::SubpassInput(_)
            | TypeRef::Image(..) => Extent::EMPTY,
        }
    }
}
