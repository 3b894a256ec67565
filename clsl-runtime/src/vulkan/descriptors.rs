//! Lays out a program's descriptor sets, fills them and binds them.

use std::slice;

use ash::vk;
use clsl_types::{Binding, BindingKind, Dimension, Stages};

use super::error::{Result, driver, require};
use super::formats;
use super::job::{Buffer, Job};

/// What is bound to one binding.
#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

impl Descriptor {
    pub fn buffer(buffer: Buffer) -> Self {
        Self::Buffer(
            vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE),
        )
    }

    pub fn image(image_view: vk::ImageView, sampler: vk::Sampler) -> Self {
        let image_layout = vk::ImageLayout::GENERAL;
        Self::Image(vk::DescriptorImageInfo { sampler, image_view, image_layout })
    }
}

/// Everything that a pipeline's shaders see.
#[derive(Default)]
pub(super) struct Bindings {
    pub descriptors: Vec<(Binding, Descriptor)>,
    pub push_constants: Option<(Stages, Vec<u8>)>,
}

impl Job<'_> {
    /// Records the binding of `bindings`, and gives the layout of the pipeline that takes them.
    pub fn bind(
        &self,
        point: vk::PipelineBindPoint,
        bindings: &Bindings,
    ) -> Result<vk::PipelineLayout> {
        let descriptors = &bindings.descriptors;
        let count = descriptors.iter().map(|(binding, _)| binding.group() + 1).max().unwrap_or(0);
        let most = self.device.limits().max_bound_descriptor_sets;
        require!(count <= most, "the program has {count} sets, and the device takes {most}");
        let set_layouts: Vec<_> =
            (0..count).map(|set| self.set_layout(descriptors, set)).collect::<Result<_>>()?;
        let push = bindings.push_constants.as_ref().map(|(stages, bytes)| {
            let range = vk::PushConstantRange::default().size(bytes.len() as u32);
            (range.stage_flags(formats::stages(*stages)), bytes)
        });
        let range = push.map(|(range, _)| range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(range.as_slice());
        let layout = unsafe { self.raw.create_pipeline_layout(&info, None) };
        let layout = self.own(layout, ash::Device::destroy_pipeline_layout)?;
        if let Some((range, bytes)) = push {
            unsafe {
                self.raw.cmd_push_constants(self.commands, layout, range.stage_flags, 0, bytes);
            }
        }
        if count > 0 {
            let sets = self.filled_sets(descriptors, &set_layouts)?;
            unsafe {
                self.raw.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &[]);
            }
        }
        Ok(layout)
    }

    fn set_layout(
        &self,
        descriptors: &[(Binding, Descriptor)],
        set: u32,
    ) -> Result<vk::DescriptorSetLayout> {
        let entries: Vec<_> = (descriptors.iter())
            .filter(|(binding, _)| binding.group() == set)
            .map(|(binding, _)| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding.number())
                    .descriptor_type(descriptor_type(*binding))
                    .descriptor_count(1)
                    .stage_flags(formats::stages(binding.stages()))
            })
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let layout = unsafe { self.raw.create_descriptor_set_layout(&info, None) };
        self.own(layout, ash::Device::destroy_descriptor_set_layout)
    }

    fn filled_sets(
        &self,
        descriptors: &[(Binding, Descriptor)],
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>> {
        let sizes: Vec<_> = (descriptors.iter())
            .map(|(binding, _)| vk::DescriptorPoolSize {
                ty: descriptor_type(*binding),
                descriptor_count: 1,
            })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layouts.len() as u32)
            .pool_sizes(&sizes);
        let pool = unsafe { self.raw.create_descriptor_pool(&info, None) };
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.own(pool, ash::Device::destroy_descriptor_pool)?)
            .set_layouts(layouts);
        let sets = unsafe { self.raw.allocate_descriptor_sets(&info) }.map_err(driver)?;
        for (binding, descriptor) in descriptors {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[binding.group() as usize])
                .dst_binding(binding.number())
                .descriptor_type(descriptor_type(*binding));
            let write = match descriptor {
                Descriptor::Buffer(info) => write.buffer_info(slice::from_ref(info)),
                Descriptor::Image(info) => write.image_info(slice::from_ref(info)),
                Descriptor::Texels(view) => write.texel_buffer_view(slice::from_ref(view)),
            };
            unsafe { self.raw.update_descriptor_sets(&[write], &[]) };
        }
        Ok(sets)
    }
}

fn descriptor_type(binding: Binding) -> vk::DescriptorType {
    match binding.kind() {
        BindingKind::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::Texture(shape) if shape.dimension == Dimension::Buffer => {
            vk::DescriptorType::UNIFORM_TEXEL_BUFFER
        }
        BindingKind::Texture(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        BindingKind::Image(shape, ..) if shape.dimension == Dimension::Buffer => {
            vk::DescriptorType::STORAGE_TEXEL_BUFFER
        }
        BindingKind::Image(..) => vk::DescriptorType::STORAGE_IMAGE,
        _ => vk::DescriptorType::UNIFORM_BUFFER,
    }
}
