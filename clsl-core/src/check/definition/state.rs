//! Variables that any function may use: `define-variable` and `define-shared`.

use clsl_base::{Id, Symbol, known};
use clsl_ir::ir::{Global, Role, stage_sets};

use crate::builtins::{Advice, Kind, Row, Special};
use crate::check::{Checked, Checker};
use crate::definitions::Definition;
use crate::syntax::{Form, List};

/// A row that only supplies the wording of the error for a shared variable in a stage with no workgroup.
static SHARED: Row =
    Row::new("define-shared", "", Kind::Special(Special::Misplaced(""))).advice(&Advice {
        wrong_stage: Some((
            " makes a variable that",
            "write `define-variable` for one that each invocation has, or use a storage buffer",
        )),
        divergent: None,
    });

impl Checker<'_> {
    pub(super) fn define_variable(&mut self, definition: &Definition) -> Checked<Id<Global>> {
        let parts = definition
            .rest
            .split()
            .filter(|(_, rest)| self.written().documentation(*rest).1.is_empty());
        let Some(([type_form, value], _)) = parts else {
            let usage = "(define-variable *name* type value [documentation])";
            return Err(self.malformed(definition.form, "a variable", usage).into());
        };
        let (ty, role) = (self.value_type(type_form, "a variable")?, "a variable's first value");
        let first = self.constant_of_type(value, ty, role)?.value.as_constant();
        let first = first.ok_or_else(|| self.not_constant(value, role))?;
        Ok(self.lower.add_global(definition.name, ty, Role::Private(first)))
    }

    pub(super) fn define_shared(&mut self, definition: &Definition) -> Checked<Id<Global>> {
        let Some((type_form, mut options)) = definition.rest.split_first() else {
            let usage = "(define-shared name type [:zeroed nil] [documentation])";
            return Err(self.malformed(definition.form, "a shared variable", usage).into());
        };
        if let Some((before, last)) = options.split_last()
            && self.forms().string(last).is_some()
        {
            options = before;
        }
        self.shared_variable(definition.name, type_form, options)
    }

    pub(super) fn shared_variable(
        &mut self,
        name: Symbol,
        ty: Form,
        options: List,
    ) -> Checked<Id<Global>> {
        let [zeroed] = self.options(options, [known::KEY_ZEROED], "a shared variable")?;
        let zeroed = zeroed.is_none() || self.switch_option(zeroed, ":zeroed")?;
        let (form, ty) = (ty, self.value_type(ty, "a shared variable")?);
        self.lower.check_no_cooperative(ty, form, "a shared variable")?;
        Ok(self.lower.add_global(name, ty, Role::Workgroup { zeroed }))
    }

    /// Records a use, at `form`, of a global that `define-variable` or `define-shared` defined.
    pub(in crate::check) fn use_global(&mut self, global: Id<Global>, form: Form) {
        if matches!(self.lower.module.globals[global].role, Role::Workgroup { .. }) {
            self.restrict(stage_sets::WORKGROUPS, &SHARED, form);
        }
    }
}
