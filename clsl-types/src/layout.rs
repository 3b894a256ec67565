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

/// The room that a type takes. The compiler refuses a type past 2 GiB, so nothing overflows.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u32,
    pub alignment: u32,
}

impl Extent {
    pub const EMPTY: Self = Self { size: 0, alignment: 1 };

    /// A scalar counts as a vector of one.
    pub fn vector(scalar: Scalar, count: u32, layout: Layout) -> Self {
        let width = match scalar {
            Scalar::Bool | Scalar::Int | Scalar::Uint | Scalar::Float => 4,
            Scalar::Double => 8,
            Scalar::FloatPair => {
                let half = Self::vector(Scalar::Float, count, layout);
                let mut pair = half;
                pair.append(half);
                return pair.as_element(layout);
            }
        };
        Self { size: width * count, alignment: width * count.next_power_of_two() }
    }

    /// Grows a struct by a slot, and gives the slot's offset.
    pub fn append(&mut self, slot: Self) -> u32 {
        let offset = self.size.next_multiple_of(slot.alignment);
        *self = Self { size: offset + slot.size, alignment: self.alignment.max(slot.alignment) };
        offset
    }

    /// The padding that an array gives its element, which is also what ends a struct.
    pub fn as_element(self, layout: Layout) -> Self {
        let alignment = match layout {
            Layout::Std140 => self.alignment.max(16),
            Layout::Std430 => self.alignment,
        };
        Self { size: self.size.next_multiple_of(alignment), alignment }
    }
}

impl TypeTable {
    pub(crate) fn extent(&self, ty: TypeRef, layout: Layout) -> Extent {
        let rules = layout as usize;
        match ty {
            TypeRef::Scalar(scalar) => Extent::vector(scalar, 1, layout),
            TypeRef::Vector(scalar, count) => Extent::vector(scalar, count, layout),
            TypeRef::Complex(scalar) => Extent::vector(scalar, 2, layout),
            TypeRef::Matrix(scalar, columns, rows) => {
                let column = Extent::vector(scalar, rows, layout).as_element(layout);
                Extent { size: column.size * columns, ..column }
            }
            TypeRef::Array(index) => {
                let array = &self.arrays[index as usize];
                let size = array.stride[rules] * array.length.unwrap_or(0);
                Extent { size, alignment: array.alignment[rules] }
            }
            TypeRef::Struct(index) => {
                let parts = &self.structs[index as usize];
                Extent { size: parts.size[rules], alignment: parts.alignment[rules] }
            }
            TypeRef::Texture(_) | TypeRef::Image(..) => Extent::EMPTY,
        }
    }
}
