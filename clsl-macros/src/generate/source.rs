//! Writes the constant that holds an invocation's text.

use clsl_core::Safety;
use proc_macro2::TokenStream;
use quote::quote;

use crate::options::Options;

/// A source's name, the path that it imports, and the name of what that is.
pub type Link = (String, String, String);

/// The first `roots` of `texts` are the invocation's own, and the rest are imported. The constant is
/// private, so it meets no name outside, and no name of the user's is spelled in lower case.
pub fn constants(
    texts: &[(&str, &str)],
    roots: usize,
    links: &[Link],
    options: &Options,
) -> TokenStream {
    let (root, guarded) = (&options.root, options.safety == Safety::Guarded);
    let texts = texts.iter().map(|(name, text)| quote!((#name, #text)));
    let links = links.iter().map(|(importer, path, name)| quote!((#importer, #path, #name)));
    let named = options.source.iter();
    quote! {
        #[allow(non_upper_case_globals, dead_code)]
        const __clsl_source: #root::Source = #root::__private::source(#root::__private::SourceParts {
            texts: &[#(#texts),*],
            roots: #roots,
            links: &[#(#links),*],
            guarded: #guarded,
        });
        #(
            /// The shader code, for a `Library`.
            pub const #named: #root::Source = __clsl_source;
        )*
    }
}
