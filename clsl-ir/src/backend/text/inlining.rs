//! Chooses the results that are written inline where they are used, instead of being bound to a name.

use crate::ir::{Effect, Function, Instruction, Module, Op, uses};
use crate::types::Type;

/// The maximum nesting depth of inlined operations.
const DEEPEST: u8 = 6;

/// For each instruction, whether it is written inline in its users.
pub fn inlined(module: &Module, function: &Function) -> Vec<bool> {
    let all = &function.instructions;
    let uses = uses(function);
    // How many writes, and how many block boundaries, come before each instruction.
    let (mut writes, mut edges) = (vec![0u32; all.len() + 1], vec![0u32; all.len() + 1]);
    for (index, instruction) in all.iter().enumerate() {
        let effect = instruction.op.effect();
        writes[index + 1] = writes[index] + u32::from(effect == Effect::Writes);
        edges[index + 1] =
            edges[index] + u32::from(matches!(effect, Effect::Construct | Effect::Terminator));
    }
    // For each instruction, the position at which it is evaluated, if there is only one, and its nesting depth there.
    let mut places = vec![(None, 0); all.len()];
    let mut inlined = vec![false; all.len()];
    for (index, instruction) in all.iter().enumerate().rev() {
        let (count, user) = (uses[index].count, uses[index].last);
        let (place, depth) = if count == 1 { places[user] } else { (None, 0) };
        let stays_in_block = place.is_some_and(|place: usize| edges[place] == edges[index]);
        let sees_no_write = place.is_some_and(|place| writes[place] == writes[index]);
        inlined[index] = match instruction.op.effect() {
            _ if has_no_value(instruction.ty) => true,
            _ if instruction.name.is_some() || instruction.precise || depth >= DEEPEST => false,
            // A statement may repeat its operands, or put them under a condition.
            _ if count == 1 && repeats_operands(module, function, &all[user]) => false,
            Effect::Pure => stays_in_block,
            Effect::Reads => instruction.op == Op::Load && stays_in_block && sees_no_write,
            Effect::Writes | Effect::Construct | Effect::Terminator => false,
        };
        places[index] = if inlined[index] { (place, depth + 1) } else { (Some(index), 0) };
    }
    inlined
}

/// Whether `ty` is a pointer, a texture or an image, none of which a variable can hold.
fn has_no_value(ty: Type) -> bool {
    ty.space().is_some() || ty.is_handle()
}

fn repeats_operands(module: &Module, function: &Function, user: &Instruction) -> bool {
    let takes_handle = function
        .operands(user)
        .iter()
        .any(|operand| module.type_of(function, *operand).is_handle());
    takes_handle && user.op != Op::Call || matches!(user.op, Op::Insert | Op::InsertDynamic)
}
