//! Hands macro calls to the Lisp interpreter, with the definitions that their bodies may use.

use std::cell::RefCell;

use clsl_base::{Fault, Id, Symbol, known};

use super::code::{Meaning, Scope, Space};
use super::shadowing::local_function;
use super::{Checked, Checker, Definition, DefinitionKind, Definitions, Namespace};
use crate::lisp::{GlobalKind, Globals, Interpreter, Macro};
use crate::syntax::{Datum, Form, List, Node};

struct Visible<'a> {
    definitions: &'a Definitions,
    scope: &'a Scope,
    /// The definitions that have been looked at.
    seen: RefCell<Vec<Id<Definition>>>,
}

impl<'a> Visible<'a> {
    fn new(definitions: &'a Definitions, scope: &'a Scope) -> Self {
        Self { definitions, scope, seen: RefCell::default() }
    }

    fn find(&self, kind: DefinitionKind, name: Symbol) -> Option<&Definition> {
        let id = self.definitions.find(kind.namespace(), name)?;
        let definition = Some(&self.definitions.all[id]).filter(|found| found.kind == kind)?;
        let mut seen = self.seen.borrow_mut();
        if !seen.contains(&id) {
            seen.push(id);
        }
        Some(definition)
    }

    fn global_macro(&self, name: Symbol) -> Option<Macro> {
        let (lambda_list, body) = self.find(DefinitionKind::Macro, name)?.rest.split_first()?;
        Some(Macro { name, lambda_list, body })
    }

    /// The macro that the symbol `node` means where it is written.
    fn macro_at(&self, node: Node) -> Option<Macro> {
        match (local_function(self.scope, self.definitions, node), node.datum) {
            (Some(Meaning::Macro(local)), _) => Some(local),
            (None, Datum::Symbol(name))
                if !self.definitions.is_hidden(Namespace::Function, node) =>
            {
                self.global_macro(name)
            }
            _ => None,
        }
    }
}

impl Globals for Visible<'_> {
    fn function(&self, name: Symbol) -> Option<(Form, List)> {
        self.find(DefinitionKind::LispFunction, name)?.rest.split_first()
    }

    fn variable(&self, name: Symbol) -> Option<Form> {
        let parameter = self.find(DefinitionKind::LispVariable, name);
        parameter.or_else(|| self.find(DefinitionKind::Constant, name))?.rest.get(0)
    }

    fn is_constant(&self, name: Symbol) -> bool {
        self.find(DefinitionKind::Constant, name).is_some()
    }

    fn macro_of(&self, name: Symbol) -> Option<Macro> {
        match self.scope.find(Space::Function, name) {
            Some(Meaning::Macro(local)) => Some(local),
            Some(_) => None,
            None => self.global_macro(name),
        }
    }

    fn sees(&self, kind: GlobalKind, name: Node) -> bool {
        match kind {
            GlobalKind::Function => !self.definitions.is_hidden(Namespace::LispFunction, name),
            GlobalKind::Variable => !self.definitions.is_hidden(Namespace::Variable, name),
            GlobalKind::Macro => self.macro_at(name).is_some(),
        }
    }
}

impl Checker<'_> {
    /// The macro that the symbol `name` means here.
    pub(super) fn macro_of(&self, name: Form) -> Option<Macro> {
        Visible::new(self.definitions, &self.code.scope).macro_at(self.forms().node(name))
    }

    /// The macro that `form` is a call of.
    pub(super) fn macro_called(&self, form: Form) -> Option<Macro> {
        self.macro_of(self.forms().list(form)?.get(0)?)
    }

    pub(super) fn expand(&mut self, definition: Macro, call: Form) -> Checked<Form> {
        // A fault of the definition itself is reported there, and once.
        let global = self.definitions.find(Namespace::Function, definition.name);
        if let Some(id) = global
            .filter(|&id| self.definitions.all[id].rest.get(0) == Some(definition.lambda_list))
        {
            self.require(id, Vec::new(), call)?;
        }
        Ok(self.run_macro(definition, call)?)
    }

    pub(super) fn run_macro(&mut self, definition: Macro, call: Form) -> Result<Form, Fault> {
        let visible = Visible::new(self.definitions, &self.code.scope);
        let (forms, names) = (&mut *self.lower.forms, &mut self.lower.module.names);
        let was_spent = self.lisp.is_spent();
        let expansion = self.lisp.expand(forms, names, &visible, definition, call);
        if !was_spent && self.lisp.is_spent() {
            self.faults.note_exhaustion();
        }
        for seen in visible.seen.into_inner() {
            self.need(seen, Vec::new());
        }
        expansion
    }

    /// The macro of `(name lambda-list form ...)`, whose `rest` follows the name.
    pub(super) fn macro_definition(
        &self,
        name: Symbol,
        form: Form,
        rest: List,
    ) -> Result<Macro, Fault> {
        let Some((lambda_list, body)) = rest.split_first() else {
            return Err(self
                .fault(form, "this definition has no lambda list")
                .help("write one after its name, as in `(a &optional b)`"));
        };
        Interpreter::check_lambda_list(self.forms(), &self.lower.module.names, lambda_list)?;
        Ok(Macro { name, lambda_list, body })
    }

    /// The `define-macro` that a `define-modify-macro` stands for.
    pub(super) fn modify_macro(&mut self, form: Form, rest: List) -> Result<Form, Fault> {
        let usage = "(define-modify-macro name (parameter ...) function [documentation])";
        let parts = rest.split().filter(|(_, rest)| self.documentation(*rest).1.is_empty());
        let parts = parts.and_then(|([name, parameters, function], documentation)| {
            Some((name, self.forms().list(parameters)?, function, documentation))
        });
        let (name, parameters, function, documentation) =
            parts.ok_or_else(|| self.malformed(form, "this definition", usage))?;
        let span = self.span(form);
        let symbol = |symbol| Node::made(Datum::Symbol(symbol), span);
        let (mut arguments, mut has_rest) = (Vec::new(), false);
        for parameter in parameters.iter() {
            match self.leading_name(parameter).map(|name| (name, self.name(name))) {
                Some((_, "&optional")) => {}
                Some((_, "&rest")) => has_rest = true,
                Some((name, text)) if !text.starts_with('&') => arguments.push(symbol(name)),
                _ => {
                    return Err(self
                        .fault(parameter, "a modify macro cannot have this parameter")
                        .help("write names, with `&optional` or `&rest` before some"));
                }
            }
        }
        let (forms, names) = (&mut *self.lower.forms, &mut self.lower.module.names);
        let list = |forms: &mut crate::syntax::Forms, nodes: &[Node]| {
            Node::made(forms.add_list(nodes), span)
        };
        let place = symbol(names.unique("place"));
        let head = symbol(names.unique(known::name(known::DEFINE_MODIFY_MACRO)));
        let [head, function] =
            [head, forms.node(function)].map(|node| list(forms, &[symbol(known::QUOTE), node]));
        let maker = Node::qualified(names.intern(if has_rest { "list*" } else { "list" }), span);
        let body = list(forms, &[&[maker, head, function, place], &arguments[..]].concat());
        let parameters: Vec<_> =
            [place].into_iter().chain(parameters.iter().map(|form| forms.node(form))).collect();
        let mut nodes =
            vec![symbol(known::DEFINE_MACRO), forms.node(name), list(forms, &parameters)];
        nodes.extend(documentation.iter().map(|form| forms.node(form)).chain([body]));
        let datum = forms.add_list(&nodes);
        Ok(forms.add_one(Node::made(datum, span)))
    }
}
