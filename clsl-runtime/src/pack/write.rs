//! The Rust values that can be packed.

use bytemuck::Pod;
use clsl_types::{F16, Pointer, Scalar, Slice, TypeKind};

use super::part::Number;
use super::{Error, ErrorKind, Part, Raw, Value};

/// A Rust value that can be packed as a value of shader code. For a type of your own, implement `Convert`.
///
/// | Type | Takes |
/// |---|---|
/// | `:bool` | `bool` |
/// | an integer type | any integer of up to 64 bits in its range |
/// | `:half`, `:float`, `:double`, `:dfloat` | those, [`F16`], `f32` or `f64`, rounded to the nearest |
/// | a vector, a complex number, an array | an array, a slice or a `Vec` of its parts |
/// | a matrix | the same, of its columns or of all its numbers column by column |
/// | an enum | a member's name, such as `"aces"` or `":aces"`, or its number |
/// | flags | the same, or an array, a slice or a `Vec` of those, or all their bits |
/// | a struct | [`Slots`] |
/// | a pointer, a slice | [`Pointer`], [`Slice`] |
/// | a number, a vector, a matrix | a type that implements [`Convert`](clsl_types::Convert), such as glam's |
/// | any | [`Value`], [`Raw`] |
pub trait Pack {
    /// Only this crate can implement this method, since no other crate can name a `Part`.
    #[doc(hidden)]
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error>;
}

/// A struct's slots by name, in any order.
#[derive(Clone, Copy)]
pub struct Slots<'a>(pub &'a [(&'a str, &'a dyn Pack)]);

fn write_number(
    number: Number,
    fits: impl Fn(Scalar) -> bool,
    shown: impl std::fmt::Debug,
    part: Part<'_>,
    bytes: &mut [u8],
) -> Result<(), Error> {
    let is_fitting = match part.kind() {
        TypeKind::Scalar(scalar) => fits(scalar),
        TypeKind::Enum(own) if own.is_flags() => {
            fits(Scalar::Uint) && number.to_i128() >> own.members().count() == 0
        }
        TypeKind::Enum(own) => {
            fits(Scalar::Uint) && (number.to_i128() as usize) < own.members().count()
        }
        _ => false,
    };
    if !is_fitting {
        return Err(Error::mismatch(part, format_args!("{shown:?}")));
    }
    part.store(number, bytes);
    Ok(())
}

fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Half | Scalar::Float | Scalar::Double | Scalar::FloatPair)
}

fn holds(scalar: Scalar, integer: i128) -> bool {
    scalar.range().map_or(is_float(scalar), |(least, most)| (least..=most).contains(&integer))
}

macro_rules! numbers {
    ($($($type:ty),* => $kind:ident, $fits:expr;)*) => {$($(
        impl Pack for $type {
            fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
                let fits: fn(Scalar, Self) -> bool = $fits;
                write_number(Number::$kind((*self).into()), |scalar| fits(scalar, *self), self, part, bytes)
            }
        }
    )*)*};
}

numbers! {
    bool => Integer, |scalar, _| scalar == Scalar::Bool;
    i8, u8, i16, u16, i32, u32, i64, u64 => Integer, |scalar, own| holds(scalar, own.into());
    F16, f32, f64 => Float, |scalar, _| is_float(scalar);
}

impl Pack for str {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        let TypeKind::Enum(own) = part.kind() else {
            return Err(Error::mismatch(part, format_args!("{self:?}")));
        };
        let unknown = || {
            Error::unknown(
                &format!("{part} has no member"),
                self,
                own.members().map(|(name, _)| name),
            )
        };
        part.store(Number::Integer(own.value(self).ok_or_else(unknown)?.into()), bytes);
        Ok(())
    }
}

impl Pack for String {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        self.as_str().write(part, bytes)
    }
}

/// Writes the union of `flags`.
fn write_flags(flags: &[impl Pack], part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
    let (mut all, mut one) = (0, [0; 4]);
    for (index, flag) in flags.iter().enumerate() {
        flag.write(part.alone(), &mut one).map_err(|error| error.in_element(index))?;
        all |= u32::from_le_bytes(one);
    }
    part.store(Number::Integer(all.into()), bytes);
    Ok(())
}

