//! Generates a program's code constants and its `PROGRAM`, for each target.

use clsl_types::{Program, Stage, Target};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::reflection::{self, Expression, stage_constant};

/// The items of a program that has no variants, for one target.
pub fn items(program: &Program, root: &TokenStream, origin: &TokenStream) -> TokenStream {
    let code = constants(program, &mut |stage| expression(program, stage, root));
    let reflection = reflection::in_scope(root, program.expression());
    let items = quote! {
        #code
        /// The program's code, and all that a pipeline needs to know of it.
        pub static PROGRAM: #root::Program = #root::__private::embedded(#reflection, #origin);
    };
    in_module(program.target(), items)
}

/// Puts a target's items where they belong. Vulkan's go in the program's own module, and any other target's go in a
/// submodule that is named after the target.
pub fn in_module(target: Target, items: TokenStream) -> TokenStream {
    let (name, docs) =
        (format_ident!("{target}"), format!("The program for the target `{target}`."));
    if target == Target::Vulkan { items } else { quote!(#[doc = #docs] pub mod #name { #items }) }
}

/// Generates the public constants that hold a program's code. `value` returns the expression for one stage's code. A
/// ray-tracing stage gets no constant of its own, since it may have several shaders.
pub fn constants(program: &Program, value: &mut dyn FnMut(Stage) -> TokenStream) -> TokenStream {
    let (mut items, target) = (TokenStream::new(), program.target());
    let count = if target == Target::WebGpu { 1 } else { usize::MAX };
    let has_one = |stage: &Stage| target == Target::WebGpu || !stage.facts().is_of_rays;
    for stage in program.stages().iter().filter(has_one).take(count) {
        let (name, docs): (Ident, _) = match target {
            Target::Vulkan => (stage_constant(stage), format!("The {stage} shader's SPIR-V.")),
            Target::WebGpu => (format_ident!("SOURCE"), "The WGSL of all the stages.".to_owned()),
            _ => (stage_constant(stage), format!("The {stage} shader's GLSL.")),
        };
        let (ty, value) = (code_type(target), value(stage));
        items.extend(quote!(#[doc = #docs] pub const #name: #ty = #value;));
    }
    items
}

pub fn code_type(target: Target) -> TokenStream {
    if target == Target::Vulkan { quote!(&[u32]) } else { quote!(&str) }
}

/// An expression for a stage's SPIR-V words or source text.
pub fn expression(program: &Program, stage: Stage, root: &TokenStream) -> TokenStream {
    let Some(words) = program.spirv(stage) else {
        let text = program.source(stage).unwrap_or_default();
        return quote!(#text);
    };
    let words = self::words(words);
    quote!(&#root::__private::#words)
}

/// A call to the function in `clsl::__private` that returns these words as an array.
pub fn words(words: &[u32]) -> TokenStream {
    let bytes = clsl_types::__private::little_endian(words);
    let (size, count, bytes) = (bytes.len(), words.len(), Literal::byte_string(&bytes));
    quote!(words::<#size, #count>(*#bytes))
}
