//! The documentation of types.

use std::fmt::Write;

use clsl_ir::types::{Dimension, ImageFormat, Layout, SampleKind, Shape};

use crate::types::{Scalar, Type, TypeKind};

const ARRAY: &str = "`(:array type length)` is an array of fixed length. `(:array type)` is a runtime-sized array, \
    which has as many elements as fit in its storage buffer. It can be read and written only one element at a time.\n";
const POINTER: &str = "`(:pointer type [:layout :scalar])` is the device address of a value, and takes 8 bytes. \
    `deref` reads or writes the value.\n";
const SLICE: &str = "`(:slice type [:layout :scalar])` is a device address and a count of elements, and takes 16 \
    bytes. `aref` reads or writes an element.\n";

const COOPERATIVE: &str = "`(:cooperative element rows columns use)` is a cooperative matrix, which the invocations \
    of a subgroup hold together. `use` is its role in `cooperative-multiply-add`: `:a`, `:b` or `:accumulator`. It \
    can be kept in a variable, or in an array that is a variable. `zero` and `cooperative-load` construct one.\n";

pub(super) fn describe(name: &str) -> Option<String> {
    match name.strip_prefix(':')? {
        "array" => Some(ARRAY.to_owned()),
        "pointer" => Some(POINTER.to_owned()),
        "slice" => Some(SLICE.to_owned()),
        "cooperative" => Some(COOPERATIVE.to_owned()),
        keyword => Type::from_keyword(keyword).map(|ty| format!("`{ty:?}`\n\n{}\n", sentence(ty))),
    }
}

/// The page of types, with the size and the alignment of each in a buffer.
pub(super) fn table() -> String {
    let mut text = format!(
        "A built-in type is a keyword, such as `:vec3`. `define-struct`, `define-enum`, `define-flags` and \
         `define-type-alias` define more types by name. Four kinds of type are written as lists:\n\n\
         - {ARRAY}- {POINTER}- {SLICE}- {COOPERATIVE}"
    );
    text += "\n## Values\n\nThe last three columns give the size and the alignment, in bytes, in each buffer \
        layout.\n\n| Type | Description | std140 | std430 | scalar |\n|---|---|---|---|---|\n";
    let types = clsl_ir::types::Types::default();
    for ty in Type::all_numeric() {
        let [block, storage, scalar] =
            [Layout::Std140, Layout::Std430, Layout::Scalar].map(|rule| {
                match ty.has(Scalar::Bool) {
                    true => "none".to_owned(),
                    false => {
                        format!("{}, {}", types.size(ty.ir(), rule), types.alignment(ty.ir(), rule))
                    }
                }
            });
        _ = writeln!(text, "| `{ty:?}` | {} | {block} | {storage} | {scalar} |", sentence(ty));
    }
    text += "\n## Textures and storage images\n\nThese are opaque types, as in GLSL. They are not values, so \
        code can only pass them by name.\n\n| Type | Description |\n|---|---|\n";
    for ty in Type::all_named().into_iter().filter(|ty| ty.is_handle()) {
        _ = writeln!(text, "| `{ty:?}` | {} |", sentence(ty));
    }
    let formats: Vec<String> =
        ImageFormat::ALL.iter().map(|format| format!("`:{}`", format.name())).collect();
    format!("{text}\nA storage image's `:format` is `:any`, or one of {}.\n", formats.join(", "))
}

