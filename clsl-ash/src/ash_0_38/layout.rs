//! The layouts of a program's descriptor sets and of its pipeline, and the pools that they need.

use alloc::vec::Vec;

use ash::vk;

use super::stage_flags;
use clsl_types::{Binding, BindingKind, Dimension, Program};

/// The type of descriptor that `binding` takes.
pub fn descriptor_type(binding: Binding) -> vk::DescriptorType {
    match binding.kind() {
        BindingKind::UniformBlock if binding.is_dynamic() => {
            vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC
        }
        BindingKind::StorageBuffer(_) if binding.is_dynamic() => {
            vk::DescriptorType::STORAGE_BUFFER_DYNAMIC
        }
        BindingKind::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::Texture(shape) if shape.dimension == Dimension::Buffer => {
            vk::DescriptorType::UNIFORM_TEXEL_BUFFER
        }
        BindingKind::SeparateTexture(_) => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::Sampler { .. } => vk::DescriptorType::SAMPLER,
        BindingKind::Texture(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        BindingKind::Image(shape, ..) | BindingKind::UnformattedImage(shape, _)
            if shape.dimension == Dimension::Buffer =>
        {
            vk::DescriptorType::STORAGE_TEXEL_BUFFER
        }
        kind if kind.is_image() => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::SubpassInput { .. } => vk::DescriptorType::INPUT_ATTACHMENT,
        BindingKind::AccelerationStructure => vk::DescriptorType::ACCELERATION_STRUCTURE_KHR,
        _ => vk::DescriptorType::UNIFORM_BUFFER,
    }
}

/// What one descriptor set holds.
#[derive(Debug)]
pub struct SetLayout {
    bindings: Vec<vk::DescriptorSetLayoutBinding<'static>>,
}

impl SetLayout {
    /// The layout of the set at `index` of `program`. An array whose length the host chooses gets one
    /// element.
    pub fn new(program: &Program, index: u32) -> Self {
        Self::of(program.bindings().filter(|binding| binding.group() == index).collect(), &|_| 1)
    }

    fn of(bindings: Vec<Binding>, count: &impl Fn(Binding) -> u32) -> Self {
        let entry = |binding: Binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.number())
                .descriptor_type(descriptor_type(binding))
                .descriptor_count(binding.count().unwrap_or_else(|| count(binding)))
                .stage_flags(stage_flags(binding.stages()))
        };
        Self { bindings: bindings.into_iter().map(entry).collect() }
    }

    /// Its bindings, in order.
    pub fn bindings(&self) -> &[vk::DescriptorSetLayoutBinding<'_>] {
        &self.bindings
    }

    /// The argument of `create_descriptor_set_layout`.
    pub fn create_info(&self) -> vk::DescriptorSetLayoutCreateInfo<'_> {
        vk::DescriptorSetLayoutCreateInfo::default().bindings(&self.bindings)
    }

    /// The descriptor counts that `copies` sets of this layout need. Concatenate several such lists to size one pool.
    pub fn pool_sizes(&self, copies: u32) -> Vec<vk::DescriptorPoolSize> {
        pool_sizes(core::slice::from_ref(self), copies)
    }
}

/// A program's descriptor sets and push constants.
#[derive(Debug)]
pub struct PipelineLayout {
    sets: Vec<SetLayout>,
    push_constants: Vec<vk::PushConstantRange>,
}

impl PipelineLayout {
    /// The layout of `program`. An array whose length the host chooses gets one element.
    pub fn new(program: &Program) -> Self {
        Self::with_counts(program, |_| 1)
    }

    /// The layout of `program`. `count` gives the length of each array of textures or images that is unsized, or whose
    /// length is a specialization constant.
    pub fn with_counts(program: &Program, count: impl Fn(Binding) -> u32) -> Self {
        let pushed = program.blocks().filter(|block| block.binding().is_none());
        let ranges = pushed.map(|block| vk::PushConstantRange {
            stage_flags: stage_flags(block.stages()),
            offset: 0,
            size: block.size(),
        });
        Self {
            sets: program
                .layout_entries()
                .into_iter()
                .map(|set| SetLayout::of(set, &count))
                .collect(),
            push_constants: ranges.collect(),
        }
    }

    /// The layout of every set, indexed from 0. An unused set that comes before the last used one is empty: it needs a
    /// layout, but no descriptor set has to be bound to it.
    pub fn sets(&self) -> &[SetLayout] {
        &self.sets
    }

    /// The ranges of its push constants.
    pub fn push_constant_ranges(&self) -> &[vk::PushConstantRange] {
        &self.push_constants
    }

    /// The argument of `create_pipeline_layout`, given a layout made of each of [`sets`](Self::sets).
    pub fn create_info<'a>(
        &'a self,
        set_layouts: &'a [vk::DescriptorSetLayout],
    ) -> vk::PipelineLayoutCreateInfo<'a> {
        vk::PipelineLayoutCreateInfo::default()
            .set_layouts(set_layouts)
            .push_constant_ranges(&self.push_constants)
    }

    /// The descriptor counts needed for `copies` copies of every set, such as one copy for each frame in flight.
    pub fn pool_sizes(&self, copies: u32) -> Vec<vk::DescriptorPoolSize> {
        pool_sizes(&self.sets, copies)
    }
}

fn pool_sizes(sets: &[SetLayout], copies: u32) -> Vec<vk::DescriptorPoolSize> {
    let mut sizes: Vec<vk::DescriptorPoolSize> = Vec::new();
    for binding in sets.iter().flat_map(SetLayout::bindings) {
        let (ty, count) =
            (binding.descriptor_type, binding.descriptor_count.saturating_mul(copies));
        match sizes.iter_mut().find(|size| size.ty == ty) {
            Some(size) => size.descriptor_count = size.descriptor_count.saturating_add(count),
            // Vulkan refuses a size of zero.
            None if count == 0 => {}
            None => sizes.push(vk::DescriptorPoolSize { ty, descriptor_count: count }),
        }
    }
    sizes
}
