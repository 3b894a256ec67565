//! Checks an instruction's operands and ids, and notes what it requires.

use std::collections::HashMap;

use super::requirements::{self, Requirement};
use crate::grammar::{Category, Enumerant, ExtendedSet, Instruction, OperandKind, OperandSpec};
use crate::operand::string_bytes;
use crate::spirv::Op;
use crate::walk::{Import, Visitor, walk};
use crate::{Error, Id, Operand, Version};

#[derive(Clone, Copy, Debug, Default)]
struct IdState {
    is_defined: bool,
    is_used: bool,
    /// For a scalar type or a value of one, the number of words in its literals. Otherwise 0.
    literal_length: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Checker {
    pub version: Version,
    /// Whether the checker reads every operand and tracks every id.
    pub is_thorough: bool,
    /// One more than the highest id.
    pub bound: Id,
    pub requirements: Vec<Requirement>,
    imports: Vec<(Id, Import)>,
    /// The state of each id. This is a map because a module that was read may have any bound.
    ids: HashMap<Id, IdState>,
    /// The ids that the current instruction uses. They are recorded only if the instruction passes.
    uses: Vec<Id>,
    /// A cache of the patterns that a trusting builder has already checked, indexed by hash.
    walked: [Pattern; Pattern::SLOTS],
}

/// Everything that determines an instruction's requirements, if only one of its operands can have any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Pattern {
    opcode: u32,
    length: u32,
    operand: u32,
    /// The imported set, for an extended instruction.
    import: Id,
}

impl Pattern {
    const SLOTS: usize = 64;

    #[inline]
    fn of(instruction: &Instruction, head: &[u32], tail: &[u32]) -> Option<Self> {
        let word = |at: usize| head.get(at).or_else(|| tail.get(at - head.len())).copied();
        let position = usize::from(instruction.first_notable).checked_sub(1)?;
        let import = if instruction.is(Op::ExtInst) { word(position - 1)? } else { 0 };
        let (opcode, length) = (instruction.opcode(), u32::try_from(head.len() + tail.len()).ok()?);
        Some(Self { opcode, length, operand: word(position)?, import })
    }

    #[inline]
    fn slot(self) -> usize {
        let key = self.opcode << 20 ^ self.length << 14 ^ self.operand;
        (key.wrapping_mul(0x9e37_79b1) >> (32 - Self::SLOTS.ilog2())) as usize
    }
}

impl Checker {
    pub fn new(version: Version, is_thorough: bool) -> Self {
        Self {
            version,
            is_thorough,
            bound: 1,
            requirements: Vec::with_capacity(32),
            imports: Vec::new(),
            ids: HashMap::new(),
            uses: Vec::new(),
            walked: [Pattern::default(); Pattern::SLOTS],
        }
    }

    /// Whether the instruction is known to require nothing that is not noted already.
    #[inline]
    pub fn is_routine(&self, instruction: &Instruction, head: &[u32], tail: &[u32]) -> bool {
        head.len() + tail.len() < instruction.first_notable as usize
            || Pattern::of(instruction, head, tail)
                .is_some_and(|own| self.walked[own.slot()] == own)
    }

