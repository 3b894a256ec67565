//! Joins Rust tokens back into text for the compiler's reader, and maps the bytes of that text to the tokens.

use std::ops::Range;
use std::{iter, vec};

use proc_macro2::{Delimiter, Spacing, Span, TokenTree};

use super::page::{Page, Position, lisp_string};
use super::{is_punct, string_value, visible};

const SEMICOLON: &str = "`;` starts no comment here, since Rust reads the rest of the line\n\
                         help: write `//`, or put the code in a string literal or a file";

/// Finds the positions of tokens. Only positions can tell `a-b` from `a - b`.
pub trait Ruler {
    /// The start and the end of a token.
    fn measure(&self, span: Span) -> [Position; 2];

    /// Whether the positions have the real line numbers of the file.
    fn has_lines(&self) -> bool {
        true
    }

    /// If the ruler cannot measure, guesses whether each token of a list touches the one before it.
    fn guess(&self, _list: &[TokenTree]) -> Option<Vec<bool>> {
        None
    }
}

/// The result of [`glue`].
pub struct Glued {
    /// The code, with each token at its original line and column where possible.
    pub text: String,
    /// The byte range in `text` and the span of each token, in order.
    pub map: Vec<(Range<usize>, Span)>,
    /// The span of each token that is not allowed, with the error message.
    pub errors: Vec<(Span, String)>,
    /// Whether the words of a `;` comment remain in the text, because the end of its line was unknown.
    pub has_prose: bool,
}

/// Joins `tokens` into text, with white space between any two that do not touch.
pub fn glue(tokens: &[TokenTree], ruler: &dyn Ruler) -> Glued {
    let mut glue = Glue {
        ruler,
        page: Page::default(),
        map: Vec::new(),
        previous: None,
        commented_line: None,
        errors: Vec::new(),
    };
    glue.tokens(tokens.to_vec());
    let has_prose = glue.commented_line.is_some() && !ruler.has_lines();
    Glued { text: glue.page.text, map: glue.map, errors: glue.errors, has_prose }
}

struct Glue<'a> {
    ruler: &'a dyn Ruler,
    page: Page,
    map: Vec<(Range<usize>, Span)>,
    previous: Option<Previous>,
    /// The line of the last `;`. The user meant the rest of that line as a comment.
    commented_line: Option<usize>,
    errors: Vec<(Span, String)>,
}

#[derive(Clone, Copy)]
struct Previous {
    ends: [Position; 2],
    /// Whether the token is joined to the next. The pieces of a lifetime, or of an operator such as `<=`, may all share
    /// one span.
    joint: bool,
}

impl Glue<'_> {
    /// Writes the tokens. This uses an explicit stack, since groups can nest to any depth.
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
                        self.push(text, span, false, None);
                    }
                    open.pop();
                }
            }
        }
    }

    /// Returns a list's tokens without its doc comments. Each token comes with the guess, if there is one, of whether
    /// it touches the token before it.
    fn list(
        &self,
        tokens: impl IntoIterator<Item = TokenTree>,
    ) -> vec::IntoIter<(TokenTree, Option<bool>)> {
        let (mut rest, mut code) = (visible(tokens).into_iter(), Vec::new());
        while !rest.as_slice().is_empty() {
            match doc_comment(rest.as_slice()) {
                Some(length) => _ = rest.nth(length - 1),
                None => code.extend(rest.next()),
            }
        }
        let guesses = self.ruler.guess(&code).unwrap_or_default();
        let guesses = guesses.into_iter().map(Some).chain(iter::repeat(None));
        code.into_iter().zip(guesses).collect::<Vec<_>>().into_iter()
    }

    /// Reports an error for a `;`, and skips the rest of its line so that the remaining code is still checked.
    fn is_comment(&mut self, token: &TokenTree) -> bool {
        let is_semicolon = is_punct(token, ';');
        if !is_semicolon && self.commented_line.is_none() {
            return false;
        }
        let [start, end] = self.ruler.measure(token.span());
        if is_semicolon && self.commented_line.replace(start.line) != Some(start.line) {
            self.errors.push((token.span(), SEMICOLON.into()));
        }
        is_semicolon || (self.ruler.has_lines() && self.commented_line == Some(end.line))
    }

    fn leaf(&mut self, token: &TokenTree, guessed: Option<bool>) {
        let text = string_value(token).map_or_else(|| token.to_string(), |text| lisp_string(&text));
        let joint = matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        self.push(&text, token.span(), joint, guessed);
        if let (TokenTree::Literal(_), Some(message)) = (token, self.page.refuse_suffix(&text)) {
            self.errors.push((token.span(), message));
        }
    }

    fn push(&mut self, text: &str, span: Span, joint: bool, guessed: Option<bool>) {
        let ends @ [start, _] = self.ruler.measure(span);
        let touches = self.previous.replace(Previous { ends, joint }).is_some_and(|previous| {
            guessed
                .unwrap_or(previous.ends[1] == start || (previous.joint && previous.ends == ends))
        });
        if !touches {
            self.page.move_to(start);
        }
        let start = self.page.text.len();
        self.page.write(text);
        self.map.push((start..self.page.text.len(), span));
    }
}

/// If `tokens` starts with a `///` or `//!` comment, returns the number of tokens that represent it.
fn doc_comment(tokens: &[TokenTree]) -> Option<usize> {
    let (hash, rest) = tokens.split_first()?;
    let length = if is_punct(rest.first()?, '!') { 3 } else { 2 };
    let TokenTree::Group(body) = tokens.get(length - 1)? else { return None };
    let is_doc = is_punct(hash, '#')
        && body.delimiter() == Delimiter::Bracket
        && body.stream().into_iter().next().is_some_and(|name| name.to_string() == "doc");
    is_doc.then_some(length)
}
