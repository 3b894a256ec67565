//! The conditional forms.

use clsl_base::{FastMap, known};
use clsl_ir::ir::{Op, Value};

use super::special::Site;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Absence, Arm, Count, Expression, Given, Joined, Typed, Want, chosen_case};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

/// What one branch does.
#[derive(Clone, Copy)]
enum Branch {
    Forms(List),
    /// Gives true. A `cond` clause that has only a test gives the value of that test.
    True,
    /// The branch is left out, as the else of a `when` is.
    Missing,
    /// The branch for an `ecase` key that matches no clause. It gives zeros of the other branches' types.
    Zero,
}

impl Checker<'_> {
    /// Ends the current IR block with the exit `op`, which passes on the values of `form`.
    pub(super) fn exit_with(
        &mut self,
        op: Op,
        values: Checked<Expression>,
        form: Form,
    ) -> Option<Arm> {
        let given =
            self.recover(values).map_or(Given::Failed, |values| Given::Values(values, form));
        self.lower.exit(op, given)
    }

    /// Unifies the types of the values that `arms` give. Returns `None` after an error.
    pub(super) fn join(&mut self, arms: &[Arm], want: Want) -> Option<Joined> {
        let joined = self.lower.join(arms, want);
        let joined = self.recover(joined).flatten();
        // As the last form of a function, `(if p (= a 1) (setf a 2))` gives no value.
        if want.takes_all() && matches!(joined, Some(Joined::Nothing(_))) {
            for arm in arms {
                if let Given::Values(_, form) = arm.given
                    && let Some(fault) = self.dropped_comparison(form)
                {
                    self.report(fault);
                }
            }
        }
        joined
    }

    /// Checks a test and returns its value. After an error it returns a placeholder, so that checking continues.
    pub(super) fn test(&mut self, form: Form) -> Typed {
        let test = self.value_of(form, Type::BOOL, "a test");
        self.recover(test).unwrap_or_else(|| self.lower.truth(true))
    }

    fn branch(&mut self, branch: Branch, want: Want, form: Form) -> Option<Arm> {
        let (values, last) = match branch {
            Branch::Forms(forms) => {
                (self.body(forms, want), forms.split_last().map_or(form, |(_, last)| last))
            }
            Branch::True => (Ok(self.lower.truth(true).into()), form),
            Branch::Zero => (Ok(Expression::Nothing(Absence::Discarded)), form),
            Branch::Missing => (Ok(Expression::Nothing(Absence::Branch)), form),
        };
        self.exit_with(Op::Exit, values, last)
    }

    /// Checks only the branch that options have chosen, as if the conditional were not there.
    fn taken(&mut self, branch: Branch, want: Want) -> Checked<Expression> {
        match branch {
            Branch::Forms(forms) => self.body(forms, want),
            Branch::True => Ok(self.lower.truth(true).into()),
            Branch::Missing => Ok(Expression::NOTHING),
            Branch::Zero => Ok(Expression::Nothing(Absence::Discarded)),
        }
    }

    fn skip_branch(&mut self, branch: Branch) {
        if let Branch::Forms(forms) = branch {
            self.skip(forms);
        }
    }

    /// Builds an `If` for each clause that options do not decide, each inside the else block of the previous one.
    fn chain(
        &mut self,
        clauses: &[(Form, Branch)],
        mut otherwise: Branch,
        whole_want: Want,
        form: Form,
    ) -> Checked<Expression> {
        let is_partial =
            matches!((otherwise, clauses), (Branch::Missing, _) | (_, [(_, Branch::Missing)]));
        let want = if is_partial { whole_want.dropped() } else { whole_want };
        let (mut open, mut arms) = (self.code.constructs.take(), self.code.arms.take());
        for (index, &(test, branch)) in clauses.iter().enumerate() {
            let condition = match self.decided_test(test) {
                (condition, None) => condition,
                (_, Some(false)) => {
                    self.skip_branch(branch);
                    continue;
                }
                (_, Some(true)) => {
                    for &(test, later) in &clauses[index + 1..] {
                        self.skip(List::of(test));
                        self.skip_branch(later);
                    }
                    self.skip_branch(std::mem::replace(&mut otherwise, branch));
                    break;
                }
            };
            let construct = self.lower.builder.open(Op::If, &[condition.value]);
            let arm = self.branch(branch, want, form);
            self.lower.builder.next_block(construct);
            open.push((construct, self.lower.known_integer(condition), arm));
            arms.extend(arm);
        }
        if open.is_empty() {
            self.code.constructs.give(open);
            self.code.arms.give(arms);
            return self.taken(otherwise, whole_want);
        }
        let last = self.branch(otherwise, want, form);
        arms.extend(last);
        let joined = self.join(&arms, want);
        let (ty, mut completes, mut inner) =
            (joined.map_or(Type::VOID, Joined::ty), last.is_some(), None);
        let mut constant = last.and_then(|arm| self.lower.constant_of(arm));
        while let Some((construct, known, arm)) = open.pop() {
            if let Some(inner) = inner {
                self.lower.statement(Op::Exit, &[inner][..usize::from(ty != Type::VOID)]);
            }
            completes |= arm.is_some();
            self.lower.close(construct, if completes { ty } else { Type::VOID }, completes);
            self.code.frame.has_constant_test |= known.is_some();
            // A choice among constants by a constant test is a constant, whatever its size and type.
            constant = match known {
                Some(0) => constant,
                Some(_) => arm.and_then(|arm| self.lower.constant_of(arm)),
                None => None,
            };
            inner = Some(constant.unwrap_or(self.lower.flatten(construct)));
        }
        self.code.constructs.give(open);
        self.code.arms.give(arms);
        inner
            .zip(joined)
            .and_then(|(value, joined)| self.lower.results(value, joined, form))
            .ok_or(Stop::Silent)
    }

    pub(super) fn conditional(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([test, then], otherwise) =
            self.with_optional(site, site.rest).map_err(|fault| match site.rest.len() {
                4.. => fault.help(
                    "each branch is one form: wrap several in `progn`, or write `when` or `cond`",
                ),
                _ => fault,
            })?;
        let otherwise = otherwise.map_or(Branch::Missing, |form| Branch::Forms(List::of(form)));
        self.chain(&[(test, Branch::Forms(List::of(then)))], otherwise, want, site.form)
    }

    /// `when`, or `unless`.
    pub(super) fn one_sided(&mut self, site: Site, when: bool, want: Want) -> Checked<Expression> {
        let ([test], body) = self.leading(site)?;
        let (then, otherwise) = if when {
            (Branch::Forms(body), Branch::Missing)
        } else {
            (Branch::Missing, Branch::Forms(body))
        };
        self.chain(&[(test, then)], otherwise, want, site.form)
    }

    pub(super) fn cond(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let (mut clauses, mut otherwise) = (Vec::with_capacity(site.rest.len()), Branch::Missing);
        for clause in site.rest.iter() {
            let ([test], body) =
                self.leading(Site { form: clause, rest: self.list_in(site, clause)?, ..site })?;
            let branch = if body.is_empty() { Branch::True } else { Branch::Forms(body) };
            match self.forms().symbol(test) {
                Some(known::T) => {
                    otherwise = branch;
                    break;
                }
                Some(known::OTHERWISE) => {
                    return Err(self
                        .fault(test, "`otherwise` belongs to `case`")
                        .help("write `t` for the last clause of `cond`")
                        .into());
                }
                _ => clauses.push((test, branch)),
            }
        }
        self.chain(&clauses, otherwise, want, site.form)
    }

    pub(super) fn case(
        &mut self,
        site: Site,
        is_exhaustive: bool,
        want: Want,
    ) -> Checked<Expression> {
        let ([key], clauses) = self.leading(site)?;
        let before = self.context.read_counts;
        let key = self.case_key(key);
        let (key, count) = self.recover(key).unzip();
        let (ty, key) = (key.map(|key| key.ty), key.unwrap_or_else(|| self.lower.zero(Type::INT)));
        let (mut operands, mut branches) = (vec![key.value; 2], Vec::new());
        let otherwise = self.case_clauses(site, clauses, ty, &mut operands, &mut branches)?;
        if let Some(count) = count.flatten() {
            for &value in operands[2..].iter().step_by(2) {
                self.check_count_key(count, self.lower.known_integer(Typed { value, ..key }))?;
            }
        }
        if let (true, Branch::Missing, Some(ty), false) =
            (is_exhaustive, otherwise, ty, self.context.failed)
        {
            self.check_exhaustive(site.form, ty, &operands[2..])?;
        }
        let otherwise = match (otherwise, clauses.split_last()) {
            (Branch::Missing, Some(_)) if is_exhaustive => Branch::Zero,
            (Branch::Forms(_), Some((_, last))) if is_exhaustive => {
                let fault = self.fault(last, "`ecase` has no clause for other keys");
                return Err(fault.help("write `case`").into());
            }
            _ => otherwise,
        };
        branches.push(otherwise);
        if self.is_decided(key, before) && ty.is_some() {
            let chosen = branches.remove(chosen_case(key.value, &operands[2..], branches.len()));
            branches.into_iter().for_each(|branch| self.skip_branch(branch));
            return self.taken(chosen, want);
        }
        let want = if matches!(otherwise, Branch::Missing) { want.dropped() } else { want };
        operands[1] = Value::literal(branches.len() as u32);
        let switched = self.lower.switch_operands(key, &operands);
        let (construct, mut arms) = (self.lower.builder.open(Op::Switch, &switched), Vec::new());
        let chosen =
            key.value.as_constant().map(|_| chosen_case(key.value, &operands[2..], branches.len()));
        self.code.frame.has_constant_test |= chosen.is_some();
        let mut chosen_arm = None;
        for (index, branch) in branches.into_iter().enumerate() {
            self.lower.builder.next_block(construct);
            let arm = self.branch(branch, want, site.form);
            chosen_arm = chosen_arm.or(arm.filter(|_| chosen == Some(index)));
            arms.extend(arm);
        }
        let joined = self.join(&arms, want);
        self.lower.close(construct, joined.map_or(Type::VOID, Joined::ty), !arms.is_empty());
        let value =
            chosen_arm.and_then(|arm| self.lower.constant_of(arm)).unwrap_or(construct.value());
        joined.and_then(|joined| self.lower.results(value, joined, site.form)).ok_or(Stop::Silent)
    }

    fn case_key(&mut self, form: Form) -> Checked<(Typed, Option<Count>)> {
        let argument = self.single(form)?;
        let key = self.lower.typed(argument)?;
        if key.ty.is_integer() || key.ty.has(Scalar::Enum) {
            Ok((key, self.lower.count_at(argument.form)))
        } else {
            Err(self.lower.mismatch(argument, Type::INT, "the key of `case`").into())
        }
    }

    /// Adds each reachable clause of a `case`, and returns the default. `ty` is `None` if the key has an error or
    /// leaves by `return`, and the clauses' keys may then have any integer type.
    fn case_clauses(
        &mut self,
        site: Site,
        clauses: List,
        ty: Option<Type>,
        operands: &mut Vec<Value>,
        branches: &mut Vec<Branch>,
    ) -> Checked<Branch> {
        let mut taken = FastMap::default();
        for (index, clause) in clauses.iter().enumerate() {
            let ([keys], body) =
                self.leading(Site { form: clause, rest: self.list_in(site, clause)?, ..site })?;
            if matches!(self.forms().symbol(keys), Some(known::T | known::OTHERWISE)) {
                return match index + 1 == clauses.len() {
                    true => Ok(Branch::Forms(body)),
                    false => Err(self
                        .fault(keys, "this clause takes every key, so none after it is reached")
                        .help("move it to the end")
                        .into()),
                };
            }
            let before = operands.len();
            for key in self.forms().list(keys).unwrap_or(List::of(keys)).iter() {
                self.count_forms(1, key)?;
                let value = self.constant(key, "a key of `case`").and_then(|key| {
                    let ty = match ty {
                        Some(ty) => ty,
                        None if self.lower.typed(key)?.ty.is_integer() => self.lower.typed(key)?.ty,
                        None => key.ty().filter(|own| own.has(Scalar::Enum)).unwrap_or(Type::INT),
                    };
                    Ok(self.fit_key(key, ty)?)
                });
                // As in Lisp, a key that is listed twice belongs to the first clause.
                if let Some(key) =
                    self.recover(value).filter(|key| taken.insert(key.value, ()).is_none())
                {
                    operands.extend([key.value, Value::literal(branches.len() as u32)]);
                }
            }
            if operands.len() > before {
                branches.push(Branch::Forms(body));
            }
        }
        Ok(Branch::Missing)
    }

    /// Checks `and` or `or`. The IR does not nest deeper as the number of operands grows.
    pub(super) fn connective(
        &mut self,
        site: Site,
        is_and: bool,
        want: Want,
    ) -> Checked<Expression> {
        let Some((first, rest)) = site.rest.split_first() else {
            return Ok(self.lower.truth(is_and).into());
        };
        // Every operand but the last decides whether the next one runs.
        let last = rest.split_last().map_or(first, |(_, last)| last);
        if want.is_nothing()
            && let Some(fault) = self.dropped_comparison(last)
        {
            return Err(fault.into());
        }
        let variables = self.context.read_counts.variables;
        let (mut so_far, mut truth) = self.decided_test(first);
        let mut rest = rest;
        while let Some((form, later)) = rest.split_first().filter(|_| truth != Some(!is_and)) {
            so_far = self.short_circuit(so_far, is_and, form, &mut |checker| {
                let test;
                (test, truth) = checker.decided_test(form);
                test
            });
            rest = later;
        }
        if truth != Some(!is_and) {
            return Ok(so_far.into());
        }
        // Options decide the whole form, so the variables that earlier operands read do not count.
        self.skip(rest);
        self.context.read_counts.variables = variables;
        Ok(self.lower.truth(!is_and).into())
    }

    /// If `so_far` equals `goes_on`, evaluates `next` and gives its value. Otherwise it gives `so_far`.
    pub(super) fn short_circuit(
        &mut self,
        so_far: Typed,
        goes_on: bool,
        form: Form,
        next: &mut dyn FnMut(&mut Self) -> Typed,
    ) -> Typed {
        let construct = self.lower.builder.open(Op::If, &[so_far.value]);
        if self.lower.known_integer(so_far) == Some(goes_on.into()) {
            let value = next(self);
            if self.lower.builder.is_reachable() {
                self.lower.builder.function.instructions[construct.index].op = Op::Nop;
                return value;
            }
            // The code after this must be as reachable as it would be after an unknown test. The first block has
            // exited, so the `If` is rewritten to have a true test.
            self.lower.builder.next_block(construct);
            if self.lower.builder.is_reachable() {
                let always = self.lower.truth(true).value;
                self.lower.builder.function.rewrite(
                    construct.index,
                    Op::If,
                    Type::VOID.ir(),
                    &[always],
                );
            }
            self.lower.statement(Op::Exit, &[]);
            self.lower.close(construct, Type::VOID, true);
            return so_far;
        }
        let mut arms = Vec::with_capacity(2);
        for side in [true, false] {
            self.lower.builder.next_block(construct);
            let value = if side == goes_on { next(self) } else { self.lower.truth(side) };
            arms.extend(self.lower.exit(Op::Exit, Given::Values(value.into(), form)));
        }
        self.join(&arms, Want::One);
        self.lower.close(construct, Type::BOOL, true);
        let value = self.lower.flatten(construct);
        if so_far.value.as_constant().is_some() { so_far } else { Typed { value, ty: Type::BOOL } }
    }
}
