//! The shader groups of a ray program's pipeline, and its shader binding table.

use alloc::vec;
use alloc::vec::Vec;

use ash::vk;
use clsl_types::{HitGroup, Program, Stage};

type Group = vk::RayTracingShaderGroupCreateInfoKHR<'static>;

/// The shader groups of a ray program, and the position of each group's handle in the shader binding table.
///
/// 1. Make the pipeline with [`groups`](Self::groups) and [`recursion_depth`](Self::recursion_depth).
/// 2. Ask the pipeline for the [`handles_size`](Self::handles_size) bytes of the handles of all its groups.
/// 3. Put their [`bytes`](Self::bytes) in a buffer, at a multiple of [`alignment`](Self::alignment).
/// 4. Trace with the [`regions`](Self::regions) at that address.
#[derive(Clone, Debug)]
pub struct ShaderBindingTable {
    groups: Vec<Group>,
    /// How many of the groups each region has.
    counts: [usize; 4],
    depth: u32,
    handle_size: usize,
    stride: usize,
    alignment: usize,
}

fn group(ty: vk::RayTracingShaderGroupTypeKHR, general: Option<u32>, hit: HitGroup) -> Group {
    let or_unused = |shader: Option<u32>| shader.unwrap_or(vk::SHADER_UNUSED_KHR);
    (Group::default().ty(ty))
        .general_shader(or_unused(general))
        .closest_hit_shader(or_unused(hit.closest))
        .any_hit_shader(or_unused(hit.any))
        .intersection_shader(or_unused(hit.intersection))
}

impl ShaderBindingTable {
    /// The table of `program`, on a device that has these properties.
    pub fn new(
        program: &Program,
        device: &vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'_>,
    ) -> Self {
        use vk::RayTracingShaderGroupTypeKHR as Kind;
        let alone = |stage: Stage| -> Vec<Group> {
            let own = (0..).zip(program.shaders()).filter(|(_, shader)| shader.stage() == stage);
            own.map(|(at, _)| group(Kind::GENERAL, Some(at), HitGroup::default())).collect()
        };
        let hits = program.hit_groups().iter().map(|hit| match hit.intersection {
            Some(_) => group(Kind::PROCEDURAL_HIT_GROUP, None, *hit),
            None => group(Kind::TRIANGLES_HIT_GROUP, None, *hit),
        });
        let regions = [
            alone(Stage::RayGeneration),
            alone(Stage::Miss),
            hits.collect(),
            alone(Stage::Callable),
        ];
        let handle_size = device.shader_group_handle_size as usize;
        Self {
            counts: regions.each_ref().map(Vec::len),
            groups: regions.concat(),
            depth: program.ray_depth().unwrap_or(device.max_ray_recursion_depth),
            handle_size,
            stride: handle_size
                .next_multiple_of(device.shader_group_handle_alignment.max(1) as usize),
            alignment: device.shader_group_base_alignment.max(1) as usize,
        }
    }

    /// The `groups` of the pipeline: the ray generation shader, the miss shaders, the hit groups and the
    /// callable shaders. The pipeline's `stages` must be all of [`shader_stages`](super::shader_stages).
    pub fn groups(&self) -> &[vk::RayTracingShaderGroupCreateInfoKHR<'static>] {
        &self.groups
    }

    /// The pipeline's `max_pipeline_ray_recursion_depth`: [`Program::ray_depth`], or the most that the
    /// device allows if the program has no bound.
    pub fn recursion_depth(&self) -> u32 {
        self.depth
    }

    /// The `data_size` of `get_ray_tracing_shader_group_handles`, for all the groups.
    pub fn handles_size(&self) -> usize {
        self.groups.len() * self.handle_size
    }

    /// The required alignment of the table's address.
    pub fn alignment(&self) -> vk::DeviceSize {
        self.alignment as vk::DeviceSize
    }

    /// The offset of each region, and its count of groups.
    fn spans(&self) -> [(usize, usize); 4] {
        let mut end = 0usize;
        self.counts.map(|count| {
            let start = end.next_multiple_of(self.alignment);
            end = start + count * self.stride;
            (start, count)
        })
    }

    /// The table's contents, given the handles of all the groups.
    ///
    /// # Panics
    ///
    /// If `handles` does not have [`handles_size`](Self::handles_size) bytes.
    pub fn bytes(&self, handles: &[u8]) -> Vec<u8> {
        assert_eq!(
            handles.len(),
            self.handles_size(),
            "these are not the handles of this program's groups"
        );
        let spans @ [.., (last, count)] = self.spans();
        let mut bytes = vec![0; last + count * self.stride];
        let places = spans
            .into_iter()
            .flat_map(|(start, count)| (0..count).map(move |at| start + at * self.stride));
        for (place, handle) in places.zip(handles.chunks(self.handle_size.max(1))) {
            bytes[place..][..handle.len()].copy_from_slice(handle);
        }
        bytes
    }

    /// The four regions of `cmd_trace_rays`, in the order that it takes them, for a table at `address`.
    pub fn regions(&self, address: vk::DeviceAddress) -> [vk::StridedDeviceAddressRegionKHR; 4] {
        self.spans().map(|(start, count)| match count {
            0 => vk::StridedDeviceAddressRegionKHR::default(),
            _ => vk::StridedDeviceAddressRegionKHR {
                device_address: address + start as u64,
                stride: self.stride as u64,
                size: (count * self.stride) as u64,
            },
        })
    }
}
