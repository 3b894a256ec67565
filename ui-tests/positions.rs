//! A macro that the tests put around `clsl!`, to give it tokens with no positions.

use proc_macro::{Group, Span, TokenStream, TokenTree};

/// Gives every token the same span.
#[proc_macro]
pub fn without_positions(input: TokenStream) -> TokenStream {
    respan(input)
}

fn respan(tokens: TokenStream) -> TokenStream {
    let respan = |mut token| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), respan(group.stream())).into();
        }
        token.set_span(Span::call_site());
        token
    };
    tokens.into_iter().map(respan).collect()
}
