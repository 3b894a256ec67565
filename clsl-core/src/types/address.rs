//! The types of pointers and slices.
//!
//! A pointer is an address type of the IR, whose number identifies what it points to. A slice is a struct with three
//! unnamed members: a pointer, a count and a word of padding.

use clsl_base::{FastMap, Symbol};
use clsl_ir::ir::Module;
use clsl_ir::types::{self as ir, Layout};

use super::{Member, Qualifiers, Records, Type, Types};

/// What a pointer reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// A struct is known by its name, since a struct may point to itself before it has a type.
    Struct(Symbol),
    Other(Type),
}

/// What all the pointers and slices that reach one type in one layout have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Referent {
    pub target: Target,
    pub layout: Layout,
    /// The target's type, once that has been needed.
    pub ty: Option<Type>,
    pub pointer: Type,
    /// The type of a slice, once one has been written.
    slice: Option<Type>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Referents {
    all: Vec<Referent>,
    numbers: FastMap<(Target, Layout), usize>,
}

impl Records {
    /// The type of a pointer, which is added if it is new.
    pub fn pointer(&mut self, target: Target, layout: Layout) -> Type {
        let Referents { all, numbers } = &mut self.referents;
        let number = *numbers.get_or_insert((target, layout), all.len());
        if number == all.len() {
            let ty = if let Target::Other(ty) = target { Some(ty) } else { None };
            let pointer = Type::plain(ir::Type::address(number as u32));
            all.push(Referent { target, layout, ty, pointer, slice: None });
        }
        all[number].pointer
    }

    /// The type of a slice whose first element `pointer` reaches, which is added if it is new.
    pub fn slice(&mut self, module: &mut Module, pointer: Type) -> Type {
        if let Some(known) = self.referent_mut(pointer).slice {
            return known;
        }
        let member = |ty| Member { name: None, ty, qualifiers: Qualifiers::default() };
        let members = vec![member(pointer), member(Type::UINT), member(Type::UINT)];
        let name = module.names.unique("slice");
        let slice = self.add_struct(module, Some(name), members);
        self.referent_mut(pointer).slice = Some(slice);
        slice
    }

    pub fn referent_mut(&mut self, pointer: Type) -> &mut Referent {
        &mut self.referents.all[pointer.shape.address_number().unwrap_or(0) as usize]
    }
}

impl Type {
    /// Whether it is a `(:pointer type)`.
    #[inline]
    pub const fn is_address(self) -> bool {
        self.shape.is_address()
    }
}

impl Types<'_> {
    /// What a pointer or a slice reaches.
    pub fn referent(self, ty: Type) -> Option<Referent> {
        let pointer = self.members(ty).first().map_or(ty, |first| first.ty);
        let referent = self.records.referents.all[pointer.shape.address_number()? as usize];
        (ty == pointer || Some(ty) == referent.slice).then_some(referent)
    }

    #[inline]
    pub fn is_slice(self, ty: Type) -> bool {
        ty.is_struct() && self.referent(ty).is_some()
    }

    /// Whether it is a pointer or a slice, or has one anywhere inside.
    #[inline]
    pub fn has_address(self, ty: Type) -> bool {
        self.module.types.has_address(ty.shape)
    }

    /// A pointer or a slice, as source spells it.
    pub(super) fn spell_address(self, ty: Type) -> Option<String> {
        let Referent { target, layout, .. } = self.referent(ty)?;
        let target = match target {
            Target::Struct(name) => self.module.names.full_name(name).to_owned(),
            Target::Other(ty) => self.spell(ty),
        };
        let option = if layout == Layout::Scalar { " :layout :scalar" } else { "" };
        Some(format!("(:{} {target}{option})", if ty.is_address() { "pointer" } else { "slice" }))
    }
}
