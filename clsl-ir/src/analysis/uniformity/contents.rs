//! Tracks what each variable holds while a function is walked.
//!
//! The cost of a branch or an exit is proportional to the number of changed variables, not to the number of all
//! variables. Changes are logged on a *trail*, which is used to undo them, and from which exits copy them.
//!
//! A change is still merged once for each enclosing construct. So where constructs nest very deeply, as in a long
//! `cond` (an else-if chain), a variable is instead assumed everywhere to hold every value that is ever stored in it.

use std::ops::Range;

use super::Given;
use super::graph::{Graph, Mark, Node, UNIFORM};
use crate::ir::{Function, Op, Structure, Value, ValueKind};
use crate::types::Space;

/// A local, or what a pointer parameter points to.
#[derive(Clone, Copy)]
struct Variable {
    held: Node,
    /// The value of `era` when the variable was last put on the trail.
    era: u32,
    /// The positions of its first use and its last.
    first: u32,
    last: u32,
    /// The nesting depth of the variable's first use, if that use overwrites the whole variable.
    depth: Option<u32>,
    /// Whether the block that initializes the variable, and contains all its uses, has ended.
    is_gone: bool,
}

/// A join point, where several exits meet.
#[derive(Default)]
pub(super) struct Meeting {
    /// The node of the value that the exits give. It is `None` until the first exit arrives.
    pub value: Option<Node>,
    /// Each variable that differs from the previous exit: its slot, its node, and whether this exit was the first.
    changes: Vec<(usize, Node, bool)>,
    /// The length of the trail at the last exit.
    seen: usize,
    /// The variables in that part of the trail which have been restored since the last exit.
    restored: Vec<usize>,
}

pub(super) struct Contents {
    /// The locals, then the parameters.
    variables: Vec<Variable>,
    /// Variables that have changed, with what they held before.
    trail: Vec<(usize, Node)>,
    /// Increases whenever the trail is marked. The next change to each variable is then logged again.
    era: u32,
    /// Each variable that an instruction may write, in order.
    writes: Vec<usize>,
    /// The range of `writes` inside each loop that has not been entered yet. The next loop is last.
    loops: Vec<Range<usize>>,
    /// Whether each variable has one node for the whole function.
    is_blurred: bool,
}

/// The index of the variable that `root` points to, where `root` points to a whole variable.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
pub(super) fn slot(function: &Function, root: Value) -> Option<usize> {
    match root.kind() {
        ValueKind::Local(index) => Some(index),
        ValueKind::Parameter(index)
            if function.parameters[index].ty.space() == Some(Space::Function) =>
        {
            Some(function.locals.len() + index)
        }
        _ => None,
    }
}

impl Meeting {
    /// The join point for the exits of a construct that starts when the trail's length is `mark`.
    pub fn at(mark: usize) -> Self {
        Self { seen: mark, ..Self::default() }
    }
}

