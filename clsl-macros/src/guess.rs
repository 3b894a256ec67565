//! Guesses where symbols end among tokens that have no positions.
//!
//! No build depends on a guess. A guess only lets an editor complete names, and provides the names for stubs.

use proc_macro2::{Spacing, TokenTree};

/// The Lisp operators whose names end in `*`.
const STARRED: [&str; 4] = ["let", "do", "list", "prog"];

/// For each of a list's tokens, whether it seems to touch the one before.
pub fn touches(tokens: &[TokenTree]) -> Vec<bool> {
    let mut touches = Vec::with_capacity(tokens.len());
    while touches.len() < tokens.len() {
        let length = atom(&tokens[touches.len()..], touches.is_empty());
        touches.extend((0..length).map(|index| index > 0));
    }
    touches
}

fn punct(tokens: &[TokenTree], index: usize) -> Option<char> {
    match tokens.get(index)? {
        TokenTree::Punct(punct) => Some(punct.as_char()),
        _ => None,
    }
}

fn is_number(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Literal(_)) && token.to_string().parse::<f64>().is_ok()
}

/// The number of tokens in the atom at the start of `tokens`, which is at least one.
fn atom(tokens: &[TokenTree], is_head: bool) -> usize {
    let prefixes = (0..).take_while(|at| punct(tokens, *at).is_some_and(|c| ":&#'~,@".contains(c)));
    let start = prefixes.count();
    let length = match tokens.get(start) {
        None => 0,
        Some(TokenTree::Punct(mark)) => {
            let (after, sign) = (&tokens[start + 1..], mark.as_char());
            let inner = word(after, false);
            match sign {
                '*' | '+' if !is_head && inner > 0 && punct(after, inner) == Some(sign) => {
                    inner + 2
                }
                '-' if !is_head && after.first().is_some_and(is_number) => inner + 1,
                '<' | '>' | '/' if mark.spacing() == Spacing::Joint => 2,
                _ => 1,
            }
        }
        Some(_) => word(&tokens[start..], is_head).max(1),
    };
    (start + length).min(tokens.len())
}

/// The number of tokens in the name or number at the start of `tokens`, or 0 if there is none.
fn word(tokens: &[TokenTree], is_head: bool) -> usize {
    let is_part = |index: usize| match tokens.get(index) {
        Some(TokenTree::Ident(_)) => true,
        Some(TokenTree::Literal(literal)) => !literal.to_string().contains('"'),
        _ => false,
    };
    if !is_part(0) {
        return 0;
    }
    let mut length = 1;
    loop {
        let is_last = |name: &&str| tokens[length - 1].to_string() == *name;
        length += match punct(tokens, length) {
            Some('-') if punct(tokens, length + 1) == Some('>') && is_part(length + 2) => 3,
            // `a -1` is far more common than `a-1`.
            Some('-') if is_part(length + 1) && !is_number(&tokens[length + 1]) => 2,
            Some('/' | '.') if is_part(length + 1) => 2,
            Some('+' | '-') if is_head && length == 1 && is_last(&"1") => return 2,
            Some('*') if is_head && STARRED.iter().any(is_last) => return length + 1,
            Some('?') => return length + 1,
            _ => return length,
        };
    }
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;

    #[test]
    fn common_spellings_are_guessed_right() {
        for list in [
            "define-shader sky-2d :fragment &uniform",
            "* base-color *sun* +tile-size+ -1 -0.5 1/2 #xFF",
            "- a b",
            "let* ()",
            "1+ a",
            "<= lit? rgb->hsv #'max 'slot \"text\" -2",
            "pack-unorm-4x8 ~() ,@rest",
        ] {
            let tokens: Vec<_> = list.parse::<TokenStream>().unwrap().into_iter().collect();
            let spaced = (tokens.iter().zip(super::touches(&tokens)))
                .map(|(token, touches)| format!("{}{token}", if touches { "" } else { " " }));
            assert_eq!(spaced.collect::<String>().trim_start(), list);
        }
    }
}
