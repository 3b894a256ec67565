//! Values that take the type which they meet, as a number written in the code does: a choice among such
//! numbers, and a counter that is never negative.
//!
//! Such a value has the type that it would have by itself, and a mark beside it. The mark is looked at
//! only where that type does not fit, and holds only for the form that gave the value: a variable that is
//! bound to one has a fixed type.

use clsl_ir::ir::{Op, Value};

use super::literal::encode_real;
use super::{Argument, Lower, Single, Typed};
use crate::number::Real;
use crate::syntax::Form;
use crate::types::{Scalar, Scalars, Type};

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
            let own = match value.single {
                Single::Literal(literal) => {
                    holders_of_real(self.forms.number(literal).real().ok()?)
                }
                // The marks of a choice's branches are the last to have been made.
                Single::Value(_) if self.is_lately_marked(value.form) => self.holders_of(value),
                Single::Value(_) => return None,
            };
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
        let first = if part == value.ty {
            value
        } else {
            self.op(conversion(value.ty, part), part, [value])
        };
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

/// The scalar types that a choice of this number, which is made in its own type, may be converted to.
fn holders_of_real(real: Real) -> Scalars {
    let mut holders = Scalars::NONE;
    for &scalar in Scalar::ALL {
        // A double takes more than one operation to become a half.
        let is_convertible =
            !matches!((scalar, real), (Scalar::Enum, _) | (Scalar::Half, Real::Double(_)));
        if is_convertible && encode_real(real, part_of(scalar)).is_some() {
            holders = holders.or(Scalars::of(scalar));
        }
    }
    holders
}

/// The operation that makes a marked value of the type `from` one of the plain scalar type `to`.
pub(super) fn conversion(from: Type, to: Type) -> Op {
    if to.is_integer() && to.width() == from.width() { Op::Bitcast } else { Op::Convert }
}
