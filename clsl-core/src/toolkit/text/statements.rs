//! Reads functions. Blocks nest as deep as SPIR-V allows, so the walk keeps its own stack.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_base::{FastMap, Id, Symbol, words};
use clsl_ir::ir::verify::fitting_type;
use clsl_ir::ir::{Effect, Function, Local, Op, Parameter, Value};
use clsl_ir::types::{Keywords, Type};

use super::read::{Read, Reader};
use crate::syntax::{Form, List};

/// A function whose statements are still to be read.
pub(super) struct Body {
    id: Id<Function>,
    labels: FastMap<Symbol, Value>,
    block: Block,
}

struct Block {
    form: Form,
    statements: List,
    /// The kind of construct that the block belongs to.
    construct: Option<Op>,
}

impl Reader<'_> {
    pub(super) fn add_function(&mut self, item: Form, rest: List) -> Read<Body> {
        let ([label, parameters, result], mut statements) = rest.split().ok_or_else(|| {
            self.wanted(item, "`(:function label (parameter ...) type statement ...)`")
        })?;
        let id = Id::new(self.module.functions.len());
        let label = self.declare(label, Value::function(id))?;
        let mut function = Function::new(label);
        if statements.get(0).is_some_and(|first| self.word(first).is_some()) {
            let [name] = self.options(statements.take(2), ["name"])?;
            (function.name, statements) =
                (self.name(label, name)?.unwrap_or(label), statements.skip(2));
        }
        function.result = self.ty(result, 1)?;
        let mut labels = FastMap::default();
        for parameter in self.list(parameters, "a list of parameters")?.iter() {
            let parts = self.forms.list(parameter).and_then(List::split);
            let ([label, ty], options) =
                parts.ok_or_else(|| self.wanted(parameter, "`(label type)`"))?;
            let label =
                self.bind(&mut labels, label, Value::parameter(function.parameters.len()))?;
            let [name] = self.options(options, ["name"])?;
            function
                .parameters
                .push(Parameter { name: self.name(label, name)?, ty: self.ty(ty, 0)? });
        }
        self.module.functions.push(function);
        Ok(Body { id, labels, block: Block { form: item, statements, construct: None } })
    }

    fn bind(&self, labels: &mut FastMap<Symbol, Value>, form: Form, value: Value) -> Read<Symbol> {
        let label = self.label(form)?;
        labels
            .insert(label, value)
            .map_or(Ok(label), |_| Err(self.fault(form, "this label is taken")))
    }

    pub(super) fn body(&mut self, Body { id, mut labels, block }: Body) -> Read<()> {
        let mut pending = vec![block];
        while let Some(Block { form, statements, construct }) = pending.pop() {
            let (statement, rest) = statements.split_first().ok_or_else(|| {
                self.fault(form, "this block ends with no terminator")
                    .help("end it with one, such as `(:return)` or `(:exit-if)`")
            })?;
            let (label, instruction, options) =
                match self.forms.list(statement).and_then(List::split) {
                    Some(([label, instruction], options)) if self.word(label).is_none() => {
                        (Some(label), instruction, options)
                    }
                    _ => (None, statement, List::default()),
                };
            let mut blocks = Vec::new();
            let value = self.instruction(id, &labels, instruction, construct, &mut blocks)?;
            if let Some(label) = label {
                let label = self.bind(&mut labels, label, value)?;
                self.annotate(id, value, label, options)?;
            }
            let function = &self.module.functions[id];
            let ends = value.as_instruction().is_some_and(|index| {
                function.instructions[index].op.effect() == Effect::Terminator
            });
            match rest.get(0) {
                Some(next) if ends => {
                    return Err(self.fault(next, "nothing may follow a block's terminator"));
                }
                None if ends => {}
                _ => pending.push(Block { form, statements: rest, construct }),
            }
            pending.extend(blocks.into_iter().rev());
        }
        Ok(())
    }

    fn annotate(
        &mut self,
        id: Id<Function>,
        value: Value,
        label: Symbol,
        options: List,
    ) -> Read<()> {
        let Some(index) = value.as_instruction() else {
            let [name] = self.options(options, ["name"])?;
            self.module.functions[id].locals[value.index()].name = self.name(label, name)?;
            return Ok(());
        };
        let [name, precise] = self.options(options, ["name", "precise"])?;
        let (name, precise) =
            (self.name(label, name)?, precise.map_or(Ok(false), |form| self.truth(form))?);
        let instruction = &mut self.module.functions[id].instructions[index];
        (instruction.name, instruction.precise) =
            (name.filter(|_| instruction.ty != Type::VOID), precise);
        Ok(())
    }

    fn operand(&mut self, labels: &FastMap<Symbol, Value>, form: Form) -> Read<Value> {
        match self.forms.symbol(form) {
            Some(label) => {
                labels.get(&label).or(self.values.get(&label)).copied().ok_or_else(|| {
                    self.fault(
                        form,
                        format!(
                            "nothing before this has the label `{}`",
                            self.module.names.name(label)
                        ),
                    )
                })
            }
            None if self.integer(form).is_some() => self.count(form).map(Value::literal),
            None => self.constant(form).map(Value::constant),
        }
    }

    fn operation(&self, form: Form, word: &str, around: Option<Op>) -> Read<Op> {
        let exit = |construct: Op| match around {
            Some(other @ (Op::If | Op::Switch)) if other != construct => {
                Err(self.wanted(form, &format!("`:exit-{}`", other.name())))
            }
            _ => Ok(Op::Exit),
        };
        match word {
            "exit-if" => exit(Op::If),
            "exit-switch" => exit(Op::Switch),
            _ => Op::from_name(word).filter(|op| *op != Op::Nop).ok_or_else(|| {
                let help = words::suggest(word, Op::ALL.iter().map(|op| op.name()));
                self.fault(form, format!("no operation is named `:{word}`")).maybe_help(help)
            }),
        }
    }

    /// Adds an instruction or a variable. If it is a construct, its blocks are put in `blocks`.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn instruction(
        &mut self,
        id: Id<Function>,
        labels: &FastMap<Symbol, Value>,
        form: Form,
        around: Option<Op>,
        blocks: &mut Vec<Block>,
    ) -> Read<Value> {
        let (word, mut rest) =
            self.headed(form).ok_or_else(|| self.wanted(form, "`(:operation operand ...)`"))?;
        if word == "var" {
            let ty = rest
                .get(0)
                .filter(|_| rest.len() <= 2)
                .ok_or_else(|| self.wanted(form, "`(:var type [constant])`"))?;
            let (ty, initial) =
                (self.ty(ty, 1)?, rest.get(1).map(|form| self.constant(form)).transpose()?);
            let locals = &mut self.module.functions[id].locals;
            locals.push(Local { name: None, ty, initial });
            return Ok(Value::local(locals.len() - 1));
        }
        let (op, mut ty, mut operands) =
            (self.operation(form, word, around)?, Type::VOID, Vec::new());
        if op.is_typed() {
            let first = rest
                .get(0)
                .ok_or_else(|| self.wanted(form, "the result's type, before the operands,"))?;
            (ty, rest) = (self.ty(first, 1)?, rest.skip(1));
        }
        if op == Op::Loop
            && rest
                .get(0)
                .and_then(|first| self.forms.symbol(first))
                .is_some_and(|word| self.module.names.name(word) == ":unroll")
        {
            rest = rest.skip(1);
            operands.push(Value::literal(1));
        }
        let count = match op {
            Op::If | Op::Switch => 1,
            Op::Loop => 0,
            _ => rest.len(),
        };
        for operand in rest.take(count).iter() {
            operands.push(self.operand(labels, operand)?);
        }
        if op.effect() == Effect::Construct {
            ty = self.blocks(id, (form, op), rest.skip(count), &mut operands, blocks)?;
        } else {
            ty = fitting_type(self.module, &self.module.functions[id], op, ty, &operands)
                .unwrap_or(ty);
        }
        Ok(self.module.functions[id].push(op, ty, &operands, self.forms.span(form)))
    }

    /// Reads what follows a construct's operand, and gives its type.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn blocks(
        &mut self,
        id: Id<Function>,
        (form, op): (Form, Op),
        mut rest: List,
        operands: &mut Vec<Value>,
        blocks: &mut Vec<Block>,
    ) -> Read<Type> {
        let (heads, usage) = match op {
            Op::If => (["then", "else"], "`(:if condition [type] (:then ...) (:else ...))`"),
            Op::Loop => {
                (["body", "continuing"], "`(:loop [:unroll] [type] (:body ...) (:continuing ...))`")
            }
            _ => (
                ["case", "default"],
                "`(:switch integer [type] (:case (key ...) ...) ... (:default ...))`",
            ),
        };
        let mut ty = Type::VOID;
        if let Some(first) = rest
            .get(0)
            .filter(|first| self.headed(*first).is_none_or(|(head, _)| !heads.contains(&head)))
        {
            (ty, rest) = (self.ty(first, 1)?, rest.skip(1));
        }
        if rest.is_empty() || op != Op::Switch && rest.len() != 2 {
            return Err(self.wanted(form, usage));
        }
        if op == Op::Switch {
            operands.push(Value::literal(rest.len() as u32));
        }
        for (index, block) in rest.iter().enumerate() {
            let is_last = index + 1 == rest.len();
            let headed =
                self.headed(block).filter(|(head, _)| *head == heads[usize::from(is_last)]);
            let (_, mut statements) = headed.ok_or_else(|| self.wanted(form, usage))?;
            if op == Op::Switch && !is_last {
                let selector = self.module.type_of(&self.module.functions[id], operands[0]);
                let key_type = if selector == Type::UINT { selector } else { Type::INT };
                for key in self.list(statements.get(0).unwrap_or(block), "a list of keys")?.iter() {
                    operands.extend([
                        Value::constant(self.scalar(key, key_type)?),
                        Value::literal(index as u32),
                    ]);
                }
                statements = statements.skip(1);
            }
            blocks.push(Block { form: block, statements, construct: Some(op) });
        }
        Ok(ty)
    }
}
