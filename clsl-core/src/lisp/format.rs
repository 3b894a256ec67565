//! `format`, to a string.

use super::Lisp;
use super::print::Style;
use super::trouble::{Run, Trouble};
use super::value::{Kind, NIL, Value};

/// Directives inside one another.
const DEPTH: usize = 16;

/// What may stand between a tilde and its letter.
#[derive(Clone, Copy)]
enum Prefix {
    Given(Value),
    /// `v`.
    Argument,
    /// `#`.
    Remaining,
}

#[derive(Default)]
struct Directive {
    /// In lower case. None for plain text.
    letter: Option<char>,
    text: String,
    prefixes: Vec<Prefix>,
    colon: bool,
    at: bool,
    /// What lies between it and its closing directive, split at each `~;`.
    sections: Vec<Vec<Directive>>,
    /// Whether its last section follows `~:;`.
    has_default: bool,
}

type Characters<'a> = std::iter::Peekable<std::str::Chars<'a>>;

fn bad(what: &str) -> Trouble {
    Trouble::new(format!("this `format` string {what}"))
}

fn directive(characters: &mut Characters) -> Run<Directive> {
    let (mut parsed, mut prefix) = (Directive::default(), None);
    let unfinished = || bad("ends inside a directive");
    loop {
        match characters.next().ok_or_else(unfinished)?.to_ascii_lowercase() {
            '\'' => prefix = Some(Prefix::Given(characters.next().ok_or_else(unfinished)?.into())),
            'v' => prefix = Some(Prefix::Argument),
            '#' => prefix = Some(Prefix::Remaining),
            ',' => parsed.prefixes.push(prefix.take().unwrap_or(Prefix::Given(NIL))),
            ':' => parsed.colon = true,
            '@' => parsed.at = true,
            first @ '0'..='9' => {
                let mut digits = String::from(first);
                digits.extend(std::iter::from_fn(|| characters.next_if(char::is_ascii_digit)));
                let number = digits.parse().map_err(|_| bad("has a number that is too large"))?;
                prefix = Some(Prefix::Given(Value::new(Kind::Integer(number))));
            }
            letter => {
                parsed.prefixes.extend(prefix);
                return Ok(Directive { letter: Some(letter), ..parsed });
            }
        }
    }
}

/// Fills the sections of `outer`, up to its closing directive.
fn parse(
    characters: &mut Characters,
    outer: &mut Directive,
    closer: Option<char>,
    depth: usize,
) -> Run<()> {
    let mut section = Vec::new();
    loop {
        let text: String = std::iter::from_fn(|| characters.next_if(|c| *c != '~')).collect();
        section.push(Directive { text, ..Directive::default() });
        let mut next =
            if characters.next().is_some() { directive(characters)? } else { Directive::default() };
        match next.letter {
            letter if letter == closer => break,
            None => return Err(bad(&format!("lacks a `~{}`", closer.unwrap_or_default()))),
            Some(';') if closer == Some(']') => {
                outer.has_default = next.colon;
                outer.sections.push(std::mem::take(&mut section));
                continue;
            }
            Some('\n') if !next.colon => {
                while characters.next_if(|c| *c == ' ' || *c == '\t').is_some() {}
            }
            Some('{' | '[' | '(') if depth == DEPTH => return Err(bad("nests too deeply")),
            Some('{') => parse(characters, &mut next, Some('}'), depth + 1)?,
            Some('[') => parse(characters, &mut next, Some(']'), depth + 1)?,
            Some('(') => parse(characters, &mut next, Some(')'), depth + 1)?,
            Some(_) => {}
        }
        section.push(next);
    }
    outer.sections.push(section);
    Ok(())
}

struct Arguments<'a> {
    values: &'a [Value],
    next: usize,
}

impl Arguments<'_> {
    fn left(&self) -> usize {
        self.values.len() - self.next
    }

    fn take(&mut self) -> Run<Value> {
        let value = self.values.get(self.next).ok_or_else(|| bad("needs more arguments"))?;
        self.next += 1;
        Ok(*value)
    }

    fn go_to(&mut self, position: Option<usize>) -> Run<()> {
        let position = position.filter(|position| *position <= self.values.len());
        self.next = position.ok_or_else(|| bad("moves outside its arguments"))?;
        Ok(())
    }
}

struct Formatter<'a, 'b> {
    lisp: &'a mut Lisp<'b>,
    is_message: bool,
    text: String,
}

impl Lisp<'_> {
    pub(super) fn format(
        &mut self,
        control: Value,
        values: &[Value],
        is_message: bool,
    ) -> Run<String> {
        let control = self.text(control).ok_or_else(|| self.not_a(control, "a format string"))?;
        self.spend(control.len() * 4)?;
        let mut whole = Directive::default();
        parse(&mut control.chars().peekable(), &mut whole, None, 0)?;
        let mut formatter = Formatter { lisp: self, is_message, text: String::new() };
        formatter.run(&whole.sections[0], &mut Arguments { values, next: 0 })?;
        Ok(formatter.text)
    }
}

