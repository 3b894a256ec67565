//! Constants that get their values when a pipeline is made.

use crate::parts::SpecializationParts;
use crate::{F16, Scalar};

/// A constant of `define-specialization` that a program reads.
///
/// The values of a program's specialization constants are stored consecutively in its generated `Specialization`
/// struct, where a `:bool` is a `u32` of 0 or 1.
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

    /// The byte offset of the value in the program's `Specialization`.
    pub fn offset(self) -> u32 {
        self.parts.offset
    }

    /// The size of the value in bytes.
    pub fn size(self) -> u32 {
        self.scalar().component_size()
    }

    /// The default value, which applies unless a pipeline supplies another. A 64-bit integer is rounded to an `f64`.
    pub fn default_value(self) -> f64 {
        self.parts.default
    }

    /// The exact bits of the default value, in the low [`size`](Self::size) bytes.
    pub fn default_bits(self) -> u64 {
        let SpecializationParts { default, default_rest, scalar, .. } = *self.parts;
        match scalar {
            Scalar::Half => F16::from_f64(default).to_bits().into(),
            Scalar::Float => (default as f32).to_bits().into(),
            Scalar::Double => default.to_bits(),
            _ => {
                (default as i128).wrapping_add(default_rest.into()) as u64
                    & u64::MAX >> (64 - 8 * self.size())
            }
        }
    }

    /// Reads this constant's bits from `values`, the bytes of a program's `Specialization`. It returns `None` if
    /// `values` is too short.
    pub fn bits_in(self, values: &[u8]) -> Option<u64> {
        let own = values.get(self.offset() as usize..)?;
        Some(match self.size() {
            1 => (*own.first()?).into(),
            2 => u16::from_ne_bytes(*own.first_chunk()?).into(),
            4 => u32::from_ne_bytes(*own.first_chunk()?).into(),
            _ => u64::from_ne_bytes(*own.first_chunk()?),
        })
    }

    /// For each axis, whether this constant is the workgroup size along that axis.
    pub fn workgroup_axes(self) -> [bool; 3] {
        self.parts.axes
    }

    /// Its documentation string.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }
}

debug_by_accessors!(Specialization: name, scalar, id, default_value);
