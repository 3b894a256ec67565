//! Writes each group's `Resources` in ash's types.

use clsl_types::{BindingKind, Dimension, Group};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::reflection::{Expression, in_scope};
use super::resources::{Member, api_module, group_modules};

const MODULE: &str = "ash_0_38";

/// Generates a program's module `ash_0_38`. `clsl` drops the module unless its feature for ash is on.
pub fn program_module(
    root: &TokenStream,
    groups: &[(Group<'_>, Vec<Member>)],
) -> Option<TokenStream> {
    let items = |set, members: &[Member]| resources(root, set, members);
    group_modules(groups, "descriptor set", items).map(|modules| {
        api_module(root, MODULE, "What to write to each descriptor set, with ash.", modules)
    })
}

/// The module `ash_0_38` of a `define-group`.
pub fn group_module(root: &TokenStream, set: u32, members: &[Member]) -> TokenStream {
    let resources = resources(root, set, members);
    let items = quote! {
        #resources
        /// The layout of the set, which every program that has the group has too.
        #[must_use]
        pub fn layout() -> #root::ash_0_38::SetLayout {
            #root::ash_0_38::SetLayout::new(&super::LAYOUT, super::GROUP)
        }
    };
    api_module(root, MODULE, "The group's descriptor set, with ash.", items)
}

fn resources(root: &TokenStream, set: u32, members: &[Member]) -> TokenStream {
    let api = quote!(#root::ash_0_38);
    let fields = members.iter().map(|member| {
        let ty = ash_type(member);
        member.field(match member.binding.count().map(Literal::u32_unsuffixed) {
            _ if !member.is_array => quote!(#api::#ty),
            Some(count) => quote!([#api::#ty; #count]),
            None => quote!(&'a [#api::#ty]),
        })
    });
    let has_options = members.iter().any(|member| member.is_optional);
    let writes = members.iter().map(|Member { name, binding, is_optional, .. }| {
        let binding = in_scope(root, binding.expression());
        let write = |value| quote!(#api::Descriptor::write(#value, set, #binding));
        match (is_optional, has_options, write(quote!(&self.#name)), write(quote!(given))) {
            (true, _, _, write) => quote!(self.#name.as_ref().map(|given| #write)),
            (false, true, write, _) => quote!(::core::option::Option::Some(#write)),
            (false, false, write, _) => write,
        }
    });
    let borrows = members.iter().any(|Member { binding, .. }| {
        binding.count().is_none() || binding.kind() == BindingKind::AccelerationStructure
    });
    let (lifetime, elided) = borrows.then(|| (quote!(<'a>), quote!(<'_>))).unzip();
    let (count, write) =
        (Literal::usize_unsuffixed(members.len()), quote!(#api::ash::vk::WriteDescriptorSet<'_>));
    let (result, value) = match has_options {
        true => (
            quote!(#root::__private::Vec<#write>),
            quote!(#root::__private::present([#(#writes),*])),
        ),
        false => (quote!([#write; #count]), quote!([#(#writes),*])),
    };
    let optional = has_options.then(
        || quote!(#[doc = ""] #[doc = "A field is `None` where the set's variant lacks it."]),
    );
    quote! {
        /// Everything that is bound in this set.
        #optional
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct Resources #lifetime { #(#fields)* }

        impl Resources #elided {
            /// The index of the set.
            pub const GROUP: u32 = #set;

            /// The argument of `update_descriptor_sets` that fills `set` with these.
            #[must_use]
            pub fn writes(&self, set: #api::ash::vk::DescriptorSet) -> #result {
                #value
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
        BindingKind::Image(shape, ..) | BindingKind::UnformattedImage(shape, _)
            if shape.dimension == Dimension::Buffer =>
        {
            quote!(StorageTexelBuffer)
        }
        kind if kind.is_image() => quote!(StorageImage),
        BindingKind::SubpassInput { .. } => quote!(InputAttachment),
        BindingKind::AccelerationStructure => quote!(AccelerationStructure<'a>),
        _ => quote!(UniformBuffer<#contents>),
    }
}
