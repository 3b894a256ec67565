//! The table of arrays and structs.

use clsl_base::{Arena, CollectVec, Each, FastMap, Id, Interner, Symbol};
use clsl_types::__private::{Extent, LAYOUTS};

use super::{ARRAY, STRUCT, Scalar, ScalarSet, Type, TypeKind};
use super::{Cooperative, Keywords, Layout, layout};
use super::{Formula, Formulas, Length};

/// Precomputed facts about an array or a struct, so that no query has to walk a whole type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Facts {
    /// The extent in each layout.
    pub extents: [Extent; LAYOUTS.len()],
    /// The scalar types that the aggregate contains.
    scalars: ScalarSet,
    /// For each layout, whether it places every number where the scalar layout does.
    pub is_like_scalar: [bool; LAYOUTS.len()],
    depth: u32,
    sized: bool,
    has_array: bool,
    has_address: bool,
    is_specialized: bool,
    has_cooperative: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub element: Type,
    /// The length, or `None` for a runtime array. For a specialized array, it is the length at the specialization
    /// constants' defaults.
    pub length: Option<u32>,
    pub specialized: Option<Length>,
    facts: Facts,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// The struct's name, or `None` for a tuple, which carries multiple values.
    pub name: Option<Symbol>,
    pub members: Vec<Member>,
    facts: Facts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: Type,
}

impl Member {
    pub fn new(name: Option<Symbol>, ty: Type) -> Self {
        Self { name, ty }
    }
}

/// The table of arrays and structs. Arrays and tuples are interned by their parts, but each named
/// struct is a distinct type.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub arrays: Arena<Array>,
    pub structs: Arena<Struct>,
    /// The cooperative matrix types that have been made, without duplicates.
    pub cooperatives: Vec<Cooperative>,
    pub formulas: Formulas,
    array_types: FastMap<(Type, Option<u32>, Option<Formula>), Type>,
    tuple_types: FastMap<Vec<Type>, Type>,
}

