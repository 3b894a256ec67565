//! Walks a function from its start, tracking what is known about each value on the path to each point.

use clsl_base::{Each, FastMap, Id};

use super::interval::Interval;
use super::survey::{Survey, Trend};
use super::{Needless, WorkgroupSize, is_integer};
use crate::ir::{BuiltIn, Constant, Constants, Effect, Function, Instruction};
use crate::ir::{LARGEST_SUBGROUP, Module, Op, Value, ValueKind};
use crate::types::ScalarSet;

/// How many levels of `and`, `or` and `not` are examined in a condition.
const TEST_DEPTH: u32 = 6;

const NOTHING: Value = Value::literal(0);

/// What is known of a value.
#[derive(Clone, Copy)]
struct Fact {
    bounds: Interval,
    /// An earlier value that equals this one, and that holds the facts of both; or `NOTHING`.
    same: Value,
    /// A value that this one is less than; or `NOTHING`.
    below: Value,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    /// The interval that the variable is assumed to stay within, from its first store on.
    bounds: Option<Interval>,
    /// The variable's current value, with the nesting depth and the position at which that became known.
    held: Option<(Value, u32, u32)>,
}

/// A construct whose blocks are being walked.
struct Open {
    index: usize,
    blocks_left: usize,
    /// The position at which the construct's current block starts.
    start: usize,
    /// How many narrowings were made before the construct.
    narrowed: usize,
    /// For an `If` that is not needed, the position after it.
    resume: Option<usize>,
    /// For a loop, whether it has a `Continue` anywhere other than at the end of its body.
    continues_early: bool,
    /// The position of the innermost loop among the open constructs.
    innermost_loop: Option<usize>,
    /// The interval of the values that the construct's exits give.
    given: Option<Interval>,
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    survey: &'a Survey<'a>,
    size: WorkgroupSize,
    /// The facts about each instruction, followed by those about each parameter.
    facts: Vec<Fact>,
    /// What each fact was before a test narrowed it.
    narrowed: Vec<(usize, Fact)>,
    variables: Vec<Variable>,
    /// For each buffer, the first instruction that read its length.
    lengths: FastMap<Value, Value>,
    open: Vec<Open>,
    found: Needless,
    refuted: Vec<usize>,
}

/// Returns the needless instructions, and the locals whose trends were refuted. The first result is
/// valid only if the second is empty.
pub(super) fn walk(
    module: &Module,
    function: &Function,
    survey: &Survey,
    size: WorkgroupSize,
) -> (Needless, Vec<usize>) {
    let fact = |bounds| Fact { bounds, same: NOTHING, below: NOTHING };
    let mut facts = Vec::with_capacity(function.instructions.len() + function.parameters.len());
    facts.resize(function.instructions.len(), fact(Interval::ANY));
    facts.extend(function.parameters.iter().map(|one| fact(Interval::of_type(one.ty))));
    let variables = vec![Variable::default(); function.locals.len()];
    let (narrowed, lengths, open, found, refuted) = Default::default();
    let mut walk = Walk {
        module,
        function,
        survey,
        size,
        facts,
        narrowed,
        variables,
        lengths,
        open,
        found,
        refuted,
    };
    let mut index = 0;
    while let Some(instruction) = function.instructions.get(index) {
        index = match instruction.op.effect() {
            Effect::Construct => walk.open(index, instruction),
            Effect::Terminator => walk.end_block(index, instruction),
            Effect::Pure | Effect::Reads | Effect::Writes => {
                walk.statement(index, instruction);
                index + 1
            }
        };
    }
    (walk.found, walk.refuted)
}

pub(super) fn of_constant(constants: &Constants, id: Id<Constant>) -> Interval {
    let ty = constants[id].ty;
    if ty.is_vector() {
        let parts = constants.parts(id).iter().map(|part| of_constant(constants, *part));
        return parts.reduce(Interval::hull).unwrap_or(Interval::ANY);
    }
    constants.integer(id).map_or(Interval::ANY, Interval::exactly)
}

