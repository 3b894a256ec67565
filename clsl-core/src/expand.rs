//! Expands macros: hands each call to the Lisp interpreter, with the definitions that its body may use.

use std::cell::{Cell, RefCell};

use clsl_base::{DiagnosticKind, Fault, Faults, Id, Interner, Span, Symbol, known};

use crate::definitions::{Definition, DefinitionKind, Definitions, Namespace, Written};
use crate::lisp::{GlobalKind, Globals, Interpreter, Macro};
use crate::syntax::{Datum, Form, Forms, List, Node};

/// Runs macros, and keeps the values of the variables that their bodies use.
#[derive(Default)]
pub(crate) struct Expander {
    interpreter: Interpreter,
}

/// The count of steps of some macro code that was interrupted, saved so that it can resume.
pub(crate) struct Fuel(i64);

impl Expander {
    /// The form that `call`, a call of the macro `definition`, stands for.
    pub fn expand(
        &mut self,
        (forms, names): (&mut Forms, &mut Interner),
        visible: &Visible<'_>,
        definition: Macro,
        call: Form,
        faults: &mut Faults,
    ) -> Result<Form, Fault> {
        let was_spent = self.interpreter.is_spent();
        let expansion = self.interpreter.expand(forms, names, visible, definition, call);
        if !was_spent && self.interpreter.is_spent() {
            faults.note_exhaustion();
        }
        if !visible.has_seen_option.get() {
            return expansion;
        }
        // Reset the interpreter: it caches each variable's value, and an option may have another
        // value in the next variant.
        let fuel = self.refuel();
        *self = Self::default();
        self.resume(fuel);
        let help = "a call at top level makes the same definitions for every build, so it cannot read an option: \
                    put the option in the expansion";
        expansion
            .map_err(|fault| if visible.locals.is_top_level() { fault.help(help) } else { fault })
    }

    /// Gives the macros that follow a full budget of steps. Returns the previous state, for `resume`.
    pub fn refuel(&mut self) -> Fuel {
        Fuel(self.interpreter.refuel())
    }

    /// Restores the count of steps from before [`Self::refuel`].
    pub fn resume(&mut self, fuel: Fuel) {
        self.interpreter.resume(fuel.0);
    }
}

/// What a local binding of a function's name is.
pub(crate) enum Local {
    Macro(Macro),
    /// A function, which hides any macro of its name.
    Function,
}

/// The functions and macros that `flet`, `labels` and `macrolet` have bound around a form.
pub(crate) trait Locals {
    /// The binding that the symbol `node` means where it is written.
    fn at(&self, definitions: &Definitions, node: Node) -> Option<Local>;

    /// The innermost binding of a name.
    fn innermost(&self, name: Symbol) -> Option<Local>;

    fn is_top_level(&self) -> bool {
        false
    }
}

/// The top level of a file, where nothing is bound locally.
pub(crate) struct TopLevel;

impl Locals for TopLevel {
    fn is_top_level(&self) -> bool {
        true
    }

    fn at(&self, _: &Definitions, _: Node) -> Option<Local> {
        None
    }

    fn innermost(&self, _: Symbol) -> Option<Local> {
        None
    }
}

/// The macros, helpers and variables that one place in the code sees.
pub(crate) struct Visible<'a> {
    definitions: &'a Definitions,
    locals: &'a dyn Locals,
    /// The definitions that expansions have looked up.
    seen: RefCell<Vec<Id<Definition>>>,
    has_seen_option: Cell<bool>,
}

