//! Range analysis of integers. It finds the conditions whose outcome is known, above all guards that cannot fire.
//!
//! One walk gives each integer an interval, narrowed by the conditions on the path to its use. A variable that only
//! steps in one direction is assumed never to go past its first value in the other direction, and each store is checked
//! against that assumption. If a store may wrap around, the walk is repeated without the assumption.

mod interval;
mod survey;
mod walk;

use std::ops::Range;

use self::survey::{Survey, Trend};
use crate::ir::{Function, Instruction, Module, Op, Structure, Value};
use crate::types::{Scalar, Type};

/// The parts of a workgroup's size that are fixed, so that no pipeline can specialize them.
#[derive(Clone, Copy, Default)]
pub struct WorkgroupSize {
    /// How many invocations it has along each axis.
    pub axes: [Option<u32>; 3],
    /// How many invocations each of its subgroups has.
    pub subgroup: Option<u32>,
}

/// The instructions that a function does not need.
#[derive(Default)]
pub struct Needless {
    /// The instructions whose result equals that of an earlier instruction or a parameter, each with that value. The
    /// value is never a constant, since a target may reject an operation on constants even where it never runs.
    pub copies: Vec<(usize, Value)>,
    /// The head, the exit and the untaken block of each `If` whose condition is known.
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
        // One assumption may depend on another, in a chain of any length, so the third walk makes no assumptions.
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
