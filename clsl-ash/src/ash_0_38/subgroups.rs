//! The sizes of subgroups and the cooperative matrices that a device offers, and how a stage asks for a size.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::RangeInclusive;
use core::ptr;

use ash::vk;
use clsl_types::{CooperativeProduct, Feature, Program, Scalar, VulkanVersion};

use super::missing_features_for_vulkan;

type RequiredSize = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'static>;

const fn required(required_subgroup_size: u32) -> RequiredSize {
    let s_type = vk::StructureType::PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
    RequiredSize { s_type, p_next: ptr::null_mut(), required_subgroup_size, _marker: PhantomData }
}

/// A struct for every possible subgroup size, so that a stage's create-info can point to one without a borrow.
static SIZES: [RequiredSize; 8] = [
    required(1),
    required(2),
    required(4),
    required(8),
    required(16),
    required(32),
    required(64),
    required(128),
];

/// Adds `program`'s requirements on subgroups to the create-info of its stage, whose `p_next` chain must be empty.
pub(super) fn require(
    program: &Program,
    mut info: vk::PipelineShaderStageCreateInfo<'static>,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    if program.features().contains(&Feature::FullSubgroups) {
        info.flags |= vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
    }
    let is_wanted =
        |one: &&RequiredSize| Some(one.required_subgroup_size) == program.subgroup_size();
    if let Some(size) = SIZES.iter().find(is_wanted) {
        info.p_next = ptr::from_ref(size).cast();
    }
    info
}

/// A device's support for subgroups in compute shaders.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubgroupSupport {
    /// The size that subgroups have unless the driver or the program chooses another.
    pub usual_size: u32,
    /// The least and the greatest size that the driver may choose.
    pub sizes: RangeInclusive<u32>,
    /// The maximum number of subgroups in a workgroup that requires a subgroup size. It is `None` if compute shaders
    /// cannot require a size.
    pub most_of_chosen_size: Option<u32>,
    /// The cooperative matrix products that the device supports, for [`Program::fits_products`].
    pub products: Vec<CooperativeProduct>,
}

impl SubgroupSupport {
    /// Queries `device`, which will be created for `version`.
    ///
    /// # Safety
    ///
    /// `device` must belong to `instance`, and `instance` to `entry`. Both must have `version` or a later one.
    #[allow(unsafe_code)]
    pub unsafe fn of(
        entry: &ash::Entry,
        instance: &ash::Instance,
        device: vk::PhysicalDevice,
        version: VulkanVersion,
    ) -> Self {
        let wanted = [Feature::SubgroupSizeControl, Feature::CooperativeMatrices];
        // SAFETY: the caller vouches for the handles and the version.
        let missing = unsafe { missing_features_for_vulkan(instance, device, version, &wanted) };
        let [has_control, has_matrices] = wanted.map(|feature| !missing.contains(&feature));
        let mut usual = vk::PhysicalDeviceSubgroupProperties::default();
        let mut control = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut usual);
        if has_control {
            properties = properties.push_next(&mut control);
        }
        // SAFETY: the caller vouches for the handles, and the device supports each struct in the chain.
        unsafe { instance.get_physical_device_properties2(device, &mut properties) };
        let mut products = Vec::new();
        if has_matrices {
            let functions = ash::khr::cooperative_matrix::Instance::new(entry, instance);
            // SAFETY: the caller vouches for the handles, and the device has the extension.
            let offered =
                unsafe { functions.get_physical_device_cooperative_matrix_properties(device) };
            products.extend(offered.iter().flatten().filter_map(product));
        }
        let usual_size = usual.subgroup_size;
        let may_choose =
            control.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        Self {
            usual_size,
            sizes: match has_control {
                true => control.min_subgroup_size..=control.max_subgroup_size,
                false => usual_size..=usual_size,
            },
            most_of_chosen_size: may_choose.then_some(control.max_compute_workgroup_subgroups),
            products,
        }
    }
}

/// Converts a product that the device offers. Returns `None` for a product that clsl cannot express.
fn product(offered: &vk::CooperativeMatrixPropertiesKHR<'_>) -> Option<CooperativeProduct> {
    let is_plain = offered.scope == vk::ScopeKHR::SUBGROUP
        && offered.saturating_accumulation == vk::FALSE
        && offered.c_type == offered.result_type;
    is_plain.then_some(CooperativeProduct {
        m: offered.m_size,
        n: offered.n_size,
        k: offered.k_size,
        a: scalar(offered.a_type)?,
        b: scalar(offered.b_type)?,
        accumulator: scalar(offered.c_type)?,
    })
}

fn scalar(component: vk::ComponentTypeKHR) -> Option<Scalar> {
    use vk::ComponentTypeKHR as Component;
    Some(match component {
        Component::FLOAT16 => Scalar::Half,
        Component::FLOAT32 => Scalar::Float,
        Component::FLOAT64 => Scalar::Double,
        Component::SINT8 => Scalar::Int8,
        Component::SINT16 => Scalar::Int16,
        Component::SINT32 => Scalar::Int,
        Component::SINT64 => Scalar::Int64,
        Component::UINT8 => Scalar::Uint8,
        Component::UINT16 => Scalar::Uint16,
        Component::UINT32 => Scalar::Uint,
        Component::UINT64 => Scalar::Uint64,
        _ => return None,
    })
}
