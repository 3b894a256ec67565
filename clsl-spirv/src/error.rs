//! Why an instruction or a module is refused.

use std::fmt;

use crate::grammar::{Instruction, OperandSpec};
use crate::{Id, Requirement, Version};

/// Why an instruction or a module is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The grammar has no instruction with this opcode.
    UnknownOpcode(u32),
    /// An operand is missing, or is not what the grammar asks for.
    #[non_exhaustive]
    Operand {
        /// The instruction at fault.
        instruction: &'static Instruction,
        /// The operand's position, from 1.
        position: usize,
        /// The operand that the grammar expects, or `None` if it expects no more.
        expected: Option<OperandSpec>,
        /// A description of the operand that was found.
        found: String,
    },
    /// The instruction is longer than the 65,535 words that SPIR-V can encode.
    TooLong(&'static Instruction),
    /// The layout does not allow the instruction here; the text says where it belongs.
    Misplaced(&'static Instruction, &'static str),
    /// The module's version lacks something, and no extension provides it.
    Unavailable(Requirement, Version),
    /// Something needs a capability, and none that would do is allowed.
    NotAllowed(Requirement),
    /// A type that may be declared only once already has this id.
    DuplicateType(&'static Instruction, Id),
    /// Two instructions define this id.
    DefinedTwice(Id),
    /// An instruction uses this id, and none defines it.
    Undefined(Id),
    /// The last function has no `OpFunctionEnd`.
    UnfinishedFunction,
    /// The module has no `OpMemoryModel`.
    NoMemoryModel,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownOpcode(opcode) => write!(f, "SPIR-V has no opcode {opcode}"),
            Self::Operand { instruction, position, expected: None, .. } => {
                write!(f, "{instruction} has no operand {position}")
            }
            Self::Operand { instruction, position, expected: Some(expected), found } => {
                write!(f, "operand {position} of {instruction}")?;
                if !expected.name.is_empty() {
                    write!(f, ", {},", expected.name)?;
                }
                write!(f, " should be {}, but is {found}", expected.kind)
            }
            Self::TooLong(instruction) => write!(f, "{instruction} is longer than 65,535 words"),
            Self::Misplaced(instruction, place) => write!(f, "{instruction} belongs {place}"),
            Self::Unavailable(requirement, version) => {
                write!(f, "SPIR-V {version} lacks {requirement}")?;
                match (
                    requirement.availability().version(),
                    requirement.availability().last_version(),
                ) {
                    (_, Some(last)) if last < *version => write!(f, ", which went after {last}"),
                    (Some(first), _) => write!(f, ", which came in {first}"),
                    (None, _) => Ok(()),
                }
            }
            Self::NotAllowed(requirement) => {
                let names = requirement.availability().capabilities().map(|one| one.name());
                let names = names.collect::<Vec<_>>().join(" or ");
                write!(f, "{requirement} needs the capability {names}, which is not allowed")
            }
            Self::DuplicateType(instruction, id) => {
                write!(f, "this {instruction} is already declared: use %{id}")
            }
            Self::DefinedTwice(id) => write!(f, "%{id} is defined twice"),
            Self::Undefined(id) => write!(f, "%{id} is used, and no instruction defines it"),
            Self::UnfinishedFunction => f.write_str("the last function needs an OpFunctionEnd"),
            Self::NoMemoryModel => f.write_str("a module needs an OpMemoryModel"),
        }
    }
}

impl std::error::Error for Error {}
