//! The Rust values that can be read back.

use std::any::type_name;
use std::ops::Range;

use bytemuck::Pod;
use clsl_types::{F16, Pointer, Scalar, Slice, TypeKind};

use super::part::Number;
use super::{Error, Part, Raw};

/// A Rust type that holds a value of shader code exactly. For a type of your own, implement `Convert`.
///
/// | Type | Is read as |
/// |---|---|
/// | `:bool`, `:int`, `:uint` | `bool`, `i32`, `u32` |
/// | `:int8`, `:uint8`, `:int16`, `:uint16`, `:int64`, `:uint64` | `i8`, `u8`, `i16`, `u16`, `i64`, `u64` |
/// | `:half` | [`F16`], `f32` or `f64` |
/// | `:float` | `f32` or `f64` |
/// | `:double`, `:dfloat` | `f64` |
/// | a vector, a complex number, an array | an array or a `Vec` of its parts |
/// | a matrix | the same, of its columns |
/// | an enum | a `String` of its member's name, or `u32` |
/// | flags | a `Vec` of those, for the flags that are set, or `u32` |
/// | a struct, or a function's several values | a tuple of them, in order |
/// | a pointer, a slice | [`Pointer`], [`Slice`] |
/// | a number, a vector, a matrix | a type that implements [`Convert`](clsl_types::Convert), such as glam's |
/// | any | [`Value`], [`Raw`] |
pub trait Unpack: Sized {
    /// Only this crate can implement this method, since no other crate can name a `Part`.
    #[doc(hidden)]
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error>;
}

/// A value of any type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `:bool`.
    Bool(bool),
    /// An `:int`.
    Int(i32),
    /// A `:uint`, or the number of an enum or of flags.
    Uint(u32),
    /// A `:float`.
    Float(f32),
    /// A `:double`, or the sum of a float pair.
    Double(f64),
    /// A `:half`.
    Half(F16),
    /// An `:int8`.
    Int8(i8),
    /// A `:uint8`.
    Uint8(u8),
    /// An `:int16`.
    Int16(i16),
    /// A `:uint16`.
    Uint16(u16),
    /// An `:int64`.
    Int64(i64),
    /// A `:uint64`.
    Uint64(u64),
    /// A pointer of any type.
    Pointer(Pointer<()>),
    /// A slice of any type.
    Slice(Slice<()>),
    /// The parts of a vector, a complex number or an array, or the columns of a matrix.
    Sequence(Vec<Value>),
    /// A struct's slots, by name.
    Struct(Vec<(String, Value)>),
}

fn cannot_be<T>(part: Part<'_>) -> Error {
    Error::mismatch(part, format_args!("read as `{}`", type_name::<T>()))
}

macro_rules! numbers {
    ($($type:ty: $scalars:pat => $convert:expr;)*) => {$(
        impl Unpack for $type {
            fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
                let found = part.load(bytes).filter(|(scalar, _)| matches!(scalar, $scalars));
                found.map(|(_, number)| number).map($convert).ok_or_else(|| cannot_be::<Self>(part))
            }
        }
    )*};
}

numbers! {
    bool: Scalar::Bool => |number| number.to_i128() != 0;
    i8: Scalar::Int8 => |number| number.to_i128() as i8;
    u8: Scalar::Uint8 => |number| number.to_i128() as u8;
    i16: Scalar::Int16 => |number| number.to_i128() as i16;
    u16: Scalar::Uint16 => |number| number.to_i128() as u16;
    i32: Scalar::Int => |number| number.to_i128() as i32;
    u32: Scalar::Uint => |number| number.to_i128() as u32;
    i64: Scalar::Int64 => |number| number.to_i128() as i64;
    u64: Scalar::Uint64 => |number| number.to_i128() as u64;
    F16: Scalar::Half => |number| F16::from_f64(number.to_f64());
    f32: Scalar::Half | Scalar::Float => Number::to_f32;
    f64: Scalar::Half | Scalar::Float | Scalar::Double | Scalar::FloatPair => Number::to_f64;
}

impl Unpack for String {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        let TypeKind::Enum(own) = part.kind() else { return Err(cannot_be::<Self>(part)) };
        let number = u32::read(part, bytes)?;
        let member = own.members().find(|(_, own)| *own == number).map(|(name, _)| name.to_owned());
        member.ok_or_else(|| {
            Error::mismatch(part, format_args!("read as one member, since it is {number}"))
        })
    }
}

