//! The geometric, interpolation and matrix functions of shading languages, which Common Lisp lacks.

use clsl_ir::ir::Op;

use super::Lowering::{Op as By, With};
use super::arithmetic::by_column;
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Row};
use crate::lower::{Lower, Typed};

const THREE: &[Pattern] = &[Spread, Spread, Spread];

pub(super) const ROWS: &[Row] = &[
    Row::function("(dot a b)", "Returns the dot product. For integer vectors, the result wraps on overflow.", &[
        over(FLOATS.vectors(), &[T, T], &[Component], By(Op::Dot)),
        over(INTEGERS.vectors(), &[T, T], &[Component], With(integer_dot)),
    ]).gives("(dot (vec3 1 2 3) (vec3 4 5 6))", "32.0"),
    Row::function("(cross a b)", "Returns the cross product.", &[over(VECTORS_OF_3, &[T, T], &[T], By(Op::Cross))])
        .gives("(cross (vec3 1 2 3) (vec3 4 5 6))", "#(-3.0 6.0 -3.0)"),
    Row::function("(norm vector)", "Returns the Euclidean length of a vector. This is GLSL's `length`. In clsl, as \
        in Lisp, `length` counts the components.", &[over(FLOATS, &[T], &[Component], By(Op::Norm))])
        .widens().gives("(norm (vec2 3 4))", "5.0"),
    Row::function("(distance a b)", "Returns the Euclidean distance between two points, `(norm (- a b))`.",
        &[over(FLOATS, &[T, T], &[Component], By(Op::Distance))])
        .widens().gives("(distance (vec2 1 1) (vec2 4 5))", "5.0"),
    Row::function("(normalize vector)", "Returns the vector of length 1 that has the same direction.",
        &[over(FLOATS, &[T], &[T], By(Op::Normalize))])
        .widens().gives("(normalize (vec2 0 -2))", "#(0.0 -1.0)"),
    Row::function("(reflect incident normal)", "Reflects the vector `incident` off a surface whose unit normal is \
        `normal`.", &[over(FLOATS, &[T, T], &[T], By(Op::Reflect))])
        .widens().gives("(reflect (vec2 1 -1) (vec2 0 1))", "#(1.0 1.0)"),
    Row::function("(refract incident normal ratio)", "Refracts the unit vector `incident` at a surface whose unit \
        normal is `normal`. `ratio` is the ratio of the two indices of refraction. On total internal reflection, the \
        result is zero.", &[
        over(FLOATS, &[T, T, Component], &[T], By(Op::Refract)),
    ]).widens().gives("(refract (vec2 0 -1) (vec2 0 1) 0.5)", "#(0.0 -1.0)"),
    Row::function("(face-forward normal incident reference)", "Returns `normal` if `(dot reference incident)` is \
        negative, and `(- normal)` otherwise, like GLSL's `faceforward`.", &[
        over(FLOATS, &[T, T, T], &[T], By(Op::FaceForward)),
    ]).widens().gives("(face-forward (vec2 1 2) (vec2 0 1) (vec2 0 1))", "#(-1.0 -2.0)"),
    Row::function("(mix a b amount)", "Interpolates linearly from `a`, where `amount` is 0, to `b`, where it is 1. \
        An amount outside that range extrapolates.", &[over(FLOATS, THREE, &[T], By(Op::Mix))])
        .gives("(mix (vec2 0 10) (vec2 4 20) 0.25)", "#(1.0 12.5)"),
    Row::function("(smoothstep low high x)", "Returns 0 where `x` is at most `low`, 1 where `x` is at least `high`, \
        and a smooth cubic curve in between. If `low` is greater than `high`, the curve falls instead of rising. \
        `low` and `high` must not be equal.", &[over(FLOATS, THREE, &[T], With(super::domains::smoothstep))])
        .widens().gives("(smoothstep 0 4 1.0)", "0.15625"),
    Row::function("(fma a b c)", "Returns `(+ (* a b) c)`. A GPU may compute it with a single rounding.",
        &[over(FLOATS, THREE, &[T], By(Op::Fma))])
        .gives("(fma 2.0 3.0 1.0)", "7.0"),
    Row::function("(transpose matrix)", "Returns the transpose of a matrix, whose columns are the rows of the \
        argument.", &[over(MATRICES, &[T], &[Transposed], By(Op::Transpose))])
        .gives("(transpose (mat2 1 2 3 4))", "#(#(1.0 3.0) #(2.0 4.0))"),
    Row::function("(determinant matrix)", "Returns the determinant of a square matrix.",
        &[over(SQUARE_MATRICES, &[T], &[Component], By(Op::Determinant))])
        .widens().gives("(determinant (mat2 1 2 3 4))", "-2.0"),
    Row::function("(inverse matrix)", "Returns the inverse of a square matrix. The determinant must not be zero.",
        &[over(SQUARE_MATRICES, &[T], &[T], By(Op::Inverse))])
        .widens().gives("(inverse (mat2 1 2 3 4))", "#(#(-2.0 1.0) #(1.5 -0.5))"),
    Row::function("(outer-product column row)", "Returns the matrix product of a column vector and a row vector, \
        like GLSL's `outerProduct`. Each column of the result is `column` times one component of `row`.", &[
        over(FLOATS.vectors(), &[T, AnyVector], &[Product], By(Op::OuterProduct)),
    ]).gives("(outer-product (vec2 1 2) (vec2 3 4))", "#(#(3.0 6.0) #(4.0 8.0))"),
    Row::function("(matrix-component-product a b)", "Multiplies two matrices component by component, like GLSL's \
        `matrixCompMult`.", &[
        over(MATRICES, &[T, T], &[T], With(|lower, call| by_column(lower, Op::Multiply, call))),
    ]).gives("(matrix-component-product (mat2 1 2 3 4) (mat2 2))", "#(#(2.0 0.0) #(0.0 8.0))"),
];

fn integer_dot(lower: &mut Lower, call: &Call) -> Typed {
    let products = lower.binary(Op::Multiply, call.arguments[0], call.arguments[1]);
    let mut sum = lower.part(products, 0);
    for index in 1..products.ty.rows() {
        let product = lower.part(products, index);
        sum = lower.binary(Op::Add, sum, product);
    }
    sum
}
