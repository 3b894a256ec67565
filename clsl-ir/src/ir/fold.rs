//! Constant folding, for the operations whose result is the same on every GPU.
//!
//! Float arithmetic is not folded, and neither is anything that the IR leaves undefined.

use clsl_base::{CollectVec, Id};

use super::meaning::{self, Scalars};
use super::{Constant, Module, Op, Value};
use crate::types::{Scalar, Type};

/// The result of an operation, if no instruction is needed to get it.
pub fn fold(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let Some(first) = operands.first()?.as_constant() else {
        return match *operands {
            [value, other] => identity(module, op, value, other.as_constant()?),
            _ => None,
        };
    };
    let Module { constants, types, .. } = module;
    let folded = match (op, operands) {
        (Op::Select, &[_, yes, no]) if constants[first].ty == Type::BOOL => {
            return Some(if constants.bits(first)? != 0 { yes } else { no });
        }
        (Op::Select, &[_, yes, no]) => {
            let sides = [no.as_constant()?, yes.as_constant()?];
            let part = |(index, test): (usize, &Id<Constant>)| {
                let side = sides[usize::from(constants.bits(*test)? != 0)];
                constants.parts(side).get(index).copied()
            };
            let parts = constants.parts(first).iter().enumerate().map(part);
            constants.composite(ty, &parts.collect::<Option<Vec<_>>>()?)
        }
        (Op::And | Op::Or, &[_, other]) if other.as_constant().is_none() => {
            return identity(module, op, other, first);
        }
        (Op::Splat, _) if !ty.is_cooperative() => constants.splat(ty, first),
        (Op::Extract, [_, path @ ..]) => {
            path.iter().try_fold(first, |id, at| constants.part(id, at.index() as u32, types))?
        }
        (Op::Swizzle, [_, components @ ..]) => {
            let part = |at: &Value| constants.parts(first).get(at.index()).copied();
            let parts = components.iter().map(part).collect::<Option<Vec<_>>>()?;
            constants.composite(ty, &parts)
        }
        (Op::Construct, _) if operands.iter().all(|operand| operand.as_constant().is_some()) => {
            let ids = operands.iter().filter_map(|operand| operand.as_constant());
            if !ty.is_vector() {
                return Some(Value::constant(constants.composite(ty, &ids.collect_vec())));
            }
            let (mut parts, mut count) = ([first; 4], 0);
            for id in ids {
                let inner = constants.parts(id);
                for &part in if inner.is_empty() { std::slice::from_ref(&id) } else { inner } {
                    *parts.get_mut(count)? = part;
                    count += 1;
                }
            }
            constants.composite(ty, &parts[..count])
        }
        (Op::All | Op::Any, _) => {
            let mut bits = constants.parts(first).iter().map(|&id| constants.bits(id) == Some(1));
            let result = if op == Op::All { bits.all(|bit| bit) } else { bits.any(|bit| bit) };
            constants.scalar(ty, result.into())
        }
        (_, [_]) => componentwise(module, op, ty, first, first)?,
        (_, [_, second]) => componentwise(module, op, ty, first, second.as_constant()?)?,
        _ => return None,
    };
    Some(Value::constant(folded))
}

/// Simplifies `value op constant`, if its result is always one of the two operands.
fn identity(module: &Module, op: Op, value: Value, constant: Id<Constant>) -> Option<Value> {
    match (op, module.constants.integer(constant)?) {
        (Op::And, 1) | (Op::Or, 0) | (Op::Multiply | Op::Divide, 1) => Some(value),
        (Op::Add | Op::Subtract | Op::LogIor | Op::ShiftLeft | Op::ShiftRight, 0) => Some(value),
        (Op::And, 0) | (Op::Or, 1) => Some(Value::constant(constant)),
        _ => None,
    }
}

/// Folds an operation component by component. For a unary operation, `a` and `b` are the same constant.
fn componentwise(
    module: &mut Module,
    op: Op,
    ty: Type,
    a: Id<Constant>,
    b: Id<Constant>,
) -> Option<Id<Constant>> {
    let constants = &mut module.constants;
    let from = constants[a].ty;
    if from.columns() != 1 || from.rows() != ty.rows() || constants[b].ty != from {
        return None;
    }
    let mut parts = [a; 4];
    for (index, part) in parts.iter_mut().enumerate().take(ty.rows() as usize) {
        let bits = |id| constants.bits(constants.parts(id).get(index).copied().unwrap_or(id));
        let result = scalar(op, from.scalar()?, ty.scalar()?, bits(a)?, bits(b)?)?;
        *part = constants.scalar(ty.component(), result);
    }
    Some(if ty.is_scalar() {
        parts[0]
    } else {
        constants.composite(ty, &parts[..ty.rows() as usize])
    })
}

/// One component of a result, if every GPU gives the same.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn scalar(op: Op, from: Scalar, to: Scalar, a: u64, b: u64) -> Option<u64> {
    if op == Op::Bitcast {
        return Some(a);
    }
    // GPUs round float arithmetic in different ways, so only negations and conversions are folded.
    if from.is_float() && op != Op::Negate && !(op == Op::Convert && to.is_float()) {
        return None;
    }
    let result = meaning::of(op, from)?(Scalars { from, to }, a, b, 0).ok()?;
    let is_exact = match op {
        Op::Convert if from.is_float() => !from.float(a).is_nan(),
        Op::Convert if to.is_float() => to.float(result) as i128 == from.integer(a),
        _ => true,
    };
    is_exact.then_some(result)
}
