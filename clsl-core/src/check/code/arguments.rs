//! Calls of the user's functions: matches arguments with parameters, and chooses the copy to call.
//!
//! A function is checked once for each list of [`Operand`]s. Most calls have the empty list, which
//! stands for a value of its written type in every parameter.

use clsl_base::{Fault, Id, Symbol, words};
use clsl_ir::ir::{Op, Value};

use super::form::{Located, Use};
use super::functions::{Built, LocalFunction};
use super::lambda_list::{Formal, Passing};
use super::lending::Source;
use super::place::{Place, PlaceKind};
use super::references::{Routes, without_format};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Resolved, Routine, Stop};
use crate::definitions::Definition;
use crate::lower::{Argument, Expression, Typed, Want};
use crate::syntax::{Form, List};
use crate::types::{Type, TypeKind};

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Defined(Id<Definition>),
    Local(Id<LocalFunction>),
}

/// A call that is being checked.
#[derive(Clone, Copy)]
struct Call {
    callee: Callee,
    name: Symbol,
    form: Form,
}

/// The argument that a call passes for one parameter.
#[derive(Clone, Copy)]
enum Actual {
    Absent,
    Function(Operand),
    /// A value. A large one also records the place that it was read from.
    Value(Typed, Option<Source>),
    Place(Id<Place>),
    /// A place that is passed instead of a copy of its value.
    Lent(Id<Place>),
}

