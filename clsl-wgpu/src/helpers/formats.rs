//! Formats and shapes, as wgpu names them.

use clsl_types::{Dimension, ImageFormat, TextureShape, VertexFormat};

use super::wgpu;

/// Maps each variant of our enum to wgpu's variant of the same name.
macro_rules! namesakes {
    ($value:ident: $ours:ident => $theirs:ident; $($name:ident)* ; $other:expr) => {
        match $value {
            $($ours::$name => wgpu::$theirs::$name,)*
            _ => $other,
        }
    };
}

/// The format that a storage image's texture must have. wgpu lacks `:r64-sint`, which no WebGPU program uses, so that
/// format maps to the unsigned format of the same size.
pub const fn texture_format(format: ImageFormat) -> wgpu::TextureFormat {
    macro_rules! table {
        ($($name:ident)*) => {
            [
                $((ImageFormat::$name, wgpu::TextureFormat::$name),)*
                (ImageFormat::R64Sint, wgpu::TextureFormat::R64Uint),
            ]
        };
    }
    // The length makes a format without a row a compile error.
    const FORMATS: [(ImageFormat, wgpu::TextureFormat); ImageFormat::ALL.len()] = table! {
        R8Unorm R8Snorm R8Uint R8Sint Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint Rgba8Unorm Rgba8Snorm
        Rgba8Uint Rgba8Sint R16Unorm R16Snorm R16Uint R16Sint R16Float Rg16Unorm Rg16Snorm
        Rg16Uint Rg16Sint Rg16Float Rgba16Unorm Rgba16Snorm Rgba16Uint Rgba16Sint Rgba16Float
        R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint Rgba32Float
        Rgb10a2Unorm Rgb10a2Uint Rg11b10Ufloat R64Uint
    };
    let (own, name) = FORMATS[format as usize];
    debug_assert!(
        own as usize == format as usize,
        "the rows should be in the order of the formats"
    );
    name
}

/// The format of a vertex's attribute.
pub const fn vertex_format(format: VertexFormat) -> wgpu::VertexFormat {
    namesakes! {
        format: VertexFormat => VertexFormat;
        Uint8 Uint8x2 Uint8x4 Sint8 Sint8x2 Sint8x4 Unorm8 Unorm8x2 Unorm8x4 Snorm8 Snorm8x2
        Snorm8x4 Uint16 Uint16x2 Uint16x4 Sint16 Sint16x2 Sint16x4 Unorm16 Unorm16x2 Unorm16x4
        Snorm16 Snorm16x2 Snorm16x4 Float16 Float16x2 Float16x4 Float32 Float32x2 Float32x3
        Float32x4 Uint32 Uint32x2 Uint32x3 Uint32x4 Sint32 Sint32x2 Sint32x3 Sint32x4;
        panic!("our crates pin each other, so this one knows every format")
    }
}

/// The dimension of the view that is bound to a texture or an image of this shape.
pub const fn view_dimension(shape: TextureShape) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension::*;
    match (shape.dimension, shape.arrayed) {
        (Dimension::One | Dimension::Buffer, _) => D1,
        (Dimension::Two, false) => D2,
        (Dimension::Two, true) => D2Array,
        (Dimension::Three, _) => D3,
        (Dimension::Cube, false) => Cube,
        (Dimension::Cube, true) => CubeArray,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_has_the_size_that_wgpu_gives_it() {
        for format in VertexFormat::ALL {
            assert_eq!(vertex_format(*format).size(), u64::from(format.size()), "{format}");
        }
        for format in ImageFormat::ALL {
            assert_eq!(
                texture_format(*format).block_copy_size(None),
                Some(format.texel_size()),
                "{format}"
            );
        }
    }
}
