//! Writes the Rust items of compiled programs.

mod docs;
mod host_type;
mod names;
mod origin;
mod program;
mod record;
mod reflection;
mod resources;
pub mod source;
mod structs;
mod stubs;

use clsl_core::{Constant, ConstantValue, Library, Named};
use clsl_types::Program;
use proc_macro2::TokenStream;
use quote::quote;

use crate::options::Options;
pub use names::Clash;
use names::{Case, Names, Scope};
use structs::Structs;
pub use stubs::stubs;

/// Gives the items, and the pairs of the user's names that Rust cannot tell apart.
pub fn items(
    library: &Library,
    programs: &[Program],
    paths: &[String],
    options: &Options,
) -> (TokenStream, Vec<Clash>) {
    let mut names = Names::new(library);
    let mut items = TokenStream::new();

    let mut values = Scope::default();
    for constant in &library.constants() {
        let name = constant.name();
        let rust = names.claim(&mut values, Case::Upper, name, Named::Constant(name));
        items.extend(constant_item(constant, &rust));
    }

    // Modules and structs share a namespace.
    let mut types = Scope::default();
    let modules: Vec<_> = (programs.iter().map(Program::name))
        .map(|name| names.claim(&mut types, Case::Snake, name, Named::Program(name)))
        .collect();
    let structs = Structs::new(programs, options, &mut names, &mut types, &mut items);
    let origin = origin::expression(paths, options);
    for (program, name) in programs.iter().zip(modules) {
        items.extend(program::module(program, &name, &origin, &structs, &mut names));
    }
    (items, names.into_clashes())
}

fn constant_item(constant: &Constant, name: &proc_macro2::Ident) -> TokenStream {
    let (ty, value) = match constant.value() {
        ConstantValue::Int(value) => (quote!(i32), quote!(#value)),
        ConstantValue::Uint(value) => (quote!(u32), quote!(#value)),
        ConstantValue::Float(value) => (quote!(f32), host_type::float(value)),
        ConstantValue::Double(value) => (quote!(f64), host_type::double(value)),
    };
    let docs = docs::or_named(constant.documentation(), "The constant", constant.name());
    quote!(#docs #[allow(clippy::approx_constant)] pub const #name: #ty = #value;)
}
