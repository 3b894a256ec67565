//! Runs a compute program.

use ash::vk;
use clsl_ash::ash_0_38::{SpecializationMap, shader_stages};
use clsl_types::Program;

use super::device::Device;
use super::error::{Error, Result, require};
use crate::Resources;

impl Device {
    /// Runs `workgroups` of a compute program, and leaves what it wrote in `resources`.
    ///
    /// # Errors
    ///
    /// If a resource is missing or does not fit, the device cannot run the program, or the
    /// validation layer says anything.
    pub fn dispatch(
        &self,
        program: &Program,
        resources: &mut Resources,
        workgroups: [u32; 3],
    ) -> Result<()> {
        let name = program.name();
        let (Some(stage), Some(size)) = (shader_stages(program).next(), program.workgroup_size())
        else {
            return Err(Error::Input(format!("`{name}` has no compute shader to dispatch")));
        };
        let (bits, mut size) = (resources.specialized_bits(program)?, size);
        for (one, bits) in program.specializations().zip(bits) {
            (0..3)
                .filter(|axis| one.workgroup_axes()[*axis])
                .for_each(|axis| size[axis] = bits as u32);
        }
        require!(!size.contains(&0), "a workgroup's size cannot be 0");
        let limits = self.limits();
        let within = |counts: [u32; 3], most: [u32; 3]| (0..3).all(|i| counts[i] <= most[i]);
        let most = limits.max_compute_work_group_count;
        require!(within(workgroups, most), "the device dispatches at most {most:?} workgroups");
        require!(
            within(size, limits.max_compute_work_group_size)
                && size.into_iter().fold(1, u32::saturating_mul)
                    <= limits.max_compute_work_group_invocations,
            "the workgroup of `{name}`, {size:?}, is too large for the device"
        );
        self.with_job(program, |job| {
            let uploaded = job.upload(program, resources)?;
            let point = vk::PipelineBindPoint::COMPUTE;
            let map = SpecializationMap::new(program);
            let values = map.info(&uploaded.bindings.specialization);
            let info = vk::ComputePipelineCreateInfo::default()
                .layout(job.bind(program, point, &uploaded.bindings)?)
                .stage(job.shader(stage)?.specialization_info(&values));
            let pipeline = job.own_pipeline(unsafe {
                job.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            })?;
            let [x, y, z] = workgroups;
            unsafe {
                job.raw.cmd_bind_pipeline(job.commands, point, pipeline);
                job.raw.cmd_dispatch(job.commands, x, y, z);
            }
            job.barrier();
            job.finish(&uploaded, resources)
        })
    }
}
