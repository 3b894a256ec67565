//! Forms: Lisp data, each with its span in the source.

use clsl_base::{Arena, Id, Span, Symbol, known};

use crate::number::{Number, Real};

pub type Form = Id<Node>;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub datum: Datum,
    /// Where errors point. For a form that a macro wrote, that is the macro's call.
    pub span: Span,
    pub provenance: Provenance,
}

/// Who wrote a form. It is one of the two constants, or else the position in the sources of the
/// code that made the form. Both constants lie outside the range of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance(u32);

impl Provenance {
    /// The form was read from the text at its span.
    const IN_PLACE: Self = Self(0);
    /// The form is a symbol that was written with its package, as `clsl:step` is.
    const QUALIFIED: Self = Self(u32::MAX);
}

impl Node {
    /// A form that stands in the text at `span`.
    #[inline(always)]
    pub fn written(datum: Datum, span: Span) -> Self {
        Self { datum, span, provenance: Provenance::IN_PLACE }
    }

    /// A form that a macro or the compiler made for the code at `span`.
    pub fn made(datum: Datum, span: Span) -> Self {
        Self { datum, span, provenance: Provenance(span.start) }
    }

    /// A symbol that names a built-in, whatever else is defined.
    pub fn qualified(symbol: Symbol, span: Span) -> Self {
        Self { datum: Datum::Symbol(symbol), span, provenance: Provenance::QUALIFIED }
    }

    /// This form of a macro's body, as it stands in the expansion of the call at `call`.
    pub fn expanded_at(self, call: Span) -> Self {
        let provenance = self.home().map_or(Provenance::QUALIFIED, Provenance);
        Self { span: call, provenance, ..self }
    }

    /// The source position whose file decides what this name means. It is `None` for a qualified symbol.
    pub fn home(self) -> Option<u32> {
        match self.provenance {
            Provenance::IN_PLACE => Some(self.span.start),
            Provenance::QUALIFIED => None,
            Provenance(position) => Some(position),
        }
    }

    pub fn is_qualified(self) -> bool {
        self.provenance == Provenance::QUALIFIED
    }

    /// Whether a macro or the compiler made the form, so that the user did not write it here.
    pub fn is_made(self) -> bool {
        !matches!(self.provenance, Provenance::IN_PLACE | Provenance::QUALIFIED)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Datum {
    Symbol(Symbol),
    Number(Literal),
    String(Id<Box<str>>),
    Character(char),
    /// A proper list. It is never empty, since `()` is the symbol `nil`.
    List(List),
    /// A list whose last item stands after a dot.
    Dotted(List),
    Vector(List),
}

/// A [`Number`] in eight bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(i32),
    Single(f32),
    Other(Id<Number>),
}

/// A range of consecutive forms. It borrows nothing, so forms may be added while it is being iterated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct List {
    start: u32,
    end: u32,
}

