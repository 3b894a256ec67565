//! Reachability: which marked instructions of a function can run after each other instruction.

use crate::ir::{Effect, Function, Op};

/// For each instruction, the union of `marks` over all the instructions that may run from there on, itself included.
/// Conditions are ignored: every block of a construct may run.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn marks_ahead(function: &Function, marks: &[u64]) -> Vec<u64> {
    let constructs = Constructs::of(function, marks);
    // There is one more element, for the position after the last instruction.
    let mut ahead = vec![0; function.instructions.len() + 1];
    for (index, instruction) in function.instructions.iter().enumerate().rev() {
        let (parent, innermost_loop) = constructs.around[index];
        let after = |construct: Option<usize>| construct.map_or(0, |at| ahead[constructs.ends[at]]);
        let next = match instruction.op {
            Op::Exit => after(parent),
            Op::ExitLoop => after(innermost_loop),
            Op::Continue | Op::NextIteration | Op::BreakIf => {
                innermost_loop.map_or(0, |at| constructs.inside[at]) | after(innermost_loop)
            }
            op if op.effect() == Effect::Terminator => 0,
            _ => ahead[index + 1],
        };
        // A construct's element already holds the marks that are reachable from its later blocks.
        ahead[index] |= marks[index] | next;
        let ends_block = instruction.op.effect() == Effect::Terminator;
        if let Some(at) = parent.filter(|at| ends_block && index + 1 < constructs.ends[*at])
            && function.instructions[at].op != Op::Loop
        {
            ahead[at] |= ahead[index + 1];
        }
    }
    ahead
}

/// The nesting of a function's constructs. Each vector has an element for each instruction.
struct Constructs {
    /// The construct that holds the instruction, and the innermost loop that does.
    around: Vec<(Option<usize>, Option<usize>)>,
    /// For a construct, the position after its last block.
    ends: Vec<usize>,
    /// For a construct, the union of the marks in its blocks.
    inside: Vec<u64>,
}

impl Constructs {
    fn of(function: &Function, marks: &[u64]) -> Self {
        let count = function.instructions.len();
        let mut all = Self {
            around: Vec::with_capacity(count),
            ends: vec![count; count],
            inside: vec![0; count],
        };
        let mut blocks_left = vec![0; count];
        let mut here = (None, None);
        for (index, instruction) in function.instructions.iter().enumerate() {
            all.around.push(here);
            if let Some(parent) = here.0 {
                all.inside[parent] |= marks[index];
            }
            match (instruction.op.effect(), here.0) {
                (Effect::Construct, _) => {
                    blocks_left[index] = function.block_count(instruction);
                    here = (
                        Some(index),
                        if instruction.op == Op::Loop { Some(index) } else { here.1 },
                    );
                }
                (Effect::Terminator, Some(parent)) if blocks_left[parent] > 1 => {
                    blocks_left[parent] -= 1
                }
                (Effect::Terminator, Some(parent)) => {
                    all.ends[parent] = index + 1;
                    here = all.around[parent];
                    if let Some(outer) = here.0 {
                        all.inside[outer] |= all.inside[parent];
                    }
                }
                _ => {}
            }
        }
        all
    }
}
