//! Gives an instruction the id of an earlier one that has the same value, so that it is not written again.
//!
//! The memory of earlier instructions is a small table, in which a new entry replaces any that has its slot.
//! So the work for each instruction is constant, and a repeat is sometimes missed.

use clsl_base::mix;
use clsl_spirv::Id;

use super::control::Scope;
use super::{NO_ID, Writer};
use crate::ir::{BuiltIn, Effect, Instruction, Op, Uses, Value, ValueKind, uses};
use crate::types::{Scalar, Space, Type};

const SLOT_BITS: u32 = 7;
const MOST_OPERANDS: usize = 4;

/// What decides an instruction's value.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    op: Op,
    ty: Type,
    /// The ids and the literals, as they are in SPIR-V. So the way that a module numbers its constants changes nothing.
    operands: [u32; MOST_OPERANDS],
}

impl Key {
    #[inline]
    fn slot(self) -> usize {
        let [a, b, c, d] = self.operands;
        let pair = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        (mix(mix(self.op as u64, pair(a, b)), pair(c, d)) >> (u64::BITS - SLOT_BITS)) as usize
    }
}

/// An id, and the block of the IR in which it may be used.
#[derive(Clone, Copy)]
struct Known {
    id: Id,
    scope: Scope,
}

/// What is known of the value that a local variable holds.
#[derive(Clone, Copy)]
struct Held {
    known: Known,
    /// The next new id at the time. It tells which loops have been opened since.
    since: Id,
}

#[derive(Default)]
pub(super) struct Reuse {
    entries: Vec<Option<(Key, Known)>>,
    held: Vec<Option<Held>>,
    /// How the function's results are used, once that is needed.
    uses: Option<Vec<Uses>>,
}

impl Reuse {
    /// Starts a function with this many local variables.
    pub fn enter(&mut self, locals: usize) {
        self.entries.resize(1 << SLOT_BITS, None);
        self.held.clear();
        self.held.resize(locals, None);
        self.uses = None;
    }
}

impl Writer<'_> {
    /// Writes an instruction unless its value already has an id.
    #[inline]
    pub(super) fn write_or_reuse(&mut self, index: usize, instruction: &Instruction) {
        let (op, operands) = (instruction.op, self.function.operands(instruction));
        if op == Op::Load
            && let Some(local) = self.numeric_local(operands[0])
        {
            // A loop that was opened since may store to the variable later in its body.
            let is_current =
                |held: &Held| self.is_open(held.known.scope) && !self.is_in_loop_since(held.since);
            match self.reuse.held[local].filter(is_current) {
                Some(held) => self.results[index] = held.known.id,
                None => {
                    let id = self.write(index, instruction);
                    self.hold(local, id);
                }
            }
        } else if op == Op::Bitcast && self.is_only_an_index(index, instruction.ty, operands[0]) {
            self.results[index] = self.operand(operands[0]);
        } else if self.is_repeatable(instruction, operands) {
            let key = self.key(instruction, operands);
            if let Some(key) = key
                && let Some((earlier, known)) = &self.reuse.entries[key.slot()]
                && *earlier == key
                && self.is_open(known.scope)
            {
                self.results[index] = known.id;
                return;
            }
            let id = self.write(index, instruction);
            // Writing it has declared each of its operands that had no id.
            if let Some(key) =
                key.or_else(|| self.key(instruction, operands)).filter(|_| id != NO_ID)
            {
                self.reuse.entries[key.slot()] =
                    Some((key, Known { id, scope: self.current_scope() }));
            }
        } else {
            self.write(index, instruction);
            if op.effect() == Effect::Writes {
                self.note_writes(op, operands);
            }
        }
    }

    #[inline(never)]
    fn write(&mut self, index: usize, instruction: &Instruction) -> Id {
        let id = self.instruction(index, instruction);
        if id != NO_ID {
            self.bind(index, id);
        }
        id
    }

    /// The local variable that `pointer` is, if that holds a scalar, a vector or a matrix.
    fn numeric_local(&self, pointer: Value) -> Option<usize> {
        let ValueKind::Local(local) = pointer.kind() else { return None };
        self.function.locals[local].ty.scalar().map(|_| local)
    }

    fn hold(&mut self, local: usize, id: Id) {
        let known = Known { id, scope: self.current_scope() };
        self.reuse.held[local] = Some(Held { known, since: self.builder.bound() });
    }

    fn note_writes(&mut self, op: Op, operands: &[Value]) {
        for &operand in operands {
            if let ValueKind::Local(local) = self.function.pointer_root(operand).kind() {
                self.reuse.held[local] = None;
            }
        }
        // A driver may refuse an operation on a constant that it takes on a variable, so none is passed on.
        if let (Op::Store, &[pointer, value]) = (op, operands)
            && value.as_constant().is_none()
            && let Some(local) = self.numeric_local(pointer)
        {
            let id = self.operand(value);
            self.hold(local, id);
        }
    }

    /// Whether the cast at `index` only changes the sign of one access's index. SPIR-V takes an index of either sign.
    fn is_only_an_index(&mut self, index: usize, ty: Type, from: Value) -> bool {
        if ty != Type::UINT || self.type_of(from) != Type::INT {
            return false;
        }
        let function = self.function;
        let Uses { count, last } = self.reuse.uses.get_or_insert_with(|| uses(function))[index];
        let user = &function.instructions[last];
        // An access to a device's memory computes its address from the index.
        count == 1 && user.op == Op::Access && user.ty.space() != Some(Space::Device)
    }

    /// Whether an instruction gives the same value wherever its operands are the same, and may be shared.
    #[inline]
    fn is_repeatable(&self, instruction: &Instruction, operands: &[Value]) -> bool {
        let Instruction { op, ty, precise, .. } = *instruction;
        let is_steady = match op == Op::Load {
            true => self.is_read_only(operands[0]),
            false => op.effect() == Effect::Pure && !op.is_collective(),
        };
        // Precise arithmetic, halves and device addresses have decorations or blocks of their own, and a
        // handle must be made in the block that uses it.
        let is_special =
            precise || ty.has(Scalar::Half) || ty.is_handle() || ty.space() == Some(Space::Device);
        is_steady && !is_special && operands.len() <= MOST_OPERANDS
    }

    /// It is `None` if an operand has no id yet.
    #[inline]
    fn key(&self, instruction: &Instruction, operands: &[Value]) -> Option<Key> {
        let mut key =
            Key { op: instruction.op, ty: instruction.ty, operands: [u32::MAX; MOST_OPERANDS] };
        for (word, operand) in key.operands.iter_mut().zip(operands) {
            let declared = |id: Id| Some(id).filter(|id| *id != NO_ID);
            *word = match operand.kind() {
                ValueKind::Instruction(index) => declared(self.results[index])?,
                ValueKind::Parameter(index) => self.first_parameter + index as Id,
                ValueKind::Local(index) => declared(self.locals[index])?,
                ValueKind::Constant(id) => declared(self.constants[id.index()])?,
                ValueKind::Global(id) => declared(self.globals[id.index()])?,
                ValueKind::Function(_) => return None,
                ValueKind::Literal(number) => number,
            };
        }
        Some(key)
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
