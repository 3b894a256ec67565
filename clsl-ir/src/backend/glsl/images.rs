//! Operations on textures and storage images.

use super::Writer;
use super::types::numeric;
use crate::backend::text::{Expression, Operand, Printed, call, unsupported};
use crate::ir::Op;
use crate::types::{Scalar, Shape, Type, TypeKind};

impl Writer<'_> {
    /// Prints any sample, gather or fetch. The operands are in the IR's order.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn read_texture(&mut self, op: Op, operands: &[Operand]) -> Printed<Expression> {
        let TypeKind::Texture(texture) = operands[0].ty.kind() else {
            return Ok(call("texture", operands));
        };
        let mut texts: Vec<_> = operands.iter().map(|operand| operand.bare().to_owned()).collect();
        let (name, fixed) = match op {
            Op::Sample => ("texture", 2),
            Op::SampleBias | Op::SampleCompare => ("texture", 3),
            Op::SampleCompareBias => ("texture", 4),
            Op::SampleLevel => ("textureLod", 3),
            Op::SampleCompareLevel => ("textureLod", 4),
            Op::SampleGrad => ("textureGrad", 4),
            Op::SampleCompareGrad => ("textureGrad", 5),
            Op::Gather | Op::GatherCompare => ("textureGather", 3),
            _ => ("texelFetch", operands.len().min(3)),
        };
        let has_offset = operands.len() > fixed;
        // In GLSL, the offset comes before a bias or a component.
        if has_offset && matches!(op, Op::SampleBias | Op::SampleCompareBias | Op::Gather) {
            texts.swap(fixed - 1, fixed);
        }
        if texture.shadow && op != Op::GatherCompare {
            let shape = texture.shape;
            let is_in_core = match op {
                Op::SampleCompareLevel => {
                    !matches!(shape, Shape::TwoArray | Shape::Cube | Shape::CubeArray)
                }
                Op::SampleCompareBias => !matches!(shape, Shape::TwoArray | Shape::CubeArray),
                Op::SampleCompareGrad if shape == Shape::CubeArray => {
                    let message =
                        "GLSL cannot compare with an array of cubes by `:ddx` and `:ddy`".into();
                    return Err(unsupported(None, message, "give it a `:level`"));
                }
                _ => true,
            };
            self.extensions.extend((!is_in_core).then_some("GL_EXT_texture_shadow_lod"));
            if shape != Shape::CubeArray {
                let (depth, size) = (texts.remove(2), (shape.coordinates() + 1).max(3));
                let gap = if shape == Shape::One { "0.0, " } else { "" };
                texts[1] = format!(
                    "{}({}, {gap}{depth})",
                    numeric(Type::vector(Scalar::Float, size)),
                    texts[1]
                );
            }
        }
        Ok(Expression::tight(format!(
            "{name}{}({})",
            if has_offset { "Offset" } else { "" },
            texts.join(", ")
        )))
    }

    pub(super) fn image_store(operands: &[Operand]) -> String {
        let mut operands = operands.to_vec();
        // In GLSL, the sample index comes before the texel's value.
        if operands.len() == 4 {
            operands.swap(2, 3);
        }
        call("imageStore", &operands).text + ";"
    }
}