fn sentence(ty: Type) -> String {
    let (component, keyword) = (ty.component(), ty.keyword().unwrap_or_default());
    match ty.kind() {
        TypeKind::Scalar(scalar) => match scalar {
            Scalar::Bool => "A boolean: `t` is true, and `nil` is false. It has no size, so it cannot be stored in a buffer.",
            Scalar::Int => "A signed 32-bit integer, which wraps on overflow.",
            Scalar::Uint => "An unsigned 32-bit integer, which wraps on overflow.",
            Scalar::Int8 => "A signed 8-bit integer, which wraps on overflow. `int8` converts to it.",
            Scalar::Uint8 => "An unsigned 8-bit integer, which wraps on overflow. `uint8` converts to it.",
            Scalar::Int16 => "A signed 16-bit integer, which wraps on overflow. `int16` converts to it.",
            Scalar::Uint16 => "An unsigned 16-bit integer, which wraps on overflow. `uint16` converts to it.",
            Scalar::Int64 => "A signed 64-bit integer, which wraps on overflow. `int64` converts to it.",
            Scalar::Uint64 => "An unsigned 64-bit integer, which wraps on overflow. `uint64` converts to it.",
            Scalar::Half => "A 16-bit IEEE float, with about three digits and a maximum of 65504. `half` converts to it.",
            Scalar::Float => "A 32-bit IEEE float: Rust's `f32`, and Lisp's `single-float`.",
            Scalar::Double => "A 64-bit IEEE float: Rust's `f64`, and Lisp's `double-float`. It needs a device feature, and is slow on most GPUs.",
            Scalar::Pair => "A float pair: one `:float`, and a second that holds its rounding error. It has about 14 \
                digits, and needs no support for doubles. `dfloat` converts to it.",
            Scalar::Complex => "A complex number with two `:float` parts. `complex` constructs one.",
            Scalar::DoubleComplex => "A complex number with two `:double` parts.",
            Scalar::Enum => "A keyword, which is stored as a `:uint`.",
        }
        .to_owned(),
        TypeKind::Vector(_, size) => format!("A vector of {size} `{component:?}` values. `{keyword}` constructs one."),
        TypeKind::Matrix { columns, rows, .. } => format!("A matrix of {columns} columns of {rows} `{component:?}` values. `{keyword}` constructs one."),
        TypeKind::Scene => "A scene that [rays](../rays.md) are traced through: instances of triangles or of bounding boxes.".to_owned(),
        TypeKind::Sampler { compares: false } => "A separate sampler, which sets the filtering and wrapping of a texture that has no sampler of its own.".to_owned(),
        TypeKind::Sampler { compares: true } => "A separate sampler that compares a reference depth with the depths of a shadow texture.".to_owned(),
        TypeKind::Texture(texture) if texture.subpass => {
            format!("{} of {}, which `subpass-load` reads.", shape(texture.shape, "input attachment"), numbers(texture.kind))
        }
        TypeKind::Texture(texture) if texture.apart => format!(
            "{} of {}, with no sampler of its own.",
            shape(texture.shape, "texture"),
            if texture.shadow { "depths" } else { numbers(texture.kind) }
        ),
        TypeKind::Texture(texture) if texture.shadow => format!("{} of depths, combined with a comparison sampler.", shape(texture.shape, "texture")),
        TypeKind::Texture(texture) => format!("{} of {}.", shape(texture.shape, "texture"), numbers(texture.kind)),
        TypeKind::Image(image) => format!("{} of {}.", shape(image.shape, "storage image"), numbers(image.kind)),
        TypeKind::Void | TypeKind::Cooperative(_) | TypeKind::Address | TypeKind::Array | TypeKind::Struct | TypeKind::Pointer => String::new(),
    }
}

fn shape(shape: Shape, noun: &str) -> String {
    let dimension = match shape.dimension() {
        Dimension::One => "1D",
        Dimension::Two => "2D",
        Dimension::Three => "3D",
        Dimension::Cube => "cube",
        Dimension::Buffer => "buffer",
    };
    let word = |holds, word| if holds { word } else { "" };
    format!(
        "A {}{}{dimension} {noun}",
        word(shape.is_array(), "layered "),
        word(shape.is_multisampled(), "multisampled ")
    )
}

fn numbers(kind: SampleKind) -> &'static str {
    match kind {
        SampleKind::Float => "floats",
        SampleKind::Int => "signed integers",
        SampleKind::Uint => "unsigned integers",
    }
}
