//! Which instructions of a function have an effect, or feed one that has.

use crate::ir::{Effect, Function, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Dead,
    /// It must run, but nothing reads its result; or, of an exit, the value that it carries.
    Runs,
    Used,
}

const NONE: u32 = u32::MAX;

/// The life of each instruction. No value flows backwards, so one pass from the end finds all.
pub(crate) fn liveness(function: &Function, prints: bool) -> Vec<Life> {
    let around = constructs_around(function);
    let (mut life, mut has_dead_construct) = (vec![Life::Dead; around.len()], false);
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
            // A loop may never end, which is an effect.
            op if op.effect() == Effect::Writes || op == Op::Loop => {
                life[index] = life[index].max(Life::Runs)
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
    if !has_dead_construct {
        return life;
    }
    for (index, instruction) in function.instructions.iter().enumerate() {
        if instruction.op == Op::Exit && life[around[index].0 as usize] == Life::Dead {
            life[index] = Life::Dead;
        }
    }
    life
}

/// For each instruction, the positions of the construct and of the loop that it is in.
fn constructs_around(function: &Function) -> Vec<(u32, u32)> {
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
            Effect::Pure | Effect::Reads | Effect::Writes => {}
        }
        around
    };
    function.instructions.iter().zip(0..).map(place).collect()
}
