//! Compiles macro code for the machine. It uses a work list instead of recursion.

use clsl_base::{Arena, Id, Span, Symbol, known, words};

use super::global::Definition;
use super::machine::{LINKS_PER_STEP, Label, Op};
use super::trouble::{Run, Trouble};
use super::value::{Kind, NIL, Origin, Value};
use super::{Lisp, derived, special, standard};
use crate::syntax::Form;

/// The steps that compiling a form costs, in addition to its allocations.
const STEPS_PER_FORM: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Namespace {
    Variable,
    Function,
    Block,
    Tag,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// A lexical variable, numbered from 1 in the order of binding.
    Slot(u32),
    /// A block or a tag: the slot that holds the number of its exit, and the label to jump to.
    Target(u32, Label),
    /// A symbol macro's expansion, or a local macro's expander.
    Macro(Value),
}

#[derive(Clone, Copy)]
struct Binding {
    outer: Option<Id<Binding>>,
    namespace: Namespace,
    name: Kind,
    meaning: Meaning,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    last: Option<Id<Binding>>,
    /// How many lexical variables the machine has here.
    pub slots: u32,
}

enum Task {
    Form(Value, Scope, Span),
    Emit(Op, Span),
    Mark(Label),
}

pub(super) struct Compiler<'a, 'b> {
    pub lisp: &'a mut Lisp<'b>,
    /// The scope and the span of the forms being planned.
    pub scope: Scope,
    span: Span,
    bindings: Arena<Binding>,
    /// The tasks that the current form has been broken into, in order.
    plan: Vec<Task>,
}

/// The bindings around a local macro, and which of them are in scope.
pub(super) struct Surroundings(Arena<Binding>, Scope);

impl Lisp<'_> {
    /// The function that a lambda form stands for.
    pub(super) fn compile(&mut self, lambda: Value, around: Option<Surroundings>) -> Run<Value> {
        let Surroundings(bindings, scope) =
            around.unwrap_or_else(|| Surroundings(Arena::default(), Scope::default()));
        let span = Span::default();
        let mut compiler = Compiler { lisp: self, scope, span, bindings, plan: Vec::new() };
        let (mut work, mut ops, mut marks) =
            (vec![Task::Form(lambda, scope, span)], vec![], vec![]);
        while let Some(task) = work.pop() {
            match task {
                Task::Emit(op, span) => ops.push((op, span)),
                Task::Mark(label) => marks.push((label, ops.len())),
                Task::Form(form, scope, span) => {
                    let span = form.origin.span(compiler.lisp.forms).unwrap_or(span);
                    (compiler.scope, compiler.span) = (scope, span);
                    let planned = compiler.plan_form(form);
                    planned
                        .map_err(|trouble| trouble.while_compiling(compiler.lisp.forms, span))?;
                    work.extend(compiler.plan.drain(..).rev());
                }
            }
        }
        let Some((Op::Closure(lambda), _)) = ops.pop() else {
            return Err(self.not_a(lambda, "a lambda form"));
        };
        let code = &mut self.state.code;
        for (label, position) in marks {
            code.labels[label] = code.ops.len() + position;
        }
        code.ops.append(&mut ops);
        Ok(Value::new(Kind::Closure(self.state.heap.closures.push((lambda, NIL)))))
    }
}

impl Compiler<'_, '_> {
    pub fn emit(&mut self, op: Op) {
        self.lisp.state.heap.steps += 2;
        self.plan.push(Task::Emit(op, self.span));
    }

    pub fn form(&mut self, form: Value) {
        self.plan.push(Task::Form(form, self.scope, self.span));
    }

    pub fn label(&mut self) -> Label {
        self.lisp.state.code.labels.push(0)
    }

    pub fn mark(&mut self, label: Label) {
        self.plan.push(Task::Mark(label));
    }

    pub fn body(&mut self, forms: &[Value]) {
        let (last, others) = forms.split_last().unwrap_or((&NIL, &[]));
        for form in others {
            self.form(*form);
            self.emit(Op::Drop);
        }
        self.form(*last);
    }

    pub fn define(&mut self, namespace: Namespace, name: Value, meaning: Meaning) {
        let binding = Binding { outer: self.scope.last, namespace, name: name.kind, meaning };
        self.scope.last = Some(self.bindings.push(binding));
    }

    fn in_scope(&self) -> impl Iterator<Item = Binding> {
        let binding = |id: Option<Id<Binding>>| id.map(|id| self.bindings[id]);
        std::iter::successors(binding(self.scope.last), move |inner| binding(inner.outer))
    }

    pub fn lookup(&mut self, namespace: Namespace, name: Value) -> Option<Meaning> {
        let (mut next, mut links, mut found) = (self.scope.last, 0, None);
        while let (Some(id), None) = (next, found) {
            let binding = &self.bindings[id];
            if binding.name == name.kind && binding.namespace == namespace {
                found = Some(binding.meaning);
            }
            (next, links) = (binding.outer, links + 1);
        }
        self.lisp.state.heap.steps += links / LINKS_PER_STEP as i64 / 2;
        found
    }

    fn names_in(&self, namespace: Namespace) -> Vec<&str> {
        let bindings = self.in_scope().filter(|binding| binding.namespace == namespace);
        bindings.map(|binding| self.lisp.name(Value::new(binding.name))).collect()
    }

    /// What a local macro's own code can see: the macros around it, and no variables.
    pub fn surroundings(&mut self) -> Run<Surroundings> {
        let mut macros: Vec<Binding> = self.in_scope().collect();
        self.lisp.spend(macros.len())?;
        macros.retain(|binding| matches!(binding.meaning, Meaning::Macro(_)));
        let (mut bindings, mut last) = (Arena::default(), None);
        for binding in macros.into_iter().rev() {
            last = Some(bindings.push(Binding { outer: last, ..binding }));
        }
        Ok(Surroundings(bindings, Scope { last, slots: 0 }))
    }

