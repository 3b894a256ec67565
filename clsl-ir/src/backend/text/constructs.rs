//! Writes branches, loops and switches, and the statements that leave them.

use super::body::{Body, Lines};
use super::{Dialect, Expression, Operand, Printed, unsupported};
use crate::ir::{Effect, Instruction, Op};
use crate::types::Type;

/// The greatest statement depth that Chromium's compiler accepts. It counts each statement and each enclosing block,
/// starting at the function's body, and treats each `else if` as nested in the `if` before it.
const DEEPEST_WGSL: u32 = 127;

/// A chain of more `If`s than this is written flat in WGSL, where that is allowed.
const LONGEST_CHAIN: u32 = 16;

/// How a construct is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Loop,
    Switch,
    If,
    /// An `If` whose else block is only the next `If` of its chain, so that they share an `else if`.
    IfElseIf,
    /// The first `If` of a long chain. The chain is wrapped in a switch with one case, and the first block of each `If`
    /// ends with a `break`. So the else blocks need no braces, and the chain does not nest.
    FlatChain,
    /// A later `If` of such a chain.
    FlatLink,
}

/// A construct whose blocks are being written.
pub(super) struct Frame<'f> {
    instruction: &'f Instruction,
    shape: Shape,
    /// Whether it is an `If` that is written as the `else if` of the one around it.
    is_else_if: bool,
    /// The depth of its own statement, as [`DEEPEST_WGSL`] counts.
    depth: u32,
    /// The variable that the construct's exits assign.
    result: String,
    /// Its condition, or its selector.
    subject: String,
    /// The lines before the construct, followed by the lines of each finished block.
    blocks: Vec<Lines>,
    /// Whether this is a loop with a `continue` in a nested block of its body.
    is_continued: bool,
    /// Whether a block inside it returns, or leaves a loop that is this construct or is around it.
    is_left: bool,
    /// Whether this is a switch that contains a jump out of the enclosing loop.
    leaves_loop: bool,
    /// The flag that carries that jump out of the switch, since `break` would leave only the switch.
    leaving: Option<String>,
}

