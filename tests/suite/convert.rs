//! The values of glam and mint, and a user's own, reach shaders as what they were, and come back.

use clsl::{Convert, FloatPair, Holds, Padded, PaddedArray};
use clsl_runtime::pack::Value;
use clsl_runtime::vulkan::Resources;
use clsl_runtime::{Library, cpu};
use glam::*;

clsl::clsl! {
    (define-shader apply (:compute :workgroup-size (1))
        (&uniform (flat :mat2) (turn :mat3) (pose :mat4x3) (wide :mat3x2) (steps (:array :vec2 2))
                  (results (:array :vec3) :storage :read-write))
      (let ((p (vec3 1 2 3)))
        (setf (aref results 0) (vec3 (* flat (swizzle p :xy)) 0))
        (setf (aref results 1) (* turn p))
        (setf (aref results 2) (* pose (vec4 p 1)))
        (setf (aref results 3) (vec3 (* wide p) 0))
        (setf (aref results 4) (vec3 (aref steps 1) 0))))
}

#[test]
fn a_shader_computes_what_glam_does() {
    let flat = Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]);
    let turn = Mat3::from_cols_array(&[5.0, 1.0, 2.0, 7.0, 3.0, 4.0, 9.0, 8.0, 6.0]);
    let pose = Affine3A::from_mat3_translation(turn, vec3(10.0, 20.0, 30.0));
    let wide = mint::RowMatrix2x3::from([[1.0, 0.0, 10.0], [0.0, 100.0, 0.0]]);
    let block: apply::Material = apply::Material {
        flat: flat.to_field(),
        turn: turn.to_field(),
        pose: pose.to_field(),
        wide: wide.to_field(),
        steps: [vec2(1.0, 2.0), vec2(3.0, 4.0)].to_field(),
    };
    let room: [apply::buffers::ResultsElement; 5] = [Vec3::ZERO; 5].to_field();
    let resources = Resources::new().block("material", &block).buffer("results", &room);
    let results: Vec<apply::buffers::ResultsElement> =
        clsl_tests::dispatch(&apply::PROGRAM, resources, [1; 3]).read("results").unwrap();
    let p = vec3(1.0, 2.0, 3.0);
    assert_eq!(
        results.into_iter().map(Vec3::from_field).collect::<Vec<_>>(),
        [
            (flat * p.xy()).extend(0.0),
            turn * p,
            pose.transform_point3(p),
            vec3(31.0, 200.0, 0.0),
            vec3(3.0, 4.0, 0.0)
        ]
    );
}

clsl::clsl! {
    (import :glam)
    (define-function turned (by point) (glam:quat-mul-vec3 by point))
    (define-shader spin (:compute :workgroup-size (1))
        (&uniform (turn glam:quat) (result glam:vec3 :storage :read-write))
      (setf result (turned turn (vec3 1 2 3))))
}

#[test]
fn a_quaternion_reaches_the_functions_of_glam() {
    let turn = Quat::from_xyzw(0.5, -0.5, 0.5, 0.5);
    let block = spin::Material { turn: turn.to_field() };
    let resources = Resources::new().block("material", &block).buffer("result", &[0f32; 4]);
    let result: Vec<f32> =
        clsl_tests::dispatch(&spin::PROGRAM, resources, [1; 3]).read("result").unwrap();
    assert_eq!(Vec3::from_slice(&result), turn * vec3(1.0, 2.0, 3.0));
}

/// Each value is the array, and comes back from it.
macro_rules! same {
    ($($value:expr => $plain:expr,)*) => {$({
        fn check<T: Convert<F> + Copy + PartialEq + std::fmt::Debug, F: Copy + PartialEq + std::fmt::Debug>(value: T, field: F) {
            assert_eq!((value.to_field(), T::from_field(field)), (field, value));
        }
        check($value, $plain);
    })*};
}

#[test]
fn every_kind_converts_both_ways() {
    let columns = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    let (x, y) = (mint::Vector3 { x: 1, y: 2, z: 3 }, mint::Vector3 { x: 4, y: 5, z: 6 });
    same! {
        vec3a(1.0, 2.0, 3.0) => Padded::<[f32; 3], 1>::from([1.0, 2.0, 3.0]),
        ivec3(-1, 2, 3) => Padded::<[i32; 3], 1>::from([-1, 2, 3]),
        uvec4(1, 2, 3, 4) => [1, 2, 3, 4],
        dvec2(0.1, 0.2) => [0.1, 0.2],
        Quat::IDENTITY => [0.0, 0.0, 0.0, 1.0],
        DQuat::IDENTITY => [0.0, 0.0, 0.0, 1.0],
        Mat4::from_translation(Vec3::ONE) => [Vec4::X, Vec4::Y, Vec4::Z, Vec4::ONE].map(<[f32; 4]>::from),
        dmat3(dvec3(1.0, 2.0, 3.0), dvec3(4.0, 5.0, 6.0), dvec3(7.0, 8.0, 9.0))
            => PaddedArray::<[f64; 3], 3, 1>::from(columns),
        Affine2::from_translation(vec2(5.0, 6.0)) => [[1.0, 0.0], [0.0, 1.0], [5.0, 6.0]],
        [Mat2::IDENTITY; 2] => [PaddedArray::<[f32; 2], 2, 2>::from([[1.0, 0.0], [0.0, 1.0]]); 2],
        mint::Point2 { x: 1u32, y: 2 } => [1, 2],
        mint::Quaternion { v: x, s: 9 } => [1, 2, 3, 9],
        mint::ColumnMatrix3x2 { x, y } => [[1, 2, 3], [4, 5, 6]],
        mint::RowMatrix2x3 { x, y } => [[1, 4], [2, 5], [3, 6]],
    }
}

