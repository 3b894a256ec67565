//! What reaches memory by its address. `check` holds what these do.

use super::forms::function;
use super::{Accessor, Kind, Row, ValueFunction};

pub(super) const ROWS: &[Row] = &[
    Row::new(
        "(deref pointer)",
        "What a `(:pointer type)` [points to](../memory.md#pointers-and-slices). It is a place, which can always be written. \
         Through a null pointer, a read gives zero and a write does nothing.",
        Kind::Accessor(Accessor::Deref),
    )
    .shown("(define-struct node (value :float) (next (:pointer node)))\n(define-function second-value ((list (:pointer node)))\n  \
        (node-value (deref (node-next (deref list)))))"),
    function(
        "(null pointer)",
        ValueFunction::Null,
        "Whether a pointer is null. Write the null pointer as `nil` where a pointer is wanted, and else as `(zero (:pointer type))`.",
    )
    .gives("(null (zero (:pointer :float)))", "T"),
    function(
        "(subseq slice start [end])",
        ValueFunction::Subseq,
        "The part of a `(:slice type)` from the index `start` to before `end`, or to its own end. Both are clamped to the \
         slice, and a `start` after `end` gives an empty slice. It shares the slice's memory, where Lisp's would copy.",
    )
    .shown("(define-function matrix-row ((all (:slice :float)) (index :uint) (width :uint))\n  \
        (subseq all (* index width) (* (1+ index) width)))"),
];
