//! Runs a compute program.

use ash::vk;
use clsl_ash::ash_0_38::{SpecializationMap, shader_stages};
use clsl_types::{Program, Stage};

use super::device::Device;
use super::error::{Error, Result, require};
use super::limits;
use crate::Resources;

impl Device {
    /// Runs `workgroups` of a compute program, and leaves what it wrote in `resources`.
    ///
    /// # Errors
    ///
    /// If a resource is missing or does not fit, the device cannot run the program, or the validation
    /// layer reports a problem.
    pub fn dispatch(
        &self,
        program: &Program,
        resources: &mut Resources,
        workgroups: [u32; 3],
    ) -> Result<()> {
        require!(program.mesh_shape().is_none(), "`{}` makes meshes: draw it", program.name());
        require!(
            !program.stages().contains(Stage::RayGeneration),
            "`{}` is a ray program: trace it",
            program.name()
        );
        let size = resources.workgroup_size(program)?;
        let Some(stage) = shader_stages(program).next() else {
            return Err(Error::Input(format!("`{}` is not compiled for Vulkan", program.name())));
        };
        limits::check_dispatch(
            self.limits(),
            program,
            &resources.specialized(program)?,
            size,
            workgroups,
        )?;
        limits::check_subgroups(self.subgroups(), program, size)?;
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
