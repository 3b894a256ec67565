//! The special operators, which become operations of the machine.

use clsl_base::known;

use super::compile::{Compiler, Meaning, Namespace};
use super::machine::{Lambda, Op};
use super::pattern::{self, Use};
use super::primitives::Primitive;
use super::standard;
use super::trouble::{Run, Trouble};
use super::value::{NIL, T, Value};

/// A special operator: its syntax, which starts with its name, its minimum and maximum number of
/// arguments, and the function that plans it.
pub(super) struct Special(&'static str, usize, usize, fn(&mut Compiler, &[Value]) -> Run<()>);

pub(super) const MANY: usize = usize::MAX;

const SPECIALS: &[Special] = &[
    Special("(quote object)", 1, 1, |c, a| c.just(Op::Constant(a[0]))),
    Special("(function name)", 1, 1, |c, a| c.function(a[0])?.map_or(Ok(()), |op| c.just(op))),
    Special("(if test then [else])", 2, 3, |c, a| c.branch(a)),
    Special("(or form...)", 0, MANY, |c, a| c.first_true(a)),
    Special("(progn form...)", 0, MANY, |c, a| c.body_then(a, &[])),
    Special("(locally form...)", 0, MANY, |c, a| c.body_then(a, &[])),
    Special("(the type form)", 2, 2, |c, a| c.body_then(&a[1..], &[])),
    Special("(declare declaration...)", 0, MANY, |c, a| c.declare(a)),
    Special("(let ((name value)...) form...)", 1, MANY, |c, a| c.bind_all(a, false)),
    Special("(let* ((name value)...) form...)", 1, MANY, |c, a| c.bind_all(a, true)),
    Special("(flet ((name lambda-list form...)...) form...)", 1, MANY, |c, a| c.flet(a, false)),
    Special("(labels ((name lambda-list form...)...) form...)", 1, MANY, |c, a| c.flet(a, true)),
    Special("(macrolet ((name lambda-list form...)...) form...)", 1, MANY, |c, a| c.macrolet(a)),
    Special("(symbol-macrolet ((name form)...) form...)", 1, MANY, |c, a| c.symbol_macrolet(a)),
    Special("(lambda lambda-list form...)", 1, MANY, |c, a| c.lambda(None, a[0], &a[1..])),
    Special("(block name form...)", 1, MANY, |c, a| c.block(a[0], &a[1..])),
    Special("(return-from name [value])", 1, 2, |c, a| c.leave(Namespace::Block, a[0], &a[1..])),
    Special("(return [value])", 0, 1, |c, a| c.leave(Namespace::Block, NIL, a)),
    Special("(tagbody tag-or-form...)", 0, MANY, |c, a| c.tagbody(a)),
    Special("(go tag)", 1, 1, |c, a| c.leave(Namespace::Tag, a[0], &[])),
    Special("(multiple-value-list form)", 1, 1, |c, a| c.body_then(a, &[Op::Collect])),
    Special("(%lambda name lambda-list form...)", 2, MANY, |c, a| {
        c.lambda(Some(a[0]), a[1], &a[2..])
    }),
    Special("(%expander name lambda-list form...)", 2, MANY, |c, a| c.expander(a)),
    Special("(%assign name value)", 2, 2, |c, a| c.assign(a[0], a[1])),
    Special("(%call function value...)", 1, MANY, |c, a| c.call(a, Op::Call(a.len() as u32 - 1))),
    Special("(%apply function list)", 2, 2, |c, a| c.call(a, Op::Apply)),
];

/// The operator's name in a text such as "(if test then)".
pub(super) fn operator(shape: &str) -> &str {
    shape[1..].split(' ').next().unwrap_or(shape)
}

pub(super) fn is_shape_of(shape: &str, name: &str) -> bool {
    shape.as_bytes().get(name.len() + 1) == Some(&b' ') && &shape[1..=name.len()] == name
}

pub(super) fn named(name: &str) -> Option<&'static Special> {
    SPECIALS.iter().find(|special| is_shape_of(special.0, name))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    SPECIALS.iter().map(|special| operator(special.0))
}

impl Special {
    pub fn plan(&self, compiler: &mut Compiler, form: Value, arguments: &[Value]) -> Run<()> {
        if !(self.1..=self.2).contains(&arguments.len()) {
            return Err(compiler.lisp.malformed(form, self.0));
        }
        self.3(compiler, arguments)
    }
}

impl Compiler<'_, '_> {
    fn just(&mut self, op: Op) -> Run<()> {
        self.emit(op);
        Ok(())
    }

    /// Plans `forms`, followed by the operations of `undo` in reverse order.
    fn body_then(&mut self, forms: &[Value], undo: &[Op]) -> Run<()> {
        self.body(forms);
        undo.iter().rev().for_each(|op| self.emit(*op));
        Ok(())
    }

    fn call(&mut self, forms: &[Value], op: Op) -> Run<()> {
        forms.iter().for_each(|form| self.form(*form));
        self.just(op)
    }

