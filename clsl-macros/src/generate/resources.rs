//! Writes each group's `Resources`: a field for each thing to bind, in an API's own types.

use clsl_types::{Binding, BindingKind, Dimension, Group};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::docs;
use super::host_type::Depth;
use super::names::{Case, Scope};
use super::reflection::{Expression, in_scope};

/// Where a `Resources` names types from: `program::api::group`.
pub const DEPTH: Depth = Depth(3);

/// One thing to bind.
pub struct Member {
    pub name: Ident,
    pub docs: TokenStream,
    pub binding: Binding,
    pub is_array: bool,
    /// The type of what a buffer holds, as it is named at [`DEPTH`].
    pub contents: Option<TokenStream>,
}

/// The module `ash_0_38` of a program, which `clsl` drops unless it has that feature.
pub fn ash_module(root: &TokenStream, groups: &[(Group<'_>, Vec<Member>)]) -> Option<TokenStream> {
    let mut scope = Scope::default();
    let modules = groups.iter().filter_map(|(group, members)| {
        let items = ash_resources(root, group.set()?, members);
        let name = scope.invent(Case::Snake.spell(group.name()));
        let docs = docs::plain(&format!("The descriptor set of the group :{}.", group.name()));
        Some(quote!(#docs pub mod #name { #items }))
    });
    let modules: TokenStream = modules.collect();
    (!modules.is_empty()).then(|| {
        quote! {
            #root::__private::if_ash_0_38! {
                /// What to write to each descriptor set, with ash.
                pub mod ash_0_38 { #modules }
            }
        }
    })
}

fn ash_resources(root: &TokenStream, set: u32, members: &[Member]) -> TokenStream {
    let api = quote!(#root::ash_0_38);
    let fields = members.iter().map(|member| {
        let (Member { name, docs, .. }, ty) = (member, ash_type(member));
        match member.binding.count().map(Literal::u32_unsuffixed) {
            _ if !member.is_array => quote!(#docs pub #name: #api::#ty),
            Some(count) => quote!(#docs pub #name: [#api::#ty; #count]),
            None => quote!(#docs pub #name: &'a [#api::#ty]),
        }
    });
    let writes = members.iter().map(|Member { name, binding, .. }| {
        let binding = in_scope(root, binding.expression());
        quote!(#api::Descriptor::write(&self.#name, set, #binding))
    });
    let borrows = members.iter().any(|member| member.binding.count().is_none());
    let (lifetime, elided) = borrows.then(|| (quote!(<'a>), quote!(<'_>))).unzip();
    let count = Literal::usize_unsuffixed(members.len());
    quote! {
        /// Everything that is bound in this set.
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct Resources #lifetime { #(#fields,)* }

        impl Resources #elided {
            /// The index of the set.
            pub const GROUP: u32 = #set;

            /// The argument of `update_descriptor_sets` that fills `set` with these.
            #[must_use]
            pub fn writes(
                &self,
                set: #api::ash::vk::DescriptorSet,
            ) -> [#api::ash::vk::WriteDescriptorSet<'_>; #count] {
                [#(#writes),*]
            }
        }
    }
}

fn ash_type(Member { binding, contents, .. }: &Member) -> TokenStream {
    match binding.kind() {
        BindingKind::StorageBuffer(_) => quote!(StorageBuffer<#contents>),
        BindingKind::Texture(shape) if shape.dimension == Dimension::Buffer => {
            quote!(UniformTexelBuffer)
        }
        BindingKind::SeparateTexture(_) => quote!(SampledImage),
        BindingKind::Sampler { .. } => quote!(Sampler),
        BindingKind::Texture(_) => quote!(CombinedImageSampler),
        BindingKind::Image(shape, ..) if shape.dimension == Dimension::Buffer => {
            quote!(StorageTexelBuffer)
        }
        BindingKind::Image(..) => quote!(StorageImage),
        _ => quote!(UniformBuffer<#contents>),
    }
}
