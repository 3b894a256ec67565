//! `format`, to a string.

mod numbers;
mod parse;

use parse::{Directive, PARAMETERS, Parameter, Piece, bad};

use super::Lisp;
use super::print::Style;
use super::trouble::{Run, Trouble};
use super::value::{Kind, NIL, Value};
use crate::number::Number;
use crate::syntax::{CHARACTER_NAMES, invert_case};

/// The values of a directive's parameters, with `nil` for those that are left out.
type Parameters = [Value; PARAMETERS];

struct Arguments<'a> {
    values: &'a [Value],
    next: usize,
    /// If these arguments are one of the sublists of a `~:{`, whether it is the last sublist.
    is_last_sublist: Option<bool>,
}

impl<'a> Arguments<'a> {
    fn new(values: &'a [Value]) -> Self {
        Self { values, next: 0, is_last_sublist: None }
    }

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

/// How a run of directives has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Finished,
    /// `~^` has stopped it.
    Escaped,
    /// `~:^` has stopped it, and the whole `~:{` around it.
    EscapedAll,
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
        let mut formatter = Formatter { lisp: self, is_message, text: String::new() };
        formatter.run(&parse::parse(&control)?, &mut Arguments::new(values))?;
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
    if character.is_uppercase() == upper { character } else { invert_case(character) }
}

impl Formatter<'_, '_> {
    fn run(&mut self, pieces: &[Piece], arguments: &mut Arguments) -> Run<Ending> {
        self.lisp.spend(2)?;
        for piece in pieces {
            match piece {
                Piece::Text(text) => {
                    self.lisp.spend(2 + text.len())?;
                    self.text.push_str(text);
                }
                Piece::Directive(directive) => match self.obey(directive, arguments)? {
                    Ending::Finished => {}
                    escape => return Ok(escape),
                },
            }
        }
        Ok(Ending::Finished)
    }

    fn obey(&mut self, directive: &Directive, arguments: &mut Arguments) -> Run<Ending> {
        self.lisp.spend(2 + directive.parameters.len())?;
        let mut parameters = [NIL; PARAMETERS];
        for (value, parameter) in parameters.iter_mut().zip(&directive.parameters) {
            *value = match parameter {
                Parameter::Given(value) => *value,
                Parameter::Argument => arguments.take()?,
                Parameter::Remaining => arguments.left().into(),
            };
        }
        match directive.letter {
            '^' => self.escape(directive, parameters, arguments),
            '[' => self.choose(directive, parameters[0], arguments),
            '(' => self.convert_case(directive, arguments),
            '{' => self.iterate(directive, parameters[0], arguments).map(|()| Ending::Finished),
            _ => self.write(directive, parameters, arguments).map(|()| Ending::Finished),
        }
    }

    fn count(&self, parameter: Value, default: usize) -> Run<usize> {
        if parameter.is_nil() { Ok(default) } else { self.lisp.index(parameter) }
    }

    fn positive(&self, parameter: Value, default: usize) -> Run<usize> {
        match self.count(parameter, default)? {
            0 => Err(self.lisp.not_a(parameter, "a positive integer")),
            count => Ok(count),
        }
    }

    fn character(&self, parameter: Value, default: char) -> Run<char> {
        if parameter.is_nil() { Ok(default) } else { self.lisp.character(parameter) }
    }

    fn repeat(&mut self, character: char, count: usize) -> Run<()> {
        self.lisp.spend(count)?;
        self.text.extend(std::iter::repeat_n(character, count));
        Ok(())
    }

    /// Writes the padding that brings a text of `length` characters up to `width`.
    fn fill_to(&mut self, width: Value, filler: Value, length: usize) -> Run<()> {
        self.repeat(self.character(filler, ' ')?, self.count(width, 0)?.saturating_sub(length))
    }

    fn print(&mut self, value: Value, escapes: bool) -> Run<String> {
        self.lisp.print(value, Style { escapes, is_message: self.is_message })
    }

    /// Obeys a directive that has no sections.
    fn write(
        &mut self,
        directive: &Directive,
        parameters: Parameters,
        arguments: &mut Arguments,
    ) -> Run<()> {
        let (colon, at, first) = (directive.colon, directive.at, parameters[0]);
        let [of_integer @ .., _] = parameters;
        match directive.letter {
            'a' | 's' => self.object(directive, parameters, arguments.take()?),
            'c' => self.spell_character(directive, arguments.take()?),
            'd' => self.integer(directive, 10, of_integer, arguments.take()?),
            'b' => self.integer(directive, 2, of_integer, arguments.take()?),
            'o' => self.integer(directive, 8, of_integer, arguments.take()?),
            'x' => self.integer(directive, 16, of_integer, arguments.take()?),
            'r' => self.in_radix(directive, parameters, arguments.take()?),
            'f' => self.fixed(directive, parameters, arguments.take()?),
            '$' => self.money(directive, parameters, arguments.take()?),
            'p' => {
                arguments.go_to(arguments.next.checked_sub(colon.into()))?;
                let is_one = arguments.take()?.kind == Kind::Integer(1);
                self.text.push_str([["s", ""], ["ies", "y"]][usize::from(at)][usize::from(is_one)]);
                Ok(())
            }
            '*' if at => arguments.go_to(Some(self.count(first, 0)?)),
            '*' if colon => arguments.go_to(arguments.next.checked_sub(self.count(first, 1)?)),
            '*' => arguments.go_to(Some(arguments.next + self.count(first, 1)?)),
            '%' => self.repeat('\n', self.count(first, 1)?),
            '&' => {
                let is_fresh = self.text.is_empty() || self.text.ends_with('\n');
                self.repeat('\n', self.count(first, 1)?.saturating_sub(is_fresh.into()))
            }
            '~' => self.repeat('~', self.count(first, 1)?),
            '\n' => self.repeat('\n', at.into()),
            letter => Err(parse::unsupported(&format!("~{letter}"))),
        }
    }

