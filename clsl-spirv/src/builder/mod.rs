//! The module builder: takes instructions in any order, and lays them out.

mod check;
mod declarations;
mod layout;
mod requirements;

use self::check::Checker;
use self::declarations::Declarations;
use self::layout::{Layout, Section};
pub use self::requirements::Requirement;
use crate::grammar::{Instruction, Placement};
use crate::operand::encode_string;
use crate::spirv::{MAGIC_NUMBER, Op};
use crate::{Error, Id, Operand, Version};

/// A SPIR-V module being built.
///
/// Each instruction goes to its own section of the module, in whatever order the instructions are added. The
/// instructions in a function's blocks keep their order, and the function's variables move to the start of its first
/// block. Three instructions must come after another: `OpConstant` after its type, `OpSwitch` after its selector and
/// `OpExtInst` after its import. A capability or an extension that is added twice is declared once.
///
/// [`emit`](Self::emit) takes typed operands and returns its error. Every other method takes words and keeps its error
/// for [`finish`](Self::finish), so that a compiler needs to check for errors only once.
#[derive(Clone, Debug)]
pub struct Builder {
    layout: Layout,
    checker: Checker,
    declarations: Declarations,
    /// The first error from a method that does not return its errors.
    error: Option<Error>,
    scratch: Vec<u32>,
    generator: u32,
}

impl Default for Builder {
    /// [`Builder::new`] for the newest version that the grammar describes.
    fn default() -> Self {
        Self::new(crate::grammar::VERSION)
    }
}

impl Builder {
    /// An empty module that checks every operand and every id.
    pub fn new(version: Version) -> Self {
        Self::with_checker(Checker::new(version, true))
    }

    /// An empty module that skips most checks, for a writer that is known to be correct. It is several times faster.
    ///
    /// It still checks placement and versions, and records requirements. It does not track ids, and reads only the
    /// operands that may need a capability.
    pub fn trusting(version: Version) -> Self {
        Self::with_checker(Checker::new(version, false))
    }

    fn with_checker(checker: Checker) -> Self {
        Self {
            layout: Layout::default(),
            checker,
            declarations: Declarations::default(),
            error: None,
            scratch: Vec::new(),
            generator: 0,
        }
    }

    /// Sets the header's generator word: the tool's Khronos-registered number in the high half, and its version in the
    /// low half. The default is 0, which means an unregistered tool.
    pub fn set_generator(&mut self, generator: u32) {
        self.generator = generator;
    }

    /// A checking builder that holds the instructions that `fill` emits, keeping their ids and their order.
    #[cfg(feature = "read")]
    pub(crate) fn replaying<E>(
        header: crate::read::Header,
        fill: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut builder = Self::new(header.version);
        (builder.generator, builder.checker.bound) = (header.generator, header.bound);
        builder.layout.keeps_order = true;
        fill(&mut builder)?;
        builder.layout.keeps_order = false;
        Ok(builder)
    }

    /// Makes room for a module with about this many words of code.
    pub fn reserve(&mut self, words: usize) {
        self.layout.reserve(words);
        self.scratch.reserve(32);
    }

    /// Moves the function that has just ended to the front of the module's functions.
    pub fn move_function_first(&mut self) {
        self.layout.move_function_first();
    }

    /// Allocates a new id.
    #[inline]
    pub fn new_id(&mut self) -> Id {
        self.checker.bound += 1;
        self.checker.bound - 1
    }

    /// The id that [`new_id`](Self::new_id) gives next. Ids are consecutive, from 1.
    pub fn bound(&self) -> Id {
        self.checker.bound
    }

