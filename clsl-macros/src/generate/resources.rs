//! Writes each group's `Resources`: a field for each thing to bind, in an API's own types.

use clsl_types::__private::BindingNumbers;
use clsl_types::{Binding, BindingKind, Dimension, Group, Program};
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

/// A module for each group that is bound, with the items that `items` makes of its index and members.
fn group_modules(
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

/// The module `ash_0_38` of a program, which `clsl` drops unless it has that feature.
pub fn ash_module(root: &TokenStream, groups: &[(Group<'_>, Vec<Member>)]) -> Option<TokenStream> {
    let items = |set, members: &[Member]| ash_resources(root, set, members);
    group_modules(groups, "descriptor set", items).map(|modules| {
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

/// The module `wgpu_31` of a program for WebGPU, which `clsl` drops unless it has that feature.
pub fn wgpu_module(
    root: &TokenStream,
    program: &Program,
    groups: &[(Group<'_>, Vec<Member>)],
) -> Option<TokenStream> {
    let items = |set, members: &[Member]| wgpu_resources(root, program, set, members);
    let module = group_modules(groups, "bind group", items).map(|modules| {
        quote! {
            /// What each bind group holds, in wgpu.
            pub mod wgpu_31 { #modules }
        }
    });
    let refusal = program.blocks().any(|block| block.binding().is_none()).then(|| {
        let message = format!(
            "`{}` has push constants, which wgpu 31 cannot set in a browser: \
             give its `:group :push` uniforms another group, such as `:draw`",
            program.name()
        );
        quote! {
            #[cfg(all(target_family = "wasm", target_os = "unknown"))]
            ::core::compile_error!(#message);
        }
    });
    (module.is_some() || refusal.is_some())
        .then(|| quote!(#root::__private::if_wgpu_31! { #module #refusal }))
}

fn wgpu_resources(
    root: &TokenStream,
    program: &Program,
    set: u32,
    members: &[Member],
) -> TokenStream {
    let (api, wgpu) = (quote!(#root::wgpu_31), quote!(#root::wgpu_31::wgpu));
    let (mut fields, mut entries) = (TokenStream::new(), Vec::new());
    let samplers = BindingNumbers::new(program.sampler_bindings());
    for member in members {
        let (Member { name, docs, binding, .. }, sampler) = (member, samplers.of(member.binding));
        let (ty, resources) = wgpu_field(&api, member, sampler.is_some());
        fields.extend(quote!(#docs pub #name: #ty,));
        for (number, resource) in [binding.number()].into_iter().chain(sampler).zip(resources) {
            entries.push(quote!(#wgpu::BindGroupEntry { binding: #number, resource: #resource }));
        }
    }
    let count = Literal::usize_unsuffixed(entries.len());
    quote! {
        /// Everything that is bound in this group.
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct Resources<'a> { #fields }

        impl<'a> Resources<'a> {
            /// The index of the bind group.
            pub const GROUP: u32 = #set;

            /// These, as the `entries` of a `BindGroupDescriptor`.
            #[must_use]
            pub fn entries(&self) -> [#wgpu::BindGroupEntry<'a>; #count] {
                [#(#entries),*]
            }

            /// Makes a bind group of these, for the pipelines that have `layout`.
            #[must_use]
            #[track_caller]
            pub fn bind_group(&self, device: &#wgpu::Device, layout: &#api::PipelineLayout) -> #wgpu::BindGroup {
                layout.bind_group(device, Self::GROUP, &self.entries())
            }
        }
    }
}

/// A field's type, and the `BindingResource` of it and then of its sampler.
fn wgpu_field(
    api: &TokenStream,
    member: &Member,
    has_sampler: bool,
) -> (TokenStream, Vec<TokenStream>) {
    let Member { name, contents, is_array, .. } = member;
    let (resource, contents) = (quote!(#api::wgpu::BindingResource), contents.iter());
    let buffer = |ty| (quote!(#api::#ty<'a #(, #contents)*>), vec![quote!(self.#name.resource())]);
    let handle = |ty, array| match is_array {
        true => (quote!(&'a [&'a #api::wgpu::#ty]), vec![quote!(#resource::#array(self.#name))]),
        false => (quote!(&'a #api::wgpu::#ty), vec![quote!(#resource::#ty(self.#name))]),
    };
    match member.binding.kind() {
        _ if has_sampler && *is_array => (
            quote!(#api::SampledTextures<'a>),
            vec![
                quote!(#resource::TextureViewArray(self.#name.views)),
                quote!(#resource::SamplerArray(self.#name.samplers)),
            ],
        ),
        _ if has_sampler => (
            quote!(#api::SampledTexture<'a>),
            vec![
                quote!(#resource::TextureView(self.#name.view)),
                quote!(#resource::Sampler(self.#name.sampler)),
            ],
        ),
        BindingKind::UniformBlock => buffer(quote!(UniformBuffer)),
        BindingKind::StorageBuffer(_) => buffer(quote!(StorageBuffer)),
        BindingKind::Sampler { .. } => handle(quote!(Sampler), quote!(SamplerArray)),
        _ => handle(quote!(TextureView), quote!(TextureViewArray)),
    }
}
