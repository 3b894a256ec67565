//! A module's sections, and which instruction may come next in a function.

use std::ops::Range;

use crate::Error;
use crate::grammar::{Instruction, Placement};
use crate::spirv::{Op, StorageClass};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Section(usize);

impl Section {
    const GLOBALS: Self = Self::of(Placement::Global);
    /// The section for function definitions. Functions with no blocks go in the section before it.
    const CODE: Self = Self(Self::GLOBALS.0 + 2);
    /// The variables of the open function, which join the code when it ends.
    const VARIABLES: Self = Self(Self::GLOBALS.0 + 3);

    pub const fn of(placement: Placement) -> Self {
        Self(placement as usize)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Position {
    #[default]
    Outside,
    Parameters,
    InBlock,
    BetweenBlocks,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    sections: [Vec<u32>; Section::VARIABLES.0 + 1],
    position: Position,
    has_memory_model: bool,
    /// Where in the code the open function starts, and where its variables belong.
    function_start: usize,
    variables_start: usize,
    /// The last `OpLine` or `OpNoLine` outside a function, among the globals.
    last_line: Range<usize>,
    /// Whether an instruction stays where it was added, if it is allowed there. This is set when a
    /// whole module is emitted again.
    pub keeps_order: bool,
}

/// Splits words that this builder wrote into instructions.
pub(super) fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || {
        let instruction;
        (instruction, words) = words.split_at_checked((words.first()? >> 16) as usize)?;
        Some(instruction)
    })
}

fn is_line(instruction: &Instruction) -> bool {
    instruction.is(Op::Line) || instruction.is(Op::NoLine)
}

/// Whether a variable with these operands has the storage class `Function`.
fn is_local(head: &[u32], tail: &[u32]) -> bool {
    head.get(2).or_else(|| tail.get(2 - head.len())) == Some(&(StorageClass::Function as u32))
}

impl Layout {
    pub fn reserve(&mut self, words: usize) {
        self.words_mut(Section::CODE).reserve(words);
        self.words_mut(Section::VARIABLES).reserve(64);
        self.words_mut(Section::of(Placement::EntryPoint)).reserve(32);
        for placement in [Placement::Name, Placement::Annotation, Placement::Global] {
            self.words_mut(Section::of(placement)).reserve(128 + words / 4);
        }
    }

    pub fn words(&self, section: Section) -> &[u32] {
        &self.sections[section.0]
    }

    pub fn words_mut(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.sections[section.0]
    }

    /// [`Self::section_for`] and [`Self::advance`] in one, for the commonest instructions only.
    #[inline]
    pub fn take_routine(
        &mut self,
        placement: Placement,
        head: &[u32],
        tail: &[u32],
    ) -> Option<&mut Vec<u32>> {
        self.position = match (placement, self.position) {
            (Placement::Block | Placement::Anywhere, Position::InBlock)
            | (Placement::Label, Position::BetweenBlocks) => Position::InBlock,
            (Placement::Terminator, Position::InBlock) => Position::BetweenBlocks,
            (Placement::Name | Placement::Annotation | Placement::Global, _) => {
                return Some(&mut self.sections[Section::of(placement).0]);
            }
            (Placement::Parameter, Position::Parameters) => Position::Parameters,
            (Placement::Variable, Position::InBlock) if is_local(head, tail) => {
                return Some(&mut self.sections[Section::VARIABLES.0]);
            }
            (Placement::Variable, _) if !is_local(head, tail) => {
                return Some(&mut self.sections[Section::GLOBALS.0]);
            }
            _ => return None,
        };
        Some(&mut self.sections[Section::CODE.0])
    }

