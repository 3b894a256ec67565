//! Finds WGSL's attributes, and its ways to write an array's type and to sample a texture.

use clsl_base::{Fault, Help, Span};

use super::{Level, Scene, covers};
use crate::builtins::foreign::{self, Foreign};
use crate::syntax::List;

impl Scene<'_> {
    /// An attribute before a definition's body, or in one of its parameters.
    pub(super) fn attribute(&self) -> Option<Fault> {
        let Level { items, at, .. } = self.path[0];
        let is_attribute = |items: List, at: usize| self.word_at(items, at).starts_with('@');
        if let Some(position) = (2..items.len().min(5)).find(|at| is_attribute(items, *at)) {
            return self.attribute_at(items, position);
        }
        let (parameters, unbound) = (self.declared()?, self.unbound());
        let inside = parameters.iter().filter_map(|form| Some((form, self.forms.list(form)?)));
        let is_in_header = at.is_some() && covers(self.span_of(parameters)?, self.fault.span());
        let names =
            |list: List| list.iter().any(|item| Some(self.word(item)) == unbound.as_deref());
        for list in [parameters].into_iter().chain(inside.map(|(_, list)| list)) {
            let is_built_in =
                |at: &usize| is_attribute(list, *at) || self.word_at(list, *at) == ":builtin";
            if let Some(position) =
                (0..list.len()).find(is_built_in).filter(|_| is_in_header || names(list))
            {
                return self.attribute_at(list, position);
            }
        }
        None
    }

    fn attribute_at(&self, items: List, position: usize) -> Option<Fault> {
        let name = &self.word_at(items, position)[1..];
        let argument = items
            .get(position + 1)
            .filter(|form| self.text(*form).starts_with('(') || name == "builtin");
        let value =
            argument.map_or("", |form| self.text(form)).trim_matches(['(', ')']).replace(',', "");
        let span = self.span_of(items.skip(position).take(1 + usize::from(argument.is_some())))?;
        let help = match name {
            "workgroup_size" if self.word_at(items, position.saturating_sub(1)) == ":compute" => {
                let stage = Span { start: self.span(items.get(position - 1)?).start, ..span };
                Help::rewrite(stage, &format!("(:compute :workgroup-size ({value}))"))
            }
            "location" => Help::from("remove it: inputs and outputs take their locations in order, unless `:location n` follows an input's type")
                .replacing(span, ""),
            "builtin" => match foreign::variable(if value == "position" { "fragcoord" } else { &value }) {
                Some(Foreign::Same(call)) => format!("remove this parameter, and write `{call}` where its value is wanted").into(),
                _ => "remove this parameter: a built-in value is a function, as `(vertex-index)` is".into(),
            },
            "interpolate" => format!("write `:interpolation :{value}` after the input's type").into(),
            _ => "options are keywords after a type, as in `(face :sampler2d :group :draw :binding 1)`; most have defaults".into(),
        };
        Some(Fault::new(span, format!("clsl has no attribute `{name}`")).help(help))
    }

    /// `array<f32, 4>`, which the comma splits in two.
    pub(super) fn array_type(&self, depth: usize) -> Option<Fault> {
        let items = self.path[depth].items;
        let element = |at: usize| {
            Some((at, self.word_at(items, at).trim_start_matches(':').strip_prefix("array<")?))
        };
        let (position, element) = (0..items.len()).find_map(element)?;
        let length = items.get(position + 1).and_then(|form| self.text(form).strip_prefix(','));
        let span = self.span_of(items.skip(position).take(1 + usize::from(length.is_some())))?;
        let ty = match length {
            Some(length) => format!(
                "(:array {} {})",
                self.type_named(element)?,
                length.trim().strip_suffix('>')?
            ),
            None => format!("(:array {})", self.type_named(element.strip_suffix('>')?)?),
        };
        covers(span, self.fault.span())
            .then(|| Fault::new(span, "an array's type is a list").help(Help::rewrite(span, &ty)))
    }

    /// `(sample texture sampler coordinates)`.
    pub(super) fn sampler_argument(&self) -> Option<Fault> {
        let call = self
            .path
            .last()
            .filter(|call| matches!(self.word_at(call.items, 0), "sample" | "texturesample"))?;
        let [texture, sampler, at] = call.items.skip(1).exactly()?.map(|form| self.text(form));
        let is_cause = matches!(call.at, None | Some(0 | 3))
            && !sampler.starts_with(':')
            && !at.starts_with(':');
        let help = Help::rewrite(
            self.span(call.form),
            &format!("(sample {texture} {at} :sampler {sampler})"),
        );
        let message =
            "`sample` takes the coordinates second, and a sampler that is apart after `:sampler`";
        is_cause.then(|| Fault::new(self.span(call.form), message).help(help))
    }
}
