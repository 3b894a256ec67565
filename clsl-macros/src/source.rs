//! Gets an invocation's text from its tokens, its string literal or its files.

use std::env;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clsl_rust::Files;
use clsl_rust::tokens::{Glued, glue, is_punct, string_code, string_value, visible};
use proc_macro2::{Span, TokenTree};

use crate::position::{Ruler, in_rust_analyzer, position};
use crate::report::{Place, Report};

/// What an invocation asks to have compiled.
pub struct Input {
    /// The paths that were given to `include_clsl!`, as written.
    pub paths: Vec<String>,
    /// The resolver that read those files, and that will read their imports.
    pub files: Files,
    pub sources: Vec<Source>,
    /// Whether all the input could be read. If not, an error has been reported, and the sources are used only to name
    /// stubs.
    pub is_whole: bool,
}

pub struct Source {
    /// The source's name in messages.
    pub name: String,
    pub text: String,
    /// The file that the source was read from, unless it is inline code or came from a library's export.
    pub file: Option<PathBuf>,
    pub origin: Origin,
}

/// The name and the text of each source.
pub fn texts(sources: &[Source]) -> Vec<(&str, &str)> {
    sources.iter().map(|source| (&*source.name, &*source.text)).collect()
}

pub enum Origin {
    /// rustc can point at any form.
    Tokens(TokenMap),
    /// rustc can point only at this span: the string literal that holds the code, or the one that holds its path.
    Literal(Span),
}

/// The byte range in the text and the span of each token, in order.
pub struct TokenMap(Vec<(Range<usize>, Span)>);

impl TokenMap {
    /// The tokens that cover the range `bytes`.
    pub fn place(&self, bytes: &Range<usize>) -> Place {
        let first = self.0.partition_point(|(token, _)| token.end <= bytes.start);
        let last = self.0.partition_point(|(token, _)| token.start < bytes.end).saturating_sub(1);
        let span = |index: usize| self.0.get(index).or(self.0.last()).map(|(_, span)| *span);
        match (span(first), span(last.max(first))) {
            (Some(first), Some(last)) => Place::between(first, last),
            _ => Place::call_site(),
        }
    }
}

/// Reads the source of a `clsl!` invocation.
pub fn inline(tokens: &[TokenTree], report: &mut Report) -> Input {
    let tokens = visible(tokens.to_vec());
    let Some(first) = tokens.first() else { return Input::empty() };
    // rust-analyzer gives no file name.
    let name = Some(first.span().unwrap().file()).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| "clsl!".into());
    if let [literal] = tokens.as_slice()
        && let start = literal.span().unwrap().start()
        && let Some(text) = string_code(literal, position(start))
    {
        // A span with no width keeps rustc from printing the whole literal.
        let source = Source { name, text, file: None, origin: Origin::Literal(start.into()) };
        return Input { sources: vec![source], ..Input::empty() };
    }
    let first_group = tokens.iter().find_map(|token| match token {
        // Skip the group that represents a `///` comment, since its brackets have no positions of their own.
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
    let Glued { text, map, errors, has_prose } = glue(&tokens, &ruler);
    for (span, message) in errors {
        report.error(Place::at(span), message);
    }
    let sources = vec![Source { name, text, file: None, origin: Origin::Tokens(TokenMap(map)) }];
    Input { sources, is_whole: is_whole && !has_prose, ..Input::empty() }
}

/// Reads the source files of an `include_clsl!` invocation.
pub fn files(tokens: &[TokenTree], report: &mut Report) -> Input {
    const USAGE: &str = "`include_clsl!` takes paths in quotes, with commas between\n\
                         help: write `include_clsl!(\"shaders/scene.clsl\")`";
    let tokens = visible(tokens.to_vec());
    let paths = match tokens.split_last() {
        Some((last, others)) if is_punct(last, ',') => others,
        _ => &tokens,
    };
    let mut input = Input::empty();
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
        // Only a comma or the quotes may be missing, so try to read the files anyway, for their stubs.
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
    pub fn empty() -> Self {
        // Name files as rustc does: relative to its working folder, where possible.
        let files =
            Files::in_folder(resolve("")).named_from(env::current_dir().unwrap_or_default());
        Self { paths: Vec::new(), files, sources: Vec::new(), is_whole: true }
    }

    pub fn add_file(&mut self, path: &Path, span: Span, report: &mut Report) {
        let file = match self.files.open(path.into()) {
            Ok(file) => file,
            Err(error) => {
                self.is_whole = false;
                return report.unreadable(path, span, &error);
            }
        };
        let name = file.name().to_owned();
        if self.sources.iter().any(|source| source.name == name) {
            return;
        }
        report.depend_on(path, span);
        let (text, error) = match file.text() {
            Ok(text) => (text, None),
            // The file may be UTF-16, which has a zero byte beside each ASCII character.
            Err(error) => (String::from_utf8_lossy(file.bytes()).replace('\0', ""), Some(error)),
        };
        self.sources.push(Source {
            name,
            text,
            file: Some(path.into()),
            origin: Origin::Literal(span),
        });
        if let Some(error) = error {
            self.is_whole = false;
            report.diagnostics(&self.sources, error.diagnostics());
        }
    }
}
