//! Parses `#![define(..)]`, which sets the options that `define-option` declares.

use clsl_rust::tokens::{glue, is_punct, string_value, visible};
use proc_macro2::{Group, TokenTree};

use crate::position::Ruler;
use crate::report::Place;

#[derive(Clone)]
pub struct Define {
    pub name: String,
    pub value: String,
    pub place: Place,
}

/// Parses comma-separated pairs of a name and a value. A pair may also be written as one string.
pub fn parse(group: &Group) -> Option<Vec<Define>> {
    let (tokens, ruler) = (visible(group.stream()), Ruler::for_group(group));
    let mut defines = Vec::new();
    for tokens in tokens.split(|token| is_punct(token, ',')).filter(|tokens| !tokens.is_empty()) {
        let string = if let [only] = tokens { string_value(only) } else { None };
        let text = string.unwrap_or_else(|| glue(tokens, &ruler).text);
        let (name, value) = text.trim().split_once(char::is_whitespace)?;
        let [first, last] = [tokens.first(), tokens.last()].map(|token| token.map(TokenTree::span));
        let place = Place::between(first?, last?);
        defines.push(Define { name: name.to_lowercase(), value: value.trim().to_owned(), place });
    }
    Some(defines).filter(|defines| !defines.is_empty())
}
