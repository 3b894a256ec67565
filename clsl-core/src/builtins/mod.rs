//! The table of built-ins. One row declares everything about a name: its signatures, the lowering of each, its
//! documentation and its example.

mod addresses;
mod arithmetic;
mod bits;
mod carries;
mod comparison;
mod complex;
mod composites;
mod constants;
mod conversion;
mod cooperative;
mod counting;
mod domains;
mod enums;
mod floats;
pub(crate) mod foreign;
mod forms;
mod geometry;
pub(crate) mod glam;
pub(crate) mod intrinsic;
mod irrational;
#[cfg(feature = "eval")]
pub(crate) mod listing;
mod meshes;
mod packing;
mod prelude;
pub(crate) mod rays;
mod refusal;
mod rounding;
mod row;
mod shorthands;
mod signature;
mod stages;
mod subgroups;
mod texture_parameters;
mod textures;

pub(crate) use prelude::Prelude;
pub(crate) use refusal::refuse;
pub use row::Example;
pub(crate) use row::{
    Accessor, Arity, Call, Exact, Function, Kind, Lowering, OnElements, Quantifier, Row,
};
pub(crate) use row::{Advice, Special, TypeArgument, ValueFunction};
pub(crate) use signature::{Pattern, Signature};
pub(crate) use subgroups::{not_a_combiner, not_combinable};
pub(crate) use texture_parameters::sampler_compares;

use crate::number::Number;
use clsl_base::{NameTable, hash_name};
use clsl_ir::ir::Op;

/// The rows of one page of the manual.
pub(crate) struct Family {
    pub title: &'static str,
    pub rows: &'static [Row],
}

pub(crate) const FAMILIES: &[Family] = &[
    Family { title: "Forms", rows: forms::ROWS },
    Family { title: "Vectors, matrices, arrays and structs", rows: composites::ROWS },
    Family { title: "Pointers and slices", rows: addresses::ROWS },
    Family { title: "Arithmetic", rows: arithmetic::ROWS },
    Family { title: "Comparisons", rows: comparison::ROWS },
    Family { title: "Rounding and division", rows: rounding::ROWS },
    Family { title: "Conversions", rows: conversion::ROWS },
    Family { title: "Powers and trigonometry", rows: irrational::ROWS },
    Family { title: "The parts of floats", rows: floats::ROWS },
    Family { title: "Complex numbers", rows: complex::ROWS },
    Family { title: "Bits", rows: bits::ROWS },
    Family { title: "Flags", rows: enums::ROWS },
    Family { title: "Geometry", rows: geometry::ROWS },
    Family { title: "Shorthands", rows: shorthands::ROWS },
    Family { title: "Packing", rows: packing::ROWS },
    Family { title: "Constants", rows: constants::ROWS },
    Family { title: "Textures and images", rows: textures::ROWS },
    Family { title: "Stages, barriers and atomics", rows: stages::ROWS },
    Family { title: "Meshes", rows: meshes::ROWS },
    Family { title: "Subgroups", rows: subgroups::ROWS },
    Family { title: "Cooperative matrices", rows: cooperative::ROWS },
    Family { title: "Rays", rows: rays::ROWS },
];

/// Finds a row's id by its name. The id has the family's index in the high byte, and the row's index in the low.
static TABLE: NameTable<1024> = {
    let (mut table, mut family) = (NameTable::EMPTY, 0);
    while family < FAMILIES.len() {
        let mut row = 0;
        while row < FAMILIES[family].rows.len() {
            table.insert(FAMILIES[family].rows[row].name, (family << 8 | row) as u16);
            row += 1;
        }
        family += 1;
    }
    table
};

pub(crate) fn find(name: &str) -> Option<&'static Row> {
    let row = |id: u16| &FAMILIES[usize::from(id >> 8)].rows[usize::from(id & 0xFF)];
    // A macro can generate very long names. No row has one, so they are not hashed.
    if name.len() > 64 {
        return None;
    }
    // One row stands for every swizzle.
    let name = if name.len() > 1 && swizzle(name).is_some() { "xy" } else { name };
    TABLE.find(hash_name(name), |id| row(id).name == name).map(row)
}

/// The component indices that a swizzle's letters name, and their count. There must be one to four letters, all from
/// `xyzw` or all from `rgba`.
#[inline]
pub(crate) fn swizzle(letters: &str) -> Option<([u8; 4], usize)> {
    let letters = letters.as_bytes();
    let set = if *letters.first()? >= b'w' { b"xyzw" } else { b"rgba" };
    let mut components = [0; 4];
    for (index, letter) in letters.iter().enumerate() {
        *components.get_mut(index)? = set.iter().position(|own| own == letter)? as u8;
    }
    Some((components, letters.len()))
}

/// The value of the built-in constant `name`.
#[inline]
pub(crate) fn constant(name: &str) -> Option<Number> {
    // Every variable's name is looked up here, and most can be rejected by their length alone.
    const LENGTHS: u64 = {
        let (mut lengths, mut row) = (0, 0);
        while row < constants::ROWS.len() {
            lengths |= 1 << constants::ROWS[row].name.len();
            row += 1;
        }
        lengths
    };
    if name.len() >= 64 || (LENGTHS >> name.len()) & 1 == 0 {
        return None;
    }
    if let Kind::Constant(number) = find(name)?.kind { Some(number) } else { None }
}

pub(crate) fn rows() -> impl Iterator<Item = &'static Row> {
    FAMILIES.iter().flat_map(|family| family.rows)
}

/// The built-ins whose calls can build the operation `op`.
#[cold]
pub(crate) fn sources_of(op: Op) -> Vec<&'static Row> {
    let mut sources = Vec::new();
    for row in rows() {
        if row.builds(op) {
            sources.push(row);
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_name_finds_its_own_row() {
        for row in super::rows() {
            assert_eq!(super::find(row.name).map(|found| found.usage), Some(row.usage));
        }
    }
}
