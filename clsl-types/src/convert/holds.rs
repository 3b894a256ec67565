//! Conversions between each field type and its plain, unpadded numbers.

use crate::{FloatPair, Paddable, Padded, PaddedArray};

/// A field type that stores the same numbers as `Plain`, which is a number, an array of numbers, or an array of a
/// matrix's columns. [`Convert`](crate::Convert) shows how to use this trait.
#[diagnostic::on_unimplemented(
    message = "a field of the type `{Self}` does not hold a `{Plain}`",
    note = "the shape and the type of number must be those of the shader's type"
)]
pub trait Holds<Plain> {
    /// Makes a field from plain numbers, with zeros for its padding.
    fn from_plain(plain: Plain) -> Self;

    /// The numbers that this field holds.
    fn into_plain(self) -> Plain;
}

/// Implements [`Holds`] for field types that convert to and from their plain type with `From`.
macro_rules! holds {
    ($([$($generics:tt)*] $field:ty: $plain:ty $(where $padded:ty)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Holds<$plain> for $field $(where $padded: Paddable)? {
            fn from_plain(plain: $plain) -> Self {
                plain.into()
            }

            fn into_plain(self) -> $plain {
                self.into()
            }
        }
    )*};
}

holds! {
    [T] T: T;
    [T, const N: usize, const PAD: usize] Padded<[T; N], PAD>: [T; N] where [T; N];
    [T, const N: usize, const PAD: usize] PaddedArray<T, N, PAD>: [T; N] where T;
    [] FloatPair: f64;
    [const N: usize, const PAD: usize] FloatPair<[f32; N], PAD>: [f64; N];
}
