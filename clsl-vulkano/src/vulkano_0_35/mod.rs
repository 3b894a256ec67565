//! What [vulkano] 0.35 needs to make a pipeline of a [`Program`](clsl_types::Program).
//!
//! Every generated struct is `Pod`, so it is vulkano's `BufferContents` too.
//!
//! | To | Use |
//! |---|---|
//! | choose a device | [`can_run`], [`missing_features`] |
//! | open it | [`required_features`], [`required_extensions`] |
//! | make the layout | [`pipeline_layout`], or first [`pipeline_layout_info`] to adjust it |
//! | make the pipeline | [`Shaders`], [`vertex_input_state`], [`ray_groups`] |
//! | make a descriptor set | the generated `PROGRAM::vulkano_0_35::GROUP::Resources`, or `GROUP::vulkano_0_35::Resources` of a `define-group` |
//!
//! ```
//! # mod clsl { pub use {::clsl::*, clsl_vulkano::vulkano_0_35}; }
//! use clsl::vulkano_0_35::vertex_input_state;
//! use vulkano::format::Format;
//!
//! clsl::clsl! {
//!     (define-shader place :vertex ((corner :vec2) (uv :vec2))
//!       (values (vec4 corner 0 1) uv))
//!     (define-shader paint :fragment ((uv :vec2) &uniform (tint :vec4) (face :sampler2d))
//!       (* tint (sample face uv)))
//!     (define-program card :vertex place :fragment paint)
//! }
//!
//! let input = vertex_input_state(&card::PROGRAM);
//! assert_eq!(input.bindings[&0].stride, 16);
//! assert_eq!(input.attributes[&1].format, Format::R32G32_SFLOAT);
//! ```

mod descriptor;
mod device;
mod features;
mod layout;
mod shaders;
mod vertices;

pub use descriptor::CombinedImageSampler;
pub use device::{can_run, missing_features, required_extensions, required_features};
pub use layout::{pipeline_layout, pipeline_layout_info, set_layout_info};
pub use shaders::{Shaders, ray_groups};
pub use vertices::{vertex_input_state, vertex_input_state_of};
pub use vulkano;

/// What generated code needs. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use std::sync::Arc;

    pub use super::descriptor::{Writes, descriptor_set};
}

/// The error of a request that this crate refuses before vulkano sees it.
fn refusal(problem: String) -> vulkano::Validated<vulkano::VulkanError> {
    Box::new(vulkano::ValidationError { problem: problem.into(), ..Default::default() }).into()
}
