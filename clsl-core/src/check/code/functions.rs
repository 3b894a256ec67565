//! The bodies of functions: `define-function`'s, `flet`'s and `labels`'s, and `lambda`'s.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_base::{CollectVec, Fault, Id, Symbol, known, words};
use clsl_ir::ir::{Function, Op, Value};
use clsl_ir::types::Space;

use super::bindings::Environment;
use super::exits::FarExit;
use super::frame::Capture;
use super::special::Site;
use super::{Declarations, Meaning, NameKind, Seen};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Stop};
use crate::definitions::Namespace;
use crate::lower::{Argument, Expression, Joined, Single, Typed, Want};
use crate::syntax::{Form, List};
use crate::types::{Type, TypeKind};

#[derive(Clone)]
pub(in crate::check) struct Built {
    pub function: Id<Function>,
    pub parameters: Vec<(Symbol, Type)>,
    pub results: Joined,
    captures: Vec<Capture>,
    /// The exits that leave it for a loop around it.
    passing: Vec<Id<FarExit>>,
}

pub(in crate::check) struct LocalFunction {
    name: Symbol,
    form: Form,
    parameters: List,
    body: List,
    /// Where it is defined.
    environment: Environment,
    state: State,
}

#[derive(Clone)]
enum State {
    Unchecked,
    Active,
    Failed,
    Done(Built),
}

