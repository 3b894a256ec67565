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
