//! Tracks the *count* that `length` gives for a float vector. In GLSL that call is the Euclidean length, so using the
//! count as a distance is an error.
//!
//! A count is an ordinary integer. Its [`Argument`] has a fresh copy of the form that gave it, and the [`Count`] is
//! stored under that copy. So other values need no extra field.

use clsl_base::Fault;

use super::{Argument, Expression, History, Lower, Single};
use crate::number::{Number, Real};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Count {
    /// The call of `length`.
    pub call: Form,
    /// Whether arithmetic with literals has been done on it.
    pub is_derived: bool,
    /// Whether it has passed through a variable or a constant.
    pub is_named: bool,
    /// The index of the variable that the count was read from, if a loop may still assign that
    /// variable another value.
    pub unless_assigned: Option<u32>,
}

/// Whether a type holds floats of any kind.
pub(crate) fn has_floats(ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool && !scalar.is_integer())
}

impl Lower<'_> {
    /// The same value, marked as a count.
    pub fn counted(&mut self, argument: Argument, count: Count) -> Argument {
        let form = self.forms.add_one(self.forms.node(argument.form));
        self.counts.insert(form, count);
        Argument { form, ..argument }
    }

    /// The count that is stored under an argument's `form`, if there is one.
    #[inline]
    pub fn count_at(&self, form: Form) -> Option<Count> {
        if self.counts.is_empty() { None } else { self.counts.get(&form).copied() }
    }

    /// A count among some arguments. One that was read from a variable is preferred.
    #[inline]
    pub fn count_among(&self, arguments: &[Argument]) -> Option<Count> {
        if self.counts.is_empty() {
            return None;
        }
        let counts = arguments.iter().filter_map(|argument| self.count_at(argument.form));
        counts.min_by_key(|count| (count.unless_assigned.is_none(), !count.is_named))
    }

    /// The count that branches give, if one gives a count and the others give counts or literals.
    pub(super) fn count_of_branches(
        &self,
        values: impl Iterator<Item = Argument> + Clone,
    ) -> Option<Count> {
        if self.counts.is_empty() {
            return None;
        }
        let mut joined = values.clone().find_map(|value| self.count_at(value.form))?;
        for value in values {
            match self.count_at(value.form) {
                // A function's result outlives the variable that a deferred error would wait for.
                Some(Count { unless_assigned: Some(_), .. }) => return None,
                Some(count) => joined.is_derived |= count.is_derived,
                None if value.literal().is_some() => joined.is_derived = true,
                None => return None,
            }
        }
        Some(joined)
    }

    /// Wraps one value as an expression, keeping its mark if it is a count or has just been marked as loose.
    #[inline]
    pub fn one(&mut self, argument: Argument) -> Expression {
        let is_loose = self.loose.last().is_some_and(|mark| mark.form == argument.form);
        match is_loose || self.count_at(argument.form).is_some() {
            true => self.keep(&[argument], History::default()),
            false => Expression::One(argument.single),
        }
    }

    /// Whether a value has floats, or is a literal that is written as one.
    pub fn is_float(&self, argument: Argument) -> bool {
        match argument.single {
            Single::Value(typed) => has_floats(typed.ty),
            Single::Literal(literal) => {
                !matches!(self.forms.number(literal), Number::Real(Real::Rational(_)))
            }
        }
    }

    /// Refuses values that must share a type, if one is a count and another a float.
    pub fn check_counts(
        &self,
        mut values: impl Iterator<Item = Argument> + Clone,
    ) -> Result<(), Fault> {
        match values.clone().find_map(|value| self.count_at(value.form)) {
            Some(count) if values.any(|value| self.is_float(value)) => {
                Err(self.count_as_float(count))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    pub fn count_as_float(&self, count: Count) -> Fault {
        let call = self.brief(count.call);
        self.misused_count(
            count,
            "is used as a float",
            &format!("for the count as a float, write `(float {call})`"),
        )
    }

    #[cold]
    pub fn count_compared(&self, count: Count) -> Fault {
        let other_use =
            "to tell vectors apart by their size, test the count with `=` or `case` for 2, 3 or 4";
        self.misused_count(count, "is compared as a distance would be", other_use)
    }

    fn misused_count(&self, count: Count, misuse: &str, other_use: &str) -> Fault {
        let operand = self.forms.list(count.call).and_then(|call| call.get(1));
        let vector = operand.map(|operand| self.brief(operand)).unwrap_or_default();
        self.fault(
            count.call,
            format!("`length` counts a vector's components, and this count {misuse}"),
        )
        .help(format!("write `(norm {vector})` for the Euclidean length; {other_use}"))
    }
}
