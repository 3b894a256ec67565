//! Which instructions of a function have an effect, or feed one that has.

use crate::base::Id;
use crate::ir::{Effect, Function, Op, Value, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Dead,
    /// It must run, but nothing reads its result; or, of an exit, the value that it carries.
    Runs,
    Used,
}

const NONE: u32 = u32::MAX;

pub(crate) struct Lives {
    /// By instruction.
    pub life: Vec<Life>,
    /// Whether the function does anything but give its result.
    pub has_effect: bool,
    pub drops_calls: bool,
}

/// No value flows backwards but through a variable, so one pass from the end finds all.
/// `is_inert` says which callees have no effect.
pub(crate) fn liveness(
    function: &Function,
    prints: bool,
    is_inert: &dyn Fn(Id<Function>) -> bool,
) -> Lives {
    let (around, is_read) = survey(function);
    let (mut life, mut has_dead_construct) = (vec![Life::Dead; around.len()], false);
    let (mut has_effect, mut drops_calls) = (false, false);
    for (index, instruction) in function.instructions.iter().enumerate().rev() {
        if instruction.op == Op::Nop || instruction.op == Op::DebugPrint && !prints {
            life[index] = Life::Dead;
            continue;
        }
        let (parent, innermost_loop) = around[index];
        let is_used = |construct: u32| life.get(construct as usize) == Some(&Life::Used);
        let mut operands = function.operands(instruction);
        match instruction.op {
            Op::Exit | Op::ExitLoop | Op::BreakIf => {
                let carries =
                    is_used(if instruction.op == Op::Exit { parent } else { innermost_loop });
                life[index] = if carries { Life::Used } else { Life::Runs };
                operands = if carries {
                    operands
                } else {
                    &operands[..usize::from(instruction.op == Op::BreakIf)]
                };
            }
            op if op.effect() == Effect::Terminator => life[index] = Life::Used,
            Op::Store if local(function, operands[0]).is_some() => {
                if local(function, operands[0]).is_some_and(|local| !is_read[local]) {
                    continue;
                }
                life[index] = Life::Runs;
            }
            Op::Call if is_inert(Id::new(operands[0].index())) => {
                drops_calls |= life[index] == Life::Dead;
                if life[index] == Life::Dead {
                    continue;
                }
            }
            // A loop may never end, which is an effect.
            op if op.effect() == Effect::Writes || op == Op::Loop => {
                (life[index], has_effect) = (life[index].max(Life::Runs), true)
            }
            Op::If | Op::Switch if life[index] == Life::Dead => {
                has_dead_construct = true;
                continue;
            }
            _ if life[index] == Life::Dead => continue,
            _ => {}
        }
        for used in operands.iter().filter_map(|operand| operand.as_instruction()) {
            life[used] = Life::Used;
        }
        if parent != NONE && instruction.op != Op::Exit {
            life[parent as usize] = life[parent as usize].max(Life::Runs);
        }
    }
    if has_dead_construct {
        for (index, instruction) in function.instructions.iter().enumerate() {
            if instruction.op == Op::Exit && life[around[index].0 as usize] == Life::Dead {
                life[index] = Life::Dead;
            }
        }
    }
    Lives { life, has_effect, drops_calls }
}

/// The local that a pointer points into.
fn local(function: &Function, pointer: Value) -> Option<usize> {
    match function.pointer_root(pointer).kind() {
        ValueKind::Local(local) => Some(local),
        _ => None,
    }
}

/// For each instruction, the positions of the construct and of the loop that it is in; and for
/// each local, whether anything may read it.
fn survey(function: &Function) -> (Vec<(u32, u32)>, Vec<bool>) {
    let mut is_read = vec![false; function.locals.len()];
    let (mut here, mut blocks_left, mut open) = ((NONE, NONE), 1, Vec::new());
    let place = |(instruction, index): (&crate::ir::Instruction, u32)| {
        let around = here;
        match instruction.op.effect() {
            Effect::Construct => {
                open.push((here, blocks_left));
                blocks_left = function.block_count(instruction);
                here = (index, if instruction.op == Op::Loop { index } else { here.1 });
            }
            Effect::Terminator if blocks_left == 1 => {
                (here, blocks_left) = open.pop().unwrap_or((here, 1))
            }
            Effect::Terminator => blocks_left -= 1,
            Effect::Reads | Effect::Writes if instruction.op != Op::Store => {
                let pointers = function.operands(instruction).iter();
                pointers.filter_map(|one| local(function, *one)).for_each(|at| is_read[at] = true);
            }
            Effect::Pure | Effect::Reads | Effect::Writes => {}
        }
        around
    };
    (function.instructions.iter().zip(0..).map(place).collect(), is_read)
}
