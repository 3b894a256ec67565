//! The bodies of functions: `define-function`'s, `flet`'s and `labels`'s, and `lambda`'s.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_base::{CollectVec, Fault, Id, Symbol, known, words};
use clsl_ir::ir::{Function, Op, Value};

use super::bindings::Environment;
use super::exits::FarExit;
use super::frame::Capture;
use super::special::Site;
use super::{Meaning, NameKind, Seen};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Stop};
use crate::definitions::Namespace;
use crate::lower::{Argument, Expression, Joined, Single, Want};
use crate::syntax::{Form, List};
use crate::types::Type;

/// One copy of a function.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub function: Id<Function>,
    /// The name and the type of each parameter that takes a value.
    pub parameters: Vec<(Symbol, Type)>,
    pub results: Joined,
    /// Whether a call only has to pass a value for each parameter, and no value is large or a texture.
    pub takes_copies: bool,
    /// The first parameter that is the caller's place.
    #[cfg_attr(not(feature = "eval"), expect(dead_code, reason = "only the CPU asks"))]
    pub place: Option<Symbol>,
    /// The positions of the parameters that take large values, and are never assigned.
    unassigned: Vec<usize>,
    pub(super) captures: Vec<Capture>,
    /// The exits that leave the function for a loop in an enclosing function.
    passing: Vec<Id<FarExit>>,
}

impl Built {
    pub(in crate::check) fn of_no_parameters(function: Id<Function>, result: Type) -> Self {
        let (parameters, place, unassigned, captures, passing) = Default::default();
        let results = Joined::One(result);
        Self {
            function,
            parameters,
            results,
            takes_copies: true,
            place,
            unassigned,
            captures,
            passing,
        }
    }

    /// Whether the parameter at `position` takes a large value, which the function only reads.
    pub(super) fn only_reads(&self, position: usize) -> bool {
        self.unassigned.contains(&position)
    }
}

pub(in crate::check) struct LocalFunction {
    pub(super) name: Symbol,
    form: Form,
    pub(super) parameters: List,
    body: List,
    /// The bindings and declarations in effect where the function is defined.
    pub(super) environment: Environment,
    /// How many variables existed where the function is defined. The function cannot see later ones.
    pub(super) visible: usize,
    /// The function's copy for each list of operands.
    copies: Vec<(Vec<Operand>, State)>,
}

#[derive(Clone)]
enum State {
    Active,
    Failed,
    Done(Built),
}

