//! Conversions between mint's types and the fields of generated structs.

use super::convert;

macro_rules! vectors {
    ($($ty:ident: $count:literal,)*) => {$(
        convert!(<T> mint::$ty<T>, [T; $count], Into::into, From::from);
    )*};
}

/// mint names a matrix by its rows and then its columns. Shader code puts the columns first.
macro_rules! matrices {
    ($($by_column:ident, $by_row:ident: $rows:literal x $columns:literal,)*) => {$(
        convert!(<T> mint::$by_column<T>, [[T; $rows]; $columns], Into::into, From::from);
        convert!(
            <T> mint::$by_row<T>,
            [[T; $rows]; $columns],
            |matrix| mint::$by_column::from(matrix).into(),
            |columns| mint::$by_column::from(columns).into()
        );
    )*};
}

vectors! {
    Vector2: 2, Vector3: 3, Vector4: 4, Point2: 2, Point3: 3, Quaternion: 4,
}

matrices! {
    ColumnMatrix2, RowMatrix2: 2 x 2,
    ColumnMatrix2x3, RowMatrix2x3: 2 x 3,
    ColumnMatrix2x4, RowMatrix2x4: 2 x 4,
    ColumnMatrix3x2, RowMatrix3x2: 3 x 2,
    ColumnMatrix3, RowMatrix3: 3 x 3,
    ColumnMatrix3x4, RowMatrix3x4: 3 x 4,
    ColumnMatrix4x2, RowMatrix4x2: 4 x 2,
    ColumnMatrix4x3, RowMatrix4x3: 4 x 3,
    ColumnMatrix4, RowMatrix4: 4 x 4,
}
