//! The device features of 8-, 16- and 64-bit numbers, which Vulkan spreads over many structs.

use core::ffi::CStr;
use core::ptr;

use ash::vk;
use clsl_types::{Feature, VulkanVersion};

use super::DeviceFeatures;
use super::structs::structs;

/// The numeric features that have a struct of their own. [`DeviceFeatures::enable`] passes each struct in which a
/// feature is enabled, unless that feature is core in the device's Vulkan version.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NumberFeatures {
    /// For Vulkan 1.1.
    pub storage_16_bit: vk::PhysicalDevice16BitStorageFeatures<'static>,
    /// For Vulkan 1.1, with `VK_KHR_8bit_storage`.
    pub storage_8_bit: vk::PhysicalDevice8BitStorageFeatures<'static>,
    /// For Vulkan 1.1, with `VK_KHR_shader_float16_int8`.
    pub float16_int8: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    /// For Vulkan 1.1, with `VK_KHR_shader_atomic_int64`.
    pub atomic_int64: vk::PhysicalDeviceShaderAtomicInt64Features<'static>,
    /// For Vulkan 1.1, with `VK_KHR_shader_subgroup_extended_types`.
    pub subgroup_types: vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures<'static>,
    /// For Vulkan 1.1 and 1.2, with `VK_KHR_shader_integer_dot_product`.
    pub dot_product: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    /// With `VK_EXT_shader_atomic_float`.
    pub atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    /// With `VK_EXT_shader_image_atomic_int64`.
    pub image_int64: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'static>,
}

structs! {
    NumberFeatures in numbers;
    storage_16_bit until V1_2 in vulkan_1_1: {
        StorageBuffer16Bit: storage_buffer16_bit_access,
        UniformBuffer16Bit: uniform_and_storage_buffer16_bit_access,
        PushConstant16Bit: storage_push_constant16
    }
    storage_8_bit until V1_2 in vulkan_1_2: {
        StorageBuffer8Bit: storage_buffer8_bit_access,
        UniformBuffer8Bit: uniform_and_storage_buffer8_bit_access,
        PushConstant8Bit: storage_push_constant8
    }
    float16_int8 until V1_2 in vulkan_1_2: { Float16: shader_float16, Int8: shader_int8 }
    atomic_int64 until V1_2 in vulkan_1_2: {
        BufferInt64Atomics: shader_buffer_int64_atomics,
        SharedInt64Atomics: shader_shared_int64_atomics
    }
    subgroup_types until V1_2 in vulkan_1_2: { SubgroupExtendedTypes: shader_subgroup_extended_types }
    dot_product until V1_3 in vulkan_1_3: { IntegerDotProduct: shader_integer_dot_product }
    atomic_float: {
        BufferFloat32Atomics: shader_buffer_float32_atomics,
        BufferFloat32AtomicAdd: shader_buffer_float32_atomic_add,
        SharedFloat32Atomics: shader_shared_float32_atomics,
        SharedFloat32AtomicAdd: shader_shared_float32_atomic_add,
        ImageFloat32Atomics: shader_image_float32_atomics,
        ImageFloat32AtomicAdd: shader_image_float32_atomic_add
    }
    image_int64: { ImageInt64Atomics: shader_image_int64_atomics }
}
