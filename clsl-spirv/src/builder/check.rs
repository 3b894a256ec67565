//! Checks an instruction's operands and ids, and notes what it requires.

use spirv::Op;

use super::requirements::{self, Requirement};
use crate::grammar::{Category, Enumerant, ExtendedSet, Instruction, OperandKind};
use crate::operand::string_bytes;
use crate::walk::{Import, Visitor, walk};
use crate::{Error, Id, Operand, Version};

#[derive(Clone, Copy, Debug, Default)]
struct IdState {
    is_defined: bool,
    is_used: bool,
    /// The words in a literal, for a scalar type or a value of one, and otherwise 0.
    literal_length: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Checker {
    pub version: Version,
    /// Whether every operand is read and every id followed.
    pub is_thorough: bool,
    /// One more than the highest id.
    pub bound: Id,
    pub requirements: Vec<Requirement>,
    imports: Vec<(Id, Import)>,
    ids: Vec<IdState>,
    /// The ids that the instruction being checked uses, which count only once it passes.
    uses: Vec<Id>,
}

impl Checker {
    pub fn new(version: Version, is_thorough: bool) -> Self {
        Self {
            version,
            is_thorough,
            bound: 1,
            requirements: Vec::with_capacity(32),
            imports: Vec::new(),
            ids: Vec::new(),
            uses: Vec::new(),
        }
    }

    /// Takes in an instruction, or leaves everything as it was.
    pub fn check(
        &mut self,
        instruction: &'static Instruction,
        words: &[u32],
        typed: Option<&[Operand<'_>]>,
    ) -> Result<(), Error> {
        if !self.is_thorough && words.len() < usize::from(instruction.first_notable) {
            return Ok(());
        }
        let earlier = self.requirements.len();
        let outcome = self.inspect(instruction, words, typed).and_then(|result| {
            let version = self.version;
            match self.requirements[earlier..].iter().find(|new| !new.is_possible_in(version)) {
                Some(&requirement) => Err(Error::Unavailable(requirement, version)),
                None => self.record(instruction, words, result),
            }
        });
        if outcome.is_err() {
            self.requirements.truncate(earlier);
        }
        outcome
    }

    /// Walks the operands, and returns the id that the instruction defines.
    fn inspect(
        &mut self,
        instruction: &'static Instruction,
        words: &[u32],
        typed: Option<&[Operand<'_>]>,
    ) -> Result<Option<Id>, Error> {
        if self.is_thorough {
            self.ids.resize(self.bound as usize, IdState::default());
            self.uses.clear();
        }
        let mut inspection = Inspection { checker: self, typed, result: None };
        inspection.instruction(instruction);
        if let Err(mismatch) = walk(instruction, words, &mut inspection) {
            let found = match (typed.and_then(|typed| typed.get(mismatch.index)), mismatch.word) {
                (Some(operand), _) => operand.to_string(),
                (None, Some(word)) => format!("the word {word}"),
                (None, None) => "missing".into(),
            };
            let (position, expected) = (mismatch.index + 1, mismatch.expected);
            return Err(Error::Operand { instruction, position, expected, found });
        }
        let result = inspection.result;
        requirements::of_type(instruction, words, |requirement| self.require(requirement));
        Ok(result)
    }

    fn record(
        &mut self,
        instruction: &Instruction,
        words: &[u32],
        result: Option<Id>,
    ) -> Result<(), Error> {
        if self.is_thorough {
            if let Some(id) = result {
                if self.ids[id as usize].is_defined {
                    return Err(Error::DefinedTwice(id));
                }
                let literal_length = if instruction.is(Op::TypeInt) || instruction.is(Op::TypeFloat)
                {
                    u8::try_from(words[1].div_ceil(32)).unwrap_or(0)
                } else if instruction.operands()[0].kind == OperandKind::IdResultType {
                    self.ids[words[0] as usize].literal_length
                } else {
                    0
                };
                let state = &mut self.ids[id as usize];
                *state = IdState { is_defined: true, literal_length, ..*state };
            }
            self.uses.iter().for_each(|&id| self.ids[id as usize].is_used = true);
        }
        if instruction.is(Op::ExtInstImport) {
            let name: String = string_bytes(&words[1..]).map(char::from).collect();
            let import = match ExtendedSet::named(&name) {
                Some(set) => Import::Known(set),
                None if name.starts_with("NonSemantic.") => Import::NonSemantic,
                None => Import::Unknown,
            };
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
        self.ids.iter().position(|id| id.is_used && !id.is_defined).map(|id| id as Id)
    }
}

struct Inspection<'a> {
    checker: &'a mut Checker,
    typed: Option<&'a [Operand<'a>]>,
    result: Option<Id>,
}

impl Visitor for Inspection<'_> {
    fn literal_length(&self, id: Id) -> Option<usize> {
        let length = self.checker.ids.get(id as usize)?.literal_length;
        (length > 0).then_some(length.into())
    }

    fn import(&self, id: Id) -> Option<Import> {
        self.checker.imports.iter().find(|import| import.0 == id).map(|import| import.1)
    }

    fn operand(&mut self, index: usize, kind: Option<OperandKind>, words: &[u32]) -> bool {
        let (true, Some(kind)) = (self.checker.is_thorough, kind) else { return true };
        if let Some(typed) = self.typed
            && !typed.get(index).is_some_and(|operand| operand.fits(kind, words.len()))
        {
            return false;
        }
        match (kind, kind.category()) {
            (OperandKind::IdResult, _) => self.result = Some(words[0]),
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
