//! Converts between the compiler's byte offsets and JavaScript's, which count UTF-16 units.

use std::ops::Range;

/// The byte offset of each UTF-16 unit of a text, and of the text's end. Both units of a surrogate pair have the offset
/// of their character.
pub struct Offsets(Vec<usize>);

impl Offsets {
    pub fn new(text: &str) -> Self {
        let units =
            text.char_indices().flat_map(|(at, one)| std::iter::repeat_n(at, one.len_utf16()));
        Self(units.chain([text.len()]).collect())
    }

    /// Converts a UTF-16 offset to a byte offset. An offset past the end is clamped to the end.
    pub fn bytes(&self, units: usize) -> usize {
        self.0[units.min(self.0.len() - 1)]
    }

    pub fn span(&self, bytes: &Range<usize>) -> [usize; 2] {
        let last = self.0.len() - 1;
        [bytes.start, bytes.end].map(|at| self.0.partition_point(|own| *own < at).min(last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_of_every_width_convert_both_ways() {
        let text = "aé€😀b";
        let offsets = Offsets::new(text);
        for at in text.char_indices().map(|(at, _)| at).chain([text.len()]) {
            let units = text[..at].encode_utf16().count();
            assert_eq!((offsets.span(&(0..at)), offsets.bytes(units)), ([0, units], at));
        }
        assert_eq!((offsets.bytes(4), offsets.bytes(99)), (6, text.len()));
    }
}