impl Types {
    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        self.any_array(element, length, None)
    }

    /// An array whose length depends on specializations.
    pub fn specialized_array(&mut self, element: Type, written: Formula) -> Type {
        let length = self.length(element, written);
        self.any_array(element, Some(self.formulas.value(length.declared)), Some(length))
    }

    fn any_array(
        &mut self,
        element: Type,
        length: Option<u32>,
        specialized: Option<Length>,
    ) -> Type {
        let key = (element, length, specialized.map(|own| own.written));
        if let Some(&known) = self.array_types.get(&key) {
            return known;
        }
        let inner = self.facts(element);
        let facts = Facts {
            extents: LAYOUTS
                .each(|layout| inner.extents[layout as usize].array(length.unwrap_or(0), layout)),
            is_like_scalar: LAYOUTS.each(|layout| {
                inner.is_like_scalar[layout as usize] && self.has_scalar_stride(element, layout)
            }),
            scalars: inner.scalars,
            depth: inner.depth + 1,
            sized: length.is_some(),
            has_array: true,
            has_address: inner.has_address,
            is_specialized: inner.is_specialized || specialized.is_some(),
            has_cooperative: inner.has_cooperative,
        };
        let id = self.arrays.push(Array { element, length, specialized, facts });
        let ty = Type::new(ARRAY, id.index() as u32);
        self.array_types.insert(key, ty);
        ty
    }

    pub fn add_struct(&mut self, name: Option<Symbol>, members: Vec<Member>) -> Type {
        let mut facts = Facts {
            extents: [Extent::EMPTY; LAYOUTS.len()],
            scalars: ScalarSet::NONE,
            depth: 1,
            sized: true,
            has_array: false,
            has_address: false,
            is_specialized: false,
            is_like_scalar: [true; LAYOUTS.len()],
            has_cooperative: false,
        };
        for member in &members {
            let inner = self.facts(member.ty);
            let offsets =
                LAYOUTS.each(|at| facts.extents[at as usize].append(inner.extents[at as usize]));
            for (at, offset) in offsets.into_iter().enumerate() {
                facts.is_like_scalar[at] &=
                    inner.is_like_scalar[at] && offset == offsets[Layout::Scalar as usize];
            }
            facts.scalars = facts.scalars.or(inner.scalars);
            facts.depth = facts.depth.max(inner.depth + 1);
            facts.sized &= inner.sized;
            facts.has_array |= inner.has_array;
            facts.has_address |= inner.has_address;
            facts.is_specialized |= inner.is_specialized;
            facts.has_cooperative |= inner.has_cooperative;
        }
        facts.extents = LAYOUTS.each(|layout| facts.extents[layout as usize].closed(layout));
        Type::new(STRUCT, self.structs.push(Struct { name, members, facts }).index() as u32)
    }

    pub fn cooperative(&mut self, matrix: Cooperative) -> Type {
        if !self.cooperatives.contains(&matrix) {
            self.cooperatives.push(matrix);
        }
        matrix.ty()
    }

    /// Whether it is a cooperative matrix, or has one anywhere inside.
    #[inline]
    pub fn has_cooperative(&self, ty: Type) -> bool {
        !self.cooperatives.is_empty() && self.facts(ty).has_cooperative
    }

    pub fn tuple(&mut self, members: &[Type]) -> Type {
        if let Some(&known) = self.tuple_types.get(members) {
            return known;
        }
        let ty =
            self.add_struct(None, members.iter().map(|&ty| Member::new(None, ty)).collect_vec());
        self.tuple_types.insert(members.to_vec(), ty);
        ty
    }

    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<&Array> {
        ty.is_array().then(|| &self.arrays[Id::new(ty.bits() as usize & 0xFF_FFFF)])
    }

    /// Whether it is a struct with no name, which carries several values.
    #[inline]
    pub fn is_tuple(&self, ty: Type) -> bool {
        self.as_struct(ty).is_some_and(|record| record.name.is_none())
    }

    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        ty.is_struct().then(|| &self.structs[Id::new(ty.bits() as usize & 0xFF_FFFF)])
    }

    /// Every struct, each after those inside it.
    pub fn all_structs(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.structs.len() as u32).map(|index| Type::new(STRUCT, index))
    }

    /// A struct's members; none for any other type.
    pub fn members(&self, ty: Type) -> &[Member] {
        self.as_struct(ty).map_or(&[], |record| &record.members)
    }

    /// How many components, columns, elements or members a composite has, if that is fixed.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match ty.kind() {
            TypeKind::Vector(_, size) => Some(size),
            TypeKind::Matrix { columns, .. } => Some(columns),
            TypeKind::Array(id) => {
                self.arrays[id].length.filter(|_| self.arrays[id].specialized.is_none())
            }
            TypeKind::Struct(id) => Some(self.structs[id].members.len() as u32),
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Image(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Pointer(..) => None,
        }
    }

    /// The type of a composite's part. The index matters, and is checked, only for a struct.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        match ty.kind() {
            TypeKind::Vector(..) => Some(ty.component()),
            TypeKind::Matrix { .. } => Some(ty.column()),
            TypeKind::Array(id) => Some(self.arrays[id].element),
            TypeKind::Struct(id) => self.structs[id].members.get(index as usize).map(|m| m.ty),
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Image(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Pointer(..) => None,
        }
    }

    /// Whether `scalar` is anywhere inside.
    pub fn contains(&self, ty: Type, scalar: Scalar) -> bool {
        self.scalars(ty).contains(scalar)
    }

    /// The scalars that are anywhere inside. A pointer has none.
    #[inline]
    pub fn scalars(&self, ty: Type) -> ScalarSet {
        ty.scalar().map_or_else(|| self.facts(ty).scalars, ScalarSet::of)
    }

    /// The scalars that are inside any array or struct of the table.
    pub fn aggregated_scalars(&self) -> ScalarSet {
        let mut all = ScalarSet::NONE;
        self.arrays.iter().for_each(|(_, array)| all = all.or(array.facts.scalars));
        self.structs.iter().for_each(|(_, record)| all = all.or(record.facts.scalars));
        all
    }

    /// The element type of an array, or any other type itself. For a resource, this is the type of one descriptor.
    pub fn element(&self, ty: Type) -> Type {
        self.as_array(ty).map_or(ty, |array| array.element)
    }

    /// False for an array with no length, and for a struct that ends in one.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        ty.scalar().is_some() || self.facts(ty).sized
    }

    /// Whether it is an array, or has one anywhere inside.
    pub fn has_array(&self, ty: Type) -> bool {
        self.facts(ty).has_array
    }

    /// Whether it is an address, or has one anywhere inside.
    #[inline]
    pub fn has_address(&self, ty: Type) -> bool {
        ty.scalar().is_none() && self.facts(ty).has_address
    }

    /// Whether it is an array whose length depends on specializations, or has one anywhere inside.
    #[inline]
    pub fn is_specialized(&self, ty: Type) -> bool {
        (ty.is_array() || ty.is_struct()) && self.facts(ty).is_specialized
    }

    #[inline]
    pub fn specialized_length(&self, ty: Type) -> Option<Length> {
        self.as_array(ty)?.specialized
    }

    /// As [`Self::part_count`], where each specialization has its default.
    pub fn default_count(&self, ty: Type) -> Option<u32> {
        self.as_array(ty).map_or_else(|| self.part_count(ty), |array| array.length)
    }

    /// The nesting depth of arrays and structs in `ty`.
    pub fn depth(&self, ty: Type) -> u32 {
        self.facts(ty).depth
    }

    pub(super) fn facts(&self, ty: Type) -> Facts {
        match ty.kind() {
            TypeKind::Array(id) => self.arrays[id].facts,
            TypeKind::Struct(id) => self.structs[id].facts,
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Image(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Pointer(..) => Facts {
                extents: LAYOUTS.each(|layout| layout::numeric(ty, layout)),
                scalars: ty.number().map_or(ScalarSet::NONE, ScalarSet::of),
                is_like_scalar: LAYOUTS
                    .each(|layout| !ty.is_matrix() || self.has_scalar_stride(ty.column(), layout)),
                depth: 0,
                sized: true,
                has_array: false,
                has_address: ty.is_address(),
                is_specialized: false,
                has_cooperative: ty.is_cooperative(),
            },
        }
    }

    /// The text that follows the element type in an array's type. `name` is as in [`Formulas::spell`].
    pub fn spell_length(&self, ty: Type, name: &dyn Fn(u32, u32) -> String) -> String {
        match (self.specialized_length(ty), self.part_count(ty)) {
            (Some(length), _) => format!(" {}", self.formulas.spell(length.written, name)),
            (_, length) => length.map_or(String::new(), |length| format!(" {length}")),
        }
    }

    /// The type as source spells it.
    pub fn spell(&self, ty: Type, names: &Interner) -> String {
        match ty.kind() {
            TypeKind::Array(id) => {
                let (element, length) =
                    (self.arrays[id].element, self.spell_length(ty, &spell_specialization));
                format!("(:array {}{length})", self.spell(element, names))
            }
            TypeKind::Struct(id) => match self.structs[id].name {
                Some(name) => names.name(name).to_owned(),
                None => {
                    let members = self.structs[id].members.iter().map(|m| self.spell(m.ty, names));
                    format!("(values {})", members.collect_vec().join(" "))
                }
            },
            TypeKind::Pointer(space, pointee) => {
                format!("(:pointer :{} {})", space.name(), self.spell(pointee, names))
            }
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Image(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene => format!("{ty:?}"),
        }
    }
}

/// A specialization in a length, as the IR's text has it.
pub fn spell_specialization(id: u32, default: u32) -> String {
    format!("(:specialization {id} {default})")
}
