//! Gives programs that share a vertex shader one `Vertex`, and one `Instance`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

/// The vertex structs that programs have declared.
#[derive(Default)]
pub struct Vertices(Vec<Declared>);

struct Declared {
    shader: String,
    /// The path of the program's module, from the top.
    module: TokenStream,
    items: TokenStream,
}

impl Vertices {
    /// `items` are the vertex structs of the program at `module`, whose vertex shader is `shader`.
    /// Gives those, or else names for the same structs of an earlier program.
    pub fn share(
        &mut self,
        shader: Option<&str>,
        module: &TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let Some(shader) = shader.filter(|_| !items.is_empty()) else { return items };
        // The options that a program varies may give it more inputs than another has.
        let is_alike = |earlier: &&Declared| {
            earlier.shader == shader && earlier.items.to_string() == items.to_string()
        };
        if let Some(Declared { module, .. }) = self.0.iter().find(is_alike) {
            let tokens: Vec<_> = items.into_iter().collect();
            let names = tokens.windows(2).filter_map(|pair| match pair {
                [TokenTree::Ident(word), name] if word == "struct" => Some(name),
                _ => None,
            });
            return quote!(pub use super::#module::{#(#names),*};);
        }
        self.0.push(Declared {
            shader: shader.to_owned(),
            module: module.clone(),
            items: items.clone(),
        });
        items
    }
}
