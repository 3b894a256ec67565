//! What Khronos's grammar says of each instruction and enumerant. The tables are static data.
//!
//! ```
//! use clsl_spirv::grammar::{ExtendedSet, Instruction, OperandKind, Version};
//!
//! let copy = Instruction::named("OpCopyLogical")?;
//! assert_eq!(copy.availability().version(), Some(Version::new(1, 4)));
//! assert_eq!(OperandKind::Decoration.enumerant_named("Block")?.value(), 2);
//! assert_eq!(ExtendedSet::Glsl.instruction_named("InverseSqrt")?.opcode(), 32);
//! assert_eq!(Instruction::named("fadd").unwrap_err().suggestion(), Some("OpFAdd"));
//! # Ok::<(), clsl_spirv::grammar::UnknownName>(())
//! ```

#[cfg(feature = "read")]
#[rustfmt::skip]
mod imports;
#[cfg(feature = "names")]
pub(crate) mod names;
mod rows;
#[rustfmt::skip]
mod tables;

use std::fmt;

#[cfg(feature = "names")]
use self::names::Among;
use crate::spirv::Op;
#[cfg(feature = "names")]
pub use names::UnknownName;
pub use tables::{OperandKind, REVISION, VERSION};

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u8,
    /// The number after the dot.
    pub minor: u8,
}

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The version, capabilities and extensions that a module needs in order to use an instruction or an enumerant.
#[derive(Debug, PartialEq, Eq)]
pub struct Availability {
    version: Option<Version>,
    last_version: Option<Version>,
    pub(crate) capabilities: &'static [u32],
    extensions: &'static [&'static str],
}

impl Availability {
    pub(crate) const NON_SEMANTIC: Self =
        rows::available(Some(Version::new(1, 6)), None, &[], &["SPV_KHR_non_semantic_info"]);

    /// Available in every version, given one of these capabilities.
    pub(crate) const fn with(capabilities: &'static [u32]) -> Self {
        rows::available(Some(Version::new(1, 0)), None, capabilities, &[])
    }

    /// The first version in which the item is core and needs no extension, if there is one.
    pub fn version(&self) -> Option<Version> {
        self.version
    }

    /// The last version that has the item, if it was removed.
    pub fn last_version(&self) -> Option<Version> {
        self.last_version
    }

    /// The capabilities of which a module needs at least one. For a capability, these are the ones that it implies.
    pub fn capabilities(&self) -> impl Iterator<Item = &'static Enumerant> + use<> {
        self.capabilities.iter().filter_map(|&value| OperandKind::Capability.enumerant(value))
    }

    /// The extensions of which a module older than [`version`](Self::version) needs one.
    pub fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    /// Whether a module of this version has it without an extension.
    pub fn is_core_in(&self, version: Version) -> bool {
        self.version.is_some_and(|first| first <= version)
            && self.last_version.is_none_or(|last| version <= last)
    }
}

/// How many times an operand appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// Once.
    One,
    /// Once or not at all.
    Optional,
    /// Any number of times.
    Any,
}

/// An operand that an instruction or an enumerant takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OperandSpec {
    /// The kind of operand.
    pub kind: OperandKind,
    /// How many times it appears.
    pub quantity: Quantity,
    /// The specification's name for it, which may be empty.
    pub name: &'static str,
}

/// How a kind of operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Category {
    /// An id.
    Id,
    /// A number or a string.
    Literal,
    /// One enumerant, followed by its parameters.
    ValueEnum,
    /// A set of enumerants, followed by the parameters of each from the lowest bit up.
    BitEnum,
    /// A pair of operands.
    Composite,
}

impl OperandKind {
    /// How it is encoded.
    pub fn category(self) -> Category {
        tables::KINDS[self as usize].0
    }

    /// Its enumerants, by increasing value.
    pub fn enumerants(self) -> &'static [Enumerant] {
        tables::KINDS[self as usize].1
    }

    /// The enumerant with this value, which for a set is a single bit.
    pub fn enumerant(self, value: u32) -> Option<&'static Enumerant> {
        let all = self.enumerants();
        match all.get(value as usize) {
            Some(enumerant) if enumerant.value == value => Some(enumerant),
            _ => all.get(all.binary_search_by_key(&value, |enumerant| enumerant.value).ok()?),
        }
    }

    /// The enumerant with this name or alias.
    #[cfg(feature = "names")]
    pub fn enumerant_named(self, name: &str) -> Result<&'static Enumerant, UnknownName> {
        names::find(self.enumerants(), |one| one.names, name, Among::Enumerants(self))
    }
}

impl fmt::Display for OperandKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.category()) {
            (_, Category::Id) => f.write_str("an id that the builder made"),
            (_, Category::ValueEnum) => write!(f, "an enumerant of {self:?}"),
            (_, Category::BitEnum) => write!(f, "a set of {self:?}"),
            (Self::LiteralString, _) => f.write_str("a string with no NUL"),
            (Self::LiteralContextDependentNumber, _) => {
                f.write_str("a number as wide as its type, which is emitted first")
            }
            (Self::LiteralExtInstInteger, _) => {
                f.write_str("an instruction of the set, which is imported first")
            }
            (Self::LiteralSpecConstantOpInteger, _) => f.write_str("an opcode"),
            _ => f.write_str("a 32-bit number"),
        }
    }
}

