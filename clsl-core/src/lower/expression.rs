//! The result of a form: nothing, a literal, a value, or several values.

use clsl_base::CollectVec;
use clsl_ir::ir::Value;

use super::Lower;
use crate::syntax::{Form, Literal};
use crate::types::Type;

/// A value of the IR with its type in the language, which may say more than the IR's type does.
/// A texture's or an image's value is the pointer to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Typed {
    pub value: Value,
    pub ty: Type,
}

impl Typed {
    /// Stands where there is no value.
    pub const NOTHING: Self = Self { value: Value::literal(0), ty: Type::VOID };

    /// The same value with another type, which must have the same representation in the IR.
    pub fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub fn erased(self) -> Self {
        self.retyped(self.ty.erased())
    }
}

/// One value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Single {
    /// An exact number, which gets its type from where it is used.
    Literal(Literal),
    Value(Typed),
}

/// One value, with the form that gave it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub single: Single,
    pub form: Form,
}

impl Argument {
    pub fn of(typed: Typed, form: Form) -> Self {
        Self { single: Single::Value(typed), form }
    }

    /// The value's type, or `None` for a literal.
    pub fn ty(self) -> Option<Type> {
        match self.single {
            Single::Literal(_) => None,
            Single::Value(typed) => Some(typed.ty),
        }
    }

    pub fn literal(self) -> Option<Literal> {
        match self.single {
            Single::Literal(literal) => Some(literal),
            Single::Value(_) => None,
        }
    }
}

/// A range of values that the [`Lower`] stores. There are two or more, or one that must keep its
/// form or its [`History`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Several {
    first: u32,
    count: u32,
    history: History,
}

/// How a form's values came about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct History {
    /// Whether some branch gives more values than these, which are those that every branch has.
    pub is_uneven: bool,
    /// A `values` form that gave the values on some path.
    pub written: Option<Form>,
    /// Whether that form gave more values than these.
    pub has_lost: bool,
}

/// Why a form gives no value, for the message where one is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Absence {
    /// The form is a statement.
    Plain,
    /// The form is `(discard)`, or an `ecase` that no key matched. It can stand for the zero of any type.
    Discarded,
    /// One of the form's branches gives no value, or is missing.
    Branch,
    /// Like `Branch`, where another branch is this `values` form.
    Lost(Form),
    /// The form's branches give these two different types. The third field is a branch that is a
    /// `values` form, if any.
    Mismatch(Type, Type, Option<Form>),
}

impl Absence {
    /// The same reason, recording `lost` as the `values` form whose values are lost.
    pub fn losing(self, lost: Option<Form>) -> Self {
        match self {
            Self::Mismatch(a, b, _) => Self::Mismatch(a, b, lost),
            Self::Plain | Self::Discarded | Self::Branch | Self::Lost(_) => {
                lost.map_or(self, Self::Lost)
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expression {
    Nothing(Absence),
    One(Single),
    Several(Several),
}

impl Expression {
    pub const NOTHING: Self = Self::Nothing(Absence::Plain);

    pub fn count(self) -> usize {
        match self {
            Self::Nothing(_) => 0,
            Self::One(_) => 1,
            Self::Several(several) => several.count as usize,
        }
    }

    pub fn history(self) -> History {
        match self {
            Self::Several(several) => several.history,
            Self::Nothing(_) | Self::One(_) => History::default(),
        }
    }

    /// The `values` form, if any, that loses a value when only the first `kept` values are kept.
    pub fn lost(self, kept: usize) -> Option<Form> {
        match self {
            Self::Nothing(Absence::Lost(form)) => Some(form),
            Self::Nothing(Absence::Mismatch(_, _, lost)) => lost,
            Self::Nothing(_) | Self::One(_) => None,
            Self::Several(Several { history, .. }) => {
                history.written.filter(|_| history.has_lost || self.count() > kept)
            }
        }
    }
}

impl From<Typed> for Expression {
    fn from(typed: Typed) -> Self {
        Self::One(Single::Value(typed))
    }
}

/// How many of a form's values its context uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    Nothing,
    One,
    All,
    /// All the values, as the outputs of a shader.
    Outputs,
    /// No values, in a position where they would be a shader's outputs if every branch gave some.
    LostOutputs,
}

impl Want {
    #[inline]
    pub fn is_nothing(self) -> bool {
        matches!(self, Self::Nothing | Self::LostOutputs)
    }

    /// Whether the form ends a shader, on some path.
    #[inline]
    pub fn ends_shader(self) -> bool {
        matches!(self, Self::Outputs | Self::LostOutputs)
    }

    /// What is wanted of the branches of a form that can give no value, such as `when`.
    pub fn dropped(self) -> Self {
        if self.ends_shader() { Self::LostOutputs } else { Self::Nothing }
    }

    pub fn takes_all(self) -> bool {
        matches!(self, Self::All | Self::Outputs)
    }

    pub fn limit(self) -> usize {
        match self {
            Self::Nothing | Self::LostOutputs => 0,
            Self::One => 1,
            Self::All | Self::Outputs => usize::MAX,
        }
    }
}

impl Lower<'_> {
    /// Lisp's `values`.
    pub fn values(&mut self, values: &[Argument]) -> Expression {
        match values {
            [] => Expression::NOTHING,
            [only] => self.one(*only),
            _ => self.keep(values, History::default()),
        }
    }

    /// One or more values, with how they came about.
    pub fn keep(&mut self, values: &[Argument], history: History) -> Expression {
        let first = self.several.len() as u32;
        self.several.extend_from_slice(values);
        Expression::Several(Several { first, count: values.len() as u32, history })
    }

    /// One of the values that `form` gave.
    #[inline]
    pub fn nth(&self, expression: Expression, index: usize, form: Form) -> Option<Argument> {
        match expression {
            _ if index >= expression.count() => None,
            Expression::Nothing(_) => None,
            Expression::One(single) => Some(Argument { single, form }),
            Expression::Several(several) => Some(self.several[several.first as usize + index]),
        }
    }

    /// All the values that `form` gave.
    pub fn each_value(&self, expression: Expression, form: Form) -> Vec<Argument> {
        (0..expression.count()).filter_map(|index| self.nth(expression, index, form)).collect_vec()
    }

    /// The members of a tuple, as several values.
    pub fn unpack(&mut self, tuple: Typed, form: Form) -> Expression {
        let count = self.types().members(tuple.ty).len() as u32;
        let first = self.several.len() as u32;
        for index in 0..count {
            let member = self.part(tuple, index);
            self.several.push(Argument::of(member, form));
        }
        Expression::Several(Several { first, count, history: History::default() })
    }
}
