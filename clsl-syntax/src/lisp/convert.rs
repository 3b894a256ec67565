//! Turns forms into objects and back, and fills in templates of code.

use super::Lisp;
use super::trouble::{Run, Trouble};
use super::value::{Heap, Kind, NIL, Origin, Value};
use crate::syntax::{Datum, Form, Forms, List, Literal, Node, read};
use clsl_base::{Faults, Span, known, limits};

/// The steps that each form of an expansion costs, since the checker has to walk it too.
const STEPS_PER_FORM: usize = 8;

impl Heap {
    /// Converts a form to an object. The recursion is bounded, as the reader and [`Lisp::export`]
    /// limit the depth of forms.
    pub fn import(&mut self, forms: &Forms, form: Form, origin: fn(Form) -> Origin) -> Value {
        let value = match forms.datum(form) {
            Datum::Symbol(symbol) => symbol.into(),
            Datum::Number(literal) => self.import_number(forms, literal),
            Datum::String(string) => self.string(forms.text(string)),
            Datum::Character(character) => character.into(),
            Datum::List(list) => self.import_list(forms, list, NIL, origin),
            Datum::Dotted(list) => match list.split_last() {
                Some((items, last)) => {
                    let tail = self.import(forms, last, origin);
                    self.import_list(forms, items, tail, origin)
                }
                None => NIL,
            },
            Datum::Vector(list) => {
                let mut items = Vec::with_capacity(list.len());
                for item in list.iter() {
                    items.push(self.import(forms, item, origin));
                }
                self.vector(items, false)
            }
        };
        Value { origin: origin(form), ..value }
    }

    fn import_number(&mut self, forms: &Forms, literal: Literal) -> Value {
        self.number(forms.number(literal))
    }

    pub fn import_list(
        &mut self,
        forms: &Forms,
        list: List,
        mut tail: Value,
        origin: fn(Form) -> Origin,
    ) -> Value {
        for item in list.iter().rev() {
            let item = self.import(forms, item, origin);
            tail = self.cons(item, tail);
        }
        tail
    }
}

impl Lisp<'_> {
    /// Converts an object to a form. Any part that did not come from the macro's call gets the span `call`.
    pub(super) fn export(&mut self, value: Value, call: Span, depth: u32) -> Run<Node> {
        let node = match value.origin {
            Origin::Call(form) => self.forms.node(form),
            Origin::Code(form) => self.forms.node(form).expanded_at(call),
            Origin::None => Node::made(Datum::Symbol(known::NIL), call),
        };
        let (items, make) = self.parts(value, depth)?;
        let Some(make) = make else { return Ok(Node { datum: self.export_atom(value)?, ..node }) };
        let mut nodes = Vec::with_capacity(items.len());
        for item in items {
            nodes.push(self.export(item, call, depth + 1)?);
        }
        Ok(Node { datum: make(self.forms.add(&nodes)), ..node })
    }

    /// The items of a list or a vector, and the constructor of its datum.
    fn parts(&mut self, value: Value, depth: u32) -> Run<(Vec<Value>, Option<MakeDatum>)> {
        self.spend(STEPS_PER_FORM)?;
        let (items, make): (_, MakeDatum) = match self.vector(value) {
            Some(vector) if !vector.is_string => (vector.items.clone(), Datum::Vector),
            _ if !value.is_cons() => return Ok((Vec::new(), None)),
            _ => match self.dotted_items(value)? {
                (items, end) if end.is_nil() => (items, Datum::List),
                (items, end) => ([items, vec![end]].concat(), Datum::Dotted),
            },
        };
        if depth >= limits::NESTING {
            let help = "look for a macro that expands to a call of itself without end";
            return Err(Trouble::limit("this expansion nests deeper than the limit of 256 levels")
                .help(help.to_owned()));
        }
        self.spend(items.len())?;
        Ok((items, Some(make)))
    }

    fn export_atom(&mut self, value: Value) -> Run<Datum> {
        if let Some(number) = self.as_number(value) {
            return Ok(Datum::Number(self.forms.literal(number)));
        }
        if let Some(text) = self.text(value) {
            self.spend(text.len())?;
            return Ok(self.forms.add_string(&text));
        }
        match value.kind {
            Kind::Symbol(symbol) => Ok(Datum::Symbol(symbol)),
            Kind::Character(character) => Ok(Datum::Character(character)),
            _ => {
                let object = self.brief(value);
                let help = "to name a function, quote the form: `'#'name` or `'(lambda ..)`";
                Err(Trouble::new(format!("the expansion holds `{object}`, which is not code"))
                    .help(help.to_owned()))
            }
        }
    }

    /// Reads the first form of a template or of a prelude definition, and caches it.
    pub(super) fn read_own(&mut self, text: &'static str) -> Run<Form> {
        let key = (text.as_ptr() as usize, text.len());
        if let Some(form) = self.state.templates.get(&key) {
            return Ok(*form);
        }
        let forms = &mut self.state.template_forms;
        let form = read(text, 0, forms, self.names, &mut Faults::default()).get(0);
        let form =
            form.ok_or_else(|| Trouble::new(format!("clsl cannot read its own `{text}`")))?;
        self.state.templates.insert(key, form);
        Ok(form)
    }

    /// Fills in the code template `text`. In it, `,0` inserts the first of `parts`, `,@0` splices
    /// its items, and so on.
    pub(super) fn template(&mut self, text: &'static str, parts: &[Value]) -> Run<Value> {
        let form = self.read_own(text)?;
        self.fill(form, parts)
    }

    fn fill(&mut self, form: Form, parts: &[Value]) -> Run<Value> {
        let part =
            |forms: &Forms, form, marker| match forms.datum(forms.call_of(form, marker)?.get(0)?) {
                Datum::Number(Literal::Integer(index)) => parts.get(index as usize).copied(),
                _ => None,
            };
        let forms = &self.state.template_forms;
        let Datum::List(list) = forms.datum(form) else {
            return Ok(self.state.heap.import(forms, form, |_| Origin::None));
        };
        if let Some(value) = part(forms, form, known::UNQUOTE) {
            return Ok(value);
        }
        let mut filled = NIL;
        for item in list.iter().rev() {
            filled = match part(&self.state.template_forms, item, known::UNQUOTE_SPLICING) {
                Some(spliced) if filled.is_nil() => spliced,
                Some(spliced) => {
                    let items = self.items(spliced)?;
                    self.list_onto(&items, filled)
                }
                None => {
                    let item = self.fill(item, parts)?;
                    self.cons(item, filled)
                }
            };
        }
        Ok(filled)
    }
}

type MakeDatum = fn(List) -> Datum;
