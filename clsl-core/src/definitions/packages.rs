//! Packages: which symbol a name stands for, in the package where it is written.
//!
//! The answer depends only on what the `defpackage`s say, and never on what was read before. In a
//! package, a name is the first of these:
//!
//! 1. the symbol that the package shadows or imports;
//! 2. the symbol that a package which it uses exports;
//! 3. the built-in, unless the package has a definition of that name;
//! 4. the package's own symbol.
//!
//! A package is known by the symbol of its name. Its tables hold a name as a *word*: the symbol that
//! the name has in no package. The own symbols of `clsl-user`, and the built-ins, are just those words.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use clsl_base::{FastMap, Interner, Symbol, known, limits};

use crate::builtins::{self, glam};
use crate::lisp;
use crate::syntax::Form;

type Set<T> = FastMap<T, ()>;

/// What one `defpackage` says.
#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    pub form: Option<Form>,
    pub documentation: Option<Form>,
    pub uses: Vec<Symbol>,
    /// For each word that is imported, the package that it comes from. For each word that is
    /// shadowed, this package.
    pub present: FastMap<Symbol, Symbol>,
    pub exports: Set<Symbol>,
    /// The package that each local nickname stands for.
    pub nicknames: FastMap<Symbol, Symbol>,
}

/// Every package. Cloning it copies nothing until one is changed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packages {
    defined: Option<Arc<Defined>>,
    /// The package of text that is typed, such as a form to evaluate. `None` is `clsl-user`.
    pub current: Option<Symbol>,
}

#[derive(Clone, Debug, Default)]
struct Defined {
    /// The names of the packages, oldest first.
    order: Vec<Symbol>,
    by_name: FastMap<Symbol, Package>,
    /// The package that each global nickname stands for.
    nicknames: FastMap<Symbol, Symbol>,
    /// The pairs of a package and a built-in's word that the package has defined for itself.
    taken: Set<(Symbol, Symbol)>,
    standard_names: OnceLock<Set<&'static str>>,
    glam_names: OnceLock<Set<String>>,
}

/// The package in which each range of the sources was read. Any other position is in `clsl-user`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions(Vec<(Range<u32>, Symbol)>);

impl Regions {
    pub fn add(&mut self, positions: Range<u32>, package: Symbol) {
        let index = self.0.partition_point(|(other, _)| other.start <= positions.start);
        self.0.insert(index, (positions, package));
    }

    pub fn package_at(&self, position: u32) -> Symbol {
        let after = self.0.partition_point(|(region, _)| region.start <= position);
        match after.checked_sub(1).map(|index| &self.0[index]) {
            Some((region, package)) if region.contains(&position) => *package,
            _ => known::CLSL_USER,
        }
    }

    /// The package in which the text at `positions` ends.
    pub fn last_package(&self, positions: Range<u32>) -> Symbol {
        let before = &self.0[..self.0.partition_point(|(region, _)| region.start <= positions.end)];
        let last = before.last().filter(|(region, _)| region.start >= positions.start);
        last.map_or(known::CLSL_USER, |(_, package)| *package)
    }

    /// The packages of the parts that start among `positions`.
    pub fn packages_in(&self, positions: Range<u32>) -> Vec<Symbol> {
        let mut packages = Vec::new();
        for (region, package) in &self.0 {
            if (positions.start..=positions.end).contains(&region.start)
                && !packages.contains(package)
            {
                packages.push(*package);
            }
        }
        packages
    }
}

/// Whether a word means the same in every package, since the reader or the loader depends on it.
fn is_fixed(word: Symbol, name: &str) -> bool {
    name.starts_with([':', '&'])
        || matches!(
            word,
            known::NIL
                | known::T
                | known::QUOTE
                | known::FUNCTION
                | known::QUASIQUOTE
                | known::UNQUOTE
                | known::UNQUOTE_SPLICING
                | known::PROGN
                | known::EVAL_WHEN
                | known::IMPORT
                | known::DEFPACKAGE
                | known::IN_PACKAGE
        )
}

/// The package of the language that has this name or nickname.
fn predefined(name: &str) -> Option<Symbol> {
    Some(match name {
        "clsl" | "cl" | "common-lisp" => known::CLSL,
        "clsl-user" | "cl-user" | "common-lisp-user" => known::CLSL_USER,
        "glam" => known::GLAM,
        "keyword" => known::KEYWORD,
        _ => return None,
    })
}

