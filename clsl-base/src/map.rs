//! The compiler's hash map and set.
//!
//! Each use of the standard map makes a user's first build compile a hash table of its own. This one is a vector
//! and an [`IdTable`], whose code is compiled once. Its order depends only on what was done to it, never on hashes.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Index;

use crate::IdTable;
use crate::hash::FastHasher;

/// A map with no more entries than this is searched in order, and has no table.
const FEW: usize = 8;

#[derive(Clone, Debug)]
pub struct FastMap<K, V> {
    entries: Vec<(K, V)>,
    /// The position of each entry, if there are more than a few.
    table: IdTable,
}

impl<K, V> Default for FastMap<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), table: IdTable::default() }
    }
}

fn hash<K: Hash + ?Sized>(key: &K) -> u64 {
    let mut hasher = FastHasher::default();
    key.hash(&mut hasher);
    hasher.finish()
}

impl<K, V> FastMap<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), table: IdTable::default() }
    }

    pub fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.table = IdTable::default();
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.iter_mut().map(|(_, value)| value)
    }
}

impl<K: Hash + Eq, V> FastMap<K, V> {
    #[inline]
    fn position<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let entries = self.entries.as_slice();
        if entries.len() > FEW {
            let found = self.table.find(hash(key), |at| entries[at as usize].0.borrow() == key)?;
            return Some(found as usize);
        }
        let mut at = 0;
        while at < entries.len() {
            if entries[at].0.borrow() == key {
                return Some(at);
            }
            at += 1;
        }
        None
    }

    /// Adds an entry whose key is new, and gives its position.
    fn push(&mut self, key: K, value: V) -> usize {
        let last = self.entries.len();
        self.entries.push((key, value));
        if last >= FEW {
            self.index_from(if last == FEW { 0 } else { last });
        }
        last
    }

    fn index_from(&mut self, first: usize) {
        for at in first..self.entries.len() {
            self.table.insert(hash(&self.entries[at].0), at as u32);
        }
    }

    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.position(key).is_some()
    }

    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.entries[self.position(key)?].1)
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let at = self.position(key)?;
        Some(&mut self.entries[at].1)
    }

    /// Gives the value that the key had before.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if let Some(at) = self.position(&key) {
            return Some(std::mem::replace(&mut self.entries[at].1, value));
        }
        self.push(key, value);
        None
    }

    /// The key's value, which `make` gives if the key is new.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let at = match self.position(&key) {
            Some(at) => at,
            None => self.push(key, make()),
        };
        &mut self.entries[at].1
    }

    /// The key's value, which is `value` if the key is new.
    pub fn get_or_insert(&mut self, key: K, value: V) -> &mut V {
        self.get_or_insert_with(key, || value)
    }

    /// The key's value, which is the default if the key is new.
    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }

    /// The last entry takes the place of the one that is removed.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (at, last) = (self.position(key)?, self.entries.len() - 1);
        if last == FEW {
            self.table = IdTable::default();
        } else if last > FEW {
            self.table.remove(hash(key), at as u32);
            if at != last {
                let moved = hash(&self.entries[last].0);
                self.table.remove(moved, last as u32);
                self.table.insert(moved, at as u32);
            }
        }
        Some(self.entries.swap_remove(at).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        for (key, mut value) in std::mem::take(self).entries {
            if keep(&key, &mut value) {
                self.push(key, value);
            }
        }
    }
}

impl<K: Hash + Eq + Borrow<Q>, Q: Hash + Eq + ?Sized, V> Index<&Q> for FastMap<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the map has the key")
    }
}

impl<K: Hash + Eq, V: PartialEq> PartialEq for FastMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for FastMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for FastMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

impl<K, V> IntoIterator for FastMap<K, V> {
    type Item = (K, V);
    type IntoIter = std::vec::IntoIter<(K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

#[derive(Clone, Debug)]
pub struct FastSet<K>(FastMap<K, ()>);

impl<K> Default for FastSet<K> {
    fn default() -> Self {
        Self(FastMap::default())
    }
}

impl<K: Hash + Eq> FastSet<K> {
    /// Says whether the key is new.
    pub fn insert(&mut self, key: K) -> bool {
        self.0.insert(key, ()).is_none()
    }

    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.0.contains_key(key)
    }

    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q)
    where
        K: Borrow<Q>,
    {
        self.0.remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &K> {
        self.0.keys()
    }
}

impl<K: Hash + Eq> Extend<K> for FastSet<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        for key in keys {
            self.insert(key);
        }
    }
}

impl<K: Hash + Eq> FromIterator<K> for FastSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::default();
        set.extend(keys);
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::FastMap;

    /// The ranges of keys keep a map below, around and far above the size at which it gets a table.
    #[test]
    fn it_does_what_the_standard_map_does() {
        for keys in [6, 18, 400] {
            let mut random = fastrand::Rng::with_seed(keys.into());
            let (mut ours, mut theirs) = (FastMap::default(), HashMap::new());
            for step in 0..20_000u32 {
                let key = random.u32(..keys);
                match random.u8(..100) {
                    0 => {
                        ours.retain(|own, _| own % 7 != key % 7);
                        theirs.retain(|own, _| own % 7 != key % 7);
                    }
                    1..40 => assert_eq!(ours.remove(&key), theirs.remove(&key)),
                    40..70 => assert_eq!(ours.insert(key, step), theirs.insert(key, step)),
                    70..85 => {
                        assert_eq!(ours.get_or_insert(key, step), theirs.entry(key).or_insert(step))
                    }
                    _ => assert_eq!(ours.get(&key), theirs.get(&key)),
                }
                assert_eq!(ours.len(), theirs.len());
            }
            assert_eq!(ours.into_iter().collect::<HashMap<_, _>>(), theirs);
        }
    }
}
