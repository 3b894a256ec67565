//! What each stage does, on a device that has only the features that its program reports.

mod compute;
mod cooperative;
mod debugging;
mod domains;
mod fragment;
mod geometry;
mod guards;
mod helpers;
mod memory;
mod meshes;
mod modules;
mod outputs;
mod pipelines;
mod places;
mod ray_pipelines;
mod ray_queries;
mod resources;
mod scene;
mod subgroups;
mod tessellation;
mod vertex;
mod visibility;

use clsl::{BindingKind, ImageFormat};
use clsl_core::__private::eval::CpuProgram;
use clsl_core::Library;
use clsl_runtime::__private::host;
use clsl_runtime::vulkan::{Draw, Frame, Resources, Topology};
use clsl_tests::{Api, assert_close, compile_named, device_for, draw_in_wgpu, shared_device};

/// One triangle over the whole picture, counter-clockwise, whose `uv` runs from 0 to 1 across it.
const COVER: &str = "
(define-shader cover :vertex ()
  (let ((uv (vec2 (if (= (vertex-index) 2) 2.0 0) (if (= (vertex-index) 1) 2.0 0))))
    (values (vec4 (- (* 2 uv) 1) 0 1) uv)))";

/// Draws the program `main`. Vulkan 1.1 and wgpu must agree, in its pictures and its buffers.
#[track_caller]
fn render(source: &str, resources: &mut Resources, draw: &Draw) -> Frame {
    let program = compile_named(source, "main");
    let given = resources.clone();
    let frame = device_for(&program)
        .draw(&program, resources, draw)
        .unwrap_or_else(|error| panic!("{error}"));
    // Before version 1.4, Vulkan gives a point no size unless a shader does.
    let has_points = source.contains(":points")
        || source.contains(":point-mode")
        || host::draw_parts(draw, &program).unwrap().topology == Topology::Points;
    for api in [Api::WebGpu, Api::Vulkan11] {
        let Some(program) = api.compile_source(source, "main") else { continue };
        println!("comparing {api:?} with Vulkan");
        let mut theirs = given.clone();
        let (targets, depth) = match api {
            Api::WebGpu => draw_in_wgpu(&program, &mut theirs, draw),
            _ if has_points => continue,
            _ => {
                let frame = shared_device(&program).draw(&program, &mut theirs, draw).unwrap();
                (frame.targets, frame.depth)
            }
        };
        let ours = frame.targets.iter().chain(&frame.depth);
        for (theirs, ours) in targets.iter().chain(&depth).zip(ours) {
            match ours.format() {
                ImageFormat::Rgba32Float => {
                    assert_close(&theirs.texels::<f32>(), &ours.texels::<f32>(), 1e-3)
                }
                _ => assert_eq!(theirs.texels::<u8>(), ours.texels::<u8>(), "{api:?}"),
            }
        }
        let held =
            program.resources().filter(|one| !matches!(one.kind(), BindingKind::Sampler { .. }));
        for name in held.map(|resource| resource.name()) {
            assert_eq!(
                theirs.read::<u8>(name).unwrap(),
                resources.read::<u8>(name).unwrap(),
                "{api:?}"
            );
        }
    }
    frame
}

/// The pixels of the program `main`, row by row. With one sample for each, OpenGL must agree.
#[track_caller]
fn pixels(source: &str, draw: Draw) -> Vec<[f32; 4]> {
    let draw = draw.targets(&[ImageFormat::Rgba32Float]);
    let pixels: Vec<[f32; 4]> = render(source, &mut Resources::new(), &draw).targets[0].texels();
    if let Some(program) = Api::OpenGl.compile_source(source, "main")
        && Api::OpenGl.can_run(&program)
        && host::draw_parts(&draw, &program).unwrap().samples == 1
    {
        let theirs = Api::OpenGl.draw(&program, Resources::new(), &draw)[0].texels::<f32>();
        assert_close(&theirs, pixels.as_flattened(), 1e-3);
    }
    pixels
}

/// `paint`, after [`COVER`].
fn covered(paint: &str) -> String {
    format!("{COVER}{paint}(define-program main :vertex cover :fragment paint)")
}

/// The centre of each pixel of a square picture, in pixels, row by row.
fn centres(size: u32) -> impl Iterator<Item = [f32; 2]> {
    (0..size * size).map(move |index| [(index % size) as f32 + 0.5, (index / size) as f32 + 0.5])
}

fn on_cpu(source: &str) -> CpuProgram {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap();
    library.cpu_program("main").unwrap()
}