impl Contents {
    /// Variables are followed from store to store unless constructs nest deeper than `deepest`.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn new(function: &Function, graph: &mut Graph, deepest: usize) -> Self {
        let unused = Variable {
            held: UNIFORM,
            era: 0,
            first: u32::MAX,
            last: 0,
            depth: None,
            is_gone: false,
        };
        let mut variables = vec![unused; function.locals.len() + function.parameters.len()];
        for index in 0..function.parameters.len() {
            if let Some(slot) = slot(function, Value::parameter(index)) {
                variables[slot].held = graph.add(Mark::Given(Given::Contents(index)));
                variables[slot].last = u32::MAX;
            }
        }
        let (mut writes, mut loops) = (Vec::with_capacity(32), Vec::<Range<usize>>::new());
        let structure = Structure::new(function);
        // For each instruction, how many writes come before it.
        let mut writes_before = Vec::with_capacity(function.instructions.len());
        for (instruction, position) in function.instructions.iter().zip(0..) {
            writes_before.push(writes.len());
            match instruction.op {
                op @ (Op::Load | Op::Store | Op::Call) => {
                    let roots = function.operands(instruction).iter();
                    for slot in roots.filter_map(|one| slot(function, function.pointer_root(*one)))
                    {
                        let Variable { first, last, .. } = &mut variables[slot];
                        (*first, *last) = (position.min(*first), position.max(*last));
                        writes.extend((op != Op::Load).then_some(slot));
                    }
                }
                Op::Loop => loops.push(position as usize..structure.end(position as usize)),
                _ => {}
            }
        }
        for range in &mut loops {
            *range = writes_before[range.start]..writes_before[range.end];
        }
        let is_blurred = structure.first_deeper_than(deepest).is_some();
        loops.reverse();
        if is_blurred {
            loops.clear();
            variables
                .iter_mut()
                .for_each(|variable| variable.held = graph.extensible(variable.held));
        }
        Self { variables, trail: Vec::with_capacity(32), era: 1, writes, loops, is_blurred }
    }

    pub fn get(&self, slot: usize) -> Node {
        self.variables[slot].held
    }

    pub fn is_blurred(&self) -> bool {
        self.is_blurred
    }

    pub fn set(&mut self, graph: &mut Graph, slot: usize, node: Node) {
        let variable = &mut self.variables[slot];
        if self.is_blurred {
            return graph.edge(variable.held, node);
        }
        let before = std::mem::replace(&mut variable.held, node);
        if std::mem::replace(&mut variable.era, self.era) != self.era {
            self.trail.push((slot, before));
        }
    }

    /// Notes a store of a whole variable at `position`, inside `depth` constructs.
    pub fn note_replaced(&mut self, slot: usize, position: usize, depth: usize) {
        if self.variables[slot].first == position as u32 {
            self.variables[slot].depth = Some(depth as u32);
        }
    }

    /// Marks the current end of the trail, so that later changes can be undone.
    pub fn mark(&mut self) -> usize {
        self.era += 1;
        self.trail.len()
    }

    /// Gives each variable that the next loop writes a node for what it holds at the loop's head.
    pub fn enter_loop(&mut self, graph: &mut Graph) -> Vec<(usize, Node)> {
        let mut heads = Vec::new();
        self.mark();
        for write in self.loops.pop().unwrap_or_default() {
            let slot = self.writes[write];
            if self.variables[slot].era != self.era {
                let head = graph.extensible(self.get(slot));
                self.set(graph, slot, head);
                heads.push((slot, head));
            }
        }
        heads
    }

    pub fn arrive(&mut self, meeting: &mut Meeting, graph: &mut Graph, value: Node) {
        let is_first = meeting.value.is_none();
        meeting.value = Some(meeting.value.map_or(value, |earlier| graph.both(earlier, value)));
        let changed = self.trail[meeting.seen..].iter().map(|(slot, _)| *slot);
        let changed = meeting.restored.drain(..).chain(changed);
        meeting.changes.extend(changed.map(|slot| (slot, self.get(slot), is_first)));
        meeting.seen = self.mark();
    }

    /// Tells a meeting that the trail is about to be undone back to `mark`.
    pub fn warn(&self, meeting: &mut Meeting, mark: usize) {
        if let Some(undone) = self.trail.get(mark..meeting.seen) {
            meeting.restored.extend(undone.iter().map(|(slot, _)| *slot));
            meeting.seen = mark;
        }
    }

    /// Undoes all changes since `mark`, at the end of the block that spans `block` at nesting depth `depth`.
    pub fn undo(&mut self, mark: usize, block: Range<usize>, depth: usize) {
        for (slot, before) in self.trail.drain(mark..).rev() {
            let variable = &mut self.variables[slot];
            variable.held = before;
            variable.is_gone |= variable.depth == Some(depth as u32)
                && [variable.first, variable.last].iter().all(|at| block.contains(&(*at as usize)));
        }
        self.mark();
    }

    /// Continues after a join point. The trail must already be undone to where the construct started.
    pub fn resume(&mut self, meeting: &Meeting, graph: &mut Graph) {
        for &(slot, node, is_first) in &meeting.changes {
            if !self.variables[slot].is_gone {
                let met = if is_first { node } else { graph.merge(self.get(slot), node) };
                self.set(graph, slot, met);
            }
        }
    }
}
