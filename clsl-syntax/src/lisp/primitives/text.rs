//! Characters, strings and symbols.

use clsl_base::Symbol;

use super::{Lisp, MANY, Row, Run, Trouble, Value};
use crate::lisp::format::with_case;
use crate::lisp::print::Style;
use crate::lisp::value::{Kind, NIL};
use crate::syntax::invert_case;

pub(super) const ROWS: &[Row] = &[
    Row("characterp", 1, 1, |_, a| Ok(matches!(a[0].kind, Kind::Character(_)).into())),
    Row("char-code", 1, 1, |l, a| Ok((l.character(a[0])? as usize).into())),
    Row("code-char", 1, 1, |l, a| {
        Ok(char::from_u32(l.index(a[0])? as u32).map_or(NIL, Value::from))
    }),
    Row("char-upcase", 1, 1, |l, a| Ok(with_case(l.character(a[0])?, true).into())),
    Row("char-downcase", 1, 1, |l, a| Ok(with_case(l.character(a[0])?, false).into())),
    Row("alpha-char-p", 1, 1, |l, a| Ok(l.character(a[0])?.is_alphabetic().into())),
    Row("alphanumericp", 1, 1, |l, a| Ok(l.character(a[0])?.is_alphanumeric().into())),
    Row("upper-case-p", 1, 1, |l, a| l.character(a[0]).map(|c| (with_case(c, false) != c).into())),
    Row("lower-case-p", 1, 1, |l, a| l.character(a[0]).map(|c| (with_case(c, true) != c).into())),
    Row("digit-char-p", 1, 2, |l, a| {
        Ok(l.character(a[0])?.to_digit(radix(l, a)?).map_or(NIL, |digit| (digit as usize).into()))
    }),
    Row("digit-char", 1, 2, |l, a| {
        let digit = char::from_digit(l.index(a[0])? as u32, radix(l, a)?);
        Ok(digit.map_or(NIL, |digit| digit.to_ascii_uppercase().into()))
    }),
    Row("stringp", 1, 1, |l, a| Ok(l.vector(a[0]).is_some_and(|vector| vector.is_string).into())),
    Row("string", 1, 1, |l, a| match l.vector(a[0]) {
        Some(vector) if vector.is_string => Ok(a[0]),
        _ => l.designated(a[0]).map(|text| l.state.heap.string(&text)),
    }),
    Row("%common-prefix", 2, 2, |l, a| {
        let (first, second) = (l.designated(a[0])?, l.designated(a[1])?);
        let common = first.chars().zip(second.chars()).take_while(|(a, b)| a == b).count();
        let order = Value::new(Kind::Integer(first.cmp(&second) as i32));
        Ok(l.values(&[common.into(), order]))
    }),
    Row("format", 2, MANY, |l, a| match a[0].is_nil() {
        true => l.format(a[1], &a[2..], false).map(|text| l.state.heap.string(&text)),
        false => Err(Trouble::new("macro code has no streams for `format` to write to")
            .help("write `(format nil ..)` for a string".to_owned())),
    }),
    Row("princ-to-string", 1, 1, |l, a| print(l, a[0], false)),
    Row("prin1-to-string", 1, 1, |l, a| print(l, a[0], true)),
    Row("symbolp", 1, 1, |_, a| Ok(a[0].symbol().is_some().into())),
    Row("keywordp", 1, 1, |l, a| Ok(l.name(a[0]).starts_with(':').into())),
    Row("symbol-name", 1, 1, |l, a| {
        let name = l.symbol_name(l.symbol(a[0])?);
        Ok(l.state.heap.string(&name))
    }),
    Row("intern", 1, 2, intern),
    Row("make-symbol", 1, 1, |l, a| stored(l, a[0]).map(|name| l.names.unique(&name).into())),
    Row("gensym", 0, 1, |l, a| {
        let prefix = a.first().map_or(Ok("g".to_owned()), |prefix| stored(l, *prefix))?;
        l.spend(8)?;
        l.state.gensyms += 1;
        Ok(l.names.unique(&format!("{prefix}{}", l.state.gensyms)).into())
    }),
];

impl Lisp<'_> {
    pub(super) fn symbol(&self, value: Value) -> Run<Symbol> {
        value.symbol().ok_or_else(|| self.not_a(value, "a symbol"))
    }

    /// The text that a string, a symbol or a character stands for.
    fn designated(&mut self, value: Value) -> Run<String> {
        let text = match value.kind {
            Kind::Symbol(symbol) => self.symbol_name(symbol),
            Kind::Character(character) => character.into(),
            _ => self.text(value).ok_or_else(|| self.not_a(value, "a string"))?,
        };
        self.spend(text.len() + 4).map(|()| text)
    }
}

/// The name of a new symbol, as the interner stores it.
fn stored(lisp: &mut Lisp, name: Value) -> Run<String> {
    let text = lisp.text(name).ok_or_else(|| lisp.not_a(name, "a string"))?;
    lisp.spend(text.len() + 8)?;
    if text.starts_with(':') {
        return Err(Trouble::new("macro code has no symbols whose names start with a colon")
            .help("to make a keyword, write `(intern \"NAME\" :keyword)`".to_owned()));
    }
    Ok(text.chars().map(invert_case).collect())
}

fn intern(lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
    let name = stored(lisp, arguments[0])?;
    let package = arguments.get(1).map(|package| lisp.designated(*package)).transpose()?;
    let stored: Option<String> =
        package.as_ref().map(|name| name.chars().map(invert_case).collect());
    if stored.as_deref() == Some("keyword") {
        return Ok(lisp.names.intern(&format!(":{name}")).into());
    }
    lisp.spend(16)?;
    match lisp.globals.intern(lisp.names, &name, stored.as_deref(), lisp.call) {
        Some(symbol) => Ok(symbol.into()),
        None => {
            let package = package.unwrap_or_default();
            Err(Trouble::new(format!("macro code has no package named \"{package}\"")).help(
                "leave the package out, or write `:keyword` or the name of a `defpackage`"
                    .to_owned(),
            ))
        }
    }
}

fn radix(lisp: &Lisp, arguments: &[Value]) -> Run<u32> {
    match arguments.get(1).map_or(Ok(10), |radix| lisp.index(*radix))? {
        radix @ 2..=36 => Ok(radix as u32),
        radix => Err(lisp.not_a(radix.into(), "a radix from 2 to 36")),
    }
}

fn print(lisp: &mut Lisp, value: Value, escapes: bool) -> Run<Value> {
    let text = lisp.print(value, Style { escapes, is_message: false })?;
    Ok(lisp.state.heap.string(&text))
}
