//! The signatures of the operations on cooperative matrices.

use super::signatures::Signature;
use crate::ir::{Op, Value, ValueKind};
use crate::types::{Cooperative, Space, Type};

/// The type of an arithmetic operation whose first operand or own type is a cooperative matrix.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn of_elements(op: Op, own: Type, types: &[Type]) -> Option<Type> {
    let Some(matrix) = types.first()?.as_cooperative() else {
        let element = Type::of(own.as_cooperative()?.scalar);
        return (op == Op::Splat && types == [element]).then_some(own);
    };
    let (first, rest) = (types[0], &types[1..]);
    let fits = match op {
        Op::Add | Op::Subtract | Op::Multiply => rest == [first],
        Op::Divide => rest == [first] && matrix.scalar.is_float(),
        Op::Negate => rest.is_empty(),
        Op::MatrixTimesScalar => rest == [Type::of(matrix.scalar)],
        Op::Convert => {
            let to = own.as_cooperative().filter(|to| to.scalar.is_float() && own != first)?;
            return (rest.is_empty() && to == Cooperative { scalar: to.scalar, ..matrix })
                .then_some(own);
        }
        _ => false,
    };
    fits.then_some(first)
}

pub(super) fn of_load(own: Type, operands: &[Value], types: &[Type]) -> Signature {
    match *types {
        [pointer, Type::UINT, _] if own.is_cooperative() && is_tile(pointer, operands[2]) => {
            Ok(own)
        }
        _ => Err("a pointer to an array's numbers, a `:uint` stride, and a literal 0 or 1"),
    }
}

pub(super) fn of_store(operands: &[Value], types: &[Type]) -> Signature {
    match *types {
        [pointer, own, Type::UINT, _] if own.is_cooperative() && is_tile(pointer, operands[3]) => {
            Ok(Type::VOID)
        }
        _ => Err(
            "a pointer to an array's numbers, a cooperative matrix, a `:uint` stride, and a literal 0 or 1",
        ),
    }
}

pub(super) fn of_product(types: &[Type]) -> Signature {
    if let [a, b, c] = *types
        && let [Some(a), Some(b), Some(sum)] = [a, b, c].map(Type::as_cooperative)
        && Cooperative::multiply([a, b, sum])
    {
        return Ok(c);
    }
    Err("three cooperative matrices, one of each use, whose shapes fit")
}

fn is_tile(pointer: Type, order: Value) -> bool {
    let element = pointer.pointee();
    matches!(pointer.space(), Some(Space::Storage | Space::Workgroup))
        && element.columns() == 1
        && element.rows() != 3
        && element.scalar().is_some_and(|scalar| scalar.is_integer() || scalar.is_float())
        && matches!(order.kind(), ValueKind::Literal(0..2))
}