    fn branch(&mut self, forms: &[Value]) -> Run<()> {
        let (otherwise, end) = (self.label(), self.label());
        self.body_then(&forms[..1], &[Op::JumpUnless(otherwise)])?;
        self.body_then(&forms[1..2], &[Op::Jump(end)])?;
        self.mark(otherwise);
        self.body(&forms[2..]);
        self.mark(end);
        Ok(())
    }

    fn first_true(&mut self, forms: &[Value]) -> Run<()> {
        let (end, (last, others)) = (self.label(), forms.split_last().unwrap_or((&NIL, &[])));
        for form in others {
            self.form(*form);
            self.emit(Op::JumpWith(end));
        }
        self.form(*last);
        self.mark(end);
        Ok(())
    }

    fn declare(&mut self, declarations: &[Value]) -> Run<()> {
        for declaration in declarations {
            if self.lisp.name(self.lisp.split(*declaration)?.0) == "special" {
                let help = "define the variable with a top-level `defparameter`".to_owned();
                return Err(Trouble::new("macro code has no `special` declaration").help(help));
            }
        }
        self.just(Op::Constant(NIL))
    }

    fn new_slot(&mut self, namespace: Namespace, name: Value) {
        self.scope.slots += 1;
        self.define(namespace, name, Meaning::Slot(self.scope.slots));
    }

    /// Pops a value into a new variable, and returns the operation that ends the binding.
    fn bind(&mut self, name: Value) -> Run<Op> {
        pattern::check_variable(self.lisp.names, name)?;
        if standard::is_setting(self.lisp.name(name)) {
            self.check_setting(name)?;
        } else if let Some((name, _)) = self.global(name) {
            self.emit(Op::BindSpecial(name));
            return Ok(Op::UnbindSpecial);
        }
        self.emit(Op::Bind);
        self.new_slot(Namespace::Variable, name);
        Ok(Op::Unbind)
    }

    /// Emits a check that the value on the stack is the fixed value of the setting `name`.
    fn check_setting(&mut self, name: Value) -> Run<()> {
        let check = Primitive::named("%check-setting");
        let check = check.ok_or_else(|| standard::fixed_setting(self.lisp.name(name)))?;
        self.emit(Op::Constant(name));
        self.just(Op::Primitive(check, 2))
    }

    fn bind_all(&mut self, forms: &[Value], in_turn: bool) -> Run<()> {
        let (mut waiting, mut undo) = (Vec::new(), Vec::new());
        for binding in self.lisp.items(forms[0])? {
            let (name, value) = match self.lisp.dotted_items(binding)? {
                (items, name) if items.is_empty() => (name, NIL),
                (items, end) if items.len() <= 2 && end.is_nil() => {
                    (items[0], items.get(1).copied().unwrap_or(NIL))
                }
                _ => return Err(self.lisp.malformed(binding, "(name value)")),
            };
            self.form(value);
            if in_turn { undo.push(self.bind(name)?) } else { waiting.push(name) }
        }
        for name in waiting.into_iter().rev() {
            undo.push(self.bind(name)?);
        }
        self.body_then(&forms[1..], &undo)
    }

    fn assign(&mut self, name: Value, value: Value) -> Run<()> {
        pattern::check_variable(self.lisp.names, name)?;
        if standard::is_setting(self.lisp.name(name)) {
            self.form(value);
            return self.check_setting(name);
        }
        let op = match (self.lookup(Namespace::Variable, name), self.global(name)) {
            (Some(Meaning::Slot(slot)), _) => Op::SetLocal(self.scope.slots - slot),
            (None, Some((name, form))) => Op::SetSpecial(name, form),
            _ => return Err(self.unbound(name)),
        };
        self.body_then(&[value], &[op])
    }

    /// The name of each local function or macro, with `template` filled with its definition.
    fn definitions(&mut self, list: Value, template: &'static str) -> Run<Vec<(Value, Value)>> {
        let mut definitions = Vec::new();
        for definition in self.lisp.items(list)? {
            let (name, rest) = self.lisp.pair(definition).unwrap_or((NIL, NIL));
            if name.symbol().is_none() || !rest.is_cons() {
                return Err(self.lisp.malformed(definition, "(name lambda-list form...)"));
            }
            let lambda = self.lisp.template(template, &[definition])?;
            definitions.push((name, Value { origin: definition.origin, ..lambda }));
        }
        Ok(definitions)
    }

    fn flet(&mut self, forms: &[Value], recursive: bool) -> Run<()> {
        let functions = self.definitions(forms[0], "(%lambda ,@0)")?;
        for (_, lambda) in &functions {
            self.form(if recursive { NIL } else { *lambda });
        }
        for (name, _) in functions.iter().rev() {
            self.emit(Op::Bind);
            self.new_slot(Namespace::Function, *name);
        }
        for ((_, lambda), depth) in functions.iter().zip(0..).filter(|_| recursive) {
            self.body_then(&[*lambda], &[Op::Drop, Op::SetLocal(depth)])?;
        }
        self.body_then(&forms[1..], &vec![Op::Unbind; functions.len()])
    }

