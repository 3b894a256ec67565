//! The forms that bind names, and declarations.

use clsl_base::{FastMap, Fault, Id, Symbol, known, words};
use clsl_ir::analysis::uniformity::Severity;

use super::form::{Located, Use};
use super::frame::Variable;
use super::special::Site;
use super::{Meaning, NameKind, Seen};
use crate::check::{Checked, Checker, Stop};
use crate::definitions::{DefinitionKind, Namespace};
use crate::expand::macro_definition;
use crate::lower::{Argument, Expression, Want};
use crate::syntax::{Form, List};
use crate::types::Type;

#[derive(Default)]
pub(in crate::check) struct Declarations {
    types: FastMap<Symbol, Type>,
    /// Each variable that has a declared type, with the form of that type.
    typed: Vec<(Symbol, Form)>,
    guarded: Option<bool>,
    severity: Option<Severity>,
    /// The `(unroll)` declaration, until a loop consumes it.
    pub(super) unroll: Option<Form>,
}

impl Declarations {
    pub fn type_of(&self, name: Symbol) -> Option<Type> {
        if self.typed.is_empty() { None } else { self.types.get(&name).copied() }
    }
}

/// The bindings and the declarations in effect at some point.
#[derive(Clone, Copy)]
pub(super) struct Environment {
    pub seen: Seen,
    guarded: bool,
    severity: Severity,
}

