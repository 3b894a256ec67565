//! Typed operands, and their encoding as words.

use std::fmt;

use crate::Id;
use crate::grammar::{Category, OperandKind};

/// An operand of [`Builder::emit`](crate::Builder::emit).
///
/// Strings, floats and the enumerants of [`spirv`](crate::spirv) convert with `into`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand<'a> {
    /// An id.
    Id(Id),
    /// The bits of a number of up to 32 bits.
    Literal(u32),
    /// The bits of a 64-bit number.
    Literal64(u64),
    /// A string.
    String(&'a str),
    /// A string that is not UTF-8, as source text in a module may be.
    Bytes(&'a [u8]),
    /// An enumerant or a set of them. Parameters are the operands that follow.
    Enumerant(OperandKind, u32),
}

impl Operand<'_> {
    /// The literal of the 16-bit float that equals `number` exactly, if there is one. Any NaN gives a quiet NaN.
    pub fn half(number: f32) -> Option<Self> {
        let size = number.abs();
        let (bits, is_exact) = if !number.is_finite() {
            (if number.is_nan() { 0x7e00 } else { 0x7c00 }, true)
        } else if size < 1.0 / 16384.0 {
            // A subnormal is a whole number of steps of 2^-24.
            let steps = size * 16_777_216.0;
            (steps as u32, steps.fract() == 0.0)
        } else {
            let bits = size.to_bits();
            ((bits >> 13) - ((127 - 15) << 10), size <= 65504.0 && bits & 0x1fff == 0)
        };
        is_exact.then_some(Self::Literal(number.to_bits() >> 31 << 15 | bits))
    }

    pub(crate) fn encode(self, words: &mut Vec<u32>) {
        match self {
            Self::Id(word) | Self::Literal(word) | Self::Enumerant(_, word) => words.push(word),
            Self::Literal64(bits) => words.extend([bits as u32, (bits >> 32) as u32]),
            Self::String(text) => encode_string(text.as_bytes(), words),
            Self::Bytes(bytes) => encode_string(bytes, words),
        }
    }

    /// Whether the operand is valid where the grammar expects `length` words of `kind`.
    pub(crate) fn fits(self, kind: OperandKind, length: usize) -> bool {
        let is_number = kind.category() == Category::Literal && kind != OperandKind::LiteralString;
        match self {
            Self::Id(_) => kind.category() == Category::Id,
            Self::Literal(_) => is_number && length == 1,
            Self::Literal64(_) => is_number && length == 2,
            Self::String(text) => kind == OperandKind::LiteralString && !text.contains('\0'),
            Self::Bytes(bytes) => kind == OperandKind::LiteralString && !bytes.contains(&0),
            Self::Enumerant(own, _) => own == kind,
        }
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Id(id) => write!(f, "%{id}"),
            Self::Literal(bits) => write!(f, "the number {bits}"),
            Self::Literal64(bits) => write!(f, "the 64-bit number {bits}"),
            Self::String(text) => write!(f, "the string {text:?}"),
            Self::Bytes(bytes) => write!(f, "the string \"{}\"", bytes.escape_ascii()),
            Self::Enumerant(kind, value) => match kind.enumerant(value) {
                Some(enumerant) => write!(f, "the {kind:?} {}", enumerant.name()),
                None => write!(f, "the {kind:?} {value}"),
            },
        }
    }
}

/// Appends the bytes of `text`, in little-endian order, and at least one NUL.
pub(crate) fn encode_string(text: &[u8], words: &mut Vec<u32>) {
    let (whole, rest) = text.as_chunks::<4>();
    words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}

/// The bytes of the string that starts `words`.
pub(crate) fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> + '_ {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

impl<'a> From<&'a str> for Operand<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text)
    }
}

impl From<f32> for Operand<'_> {
    fn from(number: f32) -> Self {
        Self::Literal(number.to_bits())
    }
}

impl From<f64> for Operand<'_> {
    fn from(number: f64) -> Self {
        Self::Literal64(number.to_bits())
    }
}
