//! What can be read without the grammar: the byte order, the header, and where instructions end.

use std::borrow::Cow;
use std::ops::Range;

use super::error::{Problem, ReadError};
use crate::spirv::{Capability, MAGIC_NUMBER, Op};
use crate::{Id, Version};

/// The first five words of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The version of SPIR-V.
    pub version: Version,
    /// The number of the tool that wrote the module in the high half, and that tool's version in the low half.
    pub generator: u32,
    /// A number above every id.
    pub bound: Id,
    /// Reserved, and 0.
    pub schema: u32,
}

impl Header {
    const LENGTH: usize = 5;

    /// Reads the header alone, from words whose bytes may be swapped.
    ///
    /// # Errors
    /// If the words do not start with the header of a SPIR-V 1.x module.
    pub fn from_words(words: &[u32]) -> Result<Self, ReadError> {
        match *in_own_order(&words[..words.len().min(Self::LENGTH)]) {
            [first, ..] if first != MAGIC_NUMBER => Err(Problem::Magic(first).at(0)),
            [_, version, generator, bound, schema] => match version.to_be_bytes() {
                [0, 1, minor, 0] => {
                    Ok(Self { version: Version::new(1, minor), generator, bound, schema })
                }
                _ => Err(Problem::Version(version).at(1)),
            },
            _ => Err(Problem::ShortHeader.at(words.len())),
        }
    }
}

pub(super) fn in_own_order(words: &[u32]) -> Cow<'_, [u32]> {
    if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        words.iter().map(|word| word.swap_bytes()).collect()
    } else {
        words.into()
    }
}

/// The words of a `.spv` file of either byte order, converted to this machine's byte order.
///
/// # Errors
/// If the bytes do not start with a header, or are not whole words.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, ReadError> {
    let (whole, rest) = bytes.as_chunks();
    let is_big = bytes.starts_with(&MAGIC_NUMBER.to_be_bytes());
    let word = if is_big { u32::from_be_bytes } else { u32::from_le_bytes };
    let words: Vec<_> = whole.iter().copied().map(word).collect();
    Header::from_words(&words)?;
    if rest.is_empty() { Ok(words) } else { Err(Problem::PartialWord.at(words.len())) }
}

/// The range of each instruction, up to the first one whose length is invalid.
pub(super) fn instructions(words: &[u32]) -> impl Iterator<Item = Result<Range<usize>, ReadError>> {
    let mut next = Header::LENGTH;
    std::iter::from_fn(move || {
        let (start, length) = (next, (words.get(next)? >> 16) as usize);
        let left = words.len() - start;
        if length == 0 || length > left {
            next = words.len();
            return Some(Err(Problem::Length { length, left }.at(start)));
        }
        next += length;
        Some(Ok(start..next))
    })
}

/// The capabilities that a module declares. It decodes no other instruction.
///
/// # Errors
/// If the header or an instruction's length is wrong, or the grammar lacks a capability.
pub fn capabilities(words: &[u32]) -> Result<Vec<Capability>, ReadError> {
    Header::from_words(words)?;
    let words = in_own_order(words);
    let mut found = Vec::new();
    for range in instructions(&words) {
        let range = range?;
        if let [first, value] = words[range.clone()]
            && first & 0xffff == Op::Capability as u32
        {
            let unknown = || Problem::Capability(value).at(range.start + 1);
            found.push(Capability::from_u32(value).ok_or_else(unknown)?);
        }
    }
    Ok(found)
}
