//! Turns text into definitions: reads sources and their imports, and collects what they define.
//!
//! Nothing is checked here. Only the macro calls that stand at top level are expanded.

mod collect;
mod defpackage;
mod import;
mod intern;
mod preludes;

use std::ops::Range;

use clsl_base::{Faults, Interner, Sources, limits};

use crate::definitions::{Definitions, Namespace, Written, is_typed};
use crate::syntax::{self, Datum, Forms, List, Node, Read};

/// The parts of a library that loading adds to.
pub(crate) struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub forms: &'a mut Forms,
    pub names: &'a mut Interner,
    pub definitions: &'a mut Definitions,
    pub faults: &'a mut Faults,
}

/// A source that has been read, and whose symbols are not in their packages yet.
struct Text {
    top_level: List,
    /// Its forms at every depth.
    all: List,
    positions: Range<u32>,
    has_prefixes: bool,
    /// Whether it starts in the current package, as a line of the REPL does.
    is_typed: bool,
    /// Whether it has no fault. Otherwise some of its forms are the reader's guesses.
    is_sound: bool,
}

impl Loader<'_> {
    fn written(&self) -> Written<'_> {
        Written { forms: self.forms, names: self.names }
    }

    /// The forms of a text, unless it has a fault. None of its symbols is put in a package.
    pub fn read_words(&mut self, name: &str, text: &str) -> Option<List> {
        self.read_text(name, text).filter(|text| text.is_sound).map(|text| text.top_level)
    }

    /// The forms of a text that is typed in the current package, unless it has a fault.
    pub fn read(&mut self, name: &str, text: &str) -> Option<List> {
        let text = self.read_text(name, text)?;
        self.intern_typed(&text);
        (!self.faults.has_errors()).then_some(text.top_level)
    }

    /// Like [`Self::read`], for a type whose structs are named as in the reflection.
    pub fn read_type(&mut self, name: &str, text: &str) -> Option<List> {
        let text = self.read_text(name, text)?;
        let mut structs = Vec::new();
        for form in text.all.iter() {
            let Some(word) = self.forms.symbol(form) else { continue };
            if let Some(id) =
                self.definitions.find_named(self.names, &[Namespace::Type], self.names.name(word))
            {
                structs.push((form, self.definitions.all[id].name));
                self.forms.replace(form, Node::qualified(word, self.forms.span(form)));
            }
        }
        self.intern_typed(&text);
        for (form, name) in structs {
            self.forms.replace(form, Node::written(Datum::Symbol(name), self.forms.span(form)));
        }
        (!self.faults.has_errors()).then_some(text.top_level)
    }

    fn read_text(&mut self, name: &str, text: &str) -> Option<Text> {
        let (mut faults, first, source) =
            (Faults::default(), self.forms.count(), self.sources.count());
        let Read { top_level, has_prefixes, is_abandoned } = match self.sources.add(name, text) {
            Ok(base) => syntax::read_source(
                text,
                base,
                (self.forms, self.names),
                limits::NESTING,
                &mut faults,
            ),
            Err(fault) => {
                faults.push(fault);
                Read { is_abandoned: true, ..Read::default() }
            }
        };
        let is_sound = !faults.has_errors();
        self.faults.append(faults);
        let (all, positions) = (self.forms.since(first), self.sources.positions(source));
        let is_typed = is_typed(name);
        (!is_abandoned).then_some(Text {
            top_level,
            all,
            positions,
            has_prefixes,
            is_typed,
            is_sound,
        })
    }
}
