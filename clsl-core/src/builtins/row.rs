//! What a row of the table of built-ins holds.

use std::fmt;

use clsl_base::Fault;
use clsl_ir::ir::{Op, stage_sets};
use clsl_types::Stages;

use super::intrinsic::Intrinsic;
use super::signature::TypeSet;
use super::{Prelude, Signature};
use crate::lower::{Argument, Expression, Lower, Typed};
use crate::number::{Computed, Number};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub name: &'static str,
    /// The syntax of a call, such as `(dot a b)`.
    pub usage: &'static str,
    pub documentation: &'static str,
    pub example: Option<Example>,
    pub kind: Kind,
    /// Whether users are forbidden to define this name. New rows are never reserved, so that they break no program.
    pub is_reserved: bool,
    pub advice: &'static Advice,
}

/// The wording of errors about where a built-in is used, if the general wording would mislead.
pub(crate) struct Advice {
    /// For a use in the wrong stage: the words that follow the built-in's name in the message, and the help.
    pub wrong_stage: Option<(&'static str, &'static str)>,
    /// For a use in control flow that may not be uniform: the message, and the help.
    pub divergent: Option<(&'static str, &'static str)>,
}

/// A built-in's example in the manual.
#[derive(Clone, Copy, Debug)]
pub enum Example {
    /// A form, and its values as Lisp prints them.
    Gives(&'static str, &'static str),
    /// Definitions that compile.
    Source(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// An ordinary function, which is checked against its signatures.
    Function(Function),
    /// A call of the named function, with this integer as an extra last argument.
    Shorthand(&'static str, i32),
    /// Makes a vector or a matrix.
    Constructor(Type),
    /// Names a place, or a part of a value.
    Accessor(Accessor),
    Value(ValueFunction),
    /// Checked by one signature, which may have keywords and places.
    Intrinsic(Intrinsic),
    /// A special form, which evaluates its operands in its own way.
    Special(Special),
    Constant(Number),
    /// `float-infinity`. Lisp has no such number, so it is a `:float` and not a literal.
    Infinity,
}

type Exactly = fn(&[Number]) -> Computed<Exact>;

#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub arity: Arity,
    /// A call uses the first signature that matches.
    pub signatures: &'static [Signature],
    /// Computes Lisp's exact result if every argument is a literal. If it returns the error
    /// `Domain`, the call is lowered like any other.
    pub exact: Option<Exactly>,
    /// An extra check of a call whose types match, such as that a literal divisor is not zero.
    pub objection: Option<fn(&Lower, &Call) -> Option<Fault>>,
    /// The position of an argument that is written `(byte size position)`, and counts as two arguments.
    pub byte: Option<usize>,
    /// For a function whose first argument is a type, how that type and the number after it are checked.
    pub to_type: Option<TypeArgument>,
    /// For a conversion, the target scalar. A literal is converted to it directly, since the literal may fit no type.
    pub converts_to: Option<Scalar>,
    /// Whether a call whose `T` has 8 or 16 bits is computed in 32 bits, and then narrowed.
    pub widens: bool,
    /// Whether the function converts to a float, so that a call shows that the user does want a float.
    pub makes_float: bool,
    /// If a call is a place, as one of `ldb` is, the function that stores the bit field.
    pub stored_by: Option<&'static str>,
    /// The subgroup operation that combines values with this function, and the types that it takes.
    pub combines: Option<(Op, TypeSet)>,
    /// What the function does to the elements of cooperative matrices, if it takes such matrices.
    pub on_elements: Option<OnElements>,
}

#[derive(Clone, Copy)]
pub(crate) enum OnElements {
    Arithmetic(Op),
    /// Converts the elements to this float type.
    Convert(Scalar),
}

/// What a function does with the type that it is given.
#[derive(Clone, Copy)]
pub(crate) enum TypeArgument {
    /// Truncates a real to that integer type, and saturates if it is out of range.
    Saturates,
    /// Reinterprets a number's bits as that type.
    Reinterprets,
}

/// How a call with any number of arguments is reduced to the signatures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arity {
    Fixed,
    /// Combines two arguments at a time, from the left. With no arguments, the result is this
    /// integer, if there is one.
    Fold(Option<i32>),
    /// The call is true if the comparison holds for each argument and the next.
    Neighbours,
    /// The call is true if the comparison holds for every pair of arguments.
    AllPairs,
}