impl List {
    /// The list of one form.
    pub fn of(form: Form) -> Self {
        Self { start: form.index() as u32, end: form.index() as u32 + 1 }
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn get(self, index: usize) -> Option<Form> {
        (index < self.len()).then(|| Id::new(self.start as usize + index))
    }

    /// All but the first `count` forms.
    #[inline]
    pub fn skip(self, count: usize) -> Self {
        Self { start: self.start + count.min(self.len()) as u32, ..self }
    }

    pub fn take(self, count: usize) -> Self {
        Self { end: self.start + count.min(self.len()) as u32, ..self }
    }

    #[inline]
    pub fn split_first(self) -> Option<(Form, Self)> {
        Some((self.get(0)?, self.skip(1)))
    }

    #[inline]
    pub fn split_last(self) -> Option<(Self, Form)> {
        let last = self.len().checked_sub(1)?;
        Some((self.take(last), self.get(last)?))
    }

    /// The first `N` forms and the rest, if there are that many.
    pub fn split<const N: usize>(self) -> Option<([Form; N], Self)> {
        let first = |index| Id::new(self.start as usize + index);
        (self.len() >= N).then(|| (std::array::from_fn(first), self.skip(N)))
    }

    /// The forms, if there are exactly `N`.
    pub fn exactly<const N: usize>(self) -> Option<[Form; N]> {
        self.split().filter(|(_, rest)| rest.is_empty()).map(|(forms, _)| forms)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Form> + ExactSizeIterator + Clone {
        (self.start as usize..self.end as usize).map(Id::new)
    }

    /// The forms in consecutive pairs, or `None` if their number is odd.
    pub fn pairs(self) -> Option<impl Iterator<Item = (Form, Form)> + Clone> {
        let pair = |first: Form| (first, Id::new(first.index() + 1));
        self.len().is_multiple_of(2).then(|| self.iter().step_by(2).map(pair))
    }
}

/// Every form that was read or that a macro made.
#[derive(Clone, Debug, Default)]
pub struct Forms {
    nodes: Vec<Node>,
    strings: Arena<Box<str>>,
    numbers: Arena<Number>,
}

impl Forms {
    /// Makes room for the forms that a source of `bytes` usually has.
    pub fn reserve_for(&mut self, bytes: usize) {
        self.nodes.reserve(bytes / 3);
    }

    /// Appends copies of `nodes` as consecutive forms. A copied list shares its items with the original.
    #[inline]
    pub fn add(&mut self, nodes: &[Node]) -> List {
        let start = self.nodes.len() as u32;
        self.nodes.extend_from_slice(nodes);
        List { start, end: self.nodes.len() as u32 }
    }

    /// How many forms there are, which is the index of the next.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// The forms that were added after the first `count`, at every depth.
    pub fn since(&self, count: usize) -> List {
        List { start: count as u32, end: self.nodes.len() as u32 }
    }

    /// Forgets all but the first `count` forms.
    pub(super) fn truncate(&mut self, count: usize) {
        self.nodes.truncate(count);
    }

    /// Puts another node in a form's place, as interning a symbol in its package does.
    pub fn replace(&mut self, form: Form, node: Node) {
        self.nodes[form.index()] = node;
    }

    pub fn add_one(&mut self, node: Node) -> Form {
        self.nodes.push(node);
        Id::new(self.nodes.len() - 1)
    }

    #[inline]
    pub fn add_list(&mut self, nodes: &[Node]) -> Datum {
        if nodes.is_empty() { Datum::Symbol(known::NIL) } else { Datum::List(self.add(nodes)) }
    }

    pub fn add_string(&mut self, text: &str) -> Datum {
        Datum::String(self.strings.push(text.into()))
    }

    pub fn literal(&mut self, number: Number) -> Literal {
        match (number, number.as_integer().map(i32::try_from)) {
            (_, Some(Ok(integer))) => Literal::Integer(integer),
            (Number::Real(Real::Single(value)), _) => Literal::Single(value),
            _ => Literal::Other(self.numbers.push(number)),
        }
    }

    pub fn number(&self, literal: Literal) -> Number {
        match literal {
            Literal::Integer(integer) => Number::integer(integer.into()),
            Literal::Single(value) => Number::Real(Real::Single(value)),
            Literal::Other(id) => self.numbers[id],
        }
    }

    pub fn text(&self, string: Id<Box<str>>) -> &str {
        &self.strings[string]
    }

    #[inline]
    pub fn node(&self, form: Form) -> Node {
        self.nodes[form.index()]
    }

    #[inline]
    pub fn datum(&self, form: Form) -> Datum {
        self.nodes[form.index()].datum
    }

    #[inline]
    pub fn span(&self, form: Form) -> Span {
        self.nodes[form.index()].span
    }

    #[inline]
    pub fn symbol(&self, form: Form) -> Option<Symbol> {
        match self.datum(form) {
            Datum::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn string(&self, form: Form) -> Option<&str> {
        match self.datum(form) {
            Datum::String(string) => Some(self.text(string)),
            _ => None,
        }
    }

    /// The items of a proper list. `nil` counts as the empty list.
    #[inline]
    pub fn list(&self, form: Form) -> Option<List> {
        match self.datum(form) {
            Datum::List(list) => Some(list),
            Datum::Symbol(known::NIL) => Some(List::default()),
            _ => None,
        }
    }

    /// The symbol at the head of a list, and the rest.
    #[inline]
    pub fn call(&self, form: Form) -> Option<(Symbol, List)> {
        let (head, rest) = self.list(form)?.split_first()?;
        Some((self.symbol(head)?, rest))
    }

    /// What follows `head`, in a list that starts with it.
    #[inline]
    pub fn call_of(&self, form: Form, head: Symbol) -> Option<List> {
        self.call(form).filter(|(found, _)| *found == head).map(|(_, rest)| rest)
    }

    /// The forms inside a `progn` or an `eval-when`. They are top-level forms if `form` is one.
    pub fn top_level_body(&self, form: Form) -> Option<List> {
        match self.call(form)? {
            (known::PROGN, body) => Some(body),
            (known::EVAL_WHEN, rest) => {
                let (situations, body) = rest.split_first()?;
                Some(if self.list(situations)?.is_empty() { List::default() } else { body })
            }
            _ => None,
        }
    }

    /// If a macro made `form`, the position in the macro's code of that form, or else of its head.
    pub fn template(&self, form: Form) -> Option<u32> {
        let own = |form| self.node(form).home().filter(|home| *home != self.span(form).start);
        own(form).or_else(|| own(self.list(form).filter(|_| self.node(form).is_made())?.get(0)?))
    }

    /// The form inside `'form`.
    #[inline]
    pub fn quoted(&self, form: Form) -> Option<Form> {
        self.call_of(form, known::QUOTE)?.exactly().map(|[inner]| inner)
    }
}
