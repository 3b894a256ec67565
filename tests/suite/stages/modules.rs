//! What modules declare, and what programs report of it.

use clsl::{BindingKind, Feature, Program, Stage, Step, VertexFormat};
use clsl_tests::{compile, compile_named, disassemble};

fn lines(program: &Program, stage: Stage, holding: &str) -> Vec<String> {
    let text = disassemble(program.spirv(stage).unwrap());
    let mut lines: Vec<String> = text
        .lines()
        .filter(|line| line.contains(holding))
        .map(|line| line.trim().to_owned())
        .collect();
    lines.sort();
    lines
}

#[test]
fn a_triangle_is_small_and_describes_itself() {
    let program = compile(
        "(define-shader corners :vertex ((position :vec2) (color :vec3)) (values (vec4 position 0 1) color))
         (define-shader fill :fragment ((color :vec3) &uniform (tint :vec4)) (* (vec4 color 1) tint))
         (define-program triangle :vertex corners :fragment fill)",
    );
    assert!(program.spirv(Stage::Vertex).unwrap().len() <= 156);
    assert_eq!(program.stages().iter().collect::<Vec<_>>(), [Stage::Vertex, Stage::Fragment]);
    assert_eq!(
        (program.shader_name(Stage::Fragment), program.shader_name(Stage::Geometry)),
        (Some("fill"), None)
    );
    let [buffer] = &program.vertex_layouts().collect::<Vec<_>>()[..] else {
        panic!("there should be one buffer")
    };
    let attributes: Vec<_> =
        buffer.attributes().iter().map(|at| (at.location, at.format, at.offset)).collect();
    assert_eq!((buffer.stride(), buffer.step()), (20, Step::Vertex));
    assert_eq!(attributes, [(0, VertexFormat::Float32x2, 0), (1, VertexFormat::Float32x3, 8)]);
    assert_eq!(buffer.clone().with_step(Step::Instance).step(), Step::Instance);
    assert_eq!(program.block("material").unwrap().size(), 16);
    let bindings: Vec<_> =
        program.bindings().map(|at| (at.group(), at.number(), at.kind(), at.stages())).collect();
    assert_eq!(bindings, [(1, 0, BindingKind::UniformBlock, Stage::Fragment.into())]);
    assert_eq!(
        (program.features(), program.workgroup_size(), program.patch_size()),
        (&[][..], None, None)
    );
}

#[test]
fn flat_stands_on_a_fragment_shaders_integers_alone() {
    let program = compile(
        "(define-shader tag-vertex :vertex ((at :vec2) (tag :uint)) (values (vec4 at 0 1) tag))
         (define-shader tag-fragment :fragment ((tag :uint)) (uvec4 tag (uint (sample-index)) (uint (primitive-id)) 0))
         (define-program tags :vertex tag-vertex :fragment tag-fragment)",
    );
    assert_eq!(
        lines(&program, Stage::Fragment, "Flat"),
        ["OpDecorate %primitive_id Flat", "OpDecorate %sample_index Flat", "OpDecorate %tag Flat"]
    );
    assert_eq!(lines(&program, Stage::Vertex, "Flat"), [""; 0]);
}

#[test]
fn capabilities_follow_from_use() {
    let source = "(define-function which () (float (primitive-id)))
        (define-shader needs :fragment ((uv :vec2) &uniform (picture :sampler2d))
          (vec4 (which) (dfdx-fine (x uv)) (float (x (texture-size picture))) (float (sample-index))))
        (define-shader plain :fragment () (vec4 1))";
    let (needs, plain) = (compile_named(source, "needs"), compile_named(source, "plain"));
    let capabilities =
        ["DerivativeControl", "Geometry", "ImageQuery", "SampleRateShading", "Shader"]
            .map(|name| format!("OpCapability {name}"));
    assert_eq!(lines(&needs, Stage::Fragment, "OpCapability"), capabilities);
    assert_eq!(needs.features(), [Feature::GeometryShaders, Feature::SampleRateShading]);
    assert_eq!(lines(&plain, Stage::Fragment, "OpCapability"), ["OpCapability Shader"]);
    assert_eq!(plain.features(), []);
}

