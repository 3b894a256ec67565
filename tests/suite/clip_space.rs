//! With `y_up`, a projection for Direct3D gives the right picture on every API.

use clsl::{ClipSpace, ImageFormat, Program};
use clsl_runtime::vulkan::{Cull, Draw};
use clsl_runtime::{Library, Resources};
use clsl_tests::{Api, keep_picture};
use glam::camera::rh::{proj::directx, view};
use glam::{Vec2, Vec3};

clsl::clsl! {
    #![target(vulkan, opengl, webgpu)]
    #![clip_space(y_up)]
    (define-shader place :vertex ((corner :vec3) (normal :vec3) &uniform (camera :mat4))
      (values (* camera (vec4 corner 1)) corner normal))
    (define-shader light :fragment ((corner :vec3) (normal :vec3) &uniform (lamp :vec3))
      (let ((brightness (max 0 (dot normal (normalize (- lamp corner))))))
        (vec4 (* (+ 0.1 brightness) (+ 0.6 (* 0.4 normal))) (if (front-facing-p) 1.0 0.5))))
    (define-program lit :vertex place :fragment light)
}

const SIZE: [u32; 2] = [96, 64];
const FIELD_OF_VIEW: f32 = 0.9;
const EYE: Vec3 = Vec3::new(3.0, 2.5, 4.0);
/// It is off the cube's centre, so that the outline has no symmetry either.
const FOCUS: Vec3 = Vec3::new(0.6, 0.4, 0.0);
const LAMP: Vec3 = Vec3::new(2.0, 4.0, 3.0);

/// The corners and the normals of the cube from -1 to 1, whose faces are counter-clockwise from outside.
fn cube() -> Vec<lit::Vertex> {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let face = |(right, up): (Vec3, Vec3)| {
        let normal = right.cross(up);
        corners.map(|[u, v]: [f32; 2]| lit::Vertex {
            corner: (normal + right * u + up * v).into(),
            normal: normal.into(),
        })
    };
    [(x, y), (y, z), (z, x), (y, x), (z, y), (x, z)].into_iter().flat_map(face).collect()
}

/// Casts a ray through a point of the picture, with no matrix. Gives where it enters the cube, and the normal.
fn cast(pixel: Vec2) -> Option<(Vec3, Vec3)> {
    let forward = (FOCUS - EYE).normalize();
    let right = forward.cross(Vec3::Y).normalize();
    let half = Vec2::new(SIZE[0] as f32, SIZE[1] as f32) / 2.0;
    let offset = (pixel - half) / half.y * (FIELD_OF_VIEW / 2.0).tan();
    // The first row is the top of the picture.
    let ray = forward + right * offset.x - right.cross(forward) * offset.y;
    // The eye is outside of these three faces alone.
    Vec3::AXES.into_iter().find_map(|normal| {
        let point = EYE + ray * (1.0 - EYE.dot(normal)) / ray.dot(normal);
        (point.abs().max_element() <= 1.00001).then_some((point, normal))
    })
}

/// The colour of a pixel, unless an edge of the cube passes so near that a driver may choose.
fn expected(centre: Vec2) -> Option<[f32; 4]> {
    let face = |offset: [f32; 2]| cast(centre + Vec2::from(offset)).map(|(_, normal)| normal);
    let near = [[-0.1, -0.1], [0.1, -0.1], [-0.1, 0.1], [0.1, 0.1]];
    near.into_iter().all(|offset| face(offset) == face([0.0; 2])).then(|| {
        cast(centre).map_or([0.0; 4], |(point, normal)| {
            let brightness = normal.dot((LAMP - point).normalize()).max(0.0);
            ((0.1 + brightness) * (0.6 + 0.4 * normal)).extend(1.0).into()
        })
    })
}

fn check(api: Api, program: &Program) {
    assert_eq!(program.clip_space(), ClipSpace::YUp);
    let projection =
        directx::perspective(FIELD_OF_VIEW, SIZE[0] as f32 / SIZE[1] as f32, 0.5, 20.0);
    let camera = projection * view::look_at_mat4(EYE, FOCUS, Vec3::Y);
    let resources = Resources::new()
        .uniform("camera", &camera.to_cols_array())
        .uniform("lamp", &LAMP.to_array());
    // There is no depth test, and the back faces come last, so only culling hides them.
    let draw = Draw::new(SIZE[0], SIZE[1])
        .targets(&[ImageFormat::Rgba32Float])
        .vertex_buffer(&cube())
        .cull(Cull::Back);
    let pixels = api.draw(program, resources, &draw)[0].texels::<[f32; 4]>();
    let bytes: Vec<_> = pixels.iter().map(|pixel| pixel.map(|one| (one * 255.0) as u8)).collect();
    keep_picture(&format!("lit-{api:?}"), SIZE[0] as usize, &bytes);

    let (mut covered, mut undecided) = (0, 0);
    for (pixel, index) in pixels.iter().zip(0..) {
        let centre = Vec2::new((index % SIZE[0]) as f32, (index / SIZE[0]) as f32) + 0.5;
        let Some(color) = expected(centre) else {
            undecided += 1;
            continue;
        };
        let is_close = pixel.iter().zip(color).all(|(ours, wanted)| (ours - wanted).abs() < 2e-3);
        assert!(is_close, "{api:?} has {pixel:?} at {centre}, and the geometry gives {color:?}");
        covered += usize::from(color[3] == 1.0);
    }
    assert!(covered > 800 && undecided < 80, "{covered} are covered, and {undecided} undecided");
}

#[test]
fn a_lit_culled_cube_is_what_a_ray_caster_sees() {
    check(Api::Vulkan, &lit::PROGRAM);
    check(Api::OpenGl, &lit::opengl::PROGRAM);
    check(Api::WebGpu, &lit::webgpu::PROGRAM);
    let (library, api) = (Library::from_source(lit::SOURCE).unwrap(), Api::Vulkan11);
    check(
        api,
        &api.compile_with(&library, "lit", api.options().clip_space(ClipSpace::YUp)).unwrap(),
    );
}
