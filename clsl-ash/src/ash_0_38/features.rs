//! The device features that programs need: which to enable, and which a device lacks.

use alloc::vec::Vec;
use core::ffi::{CStr, c_char};
use core::ptr;

use ash::vk;

use clsl_types::{Feature, VulkanVersion};

use super::graphics::{self, GraphicsFeatures};
use super::numbers::{self, NumberFeatures};

/// The features and the extensions to enable on a device. Add your own features to these fields too, since Vulkan
/// accepts each struct only once. Each struct is used only on the Vulkan versions that its documentation names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceFeatures {
    /// The features of Vulkan 1.0.
    pub vulkan_1_0: vk::PhysicalDeviceFeatures,
    /// The features that came with Vulkan 1.1. Vulkan has this struct from version 1.2.
    pub vulkan_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    /// The features that came with Vulkan 1.2, for that version and later ones.
    pub vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    /// The features that came with Vulkan 1.3, for that version and later ones.
    pub vulkan_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
    /// For Vulkan 1.1, if `extensions` has `VK_EXT_descriptor_indexing`.
    pub descriptor_indexing: vk::PhysicalDeviceDescriptorIndexingFeatures<'static>,
    /// For Vulkan 1.1, if `extensions` has `VK_KHR_vulkan_memory_model`.
    pub memory_model: vk::PhysicalDeviceVulkanMemoryModelFeatures<'static>,
    /// The features of 8-, 16- and 64-bit numbers that the structs above lack.
    pub numbers: NumberFeatures,
    /// The features of drawing that the structs above lack.
    pub graphics: GraphicsFeatures,
    /// For Vulkan 1.1, if `extensions` has `VK_EXT_scalar_block_layout`.
    pub scalar_block_layout: vk::PhysicalDeviceScalarBlockLayoutFeatures<'static>,
    /// For Vulkan 1.1, if `extensions` has `VK_KHR_buffer_device_address`.
    pub buffer_device_address: vk::PhysicalDeviceBufferDeviceAddressFeatures<'static>,
    /// For Vulkan 1.1 and 1.2, if `extensions` has `VK_EXT_subgroup_size_control`.
    pub subgroup_size: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    /// Used if `extensions` has `VK_KHR_cooperative_matrix`.
    pub cooperative_matrix: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    /// The device's extensions. Push your own, such as the swapchain's.
    pub extensions: Vec<&'static CStr>,
    version: VulkanVersion,
    names: Names,
}

/// The addresses of the extensions' names, which a create-info borrows.
#[derive(Clone, Debug, Default)]
struct Names(Vec<*const c_char>);

// SAFETY: each pointer is that of a `&'static CStr`, which any thread may read.
#[allow(unsafe_code)]
unsafe impl Send for Names {}
// SAFETY: as for `Send`.
#[allow(unsafe_code)]
unsafe impl Sync for Names {}

