//! What [ash] 0.38 needs to make a pipeline of a [`Program`](clsl_types::Program).
//!
//! These are plain data. They own no Vulkan object: you create and destroy each yourself.
//!
//! | To | Use |
//! |---|---|
//! | choose and open a device | [`missing_features`], [`DeviceFeatures`] |
//! | do that on Vulkan 1.1 or 1.2 | [`missing_features_for_vulkan`], [`DeviceFeatures::for_vulkan`] |
//! | make the layouts and a descriptor pool | [`PipelineLayout`], [`SetLayout`] |
//! | make the pipeline | [`shader_stages`], [`VertexInputState`] |
//! | make a ray pipeline, and trace with it | [`shader_stages`], [`ShaderBindingTable`] |
//! | fill a descriptor set | the generated `PROGRAM::ash_0_38::GROUP::Resources`, `GROUP::ash_0_38::Resources` of a `define-group`, or [`Descriptor`] |
//!
//! ```
//! # mod clsl { pub use {::clsl::*, clsl_ash::ash_0_38}; }
//! use ash::vk;
//! use clsl::ash_0_38::{PipelineLayout, VertexInputState};
//!
//! clsl::clsl! {
//!     (define-shader place :vertex ((corner :vec2) (uv :vec2))
//!       (values (vec4 corner 0 1) uv))
//!     (define-shader paint :fragment ((uv :vec2) &uniform (tint :vec4) (face :sampler2d))
//!       (* tint (sample face uv)))
//!     (define-program card :vertex place :fragment paint)
//! }
//!
//! let layout = PipelineLayout::new(&card::PROGRAM);
//! let face = &layout.sets()[1].bindings()[1];
//! assert_eq!(face.descriptor_type, vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
//! assert_eq!(face.stage_flags, vk::ShaderStageFlags::FRAGMENT);
//!
//! let input = VertexInputState::new(&card::PROGRAM);
//! assert_eq!(input.bindings()[0].stride, 16);
//! assert_eq!(input.attributes()[1].format, vk::Format::R32G32_SFLOAT);
//! ```

mod descriptor;
mod features;
mod formats;
mod graphics;
mod layout;
mod numbers;
mod pipeline;
mod rays;
mod structs;
mod subgroups;

pub use ash;
pub use descriptor::{
    AccelerationStructure, CombinedImageSampler, Descriptor, InputAttachment, SampledImage,
    Sampler, StorageBuffer, StorageImage, StorageTexelBuffer, UniformBuffer, UniformTexelBuffer,
};
pub use features::{DeviceFeatures, missing_features, missing_features_for_vulkan};
pub use formats::{image_format, stage_flags, vertex_format};
pub use graphics::GraphicsFeatures;
pub use layout::{PipelineLayout, SetLayout, descriptor_type};
pub use numbers::NumberFeatures;
pub use pipeline::{ShaderStage, SpecializationMap, VertexInputState, shader_stages};
pub use rays::ShaderBindingTable;
pub use subgroups::SubgroupSupport;
