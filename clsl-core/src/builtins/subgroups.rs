//! What the invocations of a subgroup do together.

use clsl_ir::ir::{BuiltIn, Op, Stages};

use super::Lowering::Op as By;
use super::SubgroupFunction::{self, Read, Reduce, Scan};
use super::signature::Pattern::Is;
use super::signature::{NO_T, over};
use super::stages::input;
use super::{Kind, Row};
use crate::types::{Scalar, Type};

const fn row(usage: &'static str, function: SubgroupFunction, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Subgroup(function))
}

macro_rules! vote {
    ($usage:literal, $op:ident, $result:expr, $documentation:literal) => {
        Row::function(
            $usage,
            $documentation,
            &[over(NO_T, &[Is(Type::BOOL)], &[Is($result)], By(Op::$op))],
        )
    };
}

pub(super) const ROWS: &[Row] = &[
    input("(subgroup-size)", BuiltIn::SubgroupSize, Type::UINT, Stages::SUBGROUPS, "How many invocations a subgroup has room for: a power of two up to 128, which the device chooses, and 32 on the CPU. A subgroup is invocations that the GPU runs side by side. Its *active* ones are those that reach an operation together, so none of these needs uniform control flow."),
    input("(subgroup-invocation-id)", BuiltIn::SubgroupInvocationId, Type::UINT, Stages::SUBGROUPS, "The invocation's number in its subgroup, below `subgroup-size`."),
    Row::function("(subgroup-elect-p)", "Whether this is the first active invocation.", &[over(NO_T, &[], &[Is(Type::BOOL)], By(Op::SubgroupElect))]),
    vote!("(subgroup-every test)", SubgroupAll, Type::BOOL, "Whether the test is true in every active invocation."),
    vote!("(subgroup-some test)", SubgroupAny, Type::BOOL, "Whether the test is true in any active invocation."),
    vote!("(subgroup-ballot test)", SubgroupBallot, Type::vector(Scalar::Uint, 4), "A bit for each active invocation in which the test is true, from the lowest bit of x on."),
    row("(subgroup-reduce function value)", Reduce, "The values of all active invocations, combined in any order by `+`, `*`, `min`, `max`, `logand`, `logior` or `logxor`. A vector is combined component by component.")
        .shown("(define-shader total (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :uint) :storage :read) (sum :uint :storage :read-write))\n  (let ((part (subgroup-reduce #'+ (aref numbers (x (global-invocation-id))))))\n    (when (subgroup-elect-p)\n      (atomic-incf sum part))))"),
    row("(subgroup-scan function value [:exclusive t])", Scan, "As `subgroup-reduce`, of the active invocations up to this one; with `:exclusive t`, of those before it. Then the first gets the function's identity, which for `min` and `max` is the type's greatest or least value, or an infinity."),
    row("(subgroup-broadcast value invocation)", Read(Op::SubgroupBroadcast), "The scalar or vector that one invocation has: the one that the first active invocation names. Past `subgroup-size` it gives zero. That of an invocation that is not active is undefined."),
    row("(subgroup-shuffle value invocation)", Read(Op::SubgroupShuffle), "As `subgroup-broadcast`, where each invocation names its own source."),
];
