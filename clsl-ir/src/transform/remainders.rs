//! Writes out the remainders that a target lacks, or leaves undefined for negative operands.
//!
//! `Rem` has the sign of the dividend, and `Mod` that of the divisor. They agree on unsigned integers,
//! which every target has.

use crate::ir::rewrite::{Rewriter, rewrite};
use crate::ir::{Instruction, Module, Op, Value};
use crate::profile::Profile;
use crate::types::{Scalar, ScalarKind, Type};

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn expand(module: &mut Module, profile: &Profile) {
    let is_lacking = |instruction: &Instruction| {
        let is_mod = instruction.op == Op::Mod;
        (is_mod || instruction.op == Op::Rem)
            && match instruction.ty.scalar().map(Scalar::kind) {
                Some(ScalarKind::Signed) => is_mod || !profile.has_signed_rem,
                Some(ScalarKind::Float) if is_mod => !profile.has_float_mod,
                Some(ScalarKind::Float) => !profile.has_float_rem,
                Some(ScalarKind::Unsigned | ScalarKind::Bool) | None => false,
            }
    };
    for id in module.functions.ids() {
        if !module.functions[id].instructions.iter().any(is_lacking) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            if !is_lacking(old.instruction) {
                return rewriter.keep(old);
            }
            let (op, ty) = (old.instruction.op, old.instruction.ty);
            let [dividend, divisor] = [old.operands[0], old.operands[1]];
            let remainder = match op {
                Op::Mod if ty.is_of(ScalarKind::Signed) => {
                    signed_mod(rewriter, profile, ty, dividend, divisor)
                }
                _ => by_quotient(rewriter, op, ty, dividend, divisor),
            };
            rewriter.name_like(remainder, old)
        });
    }
}

/// Computes a remainder as the dividend minus the divisor times their whole quotient.
fn by_quotient(
    rewriter: &mut Rewriter,
    op: Op,
    ty: Type,
    dividend: Value,
    divisor: Value,
) -> Value {
    let mut quotient = rewriter.push(Op::Divide, ty, &[dividend, divisor]);
    if ty.is_of(ScalarKind::Float) {
        quotient =
            rewriter.push(if op == Op::Mod { Op::Floor } else { Op::Truncate }, ty, &[quotient]);
    }
    let product = rewriter.push(Op::Multiply, ty, &[quotient, divisor]);
    rewriter.push(Op::Subtract, ty, &[dividend, product])
}

/// Computes `Mod` of signed integers, by adding the divisor to a remainder that has the opposite sign.
fn signed_mod(
    rewriter: &mut Rewriter,
    profile: &Profile,
    ty: Type,
    dividend: Value,
    divisor: Value,
) -> Value {
    let constants = &mut rewriter.module.constants;
    let known = divisor.as_constant().and_then(|divisor| constants.integer(divisor));
    let positive = known.filter(|divisor| *divisor > 0).map(|divisor| divisor as u64);
    if let Some(power) = positive.filter(|bits| bits.is_power_of_two()) {
        let mask = Value::constant(constants.scalar(ty, power - 1));
        return rewriter.push(Op::LogAnd, ty, &[dividend, mask]);
    }
    let (zero, booleans) = (Value::constant(constants.zero(ty)), ty.with_scalar(Scalar::Bool));
    let remainder = match profile.has_signed_rem {
        true => rewriter.push(Op::Rem, ty, &[dividend, divisor]),
        false => by_quotient(rewriter, Op::Rem, ty, dividend, divisor),
    };
    let has_other_sign = if positive.is_some() {
        rewriter.push(Op::Less, booleans, &[remainder, zero])
    } else {
        let signs = rewriter.push(Op::LogXor, ty, &[remainder, divisor]);
        let signs_differ = rewriter.push(Op::Less, booleans, &[signs, zero]);
        let is_inexact = rewriter.push(Op::NotEqual, booleans, &[remainder, zero]);
        rewriter.push(Op::And, booleans, &[signs_differ, is_inexact])
    };
    let sum = rewriter.push(Op::Add, ty, &[remainder, divisor]);
    rewriter.push(Op::Select, ty, &[has_other_sign, sum, remainder])
}