pub(crate) enum Exact {
    One(Number),
    Two(Number, Number),
    Truth(bool),
}

/// A call whose arguments have been fitted to a signature.
pub(crate) struct Call<'a> {
    pub form: Form,
    pub arguments: &'a [Typed],
    /// The arguments before they were fitted.
    pub written: &'a [Argument],
    /// The type of the first result.
    pub result: Type,
    /// Whether the last argument is a call of a constructor such as `vec3`. Only an objection reads this.
    pub ends_in_constructor: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Lowering {
    Op(Op),
    /// The operation with its two operands the other way round.
    Swapped(Op),
    /// Returns the first argument unchanged.
    Same,
    With(fn(&mut Lower, &Call) -> Typed),
    Several(fn(&mut Lower, &Call) -> Expression),
    /// A function written in clsl, called for each component of vectors.
    Library(Prelude, &'static str),
    /// Like `Library`, with this integer as an extra last argument.
    LibraryWith(Prelude, &'static str, i32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accessor {
    Component(u8),
    Swizzle,
    /// A swizzle whose name is its letters.
    Letters,
    Aref,
    SlotValue,
    Deref,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ValueFunction {
    Values,
    Identity,
    Vector,
    MakeArray,
    CopySeq,
    Length,
    Null,
    Subseq,
    FlagP,
    Funcall,
    Map,
    Reduce,
    Quantifier(Quantifier),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quantifier {
    Every,
    Some,
    NotAny,
    NotEvery,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Special {
    Progn,
    Locally,
    Let,
    LetStar,
    The,
    If,
    When,
    Unless,
    Cond,
    Case,
    And,
    Or,
    Dotimes,
    Loop,
    Do,
    DoStar,
    Block,
    Return,
    ReturnFrom,
    Ecase,
    Prog1,
    Prog2,
    Psetf,
    Psetq,
    Shiftf,
    LoopFinish,
    WithAccessors,
    Typecase,
    Etypecase,
    Zero,
    Rotatef,
    ModifyMacro,
    Setq,
    Setf,
    Incf,
    Decf,
    MultipleValueBind,
    MultipleValueSetq,
    MultipleValueProg1,
    MultipleValueCall,
    NthValue,
    WithSlots,
    Flags,
    Flet,
    Labels,
    Macrolet,
    SymbolMacrolet,
    /// A form that is allowed only inside other forms. The text is the help that says where.
    Misplaced(&'static str),
}

impl Function {
    /// See [`Row::comparison`].
    #[inline]
    pub fn comparison(&self) -> Option<Op> {
        match (self.arity, self.signatures) {
            (
                Arity::Neighbours | Arity::AllPairs,
                [Signature { lowering: Lowering::Op(op), .. }, ..],
            ) => Some(*op),
            _ => None,
        }
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.usage)
    }
}

impl Row {
    /// The name is the first word of `usage`.
    pub const fn new(usage: &'static str, documentation: &'static str, kind: Kind) -> Self {
        let name = if usage.as_bytes()[0] == b'(' { usage.split_at(1).1 } else { usage };
        let mut end = 0;
        while end < name.len() && !matches!(name.as_bytes()[end], b' ' | b')') {
            end += 1;
        }
        Self {
            name: name.split_at(end).0,
            usage,
            documentation,
            example: None,
            kind,
            is_reserved: false,
            advice: &Advice { wrong_stage: None, divergent: None },
        }
    }

    pub const fn function(
        usage: &'static str,
        documentation: &'static str,
        signatures: &'static [Signature],
    ) -> Self {
        let arity = Arity::Fixed;
        let function = Function {
            arity,
            signatures,
            exact: None,
            objection: None,
            byte: None,
            to_type: None,
            converts_to: None,
            widens: false,
            makes_float: false,
            stored_by: None,
            combines: None,
            on_elements: None,
        };
        Self::new(usage, documentation, Kind::Function(function))
    }

    pub const fn reserved(self) -> Self {
        Self { is_reserved: true, ..self }
    }

    pub const fn advice(self, advice: &'static Advice) -> Self {
        Self { advice, ..self }
    }

    pub const fn gives(self, form: &'static str, values: &'static str) -> Self {
        Self { example: Some(Example::Gives(form, values)), ..self }
    }

    pub const fn shown(self, source: &'static str) -> Self {
        Self { example: Some(Example::Source(source)), ..self }
    }

    /// For `=`, `<` and the other four, the operation that compares two numbers.
    #[inline]
    pub fn comparison(&self) -> Option<Op> {
        match &self.kind {
            Kind::Function(function) => function.comparison(),
            _ => None,
        }
    }

    /// Whether the built-in can be passed as a function, as to `funcall`.
    pub fn is_function(&self) -> bool {
        match &self.kind {
            Kind::Special(_) => false,
            Kind::Intrinsic(intrinsic) => !intrinsic.is_atomic(),
            _ => true,
        }
    }

    /// See [`Function::combines`].
    pub fn combines(&self) -> Option<(Op, TypeSet)> {
        match &self.kind {
            Kind::Function(function) => function.combines,
            _ => None,
        }
    }

    /// Whether a call of this built-in can build the operation `op`. Errors use this to name the built-in.
    pub fn builds(&self, op: Op) -> bool {
        match &self.kind {
            Kind::Intrinsic(intrinsic) => intrinsic.builds(op),
            Kind::Function(Function {
                signatures: [Signature { lowering: Lowering::Op(own), .. }],
                ..
            }) => *own == op,
            _ => false,
        }
    }

    /// The stages in which at least some calls of the built-in are allowed.
    pub fn stages(&self) -> Stages {
        match self.kind {
            Kind::Intrinsic(intrinsic) => intrinsic.stages,
            Kind::Function(Function {
                signatures: [Signature { lowering: Lowering::Op(op), .. }],
                ..
            }) => op.stages(),
            _ => stage_sets::ALL,
        }
    }

    /// This runs in const evaluation, so a misuse fails the build.
    const fn as_function(&mut self) -> &mut Function {
        match &mut self.kind {
            Kind::Function(function) => function,
            _ => panic!("this option is for rows with signatures"),
        }
    }

    pub const fn arity(mut self, arity: Arity) -> Self {
        self.as_function().arity = arity;
        self
    }

    pub const fn exact(mut self, exact: Exactly) -> Self {
        self.as_function().exact = Some(exact);
        self
    }

    pub const fn objection(mut self, objection: fn(&Lower, &Call) -> Option<Fault>) -> Self {
        self.as_function().objection = Some(objection);
        self
    }

    pub const fn byte_at(mut self, position: usize) -> Self {
        self.as_function().byte = Some(position);
        self
    }

    pub const fn takes_type(mut self, argument: TypeArgument) -> Self {
        self.as_function().to_type = Some(argument);
        self
    }

    pub const fn converts_to(mut self, scalar: Scalar) -> Self {
        self.as_function().converts_to = Some(scalar);
        self
    }

    pub const fn widens(mut self) -> Self {
        self.as_function().widens = true;
        self
    }

    pub const fn makes_float(mut self) -> Self {
        self.as_function().makes_float = true;
        self
    }

    pub const fn in_subgroups(mut self, op: Op, types: TypeSet) -> Self {
        self.as_function().combines = Some((op, types));
        self
    }

    pub const fn on_elements(mut self, action: OnElements) -> Self {
        self.as_function().on_elements = Some(action);
        self
    }

    pub const fn stored_by(mut self, function: &'static str) -> Self {
        self.as_function().stored_by = Some(function);
        self
    }
}

impl<T: Into<Number>> From<T> for Exact {
    fn from(number: T) -> Self {
        Self::One(number.into())
    }
}
