//! What an invocation tells rustc besides its items: errors, warnings and the files it read.

use std::io;
use std::path::Path;

use clsl_base::FastSet;
use clsl_core::{Diagnostic, Location};
use clsl_rust::generate::Clash;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::position::in_rust_analyzer;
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

    pub fn call_site() -> Self {
        Self::at(Span::call_site())
    }

    pub fn start(self) -> Span {
        self.first
    }

    pub fn between(first: Span, last: Span) -> Self {
        Self { first, last }
    }
}

#[derive(Default)]
pub struct Report {
    tokens: TokenStream,
    /// The first error, as a `compile_error!` call. It is safe to emit twice, since rustc drops duplicate errors.
    first_error: Option<TokenStream>,
    is_silent: bool,
    /// The diagnostics that have been reported. An error in a shader recurs for each program that uses the shader.
    told: FastSet<String>,
    /// The attributes that gave source text to the library, each with the name of that text.
    attributes: Vec<(String, Place)>,
}

impl Report {
    /// Suppresses the whole report, for use when its diagnostics may be false.
    pub fn silence(&mut self) {
        self.is_silent = true;
    }

    /// Records that the source text called `name` is written in the attribute at `place`.
    pub fn add_attribute(&mut self, name: String, place: Place) {
        self.attributes.push((name, place));
    }

    /// If there was an error, returns items that make rustc treat a module as broken without printing a new message.
    pub fn breakage(&self) -> Option<TokenStream> {
        // rust-analyzer would show the error twice, and it stays quiet about the stubs without the error.
        let error = self.first_error.clone()?;
        Some(if in_rust_analyzer() { TokenStream::new() } else { error })
    }

    pub fn into_tokens(self) -> TokenStream {
        if self.is_silent { TokenStream::new() } else { self.tokens }
    }

    /// Reports a file that cannot be read.
    pub fn unreadable(&mut self, path: &Path, span: Span, error: &io::Error) {
        let Some(text) = path.to_str().filter(|_| !in_rust_analyzer()) else {
            return self
                .error(Place::at(span), format!("couldn't read `{}`: {error}", path.display()));
        };
        // What the file defines is unknown, so no stubs can be generated for it. Instead, trigger rustc's own error for
        // a missing file, which ends the build before names are resolved. A macro that is called through a new import
        // is expanded last, so the other invocations still report their errors first.
        let call = quote_spanned!(span=> include! { #text });
        self.tokens.extend(quote! {
            const _: () = {
                mod last {
                    pub use ::core::include;
                }
                last::#call
            };
        });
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
        // Stable Rust cannot join spans, but rustc underlines a whole macro call, from its first token to its last.
        let mut message = Literal::string(&message);
        message.set_span(place.last);
        let mut call = quote_spanned!(place.first=> ::core::compile_error!);
        call.extend(quote_spanned!(place.last=> { #message }));
        self.first_error.get_or_insert_with(|| call.clone());
        self.tokens.extend(call);
    }

    /// Emits a warning. On stable Rust, a macro can warn only by using something deprecated.
    fn warning(&mut self, place: Place, message: &str) {
        // A deprecated field is used because rustc underlines it from its name to the end of its value.
        let first = quote_spanned!(place.first=> warning:);
        let last = quote_spanned!(place.last=> ());
        self.tokens.extend(quote! {
            const _: () = {
                struct Shader {
                    #[deprecated(note = #message)]
                    warning: (),
                }
                let _ = Shader { #first #last };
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
            let file = diagnostic.location().map(Location::file);
            let attribute = self.attributes.iter().find(|(name, _)| Some(name.as_str()) == file);
            let (place, underlined) = attribute
                .map_or_else(|| find(sources, diagnostic.location()), |(_, place)| (*place, true));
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
        let Clash { first, second, .. } = clash;
        let (place, underlined) = find(sources, second.location.as_ref());
        let mut message = clash.to_string();
        for claim in [Some(first), (!underlined).then_some(second)].into_iter().flatten() {
            message += &note(&format!("`{}` is defined", claim.name), claim.location.as_ref());
        }
        if self.told.insert(message.clone()) {
            self.error(place, message);
        }
    }
}

/// Returns the place for rustc to point at, and whether that place is the form itself.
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
    // rust-analyzer gives no line numbers, so a location in inline code would be wrong.
    let place = if in_rust_analyzer() { String::new() } else { format!("at {location}: ") };
    format!("\nnote: {message}\n  {place}{first}{more}")
}
