//! Constants that get their values when a pipeline is made.

use crate::Scalar;
use crate::parts::SpecializationParts;

/// A constant of `define-specialization` that a program reads.
///
/// A program's lie side by side in the bytes of its generated `Specialization`, where a `:bool` is a
/// `u32` of 0 or 1.
#[derive(Clone, Copy)]
pub struct Specialization<'a> {
    pub(crate) parts: &'a SpecializationParts,
}

impl<'a> Specialization<'a> {
    /// Its name in the source.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its type.
    pub fn scalar(self) -> Scalar {
        self.parts.scalar
    }

    /// Its constant id in the program's code.
    pub fn id(self) -> u32 {
        self.parts.id
    }

    /// Where its value is among the bytes of them all.
    pub fn offset(self) -> u32 {
        self.parts.offset
    }

    /// The bytes of its value.
    pub fn size(self) -> u32 {
        self.scalar().component_size()
    }

    /// The value that it has unless a pipeline gives another.
    pub fn default_value(self) -> f64 {
        self.parts.default
    }

    /// For each axis, whether it is the workgroup's size along that.
    pub fn workgroup_axes(self) -> [bool; 3] {
        self.parts.axes
    }

    /// Its documentation string.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }
}

debug_by_accessors!(Specialization: name, scalar, id, default_value);
