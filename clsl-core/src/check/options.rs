//! What checking knows of options, and of the variants of programs.

use clsl_base::{Id, Span, words};

use super::{Catalog, Shader};
use crate::definitions::{Definition, Definitions, Namespace, Written};
use crate::lower::Single;
use crate::syntax::Form;

/// A constant of `define-option`.
#[derive(Clone, Debug)]
pub(crate) struct BuildOption {
    pub definition: Id<Definition>,
    /// The option's possible values: `nil` and `t`, its keywords, or the one number that this build gives it.
    pub choices: Vec<Choice>,
    /// The index of the option's value outside any program's variants.
    pub default: u32,
    /// The index of the option's value in the variant being checked. Between checks, it equals `default`.
    pub(super) current: u32,
    /// Whether the build has set the option, which fixes its value in every program.
    pub is_set: bool,
    pub documentation: Option<Form>,
}

/// One value of an option.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    /// The value as macro code and messages get it.
    pub form: Form,
    pub value: Single,
}

/// A program's shaders, as they are for one combination of its options.
#[derive(Clone, Debug)]
pub(crate) struct Variant {
    /// For each of the program's options, the index of its value.
    pub values: Vec<u32>,
    /// The shaders in pipeline order, each with the span that names it.
    pub shaders: Vec<(Id<Shader>, Span)>,
}

impl Catalog {
    /// The name and the value of each of `options`, as source writes them.
    pub fn settings(
        &self,
        definitions: &Definitions,
        written: Written<'_>,
        options: &[Id<BuildOption>],
        values: &[u32],
    ) -> Vec<(String, String)> {
        let mut settings = Vec::with_capacity(options.len());
        for (id, value) in options.iter().zip(values) {
            let option = &self.options[*id];
            let name = definitions.public_name(
                written.names,
                Namespace::Variable,
                definitions.all[option.definition].name,
            );
            settings.push((name.to_owned(), option.spell(*value, written)));
        }
        settings
    }
}

impl BuildOption {
    /// The choice at a position, as source writes it.
    pub fn spell(&self, position: u32, written: Written<'_>) -> String {
        let form = self.choices[position as usize].form;
        match written.forms.symbol(form) {
            Some(symbol) => written.name(symbol).to_owned(),
            None => written.forms.print(form, written.names),
        }
    }
}

/// The note that names the variant which has a fault.
#[cold]
pub(crate) fn variant_note(settings: &[(String, String)]) -> String {
    let values = settings.iter().map(|(name, value)| format!("`{name}` is `{value}`"));
    format!("in the variant where {}", words::join(values, "and"))
}
