//! Serializes the padded types as the plain types that they convert to, for `#![derive(..)]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{FloatPair, Paddable, Padded, PaddedArray, Trimmed};

macro_rules! as_plain {
    ($([$($parameters:tt)*] $padded:ty => $plain:ty, $unpad:expr;)*) => {$(
        impl<$($parameters)*> Serialize for $padded
        where
            $plain: Serialize,
        {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $unpad(*self).serialize(serializer)
            }
        }

        impl<'de, $($parameters)*> Deserialize<'de> for $padded
        where
            $plain: Deserialize<'de>,
        {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$plain>::deserialize(deserializer).map(Self::from)
            }
        }
    )*};
}

as_plain! {
    [T: Paddable, const PAD: usize] Padded<T, PAD> => T, Padded::get;
    [T: Paddable, const N: usize, const PAD: usize] PaddedArray<T, N, PAD> => [T; N], <[T; N]>::from;
    [T: bytemuck::Pod, const SIZE: usize] Trimmed<T, SIZE> => T, Trimmed::get;
    [] FloatPair => f64, f64::from;
    [const N: usize, const PAD: usize] FloatPair<[f32; N], PAD> => [f64; N], <[f64; N]>::from;
}
