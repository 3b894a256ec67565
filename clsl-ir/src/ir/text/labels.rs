//! Gives each item of a module a unique label.

use std::collections::HashSet;

/// The label of an item in the IR's text.
#[derive(Clone, Default)]
pub struct Label {
    pub text: String,
    /// The text ` :name "…"`, if the item's name cannot be used as its label.
    pub option: String,
}

#[derive(Default)]
pub struct Labels<'a> {
    /// The module's labels, if these are the labels of a function.
    outer: Option<&'a Labels<'a>>,
    taken: HashSet<String>,
    numbered: u32,
}

/// Whether the reader would read `name` as a symbol of the same name, other than `t` or `nil`.
fn is_plain(name: &str) -> bool {
    let letters = name.trim_start_matches(['*', '+']);
    letters.starts_with(|first: char| first.is_ascii_lowercase())
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9') || b"-*+?_>=".contains(&byte))
        && !matches!(name, "t" | "nil")
}

/// A name as a symbol, or else as a string.
pub fn spell(name: &str) -> String {
    if is_plain(name) {
        name.to_owned()
    } else {
        format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

impl<'a> Labels<'a> {
    pub fn within(outer: &'a Self) -> Self {
        Self { outer: Some(outer), ..Self::default() }
    }

    /// Creates a unique label. `mark` distinguishes the numbered labels of a module from those of its functions.
    pub fn next(&mut self, name: Option<&str>, mark: &str) -> Label {
        let is_free = |name: &&str| {
            is_plain(name)
                && !self.taken.contains(*name)
                && self.outer.is_none_or(|outer| !outer.taken.contains(*name))
        };
        if let Some(name) = name.filter(is_free) {
            self.taken.insert(name.to_owned());
            return Label { text: name.to_owned(), option: String::new() };
        }
        self.numbered += 1;
        let option = name.map(|name| format!(" :name {}", spell(name))).unwrap_or_default();
        Label { text: format!("%{mark}{}", self.numbered), option }
    }
}
