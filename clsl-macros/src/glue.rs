//! Glues Rust's tokens back into text for the one reader, and maps that text's bytes to them.

use std::ops::Range;

use proc_macro2::{Delimiter, Spacing, Span, TokenTree};

use crate::options::{is_punct, visible};
use crate::position::{Position, Ruler};
use crate::report::{Place, Report};
use crate::source::string_value;

/// Each token's bytes in the text and its span, in order.
pub struct TokenMap(Vec<(Range<usize>, Span)>);

impl TokenMap {
    /// The tokens that hold `bytes`.
    pub fn place(&self, bytes: &Range<usize>) -> Place {
        let first = self.0.partition_point(|(token, _)| token.end <= bytes.start);
        let last = self.0.partition_point(|(token, _)| token.start < bytes.end).saturating_sub(1);
        let span = |index: usize| self.0.get(index).or(self.0.last()).map(|(_, span)| *span);
        match (span(first), span(last.max(first))) {
            (Some(first), Some(last)) => Place::between(first, last),
            _ => Place::at(Span::call_site()),
        }
    }
}

/// Gives text in which each token keeps its line and column where it can.
pub fn glue(tokens: &[TokenTree], ruler: Ruler, report: &mut Report) -> (String, TokenMap) {
    let mut glue = Glue {
        ruler,
        text: String::new(),
        map: Vec::new(),
        cursor: Position { line: 1, column: 1 },
        previous: None,
        commented_line: None,
        report,
    };
    glue.tokens(tokens.to_vec());
    (glue.text, TokenMap(glue.map))
}

struct Glue<'a> {
    ruler: Ruler,
    text: String,
    map: Vec<(Range<usize>, Span)>,
    /// Where `text` ends.
    cursor: Position,
    previous: Option<Previous>,
    /// The line of the last `;`, whose others need no error of their own.
    commented_line: Option<usize>,
    report: &'a mut Report,
}

#[derive(Clone, Copy)]
struct Previous {
    ends: [Position; 2],
    /// The pieces of a lifetime, or of an operator such as `<=`, may all have the whole one's span.
    joint: bool,
}

impl Glue<'_> {
    /// Works from a list, since groups nest as deep as the input likes.
    fn tokens(&mut self, tokens: Vec<TokenTree>) {
        let mut open = vec![(visible(tokens).into_iter(), None)];
        while let Some((tokens, closer)) = open.last_mut() {
            if let Some(length) = doc_comment(tokens.as_slice()) {
                tokens.nth(length - 1);
                continue;
            }
            match tokens.next() {
                Some(TokenTree::Group(group)) => {
                    let [opener, closer] = match group.delimiter() {
                        Delimiter::Bracket => ["[", "]"],
                        Delimiter::Brace => ["{", "}"],
                        Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
                    };
                    self.push(opener, group.span_open(), false);
                    let closer = Some((closer, group.span_close()));
                    open.push((visible(group.stream()).into_iter(), closer));
                }
                Some(token) => self.leaf(&token),
                None => {
                    if let Some((text, span)) = *closer {
                        self.push(text, span, false);
                    }
                    open.pop();
                }
            }
        }
    }

    fn leaf(&mut self, token: &TokenTree) {
        if is_punct(token, ';') {
            let line = Some(self.ruler.measure(token.span())[0].line);
            if std::mem::replace(&mut self.commented_line, line) != line {
                let message = "`;` starts no comment here, since Rust reads the rest of the line\n\
                               help: write `//`, or put the code in a string literal or a file";
                self.report.error(Place::at(token.span()), message.into());
            }
            return;
        }
        let text = string_value(token).map_or_else(|| token.to_string(), |text| lisp_string(&text));
        let joint = matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        self.push(&text, token.span(), joint);
    }

    fn push(&mut self, text: &str, span: Span, joint: bool) {
        let ends @ [start, _] = self.ruler.measure(span);
        let touches = self.previous.replace(Previous { ends, joint }).is_some_and(|previous| {
            previous.ends[1] == start || (previous.joint && previous.ends == ends)
        });
        if !touches {
            self.move_to(start);
        }
        let start = self.text.len();
        self.write(text);
        self.map.push((start..self.text.len(), span));
    }

    /// Writes at least one blank, and as many as reach `place`, if that lies ahead.
    fn move_to(&mut self, place: Position) {
        if place.line > self.cursor.line {
            self.write(&"\n".repeat(place.line - self.cursor.line));
        } else {
            self.write(" ");
        }
        if place.line == self.cursor.line {
            self.write(&" ".repeat(place.column.saturating_sub(self.cursor.column)));
        }
    }

    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        for character in text.chars() {
            let Position { line, column } = self.cursor;
            self.cursor = match character {
                '\n' => Position { line: line + 1, column: 1 },
                _ => Position { line, column: column + 1 },
            };
        }
    }
}

/// How many tokens a `///` or `//!` comment at the start has become.
fn doc_comment(tokens: &[TokenTree]) -> Option<usize> {
    let (hash, rest) = tokens.split_first()?;
    let length = if is_punct(rest.first()?, '!') { 3 } else { 2 };
    let TokenTree::Group(body) = tokens.get(length - 1)? else { return None };
    let is_doc = is_punct(hash, '#')
        && body.delimiter() == Delimiter::Bracket
        && body.stream().into_iter().next().is_some_and(|name| name.to_string() == "doc");
    is_doc.then_some(length)
}

/// A string as Lisp writes it, less the indentation that rustfmt gives its later lines.
fn lisp_string(value: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let later = value.split('\n').skip(1);
    let common = later.filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let lines: Vec<_> = (value.split('\n').enumerate())
        .map(|(index, line)| if index == 0 { line } else { &line[common.min(indentation(line))..] })
        .collect();
    format!("\"{}\"", lines.join("\n").replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::lisp_string;

    #[test]
    fn strings_lose_common_indentation_and_gain_escapes() {
        assert_eq!(lisp_string(" a\n    b\n\n      c"), "\" a\nb\n\n  c\"");
        assert_eq!(lisp_string(r#"a "b" \"#), r#""a \"b\" \\""#);
    }
}
