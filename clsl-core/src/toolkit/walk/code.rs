//! The views of functions and their statements.

use clsl_base::{Id, Symbol};
use clsl_ir::ir::{self, Structure, ValueKind};

use super::{Constant, Global, Type, Walk};
use crate::toolkit::Operation;

/// A function of the module.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub(super) walk: &'a Walk<'a>,
    pub(super) id: Id<ir::Function>,
}

/// A parameter of a function, or one of its local variables.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Variable<'a> {
    /// The name that the source gave it. Names are not unique.
    pub name: Option<&'a str>,
    /// The type of what it holds.
    pub ty: Type<'a>,
    /// What a local variable holds when its function is entered.
    pub initial: Option<Constant<'a>>,
}

/// The statements of one block, in order. The last is a terminator.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    next: Option<Statement<'a>>,
}

/// An instruction, a construct with its blocks, or a terminator.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    function: Function<'a>,
    index: usize,
}

/// What a statement takes.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    /// The result of an earlier statement.
    Result(Statement<'a>),
    /// The parameter at this position.
    Parameter(usize),
    /// A pointer to the local variable at this position.
    Local(usize),
    /// A constant.
    Constant(Constant<'a>),
    /// A pointer to a global variable.
    Global(Global<'a>),
    /// The function that a `Call` calls.
    Function(Function<'a>),
    /// A position in a composite, or the number of a block.
    Position(u32),
}

impl<'a> Function<'a> {
    fn inner(self) -> &'a ir::Function {
        &self.walk.module.functions[self.id]
    }

    fn structure(self) -> &'a Structure {
        &self.walk.structures[self.id.index()]
    }

    fn text(self, name: Symbol) -> &'a str {
        self.walk.module.names.name(name)
    }

    /// The function's unique index in the module.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// The name that the source gave it. The instances of a generic function share one.
    pub fn name(self) -> &'a str {
        self.text(self.inner().name)
    }

    /// The type of its value.
    pub fn result(self) -> Type<'a> {
        Type::new(self.walk.module, self.inner().result)
    }

    /// Its parameters.
    pub fn parameters(self) -> impl Iterator<Item = Variable<'a>> {
        self.inner().parameters.iter().map(move |parameter| Variable {
            name: parameter.name.map(|name| self.text(name)),
            ty: Type::new(self.walk.module, parameter.ty),
            initial: None,
        })
    }

    /// Its local variables.
    pub fn locals(self) -> impl Iterator<Item = Variable<'a>> {
        self.inner().locals.iter().map(move |local| Variable {
            name: local.name.map(|name| self.text(name)),
            ty: Type::new(self.walk.module, local.ty),
            initial: local.initial.map(|id| Constant::new(self.walk.module, id)),
        })
    }

    /// Its outermost block.
    pub fn body(self) -> Block<'a> {
        Block { next: Some(Statement { function: self, index: 0 }) }
    }
}

impl<'a> Iterator for Block<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        let statement = self.next.take()?;
        let Statement { function, index } = statement;
        let effect = statement.operation().effect();
        if effect == ir::Effect::Terminator {
            return Some(statement);
        }
        let last =
            if effect == ir::Effect::Construct { function.structure().end(index) } else { index };
        self.next = Some(Statement { function, index: last + 1 });
        Some(statement)
    }
}

impl<'a> Statement<'a> {
    fn inner(self) -> &'a ir::Instruction {
        &self.function.inner().instructions[self.index]
    }

    /// The statement's unique index in its function.
    pub fn index(self) -> usize {
        self.index
    }

    /// What it does.
    pub fn operation(self) -> Operation {
        self.inner().op
    }

    /// The type of its result, which is void if it has none.
    pub fn ty(self) -> Type<'a> {
        Type::new(self.function.walk.module, self.inner().ty)
    }

    /// The variable that the source bound its result to.
    pub fn name(self) -> Option<&'a str> {
        self.inner().name.map(|name| self.function.text(name))
    }

    /// Whether it is float arithmetic that may not be fused or reordered.
    pub fn is_precise(self) -> bool {
        self.inner().precise
    }

    /// Its operands, as [`Operation`] describes them. A `Switch` has its selector, the count of its blocks,
    /// and then pairs of a key and the number of that key's block.
    pub fn operands(self) -> impl Iterator<Item = Operand<'a>> {
        let (function, module) = (self.function, self.function.walk.module);
        function.inner().operands(self.inner()).iter().map(move |value| match value.kind() {
            ValueKind::Instruction(index) => Operand::Result(Statement { function, index }),
            ValueKind::Parameter(index) => Operand::Parameter(index),
            ValueKind::Local(index) => Operand::Local(index),
            ValueKind::Constant(id) => Operand::Constant(Constant::new(module, id)),
            ValueKind::Global(id) => Operand::Global(Global::new(module, id)),
            ValueKind::Function(id) => Operand::Function(function.walk.function(id)),
            ValueKind::Literal(position) => Operand::Position(position),
        })
    }

    /// The blocks of a construct: then and else; body and continuing; or a switch's, with the default last.
    pub fn blocks(self) -> impl Iterator<Item = Block<'a>> {
        let (function, mut before) = (self.function, self.index);
        (0..function.inner().block_count(self.inner())).map(move |_| {
            let first = Statement { function, index: before + 1 };
            before = function.structure().block_end(before);
            Block { next: Some(first) }
        })
    }

    /// The construct whose block contains this statement. An `Exit` leaves that construct.
    pub fn parent(self) -> Option<Self> {
        self.function.structure().parent(self.index).map(|index| Self { index, ..self })
    }

    /// The nearest loop around it, which `ExitLoop`, `Continue` and `BreakIf` belong to.
    pub fn innermost_loop(self) -> Option<Self> {
        self.function.structure().innermost_loop(self.index).map(|index| Self { index, ..self })
    }
}
