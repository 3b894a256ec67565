//! Writes the Rust items of compiled programs.
#![allow(missing_docs, reason = "only clsl's own crates read it")]
#![cfg_attr(
    not(all(feature = "ash-0_38", feature = "vulkano-0_35", feature = "webgpu")),
    allow(unused, reason = "some of what is gathered serves only one API")
)]

#[cfg(feature = "ash-0_38")]
mod ash;
mod block;
mod code;
mod compiled;
mod constants;
mod docs;
mod enums;
mod group;
mod host_type;
mod names;
mod options;
mod packages;
mod program;
mod record;
mod reflection;
mod resources;
mod scalar_forms;
mod shared;
pub mod source;
mod specialization;
mod structs;
mod variant;
mod variant_code;
mod vertices;
#[cfg(feature = "vulkano-0_35")]
mod vulkano;
#[cfg(feature = "webgpu")]
mod wgpu;

use clsl_base::FastMap;
use clsl_core::{Library, Named};
use clsl_types::{Program, Target};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub use compiled::Compiled;
use host_type::Depth;
pub use names::{Case, Clash, identifier};
use names::{Names, bare};
pub use options::Options;
use packages::Sections;
pub use shared::{ExportedModule, Homes, fingerprints};
use structs::Structs;
use vertices::Vertices;

/// The inputs to [`items`] that come from the macro invocation, other than its options.
pub struct Request<'a> {
    /// The names of the invocation's own sources, as opposed to those that it imports.
    pub roots: Vec<&'a str>,
    /// The expression that tells hot reload where those sources are.
    pub origin: TokenStream,
    /// Whether to also generate types for structs that no program's buffers use.
    pub every_struct: bool,
}

/// Returns the generated items, and each pair of the user's names that would be the same in Rust.
pub fn items(
    library: &Library,
    compiled: &[Compiled],
    mut homes: Homes,
    request: &Request<'_>,
    options: &Options,
) -> (TokenStream, Vec<Clash>) {
    let aliases = homes.prepare(library);
    let (mut names, home) = (Names::new(library), |what: Named<'_>| homes.of(library, what));
    let exporter = |what: Named<'_>| home(what).filter(|_| homes.is_exported(library, what));
    let programs: Vec<_> = compiled.iter().map(Compiled::reflection).collect();
    let declarations = clsl_core::__private::declarations(library, request.every_struct);
    let numbers = library.constants();
    let mut sections = Sections::new(library, &request.roots);
    sections.top.items.extend(aliases);

    for constant in &numbers {
        let what = Named::Constant(constant.name());
        let rust = names.claim_definition(&mut sections.of(what).values, Case::Upper, what);
        let reused = home(what).map(|home| quote!(pub use #home::#rust;));
        sections.add(
            what,
            reused.unwrap_or_else(|| constants::number(constant, &rust)),
            exporter(what),
        );
    }

    let mut modules = Vec::new();
    for program in &programs {
        let what = Named::Program(program.name());
        modules.push(names.claim_definition(&mut sections.of(what).types, Case::Snake, what));
    }
    let all: Vec<_> = declarations.iter().chain(programs.iter().copied()).collect();
    let structs = Structs::new(&all, (&home, &exporter), options, &mut names, &mut sections);
    let mut fixed = FastMap::default();
    for block in declarations.iter().flat_map(Program::blocks) {
        let group = block.group().name();
        let what = Named::Group(group);
        let mut declared =
            structs.block(("", block), home(what), (&mut names, &mut sections.top.types), Depth(0));
        let declared_names = [declared.name.clone(), declared.twin.clone()];
        sections.add_group(
            what,
            &declared_names,
            std::mem::take(&mut declared.items),
            exporter(what),
        );
        fixed.insert(group, declared);
    }

    for layout in &declarations {
        for group in layout.groups().filter(|group| group.set().is_some()) {
            let (what, name) = (
                Named::Group(group.name()),
                sections.top.types.invent(Case::Snake.spell(group.name())),
            );
            let block = fixed.get(group.name()).map(|declared| &declared.name);
            let module = match home(what) {
                Some(home) => quote!(pub use #home::#name;),
                None => group::module((layout, group), (&name, block), &structs, &mut names),
            };
            sections.add_group(what, &[name], module, exporter(what));
        }
    }
    let choices = variant::Choices::new(library, (&home, &exporter), &mut names, &mut sections);
    // Composite constants are named last, so they give way to scalar constants and to the names that the options give.
    for name in options.source.iter().chain(&options.programs) {
        sections.top.values.invent(name.to_string());
    }
    for constant in clsl_core::__private::composites(library, constants::LARGEST) {
        let (what, Some(typed)) = (Named::Constant(&constant.name), structs.composite(&constant))
        else {
            continue;
        };
        let rust = sections.of(what).values.invent(Case::Upper.spell(bare(&constant.name)));
        // An array of structs gets a `const` only where the struct has a Rust type, and a shared module may lack that
        // type.
        let source =
            if constants::is_plain(constant.ty.as_type()) { home(what) } else { exporter(what) };
        let reused = source.map(|home| quote!(pub use #home::#rust;));
        sections.add(what, reused.unwrap_or_else(|| typed.item(&constant, &rust)), exporter(what));
    }

    let (mut vertices, mut paths) = (Vertices::default(), Vec::new());
    for ((program, compiled), name) in programs.iter().zip(compiled).zip(modules) {
        let what = Named::Program(program.name());
        let section = &sections.of(what).path;
        let path = quote!(#section #name);
        match home(what) {
            Some(home) => sections.add(what, quote!(pub use #home::#name;), None),
            None => {
                let mut share = |items| {
                    vertices.share(program.shader_name(clsl_types::Stage::Vertex), &path, items)
                };
                let module = program::module(
                    (compiled, &choices),
                    &name,
                    &request.origin,
                    &fixed,
                    &structs,
                    &mut names,
                    &mut share,
                );
                sections.add_program(what, &name, module);
            }
        }
        paths.push(path);
    }
    if let Some(name) = &options.programs {
        sections.top.items.extend(all_programs(name, (compiled, &choices), &paths, options));
    }
    (sections.into_tokens(), names.into_clashes())
}

/// Generates the constant for `#![programs = NAME]`. `paths` has the path to the module of each of `compiled`.
fn all_programs(
    name: &Ident,
    (compiled, choices): (&[Compiled], &variant::Choices),
    paths: &[TokenStream],
    options: &Options,
) -> TokenStream {
    let (root, mut all) = (&options.root, Vec::new());
    for (compiled, path) in compiled.iter().zip(paths) {
        for variants in &compiled.targets {
            let target = variants[0].target();
            let inner = (target != Target::Vulkan).then(|| format_ident!("{target}")).into_iter();
            let module = quote!(#path #(::#inner)*);
            match choices.has_free_option(&variants[0]) {
                true => {
                    all.extend((0..variants.len()).map(|index| quote!(&#module::VARIANTS[#index])))
                }
                false => all.push(quote!(&#module::PROGRAM)),
            }
        }
    }
    quote! {
        /// Every program of this invocation, in each of its variants and for each of its targets.
        pub const #name: &[&#root::Program] = &[#(#all),*];
    }
}

/// The documentation of the module that a library exports for the file at `path`. This is the documentation of the
/// file's package, if it has any. `loaded` is the library that contains the file, and the file's name in that library.
pub fn module_docs(loaded: Option<(&Library, &str)>, path: &str) -> TokenStream {
    let about = loaded.and_then(|(library, source)| {
        library.package_documentation(library.packages_in(source).first()?)
    });
    docs::or_named(about.as_deref(), "The items of the shader file", path)
}
