//! The extended `loop`. It is lowered to a block that holds a loop, which any of its tests can end,
//! and then the `finally` forms.

use clsl_base::{Each, Id, Symbol, known};
use clsl_ir::ir::Op;

use super::clauses::{Action, Bound, Clauses, Driver, Gather, Range, Variable};
use super::exits::Target;
use super::place::{Place, PlaceKind};
use super::special::Site;
use super::{Meaning, NameKind, Seen, form::Use};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Expression, Single, Typed, Want};
use crate::syntax::{Form, List, Literal};
use crate::types::Type;

/// A variable that may get its type only inside the loop, from its first value.
#[derive(Clone, Copy)]
struct Late {
    name: Option<Form>,
    ty: Option<Type>,
    /// A reserved position before the loop, for the store of a zero. It is `None` in unreachable code.
    room: Option<usize>,
    place: Option<Id<Place>>,
}

#[derive(Clone, Copy)]
struct Counter {
    place: Id<Place>,
    step: Typed,
    limit: Option<Typed>,
    descends: bool,
    reaches_limit: bool,
}

/// What a driver clause does in each iteration.
enum Stepper {
    Count(Counter),
    Across(Counter, Id<Place>, Late),
    Then(Late, Form, Form),
    Each(Late, Form),
    While(Form, bool),
}

struct Rounds {
    site: Site,
    name: Symbol,
    target: Id<Target>,
    /// Each accumulator. A minimum or a maximum also has a flag that says whether it has received a value.
    totals: Vec<(Late, Option<Id<Place>>)>,
}

