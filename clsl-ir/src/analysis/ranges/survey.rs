//! A first pass that finds what the walk must know in advance: which blocks leave a loop, and how variables change.

use clsl_base::CollectVec;

use crate::ir::{Function, Local, Module, Op, Structure, Value, ValueKind};

/// How a variable is changed by the stores after its first store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trend {
    Unassigned,
    Steady,
    Rising,
    Falling,
    Any,
    /// The variable is not an integer, or something other than its own loads and stores can access it.
    Untracked,
}

pub(super) struct Survey<'a> {
    pub structure: &'a Structure,
    /// Whether each block leaves an enclosing loop, indexed by the position of the instruction before the block.
    pub breaks: Vec<bool>,
    /// The trend of each local variable.
    pub trends: Vec<Trend>,
    /// The position and the local of each store to an integer, in order.
    pub stores: Vec<(u32, u32)>,
}

impl<'a> Survey<'a> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn new(module: &Module, function: &Function, structure: &'a Structure) -> Self {
        let tracks = |local: &Local| match (local.ty, local.initial) {
            (ty, None) if ty.is_scalar() && super::is_integer(ty) => Trend::Unassigned,
            _ => Trend::Untracked,
        };
        let mut trends: Vec<Trend> = function.locals.iter().map(tracks).collect_vec();
        let mut breaks = vec![false; function.instructions.len()];
        let mut stores = Vec::new();
        for (index, instruction) in function.instructions.iter().enumerate() {
            match instruction.op {
                Op::Store => {
                    if let [pointer, value] = *function.operands(instruction)
                        && let ValueKind::Local(local) = pointer.kind()
                        && trends[local] != Trend::Untracked
                    {
                        trends[local] = trends[local].then(trend(module, function, value));
                        stores.push((index as u32, local as u32));
                    }
                }
                Op::Call | Op::Access => {
                    for operand in function.operands(instruction) {
                        if let ValueKind::Local(local) = operand.kind() {
                            trends[local] = Trend::Untracked;
                        }
                    }
                }
                Op::ExitLoop => {
                    let (left, mut inner) = (structure.innermost_loop(index), index);
                    while structure.parent(inner) != left
                        && let Some((block, parent)) =
                            structure.block(inner).zip(structure.parent(inner))
                        && !std::mem::replace(&mut breaks[block], true)
                    {
                        inner = parent;
                    }
                }
                _ => {}
            }
        }
        Self { structure, breaks, trends, stores }
    }
}

impl Trend {
    fn then(self, store: Self) -> Self {
        match self {
            Self::Unassigned => Self::Steady,
            Self::Steady => store,
            _ if self == store => self,
            Self::Rising | Self::Falling | Self::Any | Self::Untracked => Self::Any,
        }
    }
}

/// Guesses how storing `value` changes a variable. The walk checks the guess.
fn trend(module: &Module, function: &Function, value: Value) -> Trend {
    let Some(index) = value.as_instruction() else { return Trend::Any };
    let instruction = &function.instructions[index];
    let step = function.operands(instruction).get(1).and_then(|step| step.as_constant());
    // An unsigned step with its highest bit set is a negative one that has wrapped.
    let sign = instruction.ty.scalar().map_or(0, |scalar| 1 << (scalar.width() - 1));
    let is_positive =
        step.and_then(|id| module.constants.integer(id)).map(|step| (1..sign).contains(&step));
    match (instruction.op, is_positive) {
        (Op::Add, Some(true)) | (Op::Subtract, Some(false)) => Trend::Rising,
        (Op::Subtract | Op::Divide | Op::ShiftRight, Some(true)) | (Op::Add, Some(false)) => {
            Trend::Falling
        }
        _ => Trend::Any,
    }
}
