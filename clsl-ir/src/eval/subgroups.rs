//! Runs the operations of subgroups, whose invocations reconverge as early as they can.

use super::invocation::{Invocation, Stop, World};
use super::prepare::Step;
use super::{Defined, Evaluated, Executable};
use crate::ir::meaning::{self, Scalars};
use crate::ir::{BuiltIn, Op, Sweep};
use crate::types::Scalar;

/// The default subgroup size. Unless its stage asks for another size, a workgroup is split in order into subgroups of
/// this size. A quad forms a subgroup by itself.
pub(super) const SUBGROUP_SIZE: usize = 32;

impl Invocation {
    /// Sets the subgroup built-ins. `index` is this invocation's number among the `count` of its workgroup or quad.
    pub fn join_subgroup(&mut self, executable: &Executable, index: usize, count: usize) {
        let size = executable.subgroup_size();
        for (built_in, number) in [
            (BuiltIn::SubgroupSize, size),
            (BuiltIn::SubgroupInvocationId, index % size),
            (BuiltIn::SubgroupId, index / size),
            (BuiltIn::SubgroupCount, count.div_ceil(size)),
        ] {
            self.set_built_in(executable, built_in, &[number as u32]);
        }
    }
}

impl Executable {
    pub(super) fn subgroup_size(&self) -> usize {
        self.module.modes.subgroup_size.map_or(SUBGROUP_SIZE, |size| size as usize)
    }

    /// Keeps running the invocations until none is waiting for its subgroup.
    pub(super) fn run_subgroups(
        &self,
        lanes: &mut [Invocation],
        stops: &mut [Stop],
        world: &mut World,
    ) -> Evaluated<()> {
        let size = self.subgroup_size();
        for (lanes, stops) in lanes.chunks_mut(size).zip(stops.chunks_mut(size)) {
            while let active @ [first, ..] = &self.hindmost(lanes, stops)[..] {
                let at = lanes[*first].next - 1;
                let step = &self.steps[at];
                let done = match step.op.needs_whole_subgroup() {
                    true => super::cooperative::operate(step, lanes, active.len(), world),
                    false => operate(step, lanes, active, size),
                };
                done.map_err(|what| {
                    self.fault_at(at, format!("{what}, so the result is undefined"))
                })?;
                for &lane in active {
                    stops[lane] = lanes[lane].run(world)?;
                }
            }
        }
        Ok(())
    }

    /// The waiting invocations that have made the least progress. No other invocation can still catch up with them.
    fn hindmost(&self, lanes: &[Invocation], stops: &[Stop]) -> Vec<usize> {
        let waiting = (0..lanes.len()).filter(|lane| stops[*lane] == Stop::Subgroup);
        let waiting: Vec<_> = waiting.map(|lane| (self.progress(&lanes[lane]), lane)).collect();
        let least = waiting.iter().map(|(progress, _)| progress).min();
        let hindmost = waiting.iter().filter(|(progress, _)| Some(progress) == least);
        hindmost.map(|(_, lane)| *lane).collect()
    }

    /// An invocation's progress: its enclosing loops with their iteration counts, its calls and its step, outermost
    /// first. These lists sort in execution order.
    fn progress(&self, lane: &Invocation) -> Vec<(usize, u64)> {
        let mut progress = Vec::new();
        for at in lane.calls.iter().copied().chain([lane.next - 1]) {
            for (construct, round) in self.constructs.iter().zip(&lane.rounds) {
                if let [first, .., end] = construct.starts[..]
                    && (first..end).contains(&at)
                {
                    progress.push((first - 1, *round));
                }
            }
            progress.push((at, 0));
        }
        progress
    }
}

/// Gives each active invocation the step's result.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn operate(step: &Step, lanes: &mut [Invocation], active: &[usize], size: usize) -> Defined<()> {
    let scalar = step.result.ty.scalar().unwrap_or(Scalar::Uint);
    for (rank, &own) in active.iter().enumerate() {
        for component in 0..step.result.size {
            let cell = |lane: usize, operand: usize, component: usize| {
                lanes[lane].cells[step.operands[operand].at + component]
            };
            let from = |source: usize| match active.contains(&source) {
                true => Ok(cell(source, 0, component)),
                false => Err(format!("the subgroup's invocation {source} is not here")),
            };
            let voters = || active.iter().filter(|lane| cell(**lane, 0, 0) == 1);
            let result = match step.op {
                Op::SubgroupElect => (rank == 0).into(),
                Op::SubgroupAll => (voters().count() == active.len()).into(),
                Op::SubgroupAny => (voters().count() > 0).into(),
                Op::SubgroupBallot => {
                    let in_word = voters().filter(|lane| **lane / 32 == component);
                    in_word.map(|lane| 1u64 << (lane % 32)).sum()
                }
                Op::SubgroupFirst => cell(active[0], 0, component),
                Op::SubgroupBroadcast if cell(own, 1, 0) != cell(active[0], 1, 0) => {
                    return Err("the invocations of a subgroup name different ones here".into());
                }
                Op::SubgroupBroadcast | Op::SubgroupShuffle => from(cell(own, 1, 0) as usize)?,
                Op::SubgroupShuffleXor => from(own ^ cell(own, 1, 0) as usize)?,
                Op::QuadSwap => from(own ^ (step.operands[1].at + 1))?,
                Op::QuadBroadcast => from(own & !3 | cell(own, 1, 0) as usize)?,
                arithmetic => {
                    let cluster = step.operands.get(2).map_or(size, |cluster| cluster.at);
                    if cluster > size {
                        return Err("this cluster is larger than the subgroup".into());
                    }
                    let before = |end: usize| active.partition_point(|lane| *lane < end);
                    let start = own - own % cluster;
                    let swept = match Sweep::ALL[step.operands[1].at] {
                        Sweep::Reduce => &active[before(start)..before(start + cluster)],
                        Sweep::Inclusive => &active[..=rank],
                        Sweep::Exclusive => &active[..rank],
                    };
                    let cells = swept.iter().map(|lane| cell(*lane, 0, component));
                    combine(arithmetic, scalar, cells)?
                }
            };
            lanes[own].cells[step.result.at + component] = result;
        }
    }
    Ok(())
}

/// Combines `cells` with a subgroup operation. If there are none, it returns the operation's identity.
fn combine(op: Op, scalar: Scalar, mut cells: impl Iterator<Item = u64>) -> Defined<u64> {
    let (op, scalars) = (meaning::combined_by(op), Scalars { from: scalar, to: scalar });
    let both = meaning::of(op, scalar).ok_or("this is no operation of a subgroup")?;
    let first = cells.next().unwrap_or(meaning::identity(op, scalar));
    Ok(cells.try_fold(first, |so_far, next| both(scalars, so_far, next, 0))?)
}
