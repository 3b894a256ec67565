//! Calls of functions whose parameters have no types, and functions as their arguments.

use clsl_base::{CollectVec, Fault, Id, Symbol, known};

use super::{Meaning, NameKind};
use crate::builtins::{Kind, glam};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Resolved, Stop};
use crate::definitions::{Definition, DefinitionKind, Namespace};
use crate::lower::{Argument, Expression};
use crate::syntax::{Datum, Form, List, Node};
use crate::types::TypeKind;

impl Checker<'_> {
    /// A function's parameters, if some have no type.
    pub(in crate::check) fn generic_parameters(&self, definition: &Definition) -> Option<List> {
        let list = self.forms().list(definition.rest.get(0)?)?;
        let is_generic = definition.kind == DefinitionKind::Function
            && list.iter().any(|parameter| self.forms().symbol(parameter).is_some());
        is_generic.then_some(list)
    }

    pub(super) fn call_generic(
        &mut self,
        definition: Id<Definition>,
        parameters: List,
        form: Form,
        rest: List,
    ) -> Checked<Expression> {
        // What is wrong for any types is reported once, in the function itself.
        let outline = self.require(definition, Vec::new(), form);
        let is_sound =
            self.recover(outline).is_some_and(|outline| matches!(outline, Resolved::Generic));
        if is_sound && parameters.len() != rest.len() {
            let names = parameters
                .iter()
                .filter_map(|form| self.written().leading_name(form))
                .collect_vec();
            let name = self.definitions.all[definition].name;
            return Err(self.wrong_count(name, &names, form, rest.len()).into());
        }
        let (mut operands, mut arguments, mut is_whole) = (Vec::new(), Vec::new(), is_sound);
        for (parameter, form) in parameters.iter().zip(rest.iter()) {
            let is_untyped = self.forms().symbol(parameter).is_some();
            let given = self.generic_argument(form, is_untyped, &mut arguments);
            let given = self.recover(given);
            is_whole &= given.is_some();
            operands.extend(given.flatten());
        }
        if !is_whole {
            return Err(Stop::Silent);
        }
        self.call_instance(definition, operands, form, &arguments)
    }

    /// Adds a value to `arguments`. Gives what an untyped parameter is to stand for.
    fn generic_argument(
        &mut self,
        form: Form,
        is_untyped: bool,
        arguments: &mut Vec<Argument>,
    ) -> Checked<Option<Operand>> {
        if is_untyped && self.names_function(form) {
            return self.passed_function(form).map(Some);
        }
        let argument = self.single(form)?;
        arguments.push(argument);
        if !is_untyped {
            return Ok(None);
        }
        let ty = self.lower.typed(argument)?.ty;
        if matches!(ty.kind(), TypeKind::Image(_)) {
            return Err(self.image_parameter(form).into());
        }
        Ok(Some(Operand::Value(ty)))
    }

    fn names_function(&self, form: Form) -> bool {
        matches!(self.forms().call(form), Some((known::FUNCTION | known::LAMBDA, _)))
            || matches!(self.variable_meaning(form), Some(Meaning::Passed(_)))
    }

    pub(super) fn variable_meaning(&self, form: Form) -> Option<Meaning> {
        self.code.scope.find(NameKind::Variable, self.forms().symbol(form)?)
    }

    fn passed_function(&mut self, form: Form) -> Checked<Operand> {
        let function = self.designated(form)?;
        let name = self.forms().symbol(function).ok_or_else(|| self.local_argument(form))?;
        if let Some(row) =
            self.row_of(function).filter(|row| !matches!(row.kind, Kind::Constant(_)))
        {
            return Ok(Operand::BuiltIn(row.name));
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
        let text = match operand {
            Operand::BuiltIn(name) => name.to_owned(),
            Operand::Defined(name) => self.name(name).to_owned(),
            Operand::Value(_) => return,
        };
        let (alias, span) = (self.lower.module.names.unique(&text), self.span(form));
        if let Operand::Defined(function) = operand {
            self.code.scope.bind(NameKind::Function, alias, Meaning::Global(function));
        }
        let head = self.lower.forms.add_one(Node::made(Datum::Symbol(alias), span));
        self.bind(name, Meaning::Passed(head));
    }
}
