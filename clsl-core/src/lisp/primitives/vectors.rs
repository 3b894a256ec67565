//! Vectors, and what the prelude's sequence functions stand on.

use super::{Lisp, MANY, Row, Run, Trouble, Value};
use crate::lisp::value::{Kind, NIL, Vector};
use clsl_base::Id;

pub(super) const ROWS: &[Row] = &[
    Row("vector", 0, MANY, |l, a| Ok(l.state.heap.vector(a.to_vec(), false))),
    Row("vectorp", 1, 1, |l, a| Ok(l.vector(a[0]).is_some().into())),
    Row("length", 1, 1, |l, a| match l.vector(a[0]) {
        Some(vector) => Ok(vector.items.len().into()),
        None => l.elements(a[0]).map(|items| items.len().into()),
    }),
    Row("aref", 2, 2, |l, a| l.vector_id(a[0]).and_then(|_| l.element(a[0], a[1]).copied())),
    Row("elt", 2, 2, |l, a| l.element(a[0], a[1]).copied()),
    Row("%set-elt", 3, 3, |l, a| {
        l.check_fits(a[0], &a[2..])?;
        *l.element(a[0], a[1])? = a[2];
        Ok(a[2])
    }),
    Row("reverse", 1, 1, |l, a| {
        let items = l.elements(a[0])?.into_iter().rev().collect();
        l.like(a[0], items)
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
    Row("vector-push-extend", 2, 3, |l, a| {
        l.check_fits(a[1], &a[..1])?;
        let id = l.vector_id(a[1])?;
        let items = &mut l.state.heap.vectors[id].items;
        items.push(a[0]);
        Ok((items.len() - 1).into())
    }),
    Row("vector-pop", 1, 1, |l, a| {
        let id = l.vector_id(a[0])?;
        l.state.heap.vectors[id].items.pop().ok_or_else(|| l.not_a(a[0], "a vector with an item"))
    }),
];

impl Lisp<'_> {
    fn vector_id(&self, value: Value) -> Run<Id<Vector>> {
        if let Kind::Vector(id) = value.kind { Ok(id) } else { Err(self.not_a(value, "a vector")) }
    }

    fn elements(&mut self, sequence: Value) -> Run<Vec<Value>> {
        match self.vector(sequence).map(|vector| vector.items.clone()) {
            Some(items) => self.spend(items.len()).map(|()| items),
            None if sequence.is_cons() || sequence.is_nil() => self.items(sequence),
            None => Err(self.not_a(sequence, "a sequence")),
        }
    }

    fn out_of_range(&self, sequence: Value, index: usize) -> Trouble {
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
    fn check_fits(&self, sequence: Value, items: &[Value]) -> Run<()> {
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

/// A sequence of a type, with the items of another.
fn make_sequence(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let (head, rest) = lisp.pair(arguments[0]).unwrap_or((arguments[0], NIL));
    let model = match lisp.name(head) {
        "list" | "cons" => NIL,
        "string" | "simple-string" | "base-string" => lisp.state.heap.string(""),
        "vector" | "simple-vector" | "array" | "simple-array" => {
            let is_string = lisp.name(lisp.split(rest)?.0) == "character";
            lisp.state.heap.vector(Vec::new(), is_string)
        }
        _ => return Err(lisp.not_a(arguments[0], "a type of sequence")),
    };
    lisp.elements(arguments[1]).and_then(|items| lisp.like(model, items))
}
