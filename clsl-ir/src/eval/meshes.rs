//! Runs a task stage and the mesh stage after it, and gathers the meshes.

use std::ops::Range;

use super::invocation::{Invocation, World};
use super::workgroups::{Workgroup, grid};
use super::{Evaluated, Executable, Resources, Varyings};
use crate::ir::launches::{MOST_ALONG_AXIS, MOST_IN_ALL};
use crate::ir::{BuiltIn, Execution, Role, Slot};

/// What one workgroup of a mesh stage made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The outputs of each vertex.
    pub vertices: Vec<Varyings>,
    /// The outputs of each primitive that is not culled.
    pub primitives: Vec<Varyings>,
}

/// The cells of a task's payload, and which of them hold a value.
type Payload = (Vec<u64>, Vec<bool>);

/// The step that sets the size of a mesh, and its counts of vertices and of primitives.
type Size = (usize, [u32; 2]);

impl Executable {
    /// Runs `groups` workgroups of `task`, or of this mesh stage if there is no task stage. Returns the meshes in the
    /// order that they are drawn.
    pub fn meshes(
        &self,
        task: Option<&Self>,
        groups: [u32; 3],
        resources: &mut Resources,
    ) -> Evaluated<Vec<Mesh>> {
        let mut meshes = Vec::new();
        let Some(task) = task else {
            self.make_meshes(groups, None, resources, &mut meshes)?;
            return Ok(meshes);
        };
        let mut workgroup = Workgroup::new(task)?;
        for group in grid(groups) {
            let (mut world, mut counts) = (task.world(resources)?, [0; 3]);
            workgroup.run(&mut world, [group, groups], &mut |lanes, _| {
                counts = task.shared_operands(lanes)?;
                let total = counts.iter().map(|count| u128::from(*count)).product::<u128>();
                if counts.iter().any(|count| *count > MOST_ALONG_AXIS) || total > MOST_IN_ALL.into()
                {
                    return task.undefined_at(lanes[0].next - 1, "this launches too many meshes");
                }
                Ok(())
            })?;
            let payload = task.payload_cells().map(|cells| {
                (world.shared[cells.clone()].to_vec(), world.shared_defined[cells].to_vec())
            });
            self.make_meshes(counts, payload.as_ref(), resources, &mut meshes)?;
        }
        Ok(meshes)
    }

    fn undefined_at<T>(&self, step: usize, what: &str) -> Evaluated<T> {
        Err(self.fault_at(step, format!("{what}, so the result is undefined")))
    }

    fn payload_cells(&self) -> Option<Range<usize>> {
        Some(self.globals[self.module.task_payload()?.index()].range())
    }

    /// The `:uint` operands of the step that all the invocations have just passed.
    fn shared_operands<const N: usize>(&self, lanes: &[Invocation]) -> Evaluated<[u32; N]> {
        let step = lanes[0].next - 1;
        let given = |lane: &Invocation| -> [u32; N] {
            std::array::from_fn(|index| lane.cells[self.steps[step].operands[index].at] as u32)
        };
        match lanes.iter().all(|lane| given(lane) == given(&lanes[0])) {
            true => Ok(given(&lanes[0])),
            false => self.undefined_at(step, "the invocations give this different counts"),
        }
    }

    fn make_meshes(
        &self,
        groups: [u32; 3],
        payload: Option<&Payload>,
        resources: &mut Resources,
        meshes: &mut Vec<Mesh>,
    ) -> Evaluated<()> {
        let (_, capacity) = self.entry("mesh", |execution| {
            let Execution::Mesh { max_vertices, max_primitives, .. } = execution else {
                return None;
            };
            Some([max_vertices, max_primitives])
        })?;
        let mut workgroup = Workgroup::new(self)?;
        for group in grid(groups) {
            let (mut world, mut size) = (self.world(resources)?, None);
            if let Some((cells, (given, defined))) = self.payload_cells().zip(payload)
                && cells.len() == given.len()
            {
                world.shared[cells.clone()].copy_from_slice(given);
                world.shared_defined[cells].copy_from_slice(defined);
            }
            workgroup.run(&mut world, [group, groups], &mut |lanes, world| {
                let (step, counts) = (lanes[0].next - 1, self.shared_operands(lanes)?);
                if size.replace((step, counts)).is_some() {
                    self.undefined_at(step, "this sets the mesh's size a second time")
                } else if counts[0] > capacity[0] || counts[1] > capacity[1] {
                    self.undefined_at(step, "this size is past the stage's most")
                } else if self.is_written_past(world, capacity, [0, 0]) {
                    self.undefined_at(step, "the mesh is written before this sets its size")
                } else {
                    Ok(())
                }
            })?;
            let size = size.unwrap_or((self.steps.len() - 1, [0, 0]));
            meshes.push(self.gather(&world, capacity, size)?);
        }
        Ok(())
    }

