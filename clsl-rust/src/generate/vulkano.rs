//! Writes each group's `Resources` in vulkano's types.

use clsl_types::{BindingKind, Dimension, Group};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::resources::{Member, api_module, group_modules};

const MODULE: &str = "vulkano_0_35";

/// Generates a program's module `vulkano_0_35`. `clsl` drops the module unless its feature for vulkano is on.
pub fn program_module(
    root: &TokenStream,
    groups: &[(Group<'_>, Vec<Member>)],
) -> Option<TokenStream> {
    let items = |set, members: &[Member]| resources(root, set, members);
    group_modules(groups, "descriptor set", items).map(|modules| {
        api_module(root, MODULE, "What each descriptor set holds, in vulkano.", modules)
    })
}

/// The module `vulkano_0_35` of a `define-group`.
pub fn group_module(root: &TokenStream, set: u32, members: &[Member]) -> TokenStream {
    let (resources, api) = (resources(root, set, members), quote!(#root::vulkano_0_35));
    let items = quote! {
        #resources
        /// The layout of the set, which every program that has the group has too.
        #[must_use]
        pub fn layout(
            device: &#api::vulkano::device::Device,
        ) -> #api::vulkano::descriptor_set::layout::DescriptorSetLayoutCreateInfo {
            #api::set_layout_info(device, &super::LAYOUT, super::GROUP)
        }
    };
    api_module(root, MODULE, "The group's descriptor set, in vulkano.", items)
}

fn resources(root: &TokenStream, set: u32, members: &[Member]) -> TokenStream {
    let api = quote!(#root::vulkano_0_35);
    let (vulkano, arc, vec) =
        (quote!(#api::vulkano), quote!(#api::__private::Arc), quote!(#root::__private::Vec));
    let fields = members.iter().map(|member| {
        let ty = element_type(&api, member);
        member.field(match member.binding.count().map(Literal::u32_unsuffixed) {
            _ if !member.is_array => ty,
            Some(count) => quote!([#ty; #count]),
            None => quote!(#vec<#ty>),
        })
    });
    let writes = members.iter().map(|Member { name, binding, is_array, is_optional, .. }| {
        let number = binding.number();
        match (is_array, is_optional) {
            (false, false) => quote!(.with(#number, [self.#name])),
            (true, true) => quote!(.with(#number, ::core::iter::Iterator::flatten(::core::iter::IntoIterator::into_iter(self.#name)))),
            _ => quote!(.with(#number, self.#name)),
        }
    });
    let optional = members.iter().filter(|member| member.is_optional).map(|member| {
        let (number, name) = (member.binding.number(), member.name.to_string());
        quote!((#number, #name))
    });
    let index = Literal::u32_unsuffixed(set);
    quote! {
        /// Everything that is bound in this set.
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        pub struct Resources { #(#fields)* }

        impl Resources {
            /// The index of the set.
            pub const GROUP: u32 = #set;

            /// These, as the writes of `DescriptorSet::new` or `push_descriptor_set`.
            #[must_use]
            pub fn writes(self) -> #vec<#vulkano::descriptor_set::WriteDescriptorSet> {
                #api::__private::Writes::new() #(#writes)* .0
            }

            /// Makes a descriptor set of these, for the pipelines that have `layout`.
            ///
            /// # Errors
            ///
            /// If vulkano finds that they do not fit the layout, or its variant has something that is `None` here.
            pub fn descriptor_set(
                self,
                allocator: #arc<dyn #vulkano::descriptor_set::allocator::DescriptorSetAllocator>,
                layout: &#vulkano::pipeline::PipelineLayout,
            ) -> ::core::result::Result<
                #arc<#vulkano::descriptor_set::DescriptorSet>,
                #vulkano::Validated<#vulkano::VulkanError>,
            > {
                #api::__private::descriptor_set(allocator, (layout, #index), self.writes(), &[#(#optional),*])
            }
        }
    }
}

/// The type of the bound resource, or of each element if the member is an array.
fn element_type(api: &TokenStream, member: &Member) -> TokenStream {
    let shared = |path| quote!(#api::__private::Arc<#api::vulkano::#path>);
    match member.binding.kind() {
        // A dynamic offset moves a range within a larger buffer, so the field must give that range.
        _ if member.binding.is_dynamic() => {
            quote!(#api::vulkano::descriptor_set::DescriptorBufferInfo)
        }
        kind if kind.is_buffer() => match &member.contents {
            Some(contents) if !member.is_header => {
                quote!(#api::vulkano::buffer::Subbuffer<#contents>)
            }
            _ => quote!(#api::vulkano::buffer::Subbuffer<[u8]>),
        },
        kind if kind.shape().is_some_and(|shape| shape.dimension == Dimension::Buffer) => {
            shared(quote!(buffer::view::BufferView))
        }
        BindingKind::Texture(_) => quote!(#api::CombinedImageSampler),
        BindingKind::Sampler { .. } => shared(quote!(image::sampler::Sampler)),
        BindingKind::AccelerationStructure => {
            shared(quote!(acceleration_structure::AccelerationStructure))
        }
        _ => shared(quote!(image::view::ImageView)),
    }
}
