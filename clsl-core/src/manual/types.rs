//! The documentation of types.

use std::fmt::Write;

use clsl_ir::types::{Dimension, ImageFormat, Layout, SampleKind, Shape};

use crate::types::{Scalar, Type, TypeKind};

const ARRAY: &str = "`(:array type length)` is that many values of one type. `(:array type)` has as many as its storage buffer has room for, and is read and written an element at a time.\n";
const POINTER: &str = "`(:pointer type [:layout :scalar])` is the device address of a value, in 8 bytes. `deref` reaches the value.\n";
const SLICE: &str = "`(:slice type [:layout :scalar])` is the device address of some values and their count, in 16 bytes. `aref` reaches each.\n";

const COOPERATIVE: &str = "`(:cooperative element rows columns use)` is a matrix that a subgroup holds together, for the use `:a`, `:b` or `:accumulator`. \
    Variables and their arrays hold it. `zero` and `cooperative-load` make one.\n";

pub(super) fn describe(name: &str) -> Option<String> {
    match name.strip_prefix(':')? {
        "array" => Some(ARRAY.to_owned()),
        "pointer" => Some(POINTER.to_owned()),
        "slice" => Some(SLICE.to_owned()),
        "cooperative" => Some(COOPERATIVE.to_owned()),
        keyword => Type::from_keyword(keyword).map(|ty| format!("`{ty:?}`\n\n{}\n", sentence(ty))),
    }
}

/// Every type, with the room that each value takes in a buffer.
pub(super) fn table() -> String {
    let mut text = format!(
        "The name of a `define-struct`, a `define-enum`, a `define-flags` or a `define-type-alias` is a type. {ARRAY}{POINTER}{SLICE}{COOPERATIVE}"
    );
    text += "\n## Values\n\nThe last three columns are the size and the alignment in bytes.\n\n| Type | What | std140 | std430 | scalar |\n|---|---|---|---|---|\n";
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
    text += "\n## Textures and storage images\n\nThese are no values: code passes them by name.\n\n| Type | What |\n|---|---|\n";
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
            Scalar::Bool => "`t` or `nil`. It has no bytes, so no buffer holds one.",
            Scalar::Int => "A signed integer of 32 bits, which wraps.",
            Scalar::Uint => "An unsigned integer of 32 bits, which wraps.",
            Scalar::Int8 => "A signed integer of 8 bits, which wraps. `int8` makes one.",
            Scalar::Uint8 => "An unsigned integer of 8 bits, which wraps. `uint8` makes one.",
            Scalar::Int16 => "A signed integer of 16 bits, which wraps. `int16` makes one.",
            Scalar::Uint16 => "An unsigned integer of 16 bits, which wraps. `uint16` makes one.",
            Scalar::Int64 => "A signed integer of 64 bits, which wraps. `int64` makes one.",
            Scalar::Uint64 => "An unsigned integer of 64 bits, which wraps. `uint64` makes one.",
            Scalar::Half => "An IEEE float of 16 bits: about three digits, up to 65504. `half` makes one.",
            Scalar::Float => "An IEEE float of 32 bits: Lisp's `single-float`.",
            Scalar::Double => "An IEEE float of 64 bits: Lisp's `double-float`. It needs a device feature, and is slow on most GPUs.",
            Scalar::Pair => "A float and the float nearest what it misses: about 14 digits, with no doubles. `dfloat` makes one.",
            Scalar::Complex => "A complex number of two `:float` parts. `complex` makes one.",
            Scalar::DoubleComplex => "A complex number of two `:double` parts.",
            Scalar::Enum => "A keyword, which a `:uint` stands for.",
        }
        .to_owned(),
        TypeKind::Vector(_, size) => format!("A vector of {size} `{component:?}` values. `{keyword}` makes one."),
        TypeKind::Matrix { columns, rows, .. } => format!("A matrix of {columns} columns of {rows} `{component:?}` values. `{keyword}` makes one."),
        TypeKind::Scene => "The instances of triangles and boxes that [rays](../rays.md) are traced through.".to_owned(),
        TypeKind::Sampler { compares: false } => "How a texture with no sampler of its own is filtered and wrapped.".to_owned(),
        TypeKind::Sampler { compares: true } => "A sampler that compares the depths of a shadow texture.".to_owned(),
        TypeKind::Texture(texture) if texture.subpass => {
            format!("{} of {}, which `subpass-load` reads.", shape(texture.shape, "input attachment"), numbers(texture.kind))
        }
        TypeKind::Texture(texture) if texture.apart => format!("{} of {}, with no sampler.", shape(texture.shape, "texture"), if texture.shadow { "depths" } else { numbers(texture.kind) }),
        TypeKind::Texture(texture) if texture.shadow => format!("{} of depths, with a sampler that compares them.", shape(texture.shape, "texture")),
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
