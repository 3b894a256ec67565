//! Finds parameters, slots and result types that are written as in GLSL or WGSL.

use clsl_base::{Fault, Help, Span};

use super::{Level, Scene, covers};
use crate::builtins::foreign;
use crate::definitions::Namespace;
use crate::syntax::List;
use crate::types::Type;

impl Scene<'_> {
    /// How clsl writes the type that `word` names in any language.
    pub(super) fn type_named(&self, word: &str) -> Option<String> {
        let word = word.to_lowercase();
        let keyword = format!(
            ":{}",
            foreign::type_name(&word).unwrap_or_else(|| word.trim_start_matches(':').to_owned())
        );
        let is_built_in = Type::all_named().into_iter().any(|ty| format!("{ty:?}") == keyword);
        if is_built_in {
            Some(keyword)
        } else {
            self.is_defined(Namespace::Type, &word).then_some(word)
        }
    }

    /// The definition's parameters or slots.
    pub(super) fn declared(&self) -> Option<List> {
        let items = self.path[0].items;
        match self.word_at(items, 0) {
            "define-function" => self.forms.list(items.get(2)?),
            "define-shader" => self.forms.list(items.get(3)?),
            "define-struct" => {
                Some(items.skip(2 + usize::from(self.forms.string(items.get(2)?).is_some())))
            }
            _ => None,
        }
    }

    /// Parses a text that holds only parameters, each a name and a type in either order.
    fn pairs(&self, text: &str) -> Option<Vec<(String, String)>> {
        let spaced = text.replace(['(', ')', '{', '}', ','], " ");
        let is_noise = |word: &&str| matches!(*word, ":" | "in" | "const");
        let mut words = Vec::new();
        for word in spaced.split_whitespace().filter(|word| !is_noise(word)) {
            // `a:f32` is a name and a type.
            match word
                .split_once(':')
                .filter(|(name, _)| !name.is_empty() && self.type_named(word).is_none())
            {
                Some((name, "")) => words.push(name),
                Some((name, ty)) => words.extend([name, ty]),
                None => words.push(word),
            }
        }
        let (pairs, []) = words.as_chunks::<2>() else { return None };
        let pair =
            |[first, second]: &[&str; 2]| match (self.type_named(first), self.type_named(second)) {
                (_, Some(ty)) if !first.starts_with([':', '&']) => Some(((*first).to_owned(), ty)),
                (Some(ty), None) if !second.starts_with([':', '&']) => {
                    Some(((*second).to_owned(), ty))
                }
                _ => None,
            };
        pairs.iter().map(pair).collect()
    }

    pub(super) fn parameter_list(&self) -> Option<Fault> {
        let (all, unbound) = (self.declared()?, self.unbound());
        // A marker such as `&uniform` divides the list, and a parameter that is a list stands alone.
        let stands_alone = |at: usize| {
            all.get(at).is_none_or(|item| {
                self.word(item).starts_with('&') || self.text(item).starts_with('(')
            })
        };
        let mut start = 0;
        while start < all.len() {
            let length = if stands_alone(start) {
                1
            } else {
                (start..all.len()).take_while(|at| !stands_alone(*at)).count()
            };
            let span = self.span_of(all.skip(start).take(length))?;
            start += length;
            let written = self.sources.written(span);
            let is_inside = covers(span, self.fault.span());
            if !is_inside
                && unbound.as_ref().is_none_or(|name| !written.to_lowercase().contains(name))
            {
                continue;
            }
            let Some(pairs) = self.pairs(written) else { continue };
            let texts: Vec<_> = pairs.iter().map(|(name, ty)| format!("({name} {ty})")).collect();
            let first_word =
                written.trim_start_matches('(').split_whitespace().next().unwrap_or_default();
            // If the parameter is already a list that starts with its name, only the type can be
            // wrong, and that has its own error.
            let has_shape = written.starts_with('(')
                && pairs.len() == 1
                && pairs[0].0 == first_word
                && !written.contains(" : ");
            let is_named = pairs.iter().any(|(name, _)| Some(name.to_lowercase()) == unbound);
            if !pairs.is_empty() && !has_shape && (is_inside || is_named) {
                let message = "a name and then its type go in a list of their own";
                return Some(Fault::new(span, message).help(Help::rewrite(span, &texts.join(" "))));
            }
        }
        None
    }

    pub(super) fn result_type(&self) -> Option<Fault> {
        let Level { items, at, .. } = self.path[0];
        let body = match self.word_at(items, 0) {
            "define-function" => 3,
            "define-shader" => 4,
            _ => return None,
        };
        let count = 1 + usize::from(self.word_at(items, body) == "->");
        let is_cause = items.len() > body + count && (body..body + count).contains(&at?);
        self.type_named(self.word_at(items, body + count - 1)).filter(|_| is_cause)?;
        let span = self.span_of(items.skip(body).take(count))?;
        // `vec3(1)` is a call.
        items.get(body + count).filter(|next| self.span(*next).start > span.end)?;
        let with_space = Span { start: self.span(items.get(body - 1)?).end, ..span };
        let help = Help::from(
            "remove it; to state the type, write `(the type form)` around the last form",
        );
        Some(
            Fault::new(span, "a result's type is not written: it is inferred from the last form")
                .help(help.replacing(with_space, "")),
        )
    }
}
