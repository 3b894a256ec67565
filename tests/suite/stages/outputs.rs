//! The outputs that are places, and the options that go with them.

use clsl::{Feature, ImageFormat, Stage};
use clsl_core::__private::eval::Varyings;
use clsl_runtime::ir::{BuiltIn, Slot};
use clsl_runtime::vulkan::{Draw, Topology};
use clsl_runtime::{Compare, Resources};
use clsl_tests::{compile_named, disassemble};

use super::{covered, on_cpu, pixels, render};

fn reds(source: &str, draw: Draw) -> Vec<f32> {
    pixels(source, draw).iter().map(|pixel| pixel[0]).collect()
}

/// A triangle over the picture at the depth 0.5, with these forms and this fragment shader.
fn sheet(forms: &str, paint: &str) -> String {
    format!(
        "(define-shader place :vertex ()
           (let ((at (vec2 (if (= (vertex-index) 2) 3.0 -1) (if (= (vertex-index) 1) 3.0 -1))))
             {forms}
             (vec4 at 0.5 1)))
         (define-shader paint {paint})
         (define-program main :vertex place :fragment paint)"
    )
}

#[test]
fn a_depth_is_written_or_kept_and_moves_as_promised() {
    for (way, expected) in
        [("any", [0.25, 0.5, 0.75]), ("greater", [0.5, 0.5, 0.75]), ("less", [0.25, 0.5, 0.5])]
    {
        let paint = format!(
            "(:fragment :depth :{way}) ()
             (flet ((move ((by :float)) (incf (fragment-depth) by)))
               (case (truncate (x (fragment-coord))) (0 (move -0.25)) (2 (move 0.25))))
             (vec4 1)"
        );
        let draw = Draw::new(3, 1).depth_test(Compare::Always);
        let frame = render(&sheet("", &paint), &mut Resources::new(), &draw);
        assert_eq!(frame.depth.unwrap().texels::<f32>(), expected, "{way}");
    }
}

#[test]
fn early_tests_keep_a_hidden_fragment_from_running() {
    for (early, runs) in [("t", 1), ("nil", 2)] {
        let source = sheet(
            "",
            &format!(
                "(:fragment :early-tests {early}) (&uniform (runs :uint :storage :read-write))
                 (atomic-incf runs) (vec4 1)"
            ),
        );
        let mut resources = Resources::new().buffer("runs", &[0u32]);
        render(&source, &mut resources, &Draw::new(1, 1).depth_test(Compare::Less).instances(0..2));
        assert_eq!(resources.read::<u32>("runs").unwrap(), [runs]);
    }
}

#[test]
fn a_mask_drops_samples() {
    let source = covered(
        "(define-shader paint :fragment ((uv :vec2))
           (when (< (x uv) 0.5) (setf (sample-mask) #b0100))
           (vec4 1))",
    );
    let draw = Draw::new(2, 1).samples(4).targets(&[ImageFormat::Rgba8Unorm]);
    let texels = render(&source, &mut Resources::new(), &draw).targets[0].texels::<[u8; 4]>();
    assert!(texels[0][0].abs_diff(64) <= 1 && texels[1][0] == 255, "{texels:?}");
}

#[test]
fn a_clip_distance_cuts_and_the_others_do_not() {
    for index in ["2", "(+ 5 (instance-index))"] {
        let forms = format!(
            "(setf (clip-distance {index}) (x at) (clip-distance (+ 8 (vertex-index))) -1 (layer) 0)"
        );
        let source = sheet(&forms, ":fragment () (vec4 1)");
        assert_eq!(reds(&source, Draw::new(4, 1)), [0.0, 0.0, 1.0, 1.0]);
        let needed = [Feature::ClipDistances, Feature::OutputLayer];
        assert_eq!(compile_named(&source, "main").features(), needed);
    }
}

#[test]
fn a_computed_clip_distance_lasts_past_an_emitted_vertex() {
    let source = "(define-shader place :vertex () (vec4 0 0 0 1))
        (define-shader grow (:geometry :input :points :output :points :max-vertices 4) ()
          (dotimes (i 4)
            (when (oddp i) (setf (clip-distance (+ 6 (primitive-id))) (float (- i 2))))
            (emit-vertex (vec4 (- (* 0.5 (float i)) 0.75) 0 0 1))))
        (define-shader paint :fragment () (vec4 1))
        (define-program main :vertex place :geometry grow :fragment paint)";
    let draw = Draw::new(4, 1).topology(Topology::Points).vertices(0..1);
    assert_eq!(reds(source, draw), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_point_has_its_size_past_an_emitted_vertex() {
    let source = "(define-shader place :vertex () (vec4 0 0 0 1))
        (define-shader grow (:geometry :input :points :output :points :max-vertices 3) ()
          (emit-vertex (vec4 -0.875 0 0 1))
          (setf (point-size) 2)
          (emit-vertex (vec4 -0.25 0 0 1))
          (emit-vertex (vec4 0.5 0 0 1)))
        (define-shader paint :fragment () (vec4 1))
        (define-program main :vertex place :geometry grow :fragment paint)";
    let draw = Draw::new(8, 1).topology(Topology::Points).vertices(0..1);
    assert_eq!(reds(source, draw), [1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn outputs_have_their_defaults_on_the_cpu() {
    let source = "(define-shader main (:vertex :invariant t) ()
        (when (= (vertex-index) 1) (setf (point-size) 3 (layer) 2 (clip-distance 1) -1))
        (vec4 0))";
    let code = on_cpu(source);
    for (vertex, expected) in [(0.0, [1.0, 0.0, 0.0, 0.0]), (1.0, [3.0, 2.0, 0.0, -1.0])] {
        let inputs = Varyings::default().with(Slot::BuiltIn(BuiltIn::VertexIndex), &[vertex]);
        let outputs = code.invoke(Stage::Vertex, &inputs, &mut code.bindings()).unwrap();
        let given = [BuiltIn::PointSize, BuiltIn::Layer, BuiltIn::ClipDistance]
            .map(|output| outputs.get(Slot::BuiltIn(output)).unwrap());
        assert_eq!(given.concat(), expected);
    }
    let text = disassemble(compile_named(source, "main").spirv(Stage::Vertex).unwrap());
    assert!(text.contains("%position Invariant"), "{text}");
}

#[test]
fn a_definition_may_take_an_added_name() {
    let paint = "(define-function layer () 3.0) (define-function subgroup-size () 4.0)
        (define-shader paint :fragment ((uv :vec2)) (vec4 (+ (layer) (subgroup-size))))";
    assert_eq!(reds(&covered(paint), Draw::new(1, 1)), [7.0]);
}
