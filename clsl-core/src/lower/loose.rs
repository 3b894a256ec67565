//! Values that take the type which they meet, as a number written in the code does: a choice among such
//! numbers, and a counter that is never negative.
//!
//! Such a value has the type that it would have by itself, and a mark beside it. The mark is looked at
//! only where that type does not fit, and holds only for the form that gave the value: a variable that is
//! bound to one has a fixed type.

use clsl_ir::ir::{Op, Value};

use super::{Argument, Lower, Single, Typed, fits};
use crate::syntax::Form;
use crate::types::{Scalar, Scalars, Type};

/// The types that a marked value may take.
const TARGETS: [Scalar; 7] = [
    Scalar::Int,
    Scalar::Uint,
    Scalar::Float,
    Scalar::Double,
    Scalar::Pair,
    Scalar::Complex,
    Scalar::DoubleComplex,
];

/// The mark of a value that `form` gave.
#[derive(Clone, Copy)]
pub(crate) struct Loose {
    pub(super) form: Form,
    value: Value,
    /// The scalar types that hold every number which it may be.
    holders: Scalars,
}

impl Lower<'_> {
    #[inline]
    pub fn loosen(&mut self, value: Typed, form: Form, holders: Scalars) -> Argument {
        self.loose.push(Loose { form, value: value.value, holders });
        Argument::of(value, form)
    }

    /// The scalar types that a marked value may take. Any other value has none.
    pub fn holders_of(&self, argument: Argument) -> Scalars {
        if let Single::Value(Typed { value, ty }) = argument.single
            && ty.is_scalar()
            && let Some(mark) = self.loose.iter().rfind(|mark| mark.form == argument.form)
            && mark.value == value
        {
            return mark.holders;
        }
        Scalars::NONE
    }

    /// Whether a marked value may take the type `ty`.
    pub fn may_become(&self, argument: Argument, ty: Type) -> bool {
        ty.is_scalar()
            && ty.scalar().is_some_and(|scalar| self.holders_of(argument).contains(scalar))
    }

    /// The types that a choice among `values` may take, if each is a real number written in the code, or marked.
    pub fn holders_of_choice(&self, values: &mut dyn Iterator<Item = Argument>) -> Option<Scalars> {
        let mut all = Scalars::EVERY;
        for value in values {
            let mut own = Scalars::NONE;
            match value.single {
                Single::Literal(literal) if self.forms.number(literal).real().is_ok() => {
                    for scalar in TARGETS {
                        if fits(self.forms, literal, Type::of(part_of(scalar))) {
                            own = own.or(Scalars::of(scalar));
                        }
                    }
                }
                // The marks of a choice's branches are the last to have been made.
                Single::Value(_) if self.is_lately_marked(value.form) => {
                    own = self.holders_of(value)
                }
                Single::Literal(_) | Single::Value(_) => return None,
            }
            all = all.and(own);
        }
        Some(all).filter(|all| *all != Scalars::NONE)
    }

    /// Whether `form` has a mark, among those of the forms that start with it or after it.
    fn is_lately_marked(&self, form: Form) -> bool {
        let start = self.span(form).start;
        let mut later =
            self.loose.iter().rev().take_while(|mark| self.span(mark.form).start >= start);
        later.any(|mark| mark.form == form)
    }

    /// A marked value as one of the type `ty`, which it may take.
    pub fn adapt(&mut self, value: Typed, ty: Type) -> Typed {
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        let part = Type::of(part_of(scalar));
        let first = if part == value.ty { value } else { self.op(conversion(part), part, [value]) };
        if part == ty {
            return first;
        }
        let zero = self.zero(part);
        self.op(Op::Construct, ty, [first, zero])
    }
}

/// The type of each half of a pair or a complex number. Any other scalar is its own.
fn part_of(scalar: Scalar) -> Scalar {
    Type::of(scalar).erased().scalar().unwrap_or(scalar)
}

/// The operation that makes a marked value one of the plain scalar type `ty`.
pub(super) fn conversion(ty: Type) -> Op {
    if ty.scalar().is_some_and(Scalar::is_integer) { Op::Bitcast } else { Op::Convert }
}
