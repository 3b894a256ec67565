//! Operations across a subgroup.

use clsl_types::Feature;

use super::types::numeric;
use super::{Writer, apply, call};
use crate::backend::text::{Expression, Operand, Printed, combining_name, unsupported};
use crate::ir::{Op, Sweep, meaning};
use crate::types::{Scalar, ScalarKind, Type};

impl Writer<'_> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn subgroup(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        self.need(Feature::Subgroups);
        // The invocations that reach an operation together take part in it, even in non-uniform control flow.
        self.program.directives.insert("diagnostic(off, subgroup_uniformity)");
        let name = match op {
            // wgpu has no `subgroupElect`.
            Op::SubgroupElect => {
                return Ok(Expression::loose("subgroupExclusiveAdd(1u) == 0u".into()));
            }
            Op::SubgroupAll => return Ok(call("subgroupAll", operands)),
            Op::SubgroupAny => return Ok(call("subgroupAny", operands)),
            Op::SubgroupBallot => return Ok(call("subgroupBallot", operands)),
            Op::SubgroupFirst => return Ok(exchange("subgroupBroadcastFirst", ty, operands)),
            // WGSL's own broadcast takes only a constant.
            Op::SubgroupBroadcast | Op::SubgroupShuffle => {
                return Ok(exchange("subgroupShuffle", ty, operands));
            }
            Op::SubgroupShuffleXor => return Ok(exchange("subgroupShuffleXor", ty, operands)),
            Op::QuadBroadcast => return Ok(exchange("quadBroadcast", ty, operands)),
            Op::QuadSwap => {
                let name =
                    ["quadSwapX", "quadSwapY", "quadSwapDiagonal"][operands[1].value.index()];
                return Ok(exchange(name, ty, &operands[..1]));
            }
            Op::SubgroupBarrier | Op::SubgroupSharedBarrier => {
                let message =
                    "WGSL has no `subgroup-barrier` that orders shared variables and buffers";
                return Err(unsupported(None, message.into(), "write `(barrier)`"));
            }
            _ if operands.len() > 2 => {
                let message = "WGSL has no `subgroup-reduce` with `:cluster`";
                let help = "combine the values in steps, with `subgroup-shuffle-xor`";
                return Err(unsupported(None, message.into(), help));
            }
            _ => combining_name(op),
        };
        let (value, sweep) = (&operands[..1], Sweep::ALL[operands[1].value.index()]);
        match (sweep, op) {
            (Sweep::Reduce, _) => Ok(call(&format!("subgroup{name}"), value)),
            (Sweep::Inclusive, Op::SubgroupAdd | Op::SubgroupMultiply) => {
                Ok(call(&format!("subgroupInclusive{name}"), value))
            }
            (Sweep::Exclusive, Op::SubgroupAdd | Op::SubgroupMultiply) => {
                Ok(call(&format!("subgroupExclusive{name}"), value))
            }
            _ => self.scan(op, name, sweep, value),
        }
    }

    /// Emulates a scan with one reduction for each active invocation, since WGSL can scan only sums and products.
    fn scan(&mut self, op: Op, name: &str, sweep: Sweep, value: &[Operand]) -> Printed<Expression> {
        let ty = value[0].ty;
        let scalar = ty.scalar().unwrap_or(Scalar::Uint);
        let bits = meaning::identity(meaning::combined_by(op), scalar);
        let identity = match scalar.kind() {
            ScalarKind::Float => self.float_of_bits(Type::FLOAT, bits)?,
            ScalarKind::Signed | ScalarKind::Unsigned | ScalarKind::Bool => {
                scalar.integer(bits).to_string()
            }
        };
        let statements = format!(
            "let clsl_none = {}({identity});\nlet clsl_rank = subgroupExclusiveAdd(1u);\nlet clsl_count = subgroupAdd(1u);\nvar clsl_own = clsl_none;\n\
             for (var clsl_at = 0u; clsl_at < clsl_count; clsl_at++) {{\n    \
             clsl_own = select(clsl_own, subgroup{name}(select(clsl_none, clsl_a, clsl_rank {} clsl_at)), clsl_rank == clsl_at);\n}}\nreturn clsl_own;",
            numeric(ty),
            if sweep == Sweep::Inclusive { "<=" } else { "<" },
        );
        self.through("scan", ty, value, &statements)
    }
}

/// Exchanges a value between invocations. WGSL passes only numbers, so booleans are converted.
fn exchange(name: &str, ty: Type, operands: &[Operand]) -> Expression {
    if !ty.has(Scalar::Bool) {
        return call(name, operands);
    }
    let mut arguments: Vec<_> = operands.iter().map(|operand| operand.bare().to_owned()).collect();
    arguments[0] = call(&numeric(ty.with_scalar(Scalar::Uint)), &operands[..1]).text;
    apply(&numeric(ty), &[apply(name, &arguments).text])
}
