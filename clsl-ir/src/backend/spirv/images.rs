//! The types of textures and storage images, and the instructions that read and write them.

use clsl_spirv::Id;
use clsl_spirv::spirv::{self, Dim, ImageOperands, Op as Spirv};

use super::Writer;
use crate::ir::Value;
use crate::types::{Dimension, Image, ImageFormat, Scalar, Shape, Texture, Type, TypeKind};

impl Writer<'_> {
    /// Declares an image type. `format` is given for an image that is not sampled.
    fn image_type(
        &mut self,
        texture: Texture,
        texel: Type,
        format: Option<spirv::ImageFormat>,
    ) -> Id {
        let Texture { shape, shadow: is_depth, subpass, .. } = texture;
        const SAMPLED: u32 = 1;
        const STORAGE: u32 = 2;
        let dimension = match shape.dimension() {
            _ if subpass => Dim::DimSubpassData,
            Dimension::One => Dim::Dim1D,
            Dimension::Two => Dim::Dim2D,
            Dimension::Three => Dim::Dim3D,
            Dimension::Cube => Dim::DimCube,
            Dimension::Buffer => Dim::DimBuffer,
        };
        let operands = [
            self.ty(texel.component()),
            dimension as u32,
            is_depth.into(),
            shape.is_array().into(),
            shape.is_multisampled().into(),
            if format.is_some() || subpass { STORAGE } else { SAMPLED },
            format.unwrap_or(spirv::ImageFormat::Unknown) as u32,
        ];
        self.builder.intern_type(Spirv::TypeImage, &operands)
    }

    pub(super) fn storage_image_type(&mut self, image: Image) -> Id {
        let format = image.format.map_or(spirv::ImageFormat::Unknown, spirv_format);
        let Image { shape, kind, .. } = image;
        self.image_type(
            Texture { shape, kind, shadow: false, apart: true, subpass: false },
            image.texel(),
            Some(format),
        )
    }

    /// The type of a texture. A buffer texture is a plain image type, because it cannot have a sampler.
    pub(super) fn texture_type(&mut self, texture: Texture) -> Id {
        let image = self.image_type(texture, texture.texel(), None);
        match texture.shape {
            Shape::Buffer => image,
            _ if texture.apart => image,
            Shape::One
            | Shape::OneArray
            | Shape::Two
            | Shape::TwoArray
            | Shape::Three
            | Shape::Cube
            | Shape::CubeArray
            | Shape::Multisampled
            | Shape::MultisampledArray => {
                self.builder.intern_type(Spirv::TypeSampledImage, &[image])
            }
        }
    }

    /// Pushes the image of a texture or a storage image, for an instruction that takes no sampler.
    pub(super) fn push_image(&mut self, handle: Value) {
        self.bring_handle(handle);
        let mut id = self.operand(handle);
        if let TypeKind::Texture(texture) = self.type_of(handle).kind()
            && texture.shape != Shape::Buffer
            && !texture.apart
        {
            let ty = self.image_type(texture, texture.texel(), None);
            id = self.builder.value(Spirv::Image, ty, &[id]);
            self.mark_varying(handle, id);
        }
        self.stack.push(id);
    }

    /// Declares `capability` if `image` has no format.
    pub(super) fn require_if_unformatted(&mut self, image: Value, capability: spirv::Capability) {
        if let TypeKind::Image(Image { format: None, .. }) = self.type_of(image).kind() {
            self.require(capability);
        }
    }

    /// Reads a subpass input. Its coordinates are relative to the fragment's own, so they are zero.
    pub(super) fn subpass_load(&mut self, ty: Type, operands: &[Value]) -> Id {
        let pair = self.ty(Type::vector(Scalar::Int, 2));
        let origin = self.builder.null_constant(pair);
        self.push_image(operands[0]);
        self.stack.push(origin);
        self.push_texel_operands(&operands[1..], 0, ImageOperands::SAMPLE);
        self.emit(Spirv::ImageRead, ty, &[])
    }

    /// Pushes `fixed` operands and then the image operands: those in `mask`, and an offset if an operand is left over.
    pub(super) fn push_texel_operands(
        &mut self,
        operands: &[Value],
        fixed: usize,
        mut mask: ImageOperands,
    ) {
        let (fixed, rest) = operands.split_at(fixed);
        self.push(fixed);
        let taken = if mask == ImageOperands::GRAD { 2 } else { usize::from(!mask.is_empty()) };
        if rest.len() > taken {
            mask |= ImageOperands::CONST_OFFSET;
        }
        if !rest.is_empty() {
            self.stack.push(mask.bits());
            self.push(rest);
        }
    }
}

