//! A device that can run the demo's program, and its allocators.

use std::sync::Arc;

use clsl::vulkano_0_35::{can_run, required_extensions, required_features};
use vulkano::VulkanLibrary;
use vulkano::buffer::{Buffer, BufferContents, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{
    AutoCommandBufferBuilder, CommandBufferUsage, PrimaryAutoCommandBuffer,
    PrimaryCommandBufferAbstract,
};
use vulkano::device::physical::PhysicalDevice;
use vulkano::device::{
    Device, DeviceCreateInfo, DeviceExtensions, Queue, QueueCreateInfo, QueueFlags,
};
use vulkano::format::Format;
use vulkano::image::{Image, ImageCreateInfo, ImageUsage};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo, InstanceExtensions};
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter, StandardMemoryAllocator};
use vulkano::swapchain::Surface;
use vulkano::sync::GpuFuture;

use crate::Result;
use crate::triangle::card;

pub type Commands = AutoCommandBufferBuilder<PrimaryAutoCommandBuffer>;

pub fn instance(enabled_extensions: InstanceExtensions) -> Result<Arc<Instance>> {
    let flags = InstanceCreateFlags::ENUMERATE_PORTABILITY;
    let info = InstanceCreateInfo { flags, enabled_extensions, ..Default::default() };
    Ok(Instance::new(VulkanLibrary::new()?, info)?)
}

pub struct Gpu {
    pub device: Arc<Device>,
    pub queue: Arc<Queue>,
    memory: Arc<StandardMemoryAllocator>,
    commands: Arc<StandardCommandBufferAllocator>,
}

/// The index of a family of queues that can draw, and present to `surface` if there is one.
fn family(physical: &PhysicalDevice, surface: Option<&Surface>) -> Option<u32> {
    let presents = |index| {
        surface.is_none_or(|surface| physical.surface_support(index, surface).unwrap_or(false))
    };
    let mut families = (0..).zip(physical.queue_family_properties());
    let found = families
        .find(|(index, own)| own.queue_flags.contains(QueueFlags::GRAPHICS) && presents(*index));
    found.map(|(index, _)| index)
}

impl Gpu {
    pub fn new(instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Self> {
        let own_extensions =
            DeviceExtensions { khr_swapchain: surface.is_some(), ..Default::default() };
        let (queue_family_index, physical) = instance
            .enumerate_physical_devices()?
            .filter(|physical| can_run(physical, &card::PROGRAM))
            .find_map(|physical| Some((family(&physical, surface)?, physical)))
            .ok_or("no device can run the program")?;
        let info = DeviceCreateInfo {
            enabled_features: required_features(&physical, &card::PROGRAM),
            enabled_extensions: required_extensions(&physical, &card::PROGRAM) | own_extensions,
            queue_create_infos: vec![QueueCreateInfo { queue_family_index, ..Default::default() }],
            ..Default::default()
        };
        let (device, mut queues) = Device::new(physical, info)?;
        Ok(Self {
            queue: queues.next().ok_or("the device has no queue")?,
            memory: Arc::new(StandardMemoryAllocator::new_default(device.clone())),
            commands: Arc::new(StandardCommandBufferAllocator::new(
                device.clone(),
                Default::default(),
            )),
            device,
        })
    }

    /// A buffer of `items`, which the host can read and write.
    pub fn buffer<T: BufferContents>(
        &self,
        usage: BufferUsage,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Result<Subbuffer<[T]>> {
        let memory_type_filter = MemoryTypeFilter::HOST_RANDOM_ACCESS;
        let allocation = AllocationCreateInfo { memory_type_filter, ..Default::default() };
        let info = BufferCreateInfo { usage, ..Default::default() };
        Ok(Buffer::from_iter(self.memory.clone(), info, allocation, items)?)
    }

    /// An image of sRGB colors.
    pub fn image(&self, usage: ImageUsage, [width, height]: [u32; 2]) -> Result<Arc<Image>> {
        let (format, extent) = (Format::R8G8B8A8_SRGB, [width, height, 1]);
        let info = ImageCreateInfo { format, extent, usage, ..Default::default() };
        Ok(Image::new(self.memory.clone(), info, Default::default())?)
    }

    pub fn record(&self) -> Result<Commands> {
        let (family, usage) = (self.queue.queue_family_index(), CommandBufferUsage::OneTimeSubmit);
        Ok(AutoCommandBufferBuilder::primary(self.commands.clone(), family, usage)?)
    }

    /// Runs `commands`, and waits for them.
    pub fn run(&self, commands: Commands) -> Result<()> {
        let running = commands.build()?.execute(self.queue.clone())?;
        Ok(running.then_signal_fence_and_flush()?.wait(None)?)
    }
}
