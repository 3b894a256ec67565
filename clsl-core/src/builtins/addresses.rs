//! The built-ins of pointers and slices. `check` implements them.

use super::forms::function;
use super::{Accessor, Kind, Row, ValueFunction};

pub(super) const ROWS: &[Row] = &[
    Row::new(
        "(deref pointer)",
        "Returns the value that a `(:pointer type)` [points to](../memory.md#pointers-and-slices), like Rust's \
         `*pointer`. The call is a place, and can always be assigned. If the pointer is null, a read returns zero \
         and a write does nothing.",
        Kind::Accessor(Accessor::Deref),
    )
    .shown("(define-struct node (value :float) (next (:pointer node)))\n(define-function second-value ((list (:pointer node)))\n  \
        (node-value (deref (node-next (deref list)))))"),
    function(
        "(null pointer)",
        ValueFunction::Null,
        "Returns whether a pointer is null. To write a null pointer, use `nil` where a pointer is expected, and \
         `(zero (:pointer type))` elsewhere.",
    )
    .gives("(null (zero (:pointer :float)))", "T"),
    function(
        "(subseq slice start [end])",
        ValueFunction::Subseq,
        "Returns part of a `(:slice type)`, like Rust's `&slice[start..end]`. `end` is the slice's length by \
         default. Both indices are clamped to the slice, and the result is empty if `start` is after `end`. The \
         result shares the slice's memory, whereas Common Lisp's `subseq` makes a copy.",
    )
    .shown("(define-function matrix-row ((all (:slice :float)) (index :uint) (width :uint))\n  \
        (subseq all (* index width) (* (1+ index) width)))"),
];