impl Checker<'_> {
    pub(super) fn extended_loop(
        &mut self,
        site: Site,
        unrolls: bool,
        want: Want,
    ) -> Checked<Expression> {
        let clauses = self.clauses(site.rest)?;
        let name = clauses.name.unwrap_or(known::NIL);
        // A `loop` uses more of the Rust stack than other forms do.
        self.depth += 2;
        let values = self.in_block(name, site.form, want, &mut |checker| {
            checker.iterate(site, &clauses, unrolls)
        });
        self.depth -= 2;
        values
    }

    fn iterate(&mut self, site: Site, clauses: &Clauses, unrolls: bool) -> Checked<Expression> {
        let (seen, form) = (self.code.scope.seen(), site.form);
        let (mut steppers, mut totals) = (Vec::new(), Vec::new());
        for driver in &clauses.drivers {
            let prepared = self.prepare(driver, seen);
            let prepared = match driver.variable() {
                Some(name) => self.recover_binding(name, prepared),
                None => self.recover(prepared),
            };
            steppers.extend(prepared.flatten());
        }
        for total in &clauses.totals {
            let unset = self.lower.truth(false);
            let has_value = total.is_extreme.then(|| self.hidden(unset));
            totals.push((self.late(total.name, total.ty, seen)?, has_value));
        }
        // The first counter steps at the end of the iteration, where GPU drivers recognize a loop's counter.
        let (leader, others) = match &mut steppers[..] {
            [Stepper::Count(counter), others @ ..] => (Some(*counter), others),
            all => (None, all),
        };
        let differs =
            |stepper: &Stepper| !matches!(stepper, Stepper::Each(..) | Stepper::While(..));
        let [no, yes] = [false, true].each(|truth| self.lower.truth(truth));
        let is_first = others.iter().any(differs).then(|| self.hidden(yes));
        let opened = self.open_loop(Want::Nothing, unrolls);
        let mut rounds =
            Rounds { site, name: clauses.name.unwrap_or(known::NIL), target: opened.1, totals };
        self.code.scope.bind(NameKind::Finish, known::LOOP, Meaning::Block(opened.1));
        let mut round = |checker: &mut Self| -> Checked<()> {
            leader.map_or(Ok(()), |counter| checker.test_counter(counter, &rounds))?;
            for run in others.chunk_by_mut(|a, b| differs(a) && differs(b)) {
                match is_first.filter(|_| differs(&run[0])) {
                    Some(is_first) => {
                        let is_first = checker.read_place(is_first, form)?;
                        let mut goes_on = true;
                        checker.either(is_first, &mut |checker, is_first| {
                            // If the first iteration cannot complete, later ones are unreachable.
                            if !goes_on {
                                checker.lower.statement(Op::Unreachable, &[]);
                            }
                            run.iter_mut()
                                .try_for_each(|one| checker.step_one(one, is_first, &rounds))?;
                            goes_on = checker.lower.builder.is_reachable();
                            Ok(())
                        })?;
                    }
                    None => checker.step_one(&mut run[0], true, &rounds)?,
                }
            }
            checker.act(&clauses.actions, &mut rounds)?;
            is_first.map_or(Ok(()), |is_first| checker.write_place(is_first, no, form))?;
            leader.map_or(Ok(()), |counter| checker.advance(counter, &rounds))
        };
        let checked = round(self);
        let checked = self.recover(checked);
        let ended = self.close_loop(opened, None, form);
        checked.ok_or(Stop::Silent)?;
        self.code.scope.bind(NameKind::Finish, known::LOOP, Meaning::Failed);
        for stepper in &steppers {
            // After its last step, a counter may be past its bounds.
            if let Stepper::Count(counter) = stepper
                && let PlaceKind::Variable(variable) = self.root(counter.place)
            {
                self.code.variables[variable].is_natural = false;
            }
            if let Stepper::Then(late, ..) | Stepper::Each(late, _) = stepper {
                self.leave_untyped(late, false);
            }
        }
        clauses.finally.iter().for_each(|forms| self.statements(*forms));
        ended?;
        match rounds.totals.iter().find(|(total, _)| total.name.is_none()) {
            Some((Late { place: Some(place), .. }, _)) => Ok(self.read_place(*place, form)?.into()),
            Some(_) if self.is_in_doubt() => Err(Stop::Silent),
            Some(_) => Ok(Expression::One(Single::Literal(Literal::Integer(0)))),
            None => Ok(Expression::NOTHING),
        }
    }

    pub(super) fn loop_finish(&mut self, site: Site) -> Checked<Expression> {
        let [] = self.operands(site)?;
        let Some(Meaning::Block(target)) = self.code.scope.find(NameKind::Finish, known::LOOP)
        else {
            let help = "it ends a `loop` that has clauses, from any but `finally`; leave another loop with `return`";
            return Err(self.misplaced(site, help).into());
        };
        self.leave(target, Some(Expression::NOTHING), site.form);
        Err(Stop::Silent)
    }

    /// Makes a variable that has no name, and is always read from memory.
    pub(super) fn hidden(&mut self, first: Typed) -> Id<Place> {
        let variable = self.new_variable(known::LOOP, first);
        self.code.variables[variable].assigned = true;
        self.variable_place(variable)
    }

    fn named(&mut self, name: Form, first: Typed) -> Checked<Id<Place>> {
        let (symbol, first) = (self.variable_name(name, None)?, self.lower.storable(first, name)?);
        let variable = self.new_variable(symbol, first);
        self.code.variables[variable].assigned = true;
        let place = self.variable_place(variable);
        self.bind(symbol, Meaning::Place(place));
        Ok(place)
    }

    fn late(&mut self, name: Option<Form>, ty: Option<Type>, seen: Seen) -> Checked<Late> {
        if let Some(name) = name {
            self.bind(self.variable_name(name, Some(seen))?, Meaning::Untyped);
        }
        let room = self.lower.builder.is_reachable().then(|| self.lower.builder.reserve());
        let mut late = Late { name, ty, room, place: None };
        if let Some(ty) = ty {
            self.settle_type(&mut late, ty)?;
        }
        Ok(late)
    }

    /// Creates the variable now that its type is known. It is zero when the loop starts.
    fn settle_type(&mut self, late: &mut Late, ty: Type) -> Checked<Id<Place>> {
        let zero = self.lower.zero(ty);
        let place = match late.name {
            Some(name) => self.named(name, zero)?,
            None => self.hidden(zero),
        };
        if let PlaceKind::Variable(variable) = self.code.places[place].kind {
            self.move_first_store(variable, late.room);
        }
        (late.place, late.ty) = (Some(place), Some(ty));
        Ok(place)
    }

    fn place_for(&mut self, late: &mut Late, value: Argument) -> Checked<Id<Place>> {
        if let Some(place) = late.place {
            return Ok(place);
        }
        let typed = self.lower.typed(value)?;
        self.settle_type(late, self.lower.storable(typed, value.form)?.ty)
    }

    fn set_late(&mut self, late: &mut Late, value: Checked<Argument>) {
        let stored = value.and_then(|value| {
            let place = self.place_for(late, value)?;
            self.store(place, late.name.unwrap_or(value.form), value)
        });
        // A local function in dead code is reachable itself, and may read a variable that has no value.
        let has_no_value = self.recover(stored).is_none();
        self.leave_untyped(late, has_no_value || !self.lower.builder.is_reachable());
    }

    /// Whether a form may have given no value because of an error or an unknown type, and not because it exits.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.context.failed || self.context.is_outline
    }

    /// Binds a variable that got no value, so that later uses are errors. In dead code they are silently accepted.
    fn leave_untyped(&mut self, late: &Late, is_dead: bool) {
        if let (Some(name), None) =
            (late.name.and_then(|name| self.forms().symbol(name)), late.place)
        {
            self.bind(
                name,
                if is_dead || self.is_in_doubt() { Meaning::Failed } else { Meaning::Untyped },
            );
        }
    }

    /// Evaluates what a clause needs before the first iteration.
    fn prepare(&mut self, driver: &Driver, seen: Seen) -> Checked<Option<Stepper>> {
        Ok(Some(match *driver {
            Driver::With(Variable { name, ty }, value) => {
                self.variable_name(name, Some(seen))?;
                let value = value.map(|value| self.single(value)).transpose()?;
                let first = match (value, ty) {
                    (Some(value), Some(ty)) => {
                        self.lower.expect(value, ty, |_| "this variable's value".to_owned())?
                    }
                    (Some(value), None) => self.lower.typed(value)?,
                    (None, Some(ty)) => self.lower.zero(ty),
                    (None, None) => {
                        let fault = self.fault(name, "this variable has no value, and so no type");
                        return Err(fault.help("write `=` and its first value").into());
                    }
                };
                let place = self.named(name, first)?;
                value.into_iter().for_each(|value| self.note_stored(place, value));
                return Ok(None);
            }
            Driver::Range(variable, ref range) => {
                self.variable_name(variable.name, Some(seen))?;
                Stepper::Count(self.range(variable, range)?)
            }
            Driver::Across(Variable { name, ty }, form) => {
                let sequence = self.whole(form, Use::Read(Want::One))?;
                let mut sequence = self.through_slice(sequence, form)?;
                self.check_sequence(self.place_type(sequence), form, "across")?;
                // A buffer is read in place. Any other sequence is copied, as if it were bound to a variable.
                let element = self.types().element(self.place_type(sequence));
                if !matches!(self.root(sequence), PlaceKind::Global(_) | PlaceKind::Elements { .. })
                    || element.is_handle()
                {
                    let value = self.read_place(sequence, form)?;
                    sequence = match value.value.as_constant() {
                        Some(_) => self.value_place(value),
                        None => self.hidden(value),
                    };
                }
                let length = self.place_length(sequence);
                Stepper::Across(
                    self.counter_below(length),
                    sequence,
                    self.late(Some(name), ty, seen)?,
                )
            }
            Driver::Equals(Variable { name, ty }, first, then) => {
                let late = self.late(Some(name), ty, seen)?;
                then.map_or(Stepper::Each(late, first), |then| Stepper::Then(late, first, then))
            }
            Driver::Repeat(count) => {
                let count = self.loop_count(count, None, "the count of `repeat`")?.0;
                Stepper::Count(self.counter_below(count))
            }
            Driver::While(test, goes_on) => Stepper::While(test, goes_on),
        }))
    }

    fn counter_below(&mut self, limit: Typed) -> Counter {
        let (zero, step) = (self.lower.zero(limit.ty), self.lower.constant(limit.ty, 1));
        let (place, limit) = (self.hidden(zero), Some(limit));
        Counter { place, step, limit, descends: false, reaches_limit: false }
    }

    fn range(&mut self, Variable { name, ty }: Variable, range: &Range) -> Checked<Counter> {
        let written = range.forms.iter().map(|(_, form)| self.single(*form));
        let written = written.collect::<Checked<Vec<_>>>()?;
        self.lower.check_counts(written.iter().copied())?;
        let is_written = ty.is_none() && written.iter().all(|value| value.literal().is_some());
        let ty = ty.or_else(|| written.iter().find_map(|value| value.ty()));
        let ty = ty.or_else(|| self.lower.common_type(written.iter().copied()).ok());
        let counts =
            |ty: &Type| ty.is_integer() || matches!(*ty, Type::HALF | Type::FLOAT | Type::DOUBLE);
        let Some(ty) = ty.filter(counts) else {
            return Err(self
                .fault(name, "`for` counts in an integer, a `:half`, a `:float` or a `:double`")
                .help("step any other value with `for variable = first then next`")
                .into());
        };
        let (mut start, mut step, mut limit) =
            (self.lower.zero(ty), self.lower.constant(ty, 1), None);
        for (&(bound, form), value) in range.forms.iter().zip(written) {
            if bound == Bound::Step && value.literal().is_some() {
                let zero = Argument { single: Single::Literal(Literal::Integer(0)), form };
                let is_positive =
                    self.apply_for_value(self.row_named(">")?, form, &[value, zero])?;
                if self.lower.known_integer(is_positive) == Some(0) {
                    let fault = self.fault(form, "the step after `by` must be above zero");
                    return Err(fault.help("count down with `downto` or `above`").into());
                }
            }
            let role =
                |lower: &crate::lower::Lower| format!("as `{}` counts, this", lower.brief(name));
            let value = self.lower.expect(value, ty, role)?;
            match bound {
                Bound::Start => start = value,
                Bound::Limit => limit = Some(value),
                Bound::Step => step = value,
            }
        }
        let place = self.named(name, start)?;
        if let PlaceKind::Variable(variable) = self.code.places[place].kind {
            let [start, limit] =
                [Some(start), limit].each(|bound| self.lower.known_integer(bound?));
            let least = match range.descends {
                true => limit.map(|limit| limit.saturating_add((!range.reaches_limit).into())),
                false => limit.and(start),
            };
            let variable = &mut self.code.variables[variable];
            variable.is_stepped = true;
            variable.is_natural =
                is_written && ty == Type::INT && least.is_some_and(|least| least >= 0);
        }
        Ok(Counter {
            place,
            step,
            limit,
            descends: range.descends,
            reaches_limit: range.reaches_limit,
        })
    }

    /// Builds an `If`, and calls `side` to build each of its two blocks.
    fn either(
        &mut self,
        test: Typed,
        side: &mut dyn FnMut(&mut Self, bool) -> Checked<()>,
    ) -> Checked<()> {
        let construct = self.lower.builder.open(Op::If, &[test.value]);
        let (mut completes, mut checked) = (false, Ok(()));
        for truth in [true, false] {
            self.lower.builder.next_block(construct);
            checked = checked.and_then(|()| side(self, truth));
            completes |= self.lower.builder.is_reachable();
            self.lower.statement(Op::Exit, &[]);
        }
        self.lower.close(construct, Type::VOID, completes);
        checked
    }

    /// Leaves the loop for its `finally` forms, unless the value of `test` equals `goes_on`.
    fn end_unless(&mut self, test: Typed, goes_on: bool, rounds: &Rounds) -> Checked<()> {
        self.either(test, &mut |checker, truth| {
            if truth != goes_on {
                checker.leave(rounds.target, Some(Expression::NOTHING), rounds.site.form);
            }
            Ok(())
        })
    }

    fn test_counter(&mut self, counter: Counter, rounds: &Rounds) -> Checked<()> {
        let Some(limit) = counter.limit else { return Ok(()) };
        let value = self.read_place(counter.place, rounds.site.form)?;
        let (low, high) = if counter.descends { (limit, value) } else { (value, limit) };
        let op = if counter.reaches_limit { Op::LessEqual } else { Op::Less };
        let is_within = self.lower.binary(op, low, high);
        self.end_unless(is_within, true, rounds)
    }

    /// Steps a counter. The loop ends if the counter wraps or does not move, since it would never pass its limit.
    fn advance(&mut self, counter: Counter, rounds: &Rounds) -> Checked<()> {
        let Counter { place, step, limit, descends, reaches_limit } = counter;
        let old = self.read_place(place, rounds.site.form)?;
        let new = self.lower.binary(if descends { Op::Subtract } else { Op::Add }, old, step);
        self.write_place(place, new, rounds.site.form)?;
        let known = self.lower.known_integer(step);
        if limit.is_none() || (known == Some(1) && !reaches_limit) {
            return Ok(());
        }
        let mut moved = self.lower.binary(if descends { Op::Less } else { Op::Greater }, new, old);
        if step.ty.is_signed() && known.is_none_or(|step| step < 0) {
            let is_positive = self.lower.against(Op::Greater, step, 0);
            moved = self.lower.binary(Op::And, moved, is_positive);
        }
        self.end_unless(moved, true, rounds)
    }

    fn step_one(&mut self, stepper: &mut Stepper, is_first: bool, rounds: &Rounds) -> Checked<()> {
        if let Stepper::Count(counter) | Stepper::Across(counter, ..) = *stepper {
            if !is_first {
                self.advance(counter, rounds)?;
            }
            self.test_counter(counter, rounds)?;
        }
        let (late, value) = match stepper {
            Stepper::Count(_) => return Ok(()),
            Stepper::While(test, goes_on) => {
                return self.act_while(*test, *goes_on, rounds);
            }
            Stepper::Across(counter, sequence, late) => {
                let form = late.name.unwrap_or(rounds.site.form);
                let index = self.read_place(counter.place, form)?;
                let element = self.part_place(*sequence, index, None);
                (late, Ok(Argument::of(self.read_place(element, form)?, form)))
            }
            Stepper::Then(late, _, form) if !is_first => (late, self.single(*form)),
            Stepper::Then(late, form, _) | Stepper::Each(late, form) => (late, self.single(*form)),
        };
        self.set_late(late, value);
        Ok(())
    }

    fn act_while(&mut self, test: Form, goes_on: bool, rounds: &Rounds) -> Checked<()> {
        // `while t` never ends the loop, so it leaves the loop's value to a `return`.
        let always = if goes_on { known::T } else { known::NIL };
        if self.forms().symbol(test) == Some(always) && !self.context.failed {
            return Ok(());
        }
        let test = self.test(test);
        self.end_unless(test, goes_on, rounds)
    }

    fn act(&mut self, actions: &[Action], rounds: &mut Rounds) -> Checked<()> {
        for action in actions {
            match *action {
                Action::While(test, goes_on) => self.act_while(test, goes_on, rounds)?,
                Action::Do(forms) => self.statements(forms),
                Action::Return(word, value) => {
                    let site = Site { form: word, rest: List::of(value), ..rounds.site };
                    let left = self.exit_block(rounds.name, site);
                    self.recover(left);
                }
                Action::Gather(gather, form, total) => {
                    let gathered = self.gather_into(gather, form, total, rounds);
                    let has_no_value = self.recover(gathered).is_none();
                    self.leave_untyped(&rounds.totals[total].0, has_no_value);
                }
                Action::If(test, ref sides) => {
                    let test = self.test(test);
                    self.depth += 1;
                    let checked = self.either(test, &mut |checker, truth| {
                        checker.act(&sides[usize::from(!truth)], rounds)
                    });
                    self.depth -= 1;
                    checked?;
                }
            }
        }
        Ok(())
    }

    fn gather_into(
        &mut self,
        gather: Gather,
        form: Form,
        total: usize,
        rounds: &mut Rounds,
    ) -> Checked<()> {
        let (late, has_value) = &mut rounds.totals[total];
        let value = match gather {
            Gather::Count => {
                let (test, ty) = (self.test(form), late.ty.unwrap_or(Type::INT));
                let zero = self.lower.zero(if ty.is_scalar() && ty.erased() == ty {
                    ty
                } else {
                    Type::INT
                });
                Argument::of(self.lower.replace(test, 1, zero), form)
            }
            _ => self.single(form)?,
        };
        let place = self.place_for(late, value)?;
        let (name, operator) = (late.name.unwrap_or(form), gather.operator());
        let mut combine = |checker: &mut Self, has_value: bool| {
            let mut new = value;
            if has_value {
                let old = Argument::of(checker.read_place(place, form)?, name);
                let row = checker.row_named(operator)?;
                new = Argument::of(checker.apply_for_value(row, form, &[old, value])?, form);
            }
            checker.store(place, name, new).map(drop)
        };
        let Some(flag) = *has_value else { return combine(self, true) };
        let (has_value, yes) = (self.read_place(flag, form)?, self.lower.truth(true));
        self.write_place(flag, yes, form)?;
        self.either(has_value, &mut combine)
    }
}
