//! The documentation of `t` and `nil`. The checker knows both itself, so the table of built-ins lacks them.

use crate::builtins::{Family, Kind, Row, Special};

/// Only the manual reads these rows, and it prints nothing for this kind.
const KIND: Kind = Kind::Special(Special::Misplaced("it is a constant"));

pub(super) const FAMILY: Family = Family { title: "Booleans", rows: ROWS };

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row::new("t",
        "The `:bool` value true, which is `true` in GLSL and Rust. It prints as `T`. It also starts the default \
         clause of a `cond` or a `case`, and turns an option on, as in `:inout t`. No variable can be named `t`, so \
         call a time or a ray's parameter something else.", KIND)
        .gives("(if t 1 2)", "1"),
    Row::new("nil",
        "The `:bool` value false, which is `false` in GLSL and Rust. It prints as `NIL`. It also turns an option \
         off, as in `:zeroed nil`, and it is the null pointer where a pointer is expected. `()` is another way to \
         write it, and in a macro's body it is the empty list too. No variable can be named `nil`.", KIND)
        .gives("(not nil)", "T"),
];
