//! Reads the clauses of an extended `loop`.

use clsl_base::{Fault, Symbol, known, words};

use crate::check::{Checked, Checker};
use crate::syntax::{Form, List};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub name: Form,
    pub ty: Option<Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Start,
    Limit,
    Step,
}

pub(super) struct Range {
    /// The bounds and the step, in written order, which is also the order of evaluation.
    pub forms: Vec<(Bound, Form)>,
    pub descends: bool,
    pub reaches_limit: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gather {
    Sum,
    Count,
    Minimize,
    Maximize,
}

impl Gather {
    /// The built-in that accumulates a value into the total.
    pub fn operator(self) -> &'static str {
        match self {
            Self::Sum | Self::Count => "+",
            Self::Minimize => "min",
            Self::Maximize => "max",
        }
    }
}

/// A clause that binds a variable or controls the iteration.
pub(super) enum Driver {
    With(Variable, Option<Form>),
    Range(Variable, Range),
    Across(Variable, Form),
    Equals(Variable, Form, Option<Form>),
    Repeat(Form),
    /// A `while` or an `until` before a `for`: the test, and the value of the test that continues the loop.
    While(Form, bool),
}

impl Driver {
    pub fn variable(&self) -> Option<Form> {
        match self {
            Self::With(variable, _)
            | Self::Range(variable, _)
            | Self::Across(variable, _)
            | Self::Equals(variable, ..) => Some(variable.name),
            Self::Repeat(_) | Self::While(..) => None,
        }
    }
}

pub(super) enum Action {
    While(Form, bool),
    Do(List),
    /// The keyword and the value.
    Return(Form, Form),
    /// An accumulation, with the index of its total.
    Gather(Gather, Form, usize),
    If(Form, [Vec<Action>; 2]),
}

/// The accumulator of `sum` or a similar clause. The one with no name is the loop's value.
pub(super) struct Total {
    pub name: Option<Form>,
    pub ty: Option<Type>,
    pub is_extreme: bool,
}

#[derive(Default)]
pub(super) struct Clauses {
    pub name: Option<Symbol>,
    pub drivers: Vec<Driver>,
    pub actions: Vec<Action>,
    pub totals: Vec<Total>,
    pub finally: Vec<List>,
    rest: List,
}

const WORDS: [&str; 15] = [
    "for", "with", "repeat", "while", "until", "when", "unless", "if", "do", "sum", "count",
    "minimize", "maximize", "return", "finally",
];

