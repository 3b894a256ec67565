//! The options of a macro invocation that affect the generated items.

use clsl_core::Safety;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The options that affect the generated items. The default matches an invocation with no attributes.
#[derive(Clone)]
pub struct Options {
    pub safety: Safety,
    /// The name and the value of each option that `#![define(..)]` sets.
    pub defines: Vec<(String, String)>,
    /// The user's name for the constant that holds the source text.
    pub source: Option<Ident>,
    /// The user's name for the constant that lists all the programs.
    pub programs: Option<Ident>,
    pub derives: Vec<TokenStream>,
    /// Whether `#![shared(..)]` names a module.
    pub has_shared: bool,
    /// The path of the crate `clsl`.
    pub root: TokenStream,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            safety: Safety::Guarded,
            defines: Vec::new(),
            source: None,
            programs: None,
            derives: Vec::new(),
            has_shared: false,
            root: quote!(::clsl),
        }
    }
}

impl Options {
    /// The import that lets a generated module see the same derives and modules as the user's code.
    pub fn imports(&self) -> Option<TokenStream> {
        (!self.derives.is_empty() || self.has_shared).then(|| {
            quote!(
                use super::*;
            )
        })
    }

    /// An expression for a slice of the `(name, value)` pairs in `defines`.
    pub fn defines_expression(&self) -> TokenStream {
        let pairs = self.defines.iter().map(|(name, value)| quote!((#name, #value)));
        quote!(&[#(#pairs),*])
    }
}
