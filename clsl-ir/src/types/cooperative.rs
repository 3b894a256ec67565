//! The types of the matrices that a subgroup holds together.

use std::fmt;

pub use clsl_types::CooperativeUse;

use super::{COOPERATIVE, Scalar, Type, keywords};

/// The description of a cooperative matrix. [`Types::cooperative`](super::Types::cooperative) makes a type from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cooperative {
    /// The element type, which is a number.
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
    pub usage: CooperativeUse,
}

keywords! {
    /// Whether a tile is row-major or column-major in memory. The variant's position is the operation's literal.
    enum Order { Row "row", Column "column" }
}

impl Cooperative {
    /// The maximum number of rows, and of columns.
    pub const LONGEST: u32 = 256;

    /// Whether a matrix can have this many rows or columns.
    pub const fn is_length(count: u32) -> bool {
        count.is_power_of_two() && count <= Self::LONGEST
    }

    pub(super) const fn ty(self) -> Type {
        let shape = (self.rows - 1) << 4 | (self.columns - 1) << 12;
        Type::new(COOPERATIVE, self.scalar as u32 | shape | (self.usage as u32) << 20)
    }

    pub(super) const fn from_bits(bits: u32) -> Self {
        Self {
            scalar: Scalar::ALL[bits as usize & 15],
            rows: (bits >> 4 & 255) + 1,
            columns: (bits >> 12 & 255) + 1,
            usage: CooperativeUse::ALL[bits as usize >> 20 & 3],
        }
    }

    /// How many rows or columns a tile has in memory, and how many consecutive elements each of those has.
    pub const fn lines(self, order: Order) -> (u32, u32) {
        match order {
            Order::Row => (self.rows, self.columns),
            Order::Column => (self.columns, self.rows),
        }
    }

    /// The bytes of one row or column of a tile.
    pub const fn line_size(self, order: Order) -> u32 {
        self.lines(order).1 * self.scalar.size()
    }

    /// The alignment in bytes that Vulkan requires of a tile's start and of its stride.
    pub fn alignment(self, order: Order) -> u32 {
        self.line_size(order).min(16)
    }

    /// Whether `a` times `b` can be added to `c`: their uses and shapes fit, and all or none are floats.
    pub fn multiply([a, b, c]: [Self; 3]) -> bool {
        [a.usage, b.usage, c.usage] == *CooperativeUse::ALL
            && (a.rows, a.columns, b.columns) == (c.rows, b.rows, c.columns)
            && [a.scalar.is_float(), b.scalar.is_float()] == [c.scalar.is_float(); 2]
    }
}

impl Type {
    #[inline(always)]
    pub const fn is_cooperative(self) -> bool {
        self.class() == COOPERATIVE
    }

    #[inline]
    pub const fn as_cooperative(self) -> Option<Cooperative> {
        if self.is_cooperative() { Some(Cooperative::from_bits(self.0)) } else { None }
    }

    /// The component type of a scalar, a vector, a matrix or a cooperative matrix.
    #[inline]
    pub const fn number(self) -> Option<Scalar> {
        match self.as_cooperative() {
            Some(matrix) => Some(matrix.scalar),
            None => self.scalar(),
        }
    }
}

/// Prints the type as source spells it.
impl fmt::Debug for Cooperative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scalar, rows, columns, usage } = *self;
        write!(f, "(:cooperative {:?} {rows} {columns} :{usage})", Type::of(scalar))
    }
}
