//! Gives a job its resources, in the device's own memory and with contents that are not zero.

use ash::vk;

use super::device::Gpu;
use super::jobs::{Job, Resource};
use crate::Result;

/// Creates the resources that `job` needs, writes them to `set`, and returns the buffers. `contents` generates a given
/// number of words for a buffer.
pub fn resources(
    gpu: &Gpu,
    job: &Job,
    set: vk::DescriptorSet,
    contents: fn(u32) -> Vec<u32>,
) -> Result<Vec<vk::Buffer>> {
    use vk::DescriptorType as Type;
    let write = |binding, ty| {
        vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(ty)
    };
    let update = |write| unsafe { gpu.device.update_descriptor_sets(&[write], &[]) };
    let whole = |buffer| [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];

    let mut words = job.block.clone();
    words.resize(words.len().next_multiple_of(4), 0);
    let block = whole(buffer(gpu, &words)?);
    unsafe {
        gpu.device
            .update_descriptor_sets(&[write(0, Type::UNIFORM_BUFFER).buffer_info(&block)], &[])
    };
    let (mut buffers, mut images) = (Vec::new(), Vec::new());
    for (binding, resource) in (1..).zip(&job.resources) {
        match *resource {
            Resource::Buffer(words) => {
                buffers.push((binding, whole(buffer(gpu, &contents(words))?)))
            }
            Resource::Image(side) => images.push((binding, [image(gpu, side)?])),
        }
    }
    let handles = buffers.iter().map(|(_, [one])| one.buffer).collect();
    let buffers = buffers.iter().map(|(at, one)| write(*at, Type::STORAGE_BUFFER).buffer_info(one));
    let images = images.iter().map(|(at, one)| write(*at, Type::STORAGE_IMAGE).image_info(one));
    buffers.chain(images).for_each(update);
    Ok(handles)
}

/// Reads the words at `positions` in a buffer, and then fills the buffer with NaNs.
pub fn take(gpu: &Gpu, buffer: vk::Buffer, positions: &[usize]) -> Result<Vec<u32>> {
    let staging = gpu.buffer(&vec![0u32; positions.len()], vk::BufferUsageFlags::TRANSFER_DST)?;
    let region = |(from, to): (&usize, u64)| vk::BufferCopy {
        src_offset: 4 * *from as u64,
        dst_offset: 4 * to,
        size: 4,
    };
    let regions: Vec<_> = positions.iter().zip(0..).map(region).collect();
    gpu.run(|commands| unsafe {
        gpu.device.cmd_copy_buffer(commands, buffer, staging.handle, &regions)
    })?;
    gpu.run(|commands| unsafe {
        gpu.device.cmd_fill_buffer(commands, buffer, 0, vk::WHOLE_SIZE, u32::MAX)
    })?;
    Ok(unsafe { std::slice::from_raw_parts(staging.mapped.cast(), positions.len()) }.to_vec())
}

/// Words that are ordinary numbers, as floats and as pairs of halves.
pub fn noise(count: u32) -> Vec<u32> {
    (0..count).map(|index| 0x3800_3800 | (index.wrapping_mul(0x9e37_79b9) & 0x03ff_03ff)).collect()
}

fn buffer(gpu: &Gpu, words: &[u32]) -> Result<vk::Buffer> {
    use vk::BufferUsageFlags as Usage;
    let (device, size) = (&gpu.device, size_of_val(words) as u64);
    let staging = gpu.buffer(words, Usage::TRANSFER_SRC)?.handle;
    let usage =
        Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let info = vk::BufferCreateInfo::default().size(size).usage(usage);
    unsafe {
        let buffer = gpu.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let memory = gpu.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let regions = [vk::BufferCopy::default().size(size)];
        gpu.run(|commands| device.cmd_copy_buffer(commands, staging, buffer, &regions))?;
        Ok(buffer)
    }
}

fn image(gpu: &Gpu, side: u32) -> Result<vk::DescriptorImageInfo> {
    let format = (vk::Format::R16G16B16A16_SFLOAT, vk::ImageAspectFlags::COLOR);
    let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::TRANSFER_DST;
    let image = gpu.image(vk::Extent2D { width: side, height: side }, format, usage)?;
    let staging = gpu.buffer(&noise(2 * side * side), vk::BufferUsageFlags::TRANSFER_SRC)?.handle;
    let (layout, regions) = (vk::ImageLayout::GENERAL, [image.whole()]);
    gpu.run(|commands| unsafe {
        gpu.transition(commands, &image, vk::ImageLayout::UNDEFINED, layout);
        gpu.device.cmd_copy_buffer_to_image(commands, staging, image.handle, layout, &regions);
    })?;
    Ok(vk::DescriptorImageInfo::default().image_view(image.view).image_layout(layout))
}
