//! The types of glam 0.34 that fit fields.

use super::convert;

macro_rules! vectors {
    ($($ty:ident: $plain:ty,)*) => {$(
        convert!(glam::$ty, $plain, |vector| vector.to_array(), Self::from_array);
    )*};
}

macro_rules! matrices {
    ($($ty:ident: $plain:ty,)*) => {$(
        convert!(glam::$ty, $plain, |matrix| matrix.to_cols_array_2d(), |columns| {
            Self::from_cols_array_2d(&columns)
        });
    )*};
}

vectors! {
    Vec2: [f32; 2], Vec3: [f32; 3], Vec3A: [f32; 3], Vec4: [f32; 4], Quat: [f32; 4],
    DVec2: [f64; 2], DVec3: [f64; 3], DVec4: [f64; 4], DQuat: [f64; 4],
    IVec2: [i32; 2], IVec3: [i32; 3], IVec4: [i32; 4],
    UVec2: [u32; 2], UVec3: [u32; 3], UVec4: [u32; 4],
}

matrices! {
    Mat2: [[f32; 2]; 2], Mat3: [[f32; 3]; 3], Mat3A: [[f32; 3]; 3], Mat4: [[f32; 4]; 4],
    DMat2: [[f64; 2]; 2], DMat3: [[f64; 3]; 3], DMat4: [[f64; 4]; 4],
    Affine2: [[f32; 2]; 3], Affine3: [[f32; 3]; 4], Affine3A: [[f32; 3]; 4],
    DAffine2: [[f64; 2]; 3], DAffine3: [[f64; 3]; 4],
}
