//! What a module's contents require, and the capabilities and extensions that meet it.

use std::{fmt, ptr};

use super::{Builder, layout};
use crate::grammar::{Availability, Enumerant, Instruction, OperandKind, Placement};
use crate::operand::string_bytes;
use crate::spirv::{Capability, Dim, Op};
use crate::{Error, Version};

/// Something in a module that needs a capability, an extension or a version. `Display` prints its name.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    subject: Subject,
    availability: &'static Availability,
}

#[derive(Clone, Copy, Debug)]
enum Subject {
    Instruction(&'static Instruction),
    Enumerant(OperandKind, &'static Enumerant),
    Type(&'static str),
}

impl PartialEq for Requirement {
    fn eq(&self, other: &Self) -> bool {
        match (self.subject, other.subject) {
            (Subject::Instruction(one), Subject::Instruction(other)) => ptr::eq(one, other),
            (Subject::Enumerant(_, one), Subject::Enumerant(_, other)) => ptr::eq(one, other),
            (Subject::Type(one), Subject::Type(other)) => one == other,
            _ => false,
        }
    }
}

impl Eq for Requirement {}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Subject::Instruction(instruction) => instruction.fmt(f),
            Subject::Enumerant(kind, enumerant) => write!(f, "the {kind:?} {}", enumerant.name()),
            Subject::Type(name) => f.write_str(name),
        }
    }
}

impl Requirement {
    pub(super) fn of_instruction(instruction: &'static Instruction) -> Self {
        Self {
            subject: Subject::Instruction(instruction),
            availability: instruction.availability(),
        }
    }

    pub(super) fn of_enumerant(kind: OperandKind, enumerant: &'static Enumerant) -> Self {
        Self {
            subject: Subject::Enumerant(kind, enumerant),
            availability: enumerant.availability(),
        }
    }

    /// The versions, capabilities and extensions that would satisfy the requirement.
    pub fn availability(&self) -> &'static Availability {
        self.availability
    }

    /// The capabilities of which the subject needs at least one. A capability itself needs none: it
    /// implies those that it lists.
    fn choices(&self) -> &'static [u32] {
        match self.subject {
            Subject::Enumerant(OperandKind::Capability, _) => &[],
            _ => self.availability.capabilities,
        }
    }

    pub(super) fn is_free_in(&self, version: Version) -> bool {
        self.choices().is_empty() && self.availability.is_core_in(version)
    }

    /// Whether the subject is core in `version`, or an extension provides it, either directly or through a capability.
    pub(super) fn is_possible_in(&self, version: Version) -> bool {
        let own = self.availability;
        own.is_core_in(version)
            || own.last_version().is_none_or(|last| version <= last)
                && (own.version().is_none()
                    || !own.extensions().is_empty()
                    || own.capabilities().any(|one| !one.availability().extensions().is_empty()))
    }
}

