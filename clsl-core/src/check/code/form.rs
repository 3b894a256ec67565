//! Checks any form, by finding out what kind it is and dispatching on that.

use clsl_base::{DiagnosticKind, Fault, Help, Id, Symbol, Topic, known, limits, words};
use clsl_ir::ir::Op;

use super::place::{Place, PlaceKind};
use super::{Meaning, NameKind};
use crate::builtins::{self, Kind, foreign};
use crate::check::{Checked, Checker, Resolved, Stop};
use crate::definitions::{Facet, Namespace};
use crate::expand::too_deep;
use crate::lower::{Absence, Argument, Expression, Single, Typed, Want};
use crate::syntax::{Datum, Form, List};
use crate::types::Type;

/// The result of checking a form: a place that has not been read yet, or values.
#[derive(Clone, Copy)]
pub(super) enum Located {
    Place(Id<Place>),
    Values(Expression),
}

/// What the form's context will do with it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Read(Want),
    Assign,
}

impl Use {
    pub fn want(self) -> Want {
        match self {
            Self::Read(want) => want,
            Self::Assign => Want::One,
        }
    }
}

impl<T: Into<Expression>> From<T> for Located {
    fn from(values: T) -> Self {
        Self::Values(values.into())
    }
}

impl Checker<'_> {
    pub(in crate::check) fn form(&mut self, form: Form, want: Want) -> Checked<Expression> {
        let located = if want.ends_shader() {
            self.locate_output(form, want)?
        } else {
            self.locate(form, Use::Read(want))?
        };
        match located {
            Located::Values(values) => Ok(values),
            Located::Place(_) if want.is_nothing() => Ok(Expression::NOTHING),
            Located::Place(place) => {
                self.read_argument(place, form).map(|argument| self.lower.one(argument))
            }
        }
    }

    /// Checks a form that ends a shader on some path, and records it if its only effect is to give a value.
    fn locate_output(&mut self, form: Form, want: Want) -> Checked<Located> {
        let before = (self.code.writes, self.context.uses.memory_writes);
        let effects = self.context.uses.other_effects;
        let located = self.locate(form, Use::Read(want))?;
        let ty = match located {
            Located::Place(place) => Some(self.place_type(place)),
            Located::Values(values) => {
                self.lower.nth(values, 0, form).map(|first| first.ty().unwrap_or(Type::FLOAT))
            }
        };
        // A `:bool` cannot be an output, and Lisp writes `nil` for a branch that does nothing.
        let is_output = ty.is_some_and(|ty| ty != Type::BOOL);
        // A callee was checked separately, so only the reason why it gives no value is known here.
        let is_lost_in_callee =
            matches!(located, Located::Values(Expression::Nothing(Absence::Branch)))
                && effects == self.context.uses.other_effects
                && self
                    .lower
                    .builder
                    .function
                    .instructions
                    .last()
                    .is_some_and(|last| last.op == Op::Call);
        if (is_output || is_lost_in_callee)
            && before == (self.code.writes, self.context.uses.memory_writes)
            && self.lower.builder.is_reachable()
        {
            self.context.first_output.get_or_insert(form);
        }
        Ok(located)
    }

    /// A form's first value.
    pub(in crate::check) fn single(&mut self, form: Form) -> Checked<Argument> {
        // Most arguments are numbers, and variables that need no load.
        match self.forms().datum(form) {
            Datum::Number(literal) => {
                return Ok(Argument { single: Single::Literal(literal), form });
            }
            Datum::Symbol(name) => {
                if let Some(Meaning::Place(place)) = self.code.scope.find(NameKind::Variable, name)
                    && let PlaceKind::Variable(variable) = self.code.places[place].kind
                    && self.holds_first(variable)
                    && self.code.variables[variable].count.is_none()
                    && !self.code.variables[variable].is_natural
                {
                    self.context.read_counts.variables += 1;
                    return Ok(Argument::of(self.code.variables[variable].first, form));
                }
            }
            _ => {}
        }
        match self.locate(form, Use::Read(Want::One))? {
            Located::Values(values) => self.first_value(values, form),
            Located::Place(place) => self.read_argument(place, form),
        }
    }

    #[inline]
    pub(super) fn first_value(&self, values: Expression, form: Form) -> Checked<Argument> {
        match values {
            Expression::Nothing(reason) => Err(self.no_value(form, reason).into()),
            _ => self.lower.nth(values, 0, form).ok_or(Stop::Silent),
        }
    }

    /// Checks a form whose value must have the type `ty`. `role` names the value in the error.
    pub(super) fn value_of(&mut self, form: Form, ty: Type, role: &str) -> Checked<Typed> {
        let argument = self.single(form)?;
        Ok(self.lower.expect(argument, ty, |_| role.to_owned())?)
    }

    /// The first value of each form, left to right. Give the vector back to [`Self::recycle`].
    pub(super) fn arguments(&mut self, forms: List) -> Checked<Vec<Argument>> {
        let mut arguments = self.code.arguments.take();
        for form in forms.iter() {
            match self.single(form) {
                Ok(argument) => arguments.push(argument),
                failed => _ = self.recover(failed),
            }
        }
        if arguments.len() == forms.len() { Ok(arguments) } else { Err(Stop::Silent) }
    }

    pub(super) fn recycle(&mut self, arguments: Vec<Argument>) {
        self.code.arguments.give(arguments);
    }

    /// Checks forms in order, and returns the values of the last.
    pub(in crate::check) fn body(&mut self, forms: List, want: Want) -> Checked<Expression> {
        let Some((statements, last)) = forms.split_last() else { return Ok(Expression::NOTHING) };
        self.statements(statements);
        self.form(last, want)
    }

    pub(super) fn statements(&mut self, forms: List) {
        for form in forms.iter() {
            let result = self.form(form, Want::Nothing);
            self.recover(result);
        }
    }

    /// Increases the nesting depth and checks the limits. The caller must decrease the depth again.
    #[inline]
    pub(in crate::check) fn descend(&mut self, form: Form) -> Checked<()> {
        // One form with guards can give many instructions, so the limit applies to instructions too.
        let is_long = self.lower.builder.function.instructions.len() >= limits::FORMS as usize;
        self.count_forms(if is_long { limits::FORMS } else { 1 }, form)?;
        if self.depth - self.context.base_depth > limits::NESTING {
            return Err(self.past_limit(form));
        }
        self.depth += 1;
        Ok(())
    }

    /// Adds `count` to the number of forms checked, and fails at `form` if that passes the limit.
    #[inline]
    pub(in crate::check) fn count_forms(&mut self, count: u32, form: Form) -> Checked<()> {
        let before = self.context.forms_checked;
        if before.saturating_add(count) >= limits::FORMS {
            self.context.forms_checked = before.max(limits::FORMS);
            return Err(self.past_limit(form));
        }
        self.context.forms_checked = before + count;
        Ok(())
    }

    /// The error for passing a limit. After it, the rest of the definition is not checked.
    #[cold]
    fn past_limit(&mut self, form: Form) -> Stop {
        match std::mem::replace(&mut self.context.forms_checked, u32::MAX) {
            u32::MAX => Stop::Silent,
            limits::FORMS => {
                self.faults.note_exhaustion();
                self.fault(form, "this definition expands past the limit of 4 million forms or operations")
                    .kind(DiagnosticKind::Limit)
                    .help("bind what a macro repeats with `let`, or move it to a function")
                    .into()
            }
            _ if self.context.early_calls > limits::NESTING / 8 => self
                .fault(form, "calls of functions that `labels` defines later nest deeper here than the limit of 256 levels")
                .kind(DiagnosticKind::Limit)
                .help("define each function before those that call it")
                .into(),
            _ => too_deep(self.written(), form).into(),
        }
    }

    pub(super) fn locate(&mut self, form: Form, usage: Use) -> Checked<Located> {
        match self.forms().datum(form) {
            Datum::Number(literal) => {
                self.count_forms(1, form)?;
                Ok(Expression::One(Single::Literal(literal)).into())
            }
            Datum::Symbol(name) => {
                self.count_forms(1, form)?;
                self.variable(form, name, usage)
            }
            Datum::List(list) => {
                self.descend(form)?;
                let span = self.span(form);
                let outer = std::mem::replace(&mut self.lower.builder.span, span);
                let (before, call) = (self.before_argument(), self.code.frame.call.take());
                let located = match list.split_first() {
                    Some((head, rest)) => self.call(head, form, rest, usage),
                    None => Err(Stop::Silent),
                };
                self.lower.builder.span = outer;
                self.code.frame.call = call;
                self.depth -= 1;
                match before {
                    Some(before) if !self.lower.builder.is_reachable() => {
                        self.refuse_leaving(before, form, located)
                    }
                    _ => located,
                }
            }
            Datum::Vector(elements) => self.literal_array(form, elements).map(Located::from),
            Datum::String(_) | Datum::Character(_) | Datum::Dotted(_) => {
                Err(self.not_code(form).into())
            }
        }
    }

    /// Checks the expansion of a macro or a symbol macro.
    pub(super) fn locate_expansion(
        &mut self,
        expansion: Form,
        call: Form,
        usage: Use,
    ) -> Checked<Located> {
        self.descend(call)?;
        let located = self.locate(expansion, usage);
        self.depth -= 1;
        located
    }

    fn variable(&mut self, form: Form, name: Symbol, usage: Use) -> Checked<Located> {
        let meaning = self.code.scope.find(NameKind::Variable, name);
        self.context.read_counts.variables +=
            !matches!(meaning, None | Some(Meaning::SymbolMacro(_))) as u32;
        match meaning {
            Some(Meaning::Place(place)) => Ok(Located::Place(place)),
            Some(Meaning::Absent(place, test)) => {
                self.use_absent(name, form, test);
                Ok(Located::Place(place))
            }
            Some(Meaning::Evaluated(argument)) => Ok(self.lower.one(argument).into()),
            Some(Meaning::SymbolMacro(expansion)) => self.locate_expansion(expansion, form, usage),
            Some(Meaning::Passed(_)) => Err(self
                .fault(form, format!("`{}` is a function here, which is no value", self.name(name)))
                .help(format!("call it with `(funcall {} ...)`", self.name(name)))
                .into()),
            Some(Meaning::Untyped) => Err(self
                .fault(
                    form,
                    format!(
                        "`{}` has no type yet, since no clause has given it a value",
                        self.name(name)
                    ),
                )
                .help("move its clause up, or write `of-type` and a type after the variable there")
                .into()),
            Some(_) => Err(Stop::Silent),
            None => self.global_variable(form, name, usage),
        }
    }

    fn global_variable(&mut self, form: Form, name: Symbol, usage: Use) -> Checked<Located> {
        if matches!(name, known::T | known::NIL) {
            return Ok(self.lower.truth(name == known::T).into());
        }
        if let Some(number) = self.built_in_constant(form) {
            return Ok(Expression::One(Single::Literal(self.lower.forms.literal(number))).into());
        }
        if self.lower.module.names.is_keyword(name) {
            return Ok(self.keyword_value(form, name)?.into());
        }
        let Some((definition, facet)) = self.definitions.find_facet(Namespace::Variable, name)
        else {
            return match builtins::find(self.name(name)).map(|row| row.kind) {
                Some(Kind::Infinity) => Ok(self.lower.constant(Type::FLOAT, f32::INFINITY).into()),
                _ => Err(self.unbound(form, name).into()),
            };
        };
        let resolved = match (self.require(definition, Vec::new(), form)?, facet) {
            (Resolved::Group(group), Facet::Slot(index)) => {
                Resolved::Uniform(self.catalog.groups[group].members[index as usize])
            }
            (resolved, _) => resolved,
        };
        match resolved {
            Resolved::Option(option) => Ok(Expression::One(self.option_value(option)).into()),
            Resolved::Constant(single) => {
                let is_of_options = !self.catalog.options.is_empty()
                    && !self.catalog.options_read(definition).is_empty();
                self.context.read_counts.options += u32::from(is_of_options);
                let argument = Argument { single, form };
                let count = self.catalog.counts.get(&definition).copied();
                let argument = count.map_or(argument, |count| self.lower.counted(argument, count));
                Ok(self.lower.one(argument).into())
            }
            Resolved::Derived(routine) => {
                Ok(self.finish_call(routine, vec![clsl_ir::ir::Value::literal(0)], form)?.into())
            }
            Resolved::Global(global) => {
                self.use_global(global, form);
                Ok(Located::Place(self.global_place(global)))
            }
            Resolved::SymbolMacro(expansion) => self.locate_expansion(expansion, form, usage),
            Resolved::Uniform(uniform) => {
                self.context.uses.read(uniform);
                if let Some(test) = self.catalog.uniforms[uniform].absence {
                    self.use_absent(name, form, test);
                }
                Ok(Located::Place(self.global_place(self.catalog.uniforms[uniform].global)))
            }
            _ => Err(self
                .fault(
                    form,
                    format!(
                        "`{}` is a variable for macro bodies, which shader code cannot read",
                        self.name(name)
                    ),
                )
                .help("define it with `defconstant`, `define-uniform` or `define-variable`")
                .into()),
        }
    }

    #[cold]
    fn unbound(&self, form: Form, name: Symbol) -> Fault {
        let text = self.name(name);
        let own = self
            .code
            .scope
            .names(NameKind::Variable)
            .chain(self.definitions.names(Namespace::Variable))
            .map(|name| self.name(name));
        let constants = builtins::rows()
            .filter(|row| matches!(row.kind, Kind::Constant(_) | Kind::Infinity))
            .map(|row| row.name);
        let is_sibling = self.code.pending_let.is_some_and(|(bindings, done)| {
            bindings
                .iter()
                .take(done)
                .any(|binding| self.written().leading_name(binding) == Some(name))
        });
        let written = self.written();
        let foreign = foreign::variable(text).map(|foreign| written.translation(form, foreign));
        let help = match builtins::find(text).filter(|row| row.name == text) {
            _ if is_sibling => {
                Some("write `let*`, in which each binding sees those before it".into())
            }
            _ if foreign.is_some() => foreign,
            Some(row) if text.starts_with(['+', '*', '<', '>', '=']) => Some(
                format!(
                    "it stands first in parentheses: `{}`; to pass it, write `(function {text})`",
                    row.usage
                )
                .into(),
            ),
            Some(row) => Some(format!("it stands first in parentheses: `{}`", row.usage).into()),
            None if self.definitions.find(Namespace::Function, name).is_some() => Some(
                format!(
                    "it is a function: call it as `({text} ...)`, or pass it as `(function {text})`"
                )
                .into(),
            ),
            None if text.contains(['{', '}']) => Some(
                "braces group nothing: write `(progn form ...)`, or just the forms in a body"
                    .into(),
            ),
            None => words::correct(text, written.editable(form), own.chain(constants)),
        };
        let help = (self.elsewhere(Namespace::Variable, form).map(Help::from).or(help))
            .unwrap_or_else(|| "bind it with `let`, or make it a parameter".into());
        self.fault(form, format!("no variable is named `{text}`")).about(Topic::Unbound).help(help)
    }

    #[cold]
    fn not_code(&self, form: Form) -> Fault {
        match self.forms().datum(form) {
            Datum::String(_) => self
                .fault(form, "shader code has no strings")
                .help("a documentation string stands at the start of a definition's body"),
            Datum::Character(_) => self
                .fault(form, "shader code has no characters")
                .help("write its code as an integer"),
            _ => self
                .fault(form, "a list with a dot is no form")
                .help("remove the dot; a float needs a digit beside its point"),
        }
    }

    #[cold]
    pub(in crate::check) fn no_value(&self, form: Form, reason: Absence) -> Fault {
        let written = self.lower.brief(form);
        match reason {
            Absence::Plain | Absence::Discarded => self.fault(form, format!("`{written}` gives no value, and one is wanted here"))
                .help("follow it with a form that gives one, in a `progn`"),
            Absence::Branch | Absence::Lost(_) => self.fault(form, format!("`{written}` gives no value, since one of its branches gives none")).help(
                "write an `if` with an else form, a `cond` that ends in `t`, a `case` that ends in `otherwise`, a `dotimes` with a result, or a `loop` with `finally (return value)`",
            ),
            Absence::Mismatch(a, b, _) => {
                let (a, b) = (self.lower.spell(a), self.lower.spell(b));
                self.fault(form, format!("`{written}` gives no value, since one branch gives {a} and another {b}")).help("give every branch the same type")
            }
        }
    }
}
