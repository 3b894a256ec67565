//! Prints objects as Lisp does.

use std::fmt::Write;

use super::Lisp;
use super::trouble::{Run, Trouble};
use super::value::{Kind, Value};
use crate::number::parse_real;
use crate::syntax::{CHARACTER_NAMES, invert_case};
use clsl_base::{Symbol, limits};

/// The most characters of an object that a message quotes.
const BRIEF: usize = 60;
/// The longest text that printing makes.
const LONGEST: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Style {
    /// Whether to print with escapes so that the text can be read back, as `prin1` does.
    pub escapes: bool,
    /// Whether symbols are in lower case, as they are in messages.
    pub is_message: bool,
}

struct Printer<'a, 'b> {
    lisp: &'a Lisp<'b>,
    style: Style,
    text: String,
    room: usize,
    is_cut: bool,
}

impl Lisp<'_> {
    /// The text, and whether it was cut short.
    fn print_within(&self, value: Value, style: Style, room: usize) -> (String, bool) {
        let mut printer = Printer { lisp: self, style, text: String::new(), room, is_cut: false };
        printer.object(value, 0);
        (printer.text, printer.is_cut)
    }

    pub(super) fn print(&mut self, value: Value, style: Style) -> Run<String> {
        let (text, is_cut) = self.print_within(value, style, LONGEST);
        self.spend(text.len() * 2)?;
        let message = "macro code prints an object past the limit of 1 MiB or of 256 levels";
        if is_cut { Err(Trouble::limit(message)) } else { Ok(text) }
    }

    /// An object for a message.
    pub(super) fn brief(&self, value: Value) -> String {
        let (text, _) = self.print_within(value, Style { escapes: true, is_message: true }, BRIEF);
        match text.char_indices().nth(BRIEF) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }

    /// Lisp's `symbol-name`.
    pub(super) fn symbol_name(&self, symbol: Symbol) -> String {
        let stored = self.names.name(symbol);
        // A keyword, and a symbol of the package `glam`, are stored with their prefixes.
        let name = stored.strip_prefix(':').or_else(|| stored.strip_prefix("glam:"));
        name.unwrap_or(stored).chars().map(invert_case).collect()
    }
}

impl Printer<'_, '_> {
    fn is_full(&mut self, depth: u32) -> bool {
        self.is_cut |= self.text.len() > self.room || depth > limits::NESTING;
        self.is_cut
    }

    fn object(&mut self, mut value: Value, depth: u32) {
        let lisp = self.lisp;
        let mut separator = "";
        if let Some(vector) = lisp.vector(value).filter(|vector| !vector.is_string) {
            self.text.push_str("#(");
            for item in &vector.items {
                if self.is_full(depth) {
                    return;
                }
                self.text.push_str(std::mem::replace(&mut separator, " "));
                self.object(*item, depth + 1);
            }
        } else if value.is_cons() {
            self.text.push('(');
            while let Some((item, rest)) = lisp.pair(value) {
                if self.is_full(depth) {
                    return;
                }
                self.text.push_str(std::mem::replace(&mut separator, " "));
                self.object(item, depth + 1);
                value = rest;
            }
            if !value.is_nil() {
                self.text.push_str(" . ");
                self.object(value, depth + 1);
            }
        } else {
            return self.atom(value);
        }
        self.text.push(')');
    }

    fn atom(&mut self, value: Value) {
        match (value.kind, self.lisp.as_number(value), self.lisp.text(value)) {
            (_, Some(number), _) => _ = write!(self.text, "{number}"),
            (_, _, Some(text)) if self.style.escapes => self.quoted(&text, '"'),
            (_, _, Some(text)) => self.text.push_str(&text),
            (Kind::Symbol(symbol), ..) => self.symbol(symbol),
            (Kind::Character(character), ..) if self.style.escapes => {
                match CHARACTER_NAMES.iter().find(|(_, named)| *named == character) {
                    Some((name, _)) if character != ' ' => _ = write!(self.text, "#\\{name}"),
                    _ => _ = write!(self.text, "#\\{character}"),
                }
            }
            (Kind::Character(character), ..) => self.text.push(character),
            (Kind::Table(_), ..) => self.text.push_str("#<hash-table>"),
            _ => self.text.push_str("#<function>"),
        }
    }

    fn quoted(&mut self, text: &str, quote: char) {
        self.text.push(quote);
        for character in text.chars() {
            self.text.extend((character == quote || character == '\\').then_some('\\'));
            self.text.push(character);
        }
        self.text.push(quote);
    }

    fn symbol(&mut self, symbol: Symbol) {
        let (names, name) = (&*self.lisp.names, self.lisp.symbol_name(symbol));
        if self.style.escapes {
            if names.is_keyword(symbol) {
                self.text.push(':');
            } else if !names.is_interned(symbol) {
                self.text.push_str("#:");
            } else {
                let prefix = self.lisp.globals.prefix(names, symbol, self.lisp.call);
                let spell =
                    |letter| if self.style.is_message { letter } else { invert_case(letter) };
                self.text.extend(prefix.chars().map(spell));
            }
            let special =
                |c: char| c.is_lowercase() || c.is_whitespace() || "()\"';`,|\\".contains(c);
            let is_odd = name.contains(special) || name.starts_with('#');
            if is_odd || name.chars().all(|c| c == '.') || parse_real(&name).is_some() {
                return self.quoted(&name, '|');
            }
        }
        self.text.push_str(&if self.style.is_message { name.to_lowercase() } else { name });
    }
}
