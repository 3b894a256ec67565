//! Parses a control string, and refuses every directive, parameter and modifier that is not supported.

use clsl_base::words;

use crate::lisp::trouble::{Run, Trouble};
use crate::lisp::value::{Kind, NIL, Value};

/// The limit on directives inside one another.
const DEPTH: usize = 16;
/// The most parameters that any directive takes.
pub(super) const PARAMETERS: usize = 5;

/// One of the values that may stand between a tilde and its letter.
#[derive(Clone, Copy)]
pub(super) enum Parameter {
    Given(Value),
    /// `v` takes the next argument.
    Argument,
    /// `#` counts the arguments that are left.
    Remaining,
}

pub(super) enum Piece {
    Text(String),
    Directive(Directive),
}

#[derive(Default)]
pub(super) struct Directive {
    /// The letter is in lower case.
    pub letter: char,
    pub parameters: Vec<Parameter>,
    pub colon: bool,
    pub at: bool,
    /// What lies between this directive and its closing one, split at each `~;`.
    pub sections: Vec<Vec<Piece>>,
    /// Whether the last section of a `~[` follows `~:;`.
    pub has_default: bool,
    /// Whether a `~{` is closed by `~:}`.
    pub runs_once: bool,
}

type Characters<'a> = std::iter::Peekable<std::str::Chars<'a>>;

pub(super) fn bad(what: &str) -> Trouble {
    Trouble::new(format!("this `format` string {what}"))
}

/// The refusal of a directive, which is spelled as in `~:e`.
pub(super) fn unsupported(directive: &str) -> Trouble {
    Trouble::new(format!("`format` in macro code has no `{directive}`"))
}

pub(super) fn parse(control: &str) -> Run<Vec<Piece>> {
    let (pieces, end) = section(&mut control.chars().peekable(), 0)?;
    end.map_or(Ok(pieces), |end| Err(end.stray()))
}

/// The pieces up to the end of the text, or up to a directive that ends a section.
fn section(characters: &mut Characters, depth: usize) -> Run<(Vec<Piece>, Option<Directive>)> {
    let mut pieces = Vec::new();
    loop {
        let text: String = std::iter::from_fn(|| characters.next_if(|c| *c != '~')).collect();
        if !text.is_empty() {
            pieces.push(Piece::Text(text));
        }
        if characters.next().is_none() {
            return Ok((pieces, None));
        }
        let mut directive = Directive::read(characters)?;
        directive.check()?;
        match directive.letter {
            ';' | '}' | ']' | ')' => return Ok((pieces, Some(directive))),
            '\n' if !directive.colon => {
                while characters.next_if(|c| *c == ' ' || *c == '\t').is_some() {}
            }
            '{' | '[' | '(' if depth == DEPTH => return Err(bad("nests too deeply")),
            '{' => directive.read_sections(characters, '}', depth + 1)?,
            '[' => directive.read_sections(characters, ']', depth + 1)?,
            '(' => directive.read_sections(characters, ')', depth + 1)?,
            _ => {}
        }
        pieces.push(Piece::Directive(directive));
    }
}

fn parameter(characters: &mut Characters) -> Run<Option<Parameter>> {
    let starts = |c: &char| c.is_ascii_digit() || "+-'vV#".contains(*c);
    Ok(match characters.next_if(starts) {
        None => None,
        Some('\'') => characters.next().map(|character| Parameter::Given(character.into())),
        Some('v' | 'V') => Some(Parameter::Argument),
        Some('#') => Some(Parameter::Remaining),
        Some(first) => {
            let mut digits = String::from(first);
            digits.extend(std::iter::from_fn(|| characters.next_if(char::is_ascii_digit)));
            let unfit = |_| bad(&format!("has `{digits}`, which is not an integer of 32 bits"));
            Some(Parameter::Given(Value::new(Kind::Integer(digits.parse().map_err(unfit)?))))
        }
    })
}

