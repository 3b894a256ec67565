//! Adds instructions to a function, folding constants and keeping the function's blocks well formed.

use clsl_base::{Span, Symbol};

use super::{Effect, Function, Local, Module, Op, Parameter, Value, fold};
use crate::types::Type;

/// An `If`, a `Loop` or a `Switch` whose blocks are being built.
#[derive(Clone, Copy, Debug)]
pub struct Construct {
    pub index: usize,
    /// Whether the construct itself is reachable.
    reachable: bool,
}

impl Construct {
    pub fn value(self) -> Value {
        Value::instruction(self.index)
    }
}

/// Builds one function. Unreachable code, such as what follows a `return`, is still checked and so still built, but
/// each of its instructions becomes a `Nop` of the type that it would have had.
#[derive(Debug)]
pub struct Builder {
    pub function: Function,
    /// The form that new instructions come from.
    pub span: Span,
    /// Whether new instructions are [`precise`](super::Instruction::precise).
    pub precise: bool,
    reachable: bool,
}

impl Builder {
    /// Starts a function. `size` is an estimate of its number of instructions.
    pub fn new(name: Symbol, size: usize) -> Self {
        let mut function = Function::new(name);
        function.instructions.reserve(size);
        function.pool.reserve(size * 2);
        function.locals.reserve(size / 8);
        Self { function, span: Span::default(), precise: false, reachable: true }
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    #[inline]
    pub fn parameter(&mut self, name: Option<Symbol>, ty: Type) -> Value {
        self.function.parameters.push(Parameter { name, ty });
        Value::parameter(self.function.parameters.len() - 1)
    }

    #[inline]
    pub fn local(&mut self, local: Local) -> Value {
        self.function.locals.push(local);
        Value::local(self.function.locals.len() - 1)
    }

    /// Adds an instruction, unless its result is known already.
    #[inline]
    pub fn build(&mut self, module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Value {
        fold::fold(module, op, ty, operands).unwrap_or_else(|| self.push(op, ty, operands))
    }

    /// Adds an instruction as it is.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if !self.reachable {
            return self.function.push(Op::Nop, ty, &[], self.span);
        }
        self.reachable = op.effect() != Effect::Terminator;
        let value = self.function.push(op, ty, operands, self.span);
        if self.precise && is_contractible(op, ty) {
            self.function.instructions[value.index()].precise = true;
        }
        value
    }

    /// Leaves room for an instruction that [`Function::rewrite`] puts there later.
    pub fn reserve(&mut self) -> usize {
        self.push(Op::Nop, Type::VOID, &[]).index()
    }

    /// Starts a construct and its first block. It gives no value until [`Self::close`] says so.
    pub fn open(&mut self, op: Op, operands: &[Value]) -> Construct {
        Construct { reachable: self.reachable, index: self.push(op, Type::VOID, operands).index() }
    }

    /// Starts a construct's next block, once the one before has its terminator.
    pub fn next_block(&mut self, construct: Construct) {
        self.reachable = construct.reachable;
    }

    /// Continues after a construct's last block. `completes` says whether any exit leaves the construct.
    #[inline]
    pub fn close(&mut self, construct: Construct, ty: Type, completes: bool) {
        self.function.instructions[construct.index].ty = ty;
        self.reachable = construct.reachable;
        if !completes {
            self.push(Op::Unreachable, Type::VOID, &[]);
        }
    }

    /// Gives an instruction's result a name, unless it has one.
    #[inline]
    pub fn name(&mut self, value: Value, name: Symbol) {
        if let Some(index) = value.as_instruction() {
            self.function.instructions[index].name.get_or_insert(name);
        }
    }
}

fn is_contractible(op: Op, ty: Type) -> bool {
    let arithmetic = matches!(
        op,
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Negate | Op::VectorTimesScalar
    );
    arithmetic && ty.scalar().is_some_and(|scalar| scalar.is_float())
}
