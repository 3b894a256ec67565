//! The manual's page on the functions and forms that macro bodies can use.
//!
//! The page is `macro_functions.md`. Each table row that starts with a call is the entry of one name.

use crate::builtins::{self, foreign};

pub(super) const TITLE: &str = "Macro functions";

pub(super) const PAGE: &str = include_str!("macro_functions.md");

struct Entry {
    name: &'static str,
    /// How a call is written, without its outer parentheses.
    usage: &'static str,
    description: &'static str,
}

fn entries() -> impl Iterator<Item = Entry> {
    PAGE.lines().filter_map(|line| {
        let row = line.strip_prefix("| `(")?.strip_suffix(" |")?;
        let (usage, description) = row.split_once(")` | ")?;
        Some(Entry { name: usage.split(' ').next()?, usage, description })
    })
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    entries().map(|entry| entry.name)
}

/// The Markdown entry for what `name` does in a macro's body, if macro code has that name.
pub(crate) fn describe_in_macros(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let Entry { usage, description, .. } = entries().find(|entry| entry.name == name)?;
    if builtins::find(&name).is_some() {
        return Some(format!("In a macro's body: `({usage})`\n\n{description}\n"));
    }
    let hint = match foreign::function(&name) {
        Some(foreign) => format!("Hint for shader code: {}.\n", foreign.text()),
        None => String::new(),
    };
    Some(format!("`({usage})`\n\n{description}\n\nOnly a macro's body can use it.\n{hint}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_page_lists_each_operator_of_the_interpreter_once() {
        let listed: BTreeSet<&str> = super::names().collect();
        let defined: BTreeSet<&str> = crate::lisp::operator_names().collect();
        let differing: Vec<_> = listed.symmetric_difference(&defined).collect();
        assert!(differing.is_empty(), "update macro_functions.md for {differing:?}");
        assert_eq!(super::names().count(), listed.len(), "a name is listed twice");
    }

    #[test]
    fn a_library_documents_macro_functions_and_booleans() {
        let library = crate::Library::new();
        for (name, wanted) in [
            ("MAPCAR", "`(mapcar function list ...)`"),
            ("mapcar", "Only a macro's body can use it."),
            ("length", "In a macro's body: `(length sequence)`"),
            ("length", "`norm`"),
            ("macro-functions", "## Hash tables"),
            ("t", "true"),
            ("nil", "false"),
        ] {
            let text = library.documentation(name).unwrap();
            assert!(text.contains(wanted), "{name}: {text}");
        }
    }
}
