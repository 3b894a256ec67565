//! A program as a tree of text, which prints as shader code and as Lisp.

use super::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Shader,
    Lisp,
}

#[derive(Clone)]
pub struct Form {
    /// `$` stands for the next part. Only shader code has what is in `[..]`, and only Lisp what
    /// is in `<|..|>`.
    text: String,
    pub parts: Vec<Form>,
    /// The types of its values, if any form that gives such values may take its place.
    pub gives: Option<Vec<Type>>,
}

/// A [`Form`] of a format string, and of a form for each `$` in that.
macro_rules! form {
    ($text:literal $(, $part:expr)* $(,)?) => {
        $crate::random::form::Form::new(format!($text), vec![$($part),*])
    };
}
pub(super) use form;

impl Form {
    pub fn new(text: String, parts: Vec<Form>) -> Self {
        assert_eq!(text.matches('$').count(), parts.len(), "the parts of {text}");
        Self { text, parts, gives: None }
    }

    /// Forms side by side.
    pub fn row(parts: Vec<Form>) -> Self {
        Self::new(vec!["$"; parts.len()].join(" "), parts)
    }

    pub fn giving(self, types: &[Type]) -> Self {
        Self { gives: Some(types.to_vec()), ..self }
    }

    /// Has SBCL count, under `label`, each time that it comes here.
    pub fn counted(self, label: &str) -> Self {
        form!("<|(reach \"{label}\" |>$<|)|>", self)
    }

    /// Has SBCL wrap the integers that this gives, or that are stored in it, as `ty` does.
    pub fn wrapped(self, ty: Type) -> Self {
        match ty.component() {
            scalar if scalar.is_integer() => form!("<|(wrapped {scalar} |>$<|)|>", self),
            _ => self,
        }
    }

    /// The simplest form that gives such values.
    pub fn zero(types: &[Type]) -> Self {
        let zeros = |types: &[Type]| types.iter().map(|ty| Self::zero(&[*ty])).collect();
        match types {
            [] => form!("(progn)"),
            [Type::Bool] => form!("nil"),
            [ty @ (Type::Half | Type::Float)] => form!("(the {ty} 0.0)"),
            [ty] if ty.is_integer() => form!("(the {ty} 0)"),
            [ty] => Self::new(ty.constructor(), zeros(&ty.parts())),
            _ => form!("(values $)", Self::row(zeros(types))),
        }
    }

    pub fn print(&self, language: Language) -> String {
        let mut text = String::new();
        self.write(language, &mut text);
        text
    }

    fn write(&self, language: Language, text: &mut String) {
        let (mut parts, mut rest, mut shown) = (self.parts.iter(), &self.text[..], true);
        while let Some(character) = rest.chars().next() {
            let is_pair = rest.starts_with("<|") || rest.starts_with("|>");
            match character {
                '[' => shown = language == Language::Shader,
                '<' if is_pair => shown = language == Language::Lisp,
                ']' | '|' => shown = true,
                '$' => parts.next().expect("each `$` has a part").write(language, text),
                _ if shown => text.push(character),
                _ => {}
            }
            rest = &rest[1 + usize::from(is_pair)..];
        }
    }
}
