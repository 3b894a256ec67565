//! The formats of storage images' texels and of vertex attributes.

use crate::SampleKind;

/// Declares formats from rows of a name, a kind, a count of channels and a size in bytes.
macro_rules! formats {
    (
        $(#[$attribute:meta])*
        pub enum $enum:ident, $size_method:ident {
            $($variant:ident = $name:literal: $kind:ident, $channels:literal, $size:literal;)*
        }
    ) => {
        keywords! {
            $(#[$attribute])*
            pub enum $enum { $($variant = $name,)* }
        }

        impl $enum {
            /// The type of the components that shader code sees.
            pub const fn kind(self) -> SampleKind {
                match self {
                    $(Self::$variant => SampleKind::$kind,)*
                }
            }

            /// How many components are stored.
            pub const fn channels(self) -> u32 {
                match self {
                    $(Self::$variant => $channels,)*
                }
            }

            /// The size of all the components together, in bytes.
            pub const fn $size_method(self) -> u32 {
                match self {
                    $(Self::$variant => $size,)*
                }
            }
        }
    };
}

formats! {
    /// The format of a storage image's texels.
    #[non_exhaustive]
    pub enum ImageFormat, texel_size {
        R8Unorm = "r8-unorm": Float, 1, 1;
        R8Snorm = "r8-snorm": Float, 1, 1;
        R8Uint = "r8-uint": Uint, 1, 1;
        R8Sint = "r8-sint": Int, 1, 1;
        Rg8Unorm = "rg8-unorm": Float, 2, 2;
        Rg8Snorm = "rg8-snorm": Float, 2, 2;
        Rg8Uint = "rg8-uint": Uint, 2, 2;
        Rg8Sint = "rg8-sint": Int, 2, 2;
        Rgba8Unorm = "rgba8-unorm": Float, 4, 4;
        Rgba8Snorm = "rgba8-snorm": Float, 4, 4;
        Rgba8Uint = "rgba8-uint": Uint, 4, 4;
        Rgba8Sint = "rgba8-sint": Int, 4, 4;
        R16Unorm = "r16-unorm": Float, 1, 2;
        R16Snorm = "r16-snorm": Float, 1, 2;
        R16Uint = "r16-uint": Uint, 1, 2;
        R16Sint = "r16-sint": Int, 1, 2;
        R16Float = "r16-float": Float, 1, 2;
        Rg16Unorm = "rg16-unorm": Float, 2, 4;
        Rg16Snorm = "rg16-snorm": Float, 2, 4;
        Rg16Uint = "rg16-uint": Uint, 2, 4;
        Rg16Sint = "rg16-sint": Int, 2, 4;
        Rg16Float = "rg16-float": Float, 2, 4;
        Rgba16Unorm = "rgba16-unorm": Float, 4, 8;
        Rgba16Snorm = "rgba16-snorm": Float, 4, 8;
        Rgba16Uint = "rgba16-uint": Uint, 4, 8;
        Rgba16Sint = "rgba16-sint": Int, 4, 8;
        Rgba16Float = "rgba16-float": Float, 4, 8;
        R32Uint = "r32-uint": Uint, 1, 4;
        R32Sint = "r32-sint": Int, 1, 4;
        R32Float = "r32-float": Float, 1, 4;
        Rg32Uint = "rg32-uint": Uint, 2, 8;
        Rg32Sint = "rg32-sint": Int, 2, 8;
        Rg32Float = "rg32-float": Float, 2, 8;
        Rgba32Uint = "rgba32-uint": Uint, 4, 16;
        Rgba32Sint = "rgba32-sint": Int, 4, 16;
        Rgba32Float = "rgba32-float": Float, 4, 16;
        Rgb10a2Unorm = "rgb10a2-unorm": Float, 4, 4;
        Rgb10a2Uint = "rgb10a2-uint": Uint, 4, 4;
        Rg11b10Ufloat = "rg11b10-ufloat": Float, 3, 4;
        R64Uint = "r64-uint": Uint, 1, 8;
        R64Sint = "r64-sint": Int, 1, 8;
    }
}

impl ImageFormat {
    /// Whether a storage image of this format needs
    /// [`Feature::ExtendedStorageFormats`](crate::Feature::ExtendedStorageFormats).
    pub const fn is_extended(self) -> bool {
        use ImageFormat::*;
        !matches!(
            self,
            Rgba8Unorm
                | Rgba8Snorm
                | Rgba8Uint
                | Rgba8Sint
                | Rgba16Uint
                | Rgba16Sint
                | Rgba16Float
                | R32Uint
                | R32Sint
                | R32Float
                | Rgba32Uint
                | Rgba32Sint
                | Rgba32Float
                | R64Uint
                | R64Sint
        )
    }

    /// Whether a texel is one integer of 64 bits, which needs
    /// [`Feature::ImageInt64Atomics`](crate::Feature::ImageInt64Atomics).
    pub const fn is_64_bit(self) -> bool {
        matches!(self, Self::R64Uint | Self::R64Sint)
    }
}

formats! {
    /// The format of one attribute in a vertex buffer.
    #[non_exhaustive]
    pub enum VertexFormat, size {
        Uint8 = "uint8": Uint, 1, 1;
        Uint8x2 = "uint8x2": Uint, 2, 2;
        Uint8x4 = "uint8x4": Uint, 4, 4;
        Sint8 = "sint8": Int, 1, 1;
        Sint8x2 = "sint8x2": Int, 2, 2;
        Sint8x4 = "sint8x4": Int, 4, 4;
        Unorm8 = "unorm8": Float, 1, 1;
        Unorm8x2 = "unorm8x2": Float, 2, 2;
        Unorm8x4 = "unorm8x4": Float, 4, 4;
        Snorm8 = "snorm8": Float, 1, 1;
        Snorm8x2 = "snorm8x2": Float, 2, 2;
        Snorm8x4 = "snorm8x4": Float, 4, 4;
        Uint16 = "uint16": Uint, 1, 2;
        Uint16x2 = "uint16x2": Uint, 2, 4;
        Uint16x4 = "uint16x4": Uint, 4, 8;
        Sint16 = "sint16": Int, 1, 2;
        Sint16x2 = "sint16x2": Int, 2, 4;
        Sint16x4 = "sint16x4": Int, 4, 8;
        Unorm16 = "unorm16": Float, 1, 2;
        Unorm16x2 = "unorm16x2": Float, 2, 4;
        Unorm16x4 = "unorm16x4": Float, 4, 8;
        Snorm16 = "snorm16": Float, 1, 2;
        Snorm16x2 = "snorm16x2": Float, 2, 4;
        Snorm16x4 = "snorm16x4": Float, 4, 8;
        Float16 = "float16": Float, 1, 2;
        Float16x2 = "float16x2": Float, 2, 4;
        Float16x4 = "float16x4": Float, 4, 8;
        Float32 = "float32": Float, 1, 4;
        Float32x2 = "float32x2": Float, 2, 8;
        Float32x3 = "float32x3": Float, 3, 12;
        Float32x4 = "float32x4": Float, 4, 16;
        Uint32 = "uint32": Uint, 1, 4;
        Uint32x2 = "uint32x2": Uint, 2, 8;
        Uint32x3 = "uint32x3": Uint, 3, 12;
        Uint32x4 = "uint32x4": Uint, 4, 16;
        Sint32 = "sint32": Int, 1, 4;
        Sint32x2 = "sint32x2": Int, 2, 8;
        Sint32x3 = "sint32x3": Int, 3, 12;
        Sint32x4 = "sint32x4": Int, 4, 16;
    }
}
