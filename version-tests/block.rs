//! A block that each mathematics crate fills with the same numbers.

clsl::clsl! {
    (define-shader posed :fragment (&uniform (turn :mat3) (pose :mat3x2) (spin :vec4) (steps (:array :vec2 2)))
      (+ spin (vec4 (* pose turn (vec3 1)) (aref steps 1))))
}

/// The numbers from 1 to 23, as std140 lays them out: each column and each element starts a row of four.
pub const POSED: [[f32; 4]; 9] = [
    [1.0, 2.0, 3.0, 0.0],
    [4.0, 5.0, 6.0, 0.0],
    [7.0, 8.0, 9.0, 0.0],
    [10.0, 11.0, 0.0, 0.0],
    [12.0, 13.0, 0.0, 0.0],
    [14.0, 15.0, 0.0, 0.0],
    [16.0, 17.0, 18.0, 19.0],
    [20.0, 21.0, 0.0, 0.0],
    [22.0, 23.0, 0.0, 0.0],
];
