//! Forms that are evaluated by themselves, outside any definition.

use clsl_types::Stage;

use crate::base::{Id, known};
use crate::check::{Checked, Checker, Context, Routine};
use crate::syntax::{Form, List};

impl Checker<'_> {
    /// Checks forms as the body of a function that runs by itself, with nothing bound.
    pub fn check_forms(&mut self, forms: List) -> Option<Id<Routine>> {
        let (_, last) = forms.split_last()?;
        self.reports_causes = true;
        loop {
            match self.apart(Context::default(), last, |checker| checker.lone_routine(forms, last))
            {
                Some(outcome) => return outcome,
                None => self.settle(),
            }
        }
    }

    fn lone_routine(&mut self, forms: List, last: Form) -> Checked<Id<Routine>> {
        let built = self.function(known::MAIN, last, List::default(), &[], forms)?;
        self.check_stage(Stage::Compute)?;
        if let Some(&uniform) = self.context.uses.all_uniforms(self.catalog).first() {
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
