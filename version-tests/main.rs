//! The helpers, on each version of the crates that they serve. A folder's tests are written once, and
//! compiled for each version of its crate whose feature is on.
#![allow(clippy::duplicate_mod)]

#[cfg(any(
    feature = "glam-0_32",
    feature = "glam-0_33",
    feature = "glam-0_34",
    feature = "nalgebra-0_35"
))]
mod block;
#[cfg(feature = "nalgebra-0_35")]
mod nalgebra_0_35;
#[cfg(feature = "vulkano-0_35")]
mod vulkano_0_35;

#[cfg(feature = "glam-0_32")]
#[path = "glam"]
mod glam_0_32 {
    use ::glam_0_32 as glam;
    mod tests;
}

#[cfg(feature = "glam-0_33")]
#[path = "glam"]
mod glam_0_33 {
    use ::glam_0_33 as glam;
    mod tests;
}

#[cfg(feature = "glam-0_34")]
#[path = "glam"]
mod glam_0_34 {
    use ::glam_0_34 as glam;
    mod tests;
}

#[cfg(any(feature = "wgpu-29", feature = "wgpu-30", feature = "wgpu-31"))]
#[path = "wgpu/programs.rs"]
mod programs;

/// Gives one version's modules the names that the tests in `wgpu` use. The fields are those that
/// its `TextureDescriptor` has gained since wgpu 29.
#[allow(unused_macros)]
macro_rules! wgpu_version {
    ($module:ident, $number:literal $(, $field:ident: $value:expr)*) => {
        use clsl::$module as helpers;
        use helpers::wgpu;

        use crate::programs::card::$module as card_groups;
        use crate::programs::every::$module as every_groups;
        use crate::programs::frame::$module as frame_group;

        const VERSION: u32 = $number;

        fn texture_descriptor(
            size: wgpu::Extent3d,
            usage: wgpu::TextureUsages,
        ) -> wgpu::TextureDescriptor<'static> {
            wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage,
                view_formats: &[],
                $($field: $value,)*
            }
        }
    };
}

#[cfg(feature = "wgpu-29")]
#[path = "wgpu"]
mod wgpu_29 {
    wgpu_version!(wgpu_29, 29);
    mod tests;
}

#[cfg(feature = "wgpu-30")]
#[path = "wgpu"]
mod wgpu_30 {
    wgpu_version!(wgpu_30, 30);
    mod tests;
}

#[cfg(feature = "wgpu-31")]
#[path = "wgpu"]
mod wgpu_31 {
    wgpu_version!(wgpu_31, 31, texture_binding_view_dimension: None);
    mod tests;
}
