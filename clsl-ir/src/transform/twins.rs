//! Makes the twin of a type: the same arrays and structs, with other types at their leaves.

use clsl_base::{CollectVec, FastMap};

use crate::types::{Array, Member, ScalarSet, Type, Types};

pub(super) struct Twins {
    /// The scalars that are replaced.
    scalars: ScalarSet,
    /// The twin of a scalar, a vector or a matrix of those.
    leaf: fn(&mut Types, Type) -> Type,
    /// The twin of each type that has been asked for, and of its parts, where the two differ.
    pub known: FastMap<Type, Type>,
}

impl Twins {
    pub fn new(scalars: ScalarSet, leaf: fn(&mut Types, Type) -> Type) -> Self {
        Self { scalars, leaf, known: FastMap::default() }
    }

    /// It recurses as deep as types nest, which the language limits.
    pub fn of(&mut self, types: &mut Types, ty: Type) -> Type {
        if !types.scalars(ty).meets(self.scalars) {
            return ty;
        }
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let twin = if let Some(&Array { element, length, specialized, .. }) = types.as_array(ty) {
            let element = self.of(types, element);
            match specialized {
                Some(length) => types.specialized_array(element, length.written),
                None => types.array(element, length),
            }
        } else if let Some(record) = types.as_struct(ty).cloned() {
            let twin = |member: &Member| Member { ty: self.of(types, member.ty), ..*member };
            let members = record.members.iter().map(twin).collect_vec();
            types.add_struct(record.name, members)
        } else {
            if !ty.is_scalar() {
                self.of(types, ty.component());
            }
            (self.leaf)(types, ty)
        };
        self.known.insert(ty, twin);
        twin
    }
}