/// Reports the requirements that only the specification's prose states: those that follow from a type's numeric
/// operands, or from an import's name.
pub(super) fn of_type(
    instruction: &Instruction,
    words: &[u32],
    mut report: impl FnMut(Requirement),
) {
    macro_rules! need {
        ($name:literal: $($capability:ident)|+) => {
            report(Requirement {
                subject: Subject::Type($name),
                availability: const { &Availability::with(&[$(Capability::$capability as u32),+]) },
            })
        };
    }
    const STORAGE: u32 = 2;
    match *words {
        [_, ref name @ ..] if instruction.is(Op::ExtInstImport) => {
            const PREFIX: &str = "NonSemantic.";
            if string_bytes(name).take(PREFIX.len()).eq(PREFIX.bytes()) {
                let subject = Subject::Type("a non-semantic set");
                report(Requirement { subject, availability: &Availability::NON_SEMANTIC });
            }
        }
        [_, width, _] if instruction.is(Op::TypeInt) => match width {
            8 => {
                need!("an 8-bit integer type": Int8 | StorageBuffer8BitAccess | StoragePushConstant8)
            }
            16 => need!("a 16-bit integer type":
                Int16 | StorageBuffer16BitAccess | StoragePushConstant16 | StorageInputOutput16),
            64 => need!("a 64-bit integer type": Int64),
            _ => {}
        },
        [_, 16] if instruction.is(Op::TypeFloat) => need!("a 16-bit float type":
            Float16 | Float16Buffer | StorageBuffer16BitAccess | StoragePushConstant16
                | StorageInputOutput16),
        [_, 64] if instruction.is(Op::TypeFloat) => need!("a 64-bit float type": Float64),
        [_, _, dimension, _, arrayed, multisampled, usage, ..] if instruction.is(Op::TypeImage) => {
            let (is_array, is_storage) = (arrayed == 1, usage == STORAGE);
            match Dim::from_u32(dimension) {
                Some(Dim::Dim1D) if is_storage => need!("a 1D storage image": Image1D),
                Some(Dim::DimRect) if is_storage => need!("a rectangle storage image": ImageRect),
                Some(Dim::DimBuffer) if is_storage => need!("a buffer storage image": ImageBuffer),
                Some(Dim::DimCube) if is_array && is_storage => {
                    need!("a cube array storage image": ImageCubeArray)
                }
                Some(Dim::DimCube) if is_array => need!("a cube array image": SampledCubeArray),
                Some(Dim::DimSubpassData) => return,
                _ => {}
            }
            if is_storage && multisampled == 1 {
                need!("a multisampled storage image": StorageImageMultisample);
                if is_array {
                    need!("a multisampled array storage image": ImageMSArray);
                }
            }
        }
        _ => {}
    }
}

/// Whether declaring `declared` declares `wanted` too.
fn implies(declared: u32, wanted: u32) -> bool {
    declared == wanted
        || OperandKind::Capability.enumerant(declared).is_some_and(|capability| {
            capability.availability().capabilities.iter().any(|&implied| implies(implied, wanted))
        })
}

impl Builder {
    /// What the instructions so far require, each once, in the order they came.
    pub fn requirements(&self) -> &[Requirement] {
        &self.checker.requirements
    }

    /// The capabilities that the module declares, without those that they imply.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        layout::instructions(self.section(Placement::Capability))
            .filter_map(|words| Capability::from_u32(*words.last()?))
    }

    /// Whether the module declares this capability, or one that implies it.
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.has_one_of(&[capability as u32])
    }

    fn has_one_of(&self, wanted: &[u32]) -> bool {
        layout::instructions(self.section(Placement::Capability))
            .any(|words| wanted.iter().any(|&wanted| implies(words[words.len() - 1], wanted)))
    }

    fn has_extension(&self, name: &str) -> bool {
        layout::instructions(self.section(Placement::Extension))
            .any(|words| string_bytes(&words[1..]).eq(name.bytes()))
    }

    /// Declares the capabilities and extensions that the instructions so far need, and no others.
    /// Where several capabilities would do and none is declared, it takes the first that is allowed. Where
    /// several extensions would do, it takes Khronos's before a vendor's.
    ///
    /// # Errors
    /// If something needs a capability that is neither declared nor in `allowed`.
    pub fn declare_requirements(&mut self, allowed: &[Capability]) -> Result<(), Error> {
        // Handle the requirements with only one choice first, since they may also satisfy those with several.
        for choices in [1..=1, 2..=usize::MAX] {
            for index in 0..self.requirements().len() {
                let requirement = self.requirements()[index];
                let wanted = requirement.choices();
                if choices.contains(&wanted.len()) && !self.has_one_of(wanted) {
                    let choice = allowed.iter().find(|&&one| wanted.contains(&(one as u32)));
                    self.write(
                        Op::Capability,
                        &[*choice.ok_or(Error::NotAllowed(requirement))? as u32],
                    );
                }
            }
        }
        for choices in [1..=1, 2..=usize::MAX] {
            for index in 0..self.requirements().len() {
                let availability = self.requirements()[index].availability;
                if let names @ [first, ..] = availability.extensions()
                    && choices.contains(&names.len())
                    && !availability.is_core_in(self.checker.version)
                    && !names.iter().any(|name| self.has_extension(name))
                {
                    let of_khronos = names.iter().find(|name| name.starts_with("SPV_KHR_"));
                    self.write_text(Op::Extension, &[], of_khronos.unwrap_or(first), &[]);
                }
            }
        }
        Ok(())
    }
}
