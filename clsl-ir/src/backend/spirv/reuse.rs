//! Gives an instruction the id of an earlier one that has the same value, so that it is not written again.
//!
//! The memory of earlier instructions is a small table, in which a new entry replaces any that has its slot.
//! So the work for each instruction is constant, and a repeat is sometimes missed.

use clsl_base::mix;
use clsl_spirv::Id;

use super::{NO_ID, Writer};
use crate::ir::{BuiltIn, Effect, Instruction, Op, Value, ValueKind};
use crate::types::{Scalar, Space, Type};

const SLOTS: usize = 128;
const MOST_OPERANDS: usize = 4;

/// What decides an instruction's value. An operand that is a result is named by its id.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    op: Op,
    ty: Type,
    operands: [Value; MOST_OPERANDS],
}

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    id: Id,
    /// How many constructs are around the instruction.
    depth: u32,
    /// What [`Writer::open_block`] gave for that depth.
    block: Id,
}

pub(super) struct Reuse {
    entries: [Option<Entry>; SLOTS],
    /// For each local variable, the id of its value, and the period in which it had that value.
    held: Vec<(Id, u32)>,
    /// It advances wherever paths join or part, and wherever a local may change unseen.
    period: u32,
}

impl Reuse {
    pub fn new() -> Self {
        Self { entries: [None; SLOTS], held: Vec::new(), period: 0 }
    }

    /// Starts a function with this many local variables.
    pub fn enter(&mut self, locals: usize) {
        self.period += 1;
        self.held.resize(locals, (NO_ID, 0));
    }
}

impl Writer<'_> {
    /// Writes an instruction unless its value already has an id.
    pub(super) fn write_or_reuse(&mut self, index: usize, instruction: &Instruction) {
        let operands = self.function.operands(instruction);
        let local = match operands.first().map(|pointer| pointer.kind()) {
            Some(ValueKind::Local(local)) if self.function.locals[local].ty.scalar().is_some() => {
                Some(local)
            }
            _ => None,
        };
        let (op, period) = (instruction.op, self.reuse.period);
        let mut slot = None;
        if let (Op::Load, Some(local)) = (op, local) {
            let (id, since) = self.reuse.held[local];
            if since == period {
                self.results[index] = id;
                return;
            }
        } else if let Some((key, at)) = self.key(instruction, operands) {
            if let Some(entry) = self.reuse.entries[at]
                && entry.key == key
                && self.open_block(entry.depth) == Some(entry.block)
            {
                self.results[index] = entry.id;
                return;
            }
            slot = Some((key, at));
        }

        let id = self.instruction(index, instruction);
        if id != NO_ID {
            self.bind(index, id);
        }

        match (op, local, slot) {
            (_, _, Some((key, at))) if id != NO_ID => {
                let depth = self.depth();
                self.reuse.entries[at] =
                    self.open_block(depth).map(|block| Entry { key, id, depth, block });
            }
            (Op::Load, Some(local), _) => self.reuse.held[local] = (id, period),
            // A driver may refuse an operation on a constant that it takes on a variable, so none is passed on.
            (Op::Store, Some(local), _) if operands[1].as_constant().is_some() => {
                self.reuse.held[local] = (NO_ID, 0)
            }
            (Op::Store, Some(local), _) => {
                self.reuse.held[local] = (self.operand(operands[1]), period)
            }
            _ if self.may_change_locals(op, operands) => self.reuse.period += 1,
            _ => {}
        }
    }

    fn may_change_locals(&self, op: Op, operands: &[Value]) -> bool {
        match op.effect() {
            Effect::Pure | Effect::Reads => false,
            Effect::Writes => operands
                .iter()
                .any(|one| matches!(self.function.pointer_root(*one).kind(), ValueKind::Local(_))),
            Effect::Construct => op == Op::Loop,
            Effect::Terminator => true,
        }
    }

    /// The key and the slot of an instruction that gives the same value wherever its operands are the same.
    #[inline]
    fn key(&self, instruction: &Instruction, operands: &[Value]) -> Option<(Key, usize)> {
        let Instruction { op, ty, precise, .. } = *instruction;
        let is_steady = match op == Op::Load {
            true => self.is_read_only(operands[0]),
            false => op.effect() == Effect::Pure && !op.is_collective(),
        };
        // Precise arithmetic, halves and device addresses have decorations or blocks of their own, and a
        // handle must be made in the block that uses it.
        let is_special =
            precise || ty.has(Scalar::Half) || ty.is_handle() || ty.space() == Some(Space::Device);
        if !is_steady || is_special || operands.len() > MOST_OPERANDS {
            return None;
        }
        let mut key = Key { op, ty, operands: [Value::literal(u32::MAX >> 3); MOST_OPERANDS] };
        let mut hash = op as u64;
        for (own, &operand) in key.operands.iter_mut().zip(operands) {
            *own = match operand.as_instruction().map(|index| self.results[index]) {
                Some(NO_ID) => return None,
                Some(id) => Value::instruction(id as usize),
                None => operand,
            };
            hash = mix(hash, own.index() as u64);
        }
        Some((key, (hash >> 32) as usize % SLOTS))
    }

    /// Whether what `pointer` points to stays the same while the stage runs.
    fn is_read_only(&self, pointer: Value) -> bool {
        let space = self.type_of(pointer).space();
        if space != Some(Space::Input) {
            return matches!(space, Some(Space::Uniform | Space::Push));
        }
        // `discard` makes an invocation a helper, and tracing a ray may move it to another subgroup.
        let ValueKind::Global(input) = self.function.pointer_root(pointer).kind() else {
            return false;
        };
        self.module.globals[input].built_in() != Some(BuiltIn::HelperInvocation)
            && self.module.entry.is_some_and(|entry| !entry.execution.stage().facts().is_of_rays)
    }
}
