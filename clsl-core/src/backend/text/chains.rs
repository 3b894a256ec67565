//! Finds the `If`s that continue one another, as the clauses of a `cond` do.

use crate::ir::{Effect, Function, Op, Value};
use crate::types::Type;

/// Chains of `If`s, in which each but the first ends the else block of the one before.
pub(super) struct Chains {
    /// By instruction, how many `If`s the chain has from there on.
    lengths: Vec<u32>,
    /// By instruction, whether it is an `If` that continues a chain.
    continues: Vec<bool>,
}

impl Chains {
    pub fn new(function: &Function) -> Self {
        let all = &function.instructions;
        let mut chains = Self { lengths: vec![1; all.len()], continues: vec![false; all.len()] };
        // Each open construct, and how many of its blocks have not ended.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (index, instruction) in all.iter().enumerate() {
            match (instruction.op.effect(), open.last_mut()) {
                (Effect::Construct, _) => open.push((index, function.block_count(instruction))),
                (Effect::Terminator, Some((_, blocks @ 2..))) => *blocks -= 1,
                (Effect::Terminator, Some(&mut (inner, _))) => {
                    open.pop();
                    if let Some(&(outer, 1)) = open.last()
                        && all[outer].op == Op::If
                        && all[inner].op == Op::If
                        && hands_on(function, inner, index + 1)
                    {
                        chains.continues[inner] = true;
                        chains.lengths[outer] = chains.lengths[inner] + 1;
                    }
                }
                _ => {}
            }
        }
        chains
    }

    pub fn length(&self, index: usize) -> u32 {
        self.lengths[index]
    }

    pub fn continues(&self, index: usize) -> bool {
        self.continues[index]
    }
}

/// Whether the instruction at `next` only ends its block with the value of the construct before it.
fn hands_on(function: &Function, construct: usize, next: usize) -> bool {
    let next = &function.instructions[next];
    match (next.op, function.operands(next)) {
        (Op::Unreachable, _) => true,
        (Op::Exit, []) => function.instructions[construct].ty == Type::VOID,
        (Op::Exit, [value]) => *value == Value::instruction(construct),
        _ => false,
    }
}
