//! What stands in the meadow, and how it moves.

use std::f32::consts::TAU;

use demo_lighting::film::Tonemap;
use demo_lighting::lighting::SunFields;
use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec3, vec3};

use crate::meshes::{BONES, Mesh, STALK_HEIGHT};
use crate::shaders::{Frame, FrameFields, Thing, Viewer};
use crate::{HEIGHT, WIDTH};

/// A mesh with its look, and all its copies.
pub struct Kind {
    pub mesh: Mesh,
    pub is_bumpy: bool,
    pub roughness: f32,
    pub things: Vec<Thing>,
}

pub fn kinds() -> Vec<Kind> {
    // The things stand on a sunflower's spiral, and the four kinds take turns along it.
    let scatter = |first: usize, size: f32, [one, other]: [Vec3; 2]| {
        let thing = |index: usize| {
            let (place, chance) = (index as f32, (index as f32 * 0.754_877_7).fract());
            let (sine, cosine) = (place * 2.399_963).sin_cos();
            Thing {
                at: (0.95 * place.sqrt() * vec3(sine, 0.0, cosine)).into(),
                size: size * (0.6 + 0.8 * chance),
                tint: one.lerp(other, (place * 0.569_840_3).fract()).into(),
                turn: TAU * chance,
            }
        };
        (first..800).step_by(4).map(thing).collect()
    };
    let kind = |mesh, is_bumpy, roughness, things| Kind { mesh, is_bumpy, roughness, things };
    let ground = Thing { size: 1.0, tint: [0.26, 0.19, 0.12], ..Default::default() };
    vec![
        kind(Mesh::ground(), true, 0.7, vec![ground]),
        kind(
            Mesh::ball(),
            true,
            0.5,
            scatter(0, 0.45, [vec3(0.3, 0.32, 0.36), vec3(0.55, 0.5, 0.45)]),
        ),
        kind(
            Mesh::ball(),
            false,
            0.3,
            scatter(1, 0.25, [vec3(0.7, 0.04, 0.03), vec3(0.8, 0.4, 0.02)]),
        ),
        kind(
            Mesh::stalk(),
            true,
            0.5,
            scatter(2, 0.9, [vec3(0.08, 0.35, 0.04), vec3(0.3, 0.45, 0.04)]),
        ),
        kind(
            Mesh::stalk(),
            false,
            0.35,
            scatter(3, 0.6, [vec3(0.02, 0.3, 0.3), vec3(0.2, 0.08, 0.45)]),
        ),
    ]
}

/// All that changes with time.
pub struct Moment {
    pub frame: Frame,
    pub sun: Viewer,
    pub eye: Viewer,
    pub bones: Vec<[[f32; 4]; 4]>,
}

impl Moment {
    pub fn at(seconds: f32, curve: Tonemap) -> Self {
        let (sine, cosine) = (0.1 * seconds).sin_cos();
        let eye = vec3(8.0 * sine, 3.6, 8.0 * cosine);
        let lens = directx::perspective(0.75, WIDTH as f32 / HEIGHT as f32, 0.1, 100.0);
        let from_eye = lens * look_at_mat4(eye, vec3(0.0, 0.6, 0.0), Vec3::Y);

        let direction = vec3(-0.75, 0.55, 0.15).normalize();
        let from_sun = directx::orthographic(-24.0, 24.0, -16.0, 16.0, 0.0, 80.0)
            * look_at_mat4(40.0 * direction, Vec3::ZERO, Vec3::Y);
        let view = from_sun.to_cols_array_2d();
        let sun = SunFields { view, direction: direction.into(), color: [2.2, 1.8, 1.3] }.padded();
        Self {
            frame: FrameFields { eye: eye.into(), sky: [0.4, 0.55, 0.8], sun, curve }.padded(),
            sun: Viewer { view },
            eye: Viewer { view: from_eye.to_cols_array_2d() },
            bones: sway(seconds),
        }
    }
}

/// The pose of a stalk, in which each bone leans a little further than the one below it.
fn sway(seconds: f32) -> Vec<[[f32; 4]; 4]> {
    let mut pose = Mat4::IDENTITY;
    let bone = |index: u32| {
        let joint = Vec3::Y * STALK_HEIGHT * index as f32 / (BONES - 1) as f32;
        let lean = 0.12 * index as f32 * (1.5 * seconds - 0.9 * index as f32).sin();
        pose *= Mat4::from_translation(joint)
            * Mat4::from_rotation_z(lean)
            * Mat4::from_translation(-joint);
        pose.to_cols_array_2d()
    };
    (0..BONES).map(bone).collect()
}
