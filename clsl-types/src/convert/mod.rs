//! Converts the types of mathematics crates to and from the fields of generated structs.

#[cfg(feature = "glam-0_34")]
mod glam_0_34;
#[cfg(feature = "mint")]
mod mint;

use crate::{FloatPair, Paddable, Padded, PaddedArray};

mod sealed {
    // rustc blames this trait in a method call, and `Convert` in a bound.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` does not fit a field of the type `{Field}`",
        note = "the shape and the type of number must be those of the shader's type"
    )]
    pub trait Sealed<Field> {}

    /// A type of field whose numbers are those of the array `Plain`.
    pub trait Holds<Plain>: From<Plain> + Into<Plain> {}
}

use sealed::{Holds, Sealed};

/// A vector, a matrix or a quaternion of glam or mint, or an array of them, that fits a field of
/// the type `Field`. This trait is sealed.
///
/// A value fits a field of its own shape and type of number, padded or not. A quaternion is a
/// vector of four with its scalar part last, and a vector of doubles fits one of float pairs too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit a field of the type `{Field}`",
    note = "the shape and the type of number must be those of the shader's type"
)]
pub trait Convert<Field>: Sealed<Field> {
    /// The field that holds this value.
    fn to_field(self) -> Field;

    /// The value that `field` holds.
    fn from_field(field: Field) -> Self;
}

impl<T, const N: usize> Holds<[T; N]> for [T; N] {}
impl<T, const N: usize, const PAD: usize> Holds<[T; N]> for Padded<[T; N], PAD> where
    [T; N]: Paddable
{
}
impl<T, const ROWS: usize, const N: usize, const PAD: usize> Holds<[[T; ROWS]; N]>
    for PaddedArray<[T; ROWS], N, PAD>
where
    [T; ROWS]: Paddable,
{
}
impl<const N: usize, const PAD: usize> Holds<[f64; N]> for FloatPair<[f32; N], PAD> {}

/// Implements [`Convert`] for a type, given its plain array and the functions to and from that.
macro_rules! convert {
    ($(<$number:ident>)? $ty:path, $plain:ty, $to:expr, $from:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($number,)? F: super::Holds<$plain>> super::Sealed<F> for $ty {}

        #[diagnostic::do_not_recommend]
        impl<$($number,)? F: super::Holds<$plain>> super::Convert<F> for $ty {
            fn to_field(self) -> F {
                let to: fn(Self) -> $plain = $to;
                to(self).into()
            }

            fn from_field(field: F) -> Self {
                let from: fn($plain) -> Self = $from;
                from(field.into())
            }
        }
    };
}

use convert;

#[diagnostic::do_not_recommend]
impl<T: Convert<F>, F, const N: usize> Sealed<[F; N]> for [T; N] {}

impl<T: Convert<F>, F, const N: usize> Convert<[F; N]> for [T; N] {
    fn to_field(self) -> [F; N] {
        self.map(T::to_field)
    }

    fn from_field(field: [F; N]) -> Self {
        field.map(T::from_field)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Convert<F>, F: Paddable, const N: usize, const PAD: usize> Sealed<PaddedArray<F, N, PAD>>
    for [T; N]
{
}

impl<T: Convert<F>, F: Paddable, const N: usize, const PAD: usize> Convert<PaddedArray<F, N, PAD>>
    for [T; N]
{
    fn to_field(self) -> PaddedArray<F, N, PAD> {
        self.map(T::to_field).into()
    }

    fn from_field(field: PaddedArray<F, N, PAD>) -> Self {
        <[F; N]>::from(field).map(T::from_field)
    }
}