    /// Each per-vertex or per-primitive output: its slot, its cells, the number of cells per element,
    /// and its scalar type.
    fn mesh_outputs(
        &self,
        capacity: [u32; 2],
        of_primitives: bool,
    ) -> impl Iterator<Item = (Slot, Range<usize>, usize, crate::types::Scalar)> {
        let roles = self.module.globals.iter().filter_map(|(_, global)| {
            if let Role::Output(interface) = global.role { Some(interface) } else { None }
        });
        let own = self.interface(false).zip(roles);
        own.filter(move |(_, interface)| interface.per_primitive == of_primitives).map(
            move |((slot, place, scalar), _)| {
                let width = place.size / capacity[usize::from(of_primitives)] as usize;
                (slot, place.range(), width, scalar)
            },
        )
    }

    fn is_written_past(&self, world: &World, capacity: [u32; 2], counts: [u32; 2]) -> bool {
        [false, true].into_iter().zip(counts).any(|(of_primitives, count)| {
            self.mesh_outputs(capacity, of_primitives).any(|(_, cells, width, _)| {
                world.shared_defined[cells][count as usize * width..].contains(&true)
            })
        })
    }

    /// The written outputs of one vertex or one primitive, and whether all its outputs have been written.
    fn element(
        &self,
        world: &World,
        capacity: [u32; 2],
        of_primitives: bool,
        index: u32,
    ) -> (Varyings, bool) {
        let (mut outputs, mut is_whole) = (Varyings::default(), true);
        for (slot, cells, width, scalar) in self.mesh_outputs(capacity, of_primitives) {
            let first = cells.start + index as usize * width;
            if world.shared_defined[first..first + width].contains(&false) {
                is_whole = false;
                continue;
            }
            let numbers = world.shared[first..first + width].iter().map(|cell| scalar.float(*cell));
            outputs = outputs.with(slot, &numbers.collect::<Vec<_>>());
        }
        (outputs, is_whole)
    }

    fn gather(&self, world: &World, capacity: [u32; 2], (step, counts): Size) -> Evaluated<Mesh> {
        if self.is_written_past(world, capacity, counts) {
            return self.undefined_at(step, "the mesh is written past its size");
        }
        let (vertices, are_whole): (Vec<_>, Vec<_>) =
            (0..counts[0]).map(|index| self.element(world, capacity, false, index)).unzip();
        let mut primitives = Vec::new();
        for index in 0..counts[1] {
            let (outputs, is_whole) = self.element(world, capacity, true, index);
            let indices = outputs.get(Slot::BuiltIn(BuiltIn::PrimitiveIndices)).unwrap_or_default();
            let named = || indices.iter().map(|vertex| are_whole.get(*vertex as usize));
            if named().any(|vertex| vertex.is_none()) {
                return self
                    .undefined_at(step, &format!("primitive {index} has an index past this size"));
            } else if outputs.get(Slot::BuiltIn(BuiltIn::CullPrimitive)) == Some(&[1.0]) {
                continue;
            } else if !is_whole || named().any(|vertex| vertex != Some(&true)) {
                let what =
                    format!("primitive {index} of this mesh, or a vertex of it, is never set");
                return self.undefined_at(step, &what);
            }
            primitives.push(outputs);
        }
        Ok(Mesh { vertices, primitives })
    }
}
