//! What an invocation tells rustc besides its items: errors, warnings and the files it read.

use std::collections::HashSet;
use std::path::Path;

use clsl_core::{Diagnostic, Location};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::generate::Clash;
use crate::source::{Origin, Source};

/// A run of tokens for rustc to underline.
#[derive(Clone, Copy)]
pub struct Place {
    first: Span,
    last: Span,
}

impl Place {
    pub fn at(span: Span) -> Self {
        Self::between(span, span)
    }

    pub fn between(first: Span, last: Span) -> Self {
        Self { first, last }
    }
}

#[derive(Default)]
pub struct Report {
    tokens: TokenStream,
    has_errors: bool,
    /// A fault in a shader comes back for each program that has the shader.
    told: HashSet<String>,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    pub fn into_tokens(self) -> TokenStream {
        self.tokens
    }

    /// Makes cargo build again when a file changes.
    pub fn depend_on(&mut self, path: &Path, span: Span) {
        match path.to_str() {
            Some(path) => self.tokens.extend(quote! {
                const _: &[u8] = ::core::include_bytes!(#path);
            }),
            None => self.error(Place::at(span), format!("`{}` is not Unicode", path.display())),
        }
    }

    pub fn error(&mut self, place: Place, message: String) {
        self.has_errors = true;
        // Stable Rust cannot join spans, but rustc underlines a macro call from end to end.
        let mut message = Literal::string(&message);
        message.set_span(place.last);
        self.tokens.extend(quote_spanned!(place.first=> ::core::compile_error!));
        self.tokens.extend(quote_spanned!(place.last=> { #message }));
    }

    /// Stable Rust lets a macro warn only by using something deprecated.
    fn warning(&mut self, place: Place, message: &str) {
        let first = quote_spanned!(place.first=> clsl);
        let last = quote_spanned!(place.last=> ::Warning);
        self.tokens.extend(quote! {
            const _: () = {
                mod clsl {
                    #[deprecated(note = #message)]
                    pub struct Warning;
                }
                let _ = #first #last;
            };
        });
    }

    pub fn diagnostics<'a>(
        &mut self,
        sources: &[Source],
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    ) {
        for diagnostic in diagnostics {
            let rendered = diagnostic.render(false);
            if !self.told.insert(rendered.clone()) {
                continue;
            }
            let (place, underlined) = find(sources, diagnostic.location());
            let message = match rendered.split_once(": ") {
                Some((_level, with_snippet)) if !underlined => with_snippet.to_owned(),
                _ => without_snippet(diagnostic),
            };
            if diagnostic.is_warning() {
                let switch = diagnostic.kind().name().replace('-', "_");
                let help = format!("help: `#![allow({switch})]` before the code silences this");
                self.warning(place, &format!("{message}\n{help}"));
            } else {
                self.error(place, message);
            }
        }
    }

    pub fn clash(&mut self, sources: &[Source], clash: &Clash) {
        let Clash { rust, first, second } = clash;
        let (place, underlined) = find(sources, second.location.as_ref());
        let mut message = format!(
            "`{}` and `{}` would both be `{rust}` in Rust\nhelp: rename one of them",
            first.name, second.name
        );
        for claim in [Some(first), (!underlined).then_some(second)].into_iter().flatten() {
            message += &note(&format!("`{}` is defined", claim.name), claim.location.as_ref());
        }
        if self.told.insert(message.clone()) {
            self.error(place, message);
        }
    }
}

/// Where to point rustc, and whether that is the form itself.
fn find(sources: &[Source], location: Option<&Location>) -> (Place, bool) {
    let source = |location: &Location| sources.iter().find(|source| source.name == location.file());
    match location.and_then(|location| Some((location, &source(location)?.origin))) {
        Some((location, Origin::Tokens(map))) => (map.place(&location.range()), true),
        Some((_, Origin::Literal(span))) => (Place::at(*span), false),
        None => (Place::at(Span::call_site()), false),
    }
}

fn without_snippet(diagnostic: &Diagnostic) -> String {
    let within = diagnostic.definition().map(|name| format!("in `{name}`: "));
    let mut message = within.unwrap_or_default() + diagnostic.message();
    if let Some(help) = diagnostic.help() {
        message += &format!("\nhelp: {help}");
    }
    message.extend(diagnostic.notes().iter().map(|one| note(one.message(), one.location())));
    message
}

fn note(message: &str, location: Option<&Location>) -> String {
    let Some(location) = location else { return format!("\nnote: {message}") };
    let mut lines = location.form().lines();
    let (first, more) = (lines.next().unwrap_or_default(), lines.next().map_or("", |_| " ..."));
    format!("\nnote: {message}\n  at {location}: {first}{more}")
}
