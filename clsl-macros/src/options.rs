//! The inner attributes that open an invocation.

use clsl_core::__private::suggest;
use clsl_core::{DiagnosticKind, Safety};
use clsl_types::Target;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::report::{Place, Report};
use crate::source::string_value;

/// How each option is written.
const OPTIONS: [&str; 10] = [
    "#![target(vulkan)]",
    "#![safety(0)]",
    "#![strip]",
    "#![debug]",
    "#![reload]",
    "#![source = NAME]",
    "#![allow(uniformity)]",
    "#![derive(Eq)]",
    "#![shared(\"file\" = path)]",
    "#![crate = ::path]",
];

/// The traits that every generated struct has already.
const IMPLEMENTED: [&str; 7] =
    ["Clone", "Copy", "Debug", "Default", "PartialEq", "Pod", "Zeroable"];

/// A file whose Rust items a module has already.
pub struct Shared {
    pub file: String,
    pub span: Span,
    /// As it is named from the module that the items are emitted in.
    pub module: TokenStream,
}

pub struct Options {
    targets: Vec<Target>,
    pub shared: Vec<Shared>,
    pub safety: Safety,
    pub strip: bool,
    pub debug: bool,
    pub reload: bool,
    /// The name that the user gives the constant of the text.
    pub source: Option<Ident>,
    allowed: Vec<DiagnosticKind>,
    pub derives: Vec<TokenStream>,
    /// The path of the crate `clsl`.
    pub root: TokenStream,
}

impl Options {
    /// Gives the options, and the tokens after them.
    pub fn parse<'a>(mut tokens: &'a [TokenTree], report: &mut Report) -> (Self, &'a [TokenTree]) {
        let mut options = Self {
            safety: Safety::Guarded,
            targets: Vec::new(),
            shared: Vec::new(),
            strip: false,
            debug: false,
            reload: false,
            source: None,
            allowed: Vec::new(),
            derives: Vec::new(),
            root: quote!(::clsl),
        };
        while let [hash, bang, TokenTree::Group(body), rest @ ..] = tokens
            && is_punct(hash, '#')
            && is_punct(bang, '!')
            && body.delimiter() == Delimiter::Bracket
        {
            if let Err(message) = options.set(&visible(body.stream())) {
                report.error(Place::between(hash.span(), body.span()), message);
            }
            tokens = rest;
        }
        (options, tokens)
    }

    fn set(&mut self, tokens: &[TokenTree]) -> Result<(), String> {
        let name = tokens.first().map(ToString::to_string).unwrap_or_default();
        match (name.as_str(), tokens.get(1..).unwrap_or_default()) {
            // A `//!` comment.
            ("doc", _) => {}
            ("strip", []) => self.strip = true,
            ("debug", []) => self.debug = true,
            ("reload", []) => self.reload = true,
            ("source", [equals, TokenTree::Ident(name)]) if is_punct(equals, '=') => {
                self.source = Some(name.clone())
            }
            ("crate", [equals, path @ ..]) if is_punct(equals, '=') && is_path(path) => {
                self.root = path.iter().cloned().collect();
            }
            (
                "safety" | "target" | "allow" | "derive" | "shared",
                [TokenTree::Group(arguments)],
            ) => {
                let arguments = visible(arguments.stream());
                (arguments.split(|token| is_punct(token, ',')))
                    .filter(|argument| !argument.is_empty())
                    .try_for_each(|argument| self.add(&name, argument))?;
            }
            _ => {
                let spelling = |option: &str| {
                    option[3..].split(['(', ' ', ']']).next().unwrap_or_default().to_owned()
                };
                if let Some(usage) = OPTIONS.iter().find(|option| spelling(option) == name) {
                    return Err(format!(
                        "this is not how `{name}` is written\nhelp: write `{usage}`"
                    ));
                }
                let help = suggest(&name, OPTIONS.map(spelling))
                    .unwrap_or_else(|| format!("the options are `{}`", OPTIONS.join("`, `")));
                return Err(format!("clsl has no option `{name}`\nhelp: {help}"));
            }
        }
        Ok(())
    }

    fn add(&mut self, option: &str, argument: &[TokenTree]) -> Result<(), String> {
        let word: String = argument.iter().map(ToString::to_string).collect();
        match (option, word.as_str()) {
            ("safety", "0") => self.safety = Safety::Unguarded,
            ("safety", "1" | "2" | "3") => self.safety = Safety::Guarded,
            ("safety", _) => {
                return Err(format!(
                    "`{word}` is no level of safety\nhelp: 0 leaves the guards out, and 1, 2 and 3 \
                     keep them"
                ));
            }
            ("shared", _) => self.shared.push(shared(argument)?),
            ("target", _) => {
                let target =
                    choose("target", &word, Target::ALL.iter().map(|one| (one.name(), *one)))?;
                self.targets.extend(Some(target).filter(|target| !self.targets.contains(target)));
            }
            ("allow", _) => {
                // These come only of redefinition.
                let later = [DiagnosticKind::ForwardReference, DiagnosticKind::BrokenProgram];
                let kinds = DiagnosticKind::ALL
                    .iter()
                    .filter(|kind| kind.is_warning() && !later.contains(kind));
                let kinds = kinds.map(|kind| (kind.name(), *kind));
                self.allowed.push(choose("warning", &word, kinds)?);
            }
            _ if !is_path(argument) => {
                return Err(format!(
                    "`{word}` is not the path of a trait\nhelp: write as in `#![derive(Eq, serde::Serialize)]`"
                ));
            }
            _ if IMPLEMENTED.contains(&word.rsplit(':').next().unwrap_or_default()) => {}
            _ => self.derives.push(argument.iter().cloned().collect()),
        }
        Ok(())
    }

    pub fn targets(&self) -> &[Target] {
        if self.targets.is_empty() { &[Target::Vulkan] } else { &self.targets }
    }

    pub fn allows(&self, warning: DiagnosticKind) -> bool {
        self.allowed.contains(&warning)
    }

    /// What a generated module needs to see the derives and the modules that the user can.
    pub fn imports(&self) -> Option<TokenStream> {
        (!self.derives.is_empty() || !self.shared.is_empty()).then(|| {
            quote!(
                use super::*;
            )
        })
    }
}