impl Checker<'_> {
    pub(super) fn clauses(&mut self, rest: List) -> Checked<Clauses> {
        let mut all = Clauses { rest, ..Clauses::default() };
        if let Some(word) = self.accept(&mut all, "named") {
            all.name = Some(self.block_name(self.operand(&mut all, word)?)?);
        }
        while let Some((word, rest)) = all.rest.split_first() {
            all.rest = rest;
            match self.word(word) {
                "with" => {
                    let variable = self.loop_variable(&mut all, word)?;
                    let value = self.operand_of(&mut all, "=")?;
                    all.drivers.push(Driver::With(variable, value));
                }
                "for" | "as" => {
                    for action in std::mem::take(&mut all.actions) {
                        let Action::While(test, goes_on) = action else {
                            return Err(self
                                .fault(word, "this `for` follows the body of its `loop`")
                                .help("move it before `do`, `when`, `sum` and their kin")
                                .into());
                        };
                        all.drivers.push(Driver::While(test, goes_on));
                    }
                    let driver = self.for_clause(&mut all, word)?;
                    all.drivers.push(driver);
                }
                "repeat" => {
                    let count = self.operand(&mut all, word)?;
                    all.drivers.push(Driver::Repeat(count));
                }
                "finally" => {
                    let forms = self.compound_forms(&mut all, word)?;
                    all.finally.push(forms);
                }
                _ => {
                    let action = self.action(&mut all, word)?;
                    all.actions.push(action);
                }
            }
        }
        Ok(all)
    }

    /// The name of a symbol or a keyword, or the empty string for any other form.
    fn word(&self, form: Form) -> &str {
        self.forms().symbol(form).map_or("", |name| self.name(name).trim_start_matches(':'))
    }

    fn accept(&self, all: &mut Clauses, word: &str) -> Option<Form> {
        let (first, rest) =
            all.rest.split_first().filter(|(first, _)| self.word(*first) == word)?;
        all.rest = rest;
        Some(first)
    }

    fn operand(&self, all: &mut Clauses, word: Form) -> Result<Form, Fault> {
        let (first, rest) = all.rest.split_first().ok_or_else(|| self.unfinished(word))?;
        all.rest = rest;
        Ok(first)
    }

    /// The form after `word`, if that comes next.
    fn operand_of(&self, all: &mut Clauses, word: &str) -> Result<Option<Form>, Fault> {
        self.accept(all, word).map(|word| self.operand(all, word)).transpose()
    }

    #[cold]
    fn unfinished(&self, word: Form) -> Fault {
        self.fault(word, format!("`{}` lacks what must follow it", self.word(word)))
            .help("write whole clauses, as in `(loop for i below n when (oddp i) do (incf sum i))`")
    }

    fn compound_forms(&self, all: &mut Clauses, word: Form) -> Result<List, Fault> {
        let count = all.rest.iter().take_while(|form| self.forms().symbol(*form).is_none()).count();
        let forms = all.rest.take(count);
        all.rest = all.rest.skip(count);
        if count == 0 { Err(self.unfinished(word)) } else { Ok(forms) }
    }

    fn declared_type(&mut self, all: &mut Clauses) -> Checked<Option<Type>> {
        self.operand_of(all, "of-type")?.map(|ty| self.value_type(ty, "a variable")).transpose()
    }

    fn loop_variable(&mut self, all: &mut Clauses, word: Form) -> Checked<Variable> {
        let name = self.operand(all, word)?;
        self.variable_name(name, None)?;
        Ok(Variable { name, ty: self.declared_type(all)? })
    }

    fn for_clause(&mut self, all: &mut Clauses, word: Form) -> Checked<Driver> {
        let variable = self.loop_variable(all, word)?;
        if let Some(first) = self.operand_of(all, "=")? {
            return Ok(Driver::Equals(variable, first, self.operand_of(all, "then")?));
        }
        if let Some(sequence) = self.operand_of(all, "across")? {
            return Ok(Driver::Across(variable, sequence));
        }
        let (mut forms, mut descends, mut reaches_limit) = (Vec::new(), None, true);
        while let Some((word, rest)) = all.rest.split_first() {
            let (bound, down) = match self.word(word) {
                "from" => (Bound::Start, None),
                "upfrom" => (Bound::Start, Some(false)),
                "downfrom" => (Bound::Start, Some(true)),
                "to" => (Bound::Limit, None),
                "upto" | "below" => (Bound::Limit, Some(false)),
                "downto" | "above" => (Bound::Limit, Some(true)),
                "by" => (Bound::Step, None),
                _ => break,
            };
            let is_repeated = forms.iter().any(|(earlier, _)| *earlier == bound);
            if is_repeated || down.zip(descends).is_some_and(|(this, before)| this != before) {
                return Err(self
                    .fault(word, format!("`{}` contradicts a word before it", self.word(word)))
                    .help("give a `for` one start, one limit and one step, all in one direction")
                    .into());
            }
            reaches_limit &= !matches!(self.word(word), "below" | "above");
            (all.rest, descends) = (rest, descends.or(down));
            forms.push((bound, self.operand(all, word)?));
        }
        let descends = descends == Some(true);
        let (message, help) = match forms.iter().any(|(bound, _)| *bound == Bound::Start) {
            _ if forms.is_empty() => (
                "this `for` does not say what its variable runs over",
                "write `from`, `below` or their kin for numbers, `across` for an array or a vector, or `=`",
            ),
            false if descends => {
                ("this `for` counts down from no start", "write `from` and a number")
            }
            _ => return Ok(Driver::Range(variable, Range { forms, descends, reaches_limit })),
        };
        Err(self.fault(variable.name, message).help(help).into())
    }

    fn action(&mut self, all: &mut Clauses, word: Form) -> Checked<Action> {
        match self.word(word) {
            "while" => Ok(Action::While(self.operand(all, word)?, true)),
            "until" => Ok(Action::While(self.operand(all, word)?, false)),
            "do" | "doing" => Ok(Action::Do(self.compound_forms(all, word)?)),
            "return" => Ok(Action::Return(word, self.operand(all, word)?)),
            "sum" | "summing" => self.gathering(all, word, Gather::Sum),
            "count" | "counting" => self.gathering(all, word, Gather::Count),
            "minimize" | "minimizing" => self.gathering(all, word, Gather::Minimize),
            "maximize" | "maximizing" => self.gathering(all, word, Gather::Maximize),
            "when" | "if" | "unless" => {
                self.descend(word)?;
                let action = self.choice(all, word);
                self.depth -= 1;
                action
            }
            _ => Err(self.no_clause(word).into()),
        }
    }

    fn choice(&mut self, all: &mut Clauses, word: Form) -> Checked<Action> {
        let test = self.operand(all, word)?;
        let mut sides = [self.joined_actions(all, word)?, Vec::new()];
        if let Some(word) = self.accept(all, "else") {
            sides[1] = self.joined_actions(all, word)?;
        }
        self.accept(all, "end");
        if self.word(word) == "unless" {
            sides.reverse();
        }
        Ok(Action::If(test, sides))
    }

    fn joined_actions(&mut self, all: &mut Clauses, word: Form) -> Checked<Vec<Action>> {
        let (mut actions, mut before) = (Vec::new(), Some(word));
        while let Some(word) = before {
            let word = self.operand(all, word)?;
            actions.push(self.action(all, word)?);
            before = self.accept(all, "and");
        }
        Ok(actions)
    }

    fn gathering(&mut self, all: &mut Clauses, word: Form, gather: Gather) -> Checked<Action> {
        let (value, name) = (self.operand(all, word)?, self.operand_of(all, "into")?);
        name.map(|name| self.variable_name(name, None)).transpose()?;
        let ty = self.declared_type(all)?;
        let is_extreme = matches!(gather, Gather::Minimize | Gather::Maximize);
        let symbol = |name: Option<Form>| name.and_then(|name| self.forms().symbol(name));
        let position = all.totals.iter().position(|total| symbol(total.name) == symbol(name));
        let position = position.unwrap_or_else(|| {
            all.totals.push(Total { name, ty, is_extreme });
            all.totals.len() - 1
        });
        let total = &mut all.totals[position];
        total.ty = total.ty.or(ty).or((gather == Gather::Count).then_some(Type::INT));
        if total.is_extreme != is_extreme {
            return Err(self
                .fault(word, "a sum and an extreme cannot be gathered in one place")
                .help("give each a variable of its own, with `into`")
                .into());
        }
        Ok(Action::Gather(gather, value, position))
    }

    #[cold]
    fn no_clause(&self, form: Form) -> Fault {
        let written = self.lower.brief(form);
        let help = match self.word(form) {
            _ if self.forms().symbol(form).is_none_or(|name| name == known::NIL) => {
                Some(format!("write `do {written}`"))
            }
            "collect" | "collecting" | "append" | "nconc" => {
                Some("shader code has no lists: store each value in an array, with `do`".into())
            }
            "always" | "never" | "thereis" => {
                Some("write `when test return value`, and `finally (return other)`".into())
            }
            "and" => Some("variables step one after another here: `do` steps them together".into()),
            "initially" => Some("put its forms before the `loop`".into()),
            "for" | "as" | "with" | "repeat" | "finally" => {
                Some("it cannot depend on a test: move it out of the `when`".into())
            }
            word => words::suggest(word, WORDS),
        };
        let listed =
            || format!("write {}", words::join(WORDS.map(|word| format!("`{word}`")), "or"));
        self.fault(form, format!("`{written}` starts no clause of `loop` here"))
            .help(help.unwrap_or_else(listed))
    }
}
