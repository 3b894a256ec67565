//! Finds which 8-, 16- and 64-bit numbers a module uses, and which of the small (8- and 16-bit) ones it
//! only stores and converts.

use crate::ir::{Effect, Instruction, Module, Op, Role};
use crate::types::ScalarSet;

/// Every scalar that a value, a variable or a constant of the module has.
pub fn present(module: &Module) -> ScalarSet {
    let mut all = module.constants.scalars().or(module.types.aggregated_scalars());
    for (_, global) in module.globals.iter() {
        all = all.or(global.ty.own_scalars());
    }
    for (_, function) in module.functions.iter() {
        for instruction in &function.instructions {
            all = all.or(instruction.ty.own_scalars());
        }
    }
    all
}

/// The component types of the module's cooperative matrices.
pub fn of_cooperatives(module: &Module) -> ScalarSet {
    let mut all = ScalarSet::NONE;
    for matrix in &module.types.cooperatives {
        all = all.or(ScalarSet::of(matrix.scalar));
    }
    all
}

/// Whether an operation only moves, chooses or converts values, whatever their type.
pub fn only_moves(op: Op) -> bool {
    use Op::*;
    matches!(op.effect(), Effect::Construct | Effect::Terminator)
        || matches!(op, Access | ArrayLength)
        || matches!(op, Load | WorkgroupUniformLoad | Store | Call | Convert | Select)
        || matches!(op, Construct | Splat | Extract | Insert | Swizzle)
        || matches!(op, ExtractDynamic | InsertDynamic)
}

/// Whether an instruction gets its result from the other invocations of its subgroup. This is valid only for results
/// that are not 32 bits wide, which rules out derivatives and texture reads.
pub fn is_exchanged(instruction: &Instruction) -> bool {
    instruction.op.effect() == Effect::Reads && !matches!(instruction.op, Op::Load | Op::ImageLoad)
}

/// The small scalars that Vulkan's storage features are not enough for: those that the module computes
/// with, reaches by address, or keeps in a shared variable, a specialization or a cooperative matrix.
/// Integers of one width count together, as their feature does.
pub fn computed(module: &Module) -> ScalarSet {
    let (types, mut found) = (&module.types, of_cooperatives(module));
    for (_, global) in module.globals.iter() {
        if matches!(global.role, Role::Workgroup { .. } | Role::Specialization { .. }) {
            found = found.or(types.scalars(global.ty));
        }
    }
    for (_, function) in module.functions.iter() {
        for instruction in &function.instructions {
            if !only_moves(instruction.op) {
                // Khronos's validator treats a cast from an address to a pointer as computing with the
                // pointer's target type.
                let is_address = matches!(instruction.op, Op::AtAddress | Op::AtScalarAddress);
                let ty = if is_address { instruction.ty.pointee() } else { instruction.ty };
                found = found.or(types.scalars(ty));
                for operand in function.operands(instruction) {
                    found = found.or(types.scalars(module.type_of(function, *operand)));
                }
            }
        }
    }
    let mut computed = ScalarSet::NONE;
    for family in [ScalarSet::HALF, ScalarSet::INTEGERS_8, ScalarSet::INTEGERS_16] {
        if found.meets(family) {
            computed = computed.or(family);
        }
    }
    computed
}
