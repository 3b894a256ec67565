//! Rounds floats to halves in code, where a target may round them either way.
//!
//! The float is first rounded to a value that a half holds exactly, so the target's own conversion is exact. Subgroup
//! operations exchange halves as floats, since wgpu does not enable the feature for narrower types.
//!
//! NVIDIA's Vulkan driver drops a conversion to a half whose result is widened again, so that case is
//! rounded in code too.

use crate::analysis::numbers::is_exchanged;
use crate::ir::rewrite::{Old, Rewriter, rewrite};
use crate::ir::{Function, Instruction, Module, Op, Value};
use crate::types::{Scalar, Space};

pub(super) fn round_in_code(module: &mut Module) {
    let is_changed = |one: &Instruction| {
        one.ty.has(Scalar::Half) && (one.op == Op::Convert || is_exchanged(one))
    };
    for id in module.functions.ids() {
        if !module.functions[id].instructions.iter().any(is_changed) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            if !is_changed(old.instruction) {
                return rewriter.keep(old);
            }
            let float = if old.instruction.op == Op::Convert {
                old.operands[0]
            } else {
                in_floats(rewriter, old)
            };
            let exact = nearest_half(rewriter, float);
            let half = rewriter.cast(Op::Convert, exact, Scalar::Half);
            rewriter.name_like(half, old)
        });
    }
}

/// Rounds in code each float whose half may be widened again.
pub(super) fn keep_roundings(module: &mut Module) {
    for id in module.functions.ids() {
        let is_exposed = exposed_roundings(module, &module.functions[id]);
        if !is_exposed.contains(&true) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            if !is_exposed[old.index] {
                return rewriter.keep(old);
            }
            let exact = nearest_half(rewriter, old.operands[0]);
            rewriter.keep(Old { operands: &[exact], ..old })
        });
    }
}

/// For each instruction, whether it converts floats to halves that have a use other than arithmetic or
/// a write to memory.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn exposed_roundings(module: &Module, function: &Function) -> Vec<bool> {
    let mut is_exposed = vec![false; function.instructions.len()];
    let first_type = |one: &Instruction| module.type_of(function, function.operands(one)[0]);
    for user in &function.instructions {
        let is_final = match user.op {
            Op::Store => {
                !matches!(first_type(user).space(), Some(Space::Function | Space::Private))
            }
            op => {
                matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Fma | Op::Dot)
            }
        };
        for at in function.operands(user).iter().filter_map(|operand| operand.as_instruction()) {
            let given = &function.instructions[at];
            is_exposed[at] |= !is_final
                && given.op == Op::Convert
                && given.ty.has(Scalar::Half)
                && first_type(given).has(Scalar::Float);
        }
    }
    is_exposed
}

/// Emits the subgroup operation `old` with its first operand converted from halves to floats.
fn in_floats(rewriter: &mut Rewriter, old: Old) -> Value {
    let mut operands = old.operands.to_vec();
    operands[0] = rewriter.cast(Op::Convert, operands[0], Scalar::Float);
    rewriter.push(old.instruction.op, old.instruction.ty.with_scalar(Scalar::Float), &operands)
}

/// Rounds a scalar or a vector of floats to the nearest halves, and keeps the result as `:float` values.
pub(super) fn nearest_half(rewriter: &mut Rewriter, float: Value) -> Value {
    /// How many more fraction bits a float has than a half.
    const EXTRA_BITS: u64 = 13;
    const LEAST_NORMAL: f32 = 1.0 / (1 << 14) as f32;
    const LEAST: f32 = 1.0 / (1 << 24) as f32;
    let bits_of = |float: f32| u64::from(float.to_bits());

    let bits = rewriter.cast(Op::Bitcast, float, Scalar::Uint);
    let (ty, magnitude) =
        (rewriter.type_of(bits), rewriter.against(Op::LogAnd, bits, i32::MAX as u64));

    // Adding just under half of the last kept bit, plus that bit itself, rounds a tie to even.
    let kept = rewriter.against(Op::ShiftRight, magnitude, EXTRA_BITS);
    let is_odd = rewriter.against(Op::LogAnd, kept, 1);
    let bias = rewriter.against(Op::Add, is_odd, (1 << (EXTRA_BITS - 1)) - 1);
    let biased = rewriter.push(Op::Add, ty, &[magnitude, bias]);
    let normal = rewriter.against(Op::LogAnd, biased, (u32::MAX << EXTRA_BITS).into());

    // A subnormal half is a whole multiple of the least one.
    let limited = rewriter.against(Op::Min, magnitude, bits_of(LEAST_NORMAL));
    let limited = rewriter.cast(Op::Bitcast, limited, Scalar::Float);
    let multiple = rewriter.against(Op::Multiply, limited, bits_of(1.0 / LEAST));
    let whole = rewriter.push(Op::Round, ty.with_scalar(Scalar::Float), &[multiple]);
    let subnormal = rewriter.against(Op::Multiply, whole, bits_of(LEAST));
    let subnormal = rewriter.cast(Op::Bitcast, subnormal, Scalar::Uint);

    // A NaN's bits are above an infinity's, so it stays as it is.
    let special = rewriter.against(Op::Max, magnitude, bits_of(f32::INFINITY));
    let is_small = rewriter.against(Op::Less, magnitude, bits_of(LEAST_NORMAL));
    let is_finite = rewriter.against(Op::Less, magnitude, bits_of(65520.0));
    let finite = rewriter.push(Op::Select, ty, &[is_small, subnormal, normal]);
    let rounded = rewriter.push(Op::Select, ty, &[is_finite, finite, special]);
    let sign = rewriter.against(Op::LogAnd, bits, 1 << 31);
    let signed = rewriter.push(Op::LogIor, ty, &[rounded, sign]);
    rewriter.cast(Op::Bitcast, signed, Scalar::Float)
}
