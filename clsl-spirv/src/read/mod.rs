//! Reads a module, in either byte order, into instructions that can be emitted again.
//!
//! The reader checks what decoding needs: the header, each instruction's operands against the grammar,
//! and that no id is 0 or defined twice. It is not a validator. Any input gives a module or an error,
//! in memory proportional to the input's length.
//!
//! ```
//! use clsl_spirv::read::Module;
//! use clsl_spirv::spirv::{Capability, Op};
//!
//! let words = [0x0723_0203, 0x1_0600, 0, 1, 0, 0x2_0011, 1, 0x3_000e, 0, 1];
//! let module = Module::from_words(&words)?;
//! let first = module.instructions().next().unwrap();
//! assert_eq!(first.op(), Op::Capability);
//! assert!(first.operands().eq([Capability::Shader.into()]));
//!
//! let mut builder = module.to_builder()?;
//! assert_eq!(builder.clone().finish()?, words);
//! builder.emit(Op::Capability, &[Capability::Float64.into()])?;
//!
//! let error = Module::from_words(&words[..9]).unwrap_err();
//! assert_eq!(error.to_string(), "word 7: the instruction has 3 words, and only 2 are left");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod error;
mod frame;

use std::fmt;
use std::ops::Range;

#[cfg(feature = "disassemble")]
pub(crate) use self::decode::Number;
pub(crate) use self::decode::Value;
use self::error::Problem;
pub use self::error::ReadError;
pub use self::frame::{Header, capabilities, words_from_bytes};
#[cfg(feature = "disassemble")]
pub use crate::disassemble::Ids;
use crate::grammar::Instruction;
use crate::spirv::Op;
use crate::{Builder, Id, Operand};

/// A module that has been decoded.
#[derive(Clone, Debug)]
pub struct Module {
    header: Header,
    words: Vec<u32>,
    entries: Vec<Entry>,
    /// The operands of every instruction, and the bytes of every string.
    values: Vec<Value>,
    strings: Vec<u8>,
}

#[derive(Clone, Debug)]
struct Entry {
    op: Op,
    grammar: &'static Instruction,
    words: Range<usize>,
    values: Range<usize>,
    result: Option<Id>,
    inner: Option<&'static Instruction>,
}

impl Module {
    /// Decodes the contents of a `.spv` file.
    ///
    /// # Errors
    /// As [`from_words`](Self::from_words), or if the bytes are not whole words.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        decode::module(words_from_bytes(bytes)?)
    }

    /// Decodes a module's words, whose bytes may be swapped.
    ///
    /// # Errors
    /// At the first word that cannot be decoded.
    pub fn from_words(words: &[u32]) -> Result<Self, ReadError> {
        decode::module(frame::in_own_order(words).into_owned())
    }

    /// Its header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Its words, header first, in this machine's byte order.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Its instructions, in order.
    pub fn instructions(&self) -> impl ExactSizeIterator<Item = Decoded<'_>> + Clone {
        self.entries.iter().map(|entry| Decoded { module: self, entry })
    }

    /// Emits every instruction into a checking builder, to which more can then be added. For a valid module,
    /// [`Builder::finish`] then gives the same words.
    ///
    /// # Errors
    /// At the first instruction that the builder refuses, or if the header's schema is not 0 or
    /// its bound leaves no room for new ids.
    pub fn to_builder(&self) -> Result<Builder, ReadError> {
        let Header { bound, schema, .. } = self.header;
        if !(1..1 << 31).contains(&bound) {
            return Err(Problem::Bound(bound).at(3));
        }
        if schema != 0 {
            return Err(Problem::Schema(schema).at(4));
        }
        let mut operands = Vec::new();
        Builder::replaying(self.header, |builder| {
            self.instructions().try_for_each(|instruction| {
                operands.clear();
                operands.extend(instruction.operands());
                let outcome = builder.emit(instruction.op(), &operands);
                outcome.map_err(|error| Problem::Refused(error).at(instruction.offset()))
            })
        })
    }
}

/// An instruction of a [`Module`].
#[derive(Clone, Copy)]
pub struct Decoded<'a> {
    module: &'a Module,
    entry: &'a Entry,
}

impl<'a> Decoded<'a> {
    /// Its opcode.
    pub fn op(self) -> Op {
        self.entry.op
    }

    /// The instruction's entry in the grammar.
    pub fn grammar(self) -> &'static Instruction {
        self.entry.grammar
    }

    /// The instruction that `OpExtInst` or `OpSpecConstantOp` names, if its grammar is known.
    pub fn inner(self) -> Option<&'static Instruction> {
        self.entry.inner
    }

    /// The instruction's offset in the module, in words.
    pub fn offset(self) -> usize {
        self.entry.words.start
    }

    /// Its words, from the one that holds its length and opcode.
    pub fn words(self) -> &'a [u32] {
        &self.module.words[self.entry.words.clone()]
    }

    /// The id that it defines.
    pub fn result(self) -> Option<Id> {
        self.entry.result
    }

    /// Its operands as [`Builder::emit`] takes them, the result's type and id included.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Operand<'a>> + Clone {
        self.values().iter().map(move |value| match *value {
            Value::Id(id) | Value::Result(id) => Operand::Id(id),
            Value::Inner(number) => Operand::Literal(number),
            Value::Number(number, bits) if number.length() == 2 => Operand::Literal64(bits),
            Value::Number(_, bits) => Operand::Literal(bits as u32),
            Value::Enumerant(kind, value) => Operand::Enumerant(kind, value),
            Value::String(ref range) => {
                let bytes = self.string(range);
                str::from_utf8(bytes).map_or(Operand::Bytes(bytes), Operand::String)
            }
        })
    }

    pub(crate) fn values(self) -> &'a [Value] {
        &self.module.values[self.entry.values.clone()]
    }

    pub(crate) fn string(self, range: &Range<usize>) -> &'a [u8] {
        &self.module.strings[range.clone()]
    }
}

impl fmt::Debug for Decoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.grammar())?;
        f.debug_list().entries(self.operands()).finish()
    }
}
