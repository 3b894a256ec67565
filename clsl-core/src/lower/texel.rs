//! Keeps the integers that are stored in an image within what its format holds.

use clsl_ir::ir::Op;
use clsl_ir::types::{Image, ImageFormat};

use super::{Lower, Typed};
use crate::types::{Scalar, Type, TypeKind};

impl Lower<'_> {
    /// `texel`, with each integer clamped to its channel of `image`. Vulkan leaves a wider one undefined.
    pub fn saturate_texel(&mut self, image: Type, texel: Typed) -> Typed {
        let TypeKind::Image(Image { format: Some(format), .. }) = image.kind() else {
            return texel;
        };
        let bits = match format {
            ImageFormat::Rgb10a2Uint => [10, 10, 10, 2],
            _ => [8 * format.texel_size() / format.channels(); 4],
        };
        if !self.guarded || texel.ty.has(Scalar::Float) || bits[0] == 32 {
            return texel;
        }
        let is_signed = texel.ty.has(Scalar::Int);
        let most = bits.map(|bits| {
            self.constant(texel.ty.component(), (1 << (bits - u32::from(is_signed))) - 1)
        });
        let most = self.assemble(texel.ty, &most);
        let lowered = self.binary(Op::Min, texel, most);
        if is_signed { self.against(Op::Max, lowered, -(1 << (bits[0] - 1))) } else { lowered }
    }
}
