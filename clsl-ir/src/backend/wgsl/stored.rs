//! The types that memory is declared with, where they differ from the types of the values that it holds.
//!
//! WGSL's own layout is std430, so a uniform block emulates std140. Narrow elements and columns become `vec4`s, or
//! 16-byte structs if their numbers are not 32 bits wide, and structs are aligned. The target of an atomic operation
//! has an atomic type. Immediates cannot contain arrays, so there an array becomes a struct of its elements.

use clsl_base::{FastMap, Id};

use super::Writer;
use super::atomics::{AtomicPart, AtomicParts};
use super::types::array;
use crate::backend::text::Printed;
use crate::ir::{Global, Module, Role};
use crate::types::{Layout, Type};

/// The suffix that reads an element from the struct that pads it to 16 bytes.
const PADDED: &str = ".value";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    Std140,
    Immediate,
    /// An atomic operation accesses the value, or a part of it.
    Atomic(AtomicPart),
}

/// A type as memory holds it. The form is `Plain` wherever another form would give the same type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stored {
    pub ty: Type,
    pub form: Form,
}

/// Finds the forms of a module's globals and of their parts.
pub struct Forms<'a> {
    module: &'a Module,
    atomics: AtomicParts,
    /// A cache of whether each form changes its type.
    changes: FastMap<Stored, bool>,
    /// The types that are a struct's member or an array's element.
    nested: FastMap<Type, ()>,
}

impl<'a> Forms<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (types, mut nested) = (&module.types, FastMap::default());
        let members =
            types.structs.iter().flat_map(|(_, one)| &one.members).map(|member| member.ty);
        for ty in members.chain(types.arrays.iter().map(|(_, array)| array.element)) {
            nested.insert(ty, ());
        }
        Self { module, atomics: AtomicParts::new(module), changes: FastMap::default(), nested }
    }

    pub fn of_global(&mut self, id: Id<Global>) -> Stored {
        let global = &self.module.globals[id];
        let form = match global.role {
            Role::Uniform(_) => Form::Std140,
            Role::Push => Form::Immediate,
            Role::Input(_)
            | Role::Output(_)
            | Role::Storage(..)
            | Role::Handle(..)
            | Role::Specialization { .. }
            | Role::Workgroup { .. }
            | Role::Private(_) => self.atomics.of_global(id).map_or(Form::Plain, Form::Atomic),
        };
        self.stored(global.ty, form)
    }

    /// A part of `whole`, and the suffix that extracts it from its padding `vec4` or 16-byte struct, if it has one.
    pub fn part(&mut self, whole: Stored, index: u32) -> (Stored, &'static str) {
        let ty = self.module.types.part(whole.ty, index).unwrap_or(whole.ty);
        let form = match whole.form {
            Form::Atomic(part) => {
                let step = if whole.ty.is_struct() { index } else { 0 };
                self.atomics.inside(part, step).map_or(Form::Plain, Form::Atomic)
            }
            other @ (Form::Plain | Form::Std140 | Form::Immediate) => other,
        };
        let is_widened = whole.form == Form::Std140 && !whole.ty.is_struct() && ty.columns() == 1;
        let is_of_words = ty.scalar().is_none_or(|scalar| scalar.width() == 32);
        let swizzle = match ty.rows() {
            _ if !is_widened => "",
            1 if is_of_words => ".x",
            2 if is_of_words => ".xy",
            _ if !is_of_words && self.module.types.stride(ty, Layout::Std430) < 16 => PADDED,
            _ => "",
        };
        (self.stored(ty, form), swizzle)
    }

    fn stored(&mut self, ty: Type, form: Form) -> Stored {
        Stored { ty, form: if self.changes(Stored { ty, form }) { form } else { Form::Plain } }
    }

    fn changes(&mut self, stored: Stored) -> bool {
        let (types, Stored { ty, form }) = (&self.module.types, stored);
        let extent = |layout| (types.size(ty, layout), types.alignment(ty, layout));
        let changes_itself = match form {
            Form::Plain => return false,
            Form::Atomic(_) => true,
            // std140 only ever adds padding, and all of it shows in the size or the alignment.
            Form::Std140 => extent(Layout::Std140) != extent(Layout::Std430),
            Form::Immediate => ty.is_array(),
        };
        if changes_itself || ty.scalar().is_some() {
            return changes_itself;
        }
        if let Some(&known) = self.changes.get(&stored) {
            return known;
        }
        let members = types.members(ty).iter().map(|member| member.ty);
        let mut inside = members.chain(types.as_array(ty).map(|array| array.element));
        let changes = inside.any(|ty| self.changes(Stored { ty, form }));
        self.changes.insert(stored, changes);
        changes
    }
}