    /// The name and the value form of the user's global variable `name`. The interpreter's own code
    /// does not see those.
    pub fn global(&self, name: Value) -> Option<(Symbol, Form)> {
        let symbol = name.symbol().filter(|_| self.lisp.sees(super::GlobalKind::Variable, name))?;
        let is_ours = name.origin == Origin::None && !self.lisp.name(name).starts_with(['*', '+']);
        Some((symbol, self.lisp.globals.variable(symbol).filter(|_| !is_ours)?))
    }

    /// The expansion of a symbol macro, or of a call of a local macro or a shader macro.
    pub fn expand_once(&mut self, form: Value) -> Run<Option<Value>> {
        let Some((head, _)) = self.lisp.pair(form) else {
            let meaning = self.lookup(Namespace::Variable, form);
            return Ok(if let Some(Meaning::Macro(form)) = meaning { Some(form) } else { None });
        };
        let shader_macro = head.symbol().and_then(|name| self.lisp.globals.macro_of(name));
        let expander = match (self.lookup(Namespace::Function, head), shader_macro) {
            (Some(Meaning::Macro(expander)), _) => expander,
            (None, Some(definition)) if self.lisp.definition(head).is_none() => {
                self.lisp.nested(|lisp| lisp.expander(definition))?
            }
            _ => return Ok(None),
        };
        self.lisp.run(expander, &[form]).map(Some)
    }

    /// Whether the user has defined a function or a macro of this name.
    fn is_users(&mut self, name: Value) -> bool {
        let globals = &self.lisp.globals;
        let is_global =
            |symbol| globals.macro_of(symbol).is_some() || globals.function(symbol).is_some();
        name.symbol().is_some_and(is_global) || self.lookup(Namespace::Function, name).is_some()
    }

    fn plan_form(&mut self, form: Value) -> Run<()> {
        self.lisp.spend(STEPS_PER_FORM)?;
        let Some((head, rest)) = self.lisp.pair(form) else { return self.atom(form) };
        let arguments = self.lisp.items(rest)?;
        let name = self.lisp.name(head);
        if let Some(special) = special::named(name) {
            return special.plan(self, form, &arguments);
        }
        let (standard, borrowed) = (derived::named(name), derived::borrowed(name));
        let expansion = match standard.or(borrowed.filter(|_| !self.is_users(head))) {
            Some(derived) => Some(derived.expand(self, form, &arguments)?),
            None => self.expand_once(form)?,
        };
        if let Some(expansion) = expansion {
            self.form(expansion);
            return Ok(());
        }
        let function = self.function(head)?;
        let count = arguments.len() as u32;
        let call = match function {
            Some(Op::Constant(Value { kind: Kind::Primitive(primitive), .. })) => {
                Op::Primitive(primitive, count)
            }
            _ => {
                function.into_iter().for_each(|op| self.emit(op));
                Op::Call(count)
            }
        };
        arguments.iter().for_each(|argument| self.form(*argument));
        self.emit(call);
        Ok(())
    }

    /// The operation that pushes the function `name`. For a lambda form, this plans the form and returns `None`.
    pub fn function(&mut self, name: Value) -> Run<Option<Op>> {
        if self.lisp.pair(name).is_some_and(|(head, _)| head.symbol() == Some(known::LAMBDA)) {
            self.form(name);
            return Ok(None);
        }
        if name.symbol().is_none() {
            let message = format!("`{}` is not the name of a function", self.lisp.brief(name));
            return Err(Trouble::new(message)
                .help("quote a list that is data".to_owned())
                .at(name));
        }
        if let Some(Meaning::Slot(slot)) = self.lookup(Namespace::Function, name) {
            return Ok(Some(Op::Local(self.scope.slots - slot)));
        }
        match self.lisp.definition(name) {
            Some(Definition::Ready(function)) => Ok(Some(Op::Constant(function))),
            Some(_) => Ok(Some(Op::Function(name))),
            None => Err(self.lisp.undefined(name, &self.names_in(Namespace::Function))),
        }
    }

    fn atom(&mut self, form: Value) -> Run<()> {
        if form.symbol().is_none() || is_constant(self.lisp.name(form)) {
            self.emit(Op::Constant(form));
            return Ok(());
        }
        match (self.lookup(Namespace::Variable, form), self.global(form)) {
            (Some(Meaning::Slot(slot)), _) => self.emit(Op::Local(self.scope.slots - slot)),
            (Some(Meaning::Macro(expansion)), _) => self.form(expansion),
            (_, Some((name, value))) => self.emit(Op::Special(name, value)),
            _ => {
                let text = standard::value_of(self.lisp.name(form));
                let text = text.ok_or_else(|| self.unbound(form))?;
                let value = self.lisp.template(text, &[])?;
                self.form(value);
            }
        }
        Ok(())
    }

    pub fn unbound(&self, name: Value) -> Trouble {
        let text = self.lisp.name(name);
        let help = (self.lisp.elsewhere(super::GlobalKind::Variable, name))
            .or_else(|| words::suggest(text, self.names_in(Namespace::Variable)))
            .unwrap_or_else(|| format!("if it is shader code, quote it: `'{text}`"));
        Trouble::new(format!("macro code has no variable `{text}`")).help(help).at(name)
    }
}

/// Whether the symbol of this name evaluates to itself.
pub(super) fn is_constant(name: &str) -> bool {
    matches!(name, "nil" | "t") || name.starts_with(':')
}
