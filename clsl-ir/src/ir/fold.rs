//! Works out the operations whose result is the same on every GPU.
//!
//! Float arithmetic is not among them, nor is anything that the IR leaves undefined.

use clsl_base::Id;

use super::{Constant, Module, Op, Value};
use crate::types::{Scalar, Type};

/// The result of an operation, if no instruction is needed to get it.
pub(super) fn fold(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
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
        (Op::Splat, _) => constants.splat(ty, first),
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
                return Some(Value::constant(constants.composite(ty, &ids.collect::<Vec<_>>())));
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

/// `value op constant`, where that is one of the two.
fn identity(module: &Module, op: Op, value: Value, constant: Id<Constant>) -> Option<Value> {
    let ty = module.constants[constant].ty;
    if !matches!(ty, Type::BOOL | Type::INT | Type::UINT) {
        return None;
    }
    match (op, module.constants.bits(constant)?) {
        (Op::And, 1) | (Op::Or, 0) | (Op::Multiply | Op::Divide, 1) => Some(value),
        (Op::Add | Op::Subtract | Op::LogIor | Op::ShiftLeft | Op::ShiftRight, 0) => Some(value),
        (Op::And, 0) | (Op::Or, 1) => Some(Value::constant(constant)),
        _ => None,
    }
}

/// An operation of one operand has it twice.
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

fn scalar(op: Op, from: Scalar, to: Scalar, a: u64, b: u64) -> Option<u64> {
    match (from, op) {
        (_, Op::Bitcast) => Some(a),
        (Scalar::Bool, Op::And) => Some(a & b),
        (Scalar::Bool, Op::Or) => Some(a | b),
        (Scalar::Bool, Op::Not) => Some(a ^ 1),
        (Scalar::Int, _) => integer(op, to, (a as i32).into(), (b as i32).into()),
        (Scalar::Uint, _) => integer(op, to, a as i64, b as i64),
        (Scalar::Float, Op::Negate) => Some(a ^ 1 << 31),
        (Scalar::Double, Op::Negate) => Some(a ^ 1 << 63),
        (Scalar::Float, Op::Convert) if to == Scalar::Double => {
            let value = f32::from_bits(a as u32);
            (!value.is_nan()).then(|| f64::from(value).to_bits())
        }
        (Scalar::Double, Op::Convert) if to == Scalar::Float => {
            let value = f64::from_bits(a) as f32;
            (!value.is_nan()).then(|| value.to_bits().into())
        }
        _ => None,
    }
}

fn integer(op: Op, to: Scalar, a: i64, b: i64) -> Option<u64> {
    let divides = b != 0 && (a, b) != (i32::MIN.into(), -1);
    let result = match op {
        Op::Convert if to == Scalar::Double => return Some((a as f64).to_bits()),
        Op::Convert => return (a as f32 as i64 == a).then(|| (a as f32).to_bits().into()),
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide if divides => a / b,
        Op::Rem if divides => a % b,
        Op::Mod if divides => (a % b + b) % b,
        Op::Negate => -a,
        Op::Abs => a.abs(),
        Op::Sign => a.signum(),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::LogAnd => a & b,
        Op::LogIor => a | b,
        Op::LogXor => a ^ b,
        Op::LogNot => !a,
        Op::ShiftLeft if (0..32).contains(&b) => a << b,
        Op::ShiftRight if (0..32).contains(&b) => a >> b,
        Op::Equal => (a == b).into(),
        Op::NotEqual => (a != b).into(),
        Op::Less => (a < b).into(),
        Op::LessEqual => (a <= b).into(),
        Op::Greater => (a > b).into(),
        Op::GreaterEqual => (a >= b).into(),
        _ => return None,
    };
    Some((result as u32).into())
}
