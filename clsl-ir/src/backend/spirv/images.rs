//! The types of textures and storage images, and the instructions that read and write them.

use clsl_spirv::Id;
use clsl_spirv::spirv::{self, Dim, ImageOperands, Op as Spirv};

use super::Writer;
use crate::ir::Value;
use crate::types::{Dimension, Image, ImageFormat, Shape, Texture, Type, TypeKind};

impl Writer<'_> {
    /// `format` is that of a storage image.
    fn image_type(
        &mut self,
        shape: Shape,
        texel: Type,
        is_depth: bool,
        format: Option<spirv::ImageFormat>,
    ) -> Id {
        const SAMPLED: u32 = 1;
        const STORAGE: u32 = 2;
        let dimension = match shape.dimension() {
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
            if format.is_some() { STORAGE } else { SAMPLED },
            format.unwrap_or(spirv::ImageFormat::Unknown) as u32,
        ];
        self.builder.intern_type(Spirv::TypeImage, &operands)
    }

    pub(super) fn storage_image_type(&mut self, image: Image) -> Id {
        let format = image.format.map_or(spirv::ImageFormat::Unknown, spirv_format);
        self.image_type(image.shape, image.texel(), false, Some(format))
    }

    /// A buffer texture is an image alone: it may have no sampler.
    pub(super) fn texture_type(&mut self, texture: Texture) -> Id {
        let image = self.image_type(texture.shape, texture.texel(), texture.shadow, None);
        match texture.shape {
            Shape::Buffer => image,
            _ if texture.apart => image,
            _ => self.builder.intern_type(Spirv::TypeSampledImage, &[image]),
        }
    }

    /// Pushes the image of a texture or a storage image, for an instruction that takes no sampler.
    pub(super) fn push_image(&mut self, handle: Value) {
        self.combine(handle);
        let mut id = self.operand(handle);
        if let TypeKind::Texture(texture) = self.type_of(handle).kind()
            && texture.shape != Shape::Buffer
            && !texture.apart
        {
            let ty = self.image_type(texture.shape, texture.texel(), texture.shadow, None);
            id = self.builder.value(Spirv::Image, ty, &[id]);
            self.mark_varying(handle, id);
        }
        self.stack.push(id);
    }

    /// Pushes `fixed` operands, then the image operands: those of `mask`, and an offset if one is left.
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

fn spirv_format(format: ImageFormat) -> spirv::ImageFormat {
    use spirv::ImageFormat as Spirv;
    match format {
        ImageFormat::R8Unorm => Spirv::R8,
        ImageFormat::R8Snorm => Spirv::R8Snorm,
        ImageFormat::R8Uint => Spirv::R8ui,
        ImageFormat::R8Sint => Spirv::R8i,
        ImageFormat::Rg8Unorm => Spirv::Rg8,
        ImageFormat::Rg8Snorm => Spirv::Rg8Snorm,
        ImageFormat::Rg8Uint => Spirv::Rg8ui,
        ImageFormat::Rg8Sint => Spirv::Rg8i,
        ImageFormat::Rgba8Unorm => Spirv::Rgba8,
        ImageFormat::Rgba8Snorm => Spirv::Rgba8Snorm,
        ImageFormat::Rgba8Uint => Spirv::Rgba8ui,
        ImageFormat::Rgba8Sint => Spirv::Rgba8i,
        ImageFormat::R16Unorm => Spirv::R16,
        ImageFormat::R16Snorm => Spirv::R16Snorm,
        ImageFormat::R16Uint => Spirv::R16ui,
        ImageFormat::R16Sint => Spirv::R16i,
        ImageFormat::R16Float => Spirv::R16f,
        ImageFormat::Rg16Unorm => Spirv::Rg16,
        ImageFormat::Rg16Snorm => Spirv::Rg16Snorm,
        ImageFormat::Rg16Uint => Spirv::Rg16ui,
        ImageFormat::Rg16Sint => Spirv::Rg16i,
        ImageFormat::Rg16Float => Spirv::Rg16f,
        ImageFormat::Rgba16Unorm => Spirv::Rgba16,
        ImageFormat::Rgba16Snorm => Spirv::Rgba16Snorm,
        ImageFormat::Rgba16Uint => Spirv::Rgba16ui,
        ImageFormat::Rgba16Sint => Spirv::Rgba16i,
        ImageFormat::Rgba16Float => Spirv::Rgba16f,
        ImageFormat::R32Uint => Spirv::R32ui,
        ImageFormat::R32Sint => Spirv::R32i,
        ImageFormat::R32Float => Spirv::R32f,
        ImageFormat::Rg32Uint => Spirv::Rg32ui,
        ImageFormat::Rg32Sint => Spirv::Rg32i,
        ImageFormat::Rg32Float => Spirv::Rg32f,
        ImageFormat::Rgba32Uint => Spirv::Rgba32ui,
        ImageFormat::Rgba32Sint => Spirv::Rgba32i,
        ImageFormat::Rgba32Float => Spirv::Rgba32f,
        ImageFormat::Rgb10a2Unorm => Spirv::Rgb10A2,
        ImageFormat::Rgb10a2Uint => Spirv::Rgb10a2ui,
        ImageFormat::Rg11b10Ufloat => Spirv::R11fG11fB10f,
    }
}
