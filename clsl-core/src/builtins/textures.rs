//! The functions of textures and storage images.

use clsl_base::{Fault, known};
use clsl_ir::ir::{Op, stage_sets};
use clsl_ir::types::Texture;
use clsl_types::Access;

use super::intrinsic::Action::{self, With};
use super::intrinsic::Takes::{self, Floats};
use super::intrinsic::{Application, Caller, Gives, Parameter, Passing, Width};
use super::texture_parameters::*;
use super::{Advice, Row};
use crate::lower::{Lower, Typed};
use crate::types::{Type, TypeKind};

pub(super) const ROWS: &[Row] = &[
    Row::intrinsic("(sample texture coordinates [:level l | :bias b | :ddx x :ddy y] [:offset o] [:compare depth] [:sampler s])",
        "Samples a texture and returns a vector of four components, like GLSL's `texture`. For an array texture, the \
         last coordinate is the layer. Without `:level`, or `:ddx` and `:ddy`, the call is allowed only in a \
         fragment shader, in uniform control flow.\n\n\
         - `:level` chooses the level of detail, like `textureLod`.\n\
         - `:bias` is added to the level of detail that the GPU computes.\n\
         - `:ddx` and `:ddy` give the derivatives of the coordinates, like `textureGrad`.\n\
         - `:offset` moves the coordinates by a constant number of texels, from -8 to 7 on each axis.\n\
         - `:compare` gives the reference depth for a shadow texture. The result is then the fraction of the sampled \
         texels that pass the comparison.\n\
         - `:sampler` gives the sampler for a texture that has none of its own, such as a `:texture2d`. If a shadow \
         texture is sampled through a plain `:sampler` with no `:compare`, the result is its depth.\n\n\
         The signature is:",
        &[TEXTURE_WITH_LEVELS, COORDINATES, SAMPLE_LEVEL, BIAS, DDX, DDY, OFFSET, COMPARE, SAMPLER],
        Gives::Filtered, With(sample, &[Op::Sample, Op::SampleBias, Op::SampleCompare, Op::SampleCompareBias]))
        .advice(&IMPLICIT_LEVEL)
        .shown("(define-shader textured :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (sample picture uv :bias -1))"),
    Row::intrinsic("(fetch texture texel [:level l | :sample s] [:offset o])",
        "Reads one texel at integer coordinates, with no filtering, like GLSL's `texelFetch`. For a shadow texture, \
         it returns the depth. Outside the texture, it returns zero.",
        &[texture(&[SAMPLED, FETCHABLE]), TEXEL, LEVEL, SAMPLE, OFFSET],
        Gives::Filtered, With(fetch, &[]))
        .shown("(define-shader copied :fragment (&uniform (picture :sampler2d))\n  (fetch picture (truncate (swizzle (fragment-coord) :xy))))"),
    Row::intrinsic("(gather texture coordinates [:component c | :compare depth] [:offset o] [:sampler s])",
        "Returns one component from each of the four texels that linear filtering would blend, like GLSL's \
         `textureGather`. `:component` chooses the component, and is 0 by default. For a shadow texture, it returns \
         whether each texel passes the comparison. If a shadow texture is read through a plain `:sampler`, it \
         returns the four depths.",
        &[texture(&[SAMPLED, HAS_LEVELS, GATHERABLE]), COORDINATES, COMPONENT, COMPARE, OFFSET, SAMPLER],
        Gives::Texel, With(gather, &[]))
        .shown("(define-shader greens :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (gather picture uv :component 1))"),
    size("(texture-size texture [level])", "Returns the size of a storage image, or of a texture's mip level, like \
        GLSL's `textureSize`. `level` is 0 by default. The result has an `:int` for each axis, followed by the \
        number of layers if the texture is an array. If the texture has no such level, the size is zero.")
        .shown("(define-function texel-size ((picture :sampler2d))\n  (/ (float (texture-size picture))))"),
    Row::intrinsic("(texture-levels texture)",
        "Returns the number of mip levels of a texture, like GLSL's `textureQueryLevels`.",
        &[TEXTURE_WITH_LEVELS],
        Gives::Is(Type::INT), With(count, &[]))
        .shown("(define-function last-level ((picture :sampler2d))\n  (1- (texture-levels picture)))"),
    Row::intrinsic("(texture-samples texture)",
        "Returns the number of samples in each texel of a multisampled texture or image, like GLSL's \
         `textureSamples`.",
        &[texture(&[MULTISAMPLED])],
        Gives::Is(Type::INT), With(count, &[]))
        .shown("(define-function sample-weight ((picture :sampler2d-ms))\n  (/ (float (texture-samples picture))))"),
    Row::intrinsic("(texture-query-lod texture coordinates [:sampler s])",
        "Returns a `:vec2`, like GLSL's `textureQueryLod`. Its x is the mip level that `sample` would read, and its \
         y is the level of detail before clamping. The call is allowed only in a fragment shader, in uniform control \
         flow.",
        &[TEXTURE_WITH_LEVELS, Parameter::new("the coordinates", Floats(Width::Axes)), SAMPLER],
        Gives::Is(Type::VEC2), With(query_lod, &[Op::TextureQueryLod]))
        .shown("(define-shader levels :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (vec4 (texture-query-lod picture uv) 0 1))"),
    Row::intrinsic("(subpass-load input [sample])",
        "Reads a subpass input at the current fragment, and returns a vector of four components, like GLSL's \
         `subpassLoad`. For a multisampled input, `sample` must be the index of one of its samples.",
        &[Parameter::new("the input", Takes::Handle(&[SUBPASS_INPUT], None)), SUBPASS_SAMPLE],
        Gives::Texel, With(subpass_load, &[Op::SubpassLoad])).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader lit :fragment (&uniform (albedo :subpass-input :attachment 0))\n  (* 0.5 (subpass-load albedo)))"),
    Row::intrinsic("(image-load image texel [:sample s])",
        "Reads a texel of a storage image, and returns a vector of four components, like GLSL's `imageLoad`. Outside \
         the image, it returns zero. For a cube image, the third coordinate is the face plus 6 times the layer.",
        &[image(&[STORAGE], Access::Read), TEXEL, SAMPLE],
        Gives::Texel, With(image_load, &[Op::ImageLoad]))
        .shown("(define-shader peek (:compute :workgroup-size (1))\n    (&uniform (source :image2d :format :r32-float \
            :access :read)\n              (found :float :storage :read-write))\n  (setf found (x (image-load source \
            (ivec2 0)))))"),
    Row::intrinsic("(image-store image texel value [:sample s])",
        "Writes a vector of four components to a texel of a storage image, like GLSL's `imageStore`. Outside the \
         image, it does nothing.",
        &[image(&[STORAGE], Access::Write), TEXEL, Parameter::new("the texel's value", Takes::Texel), SAMPLE],
        Gives::Nothing, With(image_store, &[]))
        .shown("(define-shader clear (:compute :workgroup-size (8 8))\n    (&uniform (target :image2d :format \
            :rgba8-unorm :access :write))\n  (image-store target (swizzle (global-invocation-id) :xy) (vec4 0 0 0 1)))"),
    Row::intrinsic("(image-texel image texel [:sample s])",
        "Names a texel of a storage image as the place of an atomic operation, and can be used nowhere else. \
         `(atomic-incf (image-texel ...))` is GLSL's `imageAtomicAdd`. The image's format must be `:r32-uint`, \
         `:r32-sint`, `:r64-uint`, `:r64-sint` or `:r32-float`. Outside the image, the atomic changes nothing and \
         returns 0.",
        &[image(&[STORAGE, HAS_ATOMICS], Access::ReadWrite), TEXEL, SAMPLE],
        Gives::Channel, Action::TexelPlace)
        .shown("(define-shader heat (:compute :workgroup-size (8 8))\n    (&uniform (counts :uimage2d :format :r32-uint))\n  (atomic-incf (image-texel counts (swizzle (workgroup-id) :xy))))"),
];

