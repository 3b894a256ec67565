//! The layouts of a program's descriptor sets and of its pipeline.

use std::sync::Arc;

use clsl_ash::ash_0_38::ash::vk;
use clsl_ash::ash_0_38::{descriptor_type, stage_flags};
use clsl_types::{Binding, Program, Stages};
use vulkano::descriptor_set::layout::{DescriptorSetLayoutBinding, DescriptorSetLayoutCreateInfo};
use vulkano::device::Device;
use vulkano::pipeline::PipelineLayout;
use vulkano::pipeline::layout::{PipelineDescriptorSetLayoutCreateInfo, PushConstantRange};
use vulkano::shader::ShaderStages;
use vulkano::{Validated, VulkanError};

/// vulkano has no flag for all stages, and refuses a stage whose extension is off. So a binding that every stage may
/// see is made visible to the stages that `device` has.
fn visibility(device: &Device, stages: Stages) -> ShaderStages {
    let flags = stage_flags(stages);
    if flags != vk::ShaderStageFlags::ALL {
        return flags.into();
    }
    let has = |stage: &clsl_types::Stage| match stage.facts() {
        facts if facts.is_of_rays => device.enabled_extensions().khr_ray_tracing_pipeline,
        facts if facts.is_extension => device.enabled_extensions().ext_mesh_shader,
        _ => true,
    };
    let each = stages.iter().filter(has).map(|stage| stage_flags(stage.into()));
    each.fold(ShaderStages::empty(), |all, one| all | one.into())
}

fn set_of(
    device: &Device,
    bindings: impl IntoIterator<Item = Binding>,
) -> DescriptorSetLayoutCreateInfo {
    let entry = |binding: Binding| {
        let kind = descriptor_type(binding).try_into();
        let entry = DescriptorSetLayoutBinding {
            descriptor_count: binding.count().unwrap_or(1),
            stages: visibility(device, binding.stages()),
            ..DescriptorSetLayoutBinding::descriptor_type(
                kind.expect("vulkano has every type of descriptor"),
            )
        };
        (binding.number(), entry)
    };
    DescriptorSetLayoutCreateInfo {
        bindings: bindings.into_iter().map(entry).collect(),
        ..Default::default()
    }
}

/// The layout of the set at `index` of `program`. An array whose length the host chooses has one element.
pub fn set_layout_info(
    device: &Device,
    program: &Program,
    index: u32,
) -> DescriptorSetLayoutCreateInfo {
    set_of(device, program.bindings().filter(|binding| binding.group() == index))
}

/// The sets and the push constants of `program`, as plain data. An array whose length the host chooses has
/// one element, until you set its `descriptor_count`.
pub fn pipeline_layout_info(
    device: &Device,
    program: &Program,
) -> PipelineDescriptorSetLayoutCreateInfo {
    let pushed = program.blocks().filter(|block| block.binding().is_none());
    let ranges = pushed.map(|block| PushConstantRange {
        stages: visibility(device, block.stages()),
        offset: 0,
        size: block.size(),
    });
    PipelineDescriptorSetLayoutCreateInfo {
        flags: Default::default(),
        set_layouts: program.layout_entries().into_iter().map(|set| set_of(device, set)).collect(),
        push_constant_ranges: ranges.collect(),
    }
}

/// Makes the layout that [`pipeline_layout_info`] describes.
///
/// # Errors
///
/// If vulkano or the driver refuses it.
pub fn pipeline_layout(
    device: &Arc<Device>,
    program: &Program,
) -> Result<Arc<PipelineLayout>, Validated<VulkanError>> {
    let info =
        pipeline_layout_info(device, program).into_pipeline_layout_create_info(device.clone());
    PipelineLayout::new(device.clone(), info.map_err(|failure| failure.error)?)
}
