//! Equality, several values, errors, and the run-time checks of lambda lists.

use clsl_base::{Each, words};

use super::{Lisp, MANY, Row, Run, Trouble, Value, wrong_count};
use crate::lisp::format::with_case;
use crate::lisp::standard;
use crate::lisp::value::{Kind, NIL};
use crate::number::Real;

pub(super) const ROWS: &[Row] = &[
    Row("eql", 2, 2, |l, a| Ok(l.eql(a[0], a[1]).into())),
    Row("equal", 2, 2, |l, a| l.same(a[0], a[1], Equality::Equal).map(Value::from)),
    Row("equalp", 2, 2, |l, a| l.same(a[0], a[1], Equality::Equalp).map(Value::from)),
    Row("identity", 1, 1, |_, a| Ok(a[0])),
    Row("%first-of", 2, 2, |_, a| Ok(a[0])),
    Row("values", 0, MANY, |l, a| Ok(l.values(a))),
    Row("values-list", 1, 1, |l, a| l.items(a[0]).map(|items| l.values(&items))),
    Row("functionp", 1, 1, |_, a| {
        Ok(matches!(a[0].kind, Kind::Closure(_) | Kind::Primitive(_)).into())
    }),
    Row("symbol-function", 1, 1, |l, a| l.symbol(a[0]).and_then(|_| l.function(a[0]))),
    Row("%expander-of", 1, 1, |l, a| {
        let head = l.pair(a[0]).filter(|(head, _)| l.sees(crate::lisp::GlobalKind::Macro, *head));
        let head = head.and_then(|(head, _)| head.symbol());
        head.and_then(|name| l.globals.macro_of(name)).map_or(Ok(NIL), |found| l.expander(found))
    }),
    Row("error", 1, MANY, |l, a| Err(Trouble::new(l.format(a[0], &a[1..], true)?))),
    Row("%constant-p", 1, 1, |l, a| {
        let is_users = l.globals.is_constant(l.symbol(a[0])?);
        Ok((is_users || standard::is_constant(l.name(a[0]))).into())
    }),
    Row("%check-setting", 2, 2, |l, a| l.check_setting(a[0], a[1])),
    Row("%loop-step", 1, 1, |l, a| match l.real(a[0])?.to_f64() > 0.0 {
        true => Ok(a[0]),
        false => Err(l
            .not_a(a[0], "a positive number after `by`")
            .help("to count down, write `downto` or `above`".to_owned())),
    }),
    Row("%check-shape", 5, 5, check_shape),
    Row("%check-keys", 4, 4, check_keys),
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Equality {
    #[default]
    Eql,
    Equal,
    Equalp,
}

impl Lisp<'_> {
    pub(in crate::lisp) fn eql(&self, a: Value, b: Value) -> bool {
        let (Kind::Number(a), Kind::Number(b)) = (a.kind, b.kind) else { return a.kind == b.kind };
        let [a, b] = [a, b].each(|id| self.state.heap.numbers[id]);
        let signs = |(x, y): (Real, Real)| [x, y].each(|part| part.to_f64().is_sign_negative());
        a == b && signs(a.parts()) == signs(b.parts())
    }

    pub(super) fn same(&mut self, a: Value, b: Value, equality: Equality) -> Run<bool> {
        let (mut next, mut waiting) = (Some((a, b)), Vec::new());
        let is_loose = equality == Equality::Equalp;
        while let Some((a, b)) = next {
            self.spend(2)?;
            match (a.kind, b.kind) {
                _ if self.eql(a, b) => {}
                _ if equality == Equality::Eql => return Ok(false),
                (Kind::Cons(a), Kind::Cons(b)) => {
                    let (a, b) = (self.state.heap.conses[a], self.state.heap.conses[b]);
                    waiting.extend([(a.1, b.1), (a.0, b.0)]);
                }
                (Kind::Vector(a), Kind::Vector(b)) => {
                    let (a, b) = (&self.state.heap.vectors[a], &self.state.heap.vectors[b]);
                    let length = a.items.len();
                    if !(is_loose || a.is_string && b.is_string) || length != b.items.len() {
                        return Ok(false);
                    }
                    waiting.extend(a.items.iter().copied().zip(b.items.iter().copied()));
                    self.spend(length)?;
                }
                (Kind::Table(_), Kind::Table(_)) if is_loose => {
                    return Err(Trouble::new("macro code has no `equalp` of two hash tables"));
                }
                (Kind::Character(a), Kind::Character(b))
                    if is_loose && with_case(a, true) == with_case(b, true) => {}
                _ => match (self.as_number(a), self.as_number(b)) {
                    (Some(a), Some(b)) if is_loose && a.equals(b) => self.spend(20)?,
                    _ => return Ok(false),
                },
            }
            next = waiting.pop();
        }
        Ok(true)
    }
}

