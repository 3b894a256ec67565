//! A tube along a trefoil knot, and the tiles that cover it.

use std::f32::consts::TAU;

use clsl::Convert;
use glam::{Vec2, Vec3, vec2, vec3};

use crate::lit::Vertex;

const RINGS: u32 = 320;
const SIDES: u32 = 40;
const RADIUS: f32 = 0.52;

/// How often the texture repeats along the tube, and around it.
const REPEATS: Vec2 = vec2(36.0, 4.0);

pub const TEXTURE_SIDE: u32 = 32;

fn centre(angle: f32) -> Vec3 {
    let (once, twice) = (angle.sin_cos(), (2.0 * angle).sin_cos());
    vec3(once.0 + 2.0 * twice.0, once.1 - 2.0 * twice.1, -(3.0 * angle).sin())
}

fn vertex(ring: u32, side: u32) -> Vertex {
    let fraction = vec2(ring as f32 / RINGS as f32, side as f32 / SIDES as f32);
    let [along, around] = (fraction * TAU).to_array();
    let tangent = (centre(along + 0.01) - centre(along - 0.01)).normalize();
    let across = tangent.cross(Vec3::Z).normalize();
    let normal = across * around.cos() + tangent.cross(across) * around.sin();
    Vertex {
        position: (centre(along) + RADIUS * normal).to_field(),
        normal: normal.to_field(),
        uv: (fraction * REPEATS).to_field(),
    }
}

/// The vertices, and the indices of the triangles.
pub fn mesh() -> (Vec<Vertex>, Vec<u32>) {
    let grid =
        |rings, sides| (0..rings).flat_map(move |ring| (0..sides).map(move |side| (ring, side)));
    let vertices = grid(RINGS + 1, SIDES + 1).map(|(ring, side)| vertex(ring, side));
    let indices = grid(RINGS, SIDES).flat_map(|(ring, side)| {
        let (here, next) = (ring * (SIDES + 1) + side, (ring + 1) * (SIDES + 1) + side);
        [here, next, next + 1, here, next + 1, here + 1]
    });
    (vertices.collect(), indices.collect())
}

/// Four glazed tiles and the grout between them. Alpha is how glossy the texel is.
pub fn texel(x: u32, y: u32) -> [u8; 4] {
    let tile = TEXTURE_SIDE / 2;
    if x.is_multiple_of(tile) || y.is_multiple_of(tile) {
        [60, 55, 50, 0]
    } else if x / tile == y / tile {
        [20, 120, 150, 255]
    } else {
        [235, 225, 200, 255]
    }
}
