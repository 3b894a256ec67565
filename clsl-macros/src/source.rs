//! Gets an invocation's text from its tokens, its string literal or its files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clsl_core::__private::read_source;
use proc_macro2::{Span, TokenTree};

use crate::glue::{Glued, TokenMap, glue};
use crate::options::{is_punct, visible};
use crate::position::{Ruler, in_rust_analyzer};
use crate::report::{Place, Report};

/// What an invocation asks to have compiled.
#[derive(Default)]
pub struct Input {
    /// Those of `include_clsl!`, as they are written.
    pub paths: Vec<String>,
    pub sources: Vec<Source>,
    /// If not, an error has said why, and the sources serve only to name stubs.
    pub is_whole: bool,
}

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
pub fn inline(tokens: &[TokenTree], report: &mut Report) -> Input {
    let tokens = visible(tokens.to_vec());
    let Some(first) = tokens.first() else { return Input { is_whole: true, ..Input::default() } };
    // rust-analyzer tells no file.
    let name = Some(first.span().unwrap().file()).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| "clsl!".into());
    if let ([literal], Some(value)) = (tokens.as_slice(), string_value(first)) {
        // Blanks before the text make its lines and columns those of the Rust file.
        let start = literal.span().unwrap().start();
        let quotes = literal.to_string().find('"').unwrap_or(0);
        let blanks =
            "\n".repeat(start.line().saturating_sub(1)) + &" ".repeat(start.column() + quotes);
        // A span with no width keeps rustc from printing the whole literal.
        let source = Source { name, text: blanks + &value, origin: Origin::Literal(start.into()) };
        return Input { sources: vec![source], is_whole: true, paths: Vec::new() };
    }
    let first_group = tokens.iter().find_map(|token| match token {
        // The group that a `///` comment becomes has no ends of its own.
        TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Parenthesis => {
            Some(group)
        }
        _ => None,
    });
    let ruler = first_group.map_or(Ruler::Lines, Ruler::for_group);
    let mut is_whole = true;
    if ruler == Ruler::Blind && in_rust_analyzer() {
        report.silence();
    } else if ruler == Ruler::Blind {
        let message = "these tokens have no positions, so `a-b` cannot be told from `a - b`\n\
                       help: give `clsl!` the code as one string literal";
        report.error(Place::at(first.span()), message.into());
        is_whole = false;
    }
    let Glued { text, map, has_prose } = glue(&tokens, ruler, report);
    let sources = vec![Source { name, text, origin: Origin::Tokens(map) }];
    Input { sources, is_whole: is_whole && !has_prose, paths: Vec::new() }
}

/// The sources of `include_clsl!`.
pub fn files(tokens: &[TokenTree], report: &mut Report) -> Input {
    const USAGE: &str = "`include_clsl!` takes paths in quotes, with commas between\n\
                         help: write `include_clsl!(\"shaders/scene.clsl\")`";
    let tokens = visible(tokens.to_vec());
    let paths = match tokens.split_last() {
        Some((last, others)) if is_punct(last, ',') => others,
        _ => &tokens,
    };
    let mut input = Input { is_whole: true, ..Input::default() };
    for argument in paths.split(|token| is_punct(token, ',')) {
        let [first, last] = [argument.first(), argument.last()]
            .map(|token| token.map_or_else(Span::call_site, TokenTree::span));
        if let ([_], Some(path)) = (argument, argument.first().and_then(string_value)) {
            input.add_file(&resolve(&path), last, report);
            input.paths.push(path);
            continue;
        }
        report.error(Place::between(first, last), USAGE.into());
        input.is_whole = false;
        // A comma or the quotes may be all that is missing.
        let unquoted = argument.iter().map(ToString::to_string).collect();
        for path in argument.iter().filter_map(string_value).chain([unquoted]) {
            input.add_file(&resolve(&path), last, &mut Report::default());
        }
    }
    input
}

pub fn resolve(written: impl AsRef<Path>) -> PathBuf {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let path = manifest.join(written);
    std::path::absolute(&path).unwrap_or(path)
}

impl Input {
    fn add_file(&mut self, path: &Path, span: Span, report: &mut Report) {
        let name = shown(path);
        if self.sources.iter().any(|source| source.name == name) {
            return;
        }
        let bytes = match fs::File::open(path).and_then(read_source) {
            Ok(bytes) => bytes,
            Err(error) => {
                self.is_whole = false;
                return report.unreadable(path, span, &error);
            }
        };
        report.depend_on(path, span);
        let (text, error) = match clsl_core::decode(&name, &bytes) {
            Ok(text) => (text, None),
            // UTF-16 has a zero byte beside each of ASCII's.
            Err(error) => (String::from_utf8_lossy(&bytes).replace('\0', ""), Some(error)),
        };
        self.sources.push(Source { name, text, origin: Origin::Literal(span) });
        if let Some(error) = error {
            self.is_whole = false;
            report.diagnostics(&self.sources, error.diagnostics());
        }
    }
}

/// A path as rustc shows its own: from the folder that it runs in, where it can.
pub fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// The value of a string literal, raw or not, unless it has a suffix.
pub fn string_value(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let string = litrs::StringLit::parse(literal.to_string()).ok()?;
    string.suffix().is_empty().then(|| string.value().to_owned())
}
