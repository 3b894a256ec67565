//! The `loop` macro.

mod clauses;
mod drivers;

use clauses::Accumulator;
use clsl_base::{Each, FastMap, words};

use super::Lisp;
use super::trouble::{Run, Trouble};
use super::value::{Kind, NIL, T, Value};

struct Loop<'a, 'b> {
    lisp: &'a mut Lisp<'b>,
    rest: &'a [Value],
    name: Value,
    bindings: Vec<Value>,
    /// The variable that is true during the first pass.
    is_first: Value,
    /// The variable that `it` stands for.
    tested: Value,
    /// The user's variables that have been bound.
    declared: FastMap<Kind, ()>,
    /// The accumulators by their names. That of the loop's own value is under `nil`.
    accumulators: FastMap<Kind, Accumulator>,
    result: Value,
}

pub(super) fn expand(lisp: &mut Lisp, clauses: &[Value]) -> Run<Value> {
    let (top, is_first, tested) = (lisp.temporary(), lisp.temporary(), lisp.temporary());
    if clauses.iter().all(|clause| clause.is_cons()) {
        let body = lisp.list(clauses);
        return lisp.template("(block nil (tagbody ,0 ,@1 (go ,0)))", &[top, body]);
    }
    let bindings = vec![lisp.list(&[is_first, T]), tested];
    let whole = Loop {
        lisp,
        rest: clauses,
        name: NIL,
        bindings,
        is_first,
        tested,
        declared: FastMap::default(),
        accumulators: FastMap::default(),
        result: NIL,
    };
    whole.all(top)
}

impl Loop<'_, '_> {
    /// The next word, without any colon, since the words of `loop` may also be written as keywords.
    fn peek(&self) -> &str {
        self.rest.first().map_or("", |word| self.lisp.name(*word).trim_start_matches(':'))
    }

