//! Makes a program's descriptor sets, fills them and binds them.

use std::collections::BTreeMap;

use ash::vk;
use clsl_ash::ash_0_38::{AccelerationStructure, CombinedImageSampler, Descriptor, PipelineLayout};
use clsl_types::{Binding, Program};

use super::attachments::Attachment;
use super::error::{Result, driver, require};
use super::job::Job;
use super::limits;

/// What is bound to one binding.
pub(super) type Bound = Box<dyn Descriptor>;

/// A combined image sampler in the general layout, in which the runner keeps every image.
pub(super) fn sampled(view: vk::ImageView, sampler: vk::Sampler) -> Bound {
    Box::new(CombinedImageSampler::new(view, sampler).layout(vk::ImageLayout::GENERAL))
}

/// Everything that a pipeline's shaders see.
#[derive(Default)]
pub(super) struct Bindings {
    /// The descriptors. The elements of an array are consecutive.
    pub descriptors: Vec<(Binding, Bound)>,
    /// The subpass inputs, by their `:attachment`.
    pub inputs: BTreeMap<u32, Attachment>,
    pub scenes: Vec<(Binding, vk::AccelerationStructureKHR)>,
    pub push_constants: Vec<u8>,
    pub specialization: Vec<u8>,
}

impl Job<'_> {
    /// Records the commands that bind `bindings`, and returns the pipeline layout for them.
    pub fn bind(
        &self,
        program: &Program,
        point: vk::PipelineBindPoint,
        bindings: &Bindings,
    ) -> Result<vk::PipelineLayout> {
        let arrays = || bindings.descriptors.chunk_by(|one, next| one.0 == next.0);
        let length =
            |binding| arrays().find(|all| all[0].0 == binding).map_or(0, <[_]>::len) as u32;
        let (raw, plan) = (self.raw, PipelineLayout::with_counts(program, length));
        let (count, most) = (plan.sets().len(), self.device.limits().max_bound_descriptor_sets);
        require!(
            count <= most as usize,
            "the program has {count} sets, and the device takes {most}"
        );
        limits::check_descriptors(self.device.limits(), program, &bindings.descriptors)?;
        let set_layouts: Vec<_> = (plan.sets().iter())
            .map(|set| unsafe { raw.create_descriptor_set_layout(&set.create_info(), None) })
            .map(|made| self.own(made, ash::Device::destroy_descriptor_set_layout))
            .collect::<Result<_>>()?;
        let layout = unsafe { raw.create_pipeline_layout(&plan.create_info(&set_layouts), None) };
        let layout = self.own(layout, ash::Device::destroy_pipeline_layout)?;
        for range in plan.push_constant_ranges() {
            let bytes = &bindings.push_constants;
            unsafe { raw.cmd_push_constants(self.commands, layout, range.stage_flags, 0, bytes) };
        }
        if count > 0 {
            let sets = self.sets(&plan, &set_layouts)?;
            let scenes: Vec<_> = (bindings.scenes.iter())
                .map(|(binding, handle)| (*binding, AccelerationStructure::new(handle)))
                .collect();
            let writes: Vec<_> = (arrays().flat_map(|all| all.iter().zip(0..)))
                .map(|((binding, bound), element)| {
                    bound.write(sets[binding.group() as usize], *binding).dst_array_element(element)
                })
                .chain(
                    scenes.iter().map(|(binding, scene)| {
                        scene.write(sets[binding.group() as usize], *binding)
                    }),
                )
                .collect();
            let offsets = vec![0; program.bindings().filter(|one| one.is_dynamic()).count()];
            unsafe {
                raw.update_descriptor_sets(&writes, &[]);
                raw.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &offsets);
            }
        }
        Ok(layout)
    }

    fn sets(
        &self,
        plan: &PipelineLayout,
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>> {
        let sizes = plan.pool_sizes(1);
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layouts.len() as u32)
            .pool_sizes(&sizes);
        let pool = unsafe { self.raw.create_descriptor_pool(&info, None) };
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.own(pool, ash::Device::destroy_descriptor_pool)?)
            .set_layouts(layouts);
        unsafe { self.raw.allocate_descriptor_sets(&info) }.map_err(driver)
    }
}
