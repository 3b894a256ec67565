//! Textures, samplers, storage images and buffers.

use crate::parts::{AliasParts, ProgramParts, ResourceParts, TypeRef};
use crate::{Access, Binding, BindingKind, Group, Layout, Type};

/// A texture, a sampler, a storage image or a buffer that a program uses.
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

    /// The resource's type. For a buffer this is the type of its contents, and for an array of buffers the type of each
    /// buffer's contents.
    pub fn ty(self) -> Type<'a> {
        Type { table: &self.program.types, reference: self.parts.ty }
    }

    /// The layout of a buffer's contents. Unless the source asks for the scalar layout, it is std140 for a uniform
    /// buffer and std430 otherwise.
    pub fn layout(self) -> Layout {
        match self.parts {
            ResourceParts { is_scalar: true, .. } => Layout::Scalar,
            ResourceParts { is_uniform: true, .. } => Layout::Std140,
            _ => Layout::Std430,
        }
    }

    /// The other views of a storage buffer, which `:alias` declares. Nothing is bound for them.
    pub fn aliases(self) -> impl ExactSizeIterator<Item = Alias<'a>> {
        self.parts.aliases.iter().map(move |parts| Alias { program: self.program, parts })
    }

    /// The minimum size of the buffer in bytes: the size of its largest view, with any runtime array empty.
    pub fn least_size(self) -> u32 {
        let aliases = self.aliases().map(|alias| alias.ty().size(alias.layout()));
        aliases.fold(self.ty().size(self.layout()), u32::max)
    }

    /// The group that the resource is bound in.
    pub fn group(self) -> Group<'a> {
        Group { program: self.program, index: self.parts.group }
    }

    /// What shader code may do to the resource.
    pub fn access(self) -> Access {
        self.parts.access
    }

    /// The kind of resource that the host must bind.
    pub fn kind(self) -> BindingKind {
        match self.array().map_or(self.parts.ty, |(element, _)| element) {
            TypeRef::SeparateTexture(shape) => BindingKind::SeparateTexture(shape),
            TypeRef::AccelerationStructure => BindingKind::AccelerationStructure,
            TypeRef::Sampler(compares) => BindingKind::Sampler { compares },
            TypeRef::Texture(shape) => BindingKind::Texture(shape),
            TypeRef::Image(shape, format) => BindingKind::Image(shape, format, self.access()),
            TypeRef::UnformattedImage(shape) => BindingKind::UnformattedImage(shape, self.access()),
            TypeRef::SubpassInput(shape) => {
                BindingKind::SubpassInput { shape, attachment: self.parts.attachment }
            }
            _ if self.parts.is_uniform => BindingKind::UniformBlock,
            _ => BindingKind::StorageBuffer(self.access()),
        }
    }

    /// The element type and the length, if the resource is an array of descriptors.
    fn array(self) -> Option<(TypeRef, Option<u32>)> {
        if let Some(count) = self.parts.buffers {
            return Some((self.parts.ty, count));
        }
        let TypeRef::Array(index) = self.parts.ty else { return None };
        let array = &self.program.types.arrays[index as usize];
        matches!(
            array.element,
            TypeRef::Texture(_)
                | TypeRef::SeparateTexture(_)
                | TypeRef::Image(..)
                | TypeRef::UnformattedImage(_)
                | TypeRef::Sampler(_)
        )
        .then_some((array.element, array.length))
    }

    /// Whether the resource is an array of textures, samplers, images or buffers. [`Self::kind`] then
    /// describes each element.
    pub fn is_array(self) -> bool {
        self.array().is_some()
    }

    /// Where the resource is bound.
    pub fn binding(self) -> Binding {
        Binding {
            // Only push constants have no set, and they hold no resources.
            group: self.group().set().unwrap_or_default(),
            number: self.parts.binding,
            kind: self.kind(),
            stages: self.parts.stages,
            dynamic: self.parts.dynamic,
            count: self.array().map_or(Some(1), |(_, length)| length),
            filterable: self.parts.is_filterable,
        }
    }

    /// For an OpenGL texture that has no sampler of its own, the sampler to bind to the texture's unit.
    pub fn sampler(self) -> Option<Self> {
        let parts = self.program.resources.get(self.parts.sampler? as usize)?;
        Some(Self { parts, ..self })
    }

    /// The `:documentation` of its `define-uniform`.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }
}

debug_by_accessors!(Resource: name, ty, binding);

/// Another view of a storage buffer's bytes.
#[derive(Clone, Copy)]
pub struct Alias<'a> {
    program: &'a ProgramParts,
    parts: &'a AliasParts,
}

impl<'a> Alias<'a> {
    /// Its name, as the source spells it, in lower case.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// The type that this view reads the buffer as.
    pub fn ty(self) -> Type<'a> {
        Type { table: &self.program.types, reference: self.parts.ty }
    }

    /// The layout of this view.
    pub fn layout(self) -> Layout {
        if self.parts.is_scalar { Layout::Scalar } else { Layout::Std430 }
    }
}

debug_by_accessors!(Alias: name, ty, layout);
