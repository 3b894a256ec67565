//! Finds the names that broken code defines, from the forms that the reader recovers.
//!
//! An extra name costs only an unused stub, but a missing name gives the user an extra error. So any form that merely
//! looks like a definition counts as one.

use clsl_core::__private::pieces;

/// The kind of a definition, which decides the Rust items that it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Shader,
    Program,
    Struct,
    Constant,
    Uniform,
    /// A definition that gets no Rust items.
    Code,
    /// A definition that could be of any kind, because its first word is misspelled or is a macro.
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

    /// The names of the uniforms that the definition declares.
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

/// Splits the text of a form into its tokens.
pub fn words(form: &str) -> Vec<&str> {
    pieces(form).into_iter().map(|piece| &form[piece.range]).collect()
}

/// The packages that the forms name in `in-package`. If there are any, `clsl-user` is added at the end.
pub fn packages<'a>(forms: &[Vec<&'a str>]) -> Vec<&'a str> {
    let mut packages = Vec::new();
    for form in forms {
        let ["(", "in-package", name, ..] = form[..] else { continue };
        let name = name.trim_matches(['#', ':', '"']);
        if is_name(name) && !name.is_empty() && !packages.contains(&name) {
            packages.push(name);
        }
    }
    packages.extend((!packages.is_empty()).then_some("clsl-user"));
    packages
}

/// Interprets the words of a form as a definition, if they look like one.
pub fn definition<'a>(words: &'a [&'a str]) -> Option<Definition<'a>> {
    let mut inner = words.iter().enumerate().filter(|(_, word)| **word != "(");
    let (kind, (at, name)) = (Kind::of(inner.next()?.1)?, inner.next()?);
    let name = name.trim_matches('"');
    is_name(name).then(|| Definition { kind, name, rest: &words[at + 1..] })
}

#[cfg(test)]
mod tests {
    use super::{Kind, definition, words};

    #[test]
    fn finds_definitions_in_text_that_cannot_be_read() {
        let text = "(define-struct light \"Never closed (color :vec3))\n\
                    (define-shader lit :fragment (&uniform (a (:array light)) (b :int)) (vec4 1)))))\n\
                    defconstant +tile+ 8)\n(define-shder sky) (define-program) (define-program";
        let forms = clsl_core::__private::outline(&[("test", text)]);
        let forms: Vec<_> = forms.iter().map(|form| words(form)).collect();
        let found: Vec<_> = forms.iter().filter_map(|form| definition(form)).take(4).collect();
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
