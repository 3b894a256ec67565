//! Shows an error in a macro's expansion at the macro's template, as well as at its call.

use clsl_base::{Fault, Span};

use crate::check::Checker;
use crate::syntax::Form;

impl Checker<'_> {
    /// Moves an error to the macro's template, if that is in the same file as the call. The error is then reported
    /// once, however often the macro is called.
    pub(super) fn at_template(&self, fault: Fault) -> Fault {
        let (forms, Some(start)) = (self.forms(), fault.template()) else { return fault };
        let is_in_prelude = self.definitions.current().any(|(_, one)| {
            let Span { start: first, end } = forms.span(one.form);
            one.prelude.is_some() && (first..end).contains(&start)
        });
        let starts_there = |form: Form| {
            let head = forms.list(form).and_then(|items| items.get(0)).unwrap_or(form);
            !forms.node(form).is_made()
                && [form, head].iter().any(|one| forms.span(*one).start == start)
        };
        let written =
            forms.since(0).iter().filter(|form| starts_there(*form)).map(|form| forms.span(form));
        let Some(template) = written.max_by_key(|span| span.end) else { return fault };
        match self.sources.index(template) == self.sources.index(fault.span()) {
            _ if is_in_prelude || super::covers(fault.span(), template) => fault,
            true => fault.moved_to(template, "in the expansion of this macro call"),
            false => fault.note(template, "the macro makes the form here"),
        }
    }
}