impl<'a, 'f, D: Dialect<'a>> Body<'f, D> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn open(
        &mut self,
        instruction: &'f Instruction,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let index = self.results.len();
        let mut depth = self.frames.last().map_or(2, |frame| self.depth_inside(frame));
        let previous = self.frames.last_mut().filter(|_| self.chains.continues(index));
        let mut shape = match instruction.op {
            Op::Loop => Shape::Loop,
            Op::Switch => Shape::Switch,
            _ => Shape::If,
        };
        let (mut result, mut is_else_if) = (String::new(), false);
        if let Some(previous) = previous {
            result.clone_from(&previous.result);
            if matches!(previous.shape, Shape::FlatChain | Shape::FlatLink) {
                shape = Shape::FlatLink;
            } else if self.lines.is_empty() {
                (previous.shape, depth, is_else_if) = (Shape::IfElseIf, previous.depth + 1, true);
            }
        } else if D::IS_WGSL
            && self.chains.length(index) > LONGEST_CHAIN
            && !self.dialect.checks_uniformity()
        {
            (shape, depth) = (Shape::FlatChain, depth + 3);
        }
        if result.is_empty() && instruction.ty != Type::VOID {
            result = self.name(instruction);
            let line = self.dialect.variable(&result, instruction.ty, None)?;
            self.line(line);
        }
        let frame = Frame {
            instruction,
            shape,
            is_else_if,
            depth,
            result: result.clone(),
            subject: operands.first().map_or("", Operand::bare).to_owned(),
            blocks: vec![std::mem::take(&mut self.lines)],
            is_continued: false,
            is_left: false,
            leaves_loop: false,
            leaving: None,
        };
        // Allow for an `if` that we may add at the start of a loop's body.
        let deepest = self.depth_inside(&frame) + if shape == Shape::Loop { 2 } else { 0 };
        if D::IS_WGSL && deepest > DEEPEST_WGSL {
            let message = "WGSL has no nesting of branches and loops this deep, in browsers";
            let help = "move the inner ones into a function; about 60 levels fit. \
                        Each clause of a `cond` nests if the shader has a barrier, so use `case` for a long one";
            return Err(unsupported(None, message.into(), help));
        }
        self.frames.push(frame);
        Ok(Expression::tight(result))
    }

    /// The depth of a statement in the block of `frame` that is being written.
    fn depth_inside(&self, frame: &Frame) -> u32 {
        let is_first_block = frame.blocks.len() == 1;
        frame.depth
            + match frame.shape {
                Shape::FlatChain | Shape::FlatLink if !is_first_block => 0,
                Shape::Loop if !is_first_block => 3,
                Shape::Switch if self.dialect.checks_uniformity() => {
                    let halvings = self.function.block_count(frame.instruction).next_power_of_two();
                    (2 * halvings.ilog2()).max(3)
                }
                Shape::Switch => 3,
                Shape::Loop | Shape::If | Shape::IfElseIf | Shape::FlatChain | Shape::FlatLink => 2,
            }
    }

    /// The statement that leaves the innermost loop.
    fn leave(&mut self) -> String {
        let is_breakable = |frame: &&mut Frame| {
            matches!(frame.shape, Shape::Loop | Shape::Switch | Shape::FlatChain)
        };
        let around = self.frames.iter_mut().rev().filter(is_breakable);
        for switch in around.take_while(|frame| frame.shape != Shape::Loop) {
            switch.leaves_loop = true;
            if !self.dialect.checks_uniformity() {
                let names = self.dialect.names();
                let flag = switch.leaving.get_or_insert_with(|| names.inner(Some("leaving")));
                return format!("{flag} = true; break;");
            }
        }
        "break;".into()
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn terminate(&mut self, op: Op, operands: &[Operand]) -> Printed<()> {
        let innermost_loop = self.frames.iter().rposition(|frame| frame.shape == Shape::Loop);
        let (target, value) = match op {
            Op::Exit => (self.frames.len().checked_sub(1), operands.first()),
            Op::ExitLoop => (innermost_loop, operands.first()),
            Op::BreakIf => (innermost_loop, operands.get(1)),
            _ => (None, None),
        };
        if let Some((target, value)) = target.zip(value)
            && self.frames[target].result != value.bare()
        {
            self.line(format!("{} = {};", self.frames[target].result, value.bare()));
        }
        let line = self.jump(op, operands.first(), innermost_loop)?;
        let left = match op {
            Op::Return | Op::Unreachable if line.is_some() => &mut self.frames[..],
            Op::ExitLoop | Op::BreakIf => &mut self.frames[innermost_loop.unwrap_or(0)..],
            _ => &mut [],
        };
        left.iter_mut().for_each(|frame| frame.is_left = true);
        self.lines.extend(line.map(|line| (0, line)));
        let Some(mut frame) = self.frames.pop() else { return Ok(()) };
        frame.blocks.push(std::mem::take(&mut self.lines));
        if frame.blocks.len() > self.function.block_count(frame.instruction) {
            return self.close(frame);
        }
        self.frames.push(frame);
        Ok(())
    }

    /// The statement for a terminator, or `None` if falling off the end of its block has the same effect.
    fn jump(
        &mut self,
        op: Op,
        operand: Option<&Operand>,
        innermost_loop: Option<usize>,
    ) -> Printed<Option<String>> {
        let frame = self.frames.last();
        // Control never gets past a construct that no exit leaves, and the target can see that.
        let follows_construct = self.function.instructions[..self.results.len()]
            .last()
            .is_some_and(|before| before.op.effect() == Effect::Terminator)
            && !self.lines.is_empty();
        Ok(match (op, operand) {
            (Op::Exit, _) => frame
                .filter(|frame| match frame.shape {
                    Shape::Switch => !D::IS_WGSL,
                    Shape::FlatChain | Shape::FlatLink => frame.blocks.len() == 1,
                    Shape::Loop | Shape::If | Shape::IfElseIf => false,
                })
                .map(|_| "break;".into()),
            (Op::ExitLoop, _) => Some(self.leave()),
            (Op::Continue, _) => innermost_loop.filter(|at| at + 1 < self.frames.len()).map(|at| {
                self.frames[at].is_continued = true;
                "continue;".into()
            }),
            (Op::BreakIf, Some(test)) if D::IS_WGSL => Some(format!("break if {};", test.bare())),
            (Op::BreakIf, Some(test)) => Some(format!("if ({}) break;", test.bare())),
            (Op::Return, Some(value)) => Some(format!("return {};", value.bare())),
            (Op::Unreachable, _)
                if follows_construct
                    && frame.is_some_and(|frame| D::IS_WGSL || frame.shape == Shape::IfElseIf) =>
            {
                None
            }
            (Op::Unreachable, _) if self.function.result != Type::VOID => {
                Some(format!("return {};", self.dialect.zero(self.function.result)?))
            }
            (Op::Return | Op::Unreachable, _) => frame.map(|_| "return;".into()),
            _ => None,
        })
    }

    fn close(&mut self, mut frame: Frame<'f>) -> Printed<()> {
        let mut blocks = std::mem::take(&mut frame.blocks).into_iter();
        self.lines = blocks.next().unwrap_or_default();
        if let Some(flag) = &frame.leaving {
            let line = self.dialect.variable(flag, Type::BOOL, Some("false"))?;
            self.line(line);
        }
        let mut next = || blocks.next().unwrap_or_default();
        let keyword = if frame.is_else_if { "} else if" } else { "if" };
        match frame.shape {
            Shape::Switch => self.switch(&frame, blocks.collect())?,
            Shape::Loop => self.repeat(&frame, next(), next())?,
            Shape::If => self.branch(keyword, &frame.subject, next(), next()),
            Shape::IfElseIf => {
                self.nest(format!("{keyword} ({}) {{", frame.subject), next());
                self.lines.append(&mut next());
            }
            Shape::FlatLink => {
                self.braced(format!("if ({})", frame.subject), next());
                self.lines.append(&mut next());
            }
            Shape::FlatChain => {
                let before = std::mem::take(&mut self.lines);
                self.braced(format!("if ({})", frame.subject), next());
                self.lines.append(&mut next());
                let clauses = std::mem::replace(&mut self.lines, before);
                self.nest("switch (0i) { default: {".into(), clauses);
                self.line("} }".into());
            }
        }
        if let Some(flag) = frame.leaving {
            let leave = self.leave();
            self.line(format!("if ({flag}) {{ {leave} }}"));
        }
        Ok(())
    }

    fn branch(&mut self, keyword: &str, condition: &str, then: Lines, otherwise: Lines) {
        if otherwise.is_empty() {
            self.braced(format!("{keyword} ({condition})"), then);
        } else if then.is_empty() {
            self.braced(format!("{keyword} (!({condition}))"), otherwise);
        } else {
            self.nest(format!("{keyword} ({condition}) {{"), then);
            self.braced("} else".into(), otherwise);
        }
    }

    fn repeat(&mut self, frame: &Frame, mut body: Lines, continuing: Lines) -> Printed<()> {
        if D::IS_WGSL && !frame.is_left {
            if self.dialect.checks_uniformity() {
                let message = "WGSL has no loop that never ends, in a shader with a barrier";
                let help = "leave it with `(return)`";
                return Err(unsupported(Some(frame.instruction.span), message.into(), help));
            }
            // WGSL refuses a loop that has no way out.
            body.insert(0, (0, "if (false) { break; }".into()));
        }
        let before = std::mem::take(&mut self.lines);
        let head = if D::IS_WGSL {
            self.lines = body;
            if !continuing.is_empty() {
                self.braced("continuing".into(), continuing);
            }
            "loop".to_owned()
        } else if frame.is_continued && !continuing.is_empty() {
            let again = self.dialect.names().inner(Some("again"));
            self.braced(format!("if ({again})"), continuing);
            self.lines.extend(body);
            format!("for (bool {again} = false;; {again} = true)")
        } else {
            self.lines = [body, continuing].concat();
            "while (true)".to_owned()
        };
        let inside = std::mem::replace(&mut self.lines, before);
        self.braced(head, inside);
        Ok(())
    }

    fn switch(&mut self, frame: &Frame, blocks: Vec<Lines>) -> Printed<()> {
        let mut keys = vec![Vec::new(); blocks.len()];
        for [key, block] in self.function.operands(frame.instruction)[2..].as_chunks().0 {
            keys[block.index()].push(self.operand(*key)?.expression.text);
        }
        if !frame.leaves_loop || frame.leaving.is_some() {
            self.cases(&frame.subject, &keys, blocks);
            return Ok(());
        }
        // The switch only computes the number of a block. The blocks are in `if`s, where `break` leaves the loop.
        let clause = self.dialect.names().inner(Some("clause"));
        let line = self.dialect.variable(&clause, Type::UINT, None)?;
        self.line(line);
        let numbers = (0..blocks.len()).map(|at| vec![(0, format!("{clause} = {at}u;"))]);
        self.cases(&frame.subject, &keys, numbers.collect());
        let mut tree = self.search(&clause, 0, blocks);
        self.lines.append(&mut tree);
        Ok(())
    }

    /// Writes a switch and its cases. The last block is the default.
    fn cases(&mut self, selector: &str, keys: &[Vec<String>], blocks: Vec<Lines>) {
        let (before, last) = (std::mem::take(&mut self.lines), keys.len() - 1);
        for (index, (keys, block)) in keys.iter().zip(blocks).enumerate() {
            match keys.join(if D::IS_WGSL { ", " } else { ": case " }) {
                _ if index == last => self.braced("default:".into(), block),
                none if none.is_empty() => {}
                keys => self.braced(format!("case {keys}:"), block),
            }
        }
        let inside = std::mem::replace(&mut self.lines, before);
        self.braced(format!("switch ({selector})"), inside);
    }

    /// Runs the block whose number, counted from `first`, is in the variable `clause`.
    fn search(&mut self, clause: &str, first: usize, mut blocks: Vec<Lines>) -> Lines {
        let before = std::mem::take(&mut self.lines);
        if blocks.len() == 1 {
            self.lines = before;
            return blocks.remove(0);
        }
        let later = blocks.split_off(blocks.len() / 2);
        let middle = first + blocks.len();
        let (low, high) = (self.search(clause, first, blocks), self.search(clause, middle, later));
        self.branch("if", &format!("{clause} < {middle}u"), low, high);
        std::mem::replace(&mut self.lines, before)
    }
}
