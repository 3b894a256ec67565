//! The layouts, descriptor sets and pipelines of any program.

use ash::vk;
use clsl::Program;
use clsl::ash_0_38::{PipelineLayout, VertexInputState, shader_stages};

use super::{Gpu, Result, Target};

pub struct Layout {
    pub handle: vk::PipelineLayout,
    /// One set for each group, by its index.
    pub sets: Vec<vk::DescriptorSet>,
}

impl Layout {
    pub fn new(gpu: &Gpu, program: &Program) -> Result<Self> {
        let (device, plan) = (&gpu.device, PipelineLayout::new(program));
        let mut set_layouts = Vec::new();
        for set in plan.sets() {
            let made = unsafe { device.create_descriptor_set_layout(&set.create_info(), None) };
            set_layouts.push(gpu.own(made, ash::Device::destroy_descriptor_set_layout)?);
        }
        let made = unsafe { device.create_pipeline_layout(&plan.create_info(&set_layouts), None) };
        let handle = gpu.own(made, ash::Device::destroy_pipeline_layout)?;

        let (count, sizes) = (set_layouts.len() as u32, plan.pool_sizes(1));
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        let pool = unsafe { device.create_descriptor_pool(&pool, None) };
        let request = vk::DescriptorSetAllocateInfo::default()
            .set_layouts(&set_layouts)
            .descriptor_pool(gpu.own(pool, ash::Device::destroy_descriptor_pool)?);
        Ok(Self { handle, sets: unsafe { device.allocate_descriptor_sets(&request) }? })
    }

    /// The pipeline of a compute program that has this layout.
    pub fn compute_pipeline(&self, gpu: &Gpu, program: &Program) -> Result<vk::Pipeline> {
        self.compute_pipeline_of(gpu, stages(gpu, program)?[0])
    }

    pub fn compute_pipeline_of(
        &self,
        gpu: &Gpu,
        stage: vk::PipelineShaderStageCreateInfo<'_>,
    ) -> Result<vk::Pipeline> {
        let infos = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.handle)];
        let made = unsafe { gpu.device.create_compute_pipelines(Default::default(), &infos, None) };
        let first = made.map(|all| all[0]).map_err(|(_, error)| error);
        Ok(gpu.own(first, ash::Device::destroy_pipeline)?)
    }

    /// A pipeline that draws into `target` with `program`, which has this layout.
    pub fn pipeline(&self, gpu: &Gpu, target: &Target, program: &Program) -> Result<vk::Pipeline> {
        target.pipeline(
            gpu,
            vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages(gpu, program)?)
                .vertex_input_state(&VertexInputState::new(program).create_info())
                .layout(self.handle),
        )
    }
}

fn stages(gpu: &Gpu, program: &Program) -> Result<Vec<vk::PipelineShaderStageCreateInfo<'static>>> {
    let mut stages = Vec::new();
    for stage in shader_stages(program) {
        let module = unsafe { gpu.device.create_shader_module(&stage.module_info(), None) };
        stages.push(stage.create_info(gpu.own(module, ash::Device::destroy_shader_module)?));
    }
    Ok(stages)
}
