//! Vulkan's names for the features that programs need.

use ash::vk;
use clsl_types::Feature;

/// The features that a physical device has.
pub(super) fn supported(instance: &ash::Instance, device: vk::PhysicalDevice) -> Vec<Feature> {
    let mut switches = unsafe { instance.get_physical_device_features(device) };
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut floats);
    unsafe { instance.get_physical_device_properties2(device, &mut properties) };
    let has = |feature: &Feature| match feature {
        Feature::RoundingModeRteFloat32 => floats.shader_rounding_mode_rte_float32 == vk::TRUE,
        Feature::SignedZeroInfNanPreserveFloat32 => {
            floats.shader_signed_zero_inf_nan_preserve_float32 == vk::TRUE
        }
        Feature::SignedZeroInfNanPreserveFloat64 => {
            floats.shader_signed_zero_inf_nan_preserve_float64 == vk::TRUE
        }
        _ => switch(&mut switches, *feature).is_some_and(|switch| *switch == vk::TRUE),
    };
    Feature::ALL.iter().copied().filter(has).collect()
}

/// The switches that enable `features`, and no others.
pub(super) fn enabling(features: &[Feature]) -> vk::PhysicalDeviceFeatures {
    let mut switches = vk::PhysicalDeviceFeatures::default();
    for feature in features {
        if let Some(switch) = switch(&mut switches, *feature) {
            *switch = vk::TRUE;
        }
    }
    switches
}

/// `None` for a property, which needs no enabling.
fn switch(all: &mut vk::PhysicalDeviceFeatures, feature: Feature) -> Option<&mut vk::Bool32> {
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
        _ => return None,
    })
}
