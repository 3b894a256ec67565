//! A compute program's requirements on subgroups: their size, and their cooperative matrices.

use alloc::borrow::Cow;
use core::fmt;

use crate::parts::List;
use crate::{Program, Scalar};

keywords! {
    /// The part that a cooperative matrix plays in a product.
    pub enum CooperativeUse {
        /// The left factor.
        A = "a",
        /// The right factor.
        B = "b",
        /// The matrix that the product is added to.
        Accumulator = "accumulator",
    }
}

/// The type of a matrix that the invocations of a subgroup hold together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CooperativeMatrix {
    /// The type of its elements.
    pub scalar: Scalar,
    /// How many rows it has.
    pub rows: u32,
    /// How many columns it has.
    pub columns: u32,
    /// The part that it plays in a product.
    pub usage: CooperativeUse,
}

/// The shape of a `cooperative-multiply-add`: an `m` by `k` matrix, times a `k` by `n` one, plus an `m` by `n` one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CooperativeProduct {
    /// The rows of the left factor and of the sum.
    pub m: u32,
    /// The columns of the right factor and of the sum.
    pub n: u32,
    /// The columns of the left factor, and the rows of the right one.
    pub k: u32,
    /// The element type of the left factor.
    pub a: Scalar,
    /// The element type of the right factor.
    pub b: Scalar,
    /// The element type of the accumulator and of the sum.
    pub accumulator: Scalar,
}

impl CooperativeProduct {
    /// The types of its left factor, its right factor and its accumulator.
    pub const fn matrices(self) -> [CooperativeMatrix; 3] {
        let Self { m, n, k, a, b, accumulator } = self;
        let usage = CooperativeUse::Accumulator;
        [
            CooperativeMatrix { scalar: a, rows: m, columns: k, usage: CooperativeUse::A },
            CooperativeMatrix { scalar: b, rows: k, columns: n, usage: CooperativeUse::B },
            CooperativeMatrix { scalar: accumulator, rows: m, columns: n, usage },
        ]
    }
}

/// Prints the type as source spells it.
impl fmt::Display for CooperativeMatrix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scalar, rows, columns, usage } = self;
        write!(formatter, "(:cooperative :{scalar} {rows} {columns} :{usage})")
    }
}

/// Prints as in `16x8x16 (half x half + float)`.
impl fmt::Display for CooperativeProduct {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { m, n, k, a, b, accumulator } = self;
        write!(formatter, "{m}x{n}x{k} ({a} x {b} + {accumulator})")
    }
}

#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq)]
pub struct SubgroupParts {
    pub size: Option<u32>,
    pub matrices: List<CooperativeMatrix>,
    pub products: List<CooperativeProduct>,
}

impl SubgroupParts {
    /// The value for a program with no requirements on subgroups.
    pub const NONE: Self =
        Self { size: None, matrices: Cow::Borrowed(&[]), products: Cow::Borrowed(&[]) };
}

impl Program {
    /// The `:subgroup-size` that the program's pipeline must require, along with full subgroups.
    pub fn subgroup_size(&self) -> Option<u32> {
        self.parts.subgroups.size
    }

    /// The types of the program's cooperative matrices, without duplicates.
    pub fn cooperative_matrices(&self) -> &[CooperativeMatrix] {
        &self.parts.subgroups.matrices
    }

    /// The shapes of the cooperative matrix products that the program computes, without duplicates.
    pub fn cooperative_products(&self) -> &[CooperativeProduct] {
        &self.parts.subgroups.products
    }

    /// Whether the products that a device has `offered` cover all of the program's matrices and products.
    pub fn fits_products(&self, offered: &[CooperativeProduct]) -> bool {
        let is_offered = |matrix| offered.iter().any(|one| one.matrices().contains(matrix));
        self.cooperative_matrices().iter().all(is_offered)
            && self.cooperative_products().iter().all(|product| offered.contains(product))
    }
}
