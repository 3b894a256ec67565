//! Writes each group's `Resources` in wgpu's types.

use clsl_types::__private::BindingNumbers;
use clsl_types::{BindingKind, Group, Program};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::resources::{Member, group_modules};

/// The alias that the module for one version of wgpu, such as `wgpu_31`, uses for that version's helpers.
fn helpers() -> TokenStream {
    quote!(__clsl_wgpu)
}

/// Generates a program's wgpu modules. `clsl` emits one for each version of wgpu whose feature is on.
pub fn program_module(
    root: &TokenStream,
    program: &Program,
    groups: &[(Group<'_>, Vec<Member>)],
) -> TokenStream {
    let helpers = helpers();
    let api = &quote!(super::#helpers);
    let items = |set, members: &[Member]| {
        let (items, bind) =
            (resources((root, api), program, set, members), bind_with_layout(api, members));
        quote!(#items #bind)
    };
    let modules = group_modules(groups, "bind group", items).map(|modules| {
        quote!(#root::__private::for_each_wgpu! { "What each bind group holds, in wgpu." { #modules } })
    });
    let refusal = program.blocks().any(|block| block.binding().is_none()).then(|| {
        let message = format!(
            "`{}` has push constants, which wgpu cannot set in a browser: \
             give its `:group :push` uniforms another group, such as `:draw`",
            program.name()
        );
        quote! {
            #root::__private::if_wgpu! {
                #[cfg(all(target_family = "wasm", target_os = "unknown"))]
                ::core::compile_error!(#message);
            }
        }
    });
    quote!(#modules #refusal)
}

/// Generates the modules for a `define-group`, one for each version of wgpu. `layout` is a program that contains only
/// that group.
pub fn group_module(
    root: &TokenStream,
    layout: &Program,
    set: u32,
    members: &[Member],
) -> TokenStream {
    let api = &helpers();
    let (wgpu, resources) = (quote!(#api::wgpu), resources((root, api), layout, set, members));
    quote! {
        #root::__private::for_each_wgpu! {
            "The group's bind group, in wgpu." {
                #resources

                impl Resources<'_> {
                    /// Makes a bind group of these, for the pipelines of every program that has the group.
                    #[must_use]
                    pub fn bind_group(&self, device: &#wgpu::Device) -> #wgpu::BindGroup {
                        let (layout, entries) = (&layout(device), &self.entries());
                        device.create_bind_group(&#wgpu::BindGroupDescriptor {
                            label: ::core::option::Option::None,
                            layout,
                            entries,
                        })
                    }
                }

                /// Makes the layout of the bind group.
                #[must_use]
                pub fn layout(device: &#wgpu::Device) -> #wgpu::BindGroupLayout {
                    #api::LayoutEntries::new(&super::LAYOUT).create_group(device, super::GROUP)
                }
            }
        }
    }
}

fn resources(
    (root, api): (&TokenStream, &TokenStream),
    program: &Program,
    set: u32,
    members: &[Member],
) -> TokenStream {
    let wgpu = quote!(#api::wgpu);
    let (mut fields, mut entries) = (TokenStream::new(), Vec::new());
    let samplers = BindingNumbers::new(program.sampler_bindings());
    let has_options = members.iter().any(|member| member.is_optional);
    for member in members {
        let (Member { name, binding, .. }, sampler) = (member, samplers.of(member.binding));
        let value = if member.is_optional { quote!(given) } else { quote!(self.#name) };
        let (ty, resources) = field(api, member, &value, sampler.is_some());
        fields.extend(member.field(ty));
        for (number, resource) in [binding.number()].into_iter().chain(sampler).zip(resources) {
            let entry = quote!(#wgpu::BindGroupEntry { binding: #number, resource: #resource });
            entries.push(match has_options {
                _ if member.is_optional => quote!(self.#name.map(|given| #entry)),
                true => quote!(::core::option::Option::Some(#entry)),
                false => entry,
            });
        }
    }
    let (count, entry) =
        (Literal::usize_unsuffixed(entries.len()), quote!(#wgpu::BindGroupEntry<'a>));
    let (result, value) = match has_options {
        true => (
            quote!(#root::__private::Vec<#entry>),
            quote!(#root::__private::present([#(#entries),*])),
        ),
        false => (quote!([#entry; #count]), quote!([#(#entries),*])),
    };
    quote! {
        /// Everything that is bound in this group.
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct Resources<'a> { #fields }

        impl<'a> Resources<'a> {
            /// The index of the bind group.
            pub const GROUP: u32 = #set;

            /// These, as the `entries` of a `BindGroupDescriptor`.
            #[must_use]
            pub fn entries(&self) -> #result {
                #value
            }
        }

        impl #api::GroupResources for Resources<'_> {
            fn group_entries(&self) -> (u32, #root::__private::Vec<#wgpu::BindGroupEntry<'_>>) {
                (Self::GROUP, self.entries().to_vec())
            }
        }
    }
}

/// Generates the `bind_group` method of a program's `Resources`.
fn bind_with_layout(api: &TokenStream, members: &[Member]) -> TokenStream {
    let wgpu = quote!(#api::wgpu);
    let optional = members.iter().filter(|member| member.is_optional).map(
        |Member { name, binding, .. }| {
            let (number, name) = (binding.number(), name.to_string());
            quote!((#number, #name))
        },
    );
    let (docs, call) = match members.iter().any(|member| member.is_optional) {
        false => (None, quote!(layout.bind_group(device, Self::GROUP, &self.entries()))),
        true => (
            Some(quote! {
                /// What the variant of that layout lacks is left out.
                ///
                /// # Panics
                ///
                /// If the variant has something that is `None` here.
            }),
            quote!(layout.bind_variant(device, Self::GROUP, self.entries(), &[#(#optional),*])),
        ),
    };
    quote! {
        impl Resources<'_> {
            /// Makes a bind group of these, for the pipelines that have `layout`.
            #docs
            #[must_use]
            #[track_caller]
            pub fn bind_group(&self, device: &#wgpu::Device, layout: &#api::PipelineLayout) -> #wgpu::BindGroup {
                #call
            }
        }
    }
}

/// Returns a field's type, and the `BindingResource` expressions for `value` and, if it has one, for its sampler.
fn field(
    api: &TokenStream,
    member: &Member,
    value: &TokenStream,
    has_sampler: bool,
) -> (TokenStream, Vec<TokenStream>) {
    let Member { contents, is_array, .. } = member;
    let (resource, contents) = (quote!(#api::wgpu::BindingResource), contents.iter());
    let buffer = |ty| (quote!(#api::#ty<'a #(, #contents)*>), vec![quote!(#value.resource())]);
    let handle = |ty, array| match is_array {
        true => (quote!(&'a [&'a #api::wgpu::#ty]), vec![quote!(#resource::#array(#value))]),
        false => (quote!(&'a #api::wgpu::#ty), vec![quote!(#resource::#ty(#value))]),
    };
    match member.binding.kind() {
        _ if has_sampler && *is_array => (
            quote!(#api::SampledTextures<'a>),
            vec![
                quote!(#resource::TextureViewArray(#value.views)),
                quote!(#resource::SamplerArray(#value.samplers)),
            ],
        ),
        _ if has_sampler => (
            quote!(#api::SampledTexture<'a>),
            vec![
                quote!(#resource::TextureView(#value.view)),
                quote!(#resource::Sampler(#value.sampler)),
            ],
        ),
        kind if kind.is_buffer() && *is_array => (
            quote!(&'a [#api::wgpu::BufferBinding<'a>]),
            vec![quote!(#resource::BufferArray(#value))],
        ),
        BindingKind::UniformBlock => buffer(quote!(UniformBuffer)),
        BindingKind::StorageBuffer(_) => buffer(quote!(StorageBuffer)),
        BindingKind::Sampler { .. } => handle(quote!(Sampler), quote!(SamplerArray)),
        BindingKind::AccelerationStructure => {
            (quote!(&'a #api::wgpu::Tlas), vec![quote!(#resource::AccelerationStructure(#value))])
        }
        _ => handle(quote!(TextureView), quote!(TextureViewArray)),
    }
}
