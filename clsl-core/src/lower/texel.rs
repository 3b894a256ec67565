//! The guards of textures and images: whether a texel exists, and what its format can hold.

use clsl_base::{CollectVec, Each};
use clsl_ir::ir::Op;
use clsl_ir::types::{Image, ImageFormat, Shape};

use super::{Lower, Typed};
use crate::types::{Scalar, Type, TypeKind};

/// A texture or an image, with what the built-ins ask of its type.
#[derive(Clone, Copy)]
pub(crate) struct Handle {
    pub pointer: Typed,
    pub shape: Shape,
    /// The vector of four that a texel is read as.
    pub texel: Type,
    pub is_image: bool,
    pub is_shadow: bool,
    /// Whether it is a texture with no sampler of its own.
    pub needs_sampler: bool,
    pub has_atomics: bool,
    pub is_subpass_input: bool,
}

impl Handle {
    /// A placeholder for a call that takes no texture or image.
    pub const NONE: Self = Self {
        pointer: Typed::NOTHING,
        shape: Shape::Two,
        texel: Type::VOID,
        is_image: false,
        is_shadow: false,
        needs_sampler: false,
        has_atomics: false,
        is_subpass_input: false,
    };

    pub fn new(pointer: Typed) -> Option<Self> {
        let kind = pointer.ty.kind();
        if let TypeKind::Texture(texture) = kind {
            return Some(Self {
                pointer,
                shape: texture.shape,
                texel: Type::plain(texture.texel()),
                is_shadow: texture.shadow,
                needs_sampler: texture.apart,
                is_subpass_input: texture.subpass,
                ..Self::NONE
            });
        }
        let TypeKind::Image(image) = kind else { return None };
        Some(Self {
            pointer,
            shape: image.shape,
            texel: Type::plain(image.texel()),
            is_image: true,
            has_atomics: image.has_atomics(),
            ..Self::NONE
        })
    }

    /// Whether it is a texture with mip levels.
    pub fn has_levels(self) -> bool {
        self.shape.has_levels() && !self.is_image
    }
}

impl Lower<'_> {
    /// `texel`, with each integer clamped to its channel of `image`. Vulkan leaves a wider one undefined.
    #[expect(clippy::wildcard_enum_match_arm, reason = "only packed formats differ")]
    pub fn saturate_texel(&mut self, image: Type, texel: Typed) -> Typed {
        let TypeKind::Image(Image { format: Some(format), .. }) = image.kind() else {
            return texel;
        };
        let bits = match format {
            ImageFormat::Rgb10a2Uint => [10, 10, 10, 2],
            _ => [8 * format.texel_size() / format.channels(); 4],
        };
        if !self.guarded || texel.ty.has(Scalar::Float) || bits[0] >= 32 {
            return texel;
        }
        let is_signed = texel.ty.has(Scalar::Int);
        let most = bits.each(|bits| {
            self.constant(texel.ty.component(), (1 << (bits - u32::from(is_signed))) - 1)
        });
        let most = self.assemble(texel.ty, &most);
        let lowered = self.binary(Op::Min, texel, most);
        if is_signed { self.against(Op::Max, lowered, -(1 << (bits[0] - 1))) } else { lowered }
    }

    /// How many levels a texture has, or how many samples if it is multisampled.
    pub fn levels_or_samples(&mut self, handle: Handle, loaded: Typed) -> Typed {
        let op = match (handle.shape.is_multisampled(), handle.is_image) {
            (false, _) => Op::TextureLevels,
            (true, false) => Op::TextureSamples,
            (true, true) => Op::ImageSamples,
        };
        self.op(op, Type::INT, [loaded])
    }

    fn level_size(&mut self, handle: Handle, loaded: Typed, level: Option<Typed>) -> Typed {
        let (op, ty) = (
            if handle.is_image { Op::ImageSize } else { Op::TextureSize },
            Type::vector(Scalar::Int, handle.shape.size_components()),
        );
        match level {
            Some(level) => self.op(op, ty, [loaded, level]),
            None => self.op(op, ty, [loaded]),
        }
    }

    /// The bounds check of a level or a sample. It is `None` if the index is the constant 0, or at `(safety 0)`.
    fn has_index(&mut self, handle: Handle, loaded: Typed, index: Typed) -> Option<Typed> {
        (self.guarded && self.known_integer(index) != Some(0)).then(|| {
            let count = self.levels_or_samples(handle, loaded);
            let count = self.reinterpret(count, Scalar::Uint);
            self.is_below(index, count)
        })
    }

    /// The size of a level, or zero if the texture has no such level.
    pub fn guarded_size(&mut self, handle: Handle, loaded: Typed, level: Option<Typed>) -> Typed {
        let Some((level, exists)) =
            level.and_then(|level| Some((level, self.has_index(handle, loaded, level)?)))
        else {
            return self.level_size(handle, loaded, level);
        };
        let first = self.zero(Type::INT);
        let level = self.select(exists, level, first);
        let size = self.level_size(handle, loaded, Some(level));
        let zero = self.zero(size.ty);
        self.select(exists, size, zero)
    }

    /// The bounds check of a texel, its level and its sample.
    pub fn has_texel(
        &mut self,
        handle: Handle,
        [loaded, texel]: [Typed; 2],
        level: Option<Typed>,
        sample: Option<Typed>,
    ) -> Option<Typed> {
        let inside = self.guarded.then(|| {
            let mut size = self.guarded_size(handle, loaded, level);
            if handle.shape.is_cube() {
                let layers = if handle.shape.is_array() {
                    self.part(size, 2)
                } else {
                    self.constant(Type::INT, 1)
                };
                let parts = [self.swizzle(size, &[0, 1]), self.against(Op::Multiply, layers, 6)];
                size = self.assemble(texel.ty, &parts);
            }
            let size = self.reinterpret(size, Scalar::Uint);
            self.is_below(texel, size)
        });
        let sampled = sample.and_then(|sample| self.has_index(handle, loaded, sample));
        self.both(inside, sampled)
    }

    /// Applies an operation if its texel exists, and else gives zero.
    pub fn at_texel(
        &mut self,
        handle: Handle,
        (op, ty): (Op, Type),
        operands: &[Typed],
        level: Option<Typed>,
        sample: Option<Typed>,
    ) -> Typed {
        let (guard, values): (_, Vec<_>) = (
            self.has_texel(handle, [operands[0], operands[1]], level, sample),
            operands.iter().map(|operand| operand.value).collect_vec(),
        );
        self.guard(guard, ty, |lower| lower.raw(op, ty, &values).value)
    }
}
