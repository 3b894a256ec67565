//! Lets programs that share a vertex shader share their `Vertex` and `Instance` structs.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

/// The vertex structs that programs have declared.
#[derive(Default)]
pub struct Vertices(Vec<Declared>);

struct Declared {
    shader: String,
    /// The path of the program's module from the top module.
    module: TokenStream,
    items: TokenStream,
}

impl Vertices {
    /// Returns `items`, or re-exports of an earlier program's structs if those are identical. `items` are the vertex
    /// structs of the program at `module`, and `shader` is that program's vertex shader.
    pub fn share(
        &mut self,
        shader: Option<&str>,
        module: &TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let Some(shader) = shader.filter(|_| !items.is_empty()) else { return items };
        // A program's variants may give it more inputs than another program with the same shader has.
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
