//! The standard macros, which are rewritten into simpler forms.

use super::compile::Compiler;
use super::pattern::Use;
use super::special::{MANY, is_shape_of, operator};
use super::trouble::{Run, Trouble};
use super::value::{NIL, T, Value};
use super::{Lisp, iteration};

/// A standard macro: its syntax, which starts with its name, its minimum and maximum number of
/// arguments, and its rewrite.
pub(super) struct Derived(&'static str, usize, usize, Rewrite);

enum Rewrite {
    /// A template whose parts are the required arguments, a list of the remaining ones, and a temporary.
    Template(&'static str),
    Code(fn(&mut Compiler, &[Value]) -> Run<Value>),
}
use Rewrite::{Code, Template};

#[rustfmt::skip]
const DERIVED: &[Derived] = &[
    Derived("(quasiquote form)", 1, 1, Code(|c, a| c.lisp.backquote(a[0], 1))),
    Derived("(%backquote form depth)", 2, 2, Code(|c, a| c.lisp.backquote(a[0], c.lisp.index(a[1])?))),
    Derived("(unquote form)", 0, MANY, Code(|_, _| Err(stray_comma()))),
    Derived("(unquote-splicing form)", 0, MANY, Code(|_, _| Err(stray_comma()))),
    Derived("(funcall function argument...)", 1, MANY, Template("(%call ,0 ,@1)")),
    Derived("(when test form...)", 1, MANY, Template("(if ,0 (progn ,@1))")),
    Derived("(unless test form...)", 1, MANY, Template("(if ,0 nil (progn ,@1))")),
    Derived("(and form...)", 0, MANY, Code(|c, a| c.lisp.and(a))),
    Derived("(cond (test form...)...)", 0, MANY, Code(|c, a| c.lisp.cond(a, NIL))),
    Derived("(case key (keys form...)...)", 1, MANY, Code(|c, a| c.lisp.case(a, false, false))),
    Derived("(ecase key (keys form...)...)", 1, MANY, Code(|c, a| c.lisp.case(a, false, true))),
    Derived("(typecase key (type form...)...)", 1, MANY, Code(|c, a| c.lisp.case(a, true, false))),
    Derived("(etypecase key (type form...)...)", 1, MANY, Code(|c, a| c.lisp.case(a, true, true))),
    Derived("(prog1 first form...)", 1, MANY, Template("(let ((,2 ,0)) ,@1 ,2)")),
    Derived("(prog2 first second form...)", 2, MANY, Template("(progn ,0 (prog1 ,1 ,@2))")),
    Derived("(prog bindings tag-or-form...)", 1, MANY, Template("(block nil (let ,0 (tagbody ,@1)))")),
    Derived("(prog* bindings tag-or-form...)", 1, MANY, Template("(block nil (let* ,0 (tagbody ,@1)))")),
    Derived("(dolist (name list [result]) form...)", 1, MANY, Code(|c, a| c.lisp.walk(a, DOLIST))),
    Derived("(dotimes (name count [result]) form...)", 1, MANY, Code(|c, a| c.lisp.walk(a, DOTIMES))),
    Derived("(do ((name first next)...) (test result...) form...)", 2, MANY,
        Code(|c, a| c.lisp.repeat(a, "let", "psetq"))),
    Derived("(do* ((name first next)...) (test result...) form...)", 2, MANY,
        Code(|c, a| c.lisp.repeat(a, "let*", "setq"))),
    Derived("(loop clause...)", 0, MANY, Code(|c, a| iteration::expand(c.lisp, a))),
    Derived("(loop-finish )", 0, 0, Template("(go %loop-end)")),
    Derived("(destructuring-bind lambda-list list form...)", 2, MANY, Code(|c, a| c.lisp.take_apart(a))),
    Derived("(multiple-value-bind (name...) values form...)", 2, MANY,
        Template("(destructuring-bind (&optional ,@0 &rest ,3) (multiple-value-list ,1) ,@2)")),
    Derived("(multiple-value-setq (name...) values)", 2, 2, Code(|c, a| {
        c.lisp.template(if a[0].is_nil() { "(values ,1)" } else { "(values (setf (values ,@0) ,1))" }, a)
    })),
    Derived("(multiple-value-prog1 first form...)", 1, MANY,
        Template("(values-list (prog1 (multiple-value-list ,0) ,@1))")),
    Derived("(multiple-value-call function form...)", 1, MANY, Code(|c, a| c.lisp.call_with_values(a))),
    Derived("(nth-value index form)", 2, 2, Template("(nth ,0 (multiple-value-list ,1))")),
    Derived("(setf place value...)", 0, MANY, Code(|c, a| c.set(a))),
    Derived("(setq name value...)", 0, MANY, Code(|c, a| c.set(a))),
    Derived("(psetf place value...)", 0, MANY, Code(|c, a| c.set_together(a))),
    Derived("(psetq name value...)", 0, MANY, Code(|c, a| c.set_together(a))),
    Derived("(incf place [delta])", 1, 2, Code(|c, a| c.step(a, "(+ ,0 ,1)"))),
    Derived("(decf place [delta])", 1, 2, Code(|c, a| c.step(a, "(- ,0 ,1)"))),
    Derived("(push item place)", 2, 2, Code(|c, a| c.push(a, "(cons ,1 ,0)"))),
    Derived("(pushnew item place option...)", 2, MANY, Code(|c, a| c.push(a, "(adjoin ,1 ,0 ,@2)"))),
    Derived("(pop place)", 1, 1, Code(|c, a| c.pop(a[0]))),
    Derived("(remf place key)", 2, 2, Code(|c, a| c.remove_property(a[0], a[1]))),
    Derived("(rotatef place...)", 0, MANY, Code(|c, a| c.shift(a, None))),
    Derived("(shiftf place... value)", 2, MANY, Code(|c, a| c.shift(&a[..a.len() - 1], a.last()))),
    Derived("(assert test [(place...) control argument...])", 1, MANY, Code(|c, a| c.lisp.assert(a))),
    Derived("(check-type place type [description])", 2, 3, Template(
        "(unless (typep ,0 ',1)
           (error \"`~s` is `~s`, which is not ~a\" ',0 ,0
                  (or ,@2 (format nil \"of the type `~s`\" ',1))))")),
];

/// Two macros of the library alexandria. A user's own definition of either name comes first.
#[rustfmt::skip]
const BORROWED: &[Derived] = &[
    Derived("(with-gensyms (name...) form...)", 1, MANY, Code(|c, a| c.lisp.with_gensyms(a))),
    Derived("(once-only (name...) form...)", 1, MANY, Code(|c, a| c.lisp.once_only(a))),
];

/// The template of `dolist`. Its parts, like those of `dotimes`, are the variable, the list or the count, the
/// results, the body and two temporaries.
const DOLIST: &str = "(block nil (let ((,4 ,1))
    (tagbody ,5 (if ,4 (progn (let ((,0 (pop ,4))) (tagbody ,@3)) (go ,5))))
    (let ((,0 nil)) ,@2)))";
const DOTIMES: &str = "(block nil (let ((,4 ,1) (,0 0))
    (tagbody ,5 (if (< ,0 ,4) (progn (tagbody ,@3) (%assign ,0 (1+ ,0)) (go ,5))))
    ,@2))";

fn stray_comma() -> Trouble {
    Trouble::new("this comma is not inside a backquote")
}

pub(super) fn named(name: &str) -> Option<&'static Derived> {
    DERIVED.iter().find(|derived| is_shape_of(derived.0, name))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    DERIVED.iter().chain(BORROWED).map(|derived| operator(derived.0))
}

