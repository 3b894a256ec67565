//! Gets an invocation's text from its tokens, its string literal or its files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::{Span, TokenTree};

use crate::glue::{TokenMap, glue};
use crate::options::{is_punct, visible};
use crate::position::{Ruler, in_rust_analyzer};
use crate::report::{Place, Report};

pub struct Source {
    /// What messages call it.
    pub name: String,
    pub text: String,
    pub origin: Origin,
}

pub enum Origin {
    /// rustc can point at any form.
    Tokens(TokenMap),
    /// rustc can point only here: at the text's literal, or at its path's.
    Literal(Span),
}

/// The source of `clsl!`.
pub fn inline(tokens: &[TokenTree], report: &mut Report) -> Vec<Source> {
    let tokens = visible(tokens.to_vec());
    let Some(first) = tokens.first() else { return Vec::new() };
    let name = first.span().unwrap().file();
    if let ([literal], Some(value)) = (tokens.as_slice(), string_value(first)) {
        // Blanks before the text make its lines and columns those of the Rust file.
        let start = literal.span().unwrap().start();
        let quotes = literal.to_string().find('"').unwrap_or(0);
        let blanks =
            "\n".repeat(start.line().saturating_sub(1)) + &" ".repeat(start.column() + quotes);
        // A span with no width keeps rustc from printing the whole literal.
        return vec![Source { name, text: blanks + &value, origin: Origin::Literal(start.into()) }];
    }
    let first_group = tokens.iter().find_map(|token| match token {
        // The group that a `///` comment becomes has no ends of its own.
        TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Parenthesis => {
            Some(group)
        }
        _ => None,
    });
    let Some(ruler) = first_group.map_or(Some(Ruler::Lines), Ruler::for_group) else {
        if !in_rust_analyzer() {
            let message = "these tokens have no positions, so `a-b` cannot be told from `a - b`\n\
                           help: give `clsl!` the code as one string literal";
            report.error(Place::at(first.span()), message.into());
        }
        return Vec::new();
    };
    let (text, map) = glue(&tokens, ruler, report);
    vec![Source { name, text, origin: Origin::Tokens(map) }]
}

/// The sources of `include_clsl!`.
pub fn files(tokens: &[TokenTree], report: &mut Report) -> Vec<Source> {
    const USAGE: &str = "`include_clsl!` takes paths in quotes, with commas between\n\
                         help: write `include_clsl!(\"shaders/scene.clsl\")`";
    let tokens = visible(tokens.to_vec());
    let paths = match tokens.split_last() {
        Some((last, others)) if is_punct(last, ',') => others,
        _ => &tokens,
    };
    let mut sources: Vec<Source> = Vec::new();
    for argument in paths.split(|token| is_punct(token, ',')) {
        let span = argument.last().map_or_else(Span::call_site, TokenTree::span);
        match (argument, argument.first().and_then(string_value)) {
            ([_], Some(path)) => {
                let source = file(&path, span, report);
                let is_new = |new: &Source| sources.iter().all(|old| old.name != new.name);
                sources.extend(source.filter(is_new));
            }
            _ => report.error(Place::at(span), USAGE.into()),
        }
    }
    sources
}

fn file(written: &str, span: Span, report: &mut Report) -> Option<Source> {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let path = manifest.join(written);
    let path = std::path::absolute(&path).unwrap_or(path);
    let name = shown(&path);
    let bytes = fs::read(&path).inspect_err(|error| {
        let help = "help: a path starts at the folder that holds the crate's Cargo.toml";
        report.error(Place::at(span), format!("cannot read `{name}`: {error}\n{help}"));
    });
    let bytes = bytes.ok()?;
    report.depend_on(&path, span);
    match clsl_core::decode(&name, &bytes) {
        Ok(text) => Some(Source { name, text, origin: Origin::Literal(span) }),
        Err(error) => {
            let source = Source { name, text: String::new(), origin: Origin::Literal(span) };
            report.diagnostics(&[source], error.diagnostics());
            None
        }
    }
}

/// A path as rustc shows its own: from the folder that it runs in, where it can.
fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// The value of a string literal, raw or not, unless it has a suffix.
pub fn string_value(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let string = litrs::StringLit::parse(literal.to_string()).ok()?;
    string.suffix().is_empty().then(|| string.value().to_owned())
}
