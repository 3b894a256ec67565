//! The types that the operations of textures and storage images take and give.

use super::signatures::Signature;
use crate::ir::{Module, Op, Value};
use crate::types::{Dimension, Scalar, Shape, Texture, Type, TypeKind};

fn ints(count: u32) -> Type {
    Type::vector(Scalar::Int, count)
}

fn floats(count: u32) -> Type {
    Type::vector(Scalar::Float, count)
}

/// The operands that follow the texture in an operation.
struct Rest<'a> {
    shape: Shape,
    operands: &'a [Value],
    types: &'a [Type],
}

impl Rest<'_> {
    /// Whether the operands have the types `expected`, optionally followed by an offset.
    fn is_with_offset(&self, expected: &[Type]) -> bool {
        match (self.types.strip_prefix(expected), self.operands.last()) {
            (Some([]), _) => true,
            (Some(&[ty]), Some(offset)) => {
                ty == ints(self.shape.axes())
                    && offset.as_constant().is_some()
                    && !self.shape.is_cube()
            }
            _ => false,
        }
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn of_texture(module: &Module, op: Op, operands: &[Value], types: &[Type]) -> Signature {
    let Some(TypeKind::Texture(texture)) = types.first().map(|ty| ty.kind()) else {
        return Err("a texture first");
    };
    let Texture { shape, shadow, apart, subpass, .. } = texture;
    if subpass || op == Op::SubpassLoad {
        let has_sample = types[1..] == [Type::INT][..shape.is_multisampled().into()];
        return match subpass && op == Op::SubpassLoad && has_sample {
            true => Ok(texture.texel()),
            false if op == Op::SubpassLoad => {
                Err("a subpass input, and an `:int` sample if it is multisampled")
            }
            false => Err("a texture that is no subpass input"),
        };
    }
    let rest = Rest { shape, operands: &operands[1..], types: &types[1..] };
    let (at, slope, position) =
        (floats(shape.coordinates()), floats(shape.axes()), ints(shape.texel_coordinates()));
    let (texel, float, int) = (texture.texel(), Type::FLOAT, Type::INT);
    let plain = |expected: &[Type]| {
        shape.has_levels() && (!apart || op == Op::Fetch) && rest.is_with_offset(expected)
    };
    let depths = |expected: &[Type]| shadow && !apart && rest.is_with_offset(expected);
    let gathers = shape.is_cube() || shape.dimension() == Dimension::Two;
    let (fits, result, rule) = match op {
        Op::TextureSize => (
            rest.types == &[int][..shape.has_levels().into()],
            ints(shape.size_components()),
            "a texture, and an `:int` level if it has levels",
        ),
        Op::TextureWithSampler => (
            apart
                && shape.has_levels()
                && (rest.types == [Type::sampler(shadow)] || rest.types == [Type::sampler(false)]),
            Texture { apart: false, ..texture }.ty(),
            "a texture with levels and no sampler, and a sampler, which compares only if it has depths",
        ),
        Op::TextureLevels => {
            (shape.has_levels() && rest.types.is_empty(), int, "a texture with levels")
        }
        Op::TextureSamples => {
            (shape.is_multisampled() && rest.types.is_empty(), int, "a multisampled texture")
        }
        Op::TextureQueryLod => (
            shape.has_levels() && !apart && rest.types == [slope],
            Type::VEC2,
            "a texture with levels and a `:float` for each axis",
        ),
        Op::Sample => (plain(&[at]), texel, "a texture, coordinates and perhaps a constant offset"),
        Op::SampleBias | Op::SampleLevel => (
            plain(&[at, float]),
            texel,
            "a texture, coordinates, a `:float` and perhaps a constant offset",
        ),
        Op::SampleGrad => (
            plain(&[at, slope, slope]),
            texel,
            "a texture, coordinates, two derivatives and perhaps a constant offset",
        ),
        Op::SampleCompare => (
            depths(&[at, float]),
            float,
            "a shadow texture, coordinates, a depth and perhaps a constant offset",
        ),
        Op::SampleCompareBias | Op::SampleCompareLevel => (
            depths(&[at, float, float]),
            float,
            "a shadow texture, coordinates, a depth, a `:float` and perhaps a constant offset",
        ),
        Op::SampleCompareGrad => (
            depths(&[at, float, slope, slope]),
            float,
            "a shadow texture, coordinates, a depth, two derivatives and perhaps a constant offset",
        ),
        Op::Gather => {
            let component = operands
                .get(2)
                .and_then(|component| module.constants.bits(component.as_constant()?));
            (
                gathers
                    && plain(&[at, int])
                    && component.is_some_and(|one| one < if shadow { 1 } else { 4 }),
                texel,
                "a 2D or cube texture, coordinates, a constant from 0 to 3 and perhaps a constant offset",
            )
        }
        Op::GatherCompare => (
            gathers && depths(&[at, float]),
            Type::VEC4,
            "a 2D or cube shadow texture, coordinates, a depth and perhaps a constant offset",
        ),
        Op::Fetch => (
            !shape.is_cube() && plain(&[position, int]),
            texel,
            "a texture that is no cube, a texel, a level and perhaps a constant offset",
        ),
        Op::FetchSample => (
            shape.is_multisampled() && rest.types == [position, int],
            texel,
            "a multisampled texture, a texel and a sample",
        ),
        _ => {
            (shape == Shape::Buffer && rest.types == [int], texel, "a buffer texture and an `:int`")
        }
    };
    if fits { Ok(result) } else { Err(rule) }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn of_image(op: Op, types: &[Type]) -> Signature {
    let Some(TypeKind::Image(image)) = types.first().map(|ty| ty.kind()) else {
        return Err("a storage image first");
    };
    let (shape, rest) = (image.shape, &types[1..]);
    let (position, texel) = (ints(shape.texel_coordinates()), image.texel());
    let is_with_sample = |expected: &[Type]| {
        rest.strip_prefix(expected) == Some(&[Type::INT][..shape.is_multisampled().into()])
    };
    let (fits, result, rule) = match op {
        Op::ImageSize => (rest.is_empty(), ints(shape.size_components()), "an image"),
        Op::ImageSamples => {
            (shape.is_multisampled() && rest.is_empty(), Type::INT, "a multisampled image")
        }
        Op::ImageLoad => (
            is_with_sample(&[position]),
            texel,
            "an image, a texel's `:int`s, and a sample if it is multisampled",
        ),
        _ => (
            is_with_sample(&[position, texel]),
            Type::VOID,
            "an image, a texel's `:int`s, its value, and a sample if it is multisampled",
        ),
    };
    if fits { Ok(result) } else { Err(rule) }
}

pub(super) fn of_atomic(op: Op, types: &[Type]) -> Signature {
    const RULE: &str = "a pointer to an image of one number that it takes, a texel's `:int`s, an `:int` \
                        sample, and the values of its namesake";
    let [pointer, position, Type::INT, ref values @ ..] = *types else { return Err(RULE) };
    let TypeKind::Image(image) = pointer.pointee().kind() else { return Err(RULE) };
    let ty = image.texel().component();
    let fits = pointer.space().is_some()
        && image.has_atomics()
        && ty.scalar().is_some_and(|scalar| op.is_atomic_of(scalar))
        && position == ints(image.shape.texel_coordinates())
        && values == &[ty; 2][..1 + usize::from(op == Op::ImageAtomicCompareExchange)];
    if fits { Ok(ty) } else { Err(RULE) }
}
