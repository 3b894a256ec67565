//! Finds whether a module's barriers have storage buffers to order. One that orders only shared
//! variables does not wait for the device's memory, and can be a fifth faster.

use crate::ir::{Effect, Function, Module, Op, Role, ValueKind};

#[derive(Clone, Copy, Default)]
struct Buffer {
    is_written: bool,
    /// How many barriers stand before its first use.
    first_use: Option<usize>,
    /// Whether a barrier may run between two uses of it.
    is_crossed: bool,
}

/// Whether a barrier may run between two uses of a buffer that is written, or beside anything else
/// that orders buffers.
pub(super) fn order_buffers(module: &Module) -> bool {
    let mut buffers = vec![Buffer::default(); module.globals.len()];
    let mut waits = Vec::with_capacity(module.functions.len());
    for (id, function) in module.functions.iter() {
        if function.instructions.iter().any(|one| is_fence(one.op)) {
            return true;
        }
        let is_entry = module.entry.is_some_and(|entry| entry.function == id);
        waits.push(survey(module, function, is_entry, &waits, &mut buffers));
    }
    module.globals.iter().any(|(_, global)| global.coherent)
        || buffers.iter().any(|buffer| buffer.is_written && buffer.is_crossed)
}

fn is_fence(op: Op) -> bool {
    matches!(op, Op::MemoryBarrier | Op::MemoryBarrierBuffer | Op::GroupMemoryBarrier)
}

/// Notes the uses of buffers in `function`, and says whether it holds a barrier. `waits` says that
/// of the functions before it.
fn survey(
    module: &Module,
    function: &Function,
    is_entry: bool,
    waits: &[bool],
    buffers: &mut [Buffer],
) -> bool {
    let (mut barriers, mut used) = (0, Vec::new());
    // For each open construct, its blocks that have not ended, and for a loop what stood before it.
    let mut open: Vec<(usize, Option<(usize, usize)>)> = Vec::new();
    for instruction in &function.instructions {
        let (op, operands) = (instruction.op, function.operands(instruction));
        match (op, op.effect()) {
            (Op::Barrier | Op::WorkgroupUniformLoad, _) => barriers += 1,
            (Op::Call, _) => barriers += usize::from(waits[operands[0].index()]),
            (Op::ArrayLength, _) | (_, Effect::Pure) => {}
            (_, Effect::Construct) => {
                let before = (op == Op::Loop).then_some((barriers, used.len()));
                open.push((function.block_count(instruction), before));
            }
            (_, Effect::Terminator) => match open.pop() {
                Some((1, Some((before, first)))) if barriers > before => {
                    used.drain(first..).for_each(|at: usize| buffers[at].is_crossed = true);
                }
                Some((blocks @ 2.., before)) => open.push((blocks - 1, before)),
                _ => {}
            },
            (_, effect) => {
                let root = operands.first().map(|pointer| function.pointer_root(*pointer).kind());
                if let Some(ValueKind::Global(id)) = root
                    && let Role::Storage(..) = module.globals[id].role
                {
                    let buffer = &mut buffers[id.index()];
                    buffer.is_written |= effect == Effect::Writes;
                    // Any other function may be called on both sides of a barrier.
                    buffer.is_crossed |=
                        !is_entry || *buffer.first_use.get_or_insert(barriers) != barriers;
                    used.push(id.index());
                }
            }
        }
    }
    barriers > 0
}
