//! The IR's external form, which `docs/ir.md` specifies.

#[cfg(feature = "ir")]
mod declarations;
mod labels;
mod print;
#[cfg(feature = "ir")]
mod read;
#[cfg(feature = "ir")]
mod statements;

pub(crate) use print::{print, print_statement};
#[cfg(feature = "ir")]
pub(crate) use read::{read, read_type};

use super::Op;

/// The format's version. Text of every version up to this one must stay readable.
const VERSION: u32 = 1;

impl Op {
    /// Whether its operands leave its result's type open, so that the type is written before them.
    pub(crate) const fn is_typed(self) -> bool {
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
        )
    }
}
