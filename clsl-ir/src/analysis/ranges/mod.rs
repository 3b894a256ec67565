//! The ranges of integers, and the tests that those decide: guards that cannot fire, above all.
//!
//! One walk gives each integer an interval, narrowed by the tests that lead to where it is used.
//! A variable that only steps one way is supposed never to pass its first value the other way, and
//! each store is held to that. Where one may wrap, the walk is made again without the supposition.

mod interval;
mod survey;
mod walk;

use std::ops::Range;

use self::survey::{Survey, Trend};
use crate::ir::{Function, Instruction, Module, Op, Structure, Value};
use crate::types::{Scalar, Type};

/// What no pipeline can change of a workgroup's size.
#[derive(Clone, Copy, Default)]
pub struct WorkgroupSize {
    /// How many invocations it has along each axis.
    pub axes: [Option<u32>; 3],
    /// How many invocations each of its subgroups has.
    pub subgroup: Option<u32>,
}

/// What a function does not need.
#[derive(Default)]
pub struct Needless {
    /// Instructions whose results are those of earlier ones, or parameters; never constants, since
    /// a target may refuse an operation on constants even where it never runs.
    pub copies: Vec<(usize, Value)>,
    /// The heads, the exits and the untaken blocks of each `If` whose test is decided.
    pub skipped: Vec<Range<usize>>,
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn needless(
    module: &Module,
    function: &Function,
    structure: &Structure,
    size: WorkgroupSize,
) -> Option<Needless> {
    let may_be_decided = |instruction: &Instruction| match instruction.op {
        Op::Min | Op::Max | Op::Clamp => is_integer(instruction.ty),
        op => {
            op.is_comparison()
                && is_integer(module.type_of(function, function.operands(instruction)[0]))
        }
    };
    if !function.instructions.iter().any(may_be_decided) {
        return None;
    }
    let mut survey = Survey::new(module, function, structure);
    let mut is_retry = false;
    loop {
        let (found, refuted) = walk::walk(module, function, &survey, size);
        if found.copies.is_empty() && found.skipped.is_empty() {
            return None;
        }
        if refuted.is_empty() {
            return Some(found);
        }
        // One supposition may rest on another, in a chain of any length: the third walk has none.
        if std::mem::replace(&mut is_retry, true) {
            let tracked = survey.trends.iter_mut().filter(|trend| **trend != Trend::Untracked);
            tracked.for_each(|trend| *trend = Trend::Any);
        }
        refuted.into_iter().for_each(|local| survey.trends[local] = Trend::Any);
    }
}

fn is_integer(ty: Type) -> bool {
    ty.scalar().is_some_and(Scalar::is_integer)
}
