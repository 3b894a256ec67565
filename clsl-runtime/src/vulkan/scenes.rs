//! Builds a scene's acceleration structures on the device.

use ash::khr::acceleration_structure;
use ash::vk::{self, AccelerationStructureTypeKHR as Level, BufferUsageFlags as Usage};

use super::error::{Result, driver, require};
use super::job::Job;
use crate::{Geometry, Primitives, Scene};

/// A geometry from which an acceleration structure is built, and its number of primitives or instances.
type Input = (vk::AccelerationStructureGeometryKHR<'static>, u32);

/// An alignment that is enough for vertices, boxes and instances.
const INPUT_ALIGNMENT: u64 = 16;

impl Job<'_> {
    /// Records the build of `scene`, which has been checked, and returns its top-level acceleration structure.
    pub fn scene(&self, scene: &Scene) -> Result<vk::AccelerationStructureKHR> {
        let extension = acceleration_structure::Device::new(&self.device.instance.raw, self.raw);
        let mut instances = Vec::new();
        for instance in &scene.instances {
            let inputs: Vec<_> =
                instance.geometries.iter().map(|one| self.geometry(one)).collect::<Result<_>>()?;
            let built = self.build(&extension, Level::BOTTOM_LEVEL, &inputs)?;
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default()
                .acceleration_structure(built);
            let address = unsafe { extension.get_acceleration_structure_device_address(&info) };
            // These are the bytes of a `VkAccelerationStructureInstanceKHR`.
            instances.extend(bytemuck::bytes_of(&instance.transform_rows()));
            instances
                .extend((instance.custom_index | u32::from(instance.mask) << 24).to_ne_bytes());
            instances.extend(instance.hit_group.to_ne_bytes());
            instances.extend(address.to_ne_bytes());
        }
        let data = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(self.input(&instances)?);
        let all = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: data });
        self.build(&extension, Level::TOP_LEVEL, &[(all, scene.instances.len() as u32)])
    }

    fn input(&self, bytes: &[u8]) -> Result<vk::DeviceOrHostAddressConstKHR> {
        let usage = Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        Ok(vk::DeviceOrHostAddressConstKHR {
            device_address: self.aligned(bytes, INPUT_ALIGNMENT, usage)?,
        })
    }

    fn geometry(&self, Geometry { primitives, is_opaque, .. }: &Geometry) -> Result<Input> {
        let corners = primitives.corners();
        let (data, corner_size) =
            (self.input(bytemuck::cast_slice(corners))?, size_of::<[f32; 3]>() as u64);
        let (kind, data) = match primitives {
            Primitives::Triangles(_) => {
                let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                    .vertex_format(vk::Format::R32G32B32_SFLOAT)
                    .vertex_data(data)
                    .vertex_stride(corner_size)
                    .max_vertex(corners.len().saturating_sub(1) as u32)
                    .index_type(vk::IndexType::NONE_KHR);
                (
                    vk::GeometryTypeKHR::TRIANGLES,
                    vk::AccelerationStructureGeometryDataKHR { triangles },
                )
            }
            Primitives::Boxes(_) => {
                let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
                    .data(data)
                    .stride(2 * corner_size);
                (vk::GeometryTypeKHR::AABBS, vk::AccelerationStructureGeometryDataKHR { aabbs })
            }
        };
        let mut flags = vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION;
        if *is_opaque {
            flags |= vk::GeometryFlagsKHR::OPAQUE;
        }
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(kind)
            .geometry(data)
            .flags(flags);
        Ok((geometry, primitives.count() as u32))
    }

    /// Records the build of one acceleration structure, and makes the result visible to later commands.
    fn build(
        &self,
        extension: &acceleration_structure::Device,
        level: Level,
        inputs: &[Input],
    ) -> Result<vk::AccelerationStructureKHR> {
        let limits: vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'_> =
            self.device.properties();
        let (geometries, counts): (Vec<_>, Vec<_>) = inputs.iter().copied().unzip();
        let most = if level == Level::TOP_LEVEL {
            limits.max_instance_count
        } else {
            limits.max_primitive_count
        };
        require!(
            counts.iter().copied().map(u64::from).sum::<u64>() <= most
                && inputs.len() as u64 <= limits.max_geometry_count,
            "a scene has more instances, geometries or primitives than the device takes"
        );
        let build = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(level)
            .geometries(&geometries);
        let (mut sizes, place) =
            (Default::default(), vk::AccelerationStructureBuildTypeKHR::DEVICE);
        unsafe {
            extension.get_acceleration_structure_build_sizes(place, &build, &counts, &mut sizes)
        };

        let size = sizes.acceleration_structure_size;
        let (buffer, _) =
            self.addressed(size as usize, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default()
            .buffer(buffer.handle)
            .size(size)
            .ty(level);
        let made =
            unsafe { extension.create_acceleration_structure(&info, None) }.map_err(driver)?;
        let owner = extension.clone();
        self.at_end(move || unsafe { owner.destroy_acceleration_structure(made, None) });

        let alignment = limits.min_acceleration_structure_scratch_offset_alignment.into();
        let (_, scratch) =
            self.addressed((sizes.build_scratch_size + alignment) as usize, Usage::STORAGE_BUFFER)?;
        let scratch =
            vk::DeviceOrHostAddressKHR { device_address: scratch.next_multiple_of(alignment) };
        let build = build.dst_acceleration_structure(made).scratch_data(scratch);
        let whole = |count: &u32| {
            vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(*count)
        };
        let ranges: Vec<_> = counts.iter().map(whole).collect();
        unsafe { extension.cmd_build_acceleration_structures(self.commands, &[build], &[&ranges]) };
        self.barrier();
        Ok(made)
    }
}
