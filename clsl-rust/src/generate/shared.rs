//! Finds the definitions whose Rust items already exist in another module, which is called their *home*. A home is
//! either a module that `#![shared(..)]` names, or a module of a shader library.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use clsl_base::{FastMap, FastSet};
use clsl_core::{Library, Named};
use clsl_types::{Program, Type, TypeKind};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::constants::LARGEST;
use super::names::bare;
use super::packages::{Roots, alias};
use crate::Link;

/// A module of a shader library, which holds the Rust items for some files.
#[derive(Clone)]
pub struct ExportedModule {
    /// The module's path from the library's crate root.
    pub path: String,
    /// The names of the module's files. The first is the exported file, and the others are its imports.
    pub files: Vec<String>,
    /// The packages whose items are directly in this module, and not in a submodule.
    pub packages: Vec<String>,
    /// A fingerprint of each of its structs, blocks and constants.
    pub fingerprints: Vec<String>,
}

/// A module that has the items of some files.
struct Home {
    path: TokenStream,
    /// The file that the module was generated from. `packages` lists that file's packages.
    file: String,
    packages: Vec<String>,
    /// The fingerprints of the items, if this is a library's module. A `#![shared]` module has none.
    fingerprints: Option<FastSet<String>>,
}

#[derive(Default)]
pub struct Homes {
    homes: Vec<Home>,
    /// The index of each file's home, by the file's name.
    by_file: FastMap<String, usize>,
    /// The path of each package's module inside a home, by the home's index and the package's name.
    inner: FastMap<(usize, String), TokenStream>,
    /// The importer's own fingerprint of each struct, block and constant, by [`key`].
    fingerprints: FastMap<String, String>,
    /// For each home with a relative path, a `use` item that gives it a name which works at any depth.
    aliases: TokenStream,
}

