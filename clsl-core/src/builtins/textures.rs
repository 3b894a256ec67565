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
        "The texture's colour through its sampler, a vector of four. An array's layer is the last coordinate. With no \
         `:level` or derivatives it belongs to fragment shaders, in uniform control flow. `:offset` is a constant, from \
         -8 to 7 texels on each axis. A shadow texture takes `:compare`, and gives the share of its texels that pass. A \
         texture with no sampler of its own, such as a `:texture2d`, takes `:sampler`. Through a plain `:sampler`, and \
        with no `:compare`, a shadow texture gives its depth.",
        &[TEXTURE_WITH_LEVELS, COORDINATES, SAMPLE_LEVEL, BIAS, DDX, DDY, OFFSET, COMPARE, SAMPLER],
        Gives::Filtered, With(sample, &[Op::Sample, Op::SampleBias, Op::SampleCompare, Op::SampleCompareBias]))
        .advice(&IMPLICIT_LEVEL)
        .shown("(define-shader textured :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (sample picture uv :bias -1))"),
    Row::intrinsic("(fetch texture texel [:level l | :sample s] [:offset o])",
        "One texel as it is, at integer coordinates; of a shadow texture, its depth. Outside the texture it gives zero.",
        &[texture(&[SAMPLED, FETCHABLE]), TEXEL, LEVEL, SAMPLE, OFFSET],
        Gives::Filtered, With(fetch, &[]))
        .shown("(define-shader copied :fragment (&uniform (picture :sampler2d))\n  (fetch picture (truncate (swizzle (fragment-coord) :xy))))"),
    Row::intrinsic("(gather texture coordinates [:component c | :compare depth] [:offset o] [:sampler s])",
        "One component, the first by default, of each of the four texels that a linear filter would blend. Of a shadow \
        texture it gives whether each passes, or through a plain `:sampler` their depths.",
        &[texture(&[SAMPLED, HAS_LEVELS, GATHERABLE]), COORDINATES, COMPONENT, COMPARE, OFFSET, SAMPLER],
        Gives::Texel, With(gather, &[]))
        .shown("(define-shader greens :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (gather picture uv :component 1))"),
    size("(texture-size texture [level])", "The size of a level, the first by default, or of a storage image: an `:int` \
        for each axis, then an array's layers. A level that the texture lacks has the size zero.")
        .shown("(define-function texel-size ((picture :sampler2d))\n  (/ (float (texture-size picture))))"),
    Row::intrinsic("(texture-levels texture)",
        "How many mip levels it has, an `:int`.",
        &[TEXTURE_WITH_LEVELS],
        Gives::Is(Type::INT), With(count, &[]))
        .shown("(define-function last-level ((picture :sampler2d))\n  (1- (texture-levels picture)))"),
    Row::intrinsic("(texture-samples texture)",
        "How many samples each texel of a multisampled texture or image has, an `:int`.",
        &[texture(&[MULTISAMPLED])],
        Gives::Is(Type::INT), With(count, &[]))
        .shown("(define-function sample-weight ((picture :sampler2d-ms))\n  (/ (float (texture-samples picture))))"),
    Row::intrinsic("(texture-query-lod texture coordinates [:sampler s])",
        "A `:vec2` of the level that `sample` would read, and the level of detail before it is clamped. It belongs to fragment shaders, in uniform control flow.",
        &[TEXTURE_WITH_LEVELS, Parameter::new("the coordinates", Floats(Width::Axes)), SAMPLER],
        Gives::Is(Type::VEC2), With(query_lod, &[Op::TextureQueryLod]))
        .shown("(define-shader levels :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (vec4 (texture-query-lod picture uv) 0 1))"),
    Row::intrinsic("(subpass-load input [sample])",
        "The fragment's own texel of a subpass input, a vector of four. A multisampled one takes the number of a sample that it has.",
        &[Parameter::new("the input", Takes::Handle(&[SUBPASS_INPUT], None)), SUBPASS_SAMPLE],
        Gives::Texel, With(subpass_load, &[Op::SubpassLoad])).only_in(stage_sets::FRAGMENT)
        .shown("(define-shader lit :fragment (&uniform (albedo :subpass-input :attachment 0))\n  (* 0.5 (subpass-load albedo)))"),
    Row::intrinsic("(image-load image texel [:sample s])",
        "A texel of a storage image, a vector of four. Outside the image it gives zero. A cube's third coordinate is its face, plus 6 times its layer.",
        &[image(&[STORAGE], Access::Read), TEXEL, SAMPLE],
        Gives::Texel, With(image_load, &[Op::ImageLoad]))
        .shown("(define-shader peek (:compute :workgroup-size (1))\n    (&uniform (source :image2d :format :r32-float \
            :access :read)\n              (found :float :storage :read-write))\n  (setf found (x (image-load source \
            (ivec2 0)))))"),
    Row::intrinsic("(image-store image texel value [:sample s])",
        "Writes a vector of four to a texel of a storage image. Outside the image it does nothing.",
        &[image(&[STORAGE], Access::Write), TEXEL, Parameter::new("the texel's value", Takes::Texel), SAMPLE],
        Gives::Nothing, With(image_store, &[]))
        .shown("(define-shader clear (:compute :workgroup-size (8 8))\n    (&uniform (target :image2d :format \
            :rgba8-unorm :access :write))\n  (image-store target (swizzle (global-invocation-id) :xy) (vec4 0 0 0 1)))"),
    Row::intrinsic("(image-texel image texel [:sample s])",
        "The place, for an atomic only, of a texel of an `:r32-uint`, `:r32-sint`, `:r64-uint`, `:r64-sint` or `:r32-float` image. Outside the image the atomic changes nothing and gives 0.",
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

/// What a call gives of the texel that it has read.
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

/// The level that the call gives, or else the first. A texture with no levels has neither.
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
