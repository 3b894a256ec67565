//! The meshes that a program makes on the CPU.

use clsl_core::__private::eval::{self, BuiltIn, Slot, Varyings};

/// The output of one workgroup of a mesh shader.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices, as many as `set-mesh-size` specified.
    pub vertices: Vec<MeshVertex>,
    /// The primitives that would be drawn, in order.
    pub primitives: Vec<MeshPrimitive>,
}

/// A vertex of a [`Mesh`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshVertex {
    /// Its position, as the shader gave it.
    pub position: [f32; 4],
    /// The components of the outputs that the fragment shader takes, in order. If the program has no fragment shader,
    /// all per-vertex outputs are included.
    pub values: Vec<f64>,
}

/// A point, a line or a triangle of a [`Mesh`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshPrimitive {
    /// The indices of the primitive's vertices in the mesh.
    pub indices: Vec<u32>,
    /// The components of the outputs that the `:per-primitive` inputs take, in order. If the program has no fragment
    /// shader, all per-primitive outputs are included.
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
