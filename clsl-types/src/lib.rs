//! The reflection of a clsl program, and the padded types that its buffers hold.
//!
//! Start at [`Program`]. The crate `clsl` re-exports everything in this crate.
#![no_std]

extern crate alloc;

#[macro_use]
mod macros;

mod address;
mod binding;
mod convert;
mod enumeration;
mod equality;
mod feature;
mod float16;
mod format;
mod formula;
mod layout;
mod mesh;
mod padded;
mod pair;
mod parts;
mod profile;
mod program;
mod rays;
mod resource;
#[cfg(feature = "serde")]
mod serial;
mod shader;
mod source;
mod specialization;
mod stage;
mod subgroups;
mod targets;
mod texture;
mod trimmed;
mod types;
mod uniform;
mod variant;
mod vertex;

pub use address::{Pointer, Slice};
pub use binding::{Binding, BindingKind};
pub use convert::{Convert, Holds};
pub use enumeration::Enum;
pub use feature::Feature;
pub use float16::F16;
pub use format::{ImageFormat, VertexFormat};
pub use layout::Layout;
pub use mesh::{MeshOutput, MeshShape};
pub use padded::{Paddable, Padded, PaddedArray};
pub use pair::FloatPair;
pub use profile::{ClipSpace, VulkanVersion};
pub use program::Program;
pub use rays::HitGroup;
pub use resource::{Alias, Resource};
#[cfg(feature = "serde")]
pub use serial::Reflection;
pub use shader::Shader;
pub use source::Source;
pub use specialization::Specialization;
pub use stage::{Stage, Stages, Target};
pub use subgroups::{CooperativeMatrix, CooperativeProduct, CooperativeUse};
pub use texture::{Access, Dimension, SampleKind, TextureShape};
pub use trimmed::Trimmed;
pub use types::{OwnedType, Scalar, Slot, Struct, Type, TypeKind};
pub use uniform::{Block, Group, Uniform};
pub use vertex::{Step, VertexAttribute, VertexInput, VertexLayout};

/// What the compiler and its generated code need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::address::FIRST_ADDRESS;
    pub use crate::enumeration::{write_flags, write_member};
    pub use crate::formula::{Operator, Term};
    pub use crate::layout::{Extent, LAYOUTS};
    pub use crate::mesh::mesh_shape;
    pub use crate::parts::*;
    pub use crate::rays::{NO_CLOSEST_HIT, RayParts, ray_entry_point};
    pub use crate::subgroups::SubgroupParts;
    pub use crate::targets::{BindingNumbers, for_browsers};
    pub use crate::variant::{VariantParts, present, sibling, variant, whole};
    pub use alloc::borrow::Cow;
    pub use alloc::vec::Vec;
}
