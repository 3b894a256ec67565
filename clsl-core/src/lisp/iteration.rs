//! The `loop` macro.

use super::Lisp;
use super::trouble::{Run, Trouble};
use super::value::{NIL, T, Value};
use clsl_base::words;

/// Conditional clauses inside one another.
const DEPTH: u32 = 64;
const CLAUSES: &str = "named with for as repeat while until always never thereis initially \
    finally do return when if unless collect append nconc sum count maximize minimize";
const PREPOSITIONS: &str =
    "in on across = being from upfrom downfrom to upto downto below above by";

/// What a `for` does at the start of each pass.
struct Driver {
    pattern: Value,
    /// The pattern's value in the first pass, and in the others.
    first: Value,
    next: Value,
    /// A test that ends the loop, once the pattern has its value.
    end: Value,
}

struct Loop<'a, 'b> {
    lisp: &'a mut Lisp<'b>,
    rest: &'a [Value],
    name: Value,
    bindings: Vec<Value>,
    /// The variable that is true during the first pass.
    is_first: Value,
    /// The variable that `it` stands for.
    tested: Value,
    /// Each accumulator's name, or `nil`; its variable; and that of its last cons if it is a list.
    accumulators: Vec<(Value, Value, Option<Value>)>,
    result: Value,
}

pub(super) fn expand(lisp: &mut Lisp, clauses: &[Value]) -> Run<Value> {
    let (top, is_first, tested) = (lisp.temporary(), lisp.temporary(), lisp.temporary());
    if clauses.iter().all(|clause| clause.is_cons()) {
        let body = lisp.list(clauses);
        return lisp.template("(block nil (tagbody ,0 ,@1 (go ,0)))", &[top, body]);
    }
    let bindings = vec![lisp.list(&[is_first, T]), tested];
    let (name, accumulators, result) = (NIL, Vec::new(), NIL);
    Loop { lisp, rest: clauses, name, bindings, is_first, tested, accumulators, result }.all(top)
}

impl Loop<'_, '_> {
    /// The word that comes next. Those of `loop` may be keywords too.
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

    /// A form, or `it`.
    fn operand(&mut self) -> Run<Value> {
        if self.take(&["it"]) { Ok(self.tested) } else { self.form() }
    }

    fn bind(&mut self, variable: Value, value: Value) -> Value {
        self.bindings.push(self.lisp.list(&[variable, value]));
        variable
    }

    fn keep(&mut self, value: Value) -> Value {
        let variable = self.lisp.temporary();
        self.bind(variable, value)
    }

    fn keep_next(&mut self) -> Run<Value> {
        let form = self.form()?;
        Ok(self.keep(form))
    }

