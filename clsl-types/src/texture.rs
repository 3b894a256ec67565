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
