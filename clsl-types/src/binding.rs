//! The entries of a bind group's layout.

use crate::{Access, ImageFormat, Stages, TextureShape};

/// A place in a bind group, and what goes there.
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

    /// Its number in that group. That of the group's own block is 0.
    pub const fn number(self) -> u32 {
        self.number
    }

    /// What must be bound to it.
    pub const fn kind(self) -> BindingKind {
        self.kind
    }

    /// Whether its buffer is given an offset each time that its group is bound.
    pub const fn is_dynamic(self) -> bool {
        self.dynamic
    }

    /// How many descriptors it has: 1, or an array's length. It is `None` where the host chooses,
    /// for an array whose length is a specialization, or that has none.
    pub const fn count(self) -> Option<u32> {
        self.count
    }

    /// False for a texture or a sampler that is declared `:filterable nil`, which WebGPU's layouts
    /// must know.
    pub const fn is_filterable(self) -> bool {
        self.filterable
    }

    /// The stages that see it.
    pub const fn stages(self) -> Stages {
        self.stages
    }
}

/// What must be bound to a [`Binding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform buffer, which holds the group's block or a resource of `:storage :uniform`.
    UniformBlock,
    /// A storage buffer.
    StorageBuffer(Access),
    /// A texture with its sampler; or a uniform texel buffer, where the shape is a buffer's.
    Texture(TextureShape),
    /// A storage image; or a storage texel buffer, where the shape is a buffer's.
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
    /// A storage image of `:format :any`; or a storage texel buffer, where the shape is a buffer's.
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
    /// The shape of its texels, if it has any.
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

    /// Whether it is a storage image, with a format or with none.
    pub const fn is_image(self) -> bool {
        matches!(self, Self::Image(..) | Self::UnformattedImage(..))
    }

    /// Whether it is a uniform buffer or a storage buffer.
    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::UniformBlock | Self::StorageBuffer(_))
    }
}
