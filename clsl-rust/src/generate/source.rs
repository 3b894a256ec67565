//! Writes the constant that holds an invocation's text.

use clsl_core::Safety;
use proc_macro2::TokenStream;
use quote::quote;

use super::Options;
use crate::{Bundle, Link};

/// Generates the constants that hold the sources. The first `roots` of `texts` are the invocation's own, and the rest
/// are imported. `__clsl_source` is private, so it cannot collide with a name outside. It is also lower case, unlike
/// the names of the user's constants.
pub fn constants(
    texts: &[(&str, &str)],
    roots: usize,
    links: &[Link],
    options: &Options,
) -> TokenStream {
    let (root, named) = (&options.root, options.source.iter());
    let source = expression(None, texts, roots, links, options);
    quote! {
        #[allow(non_upper_case_globals, dead_code)]
        const __clsl_source: #root::Source = #source;
        #(
            /// The shader code, for a `Library`.
            pub const #named: #root::Source = __clsl_source;
        )*
    }
}

/// An expression for a shader library's `Source`. The first `roots` texts are the files that the library exports.
pub fn of_bundle(bundle: &Bundle, roots: usize, options: &Options) -> TokenStream {
    let texts: Vec<_> = bundle.texts.iter().map(|(name, text)| (&**name, &**text)).collect();
    expression(Some(&bundle.label), &texts, roots, &bundle.links, options)
}

fn expression(
    label: Option<&str>,
    texts: &[(&str, &str)],
    roots: usize,
    links: &[Link],
    options: &Options,
) -> TokenStream {
    let (root, guarded) = (&options.root, options.safety == Safety::Guarded);
    let optional = |text: Option<&str>| match text {
        Some(text) => quote!(#root::__private::Some(#text)),
        None => quote!(#root::__private::None),
    };
    let texts = texts.iter().map(|(name, text)| quote!((#name, #text)));
    let links = links.iter().map(|Link { importer, library, path, name }| {
        let library = optional(library.as_deref());
        quote!((#importer, #library, #path, #name))
    });
    let (label, defines) = (optional(label), options.defines_expression());
    quote! {
        #root::__private::source(#root::__private::SourceParts {
            texts: &[#(#texts),*],
            roots: #roots,
            links: &[#(#links),*],
            guarded: #guarded,
            defines: #defines,
            label: #label,
        })
    }
}
