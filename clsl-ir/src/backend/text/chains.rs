//! Finds the chains of `If`s that can be written with `else if`, such as the clauses of a `cond`.

use crate::ir::{Function, Op, Structure, Value};
use crate::types::Type;

/// Chains of `If`s, in which each `If` after the first is at the end of the previous one's else block.
pub(super) struct Chains {
    /// For each instruction, how many `If`s its chain has from there on.
    lengths: Vec<u32>,
    /// For each instruction, whether it is an `If` that continues a chain.
    continues: Vec<bool>,
}

impl Chains {
    pub fn new(function: &Function) -> Self {
        let all = &function.instructions;
        let mut chains = Self { lengths: vec![1; all.len()], continues: vec![false; all.len()] };
        let structure = Structure::new(function);
        for inner in (0..all.len()).rev().filter(|index| all[*index].op == Op::If) {
            if let Some(outer) = structure.parent(inner).filter(|outer| all[*outer].op == Op::If)
                && structure.end(outer) == structure.end(inner) + 1
                && hands_on(function, inner, structure.end(outer))
            {
                chains.continues[inner] = true;
                chains.lengths[outer] = chains.lengths[inner] + 1;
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
