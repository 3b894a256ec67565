//! The primitives that the prelude's sequence functions are built on.

use clsl_base::{CollectVec, words};

use super::{Lisp, Row, Run, Trouble, Value};
use crate::lisp::value::{Kind, NIL};

pub(super) const ROWS: &[Row] = &[
    Row("length", 1, 1, |l, a| match l.vector(a[0]) {
        Some(vector) => Ok(vector.items.len().into()),
        None => l.elements(a[0]).map(|items| items.len().into()),
    }),
    Row("elt", 2, 2, |l, a| l.element(a[0], a[1]).copied()),
    Row("%set-elt", 3, 3, |l, a| {
        l.check_fits(a[0], &a[2..])?;
        *l.element(a[0], a[1])? = a[2];
        Ok(a[2])
    }),
    Row("reverse", 1, 1, |l, a| {
        let items = l.elements(a[0])?.into_iter().rev().collect_vec();
        l.like(a[0], items)
    }),
    Row("nreverse", 1, 1, |l, a| {
        let items = l.elements(a[0])?.into_iter().rev().collect_vec();
        let Kind::Vector(id) = a[0].kind else { return Ok(l.list(&items)) };
        l.state.heap.vectors[id].items = items;
        Ok(a[0])
    }),
    Row("subseq", 2, 3, |l, a| l.range(a).and_then(|items| l.like(a[0], items))),
    Row("%items", 1, 3, |l, a| l.range(a).map(|items| l.list(&items))),
    Row("%like", 2, 2, |l, a| l.items(a[1]).and_then(|items| l.like(a[0], items))),
    Row("%make-sequence", 2, 2, make_sequence),
    Row("%repeat", 2, 2, |l, a| {
        let count = l.index(a[0])?;
        l.spend(count)?;
        Ok((0..count).fold(NIL, |rest, _| l.cons(a[1], rest)))
    }),
];

impl Lisp<'_> {
    fn elements(&mut self, sequence: Value) -> Run<Vec<Value>> {
        match self.vector(sequence).map(|vector| vector.items.clone()) {
            Some(items) => self.spend(items.len()).map(|()| items),
            None if sequence.is_cons() || sequence.is_nil() => self.items(sequence),
            None => Err(self.not_a(sequence, "a sequence")),
        }
    }

    pub(super) fn out_of_range(&self, sequence: Value, index: usize) -> Trouble {
        Trouble::new(format!("the index {index} is out of range for `{}`", self.brief(sequence)))
    }

    fn element(&mut self, sequence: Value, index: Value) -> Run<&mut Value> {
        let index = self.index(index)?;
        if let Kind::Vector(id) = sequence.kind {
            if index < self.state.heap.vectors[id].items.len() {
                return Ok(&mut self.state.heap.vectors[id].items[index]);
            }
        } else {
            let tail = self.tail(index, sequence)?;
            if !tail.is_nil() {
                return self.cell(tail).map(|cell| &mut cell.0);
            }
        }
        Err(self.out_of_range(sequence, index))
    }

    /// The items of a sequence between a start and an end, which may be `nil` or missing.
    fn range(&mut self, arguments: &[Value]) -> Run<Vec<Value>> {
        let (sequence, items) = (arguments[0], self.elements(arguments[0])?);
        let bound = |position: usize, default| match arguments.get(position) {
            Some(bound) if !bound.is_nil() => self.index(*bound),
            _ => Ok(default),
        };
        let (start, end) = (bound(1, 0)?, bound(2, items.len())?);
        let range = items.get(start..end).map(<[Value]>::to_vec);
        range.ok_or_else(|| self.out_of_range(sequence, start.max(end)))
    }

    /// Refuses to put anything but characters in a string.
    pub(super) fn check_fits(&self, sequence: Value, items: &[Value]) -> Run<()> {
        let is_string = self.vector(sequence).is_some_and(|vector| vector.is_string);
        items.iter().filter(|_| is_string).try_for_each(|item| self.character(*item).map(drop))
    }

    /// A new sequence of the same kind as `model`.
    fn like(&mut self, model: Value, items: Vec<Value>) -> Run<Value> {
        self.check_fits(model, &items)?;
        Ok(match self.vector(model).map(|vector| vector.is_string) {
            Some(is_string) => self.state.heap.vector(items, is_string),
            None => self.list(&items),
        })
    }
}

/// Whether a vector with elements of this type is a string. Other vectors hold any object.
fn holds_characters(lisp: &Lisp, element: Value) -> Run<bool> {
    match &*lisp.brief(element) {
        "character" | "base-char" | "standard-char" => Ok(true),
        // Lisp prints and compares these unlike other vectors.
        name @ ("nil" | "bit" | "(unsigned-byte 1)" | "(integer 0 1)" | "(mod 2)") => {
            Err(Trouble::new(format!("macro code has no vectors of `{name}`"))
                .help("write `t` as the type of the elements".to_owned()))
        }
        _ => Ok(false),
    }
}

/// A sequence of a type, with the items of another.
fn make_sequence(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let (ty, items) = (arguments[0], lisp.elements(arguments[1])?);
    let (head, parts) = lisp.pair(ty).unwrap_or((ty, NIL));
    let parts = lisp.items(parts)?;
    let (is_string, size) = match (lisp.name(head), &parts[..]) {
        ("list", []) => return Ok(lisp.list(&items)),
        ("cons", []) if !items.is_empty() => return Ok(lisp.list(&items)),
        ("null", []) if items.is_empty() => return Ok(NIL),
        ("string" | "simple-string" | "base-string" | "simple-base-string", [] | [_]) => {
            (true, parts.first())
        }
        ("simple-vector", [] | [_]) | ("vector" | "array" | "simple-array", []) => {
            (false, parts.first())
        }
        ("vector" | "array" | "simple-array", [element] | [element, _]) => {
            (holds_characters(lisp, *element)?, parts.get(1))
        }
        _ => return Err(lisp.not_a(ty, "a type of sequence that holds these items")),
    };
    // An array type gives its rank, or a list of its dimensions.
    let is_array = lisp.name(head).ends_with("array");
    let is = |size: Value, count: usize| lisp.name(size) == "*" || lisp.eql(size, count.into());
    let fits = size.is_none_or(|size| match lisp.pair(*size) {
        Some((length, rest)) => is_array && rest.is_nil() && is(length, items.len()),
        None => is(*size, if is_array { 1 } else { items.len() }),
    });
    if !fits {
        let (ty, count) = (lisp.brief(ty), words::count(items.len(), "item"));
        return Err(Trouble::new(format!("a sequence of {count} is not of the type `{ty}`")));
    }
    let model = lisp.state.heap.vector(Vec::new(), is_string);
    lisp.like(model, items)
}
