//! Refuses two forms that are valid Lisp, but that nobody writes on purpose: a comparison whose value is discarded,
//! and an argument that always exits. A macro may generate either.

use clsl_base::{Each, Fault, known};
use clsl_ir::ir::Op;

use super::form::Located;
use crate::builtins::Row;
use crate::check::{Checked, Checker, Stop};
use crate::syntax::Form;

/// The state before an argument of a call that the user wrote.
#[derive(Clone, Copy)]
pub(super) struct BeforeArgument {
    call: Form,
    errors_found: usize,
    /// The position of the argument's first instruction.
    start: usize,
}

impl Checker<'_> {
    /// The error for a form whose value is discarded, if that form is a comparison that the user wrote.
    pub(super) fn dropped_comparison(&self, form: Form) -> Option<Fault> {
        let (head, operands) = self.forms().list(form)?.split_first()?;
        let comparison = self.row_of(head).and_then(Row::comparison)?;
        if self.forms().node(form).is_made() || self.forms().node(head).is_made() {
            return None;
        }
        let operands =
            operands.exactly::<2>().map(|forms| forms.each(|form| self.lower.brief(form)));
        let help = match (comparison, operands) {
            (Op::Equal, Some([place, value])) => format!("to assign, write `(setf {place} {value})`"),
            (Op::NotEqual, Some([place, value])) => {
                format!("to divide and assign, write `(setf {place} (/ {place} {value}))`")
            }
            _ => "to assign, write `(setf place value)`; to act on the answer, write `(when test form ...)`".to_owned(),
        };
        let message =
            format!("`{}` only compares, and its value is dropped here", self.lower.brief(head));
        Some(self.fault(form, message).help(help))
    }

    /// Records that the next forms to be checked are the arguments of the function call `call`.
    #[inline]
    pub(super) fn begin_arguments(&mut self, call: Form) {
        self.code.frame.call = Some(call).filter(|call| !self.forms().node(*call).is_made());
    }

    /// The state before an argument is checked. It is `None` if the form is not an argument, or is unreachable.
    #[inline]
    pub(super) fn before_argument(&self) -> Option<BeforeArgument> {
        let call = self.code.frame.call.filter(|_| self.lower.builder.is_reachable())?;
        let start = self.lower.builder.function.instructions.len();
        Some(BeforeArgument { call, errors_found: self.context.errors_found, start })
    }

    /// Refuses an argument that is reachable, but always exits instead of giving a value.
    #[cold]
    pub(super) fn refuse_leaving(
        &self,
        before: BeforeArgument,
        argument: Form,
        located: Checked<Located>,
    ) -> Checked<Located> {
        // A form with an error may have held the exit of a loop inside the argument.
        let is_exit =
            matches!(self.forms().call(argument), Some((known::RETURN | known::RETURN_FROM, _)));
        let has_fault = matches!(located, Err(Stop::Fault(_)))
            || self.context.errors_found > before.errors_found;
        // An endless loop gives no value either, but it does not exit, so it is allowed.
        let mut around = self.code.frame.loops.iter().chain(&self.code.frame.target);
        let leaves = around.any(|target| {
            self.code.targets[*target].arms.last().is_some_and(|arm| arm.exit >= before.start)
        });
        if !leaves || has_fault || (self.is_in_doubt() && !is_exit) {
            return located;
        }
        let head = self.forms().list(before.call).and_then(|call| call.get(0));
        let function = head.map(|head| self.lower.brief(head)).unwrap_or_default();
        let message =
            format!("this argument leaves on every path, so `{function}` is never called");
        let help = "look for a misplaced `)`: an exit belongs after its test, as in `(when (< a b) (return))`";
        Err(self.fault(argument, message).help(help).into())
    }
}
