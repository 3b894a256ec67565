//! Conses and lists.

use super::{Lisp, MANY, Row, Run, Value};
use crate::lisp::value::{Kind, NIL};

/// Rows for `cadr` and the similar accessors, whose names spell what they do.
macro_rules! with_accessors {
    ($($name:literal)*; $($row:expr,)*) => {
        &[$($row,)* $(Row($name, 1, 1, |l, a| follow(l, $name, a[0])),)*]
    };
}

pub(super) const ROWS: &[Row] = with_accessors![
    "caar" "cadr" "cdar" "cddr" "caaar" "caadr" "cadar" "caddr" "cdaar" "cdadr" "cddar" "cdddr"
    "caaaar" "caaadr" "caadar" "caaddr" "cadaar" "cadadr" "caddar" "cadddr"
    "cdaaar" "cdaadr" "cdadar" "cdaddr" "cddaar" "cddadr" "cdddar" "cddddr";
    Row("car", 1, 1, |l, a| Ok(l.split(a[0])?.0)),
    Row("cdr", 1, 1, |l, a| Ok(l.split(a[0])?.1)),
    Row("cons", 2, 2, |l, a| Ok(l.cons(a[0], a[1]))),
    Row("list", 0, MANY, |l, a| Ok(l.list(a))),
    Row("list*", 1, MANY, |l, a| Ok(l.list_onto(&a[..a.len() - 1], a[a.len() - 1]))),
    Row("append", 0, MANY, append),
    Row("null", 1, 1, |_, a| Ok(a[0].is_nil().into())),
    Row("consp", 1, 1, |_, a| Ok(a[0].is_cons().into())),
    Row("atom", 1, 1, |_, a| Ok((!a[0].is_cons()).into())),
    Row("listp", 1, 1, |_, a| Ok((a[0].is_cons() || a[0].is_nil()).into())),
    Row("endp", 1, 1, |l, a| l.split(a[0]).map(|_| a[0].is_nil().into())),
    Row("second", 1, 1, |l, a| l.nth(1, a[0])),
    Row("third", 1, 1, |l, a| l.nth(2, a[0])),
    Row("fourth", 1, 1, |l, a| l.nth(3, a[0])),
    Row("nth", 2, 2, |l, a| l.nth(l.index(a[0])?, a[1])),
    Row("nthcdr", 2, 2, |l, a| l.tail(l.index(a[0])?, a[1])),
    Row("last", 1, 2, last),
    Row("copy-list", 1, 1, |l, a| {
        l.split(a[0])?;
        l.dotted_items(a[0]).map(|(items, end)| l.list_onto(&items, end))
    }),
    Row("%set-car", 2, 2, |l, a| l.cell(a[0]).map(|cell| cell.0 = a[1]).map(|()| a[1])),
    Row("%set-cdr", 2, 2, |l, a| l.cell(a[0]).map(|cell| cell.1 = a[1]).map(|()| a[1])),
    Row("%member", 2, 2, member),
    Row("%find-key", 2, 2, find_key),
];

impl Lisp<'_> {
    pub(super) fn cell(&mut self, cons: Value) -> Run<&mut (Value, Value)> {
        match cons.kind {
            Kind::Cons(id) => Ok(&mut self.state.heap.conses[id]),
            _ => Err(self.not_a(cons, "a cons")),
        }
    }

    pub(super) fn tail(&mut self, count: usize, mut list: Value) -> Run<Value> {
        for _ in 0..count {
            if list.is_nil() {
                break;
            }
            self.spend(1)?;
            list = self.split(list)?.1;
        }
        Ok(list)
    }

    fn nth(&mut self, index: usize, list: Value) -> Run<Value> {
        let tail = self.tail(index, list)?;
        Ok(self.split(tail)?.0)
    }
}

fn follow(lisp: &Lisp, name: &str, list: Value) -> Run<Value> {
    name.as_bytes()[1..name.len() - 1].iter().try_rfold(list, |list, letter| {
        lisp.split(list).map(|(first, rest)| if *letter == b'a' { first } else { rest })
    })
}

fn append(lisp: &mut Lisp, lists: &[Value]) -> Run<Value> {
    let (last, others) = lists.split_last().unwrap_or((&NIL, &[]));
    others
        .iter()
        .try_rfold(*last, |tail, list| lisp.items(*list).map(|items| lisp.list_onto(&items, tail)))
}

fn last(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let count = arguments.get(1).map_or(Ok(1), |count| lisp.index(*count))?;
    lisp.split(arguments[0])?;
    let length = lisp.dotted_items(arguments[0])?.0.len();
    lisp.tail(length.saturating_sub(count), arguments[0])
}

/// The first tail of a list that starts with an item.
fn member(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let (item, mut list) = (arguments[0], arguments[1]);
    while !list.is_nil() && !lisp.eql(item, lisp.split(list)?.0) {
        list = lisp.tail(1, list)?;
    }
    Ok(list)
}

/// The tail of a property list that starts with the value of a key, or `nil`.
fn find_key(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let mut list = arguments[0];
    while !list.is_nil() {
        let (key, rest) = lisp.split(list)?;
        if !rest.is_cons() {
            return Err(lisp.not_a(arguments[0], "a list of keys and values in pairs"));
        } else if lisp.eql(key, arguments[1]) {
            return Ok(rest);
        }
        list = lisp.tail(2, list)?;
    }
    Ok(NIL)
}
