//! The clauses of a `loop`'s body: conditions, tests and accumulations.

use super::Loop;
use crate::lisp::trouble::{Run, Trouble};
use crate::lisp::value::{NIL, T, Value};

/// The limit on conditional clauses inside one another.
const DEPTH: u32 = 64;
const CLAUSES: &str = "named with for as repeat while until always never thereis initially \
    finally do return when if unless collect append nconc sum count maximize minimize";

/// What clauses gather in a variable. Only clauses of one kind can share it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gathering {
    List,
    Total,
    Extreme,
    /// The value of `always`, `never` or `thereis`.
    Truth,
}

impl Gathering {
    fn noun(self) -> &'static str {
        match self {
            Self::List => "a list",
            Self::Total => "a total",
            Self::Extreme => "a maximum or a minimum",
            Self::Truth => "the answer of a test",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Accumulator {
    gathering: Gathering,
    variable: Value,
    /// For a list, the variable that holds its last cons.
    last: Value,
}

impl Loop<'_, '_> {
    /// Parses a clause of the body, inside `depth` conditions. `it` is the value of the word `it`, which is available
    /// only in the first clause after a condition.
    pub(super) fn clause(&mut self, depth: u32, it: Option<Value>) -> Run<Value> {
        let negated = self.peek() == "unless";
        if self.take(&["when", "if", "unless"]) {
            let test = self.operand(it)?;
            return self.conditional(test, negated, depth);
        } else if self.take(&["do", "doing"]) {
            return self.forms();
        }
        // Each text is filled with the operand, the loop's name and a variable for its own use.
        let (text, answer) = match self.peek() {
            "while" => ("(if ,0 nil (go %loop-end))", None),
            "until" => ("(if ,0 (go %loop-end))", None),
            "always" => ("(if ,0 nil (return-from ,1 nil))", Some(T)),
            "never" => ("(if ,0 (return-from ,1 nil))", Some(T)),
            "thereis" => ("(if (%assign ,2 ,0) (return-from ,1 ,2))", Some(self.result)),
            "return" => ("(return-from ,1 ,0)", None),
            _ => return self.accumulation(it),
        };
        let word = self.form()?;
        if let Some(answer) = answer {
            self.accumulator(word, NIL, Gathering::Truth, NIL)?;
            self.result = answer;
        }
        let parts = [self.operand(it)?, self.name, self.tested];
        self.lisp.template(text, &parts)
    }

    fn operand(&mut self, it: Option<Value>) -> Run<Value> {
        match it {
            Some(tested) if self.take(&["it"]) => Ok(tested),
            _ => self.form(),
        }
    }

    fn conditional(&mut self, test: Value, negated: bool, depth: u32) -> Run<Value> {
        if depth == DEPTH {
            return Err(Trouble::limit("this `loop` nests clauses past the limit of 64 levels"));
        }
        let (mut it, mut arms) = (Some(self.tested), [NIL; 2]);
        for (index, arm) in arms.iter_mut().enumerate() {
            let mut clauses = Vec::new();
            let mut is_wanted = index == 0 || self.take(&["else"]);
            while is_wanted {
                clauses.push(self.clause(depth + 1, it.take())?);
                is_wanted = self.take(&["and"]);
            }
            *arm = self.lisp.list(&clauses);
        }
        self.take(&["end"]);
        let parts = [self.tested, test, arms[usize::from(negated)], arms[usize::from(!negated)]];
        self.lisp.template("(if (%assign ,0 ,1) (progn ,@2) (progn ,@3))", &parts)
    }

    fn accumulation(&mut self, it: Option<Value>) -> Run<Value> {
        use Gathering::{Extreme, List, Total};
        // Each text is filled with the operand and the variable.
        let (text, gathering) = match self.peek() {
            "collect" | "collecting" => ("(list ,0)", List),
            "append" | "appending" => ("(copy-list ,0)", List),
            "nconc" | "nconcing" => (",0", List),
            "sum" | "summing" => ("(incf ,1 ,0)", Total),
            "count" | "counting" => ("(if ,0 (incf ,1))", Total),
            "maximize" | "maximizing" => ("(%assign ,1 (%extreme #'max ,1 ,0))", Extreme),
            "minimize" | "minimizing" => ("(%assign ,1 (%extreme #'min ,1 ,0))", Extreme),
            _ => return Err(self.unexpected("a clause", CLAUSES)),
        };
        let (word, operand) = (self.form()?, self.operand(it)?);
        let name = if self.take(&["into"]) { self.form()? } else { NIL };
        let ty = if gathering == List { NIL } else { self.declared_type()? };
        let zero = Some(self.default_of(ty)?).filter(|zero| !zero.is_nil()).unwrap_or(0.into());
        let first = if gathering == Total { zero } else { NIL };
        let Accumulator { variable, last, .. } = self.accumulator(word, name, gathering, first)?;
        if name.is_nil() {
            // SBCL gives zero for the maximum or the minimum of no values, which the standard leaves unspecified.
            let text = if gathering == Extreme { "(or ,0 ,1)" } else { ",0" };
            self.result = self.lisp.template(text, &[variable, zero])?;
        }
        let step = self.lisp.template(text, &[operand, variable])?;
        if gathering != List {
            return Ok(step);
        }
        let parts = [step, variable, last, self.lisp.temporary()];
        let link = "(let ((,3 ,0))
            (if ,3 (%assign ,2 (last (if ,2 (%set-cdr ,2 ,3) (%assign ,1 ,3))))))";
        self.lisp.template(link, &parts)
    }

    /// The accumulator that `into` names, or for `nil` that of the loop's own value.
    fn accumulator(
        &mut self,
        word: Value,
        name: Value,
        gathering: Gathering,
        first: Value,
    ) -> Run<Accumulator> {
        if let Some(known) = self.accumulators.get(&name.kind) {
            if known.gathering == gathering {
                return Ok(*known);
            }
            let (earlier, later) = (known.gathering.noun(), gathering.noun());
            return Err(Trouble::new(format!("this `loop` gathers both {earlier} and {later}"))
                .help("give one of them a variable of its own with `into`".to_owned())
                .at(word));
        }
        let variable = if name.is_nil() { self.lisp.temporary() } else { name };
        self.declare(variable, first)?;
        let last = if gathering == Gathering::List { self.keep(NIL) } else { NIL };
        let accumulator = Accumulator { gathering, variable, last };
        self.accumulators.insert(name.kind, accumulator);
        Ok(accumulator)
    }
}
