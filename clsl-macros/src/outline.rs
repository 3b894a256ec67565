//! Finds the names that broken code defines, from its words alone.
//!
//! The text may be past reading: a parenthesis or a quote may never close. So a definition is
//! taken to last until the next, and strings and comments are searched like code. A name too many
//! costs an unused stub, and a name too few costs the user an error.

use std::iter;

/// What a definer gives Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Shader,
    Program,
    Struct,
    Constant,
    Uniform,
    /// Nothing.
    Code,
    /// Anything: the definer is misspelled, or is a macro.
    Unknown,
    Group,
    Enum,
    Option,
}

impl Kind {
    fn of(head: &str) -> Option<Self> {
        Some(match head {
            "define-shader" => Self::Shader,
            "define-program" | "define-ray-program" => Self::Program,
            "define-struct" => Self::Struct,
            "defconstant" => Self::Constant,
            "define-uniform" => Self::Uniform,
            "define-group" => Self::Group,
            "define-enum" | "define-flags" => Self::Enum,
            "define-option" => Self::Option,
            "define-specialization"
            | "define-variable"
            | "define-shared"
            | "define-symbol-macro"
            | "define-function"
            | "define-macro"
            | "define-type-alias"
            | "defun"
            | "defparameter" => Self::Code,
            _ if ["defi", "defc", "defs"].iter().any(|start| head.starts_with(start)) => {
                Self::Unknown
            }
            _ => return None,
        })
    }
}

pub struct Definition<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// The words and parentheses after the name.
    pub rest: &'a [&'a str],
}

impl<'a> Definition<'a> {
    pub fn mentions(&self, word: &str) -> bool {
        self.rest.contains(&word)
    }

    /// The words that follow each `keyword`.
    pub fn after(&self, keyword: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.windows(2).filter(move |pair| pair[0] == keyword).map(|pair| pair[1])
    }

    /// The names of the uniforms that it declares.
    pub fn uniforms(&self) -> Vec<&'a str> {
        if self.kind == Kind::Uniform {
            return vec![self.name];
        }
        let start =
            self.rest.iter().position(|word| *word == "&uniform" || self.kind == Kind::Group);
        let (mut depth, mut names) = (0, Vec::new());
        for pair in self.rest[start.unwrap_or(self.rest.len())..].windows(2) {
            match (pair[0], depth) {
                (")", 0) => break,
                (")", _) => depth -= 1,
                ("(", _) => {
                    names.extend(Some(pair[1]).filter(|name| depth == 0 && is_name(name)));
                    depth += 1;
                }
                _ => {}
            }
        }
        names
    }
}

fn is_name(word: &str) -> bool {
    !word.starts_with(['(', ')', ',', '"'])
}

/// The words and the parentheses of `text`.
pub fn words(text: &str) -> Vec<&str> {
    let ends_word = |character: char| character.is_whitespace() || "();".contains(character);
    let mut rest = text;
    let next = || {
        rest = rest.trim_start();
        let length = rest.find(ends_word).map_or(rest.len(), |length| length.max(1));
        let (word, after) = rest.split_at_checked(length)?;
        rest = after;
        (!word.is_empty()).then_some(word)
    };
    iter::from_fn(next).collect()
}

/// The packages that the text enters, with `clsl-user` after them if there are any.
pub fn packages<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut packages = Vec::new();
    for pair in words.windows(2).filter(|pair| pair[0] == "in-package") {
        let name = pair[1].trim_matches(['#', ':', '"']);
        if is_name(name) && !name.is_empty() && !packages.contains(&name) {
            packages.push(name);
        }
    }
    packages.extend((!packages.is_empty()).then_some("clsl-user"));
    packages
}

pub fn definitions<'a>(words: &'a [&'a str]) -> Vec<Definition<'a>> {
    // The parenthesis before a definer may be the very thing that is missing.
    let starts: Vec<_> = (words.iter().enumerate())
        .filter_map(|(index, word)| Some((index, Kind::of(word)?)))
        .filter(|(index, kind)| *kind != Kind::Unknown || words[..*index].ends_with(&["("]))
        .collect();
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([words.len()]);
    let definition = |(&(start, kind), end): (&(usize, Kind), usize)| {
        let words = &words[start + 1..end];
        let index = words.iter().position(|word| *word != "(")?;
        let name = words[index].trim_matches('"');
        is_name(name).then(|| Definition { kind, name, rest: &words[index + 1..] })
    };
    starts.iter().zip(ends).filter_map(definition).collect()
}

#[cfg(test)]
mod tests {
    use super::{Kind, definitions, words};

    #[test]
    fn finds_definitions_in_text_that_cannot_be_read() {
        let text = "(define-struct light \"Never closed (color :vec3)
                    (define-shader lit :fragment (&uniform (a (:array light)) (b :int)) (vec4 1)))))
                    defconstant +tile+ 8) (define-shder sky) (define-program) (define-program";
        let words = words(text);
        let found = definitions(&words);
        let named: Vec<_> = found.iter().map(|one| (one.kind, one.name)).collect();
        let expected = [
            (Kind::Struct, "light"),
            (Kind::Shader, "lit"),
            (Kind::Constant, "+tile+"),
            (Kind::Unknown, "sky"),
        ];
        assert_eq!(named, expected);
        assert_eq!(found[1].uniforms(), ["a", "b"]);
    }
}
