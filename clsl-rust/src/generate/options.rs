//! The options of an invocation that shape its items.

use clsl_core::Safety;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The default is what an invocation with no attributes has.
#[derive(Clone)]
pub struct Options {
    pub safety: Safety,
    /// The name and the value of each option that `#![define(..)]` sets.
    pub defines: Vec<(String, String)>,
    /// The name that the user gives the constant of the text.
    pub source: Option<Ident>,
    /// The name that the user gives the constant of all the programs.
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
    /// What a generated module needs to see the derives and the modules that the user can.
    pub fn imports(&self) -> Option<TokenStream> {
        (!self.derives.is_empty() || self.has_shared).then(|| {
            quote!(
                use super::*;
            )
        })
    }

    /// An expression of the slice of each name with its value.
    pub fn defines_expression(&self) -> TokenStream {
        let pairs = self.defines.iter().map(|(name, value)| quote!((#name, #value)));
        quote!(&[#(#pairs),*])
    }
}
