//! The types `(:pointer type)` and `(:slice type)`, and the structs that they point to.

use clsl_base::{FastMap, Symbol, known, limits};
use clsl_ir::types::Layout;

use crate::check::{Checked, Checker, Resolved, Stop};
use crate::definitions::{DefinitionKind, Namespace};
use crate::syntax::{Form, List};
use crate::types::{Referent, Target, Type};

const HOLDER: &str = "the memory that a pointer or a slice reaches";

impl Checker<'_> {
    /// Resolves the pointer or slice type `form`. `rest` is what follows its keyword.
    pub(super) fn address_type(&mut self, form: Form, rest: List, is_slice: bool) -> Checked<Type> {
        let (what, usage) = match is_slice {
            true => ("a slice's type", "(:slice type [:layout :scalar])"),
            false => ("a pointer's type", "(:pointer type [:layout :scalar])"),
        };
        let (written, options) =
            rest.split_first().ok_or_else(|| self.malformed(form, what, usage))?;
        let [layout] = self.options(options, [known::KEY_LAYOUT], what)?;
        let is_scalar = self.is_scalar_layout(layout, Layout::Std430)? == Some(true);
        let target = match self.struct_named(written) {
            Some(name) => Target::Struct(name),
            None => {
                let ty = self.any_type(written)?;
                self.check_target(ty, written)?;
                Target::Other(ty)
            }
        };
        let pointer = self
            .lower
            .records
            .pointer(target, if is_scalar { Layout::Scalar } else { Layout::Std430 });
        Ok(if is_slice { self.lower.records.slice(self.lower.module, pointer) } else { pointer })
    }

    /// The name of the struct that the type `form` names, directly or through aliases. This does not check the
    /// struct, so it may be the one that is being checked.
    fn struct_named(&mut self, mut form: Form) -> Option<Symbol> {
        // A cycle of aliases gets its error when the aliases are checked.
        for _ in 0..self.definitions.all.len() {
            let name = self.forms().symbol(self.forms().quoted(form).unwrap_or(form))?;
            let id = self
                .definitions
                .find(Namespace::Type, name)
                .filter(|_| self.context.prelude.is_none())?;
            let definition = self.definitions.all[id];
            self.need(id, Vec::new());
            match definition.kind {
                DefinitionKind::Struct => return Some(definition.name),
                DefinitionKind::TypeAlias => form = definition.rest.get(0)?,
                _ => return None,
            }
        }
        None
    }

    /// Refuses a type that a pointer cannot point to.
    fn check_target(&self, ty: Type, form: Form) -> Checked<()> {
        self.lower.check_no_cooperative(ty, form, "memory")?;
        let (types, spelled) = (self.types(), || self.lower.spell(ty));
        if ty.is_handle() || !types.is_sized(ty) {
            let help = match ty.is_handle() {
                true => "keep it in an array of textures or images, and hold its index",
                false => "write `(:slice type)` for an array whose length the host gives",
            };
            let message = format!("{} has no fixed size, so nothing can point to it", spelled());
            return Err(self.fault(form, message).help(help).into());
        }
        // Limit the depth, since printing a type and reflecting it both recurse through everything but structs.
        let (mut inner, mut depth) = (ty, 0);
        while let Some(next) = types.as_array(inner).map(|array| array.element).or_else(|| {
            types
                .referent(inner)
                .and_then(|own| if let Target::Other(ty) = own.target { Some(ty) } else { None })
        }) {
            (inner, depth) = (next, depth + 1);
        }
        if depth + types.depth(inner) >= limits::NESTING - 2 {
            return Err(self.too_deep_a_type(form).into());
        }
        Ok(self.lower.check_has_bytes(ty, form, HOLDER)?)
    }

    /// The type that `referent` stands for. Errors are reported at `form`.
    pub(in crate::check) fn target_type(
        &mut self,
        referent: Referent,
        form: Form,
    ) -> Checked<Type> {
        let name = match referent.target {
            Target::Other(ty) => return Ok(ty),
            Target::Struct(name) => name,
        };
        let definition = self.definitions.find(Namespace::Type, name).ok_or(Stop::Silent)?;
        let Resolved::Type(ty) = self.require(definition, Vec::new(), form)? else {
            return Err(Stop::Silent);
        };
        self.check_target(ty, form)?;
        if *self.lower.records.referent_mut(referent.pointer).ty.get_or_insert(ty) == ty {
            return Ok(ty);
        }
        let message = format!(
            "the variants share their Rust types, so `{}`, which an address reaches, cannot depend on their options",
            self.name(name)
        );
        Err(self
            .fault(form, message)
            .help("give the struct the same slots in every variant")
            .into())
    }

    /// Checks every struct that the pointers in `ty` can reach, since the host must lay those out too.
    pub(super) fn check_targets(&mut self, ty: Type, form: Form) -> Checked<()> {
        if !self.types().has_address(ty) {
            return Ok(());
        }
        let (mut pending, mut seen) = (vec![ty], FastMap::default());
        while let Some(ty) = pending.pop() {
            let ty = self.types().innermost(ty);
            if !self.types().has_address(ty) || seen.insert(ty, ()).is_some() {
                continue;
            }
            match self.types().referent(ty) {
                Some(referent) => pending.push(self.target_type(referent, form)?),
                None => pending.extend(self.types().members(ty).iter().map(|member| member.ty)),
            }
        }
        Ok(())
    }
}
