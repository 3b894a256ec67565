//! Turns constructs and terminators into SPIR-V's blocks, merges and phis, with a stack.
//!
//! Three kinds of block are left out, since each would only branch: the empty side of an `If`;
//! both sides of an `If` that only leaves or continues a loop; and the block between a loop's
//! header and a test that opens its body.

use clsl_base::Each;
use clsl_spirv::Id;
use clsl_spirv::spirv::{LoopControl, Op as Spirv, SelectionControl};

use super::{Limit, NO_ID, Writer};
use crate::ir::{Instruction, Op, Structure, Value};

/// A construct whose blocks are being written.
#[derive(Clone, Copy)]
struct Frame {
    /// The construct's position in the function.
    index: usize,
    merge: Id,
    /// The label of its next block. Its blocks' labels are consecutive.
    next_label: Id,
    blocks_left: usize,
    /// Whether an empty else block follows the blocks that are written.
    skips_else: bool,
    /// Where the construct's phi operands start in `selection_exits` or `loop_exits`.
    first_exit: usize,
}

#[derive(Clone, Copy)]
struct Loop {
    header: Id,
    continuing: Id,
    merge: Id,
    hint: LoopControl,
}

/// One block of the IR, with the blocks that are nested in it.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// How many constructs are around it.
    depth: u32,
    /// An id that no other block at this depth has.
    label: Id,
}

#[derive(Default)]
pub(super) struct Control {
    /// The position of the instruction to write next.
    pub next: usize,
    /// The label of the block being written.
    block: Id,
    /// The label of the function's first block.
    body: Id,
    /// The lowest id that a result in the block being written can have.
    first_id: Id,
    frames: Vec<Frame>,
    loops: Vec<Loop>,
    /// The phi operands of the open constructs. Only the innermost construct of each kind gains more.
    selection_exits: Vec<u32>,
    loop_exits: Vec<u32>,
    /// The nesting of the function being written.
    structure: Option<Structure>,
}

