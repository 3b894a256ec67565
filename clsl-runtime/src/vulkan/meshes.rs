//! Checks a draw of meshes against a device's limits, past which Vulkan's behaviour is undefined.

use ash::vk;
use clsl_types::{MeshShape, Program, Stage};

use super::device::Device;
use super::error::{Result, require};
use super::limits::shared_size;

/// A device's limits for the task stage or for the mesh stage.
struct StageLimits {
    stage: Stage,
    size: [u32; 3],
    invocations: u32,
    workgroups: [u32; 3],
    total_workgroups: u32,
    shared_size: u32,
}

fn fits(counts: [u32; 3], most: [u32; 3], total: u32) -> bool {
    (0..3).all(|axis| counts[axis] <= most[axis])
        && counts.into_iter().map(u128::from).product::<u128>() <= total.into()
}

/// Checks a draw of `workgroups` workgroups of a program's first stage, each of size `first`. The
/// device must support mesh shaders.
pub(super) fn check(
    device: &Device,
    program: &Program,
    mesh: MeshShape,
    first: [u32; 3],
    workgroups: [u32; 3],
) -> Result<()> {
    let own: vk::PhysicalDeviceMeshShaderPropertiesEXT<'_> = device.properties();
    let both = [
        StageLimits {
            stage: Stage::Task,
            size: own.max_task_work_group_size,
            invocations: own.max_task_work_group_invocations,
            workgroups: own.max_task_work_group_count,
            total_workgroups: own.max_task_work_group_total_count,
            shared_size: own.max_task_shared_memory_size,
        },
        StageLimits {
            stage: Stage::Mesh,
            size: own.max_mesh_work_group_size,
            invocations: own.max_mesh_work_group_invocations,
            workgroups: own.max_mesh_work_group_count,
            total_workgroups: own.max_mesh_work_group_total_count,
            shared_size: own.max_mesh_shared_memory_size,
        },
    ];
    let present = both.into_iter().filter(|limits| program.stages().contains(limits.stage));
    for (position, limits) in present.enumerate() {
        let (name, stage) = (program.name(), limits.stage);
        let size = if position == 0 { first } else { mesh.workgroup_size };
        require!(
            fits(size, limits.size, limits.invocations),
            "the {stage} shader of `{name}` has a workgroup of {size:?}, which is too large for the device"
        );
        require!(
            position > 0 || fits(workgroups, limits.workgroups, limits.total_workgroups),
            "the device draws at most {:?} workgroups, and {} in all",
            limits.workgroups,
            limits.total_workgroups
        );
        let (shared, most) =
            (shared_size(program.spirv(stage).unwrap_or_default()), limits.shared_size);
        require!(
            shared <= most.into(),
            "the shared variables of the {stage} shader of `{name}` take {shared} bytes, and the device has {most}"
        );
    }
    Ok(())
}
