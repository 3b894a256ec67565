//! `define-function`.

use clsl_base::Id;

use crate::check::code::Built;
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Routine};
use crate::definitions::Definition;

impl Checker<'_> {
    pub(super) fn define_function(
        &mut self,
        id: Id<Definition>,
        types: &[Operand],
    ) -> Checked<Id<Routine>> {
        let definition = self.definitions.all[id];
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
            self.written().documentation(body).1,
        )?;
        if types.is_empty()
            && let Some(fewest) = self.fewest_operands(parameters)
        {
            self.require(id, fewest, definition.name_form)?;
        }
        Ok(self.routine(built))
    }

    pub(super) fn routine(&mut self, built: Built) -> Id<Routine> {
        let uses = self.take_uses();
        self.catalog.routines.push(Routine { built, uses })
    }
}
