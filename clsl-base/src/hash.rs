//! Cheap, unseeded hashing, and the two tables that interning is made of.

use std::hash::Hasher;

/// Folds one more word into a hash. The high bits of the result are the best mixed.
pub const fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[inline]
pub const fn hash_name(name: &str) -> u64 {
    let mut rest = name.as_bytes();
    let mut hash = rest.len() as u64;
    while let Some((chunk, tail)) = rest.split_first_chunk::<4>() {
        hash = mix(hash, u32::from_le_bytes(*chunk) as u64);
        rest = tail;
    }
    let last = match *rest {
        [a] => [a, 0, 0, 0],
        [a, b] => [a, b, 0, 0],
        [a, b, c] => [a, b, c, 0],
        _ => [0; 4],
    };
    mix(hash, u32::from_le_bytes(last) as u64)
}

#[derive(Default)]
pub struct FastHasher(u64);

impl Hasher for FastHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

/// A hash table of ids. The caller stores the values that the ids stand for, and supplies their hashes.
#[derive(Clone, Debug, Default)]
pub struct IdTable {
    /// The hash's high half, and the id plus one; zero marks a free slot.
    slots: Vec<(u32, u32)>,
    used: usize,
}

impl IdTable {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { slots: vec![(0, 0); (capacity * 2).next_power_of_two()], used: 0 }
    }

    #[inline]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        let hash = (hash >> 32) as u32;
        let mask = self.slots.len().checked_sub(1)?;
        let mut at = hash as usize & mask;
        loop {
            let (stored, id) = self.slots[at];
            if id == 0 {
                return None;
            }
            if stored == hash && matches(id - 1) {
                return Some(id - 1);
            }
            at = (at + 1) & mask;
        }
    }

    pub fn insert(&mut self, hash: u64, id: u32) {
        if self.used * 2 >= self.slots.len() {
            let grown = vec![(0, 0); (self.slots.len() * 4).max(64)];
            for slot in std::mem::replace(&mut self.slots, grown) {
                if slot.1 != 0 {
                    self.place(slot);
                }
            }
        }
        self.used += 1;
        self.place(((hash >> 32) as u32, id + 1));
    }

    /// Takes out `id`, which has this hash, and closes the gap that it leaves.
    pub fn remove(&mut self, hash: u64, id: u32) {
        let mask = self.slots.len() - 1;
        let mut at = (hash >> 32) as usize & mask;
        while self.slots[at].1 != id + 1 {
            at = (at + 1) & mask;
        }
        self.slots[at] = (0, 0);
        self.used -= 1;
        loop {
            at = (at + 1) & mask;
            let later = std::mem::take(&mut self.slots[at]);
            if later.1 == 0 {
                return;
            }
            self.place(later);
        }
    }

    fn place(&mut self, slot: (u32, u32)) {
        let mask = self.slots.len() - 1;
        let mut at = slot.0 as usize & mask;
        while self.slots[at].1 != 0 {
            at = (at + 1) & mask;
        }
        self.slots[at] = slot;
    }
}

/// A hash table of the ids of fixed names. It is filled at compile time, so that no table is built at start-up.
///
/// A slot is the top 16 bits of a name's hash, and its id plus one; zero marks a free slot.
pub struct NameTable<const SLOTS: usize>([(u16, u16); SLOTS]);

impl<const SLOTS: usize> NameTable<SLOTS> {
    pub const EMPTY: Self = Self([(0, 0); SLOTS]);

    pub const fn insert(&mut self, name: &str, id: u16) {
        let hash = hash_name(name);
        let mut at = (hash >> 32) as usize % SLOTS;
        while self.0[at].1 != 0 {
            at = (at + 1) % SLOTS;
        }
        self.0[at] = ((hash >> 48) as u16, id + 1);
    }

    /// Finds the id for which `matches` is true, among the names whose [`hash_name`] is `hash`.
    #[inline]
    pub fn find(&self, hash: u64, matches: impl Fn(u16) -> bool) -> Option<u16> {
        let mut at = (hash >> 32) as usize % SLOTS;
        loop {
            let id = self.0[at].1.checked_sub(1)?;
            if self.0[at].0 == (hash >> 48) as u16 && matches(id) {
                return Some(id);
            }
            at = (at + 1) % SLOTS;
        }
    }
}
