//! What a program needs of a device, and whether a device has it.

use clsl_ash::ash_0_38::{ash, missing_features_for_vulkan};
use clsl_types::{Feature, Program, VulkanVersion};
use vulkano::device::physical::PhysicalDevice;
use vulkano::device::{DeviceExtensions, DeviceFeatures};
use vulkano::{Version, VulkanObject};

use super::features::switch;

/// The Vulkan version of a device created from `physical`. It is `None` for Vulkan 1.0, which runs no program.
fn version(physical: &PhysicalDevice) -> Option<VulkanVersion> {
    let known = [
        (Version::V1_3, VulkanVersion::V1_3),
        (Version::V1_2, VulkanVersion::V1_2),
        (Version::V1_1, VulkanVersion::V1_1),
    ];
    known.into_iter().find(|(least, _)| physical.api_version() >= *least).map(|(_, own)| own)
}

/// Whether `physical` has the version of Vulkan that `program` is compiled for, and all its features.
pub fn can_run(physical: &PhysicalDevice, program: &Program) -> bool {
    program.vulkan_version().is_some_and(|least| version(physical) >= Some(least))
        && missing_features(physical, program).is_empty()
}

/// The features of `program` that `physical` lacks, in order.
#[allow(unsafe_code)]
pub fn missing_features(physical: &PhysicalDevice, program: &Program) -> Vec<Feature> {
    let Some(version) = version(physical) else { return program.features().to_vec() };
    let (handle, functions) = (physical.instance().handle(), physical.instance().fns());
    let (v1_0, v1_1, v1_3) =
        (functions.v1_0.clone(), functions.v1_1.clone(), functions.v1_3.clone());
    let instance = ash::Instance::from_parts_1_3(handle, v1_0, v1_1, v1_3);
    // SAFETY: `physical` keeps its instance alive, and both of them support its `api_version`.
    unsafe {
        missing_features_for_vulkan(&instance, physical.handle(), version, program.features())
    }
}

/// The `enabled_features` that a device created from `physical` needs to run `program`. Combine the features of several
/// programs with `|`.
pub fn required_features(physical: &PhysicalDevice, program: &Program) -> DeviceFeatures {
    let has = |feature| program.features().contains(&feature);
    let is_for_1_3 = program.vulkan_version() >= Some(VulkanVersion::V1_3);
    // Vulkan 1.2 takes this extension only along with both features that replace it.
    let has_layers = has(Feature::ViewportIndexLayer) && physical.api_version() >= Version::V1_2;
    let mut all = DeviceFeatures {
        // Every device of Vulkan 1.3 has these two, and any program for it may use them.
        shader_demote_to_helper_invocation: is_for_1_3,
        shader_zero_initialize_workgroup_memory: is_for_1_3,
        shader_output_layer: has_layers,
        shader_output_viewport_index: has_layers,
        vulkan_memory_model_device_scope: has(Feature::VulkanMemoryModel),
        ..DeviceFeatures::empty()
    };
    for feature in program.features() {
        if let Some(switch) = switch(&mut all, *feature) {
            *switch = true;
        }
    }
    all
}

/// The `enabled_extensions` that a device created from `physical` needs to run `program`. Combine the extensions of
/// several programs with `|`.
pub fn required_extensions(physical: &PhysicalDevice, program: &Program) -> DeviceExtensions {
    let names = version(physical).unwrap_or(VulkanVersion::V1_1).extensions(program.features());
    names.into_iter().filter_map(|name| name.to_str().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// vulkano drops the names that it does not know.
    #[test]
    fn vulkano_knows_every_extension() {
        let names = VulkanVersion::V1_1.extensions(Feature::ALL);
        let known: DeviceExtensions = names.iter().map(|name| name.to_str().unwrap()).collect();
        assert_eq!(known.into_iter().filter(|(_, is_on)| *is_on).count(), names.len());
    }
}
