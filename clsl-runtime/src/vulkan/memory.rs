//! Uploads a run's memory to the device, and relocates every address to point into the device's copy.

use ash::khr::buffer_device_address;
use ash::vk;
use clsl_types::__private::FIRST_ADDRESS;
use clsl_types::VulkanVersion;

use super::error::Result;
use super::job::{Buffer, Job};
use crate::run::memory::{ALIGNMENT, Memory};

/// The copy of a run's memory that a device has.
#[derive(Clone, Copy)]
pub(super) struct DeviceMemory {
    buffer: Buffer,
    /// The padding at the start of the buffer that aligns the copy, in bytes.
    skipped: usize,
    /// The device's address of the copy.
    address: u64,
    length: usize,
}

/// The offsets of the addresses in some bytes, without duplicates.
#[derive(Default)]
pub(super) struct Offsets(Vec<usize>);

impl From<Vec<usize>> for Offsets {
    fn from(mut offsets: Vec<usize>) -> Self {
        offsets.sort_unstable();
        offsets.dedup();
        Self(offsets)
    }
}

impl DeviceMemory {
    /// Changes the addresses in `bytes` from the host's to the device's.
    pub fn to_device(self, bytes: &mut [u8], offsets: &Offsets) {
        self.relocate(bytes, offsets, FIRST_ADDRESS, self.address);
    }

    /// Changes the addresses in `bytes` from the device's to the host's.
    pub fn to_host(self, bytes: &mut [u8], offsets: &Offsets) {
        self.relocate(bytes, offsets, self.address, FIRST_ADDRESS);
    }

    /// Rebases each address from `from` to `to`. An address outside the memory is left alone, since it is null or
    /// belongs to an empty slice.
    fn relocate(self, bytes: &mut [u8], offsets: &Offsets, from: u64, to: u64) {
        for offset in &offsets.0 {
            let word = &mut bytes[*offset..][..8];
            let distance = bytemuck::pod_read_unaligned::<u64>(word).checked_sub(from);
            if let Some(distance) = distance.filter(|distance| *distance <= self.length as u64) {
                word.copy_from_slice(&(to + distance).to_ne_bytes());
            }
        }
    }
}

impl Job<'_> {
    /// Makes a buffer, and gives its address too.
    pub fn addressed(&self, length: usize, usage: vk::BufferUsageFlags) -> Result<(Buffer, u64)> {
        let buffer =
            self.unfilled_buffer(length, usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
        let address = if self.device.vulkan_version() >= VulkanVersion::V1_2 {
            unsafe { self.raw.get_buffer_device_address(&info) }
        } else {
            let extension = buffer_device_address::Device::new(&self.device.instance.raw, self.raw);
            unsafe { extension.get_buffer_device_address(&info) }
        };
        Ok((buffer, address))
    }

    /// Copies `bytes` to the device, and returns the copy's address, which is a multiple of `alignment`.
    pub fn aligned(
        &self,
        bytes: &[u8],
        alignment: u64,
        usage: vk::BufferUsageFlags,
    ) -> Result<u64> {
        let (buffer, start) = self.addressed(bytes.len() + alignment as usize, usage)?;
        let address = start.next_multiple_of(alignment);
        self.write(buffer, &[&vec![0; (address - start) as usize], bytes].concat());
        Ok(address)
    }

    /// Makes room for `memory`, which [`Self::fill_memory`] then copies.
    pub fn device_memory(&self, memory: &Memory) -> Result<DeviceMemory> {
        let length = memory.bytes.len();
        let (buffer, start) =
            self.addressed(length + ALIGNMENT, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let address = start.next_multiple_of(ALIGNMENT as u64);
        Ok(DeviceMemory { buffer, skipped: (address - start) as usize, address, length })
    }

    /// Copies `memory`, whose addresses are at `offsets`, to the device.
    pub fn fill_memory(&self, copy: DeviceMemory, memory: &Memory, offsets: &Offsets) {
        let mut bytes = vec![0; copy.skipped];
        bytes.extend_from_slice(&memory.bytes);
        copy.to_device(&mut bytes[copy.skipped..], offsets);
        self.write(copy.buffer, &bytes);
    }

    /// Copies the memory back, once the job has been submitted.
    pub fn read_memory(&self, copy: DeviceMemory, memory: &mut Memory, offsets: &Offsets) {
        memory.bytes.copy_from_slice(&self.read(copy.buffer)[copy.skipped..][..copy.length]);
        copy.to_host(&mut memory.bytes, offsets);
    }
}
