//! Reads the `defpackage` forms of a load, and checks that they agree with one another.

use clsl_base::{DiagnosticKind, FastMap, Fault, Symbol, known, limits, sort_by_rank, words};

use super::Loader;
use crate::definitions::Package;
use crate::syntax::{Form, List, invert_case};

const USAGE: &str = "(defpackage :name (:use package ...) (:export name ...))";

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    Use,
    Export,
    ImportFrom,
    Shadow,
    ShadowingImportFrom,
    LocalNicknames,
    Nicknames,
    Documentation,
    Intern,
    Size,
}

const CLAUSES: [(&str, Clause); 10] = [
    (":use", Clause::Use),
    (":export", Clause::Export),
    (":import-from", Clause::ImportFrom),
    (":shadow", Clause::Shadow),
    (":shadowing-import-from", Clause::ShadowingImportFrom),
    (":local-nicknames", Clause::LocalNicknames),
    (":nicknames", Clause::Nicknames),
    (":documentation", Clause::Documentation),
    (":intern", Clause::Intern),
    (":size", Clause::Size),
];

/// One name of an `:import-from` or a `:shadowing-import-from`.
#[derive(Clone, Copy)]
pub(super) struct Imported {
    pub form: Form,
    pub word: Symbol,
    pub from: Symbol,
    /// The package that imports it.
    into: Symbol,
    shadows: bool,
}

