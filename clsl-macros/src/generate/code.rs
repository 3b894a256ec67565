//! A program's code and its `PROGRAM`, for each target.

use clsl_types::{Program, Target};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::reflection::{self, Expression, stage_constant};

/// Vulkan's items stand in the program's own module, and each other target's in a module of its name.
pub fn items(program: &Program, root: &TokenStream, origin: &TokenStream) -> TokenStream {
    let target = program.target();
    let code = program.stages().iter().enumerate().map(|(index, stage)| {
        let (name, text) = (stage_constant(stage), program.source(stage).unwrap_or_default());
        match target {
            Target::Vulkan => {
                let docs = format!("The {stage} shader's SPIR-V.");
                let words = program.spirv(stage).unwrap_or_default();
                let mut bytes = Vec::with_capacity(size_of_val(words));
                words.iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
                let (size, count) = (bytes.len(), words.len());
                let bytes = Literal::byte_string(&bytes);
                quote! {
                    #[doc = #docs]
                    pub const #name: &[u32] = &#root::__private::words::<#size, #count>(*#bytes);
                }
            }
            Target::WebGpu if index > 0 => quote!(),
            Target::WebGpu => {
                quote!(#[doc = "The WGSL of all the stages."] pub const SOURCE: &str = #text;)
            }
            _ => {
                let docs = format!("The {stage} shader's GLSL.");
                quote!(#[doc = #docs] pub const #name: &str = #text;)
            }
        }
    });
    let reflection = reflection::in_scope(root, program.expression());
    let items = quote! {
        #(#code)*
        /// The program's code, and all that a pipeline needs to know of it.
        pub static PROGRAM: #root::Program = #root::__private::embedded(#reflection, #origin);
    };
    let (name, docs) =
        (format_ident!("{target}"), format!("The program for the target `{target}`."));
    if target == Target::Vulkan { items } else { quote!(#[doc = #docs] pub mod #name { #items }) }
}
