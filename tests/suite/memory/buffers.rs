//! The scalar layout, and other views of a buffer.

use clsl::{Feature, Layout, Stage, Target, VulkanVersion};
use clsl_runtime::{DiagnosticKind, Options, Resources};
use clsl_tests::{Api, compile, device_for, disassemble, dispatch_elsewhere};

use super::{assert_survives_json, everywhere, library};

clsl::include_clsl!("suite/memory/packed.clsl");

const PACKED: &str = include_str!("packed.clsl");

#[test]
fn a_struct_has_a_rust_type_for_each_of_its_layouts() {
    assert_eq!(
        [size_of::<Particle>(), size_of::<ParticleScalar>(), size_of::<Push>()],
        [32, 28, 24]
    );
    let before = |n: f32| Particle {
        position: [n; 3],
        velocity: [n, 0.0, 0.0],
        mass: -n,
        ..Particle::default()
    };
    let after = |n: f32| Particle { velocity: [n + 1.0, -8.0, 3.0], ..before(n) };
    let given = Resources::new()
        .block("push", &Push { wind: [1.0, 2.0, 3.0], gravity: [0.0, -10.0, 0.0] })
        .buffer("from", &[1.0, 2.0].map(before))
        .buffer("to", &[advance::buffers::ToElement::default(); 2]);
    let mut all = everywhere(PACKED, "advance", &given, 1);
    all.push(given);
    device_for(&advance::PROGRAM)
        .dispatch(&advance::PROGRAM, all.last_mut().unwrap(), [1; 3])
        .unwrap();
    for left in all {
        assert_eq!(left.read::<f32>("to").unwrap()[7..], [2.0, 2.0, 2.0, 3.0, -8.0, 3.0, -2.0]);
        assert_eq!(left.read::<ParticleScalar>("to").unwrap(), [1.0, 2.0].map(|n| after(n).into()));
    }
}

#[test]
fn only_a_layout_that_differs_needs_the_feature() {
    let options = Options::new(Target::Vulkan).vulkan(VulkanVersion::V1_1);
    let program = library(PACKED).compile("advance", options).unwrap();
    assert_eq!(program.features(), [Feature::ScalarBlockLayout]);
    assert_eq!(program.vulkan_extensions(), [c"VK_EXT_scalar_block_layout"]);
    assert_eq!(program.resource("to").unwrap().layout(), Layout::Scalar);
    assert_survives_json(&program);
    let alike = "(define-shader main (:compute :workgroup-size (1))
        (&uniform (out (:array :vec2) :storage :read-write :layout :scalar)) (setf (aref out 1) (vec2 1 2)))";
    assert_eq!(compile(alike).features(), []);
    for (api, left) in
        dispatch_elsewhere(alike, &Resources::new().buffer("out", &[0f32; 4]), [1; 3])
    {
        assert_eq!(left.read::<f32>("out").unwrap(), [0.0, 0.0, 1.0, 2.0], "{api:?}");
    }
    for api in [Api::OpenGl, Api::WebGpu] {
        assert!(api.compile_source(PACKED, "advance").is_none());
    }
}

#[test]
fn a_reload_may_not_change_a_layout() {
    let old = library(PACKED).compile("advance", Target::Vulkan).unwrap();
    for from in [":read-write :layout :scalar", ":push :layout :scalar"] {
        let edited = PACKED.replace(from, from.trim_end_matches(":layout :scalar"));
        let error = library(&edited).compile_like(&old, Target::Vulkan, &[]).unwrap_err();
        assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged);
    }
}

/// Asserts that `body` leaves `expected` in a buffer whose words count from 0.
#[track_caller]
fn assert_views_leave(invocations: u32, body: &str, expected: &[u32]) {
    let source = format!(
        "(define-type-alias row (:array :uint 64))
         (define-uniform quads (:array :uvec4) :storage :read-write)
         (define-uniform words (:array :uint) :alias quads)
         (define-uniform first-row row :alias quads)
         (define-function first-after-clearing ((copy row)) (setf (aref words 1) 0) (aref copy 1))
         (define-shader main (:compute :workgroup-size ({invocations})) ()
           (let ((own (local-invocation-index))) {body}))"
    );
    let given = Resources::new().buffer("quads", &Vec::from_iter(0u32..64));
    let mut all = everywhere(&source, "main", &given, 1);
    let program = Api::OpenGl.compile_source(&source, "main").unwrap();
    all.push(Api::OpenGl.dispatch(&program, given, [1; 3]));
    let first = |left: &Resources| left.read::<u32>("quads").unwrap()[..expected.len()].to_vec();
    assert_eq!(all.iter().map(first).collect::<Vec<_>>(), vec![expected; all.len()], "{body}");
}

#[test]
fn a_write_through_one_view_is_seen_through_another() {
    let body = "(let ((before (y (aref quads own))))
                  (setf (aref words 1) 50)
                  (setf (aref words 0) (+ before (y (aref quads own))) (aref words 2) (length words) (aref words 3) (length quads)))";
    assert_views_leave(1, body, &[51, 50, 64, 16]);
    // An argument is a copy, though the function writes its source by another name.
    assert_views_leave(1, "(setf (aref words own) (first-after-clearing first-row))", &[1, 0]);
    let body = "(setf (aref quads (+ own 2)) (uvec4 (+ own 100)))
                (barrier)
                (setf (aref words own) (aref words (* 4 (- 5 own))))";
    assert_views_leave(4, body, &[103, 102, 101, 100]);
}

#[test]
fn views_share_a_binding_and_are_declared_aliased_and_coherent() {
    let source = "(define-shader main (:compute :workgroup-size (4))
          (&uniform (quads (:array :uvec4) :storage :read-write) (words (:array :uint) :alias quads)
                    (out (:array :uint) :storage :read-write))
        (setf (aref quads (local-invocation-index)) (uvec4 1))
        (barrier)
        (setf (aref out (local-invocation-index)) (aref words 5)))";
    let program = compile(source);
    assert_eq!(program.bindings().map(|one| one.number()).collect::<Vec<_>>(), [1, 2]);
    let views = program.resource("quads").unwrap().aliases();
    assert_eq!(views.map(|view| view.name()).collect::<Vec<_>>(), ["words"]);
    assert_survives_json(&program);
    let text = disassemble(program.spirv(Stage::Compute).unwrap());
    for name in ["quads", "words"] {
        for decoration in ["Binding 1", "Aliased", "Coherent"] {
            assert!(text.contains(&format!("OpDecorate %{name} {decoration}")), "{text}");
        }
    }
    assert!(!text.contains("NonWritable"), "{text}");
    assert!(Api::WebGpu.compile_source(source, "main").is_none());
}
