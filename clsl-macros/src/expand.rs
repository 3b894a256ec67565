//! An invocation from end to end: options, sources, programs, items.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::mpsc;

use clsl_core::Library;
use clsl_input::Files;
use clsl_types::Target;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::generate;
use crate::imports::Recorder;
use crate::options::{Options, Shared};
use crate::report::{Place, Report};
use crate::source::{Input, Source, resolve};

/// Makes sources of the tokens after the options.
pub type Reader = fn(&[TokenTree], &mut Report) -> Input;

pub fn expand(input: TokenStream, read: Reader) -> TokenStream {
    let tokens: Vec<_> = input.into_iter().collect();
    let mut report = Report::default();
    let (options, code) = Options::parse(&tokens, &mut report);
    let Input { paths, files, mut sources, is_whole } = read(code, &mut report);
    // What the input lacks would be reported again wherever it is used.
    let items =
        if is_whole { compile(&paths, &files, &mut sources, &options, &mut report) } else { None };
    let items = match report.breakage() {
        Some(breakage) => {
            Some(generate::stubs(&with_expansions(&sources), options.source.as_ref(), &breakage))
        }
        None => items.filter(|items| !items.is_empty()).map(|items| {
            let imports = options.imports();
            quote!(#imports #items)
        }),
    };
    let module = items.map(|items| {
        // A module lets generated items name each other with `super`, in a function's body too.
        // Its items come out by a glob, which yields to the user's own.
        let name = format_ident!("__clsl_{:016x}", fingerprint(&paths, &sources));
        quote! {
            #[allow(clippy::approx_constant, clippy::needless_update, clippy::pub_underscore_fields)]
            mod #name { #items }
            pub use #name::*;
        }
    });
    let report = report.into_tokens();
    quote!(#report #module)
}

fn texts(sources: &[Source]) -> Vec<(&str, &str)> {
    sources.iter().map(|source| (&*source.name, &*source.text)).collect()
}

/// The sources, and the definitions that their macros make.
fn with_expansions(sources: &[Source]) -> String {
    let texts = texts(sources);
    let expansions = clsl_core::__private::expanded_definitions(&texts);
    texts.iter().fold(expansions, |all, (_, text)| all + "\n" + text)
}

fn compile(
    paths: &[String],
    files: &Files,
    sources: &mut Vec<Source>,
    options: &Options,
    report: &mut Report,
) -> Option<TokenStream> {
    let mut library = Library::new();
    library.set_safety(options.safety);
    let (roots, (sender, found)) = (sources.len(), mpsc::channel());
    library.set_resolver(Recorder { files: files.clone(), found: sender });
    let loaded = library.load_all(&texts(sources));
    let links: Vec<_> = found.try_iter().map(|found| found.record(sources, report)).collect();
    if let Err(error) = loaded {
        report.diagnostics(sources, error.diagnostics());
        return None;
    }
    let mut programs = Vec::new();
    for name in library.programs() {
        let compile = |target: &Target| {
            let settings = clsl_core::Options::new(*target)
                .vulkan(options.vulkan)
                .clip_space(options.clip_space)
                .strip(options.strip)
                .debug(options.debug);
            library
                .compile(&name, settings)
                .map_err(|error| report.diagnostics(sources, error.diagnostics()))
                .ok()
        };
        let targets: Vec<_> = options.targets().iter().filter_map(compile).collect();
        programs.extend((!targets.is_empty()).then_some(targets));
    }
    let warnings = library.warnings().iter().filter(|warning| !options.allows(warning.kind()));
    report.diagnostics(sources, warnings);
    let mut homes = generate::Homes::default();
    for Shared { file, span, module } in &options.shared {
        match files.name_of(&resolve(file)) {
            Some(name) => homes.add(name, module, &links),
            None => {
                let help =
                    "help: write the path of a file that the code imports, from the crate's folder";
                report.error(Place::at(*span), format!("nothing here imports `{file}`\n{help}"));
            }
        }
    }
    let (mut items, clashes) = generate::items(&library, &programs, (paths, &homes), options);
    clashes.iter().for_each(|clash| report.clash(sources, clash));
    if !programs.is_empty() || options.source.is_some() {
        items.extend(generate::source::constants(&texts(sources), roots, &links, options));
    }
    Some(items)
}

/// Tells invocations apart. An edit to a file leaves it as it was, so that rustc checks again only
/// the items that changed.
fn fingerprint(paths: &[String], sources: &[Source]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let site = proc_macro::Span::call_site();
    match paths {
        [] => sources.iter().for_each(|source| source.text.hash(&mut hasher)),
        _ => paths.hash(&mut hasher),
    }
    (site.line(), site.column()).hash(&mut hasher);
    hasher.finish()
}
