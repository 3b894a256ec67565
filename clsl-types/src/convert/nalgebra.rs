//! Conversions between nalgebra's types and the fields of generated structs.

use nalgebra::{Point, Quaternion, SMatrix, SVector, Scalar, Unit, UnitQuaternion};

use super::convert;

/// Implements the conversions of a vector, a point and three matrices for each given number of rows.
macro_rules! shapes {
    ($($rows:literal)*) => {$(
        convert!(<T: Scalar> SVector<T, $rows>, [T; $rows], Into::into, From::from);
        convert!(<T: Scalar> Point<T, $rows>, [T; $rows], Into::into, From::from);
        convert!(<T: Scalar> SMatrix<T, $rows, 2>, [[T; $rows]; 2], Into::into, From::from);
        convert!(<T: Scalar> SMatrix<T, $rows, 3>, [[T; $rows]; 3], Into::into, From::from);
        convert!(<T: Scalar> SMatrix<T, $rows, 4>, [[T; $rows]; 4], Into::into, From::from);
    )*};
}

shapes!(2 3 4);

convert!(<T: Scalar> Quaternion<T>, [T; 4], |quaternion| quaternion.coords.into(), From::from);
convert!(
    <T: Scalar> UnitQuaternion<T>,
    [T; 4],
    |rotation| rotation.into_inner().coords.into(),
    |parts| Unit::new_unchecked(parts.into())
);
