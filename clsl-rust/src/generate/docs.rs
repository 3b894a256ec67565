//! Turns docstrings into rustdoc that is shown as plain text, with no doctests, links or HTML.

use proc_macro2::TokenStream;
use quote::quote;

/// A `#[doc]` attribute that holds `text`.
pub fn plain(text: &str) -> TokenStream {
    let text = escape(text);
    quote!(#[doc = #text])
}

/// A `#[doc]` attribute that holds the user's `documentation`, or else a sentence that says what the item is.
pub fn or_named(documentation: Option<&str>, noun: &str, name: &str) -> TokenStream {
    match documentation {
        Some(text) if !text.trim().is_empty() => plain(text),
        _ => plain(&format!("{noun} {name}.")),
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // Indentation would start a block of code.
    for line in text.split('\n').flat_map(|line| line.trim().split('\r')).map(str::trim) {
        for character in line.chars() {
            if character.is_ascii_punctuation() && character != ',' {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped.push('\n');
    }
    escaped.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn nothing_is_left_for_markdown_to_act_on() {
        assert_eq!(escape("a [b] <c>"), r"a \[b\] \<c\>");
        assert_eq!(escape("a\n\n    code\r\n```"), "a\n\ncode\n\\`\\`\\`");
    }
}
