//! Interpolation, derivatives, `discard`, render targets and the fragment stage's inputs.

use clsl::ImageFormat;
use clsl_core::__private::eval::{BuiltIn, Fragment, Slot, Varyings};
use clsl_runtime::vulkan::{Draw, Resources, Topology};
use clsl_tests::assert_close;

use super::{centres, covered, on_cpu, pixels, render};

/// Vulkan's standard positions of four samples.
const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

#[test]
fn values_are_interpolated_as_they_are_declared() {
    let place = |passed| {
        format!(
            "(define-shader place :vertex ((at :vec2) (w :float) (value :float))
               (values (* w (vec4 at 0 1)) {passed}))
             (define-program main :vertex place :fragment paint)"
        )
    };
    let by_position = place("value value value (truncate value)")
        + "(define-shader paint :fragment ((a :float) (b :float :interpolation :linear)
                                           (c :float :interpolation :flat) (d :int))
             (vec4 a b c (float d)))";
    let in_a_struct = place("(make-all :a value :b value :c value :d (truncate value))")
        + "(define-struct all (a :float) (b :float :interpolation :linear) (c :float :interpolation :flat) (d :int))
           (define-shader paint :fragment ((all all))
             (with-slots (a b c d) all (vec4 a b c (float d))))";
    // Within the picture, since lavapipe's clipper makes NaNs of linear values.
    let corners = [[-1.0f32, -1.0, 1.0, 3.0], [1.0, -1.0, 2.0, 11.0], [-1.0, 1.0, 4.0, 23.0]];
    let is_inside = |[x, y]: &[f32; 2]| x + y < 8.0;
    let expected = centres(8).filter(is_inside).flat_map(|[x, y]| {
        let weights = [1.0 - x / 8.0 - y / 8.0, x / 8.0, y / 8.0];
        let sum = |term: fn([f32; 4]) -> f32| {
            weights.iter().zip(corners).map(|(weight, corner)| weight * term(corner)).sum::<f32>()
        };
        [sum(|c| c[3] / c[2]) / sum(|c| 1.0 / c[2]), sum(|c| c[3]), 3.0, 3.0]
    });
    let expected: Vec<f32> = expected.collect();
    for source in [by_position, in_a_struct] {
        let drawn = centres(8).zip(pixels(&source, Draw::new(8, 8).vertex_buffer(&corners)));
        let inside: Vec<f32> =
            drawn.filter(|(at, _)| is_inside(at)).flat_map(|(_, pixel)| pixel).collect();
        assert_close(&inside, &expected, 1e-4);
    }
}

#[test]
fn inputs_are_interpolated_again_elsewhere() {
    let source = "(define-struct pair (skip :vec3) (uv :vec2))
        (define-shader place :vertex ((at :vec2))
          (values (vec4 at 0 1) (make-pair :skip (vec3 9) :uv (* 2 (+ at 1)))))
        (define-shader paint :fragment ((in pair))
          (vec4 (interpolate-at-offset (pair-uv in) (vec2 0.25 -0.125))
                (interpolate-at-centroid (swizzle (pair-uv in) :yx))))
        (define-program main :vertex place :fragment paint)";
    let draw = Draw::new(4, 4).vertex_buffer(&[[-1.0f32, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
    let expected: Vec<f32> = centres(4).flat_map(|[x, y]| [x + 0.25, y - 0.125, y, x]).collect();
    assert_close(pixels(source, draw).as_flattened(), &expected, 1e-3);
}

#[test]
fn a_shader_may_run_for_each_sample() {
    let source = covered(
        "(define-shader paint :fragment
             ((uv :vec2 :sampling :sample) &uniform (seen (:array :vec2 12) :storage :read-write))
           (let ((i (* 3 (sample-index))))
             (setf (aref seen i) (sample-position)
                   (aref seen (+ i 1)) uv
                   (aref seen (+ i 2)) (interpolate-at-sample uv (- 3 (sample-index)))))
           (vec4 1))",
    );
    let mut resources = Resources::new().buffer("seen", &[0.0f32; 24]);
    render(&source, &mut resources, &Draw::new(1, 1).samples(4));
    let expected: Vec<f32> =
        (0..4).flat_map(|i| [SAMPLES[i], SAMPLES[i], SAMPLES[3 - i]]).flatten().collect();
    assert_close(&resources.read::<f32>("seen").unwrap(), &expected, 1e-3);
}

#[test]
fn a_centroid_lies_inside_the_primitive() {
    let source = "(define-shader place :vertex ((at :vec2))
          (let ((x (* 0.5 (+ (x at) 1)))) (values (vec4 at 0 1) x x)))
        (define-shader paint :fragment ((center :float) (centroid :float :sampling :centroid)
                                        &uniform (seen :vec2 :storage :read-write))
          (setf seen (vec2 center centroid))
          (vec4 1))
        (define-program main :vertex place :fragment paint)";
    // It covers the left quarter of the one pixel, and so only the sample at x = 1/8.
    let draw =
        Draw::new(1, 1).samples(4).vertex_buffer(&[[-0.5f32, -9.0], [-0.5, 9.0], [-9.0, 0.0]]);
    let mut resources = Resources::new().buffer("seen", &[-1.0f32; 2]);
    render(source, &mut resources, &draw);
    let seen = resources.read::<f32>("seen").unwrap();
    assert!((seen[0] - 0.5).abs() < 1e-3 && (0.0..=0.25).contains(&seen[1]), "{seen:?}");
}

#[test]
fn derivatives_are_differences_across_a_quad() {
    let field = |x: f32, y: f32| x * x * y - 3.0 * y * y;
    let along_x = |x: f32, y: f32| {
        field((x / 2.0).floor() * 2.0 + 1.5, y) - field((x / 2.0).floor() * 2.0 + 0.5, y)
    };
    let along_y = |x: f32, y: f32| {
        field(x, (y / 2.0).floor() * 2.0 + 1.5) - field(x, (y / 2.0).floor() * 2.0 + 0.5)
    };
    let neighbour = |at: f32| (at as u32 ^ 1) as f32 + 0.5;
    for kind in ["-fine", "-coarse", ""] {
        let source = format!(
            "(define-shader main :fragment ()
               (let* ((at (fragment-coord)) (f (- (* (x at) (x at) (y at)) (* 3 (y at) (y at)))))
                 (vec4 (dfdx{kind} f) (dfdy{kind} f) (fwidth{kind} f) 0)))"
        );
        let (drawn, program) = (pixels(&source, Draw::new(4, 4)), on_cpu(&source));
        for ([x, y], drawn) in centres(4).zip(drawn) {
            let corner = [x, y].map(|at| f64::from((at / 2.0).floor() * 2.0 + 0.5));
            let quad =
                [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[right, down]| Fragment {
                    inputs: Varyings::default().with(
                        Slot::BuiltIn(BuiltIn::FragmentCoord),
                        &[corner[0] + right, corner[1] + down, 0.0, 1.0],
                    ),
                    is_helper: false,
                });
            let shaded = program.shade(&quad, &mut program.bindings()).unwrap();
            let evaluated = shaded[x as usize % 2 + y as usize % 2 * 2]
                .as_ref()
                .unwrap()
                .get(Slot::Location(0))
                .unwrap();
            // Only a fine derivative must be of the fragment's own row or column.
            let count = if kind == "-fine" { 1 } else { 2 };
            let (rows, columns) = (
                [along_x(x, y), along_x(x, neighbour(y))],
                [along_y(x, y), along_y(neighbour(x), y)],
            );
            for [dx, dy, width, _] in [drawn, std::array::from_fn(|index| evaluated[index] as f32)]
            {
                assert!(
                    rows[..count].contains(&dx) && columns[..count].contains(&dy),
                    "dfdx{kind} at {x} {y}: {dx} {dy}"
                );
                assert_eq!(width, dx.abs() + dy.abs());
            }
        }
    }
}

