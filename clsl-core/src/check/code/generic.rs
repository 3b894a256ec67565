//! Functions whose parameters have no types, and functions as their arguments.

use clsl_base::{Fault, Symbol, known};

use super::{Meaning, NameKind};
use crate::builtins::{Kind, glam};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker};
use crate::definitions::{Definition, Namespace};
use crate::syntax::{Datum, Form, Node};

impl Checker<'_> {
    /// Whether some of a function's parameters have no type.
    pub(in crate::check) fn is_generic(&self, function: &Definition) -> bool {
        let list = function.rest.get(0).and_then(|list| self.forms().list(list));
        let mut is_generic = false;
        self.read_formals(list.unwrap_or_default(), &mut |formal| {
            is_generic |= formal.is_ok_and(|formal| formal.ty.is_none());
        });
        is_generic
    }

    pub(super) fn names_function(&self, form: Form) -> bool {
        matches!(self.forms().call(form), Some((known::FUNCTION | known::LAMBDA, _)))
            || matches!(self.variable_meaning(form), Some(Meaning::Passed(_)))
    }

    pub(super) fn variable_meaning(&self, form: Form) -> Option<Meaning> {
        self.code.scope.find(NameKind::Variable, self.forms().symbol(form)?)
    }

    pub(super) fn passed_function(&mut self, form: Form) -> Checked<Operand> {
        let function = self.designated(form)?;
        let name = self.forms().symbol(function).ok_or_else(|| self.local_argument(form))?;
        if self
            .row_of(function)
            .is_some_and(|row| !matches!(row.kind, Kind::Constant(_) | Kind::Infinity))
        {
            return Ok(Operand::BuiltIn(name));
        }
        match self.local_meaning(function) {
            Some(Meaning::Global(name)) => Ok(Operand::Defined(name)),
            Some(_) => Err(self.local_argument(form).into()),
            None if self.definitions.find(Namespace::Function, name).is_some() => {
                Ok(Operand::Defined(name))
            }
            None if self.name(name).starts_with(glam::PREFIX) => {
                self.glam_function(name, function)?;
                Ok(Operand::Defined(name))
            }
            None => Err(self.undefined(name, function).into()),
        }
    }

    #[cold]
    fn local_argument(&self, form: Form) -> Fault {
        self.fault(form, "a local function or a `lambda` cannot be passed to a function")
            .help("define it with `define-function` and pass `#'name`, or make the callee a macro")
    }

    /// Makes the parameter `name` stand for a function, by an alias that nothing can shadow.
    pub(super) fn bind_passed(&mut self, name: Symbol, operand: Operand, form: Form) {
        let (Operand::BuiltIn(function) | Operand::Defined(function)) = operand else { return };
        let text = self.name(function).to_owned();
        let (alias, span) = (self.lower.module.names.unique(&text), self.span(form));
        if let Operand::Defined(function) = operand {
            self.code.scope.bind(NameKind::Function, alias, Meaning::Global(function));
        }
        let head = self.lower.forms.add_one(Node::made(Datum::Symbol(alias), span));
        self.bind(name, Meaning::Passed(head));
    }
}