impl<T: Unpack> Unpack for Vec<T> {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        if matches!(part.kind(), TypeKind::Enum(own) if own.is_flags()) {
            let bits = u32::read(part, bytes)?;
            let set = (0..u32::BITS).map(|position| bits & 1 << position).filter(|bit| *bit != 0);
            return set.map(|bit| T::read(part.alone(), &bit.to_le_bytes())).collect();
        }
        let length = part.length(bytes.len());
        let length = length.ok_or_else(|| Error::mismatch(part, "read as a sequence"))?;
        let element =
            |index| T::read(part.at(index), bytes).map_err(|error| error.in_element(index));
        (0..length).map(element).collect()
    }
}

impl<T: Unpack, const N: usize> Unpack for [T; N] {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        Vec::read(part, bytes)?.try_into().map_err(|all: Vec<T>| {
            Error::length(format!("a {part} has {} parts, and not {N}", all.len()))
        })
    }
}

macro_rules! tuples {
    ($(($($type:ident $slot:ident),*))*) => {$(
        impl<$($type: Unpack),*> Unpack for ($($type,)*) {
            fn read(part: Part<'_>, _bytes: &[u8]) -> Result<Self, Error> {
                let TypeKind::Struct(own) = part.kind() else { return Err(cannot_be::<Self>(part)) };
                let [$($slot),*] = part.slots(own).collect::<Vec<_>>()[..] else {
                    return Err(cannot_be::<Self>(part));
                };
                Ok(($($type::read($slot.1, _bytes).map_err(|error| error.in_slot($slot.0))?,)*))
            }
        }
    )*};
}

tuples! {
    () (A a) (A a, B b) (A a, B b, C c) (A a, B b, C c, D d) (A a, B b, C c, D d, E e)
    (A a, B b, C c, D d, E e, F f)
}

/// The byte range of `part`, or an error if its size is not that of a `T`.
pub(super) fn raw_range<T>(part: Part<'_>, room: usize) -> Result<Range<usize>, Error> {
    let (name, given) = (type_name::<T>(), size_of::<T>());
    match part.range(room) {
        Some(range) if range.len() == given => Ok(range),
        Some(range) => Err(Error::length(format!(
            "a {part} takes {} bytes, and `{name}` has {given}",
            range.len()
        ))),
        None => Err(Error::mismatch(part, "raw bytes apart from its vector")),
    }
}

impl<T: Pod> Unpack for Raw<T> {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self(bytemuck::pod_read_unaligned(&bytes[raw_range::<T>(part, bytes.len())?])))
    }
}

impl Unpack for Value {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        match part.kind() {
            TypeKind::Scalar(Scalar::Bool) => Unpack::read(part, bytes).map(Self::Bool),
            TypeKind::Scalar(Scalar::Int) => Unpack::read(part, bytes).map(Self::Int),
            TypeKind::Scalar(Scalar::Uint) | TypeKind::Enum(_) => {
                Unpack::read(part, bytes).map(Self::Uint)
            }
            TypeKind::Scalar(Scalar::Float) => Unpack::read(part, bytes).map(Self::Float),
            TypeKind::Scalar(Scalar::Half) => Unpack::read(part, bytes).map(Self::Half),
            TypeKind::Scalar(Scalar::Int8) => Unpack::read(part, bytes).map(Self::Int8),
            TypeKind::Scalar(Scalar::Uint8) => Unpack::read(part, bytes).map(Self::Uint8),
            TypeKind::Scalar(Scalar::Int16) => Unpack::read(part, bytes).map(Self::Int16),
            TypeKind::Scalar(Scalar::Uint16) => Unpack::read(part, bytes).map(Self::Uint16),
            TypeKind::Scalar(Scalar::Int64) => Unpack::read(part, bytes).map(Self::Int64),
            TypeKind::Scalar(Scalar::Uint64) => Unpack::read(part, bytes).map(Self::Uint64),
            TypeKind::Scalar(_) => Unpack::read(part, bytes).map(Self::Double),
            TypeKind::Pointer(..) => Unpack::read(part, bytes).map(Self::Pointer),
            TypeKind::Slice(..) => Unpack::read(part, bytes).map(Self::Slice),
            TypeKind::Struct(own) => {
                let slot = |(name, slot): (&str, _)| Ok((name.into(), Self::read(slot, bytes)?));
                part.slots(own).map(slot).collect::<Result<_, _>>().map(Self::Struct)
            }
            _ => Unpack::read(part, bytes).map(Self::Sequence),
        }
    }
}
