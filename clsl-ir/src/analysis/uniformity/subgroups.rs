//! Which operations the invocations of a subgroup must run together, and which results are the same for all of them.

use clsl_base::{FastMap, Id, Span};

use crate::ir::{Effect, Function, Instruction, Module, Op, Sweep, Value, ValueKind};

/// Whether the instruction takes or gives a cooperative matrix, alone or inside another value.
pub(super) fn has_matrix(module: &Module, function: &Function, instruction: &Instruction) -> bool {
    let holds = |operand: &Value| module.types.has_cooperative(module.type_of(function, *operand));
    // A construct gets its value from its exits, and they are checked instead.
    instruction.op.effect() != Effect::Construct
        && (module.types.has_cooperative(instruction.ty)
            || function.operands(instruction).iter().any(holds))
}

/// Whether all the invocations that run the instruction together get the same result.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn gives_all_the_same(op: Op, operands: &[Value]) -> bool {
    match op {
        Op::SubgroupAll
        | Op::SubgroupAny
        | Op::SubgroupBallot
        | Op::SubgroupFirst
        | Op::SubgroupBroadcast => true,
        Op::SubgroupAdd
        | Op::SubgroupMultiply
        | Op::SubgroupMin
        | Op::SubgroupMax
        | Op::SubgroupAnd
        | Op::SubgroupOr
        | Op::SubgroupXor => operands[1..] == [Value::literal(Sweep::Reduce as u32)],
        _ => false,
    }
}

/// A use of a cooperative matrix by `entry`, or by a function that its calls lead to.
pub fn use_of_matrix(module: &Module, entry: Id<Function>) -> Option<Span> {
    if module.types.cooperatives.is_empty() {
        return None;
    }
    let (mut pending, mut seen) = (vec![entry], FastMap::default());
    while let Some(id) = pending.pop() {
        let function = &module.functions[id];
        for instruction in function.instructions.iter().filter(|one| one.op != Op::Nop) {
            if has_matrix(module, function, instruction) {
                return Some(instruction.span);
            }
            if instruction.op == Op::Call
                && let ValueKind::Function(callee) = function.operands(instruction)[0].kind()
                && seen.insert(callee, ()).is_none()
            {
                pending.push(callee);
            }
        }
    }
    None
}
