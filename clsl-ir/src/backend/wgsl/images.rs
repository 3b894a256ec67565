//! Operations on textures and storage images. Their operands are names, which may be repeated.

use super::types::{numeric, sampler_of};
use super::{Writer, apply, call};
use crate::backend::Error;
use crate::backend::text::{Expression, Operand, Printed, unsupported};
use crate::ir::Op;
use crate::types::{SampleKind, Shape, Type, TypeKind};

fn shape(handle: &Operand) -> Shape {
    match handle.ty.pointee().kind() {
        TypeKind::Texture(texture) => texture.shape,
        TypeKind::Image(image) => image.shape,
        TypeKind::Void
        | TypeKind::Address
        | TypeKind::Scalar(_)
        | TypeKind::Vector(..)
        | TypeKind::Matrix { .. }
        | TypeKind::Cooperative(_)
        | TypeKind::Sampler { .. }
        | TypeKind::Scene
        | TypeKind::Array(_)
        | TypeKind::Struct(_)
        | TypeKind::Pointer(..) => Shape::Two,
    }
}

fn has_depths(handle: &Operand) -> bool {
    matches!(handle.ty.kind(), TypeKind::Texture(texture) if texture.shadow)
}

/// Widens a depth to a texel. WGSL reads a depth as one number, and the IR reads it as a vector.
fn as_texel(read: Expression) -> Expression {
    Expression::tight(format!("vec4f({}, 0, 0, 1)", read.text))
}

fn lacks(what: &str, help: &str) -> Error {
    unsupported(None, format!("WGSL has no built-in that {what}"), help)
}

/// The handle, a texel's position, and its layer if it has one.
fn texel(operands: &[Operand]) -> Vec<String> {
    let (handle, position) = (operands[0].bare().to_owned(), &operands[1]);
    match shape(&operands[0]).is_array() {
        true => vec![handle, format!("{position}.xy"), format!("{position}.z")],
        false => vec![handle, position.bare().to_owned()],
    }
}

pub fn size(ty: Type, operands: &[Operand]) -> Expression {
    let mut parts = vec![call("textureDimensions", operands).text];
    if shape(&operands[0]).is_array() {
        parts.push(call("textureNumLayers", &operands[..1]).text);
        parts = vec![apply("vec3u", &parts).text];
    }
    apply(&numeric(ty), &parts)
}

/// Prints a fetch or an image load. The position is followed by a level or a sample, and then an offset.
pub fn fetch(operands: &[Operand]) -> Expression {
    let mut arguments = texel(operands);
    arguments.extend(operands.get(2).map(|level| level.bare().to_owned()));
    if let Some(offset) = operands.get(3) {
        arguments[1] = match shape(&operands[0]).is_array() {
            true => format!("{} + {offset}", arguments[1]),
            false => format!("{} + {offset}", operands[1]),
        };
    }
    let read = apply("textureLoad", &arguments);
    if has_depths(&operands[0]) { as_texel(read) } else { read }
}

pub fn store(operands: &[Operand]) -> Expression {
    let mut arguments = texel(operands);
    arguments.push(operands[2].bare().to_owned());
    Expression::tight(apply("textureStore", &arguments).text + ";")
}