/// The row of a function that gives the size of a texture or an image.
pub(super) const fn size(usage: &'static str, documentation: &'static str) -> Row {
    const PARAMETERS: &[Parameter] =
        &[texture(&[]), LEVEL.passed(Passing::OptionalOrKey(known::KEY_LEVEL))];
    Row::intrinsic(usage, documentation, PARAMETERS, Gives::Size, With(measure, &[]))
}

const IMPLICIT_LEVEL: Advice = Advice {
    wrong_stage: Some((" with no level", "say which level to read, as in `:level 0`")),
    divergent: Some((
        "some fragments of a quad may not reach this `sample`, whose level of detail needs all four",
        "move it before the branch, or give it `:level`, or `:ddx` and `:ddy`",
    )),
};

/// The loaded texture, joined with the call's sampler if it has none of its own.
fn with_sampler(lower: &mut Lower, call: &Application) -> Typed {
    let texture = lower.unary(Op::Load, call.handle.pointer);
    let (TypeKind::Texture(apart), Some(sampler)) =
        (texture.ty.kind(), call.key(known::KEY_SAMPLER))
    else {
        return texture;
    };
    let sampler = lower.unary(Op::Load, sampler);
    let joined = Type::plain(Texture { apart: false, ..apart }.ty());
    lower.op(Op::TextureWithSampler, joined, [texture, sampler])
}

