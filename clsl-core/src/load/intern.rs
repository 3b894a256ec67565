//! Interns the symbols of a load in their packages.
//!
//! A file may use a package that a later file defines, and a definition shadows a built-in all
//! through its package. So the reader gives each symbol as a word with no package, and this pass puts
//! the true symbols in their places once every file has been read. It does nothing for sources that
//! name no package.

use clsl_base::{DiagnosticKind, FastMap, Fault, Symbol, known, sort_by_rank, words};

use super::defpackage::Imported;
use super::{Loader, Text};
use crate::definitions::{DEFINERS, DefinitionKind, Namespace};
use crate::syntax::{Datum, Form, List, Node};
use crate::types::Type;

/// A range of a text that is read in one package.
struct Part {
    start: u32,
    package: Symbol,
}

/// A name that a package imports, and that has not been seen in the package that it comes from.
pub(crate) struct Unseen(Imported);

impl Loader<'_> {
    /// Defines the packages of `texts`, and interns their symbols. Gives the imported names that
    /// [`Self::check_unseen`] must find a definition for.
    pub(super) fn intern_all(&mut self, texts: &[Text]) -> Vec<Unseen> {
        let (mut definitions, mut names_packages) =
            (Vec::new(), !self.definitions.packages.is_empty());
        for text in texts {
            names_packages |= text.has_prefixes;
            for (form, _) in self.top_level_forms(text.top_level) {
                match self.forms.call(form) {
                    Some((known::DEFPACKAGE, _)) => definitions.push(form),
                    Some((known::IN_PACKAGE, _)) => names_packages = true,
                    _ => {}
                }
            }
        }
        if !names_packages && definitions.is_empty() {
            return Vec::new();
        }
        let faults_in_reading = self.faults.iter().count();
        let imported = self.define_packages(&definitions);
        let mut parts = Vec::new();
        for text in texts {
            parts.push(self.find_parts(text));
        }
        if !definitions.is_empty() {
            self.check_conflicts(&imported);
        }
        if self.faults.iter().count() > faults_in_reading {
            return Vec::new();
        }
        let mut unseen = Vec::new();
        for import in imported {
            let packages = &self.definitions.packages;
            let is_built_in =
                packages.home(self.names, import.from, import.word) == Some(known::CLSL);
            let was_made = self.names.find_in(import.from, self.names.name(import.word)).is_some();
            if !is_built_in && !was_made && !packages.exports(self.names, import.from, import.word)
            {
                unseen.push(Unseen(import));
            }
        }
        let mut interned = FastMap::default();
        for (text, parts) in texts.iter().zip(&parts) {
            self.intern_text(text.all, parts, &mut interned);
        }
        unseen.retain(|Unseen(import)| !interned.contains_key(&(import.from, import.word)));
        unseen
    }

    /// Interns the symbols of a text that is typed, and is no definition.
    pub(super) fn intern_typed(&mut self, text: &Text) {
        if text.has_prefixes || !self.definitions.packages.is_empty() {
            let package = self.definitions.packages.current.unwrap_or(known::CLSL_USER);
            self.definitions.regions.add(text.positions.clone(), package);
            self.intern_text(text.all, &[Part { start: 0, package }], &mut FastMap::default());
        }
    }

    /// Refuses the import of a name that does not appear in the other package's text, and that no macro has defined.
    pub fn check_unseen(&mut self, unseen: &[Unseen]) {
        for &Unseen(Imported { form, word, from, .. }) in unseen {
            let symbol = self.definitions.packages.intern(self.names, from, word);
            if self.faults.is_full()
                || Namespace::OF_USERS
                    .iter()
                    .any(|space| self.definitions.find(*space, symbol).is_some())
            {
                continue;
            }
            let (name, package) = (self.names.name(word), self.names.name(from));
            let help = self
                .like_an_export(from, name)
                .unwrap_or_else(|| "define it there, or remove it here".to_owned());
            let message = format!("the package `{package}` has no symbol `{name}`");
            self.faults.push(self.written().fault(form, message).help(help));
        }
    }

    /// The top-level forms, with `progn`s flattened. Each comes with the end position of the
    /// outermost form around it.
    fn top_level_forms(&self, forms: List) -> Vec<(Form, u32)> {
        let (mut found, mut pending) = (Vec::with_capacity(forms.len()), Vec::new());
        for outermost in forms.iter() {
            let (end, mut next) = (self.forms.span(outermost).end, Some(outermost));
            while let Some(form) = next {
                match self.forms.top_level_body(form) {
                    Some(inner) => pending.extend(inner.iter().rev()),
                    None => found.push((form, end)),
                }
                next = pending.pop();
            }
        }
        found
    }

    /// Splits a text at its `in-package`s, and notes the built-ins' names that its packages define.
    fn find_parts(&mut self, text: &Text) -> Vec<Part> {
        let typed = self.definitions.packages.current.filter(|_| text.is_typed);
        let mut parts =
            vec![Part { start: text.positions.start, package: typed.unwrap_or(known::CLSL_USER) }];
        for (form, end) in self.top_level_forms(text.top_level) {
            let package = package_at(&parts, self.forms.span(form).start);
            let Some((head, rest)) = self.forms.call(form) else { continue };
            if head == known::IN_PACKAGE {
                // Lisp has read all of a `progn` before an `in-package` inside it takes effect.
                match self.entered_package(form, rest, package) {
                    Ok(package) => parts.push(Part { start: end, package }),
                    Err(fault) => self.faults.push(fault),
                }
            } else if package != known::CLSL_USER {
                self.take_defined_names(package, head, rest);
            }
        }
        for (index, part) in parts.iter().enumerate() {
            let end = parts.get(index + 1).map_or(text.positions.end, |next| next.start);
            if index > 0 || part.package != known::CLSL_USER {
                self.definitions.regions.add(part.start..end, part.package);
            }
        }
        if text.is_typed {
            self.definitions.packages.current = parts.last().map(|part| part.package);
        }
        parts
    }

    fn entered_package(
        &mut self,
        form: Form,
        rest: List,
        current: Symbol,
    ) -> Result<Symbol, Fault> {
        let Some([name]) = rest.exactly() else {
            return Err(self.written().malformed(form, "`in-package`", "(in-package :name)"));
        };
        match self.named_package(name, Some(current))? {
            known::CLSL => Ok(known::CLSL_USER),
            package @ (known::GLAM | known::KEYWORD) => {
                let message =
                    format!("no code can be in the package `{}`", self.names.name(package));
                Err(self
                    .written()
                    .fault(name, message)
                    .help("name a package of your own, from `defpackage`"))
            }
            package => Ok(package),
        }
    }

    /// Makes the names that a top-level form of `package` defines shadow any built-ins of the same names.
    fn take_defined_names(&mut self, package: Symbol, head: Symbol, rest: List) {
        let kind = match DEFINERS.iter().find(|(definer, _)| *definer == head) {
            Some(&(_, kind)) => kind,
            None if head == known::DEFINE_MODIFY_MACRO => DefinitionKind::Macro,
            None => return,
        };
        let Some((name, rest)) = rest.split_first() else { return };
        let mut words = Vec::from_iter(
            self.forms.symbol(name).filter(|_| !self.forms.node(name).is_qualified()),
        );
        if kind == DefinitionKind::Group {
            for member in self.written().group_parts(rest).2.iter() {
                words.extend(self.written().leading_name(member));
            }
        }
        // The checker recognizes words such as `type` and `values` by their symbols, so only a
        // function may shadow those.
        if kind.namespace() != Namespace::Function {
            words.retain(|word| !known::contains(*word));
        }
        if kind == DefinitionKind::Struct && self.forms.symbol(name).is_some() {
            for (function, ..) in self.written().struct_functions(name, rest) {
                words.push(self.names.intern(&function));
            }
        }
        for word in words {
            self.definitions.packages.take(self.names, package, word);
        }
    }

    /// Interns the symbols of one text. `interned` caches the symbol of each unprefixed word in each package.
    fn intern_text(
        &mut self,
        all: List,
        parts: &[Part],
        interned: &mut FastMap<(Symbol, Symbol), Symbol>,
    ) {
        for form in all.iter() {
            let node = self.forms.node(form);
            let Datum::Symbol(word) = node.datum else { continue };
            if node.is_qualified() {
                continue;
            }
            let package = package_at(parts, node.span.start);
            let symbol = match interned.get(&(package, word)) {
                Some(&symbol) => symbol,
                None if self.names.is_keyword(word) || !self.names.is_interned(word) => continue,
                None if self.names.name(word).contains(':') => {
                    match self.prefixed(form, word, package) {
                        Ok(node) => self.forms.replace(form, node),
                        Err(fault) => self.faults.push(fault.kind(DiagnosticKind::Read)),
                    }
                    if self.faults.is_full() {
                        return;
                    }
                    continue;
                }
                None => {
                    let symbol = self.definitions.packages.intern(self.names, package, word);
                    interned.insert((package, word), symbol);
                    symbol
                }
            };
            self.forms.replace(form, Node { datum: Datum::Symbol(symbol), ..node });
        }
    }

    /// Resolves `form`, whose `word` has a package prefix as `noise:fbm` does, in the package `user`.
    fn prefixed(&mut self, form: Form, word: Symbol, user: Symbol) -> Result<Node, Fault> {
        let (span, whole) = (self.forms.span(form), self.names.name(word).to_owned());
        let marker =
            find_marker(self.sources.written(span), &whole).filter(|_| !whole.ends_with(':'));
        let Some((prefix, rest)) = marker.map(|at| (&whole[..at], &whole[at + 1..])) else {
            let symbol = self.definitions.packages.intern(self.names, user, word);
            return Ok(Node::written(Datum::Symbol(symbol), span));
        };
        let Some(package) = self.definitions.packages.find_from(self.names, user, prefix) else {
            let slip = Type::from_keyword(rest)
                .map(|_| format!("put a space before a type, as in `({prefix} :{rest})`"));
            return Err(self.unknown_package(form, prefix).maybe_help(slip));
        };
        let (name, is_internal) = rest.strip_prefix(':').map_or((rest, false), |name| (name, true));
        if name.contains(':') && !self.sources.written(span).contains(['|', '\\']) {
            return Err((self.written().fault(form, format!("`{whole}` has too many colons")))
                .help(format!(
                    "write `{prefix}:name` for an exported name, and `{prefix}::name` for any other"
                )));
        }
        let word = self.names.intern(name);
        // A name that glam lacks is reported at its call instead, with a suggestion.
        let is_open = matches!(package, known::CLSL | known::GLAM | known::KEYWORD);
        if !is_internal && !is_open && !self.definitions.packages.exports(self.names, package, word)
        {
            let help = self.like_an_export(package, name).unwrap_or_else(|| {
                format!("add `(:export #:{name})` to its `defpackage`, or write `{prefix}::{name}`")
            });
            let message =
                format!("the package `{}` does not export `{name}`", self.names.name(package));
            let fault = self.written().fault(form, message).help(help);
            return Err(
                match self.definitions.packages.get(package).and_then(|package| package.form) {
                    Some(definition) => {
                        fault.note(self.forms.span(definition), "the package is defined here")
                    }
                    None => fault,
                },
            );
        }
        Ok(match package {
            known::CLSL => Node::qualified(word, span),
            known::KEYWORD => {
                Node::written(Datum::Symbol(self.names.intern(&[":", name].concat())), span)
            }
            _ => Node::written(
                Datum::Symbol(self.definitions.packages.intern(self.names, package, word)),
                span,
            ),
        })
    }

    /// The help that names an export of `package`, if `name` seems a misspelling of it.
    #[cold]
    fn like_an_export(&self, package: Symbol, name: &str) -> Option<String> {
        let mut exports = Vec::new();
        exports.extend(self.definitions.packages.get(package)?.exports.keys().copied());
        sort_by_rank(&mut exports, |word| word.index());
        words::suggest(name, exports.iter().map(|word| self.names.name(*word)))
    }
}

fn package_at(parts: &[Part], position: u32) -> Symbol {
    parts[parts.partition_point(|part| part.start <= position).saturating_sub(1)].package
}

/// The position in `name` of the first colon that is not escaped in the token, as that is `written`.
fn find_marker(written: &str, name: &str) -> Option<usize> {
    let (mut letters, mut in_bars, mut escaped) = (written.chars(), false, 0);
    while let Some(letter) = letters.next() {
        match letter {
            '|' => in_bars = !in_bars,
            '\\' => escaped += usize::from(letters.next() == Some(':')),
            ':' if in_bars => escaped += 1,
            ':' => return name.match_indices(':').nth(escaped).map(|(at, _)| at),
            _ => {}
        }
    }
    None
}
