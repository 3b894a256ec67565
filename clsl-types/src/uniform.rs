//! Groups, their uniform blocks, and the members of those blocks.

use crate::layout::{Extent, saturated};
use crate::parts::{GroupParts, ProgramParts, UniformParts};
use crate::{Binding, BindingKind, Layout, Resource, Stages, Type};

/// A set of uniforms and resources that are bound together, such as the group `:frame`.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub(crate) program: &'a ProgramParts,
    pub(crate) index: u32,
}

impl<'a> Group<'a> {
    /// Its keyword, without the colon.
    pub fn name(self) -> &'a str {
        &self.program.groups[self.index as usize].name
    }

    /// The index of its bind group, or `None` for push constants.
    pub fn set(self) -> Option<u32> {
        self.program.groups[self.index as usize].set
    }

    /// Whether `define-group` fixes the group's contents, so that all programs that use the group can share it.
    pub fn is_fixed(self) -> bool {
        self.program.groups[self.index as usize].fixed
    }

    /// The documentation string of the group's `define-group`.
    pub fn documentation(self) -> Option<&'a str> {
        self.program.groups[self.index as usize].documentation.as_deref()
    }

    /// The group's uniform block, if it has uniforms. A variant that lacks every member of a block does not bind it.
    pub fn block(self) -> Option<Block<'a>> {
        let is_needed = |uniform: Uniform<'_>| self.set().is_none() || uniform.is_present();
        self.declared_block().filter(|block| block.uniforms().any(is_needed))
    }

    /// Its uniform block, if any variant has one.
    fn declared_block(self) -> Option<Block<'a>> {
        let block = Block { group: self };
        block.uniforms().next().map(|_| block)
    }

    /// Its textures, samplers, storage images and buffers, in the order of their bindings.
    pub fn resources(self) -> impl Iterator<Item = Resource<'a>> {
        self.declared_resources().filter(move |one| self.program.variant.has_uniform(one.name()))
    }

    /// The group's resources, in any variant.
    fn declared_resources(self) -> impl Iterator<Item = Resource<'a>> {
        let Self { program, index } = self;
        let own = program.resources.iter().filter(move |parts| parts.group == index);
        own.map(move |parts| Resource { program, parts })
    }

    /// The entries of the group's layout in any variant, each with whether this variant has it.
    pub(crate) fn declared_bindings(self) -> impl Iterator<Item = (Binding, bool)> {
        let block = self.declared_block().and_then(Block::binding);
        let resources = (self.declared_resources())
            .map(move |one| (one.binding(), self.program.variant.has_uniform(one.name())));
        block.map(|binding| (binding, self.block().is_some())).into_iter().chain(resources)
    }

    /// The entries of its layout, in order.
    pub fn bindings(self) -> impl Iterator<Item = Binding> {
        let block = self.block().and_then(Block::binding);
        block.into_iter().chain(self.resources().map(Resource::binding))
    }
}

/// The uniforms of one group, which share a buffer.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    group: Group<'a>,
}

impl<'a> Block<'a> {
    /// The group that the block belongs to.
    pub fn group(self) -> Group<'a> {
        self.group
    }

    /// Its members, in the order of their offsets. They are the same in every variant.
    pub fn uniforms(self) -> impl Iterator<Item = Uniform<'a>> {
        let Group { program, index } = self.group;
        let own = program.uniforms.iter().filter(move |parts| parts.group == index);
        own.map(move |parts| Uniform { program, parts })
    }

    /// The layout of the block's members.
    pub fn layout(self) -> Layout {
        match self.group.program.groups[self.group.index as usize] {
            GroupParts { is_scalar: true, .. } => Layout::Scalar,
            GroupParts { set: Some(_), .. } => Layout::Std140,
            GroupParts { set: None, .. } => Layout::Std430,
        }
    }

    /// Its size in bytes, with the padding at its end.
    pub fn size(self) -> u32 {
        let layout = self.layout();
        let extent = self.uniforms().fold(Extent::EMPTY, |extent, uniform| Extent {
            size: extent.size.max((uniform.offset() + uniform.ty().size(layout)).into()),
            alignment: extent.alignment.max(uniform.ty().alignment(layout)),
        });
        // Push constants are set in whole words.
        saturated(extent.as_element(layout).size.next_multiple_of(4))
    }

    /// The stages that have any of the block's members.
    pub fn stages(self) -> Stages {
        self.uniforms().map(Uniform::stages).fold(Stages::NONE, Stages::union)
    }

    /// Where its buffer is bound, or `None` for push constants.
    pub fn binding(self) -> Option<Binding> {
        let (group, dynamic) =
            (self.group.set()?, self.group.program.groups[self.group.index as usize].dynamic);
        Some(Binding {
            group,
            number: 0,
            kind: BindingKind::UniformBlock,
            stages: self.stages(),
            dynamic,
            count: Some(1),
            filterable: true,
        })
    }
}

/// A member of a uniform block.
#[derive(Clone, Copy)]
pub struct Uniform<'a> {
    program: &'a ProgramParts,
    parts: &'a UniformParts,
}

impl<'a> Uniform<'a> {
    /// Its name, as the source spells it, in lower case.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its type.
    pub fn ty(self) -> Type<'a> {
        Type { table: &self.program.types, reference: self.parts.ty }
    }

    /// The group whose block holds it.
    pub fn group(self) -> Group<'a> {
        Group { program: self.program, index: self.parts.group }
    }

    /// The uniform's byte offset in its block.
    pub fn offset(self) -> u32 {
        self.parts.offset
    }

    /// Whether this variant has the uniform. It does not if the uniform's `:when` condition is false, or if only other
    /// variants read it. An absent uniform still takes up its bytes, but needs no value.
    pub fn is_present(self) -> bool {
        self.program.variant.has_uniform(self.name())
    }

    /// The stages that have the uniform.
    pub fn stages(self) -> Stages {
        self.parts.stages
    }

    /// The `:value` of its `define-uniform`, flattened to a list of numbers. A matrix is listed column by column, a
    /// complex number as its two parts, and a float pair as one sum. A 64-bit integer is two numbers that add up to it:
    /// the nearest `f64`, and the remainder.
    pub fn default_value(self) -> Option<&'a [f64]> {
        self.parts.default.as_deref()
    }

    /// The `:documentation` of its `define-uniform`.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }

    /// The `:metadata` of its `define-uniform`, as Lisp prints it.
    pub fn metadata(self) -> Option<&'a str> {
        self.parts.metadata.as_deref()
    }
}

debug_by_accessors!(Group: name, set);
debug_by_accessors!(Block: group, size);
debug_by_accessors!(Uniform: name, ty, group, offset);
