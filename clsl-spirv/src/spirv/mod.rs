//! The opcodes and enumerants as Rust types, generated from the grammar.
//!
//! Each has the grammar's name, with the aliases as constants. A set's bits are in upper case, and
//! a [`Dim`] starts with `Dim`. Each converts into an [`Operand`].
//!
//! ```
//! use clsl_spirv::spirv::{Capability, ImageOperands, Op};
//!
//! assert_eq!(Op::TypeInt as u32, 21);
//! assert_eq!(Capability::from_u32(10), Some(Capability::Float64));
//! assert_eq!("OpFAdd".parse(), Ok(Op::FAdd));
//! assert_eq!((ImageOperands::LOD | ImageOperands::CONST_OFFSET).bits(), 10);
//! ```

use std::ops::{BitOr, BitOrAssign};
#[cfg(feature = "names")]
use std::str::FromStr;

use crate::Operand;
use crate::grammar::OperandKind;
#[cfg(feature = "names")]
use crate::grammar::{ExtendedSet, Instruction, UnknownName};

/// The first word of a module.
pub const MAGIC_NUMBER: u32 = 0x0723_0203;

// Every function here is `#[inline]`, so that a build makes code only for those that it calls.

/// Declares an enum, given how to find a number from a name, and how to make an operand from a number.
macro_rules! numbered {
    ($type:ident, $doc:expr, $find:expr, $operand:expr;
     $($name:ident $(| $alias:ident)* = $number:literal,)*) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, non_camel_case_types, clippy::upper_case_acronyms)]
        #[non_exhaustive]
        #[repr(u32)]
        pub enum $type {
            $($name = $number,)*
        }

        #[allow(missing_docs, non_upper_case_globals)]
        impl $type {
            $($(pub const $alias: Self = Self::$name;)*)*

            /// The variant with this number.
            #[inline]
            pub fn from_u32(number: u32) -> Option<Self> {
                const ALL: &[$type] = &[$($type::$name),*];
                ALL.binary_search_by_key(&number, |&one| one as u32).ok().map(|index| ALL[index])
            }
        }

        #[cfg(feature = "names")]
impl FromStr for $type {
            type Err = UnknownName;

            #[inline]
            fn from_str(name: &str) -> Result<Self, UnknownName> {
                Ok(Self::from_u32($find(name)?).expect("the tables come from the same grammar"))
            }
        }

        impl From<$type> for Operand<'_> {
            #[inline]
            fn from(one: $type) -> Self {
                $operand(one as u32)
            }
        }
    };
}

macro_rules! opcodes {
    ($type:ident, $doc:literal, $named:path; $($rows:tt)*) => {
        numbered! {
            $type, $doc, |name| $named(name).map(Instruction::opcode), Operand::Literal; $($rows)*
        }
    };
}

macro_rules! enumerants {
    ($kind:ident; $($rows:tt)*) => {
        numbered! {
            $kind,
            concat!("An enumerant of [`OperandKind::", stringify!($kind), "`]."),
            |name| OperandKind::$kind.enumerant_named(name).map(crate::grammar::Enumerant::value),
            |value| Operand::Enumerant(OperandKind::$kind, value);
            $($rows)*
        }
    };
}

macro_rules! set {
    ($kind:ident; $($name:ident $(| $alias:ident)* = $bit:literal,)*) => {
        #[doc = concat!("A set of the bits of [`OperandKind::", stringify!($kind), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $kind(u32);

        #[allow(missing_docs)]
        impl $kind {
            $(pub const $name: Self = Self($bit); $(pub const $alias: Self = Self($bit);)*)*

            /// The set with no bits.
            #[inline]
            pub const fn empty() -> Self {
                Self(0)
            }

            /// The set that this word encodes, if the grammar has all its bits.
            #[inline]
            pub const fn from_bits(bits: u32) -> Option<Self> {
                const ALL: u32 = $($bit)|*;
                if bits & !ALL == 0 { Some(Self(bits)) } else { None }
            }

            /// The word that encodes it.
            #[inline]
            pub const fn bits(self) -> u32 {
                self.0
            }

            /// Whether it has no bits.
            #[inline]
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether it has every bit of `other`.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl BitOr for $kind {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl BitOrAssign for $kind {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        impl From<$kind> for Operand<'_> {
            #[inline]
            fn from(set: $kind) -> Self {
                Self::Enumerant(OperandKind::$kind, set.0)
            }
        }
    };
}

#[inline]
#[cfg(feature = "names")]
fn glsl_named(name: &str) -> Result<&'static Instruction, UnknownName> {
    ExtendedSet::Glsl.instruction_named(name)
}

#[rustfmt::skip]
mod generated;

pub use generated::*;