/// Lisp's `string-capitalize`, of every word or of the first alone.
fn capitalize(text: &str, every_word: bool) -> String {
    let mut starts_word = true;
    let convert = |c: char| {
        let converted = with_case(c, starts_word);
        starts_word = !c.is_alphanumeric() && (every_word || starts_word);
        converted
    };
    text.chars().map(convert).collect()
}

pub(super) fn with_case(character: char, upper: bool) -> char {
    if character.is_uppercase() == upper {
        character
    } else {
        crate::syntax::invert_case(character)
    }
}

impl Formatter<'_, '_> {
    /// Returns whether it ran to the end, and was not stopped by `~^`.
    fn run(&mut self, directives: &[Directive], arguments: &mut Arguments) -> Run<bool> {
        for directive in directives {
            self.lisp.spend(2 + directive.text.len() + directive.prefixes.len())?;
            let mut prefixes = [NIL; 5];
            for (value, prefix) in prefixes.iter_mut().zip(&directive.prefixes) {
                *value = match prefix {
                    Prefix::Given(value) => *value,
                    Prefix::Argument => arguments.take()?,
                    Prefix::Remaining => arguments.left().into(),
                };
            }
            let goes_on = match directive.letter {
                Some('^') => self.count(prefixes[0], arguments.left())? > 0,
                Some('{') => self.iterate(directive, prefixes[0], arguments)?,
                Some('[') => self.choose(directive, prefixes[0], arguments)?,
                Some('(') => self.convert_case(directive, arguments)?,
                _ => self.write(directive, &prefixes, arguments).map(|()| true)?,
            };
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn count(&self, prefix: Value, default: usize) -> Run<usize> {
        if prefix.is_nil() { Ok(default) } else { self.lisp.index(prefix) }
    }

    fn repeat(&mut self, character: char, count: usize) -> Run<()> {
        self.lisp.spend(count)?;
        self.text.extend(std::iter::repeat_n(character, count));
        Ok(())
    }

    fn pad(&mut self, text: &str, width: Value, filler: Value, on_left: bool) -> Run<()> {
        let missing = self.count(width, 0)?.saturating_sub(text.chars().count());
        let filler = if filler.is_nil() { ' ' } else { self.lisp.character(filler)? };
        self.repeat(filler, if on_left { missing } else { 0 })?;
        self.text.push_str(text);
        self.repeat(filler, if on_left { 0 } else { missing })
    }

    fn print(&mut self, value: Value, escapes: bool) -> Run<String> {
        self.lisp.print(value, Style { escapes, is_message: self.is_message })
    }

    fn write(
        &mut self,
        directive: &Directive,
        prefixes: &[Value],
        arguments: &mut Arguments,
    ) -> Run<()> {
        let (colon, at, first) = (directive.colon, directive.at, prefixes[0]);
        match directive.letter {
            None => self.text.push_str(&directive.text),
            Some(letter @ ('a' | 's' | 'c')) => {
                let text = self.print(arguments.take()?, letter == 's' || (letter == 'c' && at))?;
                self.pad(&text, first, prefixes[3], at)?;
            }
            Some('d') => self.integer(directive, 10, prefixes, arguments.take()?)?,
            Some('b') => self.integer(directive, 2, prefixes, arguments.take()?)?,
            Some('o') => self.integer(directive, 8, prefixes, arguments.take()?)?,
            Some('x') => self.integer(directive, 16, prefixes, arguments.take()?)?,
            Some('r') if (2..=36).contains(&self.count(first, 0)?) => {
                let radix = self.count(first, 0)? as u32;
                self.integer(directive, radix, &prefixes[1..], arguments.take()?)?;
            }
            Some('f') => self.fixed(at, first, prefixes[1], prefixes[4], arguments.take()?)?,
            Some('$') => {
                let digits = self.count(first, 2)?.into();
                self.fixed(at, prefixes[2], digits, prefixes[3], arguments.take()?)?;
            }
            Some('p') => {
                arguments.go_to(arguments.next.checked_sub(colon.into()))?;
                let is_one = arguments.take()?.kind == Kind::Integer(1);
                self.text.push_str([["s", ""], ["ies", "y"]][usize::from(at)][usize::from(is_one)]);
            }
            Some('*') => arguments.go_to(match (at, colon) {
                (true, _) => Some(self.count(first, 0)?),
                (_, true) => arguments.next.checked_sub(self.count(first, 1)?),
                _ => Some(arguments.next + self.count(first, 1)?),
            })?,
            Some('%') => self.repeat('\n', self.count(first, 1)?)?,
            Some('&') => {
                let is_fresh = self.text.is_empty() || self.text.ends_with('\n');
                self.repeat('\n', self.count(first, 1)?.saturating_sub(is_fresh.into()))?;
            }
            Some('~') => self.repeat('~', self.count(first, 1)?)?,
            Some('\n') => self.repeat('\n', at.into())?,
            Some(letter) => {
                let help = "it has ~a ~s ~d ~b ~o ~x ~Nr ~f ~$ ~c ~p ~% ~& ~~ ~* ~^ ~{ ~[ and ~(";
                let message = format!("`format` in macro code has no `~{letter}` here");
                return Err(Trouble::new(message).help(help.to_owned()));
            }
        }
        Ok(())
    }

    fn integer(
        &mut self,
        directive: &Directive,
        radix: u32,
        prefixes: &[Value],
        value: Value,
    ) -> Run<()> {
        let Some(integer) = self.lisp.as_number(value).and_then(|number| number.as_integer())
        else {
            let text = self.print(value, false)?;
            return self.pad(&text, prefixes[0], prefixes[1], true);
        };
        let comma = if prefixes[2].is_nil() { ',' } else { self.lisp.character(prefixes[2])? };
        let group = self.count(prefixes[3], 3)?.max(1);
        let (mut reversed, mut rest, mut digits) = (Vec::new(), integer.unsigned_abs(), 0);
        while rest > 0 || digits == 0 {
            reversed
                .extend((directive.colon && digits > 0 && digits % group == 0).then_some(comma));
            let digit = char::from_digit((rest % u128::from(radix)) as u32, radix);
            reversed.extend(digit.map(|digit| digit.to_ascii_uppercase()));
            (rest, digits) = (rest / u128::from(radix), digits + 1);
        }
        reversed.extend(if integer < 0 { Some('-') } else { directive.at.then_some('+') });
        self.lisp.spend(digits)?;
        self.pad(&reversed.iter().rev().collect::<String>(), prefixes[0], prefixes[1], true)
    }

    fn fixed(
        &mut self,
        signed: bool,
        width: Value,
        digits: Value,
        filler: Value,
        value: Value,
    ) -> Run<()> {
        let real = self.lisp.real(value)?;
        let shortest = match real {
            crate::number::Real::Double(double) => double.abs().to_string(),
            _ => real.to_f32().abs().to_string(),
        };
        let (whole, fraction) = shortest.split_once('.').unwrap_or((&shortest, "0"));
        let count = self.count(digits, fraction.len())?;
        self.lisp.spend(count + shortest.len() + 20)?;
        let magnitude = match count.checked_sub(fraction.len()) {
            Some(zeros) => format!("{whole}.{fraction}{}", "0".repeat(zeros)),
            // Lisp rounds a half away from zero, and Rust to even.
            None => format!(
                "{:.count$}{}",
                real.to_f64().abs().next_up(),
                if count == 0 { "." } else { "" }
            ),
        };
        let sign = if real.to_f64().is_sign_negative() {
            "-"
        } else if signed {
            "+"
        } else {
            ""
        };
        self.pad(&format!("{sign}{magnitude}"), width, filler, true)
    }

    fn iterate(&mut self, directive: &Directive, most: Value, outer: &mut Arguments) -> Run<bool> {
        let values = match directive.at {
            true => outer.values[outer.next..].to_vec(),
            false => self.lisp.items(outer.take()?)?,
        };
        self.lisp.spend(values.len())?;
        let (body, mut inner) = (&directive.sections[0], Arguments { values: &values, next: 0 });
        for _ in 0..self.count(most, usize::MAX)? {
            if inner.left() == 0 {
                break;
            } else if directive.colon {
                let values = self.lisp.items(inner.take()?)?;
                self.run(body, &mut Arguments { values: &values, next: 0 })?;
            } else if !self.run(body, &mut inner)? {
                break;
            }
        }
        outer.next += if directive.at { inner.next } else { 0 };
        Ok(true)
    }

    fn choose(
        &mut self,
        directive: &Directive,
        given: Value,
        arguments: &mut Arguments,
    ) -> Run<bool> {
        let value = if given.is_nil() { arguments.take()? } else { given };
        let sections = &directive.sections;
        let chosen = match value.kind {
            _ if directive.colon => sections.get(usize::from(!value.is_nil())),
            _ if directive.at && value.is_nil() => None,
            _ if directive.at => {
                arguments.go_to(arguments.next.checked_sub(1))?;
                sections.first()
            }
            Kind::Integer(index) => {
                sections.get(index as usize).or(sections.last().filter(|_| directive.has_default))
            }
            _ => return Err(self.lisp.not_a(value, "an integer for `~[`")),
        };
        chosen.map_or(Ok(true), |section| self.run(section, arguments))
    }

    fn convert_case(&mut self, directive: &Directive, arguments: &mut Arguments) -> Run<bool> {
        let start = self.text.len();
        let finished = self.run(&directive.sections[0], arguments)?;
        let inner = self.text.split_off(start);
        match (directive.colon, directive.at) {
            (colon, at) if colon == at => self.text.extend(inner.chars().map(|c| with_case(c, at))),
            (every_word, _) => self.text.push_str(&capitalize(&inner, every_word)),
        }
        Ok(finished)
    }
}