#[test]
fn a_discarded_fragment_writes_nothing_and_still_helps() {
    let source = "(define-shader main :fragment (&uniform (count :uint :storage :read-write))
          (let ((at (fragment-coord)))
            (when (oddp (truncate (x at))) (discard))
            (atomic-incf count)
            (vec4 (dfdx-fine (* (x at) (x at))) (dfdx-fine (if (helper-invocation-p) 1.0 0)) 0 1)))";
    let mut resources = Resources::new().buffer("count", &[0u32]);
    let frame = render(
        source,
        &mut resources,
        &Draw::new(4, 2).targets(&[ImageFormat::Rgba32Float]).clear([9.0; 4]),
    );
    let row = [[2.0, 1.0, 0.0, 1.0], [9.0; 4], [6.0, 1.0, 0.0, 1.0], [9.0; 4]];
    assert_eq!(frame.targets[0].texels::<[f32; 4]>(), [row, row].concat());
    assert_eq!(resources.read::<u32>("count").unwrap(), [4]);
}

#[test]
fn each_value_goes_to_its_own_target() {
    let source = "(define-shader main :fragment ()
          (let ((column (truncate (x (fragment-coord)))))
            (values (vec2 (float column) 0.5) (- column 7) (uvec4 (uint column) 1 2 4294967295))))";
    let draw = Draw::new(2, 1).targets(&[
        ImageFormat::Rg32Float,
        ImageFormat::R32Sint,
        ImageFormat::Rgba32Uint,
    ]);
    let targets = render(source, &mut Resources::new(), &draw).targets;
    assert_eq!(targets[0].texels::<f32>(), [0.0, 0.5, 1.0, 0.5]);
    assert_eq!(targets[1].texels::<i32>(), [-7, -6]);
    assert_eq!(targets[2].texels::<u32>(), [0, 1, 2, u32::MAX, 1, 1, 2, u32::MAX]);
}

#[test]
fn a_fragment_knows_its_primitive() {
    let source = |paint| {
        format!(
            "(define-shader place :vertex ((at :vec2)) (vec4 at 0.25 1))
             (define-shader paint :fragment () {paint})
             (define-program main :vertex place :fragment paint)"
        )
    };
    // The left one runs counter-clockwise, and the right one clockwise.
    let triangles = [[0.0f32, -9.0], [-9.0, 0.0], [0.0, 9.0], [0.0, -9.0], [9.0, 0.0], [0.0, 9.0]];
    let paint =
        "(vec4 (if (front-facing-p) 1.0 0) (float (primitive-id)) (swizzle (fragment-coord) :zw))";
    assert_eq!(
        pixels(&source(paint), Draw::new(2, 1).vertex_buffer(&triangles)),
        [[1.0, 0.0, 0.25, 1.0], [0.0, 1.0, 0.25, 1.0]]
    );
    let point = Draw::new(1, 1).topology(Topology::Points).vertex_buffer(&[[0.5f32, -0.25]]);
    assert_close(
        &pixels(&source("(vec4 (point-coord) 0 1)"), point)[0],
        &[0.25, 0.625, 0.0, 1.0],
        1e-2,
    );
}
