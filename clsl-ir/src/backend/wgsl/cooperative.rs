//! Cooperative matrices, by wgpu's own extension of WGSL.

use clsl_types::Feature;

use super::{Writer, apply, call};
use crate::backend::text::{Expression, Operand, Printed, unsupported};
use crate::ir::{Function, Instruction, Module, Op};
use crate::types::{Cooperative, CooperativeUse, Keywords, Order, Scalar, Type};

/// Refuses what wgpu cannot do with a cooperative matrix.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn check(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
) -> Printed<()> {
    let operand = |at: usize| module.type_of(function, function.operands(instruction)[at]);
    let ty = if instruction.op == Op::CooperativeStore { operand(1) } else { instruction.ty };
    let Some(matrix) = ty.as_cooperative() else { return Ok(()) };
    check_type(matrix)?;
    let (what, help) = match instruction.op {
        Op::CooperativeLoad | Op::CooperativeStore if !operand(0).pointee().has(matrix.scalar) => (
            "tile in an array of other numbers than its own",
            "give the array the matrix's type of element",
        ),
        Op::Multiply | Op::Divide | Op::Splat | Op::Convert => (
            "arithmetic but sums, differences and multiples",
            "store the matrix in a shared variable, and compute with its elements there",
        ),
        _ => return Ok(()),
    };
    Err(unsupported(None, format!("WGSL's cooperative matrices have no {what}"), help))
}

fn check_type(matrix: Cooperative) -> Printed<()> {
    if matches!(matrix.scalar, Scalar::Half | Scalar::Float)
        && matches!((matrix.rows, matrix.columns), (8, 8) | (16, 16))
    {
        return Ok(());
    }
    let message = format!("WGSL's cooperative matrices have no type `{matrix:?}`");
    Err(unsupported(None, message, "use halves or floats, in 8 by 8 or 16 by 16"))
}

impl Writer<'_> {
    pub(super) fn cooperative_type(&mut self, matrix: Cooperative) -> Printed {
        check_type(matrix)?;
        self.need(Feature::CooperativeMatrices);
        self.program.directives.insert("enable wgpu_cooperative_matrix");
        // wgpu treats every variable as non-uniform, and reports that under this rule. clsl has already checked that
        // the operands are uniform in the subgroup.
        self.program.directives.insert("diagnostic(off, derivative_uniformity)");
        let role = match matrix.usage {
            CooperativeUse::A => 'A',
            CooperativeUse::B => 'B',
            CooperativeUse::Accumulator => 'C',
        };
        let element = self.ty(Type::of(matrix.scalar))?;
        Ok(format!("coop_mat{0}x{0}<{element}, {role}>", matrix.rows))
    }

    /// Prints an operation that is specific to cooperative matrices. Returns `None` for other operations.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn cooperative(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Option<Expression>> {
        let suffix = || match Order::ALL[operands[operands.len() - 1].value.index()] {
            Order::Row => "T",
            Order::Column => "",
        };
        if matches!(op, Op::CooperativeLoad | Op::CooperativeStore)
            && self.places.contains_key(operands[0].bare())
        {
            let message =
                "WGSL's cooperative matrices have no tile in an array that atomics change";
            return Err(unsupported(None, message.into(), "keep the tile in an array of its own"));
        }
        Ok(Some(match op {
            Op::CooperativeLoad => {
                let name = format!("coopLoad{}<{}>", suffix(), self.ty(ty)?);
                apply(&name, &[&format!("&{}", operands[0]), operands[1].bare()])
            }
            Op::CooperativeStore => {
                let arguments =
                    [operands[1].bare(), &format!("&{}", operands[0]), operands[2].bare()];
                Expression::tight(apply(&format!("coopStore{}", suffix()), &arguments).text + ";")
            }
            Op::CooperativeMultiplyAdd => call("coopMultiplyAdd", operands),
            Op::Negate if ty.is_cooperative() => {
                let element = self.ty(ty.number().map_or(Type::FLOAT, Type::of))?;
                Expression::loose(format!("{} * {element}(-1)", operands[0]))
            }
            _ => return Ok(None),
        }))
    }
}
