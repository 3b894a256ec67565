//! Vectors and their fill pointers.

use super::{Lisp, MANY, Row, Run, Trouble, Value};
use crate::lisp::value::{Kind, NIL, Vector};

pub(super) const ROWS: &[Row] = &[
    Row("vector", 0, MANY, |l, a| Ok(l.state.heap.vector(a.to_vec(), false))),
    Row("vectorp", 1, 1, |l, a| Ok(l.vector(a[0]).is_some().into())),
    Row("%simple-p", 1, 1, |l, a| Ok(l.vector(a[0]).is_some_and(|vector| vector.is_simple).into())),
    Row("aref", 2, 2, |l, a| element(l, a[0], a[1]).copied()),
    Row("%set-aref", 3, 3, |l, a| {
        l.check_fits(a[0], &a[2..])?;
        *element(l, a[0], a[1])? = a[2];
        Ok(a[2])
    }),
    Row("array-total-size", 1, 1, |l, a| Ok(vector(l, a[0])?.size().into())),
    Row("array-has-fill-pointer-p", 1, 1, |l, a| Ok(vector(l, a[0])?.inactive.is_some().into())),
    // Takes a new vector, and its fill pointer or `nil`.
    Row("%make-adjustable", 2, 2, |l, a| {
        let vector = vector(l, a[0])?;
        (vector.is_simple, vector.inactive) = (false, (!a[1].is_nil()).then(Vec::new));
        if a[1].is_nil() { Ok(a[0]) } else { set_fill_pointer(l, a).map(|_| a[0]) }
    }),
    Row("fill-pointer", 1, 1, |l, a| Ok(halves(l, a[0])?.0.len().into())),
    Row("%set-fill-pointer", 2, 2, set_fill_pointer),
    Row("vector-push", 2, 2, |l, a| match halves(l, a[1])?.1.is_empty() {
        true => Ok(NIL),
        false => push(l, a),
    }),
    Row("vector-push-extend", 2, 3, push),
    Row("vector-pop", 1, 1, |l, a| {
        let (active, inactive) = halves(l, a[0])?;
        let item = active.pop().inspect(|item| inactive.push(*item));
        item.ok_or_else(|| l.not_a(a[0], "a vector with an item"))
    }),
];

impl Vector {
    /// How many items it has on both sides of its fill pointer.
    fn size(&self) -> usize {
        self.items.len() + self.inactive.as_ref().map_or(0, Vec::len)
    }
}

fn vector<'a>(lisp: &'a mut Lisp, value: Value) -> Run<&'a mut Vector> {
    match value.kind {
        Kind::Vector(id) => Ok(&mut lisp.state.heap.vectors[id]),
        _ => Err(lisp.not_a(value, "a vector")),
    }
}

/// Unlike `elt`, `aref` reaches past a fill pointer.
fn element<'a>(lisp: &'a mut Lisp, value: Value, index: Value) -> Run<&'a mut Value> {
    let (size, index) = (vector(lisp, value)?.size(), lisp.index(index)?);
    if index >= size {
        return Err(lisp.out_of_range(value, index));
    }
    let Vector { items, inactive, .. } = vector(lisp, value)?;
    Ok(match inactive {
        Some(inactive) if index >= items.len() => &mut inactive[size - 1 - index],
        _ => &mut items[index],
    })
}

/// The items below a vector's fill pointer, and those past it from the last to the first.
fn halves<'a>(lisp: &'a mut Lisp, value: Value) -> Run<(&'a mut Vec<Value>, &'a mut Vec<Value>)> {
    match vector(lisp, value)? {
        Vector { items, inactive: Some(inactive), .. } => Ok((items, inactive)),
        _ => Err(Trouble::new("this vector has no fill pointer")
            .help("make it with `(make-array 0 :adjustable t :fill-pointer 0)`".to_owned())),
    }
}

fn set_fill_pointer(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let (value, wanted) = (arguments[0], lisp.index(arguments[1])?);
    if wanted > vector(lisp, value)?.size() {
        return Err(lisp.out_of_range(value, wanted));
    }
    let (active, inactive) = halves(lisp, value)?;
    let moved = wanted.abs_diff(active.len());
    let (from, to) = if wanted < active.len() { (active, inactive) } else { (inactive, active) };
    to.extend(from.drain(from.len() - moved..).rev());
    lisp.spend(moved).map(|()| arguments[1])
}

fn push(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    lisp.check_fits(arguments[1], &arguments[..1])?;
    let (active, inactive) = halves(lisp, arguments[1])?;
    inactive.pop();
    active.push(arguments[0]);
    Ok((active.len() - 1).into())
}
