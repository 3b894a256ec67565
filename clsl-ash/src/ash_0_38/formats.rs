//! Vulkan's names for formats and stages.

use ash::vk::{Format, ShaderStageFlags};

use clsl_types::{ImageFormat, Stage, Stages, VertexFormat};

/// Vulkan's name for each format. The length makes a format without a row a compile error.
const IMAGE_FORMATS: [(ImageFormat, Format); ImageFormat::ALL.len()] = [
    (ImageFormat::R8Unorm, Format::R8_UNORM),
    (ImageFormat::R8Snorm, Format::R8_SNORM),
    (ImageFormat::R8Uint, Format::R8_UINT),
    (ImageFormat::R8Sint, Format::R8_SINT),
    (ImageFormat::Rg8Unorm, Format::R8G8_UNORM),
    (ImageFormat::Rg8Snorm, Format::R8G8_SNORM),
    (ImageFormat::Rg8Uint, Format::R8G8_UINT),
    (ImageFormat::Rg8Sint, Format::R8G8_SINT),
    (ImageFormat::Rgba8Unorm, Format::R8G8B8A8_UNORM),
    (ImageFormat::Rgba8Snorm, Format::R8G8B8A8_SNORM),
    (ImageFormat::Rgba8Uint, Format::R8G8B8A8_UINT),
    (ImageFormat::Rgba8Sint, Format::R8G8B8A8_SINT),
    (ImageFormat::R16Unorm, Format::R16_UNORM),
    (ImageFormat::R16Snorm, Format::R16_SNORM),
    (ImageFormat::R16Uint, Format::R16_UINT),
    (ImageFormat::R16Sint, Format::R16_SINT),
    (ImageFormat::R16Float, Format::R16_SFLOAT),
    (ImageFormat::Rg16Unorm, Format::R16G16_UNORM),
    (ImageFormat::Rg16Snorm, Format::R16G16_SNORM),
    (ImageFormat::Rg16Uint, Format::R16G16_UINT),
    (ImageFormat::Rg16Sint, Format::R16G16_SINT),
    (ImageFormat::Rg16Float, Format::R16G16_SFLOAT),
    (ImageFormat::Rgba16Unorm, Format::R16G16B16A16_UNORM),
    (ImageFormat::Rgba16Snorm, Format::R16G16B16A16_SNORM),
    (ImageFormat::Rgba16Uint, Format::R16G16B16A16_UINT),
    (ImageFormat::Rgba16Sint, Format::R16G16B16A16_SINT),
    (ImageFormat::Rgba16Float, Format::R16G16B16A16_SFLOAT),
    (ImageFormat::R32Uint, Format::R32_UINT),
    (ImageFormat::R32Sint, Format::R32_SINT),
    (ImageFormat::R32Float, Format::R32_SFLOAT),
    (ImageFormat::Rg32Uint, Format::R32G32_UINT),
    (ImageFormat::Rg32Sint, Format::R32G32_SINT),
    (ImageFormat::Rg32Float, Format::R32G32_SFLOAT),
    (ImageFormat::Rgba32Uint, Format::R32G32B32A32_UINT),
    (ImageFormat::Rgba32Sint, Format::R32G32B32A32_SINT),
    (ImageFormat::Rgba32Float, Format::R32G32B32A32_SFLOAT),
    (ImageFormat::Rgb10a2Unorm, Format::A2B10G10R10_UNORM_PACK32),
    (ImageFormat::Rgb10a2Uint, Format::A2B10G10R10_UINT_PACK32),
    (ImageFormat::Rg11b10Ufloat, Format::B10G11R11_UFLOAT_PACK32),
    (ImageFormat::R64Uint, Format::R64_UINT),
    (ImageFormat::R64Sint, Format::R64_SINT),
];

/// The format that an image must have to be bound as one of `format`.
pub const fn image_format(format: ImageFormat) -> Format {
    let (own, name) = IMAGE_FORMATS[format as usize];
    debug_assert!(
        own as usize == format as usize,
        "the rows should be in the order of the formats"
    );
    name
}

