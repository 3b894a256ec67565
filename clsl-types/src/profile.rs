//! The options, other than the target, that a program is compiled for.

use alloc::vec::Vec;
use core::ffi::CStr;

use crate::Feature;

keywords! {
    /// The oldest Vulkan that a program runs on.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum VulkanVersion {
        /// Vulkan 1.1, which takes SPIR-V 1.3.
        V1_1 = "1.1",
        /// Vulkan 1.2, which takes SPIR-V 1.5.
        V1_2 = "1.2",
        /// Vulkan 1.3, which takes SPIR-V 1.6.
        #[default]
        V1_3 = "1.3",
    }
}

impl VulkanVersion {
    /// The extensions that provide `features` on a device created for this version, sorted and without duplicates.
    pub fn extensions<'a>(
        self,
        features: impl IntoIterator<Item = &'a Feature>,
    ) -> Vec<&'static CStr> {
        let mut extensions = Vec::new();
        for feature in features {
            let own = feature.vulkan_extension(self);
            for extension in own.iter().chain(feature.vulkan_dependencies(self)) {
                if let Err(position) = extensions.binary_search(extension) {
                    extensions.insert(position, *extension);
                }
            }
        }
        extensions
    }

    /// The major and the minor number of the newest SPIR-V that this Vulkan accepts.
    pub const fn spirv(self) -> (u8, u8) {
        match self {
            Self::V1_1 => (1, 3),
            Self::V1_2 => (1, 5),
            Self::V1_3 => (1, 6),
        }
    }
}

keywords! {
    /// Which way y points in the positions that shaders give.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ClipSpace {
        /// y is -1 at the top of the picture, as in Vulkan.
        #[default]
        YDown = "y-down",
        /// y is 1 at the top of the picture, as in WGSL and Direct3D.
        YUp = "y-up",
    }
}
