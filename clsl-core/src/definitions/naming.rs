//! The names by which the host knows definitions: bare where that is unambiguous, and else as in
//! `noise:light`. A definition in `clsl-user` always has its bare name.

use clsl_base::{Id, Interner, Symbol};

use super::{Definition, Definitions, Namespace};
use crate::syntax::invert_case;

/// Splits a name from the host into its package, if it has one, and the rest.
fn split(text: &str) -> (Option<&str>, &str) {
    match text.split_once(':') {
        Some((package, name)) if !package.is_empty() => {
            (Some(package), name.trim_start_matches(':'))
        }
        _ => (None, text),
    }
}

/// A name from the host, with its case folded as the reader folds it.
fn folded(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_uppercase() { invert_case(letter) } else { letter })
        .collect()
}

impl Definitions {
    /// The symbols that the host may mean by `text`, with that of `clsl-user` first. The host may
    /// write one colon after a package, whether or not that exports the name.
    pub fn symbols_named(&self, names: &Interner, text: &str) -> Vec<Symbol> {
        let mut found = self.symbols_spelled(names, text);
        if found.is_empty() {
            found = self.symbols_spelled(names, &folded(text));
        }
        found
    }

    fn symbols_spelled(&self, names: &Interner, text: &str) -> Vec<Symbol> {
        let mut found = Vec::new();
        let (package, name) = split(text);
        match package.and_then(|package| self.packages.find(names, package)) {
            Some(package) => found.extend(self.packages.find_symbol(names, package, name)),
            None => {
                found.extend(names.find(text));
                for package in self.packages.names() {
                    found.extend(names.find_in(*package, text));
                }
            }
        }
        found
    }

    /// The symbols that the host may mean by `text`, and that have a definition in one of
    /// `namespaces`. There are several only if `text` is ambiguous.
    pub fn candidates(
        &self,
        names: &Interner,
        namespaces: &[Namespace],
        text: &str,
    ) -> Vec<Symbol> {
        let mut found = self.symbols_named(names, text);
        found.retain(|symbol| self.is_in_any(namespaces, *symbol));
        if found.first().is_some_and(|first| names.package(*first).is_none()) {
            found.truncate(1);
        }
        found
    }

    fn is_in_any(&self, namespaces: &[Namespace], symbol: Symbol) -> bool {
        namespaces.iter().any(|namespace| self.find(*namespace, symbol).is_some())
    }

    /// The one definition that the host means by `text`, from the first of `namespaces` that has it.
    pub fn find_named(
        &self,
        names: &Interner,
        namespaces: &[Namespace],
        text: &str,
    ) -> Option<Id<Definition>> {
        let [symbol] = self.candidates(names, namespaces, text)[..] else { return None };
        namespaces.iter().find_map(|namespace| self.find(*namespace, symbol))
    }

    /// The name by which the host knows the definition of `symbol` in `namespace`.
    pub fn public_name<'a>(
        &self,
        names: &'a Interner,
        namespace: Namespace,
        symbol: Symbol,
    ) -> &'a str {
        // A shader is a program of its own.
        let namespaces = match namespace {
            Namespace::Program | Namespace::Shader => [Namespace::Program, Namespace::Shader],
            other => [other; 2],
        };
        self.name_among(names, symbol, &|other| self.is_in_any(&namespaces, other))
    }

    /// The shortest name that distinguishes `symbol` from the other symbols for which `is_rival` is true.
    pub fn name_among<'a>(
        &self,
        names: &'a Interner,
        symbol: Symbol,
        is_rival: &dyn Fn(Symbol) -> bool,
    ) -> &'a str {
        let name = names.name(symbol);
        if names.package(symbol).is_none() {
            return name;
        }
        let namesakes = self.symbols_spelled(names, name);
        if namesakes.into_iter().any(|other| other != symbol && is_rival(other)) {
            names.full_name(symbol)
        } else {
            name
        }
    }

    /// Help for `symbol`, which has no definition in `namespace`: what to write at `position`, if a symbol of the
    /// same name in another package has one.
    #[cold]
    pub fn elsewhere(
        &self,
        names: &Interner,
        namespace: Namespace,
        symbol: Symbol,
        position: u32,
    ) -> Option<String> {
        let mut others = self.symbols_spelled(names, names.name(symbol));
        others.retain(|other| *other != symbol && self.find(namespace, *other).is_some());
        let advice = self.advice_for(names, *others.first()?, position);
        let here = self.regions.package_at(position);
        Some(match (names.package(symbol), names.package(others[0])) {
            (Some(named), None) if named != here => {
                format!(
                    "{advice}, or put `(in-package :{})` before its definition",
                    names.name(named)
                )
            }
            _ => advice,
        })
    }

    /// Says how text at `position` can name `meant`, a symbol of another package.
    #[cold]
    pub fn advice_for(&self, names: &Interner, meant: Symbol, position: u32) -> String {
        let (user, name) = (self.regions.package_at(position), names.name(meant));
        let (prefix, here) = (self.packages.prefix(names, user, meant), names.name(user));
        match names.package(meant).map(|home| names.name(home)) {
            _ if prefix.is_empty() => format!("write `{name}`, with no package"),
            None => format!(
                "`{name}` is in `clsl-user`, and this code is in `{here}`: add `(in-package :{here})` to the file that defines it, or write `{prefix}{name}`"
            ),
            Some(home) if prefix.ends_with("::") => format!(
                "`{name}` is in the package `{home}`, which does not export it: add `(in-package :{home})` to this file, or export it and write `{home}:{name}`"
            ),
            Some(home) => format!(
                "`{name}` is in the package `{home}`: write `{prefix}{name}`, or be in a package that has `(:use :{home})`"
            ),
        }
    }
}
