//! `define-function`, and forms that are checked as a function of no arguments.

use clsl_types::Stage;

use crate::base::{Id, known};
use crate::check::code::Built;
use crate::check::{Checked, Checker, Context, Definition, Routine};
use crate::syntax::{Form, List};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn define_function(
        &mut self,
        definition: &Definition,
        types: &[Type],
    ) -> Checked<Id<Routine>> {
        let Some((parameters, body)) = definition.rest.split_first() else {
            let usage = "(define-function name ((parameter type) ...) form ...)";
            return Err(self.malformed(definition.form, "a function", usage).into());
        };
        let parameters = self.parameter_list(parameters)?;
        let built = self.function(
            definition.name,
            definition.form,
            parameters,
            types,
            self.documentation(body).1,
        )?;
        Ok(self.routine(built))
    }

    fn routine(&mut self, Built { function, parameters, results, .. }: Built) -> Id<Routine> {
        let uses = self.take_uses();
        self.catalog.routines.push(Routine { function, parameters, results, uses })
    }

    /// Checks forms as the body of a function that runs by itself, with nothing bound.
    pub fn check_forms(&mut self, forms: List) -> Option<Id<Routine>> {
        let (_, last) = forms.split_last()?;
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
