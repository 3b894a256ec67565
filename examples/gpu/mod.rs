//! What any program on plain ash needs, whatever its shaders: a device, memory, and commands.
//!
//! To keep the examples short, every object lives until the [`Gpu`] is dropped.

mod layout;
mod memory;
mod target;

use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use ash::ext::debug_utils;
use ash::prelude::VkResult;
use ash::vk;
use clsl::Feature;
use clsl::ash_0_38::{DeviceFeatures, missing_features};

pub use layout::Layout;
#[allow(unused_imports)]
pub use memory::{Buffer, Image};
pub use target::Target;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The signature of ash's `destroy_*` methods.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);
type Destructor = Box<dyn FnOnce(&ash::Device)>;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

static COMPLAINED: AtomicBool = AtomicBool::new(false);

pub struct Gpu {
    pub device: ash::Device,
    pub name: String,
    pub physical: vk::PhysicalDevice,
    pub queue: vk::Queue,
    queue_family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    destructors: RefCell<Vec<Destructor>>,
    instance: Instance,
}

struct Instance {
    raw: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    entry: ash::Entry,
}

impl Instance {
    /// Creates the instance, with the validation layer if that is installed.
    fn new(extensions: &[*const c_char]) -> Result<Self> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let entry = unsafe { ash::Entry::load() }?;
        let installed = unsafe { entry.enumerate_instance_layer_properties() }?;
        let validate =
            installed.iter().any(|one| one.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
        let layers = [VALIDATION_LAYER.as_ptr()];
        let with_debug = [extensions, &[debug_utils::NAME.as_ptr()]].concat();
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(extensions);
        if validate {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&with_debug);
        }
        let raw = unsafe { entry.create_instance(&info, None) }?;
        let mut instance = Self { raw, messenger: None, entry };
        if validate {
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(complain));
            let messenger = unsafe { instance.debug().create_debug_utils_messenger(&info, None) }?;
            instance.messenger = Some(messenger);
        }
        Ok(instance)
    }

    fn debug(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }

    /// The first device that has `features`, and a family of its queues that draws.
    fn choose(&self, features: &[Feature]) -> Result<(vk::PhysicalDevice, u32)> {
        let suitable = |physical| unsafe {
            let version = self.raw.get_physical_device_properties(physical).api_version;
            let fits = version >= vk::API_VERSION_1_3
                && missing_features(&self.raw, physical, features).is_empty();
            let families = self.raw.get_physical_device_queue_family_properties(physical);
            let family = (families.iter())
                .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))?;
            fits.then_some((physical, family as u32))
        };
        let found =
            unsafe { self.raw.enumerate_physical_devices() }?.into_iter().find_map(suitable);
        Ok(found.ok_or_else(|| format!("no device has Vulkan 1.3 and {features:?}"))?)
    }
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    eprintln!("{}", unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy());
    COMPLAINED.store(true, Ordering::Relaxed);
    vk::FALSE
}

impl Gpu {
    /// Opens a device for programs that need `features`.
    pub fn new(features: &[Feature]) -> Result<Self> {
        Self::with_extensions(features, &[], &[])
    }

    pub fn with_extensions(
        features: &[Feature],
        of_instance: &[*const c_char],
        of_device: &[*const c_char],
    ) -> Result<Self> {
        let instance = Instance::new(of_instance)?;
        let (physical, queue_family) = instance.choose(features)?;
        let mut features = DeviceFeatures::new(features);
        features.vulkan_1_3 = features.vulkan_1_3.dynamic_rendering(true).synchronization2(true);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        let info = features.enable(
            vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(of_device),
        );
        let properties = unsafe { instance.raw.get_physical_device_properties(physical) };
        let name = properties.device_name_as_c_str()?.to_string_lossy().into_owned();
        let device = unsafe { instance.raw.create_device(physical, &info, None) }?;
        Ok(Self {
            queue: unsafe { device.get_device_queue(queue_family, 0) },
            memory: unsafe { instance.raw.get_physical_device_memory_properties(physical) },
            destructors: RefCell::default(),
            device,
            name,
            physical,
            queue_family,
            instance,
        })
    }

    pub fn instance(&self) -> (&ash::Entry, &ash::Instance) {
        (&self.instance.entry, &self.instance.raw)
    }

    /// Takes ownership of a newly created object, and destroys it with the device.
    pub fn own<T: Copy + 'static>(&self, made: VkResult<T>, destroy: Destroy<T>) -> VkResult<T> {
        let handle = made?;
        let destructor = move |device: &ash::Device| unsafe { destroy(device, handle, None) };
        self.destructors.borrow_mut().push(Box::new(destructor));
        Ok(handle)
    }

    /// Runs the commands that `record` records, and waits for them.
    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let device = &self.device;
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
            let pool = device.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0]);
            device.end_command_buffer(commands[0])?;
            let info = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(self.queue, &[info], vk::Fence::null())?;
            device.queue_wait_idle(self.queue)?;
            device.destroy_command_pool(pool, None);
            Ok(())
        }
    }

    /// Destroys everything, and fails if the validation layer has reported a problem.
    pub fn close(self) -> Result<()> {
        let validated = self.instance.messenger.is_some();
        drop(self);
        if COMPLAINED.load(Ordering::Relaxed) {
            return Err("the validation layer found faults".into());
        }
        if validated {
            println!("the validation layer found no fault");
        }
        Ok(())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.destructors.take().into_iter().rev().for_each(|destroy| destroy(&self.device));
        unsafe { self.device.destroy_device(None) };
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(messenger) = self.messenger {
            unsafe { self.debug().destroy_debug_utils_messenger(messenger, None) };
        }
        unsafe { self.raw.destroy_instance(None) };
    }
}
