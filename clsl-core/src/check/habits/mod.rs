//! Finds the habit from another language that caused an error, and suggests the user's own form, rewritten.
//!
//! This runs only after an error has been found, so it cannot refuse a valid program. One mistake often causes
//! several errors. Each of them is replaced by the same new error, which is then reported once.

mod attributes;
mod expression;
mod infix;
mod parameters;
mod statements;
mod templates;

use clsl_base::{Fault, Faults, Help, Sources, Span};

use crate::builtins;
use crate::check::Checker;
use crate::definitions::{Definitions, Namespace};
use crate::syntax::{Form, Forms, List};

/// A definition longer than this many bytes is assumed to be generated, and is not examined.
const LONGEST: u32 = 1 << 16;

/// An error, and the source forms around it.
struct Scene<'a> {
    forms: &'a Forms,
    names: &'a clsl_base::Interner,
    sources: &'a Sources,
    definitions: &'a Definitions,
    fault: &'a Fault,
    /// The faults of this definition so far.
    earlier: &'a Faults,
    /// The lists that hold the fault, from the definition inwards.
    path: Vec<Level>,
}

/// A list that holds a fault.
#[derive(Clone, Copy)]
struct Level {
    form: Form,
    items: List,
    /// The position of the item that holds the fault, unless the fault is the whole list's.
    at: Option<usize>,
}

impl Checker<'_> {
    /// `fault`, or a better one that names its cause.
    #[cold]
    pub(super) fn explained(&self, fault: Fault) -> Fault {
        let instance = self.context.instance.filter(|_| !fault.is_warning());
        let Some(instance) = instance.map(|id| &self.catalog.instances[id]) else { return fault };
        if fault.template().is_some() {
            return self.at_template(fault);
        }
        let (forms, span) = (self.forms(), fault.span());
        let holds = |form: Form| !forms.node(form).is_made() && covers(forms.span(form), span);
        let is_short = |form: &Form| forms.span(*form).end - forms.span(*form).start < LONGEST;
        let definition = self.definitions.all[instance.definition].form;
        let (mut path, mut next) =
            (Vec::new(), Some(definition).filter(|form| holds(*form)).filter(is_short));
        while let Some((form, items)) = next.and_then(|form| Some((form, forms.list(form)?))) {
            let at = items.iter().position(holds);
            path.push(Level { form, items, at });
            next = at.and_then(|at| items.get(at));
        }
        let scene = Scene {
            forms,
            names: &self.lower.module.names,
            sources: self.sources,
            definitions: self.definitions,
            fault: &fault,
            earlier: &self.context.faults,
            path,
        };
        scene.cause().unwrap_or(fault)
    }
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Scene<'_> {
    /// Finds the mistake behind the error. The outermost one wins, since everything inside it was misread.
    fn cause(&self) -> Option<Fault> {
        self.path.first()?;
        let at_level = |depth: usize| {
            (self.declaration(depth).or_else(|| self.else_word(depth)))
                .or_else(|| self.flat_binding(depth))
                .or_else(|| self.typed_binding(depth))
                .or_else(|| self.array_type(depth))
                .or_else(|| self.c_expression(depth))
                .or_else(|| self.commas(depth))
        };
        (self.attribute().or_else(|| self.parameter_list()).or_else(|| self.result_type()))
            .or_else(|| (0..self.path.len()).find_map(at_level))
            .or_else(|| self.ended_let())
            .or_else(|| self.integer_accumulator())
            .or_else(|| self.sampler_argument())
            .or_else(|| self.foreign_statement())
    }

    fn span(&self, form: Form) -> Span {
        self.forms.span(form)
    }

    /// The span from the first of `forms` to the last.
    fn span_of(&self, forms: List) -> Option<Span> {
        Some(Span {
            start: self.span(forms.get(0)?).start,
            end: self.span(forms.split_last()?.1).end,
        })
    }

    fn text(&self, form: Form) -> &str {
        self.sources.written(self.span(form))
    }

    /// The name of a symbol, or the empty string for any other form.
    fn word(&self, form: Form) -> &str {
        self.forms.symbol(form).map_or("", |symbol| self.names.name(symbol))
    }

    /// The word at a position of a list.
    fn word_at(&self, items: List, position: usize) -> &str {
        items.get(position).map_or("", |form| self.word(form))
    }

    /// If the error is an unbound variable, its name, without any part after a dot.
    fn unbound(&self) -> Option<String> {
        let written = self.sources.written(self.fault.span()).to_lowercase();
        let name = written.split('.').next()?.to_owned();
        (self.fault.topic() == clsl_base::Topic::Unbound).then_some(name)
    }

    fn is_defined(&self, namespace: Namespace, word: &str) -> bool {
        self.definitions.names(namespace).into_iter().any(|name| self.names.name(name) == word)
    }

    fn is_function(&self, word: &str) -> bool {
        builtins::find(word).is_some_and(builtins::Row::is_function)
            || self.is_defined(Namespace::Function, word)
    }

    /// Help that removes an item of a list, with the space before it.
    fn removing(&self, help: &str, items: List, position: usize) -> Option<Help> {
        let (before, item) = (items.get(position.checked_sub(1)?)?, items.get(position)?);
        let gap = Span { start: self.span(before).end, end: self.span(item).start };
        let start = if self.sources.written(gap).trim().is_empty() { gap.start } else { gap.end };
        Some(Help::from(help).replacing(Span { start, end: self.span(item).end }, ""))
    }
}
