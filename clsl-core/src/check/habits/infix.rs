//! Finds the syntax of C among a list's items: operators between operands, calls, dots, indexes and commas.

use std::ops::Range;

use clsl_base::{FastSet, Fault, Help, Span, Topic, known};

use super::expression::{self, Names, is_operator};
use super::{Level, Scene};
use crate::builtins::{self, foreign};
use crate::definitions::{Facet, Namespace};
use crate::syntax::{Form, List};

/// The forms in which an operator may be an argument, or part of the form's own syntax.
const TAKE_OPERATORS: &str = "loop function quote funcall every some notany notevery map reduce multiple-value-call \
                              subgroup-reduce subgroup-scan define-modify-macro";
/// Text longer than this many bytes is not translated.
const LONGEST: usize = 1000;

/// The names that are available in a definition.
struct Vocabulary<'a> {
    scene: &'a Scene<'a>,
    /// The names that the definition seems to bind.
    bound: FastSet<&'a str>,
}

impl Names for Vocabulary<'_> {
    fn is_variable(&self, word: &str) -> bool {
        self.bound.contains(word)
            || word == "pi"
            || self.scene.is_defined(Namespace::Variable, word)
    }

    fn is_function(&self, word: &str) -> bool {
        self.scene.is_function(word)
    }

    fn accessor(&self, slot: &str) -> Option<String> {
        let (Scene { definitions, names, .. }, slot) = (self.scene, slot.replace('_', "-"));
        let mut found = definitions.names(Namespace::Function);
        found.retain(|name| match definitions.find_facet(Namespace::Function, *name) {
            Some((owner, Facet::Slot(_))) => {
                let own = &names.name(*name)[names.name(definitions.all[owner].name).len() + 1..];
                own.replace('_', "-") == slot
            }
            _ => false,
        });
        (found.len() == 1).then(|| names.name(found[0]).to_owned())
    }
}