    /// Adds an instruction, given its operands in the grammar's order.
    ///
    /// # Errors
    /// If the grammar, the layout or the module's version refuses it. The module is unchanged.
    pub fn emit(&mut self, op: Op, operands: &[Operand<'_>]) -> Result<(), Error> {
        let mut words = std::mem::take(&mut self.scratch);
        words.clear();
        operands.iter().for_each(|operand| operand.encode(&mut words));
        let result = self.add(op as u32, &words, &[], Some(operands));
        self.scratch = words;
        result
    }

    /// Adds an instruction, given the words of its operands.
    #[inline]
    pub fn write(&mut self, op: Op, operands: &[u32]) {
        self.write_parts(op, operands, &[]);
    }

    /// Adds an instruction whose operands are the words of `head`, then those of `tail`.
    #[inline]
    pub fn write_parts(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        // For nearly every instruction, a trusting builder has no new requirement to record.
        if !self.checker.is_thorough
            && let Some(instruction) = Instruction::with_opcode(op as u32)
            && self.checker.is_routine(instruction, head, tail)
            && let Some(words) = self.layout.take_routine(instruction.placement, head, tail)
        {
            append(words, op as u32, head, tail);
        } else {
            self.write_any(op, head, tail);
        }
    }

    #[inline(never)]
    fn write_any(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        if let Err(error) = self.add(op as u32, head, tail, None) {
            self.error.get_or_insert(error);
        }
    }

    /// Adds an instruction with a string between its other operands.
    pub fn write_text(&mut self, op: Op, head: &[u32], text: &str, tail: &[u32]) {
        let mut words = std::mem::take(&mut self.scratch);
        words.clear();
        // SPIR-V's strings end at their first NUL.
        let end = text.bytes().position(|byte| byte == 0).unwrap_or(text.len());
        encode_string(&text.as_bytes()[..end], &mut words);
        words.extend_from_slice(tail);
        self.write_parts(op, head, &words);
        self.scratch = words;
    }

    /// Adds an instruction that gives a value of `result_type`, and returns the value's new id.
    #[inline]
    pub fn value(&mut self, op: Op, result_type: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.write_parts(op, &[result_type, id], operands);
        id
    }

    /// Adds an instruction. Every write goes through here, except the fast path in `write_parts`.
    fn add(
        &mut self,
        opcode: u32,
        head: &[u32],
        tail: &[u32],
        typed: Option<&[Operand<'_>]>,
    ) -> Result<(), Error> {
        let Some(instruction) = Instruction::with_opcode(opcode) else {
            return Err(Error::UnknownOpcode(opcode));
        };
        if 1 + head.len() + tail.len() > usize::from(u16::MAX) {
            return Err(Error::TooLong(instruction));
        }
        let keeps_order = self.layout.keeps_order;
        let section = self.layout.section_for(instruction, head, tail)?;
        let words = self.layout.words_mut(section);
        let start = words.len();
        append(words, opcode, head, tail);

        let is_unique = self.checker.is_thorough && declarations::is_unique_type(instruction);
        let outcome =
            match is_unique.then(|| self.declarations.find_earlier(words, start)).flatten() {
                Some(id) => Err(Error::DuplicateType(instruction, id)),
                None => self.checker.check(instruction, &words[start + 1..], typed),
            };
        let is_repeat = !keeps_order
            && matches!(instruction.placement, Placement::Capability | Placement::Extension)
            && layout::instructions(&words[..start]).any(|earlier| *earlier == words[start..]);
        if outcome.is_err() || is_repeat {
            words.truncate(start);
            return outcome;
        }
        if is_unique {
            self.declarations.remember_type(words, start);
        }
        self.layout.advance(instruction, section, start);
        Ok(())
    }

    /// The module's words, header first.
    ///
    /// # Errors
    /// The first error that a method kept, or else if the module is not whole: a function has no
    /// end, there is no memory model, or an id is used and never defined.
    pub fn finish(self) -> Result<Vec<u32>, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let Version { major, minor } = self.checker.version;
        let version = u32::from(major) << 16 | u32::from(minor) << 8;
        let words =
            self.layout.finish([MAGIC_NUMBER, version, self.generator, self.checker.bound, 0])?;
        self.checker.first_undefined().map_or(Ok(words), |id| Err(Error::Undefined(id)))
    }

    fn section(&self, placement: Placement) -> &[u32] {
        self.layout.words(Section::of(placement))
    }
}

#[inline(always)]
fn append(words: &mut Vec<u32>, opcode: u32, head: &[u32], tail: &[u32]) {
    let first = ((1 + head.len() + tail.len()) as u32) << 16 | opcode;
    // A call of `memcpy` costs more than copying a few words, so usual lengths are spelled out.
    match *head {
        [a] => words.extend_from_slice(&[first, a]),
        [a, b] => words.extend_from_slice(&[first, a, b]),
        _ => {
            words.push(first);
            words.extend_from_slice(head);
        }
    }
    match *tail {
        [] => {}
        [a] => words.push(a),
        [a, b] => words.extend_from_slice(&[a, b]),
        _ => words.extend_from_slice(tail),
    }
}
