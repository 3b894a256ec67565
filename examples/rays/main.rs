//! Draws a scene with shadows, reflections and an alpha-tested leaf three times: by ray queries, by a ray
//! pipeline, and by the same queries on the CPU. The pictures go to `out/`, and must agree.

#[path = "../picture/png.rs"]
mod png;

use std::error::Error;

use clsl_runtime::vulkan::{Device, DeviceOptions};
use clsl_runtime::{Geometry, Instance, Library, Resources, Scene, cpu};
use glam::{Affine3A, Quat, Vec3};

clsl::include_clsl!("examples/rays/scene.clsl");

type Triangle = [[f32; 3]; 3];

/// A square from -1 to 1 in x and y. The barycentrics of each triangle run along two sides of the square.
const SQUARE: [Triangle; 2] = [
    [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0]],
    [[1.0, 1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, -1.0, 0.0]],
];

fn placed(kind: u32, geometry: Geometry, scale: f32, turn: Quat, at: [f32; 3]) -> Instance {
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, at.into());
    Instance::new([geometry]).with_transform(transform.to_cols_array_2d()).with_custom_index(kind)
}

fn resources() -> Resources {
    let base = [[1.3, 0.0, -0.9], [2.6, 0.0, 0.4], [1.3, 0.0, 1.7], [0.4, 0.0, 0.4]];
    let pyramid = [0, 1, 2, 3].map(|side| [base[(side + 1) % 4], base[side], [1.4, 1.9, 0.4]]);
    let normals = pyramid.map(|corners| {
        let [a, b, c] = corners.map(Vec3::from);
        (b - a).cross(c - a).normalize().extend(0.0).to_array()
    });
    let (flat, still) = (Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), Quat::IDENTITY);
    let leaning = Quat::from_rotation_x(0.7) * Quat::from_rotation_z(-0.6);
    let scene = Scene::new([
        placed(GROUND, Geometry::triangles(SQUARE), 6.0, flat, [0.0; 3]),
        placed(PYRAMID, Geometry::triangles(pyramid), 1.0, still, [0.0; 3]),
        placed(LEAF, Geometry::triangles(SQUARE).not_opaque(), 0.75, leaning, [-0.1, 0.95, -1.7]),
        placed(BALL, Geometry::boxes([[[-1.0; 3], [1.0; 3]]]), 1.0, still, [-1.4, 1.0, 0.8])
            .with_hit_group(1),
    ]);
    let pixels = vec![0u32; (SIZE[0] * SIZE[1]) as usize];
    Resources::new()
        .scene("*scene*", scene)
        .buffer("*normals*", &normals)
        .buffer("*pixels*", &pixels)
}

fn main() -> Result<(), Box<dyn Error>> {
    let ([width, height], mut pictures) = (SIZE, Vec::new());
    let mut keep = |name: &str, run: Resources, place: &str| -> Result<(), Box<dyn Error>> {
        let pixels = run.read("*pixels*")?;
        png::save(name, SIZE, &pixels, place)?;
        pictures.push(pixels);
        Ok(())
    };
    let workgroups = by_queries::workgroups([width, height, 1]);

    let (device, mut run) =
        (Device::new(&DeviceOptions::new().features(by_queries::PROGRAM.features()))?, resources());
    device.dispatch(&by_queries::PROGRAM, &mut run, workgroups)?;
    keep("rays-by-queries", run, device.name())?;

    let (device, mut run) = (
        Device::new(&DeviceOptions::new().features(by_pipeline::PROGRAM.features()))?,
        resources(),
    );
    device.trace(&by_pipeline::PROGRAM, &mut run, [width, height, 1])?;
    keep("rays-by-pipeline", run, device.name())?;

    let (library, mut run) = (Library::from_source(by_queries::SOURCE)?, resources());
    cpu::Program::new(&library, "by-queries")?.fuel(u64::MAX).dispatch(&mut run, workgroups)?;
    keep("rays-on-the-cpu", run, "the CPU")?;

    // A ray that grazes an edge may fall on either side of it.
    for (other, name) in pictures[1..].iter().zip(["the pipeline", "the CPU"]) {
        let pairs = pictures[0].chunks(4).zip(other.chunks(4));
        let differing = pairs.filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > 2)).count();
        println!("{name} differs from the queries in {differing} of {} pixels", width * height);
        assert!(differing < 50, "the pictures should agree");
    }
    Ok(())
}
