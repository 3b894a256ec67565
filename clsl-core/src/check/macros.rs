//! Finds the macro that a form in a body calls, and has it expanded.

use clsl_base::Symbol;

use super::code::{Meaning, NameKind, Scope};
use super::shadowing::local_function;
use super::{Checked, Checker, Resolved};
use crate::definitions::{DefinitionKind, Definitions, Namespace};
use crate::expand::{Local, Locals, Visible};
use crate::lisp::Macro;
use crate::syntax::{Form, Node};

fn as_local(meaning: Meaning) -> Local {
    match meaning {
        Meaning::Macro(local) => Local::Macro(local),
        _ => Local::Function,
    }
}

impl Locals for Scope {
    fn at(&self, definitions: &Definitions, node: Node) -> Option<Local> {
        local_function(self, definitions, node).map(as_local)
    }

    fn innermost(&self, name: Symbol) -> Option<Local> {
        self.find(NameKind::Function, name).map(as_local)
    }
}

impl Checker<'_> {
    /// The macro that the symbol `name` means here.
    pub(super) fn macro_of(&self, name: Form) -> Option<Macro> {
        Visible::new(self.definitions, &self.code.scope).macro_at(self.forms().node(name))
    }

    /// The macro that `form` is a call of.
    pub(super) fn macro_called(&self, form: Form) -> Option<Macro> {
        Visible::new(self.definitions, &self.code.scope).macro_called(self.forms(), form)
    }

    /// Expands a call, and records that the code being checked needs what the macro used.
    pub(super) fn expand(&mut self, definition: Macro, call: Form) -> Checked<Form> {
        // An error in the macro's definition is reported once, at that definition.
        let global = self.definitions.find(Namespace::Function, definition.name);
        if let Some(id) = global
            .filter(|&id| self.definitions.all[id].rest.get(0) == Some(definition.lambda_list))
        {
            self.require(id, Vec::new(), call)?;
        }
        let visible = Visible::new(self.definitions, &self.code.scope);
        let written = (&mut *self.lower.forms, &mut self.lower.module.names);
        let expansion = self.expander.expand(written, &visible, definition, call, self.faults);
        for seen in visible.into_seen() {
            self.need(seen, Vec::new());
            if self.definitions.all[seen].kind == DefinitionKind::Option
                && let Resolved::Option(option) = self.require(seen, Vec::new(), call)?
            {
                self.note_option(option);
            }
        }
        Ok(expansion?)
    }
}
