//! `dotimes`, `loop` and `return`.

use super::exits::Target;
use super::special::Site;
use super::{Declarations, Meaning, Space};
use crate::base::{Id, Symbol, known};
use crate::check::{Checked, Checker, Stop};
use crate::ir::{Construct, Local, Op, Value};
use crate::lower::{Argument, Expression, Joined, Typed, Want};
use crate::syntax::{Form, List};
use crate::types::Type;

impl Checker<'_> {
    fn open_loop(&mut self, want: Want) -> (Construct, Id<Target>) {
        let target = self.new_target(Op::ExitLoop, want);
        self.code.frame.loops.push(target);
        self.code.scope.bind(Space::Block, known::NIL, Meaning::Block(Some(target)));
        (self.lower.builder.open(Op::Loop, &[]), target)
    }

    /// Ends a loop's body. `counter` is the local of a variable that goes up by one.
    fn close_loop(
        &mut self,
        (construct, target): (Construct, Id<Target>),
        counter: Option<Typed>,
        form: Form,
    ) -> Checked<Expression> {
        self.lower.builder.push(Op::Continue, Type::VOID, &[]);
        self.lower.builder.next_block(construct);
        if let Some(Typed { value: local, ty }) = counter {
            let count = self.lower.raw(Op::Load, ty, &[local]);
            let next = self.lower.against(Op::Add, count, 1);
            self.lower.builder.push(Op::Store, Type::VOID, &[local, next.value]);
        }
        self.lower.builder.push(Op::NextIteration, Type::VOID, &[]);
        self.code.frame.loops.pop();
        let target = &mut self.code.targets[target];
        let (arms, passing, want) =
            (std::mem::take(&mut target.arms), std::mem::take(&mut target.passing), target.want);
        let joined = self.join(&arms, want);
        self.lower.builder.close(
            construct,
            joined.map_or(Type::VOID, Joined::ty),
            !arms.is_empty(),
        );
        self.resume_exits(&passing);
        self.outcome(construct.value(), joined, form)
    }

    /// What a loop or a call gave. Where control never comes out of it, the block ends.
    pub(super) fn outcome(
        &mut self,
        value: Value,
        joined: Option<Joined>,
        form: Form,
    ) -> Checked<Expression> {
        if joined == Some(Joined::Never) {
            self.lower.builder.push(Op::Unreachable, Type::VOID, &[]);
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

    pub(super) fn simple_loop(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let opened = self.open_loop(want);
        self.loop_body(site.rest, "shader code has the simple `loop` only: write `(loop (unless test (return)) ...)`, or `dotimes`");
        if self.context.failed {
            // What failed may have held the only way out, and then what follows is still checked.
            self.code.targets[opened.1]
                .arms
                .extend(self.lower.exit(Op::ExitLoop, crate::lower::Given::Failed));
        }
        self.close_loop(opened, None, site.form)
    }

    pub(super) fn dotimes(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([head], body) = self.leading(site)?;
        let ([name, count], result) =
            self.with_optional(Site { form: head, ..site }, self.list_in(site, head)?)?;
        let name = self.variable_name(name, None)?;
        let (declarations, body) = self.declarations(body);
        self.code.scope.bind(Space::Block, known::NIL, Meaning::Block(None));
        let count = self.loop_count(count, declarations.type_of(name));
        let count = self.recover(count);
        let (opened, counter) = self.begin_counting(name, count, head, want, &declarations);
        let values = result.map_or(Ok(Expression::NOTHING), |result| self.form(result, want));
        let values = self.recover(values);
        self.leave(opened.1, values, result.unwrap_or(site.form));
        self.lower.builder.close(counter.1, Type::VOID, true);
        let known = self.code.frame.counters.len();
        self.code.frame.counters.extend(
            count.and_then(|count| self.lower.known_integer(count)).map(|count| (counter.2, count)),
        );
        self.loop_body(body, "shader code has no `go`: remove the tag");
        self.code.frame.counters.truncate(known);
        self.close_loop(opened, Some(counter.0), site.form)
    }

    /// Opens the loop, binds its variable, and starts the block in which the count has run out.
    /// Gives the loop; and the counter's local, the `If` that is left open, and the counter's value.
    fn begin_counting(
        &mut self,
        name: Symbol,
        count: Option<Typed>,
        head: Form,
        want: Want,
        declarations: &Declarations,
    ) -> ((Construct, Id<Target>), (Typed, Construct, Value)) {
        let ty = count.map_or(Type::INT, |count| count.ty);
        let (local, zero) = (
            self.lower.builder.local(Local { name: Some(name), ty, initial: None }),
            self.lower.zero(ty),
        );
        let outer = std::mem::replace(&mut self.lower.builder.span, self.lower.forms.span(head));
        self.lower.builder.push(Op::Store, Type::VOID, &[local, zero.value]);
        let opened = self.open_loop(want);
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
        self.lower.builder.push(Op::Exit, Type::VOID, &[]);
        self.lower.builder.next_block(test);
        self.lower.builder.span = outer;
        (opened, (Typed { value: local, ty }, test, index.value))
    }

    fn loop_count(&mut self, form: Form, declared: Option<Type>) -> Checked<Typed> {
        let argument = self.single(form)?;
        let count = match declared {
            Some(ty) => self
                .lower
                .expect(argument, ty, |_| "as its variable is declared, the count".to_owned())?,
            None => self.lower.typed(argument)?,
        };
        match count.ty {
            Type::INT | Type::UINT => Ok(count),
            _ => Err(self
                .lower
                .mismatch(Argument::of(count, form), Type::INT, "the count of `dotimes`")
                .into()),
        }
    }

    pub(super) fn return_from_loop(&mut self, site: Site) -> Checked<Expression> {
        let ([], value) = self.with_optional(site, site.rest)?;
        let target = match self.code.scope.find(Space::Block, known::NIL) {
            Some(Meaning::Block(Some(target))) => target,
            Some(_) => {
                return Err(self
                    .fault(site.form, "`return` cannot leave a `dotimes` from its own count")
                    .help("bind the count with `let` first")
                    .into());
            }
            None => {
                let help =
                    "a function gives the value of its last form: choose it with `if` or `cond`";
                return Err(self
                    .fault(
                        site.form,
                        "`return` leaves a `dotimes` or a `loop`, and none is around it",
                    )
                    .help(help)
                    .into());
            }
        };
        let values = value.map_or(Ok(Expression::NOTHING), |value| {
            self.form(value, self.code.targets[target].want)
        });
        let values = self.recover(values);
        self.leave(target, values, value.unwrap_or(site.form));
        Err(Stop::Silent)
    }
}
