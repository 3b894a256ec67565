//! What the walk must know ahead: where blocks end, and how variables are assigned.

use crate::ir::{Effect, Function, Module, Op, Value, ValueKind};
use crate::types::Type;

/// How the stores after its first change a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trend {
    Unassigned,
    Steady,
    Rising,
    Falling,
    Any,
    /// It is no integer, or more than its own loads and stores can reach it.
    Untracked,
}

/// The block after a construct's instruction, or after a terminator within a construct.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// The position of its terminator.
    pub end: u32,
    /// Whether it holds an exit from a loop around it.
    pub breaks: bool,
}

pub(super) struct Survey {
    /// By the position of the instruction before each.
    pub blocks: Vec<Block>,
    /// By local.
    pub trends: Vec<Trend>,
    /// The position and the local of each store to an integer, in order.
    pub stores: Vec<(u32, u32)>,
}

impl Survey {
    pub fn new(module: &Module, function: &Function) -> Self {
        let tracks = |local: &crate::ir::Local| match (local.ty, local.initial) {
            (Type::INT | Type::UINT, None) => Trend::Unassigned,
            _ => Trend::Untracked,
        };
        let mut trends: Vec<Trend> = function.locals.iter().map(tracks).collect();
        let mut blocks = vec![Block::default(); function.instructions.len()];
        // Each open construct's blocks left, the instruction before its block, and its operation.
        let (mut open, mut stores) = (Vec::<(usize, usize, Op)>::new(), Vec::new());
        let mut breaks = Vec::new();
        for (index, instruction) in function.instructions.iter().enumerate() {
            match (instruction.op, instruction.op.effect()) {
                (Op::Store, _) => {
                    if let [pointer, value] = *function.operands(instruction)
                        && let ValueKind::Local(local) = pointer.kind()
                        && trends[local] != Trend::Untracked
                    {
                        trends[local] = trends[local].then(trend(module, function, value));
                        stores.push((index as u32, local as u32));
                    }
                }
                (Op::Call | Op::Access, _) => {
                    for operand in function.operands(instruction) {
                        if let ValueKind::Local(local) = operand.kind() {
                            trends[local] = Trend::Untracked;
                        }
                    }
                }
                (op, Effect::Construct) => {
                    open.push((function.block_count(instruction), index, op));
                    breaks.push(false);
                }
                (op, Effect::Terminator) => {
                    let (Some((left, before, construct)), Some(any)) =
                        (open.last_mut(), breaks.last_mut())
                    else {
                        continue;
                    };
                    let block = &mut blocks[std::mem::replace(before, index)];
                    *block =
                        Block { end: index as u32, breaks: block.breaks || op == Op::ExitLoop };
                    *any |= block.breaks && *construct != Op::Loop;
                    *left -= 1;
                    if *left == 0 {
                        open.pop();
                        if let (Some(true), Some(&(_, outer, _))) = (breaks.pop(), open.last()) {
                            blocks[outer].breaks = true;
                        }
                    }
                }
                _ => {}
            }
        }
        Self { blocks, trends, stores }
    }
}

impl Trend {
    fn then(self, store: Self) -> Self {
        match self {
            Self::Unassigned => Self::Steady,
            Self::Steady => store,
            _ if self == store => self,
            _ => Self::Any,
        }
    }
}

/// A guess, which the walk checks, at what storing `value` does to a variable.
fn trend(module: &Module, function: &Function, value: Value) -> Trend {
    let Some(index) = value.as_instruction() else { return Trend::Any };
    let instruction = &function.instructions[index];
    let step = function.operands(instruction).get(1).and_then(|step| step.as_constant());
    let is_positive = step.and_then(|id| module.constants.bits(id)).map(|bits| bits as i32 > 0);
    match (instruction.op, is_positive) {
        (Op::Add, Some(true)) | (Op::Subtract, Some(false)) => Trend::Rising,
        (Op::Subtract | Op::Divide | Op::ShiftRight, Some(true)) | (Op::Add, Some(false)) => {
            Trend::Falling
        }
        _ => Trend::Any,
    }
}
