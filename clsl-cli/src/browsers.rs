//! Refuses the extensions of WGSL that wgpu has and browsers lack.

use clsl_types::{BindingKind, Feature, Program};

use crate::messages::Failure;

/// For each extension: the feature that a program reports, what in the source uses it, and what to write instead.
const EXTENSIONS: &[(Feature, &str, &str)] = &[
    (Feature::MeshShaders, "has a mesh shader", "make the vertices in a compute shader"),
    (
        Feature::RayQueries,
        "has an acceleration structure",
        "walk a tree of your own in a storage buffer",
    ),
    (Feature::VertexStores, "writes storage in a vertex shader", "write it in a compute shader"),
    (Feature::Multiview, "reads `view-index`", "draw each view in a pass of its own"),
    (Feature::DrawParameters, "reads `draw-index`", "pass the number in a uniform"),
    (
        Feature::Barycentrics,
        "reads `barycentric-coord`",
        "pass the weights on from the vertex shader",
    ),
    (Feature::EarlyTests, "has `:early-tests`", "remove the option"),
    (Feature::CoherentBuffers, "has a `:coherent` buffer", "use atomics, or a second dispatch"),
    (Feature::TextureAtomics, "has an atomic on a texel", "keep the numbers in a storage buffer"),
    (
        Feature::Int16,
        "has 16-bit integers in a buffer",
        "keep two in a `:uint`, and take them out with `bit-cast`",
    ),
    (
        Feature::Int64,
        "has 64-bit integers",
        "compute with two words, by `add-carry` and `multiply-extended`",
    ),
    (
        Feature::BufferFloat32AtomicAdd,
        "adds to a float atomically",
        "keep the number in fixed point",
    ),
    (
        Feature::BufferFloat32Atomics,
        "exchanges a float atomically",
        "keep its `float-bits` in a `:uint`",
    ),
];

/// Fails with a line for each extension that each program uses.
pub fn check(programs: &[Program]) -> Result<(), Failure> {
    let mut lines = Vec::new();
    for program in programs {
        let mut refuse = |what: &str, help: &str| {
            lines.push(format!(
                "`{}` {what}, which wgpu takes and browsers do not: {help}",
                program.name()
            ));
        };
        for &(feature, what, help) in EXTENSIONS {
            if program.features().contains(&feature) {
                refuse(what, help);
            }
        }
        for array in program.resources().filter(|resource| resource.is_array()) {
            let (elements, help) = match array.kind() {
                kind if kind.is_buffer() => ("buffers", "put their contents in one buffer"),
                BindingKind::Sampler { .. } => ("samplers", "declare each by itself"),
                _ => ("textures", "use one texture with layers, such as a `:sampler2d-array`"),
            };
            refuse(&format!("has the array of {elements} `{}`", array.name()), help);
        }
    }
    if lines.is_empty() { Ok(()) } else { Err(Failure::Other(lines.join("\n"))) }
}
