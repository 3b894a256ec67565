//! Splits an instruction's words into the operands that its grammar gives it.

use crate::Id;
use crate::grammar::{Category, Enumerant, Instruction, OperandKind, OperandSpec, Quantity};
use crate::spirv::Op;

/// What an imported set is known to be.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Import {
    Known(&'static [Instruction]),
    /// A non-semantic set, whose instructions take only ids.
    NonSemantic,
    /// An unknown set, whose instructions may take any operands.
    Unknown,
}

impl Import {
    /// The set with this name, given its instructions if they are known.
    pub fn new(name: &str, instructions: Option<&'static [Instruction]>) -> Self {
        match instructions {
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            Some(instructions) => Self::Known(instructions),
            None => Self::Unknown,
        }
    }
}

/// Receives the operands, and knows the earlier instructions that their encoding depends on.
pub(crate) trait Visitor {
    /// How many words a literal takes, given its type or a value of its type.
    fn literal_length(&self, id: Id) -> Option<usize>;
    fn import(&self, id: Id) -> Option<Import>;
    /// Takes the operand at `index`, and returns whether it is valid. `kind` is `None` if unknown.
    fn operand(&mut self, index: usize, kind: Option<OperandKind>, words: &[u32]) -> bool;
    fn enumerant(&mut self, kind: OperandKind, enumerant: &'static Enumerant);
    /// Takes an instruction that an operand names.
    fn instruction(&mut self, instruction: &'static Instruction);
}

/// The first operand that the grammar or the visitor refuses.
pub(crate) struct Mismatch {
    pub index: usize,
    /// The operand that the grammar expects, or `None` if it expects no more.
    pub expected: Option<OperandSpec>,
    /// The word that was found, or `None` if the words ran out.
    pub word: Option<u32>,
}

pub(crate) fn walk(
    instruction: &Instruction,
    words: &[u32],
    visitor: &mut impl Visitor,
) -> Result<(), Mismatch> {
    let mut walk = Walk { words, offset: 0, index: 0, visitor };
    walk.operands(instruction.operands())?;
    if walk.is_done() { Ok(()) } else { Err(walk.mismatch(None)) }
}

struct Walk<'a, V> {
    words: &'a [u32],
    offset: usize,
    index: usize,
    visitor: &'a mut V,
}

impl<V: Visitor> Walk<'_, V> {
    fn is_done(&self) -> bool {
        self.offset == self.words.len()
    }

    fn mismatch(&self, expected: Option<OperandSpec>) -> Mismatch {
        Mismatch { index: self.index, expected, word: self.words.get(self.offset).copied() }
    }

    fn operands(&mut self, specs: &[OperandSpec]) -> Result<(), Mismatch> {
        for &spec in specs {
            match spec.quantity {
                Quantity::Optional if self.is_done() => {}
                Quantity::One | Quantity::Optional => self.operand(spec)?,
                Quantity::Any => {
                    while !self.is_done() {
                        self.operand(spec)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Walks the operands of a nested instruction, which are the last words of the outer one.
    fn nested(&mut self, instruction: &'static Instruction) -> Result<(), Mismatch> {
        self.visitor.instruction(instruction);
        let specs = instruction.operands();
        let is_result = |spec: &&OperandSpec| {
            matches!(spec.kind, OperandKind::IdResultType | OperandKind::IdResult)
        };
        self.operands(&specs[specs.iter().take_while(is_result).count()..])?;
        if self.is_done() { Ok(()) } else { Err(self.mismatch(None)) }
    }

    fn take(&mut self, spec: OperandSpec, length: Option<usize>) -> Result<(), Mismatch> {
        match length.and_then(|length| self.words.get(self.offset..self.offset + length)) {
            Some(words) if self.visitor.operand(self.index, Some(spec.kind), words) => {
                self.offset += words.len();
                self.index += 1;
                Ok(())
            }
            _ => Err(self.mismatch(Some(spec))),
        }
    }

    fn pair(&mut self, spec: OperandSpec, kinds: [OperandKind; 2]) -> Result<(), Mismatch> {
        kinds.into_iter().try_for_each(|kind| self.operand(OperandSpec { kind, ..spec }))
    }

    fn operand(&mut self, spec: OperandSpec) -> Result<(), Mismatch> {
        use OperandKind as Kind;
        match spec.kind {
            Kind::PairIdRefIdRef => return self.pair(spec, [Kind::IdRef; 2]),
            Kind::PairIdRefLiteralInteger => {
                return self.pair(spec, [Kind::IdRef, Kind::LiteralInteger]);
            }
            // Only OpSwitch has these, and its literals are as wide as its selector.
            Kind::PairLiteralIntegerIdRef => {
                return self.pair(spec, [Kind::LiteralContextDependentNumber, Kind::IdRef]);
            }
            _ => {}
        }
        let Some(&word) = self.words.get(self.offset) else {
            return Err(self.mismatch(Some(spec)));
        };
        match (spec.kind, spec.kind.category()) {
            (Kind::LiteralString, _) => {
                let last = self.words[self.offset..]
                    .iter()
                    .position(|word| word.to_le_bytes().contains(&0));
                self.take(spec, last.map(|last| last + 1))
            }
            (Kind::LiteralContextDependentNumber, _) => {
                self.take(spec, self.visitor.literal_length(self.words[0]))
            }
            (Kind::LiteralExtInstInteger, _) => self.extended(spec, word),
            (Kind::LiteralSpecConstantOpInteger, _) => {
                // Reject an `OpSpecConstantOp` inside another, which could nest as deep as the input is long.
                let inner =
                    Instruction::with_opcode(word).filter(|inner| !inner.is(Op::SpecConstantOp));
                self.take(spec, inner.map(|_| 1))?;
                inner.map_or(Ok(()), |inner| self.nested(inner))
            }
            (kind, Category::ValueEnum) => {
                self.take(spec, kind.enumerant(word).map(|_| 1))?;
                self.enumerant(kind, word)
            }
            (kind, Category::BitEnum) => {
                self.take(spec, bits(word).all(|bit| kind.enumerant(bit).is_some()).then_some(1))?;
                bits(word).try_for_each(|bit| self.enumerant(kind, bit))
            }
            _ => self.take(spec, Some(1)),
        }
    }

    fn enumerant(&mut self, kind: OperandKind, value: u32) -> Result<(), Mismatch> {
        let Some(enumerant) = kind.enumerant(value) else { return Ok(()) };
        self.visitor.enumerant(kind, enumerant);
        self.operands(enumerant.parameters())
    }

    fn extended(&mut self, spec: OperandSpec, number: u32) -> Result<(), Mismatch> {
        // The set's id comes just before the instruction's number.
        match self.visitor.import(self.words[self.offset - 1]) {
            Some(Import::Known(set)) => {
                let inner = Instruction::numbered(set, number);
                self.take(spec, inner.map(|_| 1))?;
                inner.map_or(Ok(()), |inner| self.nested(inner))
            }
            Some(Import::NonSemantic) => self.take(spec, Some(1)),
            Some(Import::Unknown) => {
                self.take(spec, Some(1))?;
                while !self.is_done() {
                    self.visitor.operand(self.index, None, &self.words[self.offset..=self.offset]);
                    self.offset += 1;
                    self.index += 1;
                }
                Ok(())
            }
            None => Err(self.mismatch(Some(spec))),
        }
    }
}

/// The bits that are set in `word`, lowest first.
pub(crate) fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = word & word.wrapping_neg();
        word ^= bit;
        (bit != 0).then_some(bit)
    })
}
