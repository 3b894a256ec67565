//! Several values.

use clsl_base::{CollectVec, Fault, Span, words};

use super::special::Site;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Absence, Argument, Expression, History, Want};
use crate::syntax::Form;

impl Checker<'_> {
    pub(super) fn values(&mut self, site: Site, want: Want) -> Checked<Expression> {
        if want == Want::Outputs {
            self.note_passed(site.form, site.rest.skip(1));
        }
        let arguments = self.arguments(site.rest)?;
        // A prelude function implements a built-in, so its extra values may be dropped silently, as a remainder may.
        let values = if arguments.is_empty() || self.context.prelude.is_some() {
            self.lower.values(&arguments)
        } else {
            self.lower.keep(&arguments, History { written: Some(site.form), ..History::default() })
        };
        self.recycle(arguments);
        Ok(values)
    }

    pub(super) fn identity(&mut self, site: Site) -> Checked<Expression> {
        let [form] = self.operands(site)?;
        self.single(form).map(|value| self.lower.one(value))
    }

    /// The value at `index` among those that `form` gave. `taker` is the form that asks for it.
    pub(super) fn value_at(
        &self,
        values: Expression,
        index: usize,
        form: Form,
        taker: Form,
    ) -> Checked<Argument> {
        match (self.lower.nth(values, index, form), values) {
            (Some(value), _) => Ok(value),
            (None, Expression::Nothing(reason)) => Err(self.no_value(form, reason).into()),
            (None, _) => {
                let (written, count) =
                    (self.lower.brief(form), words::count(values.count(), "value"));
                Err(self.fault(taker, format!("`{written}` gives {count}, and none for `{}`", self.lower.brief(taker)))
                    .help("shader code has no `nil` for a missing value: take no more than the form gives")
                    .into())
            }
        }
    }

    pub(super) fn multiple_value_bind(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([names, form], body) = self.leading(site)?;
        let names = self.list_in(site, names)?;
        let values = self.form(form, Want::All);
        let values = self.recover(values);
        let value = |(index, name)| {
            let value = values
                .ok_or(Stop::Silent)
                .and_then(|values| self.value_at(values, index, form, name));
            (name, self.recover(value))
        };
        let bindings = names.iter().enumerate().map(value).collect_vec();
        self.bind_all(bindings, body, want)
    }

    pub(super) fn multiple_value_setq(&mut self, site: Site) -> Checked<Expression> {
        let [names, form] = self.operands(site)?;
        let names = self.list_in(site, names)?;
        if let Some(place) = names.iter().find(|name| self.forms().symbol(*name).is_none()) {
            return Err(self
                .fault(place, "`multiple-value-setq` assigns variables only")
                .help("write `(setf (values place ...) form)`")
                .into());
        }
        let stored = if names.is_empty() {
            self.form(form, Want::One)?
        } else {
            self.assign_values(names, form)?
        };
        Ok(Expression::One(self.first_value(stored, form)?.single))
    }

    pub(super) fn multiple_value_prog1(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([first], rest) = self.leading(site)?;
        let values = self.form(first, want);
        let values = self.recover(values);
        self.statements(rest);
        values.ok_or(Stop::Silent)
    }

    pub(super) fn prog1(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let values =
            self.multiple_value_prog1(site, if want.takes_all() { Want::One } else { want })?;
        Ok(self.lower.nth(values, 0, site.form).map_or(values, |first| self.lower.one(first)))
    }

    pub(super) fn multiple_value_call(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([function], forms) = self.leading(site)?;
        let (function, mut arguments) = (self.designated(function)?, Vec::new());
        for form in forms.iter() {
            let values = self.form(form, Want::All)?;
            self.check_even(values, form)?;
            arguments.extend(self.lower.each_value(values, form));
        }
        self.call_with(function, site.form, &arguments, want)
    }

    /// Refuses a form whose branches give different values, where Lisp would pass on more of them for some branches.
    fn check_even(&self, values: Expression, form: Form) -> Result<(), Fault> {
        match values {
            Expression::Nothing(
                reason @ (Absence::Branch | Absence::Lost(_) | Absence::Mismatch(..)),
            ) => Err(self.no_value(form, reason)),
            _ if values.history().is_uneven => {
                let written = self.lower.brief(form);
                let message = format!(
                    "the branches of `{written}` give different values, in number or in type"
                );
                Err(self
                    .fault(form, message)
                    .help("take those that all give, with `values` or `multiple-value-bind`"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn nth_value(&mut self, site: Site) -> Checked<Expression> {
        let [index_form, form] = self.operands(site)?;
        let index = self.written_count(index_form, 0..=u16::MAX.into(), "the index of a value")?;
        let values = self.form(form, Want::All)?;
        self.value_at(values, index as usize, form, index_form).map(|value| self.lower.one(value))
    }
}

/// The error for the `values` form at `span`, one of whose values would be lost. `taker` names what
/// would lose it, such as "the shader".
#[cold]
pub(crate) fn lost_values(span: Span, taker: &str) -> Fault {
    let message = format!(
        "{taker} would lose a value of this `values`, because another branch gives fewer values or other types"
    );
    Fault::new(span, message).help(
        "give every branch the same number of values, of the same types; \
         a `when`, and an `if` with no else form, give none",
    )
}