impl Packages {
    /// Whether no source has a `defpackage`.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.defined.is_none()
    }

    /// The names of the packages that sources define, oldest first.
    pub fn names(&self) -> &[Symbol] {
        self.defined.as_ref().map_or(&[], |defined| &defined.order)
    }

    pub fn get(&self, package: Symbol) -> Option<&Package> {
        self.defined.as_ref()?.by_name.get(&package)
    }

    fn edit(&mut self) -> &mut Defined {
        Arc::make_mut(self.defined.get_or_insert_default())
    }

    /// Defines a package, or replaces its definition. Its symbols stay what they were.
    pub fn define(&mut self, name: Symbol, package: Package) {
        let defined = self.edit();
        if defined.by_name.insert(name, package).is_none() {
            defined.order.push(name);
        }
    }

    pub fn add_nickname(&mut self, nickname: Symbol, package: Symbol) {
        self.edit().nicknames.insert(nickname, package);
    }

    /// Notes that `package` has a definition of `word`, which therefore shadows any built-in.
    pub fn take(&mut self, names: &Interner, package: Symbol, word: Symbol) {
        if self.defined.as_ref().is_some_and(|defined| defined.is_built_in(names, word)) {
            self.edit().taken.insert((package, word), ());
        }
    }

    /// The package that is called `name` everywhere.
    pub fn find(&self, names: &Interner, name: &str) -> Option<Symbol> {
        predefined(name).or_else(|| {
            let (defined, name) = (self.defined.as_ref()?, names.find(name)?);
            let is_defined = defined.by_name.contains_key(&name);
            if is_defined { Some(name) } else { defined.nicknames.get(&name).copied() }
        })
    }

    /// The package that text in the package `user` calls `name`.
    pub fn find_from(&self, names: &Interner, user: Symbol, name: &str) -> Option<Symbol> {
        let local = || self.get(user)?.nicknames.get(&names.find(name)?).copied();
        local().or_else(|| self.find(names, name))
    }

    pub fn exports(&self, names: &Interner, package: Symbol, word: Symbol) -> bool {
        let Some(defined) = &self.defined else { return false };
        if package == known::GLAM {
            // glam's types `vec3` and `mat4` must not hide the built-in constructors.
            return defined.glam_names.get_or_init(glam::exports).contains_key(names.name(word))
                && !defined.is_built_in(names, word);
        }
        defined.by_name.get(&package).is_some_and(|package| package.exports.contains_key(&word))
    }

    /// The home package of the symbol that `word` stands for in `package`. For a built-in, that is `clsl`. It is
    /// `None` if packages import the word from one another in a cycle.
    pub fn home(&self, names: &Interner, mut package: Symbol, word: Symbol) -> Option<Symbol> {
        if is_fixed(word, names.name(word)) {
            return Some(known::CLSL);
        }
        for _ in 0..=limits::PACKAGES {
            let (Some(defined), Some(definition)) = (&self.defined, self.get(package)) else {
                return Some(package);
            };
            let used = || definition.uses.iter().find(|used| self.exports(names, **used, word));
            match definition.present.get(&word).or_else(used) {
                Some(&source) if source != package => package = source,
                Some(_) => return Some(package),
                None if defined.taken.contains_key(&(package, word)) => return Some(package),
                None if defined.is_built_in(names, word) => return Some(known::CLSL),
                None => return Some(package),
            }
        }
        None
    }

    /// The symbol that `word` stands for in `package`.
    pub fn intern(&self, names: &mut Interner, package: Symbol, word: Symbol) -> Symbol {
        match self.home(names, package, word).unwrap_or(package) {
            known::CLSL | known::CLSL_USER => word,
            known::KEYWORD => names.intern(&[":", names.name(word)].concat()),
            known::GLAM => names.intern(&[glam::PREFIX, names.name(word)].concat()),
            home => {
                let name = names.name(word).to_owned();
                names.intern_in(home, &name)
            }
        }
    }

    /// What [`Self::intern`] gives, if that symbol has been made.
    pub fn find_symbol(&self, names: &Interner, package: Symbol, name: &str) -> Option<Symbol> {
        let word = names.find(name)?;
        match self.home(names, package, word)? {
            known::CLSL | known::CLSL_USER => Some(word),
            known::GLAM => names.find(&[glam::PREFIX, name].concat()),
            home => names.find_in(home, name),
        }
    }

    /// What text in the package `user` must write before the name of `symbol`, such as `noise::`.
    pub fn prefix(&self, names: &Interner, user: Symbol, symbol: Symbol) -> String {
        let name = names.name(symbol);
        let (Some(defined), Some(word)) = (&self.defined, names.find(name)) else {
            return String::new();
        };
        if name.starts_with(glam::PREFIX) || self.find_symbol(names, user, name) == Some(symbol) {
            return String::new();
        }
        match names.package(symbol) {
            Some(home) if self.exports(names, home, word) => [names.name(home), ":"].concat(),
            Some(home) => [names.name(home), "::"].concat(),
            None if defined.is_built_in(names, word) => "clsl:".to_owned(),
            None => "clsl-user::".to_owned(),
        }
    }
}

impl Defined {
    /// Whether shader code or macro code gives `word` a meaning of its own.
    fn is_built_in(&self, names: &Interner, word: Symbol) -> bool {
        if known::contains(word) {
            return !matches!(word, known::MAIN | known::CLSL | known::CLSL_USER | known::GLAM);
        }
        let standard = self.standard_names.get_or_init(|| {
            let mut all = Set::default();
            for name in lisp::standard_names() {
                all.insert(name, ());
            }
            all
        });
        builtins::find(names.name(word)).is_some() || standard.contains_key(names.name(word))
    }
}
