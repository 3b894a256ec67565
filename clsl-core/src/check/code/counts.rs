//! Checks the uses of a [`Count`], which is the `length` of a float vector and is often a mistake for `norm`. It
//! follows the count through built-ins, `case` and variables.

use clsl_base::{CollectVec, Fault, Id, known};
use clsl_ir::ir::Op;

use super::frame::Variable;
use super::place::{Place, PlaceKind};
use crate::builtins::{Function, Row};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Count, Expression, Single};
use crate::syntax::Form;
use crate::types::{Scalar, Scalars, Type};

/// The sizes that a vector can have.
const SIZES: std::ops::RangeInclusive<i128> = 2..=4;

impl Checker<'_> {
    /// Reads a place. A variable that holds a count gives a count.
    pub(super) fn read_argument(&mut self, place: Id<Place>, form: Form) -> Checked<Argument> {
        let value = self.read_place(place, form)?;
        let argument = Argument::of(value, form);
        let PlaceKind::Variable(variable) = self.code.places[place].kind else {
            return Ok(argument);
        };
        if self.code.variables[variable].is_natural {
            return Ok(self.lower.loosen(value, form, Scalars::of(Scalar::Uint)));
        }
        let Some(count) = self.code.variables[variable].count else { return Ok(argument) };
        let unless_assigned = match (count.unless_assigned, self.holds_first(variable)) {
            (earlier, true) => earlier,
            (None, false) => Some(variable.index() as u32),
            // Either of two variables may still be assigned, and a deferred error can wait for only one.
            (Some(_), false) => return Ok(argument),
        };
        Ok(self.lower.counted(argument, Count { is_named: true, unless_assigned, ..count }))
    }

    /// Records that `value` is stored in `place`. A variable that is assigned anything but a count stops being one,
    /// and its deferred errors are dropped.
    #[inline]
    pub(super) fn note_stored(&mut self, place: Id<Place>, value: Argument) {
        let PlaceKind::Variable(id) = self.root(place) else { return };
        // After `(decf n)`, the variable is an ordinary counter and no longer a count.
        let is_fresh = |count: &Count| {
            count.unless_assigned.is_none() && !(count.is_named && count.is_derived)
        };
        let variable = &mut self.code.variables[id];
        let count = self
            .lower
            .count_at(value.form)
            .filter(is_fresh)
            .filter(|_| variable.first.ty.is_scalar());
        if std::mem::replace(&mut variable.count, count).is_some() && count.is_none() {
            let owner = variable.frame;
            self.frame_of(owner).misused_counts.retain(|(waiting, _)| *waiting != id);
        }
    }

    /// The count that `place` holds, if it is a variable that holds one.
    pub(super) fn count_in(&self, place: Id<Place>) -> Option<Count> {
        match self.code.places[place].kind {
            PlaceKind::Variable(variable) => self.code.variables[variable].count,
            _ => None,
        }
    }

    /// Refuses a use of a count. In a loop, a later form may assign the count's variable, for example to count down.
    /// The error is then deferred until the end of the variable's function.
    fn refuse_count(&mut self, count: Count, fault: Fault) -> Result<(), Fault> {
        let Some(variable) = count.unless_assigned.map(|index| Id::<Variable>::new(index as usize))
        else {
            return Err(fault);
        };
        let owner = self.code.variables[variable].frame;
        self.frame_of(owner).misused_counts.push((variable, fault));
        Ok(())
    }

    /// Applies a built-in to arguments that include `count`.
    #[cold]
    pub(super) fn apply_to_count(
        &mut self,
        row: &'static Row,
        function: &Function,
        form: Form,
        written: &[Argument],
        count: Count,
    ) -> Checked<Expression> {
        if function.makes_float {
            if count.is_named {
                self.refuse_count(count, self.lower.count_as_float(count))?;
            }
            let unmarked = |argument: &Argument| Argument {
                form: self.lower.count_at(argument.form).map_or(argument.form, |count| count.call),
                ..*argument
            };
            let written: Vec<Argument> = written.iter().map(unmarked).collect_vec();
            return self.apply_signature(row, function, form, &written);
        }
        let meets_float = written.iter().any(|argument| self.lower.is_float(*argument));
        let values = match self.apply_signature(row, function, form, written) {
            Err(Stop::Fault(_)) if meets_float || self.wants_floats(function, written) => {
                return Err(self.lower.count_as_float(count).into());
            }
            values => values?,
        };
        let mut results = self.lower.each_value(values, form);
        if meets_float || results.iter().any(|result| self.lower.is_float(*result)) {
            self.refuse_count(count, self.lower.count_as_float(count))?;
        } else if let (Some(op), &[a, b]) = (function.comparison(), written) {
            self.check_comparison(op, a, b)?;
            self.check_comparison(op, b, a)?;
        } else if written.iter().all(|argument| self.is_count_or_literal(*argument)) {
            for result in results.iter_mut().filter(|result| result.ty() != Some(Type::BOOL)) {
                *result = self.lower.counted(*result, Count { is_derived: true, ..count });
            }
            return Ok(self.lower.values(&results));
        }
        Ok(values)
    }

    fn is_count_or_literal(&self, argument: Argument) -> bool {
        argument.literal().is_some() || self.lower.count_at(argument.form).is_some()
    }

    /// Whether a call that was refused would fit, if the counts in its variables were floats.
    fn wants_floats(&self, function: &Function, written: &[Argument]) -> bool {
        let as_float = |argument: &Argument| match argument.single {
            Single::Value(typed) if self.lower.count_at(argument.form).is_some() => {
                Argument::of(typed.retyped(Type::FLOAT), argument.form)
            }
            _ => *argument,
        };
        let floats: Vec<Argument> = written.iter().map(as_float).collect_vec();
        let fits = |arguments| {
            function
                .signatures
                .iter()
                .any(|signature| signature.resolve(arguments, self.forms(), false).is_some())
        };
        fits(&floats) && !fits(written)
    }

    /// Refuses `argument` if it is a count, and `op` compares it with `other` as if it were a distance.
    fn check_comparison(
        &mut self,
        op: Op,
        argument: Argument,
        other: Argument,
    ) -> Result<(), Fault> {
        let Some(count) = self.lower.count_at(argument.form) else { return Ok(()) };
        let is_equality = matches!(op, Op::Equal | Op::NotEqual);
        let is_meant = match other.literal() {
            _ if self.lower.count_at(other.form).is_some() => is_equality,
            // The length of an array is a literal too, but it is not mistaken for a distance.
            Some(_) if self.built_in_call(other.form, known::LENGTH).is_some() => true,
            Some(literal) => {
                is_equality && can_equal(count, self.forms().number(literal).as_integer())
            }
            None => true,
        };
        if is_meant { Ok(()) } else { self.refuse_count(count, self.lower.count_compared(count)) }
    }

    /// Refuses a `case` on a count if a key is not a possible size of a vector.
    pub(super) fn check_count_key(&mut self, count: Count, key: Option<i64>) -> Result<(), Fault> {
        if can_equal(count, key.map(i128::from)) {
            return Ok(());
        }
        self.refuse_count(count, self.lower.count_compared(count))
    }
}

fn can_equal(count: Count, integer: Option<i128>) -> bool {
    integer.is_some_and(|integer| count.is_derived || SIZES.contains(&integer))
}
