//! Rebuilds a function instruction by instruction, and renumbers the operands on the way.

use clsl_base::{Id, Span};

use super::{Function, Instruction, Local, Module, Op, Value, ValueKind};
use crate::types::{Scalar, Type};

/// The new body of one function. It starts with the old function's parameters and locals.
pub struct Rewriter<'a> {
    /// The module. The function being rebuilt is missing from it until the rewrite ends.
    pub module: &'a mut Module,
    pub function: Function,
    /// The source form that new instructions are attributed to.
    pub span: Span,
}

/// An instruction of the old function, with its operands as values of the new one.
#[derive(Clone, Copy)]
pub struct Old<'a> {
    /// Its position in the old function.
    pub index: usize,
    pub instruction: &'a Instruction,
    pub operands: &'a [Value],
}

/// Stands for the result of an instruction that gives nothing.
pub const NO_VALUE: Value = Value::literal(0);

/// Replaces the body of the function `id`. `step` is called for each old instruction in order. It adds whatever takes
/// that instruction's place, and returns the value that replaces its result in later operands.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
pub fn rewrite(
    module: &mut Module,
    id: Id<Function>,
    step: &mut dyn FnMut(&mut Rewriter, Old) -> Value,
) {
    let empty = Function::new(module.functions[id].name);
    let mut function = std::mem::replace(&mut module.functions[id], empty);
    let instructions = std::mem::take(&mut function.instructions);
    let pool = std::mem::take(&mut function.pool);
    let mut rewriter = Rewriter { module, function, span: Span::default() };
    let mut results: Vec<Value> = Vec::with_capacity(instructions.len());
    let mut operands = Vec::new();
    for (index, instruction) in instructions.iter().enumerate() {
        operands.clear();
        for &operand in &pool[instruction.operand_range()] {
            operands.push(match operand.kind() {
                ValueKind::Instruction(earlier) => results[earlier],
                _ => operand,
            });
        }
        rewriter.span = instruction.span;
        results.push(step(&mut rewriter, Old { index, instruction, operands: &operands }));
    }
    rewriter.module.functions[id] = rewriter.function;
}

impl Rewriter<'_> {
    /// Adds a new instruction.
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.function.push(op, ty, operands, self.span)
    }

    /// Adds an old instruction unchanged.
    pub fn keep(&mut self, old: Old) -> Value {
        let value = self.push(old.instruction.op, old.instruction.ty, old.operands);
        let copy = &mut self.function.instructions[value.index()];
        copy.name = old.instruction.name;
        copy.precise = old.instruction.precise;
        value
    }

    /// Gives the instruction that makes `value` the name of the old one that it replaces.
    pub fn name_like(&mut self, value: Value, old: Old) -> Value {
        self.function.instructions[value.index()].name = old.instruction.name;
        value
    }

    /// The pointer to a part of what `whole` points to. The part has the type `ty`.
    pub fn access(&mut self, whole: Value, ty: Type, indexes: &[Value]) -> Value {
        match self.type_of(whole).space() {
            Some(space) if !indexes.is_empty() => {
                self.push(Op::Access, ty.pointer(space), &[&[whole], indexes].concat())
            }
            _ => whole,
        }
    }

    /// Adds a loop over the `:uint`s from `first` up to but not including `end`, in steps of `step`.
    /// `body` builds its body.
    pub fn count(
        &mut self,
        [first, end, step]: [Value; 3],
        body: &mut dyn FnMut(&mut Self, Value),
    ) {
        let counter = self.local(Local { name: None, ty: Type::UINT, initial: None });
        self.store(counter, first);
        self.push(Op::Loop, Type::VOID, &[]);
        let number = self.load(counter);
        let is_done = self.push(Op::GreaterEqual, Type::BOOL, &[number, end]);
        self.push(Op::If, Type::VOID, &[is_done]);
        self.push(Op::ExitLoop, Type::VOID, &[]);
        self.push(Op::Exit, Type::VOID, &[]);
        body(self, number);
        self.push(Op::Continue, Type::VOID, &[]);
        let number = self.load(counter);
        let next = self.push(Op::Add, Type::UINT, &[number, step]);
        self.store(counter, next);
        self.push(Op::NextIteration, Type::VOID, &[]);
    }

    /// How many invocations a workgroup of the module's stage has.
    pub fn invocation_count(&mut self) -> Value {
        let Some(entry) = self.module.entry else { return self.uint(1) };
        let size = entry.execution.workgroup_size().unwrap_or([1; 3]);
        let mut fixed = 1u32;
        for (count, specialization) in size.into_iter().zip(entry.specialized_size) {
            fixed = fixed.saturating_mul(if specialization.is_none() { count } else { 1 });
        }
        let mut count = self.uint(fixed);
        for specialization in entry.specialized_size.into_iter().flatten() {
            let size = self.load(Value::global(specialization));
            count = self.push(Op::Multiply, Type::UINT, &[count, size]);
        }
        count
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.function, value)
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.push(Op::Load, self.type_of(pointer).pointee(), &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Op::Store, Type::VOID, &[pointer, value]);
    }

    /// How many elements an array holds.
    pub fn length(&mut self, array: Type) -> Value {
        match self.module.types.specialized_length(array) {
            Some(length) => super::lengths::compute(self, length.declared),
            None => self.uint(self.module.types.part_count(array).unwrap_or(0)),
        }
    }

    pub fn uint(&mut self, number: u32) -> Value {
        Value::constant(self.module.constants.scalar(Type::UINT, number.into()))
    }

    /// A constant scalar or vector whose components all have these bits.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Value {
        let part = self.module.constants.scalar(ty.component(), bits);
        Value::constant(self.module.constants.splat(ty, part))
    }

    /// Adds an operation on `value` and a constant of its type that has these bits.
    pub fn against(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let ty = self.type_of(value);
        let operands = [value, self.splat(ty, bits)];
        self.push(op, if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty }, &operands)
    }

    /// Adds a `Convert` or a `Bitcast` of `value` to the same shape of `scalar`, unless it has that type.
    pub fn cast(&mut self, op: Op, value: Value, scalar: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.has(scalar) { value } else { self.push(op, ty.with_scalar(scalar), &[value]) }
    }

    /// Adds a variable, and gives the pointer to it.
    pub fn local(&mut self, local: Local) -> Value {
        self.function.locals.push(local);
        Value::local(self.function.locals.len() - 1)
    }

    /// Adds an `If` of the type `ty`. `side` builds the block for a true condition, then that for a
    /// false one, and gives each block's value unless `ty` is `VOID`.
    pub fn branch(
        &mut self,
        condition: Value,
        ty: Type,
        side: &mut dyn FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        let construct = self.push(Op::If, ty, &[condition]);
        for outcome in [true, false] {
            let value = [side(self, outcome)];
            self.push(Op::Exit, Type::VOID, &value[..usize::from(ty != Type::VOID)]);
        }
        construct
    }

    /// Adds an `If` that runs what `body` builds only where `condition` is `outcome`.
    pub fn only_if(&mut self, condition: Value, outcome: bool, body: &mut dyn FnMut(&mut Self)) {
        self.branch(condition, Type::VOID, &mut |rewriter, side| {
            if side == outcome {
                body(rewriter);
            }
            NO_VALUE
        });
    }
}

impl super::lengths::Emitter for Rewriter<'_> {
    fn module(&mut self) -> &mut Module {
        self.module
    }

    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.push(op, ty, operands)
    }
}
