//! The built-ins and the options that go with a pipeline's state: views, viewports, blending and shading rates.

use clsl::{Feature, ImageFormat, Stage, Target};
use clsl_core::__private::eval::Varyings;
use clsl_runtime::ir::{BuiltIn, Slot};
use clsl_runtime::vulkan::{Draw, Error};
use clsl_runtime::{Library, Resources};
use clsl_tests::{Api, assert_close, compile_named, device, device_for};

use super::{centres, covered, on_cpu, pixels, render};

/// `corner` is a vertex of one triangle over the whole picture.
const CORNER: &str = "
(define-function corner ((i :uint)) (vec4 (if (= i 2) 3.0 -1) (if (= i 1) 3.0 -1) 0 1))";

/// A vertex shader that runs `body` and passes on `value`, and a fragment shader that gives `color` of that.
fn placing(body: &str, value: &str, color: &str) -> String {
    format!(
        "{CORNER} (define-shader place :vertex () {body} (values (corner (mod (vertex-index) 3)) (vec4 {value})))
         (define-shader paint :fragment ((value :vec4 :interpolation :flat)) (vec4 {color}))
         (define-program main :vertex place :fragment paint)"
    )
}

/// A mesh shader that runs `body` before it makes the triangle.
fn meshing(body: &str, color: &str) -> String {
    format!(
        "{CORNER}
         (define-shader build (:mesh :workgroup-size (3) :output :triangles :max-vertices 3 :max-primitives 1) ()
           (set-mesh-size 3 1) {body}
           (set-mesh-vertex (local-invocation-index) (corner (local-invocation-index)))
           (set-mesh-primitive (local-invocation-index) (uvec3 0 1 2)))
         (define-shader paint :fragment () (vec4 {color}))
         (define-program main :mesh build :fragment paint)"
    )
}

fn reds(source: &str, draw: Draw) -> Vec<f32> {
    pixels(source, draw).iter().map(|pixel| pixel[0]).collect()
}

/// Validates the program for every target, which must need `features` in Vulkan. Gives its pixels if the device
/// has those: lavapipe has neither barycentrics nor shading rates.
#[track_caller]
fn where_offered(source: &str, features: &[Feature], draw: Draw) -> Option<Vec<[f32; 4]>> {
    let program = compile_named(source, "main");
    assert_eq!(program.features(), features);
    let missing: Vec<_> =
        features.iter().copied().filter(|one| !device().features().contains(one)).collect();
    if missing.is_empty() {
        return Some(pixels(source, draw));
    }
    let refusal = device().draw(&program, &mut Resources::new(), &draw).unwrap_err();
    assert_eq!(refusal, Error::MissingFeatures(missing));
    None
}

#[test]
fn a_vertex_shader_knows_its_draw() {
    let draw = Draw::new(1, 1).vertices(6..9).instances(4..5);
    let source = placing("", "(float (base-instance)) (float (draw-index)) 0 1", "value");
    assert_eq!(pixels(&source, draw.clone()), [[4.0, 0.0, 0.0, 1.0]]);
    assert_eq!(compile_named(&source, "main").features(), [Feature::DrawParameters]);
    let source = placing("", "(float (+ 2 (draw-index)))", "value");
    assert!(Api::WebGpu.compile_source(&source, "main").is_some());
    assert_eq!(reds(&source, draw.clone()), [2.0]);
    // OpenGL has a base vertex only in an indexed draw.
    let source = placing("", "(float (base-vertex))", "value");
    let frame = render(&source, &mut Resources::new(), &draw.targets(&[ImageFormat::R32Float]));
    assert_eq!(frame.targets[0].texels::<f32>(), [6.0]);
    assert_eq!(
        reds(
            &placing("", "(float (1- (base-vertex)))", "value"),
            Draw::new(1, 1).indices(&[3, 4, 5])
        ),
        [-1.0]
    );
}

#[test]
fn a_whole_workgroup_agrees_on_its_draw() {
    let source =
        meshing("", "1").replace("(set-mesh-size 3 1)", "(set-mesh-size 3 (1+ (draw-index)))");
    assert_eq!(reds(&source, Draw::new(1, 1)), [1.0]);
    assert_eq!(compile_named(&source, "main").features(), [Feature::MeshShaders]);
}

#[test]
fn each_view_has_its_number() {
    let source = placing("", "(float (* 10 (view-index)))", "(+ value (float (view-index)) 1)");
    assert!(Api::WebGpu.compile_source(&source, "main").is_some());
    assert_eq!(compile_named(&source, "main").features(), [Feature::Multiview]);
    assert_eq!(reds(&source, Draw::new(2, 1).views(2)), [1.0, 1.0, 12.0, 12.0]);
    assert_eq!(reds(&source, Draw::new(2, 1)), [1.0, 1.0]);
    let plain = compile_named(&placing("", "1", "value"), "main");
    let refusal = device_for(&plain).draw(&plain, &mut Resources::new(), &Draw::new(1, 1).views(2));
    assert_eq!(refusal.unwrap_err(), Error::MissingFeatures(vec![Feature::Multiview]));
}

