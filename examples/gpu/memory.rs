//! Buffers, images and textures, each in an allocation of its own.

use ash::vk;
use clsl::ash_0_38::{CombinedImageSampler, UniformBuffer};
use clsl::bytemuck::{Pod, cast_slice};

use super::{Gpu, Result};

/// The format of textures and pictures: four bytes a texel, which shaders see as linear light.
pub const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;

/// A buffer in host-visible memory.
pub struct Buffer {
    pub handle: vk::Buffer,
    pub mapped: *mut u8,
}

pub struct Image {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub extent: vk::Extent2D,
    pub range: vk::ImageSubresourceRange,
}

impl Image {
    /// A copy region for the whole image, to or from a tightly packed buffer.
    pub fn whole(&self) -> vk::BufferImageCopy {
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(self.range.aspect_mask);
        vk::BufferImageCopy::default()
            .image_subresource(layer.layer_count(1))
            .image_extent(self.extent.into())
    }
}

impl Gpu {
    pub fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let index = (0..self.memory.memory_type_count)
            .filter(|index| needs.memory_type_bits & (1 << index) != 0)
            .find(|index| self.memory.memory_types[*index as usize].property_flags.contains(flags))
            .ok_or("the device has no memory that fits")?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(self
            .own(unsafe { self.device.allocate_memory(&info, None) }, ash::Device::free_memory)?)
    }

    pub fn buffer<T: Pod>(&self, contents: &[T], usage: vk::BufferUsageFlags) -> Result<Buffer> {
        use vk::MemoryPropertyFlags as Memory;
        let (device, bytes) = (&self.device, cast_slice::<T, u8>(contents));
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        unsafe {
            let handle =
                self.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let needs = device.get_buffer_memory_requirements(handle);
            let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let mapped =
                device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok(Buffer { handle, mapped })
        }
    }

    /// A buffer that holds `block`. Its type lets it be bound only to a set that has this kind of block.
    pub fn uniform_buffer<T: Pod>(&self, block: T) -> Result<UniformBuffer<T>> {
        let buffer = self.buffer(&[block], vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        Ok(UniformBuffer::new(buffer.handle, 0))
    }

    pub fn image(
        &self,
        extent: vk::Extent2D,
        (format, aspect): (vk::Format, vk::ImageAspectFlags),
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        let device = &self.device;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        unsafe {
            let handle = self.own(device.create_image(&info, None), ash::Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(handle);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            device.bind_image_memory(handle, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(range);
            let view = device.create_image_view(&info, None);
            let view = self.own(view, ash::Device::destroy_image_view)?;
            Ok(Image { handle, view, extent, range })
        }
    }

    /// A square sRGB texture that repeats, filtered linearly.
    pub fn texture(
        &self,
        side: u32,
        texel: impl Fn(u32, u32) -> [u8; 4],
    ) -> Result<CombinedImageSampler> {
        use vk::ImageLayout as Layout;
        let texels: Vec<_> = (0..side * side).map(|i| texel(i % side, i / side)).collect();
        let staging = self.buffer(&texels, vk::BufferUsageFlags::TRANSFER_SRC)?.handle;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let extent = vk::Extent2D { width: side, height: side };
        let image = self.image(extent, (COLOR, vk::ImageAspectFlags::COLOR), usage)?;
        self.run(|commands| unsafe {
            let (layout, regions) = (Layout::TRANSFER_DST_OPTIMAL, [image.whole()]);
            self.transition(commands, &image, Layout::UNDEFINED, layout);
            self.device.cmd_copy_buffer_to_image(commands, staging, image.handle, layout, &regions);
            self.transition(commands, &image, layout, Layout::SHADER_READ_ONLY_OPTIMAL);
        })?;
        let linear = vk::Filter::LINEAR;
        let info = vk::SamplerCreateInfo::default().mag_filter(linear).min_filter(linear);
        let sampler = unsafe { self.device.create_sampler(&info, None) };
        Ok(CombinedImageSampler::new(image.view, self.own(sampler, ash::Device::destroy_sampler)?))
    }

    /// Changes an image's layout, after all earlier commands and before all later ones.
    pub fn transition(
        &self,
        commands: vk::CommandBuffer,
        image: &Image,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image.handle)
            .subresource_range(image.range)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        unsafe { self.device.cmd_pipeline_barrier2(commands, &info) };
    }
}
