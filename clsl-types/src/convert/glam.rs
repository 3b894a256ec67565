//! Conversions between glam's types and the fields of generated structs. The parent module picks the version of `glam`.

use super::glam;
use crate::convert::convert;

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
    I8Vec2: [i8; 2], I8Vec3: [i8; 3], I8Vec4: [i8; 4],
    U8Vec2: [u8; 2], U8Vec3: [u8; 3], U8Vec4: [u8; 4],
    I16Vec2: [i16; 2], I16Vec3: [i16; 3], I16Vec4: [i16; 4],
    U16Vec2: [u16; 2], U16Vec3: [u16; 3], U16Vec4: [u16; 4],
    I64Vec2: [i64; 2], I64Vec3: [i64; 3], I64Vec4: [i64; 4],
    U64Vec2: [u64; 2], U64Vec3: [u64; 3], U64Vec4: [u64; 4],
}

matrices! {
    Mat2: [[f32; 2]; 2], Mat3: [[f32; 3]; 3], Mat3A: [[f32; 3]; 3], Mat4: [[f32; 4]; 4],
    DMat2: [[f64; 2]; 2], DMat3: [[f64; 3]; 3], DMat4: [[f64; 4]; 4],
    Affine2: [[f32; 2]; 3], Affine3: [[f32; 3]; 4], Affine3A: [[f32; 3]; 4],
    DAffine2: [[f64; 2]; 3], DAffine3: [[f64; 3]; 4],
}
