//! The rules of std140 and std430.

use crate::Scalar;
use crate::parts::{TypeRef, TypeTable};

/// The rules that place a value's parts in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Uniform blocks: arrays, matrix columns and structs are aligned to 16 bytes.
    Std140,
    /// Storage buffers.
    Std430,
}

impl Layout {
    pub(crate) const BOTH: [Self; 2] = [Self::Std140, Self::Std430];
}

/// The room that a type takes. Sizes saturate: an array that fits by std430 may not by std140.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u32,
    pub alignment: u32,
}

impl Extent {
    pub const EMPTY: Self = Self { size: 0, alignment: 1 };

    /// A scalar counts as a vector of one.
    fn vector(scalar: Scalar, count: u32) -> Self {
        let width = if scalar == Scalar::Double { 8 } else { 4 };
        Self { size: width * count, alignment: width * count.next_power_of_two() }
    }

    /// A matrix's column, with its padding.
    pub fn column(scalar: Scalar, rows: u32, layout: Layout) -> Self {
        Self::vector(scalar, rows).as_element(layout)
    }

    /// Grows a struct by a slot, and gives the slot's offset.
    pub fn append(&mut self, slot: Self) -> u32 {
        let offset = self.aligned_size(slot.alignment);
        *self = Self {
            size: offset.saturating_add(slot.size),
            alignment: self.alignment.max(slot.alignment),
        };
        offset
    }

    /// The padding that an array gives its element, which is also what ends a struct.
    pub fn as_element(self, layout: Layout) -> Self {
        let alignment = match layout {
            Layout::Std140 => self.alignment.max(16),
            Layout::Std430 => self.alignment,
        };
        Self { size: self.aligned_size(alignment), alignment }
    }

    fn aligned_size(self, alignment: u32) -> u32 {
        self.size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
    }
}

impl TypeTable {
    pub(crate) fn extent(&self, ty: TypeRef, layout: Layout) -> Extent {
        let rules = layout as usize;
        match ty {
            TypeRef::Scalar(Scalar::FloatPair) => Extent::vector(Scalar::Float, 2),
            TypeRef::Vector(Scalar::FloatPair, count) => {
                self.extent(TypeRef::Matrix(Scalar::Float, 2, count), layout)
            }
            TypeRef::Scalar(scalar) => Extent::vector(scalar, 1),
            TypeRef::Vector(scalar, count) => Extent::vector(scalar, count),
            TypeRef::Complex(scalar) => Extent::vector(scalar, 2),
            TypeRef::Matrix(scalar, columns, rows) => {
                let column = Extent::column(scalar, rows, layout);
                Extent { size: column.size * columns, ..column }
            }
            TypeRef::Array(index) => {
                let array = &self.arrays[index as usize];
                let size = array.stride[rules].saturating_mul(array.length.unwrap_or(0));
                Extent { size, alignment: array.alignment[rules] }
            }
            TypeRef::Struct(index) => {
                let parts = &self.structs[index as usize];
                Extent { size: parts.size[rules], alignment: parts.alignment[rules] }
            }
            TypeRef::Texture(_)
            | TypeRef::SeparateTexture(_)
            | TypeRef::Sampler(_)
            | TypeRef::Image(..) => Extent::EMPTY,
        }
    }
}
