//! Expands a macro invocation: parses its options, loads its sources, compiles its programs and generates their items.

use std::hash::{DefaultHasher, Hash, Hasher};

use clsl_rust::generate::{self, Homes};
use clsl_types::Target;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::crates::{self, Dependency, Received};
use crate::imports::Unit;
use crate::options::{Options, Shared};
use crate::report::{Place, Report};
use crate::source::{self, resolve, texts};
use crate::stubs::stubs;
use crate::{export, origin};

/// The macro that the user invoked.
#[derive(Clone, Copy, PartialEq)]
pub enum Macro {
    Inline,
    Include,
    Export,
}

impl Macro {
    pub const ALL: [Self; 3] = [Self::Inline, Self::Include, Self::Export];

    pub fn name(self) -> &'static str {
        match self {
            Self::Inline => "clsl",
            Self::Include => "include_clsl",
            Self::Export => "export_clsl",
        }
    }
}

pub struct Invocation {
    pub kind: Macro,
    /// Where the user invoked the macro. `Span::call_site` points elsewhere after a library's macro has called back.
    pub site: Span,
    pub input: TokenStream,
    /// The shader libraries that have sent their text so far.
    pub crates: Vec<Received>,
}

impl Invocation {
    pub fn new(kind: Macro, input: TokenStream) -> Self {
        Self { kind, site: Span::call_site(), input, crates: Vec::new() }
    }

    pub fn expand(&self) -> TokenStream {
        let tokens: Vec<_> = self.input.clone().into_iter().collect();
        let mut report = Report::default();
        let (options, code) = Options::parse(&tokens, &mut report);
        let items = match self.kind {
            Macro::Inline | Macro::Include => self.embed(code, &options, &mut report),
            Macro::Export => export::items(self, code, &options, &mut report),
        };
        match items {
            Ok(items) => {
                let report = report.into_tokens();
                quote!(#report #items)
            }
            // Drop the report, since the same diagnostics will be found again once the crate has sent its export.
            Err(missing) => crates::request(self, &missing, &options.root),
        }
    }

    /// Generates the items for `clsl!` or `include_clsl!`. Fails with the name of a crate whose sources are needed
    /// first.
    fn embed(
        &self,
        code: &[TokenTree],
        options: &Options,
        report: &mut Report,
    ) -> Result<TokenStream, Ident> {
        let read = if self.kind == Macro::Inline { source::inline } else { source::files };
        let unit = Unit::load(read(code, report), &self.crates, options, report)?;
        let items = self.items(&unit, self.homes(), options, report);
        if items.is_empty() {
            return Ok(items);
        }
        // Wrapping the items in a module lets them refer to each other with `super`, even inside a function body. They
        // are re-exported with a glob, so the user's own items take precedence.
        let (name, allowed) =
            (format_ident!("__clsl_{:016x}", self.fingerprint(&unit)), allowed_lints());
        Ok(quote! {
            #allowed
            mod #name { #items }
            pub use #name::*;
        })
    }

    /// The modules that have the Rust items of the libraries' files.
    pub fn homes(&self) -> Homes {
        let mut homes = Homes::default();
        for Received { name, export, .. } in &self.crates {
            for module in &export.modules {
                homes.add_exported(quote!(::#name), module);
            }
        }
        homes
    }

    /// The libraries that the invocation imports from, directly or indirectly. `user` is the label of the invocation's
    /// own crate.
    pub fn dependencies(&self, user: &str) -> Vec<Dependency> {
        let mut all = Vec::new();
        for received in &self.crates {
            let (label, folder) =
                (received.export.bundle.label.clone(), received.export.folder.clone());
            all.push(Dependency { user: user.to_owned(), name: received.word(), label, folder });
            for further in &received.export.dependencies {
                if !all.contains(further) {
                    all.push(further.clone());
                }
            }
        }
        all
    }

    /// Generates the contents of a unit's module: its items, or stubs for them if there has been an error.
    pub fn items(
        &self,
        unit: &Unit,
        homes: Homes,
        options: &Options,
        report: &mut Report,
    ) -> TokenStream {
        let items = self.compile(unit, homes, options, report).filter(|items| !items.is_empty());
        match (report.breakage(), items) {
            (Some(breakage), _) => {
                stubs(&clsl_core::__private::outline(&texts(&unit.sources)), options, &breakage)
            }
            (None, Some(items)) => {
                let imports = options.for_items().imports();
                quote!(#imports #items)
            }
            (None, None) => TokenStream::new(),
        }
    }

    fn compile(
        &self,
        unit: &Unit,
        mut homes: Homes,
        options: &Options,
        report: &mut Report,
    ) -> Option<TokenStream> {
        let (library, sources) = (unit.library.as_ref()?, &unit.sources[..]);
        let mut programs = Vec::new();
        for name in library.programs() {
            let compile = |target: &Target| {
                let settings = clsl_core::Options::new(*target)
                    .vulkan(options.vulkan)
                    .clip_space(options.clip_space)
                    .strip(options.strip)
                    .debug(options.debug);
                library
                    .compile_variants(&name, settings)
                    .map_err(|error| report.diagnostics(sources, error.diagnostics()))
                    .ok()
            };
            let targets: Vec<_> = options.targets().iter().filter_map(compile).collect();
            programs.extend(generate::Compiled::new(targets));
        }
        let warnings = library.warnings().iter().filter(|warning| !options.allows(warning.kind()));
        report.diagnostics(sources, warnings);
        for Shared { file, span, module } in &options.shared {
            match unit.files.name_of(&resolve(file)) {
                Some(name) => homes.add_shared(library, name, module, &unit.links),
                None => {
                    let help = "help: write the path of a file that the code imports, from the crate's folder";
                    report
                        .error(Place::at(*span), format!("nothing here imports `{file}`\n{help}"));
                }
            }
        }
        let request = generate::Request {
            roots: sources[..unit.roots].iter().map(|source| &*source.name).collect(),
            origin: origin::expression(&unit.paths, self.site, &self.dependencies(""), options),
            // A module with no programs exists to be shared, and so does every module of a library.
            every_struct: programs.is_empty() || self.kind == Macro::Export,
        };
        let options = &options.for_items();
        let (mut items, clashes) = generate::items(library, &programs, homes, &request, options);
        clashes.iter().for_each(|clash| report.clash(sources, clash));
        if !programs.is_empty() || options.source.is_some() {
            items.extend(generate::source::constants(
                &texts(sources),
                unit.roots,
                &unit.links,
                options,
            ));
        }
        Some(items)
    }

    /// A hash that tells invocations apart. Editing a shader file does not change it, so rustc checks again only the
    /// items that changed.
    fn fingerprint(&self, unit: &Unit) -> u64 {
        let mut hasher = DefaultHasher::new();
        let site = self.site.unwrap();
        match &unit.paths[..] {
            [] => unit.sources.iter().for_each(|source| source.text.hash(&mut hasher)),
            paths => paths.hash(&mut hasher),
        }
        (site.line(), site.column()).hash(&mut hasher);
        hasher.finish()
    }
}

/// The `#[allow]` attribute for a module of generated items.
pub fn allowed_lints() -> TokenStream {
    quote!(#[allow(clippy::approx_constant, clippy::needless_update, clippy::pub_underscore_fields)])
}
