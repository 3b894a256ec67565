//! Prints the IR's external form, which `docs/ir.md` specifies.

mod labels;
mod print;

pub use print::{print, print_statement};

use super::Op;

/// The format's version. Text of every version up to this one must stay readable.
pub const VERSION: u32 = 1;

impl Op {
    /// Whether the operands do not determine the result's type, so that the text gives the type before them.
    #[doc(hidden)]
    pub const fn is_typed(self) -> bool {
        use Op::{
            AddCarry, Bitcast, Construct, Convert, Frexp, MultiplyExtended, Splat, SubtractBorrow,
        };
        matches!(
            self,
            Construct
                | Splat
                | Convert
                | Bitcast
                | AddCarry
                | SubtractBorrow
                | MultiplyExtended
                | Frexp
                | Op::AtAddress
                | Op::AtScalarAddress
                | Self::CooperativeLoad
                | Self::LoadPayload
        )
    }
}
