//! Draws a ring of meshlets into `out/meshlets.png`. A task shader culls those that face away or lie
//! outside the view, and a mesh shader makes the triangles of the rest.

mod picture;

use std::f32::consts::TAU;

use clsl::ImageFormat;
use clsl_runtime::Compare;
use clsl_runtime::vulkan::{Cull, Device, DeviceOptions, Draw, Resources};
use glam::{Quat, Vec3};

clsl::clsl! {
    // A meshlet is a square with this many vertices along each side.
    (defconstant +side+ (uint 5))
    (defconstant +vertices+ (* +side+ +side+))
    (defconstant +triangles+ (* 2 (1- +side+) (1- +side+)))

    (define-struct point (at :vec3) (normal :vec3))
    // A sphere around a meshlet, and a cone around its normals: `spread` is the sine of the widest angle.
    (define-struct bounds (center :vec3) (radius :float) (axis :vec3) (spread :float))

    // The eye is at the origin and looks along z. These are the slopes of the view's sides.
    (defconstant +slopes+ (vec2 0.6 0.4))

    (define-function visible-p ((bounds bounds))
      (let* ((center (bounds-center bounds))
             (radius (bounds-radius bounds))
             (outside (/ (- (abs (xy center)) (* +slopes+ (z center))) (sqrt (+ 1 (* +slopes+ +slopes+))))))
        (and (< (max (x outside) (y outside)) radius)
             (< (dot center (bounds-axis bounds)) (+ (* (bounds-spread bounds) (norm center)) radius)))))

    (define-shader pick (:task :workgroup-size (32))
        (&uniform (culls :uint) (meshlets (:array bounds) :storage :read) (drawn :uint :storage :read-write)
         &shared (count :uint)
         &payload (chosen (:array :uint 32)))
      (let ((meshlet (x (global-invocation-id))))
        (when (and (< meshlet (length meshlets))
                   (or (zerop culls) (visible-p (aref meshlets meshlet))))
          (atomic-incf drawn)
          (setf (aref chosen (atomic-incf count)) meshlet)))
      (launch-meshes (workgroup-uniform count)))

    (define-shader build
        (:mesh :workgroup-size (32) :output :triangles :max-vertices +vertices+ :max-primitives +triangles+)
        (&uniform (points (:array point) :storage :read) &payload (chosen (:array :uint 32)))
      (set-mesh-size +vertices+ +triangles+)
      (let* ((meshlet (aref chosen (x (workgroup-id))))
             (i (local-invocation-index))
             (point (aref points (+ (* meshlet +vertices+) i)))
             (at (point-at point))
             (square (ash i -1))
             (corner (+ square (truncate square (1- +side+)))))
        // The last invocations have no vertex to make, and their writes do nothing.
        (set-mesh-vertex i (vec4 (/ (xy at) +slopes+) (- (z at) 0.1) (z at)) (point-normal point))
        (set-mesh-primitive i
                            (+ corner (if (evenp i) (uvec3 0 1 +side+) (uvec3 1 (1+ +side+) +side+)))
                            (* (if (evenp i) 1.0 0.92) (+ 0.6 (* 0.35 (cos (+ (* 2.4 (float meshlet)) (vec3 0 2 4)))))))))

    (define-shader paint :fragment ((normal :vec3) (tint :vec3 :per-primitive t))
      (let ((light (max 0 (dot (normalize normal) (normalize (vec3 -0.4 -0.7 -0.6))))))
        (vec4 (* tint (+ 0.25 (* 0.85 light))) 1)))

    (define-program ring :task pick :mesh build :fragment paint)
}

/// The number of meshlets around the ring, and around its tube.
const GRID: [u32; 2] = [40, 16];

/// A position on the ring and its normal, as the eye sees them. `u` and `v` count meshlets.
fn surface(u: f32, v: f32) -> [Vec3; 2] {
    let (around, tube) = (TAU * u / GRID[0] as f32, TAU * v / GRID[1] as f32);
    let turn =
        Quat::from_rotation_z(0.35) * Quat::from_rotation_x(-0.9) * Quat::from_rotation_z(around);
    let normal = Vec3::new(tube.cos(), 0.0, tube.sin());
    [turn * (Vec3::X * 1.6 + normal * 0.6) + Vec3::new(0.5, -0.1, 4.2), turn * normal]
}

fn bounds(points: &[[Vec3; 2]]) -> Bounds {
    let [center, axis] = points[points.len() / 2];
    let radius = points.iter().map(|[at, _]| at.distance(center)).fold(0.0, f32::max);
    let spread = points.iter().map(|[_, normal]| normal.cross(axis).length()).fold(0.0, f32::max);
    Bounds { center: center.into(), radius, axis: axis.into(), spread }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut points, mut meshlets) = (Vec::new(), Vec::new());
    for meshlet in 0..GRID[0] * GRID[1] {
        let along = |first: u32, step: u32| first as f32 + step as f32 / (SIDE - 1) as f32;
        let own: Vec<_> = (0..VERTICES)
            .map(|i| {
                surface(along(meshlet / GRID[1], i % SIDE), along(meshlet % GRID[1], i / SIDE))
            })
            .collect();
        meshlets.push(bounds(&own));
        let point = |&[at, normal]: &[Vec3; 2]| Point {
            at: at.into(),
            normal: normal.into(),
            ..Default::default()
        };
        points.extend(own.iter().map(point));
    }

    let device = Device::new(&DeviceOptions::new().features(ring::PROGRAM.features()))?;
    let count = meshlets.len() as u32;
    let draw = Draw::new(900, 600)
        .targets(&[ImageFormat::Rgba8Unorm])
        .clear([0.06, 0.07, 0.1, 1.0])
        .depth_test(Compare::Less)
        .cull(Cull::Back)
        .workgroups(ring::workgroups([count, 1, 1]));
    let run = |culls: u32| -> Result<_, Box<dyn std::error::Error>> {
        let mut resources = Resources::new()
            .uniform("culls", &culls)
            .buffer("meshlets", &meshlets)
            .buffer("points", &points)
            .buffer("drawn", &[0u32]);
        let frame = device.draw(&ring::PROGRAM, &mut resources, &draw)?;
        Ok((frame, resources.read::<u32>("drawn")?[0]))
    };
    let ((whole, all), (culled, drawn)) = (run(0)?, run(1)?);
    println!("the task shader kept {drawn} of {all} meshlets");
    picture::save("meshlets", &culled, &device)?;
    assert!(
        all == count && (count / 4..count * 3 / 4).contains(&drawn),
        "about half should be culled"
    );
    assert!(
        whole.targets[0].texels::<u8>() == culled.targets[0].texels::<u8>(),
        "culling changed the picture"
    );
    Ok(())
}
