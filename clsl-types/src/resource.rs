//! Textures, storage images and storage buffers.

use crate::parts::{ProgramParts, ResourceParts, TypeRef};
use crate::{Access, Binding, BindingKind, Group, Type};

/// A texture, a storage image or a storage buffer that a program uses.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub(crate) program: &'a ProgramParts,
    pub(crate) parts: &'a ResourceParts,
}

impl<'a> Resource<'a> {
    /// Its name, as the source spells it, in lower case.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its type. A storage buffer's is that of its contents, laid out by std430.
    pub fn ty(self) -> Type<'a> {
        Type { table: &self.program.types, reference: self.parts.ty }
    }

    /// The group that it is bound in.
    pub fn group(self) -> Group<'a> {
        Group { program: self.program, index: self.parts.group }
    }

    /// What shader code may do to it.
    pub fn access(self) -> Access {
        self.parts.access
    }

    /// What must be bound to it.
    pub fn kind(self) -> BindingKind {
        match self.parts.ty {
            TypeRef::Texture(shape) => BindingKind::Texture(shape),
            TypeRef::Image(shape, format) => BindingKind::Image(shape, format, self.access()),
            _ => BindingKind::StorageBuffer(self.access()),
        }
    }

    /// Where it is bound.
    pub fn binding(self) -> Binding {
        Binding {
            // Only push constants have no set, and they hold no resources.
            group: self.group().set().unwrap_or_default(),
            number: self.parts.binding,
            kind: self.kind(),
            stages: self.parts.stages,
            dynamic: self.parts.dynamic,
        }
    }

    /// The `:documentation` of its `define-uniform`.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }
}

debug_by_accessors!(Resource: name, ty, binding);
