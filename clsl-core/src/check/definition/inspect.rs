//! Inspects a form outside any definition: as a type, as a macro call, or as input to the REPL.

use clsl_base::{known, limits};

use crate::check::{Checked, Checker, Context};
use crate::definitions::is_definer;
use crate::expand::too_deep;
use crate::syntax::Form;
use crate::types::Type;

impl Checker<'_> {
    pub fn lone_type(&mut self, form: Form) -> Option<Type> {
        self.alone(form, |checker| checker.any_type(form))
    }

    /// Expands a form until it is no longer a macro call.
    pub fn expand_lone(&mut self, call: Form) -> Option<Form> {
        self.alone(call, |checker| {
            let mut form = call;
            for _ in 0..limits::NESTING {
                match checker.macro_called(form) {
                    Some(definition) => form = checker.expand(definition, form)?,
                    None => return Ok(form),
                }
            }
            Err(too_deep(checker.written(), call).into())
        })
    }

    /// Whether a form is, or expands to, one that belongs at top level.
    pub fn defines(&mut self, mut form: Form) -> bool {
        for _ in 0..limits::NESTING {
            let Some((head, rest)) =
                self.expand_lone(form).and_then(|form| self.forms().call(form))
            else {
                break;
            };
            match rest.get(0) {
                Some(first) if head == known::PROGN => form = first,
                _ => {
                    return is_definer(head)
                        || [
                            known::IMPORT,
                            known::EVAL_WHEN,
                            known::DEFINE_MODIFY_MACRO,
                            known::DEFPACKAGE,
                            known::IN_PACKAGE,
                        ]
                        .contains(&head);
                }
            }
        }
        false
    }

    pub(super) fn alone<T>(
        &mut self,
        form: Form,
        check: impl Fn(&mut Self) -> Checked<T>,
    ) -> Option<T> {
        self.reports_causes = true;
        loop {
            match self.apart(Context::default(), form, &check) {
                Some(outcome) => return outcome,
                None => self.settle(),
            }
        }
    }
}