    fn take(&mut self, words: &[&str]) -> bool {
        let found = words.contains(&self.peek());
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn form(&mut self) -> Run<Value> {
        let missing = || Trouble::new("this `loop` ends in the middle of a clause");
        let (first, rest) = self.rest.split_first().ok_or_else(missing)?;
        self.rest = rest;
        Ok(*first)
    }

    fn unexpected(&self, what: &str, words: &str) -> Trouble {
        let Some(&word) = self.rest.first() else {
            return Trouble::new(format!("this `loop` ends where it needs {what}"));
        };
        let help = words::suggest(self.peek(), words.split(' '))
            .unwrap_or_else(|| format!("write {}", words::join(words.split(' '), "or")));
        let message = format!("`loop` needs {what} here, not `{}`", self.lisp.brief(word));
        Trouble::new(message).help(help).at(word)
    }

    /// One form or more, up to the next word.
    fn forms(&mut self) -> Run<Value> {
        let mut forms = vec![self.form()?];
        while self.rest.first().is_some_and(|form| form.is_cons()) {
            forms.push(self.form()?);
        }
        let forms = self.lisp.list(&forms);
        self.lisp.template("(progn ,@0)", &[forms])
    }

    /// Binds one of the user's variables.
    fn declare(&mut self, variable: Value, value: Value) -> Run<()> {
        if self.declared.insert(variable.kind, ()).is_some() {
            let message = format!("this `loop` binds `{}` twice", self.lisp.brief(variable));
            let help = "rename one of the two, or write `nil` for a part that is not needed";
            return Err(Trouble::new(message).help(help.to_owned()).at(variable));
        }
        self.bindings.push(self.lisp.list(&[variable, value]));
        Ok(())
    }

    /// Binds a temporary variable to the value of a form, and returns the variable.
    fn keep(&mut self, value: Value) -> Value {
        let variable = self.lisp.temporary();
        self.bindings.push(self.lisp.list(&[variable, value]));
        variable
    }

    fn keep_next(&mut self) -> Run<Value> {
        let form = self.form()?;
        Ok(self.keep(form))
    }

    /// The type that comes next, or `nil` if none does.
    fn declared_type(&mut self) -> Run<Value> {
        if self.take(&["of-type"]) || matches!(self.peek(), "fixnum" | "float" | "t" | "nil") {
            return self.form();
        }
        Ok(NIL)
    }

    /// The value that a variable of a type starts with.
    fn default_of(&mut self, ty: Value) -> Run<Value> {
        let (head, rest) = self.lisp.pair(ty).unwrap_or((ty, NIL));
        let (name, is_complex) = match (self.lisp.name(head), self.lisp.pair(rest)) {
            ("complex", Some((part, _))) => {
                (self.lisp.pair(part).map_or(part, |pair| pair.0), true)
            }
            _ => (head, false),
        };
        let text = match self.lisp.name(name) {
            "fixnum" | "integer" | "rational" | "real" | "number" | "complex" => "0",
            "bit" | "mod" | "signed-byte" | "unsigned-byte" => "0",
            "float" | "short-float" | "single-float" if is_complex => "#c(0.0 0.0)",
            "float" | "short-float" | "single-float" => "0.0",
            "double-float" | "long-float" if is_complex => "#c(0d0 0d0)",
            "double-float" | "long-float" => "0d0",
            "string" | "simple-string" => "\"\"",
            "vector" | "simple-vector" => "#()",
            _ => return Ok(NIL),
        };
        self.lisp.template(text, &[])
    }

    /// Each variable of a pattern, with its initial value. `ty` has the pattern's shape, and a symbol in it is the
    /// type of all the variables in that part of the pattern.
    fn defaults(&mut self, pattern: Value, ty: Value) -> Run<Vec<(Value, Value)>> {
        let (mut defaults, mut waiting) = (Vec::new(), vec![(pattern, ty)]);
        while let Some((pattern, ty)) = waiting.pop() {
            self.lisp.spend(1)?;
            if let Some((first, rest)) = self.lisp.pair(pattern) {
                let (of_first, of_rest) = self.lisp.pair(ty).unwrap_or((ty, ty));
                waiting.extend([(rest, of_rest), (first, of_first)]);
            } else if !pattern.is_nil() {
                defaults.push((pattern, self.default_of(ty)?));
            }
        }
        Ok(defaults)
    }

    /// Each variable of a pattern, with the form that takes its part of `source`.
    fn parts(&mut self, pattern: Value, source: Value) -> Run<Vec<(Value, Value)>> {
        let (mut parts, mut waiting) = (Vec::new(), vec![(pattern, source)]);
        while let Some((pattern, source)) = waiting.pop() {
            self.lisp.spend(1)?;
            if let Some((first, rest)) = self.lisp.pair(pattern) {
                waiting.push((rest, self.lisp.template("(cdr ,0)", &[source])?));
                waiting.push((first, self.lisp.template("(car ,0)", &[source])?));
            } else if !pattern.is_nil() {
                parts.push((pattern, source));
            }
        }
        Ok(parts)
    }

    fn all(mut self, top: Value) -> Run<Value> {
        let (mut before, mut body, mut after) = (Vec::new(), Vec::new(), Vec::new());
        // The clauses of the body before this position only step variables and test for the end.
        let mut first_action = None;
        if self.take(&["named"]) {
            self.name = self.form()?;
        }
        while !self.rest.is_empty() {
            if self.take(&["with"]) {
                self.with()?;
            } else if self.take(&["for", "as"]) {
                self.drivers(&mut body)?;
            } else if self.take(&["initially"]) {
                before.push(self.forms()?);
            } else if self.take(&["finally"]) {
                after.push(self.forms()?);
            } else if self.take(&["repeat"]) {
                // `repeat` counts whole passes, wherever the clause is written.
                let count = self.keep_next()?;
                let test =
                    self.lisp.template("(if (> ,0 0) (decf ,0) (go %loop-end))", &[count])?;
                self.lisp.spend(body.len() / 8)?;
                body.insert(first_action.unwrap_or(body.len()), test);
            } else {
                if !matches!(self.peek(), "while" | "until") {
                    first_action.get_or_insert(body.len());
                }
                body.push(self.clause(0, None)?);
            }
        }
        let [bindings, before, body, after] =
            [self.bindings, before, body, after].each(|forms| self.lisp.list(&forms));
        self.lisp.template(
            "(block ,0 (let* ,1 (tagbody ,@2 ,3 ,@4 (%assign ,5 nil) (go ,3) %loop-end ,@6) ,7))",
            &[self.name, bindings, before, top, body, self.is_first, after, self.result],
        )
    }

    fn with(&mut self) -> Run<()> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.take(&["and"]) {
            let (pattern, ty) = (self.form()?, self.declared_type()?);
            parts.push(if self.take(&["="]) {
                let value = self.keep_next()?;
                self.parts(pattern, value)?
            } else {
                self.defaults(pattern, ty)?
            });
        }
        for (variable, value) in parts.concat() {
            self.declare(variable, value)?;
        }
        Ok(())
    }
}
