//! Glues Rust's tokens back into text for the one reader, and maps that text's bytes to them.

use std::ops::Range;
use std::{iter, vec};

use clsl_core::__private::inline::{Page, Position, SEMICOLON, lisp_string};
use proc_macro2::{Delimiter, Spacing, Span, TokenTree};

use crate::guess;
use crate::options::{is_punct, visible};
use crate::position::Ruler;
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

pub struct Glued {
    /// Each token keeps its line and column where it can.
    pub text: String,
    pub map: TokenMap,
    /// Whether the words of a `;` comment are left in it, since nothing told where the line ends.
    pub has_prose: bool,
}

pub fn glue(tokens: &[TokenTree], ruler: Ruler, report: &mut Report) -> Glued {
    let mut glue = Glue {
        ruler,
        page: Page::default(),
        map: Vec::new(),
        previous: None,
        commented_line: None,
        report,
    };
    glue.tokens(tokens.to_vec());
    let has_prose = glue.commented_line.is_some() && ruler != Ruler::Lines;
    Glued { text: glue.page.text, map: TokenMap(glue.map), has_prose }
}

struct Glue<'a> {
    ruler: Ruler,
    page: Page,
    map: Vec<(Range<usize>, Span)>,
    previous: Option<Previous>,
    /// The line of the last `;`, the rest of which was meant as a comment.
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
        let mut open = vec![(self.list(tokens), None)];
        while let Some((tokens, closer)) = open.last_mut() {
            match tokens.next() {
                Some((token, _)) if self.is_comment(&token) => {}
                Some((TokenTree::Group(group), guessed)) => {
                    let [opener, closer] = match group.delimiter() {
                        Delimiter::Bracket => ["[", "]"],
                        Delimiter::Brace => ["{", "}"],
                        Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
                    };
                    self.push(opener, group.span_open(), false, guessed);
                    let closer = Some((closer, group.span_close()));
                    open.push((self.list(group.stream()), closer));
                }
                Some((token, guessed)) => self.leaf(&token, guessed),
                None => {
                    if let Some((text, span)) = *closer {
                        self.push(text, span, false, false);
                    }
                    open.pop();
                }
            }
        }
    }

    /// A list's tokens, less its doc comments, each with whether it is guessed to touch the last.
    fn list(
        &self,
        tokens: impl IntoIterator<Item = TokenTree>,
    ) -> vec::IntoIter<(TokenTree, bool)> {
        let (mut rest, mut code) = (visible(tokens).into_iter(), Vec::new());
        while !rest.as_slice().is_empty() {
            match doc_comment(rest.as_slice()) {
                Some(length) => _ = rest.nth(length - 1),
                None => code.extend(rest.next()),
            }
        }
        let guesses = if self.ruler == Ruler::Blind { guess::touches(&code) } else { Vec::new() };
        let guesses = guesses.into_iter().chain(iter::repeat(false));
        code.into_iter().zip(guesses).collect::<Vec<_>>().into_iter()
    }

    /// Refuses a `;`, and passes over what follows it on its line, so that the rest is checked.
    fn is_comment(&mut self, token: &TokenTree) -> bool {
        let is_semicolon = is_punct(token, ';');
        if !is_semicolon && self.commented_line.is_none() {
            return false;
        }
        let [start, end] = self.ruler.measure(token.span());
        if is_semicolon && self.commented_line.replace(start.line) != Some(start.line) {
            self.report.error(Place::at(token.span()), SEMICOLON.into());
        }
        is_semicolon || (self.ruler == Ruler::Lines && self.commented_line == Some(end.line))
    }

    fn leaf(&mut self, token: &TokenTree, guessed: bool) {
        let text = string_value(token).map_or_else(|| token.to_string(), |text| lisp_string(&text));
        let joint = matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        self.push(&text, token.span(), joint, guessed);
        if let (TokenTree::Literal(_), Some(message)) = (token, self.page.refuse_suffix(&text)) {
            self.report.error(Place::at(token.span()), message);
        }
    }

    fn push(&mut self, text: &str, span: Span, joint: bool, guessed: bool) {
        let ends @ [start, _] = self.ruler.measure(span);
        let touches = self.previous.replace(Previous { ends, joint }).is_some_and(|previous| {
            match self.ruler {
                Ruler::Blind => guessed,
                _ => previous.ends[1] == start || (previous.joint && previous.ends == ends),
            }
        });
        if !touches {
            self.page.move_to(start);
        }
        let start = self.page.text.len();
        self.page.write(text);
        self.map.push((start..self.page.text.len(), span));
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
