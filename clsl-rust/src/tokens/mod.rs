//! Converts shader code that is written as Rust tokens into Lisp text.

mod glue;
mod page;

use proc_macro2::{Delimiter, TokenTree};

pub use glue::{Glued, Ruler, glue};
pub use page::Position;

/// Whether `token` is this punctuation character.
pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Unwraps the invisible groups that `macro_rules!` puts around its arguments.
pub fn visible(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let mut all = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                all.extend(visible(group.stream()))
            }
            token => all.push(token),
        }
    }
    all
}

/// The value of a string literal, raw or not, unless it has a suffix.
pub fn string_value(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    // Most literals are numbers, and parsing those with syn would waste time.
    if !literal.to_string().starts_with(['"', 'r']) {
        return None;
    }
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(string) if string.suffix().is_empty() => Some(string.value()),
        _ => None,
    }
}

/// Returns the code in a string literal that starts at `start`. White space is added in front, so that each form has
/// the same line and column as in the Rust file. Returns `None` for any other token.
pub fn string_code(literal: &TokenTree, start: Position) -> Option<String> {
    let code = string_value(literal)?;
    let quote = literal.to_string().find('"').unwrap_or(0);
    Some("\n".repeat(start.line.saturating_sub(1)) + &" ".repeat(start.column + quote) + &code)
}

/// Splits the inner attribute `#![..]` at the start of `tokens` from the tokens after it.
pub fn split_attribute(tokens: &[TokenTree]) -> Option<(&proc_macro2::Group, &[TokenTree])> {
    let [hash, bang, TokenTree::Group(body), rest @ ..] = tokens else { return None };
    let is_attribute =
        is_punct(hash, '#') && is_punct(bang, '!') && body.delimiter() == Delimiter::Bracket;
    is_attribute.then_some((body, rest))
}