impl Writer<'_> {
    /// A texture and its sampler, as two arguments.
    pub(super) fn with_sampler(&self, texture: &Operand) -> String {
        let sampler = self.samplers.get(&texture.value).cloned();
        format!("{texture}, {}", sampler.unwrap_or_else(|| sampler_of(texture.bare())))
    }

    /// Prints any sample or gather. The operands are in the IR's order.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn sample(&mut self, op: Op, operands: &[Operand]) -> Printed<Expression> {
        let (handle, at, shape) = (&operands[0], &operands[1], shape(&operands[0]));
        let mut rest: Vec<_> =
            operands[2..].iter().map(|operand| operand.bare().to_owned()).collect();
        let is_integer = matches!(handle.ty.kind(), TypeKind::Texture(texture) if texture.kind != SampleKind::Float);
        if is_integer && op != Op::Gather {
            return Err(lacks("samples a texture of integers", "read its texels with `fetch`"));
        }
        if shape == Shape::One
            && !matches!((op, rest.len()), (Op::Sample, 0) | (Op::SampleLevel, 1))
        {
            let what = "samples a 1D texture with a bias, derivatives or an offset";
            return Err(lacks(what, "use a `:sampler2d` that is one texel high"));
        }
        let mut arguments = vec![self.with_sampler(handle)];
        let reads_depth = has_depths(handle) && op.compares() == Some(false);
        let name = match op {
            Op::SampleBias | Op::SampleGrad if reads_depth => {
                return Err(lacks(
                    "reads a depth with a bias or derivatives",
                    "give it a `:level`, or leave the keyword out",
                ));
            }
            // The sampler of a plain depth read takes the nearest level, and the lower level in a tie.
            Op::SampleLevel if reads_depth => {
                rest[0] = format!("i32(ceil({} - 0.5))", operands[2]);
                "textureSampleLevel"
            }
            Op::Gather if reads_depth => {
                rest.remove(0);
                "textureGather"
            }
            Op::Sample => "textureSample",
            Op::SampleBias => "textureSampleBias",
            Op::SampleLevel => "textureSampleLevel",
            Op::SampleGrad => "textureSampleGrad",
            Op::SampleCompare => "textureSampleCompare",
            Op::SampleCompareLevel if self.components(operands[3].value) == [0] => {
                rest.remove(1);
                "textureSampleCompareLevel"
            }
            Op::Gather => {
                arguments.insert(0, rest.remove(0));
                "textureGather"
            }
            Op::GatherCompare => "textureGatherCompare",
            _ => {
                return Err(lacks(
                    "compares depths with a bias, derivatives or a level other than 0",
                    "write `:level 0`, or leave the keyword out",
                ));
            }
        };
        match shape {
            Shape::TwoArray => {
                arguments.extend([format!("{at}.xy"), format!("i32(round({at}.z))")])
            }
            Shape::CubeArray => {
                arguments.extend([format!("{at}.xyz"), format!("i32(round({at}.w))")])
            }
            Shape::One
            | Shape::OneArray
            | Shape::Two
            | Shape::Three
            | Shape::Cube
            | Shape::Multisampled
            | Shape::MultisampledArray
            | Shape::Buffer => arguments.push(at.bare().to_owned()),
        }
        arguments.append(&mut rest);
        let read = apply(name, &arguments);
        Ok(if reads_depth && op != Op::Gather { as_texel(read) } else { read })
    }

    /// Prints an atomic on a texel. In wgpu these return nothing, so they work only where the result is unused.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn image_atomic(
        &mut self,
        op: Op,
        is_used: bool,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let ty = numeric(operands[3].ty);
        let name = match op {
            Op::ImageAtomicAdd | Op::ImageAtomicSubtract if !is_used => "Add",
            Op::ImageAtomicMin if !is_used => "Min",
            Op::ImageAtomicMax if !is_used => "Max",
            Op::ImageAtomicAnd if !is_used => "And",
            Op::ImageAtomicOr if !is_used => "Or",
            Op::ImageAtomicXor if !is_used => "Xor",
            _ => {
                return Err(lacks(
                    "gives what a texel held before an atomic, or exchanges it",
                    "keep the numbers in a storage buffer",
                ));
            }
        };
        let (mut arguments, value) = (texel(operands), &operands[3]);
        arguments.push(if op == Op::ImageAtomicSubtract {
            format!("{ty}() - {value}")
        } else {
            value.to_string()
        });
        Ok(apply(&format!("textureAtomic{name}"), &arguments))
    }
}

pub fn query_lod() -> Error {
    lacks(
        "tells the level that a texture would be sampled at",
        "work it out from `dfdx` and `dfdy` of the coordinates",
    )
}

pub fn interpolate_at() -> Error {
    lacks(
        "interpolates an input at a chosen place",
        "declare the input with `:sampling`, or step from it by `dfdx` and `dfdy`",
    )
}