impl Checker<'_> {
    pub(super) fn environment(&self) -> Environment {
        Environment {
            seen: self.code.scope.seen(),
            guarded: self.lower.guarded,
            severity: self.context.severity,
        }
    }

    pub(super) fn restore(&mut self, environment: Environment) {
        self.code.scope.unwind(environment.seen);
        (self.lower.guarded, self.context.severity) = (environment.guarded, environment.severity);
    }

    /// Splits a body into its leading declarations and its other forms.
    pub(in crate::check) fn declarations(&mut self, mut body: List) -> (Declarations, List) {
        let mut declarations = Declarations::default();
        while let Some(specifiers) =
            body.get(0).and_then(|first| self.forms().call_of(first, known::DECLARE))
        {
            for specifier in specifiers.iter() {
                let read = self.declaration(specifier, &mut declarations);
                self.recover(read);
            }
            body = body.skip(1);
        }
        (declarations, body)
    }

    fn declaration(&mut self, form: Form, declarations: &mut Declarations) -> Checked<()> {
        match self.forms().call(form) {
            Some((known::IGNORE | known::IGNORABLE, _)) => {}
            Some((known::UNROLL, rest)) if rest.is_empty() => declarations.unroll = Some(form),
            Some((known::UNROLL, _)) => {
                return Err(self.malformed(form, "this declaration", "(unroll)").into());
            }
            Some((known::TYPE, rest)) => {
                let (ty, variables) = rest.split_first().ok_or_else(|| {
                    self.malformed(form, "a type's declaration", "(type type variable ...)")
                })?;
                let ty = self.any_type(ty)?;
                for variable in variables.iter() {
                    let name = self.written().plain_name(variable, "a variable")?;
                    declarations.types.insert(name, ty);
                    declarations.typed.push((name, variable));
                }
            }
            Some((known::OPTIMIZE, qualities)) => {
                qualities.iter().try_for_each(|quality| self.check_quality(quality))?;
                for quality in qualities
                    .iter()
                    .filter(|&quality| self.written().leading_name(quality) == Some(known::SAFETY))
                    .collect::<Vec<_>>()
                {
                    let level = self.forms().call(quality).and_then(|(_, level)| level.get(0));
                    declarations.guarded = Some(
                        level
                            .map_or(Ok(3), |level| self.written_count(level, 0..=3, "a safety"))?
                            > 0,
                    );
                }
            }
            Some((known::DERIVATIVE_UNIFORMITY, rest)) => {
                let [severity] = rest.exactly().ok_or_else(|| {
                    self.malformed(form, "this declaration", "(derivative-uniformity severity)")
                })?;
                declarations.severity = Some(self.keyword(severity, "a severity")?);
            }
            head => {
                let known =
                    ["type", "optimize", "derivative-uniformity", "unroll", "ignore", "ignorable"];
                let help = words::suggest(head.map_or("", |(head, _)| self.name(head)), known)
                    .unwrap_or_else(|| {
                        format!(
                            "write {}",
                            words::join(known.map(|name| format!("`({name} ...)`")), "or")
                        )
                    });
                return Err(self
                    .fault(form, format!("`{}` is not a declaration", self.lower.brief(form)))
                    .help(help)
                    .into());
            }
        }
        Ok(())
    }

    /// Refuses an unknown quality in `optimize`, so that a misspelled `safety` does not silently keep the guards.
    fn check_quality(&self, quality: Form) -> Result<(), Fault> {
        const QUALITIES: [&str; 5] = ["safety", "speed", "space", "debug", "compilation-speed"];
        let name = self.written().leading_name(quality).map_or("", |name| self.name(name));
        if QUALITIES.contains(&name) {
            return Ok(());
        }
        let help = words::suggest(name, QUALITIES)
            .unwrap_or_else(|| "write `(safety 0)` to leave out the guards".to_owned());
        Err(self
            .fault(
                quality,
                format!("`{}` is not a quality of `optimize`", self.lower.brief(quality)),
            )
            .help(help))
    }

    /// Puts declarations into effect, once the form's own variables are bound.
    pub(in crate::check) fn declare(&mut self, declarations: &Declarations) {
        if let Some(form) = declarations.unroll {
            self.report(
                self.fault(form, "`(unroll)` is declared of no loop")
                    .help("put it at the start of the body of a `dotimes`, a `do` or a `loop`"),
            );
        }
        self.lower.guarded = declarations.guarded.unwrap_or(self.lower.guarded);
        self.context.severity = declarations.severity.unwrap_or(self.context.severity);
        for &(name, form) in &declarations.typed {
            let checked = self
                .locate(form, Use::Read(Want::One))
                .and_then(|located| self.of_type(located, declarations.types[&name], form));
            self.recover(checked);
        }
    }

    pub(super) fn declared_body(&mut self, body: List, want: Want) -> Checked<Expression> {
        let (declarations, body) = self.declarations(body);
        self.declare(&declarations);
        self.body(body, want)
    }

    /// Checks that `form` can name a variable. With `seen`, no variable bound since then may have the same name.
    pub(in crate::check) fn variable_name(
        &self,
        form: Form,
        seen: Option<Seen>,
    ) -> Result<Symbol, Fault> {
        let name = self.written().plain_name(form, "a variable")?;
        if self.built_in_constant(form).is_some() {
            let message = format!("`{}` is a constant of the language", self.name(name));
            return Err(self.fault(form, message).help("choose another name"));
        }
        if seen.is_some_and(|seen| {
            self.code.scope.find_since(NameKind::Variable, name, seen).is_some()
        }) {
            return Err(self
                .fault(form, format!("`{}` is bound twice here", self.name(name)))
                .help("rename one of the two"));
        }
        if !self.definitions.has_variables || self.context.prelude.is_some() {
            return Ok(name);
        }
        let global = self.definitions.find(Namespace::Variable, name);
        let (what, definition) = match global.map(|id| self.definitions.all[id]) {
            Some(definition) if self.is_foreign_global(form, &definition) => return Ok(name),
            Some(definition) if definition.kind == DefinitionKind::Uniform => {
                ("uniform", definition)
            }
            Some(definition)
                if matches!(
                    definition.kind,
                    DefinitionKind::Constant
                        | DefinitionKind::Specialization
                        | DefinitionKind::Option
                ) =>
            {
                ("constant", definition)
            }
            Some(definition)
                if matches!(definition.kind, DefinitionKind::Variable | DefinitionKind::Shared) =>
            {
                ("global variable", definition)
            }
            _ => return Ok(name),
        };
        Err(self
            .fault(
                form,
                format!("`{}` is a {what}, so no variable can have its name", self.name(name)),
            )
            .help("choose another name")
            .note(self.span(definition.name_form), "it is defined here"))
    }

    pub(in crate::check) fn bind(&mut self, name: Symbol, meaning: Meaning) {
        if let (true, Meaning::Place(place)) = (self.catalog.bound.is_some(), meaning) {
            let bound = (self.lower.builder.span, name, self.place_type(place));
            self.catalog.bound.get_or_insert_default().push(bound);
        }
        self.code.scope.bind(NameKind::Variable, name, meaning);
    }

    /// Reports the error of a binding, written `name` or `(name ...)`. The name is marked as
    /// failed, so its uses report nothing more.
    pub(in crate::check) fn recover_binding<T>(
        &mut self,
        binding: Form,
        bound: Checked<T>,
    ) -> Option<T> {
        let recovered = self.recover(bound);
        if let (None, Some(name)) = (&recovered, self.written().leading_name(binding)) {
            self.bind(name, Meaning::Failed);
        }
        recovered
    }

    pub(in crate::check) fn bind_value(
        &mut self,
        name: Symbol,
        value: Argument,
        declarations: &Declarations,
    ) -> Checked<Id<Variable>> {
        let typed = match declarations.type_of(name) {
            Some(ty) => self
                .lower
                .expect(value, ty, |lower| format!("the value of `{}`", lower.name(name)))?,
            None => self.lower.typed(value)?,
        };
        let (typed, span) = (self.lower.storable(typed, value.form)?, self.span(value.form));
        let outer = std::mem::replace(&mut self.lower.builder.span, span);
        let variable = self.new_variable(name, typed);
        self.code.variables[variable].count = self.lower.count_at(value.form);
        self.lower.builder.span = outer;
        let place = self.variable_place(variable);
        self.bind(name, Meaning::Place(place));
        Ok(variable)
    }

    /// Binds the variable that `name` names, unless its value failed.
    pub(super) fn bind_named(
        &mut self,
        name: Form,
        value: Option<Argument>,
        seen: Option<Seen>,
        declarations: &Declarations,
    ) -> Option<Id<Variable>> {
        let named = self.variable_name(name, seen).map_err(Stop::from);
        let bound =
            named.and_then(|name| self.bind_value(name, value.ok_or(Stop::Silent)?, declarations));
        self.recover_binding(name, bound)
    }

    /// Splits a binding `(name value)` and evaluates the value, which is `None` after an error.
    fn let_binding(&mut self, binding: Form) -> (Form, Option<Argument>) {
        let list = self.forms().list(binding);
        let Some([name, value]) = list.and_then(List::exactly) else {
            let name = list.and_then(|list| list.get(0)).unwrap_or(binding);
            let help = "write `(name value)`, in a list of such: `(let ((a 1) (b 2)) ...)`; a variable gets its type from its value";
            self.report(
                self.fault(binding, format!("`{}` is not a binding", self.lower.brief(binding)))
                    .help(help),
            );
            return (name, None);
        };
        let value = self.single(value);
        (name, self.recover(value))
    }

    /// The bindings and the body of a `let` or a `let*`. `(let (a 1) ...)` gets a single error.
    fn let_bindings(&self, site: Site) -> Result<(List, List), Fault> {
        let ([bindings], body) = self.leading(site)?;
        let list = self.list_in(site, bindings)?;
        match list.exactly() {
            Some([name, _]) if self.forms().symbol(name).is_some() => {
                let help = format!(
                    "write `({})`, with a second pair of parentheses",
                    self.lower.brief(bindings)
                );
                Err(self
                    .fault(
                        bindings,
                        format!("`{}` takes a list of bindings, each a list itself", site.row.name),
                    )
                    .help(help))
            }
            _ => Ok((list, body)),
        }
    }

    pub(super) fn parallel_let(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let (bindings, body) = self.let_bindings(site)?;
        let outer = self.code.pending_let;
        let value = |(index, binding)| {
            self.code.pending_let = Some((bindings, index));
            self.let_binding(binding)
        };
        let values: Vec<_> = bindings.iter().enumerate().map(value).collect();
        self.code.pending_let = outer;
        self.bind_all(values, body, want)
    }

    /// Binds the parameters of a `lambda` in parallel, and returns the variables that have no error.
    pub(super) fn bind_together(
        &mut self,
        values: Vec<(Form, Option<Argument>)>,
        declarations: &Declarations,
    ) -> Vec<Id<Variable>> {
        let seen = Some(self.code.scope.seen());
        let bind = |(name, value)| self.bind_named(name, value, seen, declarations);
        values.into_iter().filter_map(bind).collect()
    }

    /// Binds names to values in parallel, and checks a body that may start with declarations.
    pub(super) fn bind_all(
        &mut self,
        values: Vec<(Form, Option<Argument>)>,
        body: List,
        want: Want,
    ) -> Checked<Expression> {
        let ((declarations, body), seen) = (self.declarations(body), self.code.scope.seen());
        for (name, value) in values {
            self.bind_named(name, value, Some(seen), &declarations);
        }
        self.declare(&declarations);
        self.body(body, want)
    }

    pub(super) fn sequential_let(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let (bindings, body) = self.let_bindings(site)?;
        let (declarations, body) = self.declarations(body);
        for binding in bindings.iter() {
            let (name, value) = self.let_binding(binding);
            self.bind_named(name, value, None, &declarations);
        }
        self.declare(&declarations);
        self.body(body, want)
    }

    pub(super) fn the(&mut self, site: Site, usage: Use) -> Checked<Located> {
        let [ty, value] = self.operands(site)?;
        let ty = self.any_type(ty)?;
        let located =
            self.locate(value, if usage == Use::Assign { usage } else { Use::Read(Want::One) })?;
        self.of_type(located, ty, value)
    }

    fn of_type(&mut self, located: Located, ty: Type, form: Form) -> Checked<Located> {
        let argument = match located {
            Located::Place(place) if self.place_type(place) == ty => return Ok(located),
            Located::Place(place) => Argument::of(self.read_place(place, form)?, form),
            Located::Values(values) => self.first_value(values, form)?,
        };
        Ok(self
            .lower
            .expect(argument, ty, |lower| format!("as it is declared, `{}`", lower.brief(form)))?
            .into())
    }

    pub(super) fn symbol_macrolet(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let (([bindings], body), seen) = (self.leading(site)?, self.code.scope.seen());
        for binding in self.list_in(site, bindings)?.iter() {
            let [name, expansion] =
                self.operands(Site { form: binding, rest: self.list_in(site, binding)?, ..site })?;
            self.bind(self.variable_name(name, Some(seen))?, Meaning::SymbolMacro(expansion));
        }
        self.declared_body(body, want)
    }

    pub(super) fn macrolet(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let (([definitions], body), seen) = (self.leading(site)?, self.code.scope.seen());
        for form in self.list_in(site, definitions)?.iter() {
            let ([name], rest) =
                self.leading(Site { form, rest: self.list_in(site, form)?, ..site })?;
            let (name, definer) = self.local_name(name, seen)?;
            let meaning = Meaning::Macro(macro_definition(self.written(), name, form, rest)?);
            self.code.scope.bind_function(name, meaning, definer);
        }
        self.declared_body(body, want)
    }
}