/// SPIR-V's name for each format. The length makes a format without a row a compile error.
const FORMATS: [(ImageFormat, spirv::ImageFormat); ImageFormat::ALL.len()] = [
    (ImageFormat::R8Unorm, spirv::ImageFormat::R8),
    (ImageFormat::R8Snorm, spirv::ImageFormat::R8Snorm),
    (ImageFormat::R8Uint, spirv::ImageFormat::R8ui),
    (ImageFormat::R8Sint, spirv::ImageFormat::R8i),
    (ImageFormat::Rg8Unorm, spirv::ImageFormat::Rg8),
    (ImageFormat::Rg8Snorm, spirv::ImageFormat::Rg8Snorm),
    (ImageFormat::Rg8Uint, spirv::ImageFormat::Rg8ui),
    (ImageFormat::Rg8Sint, spirv::ImageFormat::Rg8i),
    (ImageFormat::Rgba8Unorm, spirv::ImageFormat::Rgba8),
    (ImageFormat::Rgba8Snorm, spirv::ImageFormat::Rgba8Snorm),
    (ImageFormat::Rgba8Uint, spirv::ImageFormat::Rgba8ui),
    (ImageFormat::Rgba8Sint, spirv::ImageFormat::Rgba8i),
    (ImageFormat::R16Unorm, spirv::ImageFormat::R16),
    (ImageFormat::R16Snorm, spirv::ImageFormat::R16Snorm),
    (ImageFormat::R16Uint, spirv::ImageFormat::R16ui),
    (ImageFormat::R16Sint, spirv::ImageFormat::R16i),
    (ImageFormat::R16Float, spirv::ImageFormat::R16f),
    (ImageFormat::Rg16Unorm, spirv::ImageFormat::Rg16),
    (ImageFormat::Rg16Snorm, spirv::ImageFormat::Rg16Snorm),
    (ImageFormat::Rg16Uint, spirv::ImageFormat::Rg16ui),
    (ImageFormat::Rg16Sint, spirv::ImageFormat::Rg16i),
    (ImageFormat::Rg16Float, spirv::ImageFormat::Rg16f),
    (ImageFormat::Rgba16Unorm, spirv::ImageFormat::Rgba16),
    (ImageFormat::Rgba16Snorm, spirv::ImageFormat::Rgba16Snorm),
    (ImageFormat::Rgba16Uint, spirv::ImageFormat::Rgba16ui),
    (ImageFormat::Rgba16Sint, spirv::ImageFormat::Rgba16i),
    (ImageFormat::Rgba16Float, spirv::ImageFormat::Rgba16f),
    (ImageFormat::R32Uint, spirv::ImageFormat::R32ui),
    (ImageFormat::R32Sint, spirv::ImageFormat::R32i),
    (ImageFormat::R32Float, spirv::ImageFormat::R32f),
    (ImageFormat::Rg32Uint, spirv::ImageFormat::Rg32ui),
    (ImageFormat::Rg32Sint, spirv::ImageFormat::Rg32i),
    (ImageFormat::Rg32Float, spirv::ImageFormat::Rg32f),
    (ImageFormat::Rgba32Uint, spirv::ImageFormat::Rgba32ui),
    (ImageFormat::Rgba32Sint, spirv::ImageFormat::Rgba32i),
    (ImageFormat::Rgba32Float, spirv::ImageFormat::Rgba32f),
    (ImageFormat::Rgb10a2Unorm, spirv::ImageFormat::Rgb10A2),
    (ImageFormat::Rgb10a2Uint, spirv::ImageFormat::Rgb10a2ui),
    (ImageFormat::Rg11b10Ufloat, spirv::ImageFormat::R11fG11fB10f),
    (ImageFormat::R64Uint, spirv::ImageFormat::R64ui),
    (ImageFormat::R64Sint, spirv::ImageFormat::R64i),
];

fn spirv_format(format: ImageFormat) -> spirv::ImageFormat {
    let (own, name) = FORMATS[format as usize];
    debug_assert_eq!(own, format, "the rows should be in the order of the formats");
    name
}
