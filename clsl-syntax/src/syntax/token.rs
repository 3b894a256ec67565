//! Splits text into the tokens of Lisp's syntax.

use clsl_base::{DiagnosticKind, Fault, Interner, Span, Symbol, Topic, known};

use super::recent::{Key, Recent};
use super::{Datum, Forms, Literal};
use crate::number::{ArithmeticError, Computed, Number, Real, parse_rational, parse_real};

pub(super) enum Token {
    Open,
    OpenVector,
    Close,
    Dot,
    /// A prefix such as `'`, with the symbol that the next form is wrapped in.
    Prefix(Symbol),
    /// `#c`.
    Complex,
    /// `#+` if the flag is true, and `#-` if it is false.
    Conditional(bool),
    Atom(Datum),
    /// A symbol that is written with the package of the built-ins, as `clsl:step` is.
    Qualified(Symbol),
    End,
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub base: u32,
    pub forms: &'a mut Forms,
    pub names: &'a mut Interner,
    /// Where the last token started and ended.
    pub start: usize,
    pub at: usize,
    pub recent: Recent,
    /// Whether a symbol's name has had a colon inside, as `noise:fbm` has.
    pub has_prefixes: bool,
}

/// The bytes that a token can contain on the fast path: ASCII other than capital letters and escapes.
const PLAIN: [bool; 256] = {
    let (mut plain, mut byte) = ([false; 256], b'!');
    while byte <= b'~' {
        plain[byte as usize] = !ends_token(byte) && !matches!(byte, b'A'..=b'Z' | b'|' | b'\\');
        byte += 1;
    }
    plain
};

const fn ends_token(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ' | b'(' | b')' | b'"' | b'\'' | b';' | b'`' | b',')
}

pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

pub const CHARACTER_NAMES: [(&str, char); 7] = [
    ("Space", ' '),
    ("Newline", '\n'),
    ("Tab", '\t'),
    ("Return", '\r'),
    ("Page", '\u{c}'),
    ("Backspace", '\u{8}'),
    ("Rubout", '\u{7f}'),
];

impl<'a> Lexer<'a> {
    pub fn new(
        text: &'a str,
        base: u32,
        (forms, names): (&'a mut Forms, &'a mut Interner),
    ) -> Self {
        let recent = Recent::default();
        Self { text, base, forms, names, start: 0, at: 0, recent, has_prefixes: false }
    }