impl Directive {
    /// Reads what follows a tilde.
    fn read(characters: &mut Characters) -> Run<Self> {
        let mut directive = Self::default();
        let mut last = parameter(characters)?;
        while characters.next_if_eq(&',').is_some() {
            directive.parameters.push(last.unwrap_or(Parameter::Given(NIL)));
            last = parameter(characters)?;
        }
        directive.parameters.extend(last);
        loop {
            match characters.next().ok_or_else(|| bad("ends inside a directive"))? {
                ':' if !directive.colon => directive.colon = true,
                '@' if !directive.at => directive.at = true,
                letter => return Ok(Self { letter: letter.to_ascii_lowercase(), ..directive }),
            }
        }
    }

    fn modifiers(&self) -> &'static str {
        [["", "@"], [":", ":@"]][usize::from(self.colon)][usize::from(self.at)]
    }

    /// The directive as it is written, without its parameters.
    fn spelling(&self) -> String {
        format!("~{}{}", self.modifiers(), self.letter.escape_debug())
    }

    fn stray(&self) -> Trouble {
        bad(&format!("has a `{}` that is out of place", self.spelling()))
    }

    fn check(&self) -> Run<()> {
        const ALL: &[&str] = &[":", "@", ":@"];
        let (most, modifiers): (usize, &[&str]) = match self.letter {
            'a' | 's' | 'd' | 'b' | 'o' | 'x' | '$' => (4, ALL),
            'r' => (5, ALL),
            'f' => (5, &["@"]),
            'c' | 'p' | '(' => (0, ALL),
            '%' | '&' | '~' => (1, &[]),
            '[' if self.colon || self.at => (0, &[":", "@"]),
            '*' | '[' => (1, &[":", "@"]),
            '\n' => (0, &[":", "@"]),
            '^' => (3, &[":"]),
            '{' => (1, ALL),
            ';' | '}' => (0, &[":"]),
            ']' | ')' => (0, &[]),
            _ => {
                let help = "it has ~a ~s ~d ~b ~o ~x ~Nr ~f ~$ ~c ~p ~% ~& ~~ ~* ~^ ~{ ~[ and ~(";
                return Err(unsupported(&self.spelling()).help(help.to_owned()));
            }
        };
        if (self.colon || self.at) && !modifiers.contains(&self.modifiers()) {
            let help = format!("write `~{}`", self.letter.escape_debug());
            return Err(unsupported(&self.spelling()).help(help));
        }
        if self.parameters.len() > most {
            let (spelling, given) = (self.spelling(), self.parameters.len());
            let most = words::count(most, "parameter");
            return Err(Trouble::new(format!(
                "`{spelling}` of `format` takes {most}, not {given}"
            )));
        }
        Ok(())
    }

    /// Reads up to the directive that closes this one.
    fn read_sections(
        &mut self,
        characters: &mut Characters,
        closer: char,
        depth: usize,
    ) -> Run<()> {
        loop {
            let (pieces, end) = section(characters, depth)?;
            self.sections.push(pieces);
            match end.ok_or_else(|| bad(&format!("lacks a `~{closer}`")))? {
                end if end.letter == closer => {
                    self.runs_once = end.colon;
                    return self.check_sections();
                }
                end if end.letter == ';' && closer == ']' && !self.has_default => {
                    self.has_default = end.colon;
                }
                end => return Err(end.stray()),
            }
        }
    }

    fn check_sections(&self) -> Run<()> {
        match (self.letter, &self.sections[..]) {
            ('[', sections) if self.colon && (sections.len() != 2 || self.has_default) => {
                Err(bad("needs two clauses after `~:[`, as in `~:[no~;yes~]`"))
            }
            ('[', [_, _, ..]) if self.at => Err(bad("has more than one clause after `~@[`")),
            ('{', [body]) if body.is_empty() => Err(unsupported("~{~}")
                .help("write the directives to repeat between `~{` and `~}`".to_owned())),
            _ => Ok(()),
        }
    }
}
