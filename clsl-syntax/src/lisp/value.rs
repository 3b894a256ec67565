//! Lisp's objects, and the arenas that hold them.

use clsl_base::{Arena, CollectVec, Id, Span, Symbol, known};

use super::machine::Lambda;
use super::primitives::{Primitive, Table};
use super::trouble::{Run, Trouble};
use super::{Lisp, STEPS};
use crate::number::{Number, Real};
use crate::syntax::{Form, Forms};

/// An object, with the form that it was read from. Only `kind` is its identity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub kind: Kind,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Symbol(Symbol),
    Integer(i32),
    /// A single float, stored as its bits because `eql` compares floats that way.
    Single(u32),
    Number(Id<Number>),
    Character(char),
    Cons(Id<(Value, Value)>),
    Vector(Id<Vector>),
    Table(Id<Table>),
    Primitive(Primitive),
    Closure(Id<(Id<Lambda>, Value)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    /// The object was computed, or comes from the prelude or a template.
    None,
    /// A form of the user's macro code.
    Code(Form),
    /// A form of a macro's call, which keeps its span in the expansion.
    Call(Form),
}

impl Origin {
    pub fn span(self, forms: &Forms) -> Option<Span> {
        match self {
            Self::None => None,
            Self::Code(form) | Self::Call(form) => Some(forms.span(form)),
        }
    }
}

#[derive(Default)]
pub(super) struct Vector {
    /// The items below the fill pointer, which are all that a sequence function sees.
    pub items: Vec<Value>,
    /// Whether it holds only characters.
    pub is_string: bool,
    /// If it has a fill pointer, the items past that, from the last to the first.
    pub inactive: Option<Vec<Value>>,
    /// Whether it was made with neither `:adjustable` nor `:fill-pointer`.
    pub is_simple: bool,
}

pub(super) const NIL: Value = Value::new(Kind::Symbol(known::NIL));
pub(super) const T: Value = Value::new(Kind::Symbol(known::T));

impl Value {
    pub const fn new(kind: Kind) -> Self {
        Self { kind, origin: Origin::None }
    }

    pub fn is_nil(self) -> bool {
        matches!(self.kind, Kind::Symbol(known::NIL))
    }

    pub fn is_cons(self) -> bool {
        matches!(self.kind, Kind::Cons(_))
    }

    pub fn symbol(self) -> Option<Symbol> {
        if let Kind::Symbol(symbol) = self.kind { Some(symbol) } else { None }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { T } else { NIL }
    }
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Self {
        Self::new(Kind::Symbol(symbol))
    }
}

impl From<char> for Value {
    fn from(character: char) -> Self {
        Self::new(Kind::Character(character))
    }
}

/// The limit on steps keeps every count far below 2^31.
impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::new(Kind::Integer(count as i32))
    }
}

/// The arenas of objects. An allocation adds about one step for every 32 bytes, and the next
/// [`Lisp::spend`] checks the total.
#[derive(Default)]
pub(super) struct Heap {
    pub steps: i64,
    pub conses: Arena<(Value, Value)>,
    pub vectors: Arena<Vector>,
    pub numbers: Arena<Number>,
    pub tables: Arena<Table>,
    /// The closures, each with the list of the variables that it has captured.
    pub closures: Arena<(Id<Lambda>, Value)>,
}

impl Heap {
    pub fn cons(&mut self, first: Value, rest: Value) -> Value {
        self.steps += 1;
        Value::new(Kind::Cons(self.conses.push((first, rest))))
    }

    pub fn pair(&self, value: Value) -> Option<(Value, Value)> {
        if let Kind::Cons(id) = value.kind { Some(self.conses[id]) } else { None }
    }

    pub fn vector(&mut self, items: Vec<Value>, is_string: bool) -> Value {
        self.steps += 2 + items.len() as i64;
        let vector = Vector { items, is_string, inactive: None, is_simple: true };
        Value::new(Kind::Vector(self.vectors.push(vector)))
    }

    pub fn string(&mut self, text: &str) -> Value {
        self.vector(text.chars().map(Value::from).collect_vec(), true)
    }

