//! A device with only the features and the extensions that a program reports, under the validation layer.

use std::sync::{Arc, LazyLock, Mutex};

use clsl::Program;
use clsl::vulkano_0_35::{can_run, required_extensions, required_features};
use vulkano::buffer::{Buffer, BufferContents, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::*;
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::device::physical::PhysicalDevice;
use vulkano::device::{Device, DeviceCreateInfo, Queue};
use vulkano::format::Format;
use vulkano::image::view::ImageView;
use vulkano::image::{Image, ImageCreateInfo, ImageUsage};
use vulkano::instance::debug::*;
use vulkano::instance::{Instance, InstanceCreateInfo, InstanceExtensions};
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter, StandardMemoryAllocator};
use vulkano::sync::GpuFuture;
use vulkano::{Version, VulkanLibrary};

pub type Commands = AutoCommandBufferBuilder<PrimaryAutoCommandBuffer>;

/// What the validation layer has said.
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn open(version: Version) -> (Arc<PhysicalDevice>, DebugUtilsMessenger) {
    let info = InstanceCreateInfo {
        max_api_version: Some(version),
        enabled_layers: vec!["VK_LAYER_KHRONOS_validation".into()],
        enabled_extensions: InstanceExtensions { ext_debug_utils: true, ..Default::default() },
        ..Default::default()
    };
    let instance =
        Instance::new(VulkanLibrary::new().expect("use `cargo xtask test`"), info).unwrap();
    // SAFETY: the callback calls nothing of Vulkan.
    let callback = unsafe {
        DebugUtilsMessengerCallback::new(|_, _, data| {
            COMPLAINTS.lock().unwrap().push(data.message.into())
        })
    };
    let info = DebugUtilsMessengerCreateInfo {
        message_type: DebugUtilsMessageType::VALIDATION,
        ..DebugUtilsMessengerCreateInfo::user_callback(callback)
    };
    let physical = instance.enumerate_physical_devices().unwrap().next().unwrap();
    (physical, DebugUtilsMessenger::new(instance, info).unwrap())
}

/// The driver, through an instance for Vulkan 1.1 or else for 1.3.
pub fn physical(version: Version) -> Arc<PhysicalDevice> {
    static ALL: LazyLock<[(Arc<PhysicalDevice>, DebugUtilsMessenger); 2]> =
        LazyLock::new(|| [Version::V1_1, Version::V1_3].map(open));
    ALL[usize::from(version > Version::V1_1)].0.clone()
}

pub struct Gpu {
    pub device: Arc<Device>,
    pub sets: Arc<StandardDescriptorSetAllocator>,
    pub memory: Arc<StandardMemoryAllocator>,
    queue: Arc<Queue>,
}

impl Gpu {
    pub fn new(program: &Program) -> Self {
        Self::of(physical(Version::V1_3), program)
    }

    pub fn of(physical: Arc<PhysicalDevice>, program: &Program) -> Self {
        assert!(can_run(&physical, program), "{}", program.name());
        let info = DeviceCreateInfo {
            enabled_features: required_features(&physical, program),
            enabled_extensions: required_extensions(&physical, program),
            queue_create_infos: vec![Default::default()],
            ..Default::default()
        };
        let (device, mut queues) = Device::new(physical, info).unwrap();
        Self {
            sets: Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default())),
            memory: Arc::new(StandardMemoryAllocator::new_default(device.clone())),
            queue: queues.next().unwrap(),
            device,
        }
    }

    pub fn buffer<T: BufferContents>(&self, usage: BufferUsage, value: T) -> Subbuffer<T> {
        self.array(usage, [value]).index(0)
    }

    pub fn array<T: BufferContents, const N: usize>(
        &self,
        usage: BufferUsage,
        items: [T; N],
    ) -> Subbuffer<[T]> {
        let memory_type_filter = MemoryTypeFilter::HOST_RANDOM_ACCESS;
        let allocation = AllocationCreateInfo { memory_type_filter, ..Default::default() };
        let info = BufferCreateInfo { usage, ..Default::default() };
        Buffer::from_iter(self.memory.clone(), info, allocation, items).unwrap()
    }

    /// An image one texel wide, which can be copied both ways.
    pub fn column<const N: usize>(
        &self,
        usage: ImageUsage,
        texels: [[u8; 4]; N],
    ) -> Arc<ImageView> {
        let info = ImageCreateInfo {
            format: Format::R8G8B8A8_UNORM,
            extent: [1, N as u32, 1],
            usage: usage | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST,
            ..Default::default()
        };
        let image = Image::new(self.memory.clone(), info, Default::default()).unwrap();
        let copy = CopyBufferToImageInfo::buffer_image(
            self.array(BufferUsage::TRANSFER_SRC, texels),
            image.clone(),
        );
        self.run(|commands| _ = commands.copy_buffer_to_image(copy).unwrap());
        ImageView::new_default(image).unwrap()
    }

    /// Runs what `record` records, and waits for it.
    pub fn run(&self, record: impl FnOnce(&mut Commands)) {
        let allocator =
            Arc::new(StandardCommandBufferAllocator::new(self.device.clone(), Default::default()));
        let mut commands =
            Commands::primary(allocator, 0, CommandBufferUsage::OneTimeSubmit).unwrap();
        record(&mut commands);
        let running = commands.build().unwrap().execute(self.queue.clone()).unwrap();
        running.then_signal_fence_and_flush().unwrap().wait(None).unwrap();
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let complaints = std::mem::take(&mut *COMPLAINTS.lock().unwrap());
        assert!(complaints.is_empty() || std::thread::panicking(), "{complaints:#?}");
    }
}
