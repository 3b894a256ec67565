//! The stored format, key by key.
//!
//! Files of every version must stay readable. So a new key must be an `Option` or have `#[serde(default)]`, and a file
//! without the key must keep the meaning that it had before the key was added.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::scalars::{Number, Version};
use crate::formula::Term;
use crate::{
    Access, ClipSpace, Feature, ImageFormat, Layout, Scalar, Stage, Step, Target, TextureShape,
    VertexAttribute, VertexFormat, VulkanVersion,
};

/// Declares structs whose fields are the keys of objects.
macro_rules! objects {
    ($($name:ident $(<$parameter:ident>)? { $($(#[$attribute:meta])* $key:ident: $ty:ty,)* })*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name $(<$parameter>)? { $($(#[$attribute])* pub $key: $ty,)* }
    )*};
}

objects! {
    // The version comes first, so that an unknown version is reported before any key whose format it changed.
    Document {
        format_version: Version,
        name: String,
        documentation: Option<String>,
        target: Target,
        vulkan: Option<VulkanVersion>,
        #[serde(default)]
        clip_space: ClipSpace,
        shaders: Vec<Shader>,
        workgroup_size: Option<[u32; 3]>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        subgroup_size: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        cooperative_matrices: Vec<crate::CooperativeMatrix>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        cooperative_products: Vec<crate::CooperativeProduct>,
        patch_size: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rays: Option<crate::rays::RayParts>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mesh: Option<crate::MeshShape>,
        shared_size: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        shared_formula: Vec<Term>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        excess_formulas: Vec<Vec<Term>>,
        varying_count: Option<u32>,
        features: Vec<Feature>,
        #[serde(default)]
        extensions: Vec<String>,
        vertex_inputs: Vec<Input>,
        vertex_buffers: Vec<VertexBuffer>,
        blocks: Vec<Block>,
        resources: Vec<Resource>,
        layouts: Vec<Vec<Binding>>,
        structs: Vec<Struct>,
        #[serde(default)]
        fixed_groups: Vec<FixedGroup>,
        #[serde(default)]
        specializations: Vec<Specialization>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        enums: Vec<Enum>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        options: Vec<Setting>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        absent: Option<Absent>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        variants: Vec<Variant>,
    }
    Setting {
        name: String,
        value: String,
    }
    // The inputs and uniforms that a variant lacks, and the tables of all variants, which say where those belong.
    Absent {
        vertex_inputs: Vec<String>,
        uniforms: Vec<String>,
        all_variants: Tables,
    }
    Tables {
        vertex_inputs: Vec<Input>,
        blocks: Vec<Block>,
        resources: Vec<Resource>,
        layouts: Vec<Vec<Binding>>,
        fixed_groups: Vec<FixedGroup>,
    }
    Variant {
        number: u32,
        options: Vec<Setting>,
        reflection: String,
    }
    Enum {
        name: String,
        documentation: Option<String>,
        flags: bool,
        members: Vec<String>,
    }
    FixedGroup {
        name: String,
        documentation: Option<String>,
    }
    Specialization {
        name: String,
        r#type: Scalar,
        id: u32,
        offset: u32,
        default: Number,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        default_rest: Option<i32>,
        workgroup_axes: [bool; 3],
        documentation: Option<String>,
    }
    Shader {
        stage: Stage,
        name: String,
        file: Option<String>,
        entry_point: String,
        spirv: Option<Vec<u32>>,
        source: Option<String>,
    }
    Input {
        name: String,
        r#type: String,
        location: u32,
        step: Step,
        formats: Vec<VertexFormat>,
        format: Option<VertexFormat>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        buffer: Option<u32>,
    }
    VertexBuffer {
        // If this key is absent, the slot is the buffer's position in the list.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        buffer: Option<u32>,
        stride: u32,
        step: Step,
        attributes: Vec<VertexAttribute>,
    }
    Block {
        group: String,
        set: Option<u32>,
        binding: Option<u32>,
        point: Option<u32>,
        // If this key is absent, the buffer has the default layout for its kind.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        layout: Option<Layout>,
        size: u32,
        uniforms: Vec<Uniform>,
    }
    Uniform {
        name: String,
        r#type: String,
        offset: u32,
        size: u32,
        stride: Option<u32>,
        stages: Vec<Stage>,
        default: Option<Vec<Number>>,
        documentation: Option<String>,
        metadata: Option<String>,
    }
    Resource {
        name: String,
        r#type: String,
        group: String,
        #[serde(flatten)]
        binding: Binding,
        #[serde(default)]
        array: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sampler: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        layout: Option<Layout>,
        size: Option<u32>,
        stride: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        aliases: Vec<Alias>,
        documentation: Option<String>,
    }
    Alias {
        name: String,
        r#type: String,
        layout: Layout,
        size: u32,
        stride: Option<u32>,
    }
    Binding {
        set: u32,
        binding: u32,
        point: Option<u32>,
        sampler_binding: Option<u32>,
        stages: Vec<Stage>,
        #[serde(default)]
        dynamic: bool,
        #[serde(default = "one")]
        count: Option<u32>,
        #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
        filterable: bool,
        #[serde(flatten)]
        kind: Kind,
    }
    Struct {
        name: String,
        documentation: Option<String>,
        size: ByLayout<u32>,
        slots: Vec<Slot>,
    }
    Slot {
        name: String,
        r#type: String,
        offset: ByLayout<u32>,
        stride: ByLayout<Option<u32>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        format: Option<VertexFormat>,
    }
    ByLayout<T> {
        std140: T,
        std430: T,
        // Only a program that uses the scalar layout has the key.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scalar: Option<u32>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Kind {
    UniformBlock,
    StorageBuffer { access: Access },
    Texture { shape: TextureShape },
    SeparateTexture { shape: TextureShape },
    Sampler { compares: bool },
    AccelerationStructure,
    Image { shape: TextureShape, format: ImageFormat, access: Access },
    UnformattedImage { shape: TextureShape, access: Access },
    SubpassInput { shape: TextureShape, attachment: u32 },
}

/// The descriptor count of a binding that is not an array.
fn one() -> Option<u32> {
    Some(1)
}

fn yes() -> bool {
    true
}
