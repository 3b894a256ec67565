//! Writes the Rust items of compiled programs.

mod block;
mod code;
mod docs;
mod host_type;
mod names;
mod origin;
mod program;
mod record;
mod reflection;
mod resources;
mod shared;
pub mod source;
mod specialization;
mod structs;
mod stubs;

use std::collections::HashMap;

use clsl_core::{Constant, ConstantValue, Library, Named};
use clsl_types::Program;
use proc_macro2::TokenStream;
use quote::quote;

use crate::options::Options;
use host_type::Depth;
pub use names::Clash;
use names::{Case, Names, Scope};
pub use shared::Homes;
use structs::Structs;
pub use stubs::stubs;

/// `compiled` has each program for each target.
/// Gives the items, and the pairs of the user's names that Rust cannot tell apart.
pub fn items(
    library: &Library,
    compiled: &[Vec<Program>],
    (paths, homes): (&[String], &Homes),
    options: &Options,
) -> (TokenStream, Vec<Clash>) {
    let (mut names, home) = (Names::new(library), |what: Named<'_>| homes.of(library, what));
    let programs: Vec<_> = compiled.iter().filter_map(|targets| targets.first()).collect();
    // An invocation with no program is there to be shared.
    let declarations = clsl_core::__private::declarations(library, programs.is_empty());
    let mut items = TokenStream::new();

    let mut values = Scope::default();
    for constant in &library.constants() {
        let name = constant.name();
        let rust = names.claim(&mut values, Case::Upper, name, Named::Constant(name));
        let reused = home(Named::Constant(name)).map(|home| quote!(pub use #home::#rust;));
        items.extend(reused.unwrap_or_else(|| constant_item(constant, &rust)));
    }

    // Modules and structs share a namespace.
    let mut types = Scope::default();
    let modules: Vec<_> = (programs.iter().map(|program| program.name()))
        .map(|name| names.claim(&mut types, Case::Snake, name, Named::Program(name)))
        .collect();
    let all: Vec<_> = declarations.iter().chain(programs.iter().copied()).collect();
    let structs = Structs::new(&all, &home, options, &mut names, &mut types, &mut items);
    let mut fixed = HashMap::new();
    for block in declarations.iter().flat_map(Program::blocks) {
        let group = block.group().name();
        let mut declared = structs.block(
            ("", block),
            home(Named::Group(group)),
            (&mut names, &mut types),
            Depth(0),
        );
        items.extend(std::mem::take(&mut declared.items));
        fixed.insert(group, declared);
    }
    let origin = origin::expression(paths, options);
    for ((program, targets), name) in programs.iter().zip(compiled).zip(modules) {
        items.extend(match home(Named::Program(program.name())) {
            Some(home) => quote!(pub use #home::#name;),
            None => {
                program::module((program, targets), &name, &origin, &fixed, &structs, &mut names)
            }
        });
    }
    (items, names.into_clashes())
}

fn constant_item(constant: &Constant, name: &proc_macro2::Ident) -> TokenStream {
    let (ty, value) = match constant.value() {
        ConstantValue::Int(value) => (quote!(i32), quote!(#value)),
        ConstantValue::Uint(value) => (quote!(u32), quote!(#value)),
        ConstantValue::Float(value) => (quote!(f32), host_type::float(value)),
        ConstantValue::Double(value) => (quote!(f64), host_type::double(value)),
        _ => return TokenStream::new(),
    };
    let docs = docs::or_named(constant.documentation(), "The constant", constant.name());
    quote!(#docs pub const #name: #ty = #value;)
}
