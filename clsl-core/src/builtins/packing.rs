//! Packing floats into the bits of a `:uint`, with the first component lowest, and unpacking them.

use clsl_ir::ir::Op;

use super::Lowering::Op as By;
use super::Row;
use super::signature::Pattern::*;
use super::signature::*;
use crate::types::Type;

macro_rules! packing {
    ($usage:literal, $documentation:literal, $from:ident, $to:ident, $op:ident) => {
        Row::function(
            $usage,
            $documentation,
            &[over(NO_T, &[Is(Type::$from)], &[Is(Type::$to)], By(Op::$op))],
        )
    };
}

pub(super) const ROWS: &[Row] = &[
    packing!(
        "(pack-unorm-4x8 vector)",
        "Clamps four floats to the range from 0 to 1, and packs each into 8 bits of a `:uint`. The first component \
         gets the lowest bits.",
        VEC4,
        UINT,
        PackUnorm4x8
    )
    .gives("(pack-unorm-4x8 (vec4 1 0 0 1))", "4278190335"),
    packing!(
        "(pack-snorm-4x8 vector)",
        "Clamps four floats to the range from -1 to 1, and packs each into 8 signed bits of a `:uint`. The first \
         component gets the lowest bits.",
        VEC4,
        UINT,
        PackSnorm4x8
    )
    .gives("(pack-snorm-4x8 (vec4 1 -1 0 0))", "33151"),
    packing!(
        "(pack-unorm-2x16 vector)",
        "Clamps two floats to the range from 0 to 1, and packs each into 16 bits of a `:uint`. The first component \
         gets the lowest bits.",
        VEC2,
        UINT,
        PackUnorm2x16
    )
    .gives("(pack-unorm-2x16 (vec2 1 0))", "65535"),
    packing!(
        "(pack-snorm-2x16 vector)",
        "Clamps two floats to the range from -1 to 1, and packs each into 16 signed bits of a `:uint`. The first \
         component gets the lowest bits.",
        VEC2,
        UINT,
        PackSnorm2x16
    )
    .gives("(pack-snorm-2x16 (vec2 1 0))", "32767"),
    packing!(
        "(pack-half-2x16 vector)",
        "Converts two floats to 16-bit floats, and packs them into a `:uint`. The first component gets the lowest \
         bits.",
        VEC2,
        UINT,
        PackHalf2x16
    )
    .gives("(pack-half-2x16 (vec2 1 0))", "15360"),
    packing!(
        "(pack-double-2x32 words)",
        "Returns the double whose bits are the two 32-bit words of a `:uvec2`. The first component is the low word.",
        UVEC2,
        DOUBLE,
        Bitcast
    )
    .gives("(pack-double-2x32 (uvec2 0 #x3ff00000))", "1.0d0"),
    packing!(
        "(unpack-unorm-4x8 integer)",
        "Unpacks a `:uint` into four floats from 0 to 1. It reverses `pack-unorm-4x8`.",
        UINT,
        VEC4,
        UnpackUnorm4x8
    )
    .gives("(unpack-unorm-4x8 255)", "#(1.0 0.0 0.0 0.0)"),
    packing!(
        "(unpack-snorm-4x8 integer)",
        "Unpacks a `:uint` into four floats from -1 to 1. It reverses `pack-snorm-4x8`.",
        UINT,
        VEC4,
        UnpackSnorm4x8
    )
    .gives("(unpack-snorm-4x8 #x817f)", "#(1.0 -1.0 0.0 0.0)"),
    packing!(
        "(unpack-unorm-2x16 integer)",
        "Unpacks a `:uint` into two floats from 0 to 1. It reverses `pack-unorm-2x16`.",
        UINT,
        VEC2,
        UnpackUnorm2x16
    )
    .gives("(unpack-unorm-2x16 65535)", "#(1.0 0.0)"),
    packing!(
        "(unpack-snorm-2x16 integer)",
        "Unpacks a `:uint` into two floats from -1 to 1. It reverses `pack-snorm-2x16`.",
        UINT,
        VEC2,
        UnpackSnorm2x16
    )
    .gives("(unpack-snorm-2x16 32767)", "#(1.0 0.0)"),
    packing!(
        "(unpack-half-2x16 integer)",
        "Unpacks two 16-bit floats from a `:uint`. It reverses `pack-half-2x16`.",
        UINT,
        VEC2,
        UnpackHalf2x16
    )
    .gives("(unpack-half-2x16 #xc0003c00)", "#(1.0 -2.0)"),
    packing!(
        "(unpack-double-2x32 double)",
        "Returns the bits of a double as the two 32-bit words of a `:uvec2`. The first component is the low word.",
        DOUBLE,
        UVEC2,
        Bitcast
    )
    .gives("(unpack-double-2x32 1d0)", "#(0 1072693248)"),
];
