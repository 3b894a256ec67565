//! The `for` clauses of `loop`, which step variables.

use super::Loop;
use crate::lisp::trouble::{Run, Trouble};
use crate::lisp::value::{NIL, Value};

const PREPOSITIONS: &str =
    "in on across = being from upfrom downfrom to upto downto below above by";

/// What a `for` does at the start of each pass.
struct Driver {
    pattern: Value,
    /// The pattern's value in the first pass. `next` is its value in the later ones.
    first: Value,
    next: Value,
    /// A test that ends the loop, once the pattern has its value.
    end: Value,
}

impl Loop<'_, '_> {
    /// A `for` and those joined to it by `and`, which step together.
    pub(super) fn drivers(&mut self, body: &mut Vec<Value>) -> Run<()> {
        let mut drivers = Vec::new();
        // The variables are bound last, since a form in the clause may refer to an outer variable of the same name.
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
                steps.push(self.lisp.template("(%assign ,0 ,1)", &[variable, part])?);
            }
            if !end.is_nil() {
                steps.push(self.lisp.template("(if ,0 (go %loop-end))", &[end])?);
            }
        }
        for (variable, value) in variables {
            self.declare(variable, value)?;
        }
        let parts = [self.lisp.list(&values), self.lisp.list(&steps)];
        body.push(self.lisp.template("(let ,0 ,@1)", &parts)?);
        Ok(())
    }

    fn driver(&mut self, variables: &mut Vec<(Value, Value)>) -> Run<Driver> {
        let (pattern, ty) = (self.form()?, self.declared_type()?);
        if !["in", "on", "being", "across", "="].contains(&self.peek()) {
            return self.count(pattern, variables);
        }
        variables.extend(self.defaults(pattern, ty)?);
        let is_on = self.peek() == "on";
        if self.take(&["in", "on"]) {
            let list = self.keep_next()?;
            let by = if self.take(&["by"]) { self.keep_next()? } else { NIL };
            return self.along(pattern, list, by, is_on);
        } else if self.take(&["being"]) {
            return self.table(pattern, variables);
        }
        let (first, next) = if self.take(&["across"]) {
            let parts = [self.keep_next()?, self.keep(0.into())];
            let text = "(if (< ,1 (length ,0)) (aref ,0 (1- (incf ,1))) (go %loop-end))";
            let item = self.lisp.template(text, &parts)?;
            (item, item)
        } else {
            let (_equals, first) = (self.form()?, self.form()?);
            (first, if self.take(&["then"]) { self.form()? } else { first })
        };
        Ok(Driver { pattern, first, next, end: NIL })
    }

    fn along(&mut self, pattern: Value, list: Value, by: Value, is_on: bool) -> Run<Driver> {
        let step = if by.is_nil() { "(%assign ,0 (cdr ,0))" } else { "(%assign ,0 (%call ,1 ,0))" };
        let step = self.lisp.template(step, &[list, by])?;
        // A lone variable steps on to the atom that ends the list, and a pattern stops before it.
        if is_on && !pattern.is_cons() {
            let end = self.lisp.template("(atom ,0)", &[list])?;
            return Ok(Driver { pattern, first: list, next: step, end });
        }
        let text =
            if is_on { "(if (atom ,0) (go %loop-end) ,1)" } else { "(car (or ,0 (go %loop-end)))" };
        let mut item = |rest| self.lisp.template(text, &[rest, list]);
        Ok(Driver { pattern, first: item(list)?, next: item(step)?, end: NIL })
    }

    /// `being the hash-keys of table using (hash-value name)`, and the other way round.
    fn table(&mut self, pattern: Value, variables: &mut Vec<(Value, Value)>) -> Run<Driver> {
        self.take(&["the", "each"]);
        let by_key = self.take(&["hash-key", "hash-keys"]);
        if !(by_key || self.take(&["hash-value", "hash-values"])) || !self.take(&["of", "in"]) {
            return Err(self.unexpected("a hash table's part", "hash-keys hash-values of"));
        }
        let table = self.form()?;
        let entries = self.lisp.template("(%table-entries ,0)", &[table])?;
        let mut other = NIL;
        if self.take(&["using"]) {
            let (using, part) = (self.form()?, if by_key { "hash-value" } else { "hash-key" });
            other = match self.lisp.dotted_items(using)?.0[..] {
                [word, other] if self.lisp.name(word).trim_start_matches(':') == part => other,
                _ => return Err(self.lisp.malformed(using, &format!("({part} name)"))),
            };
            variables.extend(self.defaults(other, NIL)?);
        }
        let (key, value) = if by_key { (pattern, other) } else { (other, pattern) };
        let (pattern, entries) = (self.lisp.cons(key, value), self.keep(entries));
        self.along(pattern, entries, NIL, false)
    }

    fn count(&mut self, name: Value, variables: &mut Vec<(Value, Value)>) -> Run<Driver> {
        let (mut from, mut to, mut by) = (None, None, None);
        let (mut is_up, mut is_down, mut is_exclusive) = (false, false, false);
        loop {
            let word = self.peek();
            let part = match word {
                "from" | "upfrom" | "downfrom" => &mut from,
                "to" | "upto" | "downto" | "below" | "above" => &mut to,
                "by" => &mut by,
                _ => break,
            };
            is_up |= matches!(word, "upfrom" | "upto" | "below");
            is_down |= matches!(word, "downfrom" | "downto" | "above");
            is_exclusive |= matches!(word, "below" | "above");
            let (is_step, word) = (word == "by", self.form()?);
            if part.is_some() || (is_up && is_down) {
                let message =
                    format!("`{}` contradicts an earlier word of this `for`", self.lisp.name(word));
                let help = "write one start, one end and one step, as in `from 9 downto 0 by 3`";
                return Err(Trouble::new(message).help(help.to_owned()).at(word));
            }
            let mut value = self.form()?;
            if is_step {
                value = self.lisp.template("(%loop-step ,0)", &[value])?;
            }
            *part = Some(self.keep(value));
        }
        if from.or(to).or(by).is_none() {
            return Err(self.unexpected("a preposition", PREPOSITIONS));
        }
        if is_down && from.is_none() {
            let help = "write where it starts, as in `from 9 downto 0`".to_owned();
            return Err(Trouble::new("this `for` counts down from nowhere").help(help).at(name));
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
}
