//! Functions, their instructions, and the values that those take.

use std::fmt;

use clsl_base::{Id, Span, Symbol};

use super::{Constant, Global, Op};
use crate::types::Type;

/// An operand: a kind in the top three bits, and an index in the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

/// A [`Value`] taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of the instruction at this position of the function.
    Instruction(usize),
    Parameter(usize),
    /// A pointer to a local variable.
    Local(usize),
    Constant(Id<Constant>),
    /// A pointer to a global variable.
    Global(Id<Global>),
    /// The callee of a call.
    Function(Id<Function>),
    /// A position in a composite, or a switch's block.
    Literal(u32),
}

impl Value {
    const INDEX_BITS: u32 = 29;

    const fn new(tag: u32, index: usize) -> Self {
        Self(tag << Self::INDEX_BITS | index as u32)
    }

    pub const fn instruction(index: usize) -> Self {
        Self::new(0, index)
    }

    pub const fn parameter(index: usize) -> Self {
        Self::new(1, index)
    }

    pub const fn local(index: usize) -> Self {
        Self::new(2, index)
    }

    pub const fn constant(id: Id<Constant>) -> Self {
        Self::new(3, id.index())
    }

    pub const fn global(id: Id<Global>) -> Self {
        Self::new(4, id.index())
    }

    pub const fn function(id: Id<Function>) -> Self {
        Self::new(5, id.index())
    }

    /// `number` is below 2^29, as every position in a type within the size limit is.
    pub const fn literal(number: u32) -> Self {
        Self::new(6, number as usize)
    }

    /// The index that [`Self::kind`] would give, for a caller that knows the kind.
    pub const fn index(self) -> usize {
        (self.0 & ((1 << Self::INDEX_BITS) - 1)) as usize
    }

    #[inline]
    pub const fn kind(self) -> ValueKind {
        let index = self.index();
        match self.0 >> Self::INDEX_BITS {
            0 => ValueKind::Instruction(index),
            1 => ValueKind::Parameter(index),
            2 => ValueKind::Local(index),
            3 => ValueKind::Constant(Id::new(index)),
            4 => ValueKind::Global(Id::new(index)),
            5 => ValueKind::Function(Id::new(index)),
            _ => ValueKind::Literal(index as u32),
        }
    }

    #[inline]
    pub const fn as_constant(self) -> Option<Id<Constant>> {
        if let ValueKind::Constant(id) = self.kind() { Some(id) } else { None }
    }

    #[inline]
    pub const fn as_instruction(self) -> Option<usize> {
        // An instruction's kind is zero, so its bits are its position.
        if self.0 >> Self::INDEX_BITS == 0 { Some(self.0 as usize) } else { None }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    /// Float arithmetic that no driver may fuse or reorder: SPIR-V's `NoContraction`.
    pub precise: bool,
    /// The type of the result, or `VOID` if there is none.
    pub ty: Type,
    /// The variable that the user bound the result to.
    pub name: Option<Symbol>,
    /// The source form that the instruction came from.
    pub span: Span,
    first_operand: u32,
    operand_count: u32,
}

impl Instruction {
    /// Where its operands lie in its function's pool.
    pub fn operand_range(&self) -> std::ops::Range<usize> {
        self.first_operand as usize..(self.first_operand + self.operand_count) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub name: Option<Symbol>,
    pub ty: Type,
}

/// A variable of a function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local {
    pub name: Option<Symbol>,
    /// The type of the variable's contents.
    pub ty: Type,
    /// The variable's value when the function is entered.
    pub initial: Option<Id<Constant>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Symbol,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub locals: Vec<Local>,
    pub instructions: Vec<Instruction>,
    /// Every instruction's operands.
    pub pool: Vec<Value>,
}

impl Function {
    pub fn new(name: Symbol) -> Self {
        let (parameters, locals, instructions, pool) = Default::default();
        Self { name, parameters, result: Type::VOID, locals, instructions, pool }
    }

    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Value] {
        &self.pool[instruction.operand_range()]
    }

    /// Adds an instruction at the end, as it is.
    #[inline(always)]
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value], span: Span) -> Value {
        let first_operand = self.pool.len();
        // A call of `memcpy` costs more than copying a few operands, so the usual counts are spelled out.
        match *operands {
            [] => {}
            [a] => self.pool.push(a),
            [a, b] => self.pool.extend_from_slice(&[a, b]),
            _ => self.pool.extend_from_slice(operands),
        }
        self.push_pooled(op, ty, first_operand, span)
    }

    /// Adds an instruction whose operands are the end of the pool, from `first_operand` on.
    #[inline(always)]
    pub fn push_pooled(&mut self, op: Op, ty: Type, first_operand: usize, span: Span) -> Value {
        self.instructions.push(Instruction {
            op,
            precise: false,
            ty,
            name: None,
            span,
            first_operand: first_operand as u32,
            operand_count: (self.pool.len() - first_operand) as u32,
        });
        Value::instruction(self.instructions.len() - 1)
    }

    /// Replaces the instruction at `index` in place.
    pub fn rewrite(&mut self, index: usize, op: Op, ty: Type, operands: &[Value]) {
        let (first_operand, operand_count) = (self.pool.len() as u32, operands.len() as u32);
        self.pool.extend_from_slice(operands);
        let instruction = &mut self.instructions[index];
        *instruction = Instruction { op, ty, first_operand, operand_count, ..*instruction };
    }

    /// How many blocks follow an instruction: none unless it is a construct.
    #[inline]
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn block_count(&self, instruction: &Instruction) -> usize {
        match instruction.op {
            Op::If | Op::Loop => 2,
            Op::Switch => self.operands(instruction).get(1).map_or(0, |count| count.index()),
            _ => 0,
        }
    }

    /// The global or the parameter that a texture or an image was loaded from.
    pub fn handle_root(&self, handle: Value) -> Value {
        match handle.as_instruction().map(|index| &self.instructions[index]) {
            Some(load) if load.op == Op::Load => self.operands(load)[0],
            _ => handle,
        }
    }

    /// The variable or the parameter that a pointer points into.
    #[inline]
    pub fn pointer_root(&self, mut pointer: Value) -> Value {
        while let Some(index) = pointer.as_instruction() {
            let instruction = &self.instructions[index];
            match (instruction.op, self.operands(instruction)) {
                (Op::Access, [base, ..]) => pointer = *base,
                _ => break,
            }
        }
        pointer
    }
}