impl<'a> Visible<'a> {
    pub fn new(definitions: &'a Definitions, locals: &'a dyn Locals) -> Self {
        Self { definitions, locals, seen: RefCell::default(), has_seen_option: Cell::new(false) }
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

    /// The definitions that expansions have looked at.
    pub fn into_seen(self) -> Vec<Id<Definition>> {
        self.seen.into_inner()
    }

    /// The macro that `form` is a call of.
    pub fn macro_called(&self, forms: &Forms, form: Form) -> Option<Macro> {
        self.macro_at(forms.node(forms.list(form)?.get(0)?))
    }

    /// The macro that the symbol `node` means where it is written.
    pub fn macro_at(&self, node: Node) -> Option<Macro> {
        match (self.locals.at(self.definitions, node), node.datum) {
            (Some(Local::Macro(local)), _) => Some(local),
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
        if self.find(DefinitionKind::Option, name).is_some() {
            self.has_seen_option.set(true);
            let option = self
                .definitions
                .find(Namespace::Variable, name)
                .filter(|_| !self.locals.is_top_level());
            return self.definitions.option_forms.get(&option?).copied();
        }
        let parameter = self.find(DefinitionKind::LispVariable, name);
        parameter.or_else(|| self.find(DefinitionKind::Constant, name))?.rest.get(0)
    }

    fn is_constant(&self, name: Symbol) -> bool {
        self.find(DefinitionKind::Constant, name)
            .or_else(|| self.find(DefinitionKind::Option, name))
            .is_some()
    }

    fn macro_of(&self, name: Symbol) -> Option<Macro> {
        match self.locals.innermost(name) {
            Some(Local::Macro(local)) => Some(local),
            Some(Local::Function) => None,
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

    fn intern(
        &self,
        names: &mut Interner,
        name: &str,
        package: Option<&str>,
        call: Span,
    ) -> Option<Symbol> {
        let Definitions { packages, regions, .. } = self.definitions;
        let current = regions.package_at(call.start);
        let package =
            package.map_or(Some(current), |name| packages.find_from(names, current, name))?;
        let word = names.intern(name);
        Some(packages.intern(names, package, word))
    }

    fn prefix(&self, names: &Interner, symbol: Symbol, call: Span) -> String {
        self.definitions.packages.prefix(
            names,
            self.definitions.regions.package_at(call.start),
            symbol,
        )
    }

    fn elsewhere(&self, names: &Interner, kind: GlobalKind, name: Node) -> Option<String> {
        let Datum::Symbol(symbol) = name.datum else { return None };
        let namespace = match kind {
            GlobalKind::Function => Namespace::LispFunction,
            GlobalKind::Variable => Namespace::Variable,
            GlobalKind::Macro => Namespace::Function,
        };
        self.definitions.elsewhere(names, namespace, symbol, name.span.start)
    }
}

/// Parses a macro's definition, `(name lambda-list form ...)`. `rest` is what follows the name.
pub(crate) fn macro_definition(
    written: Written<'_>,
    name: Symbol,
    form: Form,
    rest: List,
) -> Result<Macro, Fault> {
    let Some((lambda_list, body)) = rest.split_first() else {
        return Err(written
            .fault(form, "this definition has no lambda list")
            .help("write one after its name, as in `(a &optional b)`"));
    };
    Interpreter::check_lambda_list(written.forms, written.names, lambda_list)?;
    Ok(Macro { name, lambda_list, body })
}

/// The `define-macro` that a `define-modify-macro` stands for.
pub(crate) fn modify_macro(
    forms: &mut Forms,
    names: &mut Interner,
    form: Form,
    rest: List,
) -> Result<Form, Fault> {
    let written = Written { forms, names };
    let usage = "(define-modify-macro name (parameter ...) function [documentation])";
    let parts = rest.split().filter(|(_, rest)| written.documentation(*rest).1.is_empty());
    let parts = parts.and_then(|([name, parameters, function], documentation)| {
        Some((name, written.forms.list(parameters)?, function, documentation))
    });
    let (name, parameters, function, documentation) =
        parts.ok_or_else(|| written.malformed(form, "this definition", usage))?;
    let span = written.forms.span(form);
    let symbol = |symbol| Node::made(Datum::Symbol(symbol), span);
    let (mut arguments, mut has_rest) = (Vec::new(), false);
    for parameter in parameters.iter() {
        match written.leading_name(parameter).map(|name| (name, written.name(name))) {
            Some((_, "&optional")) => {}
            Some((_, "&rest")) => has_rest = true,
            Some((name, text)) if !text.starts_with('&') => arguments.push(symbol(name)),
            _ => {
                return Err(written
                    .fault(parameter, "a modify macro cannot have this parameter")
                    .help("write names, with `&optional` or `&rest` before some"));
            }
        }
    }
    let list = |forms: &mut Forms, nodes: &[Node]| Node::made(forms.add_list(nodes), span);
    let place = symbol(names.unique("place"));
    let head = symbol(names.unique(known::name(known::DEFINE_MODIFY_MACRO)));
    let [head, function] =
        [head, forms.node(function)].map(|node| list(forms, &[symbol(known::QUOTE), node]));
    let maker = Node::qualified(names.intern(if has_rest { "list*" } else { "list" }), span);
    let body = list(forms, &[&[maker, head, function, place], &arguments[..]].concat());
    let parameters: Vec<_> =
        [place].into_iter().chain(parameters.iter().map(|form| forms.node(form))).collect();
    let mut nodes = vec![symbol(known::DEFINE_MACRO), forms.node(name), list(forms, &parameters)];
    nodes.extend(documentation.iter().map(|form| forms.node(form)).chain([body]));
    let datum = forms.add_list(&nodes);
    Ok(forms.add_one(Node::made(datum, span)))
}

#[cold]
pub(crate) fn too_deep(written: Written<'_>, form: Form) -> Fault {
    written
        .fault(form, "macro expansion nests deeper here than the limit of 256 levels")
        .kind(DiagnosticKind::Limit)
        .help("look for a macro that expands to a call of itself without end")
}
