//! Replaces each read of a variable that is never assigned by the variable's initial value.
//!
//! Inside a loop, the checker cannot yet tell whether a variable from outside will be assigned, so it loads the
//! variable. But code must be judged the same inside and outside a loop, especially by the uniformity analysis. So
//! once a function is complete, this pass applies the rule that the checker applies outside a loop: a choice by a
//! constant depends only on the value that it chooses.
//!
//! Arithmetic on constants is tracked, but not rewritten. It is already uniform, and a target may refuse a constant
//! operand even in code that a guard keeps from running.

use std::ops::Range;

use clsl_base::FastMap;
use clsl_ir::ir::{Effect, Function, Instruction, Module, Op, Structure, Value, ValueKind, fold};
use clsl_ir::types::Type;

/// What has been found out about one instruction's result.
#[derive(Clone, Copy)]
enum Finding {
    Nothing,
    /// This value replaces the result in every later instruction.
    Replaced(Value),
    /// The result is known to be this constant.
    Constant(Value),
}

struct Forwarder<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    findings: Vec<Finding>,
    /// The nesting of the function's blocks, which is worked out when it is first needed.
    structure: Option<Structure>,
    /// For the exit of each block that a constant has chosen, that block's construct.
    chosen: FastMap<usize, usize>,
    /// Whether some block has been found to give a constant `:bool`.
    has_known_exit: bool,
}

/// Runs the pass. `first_values` has, for each local, the value that replaces its loads, if any. A function with an
/// error may be ill formed, so unless `is_whole`, only the loads are replaced.
pub(crate) fn forward(
    module: &mut Module,
    function: &mut Function,
    first_values: &[Option<Value>],
    is_whole: bool,
) {
    let count = function.instructions.len();
    let mut forwarder = Forwarder {
        module,
        function,
        findings: vec![Finding::Nothing; count],
        structure: None,
        chosen: FastMap::default(),
        has_known_exit: false,
    };
    for index in 0..count {
        let instruction = &forwarder.function.instructions[index];
        let (op, operands) = (instruction.op, instruction.operand_range());
        let has_news = forwarder.replace_operands(operands.clone());
        if !has_news && !matches!(op, Op::Load | Op::If | Op::Switch | Op::Exit) {
            continue;
        }
        match (op, &forwarder.function.pool[operands]) {
            (Op::Load, &[pointer]) => {
                if let ValueKind::Local(local) = pointer.kind()
                    && let Some(&Some(first)) = first_values.get(local)
                {
                    forwarder.replace(index, first);
                }
            }
            _ if !is_whole => {}
            (Op::If | Op::Switch, _) => forwarder.choose(index),
            (Op::Exit, &[value]) => forwarder.exit(index, value, has_news),
            (Op::Nop, _) => {}
            (op, _) if has_news && op.effect() == Effect::Pure => forwarder.simplify(index),
            _ => {}
        }
    }
}