impl<T: Pack> Pack for [T] {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        if matches!(part.kind(), TypeKind::Enum(own) if own.is_flags()) {
            return write_flags(self, part, bytes);
        }
        let given = self.len();
        let length = part.length(bytes.len()).ok_or_else(|| Error::mismatch(part, "a sequence"))?;
        let flat_rows = match part.kind() {
            TypeKind::Matrix { rows, .. } if given == length * rows as usize => Some(rows as usize),
            _ if given == length => None,
            _ => {
                return Err(Error::length(format!(
                    "a {part} takes {length} parts, and has {given}"
                )));
            }
        };
        self.iter().enumerate().try_for_each(|(index, element)| {
            let own = flat_rows
                .map_or_else(|| part.at(index), |rows| part.at(index / rows).at(index % rows));
            element.write(own, bytes).map_err(|error| error.in_element(index))
        })
    }
}

impl<T: Pack, const N: usize> Pack for [T; N] {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        self.as_slice().write(part, bytes)
    }
}

impl<T: Pack> Pack for Vec<T> {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        self.as_slice().write(part, bytes)
    }
}

/// Packs a reference as the value that it refers to. A blanket impl for all references would overlap the one for the
/// types that implement `Convert`.
macro_rules! references {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Pack for &$type {
            fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
                (**self).write(part, bytes)
            }
        }
    )*};
    ($($type:ty),*) => { references!($([] $type;)*); };
}

references!(bool, i8, u8, i16, u16, i32, u32, i64, u64, F16, f32, f64);
references!(str, &str, String, Value, Slots<'_>, dyn Pack + '_);
references! {
    [T: Pack] [T];
    [T: Pack] Vec<T>;
    [T: Pack, const N: usize] [T; N];
    [T: Pod] Raw<T>;
    [T: 'static] Pointer<T>;
    [T: 'static] Slice<T>;
}

impl<T: Pod> Pack for Raw<T> {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        let range = super::read::raw_range::<T>(part, bytes.len())?;
        bytes[range].copy_from_slice(bytemuck::bytes_of(&self.0));
        Ok(())
    }
}

impl Pack for Slots<'_> {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        write_slots(self.0, part, bytes)
    }
}

impl Pack for Value {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        match self {
            Self::Bool(own) => own.write(part, bytes),
            Self::Int(own) => own.write(part, bytes),
            Self::Uint(own) => own.write(part, bytes),
            Self::Float(own) => own.write(part, bytes),
            Self::Double(own) => own.write(part, bytes),
            Self::Half(own) => own.write(part, bytes),
            Self::Int8(own) => own.write(part, bytes),
            Self::Uint8(own) => own.write(part, bytes),
            Self::Int16(own) => own.write(part, bytes),
            Self::Uint16(own) => own.write(part, bytes),
            Self::Int64(own) => own.write(part, bytes),
            Self::Uint64(own) => own.write(part, bytes),
            Self::Pointer(own) => own.write(part, bytes),
            Self::Slice(own) => own.write(part, bytes),
            Self::Sequence(own) => own.write(part, bytes),
            Self::Struct(slots) => write_slots(slots, part, bytes),
        }
    }
}

fn write_slots(
    slots: &[(impl AsRef<str>, impl Pack)],
    part: Part<'_>,
    bytes: &mut [u8],
) -> Result<(), Error> {
    let TypeKind::Struct(own) = part.kind() else { return Err(Error::mismatch(part, "a struct")) };
    let known = || own.slots().map(|slot| slot.name());
    let given = slots.iter().map(|(name, _)| name.as_ref());
    check_names(given, known, || format!("{part} has no slot"))?;
    part.slots(own).try_for_each(|(name, slot)| {
        let found = slots.iter().find(|(given, _)| given.as_ref() == name);
        let written = found.map(|(_, value)| value.write(slot, bytes));
        written.unwrap_or_else(|| Err(Error::missing(slot))).map_err(|error| error.in_slot(name))
    })
}

/// Checks that each name is known, and is given once.
pub(super) fn check_names<'a, 'b, Known: Iterator<Item = &'b str>>(
    mut given: impl Iterator<Item = &'a str> + Clone,
    known: impl Fn() -> Known,
    lack: impl Fn() -> String,
) -> Result<(), Error> {
    while let Some(name) = given.next() {
        if !known().any(|known| known == name) {
            return Err(Error::unknown(&lack(), name, known()));
        } else if given.clone().any(|later| later == name) {
            return Err(Error::new(ErrorKind::Name, format!("`{name}` is given twice")));
        }
    }
    Ok(())
}
