//! Reads the parts that many definitions share: names, documentation strings and options.

use clsl_base::{Fault, Help, Interner, Span, Symbol, known};

use super::{DefinitionKind, Facet, Namespace, defined_by};
use crate::builtins::foreign::Foreign;
use crate::builtins::{self, Kind};
use crate::syntax::{Form, Forms, List};

/// The forms of a library, with the names of their symbols.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub forms: &'a Forms,
    pub names: &'a Interner,
}

impl<'a> Written<'a> {
    #[inline]
    pub fn name(self, symbol: Symbol) -> &'a str {
        self.names.name(symbol)
    }

    /// A form for a message, without quotes.
    pub fn brief(self, form: Form) -> String {
        self.forms.brief(form, self.names)
    }

    #[cold]
    pub fn fault(self, form: Form, message: impl Into<String>) -> Fault {
        Fault::new(self.forms.span(form), message).made_from(self.forms.template(form))
    }

    /// The span at which a suggested edit can change `form`. It is `None` if a macro generated the form.
    pub fn editable(self, form: Form) -> Option<Span> {
        Some(self.forms.span(form)).filter(|_| !self.forms.node(form).is_made())
    }

    /// The help for `form`, which is a name from another language.
    #[cold]
    pub fn translation(self, form: Form, foreign: Foreign) -> Help {
        match (&foreign, self.editable(form)) {
            (Foreign::Same(text), Some(span)) => Help::rewrite(span, text),
            _ => foreign.text().into(),
        }
    }

    /// The fault of a form that is not written as `usage` shows.
    #[cold]
    pub fn malformed(self, form: Form, what: &str, usage: &str) -> Fault {
        self.fault(form, format!("this is not how {what} is written"))
            .help(format!("write `{usage}`"))
    }

    /// The name in `name` or in `(name ...)`.
    pub fn leading_name(self, form: Form) -> Option<Symbol> {
        self.forms.call(form).map(|(name, _)| name).or_else(|| self.forms.symbol(form))
    }

    /// Checks that `form` is a symbol that can name `what`. A keyword, `t` and `nil` cannot.
    pub fn plain_name(self, form: Form, what: &str) -> Result<Symbol, Fault> {
        let is_plain = |name: &Symbol| {
            !matches!(*name, known::NIL | known::T)
                && !matches!(self.name(*name).as_bytes(), [b':' | b'&', ..] | [.., b':'])
        };
        self.forms.symbol(form).filter(is_plain).ok_or_else(|| {
            let help = match self.forms.symbol(form) {
                Some(known::T) => "`t` is the constant for true: choose another name",
                Some(name) if self.name(name).ends_with(':') => {
                    "a colon starts a type, after a space, as in `(gain :float)`"
                }
                _ => "write a symbol, such as `light-count`",
            };
            self.fault(form, format!("`{}` cannot be the name of {what}", self.brief(form)))
                .help(help)
        })
    }

    /// The string that a list starts with, if it does, and the rest.
    pub fn documentation(self, list: List) -> (Option<Form>, List) {
        match list.split_first() {
            Some((first, rest)) if self.forms.string(first).is_some() => (Some(first), rest),
            _ => (None, list),
        }
    }

    /// What follows a group's name: its options, its documentation and its members.
    pub fn group_parts(self, rest: List) -> (List, Option<Form>, List) {
        let (before, rest) = self.documentation(rest);
        let is_key = |form: &Form| self.forms.symbol(*form).is_some();
        let count = 2 * rest.iter().step_by(2).take_while(is_key).count();
        let (after, members) = self.documentation(rest.skip(count));
        (rest.take(count), before.or(after), members)
    }

    /// The functions that a struct defines: the name of each, the form that it is named after, and its role.
    /// `name_form` is the struct's name, and `rest` holds its slots.
    pub fn struct_functions(self, name_form: Form, rest: List) -> Vec<(String, Form, Facet)> {
        let name = self.forms.symbol(name_form).map_or("", |name| self.name(name));
        let mut functions = vec![
            (["make-", name].concat(), name_form, Facet::Constructor),
            (["copy-", name].concat(), name_form, Facet::Copier),
        ];
        for (slot, index) in self.documentation(rest).1.iter().zip(0..) {
            if let Some(slot_name) = self.leading_name(slot) {
                functions.push((
                    [name, "-", self.name(slot_name)].concat(),
                    slot,
                    Facet::Slot(index),
                ));
            }
        }
        functions
    }

    pub fn is_group_name(self, name: Symbol) -> bool {
        self.names.keyword(name).is_some_and(|word| !word.is_empty())
    }

    /// Whether a definition of `name`, written at `form`, shadows a built-in. It is an error if
    /// that name is reserved.
    pub fn takes_built_in(
        self,
        namespace: Namespace,
        name: Symbol,
        form: Form,
    ) -> Result<bool, Fault> {
        let text = self.name(name);
        let row = builtins::find(text).filter(|row| match row.kind {
            Kind::Constant(_) | Kind::Infinity => namespace == Namespace::Variable,
            _ => namespace == Namespace::Function,
        });
        let definer = if namespace == Namespace::Function { defined_by(name) } else { None };
        if definer.is_some_and(DefinitionKind::is_reserved)
            || row.is_some_and(|row| row.is_reserved)
        {
            let message = format!(
                "`{text}` is built into the language, so no function or macro can have its name"
            );
            return Err(self.fault(form, message).help("choose another name"));
        }
        if row.is_some()
            && self.forms.symbol(form) == Some(name)
            && self.forms.node(form).is_qualified()
        {
            let message =
                format!("`clsl:{text}` always names the built-in, so it cannot be defined");
            return Err(self.fault(form, message).help(format!("write `{text}`, with no package")));
        }
        Ok(row.is_some() || definer.is_some())
    }
}
