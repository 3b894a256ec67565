//! The meshes that a program makes on the CPU.

use clsl_core::__private::eval::{self, BuiltIn, Slot, Varyings};

/// What one workgroup of a mesh shader made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// As many as `set-mesh-size` said.
    pub vertices: Vec<MeshVertex>,
    /// Those that would be drawn, in order.
    pub primitives: Vec<MeshPrimitive>,
}

/// A vertex of a [`Mesh`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshVertex {
    /// Its position, as the shader gave it.
    pub position: [f32; 4],
    /// The numbers of the values that the fragment shader takes, in order. With no fragment shader, it has all.
    pub values: Vec<f64>,
}

/// A point, a line or a triangle of a [`Mesh`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshPrimitive {
    /// The positions of its vertices among those of the mesh.
    pub indices: Vec<u32>,
    /// The numbers of the values that the `:per-primitive` inputs take, in order. With no fragment shader, it has all.
    pub values: Vec<f64>,
}

fn values(outputs: &Varyings) -> Vec<f64> {
    let located = outputs.iter().filter(|(slot, _)| matches!(slot, Slot::Location(_)));
    located.flat_map(|(_, numbers)| numbers).copied().collect()
}

impl Mesh {
    pub(super) fn new(made: &eval::Mesh) -> Self {
        let vertex = |outputs: &Varyings| {
            let position = outputs.get(Slot::BuiltIn(BuiltIn::Position)).unwrap_or(&[0.0; 4]);
            MeshVertex {
                position: std::array::from_fn(|at| position[at] as f32),
                values: values(outputs),
            }
        };
        let primitive = |outputs: &Varyings| {
            let indices = outputs.get(Slot::BuiltIn(BuiltIn::PrimitiveIndices)).unwrap_or_default();
            MeshPrimitive {
                indices: indices.iter().map(|index| *index as u32).collect(),
                values: values(outputs),
            }
        };
        Self {
            vertices: made.vertices.iter().map(vertex).collect(),
            primitives: made.primitives.iter().map(primitive).collect(),
        }
    }
}
