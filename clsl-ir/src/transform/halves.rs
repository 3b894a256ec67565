//! Rounds floats to halves in code, where a target may round them either way.
//!
//! The float is first made one that a half holds exactly, so the target's own conversion has no choice.
//! A subgroup exchanges halves as floats, since wgpu does not enable the feature for anything narrower.

use crate::analysis::numbers::is_exchanged;
use crate::ir::rewrite::{Old, Rewriter, rewrite};
use crate::ir::{Instruction, Module, Op, Value};
use crate::types::Scalar;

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

/// A subgroup's operation on floats in place of its first operand's halves.
fn in_floats(rewriter: &mut Rewriter, old: Old) -> Value {
    let mut operands = old.operands.to_vec();
    operands[0] = rewriter.cast(Op::Convert, operands[0], Scalar::Float);
    rewriter.push(old.instruction.op, old.instruction.ty.with_scalar(Scalar::Float), &operands)
}

/// The `:float` values of the halves that are nearest a scalar or a vector of floats.
pub(super) fn nearest_half(rewriter: &mut Rewriter, float: Value) -> Value {
    /// How many more bits a float has after its point.
    const EXTRA_BITS: u64 = 13;
    const LEAST_NORMAL: f32 = 1.0 / (1 << 14) as f32;
    const LEAST: f32 = 1.0 / (1 << 24) as f32;
    let bits_of = |float: f32| u64::from(float.to_bits());

    let bits = rewriter.cast(Op::Bitcast, float, Scalar::Uint);
    let (ty, magnitude) =
        (rewriter.type_of(bits), rewriter.against(Op::LogAnd, bits, i32::MAX as u64));

    // Adding just under half of the last kept bit, and that bit itself, takes a tie to the even side.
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