    /// Skips a type, and returns the value that a variable of that type starts with.
    fn skip_type(&mut self) -> Run<Value> {
        if !self.take(&["of-type"]) && !matches!(self.peek(), "fixnum" | "float" | "t") {
            return Ok(NIL);
        }
        let written = self.form()?;
        let zero = match self.lisp.name(written) {
            "fixnum" | "integer" | "number" => "0",
            "float" | "single-float" => "0.0",
            "double-float" => "0d0",
            _ => "nil",
        };
        self.lisp.template(zero, &[])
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
            } else {
                body.push(self.clause(0)?);
            }
        }
        let [bindings, before, body, after] =
            [self.bindings, before, body, after].map(|forms| self.lisp.list(&forms));
        self.lisp.template(
            "(block ,0 (let* ,1 (tagbody ,@2 ,3 ,@4 (%assign ,5 nil) (go ,3) %loop-end ,@6) ,7))",
            &[self.name, bindings, before, top, body, self.is_first, after, self.result],
        )
    }

    fn with(&mut self) -> Run<()> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.take(&["and"]) {
            let (pattern, zero) = (self.form()?, self.skip_type()?);
            let value = if self.take(&["="]) { self.keep_next()? } else { zero };
            parts.push(self.parts(pattern, value)?);
        }
        for (variable, value) in parts.concat() {
            self.bind(variable, value);
        }
        Ok(())
    }

    /// A `for` and those joined to it by `and`, which step together.
    fn drivers(&mut self, body: &mut Vec<Value>) -> Run<()> {
        let mut drivers = Vec::new();
        // They are bound last, since a form of the clause may name an outer variable alike.
        let mut variables = Vec::new();
        while drivers.is_empty() || self.take(&["and"]) {
            drivers.push(self.driver(&mut variables)?);
        }
        let (mut values, mut steps) = (Vec::new(), Vec::new());
        for Driver { pattern, first, next, end } in drivers {
            let mut value = first;
            if first.kind != next.kind {
                value = self.lisp.template("(if ,0 ,1 ,2)", &[self.is_first, first, next])?;
            }
            let source = self.lisp.temporary();
            values.push(self.lisp.list(&[source, value]));
            for (variable, part) in self.parts(pattern, source)? {
                if !variables.iter().any(|(bound, _)| bound.kind == variable.kind) {
                    variables.push((variable, NIL));
                }
                self.lisp.spend(variables.len())?;
                steps.push(self.lisp.template("(%assign ,0 ,1)", &[variable, part])?);
            }
            if !end.is_nil() {
                steps.push(self.lisp.template("(if ,0 (go %loop-end))", &[end])?);
            }
        }
        for (variable, value) in variables {
            self.bind(variable, value);
        }
        let parts = [self.lisp.list(&values), self.lisp.list(&steps)];
        body.push(self.lisp.template("(let ,0 ,@1)", &parts)?);
        Ok(())
    }

    fn driver(&mut self, variables: &mut Vec<(Value, Value)>) -> Run<Driver> {
        let (pattern, _) = (self.form()?, self.skip_type()?);
        let is_on = self.peek() == "on";
        if self.take(&["in", "on"]) {
            let list = self.keep_next()?;
            let by = if self.take(&["by"]) { self.keep_next()? } else { NIL };
            return self.along(pattern, list, by, is_on);
        } else if self.take(&["being"]) {
            return self.table(pattern);
        }
        let (first, next) = if self.take(&["across"]) {
            let parts = [self.keep_next()?, self.keep(0.into())];
            let text = "(if (< ,1 (length ,0)) (aref ,0 (1- (incf ,1))) (go %loop-end))";
            let item = self.lisp.template(text, &parts)?;
            (item, item)
        } else if self.take(&["="]) {
            let first = self.form()?;
            (first, if self.take(&["then"]) { self.form()? } else { first })
        } else {
            return self.count(pattern, variables);
        };
        Ok(Driver { pattern, first, next, end: NIL })
    }

    fn along(&mut self, pattern: Value, list: Value, by: Value, is_on: bool) -> Run<Driver> {
        let step = if by.is_nil() { "(%assign ,0 (cdr ,0))" } else { "(%assign ,0 (%call ,1 ,0))" };
        let step = self.lisp.template(step, &[list, by])?;
        if is_on {
            let end = self.lisp.template("(atom ,0)", &[list])?;
            return Ok(Driver { pattern, first: list, next: step, end });
        }
        let mut item = |rest| self.lisp.template("(car (or ,0 (go %loop-end)))", &[rest]);
        Ok(Driver { pattern, first: item(list)?, next: item(step)?, end: NIL })
    }

    /// `being the hash-keys of table using (hash-value name)`, and the other way round.
    fn table(&mut self, pattern: Value) -> Run<Driver> {
        self.take(&["the", "each"]);
        let by_key = self.take(&["hash-key", "hash-keys"]);
        if !(by_key || self.take(&["hash-value", "hash-values"])) || !self.take(&["of", "in"]) {
            return Err(self.unexpected("a hash table's part", "hash-keys hash-values of"));
        }
        let table = self.form()?;
        let entries = self.lisp.template("(%table-entries ,0)", &[table])?;
        let mut other = NIL;
        if self.take(&["using"]) {
            let using = self.form()?;
            other = self.lisp.split(self.lisp.split(using)?.1)?.0;
        }
        let (key, value) = if by_key { (pattern, other) } else { (other, pattern) };
        let (pattern, entries) = (self.lisp.cons(key, value), self.keep(entries));
        self.along(pattern, entries, NIL, false)
    }

    fn count(&mut self, name: Value, variables: &mut Vec<(Value, Value)>) -> Run<Driver> {
        let (mut from, mut to, mut by) = (None, None, None);
        let (mut is_down, mut is_exclusive) = (false, false);
        loop {
            let word = self.peek();
            let part = match word {
                "from" | "upfrom" | "downfrom" => &mut from,
                "to" | "upto" | "downto" | "below" | "above" => &mut to,
                "by" => &mut by,
                _ => break,
            };
            is_down |= matches!(word, "downfrom" | "downto" | "above");
            is_exclusive |= matches!(word, "below" | "above");
            self.form()?;
            *part = Some(self.keep_next()?);
        }
        if from.or(to).or(by).is_none() {
            return Err(self.unexpected("a preposition", PREPOSITIONS));
        }
        let pattern = if name.is_nil() { self.lisp.temporary() } else { name };
        let first = from.unwrap_or(0.into());
        variables.push((pattern, first));
        let parts = [pattern, by.unwrap_or(1.into()), to.unwrap_or(NIL)];
        let next = self.lisp.template(if is_down { "(- ,0 ,1)" } else { "(+ ,0 ,1)" }, &parts)?;
        let end = match (is_down, is_exclusive) {
            _ if to.is_none() => "nil",
            (false, false) => "(> ,0 ,2)",
            (false, true) => "(>= ,0 ,2)",
            (true, false) => "(< ,0 ,2)",
            (true, true) => "(<= ,0 ,2)",
        };
        Ok(Driver { pattern, first, next, end: self.lisp.template(end, &parts)? })
    }

    /// A clause of the body.
    fn clause(&mut self, depth: u32) -> Run<Value> {
        let negated = self.peek() == "unless";
        if self.take(&["when", "if", "unless"]) {
            return self.conditional(negated, depth);
        } else if self.take(&["do", "doing"]) {
            return self.forms();
        } else if self.take(&["repeat"]) {
            let count = self.keep_next()?;
            return self.lisp.template("(if (> ,0 0) (decf ,0) (go %loop-end))", &[count]);
        }
        let (text, gives_true) = match self.peek() {
            "while" => ("(if ,0 nil (go %loop-end))", false),
            "until" => ("(if ,0 (go %loop-end))", false),
            "always" => ("(if ,0 nil (return-from ,1 nil))", true),
            "never" => ("(if ,0 (return-from ,1 nil))", true),
            "thereis" => ("(if (%assign ,2 ,0) (return-from ,1 ,2))", false),
            "return" => ("(return-from ,1 ,0)", false),
            _ => return self.accumulation(),
        };
        self.result = if gives_true { T } else { self.result };
        self.form()?;
        let parts = [self.operand()?, self.name, self.tested];
        self.lisp.template(text, &parts)
    }

    fn conditional(&mut self, negated: bool, depth: u32) -> Run<Value> {
        if depth == DEPTH {
            return Err(Trouble::limit("this `loop` nests clauses past the limit of 64 levels"));
        }
        let (test, mut arms) = (self.form()?, [NIL; 2]);
        for (index, arm) in arms.iter_mut().enumerate() {
            let mut clauses = Vec::new();
            let mut is_wanted = index == 0 || self.take(&["else"]);
            while is_wanted {
                clauses.push(self.clause(depth + 1)?);
                is_wanted = self.take(&["and"]);
            }
            *arm = self.lisp.list(&clauses);
        }
        self.take(&["end"]);
        let parts = [self.tested, test, arms[usize::from(negated)], arms[usize::from(!negated)]];
        self.lisp.template("(if (%assign ,0 ,1) (progn ,@2) (progn ,@3))", &parts)
    }

    fn accumulation(&mut self) -> Run<Value> {
        // Filled with the operand and the variable.
        let (text, is_list, start) = match self.peek() {
            "collect" | "collecting" => ("(list ,0)", true, NIL),
            "append" | "appending" => ("(copy-list ,0)", true, NIL),
            "nconc" | "nconcing" => (",0", true, NIL),
            "sum" | "summing" => ("(incf ,1 ,0)", false, 0.into()),
            "count" | "counting" => ("(if ,0 (incf ,1))", false, 0.into()),
            "maximize" | "maximizing" => ("(%assign ,1 (%extreme #'max ,1 ,0))", false, NIL),
            "minimize" | "minimizing" => ("(%assign ,1 (%extreme #'min ,1 ,0))", false, NIL),
            _ => return Err(self.unexpected("a clause", CLAUSES)),
        };
        let (word, operand) = (self.form()?, self.operand()?);
        let name = if self.take(&["into"]) { self.form()? } else { NIL };
        let zero = self.skip_type()?;
        self.lisp.spend(self.accumulators.len())?;
        let known = self.accumulators.iter().find(|(known, ..)| known.kind == name.kind).copied();
        let (_, variable, last) = known.unwrap_or_else(|| {
            let first = if start.is_nil() || zero.is_nil() { start } else { zero };
            let variable = if name.is_nil() { self.keep(first) } else { self.bind(name, first) };
            let accumulator = (name, variable, is_list.then(|| self.keep(NIL)));
            self.accumulators.push(accumulator);
            accumulator
        });
        if last.is_some() != is_list {
            let help = "give one of them a variable of its own with `into`".to_owned();
            return Err(Trouble::new("this `loop` gathers both a list and a number")
                .help(help)
                .at(word));
        }
        if name.is_nil() {
            // SBCL gives 0 for the extreme of nothing, which the standard leaves open.
            self.result =
                self.lisp.template(if is_list { ",0" } else { "(or ,0 0)" }, &[variable])?;
        }
        let step = self.lisp.template(text, &[operand, variable])?;
        let Some(last) = last else { return Ok(step) };
        let parts = [step, variable, last, self.lisp.temporary()];
        let link = "(let ((,3 ,0))
            (if ,3 (%assign ,2 (last (if ,2 (%set-cdr ,2 ,3) (%assign ,1 ,3))))))";
        self.lisp.template(link, &parts)
    }
}
