//! Makes programs of shaders: checks the stages against each other, gives uniforms their
//! bindings, copies what each stage reaches into a module of its own, and describes the whole.

mod bindings;
mod copy;
mod globals;
mod matrices;
mod meshes;
mod plan;
mod prune;
mod rays;
mod reflect;
mod stages;
mod visibility;

#[cfg(feature = "eval")]
pub(crate) use copy::link_function;
pub(crate) use copy::link_stage;
pub(crate) use matrices::describe_matrices;
pub(crate) use plan::{Plan, plans};
pub(crate) use prune::operations;
pub(crate) use reflect::{
    constant_numbers, describe_structs, describe_types, describe_variant, documentation, reflect,
};
pub(crate) use visibility::{check_extension_groups, check_vertex_storage};

use crate::check::{Database, Shader};

fn shader_name<'a>(database: &'a Database, shader: &Shader) -> &'a str {
    database.public_name(shader.definition)
}
