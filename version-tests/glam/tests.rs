//! One version of glam's values fit the generated fields, column by column.

use clsl::bytemuck::cast_slice;
use clsl::{Convert, FloatPair};

use super::glam::*;
use crate::block::{self, POSED};

#[test]
fn a_block_has_the_bytes_of_std140() {
    let turn = Mat3::from_cols(vec3(1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0), vec3(7.0, 8.0, 9.0));
    let pose = Affine2::from_cols(vec2(10.0, 11.0), vec2(12.0, 13.0), vec2(14.0, 15.0));
    let (spin, steps) = (quat(16.0, 17.0, 18.0, 19.0), [vec2(20.0, 21.0), vec2(22.0, 23.0)]);
    let block = block::posed::Material {
        turn: turn.to_field(),
        pose: pose.to_field(),
        spin: spin.to_field(),
        steps: steps.to_field(),
    };
    assert_eq!(cast_slice::<_, f32>(&[block]), POSED.as_flattened());
    assert_eq!((Mat3::from_field(block.turn), Affine2::from_field(block.pose)), (turn, pose));
    assert_eq!((Quat::from_field(block.spin), <[Vec2; 2]>::from_field(block.steps)), (spin, steps));
}

#[test]
fn vectors_of_other_numbers_fit() {
    let fields: ([i8; 2], [u16; 3], [i64; 4]) =
        (i8vec2(-1, 2).to_field(), u16vec3(1, 2, 3).to_field(), i64vec4(1, 2, 3, -4).to_field());
    assert_eq!(fields, ([-1, 2], [1, 2, 3], [1, 2, 3, -4]));
    // 2^24 + 1 is the first integer that a float misses.
    let pair = FloatPair::<[f32; 2], 0>::from_parts([16_777_216.0, 0.5], [1.0, 0.0]);
    assert_eq!(DVec2::from_field(pair), dvec2(16_777_217.0, 0.5));
}
