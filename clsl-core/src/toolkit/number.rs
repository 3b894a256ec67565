//! The exact numbers that the IR's API takes and gives.

use std::fmt;

use clsl_ir::types::{Scalar, ScalarKind};

/// The value of one scalar. No integer or float of any width is rounded by being held here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A `:bool`.
    Bool(bool),
    /// A signed or an unsigned integer.
    Integer(i128),
    /// A float.
    Float(f64),
}

impl Number {
    /// The nearest `f64`. A boolean is 0 or 1.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(truth) => u8::from(truth).into(),
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    pub(super) fn of_bits(scalar: Scalar, bits: u64) -> Self {
        match scalar.kind() {
            ScalarKind::Bool => Self::Bool(bits != 0),
            ScalarKind::Signed | ScalarKind::Unsigned => Self::Integer(scalar.integer(bits)),
            ScalarKind::Float => Self::Float(scalar.float(bits)),
        }
    }

    /// A float type takes the nearest value that it has. Any other type must hold the number exactly.
    pub(super) fn to_bits(self, scalar: Scalar) -> Option<u64> {
        let Some((least, greatest)) = scalar.range() else {
            return Some(scalar.round(self.to_f64()));
        };
        let integer = match self {
            Self::Bool(truth) => truth.into(),
            Self::Integer(integer) => integer,
            Self::Float(float) => (float.fract() == 0.0).then_some(float as i128)?,
        };
        (least..=greatest).contains(&integer).then(|| scalar.wrap(integer))
    }
}

macro_rules! conversions {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl From<$ty> for Number {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Integer: i8, u8, i16, u16, i32, u32, i64, u64;
    Float: f32, f64;
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
