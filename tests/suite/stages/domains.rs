//! Results that some API leaves undefined, though Lisp or another API defines them, are the same on all.

use std::f32::consts::PI;

use clsl::ImageFormat;
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Compare, Library, Resources, Texture, cpu};
use clsl_tests::{Api, assert_close};

use super::{covered, render};

/// What the program `main` leaves on the evaluator, and then on each API.
pub fn everywhere(source: &str, given: &Resources) -> Vec<Resources> {
    let (mut library, mut evaluated) = (Library::new(), given.clone());
    library.load("test.clsl", source).unwrap();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut evaluated, [1; 3]).unwrap();
    let run =
        |api: Api| api.dispatch(&api.compile(&library, "main").unwrap(), given.clone(), [1; 3]);
    [evaluated].into_iter().chain(Api::ALL.map(run)).collect()
}

#[test]
fn float_functions_are_defined_at_their_edges() {
    for (form, [a, b], expected) in [
        ("(clamp 0.5 a b)", [1.0, 0.0], 0.0),
        ("(clamp a 1 0)", [0.5, 0.0], 0.0),
        ("(smoothstep a b 1.0)", [4.0, 0.0], 0.84375),
        ("(smoothstep 4 0 a)", [-1.0, 0.0], 1.0),
        ("(+ (tanh a) (* 2 (tanh b)))", [100.0, -1e30], -1.0),
        ("(asinh a)", [-1e4, 0.0], (-1e4f64).asinh() as f32),
        ("(atan a b)", [0.0, 0.0], 0.0),
        ("(abs (atan a b))", [0.0, -0.0], PI),
        ("(expt a b)", [0.0, 0.0], 1.0),
        ("(+ (expt a 2.0) (expt a -1.0))", [-2.0, 0.0], 3.5),
        (
            "(+ (expt (max a 0) 5.0) (expt (abs a) 5.0) (expt (clamp b 0.5 2) 6.0))",
            [-2.0, 3.0],
            96.0,
        ),
        (
            "(+ (expt (max a -3) 5.0) (expt (max a b) 5.0) (expt (clamp a -1 1) 7.0))",
            [-2.0, -4.0],
            -65.0,
        ),
    ] {
        let source = format!(
            "(define-shader main (:compute :workgroup-size (1))
                 (&uniform (a :float) (b :float) (o :float :storage :read-write))
               (setf o {form}))"
        );
        let given = Resources::new().uniform::<f32>("a", &a).uniform("b", &b).buffer("o", &[9f32]);
        for left in everywhere(&source, &given) {
            assert_close(&left.read::<f32>("o").unwrap(), &[expected], 1e-3);
        }
    }
}

#[test]
fn an_integer_that_its_texel_cannot_hold_saturates() {
    for (format, ty, texel, expected) in [
        (ImageFormat::Rgba8Uint, "uimage2d", "(uvec4 (uint n) 255 256 7)", [255, 255, 255, 7]),
        (ImageFormat::Rgba8Sint, "iimage2d", "(ivec4 n (- n) 127 -1)", [127, 128, 127, 255]),
        (ImageFormat::Rgb10a2Uint, "uimage2d", "(uvec4 1024 0 0 (uint n))", [255, 3, 0, 192]),
    ] {
        let source = format!(
            "(define-shader main (:compute :workgroup-size (1))
                 (&uniform (n :int) (o :{ty} :format :{format} :access :write))
               (image-store o (ivec2 0) {texel}))"
        );
        let given = Resources::new().uniform("n", &300).texture("o", Texture::new(format, [1; 3]));
        for left in everywhere(&source, &given) {
            assert_eq!(left.read::<u8>("o").unwrap(), expected, "{format}");
        }
    }
}

#[test]
fn a_depth_ends_from_zero_to_one() {
    let paint = "(define-shader paint :fragment ((uv :vec2))
        (setf (fragment-depth) (- (* 8 (x uv)) 3.5))
        (vec4 1))";
    let draw = Draw::new(2, 1).depth_test(Compare::Always);
    let frame = render(&covered(paint), &mut Resources::new(), &draw);
    assert_eq!(frame.depth.unwrap().texels::<f32>(), [0.0, 1.0]);
}
