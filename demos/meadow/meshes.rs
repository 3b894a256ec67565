//! Meshes, each a sheet that a function bends into shape.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::shaders::lit::{Vertex, Vertex1 as Skin};

/// The bones of a stalk, which are evenly spaced from its foot to its tip.
pub const BONES: u32 = 6;
pub const STALK_HEIGHT: f32 = 2.0;

pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, if the mesh has bones.
    pub skin: Option<Vec<Skin>>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// `point` takes the unit square to the surface, over which a texture is repeated `repeats` times.
    fn sheet(steps: u32, repeats: Vec2, point: impl Fn(Vec2) -> Vec3) -> Self {
        let (mut vertices, mut indices, side) = (Vec::new(), Vec::new(), steps + 1);
        for index in 0..side * side {
            let (column, row) = (index % side, index / side);
            let at = vec2(column as f32, row as f32) / steps as f32;
            // The surface may have no slope at its very edge, as at a pole.
            let near = at.clamp(Vec2::splat(0.002), Vec2::splat(0.998));
            let [tangent, across] = Vec2::AXES
                .map(|axis| (point(near + 0.001 * axis) - point(near - 0.001 * axis)).normalize());
            vertices.push(Vertex {
                corner: point(at).into(),
                normal: tangent.cross(across).into(),
                tangent: tangent.into(),
                uv: (at * repeats).into(),
            });
            if column < steps && row < steps {
                indices.extend([0, 1, side, side, 1, side + 1].map(|offset| index + offset));
            }
        }
        Self { vertices, skin: None, indices }
    }

    /// `outline` gives a radius and a height, from the bottom at 0 to the top at 1.
    fn turned(repeats: Vec2, outline: impl Fn(f32) -> [f32; 2]) -> Self {
        Self::sheet(24, repeats, |at| {
            let ([radius, height], (sine, cosine)) = (outline(at.y), (TAU * at.x).sin_cos());
            vec3(radius * sine, height, radius * cosine)
        })
    }

    pub fn ground() -> Self {
        Self::sheet(1, Vec2::splat(40.0), |at| vec3(80.0 * at.x - 40.0, 0.0, 40.0 - 80.0 * at.y))
    }

    pub fn ball() -> Self {
        Self::turned(vec2(2.0, 1.0), |up| [(PI * up).sin(), 0.8 - (PI * up).cos()])
    }

    pub fn stalk() -> Self {
        let mesh = Self::turned(vec2(1.0, 2.0), |up| {
            [0.17 * (1.0 - up).max(0.0).powf(0.6), STALK_HEIGHT * up]
        });
        let skin = |vertex: &Vertex| {
            let along = vertex.corner[1] / STALK_HEIGHT * (BONES - 1) as f32;
            let bone = (along as u32).min(BONES - 2);
            Skin { bone, blend: along - bone as f32 }
        };
        Self { skin: Some(mesh.vertices.iter().map(skin).collect()), ..mesh }
    }

    /// No bone takes a vertex further than this from the origin.
    pub fn reach(&self) -> f32 {
        self.vertices.iter().map(|vertex| Vec3::from(vertex.corner).length()).fold(0.0, f32::max)
            * 1.1
    }
}