impl Loader<'_> {
    /// Defines the packages of one load, which may name each other in any order. Gives what they import.
    pub(super) fn define_packages(&mut self, forms: &[Form]) -> Vec<Imported> {
        let (mut declared, mut imported) = (Vec::new(), Vec::new());
        for &form in forms {
            match self.declare_package(form, &declared) {
                Ok(name) => declared.extend(name.map(|name| (name, form))),
                Err(fault) => self.faults.push(fault),
            }
        }
        for &(name, form) in &declared {
            let mut package = Package { form: Some(form), ..Package::default() };
            for clause in self.forms.list(form).unwrap_or_default().skip(2).iter() {
                if let Err(fault) = self.clause(name, &mut package, clause, &mut imported) {
                    self.faults.push(fault);
                }
            }
            self.definitions.packages.define(name, package);
        }
        imported
    }

    /// Registers the name and the nicknames of a package. Returns the name, or `None` if the form
    /// repeats a package in `declared`.
    fn declare_package(
        &mut self,
        form: Form,
        declared: &[(Symbol, Form)],
    ) -> Result<Option<Symbol>, Fault> {
        let Some(([_, name_form], clauses)) = self.forms.list(form).and_then(List::split) else {
            return Err(self.written().malformed(form, "a package", USAGE));
        };
        let word = self.package_word(name_form)?;
        let name = match self.definitions.packages.find(self.names, self.names.name(word)) {
            Some(known::CLSL_USER) => known::CLSL_USER,
            Some(other) if other != word || self.definitions.packages.get(word).is_none() => {
                return Err(self.name_is_taken(name_form, word));
            }
            _ => word,
        };
        if let Some(&(_, first)) = declared.iter().find(|(other, _)| *other == name) {
            if self.forms.print(first, self.names) == self.forms.print(form, self.names) {
                return Ok(None);
            }
            let message = format!("the package `{}` is defined twice", self.names.name(name));
            return Err((self.written().fault(name_form, message))
                .help("keep one `defpackage`, and write only `in-package` in the other files; or rename one of the two")
                .note(self.forms.span(first), "it is first defined here"));
        }
        if self.definitions.packages.get(name).is_none() {
            if self.definitions.packages.names().len() >= limits::PACKAGES {
                return Err((self
                    .written()
                    .fault(name_form, "this package is past the limit of 256"))
                .kind(DiagnosticKind::Limit)
                .help("let several files share a package"));
            }
            self.definitions.packages.define(name, Package::default());
        }
        for clause in clauses.iter() {
            let Ok((Clause::Nicknames, nicknames)) = self.kind_of_clause(clause) else { continue };
            for form in nicknames.iter() {
                let nickname = self.package_word(form)?;
                let holder = self.definitions.packages.find(self.names, self.names.name(nickname));
                if holder.is_some_and(|holder| holder != name) {
                    return Err(self.name_is_taken(form, nickname));
                }
                self.definitions.packages.add_nickname(nickname, name);
            }
        }
        Ok(Some(name))
    }

    fn name_is_taken(&self, form: Form, word: Symbol) -> Fault {
        let message = format!("`{}` names another package already", self.names.name(word));
        self.written().fault(form, message).help("choose another name")
    }

    fn kind_of_clause(&self, clause: Form) -> Result<(Clause, List), Fault> {
        let Some((head, rest)) = self.forms.call(clause) else {
            return Err(self.written().malformed(
                clause,
                "an option of a package",
                "(:export name ...)",
            ));
        };
        let head = self.names.name(head);
        match CLAUSES.iter().find(|(keyword, _)| *keyword == head) {
            Some(&(_, kind)) => Ok((kind, rest)),
            None => {
                let help = words::suggest(head, CLAUSES.map(|(keyword, _)| keyword)).unwrap_or_else(|| {
                    "write `:use`, `:export`, `:import-from`, `:shadow`, `:local-nicknames` or `:documentation`".to_owned()
                });
                Err(self
                    .written()
                    .fault(clause, format!("a package has no option `{head}`"))
                    .help(help))
            }
        }
    }

    /// Adds what one option says to `package`, which is called `name`.
    fn clause(
        &mut self,
        name: Symbol,
        package: &mut Package,
        clause: Form,
        imported: &mut Vec<Imported>,
    ) -> Result<(), Fault> {
        let (kind, rest) = self.kind_of_clause(clause)?;
        match kind {
            Clause::Use => {
                for form in rest.iter() {
                    let used = self.named_package(form, None)?;
                    self.definitions.has_glam |= used == known::GLAM;
                    if used != name && !package.uses.contains(&used) {
                        package.uses.push(used);
                    }
                }
            }
            Clause::Export => {
                for form in rest.iter() {
                    package.exports.insert(self.word(form)?, ());
                }
            }
            Clause::Shadow => {
                for form in rest.iter() {
                    self.make_present(package, form, name)?;
                }
            }
            Clause::ImportFrom | Clause::ShadowingImportFrom => {
                let Some((from, forms)) = rest.split_first() else {
                    return Err(self.written().malformed(
                        clause,
                        "this option",
                        "(:import-from package name ...)",
                    ));
                };
                let (from, shadows) =
                    (self.named_package(from, None)?, kind == Clause::ShadowingImportFrom);
                self.definitions.has_glam |= from == known::GLAM;
                for form in forms.iter() {
                    let word = self.make_present(package, form, from)?;
                    imported.push(Imported { form, word, from, into: name, shadows });
                }
            }
            Clause::LocalNicknames => {
                for pair in rest.iter() {
                    self.local_nickname(package, pair)?;
                }
            }
            Clause::Documentation => match rest.exactly() {
                Some([text]) if self.forms.string(text).is_some() => {
                    package.documentation = Some(text)
                }
                _ => {
                    return Err(self.written().malformed(
                        clause,
                        "this option",
                        "(:documentation \"text\")",
                    ));
                }
            },
            Clause::Intern => {
                for form in rest.iter() {
                    let word = self.word(form)?;
                    let text = self.names.name(word).to_owned();
                    self.names.intern_in(name, &text);
                }
            }
            Clause::Nicknames | Clause::Size => {}
        }
        Ok(())
    }

    /// Makes the name at `form` mean the same in `package` as it does in the package `source`.
    fn make_present(
        &mut self,
        package: &mut Package,
        form: Form,
        source: Symbol,
    ) -> Result<Symbol, Fault> {
        let word = self.word(form)?;
        if package.present.insert(word, source).is_some_and(|earlier| earlier != source) {
            let message =
                format!("this package shadows or imports `{}` already", self.names.name(word));
            return Err(self.written().fault(form, message).help("remove one of the two"));
        }
        Ok(word)
    }

    fn local_nickname(&mut self, package: &mut Package, pair: Form) -> Result<(), Fault> {
        let Some([nickname_form, named]) = self.forms.list(pair).and_then(List::exactly) else {
            return Err(self.written().malformed(pair, "a local nickname", "(:nickname :package)"));
        };
        let (nickname, named) =
            (self.package_word(nickname_form)?, self.named_package(named, None)?);
        let holder = self.definitions.packages.find(self.names, self.names.name(nickname));
        self.definitions.has_glam |= named == known::GLAM;
        if matches!(holder, Some(known::CLSL | known::KEYWORD))
            || package.nicknames.insert(nickname, named).is_some_and(|earlier| earlier != named)
        {
            return Err(self.name_is_taken(nickname_form, nickname));
        }
        Ok(())
    }

    /// The word that a symbol, a keyword or a string stands for in a `defpackage`.
    fn word(&mut self, form: Form) -> Result<Symbol, Fault> {
        let name = match (self.forms.symbol(form), self.forms.string(form)) {
            (Some(symbol), _) => {
                self.names.name(symbol).rsplit(':').next().unwrap_or_default().to_owned()
            }
            (_, Some(text)) => text.chars().map(invert_case).collect(),
            _ => String::new(),
        };
        if name.is_empty() || name.contains(':') {
            let message = format!("`{}` is not a name", self.written().brief(form));
            return Err(self
                .written()
                .fault(form, message)
                .help("write one as `:noise` or `#:noise`"));
        }
        Ok(self.names.intern(&name))
    }

    /// Like [`Self::word`], for the name of a package. Its length is limited, since it is copied
    /// into the name of each of its symbols.
    fn package_word(&mut self, form: Form) -> Result<Symbol, Fault> {
        let word = self.word(form)?;
        if self.names.name(word).len() > limits::PACKAGE_NAME {
            return Err((self
                .written()
                .fault(form, "this package's name is longer than the limit of 128 bytes"))
            .kind(DiagnosticKind::Limit)
            .help("choose a shorter one"));
        }
        Ok(word)
    }

    /// The package that `form` names. The local nicknames of the package `user` count too.
    pub(super) fn named_package(
        &mut self,
        form: Form,
        user: Option<Symbol>,
    ) -> Result<Symbol, Fault> {
        let word = self.word(form)?;
        let name = self.names.name(word);
        let found =
            self.definitions.packages.find_from(self.names, user.unwrap_or(known::CLSL), name);
        found.ok_or_else(|| self.unknown_package(form, name))
    }

    #[cold]
    pub(super) fn unknown_package(&self, form: Form, name: &str) -> Fault {
        let mut known = vec!["clsl", "clsl-user", "glam"];
        for package in self.definitions.packages.names() {
            known.push(self.names.name(*package));
        }
        let help = words::suggest(name, &known).unwrap_or_else(|| {
            format!("add `(defpackage :{name} (:use :clsl))`, or `import` the file that defines the package")
        });
        self.written().fault(form, format!("no package is named `{name}`")).help(help)
    }

    /// Refuses a package in which one name would stand for two symbols.
    pub(super) fn check_conflicts(&mut self, imported: &[Imported]) {
        let packages = self.definitions.packages.clone();
        for &name in packages.names() {
            let Some(package @ Package { form: Some(form), .. }) = packages.get(name) else {
                continue;
            };
            let mut inherited = FastMap::default();
            for &used in &package.uses {
                let mut words: Vec<Symbol> = Vec::new();
                words.extend(packages.get(used).into_iter().flat_map(|used| used.exports.keys()));
                sort_by_rank(&mut words, |word| word.index());
                for word in words {
                    if package.present.contains_key(&word) {
                        continue;
                    }
                    let mut first = *inherited.get_or_insert(word, used);
                    if package.uses.contains(&known::GLAM)
                        && packages.exports(self.names, known::GLAM, word)
                    {
                        first = known::GLAM;
                    }
                    self.check_agreement(*form, word, name, [first, used]);
                }
            }
        }
        for &Imported { form, word, from, into, shadows } in imported {
            self.check_agreement(form, word, into, [from, from]);
            for &used in packages.get(into).map_or(&[][..], |package| &package.uses) {
                if !shadows && packages.exports(self.names, used, word) {
                    self.check_agreement(form, word, into, [from, used]);
                }
            }
        }
    }

    /// Reports an error at `form` unless `word` is the same symbol in both `sources`, from which `package` gets it.
    fn check_agreement(&mut self, form: Form, word: Symbol, package: Symbol, sources: [Symbol; 2]) {
        let homes = sources.map(|source| self.definitions.packages.home(self.names, source, word));
        if (homes[0].is_some() && homes[0] == homes[1]) || self.faults.is_full() {
            return;
        }
        let [name, package, one, other] =
            [word, package, sources[0], sources[1]].map(|symbol| self.names.name(symbol));
        let fault = if homes.contains(&None) {
            let message = format!(
                "packages take `{name}` from one another in a circle, so none of them owns it"
            );
            self.written()
                .fault(form, message)
                .help(format!("add `(:shadow #:{name})` to the one that defines it"))
        } else {
            let message = format!(
                "`{name}` would be both `{one}:{name}` and `{other}:{name}` in the package `{package}`"
            );
            self.written().fault(form, message).help(format!(
                "choose one with `(:shadowing-import-from :{one} #:{name})`, or take `{other}` out of `:use` and write `{other}:{name}`"
            ))
        };
        self.faults.push(fault);
    }
}
