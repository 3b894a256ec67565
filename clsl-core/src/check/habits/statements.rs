//! Finds C-style statements where Lisp needs an enclosing form: declarations, `else` and `continue`.

use clsl_base::{Fault, Help, Span, Topic};

use super::{Level, Scene, covers};
use crate::syntax::{Datum, Form, List, Literal};

const DECLARERS: [&str; 7] = ["let", "let*", "var", "const", "def", "define", "defvar"];

/// A variable that is declared for the rest of a body, as in `(let d 1)` or `float d = 1`.
struct Declaration {
    span: Span,
    name: String,
    value: String,
}

impl Scene<'_> {
    /// The declaration that starts at the first of `items`. With `is_whole`, it must use all the items.
    fn declared_by(&self, items: List, is_whole: bool) -> Option<Declaration> {
        let (head, name) = (self.word_at(items, 0), self.word_at(items, 1));
        let equals = (2..5).find(|at| self.word_at(items, *at) == "=");
        let is_declarer = DECLARERS.contains(&head) && (is_whole || equals.is_some());
        let is_named = !matches!(name, "" | "nil") && !name.starts_with(':');
        if !is_named || !(is_declarer || equals == Some(2) && self.type_named(head).is_some()) {
            return None;
        }
        let rest = items.skip(equals.map_or(2, |at| at + 1));
        let run = if is_whole {
            rest
        } else {
            rest.take(self.run_around(items, equals?).end - equals? - 1)
        };
        let value = match run.exactly() {
            Some([one]) => {
                self.translated(run, false).map_or_else(|| self.text(one).to_owned(), |both| both.1)
            }
            None => self.translated(run, false)?.1,
        };
        let span = Span { start: self.span(items.get(0)?).start, end: self.span_of(run)?.end };
        Some(Declaration { span, name: name.split(':').next()?.to_owned(), value })
    }

    pub(super) fn declaration(&self, depth: usize) -> Option<Fault> {
        let (Level { form, items, at }, unbound) = (self.path[depth], self.unbound());
        let found = |position: usize| {
            let item = items.get(position)?;
            let declaration = match self.forms.list(item) {
                Some(inner) => {
                    Declaration { span: self.span(item), ..self.declared_by(inner, true)? }
                }
                None => self.declared_by(items.skip(position), false)?,
            };
            let is_cause = covers(declaration.span, self.fault.span())
                || unbound.as_ref() == Some(&declaration.name);
            is_cause.then_some(declaration)
        };
        let Declaration { span, name, value } = (1..=at?).rev().find_map(found)?;
        let opening = format!("(let (({name} {value}))");
        let help = Help::from(format!("write `{opening} ...)` around the forms that use `{name}`"));
        let message = "a variable is bound by a `let` that encloses the forms which use it";
        Some(
            Fault::new(span, message)
                .help(help.replacing(span, opening).inserting(self.span(form).end - 1, ")")),
        )
    }

    /// The bindings of a `let`, if `form` is one.
    fn bindings(&self, form: Form) -> Option<List> {
        let items = self
            .forms
            .list(form)
            .filter(|items| matches!(self.word_at(*items, 0), "let" | "let*"))?;
        self.forms.list(items.get(1)?)
    }

    /// The binding of `name` in `form`, if that is a `let`.
    fn binding_of(&self, form: Form, name: &str) -> Option<List> {
        let mut bindings =
            self.bindings(form)?.iter().filter_map(|binding| self.forms.list(binding));
        bindings.rfind(|binding| self.word_at(*binding, 0) == name)
    }

    /// `(let (d 1) ...)`, which lacks the parentheses of its one binding.
    pub(super) fn flat_binding(&self, depth: usize) -> Option<Fault> {
        let Level { form, items, at } = self.path[depth];
        let [name, _] = self.bindings(form)?.exactly()?;
        let is_cause = at == Some(1) || self.unbound().as_deref() == Some(self.word(name));
        let list = items.get(1).filter(|_| is_cause && !self.word(name).is_empty())?;
        let help = Help::rewrite(self.span(list), &format!("({})", self.text(list)));
        Some(
            Fault::new(
                self.span(list),
                "a `let` takes a list of bindings, and each binding is a list too",
            )
            .help(help),
        )
    }

    /// `(let ((d :float 1)) ...)`, or with a colon after the name.
    pub(super) fn typed_binding(&self, depth: usize) -> Option<Fault> {
        let (unbound, bindings) = (self.unbound(), self.bindings(self.path[depth].form)?);
        bindings.iter().find_map(|binding| {
            let items = self
                .forms
                .list(binding)
                .filter(|items| items.len() == 3 + usize::from(self.word_at(*items, 2) == "="))?;
            let (name, span) = (self.word_at(items, 0).trim_end_matches(':'), self.span(binding));
            let ty = self
                .type_named(self.word_at(items, 1))
                .filter(|_| covers(span, self.fault.span()) || unbound.as_deref() == Some(name))?;
            let value = self.text(items.split_last()?.1);
            let help = Help::from(format!(
                "write `({name} {value})`, or `({name} (the {ty} {value}))` to state the type"
            ));
            Some(
                Fault::new(span, "a variable gets its type from its value")
                    .help(help.replacing(span, format!("({name} (the {ty} {value}))"))),
            )
        })
    }

    /// A `let` that ends before the use of its variable, or that has the use in a later binding.
    pub(super) fn ended_let(&self) -> Option<Fault> {
        let name = self.unbound()?;
        let is_sibling = |level: &&Level| {
            let binding =
                self.binding_of(level.form, &name).and_then(|binding| self.span_of(binding));
            level.at == Some(1)
                && binding.is_some_and(|binding| binding.end < self.fault.span().start)
        };
        if let Some(level) = self.path.iter().rfind(is_sibling) {
            let help = Help::from("write `let*`, in which each binding sees those before it");
            return Some(
                self.fault.clone().help(help.replacing(self.span(level.items.get(0)?), "let*")),
            );
        }
        let (outer, binder) = self.path.iter().rev().find_map(|level| {
            let mut before = level.items.take(level.at?).iter();
            Some((level.form, before.rfind(|form| self.binding_of(*form, &name).is_some())?))
        })?;
        let (items, end) = (self.forms.list(binder)?, self.span(binder).end);
        let help = format!(
            "move the last `)` of the `{}` to after the forms that use its variables",
            self.word_at(items, 0)
        );
        let help = Help::from(help)
            .replacing(Span { start: end - 1, end }, "")
            .inserting(self.span(outer).end - 1, ")");
        let message =
            format!("this `{}` has no body, so its variables end with it", self.word_at(items, 0));
        Some(match items.len() {
            2 => Fault::new(self.span(binder), message).help(help),
            _ => self
                .fault
                .clone()
                .help(help)
                .note(Span { start: end - 1, end }, format!("`{name}` ends here")),
        })
    }

    /// A variable that starts as an integer literal, and is then given floats.
    pub(super) fn integer_accumulator(&self) -> Option<Fault> {
        let mut levels = self
            .path
            .iter()
            .rev()
            .take(2)
            .filter(|_| self.fault.topic() == Topic::IntegerMeetsFloat);
        let start_of = |name: &str| {
            let value = self
                .path
                .iter()
                .rev()
                .find_map(|level| self.binding_of(level.form, name))?
                .get(1)?;
            let Datum::Number(Literal::Integer(number)) = self.forms.datum(value) else {
                return None;
            };
            let message =
                format!("`{name}` starts as the integer {number}, so it cannot hold a float");
            Some(
                Fault::new(self.span(value), message)
                    .help(Help::rewrite(self.span(value), &format!("{number}.0"))),
            )
        };
        let assigned = levels.clone().find(|level| {
            matches!(self.word_at(level.items, 0), "setf" | "setq" | "incf" | "decf")
        });
        if let Some(fault) = assigned.and_then(|level| start_of(self.word_at(level.items, 1))) {
            return Some(fault.note(self.fault.span(), "it is given a float here"));
        }
        // Once that error has been reported, the variable's other uses have the same cause.
        let is_reported =
            |fault: &Fault| self.earlier.iter().any(|earlier| earlier.span() == fault.span());
        levels.next()?.items.iter().filter_map(|item| start_of(self.word(item))).find(is_reported)
    }

    /// `else` or `then` among the arguments of an `if`.
    pub(super) fn else_word(&self, depth: usize) -> Option<Fault> {
        let Level { items, at, .. } = self.path[depth];
        let is_word = |at: &usize| matches!(self.word_at(items, *at), "else" | "then");
        let position = (2..items.len())
            .find(is_word)
            .filter(|_| self.word_at(items, 0) == "if" && at.is_none_or(|at| is_word(&at)))?;
        let word = self.word_at(items, position);
        let help = format!(
            "remove `{word}`: the branches follow the test, and each is one form or a `progn`"
        );
        Some(
            Fault::new(self.span(items.get(position)?), format!("`if` has no `{word}`"))
                .help(self.removing(&help, items, position)?),
        )
    }

    /// `for` with three parts, `(continue)` under a test in a loop's body, and the operators that assign, as in `(*= place value)`.
    pub(super) fn foreign_statement(&self) -> Option<Fault> {
        let (call, outer) = self.path.split_last().filter(|(call, _)| call.at == Some(0))?;
        let help = match (self.word_at(call.items, 0), outer) {
            (sign @ ("+=" | "-=" | "++" | "--"), _) => {
                let (function, operands) =
                    (if sign.starts_with('+') { "incf" } else { "decf" }, call.items.skip(1));
                Help::rewrite(
                    self.span(call.form),
                    &format!("({function} {})", self.sources.written(self.span_of(operands)?)),
                )
            }
            ("*=", _) => {
                let [place, value] = call.items.skip(1).exactly()?.map(|form| self.text(form));
                Help::rewrite(self.span(call.form), &format!("(setf {place} (* {place} {value}))"))
            }
            ("for", _) => {
                let [start, test, _] = self
                    .forms
                    .list(call.items.get(1)?)?
                    .exactly()?
                    .map(|form| self.forms.list(form));
                let ([counter, first], [sign, _, count]) = (
                    start?.exactly()?.map(|form| self.text(form)),
                    test?.exactly()?.map(|form| self.text(form)),
                );
                let opening = match (first, sign) {
                    ("0", "<") => format!("dotimes ({counter} {count})"),
                    (_, "<" | "<=") => format!(
                        "loop for {counter} from {first} {} {count} do",
                        if sign == "<" { "below" } else { "to" }
                    ),
                    _ => return None,
                };
                let help = Help::from(format!("write `({opening} ...)`, which counts by 1"));
                help.replacing(self.span_of(call.items.take(2))?, opening)
            }
            ("continue", [.., around, test]) if test.items.len() == 3 && test.at == Some(2) => {
                let is_in_loop =
                    matches!(self.word_at(around.items, 0), "dotimes" | "do" | "do*" | "loop");
                let opposite = match self.word_at(test.items, 0) {
                    "when" | "if" if is_in_loop => "unless",
                    "unless" if is_in_loop => "when",
                    _ => return None,
                };
                let opening = format!("({opposite} {}", self.text(test.items.get(1)?));
                let help = Help::from(format!(
                    "write `{opening} ...)` around the rest of the loop's body"
                ));
                help.replacing(self.span(test.form), opening)
                    .inserting(self.span(around.form).end - 1, ")")
            }
            _ => return None,
        };
        Some(self.fault.clone().help(help))
    }
}
