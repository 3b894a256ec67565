//! One source means the same on every API.

use std::f32::consts::FRAC_1_SQRT_2;

use clsl::{ImageFormat, Stage, Target};
use clsl_runtime::vulkan::{Cull, Draw};
use clsl_runtime::{DiagnosticKind, Filter, Library, Resources, Sampler, Texture};
use clsl_tests::Api;

/// A cube with no depth test, so that only culling hides its back.
const SCENE: &str = "
(define-shader place :vertex ((corner :vec3) (uv :vec2) &uniform (turn :mat4 :group :frame))
  (let ((at (* turn (vec4 corner 1))))
    (values (vec4 (* (x at) 1.9) (* (y at) -1.9) 1 (- 4 (z at))) uv (z at))))
(define-shader paint :fragment ((uv :vec2) (height :float) &uniform (skin :sampler2d))
  (let ((color (* (swizzle (sample skin uv) :xyz) (+ 0.75 (* 0.15 height)))))
    (vec4 color (if (front-facing-p) (/ (y (fragment-coord)) 128) 0))))
(define-program main :vertex place :fragment paint)";

/// Each face is counter-clockwise from outside, with y up. The upright ones have their `uv` upright.
fn cube() -> Vec<[f32; 5]> {
    let (x, y, z) = (glam::Vec3::X, glam::Vec3::Y, glam::Vec3::Z);
    let faces = [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)];
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];
    let face = |(right, up): (glam::Vec3, glam::Vec3)| {
        corners.map(|[u, v]: [f32; 2]| {
            let at = right.cross(up) + right * (2.0 * u - 1.0) + up * (1.0 - 2.0 * v);
            [at.x, at.y, at.z, u, v]
        })
    };
    faces.into_iter().flat_map(face).collect()
}

#[test]
fn a_textured_culled_scene_is_the_same_way_up() {
    // A red letter F on white, above a blue bar.
    let rows = [
        "        ", " #####  ", " #      ", " ####   ", " #      ", " #      ", "        ",
        "========",
    ];
    let color = |letter| match letter {
        '#' => [255u8, 0, 0, 255],
        '=' => [0, 0, 255, 255],
        _ => [255; 4],
    };
    let skin = Texture::new(ImageFormat::Rgba8Unorm, [8, 8, 1])
        .with_texels(&rows.concat().chars().map(color).collect::<Vec<_>>())
        .with_sampler(Sampler::new().filter(Filter::Linear));
    let turn = glam::Mat4::from_rotation_x(0.5) * glam::Mat4::from_rotation_y(FRAC_1_SQRT_2);
    let resources = Resources::new().uniform("turn", &turn.to_cols_array()).texture("skin", skin);
    let draw = Draw::new(128, 128).vertex_buffer(&cube()).cull(Cull::Back);
    let pictures = Api::ALL.map(|api| {
        let program = api.compile_source(SCENE, "main").unwrap();
        let pixels = api.draw(&program, resources.clone(), &draw)[0].texels::<[u8; 4]>();
        clsl_tests::keep_picture(&format!("cube-{api:?}"), 128, &pixels);
        (api, pixels)
    });
    for (api, pixels) in &pictures {
        // Where the source puts a point of the face towards +z, which must be in view.
        let at = |u: f32, v: f32| {
            let at = turn.transform_point3([2.0 * u - 1.0, 1.0 - 2.0 * v, 1.0].into());
            let [x, y] = [at.x, -at.y].map(|one| (64.0 + 64.0 * 1.9 * one / (4.0 - at.z)) as usize);
            (pixels[128 * y + x], y)
        };
        let (([r, g, b, alpha], row), ([red, _, blue, _], _)) = (at(0.55, 0.19), at(0.5, 0.95));
        assert!(r > 150 && g.max(b) < 60 && blue > 150 && red < 60, "{api:?}");
        assert!(usize::from(alpha).abs_diff(2 * row + 1) <= 1, "{api:?}");
        let channels = pixels.as_flattened().iter().zip(pictures[0].1.as_flattened());
        // Drivers may give the pixels on an edge to either triangle.
        assert!(channels.filter(|(one, two)| one.abs_diff(**two) > 2).count() < 40, "{api:?}");
    }
}