impl DeviceFeatures {
    /// Enables `features`, such as [`Program::features`](clsl_types::Program::features), for a device created for
    /// Vulkan 1.3 or later. It also enables the features that any program may use without reporting them.
    pub fn new<'a>(features: impl IntoIterator<Item = &'a Feature>) -> Self {
        Self::for_vulkan(VulkanVersion::V1_3, features)
    }

    /// As [`Self::new`], for a device created for `version`. It adds the extensions that provide features which are not
    /// core in that version. `version` must be the lower of the instance's `api_version` and the physical device's.
    pub fn for_vulkan<'a>(
        version: VulkanVersion,
        features: impl IntoIterator<Item = &'a Feature>,
    ) -> Self {
        let features: Vec<_> = features.into_iter().copied().collect();
        let mut all = Self {
            vulkan_1_0: Default::default(),
            vulkan_1_1: Default::default(),
            vulkan_1_2: Default::default(),
            vulkan_1_3: vk::PhysicalDeviceVulkan13Features::default()
                .shader_demote_to_helper_invocation(true)
                .shader_zero_initialize_workgroup_memory(true),
            descriptor_indexing: Default::default(),
            scalar_block_layout: Default::default(),
            buffer_device_address: Default::default(),
            memory_model: Default::default(),
            numbers: NumberFeatures::default(),
            graphics: GraphicsFeatures::default(),
            subgroup_size: Default::default(),
            cooperative_matrix: Default::default(),
            extensions: version.extensions(&features),
            version,
            names: Names::default(),
        };
        for feature in features {
            if let Some(switch) = switch(&mut all, feature) {
                *switch = vk::TRUE;
            }
            // Without device scope, a device with Vulkan's memory model rejects the atomics of programs
            // that use GLSL's model.
            if feature == Feature::VulkanMemoryModel {
                all.vulkan_1_2.vulkan_memory_model_device_scope = vk::TRUE;
                all.memory_model.vulkan_memory_model_device_scope = vk::TRUE;
            }
            // Vulkan 1.2 takes this extension only along with both features that replace it.
            if feature == Feature::ViewportIndexLayer {
                all.vulkan_1_2.shader_output_layer = vk::TRUE;
                all.vulkan_1_2.shader_output_viewport_index = vk::TRUE;
            }
        }
        all
    }

    /// Adds all the features and extensions to `info`, which must not already have a struct for the same features.
    ///
    /// # Panics
    ///
    /// If both `info` and [`extensions`](Self::extensions) name extensions, since Vulkan takes one list.
    pub fn enable<'a>(
        &'a mut self,
        mut info: vk::DeviceCreateInfo<'a>,
    ) -> vk::DeviceCreateInfo<'a> {
        if !self.extensions.is_empty() {
            assert!(
                info.enabled_extension_count == 0,
                "push your extensions onto `DeviceFeatures::extensions`, which has the programs' own"
            );
            self.names.0 = self.extensions.iter().map(|name| name.as_ptr()).collect();
            info = info.enabled_extension_names(&self.names.0);
        }
        // Clear the `p_next` pointers that an earlier call left, since ash would follow them.
        self.vulkan_1_1.p_next = ptr::null_mut();
        self.vulkan_1_2.p_next = ptr::null_mut();
        self.vulkan_1_3.p_next = ptr::null_mut();
        self.descriptor_indexing.p_next = ptr::null_mut();
        self.scalar_block_layout.p_next = ptr::null_mut();
        self.buffer_device_address.p_next = ptr::null_mut();
        self.memory_model.p_next = ptr::null_mut();
        self.subgroup_size.p_next = ptr::null_mut();
        self.cooperative_matrix.p_next = ptr::null_mut();
        if self.version < VulkanVersion::V1_3
            && self.extensions.contains(&vk::EXT_SUBGROUP_SIZE_CONTROL_NAME)
        {
            info = info.push_next(&mut self.subgroup_size);
        }
        if self.extensions.contains(&vk::KHR_COOPERATIVE_MATRIX_NAME) {
            info = info.push_next(&mut self.cooperative_matrix);
        }
        info = info.enabled_features(&self.vulkan_1_0);
        info = self.numbers.enable(self.version, info);
        info = self.graphics.enable(self.version, info);
        if self.version >= VulkanVersion::V1_2 {
            info = info.push_next(&mut self.vulkan_1_1).push_next(&mut self.vulkan_1_2);
        } else {
            if self.extensions.contains(&vk::EXT_DESCRIPTOR_INDEXING_NAME) {
                info = info.push_next(&mut self.descriptor_indexing);
            }
            if self.extensions.contains(&vk::EXT_SCALAR_BLOCK_LAYOUT_NAME) {
                info = info.push_next(&mut self.scalar_block_layout);
            }
            if self.extensions.contains(&vk::KHR_BUFFER_DEVICE_ADDRESS_NAME) {
                info = info.push_next(&mut self.buffer_device_address);
            }
            if self.extensions.contains(&vk::KHR_VULKAN_MEMORY_MODEL_NAME) {
                info = info.push_next(&mut self.memory_model);
            }
        }
        if self.version >= VulkanVersion::V1_3 {
            info = info.push_next(&mut self.vulkan_1_3);
        }
        info
    }
}

/// Returns those of `features` that `device` lacks, in order and without duplicates.
///
/// # Safety
///
/// `device` must belong to `instance`, and both must have Vulkan 1.3 or later.
#[allow(unsafe_code)]
pub unsafe fn missing_features<'a>(
    instance: &ash::Instance,
    device: vk::PhysicalDevice,
    features: impl IntoIterator<Item = &'a Feature>,
) -> Vec<Feature> {
    // SAFETY: the caller vouches for the handles and the version.
    unsafe { missing_features_for_vulkan(instance, device, VulkanVersion::V1_3, features) }
}

