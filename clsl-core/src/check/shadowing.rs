//! Decides whether a name means a built-in or a user's definition that shadows the built-in.
//!
//! That depends on the file in which the name is written, as `definitions::files` describes. For a name in a macro's
//! template, it is the macro's file, wherever the macro is called.

use clsl_base::{Fault, Id, Symbol};

use super::Checker;
use super::code::{Meaning, Scope};
use crate::builtins::{self, Row};
use crate::definitions::{Definition, Definitions, Facet, Namespace};
use crate::syntax::{Datum, Form, List, Node};

/// The local function or macro that the symbol `node` means where it is written.
#[inline]
pub(super) fn local_function(
    scope: &Scope,
    definitions: &Definitions,
    node: Node,
) -> Option<Meaning> {
    let Datum::Symbol(name) = node.datum else { return None };
    let files = &definitions.files;
    scope.find_function(name, &|definer| {
        node.home().is_some_and(|home| files.sees(home, files.at(definer)))
    })
}

impl Checker<'_> {
    /// The local function or macro that the symbol `name` means.
    #[inline]
    pub(super) fn local_meaning(&self, name: Form) -> Option<Meaning> {
        local_function(&self.code.scope, self.definitions, self.forms().node(name))
    }

    /// Whether the symbol `name`, which is also `row`'s name, means a function or a macro of the user's.
    #[inline]
    pub(super) fn is_shadowed(&self, row: &Row, name: Form) -> bool {
        !row.is_reserved
            && (self.local_meaning(name).is_some()
                || self.shadow(Namespace::Function, name).is_some())
    }

    /// The top-level definition that the symbol `name` means, if one shadows the built-in of that name.
    #[inline]
    fn shadow(&self, namespace: Namespace, name: Form) -> Option<(Id<Definition>, Facet)> {
        if !self.definitions.has_shadows() || self.context.prelude.is_some() {
            return None;
        }
        self.definitions.find_seen(namespace, self.forms().node(name))
    }

    /// The built-in that the symbol `name` means where a function is wanted.
    pub(super) fn row_of(&self, name: Form) -> Option<&'static Row> {
        let row = builtins::find(self.name(self.forms().symbol(name)?));
        row.filter(|row| !self.is_shadowed(row, name))
    }

    /// The built-in that `form` is a call of.
    pub(super) fn row_called(&self, form: Form) -> Option<&'static Row> {
        self.row_of(self.forms().list(form)?.get(0)?)
    }

    /// The operands of `form`, if it is a call of the built-in `name`.
    pub(super) fn built_in_call(&self, form: Form, name: Symbol) -> Option<List> {
        self.forms().call_of(form, name).filter(|_| self.row_called(form).is_some())
    }

    /// The built-in constant that the symbol `name` means.
    pub(super) fn built_in_constant(&self, name: Form) -> Option<crate::number::Number> {
        let number = builtins::constant(self.name(self.forms().symbol(name)?))?;
        self.shadow(Namespace::Variable, name).is_none().then_some(number)
    }

    /// The help for the undefined symbol `form`, if another package defines one of its name.
    #[cold]
    pub(super) fn elsewhere(&self, namespace: Namespace, form: Form) -> Option<String> {
        let position = self.forms().node(form).home().unwrap_or(self.span(form).start);
        self.definitions.elsewhere(
            &self.lower.module.names,
            namespace,
            self.forms().symbol(form)?,
            position,
        )
    }

    /// Whether the symbol `form` is a built-in's name that a package binds locally, while only
    /// another package has given it a global meaning.
    pub(super) fn is_foreign_global(&self, form: Form, global: &Definition) -> bool {
        let package = |form| {
            let position = self.forms().node(form).home().unwrap_or_default();
            self.definitions.regions.package_at(position)
        };
        self.lower.module.names.package(global.name).is_none()
            && package(form) != package(global.name_form)
    }

    /// Adds a note to the fault of a call of a built-in, if the user may have meant a definition
    /// that the call's file does not see.
    #[cold]
    pub(super) fn with_hidden_definition(&self, fault: Fault, head: Form) -> Fault {
        let name = self.forms().symbol(head);
        let hidden = name.and_then(|name| self.definitions.find(Namespace::Function, name));
        match hidden.filter(|_| !self.forms().node(head).is_qualified()) {
            Some(id) => fault.note(
                self.span(self.definitions.all[id].name_form),
                format!("the call is of the built-in `{}`: only files that import this definition see it", self.lower.brief(head)),
            ),
            None => fault,
        }
    }
}
