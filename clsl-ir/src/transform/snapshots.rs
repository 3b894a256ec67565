//! Reads and writes a variable's array element by element, where a driver could mistake the value for the variable.
//!
//! Mesa's OpenGL compiler remembers that one array is a copy of another, and does not forget it when a
//! branch changes the original. It also finds a copy in elements that are stored in rising order, so
//! these are stored from the last to the first. An array that only constants index is not affected.

use super::copies::{Copier, Order, too_many_slots};
use crate::ir::rewrite::rewrite;
use crate::ir::{Function, Instruction, Module, Op};
use crate::refusal::Error;
use crate::types::{Space, Type};

fn is_own(pointer: Type) -> bool {
    matches!(pointer.space(), Some(Space::Function | Space::Private))
}

/// Whether the instruction indexes an invocation's own variable with a value that is no constant.
fn indexes_at_run_time(function: &Function, instruction: &Instruction) -> bool {
    instruction.op == Op::Access
        && is_own(instruction.ty)
        && function.operands(instruction)[1..].iter().any(|index| index.as_constant().is_none())
}

pub(super) fn copy_by_element(module: &mut Module) -> Result<(), Error> {
    let has_index = |(_, function): (_, &Function)| {
        function.instructions.iter().any(|one| indexes_at_run_time(function, one))
    };
    if !module.functions.iter().any(has_index) {
        return Ok(());
    }
    let mut copier = Copier::new(Order::Falling);
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            let op = old.instruction.op;
            if !matches!(op, Op::Load | Op::Store) {
                return rewriter.keep(old);
            }
            let pointer = rewriter.type_of(old.operands[0]);
            if !is_own(pointer) || !rewriter.module.types.has_array(pointer.pointee()) {
                return rewriter.keep(old);
            }
            copier.through_local(rewriter, old)
        });
    }
    copier.overflow.map_or(Ok(()), |span| Err(too_many_slots("GLSL copies this struct", span)))
}
