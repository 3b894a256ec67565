//! A cache of the atoms of short words, which make up most of a source, so that each is parsed only once.

use clsl_base::mix;

use super::Datum;

const SLOTS: usize = 256;

/// A word of up to 16 bytes, padded with zeros. No word holds a zero byte, or is empty.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key(u64, u64);

impl Key {
    /// The key of the word that is the first `length` bytes of `text`.
    #[inline]
    pub fn of(text: &[u8], length: usize) -> Option<Self> {
        let bytes = u128::from_le_bytes(*text.first_chunk()?);
        let word =
            bytes & u128::MAX.checked_shr(16u32.checked_sub(length.try_into().ok()?)? * 8)?;
        Some(Self(word as u64, (word >> 64) as u64))
    }

    #[inline]
    fn slot(self) -> usize {
        (mix(self.1, self.0) >> (64 - SLOTS.ilog2())) as usize
    }
}

/// A direct-mapped cache: a new word evicts any other word in its slot.
pub(super) struct Recent([(Key, Datum); SLOTS]);

impl Default for Recent {
    fn default() -> Self {
        Self([(Key(0, 0), Datum::Character('\0')); SLOTS])
    }
}

impl Recent {
    /// The remembered word that `text` starts with, and its length. It takes the word to end at
    /// the first byte below `*`, as a space and both parentheses are, and looks at 16 bytes at once.
    #[inline(always)]
    pub fn at_start_of(&self, text: &[u8]) -> Option<(Datum, usize)> {
        const ONES: u128 = u128::MAX / 0xFF;
        let bytes = u128::from_le_bytes(*text.first_chunk()?);
        // A byte below `*` borrows, which sets its high bit.
        let low = bytes.wrapping_sub(ONES * b'*' as u128) & !bytes & (ONES * 0x80);
        let length = low.trailing_zeros() as usize / 8;
        if length == 0 || length == 16 {
            return None;
        }
        let word = bytes & ((low ^ (low - 1)) >> 8);
        Some((self.get(Key(word as u64, (word >> 64) as u64))?, length))
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Datum> {
        let (known, datum) = self.0[key.slot()];
        (known == key).then_some(datum)
    }

    #[inline]
    pub fn put(&mut self, key: Key, datum: Datum) {
        self.0[key.slot()] = (key, datum);
    }
}