impl Checker<'_> {
    /// Builds the copy of a function for a call that has these operands.
    pub(in crate::check) fn function(
        &mut self,
        name: Symbol,
        form: Form,
        parameters: List,
        operands: &[Operand],
        body: List,
    ) -> Checked<Built> {
        let outer = self.environment();
        self.enter_frame(name, self.size_of(form));
        self.lower.builder.span = self.span(form);
        let target = self.new_target(Op::Return, Want::All);
        self.code.frame.target = Some(target);
        self.code.scope.bind(NameKind::Block, name, Meaning::Block(target));
        let (declarations, body) = self.declarations(body);
        let parameters = self.bind_parameters(parameters, operands, &declarations);
        self.declare(&declarations);
        let values = self.body(body, Want::All);
        let values = self.recover(values);
        self.leave(target, values, body.split_last().map_or(form, |(_, last)| last));
        let target = &mut self.code.targets[target];
        let (arms, passing) =
            (std::mem::take(&mut target.arms), std::mem::take(&mut target.passing));
        let results = self.join(&arms, Want::All);
        if self.context.is_outline {
            self.abandon_frame();
            self.restore(outer);
            return Err(Stop::Silent);
        }
        let finished = self.leave_frame(results.map_or(Type::VOID, Joined::ty));
        self.restore(outer);
        let (parameters, results) = parameters.zip(results).ok_or(Stop::Silent)?;
        let mut unassigned = Vec::new();
        for (position, variable) in parameters.large {
            unassigned.extend((!self.code.variables[variable].assigned).then_some(position));
        }
        Ok(Built {
            function: finished.function,
            parameters: parameters.values,
            // A function's result has a fixed type, even if its body chooses among literals.
            results: results.settled(),
            takes_copies: !parameters.is_special,
            place: parameters.place,
            unassigned,
            captures: finished.captures,
            passing,
        })
    }

    /// Checks the name of a local function or macro, which must not have been bound since `seen`. If it is also a
    /// built-in's name, the position where it is written is returned with it.
    pub(super) fn local_name(
        &self,
        form: Form,
        seen: Seen,
    ) -> Result<(Symbol, Option<u32>), Fault> {
        let name = self.written().plain_name(form, "a function")?;
        let takes_built_in = self.written().takes_built_in(Namespace::Function, name, form)?;
        match self.code.scope.find_since(NameKind::Function, name, seen) {
            Some(_) => Err(self
                .fault(form, format!("`{}` is defined twice here", self.name(name)))
                .help("rename one of the two")),
            None => Ok((name, self.forms().node(form).home().filter(|_| takes_built_in))),
        }
    }

    /// `flet`, or `labels`, whose functions see each other.
    pub(super) fn local_functions(
        &mut self,
        site: Site,
        see_each_other: bool,
        want: Want,
    ) -> Checked<Expression> {
        let (([definitions], body), before) = (self.leading(site)?, self.environment());
        let mut functions = Vec::new();
        for form in self.list_in(site, definitions)?.iter() {
            let ([name, parameters], body) =
                self.leading(Site { form, rest: self.list_in(site, form)?, ..site })?;
            let ((name, definer), parameters, body) = (
                self.local_name(name, before.seen)?,
                self.parameter_list(parameters)?,
                self.written().documentation(body).1,
            );
            let function = self.code.local_functions.push(LocalFunction {
                name,
                form,
                parameters,
                body,
                environment: before,
                visible: self.code.variables.len(),
                copies: Vec::new(),
            });
            self.code.scope.bind_function(name, Meaning::Function(function), definer);
            functions.push(function);
        }
        let environment = if see_each_other { self.environment() } else { before };
        functions
            .iter()
            .for_each(|&function| self.code.local_functions[function].environment = environment);
        // Check every function before the body, which must know which variables they assign.
        let suspended = self.code.scope.suspend(environment.seen);
        for function in functions {
            let built = self.local_function(function, &[], site.form);
            if self.recover(built).is_some()
                && let Some(fewest) =
                    self.fewest_operands(self.code.local_functions[function].parameters)
            {
                let built = self.local_function(function, &fewest, site.form);
                self.recover(built);
            }
        }
        self.code.scope.resume(suspended);
        self.declared_body(body, want)
    }

    /// Checks one copy of a local function in the scope of its definition, unless that copy has been checked already.
    fn local_function(
        &mut self,
        id: Id<LocalFunction>,
        operands: &[Operand],
        call: Form,
    ) -> Checked<Built> {
        let LocalFunction { name, form, parameters, body, environment, ref copies, .. } =
            self.code.local_functions[id];
        let position = copies.len();
        for (known, state) in copies {
            match state {
                State::Active => return Err(self.self_call(call, name).into()),
                _ if known != operands => {}
                State::Done(built) => return Ok(built.clone()),
                State::Failed => return Err(Stop::Silent),
            }
        }
        // The search for a copy is linear, so it counts against the limit on forms.
        self.count_forms(position as u32, call)?;
        self.code.local_functions[id].copies.push((operands.to_vec(), State::Active));
        let (here, suspended) = (self.environment(), self.code.scope.suspend(environment.seen));
        self.restore(environment);
        // A nested function uses more of the Rust stack than an ordinary form does.
        self.depth += 1;
        let built = self.function(name, form, parameters, operands, body);
        self.depth -= 1;
        self.code.scope.resume(suspended);
        self.restore(here);
        self.code.local_functions[id].copies[position].1 =
            built.as_ref().map_or(State::Failed, |built| State::Done(built.clone()));
        built
    }

    /// Like [`Self::local_function`], for a call, which may be reached before the function itself has been checked.
    pub(super) fn called_local_function(
        &mut self,
        id: Id<LocalFunction>,
        operands: &[Operand],
        call: Form,
    ) -> Checked<Built> {
        self.context.early_calls += 1;
        let built = self.local_function(id, operands, call);
        self.context.early_calls -= 1;
        built
    }

    /// Builds the call of a local function. The first element of `operands` is left free for the callee.
    pub(super) fn finish_local_call(
        &mut self,
        built: &Built,
        mut operands: Vec<Value>,
        form: Form,
    ) -> Checked<Expression> {
        operands[0] = Value::function(built.function);
        for &(frame, value) in &built.captures {
            operands.push(self.import(frame, value));
        }
        self.code.writes += 1;
        let value = self.lower.builder.push(Op::Call, built.results.ty().ir(), &operands);
        self.resume_exits(&built.passing);
        self.outcome(value, Some(built.results), form)
    }

    /// Checks a call whose head is a lambda form, by binding its parameters as `let` does.
    pub(super) fn call_lambda(
        &mut self,
        head: Form,
        form: Form,
        rest: List,
        want: Want,
    ) -> Checked<Expression> {
        let Some(([parameters], body)) =
            self.forms().call_of(head, known::LAMBDA).and_then(List::split)
        else {
            let message = format!(
                "a form starts with the name of a function, and this starts with `{}`",
                self.lower.brief(head)
            );
            return Err(self
                .fault(head, message)
                .help(
                    "put the operator first, as in `(+ 1 2)`, and use no parentheses just to group",
                )
                .into());
        };
        self.begin_arguments(form);
        let (parameters, arguments) = (self.parameter_list(parameters)?, self.arguments(rest)?);
        self.code.frame.call = None;
        if parameters.len() != arguments.len() {
            let message = format!(
                "this `lambda` takes {}, and is given {}",
                words::count(parameters.len(), "argument"),
                arguments.len()
            );
            return Err(self
                .fault(form, message)
                .help("give it one argument for each parameter")
                .into());
        }
        let mut bindings = parameters
            .iter()
            .zip(arguments)
            .map(|(parameter, argument)| self.lambda_binding(parameter, argument))
            .collect_vec();
        let outer = self.environment();
        bindings.retain(|&(name, value)| !self.bind_handle(name, value));
        let (declarations, body) = self.declarations(self.written().documentation(body).1);
        for variable in self.bind_together(bindings, &declarations) {
            self.code.variables[variable].is_parameter = true;
        }
        self.declare(&declarations);
        let values = self.body(body, want);
        self.restore(outer);
        values
    }

    /// Binds `name` directly to `value` if that is a texture or an image, which a variable cannot
    /// hold. Returns whether it was one.
    pub(super) fn bind_handle(&mut self, name: Form, value: Option<Argument>) -> bool {
        let Some(Argument { single: Single::Value(handle), .. }) =
            value.filter(|value| value.ty().is_some_and(Type::is_handle))
        else {
            return false;
        };
        let (place, named) = (self.value_place(handle), self.variable_name(name, None));
        if let Some(name) = self.recover_binding(name, named.map_err(Stop::from)) {
            self.bind(name, Meaning::Place(place));
        }
        true
    }

    fn lambda_binding(&mut self, parameter: Form, argument: Argument) -> (Form, Option<Argument>) {
        let Some([name, ty]) = self.forms().list(parameter).and_then(List::exactly) else {
            return (parameter, Some(argument));
        };
        let typed = self.any_type(ty).and_then(|ty| {
            Ok(self
                .lower
                .expect(argument, ty, |lower| format!("the argument `{}`", lower.brief(name)))?)
        });
        (name, self.recover(typed).map(|typed| Argument::of(typed, argument.form)))
    }
}