/// Checks the length of a list. The arguments are the list, the minimum and the maximum number of items, the lambda
/// list, and its owner's name or `nil`.
fn check_shape(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let (list, lambda_list, owner) = (arguments[0], arguments[3], arguments[4]);
    let (least, most) = (lisp.index(arguments[1])?, arguments[2]);
    let most = if most.is_nil() { None } else { Some(lisp.index(most)?) };
    let (mut rest, mut count) = (list, 0);
    while let Some((_, after)) = lisp.pair(rest).filter(|_| count < most.unwrap_or(least)) {
        lisp.spend(1)?;
        (rest, count) = (after, count + 1);
    }
    if count >= least && (most.is_none() || rest.is_nil()) {
        return Ok(list);
    }
    let (shape, (items, end)) = (lisp.brief(lambda_list), lisp.dotted_items(list)?);
    Err(match owner.is_nil() || !end.is_nil() {
        true => Trouble::new(format!("`{}` does not match `{shape}`", lisp.brief(list))),
        false => wrong_count(lisp.name(owner), least, most, items.len())
            .help(format!("its lambda list is `{shape}`")),
    })
}

/// Checks keyword arguments. The arguments are the list, the known keywords, whether others are
/// allowed, and the owner's name or `nil`.
fn check_keys(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    if arguments[0].is_nil() {
        return Ok(NIL);
    }
    let (items, known) = (lisp.items(arguments[0])?, lisp.items(arguments[1])?);
    lisp.spend(items.len().saturating_mul(known.len()) / 8)?;
    if let Some(last) = items.last().filter(|_| items.len() % 2 == 1) {
        let help = "keyword arguments come in pairs, as in `:name value`".to_owned();
        return Err(
            Trouble::new(format!("`{}` has no value after it", lisp.brief(*last))).help(help)
        );
    }
    let is_switch = |key: Value| lisp.name(key) == ":allow-other-keys";
    let allowed = items.chunks(2).find(|pair| is_switch(pair[0])).map_or(NIL, |pair| pair[1]);
    let is_known = |key: Value| is_switch(key) || known.iter().any(|known| known.kind == key.kind);
    match items.iter().step_by(2).find(|key| !is_known(**key)) {
        Some(key) if allowed.is_nil() && arguments[2].is_nil() => {
            let names = || known.iter().map(|keyword| lisp.name(*keyword));
            let quoted = names().map(|name| format!("`{name}`"));
            let help = words::suggest(lisp.name(*key), names())
                .or_else(|| known.first().map(|_| format!("write {}", words::join(quoted, "or"))));
            let owner = match lisp.name(arguments[3]) {
                "nil" => "this lambda list".to_owned(),
                name if name.starts_with('%') => "this function".to_owned(),
                name => format!("`{name}`"),
            };
            Err(Trouble::new(format!("{owner} takes no `{}`", lisp.brief(*key))).help(help))
        }
        _ => Ok(NIL),
    }
}