/// As [`missing_features`], for a device that will be made for `version`. A feature is also missing if it needs an
/// extension in that version, and `device` does not offer the extension.
///
/// # Safety
///
/// `device` must belong to `instance`, and both must have `version` or a later one.
#[allow(unsafe_code)]
pub unsafe fn missing_features_for_vulkan<'a>(
    instance: &ash::Instance,
    device: vk::PhysicalDevice,
    version: VulkanVersion,
    features: impl IntoIterator<Item = &'a Feature>,
) -> Vec<Feature> {
    // SAFETY: the caller vouches for the handles.
    let offered =
        unsafe { instance.enumerate_device_extension_properties(device) }.unwrap_or_default();
    let mut extensions = version.extensions(Feature::ALL);
    extensions.retain(|name| offered.iter().any(|one| one.extension_name_as_c_str() == Ok(*name)));

    // Vulkan may be asked only for the structs that the version or an offered extension has.
    let is_1_2 = version >= VulkanVersion::V1_2;
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    if is_1_2 || extensions.contains(&vk::KHR_SHADER_FLOAT_CONTROLS_NAME) {
        properties = properties.push_next(&mut floats);
    }
    let mut switches = DeviceFeatures::for_vulkan(version, []);
    let mut all = vk::PhysicalDeviceFeatures2::default();
    all = switches.numbers.query(version, &extensions, all);
    all = switches.graphics.query(version, &extensions, all);
    if is_1_2 {
        all = all.push_next(&mut switches.vulkan_1_1).push_next(&mut switches.vulkan_1_2);
    }
    if version >= VulkanVersion::V1_3 {
        all = all.push_next(&mut switches.vulkan_1_3);
    }
    if extensions.contains(&vk::EXT_SUBGROUP_SIZE_CONTROL_NAME) {
        all = all.push_next(&mut switches.subgroup_size);
    }
    if extensions.contains(&vk::KHR_COOPERATIVE_MATRIX_NAME) {
        all = all.push_next(&mut switches.cooperative_matrix);
    }
    if extensions.contains(&vk::EXT_DESCRIPTOR_INDEXING_NAME) {
        all = all.push_next(&mut switches.descriptor_indexing);
    }
    if extensions.contains(&vk::EXT_SCALAR_BLOCK_LAYOUT_NAME) {
        all = all.push_next(&mut switches.scalar_block_layout);
    }
    if extensions.contains(&vk::KHR_BUFFER_DEVICE_ADDRESS_NAME) {
        all = all.push_next(&mut switches.buffer_device_address);
    }
    if extensions.contains(&vk::KHR_VULKAN_MEMORY_MODEL_NAME) {
        all = all.push_next(&mut switches.memory_model);
    }
    // SAFETY: the caller vouches for the handles and the version.
    unsafe {
        instance.get_physical_device_properties2(device, &mut properties);
        instance.get_physical_device_features2(device, &mut all);
    }
    switches.vulkan_1_0 = all.features;
    switches.extensions = extensions;
    missing(switches, &floats, &subgroups, features)
}

