//! Runs the workgroups of a compute, a task or a mesh stage, one at a time.

use clsl_base::Id;
use clsl_types::Stage;

use super::invocation::{Invocation, Stop, World};
use super::prepare::{CELLS, too_large};
use super::stages::mistake;
use super::{Evaluated, Executable, Resources};
use crate::ir::{BuiltIn, Execution, Function};

/// The invocations of one workgroup, which are reused for each workgroup in turn.
pub(super) struct Workgroup<'a> {
    executable: &'a Executable,
    function: Id<Function>,
    size: [u32; 3],
    /// How many invocations it has.
    count: usize,
    lanes: Vec<Invocation>,
}

/// A callback that runs when all the invocations have stopped to launch meshes, or to set the size of a mesh.
pub(super) type AtMesh<'a> = &'a mut dyn FnMut(&[Invocation], &World) -> Evaluated<()>;

impl<'a> Workgroup<'a> {
    pub fn new(executable: &'a Executable) -> Evaluated<Self> {
        let module = &executable.module;
        let (function, size) = executable.entry("compute", Execution::workgroup_size)?;
        let size = module.specialized_size(size);
        if size.contains(&0) {
            return Err(mistake("a workgroup's size cannot be 0".into()));
        }
        let subgroup = executable.subgroup_size();
        let needs_full =
            module.modes.subgroup_size.is_some() || !module.types.cooperatives.is_empty();
        if needs_full && !(size[0] as usize).is_multiple_of(subgroup) {
            let message = format!(
                "the workgroup's x, {}, must be a multiple of the subgroups' size, {subgroup}",
                size[0]
            );
            return Err(mistake(message)
                .help("on the CPU that is 32, unless the stage has a `:subgroup-size`"));
        }
        let count =
            size.iter().fold(1, |count: usize, length| count.saturating_mul(*length as usize));
        // If the invocations never wait for each other, they can reuse one invocation's cells in turn.
        let meet =
            executable.has_subgroups || executable.steps.iter().any(|step| step.op.is_collective());
        let together = if meet { count } else { 1 };
        if together.saturating_mul(executable.cells.len().max(1)) > CELLS {
            return Err(too_large(module));
        }
        let lanes = vec![Invocation::new(executable); together];
        Ok(Self { executable, function, size, count, lanes })
    }

    /// Runs the workgroup at the position `group` among `groups`, on the shared cells that `world` has now.
    pub fn run(
        &mut self,
        world: &mut World,
        [group, groups]: [[u32; 3]; 2],
        at_mesh: AtMesh,
    ) -> Evaluated<()> {
        let (executable, size, together) = (self.executable, self.size, self.lanes.len());
        for (index, local) in grid(size).enumerate() {
            let global =
                [0, 1, 2].map(|at| group[at].wrapping_mul(size[at]).wrapping_add(local[at]));
            let lane = &mut self.lanes[index % together];
            lane.start(executable, self.function);
            lane.set_built_in(executable, BuiltIn::GlobalInvocationId, &global);
            lane.set_built_in(executable, BuiltIn::LocalInvocationId, &local);
            lane.set_built_in(executable, BuiltIn::LocalInvocationIndex, &[index as u32]);
            lane.set_built_in(executable, BuiltIn::WorkgroupId, &group);
            lane.set_built_in(executable, BuiltIn::WorkgroupCount, &groups);
            lane.join_subgroup(executable, index, self.count);
            if (index + 1) % together != 0 {
                continue;
            }
            loop {
                let stop = executable.run_together(&mut self.lanes, world, "workgroup")?;
                if stop == Stop::Finished {
                    break;
                } else if stop == Stop::Mesh {
                    at_mesh(&self.lanes, world)?;
                }
            }
        }
        Ok(())
    }
}

impl Executable {
    /// Runs `groups` workgroups of a compute shader, one after another.
    pub fn dispatch(&self, groups: [u32; 3], resources: &mut Resources) -> Evaluated<()> {
        self.entry("compute", |stage| {
            matches!(stage, Execution::Workgroups(Stage::Compute, _)).then_some(())
        })?;
        let (fuel, mut workgroup) = (resources.fuel, Workgroup::new(self)?);
        let mut world = self.world(resources)?;
        for group in grid(groups) {
            world.shared.fill(0);
            world.shared_defined = self.zeroed_cells();
            world.fuel = fuel;
            workgroup.run(&mut world, [group, groups], &mut |_, _| Ok(()))?;
        }
        Ok(())
    }
}

/// Every position in a box, with x changing fastest.
pub(super) fn grid([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
