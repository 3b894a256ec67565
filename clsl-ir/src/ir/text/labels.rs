//! Gives each thing of a module a label that no other has.

use std::collections::HashSet;

/// What the text calls something.
#[derive(Clone, Default)]
pub struct Label {
    pub text: String,
    /// ` :name "…"`, where the label cannot be the name.
    pub option: String,
}

#[derive(Default)]
pub struct Labels<'a> {
    /// Of the module, for the labels of a function.
    outer: Option<&'a Labels<'a>>,
    taken: HashSet<String>,
    numbered: u32,
}

/// Whether the reader reads this as a symbol of the same name, which is not `t` or `nil`.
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

    /// `mark` keeps the numbered labels of a module apart from those of its functions.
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
