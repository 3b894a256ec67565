//! Writes a function's blocks as the statements that GLSL and WGSL have in common.

use super::inlining::inlined;
use super::{Dialect, Expression, Operand, Printed};
use crate::ir::{Effect, Function, Instruction, Op, Value, ValueKind};
use crate::types::Type;

/// Deeper blocks are indented no further.
const DEEPEST: usize = 32;

type Lines = Vec<(usize, String)>;

/// A construct whose blocks are being written.
struct Frame<'f> {
    instruction: &'f Instruction,
    /// The variable that its exits assign.
    result: String,
    /// Its condition, or its selector.
    subject: String,
    /// What came before it, and then each finished block.
    blocks: Vec<Lines>,
    /// Of a loop: whether a block inside its body continues it.
    is_continued: bool,
    /// Of a loop: whether anything inside it breaks from it or returns.
    is_left: bool,
    /// Of a switch: the flag by which a block leaves the loop around it, since `break` would not.
    leaving: Option<String>,
}

struct Body<'f, D> {
    dialect: &'f mut D,
    function: &'f Function,
    parameters: Vec<Expression>,
    locals: Vec<Expression>,
    results: Vec<Expression>,
    frames: Vec<Frame<'f>>,
    /// Of the block being written, each with its depth.
    lines: Lines,
}

/// The names of a function's parameters, and its statements.
pub(in crate::backend) fn body<'a, D: Dialect<'a>>(
    dialect: &mut D,
    function: &Function,
) -> Printed<(Vec<String>, String)> {
    let module = dialect.module();
    dialect.names().enter();
    let mut name =
        |name: Option<_>| dialect.names().inner(name.map(|name| module.names.name(name)));
    let names: Vec<_> = function.parameters.iter().map(|parameter| name(parameter.name)).collect();
    let locals: Vec<_> = function.locals.iter().map(|local| name(local.name)).collect();
    let parameters = names
        .iter()
        .zip(&function.parameters)
        .map(|(name, one)| dialect.parameter(name, one.ty))
        .collect();
    let (results, frames, lines) = Default::default();
    let mut body =
        Body { dialect, function, parameters, locals: Vec::new(), results, frames, lines };
    for (local, name) in function.locals.iter().zip(locals) {
        let initial = local.initial.map(|initial| body.dialect.constant(initial)).transpose()?;
        let line =
            body.dialect.variable(&name, local.ty, initial.as_ref().map(|one| &*one.text))?;
        body.line(line);
        body.locals.push(Expression::tight(name));
    }
    for (instruction, is_inlined) in function.instructions.iter().zip(inlined(module, function)) {
        let result = body
            .instruction(instruction, is_inlined)
            .map_err(|error| error.at(instruction.span))?;
        body.results.push(result);
    }
    let indent = |(depth, line): &(usize, String)| {
        format!("{}{line}\n", "    ".repeat(1 + DEEPEST.min(*depth)))
    };
    Ok((names, body.lines.iter().map(indent).collect()))
}

impl<'a, 'f, D: Dialect<'a>> Body<'f, D> {
    fn line(&mut self, line: String) {
        self.lines.push((0, line));
    }

    fn nest(&mut self, head: String, lines: Lines) {
        self.line(head);
        self.lines.extend(lines.into_iter().map(|(depth, line)| (depth + 1, line)));
    }

    fn braced(&mut self, head: String, lines: Lines) {
        self.nest(head + " {", lines);
        self.line("}".into());
    }

    fn operand(&mut self, value: Value) -> Printed<Operand> {
        let expression = match value.kind() {
            ValueKind::Instruction(index) => self.results[index].clone(),
            ValueKind::Parameter(index) => self.parameters[index].clone(),
            ValueKind::Local(index) => self.locals[index].clone(),
            ValueKind::Constant(id) => self.dialect.constant(id)?,
            ValueKind::Global(id) => self.dialect.global(id),
            ValueKind::Function(id) => self.dialect.function(id),
            ValueKind::Literal(number) => Expression::tight(number.to_string()),
        };
        Ok(Operand { expression, value, ty: self.dialect.module().type_of(self.function, value) })
    }

