//! Finds where each part of a value lies in its bytes.

use std::fmt;
use std::ops::Range;

use clsl_types::{F16, FloatPair, Layout, Scalar, Struct, Type, TypeKind};

use super::Error;

/// A value, or some part of one, at its offset.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    shape: Shape<'a>,
    layout: Layout,
    offset: usize,
}

/// The type of a part. The parts of a vector or a matrix have no [`Type`] of their own.
#[derive(Clone, Copy)]
enum Shape<'a> {
    Whole(Type<'a>),
    Column(Scalar, u32),
    /// One number. For a float pair, the low part is `gap` bytes after the high part.
    Number {
        scalar: Scalar,
        gap: usize,
    },
}

/// The value of one scalar, of any width. A `:bool` is the integer 0 or 1.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn to_i128(self) -> i128 {
        match self {
            Self::Integer(integer) => integer,
            Self::Float(float) => float as i128,
        }
    }

    pub fn to_f32(self) -> f32 {
        match self {
            Self::Integer(integer) => integer as f32,
            Self::Float(float) => float as f32,
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

fn width(scalar: Scalar) -> usize {
    scalar.component_size() as usize
}

impl<'a> Part<'a> {
    pub(crate) fn new(ty: Type<'a>, layout: Layout) -> Self {
        let shape = match ty.kind() {
            TypeKind::Scalar(scalar) => Shape::Number { scalar, gap: 4 },
            _ => Shape::Whole(ty),
        };
        Self { shape, layout, offset: 0 }
    }

    pub(crate) fn moved(self, by: usize) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    pub(super) fn kind(self) -> TypeKind<'a> {
        match self.shape {
            Shape::Whole(ty) => ty.kind(),
            Shape::Column(scalar, rows) => TypeKind::Vector(scalar, rows),
            Shape::Number { scalar, .. } => TypeKind::Scalar(scalar),
        }
    }

    fn stride(self) -> usize {
        let Shape::Whole(ty) = self.shape else { return 0 };
        ty.stride(self.layout).unwrap_or(0) as usize
    }

    /// The part's byte range in a buffer of `room` bytes. It is `None` for a float pair that is a
    /// component of a vector.
    pub(super) fn range(self, room: usize) -> Option<Range<usize>> {
        let size = match (self.shape, self.kind()) {
            (_, TypeKind::RuntimeArray(_)) => self.length(room)? * self.stride(),
            (Shape::Whole(ty), kind) => {
                let last =
                    if let TypeKind::Struct(own) = kind { self.slots(own).last() } else { None };
                let open =
                    last.filter(|(_, last)| matches!(last.kind(), TypeKind::RuntimeArray(_)));
                match open {
                    Some((_, last)) => last.range(room)?.end - self.offset,
                    None => ty.size(self.layout) as usize,
                }
            }
            (Shape::Column(scalar, rows), _) => width(scalar) * rows as usize,
            (Shape::Number { scalar: Scalar::FloatPair, gap }, _) => (gap == 4).then_some(8)?,
            (Shape::Number { scalar, .. }, _) => width(scalar),
        };
        Some(self.offset..self.offset + size)
    }

    /// The size of a whole value, or an error if it does not fit in `room` bytes.
    pub(super) fn checked_size(self, room: usize) -> Result<usize, Error> {
        if matches!(
            self.kind(),
            TypeKind::Texture(_)
                | TypeKind::SeparateTexture(_)
                | TypeKind::Sampler { .. }
                | TypeKind::UnformattedImage(_)
                | TypeKind::SubpassInput(_)
                | TypeKind::Image(..)
        ) {
            return Err(Error::mismatch(self, "in a buffer"));
        }
        match self.range(room).map_or(0, |range| range.end) {
            size if size <= room => Ok(size),
            size => Err(Error::length(format!("a {self} takes {size} bytes, and has {room}"))),
        }
    }

    /// How many elements, columns or components the part has, in a buffer of `room` bytes.
    pub(super) fn length(self, room: usize) -> Option<usize> {
        match self.kind() {
            TypeKind::Vector(_, count)
            | TypeKind::Matrix { columns: count, .. }
            | TypeKind::Array(_, count) => Some(count as usize),
            TypeKind::Complex(_) => Some(2),
            TypeKind::RuntimeArray(_) => {
                room.saturating_sub(self.offset).checked_div(self.stride())
            }
            _ => None,
        }
    }

    /// The element, column or component at `index`, which is less than [`Self::length`].
    pub(super) fn at(self, index: usize) -> Self {
        let (shape, stride) = match self.kind() {
            TypeKind::Vector(scalar, _) | TypeKind::Complex(scalar) => {
                (Shape::Number { scalar, gap: self.stride() }, width(scalar))
            }
            TypeKind::Matrix { scalar, rows, .. } => (Shape::Column(scalar, rows), self.stride()),
            TypeKind::Array(element, _) | TypeKind::RuntimeArray(element) => {
                (Self::new(element, self.layout).shape, self.stride())
            }
            _ => return self,
        };
        Self { shape, ..self }.moved(index * stride)
    }

    pub(super) fn slots(self, own: Struct<'a>) -> impl ExactSizeIterator<Item = (&'a str, Self)> {
        own.slots().map(move |slot| {
            let offset = self.offset + slot.offset(self.layout) as usize;
            (slot.name(), Self::new(slot.ty(), self.layout).moved(offset))
        })
    }

    /// If this part is a single number: the scalar type that stores it, and the gap to a float pair's low part.
    fn number(self) -> Option<(Scalar, usize)> {
        match (self.shape, self.kind()) {
            (Shape::Number { scalar, gap }, _) => Some((scalar, gap)),
            (_, TypeKind::Enum(_)) => Some((Scalar::Uint, 0)),
            _ => None,
        }
    }

    /// The same part at offset 0, for use with a separate buffer.
    pub(super) fn alone(self) -> Self {
        Self { offset: 0, ..self }
    }

    /// Stores `number` in this part. A float is rounded, and an integer must be in range.
    pub(super) fn store(self, number: Number, bytes: &mut [u8]) {
        let Some((scalar, gap)) = self.number() else { return };
        let mut put = |at: usize, word: &[u8]| {
            bytes[self.offset + at..][..word.len()].copy_from_slice(word);
        };
        match scalar {
            Scalar::Half => put(0, &F16::from_f64(number.to_f64()).to_bits().to_le_bytes()),
            Scalar::Float => put(0, &number.to_f32().to_le_bytes()),
            Scalar::Double => put(0, &number.to_f64().to_le_bytes()),
            Scalar::FloatPair => {
                let pair: FloatPair = number.to_f64().into();
                put(0, &pair.high().to_le_bytes());
                put(gap, &pair.low().to_le_bytes());
            }
            _ => put(0, &number.to_i128().to_le_bytes()[..width(scalar)]),
        }
    }

    /// Loads this part, if it is a single number.
    pub(super) fn load(self, bytes: &[u8]) -> Option<(Scalar, Number)> {
        let (scalar, gap) = self.number()?;
        let bits_at = |at: usize| {
            let mut word = [0; 8];
            word[..width(scalar)]
                .copy_from_slice(bytes.get(self.offset + at..)?.get(..width(scalar))?);
            Some(u64::from_le_bytes(word))
        };
        let (bits, float) = (bits_at(0)?, |bits: u64| f32::from_bits(bits as u32));
        let number = match scalar {
            Scalar::Half => Number::Float(F16::from_bits(bits as u16).into()),
            Scalar::Float => Number::Float(float(bits).into()),
            Scalar::Double => Number::Float(f64::from_bits(bits)),
            Scalar::FloatPair => Number::Float(
                FloatPair::<f32>::from_parts(float(bits), float(bits_at(gap)?)).into(),
            ),
            _ => Number::Integer(scalar.integer(bits).unwrap_or(bits.into())),
        };
        Some((scalar, number))
    }

    /// Visits each number in order. It recurses only as deep as the type.
    fn numbers(self, room: usize, visit: &mut impl FnMut(Self)) {
        match (self.kind(), self.length(room)) {
            (TypeKind::Struct(own), _) => {
                self.slots(own).for_each(|(_, slot)| slot.numbers(room, visit))
            }
            (_, Some(length)) => (0..length).for_each(|index| self.at(index).numbers(room, visit)),
            (_, None) => visit(self),
        }
    }

    /// Stores all its numbers, as [`clsl_types::Uniform::default_value`] lists them.
    pub(crate) fn fill(self, numbers: &mut impl Iterator<Item = f64>, bytes: &mut [u8]) {
        let mut next = || numbers.next().unwrap_or(0.0);
        self.numbers(bytes.len(), &mut |part| match part.number() {
            Some((Scalar::Int64 | Scalar::Uint64, _)) => {
                part.store(Number::Integer((next() as i128).wrapping_add(next() as i128)), bytes)
            }
            _ => part.store(Number::Float(next()), bytes),
        });
    }

    /// The byte range of each of the evaluator's cells, ordered by offset.
    #[cfg(feature = "eval")]
    pub(crate) fn cells(self, room: usize) -> Vec<Range<usize>> {
        let mut cells = Vec::new();
        self.numbers(room, &mut |part @ Self { offset, .. }| {
            cells.extend(super::addresses::cells(part.kind(), offset));
            if let Some((scalar, gap)) = part.number() {
                cells.push(offset..offset + width(scalar));
                cells.extend(
                    (scalar == Scalar::FloatPair).then_some(offset + gap..offset + gap + 4),
                );
            }
        });
        cells.sort_by_key(|cell| cell.start);
        cells
    }
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Whole(ty) => write!(formatter, "`{ty}`"),
            Shape::Column(_, rows) => write!(formatter, "column of {rows}"),
            Shape::Number { scalar, .. } => write!(formatter, "`:{scalar}`"),
        }
    }
}
