//! Converts the types of mathematics crates, and the user's own, to and from the fields of generated structs.
// The same file is compiled once for each version of glam.
#![allow(clippy::duplicate_mod)]

#[cfg(feature = "glam-0_32")]
#[path = "."]
mod glam_0_32 {
    use ::glam_0_32 as glam;
    #[path = "glam.rs"]
    mod types;
}
#[cfg(feature = "glam-0_33")]
#[path = "."]
mod glam_0_33 {
    use ::glam_0_33 as glam;
    #[path = "glam.rs"]
    mod types;
}
#[cfg(feature = "glam-0_34")]
#[path = "."]
mod glam_0_34 {
    use ::glam_0_34 as glam;
    #[path = "glam.rs"]
    mod types;
}
mod holds;
#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "nalgebra-0_35")]
mod nalgebra;

pub use holds::Holds;

use crate::{Paddable, PaddedArray};

/// A value that converts to and from a generated struct's field of the type `Field`. Cargo features implement this
/// trait for the vectors, matrices and quaternions of glam, nalgebra and mint. An array of convertible values converts
/// to an array field.
///
/// A value converts to a field that has the same shape and scalar type, padded or not. A quaternion counts as a
/// four-component vector with its scalar part last. A vector of doubles also converts to a vector of float pairs.
///
/// For a type of your own, implement this trait for every field that [`Holds`] the type's plain numbers. The type then
/// converts to padded fields as well. If it is `Clone`, `clsl-runtime` can also pack and unpack it.
///
/// ```
/// # use clsl_types as clsl;
/// use clsl::{Convert, Holds, Padded};
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Color { red: f32, green: f32, blue: f32 }
///
/// impl<F: Holds<[f32; 3]>> Convert<F> for Color {
///     fn to_field(self) -> F {
///         F::from_plain([self.red, self.green, self.blue])
///     }
///
///     fn from_field(field: F) -> Self {
///         let [red, green, blue] = field.into_plain();
///         Self { red, green, blue }
///     }
/// }
///
/// let orange = Color { red: 1.0, green: 0.5, blue: 0.0 };
/// let element: Padded<[f32; 3], 1> = orange.to_field();
/// assert_eq!(Color::from_field(element), orange);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit a field of the type `{Field}`",
    note = "the shape and the type of number must be those of the shader's type"
)]
pub trait Convert<Field> {
    /// Converts this value to a field.
    fn to_field(self) -> Field;

    /// Converts `field` back to a value.
    fn from_field(field: Field) -> Self;
}

/// Implements [`Convert`] for a type, given its plain array type and the functions that convert to and from that array.
#[allow(unused_macros, reason = "only features use it")]
macro_rules! convert {
    ($(<$number:ident $(: $bound:path)?>)? $ty:path, $plain:ty, $to:expr, $from:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($number $(: $bound)?,)? F: $crate::Holds<$plain>> $crate::Convert<F> for $ty {
            fn to_field(self) -> F {
                let to: fn(Self) -> $plain = $to;
                F::from_plain(to(self))
            }

            fn from_field(field: F) -> Self {
                let from: fn($plain) -> Self = $from;
                from(field.into_plain())
            }
        }
    };
}

#[allow(unused_imports, reason = "only features use it")]
use convert;

#[cfg(feature = "half")]
convert!(half::f16, crate::F16, Into::into, From::from);

#[diagnostic::do_not_recommend]
impl<T: Convert<F>, F, const N: usize> Convert<[F; N]> for [T; N] {
    fn to_field(self) -> [F; N] {
        self.map(T::to_field)
    }

    fn from_field(field: [F; N]) -> Self {
        field.map(T::from_field)
    }
}

#[diagnostic::do_not_recommend]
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
