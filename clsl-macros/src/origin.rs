//! Tells a program where its sources are, for hot reload.

use clsl_core::Safety;
use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::crates::Dependency;
use crate::options::Options;
use crate::source::resolve;

/// An expression of type `Option<&Origin>`, for use in a program's module. `paths` holds the arguments of
/// `include_clsl!`, and is empty for inline code.
pub fn expression(
    paths: &[String],
    site: Span,
    dependencies: &[Dependency],
    options: &Options,
) -> TokenStream {
    let (root, strip, guarded) = (&options.root, options.strip, options.safety == Safety::Guarded);
    let private = quote!(#root::__private);
    let site = site.unwrap();
    let written = match site.local_file().and_then(|file| std::path::absolute(file).ok()) {
        _ if !paths.is_empty() => quote!(Files(&[#(#paths),*])),
        Some(file) => {
            let (file, line) = (file.to_string_lossy(), site.line() as u32);
            quote!(Inline { file: #file, line: #line, module: ::core::module_path!() })
        }
        None => return quote!(#private::None),
    };
    let folder = resolve("");
    let (folder, always, debug) = (folder.to_string_lossy(), options.reload, options.debug);
    let dependencies = dependencies.iter().map(|Dependency { user, name, label, folder }| {
        quote!(#private::Dependency { user: #user, name: #name, label: #label, folder: #folder })
    });
    let defines = options.for_items().defines_expression();
    quote! {
        if #always || ::core::cfg!(debug_assertions) {
            #private::Some(&#private::Origin {
                folder: #folder,
                written: #private::Written::#written,
                guarded: #guarded,
                strip: #strip,
                debug: #debug,
                defines: #defines,
                dependencies: &[#(#dependencies),*],
            })
        } else {
            #private::None
        }
    }
}
