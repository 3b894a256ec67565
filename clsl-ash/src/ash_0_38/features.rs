//! The device features that programs need: which to enable, and which a device lacks.

use alloc::vec::Vec;
use core::ptr;

use ash::vk;

use clsl_types::Feature;

/// The features to enable on a device. Switch on your own in its fields too, since Vulkan takes
/// each of these structs only once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceFeatures {
    /// Those of Vulkan 1.0.
    pub vulkan_1_0: vk::PhysicalDeviceFeatures,
    /// Those that came with Vulkan 1.1.
    pub vulkan_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    /// Those that came with Vulkan 1.2.
    pub vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Those that came with Vulkan 1.3.
    pub vulkan_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
}

impl DeviceFeatures {
    /// Switches on `features`, such as [`Program::features`](clsl_types::Program::features), and those
    /// that any program may use unasked, which every Vulkan 1.3 device has.
    pub fn new<'a>(features: impl IntoIterator<Item = &'a Feature>) -> Self {
        let mut all = Self {
            vulkan_1_0: Default::default(),
            vulkan_1_1: Default::default(),
            vulkan_1_2: Default::default(),
            vulkan_1_3: vk::PhysicalDeviceVulkan13Features::default()
                .shader_demote_to_helper_invocation(true)
                .shader_zero_initialize_workgroup_memory(true),
        };
        for feature in features {
            if let Some(switch) = switch(&mut all, *feature) {
                *switch = vk::TRUE;
            }
        }
        all
    }

    /// Adds them all to `info`, which must hold no other struct of the same features.
    pub fn enable<'a>(&'a mut self, info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        // ash would follow the links that an earlier call left.
        self.vulkan_1_1.p_next = ptr::null_mut();
        self.vulkan_1_2.p_next = ptr::null_mut();
        self.vulkan_1_3.p_next = ptr::null_mut();
        info.enabled_features(&self.vulkan_1_0)
            .push_next(&mut self.vulkan_1_1)
            .push_next(&mut self.vulkan_1_2)
            .push_next(&mut self.vulkan_1_3)
    }
}

/// Those of `features` that `device` lacks, in order and each once.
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
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties =
        vk::PhysicalDeviceProperties2::default().push_next(&mut floats).push_next(&mut subgroups);
    let mut switches = DeviceFeatures::new([]);
    let mut all = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut switches.vulkan_1_2)
        .push_next(&mut switches.vulkan_1_3);
    // SAFETY: the caller vouches for the handles and the version.
    unsafe {
        instance.get_physical_device_properties2(device, &mut properties);
        instance.get_physical_device_features2(device, &mut all);
    }
    switches.vulkan_1_0 = all.features;
    missing(switches, &floats, &subgroups, features)
}

fn missing<'a>(
    mut switches: DeviceFeatures,
    floats: &vk::PhysicalDeviceFloatControlsProperties<'_>,
    subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>,
    features: impl IntoIterator<Item = &'a Feature>,
) -> Vec<Feature> {
    let has = |operations| subgroups.supported_operations.contains(operations).into();
    let mut answer = |feature| match feature {
        Feature::SubgroupVote => has(vk::SubgroupFeatureFlags::VOTE),
        Feature::SubgroupArithmetic => has(vk::SubgroupFeatureFlags::ARITHMETIC),
        Feature::SubgroupBallot => has(vk::SubgroupFeatureFlags::BALLOT),
        Feature::SubgroupShuffle => has(vk::SubgroupFeatureFlags::SHUFFLE),
        Feature::FragmentSubgroups => {
            subgroups.supported_stages.contains(vk::ShaderStageFlags::FRAGMENT).into()
        }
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

/// `None` for a property, which needs no enabling.
fn switch(features: &mut DeviceFeatures, feature: Feature) -> Option<&mut vk::Bool32> {
    let DeviceFeatures { vulkan_1_0: all, vulkan_1_2, vulkan_1_3, .. } = features;
    Some(match feature {
        Feature::GeometryShaders => &mut all.geometry_shader,
        Feature::TessellationShaders => &mut all.tessellation_shader,
        Feature::Float64 => &mut all.shader_float64,
        Feature::MultisampleStorageTextures => &mut all.shader_storage_image_multisample,
        Feature::VertexStores => &mut all.vertex_pipeline_stores_and_atomics,
        Feature::FragmentStores => &mut all.fragment_stores_and_atomics,
        Feature::SampleRateShading => &mut all.sample_rate_shading,
        Feature::CubeArrays => &mut all.image_cube_array,
        Feature::ExtendedStorageFormats => &mut all.shader_storage_image_extended_formats,
        Feature::ImageGatherExtended => &mut all.shader_image_gather_extended,
        Feature::ClipDistances => &mut all.shader_clip_distance,
        Feature::TessellationAndGeometryPointSize => {
            &mut all.shader_tessellation_and_geometry_point_size
        }
        Feature::OutputLayer => &mut vulkan_1_2.shader_output_layer,
        Feature::SpecializedWorkgroups => &mut vulkan_1_3.maintenance4,
        Feature::TextureIndexing => &mut all.shader_sampled_image_array_dynamic_indexing,
        Feature::ImageIndexing => &mut all.shader_storage_image_array_dynamic_indexing,
        Feature::NonUniformTextureIndexing => {
            &mut vulkan_1_2.shader_sampled_image_array_non_uniform_indexing
        }
        Feature::NonUniformImageIndexing => {
            &mut vulkan_1_2.shader_storage_image_array_non_uniform_indexing
        }
        Feature::RuntimeDescriptorArrays => &mut vulkan_1_2.runtime_descriptor_array,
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
        assert_eq!(
            missing(DeviceFeatures::new([]), &floats, &subgroups, Feature::ALL),
            Feature::ALL
        );

        use Feature::*;
        let switches = DeviceFeatures::new(&[Float64]);
        let floats = floats.shader_rounding_mode_rte_float32(true);
        let wanted = [CubeArrays, Float64, RoundingModeRteFloat32, GeometryShaders, CubeArrays];
        assert_eq!(missing(switches, &floats, &subgroups, &wanted), [GeometryShaders, CubeArrays]);
    }
}
