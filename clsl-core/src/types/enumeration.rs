//! The types whose values are keywords: enums, flags, and keywords that have not been converted to either yet.

use clsl_base::{FastMap, Symbol, sort_by_rank};

use super::{Type, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EnumKind {
    /// The type of a `define-enum` of this name. Its members count from 0.
    Enum(Symbol),
    /// The type of a `define-flags` of this name. Its members are the bits from 0 on.
    Flags(Symbol),
    /// The type of a keyword literal, of an option, or of a choice among those. A value is the index of its symbol,
    /// and can be converted to any enum that has all the members.
    Keywords,
}

#[derive(Clone, Debug)]
pub(crate) struct Enumeration {
    pub kind: EnumKind,
    pub members: Vec<Symbol>,
    positions: FastMap<Symbol, u32>,
}

impl Enumeration {
    /// The `:uint` that stands for a keyword, if that is a member.
    pub fn number(&self, keyword: Symbol) -> Option<u32> {
        let position = *self.positions.get(&keyword)?;
        Some(match self.kind {
            EnumKind::Enum(_) => position,
            EnumKind::Flags(_) => 1 << position,
            EnumKind::Keywords => keyword.index() as u32,
        })
    }

    /// The member that a `:uint` stands for, if it stands for one.
    #[cfg(feature = "eval")]
    pub fn member(&self, number: u32) -> Option<Symbol> {
        self.members.iter().copied().find(|member| self.number(*member) == Some(number))
    }
}

/// All the types of a library whose values are keywords.
#[derive(Clone, Debug, Default)]
pub(crate) struct Enumerations {
    all: Vec<Enumeration>,
    /// The types of the kind `Keywords`, by their members in the order of their symbols.
    by_members: FastMap<Vec<Symbol>, Type>,
}

impl Enumerations {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Adds a type of its own, whose members are all different.
    pub fn add(&mut self, kind: EnumKind, members: Vec<Symbol>) -> Type {
        let mut positions = FastMap::default();
        for (position, member) in members.iter().enumerate() {
            positions.insert(*member, position as u32);
        }
        self.all.push(Enumeration { kind, members, positions });
        Type { view: View::enumeration(self.all.len() - 1), ..Type::UINT }
    }

    /// The type of a value that is one of these keywords. It is added if it is new.
    pub fn keywords(&mut self, members: Vec<Symbol>) -> Type {
        let members = in_order(members);
        if let Some(&known) = self.by_members.get(&members) {
            return known;
        }
        let ty = self.add(EnumKind::Keywords, members.clone());
        self.by_members.insert(members, ty);
        ty
    }

    /// What [`Self::keywords`] gives, if it has been called with these members.
    pub fn find_keywords(&self, members: Vec<Symbol>) -> Option<Type> {
        self.by_members.get(&in_order(members)).copied()
    }

    /// The members of `ty`, if its values are keywords.
    #[inline]
    pub fn get(&self, ty: Type) -> Option<&Enumeration> {
        let index = ty.view.enumeration_index()?;
        if ty.is_array() { None } else { self.all.get(index) }
    }
}

fn in_order(mut members: Vec<Symbol>) -> Vec<Symbol> {
    sort_by_rank(&mut members, |member| member.index());
    members.dedup();
    members
}
