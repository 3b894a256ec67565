//! The helpers, written once for every version of wgpu. The parent module says which version this is.

mod bind;
mod device;
mod formats;
mod layout;
mod pipeline;
mod source;

since_31! {{
    mod rays;
    pub use rays::ray_pipeline;
}}

pub use bind::{GroupResources, SampledTexture, SampledTextures, StorageBuffer, UniformBuffer};
pub use device::{required_features, required_limits};
pub use formats::{texture_format, vertex_format, view_dimension};
pub use layout::{LayoutEntries, PipelineLayout};
pub use pipeline::{Overrides, VertexBuffers, compilation_options, mesh_topology};
pub use source::{shader_module, wgsl};

use super::{LACKS, VERSION, since_30, since_31, wgpu};