/// Runs `form` in one invocation on each API that takes it.
fn values(definitions: &str, form: &str, given: Resources) -> Vec<(Api, f32)> {
    let source = format!(
        "{definitions} (define-shader main (:compute :workgroup-size (1))
            (&uniform (output :float :storage :read-write)) (setf output {form}))"
    );
    let run = |api: Api| {
        let (program, given) = (api.compile_source(&source, "main")?, given.clone());
        let results = api.dispatch(&program, given.buffer("output", &[0f32]), [1; 3]);
        Some((api, results.read::<f32>("output").unwrap()[0]))
    };
    Api::ALL.into_iter().filter_map(run).collect()
}

#[test]
fn no_name_and_no_docstring_breaks_a_source() {
    let names = "in out inout uniform buffer shared sampler2d texture precise filter input half main \
                 gl-position gl_position clsl-at __x a--b _ 2nd é fn var ref loop_ f32 vec4f array_ \
                 target self *a* a a? max_ struct switch enable bitcast clsl_values";
    let (mut definitions, mut form) = (String::new(), "0.0".to_owned());
    let names: Vec<_> = names.split_whitespace().collect();
    let slots: String = names.iter().map(|name| format!("({name} :float)")).collect();
    for (index, name) in names.iter().enumerate() {
        definitions += &format!(
            "(define-function f{index} (({name} :float)) \"*/ // \\\\\n#error\" (let (({name} (+ {name} 1))) (* {name} (signum {name}))))"
        );
        form = format!("(f{index} {form})");
    }
    definitions += &format!(
        "(define-struct uniform {slots}) (define-uniform volatile uniform :storage :read)
         (define-function texture ((sample_ :float)) (+ sample_ (uniform-out volatile)))
         (define-function clamp_ ((mix_ :float)) (texture mix_))"
    );
    let given = Resources::new().buffer("volatile", &vec![0.5f32; names.len()]);
    let expected = Api::ALL.map(|api| (api, names.len() as f32 + 0.5));
    assert_eq!(values(&definitions, &format!("(clamp_ {form})"), given), expected);
}

#[test]
fn no_name_of_a_struct_breaks_a_source() {
    let names =
        ["self", "n-u-l-l", "ray-desc", "2d", "é", "_", "a--b-", "a-b", "vec4f", "|Mat|", "gl-it"];
    let names = [&names[..], &["binding", "std140", "std430"]].concat();
    let (mut definitions, mut form) = (String::new(), "(+ 0.0".to_owned());
    for (index, name) in names.iter().enumerate() {
        definitions +=
            &format!("(define-struct {name} (it :float)) (define-uniform u{index} {name})");
        form += &format!(" (slot-value u{index} 'it)");
    }
    // By std140 each struct takes 16 bytes.
    let block = [1f32, 0.0, 0.0, 0.0].repeat(names.len());
    let given = Resources::new().block_bytes("material", clsl::bytemuck::cast_slice(&block));
    assert_eq!(
        values(&definitions, &(form + ")"), given),
        Api::ALL.map(|api| (api, names.len() as f32))
    );
}

#[test]
fn glslangs_own_words_may_name_a_function_or_a_uniform() {
    for name in ["unpack8", "unpack16", "length64"] {
        let function = format!("(define-function {name} ((a :float)) (* a a))");
        let found = values(&function, &format!("({name} 3)"), Resources::new());
        assert_eq!(found, Api::ALL.map(|api| (api, 9.0)));
        let given = Resources::new().uniform(name, &3f32);
        let found = values(&format!("(define-uniform {name} :float)"), name, given);
        assert_eq!(found, Api::ALL.map(|api| (api, 3.0)));
    }
}

#[test]
fn a_struct_may_have_the_name_of_a_location_or_a_format() {
    let source = "(define-struct location (it :vec4)) (define-struct rgba8 (it :vec4))
        (define-shader main :fragment
            (&uniform (at location) (tint rgba8) (canvas :image2d :format :rgba8-unorm :access :read))
          (+ (location-it at) (rgba8-it tint) (image-load canvas (ivec2 0))))";
    assert!(Api::ALL.into_iter().all(|api| api.compile_source(source, "main").is_some()));
}

