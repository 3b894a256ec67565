//! The documentation of the language, made from the rows of its built-ins and from its types.

mod booleans;
mod definitions;
mod glam;
mod macro_functions;
mod types;

use std::fmt::Write;

use clsl_base::words;
use clsl_ir::ir::stage_sets;

use crate::builtins::intrinsic::{Action, Gives, Intrinsic};
use crate::builtins::{self, FAMILIES, Family, Kind, Row};
use crate::types::Type;

pub use crate::builtins::Example;
pub(crate) use macro_functions::describe_in_macros;

fn families() -> impl Iterator<Item = &'static Family> {
    [&definitions::FAMILY, &booleans::FAMILY].into_iter().chain(FAMILIES)
}

fn rows() -> impl Iterator<Item = &'static Row> {
    families().flat_map(|family| family.rows)
}

/// The Markdown entry of a form, a built-in or a type. For an unknown name, the error may suggest another.
pub fn describe(name: &str) -> Result<String, Option<String>> {
    let name = name.to_lowercase();
    if name == "shader-type" {
        return Ok(types::table());
    }
    if name == "macro-functions" {
        return Ok(macro_functions::PAGE.to_owned());
    }
    let of_type = || types::describe(&name).or_else(|| glam::describe(&name));
    row(&name).map(entry).or_else(of_type).ok_or_else(|| {
        builtins::foreign::function(&name)
            .map(|foreign| foreign.text())
            .or_else(|| words::suggest(&name, names().chain(macro_names())))
    })
}

/// What sort of thing a built-in name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// A special form, or the word that starts a definition.
    Form,
    /// A function.
    Function,
    /// A constant.
    Constant,
    /// A type's keyword.
    Type,
}

fn row(name: &str) -> Option<&'static Row> {
    let mut others = definitions::FAMILY.rows.iter().chain(booleans::FAMILY.rows);
    builtins::find(name).or_else(|| others.find(|row| row.name == name))
}

/// What sort of built-in `name` is, if it is one.
pub fn sort(name: &str) -> Option<Sort> {
    match builtins::find(name) {
        Some(Row { kind: Kind::Constant(_) | Kind::Infinity, .. }) => Some(Sort::Constant),
        Some(row) => Some(if row.is_function() { Sort::Function } else { Sort::Form }),
        None if matches!(name, "t" | "nil") => Some(Sort::Constant),
        None if name.starts_with(':') => Type::from_keyword(&name[1..]).map(|_| Sort::Type),
        None if name.starts_with(builtins::glam::PREFIX) => Some(Sort::Function),
        None => row(name).map(|_| Sort::Form),
    }
}

/// How a built-in is written, as in `(dot a b)`.
pub fn usage(name: &str) -> Option<&'static str> {
    Some(row(name)?.usage)
}

/// Every name that [`describe`] knows.
pub fn names() -> impl Iterator<Item = String> {
    let types = Type::all_named().into_iter().map(|ty| format!("{ty:?}"));
    rows().map(|row| row.name.to_owned()).chain(types).chain(builtins::glam::names())
}

/// The name of every function and form that macro bodies can use.
pub(crate) fn macro_names() -> impl Iterator<Item = String> {
    macro_functions::names().map(str::to_owned)
}

/// Every name that [`describe`] knows, by family.
pub fn index() -> String {
    let mut text = String::new();
    for family in families() {
        let names: Vec<&str> = family.rows.iter().map(|row| row.name).collect();
        _ = writeln!(text, "{}:\n  {}\n", family.title, names.join(" "));
    }
    text += "Macro functions:\n  macro-functions lists them, and a name such as mapcar describes one\n\n";
    text + "glam:\n  :glam lists its functions\n\nTypes:\n  shader-type lists them, and a keyword such as :vec3 describes one\n"
}

/// Each example, with the name of the entry that it belongs to.
pub fn examples() -> impl Iterator<Item = (&'static str, Example)> {
    rows().filter_map(|row| Some((row.name, row.example?)))
}

/// The file name and the text of each page of the reference.
pub fn pages() -> Vec<(String, String)> {
    const NOTICE: &str =
        "<!-- Written by `cargo xtask manual`, from the compiler's table of built-ins. -->";
    let mut pages = vec![("Types", types::table())];
    for family in families() {
        let entries = family.rows.iter().map(|row| format!("## `{}`\n\n{}", row.name, entry(row)));
        pages.push((family.title, entries.collect::<Vec<_>>().join("\n")));
    }
    pages.push(("glam", glam::page()));
    pages.push((macro_functions::TITLE, macro_functions::PAGE.to_owned()));
    let file =
        |title: &str| format!("{}.md", title.to_lowercase().replace(',', "").replace(' ', "-"));
    let links: String =
        pages.iter().map(|(title, _)| format!("- [{title}]({})\n", file(title))).collect();
    let front = format!("{NOTICE}\n# Language reference\n\n{}\n{links}", definitions::HOW_TO_READ);
    let pages =
        pages.iter().map(|(title, text)| (file(title), format!("{NOTICE}\n# {title}\n\n{text}")));
    [("README.md".to_owned(), front)].into_iter().chain(pages).collect()
}

fn entry(row: &Row) -> String {
    let mut text = format!("`{}`\n\n{}\n", row.usage, row.documentation);
    match row.kind {
        Kind::Function(function)
            if function.signatures.iter().any(|signature| !signature.parameters.is_empty()) =>
        {
            text.push('\n');
            for signature in function.signatures {
                _ = writeln!(text, "- {}", signature.describe(row.name));
            }
        }
        Kind::Shorthand(name, last) => _ = writeln!(text, "\nIt means `({name} number {last})`."),
        Kind::Intrinsic(Intrinsic { action: Action::Input(_), gives: Gives::Is(ty), .. }) => {
            _ = writeln!(text, "\nIts type is `{ty:?}`.")
        }
        Kind::Intrinsic(intrinsic) if !intrinsic.parameters.is_empty() => {
            _ = writeln!(text, "\n- {}", intrinsic.describe(row.name))
        }
        _ => {}
    }
    if row.stages() != stage_sets::ALL {
        let stages = words::join(row.stages().iter().map(|stage| stage.name()), "and");
        _ = writeln!(text, "\nOnly {stages} shaders can use it.");
    }
    match row.example {
        Some(Example::Gives(form, values)) => {
            _ = writeln!(text, "\n```lisp\n{form}\n;; => {values}\n```")
        }
        Some(Example::Source(source)) => _ = writeln!(text, "\n```lisp\n{source}\n```"),
        None => {}
    }
    text
}