impl Homes {
    /// Records that `module` has the items for `file`, and so for everything that the file imports.
    pub fn add_shared(
        &mut self,
        library: &Library,
        file: String,
        module: &TokenStream,
        links: &[Link],
    ) {
        let (index, mut path) = (self.homes.len(), module.clone());
        if module.clone().into_iter().next().is_some_and(|first| first.to_string() == "super") {
            let name = format_ident!("__home_{index}");
            self.aliases.extend(quote!(use #module as #name;));
            path = quote!(#name);
        }
        let packages = library.packages_in(&file).into_iter().map(str::to_owned).collect();
        self.homes.push(Home { path, file: file.clone(), packages, fingerprints: None });
        self.by_file.insert(file.clone(), index);
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            for Link { name, .. } in links.iter().filter(|link| link.importer == file) {
                if !self.by_file.contains_key(name) {
                    self.by_file.insert(name.clone(), index);
                    pending.push(name.clone());
                }
            }
        }
    }

    /// Adds a module of the library whose root is at `root`.
    pub fn add_exported(&mut self, root: TokenStream, module: &ExportedModule) {
        let ExportedModule { path, files, packages, fingerprints } = module;
        let (Ok(path), Some(file)) = (path.parse::<TokenStream>(), files.first()) else { return };
        for file in files {
            self.by_file.get_or_insert(file.clone(), self.homes.len());
        }
        let fingerprints = Some(fingerprints.iter().cloned().collect());
        self.homes.push(Home {
            path: quote!(#root::#path),
            file: file.clone(),
            packages: packages.clone(),
            fingerprints,
        });
    }

    /// Prepares for lookups of the definitions in `library`. Returns the aliases that the resulting paths rely on.
    pub(super) fn prepare(&mut self, library: &Library) -> TokenStream {
        if self.homes.iter().any(|home| home.fingerprints.is_some()) {
            self.fingerprints.extend(keyed_fingerprints(library));
        }
        for (index, Home { path, .. }) in self.homes.iter().enumerate() {
            for package in library.packages() {
                let alias = alias(package);
                self.inner.insert((index, package.to_owned()), quote!(#path::#alias));
            }
        }
        self.aliases.clone()
    }

    /// The module that has the items of `what`.
    pub(super) fn of(&self, library: &Library, what: Named<'_>) -> Option<&TokenStream> {
        let (index, home) = self.find(library, what)?;
        if let Some(theirs) = &home.fingerprints {
            // The importer's options decide a program's code, and may change an array's length too.
            let differs =
                self.fingerprints.get(&key(what)).is_some_and(|ours| !theirs.contains(ours));
            if differs || matches!(what, Named::Program(_)) {
                return None;
            }
        }
        let roots = Roots {
            files: vec![&home.file],
            packages: home.packages.iter().map(|name| &**name).collect(),
        };
        match roots.module_of(library, what).filter(|_| !matches!(what, Named::Group(_))) {
            Some(package) => self.inner.get(&(index, package.to_owned())),
            None => Some(&home.path),
        }
    }

    /// Whether the home of `what` is a library's module. Such a module has a type for every struct in its files.
    pub(super) fn is_exported(&self, library: &Library, what: Named<'_>) -> bool {
        self.find(library, what).is_some_and(|(_, home)| home.fingerprints.is_some())
    }

    fn find(&self, library: &Library, what: Named<'_>) -> Option<(usize, &Home)> {
        if self.homes.is_empty() {
            return None;
        }
        let index = *self.by_file.get(library.locate(what)?.file())?;
        Some((index, &self.homes[index]))
    }
}

fn key(what: Named<'_>) -> String {
    format!("{what:?}")
}

/// Computes a fingerprint of each struct, block and constant. An importer can reuse the library's Rust item for a
/// definition if it computes the same fingerprint.
pub fn fingerprints(library: &Library) -> Vec<String> {
    keyed_fingerprints(library).into_iter().map(|(_, fingerprint)| fingerprint).collect()
}

fn keyed_fingerprints(library: &Library) -> Vec<(String, String)> {
    let mut all = Vec::new();
    let mut add = |what: Named<'_>, name: &str, description: String| {
        all.push((
            key(what),
            digest(&format!("{} {} {description}", library.package_of(what), bare(name))),
        ));
    };
    let declarations = clsl_core::__private::declarations(library, true);
    let mut structs = FastMap::default();
    for definition in declarations.iter().flat_map(Program::enums) {
        let members = format!("{:?}", definition.members().collect::<Vec<_>>());
        structs.insert(definition.name(), digest(&members));
        add(Named::Struct(definition.name()), definition.name(), members);
    }
    for option in library.options().iter().filter(|option| !option.choices().is_empty()) {
        add(Named::Constant(option.name()), option.name(), option.choices().concat());
    }
    // Each struct is listed after the structs that it contains.
    for definition in declarations.iter().flat_map(Program::structs) {
        let mut slots = String::new();
        for slot in definition.slots() {
            _ = write!(slots, "({} {})", slot.name(), describe(slot.ty(), &structs));
        }
        structs.insert(definition.name(), digest(&slots));
        add(Named::Struct(definition.name()), definition.name(), slots);
    }
    for program in &declarations {
        for group in program.groups() {
            let mut members = String::new();
            for one in group.block().iter().flat_map(|block| block.uniforms()) {
                _ = write!(
                    members,
                    "({} {} {:?})",
                    one.name(),
                    describe(one.ty(), &structs),
                    one.default_value()
                );
            }
            for one in group.resources() {
                _ = write!(
                    members,
                    "({} {} {:?})",
                    one.name(),
                    describe(one.ty(), &structs),
                    one.binding()
                );
            }
            add(Named::Group(group.name()), group.name(), members);
        }
    }
    for constant in library.constants() {
        add(Named::Constant(constant.name()), constant.name(), format!("{:?}", constant.value()));
    }
    for constant in clsl_core::__private::composites(library, LARGEST) {
        let ty = describe(constant.ty.as_type(), &structs);
        add(
            Named::Constant(&constant.name),
            &constant.name,
            format!("{ty} {:?}", constant.numbers),
        );
    }
    all
}

/// Describes a type as text. Each struct and enum is replaced by its entry in `structs`.
fn describe(ty: Type<'_>, structs: &FastMap<&str, String>) -> String {
    match ty.kind() {
        TypeKind::Array(element, length) => format!("[{} {length}]", describe(element, structs)),
        TypeKind::RuntimeArray(element) => format!("[{}]", describe(element, structs)),
        TypeKind::Struct(definition) => structs.get(definition.name()).cloned().unwrap_or_default(),
        TypeKind::Enum(definition) => structs.get(definition.name()).cloned().unwrap_or_default(),
        _ => bare(&ty.to_string()).to_owned(),
    }
}

/// Hashes `text`. The same Rust compiler builds the library and its importer, so both get the same hash.
fn digest(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