#[test]
fn push_constants_specializations_and_groups_reach_every_api() {
    let definitions = "(define-specialization +scale+ :float 2.0) (define-specialization +on+ :bool nil)
        (define-uniform a :float :group :frame) (define-uniform b :float :group :draw)
        (define-uniform c (:array :float 3) :group :push) (define-uniform d :float :storage :read :group :draw)";
    let given =
        Resources::new().uniform("a", &1f32).uniform("b", &20f32).uniform("c", &[0f32, 300.0, 0.0]);
    let given = given.buffer("d", &[4000f32]).uniform("+scale+", &0.5f32).uniform("+on+", &1u32);
    let found = values(definitions, "(if +on+ (* +scale+ (+ a b (aref c 1) d)) 0.0)", given);
    assert_eq!(found, Api::ALL.map(|api| (api, 2160.5)));
}

const APART: &str = "(define-uniform one :texture2d) (define-uniform two :texture2d) (define-uniform three :texture2d)
(define-uniform soft :sampler) (define-uniform sharp :sampler)
(define-function tap ((p :texture2d) (s :sampler)) (x (sample p (vec2 0.375 0.5) :level 0 :sampler s)))";

#[test]
fn a_sampler_apart_goes_with_its_textures() {
    let row = |last: f32| {
        Texture::new(ImageFormat::R8Unorm, [2, 1, 1]).with_texels(&[0, (last * 255.0) as u8])
    };
    let given = Resources::new()
        .texture("one", row(1.0))
        .texture("two", row(0.4))
        .texture("three", row(1.0));
    let given = given
        .sampler("soft", Sampler::new().filter(Filter::Linear))
        .sampler("sharp", Sampler::new());
    let found = values(APART, "(+ (tap one soft) (tap three sharp) (tap two soft))", given);
    assert_eq!(found.len(), Api::ALL.len());
    assert!(found.iter().all(|(_, value)| (value - 0.35).abs() < 0.01), "{found:?}");
}

#[test]
fn opengl_refuses_at_the_form_that_it_cannot_express() {
    for (definitions, form, at) in [
        (APART, "(+ (tap one soft) (tap one sharp))", "(tap one sharp)"),
        (
            "(define-uniform all (:array :sampler2d 2))",
            "(x (fetch (aref all 1) (ivec2 0)))",
            "(aref all",
        ),
    ] {
        let (source, mut library) =
            (format!("{definitions}\n(define-shader main :fragment ()\n{form})"), Library::new());
        library.load("test.clsl", &source).unwrap();
        let error = library.compile("main", Target::OpenGl).unwrap_err();
        assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::Unsupported);
        let place = format!("test.clsl:{}:{}", source.lines().count(), form.find(at).unwrap() + 1);
        assert!(error.to_string().contains(&place), "{error}");
    }
}

clsl::clsl! {
    #![target(vulkan, opengl, webgpu)]
    (define-shader twice (:compute :workgroup-size (1)) (&uniform (by :vec3) (data :vec3 :storage :read-write))
      (setf data (* 2 by)))
}

#[test]
fn one_generated_struct_serves_each_target() {
    assert_eq!(twice::opengl::PROGRAM.source(clsl::Stage::Compute), Some(twice::opengl::COMPUTE));
    let material = twice::Material { by: [1.0, 2.0, 3.0], ..Default::default() };
    assert_eq!(twice::webgpu::PROGRAM.source(clsl::Stage::Compute), Some(twice::webgpu::SOURCE));
    let programs = [&twice::PROGRAM, &twice::opengl::PROGRAM, &twice::webgpu::PROGRAM];
    for (api, program) in Api::ALL.into_iter().zip(programs) {
        let given = Resources::new().block("material", &material).buffer("data", &[0f32; 4]);
        assert_eq!(
            api.dispatch(program, given, [1; 3]).read::<f32>("data").unwrap()[..3],
            [2.0, 4.0, 6.0]
        );
        let stored = serde_json::to_string(program).unwrap();
        assert_eq!(&serde_json::from_str::<clsl::Program>(&stored).unwrap(), program);
    }
}

/// NVIDIA's OpenGL driver takes `fog fog; fog[2] layers;` for a syntax error.
#[test]
fn no_member_in_glsl_hides_the_type_of_another() {
    let mut library = Library::new();
    let source = "(define-struct fog (density :float))
        (define-shader main :fragment (&uniform (fog fog) (layers (:array fog 2)))
          (vec4 (* (fog-density fog) (fog-density (aref layers 1)))))";
    library.load("fog.clsl", source).unwrap();
    let program = library.compile("main", Target::OpenGl).unwrap();
    let text = program.source(Stage::Fragment).unwrap();
    assert!(text.contains("fog[2] layers;") && !text.contains(" fog;"), "{text}");
}