#[test]
fn a_feature_is_reported_for_what_needs_it_and_no_more() {
    for (uniforms, body, features) in [
        ("(n :int)", "(vec4 (float (floor n 3)))", &[][..]),
        ("(a :float)", "(vec4 (nth-value 1 (floor a)))", &[]),
        ("(a :float)", "(vec4 (* a (float pi 1.0)))", &[]),
        ("(a :float :storage :read-write)", "(vec4 a)", &[]),
        ("(a :float)", "(ivec4 (floor a))", &[]),
        (
            "(a :float)",
            "(ivec4 (if (float-nan-p a) 1 0))",
            &["signed-zero-inf-nan-preserve-float32"],
        ),
        ("(a :double)", "(vec4 (float a 1.0))", &["float64"]),
        ("(a :double)", "(ivec4 (floor a))", &["float64", "signed-zero-inf-nan-preserve-float64"]),
        ("(a :dfloat)", "(vec4 (float (* a a)))", &["rounding-mode-rte-float32"]),
        ("(a :float :storage :read-write)", "(vec4 (incf a))", &["fragment-stores"]),
        ("(a :sampler-cube-array)", "(sample a (vec4 1))", &["cube-arrays"]),
        (
            "(a :image2d-ms :format :rgba8-unorm :access :read)",
            "(image-load a (ivec2 0) :sample 0)",
            &["multisample-storage-textures"],
        ),
        (
            "(a :image2d :format :rg16-float :access :read)",
            "(image-load a (ivec2 0))",
            &["extended-storage-formats"],
        ),
    ] {
        let program = compile(&format!("(define-shader s :fragment (&uniform {uniforms}) {body})"));
        assert_eq!(
            program.features().iter().map(|feature| feature.name()).collect::<Vec<_>>(),
            features,
            "{body}"
        );
    }
}

#[test]
fn the_arithmetic_of_pairs_is_never_fused() {
    let program = compile(
        "(define-shader s :fragment (&uniform (a :dfloat) (b :dfloat)) (vec4 (float (sqrt (/ (* a b) (- a b))))))",
    );
    let count = |holding| lines(&program, Stage::Fragment, holding).len();
    let arithmetic: usize =
        ["OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpFNegate"].map(count).iter().sum();
    assert!(arithmetic > 0 && count("NoContraction") == arithmetic);
    assert_eq!(count("RoundingModeRTE 32"), 1);
}

#[test]
fn the_entry_point_lists_each_global_once() {
    let program = compile(
        "(define-uniform *gain* :float :group :frame)
         (define-function tap ((source :sampler2d)) (* *gain* (sample source (swizzle (fragment-coord) :xy))))
         (define-function taps ((source :sampler2d)) (+ (tap source) (tap source)))
         (define-shader listed :fragment (&uniform (picture :sampler2d)) (+ (taps picture) (fragment-coord)))",
    );
    let entry = lines(&program, Stage::Fragment, "OpEntryPoint").concat();
    let mut listed: Vec<&str> = entry.split_whitespace().skip(4).collect();
    listed.sort_unstable();
    assert_eq!(listed, ["%fragment_coord", "%frame_uniforms", "%output_0", "%picture"]);
}

#[test]
fn a_program_has_the_uniforms_that_it_reads_in_the_order_of_their_definitions() {
    let program = compile(
        "(define-uniform *unread* :mat4)
         (define-uniform *first* :float :value 1/2 :documentation \"How loud.\" :metadata '(:range (0 1)))
         (define-uniform *second* :vec3 :value (vector 1.0 2.0 3.0))
         (define-function deep () *first*)
         (define-function shallow () (* *second* (deep)))
         (define-shader s :fragment (&uniform (own :float) (idle :sampler2d)) (vec4 (shallow) own))",
    );
    let uniforms: Vec<_> = program
        .uniforms()
        .map(|it| (it.name(), it.offset(), it.default_value(), it.documentation(), it.metadata()))
        .collect();
    assert_eq!(
        uniforms,
        [
            ("own", 0, None, None, None),
            ("*first*", 4, Some(&[0.5][..]), Some("How loud."), Some("(:range (0 1))")),
            ("*second*", 16, Some(&[1.0, 2.0, 3.0][..]), None, None),
        ]
    );
    assert_eq!(program.resource("idle").unwrap().binding().number(), 1);
}
