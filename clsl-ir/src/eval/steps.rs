//! Precomputes, before a module runs, what the simplest steps do to an invocation's cells.

use super::prepare::{Cells, Hop};
use crate::ir::Op;
use crate::ir::meaning::{self, Meaning, Scalars};

/// How a step is run.
pub(super) enum Action {
    /// Each component of the result is computed by `meaning` from the same component of the operands.
    Compute { meaning: Meaning, scalars: Scalars, operands: [Source; 3] },
    /// The result is made of runs of other cells. Each copy may overwrite part of an earlier one.
    Copy(Box<[Move]>),
    /// The step needs memory, other invocations, or special-case code.
    Operate,
}

/// Where an operand's components are.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub first: usize,
    /// 1, or 0 for a scalar that stands for every component.
    pub stride: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: usize,
    pub to: usize,
    pub count: usize,
}

impl Action {
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn of(op: Op, result: Cells, operands: &[Cells], hops: &[Hop]) -> Self {
        let Some(first) = operands.first() else { return Self::Operate };
        if let Some((from, to)) = first.ty.number().zip(result.ty.number())
            && let Some(meaning) = meaning::of(op, from)
        {
            let source = |index| {
                let place = operands.get(index).unwrap_or(first);
                Source { first: place.at, stride: usize::from(place.size > 1) }
            };
            return Self::Compute {
                meaning,
                scalars: Scalars { from, to },
                operands: [0, 1, 2].map(source),
            };
        }
        let whole = |from| Move { from, to: result.at, count: result.size };
        let component = |from, to| Move { from, to, count: 1 };
        let moves = match op {
            Op::Construct => {
                let mut to = result.at;
                let next = |part: &Cells| {
                    to += part.size;
                    Move { from: part.at, to: to - part.size, count: part.size }
                };
                operands.iter().map(next).collect()
            }
            Op::Splat => result.range().map(|to| component(first.at, to)).collect(),
            Op::Swizzle => {
                let picks = operands[1..].iter().zip(result.range());
                picks.map(|(pick, to)| component(first.at + pick.at, to)).collect()
            }
            Op::Extract => vec![whole(first.at + offset(hops, &operands[1..]))],
            Op::Insert => {
                let (part, to) = (operands[1], result.at + offset(hops, &operands[2..]));
                vec![whole(first.at), Move { from: part.at, to, count: part.size }]
            }
            Op::Bitcast if first.size == result.size => vec![whole(first.at)],
            _ => return Self::Operate,
        };
        Self::Copy(moves.into())
    }
}

/// The cell that literal `positions` lead to, from the start of a composite.
fn offset(hops: &[Hop], positions: &[Cells]) -> usize {
    let step = |(hop, position): (&Hop, &Cells)| match *hop {
        Hop::Buffer => 0,
        Hop::Member { offset } => offset,
        Hop::Element { stride, .. } => position.at * stride,
    };
    hops.iter().zip(positions).map(step).sum()
}
