//! Values as lists of reals, and as the bytes and the source text that stand for them.

use clsl_core::__private::listing::Shape;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// In a buffer it is a `:uint`.
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Pair,
    Complex,
    DoubleComplex,
}

impl Kind {
    pub fn of(shape: Shape) -> Self {
        match &*shape.component().keyword() {
            "bool" => Self::Bool,
            "int" => Self::Int,
            "uint" => Self::Uint,
            "float" => Self::Float,
            "double" => Self::Double,
            "dfloat" => Self::Pair,
            "complex" => Self::Complex,
            "dcomplex" => Self::DoubleComplex,
            other => panic!("the tests know no `:{other}`"),
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    fn is_complex(self) -> bool {
        matches!(self, Self::Complex | Self::DoubleComplex)
    }

    /// The bytes of one real, or of half a pair.
    fn width(self) -> usize {
        if matches!(self, Self::Double | Self::DoubleComplex) { 8 } else { 4 }
    }
}

pub fn is_scalar(shape: Shape) -> bool {
    shape.rows() == 1
}

pub fn real_count(shape: Shape) -> usize {
    shape.rows() * shape.columns() * if Kind::of(shape).is_complex() { 2 } else { 1 }
}

/// Where a value is in a struct, by std430.
#[derive(Clone, Copy)]
pub struct Slot {
    kind: Kind,
    offset: usize,
    rows: usize,
    columns: usize,
    pub alignment: usize,
}

impl Slot {
    /// The first place for a value from the byte `from` on.
    pub fn new(shape: Shape, from: usize) -> Self {
        let kind = Kind::of(shape);
        let (rows, columns) = match kind {
            Kind::Pair if !is_scalar(shape) => (shape.rows(), 2),
            Kind::Pair | Kind::Complex | Kind::DoubleComplex => (2, 1),
            _ => (shape.rows(), shape.columns()),
        };
        let alignment = kind.width() * rows.next_power_of_two();
        Self { kind, offset: from.next_multiple_of(alignment), rows, columns, alignment }
    }

    pub fn end(self) -> usize {
        let size = if self.columns == 1 {
            self.rows * self.kind.width()
        } else {
            self.columns * self.alignment
        };
        self.offset + size
    }

    /// Of pairs, those of the high parts come first.
    fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.columns * self.rows).map(move |at| {
            self.offset + at / self.rows * self.alignment + at % self.rows * self.kind.width()
        })
    }

    pub fn write(self, reals: &[f64], bytes: &mut [u8]) {
        // Only pairs have room for these.
        let lows = reals.iter().map(|&x| if x.is_finite() { x - f64::from(x as f32) } else { 0.0 });
        for (offset, real) in self.offsets().zip(reals.iter().copied().chain(lows)) {
            let bits = match self.kind {
                Kind::Bool | Kind::Int | Kind::Uint => real as i64 as u64,
                Kind::Float | Kind::Pair | Kind::Complex => (real as f32).to_bits().into(),
                Kind::Double | Kind::DoubleComplex => real.to_bits(),
            };
            let width = self.kind.width();
            bytes[offset..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
        }
    }

    /// A pair whose high part is not the float nearest it reads as a NaN.
    pub fn read(self, bytes: &[u8]) -> Vec<f64> {
        let real = |offset: usize| {
            let (mut word, width) = ([0; 8], self.kind.width());
            word[..width].copy_from_slice(&bytes[offset..][..width]);
            let bits = u64::from_le_bytes(word);
            match self.kind {
                Kind::Int => (bits as i32).into(),
                Kind::Bool | Kind::Uint => bits as f64,
                Kind::Float | Kind::Pair | Kind::Complex => f32::from_bits(bits as u32).into(),
                Kind::Double | Kind::DoubleComplex => f64::from_bits(bits),
            }
        };
        let reals: Vec<f64> = self.offsets().map(real).collect();
        if self.kind != Kind::Pair {
            return reals;
        }
        let (highs, lows) = reals.split_at(reals.len() / 2);
        let sum = |(&high, &low): (&f64, &f64)| match high as f32 + low as f32 == high as f32 {
            true => high + low,
            false => f64::NAN,
        };
        highs.iter().zip(lows).map(sum).collect()
    }
}

/// A scalar as a number written in the code, if it is finite.
pub fn literal(kind: Kind, reals: &[f64]) -> String {
    let real = reals[0];
    match kind {
        Kind::Bool => (if real == 0.0 { "nil" } else { "t" }).to_owned(),
        Kind::Int | Kind::Uint => real.to_string(),
        Kind::Float if real.is_finite() => format!("{:e}", real as f32),
        Kind::Float => format!("(float-from-bits {})", (real as f32).to_bits()),
        Kind::Double | Kind::Pair if real.is_finite() => format!("{real:e}").replace('e', "d"),
        Kind::Double => format!("(pack-double-2x32 (uvec2 0 {}))", real.to_bits() >> 32),
        Kind::Pair => format!("(dfloat {})", literal(Kind::Float, reals)),
        Kind::Complex | Kind::DoubleComplex => {
            let part = if kind == Kind::Complex { Kind::Float } else { Kind::Double };
            format!("#c({} {})", literal(part, reals), literal(part, &reals[1..]))
        }
    }
}

/// A form that has the value and its type.
pub fn constant(shape: Shape, reals: &[f64]) -> String {
    let (kind, keyword) = (Kind::of(shape), shape.keyword());
    if is_scalar(shape) {
        return format!("(the :{keyword} {})", literal(kind, reals));
    }
    let parts: Vec<String> = reals.iter().map(|real| literal(kind, &[*real])).collect();
    format!("({keyword} {})", parts.join(" "))
}
