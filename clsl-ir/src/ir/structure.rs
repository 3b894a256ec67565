//! The table of a function's nesting, and of the uses of its results.
//!
//! A function is a flat list of instructions. Every pass that needs to know where a block ends, or which constructs
//! enclose an instruction, asks this table. Instructions are named by their positions.

use super::{Effect, Function, Op};

const NONE: u32 = u32::MAX;

/// The function's own body, or one block of a construct.
#[derive(Clone, Copy)]
struct Block {
    parent: u32,
    innermost_loop: u32,
    /// The instruction before the block: its parent, or the terminator of an earlier block.
    before: u32,
    terminator: u32,
    /// For a construct's first block, the terminator of the construct's last block.
    construct_end: u32,
    depth: u32,
}

/// The nesting of one function, whose blocks must be well formed.
pub struct Structure {
    /// For each instruction, the number of the block that contains it.
    holders: Vec<u32>,
    blocks: Vec<Block>,
}

fn position(number: u32) -> Option<usize> {
    (number != NONE).then_some(number as usize)
}

impl Structure {
    pub fn new(function: &Function) -> Self {
        let body = Block {
            parent: NONE,
            innermost_loop: NONE,
            before: NONE,
            terminator: NONE,
            construct_end: NONE,
            depth: 0,
        };
        let mut holders = vec![0; function.instructions.len()];
        let mut blocks = Vec::with_capacity(1 + function.instructions.len() / 8);
        blocks.push(body);
        let mut here = 0;
        for (index, instruction) in function.instructions.iter().enumerate() {
            holders[index] = here as u32;
            match instruction.op.effect() {
                Effect::Construct => {
                    let (outer, index) = (blocks[here], index as u32);
                    let is_loop = instruction.op == Op::Loop;
                    here = blocks.len();
                    blocks.push(Block {
                        parent: index,
                        innermost_loop: if is_loop { index } else { outer.innermost_loop },
                        before: index,
                        terminator: NONE,
                        // Until the construct ends, this counts the blocks that it has left.
                        construct_end: function.block_count(instruction) as u32,
                        depth: outer.depth + 1,
                    });
                }
                Effect::Terminator if here != 0 => {
                    blocks[here].terminator = index as u32;
                    let ended = blocks[here];
                    let first = &mut blocks[holders[ended.parent as usize + 1] as usize];
                    if first.construct_end > 1 {
                        first.construct_end -= 1;
                        here = blocks.len();
                        blocks.push(Block { before: index as u32, ..ended });
                    } else {
                        first.construct_end = index as u32;
                        here = holders[ended.parent as usize] as usize;
                    }
                }
                Effect::Terminator | Effect::Pure | Effect::Reads | Effect::Writes => {}
            }
        }
        Self { holders, blocks }
    }

    #[inline]
    fn holder(&self, index: usize) -> &Block {
        &self.blocks[self.holders[index] as usize]
    }

    /// The innermost construct that contains the instruction.
    #[inline]
    pub fn parent(&self, index: usize) -> Option<usize> {
        position(self.holder(index).parent)
    }

    /// The nearest loop around the instruction.
    #[inline]
    pub fn innermost_loop(&self, index: usize) -> Option<usize> {
        position(self.holder(index).innermost_loop)
    }

    /// How many constructs are around the instruction.
    #[inline]
    pub fn depth(&self, index: usize) -> usize {
        self.holder(index).depth as usize
    }

    /// Identifies the block that contains the instruction, by the position of the instruction before that block.
    #[inline]
    pub fn block(&self, index: usize) -> Option<usize> {
        position(self.holder(index).before)
    }

    /// The terminator of the block that follows `before`. For a construct, that is its first block.
    #[inline]
    pub fn block_end(&self, before: usize) -> usize {
        self.holder(before + 1).terminator as usize
    }

    /// The terminator of a construct's last block.
    #[inline]
    pub fn end(&self, construct: usize) -> usize {
        self.holder(construct + 1).construct_end as usize
    }

    /// The first instruction that has more than `most` constructs around it.
    pub fn first_deeper_than(&self, most: usize) -> Option<usize> {
        let block = self.blocks.iter().find(|block| block.depth as usize > most)?;
        Some(block.before as usize + 1)
    }
}

/// How an instruction's result is used.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: u32,
    /// The position of the last instruction that uses it.
    pub last: usize,
}

/// The uses of each instruction's result.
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
