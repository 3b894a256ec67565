//! What [wgpu] 31 needs to make a pipeline of a [`Program`](clsl_types::Program) for WebGPU.
//!
//! | To | Use |
//! |---|---|
//! | open a device | [`required_features`], [`required_limits`] |
//! | make the layouts | [`PipelineLayout`], or first [`LayoutEntries`] to adjust them |
//! | make the pipeline | [`shader_module`], [`compilation_options`], [`VertexBuffers`], [`Overrides`] |
//! | make a bind group | the generated `PROGRAM::wgpu_31::GROUP::Resources`, or `GROUP::wgpu_31::Resources` of a `define-group` |

mod bind;
mod device;
mod formats;
mod layout;
mod pipeline;

pub use bind::{SampledTexture, SampledTextures, StorageBuffer, UniformBuffer};
pub use device::{required_features, required_limits};
pub use formats::{texture_format, vertex_format, view_dimension};
pub use layout::{LayoutEntries, PipelineLayout};
pub use pipeline::{Overrides, VertexBuffers, compilation_options, mesh_topology, shader_module};
pub use wgpu;
