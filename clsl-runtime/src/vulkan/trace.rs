//! Runs a ray program.

use ash::khr::ray_tracing_pipeline;
use ash::vk;
use clsl_ash::ash_0_38::{ShaderBindingTable, SpecializationMap, shader_stages};
use clsl_types::{BindingKind, Program, Stage};

use super::device::{Device, check_features};
use super::error::{Error, Result, driver, require};
use crate::{Primitives, Resources, Scene};

type Properties = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'static>;

impl Device {
    /// Runs a ray program's generation shader once for each point of a grid of `size`, and leaves what the
    /// program wrote in `resources`.
    ///
    /// # Errors
    ///
    /// If a resource is missing or does not fit, a scene leads to a hit group that the program lacks, the device cannot
    /// run the program, or the validation layer reports a problem.
    pub fn trace(
        &self,
        program: &Program,
        resources: &mut Resources,
        size: [u32; 3],
    ) -> Result<()> {
        let name = program.name();
        require!(program.stages().contains(Stage::RayGeneration), "`{name}` is no ray program");
        require!(shader_stages(program).next().is_some(), "`{name}` has no code for Vulkan");
        check_features(program.features(), self.features())?;
        let properties: Properties = self.properties();
        let table = ShaderBindingTable::new(program, &properties);
        self.check_trace(name, &properties, table.recursion_depth(), size)?;
        for resource in
            program.resources().filter(|one| one.kind() == BindingKind::AccelerationStructure)
        {
            check_hit_groups(program, resource.name(), resources.scene_for(program, resource)?)?;
        }
        self.with_job(program, |job| {
            let extension = ray_tracing_pipeline::Device::new(&self.instance.raw, job.raw);
            let (uploaded, point) =
                (job.upload(program, resources)?, vk::PipelineBindPoint::RAY_TRACING_KHR);
            let map = SpecializationMap::new(program);
            let values = map.info(&uploaded.bindings.specialization);
            let stages: Vec<_> = shader_stages(program)
                .map(|stage| Ok(job.shader(stage)?.specialization_info(&values)))
                .collect::<Result<_>>()?;
            let info = vk::RayTracingPipelineCreateInfoKHR::default()
                .layout(job.bind(program, point, &uploaded.bindings)?)
                .stages(&stages)
                .groups(table.groups())
                .max_pipeline_ray_recursion_depth(table.recursion_depth());
            let pipeline = job.own_pipeline(unsafe {
                extension.create_ray_tracing_pipelines(
                    Default::default(),
                    Default::default(),
                    &[info],
                    None,
                )
            })?;
            let count = table.groups().len() as u32;
            let handles = unsafe {
                extension.get_ray_tracing_shader_group_handles(
                    pipeline,
                    0,
                    count,
                    table.handles_size(),
                )
            };
            let bytes = table.bytes(&handles.map_err(driver)?);
            let address = job.aligned(
                &bytes,
                table.alignment(),
                vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR,
            )?;
            let ([generation, miss, hit, callable], [x, y, z]) = (table.regions(address), size);
            unsafe {
                job.raw.cmd_bind_pipeline(job.commands, point, pipeline);
                extension.cmd_trace_rays(
                    job.commands,
                    &generation,
                    &miss,
                    &hit,
                    &callable,
                    x,
                    y,
                    z,
                );
            }
            job.barrier();
            job.finish(&uploaded, resources)
        })
    }

    fn check_trace(
        &self,
        name: &str,
        properties: &Properties,
        depth: u32,
        size: [u32; 3],
    ) -> Result<()> {
        let most = properties.max_ray_recursion_depth;
        require!(depth <= most, "`{name}` nests {depth} traces, and the device allows {most}");
        let (limits, total) = (self.limits(), properties.max_ray_dispatch_invocation_count);
        let most: [u32; 3] = std::array::from_fn(|axis| {
            limits.max_compute_work_group_count[axis]
                .saturating_mul(limits.max_compute_work_group_size[axis])
        });
        require!(
            (0..3).all(|axis| size[axis] <= most[axis])
                && size.into_iter().map(u128::from).product::<u128>() <= total.into(),
            "the device launches at most {most:?} invocations, and {total} in all"
        );
        Ok(())
    }
}

/// Checks the hit groups that `scene` can select. Vulkan's behaviour is undefined if a hit selects a group past the end
/// of the table, or a group of the wrong kind.
fn check_hit_groups(program: &Program, name: &str, scene: &Scene) -> Result<()> {
    let groups = program.hit_groups();
    for (at, instance) in
        scene.instances.iter().enumerate().filter(|_| program.ray_depth() != Some(0))
    {
        for (geometry, count) in instance.geometries.iter().zip(1..) {
            let index = instance.hit_group.saturating_add(program.hit_groups_reached(count) - 1);
            let has_boxes = matches!(geometry.primitives, Primitives::Boxes(_));
            let fault = match groups.get(index as usize) {
                None => format!("`{}` has {}", program.name(), groups.len()),
                Some(group) if group.intersection.is_some() == has_boxes => continue,
                Some(_) if has_boxes => "its boxes need a group with an intersection shader".into(),
                Some(_) => "its triangles need a group with no intersection shader".into(),
            };
            return Err(Error::Input(format!(
                "the instance {at} of `{name}` leads to the hit group {index}, and {fault}"
            )));
        }
    }
    Ok(())
}
