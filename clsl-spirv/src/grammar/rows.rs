//! The constructors that the generated tables are written with.

use super::{
    Availability, Enumerant, Instruction, OperandKind, OperandSpec, Placement, Quantity, Version,
};

pub const fn instruction(
    names: &'static str,
    opcode: u16,
    operands: u16,
    availability: u16,
    placement: Placement,
    first_notable: u16,
) -> Instruction {
    Instruction { names, opcode, operands, availability, placement, first_notable }
}

pub const fn enumerant(
    names: &'static str,
    value: u32,
    parameters: u16,
    availability: u16,
) -> Enumerant {
    Enumerant { names, value, parameters, availability }
}

pub const fn available(
    version: Option<Version>,
    last_version: Option<Version>,
    capabilities: &'static [u32],
    extensions: &'static [&'static str],
) -> Availability {
    Availability { version, last_version, capabilities, extensions }
}

pub const fn one(kind: OperandKind, name: &'static str) -> OperandSpec {
    OperandSpec { kind, quantity: Quantity::One, name }
}

pub const fn optional(kind: OperandKind, name: &'static str) -> OperandSpec {
    OperandSpec { kind, quantity: Quantity::Optional, name }
}

pub const fn any(kind: OperandKind, name: &'static str) -> OperandSpec {
    OperandSpec { kind, quantity: Quantity::Any, name }
}