impl<'a> Walk<'a> {
    /// The representative of `value`: the earlier, equal value that holds its facts, or else `value` itself.
    fn first(&self, value: Value) -> Value {
        match value.as_instruction().map(|index| self.facts[index].same) {
            None | Some(NOTHING) => value,
            Some(same) => same,
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn slot(&self, first: Value) -> Option<usize> {
        match first.kind() {
            ValueKind::Instruction(index) => Some(index),
            ValueKind::Parameter(index) => Some(self.function.instructions.len() + index),
            _ => None,
        }
    }

    fn bounds(&self, value: Value) -> Interval {
        let first = self.first(value);
        match first.as_constant() {
            Some(id) => of_constant(&self.module.constants, id),
            None => self.slot(first).map_or(Interval::ANY, |slot| self.facts[slot].bounds),
        }
    }

    fn origin(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let instruction = &self.function.instructions[self.first(value).as_instruction()?];
        Some((instruction.op, self.function.operands(instruction)))
    }

    fn statement(&mut self, index: usize, instruction: &Instruction) {
        let (op, all) = (instruction.op, Interval::of_type(instruction.ty));
        if op == Op::Nop || all == Interval::ANY && !matches!(op, Op::Store | Op::Select) {
            return;
        }
        let operands = self.function.operands(instruction);
        if let Some(copied) = self.copied(op, operands) {
            if copied.as_constant().is_none() {
                self.found.copies.push((index, copied));
            }
            return self.facts[index].same = self.first(copied);
        }
        let (mut same, mut below) = (NOTHING, NOTHING);
        let bounds = match (op, operands) {
            (Op::Store, &[pointer, value]) => return self.store(index, pointer, value),
            (Op::Load, &[pointer]) => self.load(index, pointer, &mut same),
            (Op::ArrayLength, &[buffer]) => {
                same = *self.lengths.get_or_insert(buffer, Value::instruction(index));
                // A buffer's size in bytes fits in 32 bits, so only a count of single bytes can overflow an `:int`.
                let holds_bytes = self
                    .module
                    .types
                    .scalars(self.module.type_of(self.function, buffer).pointee())
                    .meets(ScalarSet::INTEGERS_8);
                if holds_bytes { all } else { Interval::NATURAL }
            }
            (Op::Bitcast, &[value])
                if self.module.type_of(self.function, value).rows() != instruction.ty.rows() =>
            {
                all
            }
            (Op::Bitcast | Op::Convert, &[value]) if all.contains(self.bounds(value)) => {
                same = self.first(value);
                self.bounds(value)
            }
            (Op::Extract, &[vector, axis]) => match self.origin(vector) {
                Some((Op::Load, &[pointer])) if pointer.as_instruction().is_none() => {
                    self.built_in(pointer, Some(axis.index()))
                }
                _ => self.bounds(vector),
            },
            (Op::Swizzle, [vector, ..]) => self.bounds(*vector),
            (Op::Select, &[_, yes, no]) => self.bounds(yes).hull(self.bounds(no)),
            (Op::Construct, parts) => {
                parts.iter().map(|part| self.bounds(*part)).reduce(Interval::hull).unwrap_or(all)
            }
            (Op::Clamp, &[value, low, high]) if self.is_at_most(low, high) => {
                let raised = self.bounds(value).binary(Op::Max, self.bounds(low));
                raised.binary(Op::Min, self.bounds(high))
            }
            (Op::Less, &[a, b]) if self.is_below(a, b) => Interval::exactly(1),
            (_, &[a]) => self.bounds(a).unary(op),
            (_, &[a, b]) => {
                let (op, b) = self.divisor(op, a, b).map_or((op, b), |divisor| (Op::Rem, divisor));
                let second = self.bounds(b);
                if matches!(op, Op::Mod | Op::Rem) && second.low > 0 {
                    below = self.first(b);
                }
                self.bounds(a).binary_of(instruction.ty, op, second)
            }
            _ => all,
        };
        self.facts[index] = Fact { bounds: bounds.wrapped(all), same, below };
    }

    /// The operand that an operation's result is known to equal.
    fn copied(&self, op: Op, operands: &[Value]) -> Option<Value> {
        let either = |a, b, holds: &dyn Fn(Value, Value) -> bool| {
            holds(a, b).then_some(a).or_else(|| holds(b, a).then_some(b))
        };
        match (op, operands) {
            (Op::Select, &[test, yes, no]) => {
                self.bounds(test).truth().map(|truth| if truth { yes } else { no })
            }
            (Op::Min | Op::And, &[a, b]) => either(a, b, &|a, b| self.is_at_most(a, b)),
            (Op::Max | Op::Or, &[a, b]) => either(a, b, &|a, b| self.is_at_most(b, a)),
            (Op::Clamp, &[value, low, high]) => {
                (self.is_at_most(low, value) && self.is_at_most(value, high)).then_some(value)
            }
            _ => None,
        }
    }

    /// Returns `divisor` if the operation is `a - a / divisor * divisor`, which computes a remainder from a quotient.
    fn divisor(&self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (Op::Subtract, (Op::Multiply, &[quotient, divisor])) = (op, self.origin(b)?) else {
            return None;
        };
        (self.origin(quotient)? == (Op::Divide, &[a, divisor][..]) && self.bounds(divisor).low > 0)
            .then_some(divisor)
    }

    fn is_at_most(&self, a: Value, b: Value) -> bool {
        self.bounds(a).high <= self.bounds(b).low
    }

    fn is_below(&self, a: Value, b: Value) -> bool {
        self.slot(self.first(a)).is_some_and(|slot| self.facts[slot].below == self.first(b))
    }

    /// The interval of a built-in input. For a vector, it covers the component `axis`, or all components.
    fn built_in(&self, pointer: Value, axis: Option<usize>) -> Interval {
        let ValueKind::Global(global) = pointer.kind() else { return Interval::ANY };
        let mut counts = self.size.axes.iter().map(|count| count.map(i128::from));
        let subgroup = self.size.subgroup;
        let count = match (self.module.globals[global].built_in(), axis) {
            (Some(BuiltIn::LocalInvocationId), Some(axis)) => counts.nth(axis).flatten(),
            (Some(BuiltIn::LocalInvocationId), None) => {
                counts.try_fold(1, |most: i128, count| Some(most.max(count?)))
            }
            (Some(BuiltIn::SubgroupSize), _) => {
                let [least, most] = [1, LARGEST_SUBGROUP].each(|end| subgroup.unwrap_or(end));
                return Interval::new(least.into(), most.into());
            }
            (Some(BuiltIn::SubgroupInvocationId), _) => {
                Some(subgroup.unwrap_or(LARGEST_SUBGROUP).into())
            }
            (Some(BuiltIn::SubgroupId), _) => counts
                .try_fold(1, |all: i128, count| all.checked_mul(count?))
                .map(|all| all / i128::from(subgroup.unwrap_or(1))),
            (Some(BuiltIn::LocalInvocationIndex), _) => {
                counts.try_fold(1, |all: i128, count| all.checked_mul(count?))
            }
            _ => None,
        };
        count.map_or(Interval::ANY, |count| Interval::new(0, count - 1))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn tracked(&self, pointer: Value) -> Option<usize> {
        match pointer.kind() {
            ValueKind::Local(local) if self.survey.trends[local] != Trend::Untracked => Some(local),
            _ => None,
        }
    }

    fn load(&mut self, index: usize, pointer: Value, same: &mut Value) -> Interval {
        let Some(local) = self.tracked(pointer) else {
            return match self.origin(pointer) {
                Some((Op::Access, &[vector, axis])) => {
                    let axis = axis.as_constant().and_then(|id| self.module.constants.bits(id));
                    axis.map_or(Interval::ANY, |axis| self.built_in(vector, Some(axis as usize)))
                }
                _ => self.built_in(pointer, None),
            };
        };
        let is_around = |&(_, depth, position): &(Value, u32, u32)| {
            let around = depth.checked_sub(1).map(|depth| self.open.get(depth as usize));
            around.is_none_or(|open| open.is_some_and(|open| open.start <= position as usize))
        };
        match self.variables[local].held.filter(is_around) {
            Some((held, ..)) => *same = held,
            None => self.hold(local, Value::instruction(index), index),
        }
        self.variables[local].bounds.unwrap_or(Interval::ANY)
    }

    fn hold(&mut self, local: usize, value: Value, index: usize) {
        self.variables[local].held = Some((value, self.open.len() as u32, index as u32));
    }

    fn store(&mut self, index: usize, pointer: Value, value: Value) {
        let Some(local) = self.tracked(pointer) else { return };
        let (stored, all) = (self.bounds(value), Interval::of_type(self.function.locals[local].ty));
        let supposed =
            self.variables[local].bounds.get_or_insert(match self.survey.trends[local] {
                Trend::Steady => stored,
                Trend::Rising => Interval::new(stored.low, all.high),
                Trend::Falling => Interval::new(all.low, stored.high),
                Trend::Unassigned | Trend::Any | Trend::Untracked => Interval::ANY,
            });
        if !supposed.contains(stored) {
            self.refuted.push(local);
        }
        self.hold(local, self.first(value), index);
    }

    fn narrow(&mut self, value: Value, bounds: Interval, below: Value) {
        let Some(slot) = self.slot(self.first(value)) else { return };
        let fact = &mut self.facts[slot];
        self.narrowed.push((slot, *fact));
        fact.bounds = fact.bounds.within(bounds);
        if below != NOTHING {
            fact.below = below;
        }
    }

    /// Records that the `:bool` `test` has the value `truth`.
    fn assume(&mut self, test: Value, truth: bool, depth: u32) {
        let origin = self.origin(test).filter(|_| depth < TEST_DEPTH);
        self.narrow(test, Interval::exactly(truth.into()), NOTHING);
        match (origin, truth) {
            (Some((Op::Not, &[a])), _) => self.assume(a, !truth, depth + 1),
            (Some((Op::And, &[a, b])), true) | (Some((Op::Or, &[a, b])), false) => {
                self.assume(a, truth, depth + 1);
                self.assume(b, truth, depth + 1);
            }
            (Some((op, &[a, b])), _) if is_integer(self.module.type_of(self.function, a)) => {
                match (op, truth) {
                    (Op::Less, true) | (Op::GreaterEqual, false) => self.order(a, b, 1),
                    (Op::Greater, true) | (Op::LessEqual, false) => self.order(b, a, 1),
                    (Op::LessEqual, true) | (Op::Greater, false) => self.order(a, b, 0),
                    (Op::GreaterEqual, true) | (Op::Less, false) => self.order(b, a, 0),
                    (Op::Equal, true) | (Op::NotEqual, false) => {
                        self.order(a, b, 0);
                        self.order(b, a, 0);
                    }
                    (Op::Equal, false) | (Op::NotEqual, true) if self.is_at_most(b, a) => {
                        self.order(b, a, 1)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Records that `a + gap <= b`, where `gap` is 0 or 1.
    fn order(&mut self, a: Value, b: Value, gap: i128) {
        let (low, high) = (self.bounds(a).low + gap, self.bounds(b).high - gap);
        let below = if gap == 1 { self.first(b) } else { NOTHING };
        self.narrow(a, Interval { high, ..Interval::ANY }, below);
        self.narrow(b, Interval { low, ..Interval::ANY }, NOTHING);
    }

    fn forget_since(&mut self, narrowed: usize) {
        for (slot, fact) in self.narrowed.drain(narrowed..).rev() {
            self.facts[slot] = fact;
        }
    }

    /// The positions of the terminators of an `If` or a `Loop`.
    fn ends(&self, construct: usize) -> [usize; 2] {
        [self.survey.structure.block_end(construct), self.survey.structure.end(construct)]
    }

    /// Enters a construct, and returns the position at which the walk continues.
    fn open(&mut self, index: usize, instruction: &Instruction) -> usize {
        let mut open = Open {
            index,
            blocks_left: self.function.block_count(instruction),
            start: index + 1,
            narrowed: self.narrowed.len(),
            resume: None,
            continues_early: false,
            innermost_loop: self.open.last().and_then(|outer| outer.innermost_loop),
            given: None,
        };
        match (instruction.op, self.function.operands(instruction)) {
            (Op::If, &[test]) => match self.taken_block(index, test) {
                Some([before, exit]) => {
                    let after = self.ends(index)[1] + 1;
                    self.found.skipped.extend([index..before + 1, exit..after]);
                    (open.start, open.resume) = (before + 1, Some(after));
                }
                None => self.assume(test, true, 0),
            },
            (Op::Loop, _) => {
                open.innermost_loop = Some(self.open.len());
                let (stores, [_, end]) = (&self.survey.stores, self.ends(index));
                let inside = &stores[stores.partition_point(|(at, _)| (*at as usize) < index)..];
                for &(_, local) in inside.iter().take_while(|(at, _)| (*at as usize) < end) {
                    self.variables[local as usize].held = None;
                }
            }
            _ => {}
        }
        let start = open.start;
        self.open.push(open);
        start
    }

    /// If an `If` always takes one block, and that block can replace it, returns the positions of the instruction
    /// before the block and of the block's exit. The other block must not leave a loop: code follows the loop, so the
    /// loop must keep its exits.
    fn taken_block(&self, index: usize, test: Value) -> Option<[usize; 2]> {
        let (truth, [middle, end]) = (self.bounds(test).truth()?, self.ends(index));
        let (taken, other) = if truth { ([index, middle], middle) } else { ([middle, end], index) };
        let exit = &self.function.instructions[taken[1]];
        let gives_constant =
            self.function.operands(exit).iter().any(|value| value.as_constant().is_some());
        (exit.op == Op::Exit && !gives_constant && !self.survey.breaks[other]).then_some(taken)
    }

    fn end_block(&mut self, index: usize, terminator: &Instruction) -> usize {
        let Some(mut open) = self.open.pop() else { return index + 1 };
        let construct = &self.function.instructions[open.index];
        match (terminator.op, self.function.operands(terminator), open.resume) {
            (_, given, Some(after)) => {
                if let &[value] = given {
                    self.found.copies.push((open.index, value));
                    self.facts[open.index].same = self.first(value);
                }
                return after;
            }
            (Op::Exit, &[value], _) => {
                let given = self.bounds(value);
                open.given = Some(open.given.map_or(given, |earlier| earlier.hull(given)));
            }
            (Op::Continue, ..) => {
                if let Some(outer) = open.innermost_loop.and_then(|at| self.open.get_mut(at)) {
                    outer.continues_early = true;
                }
            }
            _ => {}
        }
        open.blocks_left -= 1;
        // If only one path leads to the continuing block, everything known at the end of the body holds there too.
        if construct.op != Op::Loop || open.blocks_left == 0 || open.continues_early {
            self.forget_since(open.narrowed);
            open.start = index + 1;
        }
        let test = (construct.op == Op::If).then(|| self.function.operands(construct)[0]);
        if open.blocks_left > 0 {
            test.inspect(|test| self.assume(*test, false, 0));
            self.open.push(open);
            return index + 1;
        }
        let all = Interval::of_type(construct.ty);
        self.facts[open.index].bounds = open.given.unwrap_or(all).wrapped(all);
        if let Some(test) = test {
            let exits = self.ends(open.index).each(|end| self.function.instructions[end].op);
            if (exits[0] == Op::Exit) != (exits[1] == Op::Exit) {
                self.assume(test, exits[0] == Op::Exit, 0);
            }
        }
        index + 1
    }
}
