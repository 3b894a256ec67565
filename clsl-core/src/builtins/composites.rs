//! The constructors and the accessors of vectors, matrices and arrays.

use super::forms::function;
use super::{Accessor, Kind, Row, Special, ValueFunction};
use crate::types::Scalar::{self, Bool, Double, Float, Half, Int, Pair, Uint};
use crate::types::Scalar::{Int8, Int16, Int64, Uint8, Uint16, Uint64};
use crate::types::Type;

const fn vector(usage: &'static str, scalar: Scalar, size: u32) -> Row {
    let documentation = "Constructs a vector, as in GLSL. The arguments are scalars or shorter vectors, which supply \
        the components in order. A single scalar fills every component.";
    Row::new(usage, documentation, Kind::Constructor(Type::vector(scalar, size)))
}

const fn matrix(usage: &'static str, scalar: Scalar, columns: u32, rows: u32) -> Row {
    let documentation = "Constructs a matrix, as in GLSL, from its columns or from its scalars in column order. A \
        single scalar fills the diagonal. A single matrix is cut down to size, or extended with the identity \
        matrix. The first digit in the name is the number of columns.";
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
    accessor("(x vector)", Accessor::Component(0), "Returns the first component of a vector, like GLSL's `v.x`. The \
        call is a place, so `setf` can assign it.").gives("(x (ivec4 1 2 3 4))", "1"),
    accessor("(y vector)", Accessor::Component(1), "Returns the second component of a vector, like GLSL's `v.y`. The \
        call is a place, so `setf` can assign it.").gives("(y (ivec4 1 2 3 4))", "2"),
    accessor("(z vector)", Accessor::Component(2), "Returns the third component of a vector, like GLSL's `v.z`. The \
        call is a place, so `setf` can assign it.").gives("(z (ivec4 1 2 3 4))", "3"),
    accessor("(w vector)", Accessor::Component(3), "Returns the fourth component of a vector, like GLSL's `v.w`. The \
        call is a place, so `setf` can assign it.").gives("(w (ivec4 1 2 3 4))", "4"),
    accessor("(swizzle vector :components)", Accessor::Swizzle, "Returns the components that the keyword spells, \
        like GLSL's `v.zyx`. The letters are `x`, `y`, `z` and `w`, or else `r`, `g`, `b` and `a`. If no letter is \
        repeated, the call is a place.").gives("(swizzle (ivec3 1 2 3) \
        :zyx)", "#(3 2 1)"),
    accessor("(xy vector)", Accessor::Letters, "Short for `(swizzle vector :xy)`. Every swizzle of two to four \
        letters has such a function, such as `xyz`, `zyx`, `rgb` and `xxyy`. If no letter is repeated, the call is a \
        place.").gives("(xy (ivec3 1 2 3))", "#(1 2)"),
    accessor("(aref sequence index ...)", Accessor::Aref, "Returns an element of an array or a slice, a component of \
        a vector, or a column of a matrix, like GLSL's `a[i]`. An index may have any integer type. Each further \
        index goes one level deeper, so `(aref grid row column)` means `(aref (aref grid row) column)`. For a \
        matrix, the first index is the column. The call is a place. If an index is out of range, a read returns zero \
        and a write does nothing.").gives("(aref (vector 10 20 30) 1)", "20"),
    accessor("(slot-value struct 'slot)", Accessor::SlotValue, "Returns a slot (field) of a struct, like GLSL's \
        `s.name`. The call is a place.")
        .shown("(define-struct ball (center :vec3) (radius :float))\n(define-function diameter ((b ball))\n  (* 2 (slot-value b 'radius)))"),
    function("(vector element ...)", ValueFunction::Vector, "Constructs an *array* of the given elements, which must \
        all have the same type. For a GLSL vector, use `vec3` and the like.").gives("(vector 1 2.5)", "#(1.0 2.5)"),
    function("(make-array length [:initial-element value] [:initial-contents contents] [:element-type type])",
        ValueFunction::MakeArray, "Constructs an array, whose length must be a constant. `:initial-element` gives \
        every element the same value. `:initial-contents` gives each element its own, and is `'(1 2 3)`, `(list a b \
        c)`, or an array or a vector of the same length.")
        .gives("(make-array 2 :initial-element 0 :element-type :float)", "#(0.0 0.0)"),
    Row::new("(zero type)", "Returns the value of the given type in which every number is 0 and every boolean is \
        false.", Kind::Special(Special::Zero))
        .gives("(zero (:array :vec2 2))", "#(#(0.0 0.0) #(0.0 0.0))"),
    function("(copy-seq sequence)", ValueFunction::CopySeq, "Returns a copy of an array or a vector. Binding one to \
        a variable, or passing it to a function, also copies it.").gives("(copy-seq (vector 1 2))", "#(1 2)"),
    function("(length sequence)", ValueFunction::Length, "Returns the number of elements of an array, components of \
        a vector or columns of a matrix. The result behaves like a literal, except for a slice or a storage buffer's \
        array, whose length is a `:uint`. For GLSL's `length`, the Euclidean length, use `norm`.\n\n\
        To catch that mix-up, it is an error to combine the `length` of a float vector with a float, or to compare \
        it with a literal. `=`, `/=` and `case` may still test it for 2, 3 or 4, and `(float (length v))` converts \
        it to a float.").gives("(length (vec3 0))", "3"),
];