    fn name(&mut self, instruction: &Instruction) -> String {
        let name = instruction.name.map(|name| self.dialect.module().names.name(name));
        self.dialect.names().inner(name)
    }

    fn instruction(
        &mut self,
        instruction: &'f Instruction,
        is_inlined: bool,
    ) -> Printed<Expression> {
        let values = self.function.operands(instruction);
        let values = if instruction.op == Op::Switch { &values[..1] } else { values };
        let mut operands =
            values.iter().map(|value| self.operand(*value)).collect::<Printed<Vec<_>>>()?;
        match instruction.op.effect() {
            Effect::Construct => return self.open(instruction, &operands),
            Effect::Terminator => {
                return self.terminate(instruction.op, &operands).map(|()| Expression::default());
            }
            Effect::Pure | Effect::Reads | Effect::Writes => {}
        }
        if let Some(keyword) = self.dialect.run_time_keyword(self.function, instruction) {
            for operand in
                operands.iter_mut().filter(|operand| operand.value.as_constant().is_some())
            {
                let name = self.dialect.names().inner(None);
                self.line(format!("{keyword} {name} = {};", operand.bare()));
                operand.expression = Expression::tight(name);
            }
        }
        let expression = self.dialect.operation(self.function, instruction, &operands)?;
        if instruction.ty == Type::VOID {
            expression.text.lines().for_each(|line| self.line(line.to_owned()));
        } else if !is_inlined {
            let name = self.name(instruction);
            let line = self.dialect.binding(&name, instruction, &expression.text)?;
            self.line(line);
            return Ok(Expression::tight(name));
        }
        Ok(expression)
    }

    fn open(&mut self, instruction: &'f Instruction, operands: &[Operand]) -> Printed<Expression> {
        let mut result = String::new();
        if instruction.ty != Type::VOID {
            result = self.name(instruction);
            let line = self.dialect.variable(&result, instruction.ty, None)?;
            self.line(line);
        }
        self.frames.push(Frame {
            instruction,
            result: result.clone(),
            subject: operands.first().map_or("", Operand::bare).to_owned(),
            blocks: vec![std::mem::take(&mut self.lines)],
            is_continued: false,
            is_left: false,
            leaving: None,
        });
        Ok(Expression::tight(result))
    }

    /// The position of the innermost construct that `break` leaves.
    fn breakable(&self) -> Option<usize> {
        self.frames.iter().rposition(|frame| frame.instruction.op != Op::If)
    }

    /// The statement that leaves the innermost loop.
    fn leave(&mut self) -> String {
        let Some(switch) =
            self.breakable().filter(|at| self.frames[*at].instruction.op == Op::Switch)
        else {
            return "break;".into();
        };
        let flag = self.frames[switch]
            .leaving
            .get_or_insert_with(|| self.dialect.names().inner(Some("leaving")));
        format!("{flag} = true; break;")
    }