pub(super) fn borrowed(name: &str) -> Option<&'static Derived> {
    BORROWED.iter().find(|derived| is_shape_of(derived.0, name))
}

impl Derived {
    pub fn expand(&self, compiler: &mut Compiler, form: Value, arguments: &[Value]) -> Run<Value> {
        if !(self.1..=self.2).contains(&arguments.len()) {
            return Err(compiler.lisp.malformed(form, self.0));
        }
        match self.3 {
            Code(rewrite) => rewrite(compiler, arguments),
            Template(text) => {
                let (lisp, (first, rest)) = (&mut *compiler.lisp, arguments.split_at(self.1));
                let parts = [first, &[lisp.list(rest), lisp.temporary()]].concat();
                lisp.template(text, &parts)
            }
        }
    }
}

impl Lisp<'_> {
    /// The two parts of each `(name other)` in a list. A name alone is both.
    fn named_pairs(&mut self, list: Value, usage: &str) -> Run<Vec<(Value, Value)>> {
        let mut pairs = Vec::new();
        for item in self.items(list)? {
            let parts = if item.symbol().is_some() { vec![item; 2] } else { self.items(item)? };
            match parts[..] {
                [name, other] if name.symbol().is_some() => pairs.push((name, other)),
                _ => return Err(self.malformed(item, usage)),
            }
        }
        Ok(pairs)
    }

    fn with_gensyms(&mut self, forms: &[Value]) -> Run<Value> {
        let mut bindings = Vec::new();
        for (name, prefix) in self.named_pairs(forms[0], "(name prefix)")? {
            bindings.push(self.template("(,0 (gensym (string ',1)))", &[name, prefix])?);
        }
        let parts = [self.list(&bindings), self.list(&forms[1..])];
        self.template("(let ,0 ,@1)", &parts)
    }

    /// Binds each name to a new symbol, and wraps the body's result in a `let` of those.
    fn once_only(&mut self, forms: &[Value]) -> Run<Value> {
        let (mut symbols, mut values, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (name, form) in self.named_pairs(forms[0], "(name form)")? {
            let parts = [name, form, self.temporary()];
            symbols.push(self.template("(,2 (gensym (string ',0)))", &parts)?);
            values.push(self.template("(list ,2 ,1)", &parts)?);
            names.push(self.template("(,0 ,2)", &parts)?);
        }
        let parts =
            [self.list(&symbols), self.list(&values), self.list(&names), self.list(&forms[1..])];
        self.template("(let ,0 (list 'let (list ,@1) (let ,2 ,@3)))", &parts)
    }

    fn and(&mut self, forms: &[Value]) -> Run<Value> {
        let (last, tests) = forms.split_last().unwrap_or((&T, &[]));
        tests.iter().try_rfold(*last, |rest, test| self.template("(if ,0 ,1)", &[*test, rest]))
    }

    fn clause(&self, clause: Value) -> Run<(Value, Value)> {
        self.pair(clause).ok_or_else(|| self.malformed(clause, "(test form...)"))
    }

    fn cond(&mut self, clauses: &[Value], otherwise: Value) -> Run<Value> {
        clauses.iter().try_rfold(otherwise, |rest, clause| {
            let (test, body) = self.clause(*clause)?;
            let text = if body.is_nil() { "(or ,0 ,2)" } else { "(if ,0 (progn ,@1) ,2)" };
            self.template(text, &[test, body, rest])
        })
    }

    fn case(&mut self, forms: &[Value], by_type: bool, is_exhaustive: bool) -> Run<Value> {
        let (key, mut clauses, mut all) = (self.temporary(), Vec::new(), Vec::new());
        for (index, clause) in forms.iter().enumerate().skip(1) {
            let (keys, body) = self.clause(*clause)?;
            let is_list = !by_type && (keys.is_cons() || keys.is_nil());
            all.extend(if is_list { self.items(keys)? } else { vec![keys] });
            let text = match self.name(keys) {
                "t" | "otherwise" if !is_exhaustive && index + 1 == forms.len() => {
                    "(t (progn ,@2))"
                }
                word @ ("t" | "otherwise") if !is_exhaustive && !by_type => {
                    let message =
                        format!("`{word}` takes every key, so its clause must be the last");
                    let help = format!("move it to the end, or write `({word})` for the symbol");
                    return Err(Trouble::new(message).help(help).at(keys));
                }
                _ if by_type => "((typep ,0 ',1) (progn ,@2))",
                _ if is_list => "((%member ,0 ',1) (progn ,@2))",
                _ => "((eql ,0 ',1) (progn ,@2))",
            };
            clauses.push(self.template(text, &[key, keys, body])?);
        }
        let parts = [key, self.list(&all)];
        let missed = "(error \"`~s` is not one of ~{`~s`~^, ~}\" ,0 ',1)";
        let otherwise = if is_exhaustive { self.template(missed, &parts)? } else { NIL };
        let body = self.cond(&clauses, otherwise)?;
        self.template("(let ((,0 ,1)) ,2)", &[key, forms[0], body])
    }

    fn walk(&mut self, forms: &[Value], template: &'static str) -> Run<Value> {
        let (head, _) = self.dotted_items(forms[0])?;
        if !(2..=3).contains(&head.len()) {
            return Err(self.malformed(forms[0], "(name form [result])"));
        }
        let (results, body) = (self.list(&head[2..]), self.list(&forms[1..]));
        let parts = [head[0], head[1], results, body, self.temporary(), self.temporary()];
        self.template(template, &parts)
    }

    fn repeat(&mut self, forms: &[Value], binder: &str, setter: &str) -> Run<Value> {
        let (mut bindings, mut steps) = (Vec::new(), Vec::new());
        for binding in self.items(forms[0])? {
            if let [name, first, next] = self.dotted_items(binding)?.0[..] {
                bindings.push(self.list(&[name, first]));
                steps.extend([name, next]);
            } else {
                bindings.push(binding);
            }
        }
        let (test, results) = self.clause(forms[1])?;
        let (binder, setter) = (self.names.intern(binder).into(), self.names.intern(setter).into());
        let (bindings, steps) = (self.list(&bindings), self.list(&steps));
        let (body, top) = (self.list(&forms[2..]), self.temporary());
        self.template(
            "(block nil (,0 ,1 (tagbody ,7 (unless ,2 (tagbody ,@4) (,5 ,@6) (go ,7))) ,@3))",
            &[binder, bindings, test, results, body, setter, steps, top],
        )
    }

    fn take_apart(&mut self, forms: &[Value]) -> Run<Value> {
        let source = self.temporary();
        let bindings = self.destructure(forms[0], source, Use::Data)?;
        let parts = [source, forms[1], bindings, self.list(&forms[2..])];
        self.template("(let* ((,0 ,1) ,@2) ,@3)", &parts)
    }

    fn call_with_values(&mut self, forms: &[Value]) -> Run<Value> {
        let lists =
            forms[1..].iter().map(|form| self.template("(multiple-value-list ,0)", &[*form]));
        let lists = lists.collect::<Run<Vec<_>>>()?;
        let parts = [forms[0], self.list(&lists)];
        self.template("(%apply ,0 (append ,@1))", &parts)
    }

    fn assert(&mut self, forms: &[Value]) -> Run<Value> {
        let parts = [forms[0], self.list(forms.get(2..).unwrap_or_default())];
        match parts[1].is_nil() {
            true => self.template("(unless ,0 (error \"the assertion `~s` fails\" ',0))", &parts),
            false => self.template("(unless ,0 (error ,@1))", &parts),
        }
    }
}
