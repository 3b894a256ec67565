//! What makes vectors, matrices and arrays, and what names their parts.

use super::forms::function;
use super::{Accessor, Kind, Row, Special, ValueFunction};
use crate::types::Scalar::{self, Bool, Double, Float, Half, Int, Pair, Uint};
use crate::types::Scalar::{Int8, Int16, Int64, Uint8, Uint16, Uint64};
use crate::types::Type;

const fn vector(usage: &'static str, scalar: Scalar, size: u32) -> Row {
    let documentation = "The vector of the components given, alone or in vectors, or with one scalar in every component.";
    Row::new(usage, documentation, Kind::Constructor(Type::vector(scalar, size)))
}

const fn matrix(usage: &'static str, scalar: Scalar, columns: u32, rows: u32) -> Row {
    let documentation = "The matrix of the columns given, or of scalars column by column; with one scalar on its \
        diagonal; or of another matrix, cut or filled out from the identity. The first digit of its name counts the columns.";
    Row::new(usage, documentation, Kind::Constructor(Type::matrix(scalar, columns, rows)))
}

const fn accessor(usage: &'static str, accessor: Accessor, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Accessor(accessor))
}

pub(super) const ROWS: &[Row] = &[
    vector("(vec2 part ...)", Float, 2),
    vector("(vec3 part ...)", Float, 3).gives("(vec3 0.5)", "#(0.5 0.5 0.5)"),
    vector("(vec4 part ...)", Float, 4).gives("(vec4 (vec2 1 2) 0 1)", "#(1.0 2.0 0.0 1.0)"),
    vector("(ivec2 part ...)", Int, 2),
    vector("(ivec3 part ...)", Int, 3),
    vector("(ivec4 part ...)", Int, 4),
    vector("(uvec2 part ...)", Uint, 2),
    vector("(uvec3 part ...)", Uint, 3),
    vector("(uvec4 part ...)", Uint, 4),
    vector("(bvec2 part ...)", Bool, 2),
    vector("(bvec3 part ...)", Bool, 3),
    vector("(bvec4 part ...)", Bool, 4),
    vector("(dvec2 part ...)", Double, 2),
    vector("(dvec3 part ...)", Double, 3),
    vector("(dvec4 part ...)", Double, 4),
    vector("(dfvec2 part ...)", Pair, 2),
    vector("(dfvec3 part ...)", Pair, 3),
    vector("(dfvec4 part ...)", Pair, 4),
    vector("(hvec2 part ...)", Half, 2),
    vector("(hvec3 part ...)", Half, 3),
    vector("(hvec4 part ...)", Half, 4),
    vector("(i8vec2 part ...)", Int8, 2),
    vector("(i8vec3 part ...)", Int8, 3),
    vector("(i8vec4 part ...)", Int8, 4),
    vector("(u8vec2 part ...)", Uint8, 2),
    vector("(u8vec3 part ...)", Uint8, 3),
    vector("(u8vec4 part ...)", Uint8, 4),
    vector("(i16vec2 part ...)", Int16, 2),
    vector("(i16vec3 part ...)", Int16, 3),
    vector("(i16vec4 part ...)", Int16, 4),
    vector("(u16vec2 part ...)", Uint16, 2),
    vector("(u16vec3 part ...)", Uint16, 3),
    vector("(u16vec4 part ...)", Uint16, 4),
    vector("(i64vec2 part ...)", Int64, 2),
    vector("(i64vec3 part ...)", Int64, 3),
    vector("(i64vec4 part ...)", Int64, 4),
    vector("(u64vec2 part ...)", Uint64, 2),
    vector("(u64vec3 part ...)", Uint64, 3),
    vector("(u64vec4 part ...)", Uint64, 4),
    matrix("(mat2 part ...)", Float, 2, 2).gives("(mat2 3)", "#(#(3.0 0.0) #(0.0 3.0))"),
    matrix("(mat2x2 part ...)", Float, 2, 2),
    matrix("(mat2x3 part ...)", Float, 2, 3).gives("(mat2x3 1 2 3 4 5 6)", "#(#(1.0 2.0 3.0) #(4.0 5.0 6.0))"),
    matrix("(mat2x4 part ...)", Float, 2, 4),
    matrix("(mat3 part ...)", Float, 3, 3),
    matrix("(mat3x2 part ...)", Float, 3, 2),
    matrix("(mat3x3 part ...)", Float, 3, 3),
    matrix("(mat3x4 part ...)", Float, 3, 4),
    matrix("(mat4 part ...)", Float, 4, 4),
    matrix("(mat4x2 part ...)", Float, 4, 2),
    matrix("(mat4x3 part ...)", Float, 4, 3),
    matrix("(mat4x4 part ...)", Float, 4, 4),
    matrix("(dmat2 part ...)", Double, 2, 2),
    matrix("(dmat2x2 part ...)", Double, 2, 2),
    matrix("(dmat2x3 part ...)", Double, 2, 3),
    matrix("(dmat2x4 part ...)", Double, 2, 4),
    matrix("(dmat3 part ...)", Double, 3, 3),
    matrix("(dmat3x2 part ...)", Double, 3, 2),
    matrix("(dmat3x3 part ...)", Double, 3, 3),
    matrix("(dmat3x4 part ...)", Double, 3, 4),
    matrix("(dmat4 part ...)", Double, 4, 4),
    matrix("(dmat4x2 part ...)", Double, 4, 2),
    matrix("(dmat4x3 part ...)", Double, 4, 3),
    matrix("(dmat4x4 part ...)", Double, 4, 4),
    matrix("(hmat2 part ...)", Half, 2, 2),
    matrix("(hmat2x2 part ...)", Half, 2, 2),
    matrix("(hmat2x3 part ...)", Half, 2, 3),
    matrix("(hmat2x4 part ...)", Half, 2, 4),
    matrix("(hmat3 part ...)", Half, 3, 3),
    matrix("(hmat3x2 part ...)", Half, 3, 2),
    matrix("(hmat3x3 part ...)", Half, 3, 3),
    matrix("(hmat3x4 part ...)", Half, 3, 4),
    matrix("(hmat4 part ...)", Half, 4, 4),
    matrix("(hmat4x2 part ...)", Half, 4, 2),
    matrix("(hmat4x3 part ...)", Half, 4, 3),
    matrix("(hmat4x4 part ...)", Half, 4, 4),
    accessor("(x vector)", Accessor::Component(0), "The first component. It is a place.").gives("(x (ivec4 1 2 3 4))", "1"),
    accessor("(y vector)", Accessor::Component(1), "The second component. It is a place.").gives("(y (ivec4 1 2 3 4))", "2"),
    accessor("(z vector)", Accessor::Component(2), "The third component. It is a place.").gives("(z (ivec4 1 2 3 4))", "3"),
    accessor("(w vector)", Accessor::Component(3), "The fourth component. It is a place.").gives("(w (ivec4 1 2 3 4))", "4"),
    accessor("(swizzle vector :components)", Accessor::Swizzle, "The components that the keyword names by `x`, `y`, `z` \
        and `w`, or by `r`, `g`, `b` and `a`. It is a place where it names none twice.").gives("(swizzle (ivec3 1 2 3) \
        :zyx)", "#(3 2 1)"),
    accessor("(xy vector)", Accessor::Letters, "Short for `(swizzle vector :xy)`. Every swizzle of two to four letters is \
        such a function and a place: `xyz`, `zyx`, `rgb`, `xxyy` and the rest.").gives("(xy (ivec3 1 2 3))", "#(1 2)"),
    accessor("(aref sequence index ...)", Accessor::Aref, "An array's or a slice's element, a vector's component or a matrix's \
        column, at an index of any integer type. Each further index goes one level in: `(aref grid row column)` is \
        `(aref (aref grid row) column)`, and of a matrix the column comes first. It is a place. Out of range, a read \
        gives zero and a write does nothing.").gives("(aref (vector 10 20 30) 1)", "20"),
    accessor("(slot-value struct 'slot)", Accessor::SlotValue, "A slot of a struct. It is a place.")
        .shown("(define-struct ball (center :vec3) (radius :float))\n(define-function diameter ((b ball))\n  (* 2 (slot-value b 'radius)))"),
    function("(vector element ...)", ValueFunction::Vector, "The array of the elements, which have one type.").gives("(vector 1 2.5)", "#(1.0 2.5)"),
    function("(make-array length [:initial-element value] [:initial-contents contents] [:element-type type])",
        ValueFunction::MakeArray, "An array, of a length written in the code. It has the value in every element, or \
        else the contents: `'(1 2 3)`, `(list a b c)`, or an array or a vector of that length.")
        .gives("(make-array 2 :initial-element 0 :element-type :float)", "#(0.0 0.0)"),
    Row::new("(zero type)", "The value of a type that has 0, or false, in every part.", Kind::Special(Special::Zero))
        .gives("(zero (:array :vec2 2))", "#(#(0.0 0.0) #(0.0 0.0))"),
    function("(copy-seq sequence)", ValueFunction::CopySeq, "A copy of an array or a vector. Binding or passing one copies it too.").gives("(copy-seq (vector 1 2))", "#(1 2)"),
    function("(length sequence)", ValueFunction::Length, "How many elements, components or columns it has: a number as \
        if written in the code, or a `:uint` for a slice or a storage buffer's array. `norm` is the Euclidean length, so the count \
        of a float vector is refused where it meets a float or is compared with a literal. `=`, `/=` and `case` may \
        test it for 2, 3 or 4, and `(float (length v))` converts it.").gives("(length (vec3 0))", "3"),
];