#[test]
fn doubles_split_into_float_pairs() {
    // 2^24 + 1 is the first integer that a float misses.
    let pair = FloatPair::<[f32; 3], 1>::from_parts([16_777_216.0, 0.5, -3.0], [1.0, 0.0, 0.0]);
    same! {
        dvec3(16_777_217.0, 0.5, -3.0) => pair,
        mint::Vector3 { x: 16_777_217.0, y: 0.5, z: -3.0 } => pair,
        [dvec3(16_777_217.0, 0.5, -3.0); 2] => [pair; 2],
    }
}

/// A user's own types: one of an array of numbers, and one of a single number.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Color {
    red: f32,
    green: f32,
    blue: f32,
}

impl<F: Holds<[f32; 3]>> Convert<F> for Color {
    fn to_field(self) -> F {
        F::from_plain([self.red, self.green, self.blue])
    }

    fn from_field(field: F) -> Self {
        let [red, green, blue] = field.into_plain();
        Self { red, green, blue }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Metres(f64);

impl<F: Holds<f64>> Convert<F> for Metres {
    fn to_field(self) -> F {
        F::from_plain(self.0)
    }

    fn from_field(field: F) -> Self {
        Self(field.into_plain())
    }
}

const ORANGE: Color = Color { red: 1.0, green: 0.5, blue: 0.0 };

#[test]
fn a_users_own_types_fit_fields() {
    same! {
        ORANGE => [1.0, 0.5, 0.0],
        [ORANGE; 2] => PaddedArray::<[f32; 3], 2, 1>::from([[1.0, 0.5, 0.0]; 2]),
        Metres(16_777_217.0) => FloatPair::<f32, 0>::from_parts(16_777_216.0, 1.0),
        half::f16::ONE => clsl::F16::from_bits(0x3c00),
    }
}

fn function(name: &str) -> cpu::Function {
    let mut library = Library::new();
    let source = "(define-uniform *gain* :vec3)
        (define-function place ((pose :mat4x3) (points (:array :vec3 2)))
          (values (* pose (vec4 (aref points 1) 1)) (transpose pose)))
        (define-function dim ((color :vec3) (far :double) (by :half))
          (values (* color *gain*) (* far far) (+ by by)))";
    library.load("", source).unwrap();
    cpu::Function::new(&library, name).unwrap()
}

#[test]
fn a_function_on_the_cpu_takes_and_gives_whatever_converts() {
    let turn = Mat3::from_cols_array(&[5.0, 1.0, 2.0, 7.0, 3.0, 4.0, 9.0, 8.0, 6.0]);
    let (pose, point) = (Affine3A::from_mat3_translation(turn, Vec3::ONE), vec3(1.0, 2.0, 3.0));
    let (moved, flipped): (Vec3, mint::RowMatrix4x3<f32>) =
        function("place").call(&[&pose, &[Vec3::ZERO, point]]).unwrap();
    assert_eq!((moved, flipped.into()), (pose.transform_point3(point), pose.to_cols_array_2d()));

    let dim = function("dim").uniform("*gain*", &Vec3::splat(0.5)).unwrap();
    let given = dim.call(&[&ORANGE, &Metres(3.0), &half::f16::from_f32(1.5)]).unwrap();
    assert_eq!(
        (Color { red: 0.5, green: 0.25, blue: 0.0 }, Metres(9.0), half::f16::from_f32(3.0)),
        given
    );
}

#[test]
fn a_value_of_another_shape_is_an_error_on_the_cpu() {
    let (place, points) = (function("place"), [Vec3::ZERO; 2]);
    let error = place.call::<Value>(&[&Affine2::IDENTITY, &points]).unwrap_err().to_string();
    assert!(error.contains("`pose`") && error.contains("takes 4 parts, and has 3"), "{error}");
    let error =
        place.call::<(Vec2, Value)>(&[&Affine3A::IDENTITY, &points]).unwrap_err().to_string();
    assert!(error.contains("has 3 parts, and not 2"), "{error}");
}