impl Forwarder<'_> {
    /// Updates the operands in this range of the pool, and returns whether anything new is known about any of them.
    #[inline]
    fn replace_operands(&mut self, operands: Range<usize>) -> bool {
        let mut has_news = false;
        for operand in &mut self.function.pool[operands] {
            let Some(index) = operand.as_instruction() else { continue };
            match self.findings[index] {
                Finding::Replaced(replacement) => {
                    *operand = replacement;
                    has_news = true;
                }
                Finding::Constant(_) => has_news = true,
                Finding::Nothing => {}
            }
        }
        has_news
    }

    /// Removes an instruction whose result is `value`.
    fn replace(&mut self, index: usize, value: Value) {
        self.findings[index] = match self.finding(value) {
            earlier @ Finding::Replaced(_) => earlier,
            Finding::Nothing | Finding::Constant(_) => Finding::Replaced(value),
        };
        self.function.instructions[index].op = Op::Nop;
    }

    fn finding(&self, value: Value) -> Finding {
        value.as_instruction().map_or(Finding::Nothing, |index| self.findings[index])
    }

    /// The constant that a value is known to be, or else the value itself.
    fn known(&self, value: Value) -> Value {
        if let Finding::Constant(constant) = self.finding(value) { constant } else { value }
    }

    fn truth(&self, value: Value) -> Option<bool> {
        let constant = self.known(value).as_constant()?;
        let constants = &self.module.constants;
        (constants[constant].ty == Type::BOOL).then(|| constants.bits(constant) == Some(1))
    }

    /// Simplifies an operation with no effects, now that more is known about one of its operands.
    fn simplify(&mut self, index: usize) {
        let instruction = self.function.instructions[index];
        if let Some(value) = self.deciding_operand(&instruction) {
            return self.replace(index, value);
        }
        let mut operands = Vec::new();
        for &operand in self.function.operands(&instruction) {
            let known = self.known(operand);
            if !matches!(known.kind(), ValueKind::Constant(_) | ValueKind::Literal(_)) {
                return;
            }
            operands.push(known);
        }
        let folded = fold(self.module, instruction.op, instruction.ty, &operands);
        self.findings[index] = folded.map_or(Finding::Nothing, Finding::Constant);
    }

    /// The operand, or the part of one, that is the instruction's result whatever the other operands are.
    fn deciding_operand(&self, instruction: &Instruction) -> Option<Value> {
        match (instruction.op, self.function.operands(instruction)) {
            (Op::And | Op::Or, &[a, b]) => {
                let deciding = Some(instruction.op == Op::Or);
                if self.truth(a) == deciding {
                    Some(a)
                } else {
                    (self.truth(b) == deciding).then_some(b)
                }
            }
            (Op::Select, &[test, yes, no]) => match self.truth(test) {
                Some(truth) => Some(if truth { yes } else { no }),
                None => (self.truth(yes)? == self.truth(no)?).then_some(yes),
            },
            (Op::Extract, &[whole, position]) => {
                let made = &self.function.instructions[whole.as_instruction()?];
                let parts = self.function.operands(made);
                let is_whole = made.op == Op::Construct
                    && self.module.types.part_count(made.ty) == Some(parts.len() as u32);
                is_whole.then(|| parts[position.index()])
            }
            _ => None,
        }
    }

    /// If a constant chooses among a construct's blocks, makes the blocks that cannot run give zero.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn choose(&mut self, construct: usize) {
        let instruction = self.function.instructions[construct];
        let operands = self.function.operands(&instruction);
        let key = self.known(operands[0]);
        if instruction.ty == Type::VOID || key.as_constant().is_none() {
            return;
        }
        let count = self.function.block_count(&instruction);
        let chosen = match instruction.op {
            Op::If => usize::from(self.truth(key) == Some(false)),
            _ => chosen_case(key, &operands[2..], count),
        };
        let zero = Value::constant(self.module.constants.zero(instruction.ty));
        let structure = self.structure.get_or_insert_with(|| Structure::new(self.function));
        let mut exit = construct;
        for block in 0..count {
            exit = structure.block_end(exit);
            if block == chosen {
                self.chosen.insert(exit, construct);
            } else if self.function.instructions[exit].op == Op::Exit {
                self.function.rewrite(exit, Op::Exit, Type::VOID, &[zero]);
            }
        }
    }

    /// Follows the value that a block gives to its construct.
    fn exit(&mut self, index: usize, value: Value, has_news: bool) {
        let known = self.known(value);
        if known.as_constant().is_none() {
            return;
        }
        if let Some(&construct) = self.chosen.get(&index) {
            self.findings[construct] = Finding::Constant(known);
            return;
        }
        let Some(truth) = self.truth(known) else { return };
        self.has_known_exit |= has_news;
        if !self.has_known_exit {
            return;
        }
        // If both blocks of an `If` give the same boolean, so does the `If`, as in `(and varying nil)`.
        let structure = self.structure.get_or_insert_with(|| Structure::new(self.function));
        let Some(construct) = structure.parent(index) else { return };
        let first_exit = structure.block_end(construct);
        let first = &self.function.instructions[first_exit];
        if self.function.instructions[construct].op == Op::If
            && first_exit != index
            && let (Op::Exit, &[other]) = (first.op, self.function.operands(first))
            && self.truth(other) == Some(truth)
        {
            self.findings[construct] = Finding::Replaced(known);
        }
    }
}

/// Which of `count` blocks a `Switch` runs for a constant key. `cases` holds each key and its block.
pub(crate) fn chosen_case(key: Value, cases: &[Value], count: usize) -> usize {
    cases.chunks(2).find(|case| case[0] == key).map_or(count - 1, |case| case[1].index())
}
