//! nalgebra's values fit the generated fields, column by column.

use clsl::Convert;
use clsl::bytemuck::cast_slice;
use nalgebra::{Matrix2x3, Matrix3, Point2, Quaternion, UnitQuaternion, Vector3};

use crate::block::{self, POSED};

#[test]
fn a_block_has_the_bytes_of_std140() {
    // nalgebra's constructors take a matrix row by row, and a quaternion's scalar part first.
    let turn = Matrix3::new(1.0, 4.0, 7.0, 2.0, 5.0, 8.0, 3.0, 6.0, 9.0);
    let pose = Matrix2x3::new(10.0, 12.0, 14.0, 11.0, 13.0, 15.0);
    let spin = Quaternion::new(19.0, 16.0, 17.0, 18.0);
    let steps = [Point2::new(20.0, 21.0), Point2::new(22.0, 23.0)];
    let block = block::posed::Material {
        turn: turn.to_field(),
        pose: pose.to_field(),
        spin: spin.to_field(),
        steps: steps.to_field(),
    };
    assert_eq!(cast_slice::<_, f32>(&[block]), POSED.as_flattened());
    assert_eq!((Matrix3::from_field(block.turn), Matrix2x3::from_field(block.pose)), (turn, pose));
    assert_eq!(Quaternion::from_field(block.spin), spin);
    assert_eq!(<[Point2<f32>; 2]>::from_field(block.steps), steps);
}

#[test]
fn a_vector_and_a_rotation_fit() {
    let identity = UnitQuaternion::<f64>::identity();
    let fields: ([i32; 3], [f64; 4]) = (Vector3::new(1, 2, 3).to_field(), identity.to_field());
    assert_eq!(fields, ([1, 2, 3], [0.0, 0.0, 0.0, 1.0]));
    assert_eq!(UnitQuaternion::from_field(fields.1), identity);
}
