//! Checks types and constants, each when it is first met.

use clsl_base::{Id, limits};

use super::{Checked, Verifier, require};
use crate::ir::{Constant, ConstantData, Role};
use crate::types::{Layout, Type, TypeKind};

impl Verifier<'_> {
    /// Checks that values can have this type.
    #[inline]
    pub(super) fn data_type(&mut self, ty: Type) -> Checked {
        if ty.scalar().is_some() || ty == Type::ADDRESS {
            return Ok(());
        }
        if let Some(matrix) = ty.as_cooperative() {
            require(
                self.module.types.cooperatives.contains(&matrix),
                "a type is not in the module's table",
            )?;
            return require(
                crate::ir::Op::CooperativeLoad.stages().contains(self.stage),
                "only a compute stage has cooperative matrices",
            );
        }
        self.aggregate_type(ty)?;
        if self.module.types.is_sized(ty) {
            return Ok(());
        }
        Err(format!("{} has no fixed size, so only a storage buffer can hold it", self.spell(ty)))
    }

    /// Checks an array or a struct, which may have no fixed size.
    pub(super) fn aggregate_type(&mut self, ty: Type) -> Checked {
        let types = &self.module.types;
        let is_good = match ty.kind() {
            TypeKind::Array(id) => self.good_arrays.get_mut(id.index()),
            TypeKind::Struct(id) => self.good_structs.get_mut(id.index()),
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
            | TypeKind::Pointer(..) => {
                return Err(format!("{} is no type of data in the IR", self.spell(ty)));
            }
        };
        // A failure ends the pass, so a type may be marked before it is checked.
        if std::mem::replace(is_good.ok_or("a type is not in the module's table")?, true) {
            return Ok(());
        }
        // Allow one more level, since a buffer's struct wraps a type that may already be at the limit.
        require(types.depth(ty) <= limits::NESTING + 1, "a type is nested past the limit")?;
        require(
            types.size(ty, Layout::Std430) <= 2 * limits::TYPE_SIZE,
            "a type is larger than the limit",
        )?;
        if let Some(array) = types.as_array(ty) {
            require(array.length != Some(0), "an array needs at least one element")?;
            if let Some(length) = array.specialized {
                require(
                    types.formulas.is_within_limits(length.written),
                    "a length is longer than the limit",
                )?;
                require(
                    types.largest_size(ty) <= limits::TYPE_SIZE,
                    "a type is larger than the limit",
                )?;
                types.specializations(ty).into_iter().try_for_each(|one| self.in_length(one))?;
            }
            return self.data_type(array.element);
        }
        require(
            types.is_tuple(ty) || !types.is_specialized(ty),
            "a named struct cannot hold an array whose length is specialized",
        )?;
        let Some((last, others)) = types.members(ty).split_last() else { return Ok(()) };
        others.iter().try_for_each(|member| self.data_type(member.ty))?;
        if last.ty.is_array() { self.aggregate_type(last.ty) } else { self.data_type(last.ty) }
    }

    /// Checks the id and the default of a specialization that a length depends on.
    fn in_length(&self, (id, bits): (u32, u32)) -> Checked {
        let global = self.module.specialization(id).map(|global| &self.module.globals[global]);
        let fits = global.is_some_and(|global| {
            matches!(global.ty, Type::BOOL | Type::INT | Type::UINT)
                && matches!(global.role, Role::Specialization { default, .. }
                    if default.index() < self.module.constants.len()
                        && self.module.constants.bits(default) == Some(bits.into()))
        });
        require(
            fits,
            "a length needs a `:bool`, `:int` or `:uint` specialization with its id and its default",
        )
    }

    /// Checks a constant, and returns its type.
    #[inline]
    pub(super) fn constant(&mut self, id: Id<Constant>) -> Checked<Type> {
        let is_good = self.good_constants.get_mut(id.index()).ok_or("a constant does not exist")?;
        if !std::mem::replace(is_good, true) {
            self.new_constant(id)?;
        }
        Ok(self.module.constants[id].ty)
    }

    fn new_constant(&mut self, id: Id<Constant>) -> Checked {
        let (types, constants) = (&self.module.types, &self.module.constants);
        let Constant { ty, data } = constants[id];
        self.data_type(ty)?;
        let fits = match data {
            ConstantData::Scalar(bits) => match ty {
                Type::BOOL => bits <= 1,
                _ => ty.is_scalar() && ty.scalar().is_some_and(|own| bits <= own.wrap(-1)),
            },
            ConstantData::Zero => ty.scalar().is_none(),
            // Check the parts' types first: a part of the right type is less deeply nested, which bounds the recursion.
            ConstantData::Composite { count, .. } => {
                let is_right = |(&part, index): (&Id<Constant>, u32)| {
                    part.index() < id.index() && types.part(ty, index) == Some(constants[part].ty)
                };
                types.part_count(ty) == Some(count)
                    && constants.parts(id).iter().zip(0..).all(is_right)
            }
        };
        if !fits {
            return Err(format!("a constant does not hold a {}", self.spell(ty)));
        }
        constants.parts(id).iter().try_for_each(|&part| self.constant(part).map(drop))
    }

    /// Checks the constant that a variable of type `ty` starts with.
    pub(super) fn initial_value(&mut self, id: Id<Constant>, ty: Type) -> Checked {
        match self.constant(id)? {
            own if own == ty => Ok(()),
            own => Err(format!("a variable of {} starts as a {}", self.spell(ty), self.spell(own))),
        }
    }
}