impl Writer<'_> {
    pub(super) fn stored_type(&mut self, stored: Stored) -> Printed {
        if stored.form == Form::Plain {
            return self.ty(stored.ty);
        }
        if let Some(name) = self.twins.get(&stored) {
            return Ok(name.clone());
        }
        let ty = stored.ty;
        let name = if ty.is_scalar() {
            format!("atomic<{}>", self.ty(ty)?)
        } else if ty.is_struct() || stored.form == Form::Immediate {
            self.twin_struct(stored)?
        } else {
            let element = match self.forms.part(stored, 0) {
                (part, "") if part.form != Form::Plain && part.ty.is_vector() => {
                    let (component, _) = self.forms.part(part, 0);
                    // An array of atomics does not have the stride of the vector that it replaces, so
                    // round its length up.
                    array(&self.stored_type(component)?, Some(part.ty.rows().next_power_of_two()))
                }
                (part, "") => self.stored_type(part)?,
                (part, PADDED) => {
                    let field = format!("@align(16) value: {}", self.ty(part.ty)?);
                    self.declare_struct(part.ty, "-padded", &[field])
                }
                (part, _) => self
                    .ty(Type::vector(part.ty.scalar().unwrap_or(crate::types::Scalar::Float), 4))?,
            };
            self.array_like(ty, &element)?
        };
        self.twins.insert(stored, name.clone());
        Ok(name)
    }

    fn twin_struct(&mut self, stored: Stored) -> Printed {
        let (types, ty) = (&self.module.types, stored.ty);
        // Nothing follows a buffer's top-level struct, so it needs no trailing padding. Without that padding, it also
        // fits a smaller buffer that a framework supplies.
        let is_padded = stored.form == Form::Std140 && self.forms.nested.contains_key(&ty);
        let mut fields = Vec::new();
        for index in 0..types.part_count(ty).unwrap_or(0) {
            let (part, _) = self.forms.part(stored, index);
            let alignment = types.alignment(part.ty, Layout::Std430);
            // naga aligns a member by its own attribute, and not by those inside its type.
            let attribute = match part.form {
                Form::Std140 => format!("@align({}) ", alignment.max(16)),
                Form::Atomic(_) if alignment > 4 => format!("@align({alignment}) "),
                _ if is_padded && index == 0 && alignment < 16 => "@align(16) ".to_owned(),
                Form::Plain | Form::Immediate | Form::Atomic(_) => String::new(),
            };
            fields.push(format!(
                "{attribute}{}: {}",
                self.field(ty, index),
                self.stored_type(part)?
            ));
        }
        let suffix = match stored.form {
            Form::Std140 => "-std140",
            Form::Immediate => "-immediate",
            Form::Plain | Form::Atomic(_) => "-atomic",
        };
        Ok(self.declare_struct(ty, suffix, &fields))
    }

    /// The name of a part's field, in an in-memory type that is a struct.
    fn field(&mut self, ty: Type, index: u32) -> String {
        if ty.is_struct() { self.member(ty, index as usize) } else { format!("element_{index}") }
    }

    /// The value of what a uniform block or the immediates hold at `place`.
    pub(super) fn convert_stored(&mut self, stored: Stored, place: &str) -> Printed {
        if stored.form == Form::Plain {
            return Ok(place.to_owned());
        }
        if let Some(helper) = self.conversions.get(&stored) {
            return Ok(format!("{helper}({place})"));
        }
        let ty = stored.ty;
        let (name, count) = (self.ty(ty)?, self.module.types.part_count(ty).unwrap_or(0));
        let statements = if ty.is_struct() || stored.form == Form::Immediate {
            let parts = (0..count).map(|index| {
                let field = format!("clsl_a.{}", self.field(ty, index));
                let (part, _) = self.forms.part(stored, index);
                self.convert_stored(part, &field)
            });
            format!("return {name}({});", parts.collect::<Printed<Vec<_>>>()?.join(", "))
        } else {
            let (part, swizzle) = self.forms.part(stored, 0);
            let element = self.convert_stored(part, &format!("clsl_a[clsl_at]{swizzle}"))?;
            format!(
                "var clsl_all: {name};\n\
                 for (var clsl_at = 0u; clsl_at < {count}u; clsl_at++) {{ clsl_all[clsl_at] = {element}; }}\n\
                 return clsl_all;"
            )
        };
        let parameter = self.stored_type(stored)?;
        let helper = self.helper("unpad", ty, &[parameter], &statements)?;
        let call = format!("{helper}({place})");
        self.conversions.insert(stored, helper);
        Ok(call)
    }
}
