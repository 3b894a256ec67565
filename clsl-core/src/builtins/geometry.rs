//! The GPU's vocabulary of vectors, blends and matrices, for which Lisp has no names.

use clsl_ir::ir::Op;

use super::Lowering::{Op as By, With};
use super::arithmetic::by_column;
use super::signature::Pattern::*;
use super::signature::*;
use super::{Call, Row};
use crate::lower::{Lower, Typed};

const THREE: &[Pattern] = &[Spread, Spread, Spread];

pub(super) const ROWS: &[Row] = &[
    Row::function("(dot a b)", "The dot product. That of integers wraps.", &[
        over(FLOATS.vectors(), &[T, T], &[Component], By(Op::Dot)),
        over(INTEGERS.vectors(), &[T, T], &[Component], With(integer_dot)),
    ]).gives("(dot (vec3 1 2 3) (vec3 4 5 6))", "32.0"),
    Row::function("(cross a b)", "The cross product.", &[over(VECTORS_OF_3, &[T, T], &[T], By(Op::Cross))])
        .gives("(cross (vec3 1 2 3) (vec3 4 5 6))", "#(-3.0 6.0 -3.0)"),
    Row::function("(norm vector)", "The Euclidean length. `length` counts components, as in Lisp.", &[over(FLOATS, &[T], &[Component], By(Op::Norm))])
        .widens().gives("(norm (vec2 3 4))", "5.0"),
    Row::function("(distance a b)", "The norm of the difference.", &[over(FLOATS, &[T, T], &[Component], By(Op::Distance))])
        .widens().gives("(distance (vec2 1 1) (vec2 4 5))", "5.0"),
    Row::function("(normalize vector)", "The vector of norm 1 in the same direction.", &[over(FLOATS, &[T], &[T], By(Op::Normalize))])
        .widens().gives("(normalize (vec2 0 -2))", "#(0.0 -1.0)"),
    Row::function("(reflect incident normal)", "The incident vector mirrored in the plane of the unit `normal`.", &[over(FLOATS, &[T, T], &[T], By(Op::Reflect))])
        .widens().gives("(reflect (vec2 1 -1) (vec2 0 1))", "#(1.0 1.0)"),
    Row::function("(refract incident normal ratio)", "The unit incident vector bent by the `ratio` of two indices of refraction; zero where it is wholly reflected.", &[
        over(FLOATS, &[T, T, Component], &[T], By(Op::Refract)),
    ]).widens().gives("(refract (vec2 0 -1) (vec2 0 1) 0.5)", "#(0.0 -1.0)"),
    Row::function("(face-forward normal incident reference)", "`normal` if `(dot reference incident)` is negative, and its negation if not.", &[
        over(FLOATS, &[T, T, T], &[T], By(Op::FaceForward)),
    ]).widens().gives("(face-forward (vec2 1 2) (vec2 0 1) (vec2 0 1))", "#(-1.0 -2.0)"),
    Row::function("(mix a b amount)", "`a` at the amount 0, `b` at 1, and the line through them elsewhere.", &[over(FLOATS, THREE, &[T], By(Op::Mix))])
        .gives("(mix (vec2 0 10) (vec2 4 20) 0.25)", "#(1.0 12.5)"),
    Row::function("(smoothstep low high x)", "0 up to `low`, 1 from `high` on, and a cubic between. With `low` above \
        `high` the curve falls. The two must differ.", &[over(FLOATS, THREE, &[T], With(super::domains::smoothstep))])
        .widens().gives("(smoothstep 0 4 1.0)", "0.15625"),
    Row::function("(fma a b c)", "`(+ (* a b) c)`, which a GPU may round once only.", &[over(FLOATS, THREE, &[T], By(Op::Fma))])
        .gives("(fma 2.0 3.0 1.0)", "7.0"),
    Row::function("(transpose matrix)", "The matrix with its rows as columns.", &[over(MATRICES, &[T], &[Transposed], By(Op::Transpose))])
        .gives("(transpose (mat2 1 2 3 4))", "#(#(1.0 3.0) #(2.0 4.0))"),
    Row::function("(determinant matrix)", "The determinant.", &[over(SQUARE_MATRICES, &[T], &[Component], By(Op::Determinant))])
        .widens().gives("(determinant (mat2 1 2 3 4))", "-2.0"),
    Row::function("(inverse matrix)", "The inverse of a matrix whose determinant is not zero.", &[over(SQUARE_MATRICES, &[T], &[T], By(Op::Inverse))])
        .widens().gives("(inverse (mat2 1 2 3 4))", "#(#(-2.0 1.0) #(1.5 -0.5))"),
    Row::function("(outer-product column row)", "The matrix whose columns are `column` times each component of `row`.", &[
        over(FLOATS.vectors(), &[T, AnyVector], &[Product], By(Op::OuterProduct)),
    ]).gives("(outer-product (vec2 1 2) (vec2 3 4))", "#(#(3.0 6.0) #(4.0 8.0))"),
    Row::function("(matrix-component-product a b)", "The product component by component.", &[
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