/// The format of a vertex attribute.
pub const fn vertex_format(format: VertexFormat) -> Format {
    match format {
        VertexFormat::Uint8 => Format::R8_UINT,
        VertexFormat::Uint8x2 => Format::R8G8_UINT,
        VertexFormat::Uint8x4 => Format::R8G8B8A8_UINT,
        VertexFormat::Sint8 => Format::R8_SINT,
        VertexFormat::Sint8x2 => Format::R8G8_SINT,
        VertexFormat::Sint8x4 => Format::R8G8B8A8_SINT,
        VertexFormat::Unorm8 => Format::R8_UNORM,
        VertexFormat::Unorm8x2 => Format::R8G8_UNORM,
        VertexFormat::Unorm8x4 => Format::R8G8B8A8_UNORM,
        VertexFormat::Snorm8 => Format::R8_SNORM,
        VertexFormat::Snorm8x2 => Format::R8G8_SNORM,
        VertexFormat::Snorm8x4 => Format::R8G8B8A8_SNORM,
        VertexFormat::Uint16 => Format::R16_UINT,
        VertexFormat::Uint16x2 => Format::R16G16_UINT,
        VertexFormat::Uint16x4 => Format::R16G16B16A16_UINT,
        VertexFormat::Sint16 => Format::R16_SINT,
        VertexFormat::Sint16x2 => Format::R16G16_SINT,
        VertexFormat::Sint16x4 => Format::R16G16B16A16_SINT,
        VertexFormat::Unorm16 => Format::R16_UNORM,
        VertexFormat::Unorm16x2 => Format::R16G16_UNORM,
        VertexFormat::Unorm16x4 => Format::R16G16B16A16_UNORM,
        VertexFormat::Snorm16 => Format::R16_SNORM,
        VertexFormat::Snorm16x2 => Format::R16G16_SNORM,
        VertexFormat::Snorm16x4 => Format::R16G16B16A16_SNORM,
        VertexFormat::Float16 => Format::R16_SFLOAT,
        VertexFormat::Float16x2 => Format::R16G16_SFLOAT,
        VertexFormat::Float16x4 => Format::R16G16B16A16_SFLOAT,
        VertexFormat::Float32 => Format::R32_SFLOAT,
        VertexFormat::Float32x2 => Format::R32G32_SFLOAT,
        VertexFormat::Float32x3 => Format::R32G32B32_SFLOAT,
        VertexFormat::Float32x4 => Format::R32G32B32A32_SFLOAT,
        VertexFormat::Uint32 => Format::R32_UINT,
        VertexFormat::Uint32x2 => Format::R32G32_UINT,
        VertexFormat::Uint32x3 => Format::R32G32B32_UINT,
        VertexFormat::Uint32x4 => Format::R32G32B32A32_UINT,
        VertexFormat::Sint32 => Format::R32_SINT,
        VertexFormat::Sint32x2 => Format::R32G32_SINT,
        VertexFormat::Sint32x3 => Format::R32G32B32_SINT,
        VertexFormat::Sint32x4 => Format::R32G32B32A32_SINT,
        _ => Format::UNDEFINED,
    }
}

/// The flags of a set of stages.
pub fn stage_flags(stages: Stages) -> ShaderStageFlags {
    // This needs none of the extensions that the flags of some stages belong to.
    if stages == Stage::ALL.iter().copied().collect() {
        return ShaderStageFlags::ALL;
    }
    ShaderStageFlags::from_raw(stages.iter().fold(0, |all, one| all | one.facts().vulkan_flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vertex_format_has_its_own_name() {
        let mut names: alloc::collections::BTreeSet<_> =
            VertexFormat::ALL.iter().copied().map(vertex_format).collect();
        names.remove(&Format::UNDEFINED);
        assert_eq!(names.len(), VertexFormat::ALL.len());
    }
}
