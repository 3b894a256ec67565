//! The entries of a bind group's layout.

use crate::{Access, ImageFormat, Stages, TextureShape};

/// One binding of a bind group: its position, and the kind of resource that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub(crate) group: u32,
    pub(crate) number: u32,
    pub(crate) kind: BindingKind,
    pub(crate) stages: Stages,
    pub(crate) dynamic: bool,
    pub(crate) count: Option<u32>,
    pub(crate) filterable: bool,
}

impl Binding {
    /// The index of its bind group: Vulkan's descriptor set.
    pub const fn group(self) -> u32 {
        self.group
    }

    /// The binding number within the group. The group's own uniform block has number 0.
    pub const fn number(self) -> u32 {
        self.number
    }

    /// The kind of resource that the binding takes.
    pub const fn kind(self) -> BindingKind {
        self.kind
    }

    /// Whether the buffer has a dynamic offset, which is supplied each time that its group is bound.
    pub const fn is_dynamic(self) -> bool {
        self.dynamic
    }

    /// The descriptor count: 1, or the length of an array. It is `None` if the host chooses the length, that is, for an
    /// array that is unsized or whose length is a specialization constant.
    pub const fn count(self) -> Option<u32> {
        self.count
    }

    /// Whether the binding is filterable, which WebGPU's layouts must know. It is false for a texture or a sampler that
    /// is declared `:filterable nil`.
    pub const fn is_filterable(self) -> bool {
        self.filterable
    }

    /// The stages to which the binding is visible.
    pub const fn stages(self) -> Stages {
        self.stages
    }
}

/// The kind of resource that a [`Binding`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform buffer, which holds the group's block or a resource of `:storage :uniform`.
    UniformBlock,
    /// A storage buffer.
    StorageBuffer(Access),
    /// A texture with its sampler, or a uniform texel buffer if the shape's dimension is `Buffer`.
    Texture(TextureShape),
    /// A storage image, or a storage texel buffer if the shape's dimension is `Buffer`.
    Image(TextureShape, ImageFormat, Access),
    /// A texture with no sampler.
    SeparateTexture(TextureShape),
    /// A sampler.
    Sampler {
        /// Whether it compares depths.
        compares: bool,
    },
    /// A top-level acceleration structure.
    AccelerationStructure,
    /// A storage image of `:format :any`, or such a storage texel buffer if the shape's dimension is `Buffer`.
    UnformattedImage(TextureShape, Access),
    /// An input attachment of the render pass.
    SubpassInput {
        /// Its shape, which has two dimensions and no layers.
        shape: TextureShape,
        /// Its position among the subpass's input attachments.
        attachment: u32,
    },
}

impl BindingKind {
    /// The shape of a texture, an image or a subpass input. Other kinds give `None`.
    pub const fn shape(self) -> Option<TextureShape> {
        match self {
            Self::Texture(shape)
            | Self::SeparateTexture(shape)
            | Self::Image(shape, ..)
            | Self::UnformattedImage(shape, _)
            | Self::SubpassInput { shape, .. } => Some(shape),
            Self::UniformBlock
            | Self::StorageBuffer(_)
            | Self::Sampler { .. }
            | Self::AccelerationStructure => None,
        }
    }

    /// Whether this is a storage image, with or without a format.
    pub const fn is_image(self) -> bool {
        matches!(self, Self::Image(..) | Self::UnformattedImage(..))
    }

    /// Whether this is a uniform buffer or a storage buffer.
    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::UniformBlock | Self::StorageBuffer(_))
    }
}
