//! Splits each instruction into operands, following the types and imports that they depend on.

use std::collections::HashMap;
use std::ops::Range;

use super::error::{Problem, ReadError};
use super::{Entry, Header, Module, frame};
use crate::grammar::{self, Category, Enumerant, Instruction, OperandKind};
use crate::operand::string_bytes;
use crate::spirv::{FPEncoding, Op};
use crate::walk::{Import, Visitor, walk};
use crate::{Error, Id};

/// The type of a literal, with its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Unsigned(u32),
    Signed(u32),
    Float(u32, Option<FPEncoding>),
}

impl Number {
    /// How many words it takes.
    pub fn length(self) -> usize {
        let (Self::Unsigned(width) | Self::Signed(width) | Self::Float(width, _)) = self;
        width.div_ceil(32) as usize
    }
}

/// An operand, with what printing it needs.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Result(Id),
    Id(Id),
    Number(Number, u64),
    /// A string, as its range in the module's string bytes.
    String(Range<usize>),
    Enumerant(OperandKind, u32),
    /// The number of a nested instruction.
    Inner(u32),
}

/// What an id names, as far as literals depend on it.
#[derive(Clone, Copy)]
enum Defined {
    ScalarType(Number),
    Scalar(Number),
    Other,
}

#[derive(Default)]
struct Decoder {
    /// What each id so far defines.
    defined: HashMap<Id, Defined>,
    imports: HashMap<Id, (Import, Option<&'static [Instruction]>)>,
    values: Vec<Value>,
    strings: Vec<u8>,
    /// The type of the current instruction's first operand, which is that of its literals.
    number: Option<Number>,
    /// The offset of the next operand.
    offset: usize,
}

pub(super) fn module(words: Vec<u32>) -> Result<Module, ReadError> {
    let header = Header::from_words(&words)?;
    let mut decoder = Decoder::default();
    let entries = frame::instructions(&words).map(|range| decoder.entry(&words, range?));
    let entries = entries.collect::<Result<_, _>>()?;
    Ok(Module { header, words, entries, values: decoder.values, strings: decoder.strings })
}

impl Decoder {
    fn entry(&mut self, module: &[u32], words: Range<usize>) -> Result<Entry, ReadError> {
        let (opcode, operands) =
            (module[words.start] & 0xffff, &module[words.start + 1..words.end]);
        let (op, grammar) = Op::from_u32(opcode)
            .zip(Instruction::with_opcode(opcode))
            .ok_or_else(|| Problem::Refused(Error::UnknownOpcode(opcode)).at(words.start))?;
        let first_value = self.values.len();
        self.offset = words.start + 1;
        let first = operands.first().and_then(|id| self.defined.get(id)).copied();
        self.number = match (op, first) {
            (Op::Constant | Op::SpecConstant, Some(Defined::ScalarType(number)))
            | (Op::Switch, Some(Defined::Scalar(number))) => Some(number),
            _ => None,
        };
        walk(grammar, operands, self).map_err(|wrong| {
            Problem::Operand(grammar, wrong.index + 1, wrong.expected, wrong.word).at(self.offset)
        })?;

        let values = first_value..self.values.len();
        let (result, defined) = match (&self.values[values.clone()], first) {
            (&[Value::Result(id), ..], _) => {
                (Some(id), scalar_type(op, operands).map_or(Defined::Other, Defined::ScalarType))
            }
            (&[_, Value::Result(id), ..], Some(Defined::ScalarType(number))) => {
                (Some(id), Defined::Scalar(number))
            }
            (&[_, Value::Result(id), ..], _) => (Some(id), Defined::Other),
            _ => (None, Defined::Other),
        };
        if let Some(id) = result
            && self.defined.insert(id, defined).is_some()
        {
            return Err(Problem::Refused(Error::DefinedTwice(id)).at(words.start));
        }
        if let (Op::ExtInstImport, [id, name @ ..]) = (op, operands) {
            let name: String = string_bytes(name).map(char::from).collect();
            let set = grammar::imported(&name);
            self.imports.insert(*id, (Import::new(&name, set), set));
        }
        let inner = match self.values[values.clone()] {
            [_, _, Value::Inner(opcode), ..] => Instruction::with_opcode(opcode),
            [_, _, Value::Id(set), Value::Inner(number), ..] => {
                self.imports.get(&set).and_then(|set| Instruction::numbered(set.1?, number))
            }
            _ => None,
        };
        Ok(Entry { op, grammar, words, values, result, inner })
    }
}

fn scalar_type(op: Op, operands: &[u32]) -> Option<Number> {
    match (op, operands) {
        (Op::TypeInt, &[_, width, 0]) => Some(Number::Unsigned(width)),
        (Op::TypeInt, &[_, width, _]) => Some(Number::Signed(width)),
        (Op::TypeFloat, &[_, width]) => Some(Number::Float(width, None)),
        (Op::TypeFloat, &[_, width, how]) => Some(Number::Float(width, FPEncoding::from_u32(how))),
        _ => None,
    }
}

impl Visitor for Decoder {
    fn literal_length(&self, _: Id) -> Option<usize> {
        self.number.map(Number::length).filter(|length| (1..=2).contains(length))
    }

    fn import(&self, id: Id) -> Option<Import> {
        self.imports.get(&id).map(|import| import.0)
    }

    fn operand(&mut self, _: usize, kind: Option<OperandKind>, words: &[u32]) -> bool {
        use OperandKind as Kind;
        let (kind, word) = (kind.unwrap_or(Kind::LiteralInteger), words[0]);
        self.values.push(match (kind, kind.category(), self.number) {
            (_, Category::Id, _) if word == 0 => return false,
            (Kind::IdResult, ..) => Value::Result(word),
            (_, Category::Id, _) => Value::Id(word),
            (_, Category::ValueEnum | Category::BitEnum, _) => Value::Enumerant(kind, word),
            (Kind::LiteralString, ..) => {
                let start = self.strings.len();
                self.strings.extend(string_bytes(words));
                Value::String(start..self.strings.len())
            }
            (Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger, ..) => {
                Value::Inner(word)
            }
            (Kind::LiteralContextDependentNumber, _, Some(number)) => {
                let high = words.get(1).map_or(0, |&high| u64::from(high) << 32);
                Value::Number(number, high | u64::from(word))
            }
            (Kind::LiteralFloat, ..) => Value::Number(Number::Float(32, None), word.into()),
            _ => Value::Number(Number::Unsigned(32), word.into()),
        });
        self.offset += words.len();
        true
    }

    fn enumerant(&mut self, _: OperandKind, _: &'static Enumerant) {}

    fn instruction(&mut self, _: &'static Instruction) {}
}
