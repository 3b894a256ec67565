//! Forms that are evaluated by themselves, outside any definition.

use clsl_base::{Id, known};
use clsl_types::Stage;

use crate::check::{Checked, Checker, Routine, UniformKind, lost_values};
use crate::syntax::{Datum, Form, List, Node};

impl Checker<'_> {
    /// Checks forms as the body of a function that runs by itself, with nothing bound.
    pub fn check_forms(&mut self, forms: List) -> Option<Id<Routine>> {
        let (_, last) = forms.split_last()?;
        self.alone(last, |checker| checker.lone_routine(forms, last))
    }

    /// The same of one form, whose value must have the type that `ty` writes. `#(1 2)` may stand
    /// for a vector or a matrix, as in a uniform's `:value`.
    pub fn check_typed(&mut self, form: Form, ty: &str) -> Option<Id<Routine>> {
        let written = self.loader().read_type("<type>", ty)?.get(0)?;
        let is_built = self.lone_type(written)?.rows() > 1;
        let (forms, names) = (&mut *self.lower.forms, &mut self.lower.module.names);
        let span = forms.span(form);
        let mut symbol = |name| Node::qualified(names.intern(name), span);
        let nodes = match forms.datum(form) {
            Datum::Vector(parts) if is_built => {
                let parts = parts.iter().map(|part| forms.node(part));
                [symbol(ty.trim_start_matches(':'))].into_iter().chain(parts).collect()
            }
            _ => vec![symbol("the"), forms.node(written), forms.node(form)],
        };
        let datum = forms.add_list(&nodes);
        let whole = forms.add_one(Node::made(datum, span));
        self.check_forms(List::of(whole))
    }

    fn lone_routine(&mut self, forms: List, last: Form) -> Checked<Id<Routine>> {
        let built = self.function(known::MAIN, last, List::default(), &[], forms)?;
        if let Some(form) = built.results.lost() {
            return Err(lost_values(self.span(form), "the result").into());
        }
        self.check_stage(Stage::Compute)?;
        if let Some(&uniform) = self
            .context
            .uses
            .all_uniforms(self.catalog)
            .iter()
            .find(|id| self.catalog.uniforms[**id].kind != UniformKind::Specialization)
        {
            let message = format!(
                "this reads the uniform `{}`, which has a value only in a program",
                self.name(self.catalog.uniforms[uniform].name)
            );
            return Err(self
                .fault(last, message)
                .help("pass the value to the function as an argument")
                .into());
        }
        Ok(self.routine(built))
    }
}
