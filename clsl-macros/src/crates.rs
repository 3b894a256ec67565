//! Gets the source text of shader libraries, without running cargo or knowing where the libraries are stored.
//!
//! `export_clsl!` defines a `macro_rules!` macro that holds the library's [`Export`] as tokens. An invocation that
//! imports from a crate expands to a call of that crate's macro. That macro calls `__resume`, with the export in front
//! of the invocation's own tokens. This repeats until the invocation has every crate that it names. An export also
//! holds what the library imports from other crates, so the user's crate need not depend on those.

use std::sync::Arc;

use clsl_rust::generate::ExportedModule;
use clsl_rust::tokens::{string_value, visible};
use clsl_rust::{Bundle, Link};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::expand::{Invocation, Macro};
use crate::report::{Place, Report};

/// An export can be read only by the version of clsl that wrote it.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Everything that a shader library sends to the crates that import from it.
#[derive(Default)]
pub struct Export {
    pub bundle: Arc<Bundle>,
    /// The folder of the library's `Cargo.toml`.
    pub folder: String,
    /// The libraries that this library imports from, directly or indirectly.
    pub dependencies: Vec<Dependency>,
    pub modules: Vec<ExportedModule>,
}

/// Records which library a crate means by `name`, and where hot reload finds that library's files.
#[derive(Clone, PartialEq)]
pub struct Dependency {
    /// The label of the crate that has the dependency. It is empty for the crate being compiled.
    pub user: String,
    pub name: String,
    pub label: String,
    pub folder: String,
}

/// A library that an invocation has received.
pub struct Received {
    /// The library's name in the crate that contains the invocation.
    pub name: Ident,
    pub export: Export,
    /// The export's original tokens, which are passed on when the next crate is requested.
    tokens: TokenTree,
}

impl Received {
    /// The name in `(import .. :crate name)`.
    pub fn word(&self) -> String {
        self.name.to_string().trim_start_matches("r#").to_owned()
    }
}