    fn terminate(&mut self, op: Op, operands: &[Operand]) -> Printed<()> {
        let innermost_loop = self.frames.iter().rposition(|frame| frame.instruction.op == Op::Loop);
        let (target, value) = match op {
            Op::Exit => (self.frames.len().checked_sub(1), operands.first()),
            Op::ExitLoop => (innermost_loop, operands.first()),
            Op::BreakIf => (innermost_loop, operands.get(1)),
            _ => (None, None),
        };
        let left = match op {
            Op::Return | Op::Unreachable => &mut self.frames[..],
            Op::ExitLoop | Op::BreakIf => &mut self.frames[innermost_loop.unwrap_or(0)..],
            _ => &mut [],
        };
        left.iter_mut().for_each(|frame| frame.is_left = true);
        if let Some((target, value)) = target.zip(value) {
            self.line(format!("{} = {};", self.frames[target].result, value.bare()));
        }
        let line = match (op, operands.first()) {
            (Op::Exit, _)
                if !D::IS_WGSL
                    && self
                        .frames
                        .last()
                        .is_some_and(|frame| frame.instruction.op == Op::Switch) =>
            {
                Some("break;".into())
            }
            (Op::ExitLoop, _) => Some(self.leave()),
            (Op::Continue, _) => innermost_loop.filter(|at| at + 1 < self.frames.len()).map(|at| {
                self.frames[at].is_continued = true;
                "continue;".into()
            }),
            (Op::BreakIf, Some(test)) if D::IS_WGSL => Some(format!("break if {};", test.bare())),
            (Op::BreakIf, Some(test)) => Some(format!("if ({}) break;", test.bare())),
            (Op::Return, Some(value)) => Some(format!("return {};", value.bare())),
            (Op::Unreachable, _) if self.function.result != Type::VOID => {
                Some(format!("return {};", self.dialect.zero(self.function.result)?))
            }
            (Op::Return | Op::Unreachable, _) => {
                (!self.frames.is_empty()).then(|| "return;".into())
            }
            _ => None,
        };
        self.lines.extend(line.map(|line| (0, line)));
        let Some(mut frame) = self.frames.pop() else { return Ok(()) };
        frame.blocks.push(std::mem::take(&mut self.lines));
        if frame.blocks.len() > self.function.block_count(frame.instruction) {
            return self.close(frame);
        }
        self.frames.push(frame);
        Ok(())
    }

    fn close(&mut self, frame: Frame<'f>) -> Printed<()> {
        let Frame { instruction, subject, blocks, is_continued, is_left, leaving, .. } = frame;
        let mut blocks = blocks.into_iter();
        self.lines = blocks.next().unwrap_or_default();
        if instruction.op == Op::Switch {
            return self.switch(instruction, &subject, blocks, leaving);
        }
        let [mut first, second] = [(); 2].map(|()| blocks.next().unwrap_or_default());
        if D::IS_WGSL && instruction.op == Op::Loop && !is_left {
            // WGSL refuses a loop that has no way out.
            first.insert(0, (0, "if (false) { break; }".into()));
        }
        match instruction.op {
            Op::If if second.is_empty() => self.braced(format!("if ({subject})"), first),
            Op::If if first.is_empty() => self.braced(format!("if (!({subject}))"), second),
            Op::If => {
                self.nest(format!("if ({subject}) {{"), first);
                self.braced("} else".into(), second);
            }
            _ => self.repeat(first, second, is_continued),
        }
        Ok(())
    }

    fn repeat(&mut self, body: Lines, continuing: Lines, is_continued: bool) {
        let before = std::mem::take(&mut self.lines);
        let head = if D::IS_WGSL {
            self.lines = body;
            if !continuing.is_empty() {
                self.braced("continuing".into(), continuing);
            }
            "loop".to_owned()
        } else if is_continued && !continuing.is_empty() {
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
    }

    fn switch(
        &mut self,
        instruction: &Instruction,
        selector: &str,
        blocks: impl ExactSizeIterator<Item = Lines>,
        leaving: Option<String>,
    ) -> Printed<()> {
        let mut keys = vec![Vec::new(); blocks.len()];
        for [key, block] in self.function.operands(instruction)[2..].as_chunks().0 {
            keys[block.index()].push(self.operand(*key)?.expression.text);
        }
        if let Some(flag) = &leaving {
            let line = self.dialect.variable(flag, Type::BOOL, Some("false"))?;
            self.line(line);
        }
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
        if let Some(flag) = leaving {
            let leave = self.leave();
            self.line(format!("if ({flag}) {{ {leave} }}"));
        }
        Ok(())
    }
}