fn sample(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let [_, coordinates, level, bias, ddx, ddy, offset, compare, ..] = call.values;
    let [plain, comparing] = match (level, bias, ddx, ddy) {
        (None, None, None, None) => [Op::Sample, Op::SampleCompare],
        (Some(_), None, None, None) => [Op::SampleLevel, Op::SampleCompareLevel],
        (None, Some(_), None, None) => [Op::SampleBias, Op::SampleCompareBias],
        (None, None, Some(_), Some(_)) => [Op::SampleGrad, Op::SampleCompareGrad],
        _ => {
            let fault =
                caller.lower().fault(call.form, "`sample` chooses its level in one way only");
            return Err(fault.help("give `:level`, or `:bias`, or both `:ddx` and `:ddy`"));
        }
    };
    let texture = Some(with_sampler(caller.lower(), call));
    let operands = given(&[texture, coordinates, compare, level, bias, ddx, ddy, offset]);
    if compare.is_some() {
        return Ok(caller.finish(call, comparing, &operands));
    }
    let texel =
        caller.finish(&Application { result: call.handle.texel, ..*call }, plain, &operands);
    Ok(color_or_depth(caller.lower(), call, texel))
}

/// The result of a call that has read `texel`: its first component for a shadow texture, and otherwise all of it.
fn color_or_depth(lower: &mut Lower, call: &Application, texel: Typed) -> Typed {
    if call.handle.is_shadow { lower.component(texel, 0) } else { texel }
}

fn subpass_load(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let input = caller.lower().unary(Op::Load, call.handle.pointer);
    Ok(caller.finish(call, Op::SubpassLoad, &given(&[Some(input), call.values[1]])))
}

fn gather(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let texture = with_sampler(lower, call);
    let (op, selector) = match call.key(known::KEY_COMPARE) {
        Some(depth) => (Op::GatherCompare, depth),
        None => {
            (Op::Gather, call.key(known::KEY_COMPONENT).unwrap_or_else(|| lower.zero(Type::INT)))
        }
    };
    let operands =
        given(&[Some(texture), call.values[1], Some(selector), call.key(known::KEY_OFFSET)]);
    Ok(caller.finish(call, op, &operands))
}

fn query_lod(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let texture = with_sampler(caller.lower(), call);
    Ok(caller.finish(call, Op::TextureQueryLod, &[texture, call.value(1)]))
}

fn fetch(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let mut texel = call.value(1);
    // The offset is added here, so that the guard tests the texel that is read.
    if let Some(mut offset) = call.key(known::KEY_OFFSET) {
        if call.handle.shape.is_array() {
            let parts = [offset, lower.zero(Type::INT)];
            offset = lower.assemble(texel.ty, &parts);
        }
        texel = lower.binary(Op::Add, texel, offset);
    }
    let (level, sample) = (level_or_first(lower, call), call.key(known::KEY_SAMPLE));
    let op = match (level, sample) {
        (Some(_), _) => Op::Fetch,
        (None, Some(_)) => Op::FetchSample,
        (None, None) => Op::FetchBuffer,
    };
    let texture = lower.unary(Op::Load, call.handle.pointer);
    let operands = given(&[Some(texture), Some(texel), level, sample]);
    let texel = lower.at_texel(call.handle, (op, call.handle.texel), &operands, level, sample);
    Ok(color_or_depth(lower, call, texel))
}

fn measure(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let level = level_or_first(lower, call);
    let loaded = lower.unary(Op::Load, call.handle.pointer);
    Ok(lower.guarded_size(call.handle, loaded, level))
}

fn count(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let loaded = lower.unary(Op::Load, call.handle.pointer);
    Ok(lower.levels_or_samples(call.handle, loaded))
}

fn image_load(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let sample = call.key(known::KEY_SAMPLE);
    let image = lower.unary(Op::Load, call.handle.pointer);
    let operands = given(&[Some(image), call.values[1], sample]);
    Ok(lower.at_texel(call.handle, (Op::ImageLoad, call.result), &operands, None, sample))
}

fn image_store(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let sample = call.key(known::KEY_SAMPLE);
    let image = lower.unary(Op::Load, call.handle.pointer);
    let value = lower.saturate_texel(image.ty, call.value(2));
    let operands = given(&[Some(image), call.values[1], Some(value), sample]);
    Ok(lower.at_texel(call.handle, (Op::ImageStore, call.result), &operands, None, sample))
}

/// The call's level argument, or level 0 by default. It is `None` for a texture that has no levels.
fn level_or_first(lower: &mut Lower, call: &Application) -> Option<Typed> {
    match call.key(known::KEY_LEVEL) {
        None if call.handle.has_levels() => Some(lower.zero(Type::INT)),
        level => level,
    }
}

/// The operands that are present, in order.
fn given(operands: &[Option<Typed>]) -> Vec<Typed> {
    let mut present = Vec::with_capacity(operands.len());
    for operand in operands {
        present.extend(*operand);
    }
    present
}
