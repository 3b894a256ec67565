//! Generates the module for a `define-group`, which lets a host bind the group before it has any program.

use clsl_types::{Group, Program};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::docs;
use super::host_type::Depth;
use super::names::Names;
use super::reflection::{self, Expression};
use super::resources;
use super::structs::Structs;

/// Generates the module for `group`. `layout` is a program that contains only that group. `block` is the name of the
/// struct for the group's block.
pub fn module<'a>(
    (layout, group): (&Program, Group<'a>),
    (name, block): (&Ident, Option<&Ident>),
    structs: &Structs<'a>,
    names: &mut Names<'_>,
) -> TokenStream {
    let (root, set) = (&structs.options.root, group.set().unwrap_or_default());
    let members = resources::members(("", group), block, structs, names, Depth(2));
    let docs = docs::or_named(group.documentation(), "The group", &format!(":{}", group.name()));
    let apis: &[TokenStream] = &[
        #[cfg(feature = "ash-0_38")]
        super::ash::group_module(root, set, &members),
        #[cfg(feature = "vulkano-0_35")]
        super::vulkano::group_module(root, set, &members),
        #[cfg(feature = "webgpu")]
        super::wgpu::group_module(root, layout, set, &members),
    ];
    let (imports, reflection) =
        (structs.options.imports(), reflection::in_scope(root, layout.expression()));
    quote! {
        #docs
        pub mod #name {
            #imports
            /// The index of the bind group: Vulkan's descriptor set.
            pub const GROUP: u32 = #set;
            /// The reflection of the group, as a program that has nothing else.
            pub static LAYOUT: #root::Program = #root::__private::program(#reflection);
            #(#apis)*
        }
    }
}