/// `switches` has the features and the extensions that the device offers.
fn missing<'a>(
    mut switches: DeviceFeatures,
    floats: &vk::PhysicalDeviceFloatControlsProperties<'_>,
    subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>,
    features: impl IntoIterator<Item = &'a Feature>,
) -> Vec<Feature> {
    let has = |operations| subgroups.supported_operations.contains(operations).into();
    let is_in = |stage| subgroups.supported_stages.contains(stage).into();
    let (version, offered) = (switches.version, switches.extensions.clone());
    let has_device_scope = switches.vulkan_1_2.vulkan_memory_model_device_scope == vk::TRUE
        || switches.memory_model.vulkan_memory_model_device_scope == vk::TRUE;
    let mut answer = |feature: Feature| match feature {
        Feature::VulkanMemoryModel if !has_device_scope => vk::FALSE,
        _ if feature.vulkan_extension(version).is_some_and(|name| !offered.contains(&name)) => {
            vk::FALSE
        }
        Feature::ViewportIndexLayer | Feature::NonSemanticInfo => vk::TRUE,
        Feature::SubgroupVote => has(vk::SubgroupFeatureFlags::VOTE),
        Feature::SubgroupArithmetic => has(vk::SubgroupFeatureFlags::ARITHMETIC),
        Feature::SubgroupBallot => has(vk::SubgroupFeatureFlags::BALLOT),
        Feature::SubgroupShuffle => has(vk::SubgroupFeatureFlags::SHUFFLE),
        Feature::SubgroupClustered => has(vk::SubgroupFeatureFlags::CLUSTERED),
        Feature::SubgroupQuad => has(vk::SubgroupFeatureFlags::QUAD),
        Feature::FragmentSubgroups => is_in(vk::ShaderStageFlags::FRAGMENT),
        Feature::TaskSubgroups => is_in(vk::ShaderStageFlags::TASK_EXT),
        Feature::MeshSubgroups => is_in(vk::ShaderStageFlags::MESH_EXT),
        Feature::RoundingModeRteFloat16 => floats.shader_rounding_mode_rte_float16,
        Feature::RoundingModeRteFloat32 => floats.shader_rounding_mode_rte_float32,
        Feature::SignedZeroInfNanPreserveFloat32 => {
            floats.shader_signed_zero_inf_nan_preserve_float32
        }
        Feature::SignedZeroInfNanPreserveFloat64 => {
            floats.shader_signed_zero_inf_nan_preserve_float64
        }
        _ => switch(&mut switches, feature).map_or(vk::FALSE, |switch| *switch),
    };
    let mut missing: Vec<_> =
        features.into_iter().copied().filter(|feature| answer(*feature) == vk::FALSE).collect();
    missing.sort_unstable();
    missing.dedup();
    missing
}

