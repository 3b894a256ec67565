//! `dotimes`, `do` and the simple `loop`.

use clsl_base::{Id, Symbol, known};
use clsl_ir::ir::{Construct, Local, Op, Value};

use super::exits::Target;
use super::place::PlaceKind;
use super::special::Site;
use super::{Declarations, Meaning, NameKind};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Expression, Given, Joined, Typed, Want};
use crate::syntax::{Form, List};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn open_loop(&mut self, want: Want, unrolls: bool) -> (Construct, Id<Target>) {
        let target = self.new_target(Op::ExitLoop, want);
        self.code.frame.loops.push(target);
        self.code.frame.loop_depth += 1;
        let hint = [Value::literal(1)];
        (self.lower.builder.open(Op::Loop, &hint[..usize::from(unrolls)]), target)
    }

    /// Opens a loop that `return` leaves.
    fn open_returning(&mut self, want: Want, unrolls: bool) -> (Construct, Id<Target>) {
        let opened = self.open_loop(want, unrolls);
        self.code.scope.bind(NameKind::Block, known::NIL, Meaning::Block(opened.1));
        opened
    }

    /// Ends a loop's body. `counter` is the local of a variable to increment in each iteration.
    pub(super) fn close_loop(
        &mut self,
        opened: (Construct, Id<Target>),
        counter: Option<Typed>,
        form: Form,
    ) -> Checked<Expression> {
        self.code.frame.loop_depth -= 1;
        self.end_rounds(opened, counter, form)
    }

    /// Ends the construct of a loop or a block.
    pub(super) fn end_rounds(
        &mut self,
        (construct, target): (Construct, Id<Target>),
        counter: Option<Typed>,
        form: Form,
    ) -> Checked<Expression> {
        self.lower.statement(Op::Continue, &[]);
        self.lower.builder.next_block(construct);
        if let Some(Typed { value: local, ty }) = counter {
            let count = self.lower.raw(Op::Load, ty, &[local]);
            let next = self.lower.against(Op::Add, count, 1);
            self.lower.statement(Op::Store, &[local, next.value]);
        }
        self.lower.statement(Op::NextIteration, &[]);
        self.code.frame.loops.pop();
        let target = &mut self.code.targets[target];
        let (arms, passing, want) =
            (std::mem::take(&mut target.arms), std::mem::take(&mut target.passing), target.want);
        let joined = self.join(&arms, want);
        self.lower.close(construct, joined.map_or(Type::VOID, Joined::ty), !arms.is_empty());
        self.resume_exits(&passing);
        self.outcome(construct.value(), joined, form)
    }

    /// The values of a loop or a call. If control never comes out of it, this also ends the current block.
    pub(super) fn outcome(
        &mut self,
        value: Value,
        joined: Option<Joined>,
        form: Form,
    ) -> Checked<Expression> {
        if joined == Some(Joined::Never) {
            self.lower.statement(Op::Unreachable, &[]);
        }
        joined.and_then(|joined| self.lower.results(value, joined, form)).ok_or(Stop::Silent)
    }

    fn loop_body(&mut self, forms: List, help: &str) {
        match forms
            .iter()
            .find(|form| self.forms().symbol(*form).is_some_and(|name| name != known::NIL))
        {
            Some(word) => self.report(
                self.fault(
                    word,
                    format!(
                        "`{}` stands alone in a loop's body, which takes only forms in parentheses",
                        self.lower.brief(word)
                    ),
                )
                .help(help),
            ),
            None => self.statements(forms),
        }
    }

    pub(super) fn any_loop(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let (mut declarations, rest) = self.declarations(site.rest);
        let unrolls = declarations.unroll.take().is_some();
        self.declare(&declarations);
        if rest
            .get(0)
            .and_then(|first| self.forms().symbol(first))
            .is_some_and(|word| word != known::NIL)
        {
            return self.extended_loop(Site { rest, ..site }, unrolls, want);
        }
        let opened = self.open_returning(want, unrolls);
        self.loop_body(
            rest,
            "a `loop` with clauses starts with one, as in `(loop for i below n do ...)`",
        );
        self.allow_for_faults(opened.1);
        self.close_loop(opened, None, site.form)
    }

    /// Ends the body of a loop that has no test. A form with an error may have held the only exit, so an exit is then
    /// added, and the code after the loop is still checked.
    fn allow_for_faults(&mut self, target: Id<Target>) {
        if self.context.failed {
            let arm = self.lower.exit(Op::ExitLoop, Given::Failed);
            self.code.targets[target].arms.extend(arm);
        }
    }

    pub(super) fn dotimes(&mut self, site: Site, want: Want) -> Checked<Expression> {
        // This block is for a `return` in the count.
        self.in_block(known::NIL, site.form, want, &mut |checker| checker.count_up(site, want))
    }

    fn count_up(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([head], body) = self.leading(site)?;
        let ([name, count], result) =
            self.with_optional(Site { form: head, ..site }, self.list_in(site, head)?)?;
        let name = self.variable_name(name, None)?;
        let (mut declarations, body) = self.declarations(body);
        let declared = declarations.type_of(name);
        let count = self.loop_count(count, declared, "the count of `dotimes`");
        let (count, is_written) = self.recover(count).unzip();
        self.dissolve_block();
        let (opened, counter) = self.begin_counting(name, count, head, want, &mut declarations);
        if let (Some(true), None, Some(Meaning::Place(place))) =
            (is_written, declared, self.code.scope.find(NameKind::Variable, name))
            && let PlaceKind::Variable(variable) = self.root(place)
        {
            self.code.variables[variable].is_natural = counter.0.ty == Type::INT;
        }
        let values = result.map_or(Ok(Expression::NOTHING), |result| self.form(result, want));
        let values = self.recover(values);
        self.leave(opened.1, values, result.unwrap_or(site.form));
        self.lower.close(counter.1, Type::VOID, true);
        let known = self.code.frame.counters.len();
        self.code.frame.counters.extend(
            count.and_then(|count| self.lower.known_integer(count)).map(|count| (counter.2, count)),
        );
        self.loop_body(body, "shader code has no `go`: remove the tag");
        self.code.frame.counters.truncate(known);
        self.close_loop(opened, Some(counter.0), site.form)
    }

    /// Opens the loop of a `dotimes`, binds its variable, and starts the block that runs once the count is reached.
    /// Returns the loop, and a tuple of the counter's local, the `If` that is still open, and the counter's value.
    fn begin_counting(
        &mut self,
        name: Symbol,
        count: Option<Typed>,
        head: Form,
        want: Want,
        declarations: &mut Declarations,
    ) -> ((Construct, Id<Target>), (Typed, Construct, Value)) {
        let ty = count.map_or(Type::INT, |count| count.ty);
        let (local, zero) = (
            self.lower.builder.local(Local { name: Some(name), ty: ty.ir(), initial: None }),
            self.lower.zero(ty),
        );
        let outer = std::mem::replace(&mut self.lower.builder.span, self.lower.forms.span(head));
        self.lower.statement(Op::Store, &[local, zero.value]);
        let opened = self.open_returning(want, declarations.unroll.take().is_some());
        let index = self.lower.raw(Op::Load, ty, &[local]);
        let bound = count
            .ok_or(Stop::Silent)
            .and_then(|_| self.bind_value(name, Argument::of(index, head), declarations));
        if let Some(variable) = self.recover_binding(head, bound) {
            self.code.variables[variable].counts = true;
        }
        self.declare(declarations);
        let more = self.lower.binary(Op::Less, index, count.unwrap_or(zero));
        let test = self.lower.builder.open(Op::If, &[more.value]);
        self.lower.statement(Op::Exit, &[]);
        self.lower.builder.next_block(test);
        self.lower.builder.span = outer;
        (opened, (Typed { value: local, ty }, test, index.value))
    }

    /// Evaluates a loop's count. Also returns whether the count is a literal.
    pub(super) fn loop_count(
        &mut self,
        form: Form,
        declared: Option<Type>,
        role: &str,
    ) -> Checked<(Typed, bool)> {
        let argument = self.single(form)?;
        let count = match declared {
            Some(ty) => self
                .lower
                .expect(argument, ty, |_| "as its variable is declared, the count".to_owned())?,
            None => self.lower.typed(argument)?,
        };
        match count.ty.is_integer() {
            true => Ok((count, argument.literal().is_some())),
            false => Err(self.lower.mismatch(Argument::of(count, form), Type::INT, role).into()),
        }
    }

    /// `do`, or `do*`, which binds and steps its variables one after another.
    pub(super) fn do_loop(&mut self, site: Site, in_turn: bool, want: Want) -> Checked<Expression> {
        self.in_block(known::NIL, site.form, want, &mut |checker| {
            checker.do_rounds(site, in_turn, want)
        })
    }

    fn do_rounds(&mut self, site: Site, in_turn: bool, want: Want) -> Checked<Expression> {
        let ([bindings, end], body) = self.leading(site)?;
        let ([test], results) =
            self.leading(Site { form: end, rest: self.list_in(site, end)?, ..site })?;
        let (mut declarations, body) = self.declarations(body);
        let steps = self.do_bindings(site, bindings, in_turn, &declarations)?;
        self.dissolve_block();
        let opened = self.open_returning(want, declarations.unroll.take().is_some());
        self.declare(&declarations);
        // With the test `nil`, only a `return` leaves, and that decides what the loop gives.
        let is_endless = self.forms().symbol(test) == Some(known::NIL) && results.is_empty();
        if !is_endless {
            let is_done = self.test(test);
            let ending = self.lower.builder.open(Op::If, &[is_done.value]);
            let values = self.body(results, want);
            let values = self.recover(values);
            self.leave(opened.1, values, results.split_last().map_or(end, |(_, last)| last));
            self.lower.builder.next_block(ending);
            self.lower.statement(Op::Exit, &[]);
            self.lower.close(ending, Type::VOID, true);
        }
        self.loop_body(body, "shader code has no `go`: remove the tag");
        for together in steps.chunks(if in_turn { 1 } else { usize::MAX }) {
            self.assign_together(together);
        }
        if is_endless {
            self.allow_for_faults(opened.1);
        }
        self.close_loop(opened, None, site.form)
    }

    /// Binds the variables of a `do`, and returns the name and the step form of each variable that has a step.
    fn do_bindings(
        &mut self,
        site: Site,
        bindings: Form,
        in_turn: bool,
        declarations: &Declarations,
    ) -> Checked<Vec<(Form, Form)>> {
        let (mut steps, mut waiting, seen) = (Vec::new(), Vec::new(), self.code.scope.seen());
        for form in self.list_in(site, bindings)?.iter() {
            let ([name, first], step) =
                self.with_optional(Site { form, ..site }, self.list_in(site, form)?)?;
            let first = self.single(first);
            let first = self.recover(first);
            steps.extend(step.map(|step| (name, step)));
            match in_turn {
                true => _ = self.bind_named(name, first, None, declarations),
                false => waiting.push((name, first)),
            }
        }
        for (name, first) in waiting {
            self.bind_named(name, first, Some(seen), declarations);
        }
        Ok(steps)
    }
}