    fn macrolet(&mut self, forms: &[Value]) -> Run<()> {
        let mut expanders = Vec::new();
        for (name, lambda) in self.definitions(forms[0], "(%expander ,@0)")? {
            let around = self.surroundings()?;
            expanders.push((name, self.lisp.nested(|lisp| lisp.compile(lambda, Some(around)))?));
        }
        for (name, expander) in expanders {
            self.define(Namespace::Function, name, Meaning::Macro(expander));
        }
        self.body_then(&forms[1..], &[])
    }

    fn symbol_macrolet(&mut self, forms: &[Value]) -> Run<()> {
        for definition in self.lisp.items(forms[0])? {
            let [name, expansion] = self.lisp.items(definition)?[..] else {
                return Err(self.lisp.malformed(definition, "(name form)"));
            };
            pattern::check_variable(self.lisp.names, name)?;
            self.define(Namespace::Variable, name, Meaning::Macro(expansion));
        }
        self.body_then(&forms[1..], &[])
    }

    fn expander(&mut self, forms: &[Value]) -> Run<()> {
        let call = self.lisp.temporary();
        let bindings = self.lisp.destructure(forms[1], call, Use::Macro(forms[0]))?;
        let parts = [call, bindings, forms[0], self.lisp.list(&forms[2..])];
        let lambda = self.lisp.template("(lambda (,0) (let* ,1 (block ,2 ,@3)))", &parts)?;
        self.body_then(&[lambda], &[])
    }

    /// A function with a name is also a block of that name.
    fn lambda(&mut self, name: Option<Value>, list: Value, body: &[Value]) -> Run<()> {
        let mut body = self.lisp.list(body);
        body = match name {
            Some(name) => self.lisp.template("(block ,0 ,@1)", &[name, body])?,
            None => self.lisp.template("(progn ,@0)", &[body])?,
        };
        let name = name.and_then(Value::symbol).unwrap_or(known::LAMBDA);
        let (mut parameters, end) = self.lisp.dotted_items(list)?;
        let is_plain = |item: &Value| !item.is_cons() && !self.lisp.name(*item).starts_with('&');
        let arity = (end.is_nil() && parameters.iter().all(is_plain)).then_some(parameters.len());
        if arity.is_none() {
            parameters = vec![self.lisp.temporary()];
            let bindings =
                self.lisp.destructure(list, parameters[0], Use::Function(name.into()))?;
            body = self.lisp.template("(let* ,0 ,1)", &[bindings, body])?;
        }
        let (entry, after) = (self.label(), self.label());
        self.emit(Op::Jump(after));
        self.mark(entry);
        let mut undo = vec![Op::Return];
        for parameter in parameters.into_iter().rev() {
            // A return restores the lexical variables by itself.
            undo.extend(Some(self.bind(parameter)?).filter(|op| !matches!(op, Op::Unbind)));
        }
        self.body_then(&[body], &undo)?;
        self.mark(after);
        let lambda = self.lisp.state.code.lambdas.push(Lambda { name, entry, arity });
        self.just(Op::Closure(lambda))
    }

    fn enter(&mut self) -> u32 {
        self.emit(Op::Enter);
        self.scope.slots += 1;
        self.scope.slots
    }

    fn block(&mut self, name: Value, body: &[Value]) -> Run<()> {
        name.symbol().ok_or_else(|| self.lisp.not_a(name, "a symbol as a block's name"))?;
        let (slot, end) = (self.enter(), self.label());
        self.define(Namespace::Block, name, Meaning::Target(slot, end));
        self.body(body);
        self.mark(end);
        self.just(Op::Leave)
    }

    fn tagbody(&mut self, items: &[Value]) -> Run<()> {
        let (slot, mut labels) = (self.enter(), Vec::new());
        for item in items {
            let label = (!item.is_cons()).then(|| self.label());
            if let Some(label) = label {
                self.define(Namespace::Tag, *item, Meaning::Target(slot, label));
            }
            labels.push(label);
        }
        for (item, label) in items.iter().zip(labels) {
            // A `go` brings a value, as a `return` does, so falling through must bring one too.
            self.form(if label.is_some() { T } else { *item });
            label.into_iter().for_each(|label| self.mark(label));
            self.emit(Op::Drop);
        }
        self.body_then(&[], &[Op::Leave])
    }

    fn leave(&mut self, namespace: Namespace, name: Value, value: &[Value]) -> Run<()> {
        let Some(Meaning::Target(slot, label)) = self.lookup(namespace, name) else {
            let what = if namespace == Namespace::Block { "block" } else { "tag" };
            let name = self.lisp.brief(name);
            return Err(Trouble::new(format!("no {what} named `{name}` is around this form")));
        };
        self.body_then(value, &[Op::Unwind(self.scope.slots - slot, label)])
    }
}