#[test]
fn a_primitive_chooses_its_viewport() {
    let draw = Draw::new(3, 1).viewports(3);
    let source = placing(
        "(when (plusp (instance-index)) (setf (viewport-index) 2))",
        "(float (1+ (instance-index)))",
        "value",
    );
    assert_eq!(reds(&source, draw.clone().instances(0..2)), [1.0, 0.0, 2.0]);
    let needed = [Feature::MultipleViewports, Feature::OutputViewportIndex];
    assert_eq!(compile_named(&source, "main").features(), needed);
    assert_eq!(reds(&meshing("(setf (viewport-index) 1)", "4"), draw.clone()), [0.0, 4.0, 0.0]);
    let source = format!(
        "{CORNER} (define-shader place :vertex () (corner (vertex-index)))
         (define-shader grow (:geometry :input :triangles :output :triangle-strip :max-vertices 3) ()
           (setf (viewport-index) 1)
           (dotimes (i 3) (emit-vertex (input-position i))))
         (define-shader paint :fragment () (vec4 5))
         (define-program main :vertex place :geometry grow :fragment paint)"
    );
    assert_eq!(reds(&source, draw), [0.0, 5.0, 0.0]);
}

#[test]
fn a_primitive_is_culled_if_a_distance_is_negative_at_all_its_vertices() {
    for (body, expected) in [
        ("(setf (cull-distance 1) -1)", 0.0),
        ("(when (plusp (vertex-index)) (setf (cull-distance 1) -1))", 1.0),
        // Each vertex has another negative one.
        ("(setf (cull-distance (vertex-index)) -1)", 1.0),
        ("(setf (cull-distance (+ 7 (instance-index))) -1)", 0.0),
        ("(setf (cull-distance (+ 8 (instance-index))) -1)", 1.0),
        ("(setf (clip-distance 4) 1 (cull-distance 2) -1)", 0.0),
    ] {
        assert_eq!(reds(&placing(body, "1", "value"), Draw::new(2, 1)), [expected; 2], "{body}");
    }
    for (distance, expected) in [(-1, 0.0), (1, 1.0)] {
        let source = meshing(&format!("(setf (cull-distance 0) {distance})"), "1");
        assert_eq!(reds(&source, Draw::new(1, 1)), [expected]);
    }
}

#[test]
fn two_sources_blend_into_one_target() {
    let paint = |option: &str| {
        covered(&format!(
            "(define-shader paint (:fragment :dual-source {option}) () (values (vec4 0.2 0 0.4 0) (vec4 0.5 1 0 0.25)))"
        ))
    };
    let (source, draw) = (paint("t"), Draw::new(1, 1).clear([0.8; 4]));
    let expected = [153, 204, 102, 51];
    assert_eq!(render(&source, &mut Resources::new(), &draw).targets[0].texels::<u8>(), expected);
    for api in [Api::OpenGl, Api::WebGpu] {
        let program = api.compile_source(&source, "main").unwrap();
        assert_eq!(
            api.draw(&program, Resources::new(), &draw)[0].texels::<u8>(),
            expected,
            "{api:?}"
        );
    }
    let (program, mut edited) = (compile_named(&source, "main"), Library::new());
    assert_eq!(program.features(), [Feature::DualSourceBlending]);
    edited.load("edit.clsl", &paint("nil")).unwrap();
    let refusal = edited.compile_like(&program, Target::Vulkan, &[]).unwrap_err().to_string();
    assert!(refusal.contains("`:dual-source` changed"), "{refusal}");
}

#[test]
fn barycentrics_weigh_the_vertices() {
    let source = placing("", "0", "(barycentric-coord) 1");
    assert!(
        [Api::WebGpu, Api::OpenGl].iter().all(|api| api.compile_source(&source, "main").is_some())
    );
    if let Some(drawn) = where_offered(&source, &[Feature::Barycentrics], Draw::new(4, 4)) {
        // The triangle's sides are 8 pixels long.
        let weights = centres(4).flat_map(|[x, y]| [1.0 - (x + y) / 8.0, y / 8.0, x / 8.0, 1.0]);
        assert_close(drawn.as_flattened(), &weights.collect::<Vec<_>>(), 1e-3);
    }
}

#[test]
fn shading_rates_pass_from_a_primitive_to_its_fragments() {
    use Feature::{MeshShaders, MeshShadingRates, PrimitiveShadingRates, ShadingRates};
    let color = "(float (shading-rate)) (xy (fragment-coord)) 1";
    // Every device with rates has that of two pixels by two.
    let coarse = "(setf (primitive-shading-rate) 5)";
    for (source, features, rate, size) in [
        (placing("", "0", color), &[ShadingRates][..], 0.0, 1.0f32),
        (placing(coarse, "0", color), &[ShadingRates, PrimitiveShadingRates], 5.0, 2.0),
        (
            meshing(coarse, color),
            &[MeshShaders, ShadingRates, PrimitiveShadingRates, MeshShadingRates],
            5.0,
            2.0,
        ),
    ] {
        if let Some(drawn) = where_offered(&source, features, Draw::new(4, 4)) {
            let middle = |at: f32| ((at / size).floor() + 0.5) * size;
            let expected: Vec<_> =
                centres(4).map(|[x, y]| [rate, middle(x), middle(y), 1.0]).collect();
            assert_eq!(drawn, expected, "{source}");
        }
    }
}

#[test]
fn a_shading_rate_is_always_one_that_vulkan_has() {
    let code = on_cpu(
        "(define-shader main :vertex () (setf (primitive-shading-rate) (vertex-index)) (vec4 0))",
    );
    for (asked, expected) in [(0, 0), (6, 6), (3, 2), (13, 9), (0xFF, 10), (16, 0)] {
        let inputs =
            Varyings::default().with(Slot::BuiltIn(BuiltIn::VertexIndex), &[f64::from(asked)]);
        let outputs = code.invoke(Stage::Vertex, &inputs, &mut code.bindings()).unwrap();
        assert_eq!(
            outputs.get(Slot::BuiltIn(BuiltIn::PrimitiveShadingRate)).unwrap(),
            [f64::from(expected)]
        );
    }
}
