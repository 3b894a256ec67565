//! Which instructions of a function have an effect, or feed one that has.

use clsl_base::Id;

use crate::ir::{Effect, Function, Op, Structure, Value, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Life {
    Dead,
    /// The instruction must run, but nothing reads its result. For an exit, nothing reads the value that it carries.
    Runs,
    Used,
}

pub struct Lives {
    /// The liveness of each instruction.
    pub life: Vec<Life>,
    /// Whether the function does anything besides returning its result.
    pub has_effect: bool,
    pub drops_calls: bool,
}

/// Computes liveness in one backward pass, which is enough because values flow backwards only through variables.
/// `is_inert` says which callees have no effect.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn liveness(
    function: &Function,
    structure: &Structure,
    prints: bool,
    is_inert: &dyn Fn(Id<Function>) -> bool,
) -> Lives {
    let is_read = read_locals(function);
    let (mut life, mut has_dead_construct) = (vec![Life::Dead; function.instructions.len()], false);
    let (mut has_effect, mut drops_calls) = (false, false);
    for (index, instruction) in function.instructions.iter().enumerate().rev() {
        if instruction.op == Op::Nop || instruction.op == Op::DebugPrint && !prints {
            life[index] = Life::Dead;
            continue;
        }
        // Most instructions only compute a value. The enclosing construct is kept alive by whatever uses that value.
        if matches!(instruction.op.effect(), Effect::Pure | Effect::Reads) {
            if life[index] != Life::Dead {
                use_all(function.operands(instruction), &mut life);
            }
            continue;
        }
        let parent = structure.parent(index);
        let mut operands = function.operands(instruction);
        match instruction.op {
            Op::Exit | Op::ExitLoop | Op::BreakIf => {
                let left = if instruction.op == Op::Exit {
                    parent
                } else {
                    structure.innermost_loop(index)
                };
                let carries = left.is_some_and(|construct| life[construct] == Life::Used);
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
        use_all(operands, &mut life);
        if let Some(parent) = parent.filter(|_| instruction.op != Op::Exit) {
            life[parent] = life[parent].max(Life::Runs);
        }
    }
    if has_dead_construct {
        for (index, instruction) in function.instructions.iter().enumerate() {
            if instruction.op == Op::Exit
                && structure.parent(index).is_some_and(|parent| life[parent] == Life::Dead)
            {
                life[index] = Life::Dead;
            }
        }
    }
    Lives { life, has_effect, drops_calls }
}

#[inline]
fn use_all(operands: &[Value], life: &mut [Life]) {
    for operand in operands {
        if let Some(used) = operand.as_instruction() {
            life[used] = Life::Used;
        }
    }
}

/// The local that a pointer points into.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
fn local(function: &Function, pointer: Value) -> Option<usize> {
    match function.pointer_root(pointer).kind() {
        ValueKind::Local(local) => Some(local),
        _ => None,
    }
}

/// For each local variable, whether anything may read it.
fn read_locals(function: &Function) -> Vec<bool> {
    let mut is_read = vec![false; function.locals.len()];
    for instruction in &function.instructions {
        if matches!(instruction.op, Op::Load | Op::Call) {
            for &pointer in function.operands(instruction) {
                if let Some(local) = local(function, pointer) {
                    is_read[local] = true;
                }
            }
        }
    }
    is_read
}
