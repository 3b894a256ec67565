//! The device features of drawing that Vulkan keeps in structs of their own.

use core::ffi::CStr;
use core::ptr;

use ash::vk;
use clsl_types::{Feature, VulkanVersion};

use super::DeviceFeatures;
use super::structs::structs;

/// The features of drawing that have a struct of their own. [`DeviceFeatures::enable`] passes on each
/// struct in which a [`Feature`] is switched on, unless the device's version has that among its core features.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphicsFeatures {
    /// With `VK_EXT_mesh_shader`.
    pub mesh_shader: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

structs! {
    GraphicsFeatures in graphics;
    mesh_shader: { MeshShaders: mesh_shader, TaskShaders: task_shader }
}
