//! `setf` and the other assignments.

use clsl_base::{CollectVec, Id, known};

use super::form::{Located, Use};
use super::place::{Place, PlaceKind};
use super::special::Site;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Expression, Single, Typed, Want};
use crate::syntax::{Form, List, Literal};
use crate::types::Type;

impl Checker<'_> {
    /// The place that `form` names. It is an error if that place cannot be written.
    pub(super) fn assignable(&mut self, form: Form) -> Checked<Id<Place>> {
        let Located::Place(place) = self.locate(form, Use::Assign)? else {
            return Err(self.not_a_place(form).into());
        };
        self.check_writable(place, form)?;
        Ok(place)
    }

    pub(super) fn store(
        &mut self,
        place: Id<Place>,
        form: Form,
        value: Argument,
    ) -> Checked<Typed> {
        if let Some(count) = self.count_in(place).filter(|_| self.lower.is_float(value)) {
            return Err(self.lower.count_as_float(count).into());
        }
        let ty = self.place_type(place);
        let stored =
            self.lower.expect(value, ty, |lower| format!("a value for `{}`", lower.brief(form)));
        // In `(let ((sum 0)) ..)`, the user more often meant `0.0` than meant to truncate the float.
        let typed = stored.map_err(|fault| {
            let is_variable = matches!(self.code.places[place].kind, PlaceKind::Variable(_));
            fault.maybe_help((is_variable && ty == Type::INT && value.ty() == Some(Type::FLOAT)).then(|| {
                format!(
                    "a variable keeps its first type: start `{}` as a float, such as `0.0`, or write `(truncate {})`",
                    self.lower.brief(form), self.lower.brief(value.form)
                )
            }))
        })?;
        self.write_place(place, typed, form)?;
        self.note_write(place, form);
        self.note_stored(place, value);
        Ok(typed)
    }

    pub(super) fn setf(&mut self, site: Site, variables_only: bool) -> Checked<Expression> {
        let mut last = Some(Expression::NOTHING);
        for (place, value) in site.rest.pairs().ok_or_else(|| self.wrongly_written(site))? {
            let stored = match self.built_in_call(place, known::VALUES) {
                _ if variables_only && self.forms().symbol(place).is_none() => Err(self
                    .fault(place, "`setq` assigns variables only")
                    .help("write `setf`, which assigns any place")
                    .into()),
                Some(places) => self.assign_values(places, value),
                None => self.assign(place, value),
            };
            last = self.recover(stored);
        }
        last.ok_or(Stop::Silent)
    }

    fn assign(&mut self, form: Form, value: Form) -> Checked<Expression> {
        let place = self.assignable(form);
        let (place, value) = (self.recover(place), self.single(value)?);
        Ok(self.store(place.ok_or(Stop::Silent)?, form, value)?.into())
    }

    /// Stores each value of the form `value` in the matching place of `forms`, and returns the stored values.
    pub(super) fn assign_values(&mut self, forms: List, value: Form) -> Checked<Expression> {
        let mut stored = Vec::new();
        for (place, form, value) in self.places_with_values(forms, value)? {
            stored.push(Argument::of(self.store(place, form, value)?, form));
        }
        Ok(self.lower.values(&stored))
    }

    fn assignables(&mut self, forms: List) -> Checked<Vec<Id<Place>>> {
        forms.iter().map(|form| self.assignable(form)).collect()
    }

    fn places_with_values(
        &mut self,
        forms: List,
        value: Form,
    ) -> Checked<Vec<(Id<Place>, Form, Argument)>> {
        let (places, values) = (self.assignables(forms)?, self.form(value, Want::All)?);
        let with_value =
            |(index, (place, form))| Ok((place, form, self.value_at(values, index, value, form)?));
        places.into_iter().zip(forms.iter()).enumerate().map(with_value).collect()
    }

    /// Checks `incf` or `decf`. `operator` is the built-in that computes the new value.
    pub(super) fn modify(&mut self, site: Site, operator: &str) -> Checked<Expression> {
        let ([form], delta) = self.with_optional(site, site.rest)?;
        let place = self.assignable(form);
        let place = self.recover(place);
        let delta = delta.map_or(
            Ok(Argument { single: Single::Literal(Literal::Integer(1)), form: site.form }),
            |delta| self.single(delta),
        )?;
        let place = place.ok_or(Stop::Silent)?;
        let old = self.read_argument(place, form)?;
        let new = self.apply_as(site.row, self.row_named(operator)?, site.form, &[old, delta])?;
        Ok(self.store(place, form, self.first_value(new, site.form)?)?.into())
    }

    /// Evaluates each place and its value, and only then stores them all.
    pub(super) fn assign_together(&mut self, pairs: &[(Form, Form)]) {
        let mut stores = Vec::with_capacity(pairs.len());
        for &(form, value) in pairs {
            if let Some(forms) = self.built_in_call(form, known::VALUES) {
                let several = self.places_with_values(forms, value);
                stores.extend(self.recover(several).into_iter().flatten());
                continue;
            }
            let place = self.assignable(form);
            let (place, value) = (self.recover(place), self.single(value));
            stores
                .extend(place.zip(self.recover(value)).map(|(place, value)| (place, form, value)));
        }
        for (place, form, value) in stores {
            let stored = self.store(place, form, value);
            self.recover(stored);
        }
    }

    pub(super) fn psetf(&mut self, site: Site) -> Checked<Expression> {
        let pairs = site.rest.pairs().ok_or_else(|| self.wrongly_written(site))?.collect_vec();
        self.assign_together(&pairs);
        Ok(Expression::NOTHING)
    }

    pub(super) fn psetq(&mut self, site: Site) -> Checked<Expression> {
        match site.rest.iter().step_by(2).find(|place| self.forms().symbol(*place).is_none()) {
            Some(place) => Err(self
                .fault(place, "`psetq` assigns variables only")
                .help("write `psetf`, which assigns any place")
                .into()),
            None => self.psetf(site),
        }
    }

    pub(super) fn shiftf(&mut self, site: Site) -> Checked<Expression> {
        let parts = site.rest.split_last().filter(|(forms, _)| !forms.is_empty());
        let (forms, last) = parts.ok_or_else(|| self.wrongly_written(site))?;
        // As in SBCL, the subforms of every place are evaluated first, then the places are read,
        // and the value comes last.
        let (places, mut values) = (self.assignables(forms)?, Vec::new());
        for (&place, form) in places.iter().zip(forms.iter()) {
            values.push(Argument::of(self.read_place(place, form)?, form));
        }
        values.push(self.single(last)?);
        for (index, (place, form)) in places.into_iter().zip(forms.iter()).enumerate() {
            self.store(place, form, values[index + 1])?;
        }
        Ok(Expression::One(values[0].single))
    }

    pub(super) fn rotatef(&mut self, site: Site) -> Checked<Expression> {
        let (places, mut values) = (self.assignables(site.rest)?, Vec::new());
        for (&place, form) in places.iter().zip(site.rest.iter()) {
            values.push(Argument::of(self.read_place(place, form)?, form));
        }
        for (index, (place, form)) in places.into_iter().zip(site.rest.iter()).enumerate() {
            self.store(place, form, values[(index + 1) % values.len()])?;
        }
        Ok(Expression::NOTHING)
    }

    /// Checks the expansion of a macro that `define-modify-macro` defined. That form has an uninterned symbol named
    /// `define-modify-macro`, the function, the place and the other arguments.
    pub(super) fn modify_with(&mut self, site: Site) -> Checked<Expression> {
        if self.forms().call_of(site.form, known::DEFINE_MODIFY_MACRO).is_some() {
            return Err(self.misplaced(site, "a definition stands at top level").into());
        }
        let ([function, form], rest) = self.leading(site)?;
        let (function, place) = (self.designated(function)?, self.assignable(form));
        let (place, mut arguments) = (self.recover(place), self.arguments(rest)?);
        let place = place.ok_or(Stop::Silent)?;
        arguments.insert(0, self.read_argument(place, form)?);
        let new = self.call_with(function, site.form, &arguments, Want::One)?;
        Ok(self.store(place, form, self.first_value(new, site.form)?)?.into())
    }
}
