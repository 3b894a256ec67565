//! The reflection of mesh shaders.

use crate::Program;

keywords! {
    /// The kind of primitive that a mesh shader makes.
    pub enum MeshOutput {
        Points = "points",
        Lines = "lines",
        Triangles = "triangles",
    }
}

impl MeshOutput {
    /// How many vertices one such primitive has.
    pub const fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

/// The options of a mesh shader, and the size of its program's payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MeshShape {
    /// The workgroup size of the mesh shader along each axis. If the size is specialized, this is the default.
    pub workgroup_size: [u32; 3],
    /// The kind of its primitives.
    pub output: MeshOutput,
    /// The most vertices that one mesh has.
    pub max_vertices: u32,
    /// The most primitives that one mesh has.
    pub max_primitives: u32,
    /// The std430 size in bytes of the payload that the task shader passes to its meshes, or 0 if there is none.
    pub payload_size: u32,
}

#[allow(missing_docs)]
pub const fn mesh_shape(
    workgroup_size: [u32; 3],
    output: MeshOutput,
    [max_vertices, max_primitives]: [u32; 2],
    payload_size: u32,
) -> MeshShape {
    MeshShape { workgroup_size, output, max_vertices, max_primitives, payload_size }
}

impl Program {
    /// The options of the program's mesh shader, if it has one.
    pub fn mesh_shape(&self) -> Option<MeshShape> {
        self.parts.mesh
    }
}
