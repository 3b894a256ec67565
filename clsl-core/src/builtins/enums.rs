//! The functions that make and test flags. `check` implements them.

use super::{Kind, Row, Special, ValueFunction};

pub(super) const ROWS: &[Row] = &[
    Row::new(
        "(flags type flag ...)",
        "Constructs a value of a `define-flags` type, in which only the given flags are set. Each `flag` is a \
         keyword, or another value of the type. Combine such values with `logior`, `logand` and the other bitwise \
         functions. Test them with `logtest`, `logcount` and `zerop`, and compare them with `eql`. `uint` returns \
         their bits.",
        Kind::Special(Special::Flags),
    )
    .shown("(define-flags traits :lit :skinned)\n(define-function rigid ((all traits))\n  (logandc2 all (flags traits :skinned)))"),
    Row::new(
        "(flag-p flags flag)",
        "Returns whether `flag`, a keyword, is set in `flags`. If `flag` is another value of the same type, it \
         returns whether all of that value's flags are set.",
        Kind::Value(ValueFunction::FlagP),
    )
    .shown("(define-flags traits :lit :skinned)\n(define-function brightness ((all traits))\n  (if (flag-p all :lit) 0.5 1.0))"),
];