    pub fn number(&mut self, number: Number) -> Value {
        Value::new(match (number, number.as_integer().map(i32::try_from)) {
            (_, Some(Ok(integer))) => Kind::Integer(integer),
            (Number::Real(Real::Single(value)), _) => Kind::Single(value.to_bits()),
            _ => {
                self.steps += 6;
                Kind::Number(self.numbers.push(number))
            }
        })
    }
}

impl Lisp<'_> {
    pub(super) fn spend(&mut self, steps: usize) -> Run<()> {
        self.state.heap.steps += steps.min(STEPS as usize + 1) as i64;
        if self.state.heap.steps <= STEPS {
            return Ok(());
        }
        let message = "macro code is past the limit of 10 million steps for a top-level form";
        let help = "look for an endless loop, a circular list or an expansion that keeps doubling";
        Err(Trouble::limit(message).help(help.to_owned()))
    }

    pub(super) fn cons(&mut self, first: Value, rest: Value) -> Value {
        self.state.heap.cons(first, rest)
    }

    pub(super) fn pair(&self, value: Value) -> Option<(Value, Value)> {
        self.state.heap.pair(value)
    }

    /// The `car` and the `cdr` of a list.
    pub(super) fn split(&self, list: Value) -> Run<(Value, Value)> {
        match list.kind {
            Kind::Cons(id) => Ok(self.state.heap.conses[id]),
            Kind::Symbol(known::NIL) => Ok((NIL, NIL)),
            _ => Err(self.not_a(list, "a list")),
        }
    }

    pub(super) fn list(&mut self, items: &[Value]) -> Value {
        self.list_onto(items, NIL)
    }

    pub(super) fn list_onto(&mut self, items: &[Value], tail: Value) -> Value {
        items.iter().rfold(tail, |rest, item| self.cons(*item, rest))
    }

    /// The items of a list, and the atom that ends it.
    pub(super) fn dotted_items(&mut self, mut list: Value) -> Run<(Vec<Value>, Value)> {
        let mut items = Vec::new();
        while let Some((first, rest)) = self.pair(list) {
            self.spend(1)?;
            items.push(first);
            list = rest;
        }
        Ok((items, list))
    }

    pub(super) fn items(&mut self, list: Value) -> Run<Vec<Value>> {
        let (items, end) = self.dotted_items(list)?;
        if end.is_nil() { Ok(items) } else { Err(self.not_a(list, "a proper list")) }
    }

    pub(super) fn vector(&self, value: Value) -> Option<&Vector> {
        if let Kind::Vector(id) = value.kind { Some(&self.state.heap.vectors[id]) } else { None }
    }

    /// The characters of a string.
    pub(super) fn text(&self, value: Value) -> Option<String> {
        let items = &self.vector(value).filter(|vector| vector.is_string)?.items;
        Some(items.iter().filter_map(|item| self.character(*item).ok()).collect())
    }

    pub(super) fn character(&self, value: Value) -> Run<char> {
        match value.kind {
            Kind::Character(character) => Ok(character),
            _ => Err(self.not_a(value, "a character")),
        }
    }

    pub(super) fn as_number(&self, value: Value) -> Option<Number> {
        match value.kind {
            Kind::Integer(integer) => Some(Number::integer(integer.into())),
            Kind::Single(bits) => Some(Real::Single(f32::from_bits(bits)).into()),
            Kind::Number(id) => Some(self.state.heap.numbers[id]),
            _ => None,
        }
    }

    pub(super) fn index(&self, value: Value) -> Run<usize> {
        let index = self.as_number(value).and_then(Number::as_integer).filter(|index| *index >= 0);
        let index = index.ok_or_else(|| self.not_a(value, "an integer that is not negative"))?;
        Ok(index.min(i32::MAX.into()) as usize)
    }

    /// The stored name of a symbol, or the empty string for any other object.
    pub(super) fn name(&self, value: Value) -> &str {
        value.symbol().map_or("", |symbol| self.names.name(symbol))
    }

    /// A variable that no code of the user's can name.
    pub(super) fn temporary(&mut self) -> Value {
        self.names.unique("temporary").into()
    }

    /// Gives several values, or none.
    pub(super) fn values(&mut self, values: &[Value]) -> Value {
        self.several = Some(values.to_vec());
        values.first().copied().unwrap_or(NIL)
    }
}