    /// The section for the instruction, or an error if the instruction is not allowed at this point.
    pub fn section_for(
        &self,
        instruction: &'static Instruction,
        head: &[u32],
        tail: &[u32],
    ) -> Result<Section, Error> {
        use Position::{BetweenBlocks, InBlock, Outside, Parameters};
        let place = match (instruction.placement, self.position) {
            (Placement::MemoryModel, _)
                if self.has_memory_model && instruction.is(Op::MemoryModel) =>
            {
                "in a module only once"
            }
            (placement, _) if placement <= Placement::Global => return Ok(Section::of(placement)),
            (Placement::Variable, _) if !is_local(head, tail) => return Ok(Section::GLOBALS),
            (Placement::Variable, Outside | Parameters) => {
                "after a function's first OpLabel, when its storage class is Function"
            }
            (Placement::Variable, InBlock) if self.keeps_order => return Ok(Section::CODE),
            (Placement::Variable, _) => return Ok(Section::VARIABLES),
            (Placement::Anywhere, _)
                if self.keeps_order && !self.words(Section::CODE).is_empty() =>
            {
                return Ok(Section::CODE);
            }
            (Placement::Anywhere, Outside) => return Ok(Section::GLOBALS),
            (Placement::Anywhere, _) if is_line(instruction) => {
                return Ok(Section::CODE);
            }
            (Placement::Function, Outside)
            | (Placement::Parameter, Parameters)
            | (Placement::Label | Placement::FunctionEnd, Parameters | BetweenBlocks)
            | (Placement::Anywhere | Placement::Block | Placement::Terminator, InBlock) => {
                return Ok(Section::CODE);
            }
            (Placement::Function, _) => "outside any function: emit OpFunctionEnd first",
            (Placement::Parameter, _) => "between an OpFunction and its first OpLabel",
            (Placement::Label | Placement::FunctionEnd, InBlock) => {
                "after the end of a block: emit a branch or a return first"
            }
            (Placement::Label | Placement::FunctionEnd, _) => {
                "in a function: emit OpFunction first"
            }
            (_, Outside) => "in a block of a function: emit OpFunction and OpLabel first",
            _ => "in a block: emit OpLabel first",
        };
        Err(Error::Misplaced(instruction, place))
    }

    /// Moves past an instruction that was just written, from `start` in its `section`.
    pub fn advance(&mut self, instruction: &Instruction, section: Section, start: usize) {
        let [.., globals, declarations, code, variables] = &mut self.sections;
        match instruction.placement {
            Placement::MemoryModel => self.has_memory_model |= instruction.is(Op::MemoryModel),
            Placement::Anywhere if section == Section::GLOBALS && is_line(instruction) => {
                self.last_line = start..globals.len();
            }
            Placement::Function => {
                // A line instruction just before a function belongs to that function.
                let line = std::mem::take(&mut self.last_line);
                if !line.is_empty() && line.end == globals.len() {
                    code.extend_from_slice(&globals[line.clone()]);
                    code[start..].rotate_right(line.len());
                    globals.truncate(line.start);
                }
                self.function_start = start;
                self.position = Position::Parameters;
            }
            Placement::Label => {
                if self.position == Position::Parameters {
                    self.variables_start = code.len();
                }
                self.position = Position::InBlock;
            }
            Placement::Terminator => self.position = Position::BetweenBlocks,
            Placement::FunctionEnd => {
                if self.position == Position::Parameters {
                    declarations.extend(code.drain(self.function_start..));
                } else if !variables.is_empty() {
                    let (start, end) = (self.variables_start, code.len());
                    code.extend_from_slice(variables);
                    code.copy_within(start..end, start + variables.len());
                    code[start..start + variables.len()].copy_from_slice(variables);
                }
                variables.clear();
                self.position = Position::Outside;
            }
            _ => {}
        }
    }

    pub fn move_function_first(&mut self) {
        let [.., code, _] = &mut self.sections;
        if self.position == Position::Outside && self.function_start < code.len() {
            code.rotate_left(std::mem::take(&mut self.function_start));
        }
    }

    pub fn finish(&self, header: [u32; 5]) -> Result<Vec<u32>, Error> {
        if self.position != Position::Outside {
            return Err(Error::UnfinishedFunction);
        }
        if !self.has_memory_model {
            return Err(Error::NoMemoryModel);
        }
        let mut words =
            Vec::with_capacity(header.len() + self.sections.iter().map(Vec::len).sum::<usize>());
        words.extend(header);
        self.sections.iter().for_each(|section| words.extend_from_slice(section));
        Ok(words)
    }
}
