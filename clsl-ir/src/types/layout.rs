//! Where values lie in buffers, by std140 and std430.
//!
//! Sizes are 64 bits and saturate, so that a type past the limit is measured, then refused.

use super::{Scalar, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Of uniform blocks: arrays, structs and a matrix's columns are aligned to 16 bytes.
    Std140,
    /// Of storage buffers.
    Std430,
}

impl Rule {
    pub const ALL: [Self; 2] = [Self::Std140, Self::Std430];

    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self == Self::Std140 { alignment.max(16) } else { alignment }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Extent {
    size: u64,
    alignment: u32,
}

fn round_up(size: u64, alignment: u32) -> u64 {
    let mask = u64::from(alignment) - 1;
    size.saturating_add(mask) & !mask
}

pub(super) fn numeric(ty: Type, rule: Rule) -> Extent {
    let ty = ty.erased();
    let width = if ty.has(Scalar::Double) { 8 } else { 4 };
    let rows = ty.rows().max(1);
    let column =
        Extent { size: (width * rows).into(), alignment: width * rows.next_power_of_two() };
    if ty.is_matrix() { array(column, Some(ty.columns()), rule) } else { column }
}

pub(super) fn array(element: Extent, length: Option<u32>, rule: Rule) -> Extent {
    let alignment = rule.aggregate_alignment(element.alignment);
    let size = round_up(element.size, alignment).saturating_mul(length.unwrap_or(0).into());
    Extent { size, alignment }
}

pub(super) fn record(members: impl Iterator<Item = Extent>, rule: Rule) -> Extent {
    let (mut end, mut alignment) = (0, rule.aggregate_alignment(1));
    for member in members {
        end = round_up(end, member.alignment).saturating_add(member.size);
        alignment = alignment.max(member.alignment);
    }
    Extent { size: round_up(end, alignment), alignment }
}

impl Types {
    fn extent(&self, ty: Type, rule: Rule) -> Extent {
        if ty.scalar().is_some() {
            numeric(ty, rule)
        } else {
            self.facts(ty).extents[rule as usize]
        }
    }

    /// An array with no length takes no bytes.
    pub fn size(&self, ty: Type, rule: Rule) -> u64 {
        self.extent(ty, rule).size
    }

    pub fn alignment(&self, ty: Type, rule: Rule) -> u32 {
        self.extent(ty, rule).alignment
    }

    /// The bytes from one `element` of an array to the next, or from one column to the next.
    pub fn stride(&self, element: Type, rule: Rule) -> u32 {
        array(self.extent(element, rule), Some(1), rule).size as u32
    }

    /// The offset of each of a struct's members.
    pub fn offsets(&self, ty: Type, rule: Rule) -> impl Iterator<Item = u32> {
        let mut end = 0;
        self.members(ty).iter().map(move |member| {
            let extent = self.extent(member.ty, rule);
            let offset = round_up(end, extent.alignment);
            end = offset.saturating_add(extent.size);
            offset as u32
        })
    }
}