/// Generates the macro through which a library sends its export.
pub fn definition(export: &Export) -> TokenStream {
    let export = export.to_tokens();
    quote! {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __export_clsl {
            ([$($resume:tt)*] $($invocation:tt)*) => {
                $($resume)*! { #export $($invocation)* }
            };
        }
    }
}

/// Asks the crate `name` for its export. If there is no such crate, rustc says so at the name's span.
pub fn request(invocation: &Invocation, name: &Ident, root: &TokenStream) -> TokenStream {
    let Invocation { kind, site, input, crates } = invocation;
    let earlier = crates.iter().map(|Received { name, tokens, .. }| quote!(#tokens #name));
    let kind = Ident::new(kind.name(), *site);
    let path = quote_spanned!(name.span()=> ::#name::__export_clsl);
    quote!(#path! { [#root::__private::resume] #name #(#earlier)* #kind { #input } })
}

/// Continues an invocation after a library has sent its export. The input is an export and a name for each crate,
/// followed by the original macro's name and its input in braces.
pub fn resume(input: TokenStream) -> TokenStream {
    let (tokens, mut report) = (visible(input), Report::default());
    let [pairs @ .., TokenTree::Ident(kind), TokenTree::Group(input)] = &tokens[..] else {
        report.error(Place::call_site(), "only clsl's own macros call this one".into());
        return report.into_tokens();
    };
    let mut crates: Vec<Received> = Vec::new();
    for pair in pairs.chunks(2).rev() {
        let [tokens, TokenTree::Ident(name)] = pair else { continue };
        let Some(export) = Export::parse(tokens) else {
            let help = "help: depend on versions of it and of `clsl` that go together";
            let message = format!(
                "the crate `{name}` was built with another version of clsl than {VERSION}\n{help}"
            );
            report.error(Place::at(name.span()), message);
            return report.into_tokens();
        };
        if let Some((other, file)) = disagreement(&export, &crates) {
            let help =
                "help: make both use one copy of that crate, as `[patch]` in Cargo.toml does";
            let message = format!(
                "the crates `{other}` and `{name}` have different texts for `{file}`\n{help}"
            );
            report.error(Place::at(name.span()), message);
            return report.into_tokens();
        }
        crates.push(Received { name: name.clone(), export, tokens: tokens.clone() });
    }
    let site: Span = kind.span();
    let kind = Macro::ALL.into_iter().find(|one| kind == one.name()).unwrap_or(Macro::Inline);
    Invocation { kind, site, input: input.stream(), crates }.expand()
}

/// Finds a file whose text differs between `export` and one of `crates`, and returns that crate and the file. Two
/// copies of a library from different places can have the same version.
fn disagreement<'a>(export: &Export, crates: &'a [Received]) -> Option<(&'a Ident, &'a str)> {
    for other in crates {
        for (name, text) in &other.export.bundle.texts {
            if export.bundle.text(name).is_some_and(|own| own != text) {
                return Some((&other.name, name));
            }
        }
    }
    None
}

impl Export {
    /// Writes the export as nested lists of string literals.
    fn to_tokens(&self) -> TokenStream {
        let Self { bundle, folder, dependencies, modules } = self;
        let label = &bundle.label;
        let texts = bundle.texts.iter().map(|(name, text)| quote!([#name #text]));
        let links = bundle
            .links
            .iter()
            .map(|Link { importer, library, path, name }| quote!([#importer #path #name #library]));
        let dependencies = dependencies
            .iter()
            .map(|Dependency { user, name, label, folder }| quote!([#user #name #label #folder]));
        let modules = modules.iter().map(|ExportedModule { path, files, packages, fingerprints }| {
            quote!([#path [#(#files)*] [#(#packages)*] [#(#fingerprints)*]])
        });
        quote!([#VERSION #label #folder [#(#texts)*] [#(#links)*] [#(#dependencies)*] [#(#modules)*]])
    }

    fn parse(tokens: &TokenTree) -> Option<Self> {
        let mut all = Items::of(tokens)?;
        all.text().filter(|version| version == VERSION)?;
        let mut bundle = Bundle { label: all.text()?, ..Bundle::default() };
        let mut export = Self { folder: all.text()?, ..Self::default() };
        for mut row in all.lists()? {
            bundle.texts.push((row.text()?, row.text()?));
        }
        for mut row in all.lists()? {
            bundle.links.push(Link {
                importer: row.text()?,
                path: row.text()?,
                name: row.text()?,
                library: row.text(),
            });
        }
        for mut row in all.lists()? {
            export.dependencies.push(Dependency {
                user: row.text()?,
                name: row.text()?,
                label: row.text()?,
                folder: row.text()?,
            });
        }
        for mut row in all.lists()? {
            export.modules.push(ExportedModule {
                path: row.text()?,
                files: row.texts()?,
                packages: row.texts()?,
                fingerprints: row.texts()?,
            });
        }
        Some(Self { bundle: Arc::new(bundle), ..export })
    }
}

/// The items that remain to be parsed in one list of an export.
struct Items(std::vec::IntoIter<TokenTree>);

impl Items {
    fn of(list: &TokenTree) -> Option<Self> {
        let TokenTree::Group(list) = list else { return None };
        Some(Self(visible(list.stream()).into_iter()))
    }

    fn text(&mut self) -> Option<String> {
        string_value(&self.0.next()?)
    }

    /// Takes a list of strings.
    fn texts(&mut self) -> Option<Vec<String>> {
        let mut texts = Vec::new();
        for item in Self::of(&self.0.next()?)?.0 {
            texts.push(string_value(&item)?);
        }
        Some(texts)
    }

    /// Takes a list of lists.
    fn lists(&mut self) -> Option<Vec<Self>> {
        let mut lists = Vec::new();
        for item in Self::of(&self.0.next()?)?.0 {
            lists.push(Self::of(&item)?);
        }
        Some(lists)
    }
}