    #[inline]
    pub fn span(&self) -> Span {
        Span { start: self.base + self.start as u32, end: self.base + self.at as u32 }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span(), message).kind(DiagnosticKind::Read)
    }

    /// After a fault, the next call goes on from the end of the bad token.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Token, Fault> {
        let bytes = self.text.as_bytes();
        let mut at = self.at;
        // Most white space is indentation, so it is skipped eight bytes at a time.
        let first = loop {
            match bytes.get(at) {
                Some(b' ') => at += 1,
                Some(b'\n') => {
                    at += 1;
                    while let Some(eight) = bytes[at..].first_chunk() {
                        let spaces = (u64::from_le_bytes(*eight) ^ u64::from_le_bytes([b' '; 8]))
                            .trailing_zeros()
                            / 8;
                        at += spaces as usize;
                        if spaces < 8 {
                            break;
                        }
                    }
                }
                first => break first,
            }
        };
        (self.start, self.at) = (at, at + 1);
        match first {
            Some(b'(') => Ok(Token::Open),
            Some(b')') => Ok(Token::Close),
            Some(b'a'..=b'z' | b'0'..=b':' | b'*' | b'+' | b'-') => self.word(),
            _ => self.other_token(),
        }
    }

    #[inline(never)]
    fn other_token(&mut self) -> Result<Token, Fault> {
        let bytes = self.text.as_bytes();
        self.at = self.start;
        loop {
            while let Some(b' ' | b'\t'..=b'\r') = bytes.get(self.at) {
                self.at += 1;
            }
            self.start = self.at;
            let (length, token) = match &bytes[self.at..] {
                [b'(', ..] => (1, Token::Open),
                [b')', ..] => (1, Token::Close),
                [] => (0, Token::End),
                [b';', ..] | [b'/', b'/', ..] => {
                    let rest = &bytes[self.at..];
                    let end = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
                    self.at += end.unwrap_or(rest.len());
                    continue;
                }
                [b'#', b'|', ..] | [b'/', b'*', ..] => {
                    self.block_comment()?;
                    continue;
                }
                [b'\'', ..] => (1, Token::Prefix(known::QUOTE)),
                [b'`' | b'~', ..] => (1, Token::Prefix(known::QUASIQUOTE)),
                [b',', b'@' | b'.', ..] => (2, Token::Prefix(known::UNQUOTE_SPLICING)),
                [b',', ..] => (1, Token::Prefix(known::UNQUOTE)),
                [b'#', b'\'', ..] => (2, Token::Prefix(known::FUNCTION)),
                [b'#', b'(', ..] => (2, Token::OpenVector),
                [b'#', b'c' | b'C', ..] => (2, Token::Complex),
                [b'#', sign @ (b'+' | b'-'), ..] => (2, Token::Conditional(*sign == b'+')),
                [b'#', ..] => return self.sharp().map(Token::Atom),
                [b'"', ..] => return self.string().map(Token::Atom),
                [0x80..=0xFF, ..] if self.text[self.at..].starts_with(is_space) => {
                    self.character();
                    continue;
                }
                _ => return self.word(),
            };
            self.at += length;
            return Ok(token);
        }
    }

    fn character(&mut self) -> Option<char> {
        let character = self.text[self.at..].chars().next()?;
        self.at += character.len_utf8();
        Some(character)
    }

    /// The error for an opening delimiter of `length` bytes that is still open at the end of the text.
    #[cold]
    fn never_closed(&mut self, length: usize, what: &str, closer: &str) -> Fault {
        self.at = self.start + length;
        let fault = self.fault(format!("this {what} is never closed"));
        self.at = self.text.len();
        fault.about(Topic::Unclosed).help(format!("end it with `{closer}`"))
    }

    /// Skips a `#| |#` or a `/* */` comment. Both kinds nest, as they do in Lisp and in Rust.
    #[cold]
    pub fn block_comment(&mut self) -> Result<(), Fault> {
        let lisp = self.text[self.at..].starts_with('#');
        let (opener, closer) = if lisp { ("#|", "|#") } else { ("/*", "*/") };
        let mut depth = 0;
        while let Some(pair) = self.text.as_bytes().get(self.at..self.at + 2) {
            let step = i32::from(pair == opener.as_bytes()) - i32::from(pair == closer.as_bytes());
            depth += step;
            self.at += if step == 0 { 1 } else { 2 };
            if depth == 0 {
                return Ok(());
            }
        }
        Err(self.never_closed(2, "comment", closer))
    }

    #[cold]
    fn string(&mut self) -> Result<Datum, Fault> {
        self.at += 1;
        let mut text = String::new();
        while let Some(length) = self.text[self.at..].find(['"', '\\', '\r']) {
            text.push_str(&self.text[self.at..self.at + length]);
            self.at += length;
            match self.character() {
                Some('"') => return Ok(self.forms.add_string(&text)),
                Some('\\') => text.extend(self.character()),
                _ if self.text[self.at..].starts_with('\n') => {}
                _ => text.push('\n'),
            }
        }
        Err(self.never_closed(1, "string", "\""))
    }

    #[inline(always)]
    fn word(&mut self) -> Result<Token, Fault> {
        let rest = &self.text.as_bytes()[self.start..];
        if let Some((datum, length)) = self.recent.at_start_of(rest)
            && ends_token(rest[length])
        {
            self.at = self.start + length;
            return Ok(Token::Atom(datum));
        }
        self.scanned_word(rest)
    }

    #[inline(never)]
    fn scanned_word(&mut self, rest: &[u8]) -> Result<Token, Fault> {
        let length = rest.iter().position(|byte| !PLAIN[usize::from(*byte)]).unwrap_or(rest.len());
        if !rest.get(length).is_none_or(|byte| ends_token(*byte)) {
            return self.unusual_word();
        }
        self.at = self.start + length;
        let key = Key::of(rest, length);
        match key.and_then(|key| self.recent.get(key)) {
            Some(datum) => Ok(Token::Atom(datum)),
            None => self.new_word(key),
        }
    }

    fn new_word(&mut self, key: Option<Key>) -> Result<Token, Fault> {
        let token = self.classify(&self.text[self.start..self.at])?;
        if let (Some(key), Token::Atom(datum)) = (key, &token) {
            self.recent.put(key, *datum);
        }
        Ok(token)
    }

    #[cold]
    fn unusual_word(&mut self) -> Result<Token, Fault> {
        self.at = self.start;
        match self.folded_word()? {
            (name, true) => Ok(self.symbol(&name)),
            (name, false) => self.classify(&name),
        }
    }

    /// The rest of a token with its case folded, and whether any of it was escaped.
    fn folded_word(&mut self) -> Result<(String, bool), Fault> {
        let (mut name, mut escaped, mut in_bars, mut odd) = (String::new(), false, false, None);
        while let Some(character) = self.text[self.at..].chars().next() {
            if !in_bars && (is_space(character) || u8::try_from(character).is_ok_and(ends_token)) {
                break;
            }
            self.at += character.len_utf8();
            escaped |= matches!(character, '|' | '\\');
            match character {
                '|' => in_bars = !in_bars,
                '\\' => name.extend(self.character().map(invert_case)),
                _ if in_bars => name.push(invert_case(character)),
                _ if character.is_uppercase() => name.push(invert_case(character)),
                _ => {
                    odd = odd.or_else(|| self.odd_character(character));
                    name.push(character);
                }
            }
        }
        if in_bars {
            return Err({
                self.start += self.text[self.start..].rfind('|').unwrap_or(0);
                self.never_closed(1, "`|`", "|")
            });
        }
        odd.map_or(Ok((name, escaped)), Err)
    }

    /// The error for a character, just read, that a word processor or a bad copy and paste has left in the text.
    fn odd_character(&self, character: char) -> Option<Fault> {
        let (what, help) = match character {
            '“' | '”' | '„' => ("a curly quote", "write a straight one, `\"`"),
            '‘' | '’' => ("a curly quote", "write a straight one, `'`"),
            '−' | '–' | '—' => ("a dash", "write a hyphen, `-`"),
            _ if character.is_control() => ("a control character", "remove it"),
            _ => return None,
        };
        let end = self.base + self.at as u32;
        let span = Span { start: end - character.len_utf8() as u32, end };
        let message = format!("this is {what}, U+{:04X}", u32::from(character));
        Some(Fault::new(span, message).kind(DiagnosticKind::Read).help(help))
    }

    #[inline(always)]
    fn classify(&mut self, word: &str) -> Result<Token, Fault> {
        match word.as_bytes() {
            b"." => Ok(Token::Dot),
            [b'0'..=b'9', ..] | [b'+' | b'-' | b'.', _, ..] => self.number_or_symbol(word),
            _ => Ok(self.symbol(word)),
        }
    }

    #[inline(always)]
    fn symbol(&mut self, name: &str) -> Token {
        if let [_, inside @ .., _] = name.as_bytes()
            && inside.contains(&b':')
        {
            match unqualified(name) {
                Some(name) => return Token::Qualified(self.names.intern(name)),
                None => self.has_prefixes = true,
            }
        }
        Token::Atom(Datum::Symbol(self.names.intern(name)))
    }

    fn number_or_symbol(&mut self, word: &str) -> Result<Token, Fault> {
        if let Ok(integer) = word.parse() {
            return Ok(Token::Atom(Datum::Number(Literal::Integer(integer))));
        }
        match parse_real(word) {
            Some(real) => self.number(real).map(Token::Atom),
            None => Ok(self.symbol(word)),
        }
    }

    /// Rereads the token that was just refused, inside a form that `#+` skips. There, Lisp only needs to find the
    /// form's end, so `#.(f)` is one form and `1/0` is an atom.
    #[cold]
    pub fn pass_over(&mut self) -> Token {
        let atom = Token::Atom(Datum::Symbol(known::NIL));
        let Some(rest) = self.text[self.start..].strip_prefix('#') else { return atom };
        let rest = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let at = self.text.len() - rest.len();
        match rest.as_bytes().first().map(u8::to_ascii_lowercase) {
            Some(b'.' | b'=' | b'a' | b'p' | b's') => {
                self.at = at + 1;
                Token::Prefix(known::QUOTE)
            }
            Some(b'(') => {
                self.at = at + 1;
                Token::OpenVector
            }
            Some(b'\\') => atom,
            _ => {
                self.at = at;
                _ = self.folded_word();
                atom
            }
        }
    }

    fn number(&mut self, real: Computed<Real>) -> Result<Datum, Fault> {
        match real {
            Ok(real) => Ok(Datum::Number(self.forms.literal(Number::Real(real)))),
            Err(error @ ArithmeticError::TooLarge) => {
                Err(self.fault(error.message()).kind(DiagnosticKind::Limit).help("write it as a float, as in `1d40`"))
            }
            Err(error @ ArithmeticError::FloatOverflow) => Err(self.fault(error.message()).help("a float ends near `3.4e38`, and a double, whose exponent follows `d`, near `1.8d308`")),
            Err(error) => Err(self.fault(error.message()).help("write a divisor other than zero")),
        }
    }

    /// The atoms that start with `#`.
    #[cold]
    fn sharp(&mut self) -> Result<Datum, Fault> {
        self.at += 1;
        let radix = match self.character().map(|character| character.to_ascii_lowercase()) {
            Some('x') => 16,
            Some('o') => 8,
            Some('b') => 2,
            Some(':') => {
                let (name, _) = self.folded_word()?;
                return Ok(Datum::Symbol(self.names.unique(&name)));
            }
            Some('\\') => return self.character_literal(),
            other => {
                let help = match other {
                    Some('.') => "compute the form in a macro, or name it with `defconstant`",
                    Some('0'..='9') => {
                        "write shared forms out again, and numbers in a radix of 2, 8, 10 or 16"
                    }
                    _ => {
                        "`#` starts `#'`, `#(`, `#x`, `#b`, `#o`, `#c`, `#\\`, `#:`, `#+`, `#-` and `#|`"
                    }
                };
                let written = self.text[self.start..self.at].trim_end();
                return Err(self.fault(format!("clsl does not read `{written}`")).help(help));
            }
        };
        match parse_rational(&self.folded_word()?.0, radix) {
            Some(real) => self.number(real),
            None => Err(self.fault(format!("this is not a number in radix {radix}")).help(format!("write only digits below {radix}: `#b` is binary, `#o` octal and `#x` hexadecimal"))),
        }
    }

    fn character_literal(&mut self) -> Result<Datum, Fault> {
        let from = self.at;
        let first = self.character().ok_or_else(|| self.fault("a character must follow `#\\`"))?;
        if !first.is_alphabetic() || self.folded_word()?.0.is_empty() {
            return Ok(Datum::Character(first));
        }
        let name = &self.text[from..self.at];
        let named = CHARACTER_NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let unknown = || {
            self.fault(format!("no character is named `{name}`"))
                .help("write one character after `#\\`, or a name such as `Space` or `Newline`")
        };
        named.map(|(_, character)| Datum::Character(*character)).ok_or_else(unknown)
    }
}

/// Swaps a letter's case, where the other case is one letter that swaps back.
pub fn invert_case(character: char) -> char {
    let swap = |letter: char| match letter.is_uppercase() {
        true => letter.to_lowercase().next().unwrap_or(letter),
        false => letter.to_uppercase().next().unwrap_or(letter),
    };
    if swap(swap(character)) == character { swap(character) } else { character }
}

/// Strips a prefix that names the package of the built-ins, such as `clsl:` or `cl:`.
fn unqualified(name: &str) -> Option<&str> {
    match name.split_once(':') {
        Some(("cl" | "clsl" | "common-lisp", rest)) => Some(rest.strip_prefix(':').unwrap_or(rest)),
        _ => None,
    }
}
