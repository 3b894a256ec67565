//! The types of `define-enum` and `define-flags`.

use core::fmt;

use crate::parts::EnumParts;

/// A type of `define-enum` or of `define-flags`. A value of it is stored as a `:uint`.
#[derive(Clone, Copy)]
pub struct Enum<'a> {
    pub(crate) parts: &'a EnumParts,
}

impl<'a> Enum<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its documentation string.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }

    /// Whether `define-flags` defined the type. A value is then a set of members, with one bit for each.
    pub fn is_flags(self) -> bool {
        self.parts.is_flags
    }

    /// Each member's keyword, without the colon, and its numeric value.
    pub fn members(self) -> impl Iterator<Item = (&'a str, u32)> {
        let number = move |position: u32| if self.is_flags() { 1 << position } else { position };
        self.parts.members.iter().zip(0..).map(move |(name, position)| (&**name, number(position)))
    }

    /// The numeric value of a member. The keyword may be given with or without its colon.
    pub fn value(self, member: &str) -> Option<u32> {
        let wanted = member.strip_prefix(':').unwrap_or(member);
        self.members().find(|(name, _)| *name == wanted).map(|(_, number)| number)
    }
}

debug_by_accessors!(Enum: name, is_flags);

/// The `Debug` of a generated enum: the member's name, or else the type's name and the number.
pub fn write_member(
    formatter: &mut fmt::Formatter<'_>,
    type_name: &str,
    members: &[&str],
    number: u32,
) -> fmt::Result {
    match members.get(number as usize) {
        Some(member) => write!(formatter, "{type_name}::{member}"),
        None => write!(formatter, "{type_name}({number})"),
    }
}

/// The `Debug` of generated flags: the names of those that are set, and then any other bits.
pub fn write_flags(
    formatter: &mut fmt::Formatter<'_>,
    type_name: &str,
    members: &[&str],
    mut bits: u32,
) -> fmt::Result {
    write!(formatter, "{type_name}(")?;
    let mut separator = "";
    for (member, position) in members.iter().zip(0..u32::BITS) {
        if bits & 1 << position != 0 {
            write!(formatter, "{separator}{member}")?;
            bits &= !(1 << position);
            separator = " | ";
        }
    }
    if bits != 0 || separator.is_empty() {
        write!(formatter, "{separator}{bits:#x}")?;
    }
    formatter.write_str(")")
}
