//! Puts each item where it belongs: in the top module, or in the module of an imported package.
//!
//! Generated code refers to a struct with `super`, followed by the struct's path from the top module. In a package's
//! module, the package's own names may hide those of the top module. So when there are packages, every such path starts
//! with `__top`, a module that mirrors the top one. A package's programs go in another mirror module, so that `super`
//! means the same in every program.

use clsl_core::{Library, Named};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::docs;
use super::names::{Case, Scope, bare};

/// The files that a module is generated from, and the packages of those files.
pub struct Roots<'a> {
    pub files: Vec<&'a str>,
    pub packages: Vec<&'a str>,
}

impl Roots<'_> {
    /// The package whose module holds the items of `what`, or `None` if they go in the top module.
    pub fn module_of<'l>(&self, library: &'l Library, what: Named<'_>) -> Option<&'l str> {
        let package = library.package_of(what);
        if !self.packages.contains(&package) {
            let is_in_root =
                || library.locate(what).is_some_and(|at| self.files.contains(&at.file()));
            return (package != "clsl-user" || !is_in_root()).then_some(package);
        }
        // Two of the module's own packages may define the same name, and the top module cannot hold both.
        let is_ambiguous = bare(what.name()) != what.name();
        (is_ambiguous && self.packages.len() > 1).then_some(package)
    }
}

/// The hidden alias of a package's module. It stays the same whatever names the user defines.
pub fn alias(package: &str) -> Ident {
    format_ident!("__package_{}", Case::Snake.spell(package))
}

/// The contents of the top module, or of a package's module.
#[derive(Default)]
pub struct Section<'a> {
    /// The names of its structs and modules, which share a namespace.
    pub types: Scope<'a>,
    pub values: Scope<'a>,
    pub items: TokenStream,
    /// The path from the top module to this section. It goes between the `super`s and an item's name.
    pub path: TokenStream,
    programs: TokenStream,
    /// For each definition, the library module that has all its items, if there is one.
    origins: Vec<Option<TokenStream>>,
}

pub struct Sections<'a> {
    library: &'a Library,
    roots: Roots<'a>,
    pub top: Section<'a>,
    packages: Vec<(&'a str, Section<'a>)>,
}

impl<'a> Sections<'a> {
    pub fn new(library: &'a Library, files: &[&'a str]) -> Self {
        let mut roots = Roots { files: files.to_vec(), packages: Vec::new() };
        for package in files.iter().flat_map(|file| library.packages_in(file)) {
            if !roots.packages.contains(&package) {
                roots.packages.push(package);
            }
        }
        let path = if library.packages().len() > 1 { quote!(__top::) } else { quote!() };
        Self { library, roots, top: Section { path, ..Section::default() }, packages: Vec::new() }
    }

    /// The section that holds the items of `what`.
    pub fn of(&mut self, what: Named<'_>) -> &mut Section<'a> {
        match self.index_of(what) {
            Some(index) => &mut self.packages[index].1,
            None => &mut self.top,
        }
    }

    fn index_of(&mut self, what: Named<'_>) -> Option<usize> {
        if self.top.path.is_empty() {
            return None;
        }
        let package = self.roots.module_of(self.library, what)?;
        let name = alias(package);
        Some(self.packages.iter().position(|(other, _)| alias(other) == name).unwrap_or_else(
            || {
                self.packages.push((
                    package,
                    Section { path: quote!(__top::#name::), ..Section::default() },
                ));
                self.packages.len() - 1
            },
        ))
    }

    /// Adds the items of `what`. `origin` is the library module that they all come from, if there is one.
    pub fn add(&mut self, what: Named<'_>, items: TokenStream, origin: Option<&TokenStream>) {
        let section = self.of(what);
        section.items.extend(items);
        section.origins.push(origin.cloned());
    }

    /// Adds the module `name` of a program.
    pub fn add_program(&mut self, what: Named<'_>, name: &Ident, module: TokenStream) {
        match self.index_of(what) {
            Some(index) => {
                self.packages[index].1.programs.extend(module);
                self.add(what, quote!(pub use __programs::#name;), None);
            }
            None => self.top.items.extend(module),
        }
    }

    /// Adds the items of a group. A group's name is a keyword, which belongs to no package, so the items go in the top
    /// module. The module of the package that defines the group re-exports them.
    pub fn add_group(
        &mut self,
        what: Named<'_>,
        names: &[Ident],
        items: TokenStream,
        origin: Option<&TokenStream>,
    ) {
        self.top.items.extend(items);
        let Some(index) = self.index_of(what) else { return };
        for name in names {
            let own = self.packages[index]
                .1
                .types
                .invent(name.to_string().trim_start_matches("r#").to_owned());
            self.add(what, quote!(pub use super::#name as #own;), origin);
        }
    }

    pub fn into_tokens(self) -> TokenStream {
        let Self { library, mut top, packages, .. } = self;
        if !top.path.is_empty() {
            top.items.extend(quote!(
                mod __top {
                    pub use super::*;
                }
            ));
        }
        for (package, Section { items, programs, origins, .. }) in packages {
            let (name, alias) = (top.types.invent(Case::Snake.spell(package)), alias(package));
            let docs = docs::or_named(
                library.package_documentation(package).as_deref(),
                "The package",
                package,
            );
            let programs = (!programs.is_empty())
                .then(|| quote!(mod __programs { pub use super::super::*; #programs }));
            top.items.extend(match common_origin(&origins) {
                // Two invocations that import the same package then re-export the same module, which Rust allows.
                Some(origin) => quote!(pub use #origin as #name;),
                None => quote!(#docs pub mod #name { use super::*; #items #programs }),
            });
            top.items.extend(quote!(#[doc(hidden)] pub use self::#name as #alias;));
        }
        top.items
    }
}

fn common_origin(origins: &[Option<TokenStream>]) -> Option<&TokenStream> {
    let first = origins.first()?.as_ref()?;
    let text = first.to_string();
    origins
        .iter()
        .all(|origin| origin.as_ref().is_some_and(|origin| origin.to_string() == text))
        .then_some(first)
}