fn shared(argument: &[TokenTree]) -> Result<Shared, String> {
    if let [literal, equals, path @ ..] = argument
        && is_punct(equals, '=')
        && is_path(path)
        && let Some(file) = string_value(literal)
    {
        let module = match path[0].to_string().as_str() {
            "self" => quote!(super).into_iter().chain(path[1..].iter().cloned()).collect(),
            "super" => quote!(super::#(#path)*),
            _ => quote!(#(#path)*),
        };
        return Ok(Shared { file, span: literal.span(), module });
    }
    Err("`shared` takes a file and the module that has its items\n\
         help: write `#![shared(\"shaders/common.clsl\" = crate::common)]`"
        .into())
}

fn choose<T>(
    noun: &str,
    word: &str,
    choices: impl Iterator<Item = (&'static str, T)>,
) -> Result<T, String> {
    let mut names = Vec::new();
    for (name, value) in choices {
        if name == word.replace('_', "-") {
            return Ok(value);
        }
        names.push(format!("`{}`", name.replace('-', "_")));
    }
    Err(format!("clsl has no {noun} `{word}`\nhelp: write {}", names.join(" or ")))
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn is_path(tokens: &[TokenTree]) -> bool {
    let is_name = |token: &TokenTree| matches!(token, TokenTree::Ident(_));
    tokens.last().is_some_and(is_name)
        && tokens.iter().all(|token| is_name(token) || is_punct(token, ':'))
}

/// The tokens, out of the invisible groups that `macro_rules!` puts around its arguments.
pub fn visible(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => visible(group.stream()),
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}
