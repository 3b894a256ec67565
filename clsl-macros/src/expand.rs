//! An invocation from end to end: options, sources, programs, items.

use std::hash::{DefaultHasher, Hash, Hasher};

use clsl_core::Library;
use clsl_types::Target;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::generate;
use crate::options::Options;
use crate::report::Report;
use crate::source::Source;

/// Makes sources of the tokens after the options.
pub type Reader = fn(&[TokenTree], &mut Report) -> Vec<Source>;

pub fn expand(input: TokenStream, read: Reader) -> TokenStream {
    let tokens: Vec<_> = input.into_iter().collect();
    let mut report = Report::default();
    let (options, code) = Options::parse(&tokens, &mut report);
    let sources = read(code, &mut report);
    let items = if report.has_errors() { None } else { compile(&sources, &options, &mut report) };
    let items = items.filter(|items| !items.is_empty() && !report.has_errors());
    let module = items.map(|items| {
        // A module lets generated items name each other with `super`, in a function's body too.
        // Its items come out by a glob, which yields to the user's own.
        let name = format_ident!("__clsl_{:016x}", fingerprint(&sources));
        let imports = options.imports();
        quote! {
            #[allow(clippy::needless_update, clippy::pub_underscore_fields)]
            mod #name { #imports #items }
            pub use #name::*;
        }
    });
    let report = report.into_tokens();
    quote!(#report #module)
}

fn compile(sources: &[Source], options: &Options, report: &mut Report) -> Option<TokenStream> {
    let mut library = Library::new();
    library.set_safety(options.safety);
    let texts: Vec<_> = sources.iter().map(|source| (&*source.name, &*source.text)).collect();
    if let Err(error) = library.load_all(&texts) {
        report.diagnostics(sources, error.diagnostics());
        return None;
    }
    let settings =
        clsl_core::Options::new(Target::Vulkan).strip(options.strip).safety(options.safety);
    let mut programs = Vec::new();
    for name in library.programs() {
        match library.compile(&name, settings) {
            Ok(program) => programs.push(program),
            Err(error) => report.diagnostics(sources, error.diagnostics()),
        }
    }
    let warnings = library.warnings().iter().filter(|warning| !options.allows(warning.kind()));
    report.diagnostics(sources, warnings);
    let (items, clashes) = generate::items(&library, &programs, options);
    clashes.iter().for_each(|clash| report.clash(sources, clash));
    Some(items)
}

fn fingerprint(sources: &[Source]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let site = proc_macro::Span::call_site();
    (site.line(), site.column()).hash(&mut hasher);
    sources.iter().for_each(|source| source.text.hash(&mut hasher));
    hasher.finish()
}
