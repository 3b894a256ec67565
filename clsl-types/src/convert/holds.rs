//! The plain numbers that each type of field holds.

use crate::{FloatPair, Paddable, Padded, PaddedArray};

/// A type of field whose numbers are those of `Plain`: a number, an array of numbers, or an array of
/// a matrix's columns. [`Convert`](crate::Convert) shows how to use it.
#[diagnostic::on_unimplemented(
    message = "a field of the type `{Self}` does not hold a `{Plain}`",
    note = "the shape and the type of number must be those of the shader's type"
)]
pub trait Holds<Plain> {
    /// The field that holds these numbers, with zeros for its padding.
    fn from_plain(plain: Plain) -> Self;

    /// The numbers that this field holds.
    fn into_plain(self) -> Plain;
}

/// Implements [`Holds`] for fields that have `From` both ways.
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
