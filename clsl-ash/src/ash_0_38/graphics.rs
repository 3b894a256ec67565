//! The device features of drawing that Vulkan keeps in structs of their own.

use core::ffi::CStr;
use core::ptr;

use ash::vk;
use clsl_types::{Feature, VulkanVersion};

use super::DeviceFeatures;
use super::structs::structs;

/// The graphics features that have a struct of their own. [`DeviceFeatures::enable`] passes each struct in which a
/// [`Feature`] is enabled, unless that feature is core in the device's Vulkan version.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphicsFeatures {
    /// With `VK_EXT_mesh_shader`.
    pub mesh_shader: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
    /// For Vulkan 1.1.
    pub multiview: vk::PhysicalDeviceMultiviewFeatures<'static>,
    /// For Vulkan 1.1.
    pub draw_parameters: vk::PhysicalDeviceShaderDrawParametersFeatures<'static>,
    /// With `VK_KHR_fragment_shader_barycentric`.
    pub barycentric: vk::PhysicalDeviceFragmentShaderBarycentricFeaturesKHR<'static>,
    /// With `VK_KHR_fragment_shading_rate`.
    pub shading_rate: vk::PhysicalDeviceFragmentShadingRateFeaturesKHR<'static>,
    /// With `VK_KHR_acceleration_structure`.
    pub acceleration_structure: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    /// With `VK_KHR_ray_query`.
    pub ray_query: vk::PhysicalDeviceRayQueryFeaturesKHR<'static>,
    /// With `VK_KHR_ray_tracing_pipeline`.
    pub ray_pipeline: vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>,
}

structs! {
    GraphicsFeatures in graphics;
    mesh_shader: {
        MeshShaders: mesh_shader,
        TaskShaders: task_shader,
        MeshShadingRates: primitive_fragment_shading_rate_mesh_shader
    }
    multiview until V1_2 in vulkan_1_1: {
        Multiview: multiview,
        GeometryMultiview: multiview_geometry_shader,
        TessellationMultiview: multiview_tessellation_shader
    }
    draw_parameters until V1_2 in vulkan_1_1: { DrawParameters: shader_draw_parameters }
    barycentric: { Barycentrics: fragment_shader_barycentric }
    shading_rate: {
        ShadingRates: pipeline_fragment_shading_rate,
        PrimitiveShadingRates: primitive_fragment_shading_rate
    }
    acceleration_structure: { AccelerationStructures: acceleration_structure }
    ray_query: { RayQueries: ray_query }
    ray_pipeline: { RayPipelines: ray_tracing_pipeline }
}