    /// `~width,increment,least-padding,fillerA`, and the same of `~S`.
    fn object(
        &mut self,
        directive: &Directive,
        [width, increment, least, filler, _]: Parameters,
        value: Value,
    ) -> Run<()> {
        let text = match directive.colon && value.is_nil() {
            true => "()".to_owned(),
            false => self.print(value, directive.letter == 's')?,
        };
        let (least, filler) = (self.count(least, 0)?, self.character(filler, ' ')?);
        let missing = self.count(width, 0)?.saturating_sub(text.chars().count() + least);
        let padding = least.saturating_add(missing.next_multiple_of(self.positive(increment, 1)?));
        let (before, after) = if directive.at { (padding, 0) } else { (0, padding) };
        self.repeat(filler, before)?;
        self.text.push_str(&text);
        self.repeat(filler, after)
    }

    fn spell_character(&mut self, directive: &Directive, value: Value) -> Run<()> {
        let character = self.lisp.character(value)?;
        let text = match CHARACTER_NAMES.iter().find(|(_, named)| *named == character) {
            Some((name, _)) if directive.colon => (*name).to_owned(),
            None if directive.colon && character.is_control() => {
                let code = u32::from(character);
                return Err(Trouble::new(format!("macro code has no name for U+{code:04X}")));
            }
            _ => self.print(value, directive.at && !directive.colon)?,
        };
        self.text.push_str(&text);
        Ok(())
    }

    /// `~^` stops if its one parameter is zero, its two are equal, or its three are in order.
    /// With none, it stops if nothing is left.
    fn escape(
        &mut self,
        directive: &Directive,
        [a, b, c, ..]: Parameters,
        arguments: &Arguments,
    ) -> Run<Ending> {
        let (is_exhausted, escape) = match arguments.is_last_sublist {
            _ if !directive.colon => (arguments.left() == 0, Ending::Escaped),
            Some(is_last) => (is_last, Ending::EscapedAll),
            None => return Err(bad("has a `~:^` that is not inside `~:{` or `~:@{`")),
        };
        let stops = if !c.is_nil() {
            let (a, b, c) = (self.ordinal(a)?, self.ordinal(b)?, self.ordinal(c)?);
            a <= b && b <= c
        } else if !b.is_nil() {
            self.lisp.eql(a, b)
        } else if !a.is_nil() {
            a.kind == Kind::Integer(0)
        } else {
            is_exhausted
        };
        Ok(if stops { escape } else { Ending::Finished })
    }

    fn ordinal(&self, value: Value) -> Run<i128> {
        let integer = self.lisp.as_number(value).and_then(Number::as_integer);
        integer.ok_or_else(|| self.lisp.not_a(value, "an integer for `~^` to compare"))
    }

    fn iterate(&mut self, directive: &Directive, most: Value, outer: &mut Arguments) -> Run<()> {
        let values = match directive.at {
            true => outer.values[outer.next..].to_vec(),
            false => self.lisp.items(outer.take()?)?,
        };
        self.lisp.spend(values.len())?;
        let (body, mut inner) = (&directive.sections[0], Arguments::new(&values));
        for pass in 0..self.count(most, usize::MAX)? {
            if inner.left() == 0 && !(pass == 0 && directive.runs_once) {
                break;
            }
            let stops = if directive.colon {
                let sublist = if inner.left() == 0 { NIL } else { inner.take()? };
                let values = self.lisp.items(sublist)?;
                let is_last_sublist = Some(inner.left() == 0);
                let mut arguments = Arguments { is_last_sublist, ..Arguments::new(&values) };
                self.run(body, &mut arguments)? == Ending::EscapedAll
            } else {
                self.run(body, &mut inner)? != Ending::Finished
            };
            if stops {
                break;
            }
        }
        outer.next += if directive.at { inner.next } else { 0 };
        Ok(())
    }

    fn choose(
        &mut self,
        directive: &Directive,
        given: Value,
        arguments: &mut Arguments,
    ) -> Run<Ending> {
        let value = if given.is_nil() { arguments.take()? } else { given };
        let sections = &directive.sections;
        let chosen = match self.lisp.as_number(value).and_then(Number::as_integer) {
            _ if directive.colon => sections.get(usize::from(!value.is_nil())),
            _ if directive.at && value.is_nil() => None,
            _ if directive.at => {
                arguments.go_to(arguments.next.checked_sub(1))?;
                sections.first()
            }
            Some(index) => (usize::try_from(index).ok().and_then(|index| sections.get(index)))
                .or(sections.last().filter(|_| directive.has_default)),
            None => return Err(self.lisp.not_a(value, "an integer for `~[`")),
        };
        chosen.map_or(Ok(Ending::Finished), |section| self.run(section, arguments))
    }

    fn convert_case(&mut self, directive: &Directive, arguments: &mut Arguments) -> Run<Ending> {
        let start = self.text.len();
        let ending = self.run(&directive.sections[0], arguments)?;
        let inner = self.text.split_off(start);
        match (directive.colon, directive.at) {
            (colon, at) if colon == at => self.text.extend(inner.chars().map(|c| with_case(c, at))),
            (every_word, _) => self.text.push_str(&capitalize(&inner, every_word)),
        }
        Ok(ending)
    }
}
