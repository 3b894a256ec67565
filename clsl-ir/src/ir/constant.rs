//! A module's constants, interned.

use std::ops::Index;

use clsl_base::{Arena, Id, IdTable, mix};

use crate::types::{ScalarKind, ScalarSet, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    pub ty: Type,
    pub data: ConstantData,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstantData {
    /// A scalar's bits, extended with zeros. A `:bool` is 0 or 1.
    Scalar(u64),
    /// Components, columns, elements or members: see [`Constants::parts`].
    Composite { first: u32, count: u32 },
    /// An array or a struct with nothing but zeros in it.
    Zero,
}

/// A module's constants. The parts of a composite come before the composite.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    all: Arena<Constant>,
    parts: Vec<Id<Constant>>,
    table: IdTable,
    scalars: ScalarSet,
}

impl Constants {
    pub fn scalar(&mut self, ty: Type, bits: u64) -> Id<Constant> {
        let constant = Constant { ty, data: ConstantData::Scalar(bits) };
        self.intern(constant, mix(mix(0, ty.bits().into()), bits))
    }

    pub fn composite(&mut self, ty: Type, parts: &[Id<Constant>]) -> Id<Constant> {
        let hash = parts.iter().fold(mix(1, ty.bits().into()), |h, id| mix(h, id.index() as u64));
        let same = |id: Id<Constant>| self.all[id].ty == ty && self.parts(id) == parts;
        if let Some(id) = self.table.find(hash, |id| same(Id::new(id as usize))) {
            return Id::new(id as usize);
        }
        let (first, count) = (self.parts.len() as u32, parts.len() as u32);
        self.parts.extend_from_slice(parts);
        self.add(Constant { ty, data: ConstantData::Composite { first, count } }, hash)
    }

    /// The scalar `part` itself, or a vector or a matrix with it in every component.
    pub fn splat(&mut self, ty: Type, part: Id<Constant>) -> Id<Constant> {
        if ty.is_scalar() {
            return part;
        }
        let column = self.composite(ty.column(), &[part; 4][..ty.rows() as usize]);
        match ty.is_matrix() {
            true => self.composite(ty, &[column; 4][..ty.columns() as usize]),
            false => column,
        }
    }

    pub fn zero(&mut self, ty: Type) -> Id<Constant> {
        if ty.scalar().is_none() {
            return self
                .intern(Constant { ty, data: ConstantData::Zero }, mix(2, ty.bits().into()));
        }
        let zero = self.scalar(ty.component(), 0);
        self.splat(ty, zero)
    }

    fn intern(&mut self, constant: Constant, hash: u64) -> Id<Constant> {
        match self.table.find(hash, |id| self.all[Id::new(id as usize)] == constant) {
            Some(id) => Id::new(id as usize),
            None => self.add(constant, hash),
        }
    }

    fn add(&mut self, constant: Constant, hash: u64) -> Id<Constant> {
        if self.is_empty() {
            self.all = Arena::with_capacity(32);
            self.table = IdTable::with_capacity(32);
            self.parts.reserve(32);
        }
        self.scalars = self.scalars.or(constant.ty.own_scalars());
        let id = self.all.push(constant);
        self.table.insert(hash, id.index() as u32);
        id
    }

    /// The parts of a [`ConstantData::Composite`]; none for any other constant.
    #[inline]
    pub fn parts(&self, id: Id<Constant>) -> &[Id<Constant>] {
        match self.all[id].data {
            ConstantData::Composite { first, count } => {
                &self.parts[first as usize..(first + count) as usize]
            }
            ConstantData::Scalar(_) | ConstantData::Zero => &[],
        }
    }

    /// The part of a composite at `index`, if there is one.
    pub fn part(&mut self, id: Id<Constant>, index: u32, types: &Types) -> Option<Id<Constant>> {
        let Constant { ty, data } = self.all[id];
        match data {
            ConstantData::Zero if index < types.part_count(ty)? => {
                Some(self.zero(types.part(ty, index)?))
            }
            ConstantData::Scalar(_) | ConstantData::Composite { .. } | ConstantData::Zero => {
                self.parts(id).get(index as usize).copied()
            }
        }
    }

    /// A scalar's bits.
    pub fn bits(&self, id: Id<Constant>) -> Option<u64> {
        match self.all[id].data {
            ConstantData::Scalar(bits) => Some(bits),
            ConstantData::Composite { .. } | ConstantData::Zero => None,
        }
    }

    /// The value of an integer or a boolean.
    #[inline]
    pub fn integer(&self, id: Id<Constant>) -> Option<i128> {
        let scalar =
            self.all[id].ty.scalar().filter(|scalar| scalar.kind() != ScalarKind::Float)?;
        Some(scalar.integer(self.bits(id)?))
    }

    /// The scalar types that occur in any of the constants.
    pub fn scalars(&self) -> ScalarSet {
        self.scalars
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

impl Index<Id<Constant>> for Constants {
    type Output = Constant;
    fn index(&self, id: Id<Constant>) -> &Constant {
        &self.all[id]
    }
}
