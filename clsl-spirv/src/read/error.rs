//! Why a module cannot be read, and where.

use std::fmt;

use crate::Error;
use crate::grammar::{Category, Instruction, OperandKind, OperandSpec};

/// Why a module cannot be read or emitted again, and at which word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    offset: usize,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    PartialWord,
    ShortHeader,
    Magic(u32),
    Version(u32),
    Bound(u32),
    Schema(u32),
    Length { length: usize, left: usize },
    Capability(u32),
    Operand(&'static Instruction, usize, Option<OperandSpec>, Option<u32>),
    Refused(Error),
}

impl Problem {
    pub fn at(self, offset: usize) -> ReadError {
        ReadError { offset, problem: self }
    }
}

impl ReadError {
    /// The offset of the error, in words. If words are missing, it is the offset of the first missing word.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "word {}: ", self.offset)?;
        match self.problem {
            Problem::PartialWord => f.write_str("the module ends in the middle of a word"),
            Problem::ShortHeader => f.write_str("the module ends within its header of 5 words"),
            Problem::Magic(word) => {
                write!(f, "SPIR-V starts with 0x07230203, and this starts with {word:#010x}")
            }
            Problem::Version(word) => write!(f, "{word:#010x} is no version of SPIR-V"),
            Problem::Bound(bound) => write!(f, "the bound is {bound}, not from 1 to 2^31 - 1"),
            Problem::Schema(schema) => write!(f, "the schema is {schema}, not 0"),
            Problem::Length { length: 0, .. } => f.write_str("the instruction's length is 0"),
            Problem::Length { length, left } => {
                let verb = if left == 1 { "is" } else { "are" };
                write!(f, "the instruction has {length} words, and only {left} {verb} left")
            }
            Problem::Capability(value) => write!(f, "SPIR-V has no capability {value}"),
            Problem::Operand(instruction, position, None, _) => {
                write!(f, "{instruction} has no operand {position}")
            }
            Problem::Operand(instruction, position, Some(OperandSpec { kind, .. }), word) => {
                write!(f, "operand {position} of {instruction} should be ")?;
                match kind {
                    OperandKind::LiteralString => f.write_str("a string that ends in a NUL")?,
                    OperandKind::LiteralContextDependentNumber => {
                        f.write_str("a number of an earlier type, of 1 to 64 bits")?;
                    }
                    _ if kind.category() == Category::Id => f.write_str("an id")?,
                    _ => kind.fmt(f)?,
                }
                match word {
                    Some(word) => write!(f, ", but is the word {word}"),
                    None => f.write_str(", but is missing"),
                }
            }
            Problem::Refused(ref error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ReadError {}
