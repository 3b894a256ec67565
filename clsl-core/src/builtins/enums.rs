//! The functions that make and test flags. `check` holds what they do.

use super::{Kind, Row, Special, ValueFunction};

pub(super) const ROWS: &[Row] = &[
    Row::new(
        "(flags type flag ...)",
        "The value of a `define-flags` type in which just these flags are set. Each is a keyword, or a value \
         of the type. `logior`, `logand` and their kin combine flags, `logtest`, `logcount` and `zerop` test \
         them, `eql` compares them, and `uint` gives their bits.",
        Kind::Special(Special::Flags),
    )
    .shown("(define-flags traits :lit :skinned)\n(define-function rigid ((all traits))\n  (logandc2 all (flags traits :skinned)))"),
    Row::new(
        "(flag-p flags flag)",
        "Whether the flag, a keyword, is set. Given a value of the same type, it says whether all of its flags are.",
        Kind::Value(ValueFunction::FlagP),
    )
    .shown("(define-flags traits :lit :skinned)\n(define-function brightness ((all traits))\n  (if (flag-p all :lit) 0.5 1.0))"),
];