impl Checker<'_> {
    /// Checks a call of a user's top-level function.
    pub(super) fn call_user(
        &mut self,
        definition: Id<Definition>,
        form: Form,
        rest: List,
    ) -> Checked<Expression> {
        self.code.frame.calls_user = true;
        // An error that does not depend on the arguments is reported once, in the function itself.
        let plain = self.require(definition, Vec::new(), form);
        let plain = self.recover(plain);
        let Definition { name, rest: own, .. } = self.definitions.all[definition];
        if let Some(Resolved::Function(routine)) = plain
            && self.catalog.routines[routine].built.takes_copies
        {
            let arguments = self.arguments(rest)?;
            let values = self.call_with_copies(name, routine, form, &arguments);
            self.recycle(arguments);
            return values;
        }
        let parameters = own.get(0).and_then(|list| self.forms().list(list)).unwrap_or_default();
        let call = Call { callee: Callee::Defined(definition), name, form };
        self.call_matching(call, parameters, rest, plain.is_some())
    }

    /// A call of a function of `flet` or `labels`.
    pub(super) fn call_local(
        &mut self,
        id: Id<LocalFunction>,
        form: Form,
        rest: List,
    ) -> Checked<Expression> {
        let plain = self.called_local_function(id, &[], form);
        let LocalFunction { name, parameters, .. } = self.code.local_functions[id];
        match self.recover(plain) {
            Some(built) if built.takes_copies => {
                let arguments = self.arguments(rest)?;
                let operands = self.operands_for(name, &built.parameters, form, &arguments)?;
                self.finish_local_call(&built, operands, form)
            }
            plain => {
                let call = Call { callee: Callee::Local(id), name, form };
                self.call_matching(call, parameters, rest, plain.is_some())
            }
        }
    }

    /// Calls a function that takes a value of a fixed type in each parameter.
    pub(super) fn call_with_copies(
        &mut self,
        name: Symbol,
        routine: Id<Routine>,
        form: Form,
        arguments: &[Argument],
    ) -> Checked<Expression> {
        let parameters = std::mem::take(&mut self.catalog.routines[routine].built.parameters);
        let operands = self.operands_for(name, &parameters, form, arguments);
        self.catalog.routines[routine].built.parameters = parameters;
        self.finish_call(routine, operands?, form)
    }

    /// Fits the arguments to the parameters, and returns the call's operands. The first is left free for the callee.
    fn operands_for(
        &mut self,
        name: Symbol,
        parameters: &[(Symbol, Type)],
        form: Form,
        arguments: &[Argument],
    ) -> Checked<Vec<Value>> {
        if parameters.len() != arguments.len() {
            let mut usage = format!("({}", self.name(name));
            for (parameter, _) in parameters {
                usage += &format!(" {}", self.name(*parameter));
            }
            let count = words::count(parameters.len(), "argument");
            return Err(self
                .wrong_count(name, &count, form, arguments.len(), &(usage + ")"))
                .into());
        }
        let mut operands = self.code.operands.take();
        operands.push(Value::literal(0));
        for (&(parameter, ty), argument) in parameters.iter().zip(arguments) {
            let typed = self.lower.expect(*argument, ty, |lower| {
                format!("the argument `{}` of `{}`", lower.name(parameter), lower.name(name))
            });
            operands.extend(self.recover(typed).map(|typed| typed.value));
        }
        if operands.len() > arguments.len() { Ok(operands) } else { Err(Stop::Silent) }
    }

    #[cold]
    fn wrong_count(
        &self,
        name: Symbol,
        takes: &str,
        form: Form,
        given: usize,
        usage: &str,
    ) -> Fault {
        self.fault(form, format!("`{}` takes {takes}, and is given {given}", self.name(name)))
            .help(format!("write `{usage}`"))
    }

    pub(super) fn finish_call(
        &mut self,
        routine: Id<Routine>,
        mut operands: Vec<Value>,
        form: Form,
    ) -> Checked<Expression> {
        let Built { function, results, .. } = self.catalog.routines[routine].built;
        operands[0] = Value::function(function);
        let value = self.lower.builder.push(Op::Call, results.ty().ir(), &operands);
        self.code.operands.give(operands);
        self.inherit(routine, form)?;
        self.outcome(value, Some(results), form)
    }

    /// Checks a call of any function. If the callee has an error, `is_sound` is false and only the
    /// arguments are checked.
    fn call_matching(
        &mut self,
        call: Call,
        parameters: List,
        rest: List,
        is_sound: bool,
    ) -> Checked<Expression> {
        let formals = self.formals(parameters).ok_or(Stop::Silent)?;
        let written = match self.match_arguments(call, &formals, rest) {
            Err(_) if !is_sound => return Err(Stop::Silent),
            written => written?,
        };
        let (mut actuals, mut is_whole) = (vec![Actual::Absent; formals.len()], is_sound);
        for &(position, form) in &written {
            let actual = self.actual(call, &formals[position], form, is_sound);
            match self.recover(actual) {
                Some(actual) => actuals[position] = actual,
                None => is_whole = false,
            }
        }
        if !is_whole {
            return Err(Stop::Silent);
        }
        let mut assignable = Vec::new();
        for (formal, actual) in formals.iter().zip(&actuals) {
            if let (true, Actual::Place(place)) = (formal.is_inout, *actual) {
                assignable.push(place);
            }
        }
        let (mut routes, mut built, mut routine) = self.copy_for(call, &formals, &actuals)?;
        let mut lends = false;
        for (position, actual) in actuals.iter_mut().enumerate() {
            if let Actual::Value(_, Some(source)) = *actual
                && let Some(place) = self.lendable(source, (&built, position), &assignable)
            {
                (*actual, lends) = (Actual::Lent(place), true);
            }
        }
        if lends {
            (routes, built, routine) = self.copy_for(call, &formals, &actuals)?;
        }
        for place in assignable {
            if let PlaceKind::Variable(variable) = self.root(place) {
                self.note_assigned_by_call(variable);
            }
        }
        routes.values.insert(0, Value::literal(0));
        let values = match routine {
            Some(routine) => self.finish_call(routine, routes.values, call.form),
            None => self.finish_local_call(&built, routes.values, call.form),
        }?;
        for (position, form) in written {
            if let (true, Actual::Place(place)) = (formals[position].is_inout, actuals[position]) {
                self.note_write(place, form);
            }
        }
        Ok(values)
    }

    /// Each argument of the call, in written order, with the position of its parameter.
    fn match_arguments(
        &self,
        call: Call,
        formals: &[Formal],
        rest: List,
    ) -> Result<Vec<(usize, Form)>, Fault> {
        let required = formals.partition_point(|formal| formal.passing == Passing::Required);
        let positional = formals.partition_point(|formal| formal.passing != Passing::Key);
        let (keyed, keywords) = (&formals[positional..], rest.skip(positional));
        if rest.len() < required || keyed.is_empty() && !keywords.is_empty() {
            let takes = match (required == formals.len(), rest.len() < required) {
                (true, _) => words::count(required, "argument"),
                (false, true) => format!("at least {}", words::count(required, "argument")),
                (false, false) => format!("at most {}", words::count(positional, "argument")),
            };
            let usage = self.call_usage(call.name, formals);
            return Err(self.wrong_count(call.name, &takes, call.form, rest.len(), &usage));
        }
        let mut written = Vec::with_capacity(rest.len());
        for form in rest.take(positional).iter() {
            written.push((written.len(), form));
        }
        if keywords.is_empty() {
            return Ok(written);
        }
        let (names, mut found) = (&self.lower.module.names, vec![None; keyed.len()]);
        let matched = self.match_keys(
            keywords,
            &format!("`{}`", self.name(call.name)),
            &mut found,
            &|index, key| names.keyword(key) == Some(self.formal_name(&keyed[index])),
            &|index| format!(":{}", self.formal_name(&keyed[index])),
        );
        matched.map_err(|fault| {
            let usage = || self.call_usage(call.name, formals);
            let help = || format!("give every optional argument before any keyword: `{}`", usage());
            let starts_with_key = self.forms().symbol(keywords.get(0).unwrap_or(call.form));
            let is_shifted =
                required < positional && starts_with_key.is_none_or(|key| !names.is_keyword(key));
            fault.maybe_help(is_shifted.then(help))
        })?;
        for (index, form) in found.into_iter().enumerate() {
            written.extend(form.map(|form| (positional + index, form)));
        }
        clsl_base::sort_by_rank(&mut written, |(_, form)| form.index());
        Ok(written)
    }

    /// Evaluates one argument. The parameter's type is known only if the callee `is_sound`.
    fn actual(
        &mut self,
        call: Call,
        formal: &Formal,
        form: Form,
        is_sound: bool,
    ) -> Checked<Actual> {
        if formal.ty.is_none() && !formal.is_inout && self.names_function(form) {
            return self.passed_function(form).map(Actual::Function);
        }
        let ty = match formal.ty.filter(|_| is_sound) {
            Some(ty) => Some(self.type_in_callee(call.callee, ty)?),
            None => None,
        };
        let name = self.formal_name(formal).to_owned();
        let role = |function: &str| format!("the argument `{name}` of `{function}`");
        let role = role(self.name(call.name));
        if formal.is_inout {
            return self.inout_argument(form, ty, &role).map(Actual::Place);
        }
        let (argument, place) = match self.locate(form, Use::Read(Want::One))? {
            Located::Place(place) if self.is_only_a_place(self.place_type(place)) => {
                return self.place_of_type(place, ty, form, &role).map(Actual::Place);
            }
            Located::Place(place) => (self.read_argument(place, form)?, Some(place)),
            Located::Values(values) => (self.first_value(values, form)?, None),
        };
        let value = match ty {
            Some(ty) if !matches!(argument.ty().map(Type::kind), Some(TypeKind::Image(_))) => {
                self.lower.expect(argument, ty, |_| role.clone()).map_err(|fault| {
                    let help = "a parameter with no length is a storage buffer's array: for any array, leave out the parameter's type";
                    fault.maybe_help((!self.types().is_sized(ty)).then(|| help.to_owned()))
                })?
            }
            _ if !is_sound && formal.ty.is_some() => return Err(Stop::Silent),
            _ => self.lower.typed(argument)?,
        };
        // Only a whole texture is passed as a pointer.
        if matches!(value.ty.kind(), TypeKind::Image(_))
            || value.ty.is_handle() && value.value.as_instruction().is_some()
        {
            let place = self.place_of_handle(value).ok_or_else(|| self.not_a_place(form))?;
            return self.place_of_type(place, ty, form, &role).map(Actual::Place);
        }
        let source = self.is_large(value.ty).then(|| Source {
            place: place.unwrap_or_else(|| self.value_place(value)),
            read_at: self.lower.builder.function.instructions.len(),
        });
        Ok(Actual::Value(value, source))
    }

    fn inout_argument(&mut self, form: Form, ty: Option<Type>, role: &str) -> Checked<Id<Place>> {
        let place = match self.locate(form, Use::Assign)? {
            Located::Place(place) if !matches!(self.root(place), PlaceKind::Value(_)) => place,
            _ => {
                let message =
                    format!("{role} is `:inout`, and `{}` is not a place", self.lower.brief(form));
                let help = "bind the value to a variable with `let`, and pass that";
                return Err(self.fault(form, message).help(help).into());
            }
        };
        self.check_writable(place, form)?;
        self.note_read(place);
        self.place_of_type(place, ty, form, role)
    }

    /// Refuses a place that is not of the type `ty`. A parameter's type leaves an image's format open.
    pub(super) fn place_of_type(
        &self,
        place: Id<Place>,
        ty: Option<Type>,
        form: Form,
        role: &str,
    ) -> Checked<Id<Place>> {
        let open = without_format(self.place_type(place));
        let Some(ty) = ty.filter(|ty| *ty != open) else { return Ok(place) };
        let (wanted, found) = (self.lower.spell(ty), self.lower.spell(open));
        Err(self
            .fault(form, format!("{role} must be {wanted}, and this is {found}"))
            .help(format!(
                "a place is never converted: pass a {wanted}, or leave out the parameter's type"
            ))
            .into())
    }

    /// Resolves a parameter's type, `form`, in the scope where the callee is defined.
    fn type_in_callee(&mut self, callee: Callee, form: Form) -> Checked<Type> {
        match callee {
            Callee::Local(id) if self.forms().list(form).is_some() => {
                let seen = self.code.local_functions[id].environment.seen;
                let suspended = self.code.scope.suspend(seen);
                let ty = self.any_type(form);
                self.code.scope.resume(suspended);
                ty
            }
            Callee::Local(_) | Callee::Defined(_) => {
                let floor = self.code.scope.hide_all();
                let ty = self.any_type(form);
                self.code.scope.reveal(floor);
                ty
            }
        }
    }

    /// The copy of the callee for these arguments, and what the call passes to it.
    fn copy_for(
        &mut self,
        call: Call,
        formals: &[Formal],
        actuals: &[Actual],
    ) -> Checked<(Routes, Built, Option<Id<Routine>>)> {
        let mut routes = Routes::seeing(match call.callee {
            Callee::Defined(_) => 0,
            Callee::Local(id) => self.code.local_functions[id].visible,
        });
        for (formal, actual) in formals.iter().zip(actuals) {
            match *actual {
                Actual::Absent => routes.operands.push(Operand::Absent),
                Actual::Function(function) => routes.operands.push(function),
                Actual::Value(Typed { value, ty }, _) => {
                    routes.operands.push(formal.ty.map_or(Operand::Value(ty), |_| Operand::Plain));
                    routes.values.push(value);
                }
                Actual::Place(place) => self.send(place, &mut routes)?,
                Actual::Lent(place) => {
                    routes.operands.push(Operand::Lent);
                    self.send(place, &mut routes)?;
                }
            }
        }
        let mut operands = std::mem::take(&mut routes.operands);
        if operands.iter().all(|operand| *operand == Operand::Plain) {
            operands.clear();
        }
        match call.callee {
            Callee::Local(id) => {
                Ok((routes, self.called_local_function(id, &operands, call.form)?, None))
            }
            Callee::Defined(definition) => match self.require(definition, operands, call.form)? {
                Resolved::Function(id) => {
                    Ok((routes, self.catalog.routines[id].built.clone(), Some(id)))
                }
                _ => Err(Stop::Silent),
            },
        }
    }
}
