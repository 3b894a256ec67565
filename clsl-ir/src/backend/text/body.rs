//! Writes a function's blocks as the statements that GLSL and WGSL have in common.

use super::chains::Chains;
use super::constructs::Frame;
use super::inlining::inlined;
use super::{Dialect, Expression, Operand, Printed};
use crate::ir::{Effect, Function, Instruction, Op, Value, ValueKind};
use crate::types::Type;

/// Deeper blocks are indented no further.
const DEEPEST: usize = 32;

/// Lines of code, each with its depth of indentation.
pub(super) type Lines = Vec<(usize, String)>;

pub(super) struct Body<'f, D> {
    pub dialect: &'f mut D,
    pub function: &'f Function,
    parameters: Vec<Expression>,
    locals: Vec<Expression>,
    pub results: Vec<Expression>,
    /// The constructs around the instruction being written, innermost last.
    pub frames: Vec<Frame<'f>>,
    pub chains: Chains,
    /// The lines of the block being written.
    pub lines: Lines,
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
    let chains = Chains::new(function);
    let mut body =
        Body { dialect, function, parameters, locals: Vec::new(), results, frames, chains, lines };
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
    pub fn line(&mut self, line: String) {
        self.lines.push((0, line));
    }

    pub fn nest(&mut self, head: String, lines: Lines) {
        self.line(head);
        self.lines.extend(lines.into_iter().map(|(depth, line)| (depth + 1, line)));
    }

    pub fn braced(&mut self, head: String, lines: Lines) {
        self.nest(head + " {", lines);
        self.line("}".into());
    }

    pub fn operand(&mut self, value: Value) -> Printed<Operand> {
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

    pub fn name(&mut self, instruction: &Instruction) -> String {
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
        let expression = self.dialect.operation(self.function, self.results.len(), &operands)?;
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
}
