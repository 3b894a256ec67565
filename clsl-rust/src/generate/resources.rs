//! Collects the fields of each group's `Resources`, one for each thing to bind. The modules `ash`, `vulkano` and `wgpu`
//! give the fields their API's own types.

use clsl_base::FastSet;
use clsl_core::Named;
use clsl_types::{Binding, Block, Group, Type, TypeKind};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::docs;
use super::host_type::{Depth, Form};
use super::names::{Case, Names, Scope};
use super::structs::Structs;

/// One thing to bind.
pub struct Member {
    pub name: Ident,
    pub docs: TokenStream,
    pub binding: Binding,
    pub is_array: bool,
    /// Whether only some variants of the program have this member.
    pub is_optional: bool,
    /// The type of a buffer's contents, as written in the module that holds the `Resources`.
    pub contents: Option<TokenStream>,
    /// Whether an array with no length follows `contents` in the buffer.
    pub is_header: bool,
}

impl Member {
    /// Declares the member's field, with the type `ty`, or an `Option` of it if the member is optional.
    pub fn field(&self, ty: TokenStream) -> TokenStream {
        let Self { name, docs, .. } = self;
        match self.is_optional {
            true => quote!(#docs pub #name: ::core::option::Option<#ty>,),
            false => quote!(#docs pub #name: #ty,),
        }
    }
}

/// The fields of the `Resources` for a program's group, in binding order. `block` is the name of the struct for the
/// group's block, which is two modules above the `Resources`. `depth` is the depth of the `Resources`.
pub fn members<'a>(
    (program, group): (&'a str, Group<'a>),
    block: Option<&Ident>,
    structs: &Structs<'a>,
    names: &mut Names<'_>,
    depth: Depth,
) -> Vec<Member> {
    let (mut scope, mut constants) = (Scope::default(), FastSet::default());
    // Skip names whose binding constants collide, since that error has already been reported.
    let distinct = group
        .resources()
        .filter(|one| program.is_empty() || constants.insert(Case::Upper.spell(one.name())));
    let members = distinct.map(|resource| {
        let (name, ty) = (resource.name(), resource.ty());
        let description = format!("{name}, of type {ty}");
        let spell = |host| structs.spell(&host, depth);
        let contents = match structs.runtime_element(ty, resource.layout()).map(spell) {
            _ if !resource.kind().is_buffer() => None,
            Some(element) => Some(quote!([#element])),
            None => structs.host_type(ty, Form::Buffer(resource.layout())).map(spell),
        };
        Member {
            name: names.claim(&mut scope, Case::Snake, name, Named::Uniform(program, name)),
            docs: docs::or_named(resource.documentation(), "The resource", &description),
            binding: resource.binding(),
            is_array: resource.is_array(),
            is_optional: false,
            contents,
            is_header: is_header(ty),
        }
    });
    let members: Vec<_> = members.collect();
    let block = group.block().and_then(Block::binding).map(|binding| Member {
        name: scope.invent("block".into()),
        docs: docs::plain("The buffer that holds the uniform block."),
        binding,
        is_array: false,
        is_optional: false,
        is_header: false,
        contents: block.map(|name| quote!(super::super::#name)),
    });
    block.into_iter().chain(members).collect()
}

/// Whether `ty` is a struct that ends in an array with no length.
fn is_header(ty: Type<'_>) -> bool {
    let TypeKind::Struct(own) = ty.kind() else { return false };
    own.slots()
        .next_back()
        .is_some_and(|last| matches!(last.ty().kind(), TypeKind::RuntimeArray(_)))
}

/// Generates a module for each group that has a set. `items` generates its contents from the set's index and the
/// group's members.
pub fn group_modules(
    groups: &[(Group<'_>, Vec<Member>)],
    noun: &str,
    items: impl Fn(u32, &[Member]) -> TokenStream,
) -> Option<TokenStream> {
    let mut scope = Scope::default();
    let modules = groups.iter().filter_map(|(group, members)| {
        let items = items(group.set()?, members);
        let name = scope.invent(Case::Snake.spell(group.name()));
        let docs = docs::plain(&format!("The {noun} of the group :{}.", group.name()));
        Some(quote!(#docs pub mod #name { #items }))
    });
    Some(modules.collect::<TokenStream>()).filter(|modules| !modules.is_empty())
}

/// The module `name` for one version of an API, such as `ash_0_38`. `clsl` drops it unless that version's feature is on.
pub fn api_module(root: &TokenStream, name: &str, docs: &str, items: TokenStream) -> TokenStream {
    let (gate, name) = (format_ident!("if_{name}"), format_ident!("{name}"));
    quote!(#root::__private::#gate! { #[doc = #docs] pub mod #name { #items } })
}