impl Checker<'_> {
    pub(in crate::check) fn parameter_list(&self, form: Form) -> Result<List, Fault> {
        let list = self.forms().list(form).ok_or_else(|| {
            self.fault(form, "a list of parameters must stand here")
                .help("write `((name type) ...)`, or `()` for none")
        })?;
        match list.get(1).and_then(|second| self.forms().symbol(second)) {
            Some(second) if self.lower.module.names.is_keyword(second) => Err(self
                .fault(form, "this is a list of parameters, each a list itself")
                .help("write a second pair of parentheses, as in `((n :int))`")),
            _ => Ok(list),
        }
    }

    /// Builds a function. `types` are those of the parameters that have none written.
    pub(in crate::check) fn function(
        &mut self,
        name: Symbol,
        form: Form,
        parameters: List,
        types: &[Operand],
        body: List,
    ) -> Checked<Built> {
        let outer = self.environment();
        self.enter_frame(name, self.size_of(form));
        self.lower.builder.span = self.span(form);
        let target = self.new_target(Op::Return, Want::All);
        self.code.frame.target = Some(target);
        self.code.scope.bind(NameKind::Block, name, Meaning::Block(target));
        let (declarations, body) = self.declarations(body);
        let parameters = self.bind_parameters(parameters, types, &declarations);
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
        Ok(Built {
            function: finished.function,
            parameters,
            results,
            captures: finished.captures,
            passing,
        })
    }

    /// Gives none if any has a fault.
    fn bind_parameters(
        &mut self,
        list: List,
        types: &[Operand],
        declarations: &Declarations,
    ) -> Option<Vec<(Symbol, Type)>> {
        let (mut parameters, mut types, seen) =
            (Vec::with_capacity(list.len()), types.iter().copied(), self.code.scope.seen());
        let mut is_whole = true;
        for form in list.iter() {
            let bound = self.bind_parameter(form, &mut types, seen, declarations);
            let bound = self.recover_binding(form, bound);
            is_whole &= bound.is_some();
            parameters.extend(bound.flatten());
        }
        is_whole.then_some(parameters)
    }

    /// Gives none for a function, which is no parameter of the code that is built.
    fn bind_parameter(
        &mut self,
        form: Form,
        types: &mut dyn Iterator<Item = Operand>,
        seen: Seen,
        declarations: &Declarations,
    ) -> Checked<Option<(Symbol, Type)>> {
        let (name, ty) =
            match (self.forms().list(form).and_then(List::exactly), self.forms().symbol(form)) {
                (Some([name, ty]), _) => (name, self.parameter_type(ty)?),
                (None, Some(name)) => match types.next() {
                    Some(Operand::Value(ty)) => (form, ty),
                    Some(function) => {
                        self.bind_passed(self.variable_name(form, Some(seen))?, function, form);
                        return Ok(None);
                    }
                    // In an outline it has no type, and nothing is said of what depends on it.
                    None if self.context.is_outline
                        && self.is_top_level()
                        && !self.name(name).starts_with('&') =>
                    {
                        self.variable_name(form, Some(seen))?;
                        return Err(Stop::Silent);
                    }
                    None => return Err(self.untyped(form).into()),
                },
                (None, None) => {
                    return Err(self.malformed(form, "a parameter", "(name type)").into());
                }
            };
        let name = self.variable_name(name, Some(seen))?;
        let value = self.lower.builder.parameter(
            Some(name),
            if ty.is_handle() { ty.pointer(Space::Handle) } else { ty }.ir(),
        );
        if ty.is_handle() {
            let place = self.value_place(Typed { value, ty });
            self.bind(name, Meaning::Place(place));
        } else {
            let variable =
                self.bind_value(name, Argument::of(Typed { value, ty }, form), declarations)?;
            self.code.variables[variable].is_parameter = true;
        }
        Ok(Some((name, ty)))
    }

    #[cold]
    fn untyped(&self, form: Form) -> Fault {
        let name = self.lower.brief(form);
        match name.starts_with('&') {
            true => self.fault(form, format!("a function takes no `{name}`")).help("give it required parameters only; read a uniform of `define-uniform`, or write a macro"),
            false => self.fault(form, format!("the parameter `{name}` has no type")).help("write each parameter as a \
                list of its name and its type, as in `((n :int) (v :vec3))`: only `define-function` and `lambda` can do without"),
        }
    }

    fn parameter_type(&mut self, form: Form) -> Checked<Type> {
        let ty = self.any_type(form)?;
        match ty.kind() {
            TypeKind::Texture(_) | TypeKind::Sampler { .. } => Ok(ty),
            TypeKind::Image(_) => Err(self.image_parameter(form).into()),
            TypeKind::Void
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Array
            | TypeKind::Struct
            | TypeKind::Pointer => Ok(self.lower.check_value_type(ty, form, "a parameter")?),
        }
    }

    #[cold]
    pub(super) fn image_parameter(&self, form: Form) -> Fault {
        self.fault(
            form,
            "a storage image cannot be a parameter, since its format is part of its type",
        )
        .help("declare it with `define-uniform`, which any function can read")
    }

    /// Whether the function being built is the definition itself, and none inside it.
    fn is_top_level(&self) -> bool {
        self.depth == self.context.base_depth
    }

    /// A name for a local function or macro. None since `seen` may have it already. If it is a
    /// built-in's, the position where it is written comes with it.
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
                state: State::Unchecked,
            });
            self.code.scope.bind_function(name, Meaning::Function(function), definer);
            functions.push(function);
        }
        let environment = if see_each_other { self.environment() } else { before };
        functions
            .iter()
            .for_each(|&function| self.code.local_functions[function].environment = environment);
        // All before the body, which must know the variables that they assign.
        let suspended = self.code.scope.suspend(environment.seen);
        for function in functions {
            let built = self.local_function(function, site.form);
            self.recover(built);
        }
        self.code.scope.resume(suspended);
        self.declared_body(body, want)
    }

    /// Checks a local function where it was defined, if that has not been done.
    fn local_function(&mut self, id: Id<LocalFunction>, call: Form) -> Checked<Built> {
        let LocalFunction { name, form, parameters, body, environment, ref state } =
            self.code.local_functions[id];
        match state {
            State::Done(built) => return Ok(built.clone()),
            State::Failed => return Err(Stop::Silent),
            State::Active => {
                return Err(self.self_call(call, name).into());
            }
            State::Unchecked => self.code.local_functions[id].state = State::Active,
        }
        let (here, suspended) = (self.environment(), self.code.scope.suspend(environment.seen));
        self.restore(environment);
        // A function inside another takes more of the stack than a form does.
        self.depth += 1;
        let built = self.function(name, form, parameters, &[], body);
        self.depth -= 1;
        self.code.scope.resume(suspended);
        self.restore(here);
        self.code.local_functions[id].state =
            built.as_ref().map_or(State::Failed, |built| State::Done(built.clone()));
        built
    }

    pub(super) fn call_local(
        &mut self,
        id: Id<LocalFunction>,
        form: Form,
        rest: List,
    ) -> Checked<Expression> {
        let arguments = self.arguments(rest)?;
        self.context.early_calls += 1;
        let built = self.local_function(id, form);
        self.context.early_calls -= 1;
        let built = built?;
        let mut operands = self.operands_for(
            self.code.local_functions[id].name,
            &built.parameters,
            form,
            &arguments,
        )?;
        operands[0] = Value::function(built.function);
        for &(frame, value) in &built.captures {
            operands.push(self.import(frame, value));
        }
        self.code.writes += 1;
        let value = self.lower.builder.push(Op::Call, built.results.ty().ir(), &operands);
        self.resume_exits(&built.passing);
        self.outcome(value, Some(built.results), form)
    }

    /// A lambda form at the head of a form binds as `let` does.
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

    /// Binds a name to a texture or an image, which no variable can hold. Says whether it was one.
    fn bind_handle(&mut self, name: Form, value: Option<Argument>) -> bool {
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