/// The flag that enables `feature`. It is `None` for a property, for an extension that has no flag, and for a feature
/// that the Vulkan version lacks.
fn switch(features: &mut DeviceFeatures, feature: Feature) -> Option<&mut vk::Bool32> {
    if numbers::switch(features, features.version, feature).is_some() {
        return numbers::switch(features, features.version, feature);
    }
    if graphics::switch(features, features.version, feature).is_some() {
        return graphics::switch(features, features.version, feature);
    }
    let is_1_2 = features.version >= VulkanVersion::V1_2;
    let is_1_3 = features.version >= VulkanVersion::V1_3;
    let DeviceFeatures {
        vulkan_1_0: all,
        vulkan_1_2,
        vulkan_1_3,
        descriptor_indexing,
        scalar_block_layout,
        buffer_device_address,
        memory_model,
        subgroup_size,
        cooperative_matrix,
        ..
    } = features;
    Some(match feature {
        Feature::GeometryShaders => &mut all.geometry_shader,
        Feature::TessellationShaders => &mut all.tessellation_shader,
        Feature::Float64 => &mut all.shader_float64,
        Feature::Int16 => &mut all.shader_int16,
        Feature::Int64 => &mut all.shader_int64,
        Feature::MultisampleStorageTextures => &mut all.shader_storage_image_multisample,
        Feature::VertexStores => &mut all.vertex_pipeline_stores_and_atomics,
        Feature::FragmentStores => &mut all.fragment_stores_and_atomics,
        Feature::SampleRateShading => &mut all.sample_rate_shading,
        Feature::CubeArrays => &mut all.image_cube_array,
        Feature::ExtendedStorageFormats => &mut all.shader_storage_image_extended_formats,
        Feature::ImageGatherExtended => &mut all.shader_image_gather_extended,
        Feature::ClipDistances => &mut all.shader_clip_distance,
        Feature::CullDistances => &mut all.shader_cull_distance,
        Feature::DualSourceBlending => &mut all.dual_src_blend,
        Feature::MultipleViewports => &mut all.multi_viewport,
        Feature::UnformattedImageReads => &mut all.shader_storage_image_read_without_format,
        Feature::UnformattedImageWrites => &mut all.shader_storage_image_write_without_format,
        Feature::OutputViewportIndex if is_1_2 => &mut vulkan_1_2.shader_output_viewport_index,
        Feature::TessellationAndGeometryPointSize => {
            &mut all.shader_tessellation_and_geometry_point_size
        }
        Feature::OutputLayer if is_1_2 => &mut vulkan_1_2.shader_output_layer,
        Feature::SpecializedWorkgroups if is_1_3 => &mut vulkan_1_3.maintenance4,
        Feature::BufferDeviceAddress if is_1_2 => &mut vulkan_1_2.buffer_device_address,
        Feature::BufferDeviceAddress => &mut buffer_device_address.buffer_device_address,
        Feature::ScalarBlockLayout if is_1_2 => &mut vulkan_1_2.scalar_block_layout,
        Feature::ScalarBlockLayout => &mut scalar_block_layout.scalar_block_layout,
        Feature::SubgroupSizeControl if is_1_3 => &mut vulkan_1_3.subgroup_size_control,
        Feature::FullSubgroups if is_1_3 => &mut vulkan_1_3.compute_full_subgroups,
        Feature::SubgroupSizeControl => &mut subgroup_size.subgroup_size_control,
        Feature::FullSubgroups => &mut subgroup_size.compute_full_subgroups,
        Feature::CooperativeMatrices => &mut cooperative_matrix.cooperative_matrix,
        Feature::TextureIndexing => &mut all.shader_sampled_image_array_dynamic_indexing,
        Feature::ImageIndexing => &mut all.shader_storage_image_array_dynamic_indexing,
        Feature::StorageBufferIndexing => &mut all.shader_storage_buffer_array_dynamic_indexing,
        Feature::UniformBufferIndexing => &mut all.shader_uniform_buffer_array_dynamic_indexing,
        Feature::NonUniformStorageBufferIndexing if is_1_2 => {
            &mut vulkan_1_2.shader_storage_buffer_array_non_uniform_indexing
        }
        Feature::NonUniformUniformBufferIndexing if is_1_2 => {
            &mut vulkan_1_2.shader_uniform_buffer_array_non_uniform_indexing
        }
        Feature::NonUniformStorageBufferIndexing => {
            &mut descriptor_indexing.shader_storage_buffer_array_non_uniform_indexing
        }
        Feature::NonUniformUniformBufferIndexing => {
            &mut descriptor_indexing.shader_uniform_buffer_array_non_uniform_indexing
        }
        Feature::NonUniformTextureIndexing if is_1_2 => {
            &mut vulkan_1_2.shader_sampled_image_array_non_uniform_indexing
        }
        Feature::NonUniformImageIndexing if is_1_2 => {
            &mut vulkan_1_2.shader_storage_image_array_non_uniform_indexing
        }
        Feature::RuntimeDescriptorArrays if is_1_2 => &mut vulkan_1_2.runtime_descriptor_array,
        Feature::VulkanMemoryModel if is_1_2 => &mut vulkan_1_2.vulkan_memory_model,
        Feature::NonUniformTextureIndexing => {
            &mut descriptor_indexing.shader_sampled_image_array_non_uniform_indexing
        }
        Feature::NonUniformImageIndexing => {
            &mut descriptor_indexing.shader_storage_image_array_non_uniform_indexing
        }
        Feature::RuntimeDescriptorArrays => &mut descriptor_indexing.runtime_descriptor_array,
        Feature::VulkanMemoryModel => &mut memory_model.vulkan_memory_model,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_lacks_what_it_does_not_report() {
        let floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        for version in VulkanVersion::ALL {
            let mut expected = Feature::ALL.to_vec();
            // Every device of Vulkan 1.3 takes non-semantic instructions.
            expected.retain(|one| *one != NonSemanticInfo || *version < VulkanVersion::V1_3);
            let bare = DeviceFeatures::for_vulkan(*version, []);
            assert_eq!(missing(bare, &floats, &subgroups, Feature::ALL), expected);
        }

        use Feature::*;
        let switches = DeviceFeatures::new(&[Float64]);
        let floats = floats.shader_rounding_mode_rte_float32(true);
        let wanted = [CubeArrays, Float64, RoundingModeRteFloat32, GeometryShaders, CubeArrays];
        assert_eq!(missing(switches, &floats, &subgroups, &wanted), [GeometryShaders, CubeArrays]);
    }
}
