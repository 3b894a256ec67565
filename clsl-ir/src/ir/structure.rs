//! The table of a function's nesting, and of the uses of its results.
//!
//! A function is a flat list of instructions. Every pass that needs to know where a block ends, or what
//! stands around an instruction, asks this table. Instructions are named by their positions.

use super::{Effect, Function, Op};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    innermost_loop: u32,
    /// The instruction before this one's block: its parent, or the terminator of an earlier block.
    block: u32,
    /// If a block follows this instruction, that block's terminator.
    block_end: u32,
    /// If this instruction is a construct, the terminator of its last block.
    end: u32,
    depth: u32,
}

/// The nesting of one function, whose blocks must be well formed.
pub struct Structure {
    nodes: Vec<Node>,
}

fn position(number: u32) -> Option<usize> {
    (number != NONE).then_some(number as usize)
}

impl Structure {
    pub fn new(function: &Function) -> Self {
        let mut nodes: Vec<Node> = Vec::with_capacity(function.instructions.len());
        let mut here = Node {
            parent: NONE,
            innermost_loop: NONE,
            block: NONE,
            block_end: NONE,
            end: NONE,
            depth: 0,
        };
        for (instruction, index) in function.instructions.iter().zip(0..) {
            nodes.push(here);
            match instruction.op.effect() {
                Effect::Construct => {
                    // Until the construct ends, `end` counts the blocks that it has left.
                    nodes[index as usize].end = function.block_count(instruction) as u32;
                    (here.parent, here.block, here.depth) = (index, index, here.depth + 1);
                    if instruction.op == Op::Loop {
                        here.innermost_loop = index;
                    }
                }
                Effect::Terminator if here.parent != NONE => {
                    nodes[here.block as usize].block_end = index;
                    let construct = &mut nodes[here.parent as usize];
                    if construct.end > 1 {
                        construct.end -= 1;
                        here.block = index;
                    } else {
                        construct.end = index;
                        here = Node { block_end: NONE, end: NONE, ..*construct };
                    }
                }
                Effect::Terminator | Effect::Pure | Effect::Reads | Effect::Writes => {}
            }
        }
        Self { nodes }
    }

    /// The construct in one of whose blocks the instruction stands.
    #[inline]
    pub fn parent(&self, index: usize) -> Option<usize> {
        position(self.nodes[index].parent)
    }

    /// The nearest loop around the instruction.
    #[inline]
    pub fn innermost_loop(&self, index: usize) -> Option<usize> {
        position(self.nodes[index].innermost_loop)
    }

    /// How many constructs are around the instruction.
    #[inline]
    pub fn depth(&self, index: usize) -> usize {
        self.nodes[index].depth as usize
    }

    /// The instruction before the block that holds this one. That names the block.
    #[inline]
    pub fn block(&self, index: usize) -> Option<usize> {
        position(self.nodes[index].block)
    }

    /// The terminator of the block that follows `before`. For a construct, that is its first block.
    #[inline]
    pub fn block_end(&self, before: usize) -> usize {
        self.nodes[before].block_end as usize
    }

    /// The terminator of a construct's last block.
    #[inline]
    pub fn end(&self, construct: usize) -> usize {
        self.nodes[construct].end as usize
    }

    /// The first instruction that has more than `most` constructs around it.
    pub fn first_deeper_than(&self, most: usize) -> Option<usize> {
        self.nodes.iter().position(|node| node.depth as usize > most)
    }
}

/// How an instruction's result is used.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: u32,
    /// The position of the last instruction that uses it.
    pub last: usize,
}

/// By instruction, the uses of its result.
pub fn uses(function: &Function) -> Vec<Uses> {
    let mut all = vec![Uses::default(); function.instructions.len()];
    for (index, instruction) in function.instructions.iter().enumerate() {
        for operand in function.operands(instruction) {
            if let Some(used) = operand.as_instruction() {
                all[used] = Uses { count: all[used].count + 1, last: index };
            }
        }
    }
    all
}
