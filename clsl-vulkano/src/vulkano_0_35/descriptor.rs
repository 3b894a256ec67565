//! Turns the fields of a generated `Resources` into the writes of a descriptor set.

use std::sync::Arc;

use vulkano::acceleration_structure::AccelerationStructure;
use vulkano::buffer::Subbuffer;
use vulkano::buffer::view::BufferView;
use vulkano::descriptor_set::allocator::DescriptorSetAllocator;
use vulkano::descriptor_set::{DescriptorBufferInfo, DescriptorSet, WriteDescriptorSet};
use vulkano::image::sampler::Sampler;
use vulkano::image::view::ImageView;
use vulkano::pipeline::PipelineLayout;
use vulkano::{Validated, VulkanError};

use super::refusal;

/// A texture with its sampler, such as a `:sampler2d`.
#[derive(Clone, Debug)]
pub struct CombinedImageSampler {
    /// The texture.
    pub view: Arc<ImageView>,
    /// The sampler. It must be a comparison sampler for a depth texture, and must not filter an integer texture.
    pub sampler: Arc<Sampler>,
}

/// What one element of a binding holds.
pub trait Descriptor: Sized {
    /// The write of `all` to `binding`, from its first element on. There must be at least one.
    fn write(binding: u32, all: impl Iterator<Item = Self>) -> WriteDescriptorSet;
}

macro_rules! descriptors {
    ($([$($generics:tt)*] $ty:ty: $write:ident;)*) => {$(
        impl<$($generics)*> Descriptor for $ty {
            fn write(binding: u32, all: impl Iterator<Item = Self>) -> WriteDescriptorSet {
                WriteDescriptorSet::$write(binding, 0, all)
            }
        }
    )*};
}

descriptors! {
    [T: ?Sized] Subbuffer<T>: buffer_array;
    [] DescriptorBufferInfo: buffer_with_range_array;
    [] Arc<BufferView>: buffer_view_array;
    [] Arc<ImageView>: image_view_array;
    [] Arc<Sampler>: sampler_array;
    [] Arc<AccelerationStructure>: acceleration_structure_array;
}

impl Descriptor for CombinedImageSampler {
    fn write(binding: u32, all: impl Iterator<Item = Self>) -> WriteDescriptorSet {
        WriteDescriptorSet::image_view_sampler_array(
            binding,
            0,
            all.map(|one| (one.view, one.sampler)),
        )
    }
}

/// The writes of a set, as they are collected.
#[derive(Default)]
pub struct Writes(pub Vec<WriteDescriptorSet>);

impl Writes {
    /// No writes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the write of `elements` to `binding`, unless there are none.
    #[must_use]
    pub fn with<T: Descriptor>(
        mut self,
        binding: u32,
        elements: impl IntoIterator<Item = T>,
    ) -> Self {
        let mut elements = elements.into_iter().peekable();
        if elements.peek().is_some() {
            self.0.push(T::write(binding, elements));
        }
        self
    }
}

/// Makes the set at `index` of `layout`, without the writes that its variant lacks. `optional` has the binding and the
/// name of each field that may be `None`.
pub fn descriptor_set(
    allocator: Arc<dyn DescriptorSetAllocator>,
    (layout, index): (&PipelineLayout, usize),
    mut writes: Vec<WriteDescriptorSet>,
    optional: &[(u32, &str)],
) -> Result<Arc<DescriptorSet>, Validated<VulkanError>> {
    let layout = layout
        .set_layouts()
        .get(index)
        .ok_or_else(|| refusal("this layout has nothing of the group".into()))?;
    for (number, name) in optional {
        if !layout.bindings().contains_key(number) {
            writes.retain(|write| write.binding() != *number);
        } else if writes.iter().all(|write| write.binding() != *number) {
            return Err(refusal(format!(
                "this layout's variant has `{name}`, so that cannot be `None`"
            )));
        }
    }
    DescriptorSet::new(allocator, layout.clone(), writes, [])
}
