//! Prints forms as text that reads back as them.

use std::fmt::Write;

use clsl_base::{Interner, Symbol, known};

use super::token::{CHARACTER_NAMES, invert_case};
use super::{Datum, Form, Forms, List};
use crate::number::parse_real;

/// The most characters of a form that a message quotes.
const BRIEF: usize = 40;

impl Forms {
    /// A form on one line.
    pub fn print(&self, form: Form, names: &Interner) -> String {
        self.print_start(form, names, usize::MAX)
    }

    /// A form on one line, cut off after about `room` bytes.
    pub fn print_start(&self, form: Form, names: &Interner, room: usize) -> String {
        let mut printer = Printer::new(self, names, room);
        printer.form(form);
        printer.text
    }

    /// Like [`Self::print_start`], but writes `#:` before each symbol that `gensym` made. Before any other symbol, it
    /// writes what `prefix` returns, such as `noise::`.
    pub fn print_expansion(
        &self,
        form: Form,
        names: &Interner,
        room: usize,
        prefix: &dyn Fn(Symbol) -> String,
    ) -> String {
        let mut printer = Printer { prefix: Some(prefix), ..Printer::new(self, names, room) };
        printer.form(form);
        printer.text
    }

    /// A form for a message: whole if it is short, else as `(head ...)`.
    pub fn brief(&self, form: Form, names: &Interner) -> String {
        let mut printer = Printer::new(self, names, BRIEF);
        printer.form(form);
        match self.call(form) {
            _ if printer.text.len() <= BRIEF || self.symbol(form).is_some() => printer.text,
            Some((head, _)) => format!("({} ...)", names.name(head)),
            None => "...".to_owned(),
        }
    }
}

struct Printer<'a> {
    forms: &'a Forms,
    names: &'a Interner,
    text: String,
    /// The length past which lists are cut short.
    room: usize,
    prefix: Option<&'a dyn Fn(Symbol) -> String>,
}

impl<'a> Printer<'a> {
    fn new(forms: &'a Forms, names: &'a Interner, room: usize) -> Self {
        Self { forms, names, text: String::new(), room, prefix: None }
    }

    fn form(&mut self, form: Form) {
        match self.forms.datum(form) {
            Datum::Symbol(symbol) => {
                match self.prefix {
                    _ if self.forms.node(form).is_qualified() => self.text.push_str("clsl:"),
                    Some(_) if !self.names.is_interned(symbol) => self.text.push_str("#:"),
                    Some(prefix) => self.text.push_str(&prefix(symbol)),
                    None => {}
                }
                self.symbol(self.names.name(symbol));
            }
            Datum::Number(literal) => _ = write!(self.text, "{}", self.forms.number(literal)),
            Datum::String(string) => {
                let escaped = self.forms.text(string).replace('\\', "\\\\").replace('"', "\\\"");
                _ = write!(self.text, "\"{escaped}\"");
            }
            Datum::Character(character) => {
                match CHARACTER_NAMES.iter().find(|(_, named)| *named == character) {
                    Some((name, _)) => _ = write!(self.text, "#\\{name}"),
                    None => _ = write!(self.text, "#\\{character}"),
                }
            }
            Datum::List(list) => match self.prefixed(list) {
                Some((prefix, inner)) if self.text.len() <= self.room => {
                    self.text.push_str(prefix);
                    self.form(inner);
                }
                _ => self.items("(", list, " "),
            },
            Datum::Dotted(list) => self.items("(", list, " . "),
            Datum::Vector(list) => self.items("#(", list, " "),
        }
    }

    fn prefixed(&self, list: List) -> Option<(&'static str, Form)> {
        let [head, inner] = list.exactly()?;
        let prefix = match self.forms.symbol(head)? {
            known::QUOTE => "'",
            known::FUNCTION => "#'",
            known::QUASIQUOTE => "`",
            known::UNQUOTE => ",",
            known::UNQUOTE_SPLICING => ",@",
            _ => return None,
        };
        Some((prefix, inner))
    }

    fn items(&mut self, opener: &str, list: List, before_last: &str) {
        self.text.push_str(opener);
        for (index, item) in list.iter().enumerate() {
            if self.text.len() > self.room {
                return;
            }
            if index > 0 {
                self.text.push_str(if index + 1 == list.len() { before_last } else { " " });
            }
            self.form(item);
        }
        self.text.push(')');
    }

    fn symbol(&mut self, name: &str) {
        let special = |c: char| c.is_uppercase() || c.is_whitespace() || "()\"';`,|\\".contains(c);
        let plain = !matches!(name, "" | ".")
            && !name.contains(special)
            && !["#", "~", "//", "/*"].iter().any(|opener| name.starts_with(opener))
            && parse_real(name).is_none();
        if plain {
            return self.text.push_str(name);
        }
        let inverted: String = name.chars().map(invert_case).collect();
        _ = write!(self.text, "|{}|", inverted.replace('\\', "\\\\").replace('|', "\\|"));
    }
}
