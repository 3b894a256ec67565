//! Symbols, interned once.

use super::{FastMap, IdTable, hash_name, known, mix};

/// A name. A keyword's name starts with its colon.
///
/// Names are stored in the opposite case from Lisp's, which folds names to upper case: `FOO`, `foo` and `|FOO|` are all
/// stored as "foo". The built-ins, the keywords and the symbols of `clsl-user` are looked up by name alone. Any other
/// symbol is looked up by its name and its package (its namespace).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of symbols. Those of [`known`] are in every interner, with the same numbers.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: IdTable,
    /// The symbols that have a package. In `text`, the package's name and a colon precede each.
    packaged: IdTable,
    /// The name of the package of each symbol in `packaged`.
    packages: FastMap<Symbol, Symbol>,
}

impl Interner {
    /// Makes room for the names that a source of `bytes` usually has.
    pub fn reserve_for(&mut self, bytes: usize) {
        if self.ranges.is_empty() {
            let names = (bytes / 32).clamp(32, 4096);
            self.text.reserve(names * 12);
            self.ranges.reserve(names);
            self.table = IdTable::with_capacity(names);
        }
    }

    /// Reserves space for the names of one stage, which are never looked up.
    pub fn reserve_unique(&mut self) {
        self.text.reserve(512);
        self.ranges.reserve(64);
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = hash_name(name);
        self.find_hashed(name, hash).unwrap_or_else(|| {
            let symbol = self.unique(name);
            self.table.insert(hash, symbol.0);
            symbol
        })
    }

    /// The symbol `name` of the package that is called `package`.
    pub fn intern_in(&mut self, package: Symbol, name: &str) -> Symbol {
        if let Some(symbol) = self.find_in(package, name) {
            return symbol;
        }
        let prefix = [self.name(package), ":"].concat();
        self.text.push_str(&prefix);
        let symbol = self.unique(name);
        self.packaged.insert(mix(hash_name(name), package.0.into()), symbol.0);
        self.packages.insert(symbol, package);
        symbol
    }

    /// The symbol that [`Self::intern_in`] returned for these arguments, if it has been called with them.
    pub fn find_in(&self, package: Symbol, name: &str) -> Option<Symbol> {
        let is_it = |id| self.package(Symbol(id)) == Some(package) && self.name(Symbol(id)) == name;
        self.packaged.find(mix(hash_name(name), package.0.into()), is_it).map(Symbol)
    }

    /// The name of the symbol's package, if [`Self::intern_in`] created the symbol.
    pub fn package(&self, symbol: Symbol) -> Option<Symbol> {
        self.packages.get(&symbol).copied()
    }

    /// A symbol's name, prefixed with its package's name if it has a package, as in `noise:hash`.
    pub fn full_name(&self, symbol: Symbol) -> &str {
        let Some(package) = self.package(symbol) else { return self.name(symbol) };
        let (start, end) = self.ranges[symbol.index() - known::NAMES.len()];
        &self.text[start as usize - self.name(package).len() - 1..end as usize]
    }

    /// Whether source text can name the symbol. It cannot name a unique symbol that a macro made with `gensym`.
    pub fn is_interned(&self, symbol: Symbol) -> bool {
        self.package(symbol).is_some() || self.find(self.name(symbol)) == Some(symbol)
    }

    /// The number of symbols, which is also the index of the next new symbol.
    pub fn count(&self) -> usize {
        known::NAMES.len() + self.ranges.len()
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_hashed(name, hash_name(name))
    }

    #[inline(always)]
    fn find_hashed(&self, name: &str, hash: u64) -> Option<Symbol> {
        let interned = self.table.find(hash, |id| self.bytes(Symbol(id)) == name.as_bytes());
        interned
            .or_else(|| {
                known::TABLE.find(hash, |id| known::NAMES[usize::from(id)] == name).map(u32::from)
            })
            .map(Symbol)
    }

    /// Creates a symbol that equals no other, and that [`Self::find`] does not find. Macros get these from `gensym`.
    #[inline]
    pub fn unique(&mut self, name: &str) -> Symbol {
        let start = self.text.len() as u32;
        self.text.push_str(name);
        self.ranges.push((start, self.text.len() as u32));
        Symbol((known::NAMES.len() + self.ranges.len() - 1) as u32)
    }

    /// A symbol's name, without its package.
    #[inline]
    pub fn name(&self, symbol: Symbol) -> &str {
        match symbol.index().checked_sub(known::NAMES.len()) {
            None => known::NAMES[symbol.index()],
            Some(index) => {
                let (start, end) = self.ranges[index];
                &self.text[start as usize..end as usize]
            }
        }
    }

    /// The name of a symbol that is not among the known ones.
    #[inline]
    fn bytes(&self, symbol: Symbol) -> &[u8] {
        let (start, end) = self.ranges[symbol.index() - known::NAMES.len()];
        &self.text.as_bytes()[start as usize..end as usize]
    }

    pub fn is_keyword(&self, symbol: Symbol) -> bool {
        self.name(symbol).starts_with(':')
    }

    /// The name of a keyword without its colon.
    #[inline]
    pub fn keyword(&self, symbol: Symbol) -> Option<&str> {
        self.name(symbol).strip_prefix(':')
    }
}

/// A map from symbols to values, stored in a flat vector.
#[derive(Clone, Debug)]
pub struct SymbolMap<T>(Vec<Option<T>>);

impl<T> Default for SymbolMap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> SymbolMap<T> {
    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<T> {
        self.0.get(symbol.index()).copied().flatten()
    }

    /// Sets or removes a symbol's value, and returns the previous value.
    pub fn replace(&mut self, symbol: Symbol, value: Option<T>) -> Option<T> {
        if self.0.len() <= symbol.index() {
            self.0.resize(symbol.index() + 64, None);
        }
        std::mem::replace(&mut self.0[symbol.index()], value)
    }
}
