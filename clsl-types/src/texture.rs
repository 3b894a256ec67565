//! The shapes of textures and storage images, and how a resource may be used.

keywords! {
    /// How the texels of a texture or a storage image are addressed.
    pub enum Dimension {
        One = "1d",
        Two = "2d",
        Three = "3d",
        Cube = "cube",
        /// A row of texels that lives in a buffer.
        Buffer = "buffer",
    }
}

keywords! {
    /// The type of the components that shader code reads from a texture or an image.
    pub enum SampleKind {
        Float = "float",
        Int = "int",
        Uint = "uint",
    }
}

keywords! {
    /// What shader code may do to a storage buffer or a storage image.
    pub enum Access {
        Read = "read",
        Write = "write",
        ReadWrite = "read-write",
    }
}

impl SampleKind {
    /// The prefix of the names of texture types that have this kind of texel.
    pub(crate) const fn prefix(self) -> &'static str {
        match self {
            Self::Float => "",
            Self::Int => "i",
            Self::Uint => "u",
        }
    }
}

impl Access {
    /// Whether shader code may read.
    pub const fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    /// Whether shader code may write.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// What kind of texture or image must be bound to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TextureShape {
    /// How its texels are addressed.
    pub dimension: Dimension,
    /// The type of their components.
    pub kind: SampleKind,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples for each texel.
    pub multisampled: bool,
    /// Whether it holds depths, which its sampler compares.
    pub shadow: bool,
}

impl TextureShape {
    /// Writes the keyword of a type of this shape, where `noun` is `sampler` or `image`.
    pub(crate) fn write(
        self,
        noun: &str,
        formatter: &mut core::fmt::Formatter<'_>,
    ) -> core::fmt::Result {
        let prefix = self.kind.prefix();
        let when = |condition, text| if condition { text } else { "" };
        write!(
            formatter,
            ":{prefix}{noun}{}{}{}{}{}",
            when(matches!(self.dimension, Dimension::Cube | Dimension::Buffer), "-"),
            self.dimension,
            when(self.multisampled, "-ms"),
            when(self.arrayed, "-array"),
            when(self.shadow, "-shadow"),
        )
    }
}
