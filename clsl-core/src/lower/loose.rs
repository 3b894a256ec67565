//! *Loose* values, which take their type from their use as a literal does. They are a choice among literals, and a
//! counter that is never negative.
//!
//! A loose value has its default type, and a mark beside it. The mark is consulted only where that type does not fit.
//! It applies only to the form that gave the value, so a variable that is bound to a loose value has a fixed type.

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
    /// The scalar types that can hold every number that the value may be.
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

    /// The types that a choice among `values` may take, if each is a real literal or is marked.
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

    /// Converts a marked value to `ty`, which must be one of the types that it may take.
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

/// The type of each half of a pair or a complex number. Any other scalar is returned unchanged.
fn part_of(scalar: Scalar) -> Scalar {
    Type::of(scalar).erased().scalar().unwrap_or(scalar)
}

/// The scalar types to which a choice that includes this number may be converted. The choice itself
/// is made in its default type.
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

/// The operation that converts a marked value from the type `from` to the plain scalar type `to`.
pub(super) fn conversion(from: Type, to: Type) -> Op {
    if to.is_integer() && to.width() == from.width() { Op::Bitcast } else { Op::Convert }
}