impl<'a> Scene<'a> {
    fn vocabulary(&'a self) -> Vocabulary<'a> {
        let (mut bound, mut pending) = (FastSet::default(), vec![self.path[0].items]);
        while let Some(items) = pending.pop() {
            for (position, item) in items.iter().enumerate() {
                pending.extend(self.forms.list(item));
                let word = self.word(item);
                let is_bound = match position {
                    0 => items.len() > 1,
                    _ => ["for", "with", "let", "var"].contains(&self.word_at(items, position - 1)),
                };
                // A name such as `x` is a function too, so a call looks like a binding.
                if is_bound && (word.len() == 1 || builtins::find(word).is_none()) {
                    bound.insert(word);
                }
            }
        }
        bound.remove("");
        Vocabulary { scene: self, bound }
    }

    fn is_after_comma(&self, form: Form) -> bool {
        matches!(self.forms.call(form), Some((known::UNQUOTE | known::UNQUOTE_SPLICING, _)))
    }

    /// Whether the item at `position` and the next are parts of one expression of C.
    fn are_joined(&self, items: List, position: usize) -> bool {
        let (Some(left), Some(right)) = (items.get(position), items.get(position + 1)) else {
            return false;
        };
        let (head, word) = (self.word_at(items, 0), self.word(left));
        let touch = self.span(left).end == self.span(right).start && !self.is_after_comma(right);
        let is_binary = |form| {
            is_operator(self.word(form))
                && !TAKE_OPERATORS.split_whitespace().any(|one| one == head)
        };
        let is_call = self.forms.list(right).is_some() && self.text(right).starts_with('(');
        let is_callee =
            || self.is_function(word) && !is_operator(word) || foreign::function(word).is_some();
        let left_text = self.text(left);
        let is_open_index = left_text.matches('[').count() > left_text.matches(']').count();
        match position {
            0 => !is_operator(head) && (is_binary(right) || touch && is_call && is_callee()),
            _ if is_binary(left) || is_binary(right) || is_open_index => true,
            // Two lists may touch in Lisp as well.
            _ => {
                touch && (self.forms.list(left).is_none() || !is_call || self.is_after_comma(left))
            }
        }
    }

    /// The positions of the items that are joined with the one at `position`.
    pub(super) fn run_around(&self, items: List, position: usize) -> Range<usize> {
        let start = (0..position)
            .rev()
            .take_while(|at| self.are_joined(items, *at))
            .last()
            .unwrap_or(position);
        start
            ..position
                + 1
                + (position..items.len()).take_while(|at| self.are_joined(items, *at)).count()
    }

    /// Translates `items` as one expression. Returns their span, without any leading comma, and the equivalent form.
    pub(super) fn translated(&self, items: List, is_test: bool) -> Option<(Span, String)> {
        let whole = self.span_of(items)?;
        let text = self.sources.written(whole).trim_start_matches(',').trim_start();
        let span = Span { start: whole.end - text.len() as u32, ..whole };
        Some((
            span,
            expression::translate(
                Some(text).filter(|text| text.len() < LONGEST)?,
                is_test,
                &self.vocabulary(),
            )?,
        ))
    }

    /// Whether the list at `depth` is a binding of a `let`.
    fn is_binding(&self, depth: usize) -> bool {
        let outer = depth.checked_sub(2).map(|depth| self.path[depth]);
        outer.is_some_and(|outer| {
            outer.at == Some(1) && matches!(self.word_at(outer.items, 0), "let" | "let*")
        })
    }

    pub(super) fn c_expression(&self, depth: usize) -> Option<Fault> {
        let Level { form, items, at } = self.path[depth];
        let is_binding = self.is_binding(depth);
        let first_joint = || (0..items.len()).find(|at| self.are_joined(items, *at));
        let run = match at {
            _ if depth == 0 && at.is_none_or(|at| at < 3) => return None,
            // The error in `(f a + b)` may be at `f`, because the number of arguments is wrong.
            None | Some(0) => self.run_around(items, first_joint().or(at)?),
            Some(at) => self.run_around(items, at),
        };
        let is_test = |level: &Level, position| {
            position == 1 && matches!(self.word_at(level.items, 0), "if" | "when" | "unless")
        };
        let parts = items.skip(run.start).take(run.len());
        if is_binding && run.start == 0 && self.word_at(items, 1) == "=" {
            let binding = format!(
                "({} {})",
                self.text(items.get(0)?),
                self.translated(items.skip(2), false)?.1
            );
            return Some(
                Fault::new(self.span(form), "a binding has no `=`")
                    .help(Help::rewrite(self.span(form), &binding)),
            );
        }
        let (first, is_lone) = (parts.get(0)?, run.len() == 1);
        if is_lone
            && (self.fault.topic() != Topic::Unbound || self.fault.span() != self.span(first))
        {
            return None;
        }
        let (span, translation) = match run.start {
            0 if run.len() == items.len() && !is_binding => {
                let outer = &self.path[depth.checked_sub(1)?];
                (self.span(form), self.translated(parts, is_test(outer, outer.at?))?.1)
            }
            0 => return None,
            start => self.translated(parts, is_test(&self.path[depth], start))?,
        };
        let written = self.sources.written(span);
        let is_plain = written.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && !written.starts_with(|first: char| first.is_ascii_digit());
        if is_lone
            && (is_plain || translation == written || foreign::variable(self.word(first)).is_some())
        {
            return None;
        }
        let has_operator = parts.iter().any(|part| is_operator(self.word(part)));
        let message = match self.word(first) {
            _ if has_operator => "an operator comes before its operands, inside the parentheses".to_owned(),
            _ if !is_lone => "a function's name goes inside the parentheses, and no commas go between its arguments".to_owned(),
            _ => format!("no variable is named `{written}`, which Lisp reads as one name"),
        };
        Some(Fault::new(span, message).help(Help::rewrite(span, &translation)))
    }

    pub(super) fn commas(&self, depth: usize) -> Option<Fault> {
        let Level { items, at, .. } = self.path[depth];
        let is_quoted = self
            .path
            .iter()
            .any(|level| self.forms.call_of(level.form, known::QUASIQUOTE).is_some());
        let is_at_comma = at.is_none_or(|at| {
            at == 0 || items.get(at).is_some_and(|item| self.is_after_comma(item))
        });
        let mut commas = items.iter().filter(|item| self.is_after_comma(*item)).map(|item| {
            let start = self.span(item).start;
            (Span { start, end: start + 1 }, self.text(item)[1..].starts_with(char::is_whitespace))
        });
        let (first, _) = commas.clone().next().filter(|_| is_at_comma && !is_quoted)?;
        let mut help = Help::from("remove the commas: separate arguments with spaces alone");
        for (comma, has_space) in &mut commas {
            help = help.replacing(comma, if has_space { "" } else { " " });
        }
        Some(Fault::new(first, "a comma stands only inside a backquote").help(help))
    }
}
