//! One submission to the device, and the objects that live until it is done.

use std::cell::RefCell;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use ash::prelude::VkResult;
use ash::vk;
use clsl_ash::ash_0_38::ShaderStage;
use clsl_types::Program;

use super::device::{Device, check_features};
use super::error::{Error, Result, driver, require};
use super::instance;

/// The signature of ash's `destroy_*` methods.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

pub(super) struct Job<'a> {
    pub device: &'a Device,
    pub raw: &'a ash::Device,
    pub commands: vk::CommandBuffer,
    destructors: RefCell<Vec<Box<dyn FnOnce() + 'a>>>,
}

/// A buffer in host-visible memory.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub handle: vk::Buffer,
    mapped: *mut u8,
    length: usize,
}

impl Device {
    /// Calls `work` with a job that is ready to record a run of `program`.
    pub(super) fn with_job<T>(
        &self,
        program: &Program,
        work: impl FnOnce(&Job<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.is_hung.load(Ordering::Relaxed) {
            return Err(Error::Timeout(self.timeout));
        }
        let (needed, own) =
            (program.vulkan_version().unwrap_or(self.vulkan_version()), self.vulkan_version());
        require!(
            needed <= own,
            "`{}` needs Vulkan {needed}, and the device is made for {own}: compile it for {own}",
            program.name()
        );
        check_features(program.features(), self.features())?;
        self.instance.validated(|| work(&Job::new(self)?))
    }
}

impl<'a> Job<'a> {
    fn new(device: &'a Device) -> Result<Self> {
        let raw = &device.raw;
        let commands = vk::CommandBuffer::null();
        let mut job = Self { device, raw, commands, destructors: RefCell::default() };
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.physical.queue_family);
        let pool = unsafe { raw.create_command_pool(&info, None) };
        let pool = job.own(pool, ash::Device::destroy_command_pool)?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        job.commands = unsafe { raw.allocate_command_buffers(&info) }.map_err(driver)?[0];
        unsafe { raw.begin_command_buffer(job.commands, &Default::default()) }.map_err(driver)?;
        Ok(job)
    }

    /// Takes ownership of a newly created object, and destroys it when the job ends.
    pub fn own<T: Copy + 'a>(&self, made: VkResult<T>, destroy: Destroy<T>) -> Result<T> {
        let (raw, handle) = (self.raw, made.map_err(driver)?);
        self.at_end(move || unsafe { destroy(raw, handle, None) });
        Ok(handle)
    }

    pub fn at_end(&self, destroy: impl FnOnce() + 'a) {
        self.destructors.borrow_mut().push(Box::new(destroy));
    }

    pub fn own_pipeline(
        &self,
        made: std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        self.own(made, ash::Device::destroy_pipeline)
    }

    pub fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        self.allocate_with(needs, flags, false)
    }

    fn allocate_with(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
        has_address: bool,
    ) -> Result<vk::DeviceMemory> {
        let Device { instance, physical, .. } = self.device;
        let memory = unsafe { instance.raw.get_physical_device_memory_properties(physical.handle) };
        let (index, _) = ((0..).zip(memory.memory_types_as_slice()))
            .find(|(index, kind)| {
                needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
            })
            .ok_or_else(|| Error::Driver(format!("it has no {flags:?} memory that fits")))?;
        let mut info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if has_address {
            info = info.push_next(&mut addressed);
        }
        self.own(unsafe { self.raw.allocate_memory(&info, None) }, ash::Device::free_memory)
    }

    /// Makes a buffer that holds `bytes`.
    pub fn buffer(&self, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<Buffer> {
        let buffer = self.unfilled_buffer(bytes.len(), usage)?;
        self.write(buffer, bytes);
        Ok(buffer)
    }

    /// Fills a buffer of this job from its start, with as many of `bytes` as it has room for.
    pub fn write(&self, buffer: Buffer, bytes: &[u8]) {
        unsafe {
            buffer.mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(buffer.length))
        };
    }

    /// Makes a buffer for the device to fill.
    pub fn unfilled_buffer(&self, length: usize, usage: vk::BufferUsageFlags) -> Result<Buffer> {
        // Vulkan forbids an empty buffer, so use one byte, which is too small to hold an element.
        let info = vk::BufferCreateInfo::default().size(length.max(1) as u64).usage(usage);
        let handle =
            self.own(unsafe { self.raw.create_buffer(&info, None) }, ash::Device::destroy_buffer)?;
        let memory = self.allocate_with(
            unsafe { self.raw.get_buffer_memory_requirements(handle) },
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT,
            usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS),
        )?;
        unsafe { self.raw.bind_buffer_memory(handle, memory, 0) }.map_err(driver)?;
        let mapped = unsafe { self.raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()) };
        Ok(Buffer { handle, mapped: mapped.map_err(driver)?.cast(), length })
    }

    /// Reads the contents of one of this job's buffers, after the job has been submitted.
    pub fn read(&self, buffer: Buffer) -> Vec<u8> {
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.length) }.to_vec()
    }

    pub fn shader(
        &self,
        stage: ShaderStage<'_>,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let module = unsafe { self.raw.create_shader_module(&stage.module_info(), None) };
        Ok(stage.create_info(self.own(module, ash::Device::destroy_shader_module)?))
    }

    /// Records a barrier that makes all earlier writes visible to all later commands and to the host.
    pub fn barrier(&self) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        let flags = vk::DependencyFlags::empty();
        unsafe {
            self.raw.cmd_pipeline_barrier(self.commands, before, after, flags, &[memory], &[], &[]);
        }
    }

    /// Runs what was recorded, and waits for it.
    pub fn submit(&self) -> Result<()> {
        self.barrier();
        unsafe { self.raw.end_command_buffer(self.commands) }.map_err(driver)?;
        if instance::has_messages() {
            // The layer has dropped the faulty commands, and the rest may need them.
            return Err(Error::Validation(Vec::new()));
        }
        let fence = unsafe { self.raw.create_fence(&Default::default(), None) };
        let fence = self.own(fence, ash::Device::destroy_fence)?;
        let info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&self.commands));
        let queue = self.device.queue.lock().unwrap_or_else(PoisonError::into_inner);
        unsafe { self.raw.queue_submit(*queue, &[info], fence) }.map_err(driver)?;
        drop(queue);
        let nanoseconds = self.device.timeout.as_nanos().try_into().unwrap_or(u64::MAX);
        match unsafe { self.raw.wait_for_fences(&[fence], true, nanoseconds) } {
            Err(vk::Result::TIMEOUT) => {
                // The commands are still running, so their objects must outlive the job.
                self.destructors.take();
                self.device.is_hung.store(true, Ordering::Relaxed);
                Err(Error::Timeout(self.device.timeout))
            }
            outcome => outcome.map_err(driver),
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.destructors.take().into_iter().rev().for_each(|destroy| destroy());
    }
}
