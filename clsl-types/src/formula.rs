//! Arithmetic on specialization constants, which is evaluated when a pipeline is created.

use alloc::vec::Vec;

use crate::Program;

keywords! {
    /// An operation on two `u32`s, which wraps around.
    pub enum Operator {
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        /// Integer division. The divisor is never 0.
        Divide = "truncate",
        /// A left shift. For both shifts, the count is below 32.
        ShiftLeft = "shift-left",
        ShiftRight = "shift-right",
        And = "logand",
        Or = "logior",
        Xor = "logxor",
        Min = "min",
        Max = "max",
    }
}

impl Operator {
    /// Applies the operator to `a` and `b`.
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a / b.max(1),
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

/// One step of a formula. A formula is a list of terms, and its value is the value of the last term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Term {
    /// A constant.
    Number(u32),
    /// The bits of the specialization that has this id. A `:bool` is 0 or 1.
    Specialization(u32),
    /// An operator applied to two earlier terms, which are given by their positions.
    Apply(Operator, u32, u32),
}

impl Program {
    /// The size in bytes of a compute shader's shared variables, when the length of a shared array depends on
    /// specialization constants. `values` are the bytes of the program's `Specialization`.
    ///
    /// A pipeline may be created only if this size is within the device's limit. For WebGPU the size is counted as in
    /// [`Self::shared_size`], and for other targets without padding. The result is `None` if no length is specialized,
    /// or if `values` has the wrong size.
    pub fn specialized_shared_size(&self, values: &[u8]) -> Option<u32> {
        self.evaluate(&self.parts.shared_formula, values)
    }

    /// The length that `values` request for an array, if that length would make the array larger than 256 KiB. The
    /// shader then truncates the array to fit. `values` are the bytes of the program's `Specialization`.
    pub fn excessive_length(&self, values: &[u8]) -> Option<u32> {
        let formulas = self.parts.excess_formulas.iter();
        formulas.filter_map(|terms| self.evaluate(terms, values)).find(|length| *length > 0)
    }

    fn evaluate(&self, terms: &[Term], values: &[u8]) -> Option<u32> {
        if values.len() != self.specialization_size() as usize {
            return None;
        }
        let mut results = Vec::new();
        for term in terms {
            let earlier = |position: u32| results.get(position as usize).copied();
            results.push(match *term {
                Term::Number(number) => number,
                Term::Specialization(id) => {
                    let one = self.specializations().find(|one| one.id() == id)?;
                    let bits = u32::from_ne_bytes(*values[one.offset() as usize..].first_chunk()?);
                    if one.scalar() == crate::Scalar::Bool { bits.min(1) } else { bits }
                }
                Term::Apply(operator, a, b) => operator.apply(earlier(a)?, earlier(b)?),
            });
        }
        results.pop()
    }
}
