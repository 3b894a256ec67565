//! Options in a body: the tests that they decide, and the uses of what `:when` has left out.
//!
//! A test is decided by options if its value is a constant, and it has read an option and no variable. So whether
//! code is accepted does not depend on what the builder can fold through variables.

use clsl_base::{Fault, Id, Span, Symbol};

use crate::check::uses::AbsentUse;
use crate::check::{BuildOption, Checked, Checker};
use crate::lower::{Single, Typed};
use crate::syntax::{Form, List};
use crate::types::Type;

/// How many times the definition being checked has read each kind of name.
#[derive(Clone, Copy, Default)]
pub(in crate::check) struct ReadCounts {
    /// Reads of options, and of the constants that are computed from them.
    pub options: u32,
    pub variables: u32,
}

impl Checker<'_> {
    /// The value that an option has in the variant being checked.
    pub(super) fn option_value(&mut self, id: Id<BuildOption>) -> Single {
        self.note_option(id);
        let option = &self.catalog.options[id];
        option.choices[option.current as usize].value
    }

    /// Records that what is being checked depends on an option.
    pub(in crate::check) fn note_option(&mut self, id: Id<BuildOption>) {
        self.context.read_counts.options += 1;
        self.context.options.insert(id);
    }

    /// Whether `value` was computed from options alone. `before` holds the counts from before it was evaluated.
    #[inline]
    pub(super) fn is_decided(&self, value: Typed, before: ReadCounts) -> bool {
        let now = self.context.read_counts;
        now.options != before.options
            && now.variables == before.variables
            && value.value.as_constant().is_some()
    }

    /// Checks a test. Also returns its truth value, if options alone decide it.
    pub(super) fn decided_test(&mut self, form: Form) -> (Typed, Option<bool>) {
        let before = self.context.read_counts;
        let test = self.test(form);
        let truth =
            self.is_decided(test, before).then(|| self.lower.known_integer(test) == Some(1));
        (test, truth)
    }

    /// Records forms that options have ruled out, which are not checked.
    pub(in crate::check) fn skip(&mut self, forms: List) {
        self.context.skipped.push(forms);
    }

    /// The value of a test that must be a constant. `what` names it in errors, such as "the test of `:when`".
    pub(in crate::check) fn constant_test(&mut self, form: Form, what: &str) -> Checked<bool> {
        let test = self.constant(form, what)?;
        let test = self.lower.expect(test, Type::BOOL, |_| what.to_owned())?;
        Ok(self.lower.known_integer(test) == Some(1))
    }

    /// The span of the test after `:when`, if there is one and it is false.
    pub(in crate::check) fn absence(&mut self, test: Option<Form>) -> Checked<Option<Span>> {
        let Some(test) = test else { return Ok(None) };
        Ok((!self.constant_test(test, "the test of `:when`")?).then(|| self.span(test)))
    }

    /// Records a use of something whose `:when` test, at `test`, is false. A function may contain such a use,
    /// provided that the options keep every shader from calling it.
    pub(super) fn use_absent(&mut self, name: Symbol, form: Form, test: Span) {
        let span = self.span(form);
        self.context.uses.absent.get_or_insert(AbsentUse { name, span, test, call: None });
    }

    /// As [`Self::use_absent`], if the slot at `position` of the struct `ty` is left out.
    #[inline]
    pub(super) fn use_slot(&mut self, ty: Type, position: u32, form: Form) {
        let slot = self.types().members(ty)[position as usize];
        if let (Some(test), Some(name)) = (slot.qualifiers.absence, slot.name) {
            self.use_absent(name, form, test);
        }
    }

    /// Refuses code that uses what `:when` has left out.
    pub(in crate::check) fn check_presence(&self) -> Result<(), Fault> {
        self.context.uses.absent.map_or(Ok(()), |found| Err(found.fault(&self.lower.module.names)))
    }
}
