//! Finds the values that are known to be uniform across a whole draw, or a whole workgroup.
//!
//! The index of a descriptor needs more than uniformity within a quad. It is always safe to treat a value as varying,
//! so parameters, variables and the results of branches are treated so.

use crate::ir::{BuiltIn, Effect, Function, Module, Op, Role, Value, ValueKind};

/// For each instruction, whether its result may differ between invocations.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
pub fn varying(module: &Module, function: &Function) -> Vec<bool> {
    let mut varying: Vec<bool> = Vec::with_capacity(function.instructions.len());
    let is_fixed = |pointer: Value| match function.pointer_root(pointer).kind() {
        ValueKind::Global(id) => match module.globals[id].role {
            Role::Uniform(_) | Role::Push | Role::Specialization { .. } | Role::Handle(..) => true,
            Role::Storage(_, access) => !access.writes(),
            Role::Input(_) => matches!(
                module.globals[id].built_in(),
                Some(BuiltIn::WorkgroupId | BuiltIn::WorkgroupCount | BuiltIn::DrawIndex)
            ),
            Role::Workgroup { .. } => {
                module.globals[id].task_payload.is_some_and(|access| !access.writes())
            }
            Role::Output(_) | Role::Private(_) => false,
        },
        // A pointer parameter always points to a whole variable, so a handle behind one involves no index.
        _ => module.type_of(function, pointer).pointee().is_handle(),
    };
    for instruction in &function.instructions {
        let operands = function.operands(instruction);
        let follows = instruction.op.effect() == Effect::Pure
            || instruction.op == Op::Load && is_fixed(operands[0]);
        let varies = |operand: &Value| match operand.kind() {
            ValueKind::Instruction(index) => varying[index],
            ValueKind::Parameter(index) => function.parameters[index].ty.space().is_none(),
            _ => false,
        };
        let result = !follows || operands.iter().any(varies);
        varying.push(result);
    }
    varying
}