fn first_name(names: &str) -> &str {
    names.split_once(' ').map_or(names, |(name, _)| name)
}

/// A named value of an [`OperandKind`].
#[derive(Debug, PartialEq, Eq)]
pub struct Enumerant {
    /// The name, then the aliases, separated by spaces.
    names: &'static str,
    value: u32,
    parameters: u16,
    availability: u16,
}

impl Enumerant {
    /// Its name, such as `GLCompute`.
    pub fn name(&self) -> &'static str {
        first_name(self.names)
    }

    /// Its value, which for a set is a single bit, or 0.
    pub fn value(&self) -> u32 {
        self.value
    }

    /// The operands that follow the enumerant.
    pub fn parameters(&self) -> &'static [OperandSpec] {
        tables::OPERANDS[usize::from(self.parameters)]
    }

    /// What a module needs in order to use the enumerant.
    pub fn availability(&self) -> &'static Availability {
        &tables::AVAILABILITIES[usize::from(self.availability)]
    }
}

/// Where an instruction goes. The variants up to `Global` are a module's sections, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Placement {
    Capability,
    Extension,
    Import,
    MemoryModel,
    EntryPoint,
    ExecutionMode,
    Source,
    Name,
    Processed,
    Annotation,
    Global,
    /// Among the globals or at the start of a function, by its storage class.
    Variable,
    /// In the open function if there is one, and otherwise among the globals.
    Anywhere,
    Function,
    Parameter,
    Label,
    Block,
    Terminator,
    FunctionEnd,
}

/// An instruction of SPIR-V, or of an extended set.
#[derive(Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The name, then the aliases, separated by spaces.
    names: &'static str,
    opcode: u16,
    operands: u16,
    availability: u16,
    pub(crate) placement: Placement,
    /// If the instruction has fewer operand words than this, it needs no capability, extension or version.
    pub(crate) first_notable: u16,
}

impl Instruction {
    /// Every instruction of SPIR-V itself, by increasing opcode.
    pub fn all() -> &'static [Self] {
        tables::CORE
    }

    /// The instruction with this opcode.
    #[inline]
    pub fn with_opcode(opcode: u32) -> Option<&'static Self> {
        let position = match tables::POSITIONS.get(opcode as usize) {
            Some(&position) => usize::from(position),
            None => tables::CORE.partition_point(|instruction| instruction.opcode() < opcode),
        };
        match tables::CORE.get(position) {
            Some(instruction) if instruction.opcode() == opcode => Some(instruction),
            _ => None,
        }
    }

    /// The instruction with this name or alias, such as `OpFAdd`.
    #[cfg(feature = "names")]
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        names::find(tables::CORE, |one| one.names, name, Among::Instructions)
    }

    /// The instruction of an extended set that has this number.
    pub(crate) fn numbered(set: &'static [Self], number: u32) -> Option<&'static Self> {
        set.get(set.binary_search_by_key(&number, Self::opcode).ok()?)
    }

    /// Its name, such as `OpFAdd`, or `InverseSqrt` in an extended set.
    pub fn name(&self) -> &'static str {
        first_name(self.names)
    }

    /// Its opcode, or its number in its extended set.
    #[inline]
    pub fn opcode(&self) -> u32 {
        self.opcode as u32
    }

    /// Its operands, the result's type and id included.
    pub fn operands(&self) -> &'static [OperandSpec] {
        tables::OPERANDS[usize::from(self.operands)]
    }

    /// What a module needs in order to use the instruction.
    pub fn availability(&self) -> &'static Availability {
        &tables::AVAILABILITIES[usize::from(self.availability)]
    }

    pub(crate) fn is(&self, op: Op) -> bool {
        self.opcode() == op as u32
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of extended instructions whose grammar is in the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExtendedSet {
    /// `GLSL.std.450`.
    Glsl,
}

impl ExtendedSet {
    /// The set that is imported by this name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Glsl].into_iter().find(|set| set.name() == name)
    }

    /// The name that it is imported by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL.std.450",
        }
    }

    /// Its instructions, by increasing number.
    pub fn instructions(self) -> &'static [Instruction] {
        match self {
            Self::Glsl => tables::GLSL,
        }
    }

    /// The instruction with this number.
    pub fn instruction(self, number: u32) -> Option<&'static Instruction> {
        Instruction::numbered(self.instructions(), number)
    }

    /// The instruction with this name.
    #[cfg(feature = "names")]
    pub fn instruction_named(self, name: &str) -> Result<&'static Instruction, UnknownName> {
        names::find(self.instructions(), |one| one.names, name, Among::Extended(self))
    }
}

/// The instructions of any set that the reader knows, by the name that imports it.
#[cfg(feature = "read")]
pub(crate) fn imported(name: &str) -> Option<&'static [Instruction]> {
    let is_named = |own: &str| if own.ends_with('.') { name.starts_with(own) } else { name == own };
    let other = || imports::IMPORTS.iter().find(|set| is_named(set.0)).map(|set| set.1);
    ExtendedSet::named(name).map(ExtendedSet::instructions).or_else(other)
}
