//! Expands `export_clsl!` to a module for each file of a shader library, and the macro that sends the library's
//! sources.

use std::env;
use std::sync::Arc;

use clsl_base::FastMap;
use clsl_core::{DiagnosticKind, Library};
use clsl_rust::generate::{self, ExportedModule};
use clsl_rust::tokens::{is_punct, string_value, visible};
use clsl_rust::{Bundle, Crate, Link};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::crates::{self, Export, Received};
use crate::defines::Define;
use crate::expand::{Invocation, allowed_lints};
use crate::imports::Unit;
use crate::options::Options;
use crate::report::{Place, Report};
use crate::source::{Input, resolve};

/// One file to export.
struct Entry {
    module: Ident,
    /// The file's path, relative to the `shaders` folder.
    path: String,
    span: Span,
    /// The invocation's options, with only the `#![define]`s for options that this file declares.
    options: Options,
}

/// Generates the invocation's items. Fails with the name of a crate whose sources are needed first.
pub fn items(
    invocation: &Invocation,
    code: &[TokenTree],
    options: &Options,
    report: &mut Report,
) -> Result<TokenStream, Ident> {
    let variable = |name| env::var(name).unwrap_or_default();
    let label = format!("{}@{}", variable("CARGO_PKG_NAME"), variable("CARGO_PKG_VERSION"));
    let (own, files) = (Crate { label, folder: resolve("") }, Input::empty().files);
    let input = |entry: &Entry, report: &mut Report| {
        let paths = vec![format!("shaders/{}", entry.path)];
        let mut input = Input { paths, files: files.clone(), ..Input::empty() };
        input.add_file(&own.file(&entry.path), entry.span, report);
        input
    };
    let mut entries = entries(code, &own, options, report);
    share_defines(&mut entries, options, &|entry| {
        let (mut unset, mut unheard) = (options.clone(), Report::default());
        unset.defines.clear();
        Unit::load(input(entry, &mut unheard), &invocation.crates, &unset, &mut unheard)
    })?;
    let mut units = Vec::<(Entry, Unit)>::new();
    for entry in entries {
        let unit = Unit::load(input(&entry, report), &invocation.crates, &entry.options, report)?;
        // A file's items are declared in the first module that contains the file, so a file must come before the files
        // that import it. Those always have more sources, so sorting by the number of sources is enough.
        let place = units.partition_point(|(_, other)| other.sources.len() <= unit.sources.len());
        units.insert(place, (entry, unit));
    }

    let (mut items, mut modules) = (TokenStream::new(), Vec::<ExportedModule>::new());
    for (Entry { module, path, options, .. }, unit) in &units {
        let mut homes = invocation.homes();
        for earlier in &modules {
            homes.add_exported(quote!(crate), earlier);
        }
        let (contents, allowed) = (invocation.items(unit, homes, options, report), allowed_lints());
        let name = unit.sources.first().map(|source| &*source.name);
        let docs = generate::module_docs(unit.library.as_ref().zip(name), path);
        items.extend(quote!(#docs #allowed pub mod #module { #contents }));
        let Some(library) = &unit.library else { continue };
        let own_files = unit.sources.iter().filter(|source| source.file.is_some());
        modules.push(ExportedModule {
            path: module.to_string(),
            files: own_files.map(|source| source.name.clone()).collect(),
            packages: library
                .packages_in(&unit.sources[0].name)
                .into_iter()
                .map(str::to_owned)
                .collect(),
            fingerprints: generate::fingerprints(library),
        });
    }

    let (export, roots) = export_of(invocation, &own, &units, modules);
    let (root, definition) = (&options.root, crates::definition(&export));
    let names = invocation.crates.iter().map(|received| &received.name);
    let source = generate::source::of_bundle(&export.bundle, roots, &options.for_items());
    Ok(quote! {
        #items
        #definition
        #[doc(hidden)]
        pub mod __clsl_crates { #(pub use ::#names;)* }
        mod __clsl_export {
            /// All the shader code that this crate exports, for a `Library` or `Files::with_crate`.
            pub const SOURCE: #root::Source = #source;
        }
        pub use __clsl_export::*;
        const _: () = ::core::assert!(
            #root::__private::is_crate_root(::core::module_path!()),
            "`export_clsl!` must stand in the crate's root, where other crates look for its modules: move it to lib.rs",
        );
    })
}

/// Removes from each entry the `#![define]`s for options that only other entries declare. `load` loads an entry with no
/// options set.
fn share_defines(
    entries: &mut [Entry],
    options: &Options,
    load: &dyn Fn(&Entry) -> Result<Unit, Ident>,
) -> Result<(), Ident> {
    if options.defines.is_empty() || entries.len() < 2 {
        return Ok(());
    }
    let mut libraries = Vec::new();
    for entry in &*entries {
        libraries.push(load(entry)?.library);
    }
    for Define { name, value, .. } in &options.defines {
        let lacks = |library: &Option<Library>| {
            let error =
                library.clone().and_then(|mut library| library.set_option(name, value).err());
            error
                .is_some_and(|error| error.diagnostics()[0].kind() == DiagnosticKind::UndefinedName)
        };
        let lacking: Vec<_> = libraries.iter().map(lacks).collect();
        // If no file declares the option, keep the define, so that loading the files reports the error.
        if lacking.contains(&false) {
            for (entry, _) in entries.iter_mut().zip(lacking).filter(|(_, lacks)| *lacks) {
                entry.options.defines.retain(|define| define.name != *name);
            }
        }
    }
    Ok(())
}

fn entries(code: &[TokenTree], own: &Crate, options: &Options, report: &mut Report) -> Vec<Entry> {
    const USAGE: &str = "`export_clsl!` takes the names of files in the folder `shaders`, with commas between\n\
        help: write `export_clsl!(noise)` for `shaders/noise.clsl`, or `export_clsl!(lit = \"pbr/lit.clsl\")`";
    let (tokens, mut entries) = (visible(code.to_vec()), Vec::new());
    let tokens = match tokens.split_last() {
        Some((last, others)) if is_punct(last, ',') => others,
        _ => &tokens,
    };
    for argument in tokens.split(|token| is_punct(token, ',')) {
        let [first, last] = [argument.first(), argument.last()]
            .map(|token| token.map_or_else(Span::call_site, TokenTree::span));
        let entry = match argument {
            [TokenTree::Ident(module)] => {
                let path = format!("{}.clsl", module.to_string().trim_start_matches("r#"));
                let hyphenated = path.replace('_', "-");
                let is_hyphenated = !own.file(&path).exists() && own.file(&hyphenated).exists();
                Some((module, if is_hyphenated { hyphenated } else { path }))
            }
            [TokenTree::Ident(module), sign, path] if is_punct(sign, '=') => {
                string_value(path).map(|path| (module, path))
            }
            _ => None,
        };
        match entry {
            Some((module, path)) => entries.push(Entry {
                module: module.clone(),
                path,
                span: last,
                options: options.clone(),
            }),
            None => report.error(Place::between(first, last), USAGE.into()),
        }
    }
    entries
}

/// Builds the export, with each source under the name that every crate knows it by. Also returns the number of files
/// that the invocation names. Those files come first among the export's texts.
fn export_of(
    invocation: &Invocation,
    own: &Crate,
    units: &[(Entry, Unit)],
    mut modules: Vec<ExportedModule>,
) -> (Export, usize) {
    let mut bundle = Bundle { label: own.label.clone(), ..Bundle::default() };
    let (mut names, mut roots) = (FastMap::default(), 0);
    let named = units
        .iter()
        .flat_map(|(entry, unit)| unit.sources.first().map(|source| (Some(entry), source)));
    let imported = units.iter().flat_map(|(_, unit)| &unit.sources).map(|source| (None, source));
    for (entry, source) in named.chain(imported) {
        if !names.contains_key(&source.name) {
            let name =
                source.file.as_ref().map_or_else(|| source.name.clone(), |file| own.name_of(file));
            names.insert(&source.name, name.clone());
            bundle.texts.push((name, source.text.clone()));
            roots += usize::from(entry.is_some());
        }
    }
    let rename = |name: &String| names.get(name).unwrap_or(name).clone();
    for link in units.iter().flat_map(|(_, unit)| &unit.links) {
        let link =
            Link { importer: rename(&link.importer), name: rename(&link.name), ..link.clone() };
        if !bundle.links.contains(&link) {
            bundle.links.push(link);
        }
    }
    for module in &mut modules {
        module.files = module.files.iter().map(rename).collect();
    }
    for Received { name, export, .. } in &invocation.crates {
        for module in &export.modules {
            // Skip duplicates. If several libraries depend on the same library, each would add its modules, and their
            // number would double at each level.
            if modules.iter().all(|other| other.files != module.files) {
                modules.push(ExportedModule {
                    path: format!("__clsl_crates::{name}::{}", module.path),
                    ..module.clone()
                });
            }
        }
    }
    let folder = own.folder.to_string_lossy().into_owned();
    (
        Export {
            bundle: Arc::new(bundle),
            folder,
            dependencies: invocation.dependencies(&own.label),
            modules,
        },
        roots,
    )
}