    /// Checks and records an instruction. On failure, nothing changes.
    pub fn check(
        &mut self,
        instruction: &'static Instruction,
        words: &[u32],
        typed: Option<&[Operand<'_>]>,
    ) -> Result<(), Error> {
        if !self.is_thorough && self.is_routine(instruction, words, &[]) {
            return Ok(());
        }
        let earlier = self.requirements.len();
        let outcome = self.inspect(instruction, words, typed).and_then(|findings| {
            let version = self.version;
            if let Some(&new) =
                self.requirements[earlier..].iter().find(|new| !new.is_possible_in(version))
            {
                return Err(Error::Unavailable(new, version));
            }
            if let (1, Some(pattern)) =
                (findings.notable_operands, Pattern::of(instruction, words, &[]))
            {
                self.walked[pattern.slot()] = pattern;
            }
            self.record(instruction, words, findings.result)
        });
        if outcome.is_err() {
            self.requirements.truncate(earlier);
        }
        outcome
    }

    fn inspect(
        &mut self,
        instruction: &'static Instruction,
        words: &[u32],
        typed: Option<&[Operand<'_>]>,
    ) -> Result<Findings, Error> {
        self.uses.clear();
        let mut inspection = Inspection { checker: self, typed, findings: Findings::default() };
        inspection.instruction(instruction);
        if !inspection.checker.is_thorough && inspection.short_cut(instruction, words).is_some() {
            inspection.findings.notable_operands = 1;
        } else if let Err(mismatch) = walk(instruction, words, &mut inspection) {
            let found = match (typed.and_then(|typed| typed.get(mismatch.index)), mismatch.word) {
                (Some(operand), _) => operand.to_string(),
                (None, Some(word)) => format!("the word {word}"),
                (None, None) => "missing".into(),
            };
            let (position, expected) = (mismatch.index + 1, mismatch.expected);
            return Err(Error::Operand { instruction, position, expected, found });
        }
        let findings = inspection.findings;
        requirements::of_type(instruction, words, |requirement| self.require(requirement));
        Ok(findings)
    }

    fn record(
        &mut self,
        instruction: &Instruction,
        words: &[u32],
        result: Option<Id>,
    ) -> Result<(), Error> {
        if self.is_thorough {
            if let Some(id) = result {
                if self.ids.get(&id).is_some_and(|state| state.is_defined) {
                    return Err(Error::DefinedTwice(id));
                }
                let literal_length = if instruction.is(Op::TypeInt) || instruction.is(Op::TypeFloat)
                {
                    u8::try_from(words[1].div_ceil(32)).unwrap_or(0)
                } else if instruction.operands()[0].kind == OperandKind::IdResultType {
                    self.ids.get(&words[0]).map_or(0, |state| state.literal_length)
                } else {
                    0
                };
                let state = self.ids.entry(id).or_default();
                *state = IdState { is_defined: true, literal_length, ..*state };
            }
            self.uses.iter().for_each(|&id| self.ids.entry(id).or_default().is_used = true);
        }
        if instruction.is(Op::ExtInstImport) {
            let name: String = string_bytes(&words[1..]).map(char::from).collect();
            let import =
                Import::new(&name, ExtendedSet::named(&name).map(ExtendedSet::instructions));
            self.imports.push((words[0], import));
        }
        Ok(())
    }

    fn require(&mut self, requirement: Requirement) {
        if !requirement.is_free_in(self.version) && !self.requirements.contains(&requirement) {
            self.requirements.push(requirement);
        }
    }

    pub fn first_undefined(&self) -> Option<Id> {
        self.ids
            .iter()
            .filter(|(_, state)| state.is_used && !state.is_defined)
            .map(|(&id, _)| id)
            .min()
    }
}

#[derive(Clone, Copy, Default)]
struct Findings {
    /// The id that the instruction defines.
    result: Option<Id>,
    /// How many operands are enumerants or name an instruction.
    notable_operands: u32,
}

struct Inspection<'a> {
    checker: &'a mut Checker,
    typed: Option<&'a [Operand<'a>]>,
    findings: Findings,
}

impl Inspection<'_> {
    /// Records an instruction's requirements without walking its operands, if only one operand is neither an id nor a
    /// plain number. Returns `None` for any other instruction.
    fn short_cut(&mut self, instruction: &Instruction, words: &[u32]) -> Option<()> {
        let position = usize::from(instruction.first_notable).checked_sub(1)?;
        let (before, [spec, after @ ..]) = instruction.operands().split_at_checked(position)?
        else {
            return None;
        };
        let word = *words.get(position)?;
        if instruction.is(Op::ExtInst) {
            let Import::Known(set) = self.import(words[position - 1])? else { return None };
            let extended = Instruction::numbered(set, word)?;
            return are_plain(extended.operands()).then(|| self.instruction(extended));
        }
        if !are_plain(before) || !are_plain(after) {
            return None;
        }
        match spec.kind.category() {
            Category::BitEnum if word == 0 => Some(()),
            Category::ValueEnum => {
                let enumerant = spec.kind.enumerant(word)?;
                are_plain(enumerant.parameters()).then(|| self.enumerant(spec.kind, enumerant))
            }
            _ => None,
        }
    }
}

fn are_plain(specs: &[OperandSpec]) -> bool {
    for spec in specs {
        if spec.kind.category() != Category::Id && spec.kind != OperandKind::LiteralInteger {
            return false;
        }
    }
    true
}

impl Visitor for Inspection<'_> {
    fn literal_length(&self, id: Id) -> Option<usize> {
        let length = self.checker.ids.get(&id)?.literal_length;
        (length > 0).then_some(length.into())
    }

    fn import(&self, id: Id) -> Option<Import> {
        self.checker.imports.iter().find(|import| import.0 == id).map(|import| import.1)
    }

    fn operand(&mut self, index: usize, kind: Option<OperandKind>, words: &[u32]) -> bool {
        let Some(kind) = kind else { return true };
        if !self.checker.is_thorough {
            let is_notable = matches!(kind.category(), Category::ValueEnum | Category::BitEnum)
                || matches!(
                    kind,
                    OperandKind::LiteralExtInstInteger | OperandKind::LiteralSpecConstantOpInteger
                );
            self.findings.notable_operands += u32::from(is_notable);
            return true;
        }
        if let Some(typed) = self.typed
            && !typed.get(index).is_some_and(|operand| operand.fits(kind, words.len()))
        {
            return false;
        }
        match (kind, kind.category()) {
            (OperandKind::IdResult, _) => self.findings.result = Some(words[0]),
            (_, Category::Id) => self.checker.uses.push(words[0]),
            _ => return true,
        }
        words[0] != 0 && words[0] < self.checker.bound
    }

    fn enumerant(&mut self, kind: OperandKind, enumerant: &'static Enumerant) {
        self.checker.require(Requirement::of_enumerant(kind, enumerant));
    }

    fn instruction(&mut self, instruction: &'static Instruction) {
        self.checker.require(Requirement::of_instruction(instruction));
    }
}