impl Writer<'_> {
    pub(super) fn start_body(&mut self) {
        self.control.structure = None;
        self.control.body = self.builder.new_id();
        self.start_block(self.control.body);
    }

    /// The block of the IR in which an id that is defined now may be used.
    #[inline]
    pub(super) fn current_scope(&self) -> Scope {
        let Control { frames, loops, block, .. } = &self.control;
        // Every path into a loop's continuing block, or past the loop, goes through its header.
        let is_header = loops.last().is_some_and(|open| open.header == *block);
        let depth = frames.len() - usize::from(is_header);
        Scope { depth: depth as u32, label: self.label_at(depth).unwrap_or(NO_ID) }
    }

    #[inline]
    pub(super) fn is_open(&self, scope: Scope) -> bool {
        self.label_at(scope.depth as usize) == Some(scope.label)
    }

    #[inline]
    fn label_at(&self, depth: usize) -> Option<Id> {
        let Some(frame) = depth.checked_sub(1) else { return Some(self.control.body) };
        Some(self.control.frames.get(frame)?.next_label)
    }

    pub(super) fn is_in_loop(&self) -> bool {
        !self.control.loops.is_empty()
    }

    /// Whether a loop is open that was opened when the next new id was `bound`, or later.
    pub(super) fn is_in_loop_since(&self, bound: Id) -> bool {
        self.control.loops.last().is_some_and(|open| open.header >= bound)
    }

    pub(super) fn start_block(&mut self, label: Id) {
        self.builder.write(Spirv::Label, &[label]);
        self.control.block = label;
        self.control.first_id = self.builder.bound();
    }

    /// Whether the result `id` is defined in the block being written.
    pub(super) fn is_of_this_block(&self, id: Id) -> bool {
        id >= self.control.first_id
    }

    /// The label of the block being written, if the innermost construct is an `If`.
    pub(super) fn block_in_if(&self) -> Option<Id> {
        let innermost = self.control.frames.last()?;
        (self.function.instructions[innermost.index].op == Op::If).then_some(self.control.block)
    }

    /// Writes the `OpLoopMerge` of a loop whose header is the block that is about to end.
    fn close_header(&mut self) -> bool {
        let innermost = self.control.loops.last().filter(|open| open.header == self.control.block);
        if let Some(&Loop { merge, continuing, hint, .. }) = innermost {
            self.builder.write(Spirv::LoopMerge, &[merge, continuing, hint.bits()]);
        }
        innermost.is_some()
    }

    /// If the current block is a loop's header, starts a new block, since a header cannot end with just any terminator.
    fn leave_header(&mut self) {
        if self.close_header() {
            let body = self.builder.new_id();
            self.builder.write(Spirv::Branch, &[body]);
            self.start_block(body);
        }
    }

    /// Starts a construct and reserves labels for `blocks` blocks. Returns the first label and the merge label.
    fn open(
        &mut self,
        index: usize,
        blocks: usize,
        skips_else: bool,
        first_exit: usize,
    ) -> (Id, Id) {
        let next_label = self.builder.bound();
        for _ in 0..blocks {
            self.builder.new_id();
        }
        let merge = self.builder.new_id();
        self.control.frames.push(Frame {
            index,
            merge,
            next_label,
            blocks_left: blocks,
            skips_else,
            first_exit,
        });
        self.limit(self.control.frames.len(), Limit::NESTING);
        (next_label, merge)
    }

    fn open_selection(&mut self, index: usize, blocks: usize, skips_else: bool) -> Id {
        self.leave_header();
        let (first, merge) =
            self.open(index, blocks, skips_else, self.control.selection_exits.len());
        self.builder.write(Spirv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        first
    }

    pub(super) fn open_if(&mut self, index: usize, condition: Value) {
        let condition = self.operand(condition);
        let instructions = &self.function.instructions;
        let structure = self.control.structure.get_or_insert_with(|| Structure::new(self.function));
        let (then, otherwise) =
            (&instructions[index + 1], &instructions[structure.block_end(index) + 1]);
        let jumps = |side: &Instruction| matches!(side.op, Op::ExitLoop | Op::Continue);
        let is_empty = |side: &Instruction| side.op == Op::Exit;
        if jumps(then) && is_empty(otherwise) || is_empty(then) && jumps(otherwise) {
            return self.conditional_jump(index, condition, [then, otherwise]);
        }
        let blocks = if is_empty(then) || is_empty(otherwise) { 1 } else { 2 };
        let first = self.open_selection(index, blocks, is_empty(otherwise));
        let targets = if is_empty(otherwise) {
            [first, self.target(otherwise)]
        } else if is_empty(then) {
            self.control.next += 1;
            [self.target(then), first]
        } else {
            [first, first + 1]
        };
        self.builder.write_parts(Spirv::BranchConditional, &[condition], &targets);
        self.next_block();
    }

    /// Writes an `If` as a bare conditional branch. A branch to a loop's merge or continuing block
    /// needs no merge block of its own.
    fn conditional_jump(&mut self, index: usize, condition: Id, sides: [&Instruction; 2]) {
        // If the loop's body ends right after the `If`, the other side goes straight to the continuing block.
        let ends_body = sides.iter().all(|side| side.op != Op::Continue)
            && self.function.instructions[index + 3].op == Op::Continue
            && self
                .control
                .frames
                .last()
                .is_some_and(|open| self.function.instructions[open.index].op == Op::Loop);
        let onward = match self.control.loops.last().filter(|_| ends_body) {
            Some(open) => open.continuing,
            None => self.builder.new_id(),
        };
        let targets = sides.each(|side| {
            if side.op != Op::Exit {
                return self.target(side);
            }
            if let &[value] = self.function.operands(side) {
                self.results[index] = self.operand(value);
            }
            onward
        });
        self.close_header();
        self.builder.write_parts(Spirv::BranchConditional, &[condition], &targets);
        self.control.next += 2;
        if ends_body {
            self.control.next += 1;
            return self.next_block();
        }
        self.start_block(onward);
    }

    pub(super) fn open_loop(&mut self, index: usize, unrolls: bool) {
        let hint = if unrolls { LoopControl::UNROLL } else { LoopControl::NONE };
        self.leave_header();
        let (header, merge) = self.open(index, 2, false, self.control.loop_exits.len());
        self.control.loops.push(Loop { header, continuing: header + 1, merge, hint });
        self.builder.write(Spirv::Branch, &[header]);
        self.next_block();
    }

    pub(super) fn open_switch(&mut self, index: usize, operands: &[Value]) {
        let (blocks, pairs) = (operands[1].index(), operands[2..].as_chunks().0);
        self.limit(pairs.len(), Limit::KEYS);
        self.push(&operands[..1]);
        let first = self.open_selection(index, blocks, false);
        self.stack.push(first + blocks as Id - 1);
        for [key, block] in pairs {
            let key = key.as_constant().and_then(|key| self.module.constants.bits(key));
            self.stack.extend([key.unwrap_or(0) as u32, first + block.index() as Id]);
        }
        self.emit_statement(Spirv::Switch, &[]);
        self.next_block();
    }

    /// The label that `terminator` branches to. Also records the value that it passes there from the current block.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn target(&mut self, terminator: &Instruction) -> Id {
        let operands = self.function.operands(terminator);
        let given = operands.get(usize::from(terminator.op == Op::BreakIf));
        let exit = given.map(|&value| [self.operand(value), self.control.block]);
        let control = &mut self.control;
        if terminator.op == Op::Exit {
            control.selection_exits.extend(exit.iter().flatten());
            return control.frames.last().map_or(NO_ID, |frame| frame.merge);
        }
        control.loop_exits.extend(exit.iter().flatten());
        control.loops.last().map_or(NO_ID, |open| match terminator.op {
            Op::Continue => open.continuing,
            Op::NextIteration => open.header,
            _ => open.merge,
        })
    }

    /// Writes an `Exit`, an `ExitLoop`, a `Continue` or a `NextIteration`.
    pub(super) fn branch(&mut self, terminator: &Instruction) {
        if terminator.op == Op::Continue {
            self.close_header();
        } else {
            self.leave_header();
        }
        let target = self.target(terminator);
        self.builder.write(Spirv::Branch, &[target]);
        self.next_block();
    }

    pub(super) fn break_if(&mut self, terminator: &Instruction, condition: Value) {
        let header = self.control.loops.last().map_or(NO_ID, |open| open.header);
        let operands = [self.operand(condition), self.target(terminator), header];
        self.builder.write(Spirv::BranchConditional, &operands);
        self.next_block();
    }

    pub(super) fn return_from_function(&mut self, operands: &[Value]) {
        self.stop(if operands.is_empty() { Spirv::Return } else { Spirv::ReturnValue }, operands);
    }

    /// Writes a terminator that goes to no block.
    pub(super) fn stop(&mut self, op: Spirv, operands: &[Value]) {
        self.leave_header();
        self.emit_statement(op, operands);
        self.next_block();
    }

    /// Starts the innermost construct's next block, or its merge block if no block is left.
    fn next_block(&mut self) {
        let Some(frame) = self.control.frames.last_mut() else { return };
        let Frame { index, merge, next_label, blocks_left, skips_else, first_exit } = *frame;
        if blocks_left > 0 {
            frame.blocks_left -= 1;
            frame.next_label += 1;
            return self.start_block(next_label);
        }
        self.control.frames.pop();
        self.control.next += usize::from(skips_else);
        self.start_block(merge);
        let construct = &self.function.instructions[index];
        let exits = if construct.op == Op::Loop {
            self.control.loops.pop();
            &mut self.control.loop_exits
        } else {
            &mut self.control.selection_exits
        };
        if exits.len() > first_exit {
            self.stack.extend(exits.drain(first_exit..));
            self.limit(self.stack.len() / 2, Limit::EXITS);
            let id = self.emit(Spirv::Phi, construct.ty, &[]);
            self.bind(index, id);
        }
    }
}
