//! Values as lists of reals, and as the bytes and the source text that stand for them.

use clsl::F16;
use clsl_core::__private::listing::Shape;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// In a buffer it is a `:uint`.
    Bool,
    /// Whether it is signed, and its bytes.
    Integer(bool, usize),
    Half,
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
            "int8" => Self::Integer(true, 1),
            "uint8" => Self::Integer(false, 1),
            "int16" => Self::Integer(true, 2),
            "uint16" => Self::Integer(false, 2),
            "int" => Self::Integer(true, 4),
            "uint" => Self::Integer(false, 4),
            "int64" => Self::Integer(true, 8),
            "uint64" => Self::Integer(false, 8),
            "half" => Self::Half,
            "float" => Self::Float,
            "double" => Self::Double,
            "dfloat" => Self::Pair,
            "complex" => Self::Complex,
            "dcomplex" => Self::DoubleComplex,
            other => panic!("the tests know no `:{other}`"),
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer(..))
    }

    /// Whether it is a half, or an integer that has not 32 bits.
    pub fn is_sized(self) -> bool {
        matches!(self, Self::Half | Self::Integer(_, 1 | 2 | 8))
    }

    /// How many reals stand for one number. An integer of 64 bits is the nearest double, and what that misses.
    fn real_count(self) -> usize {
        if matches!(self, Self::Complex | Self::DoubleComplex | Self::Integer(_, 8)) {
            2
        } else {
            1
        }
    }

    /// The bytes of one real, or of half a pair.
    fn width(self) -> usize {
        match self {
            Self::Integer(_, bytes) => bytes,
            Self::Half => 2,
            Self::Bool | Self::Float | Self::Pair | Self::Complex => 4,
            Self::Double | Self::DoubleComplex => 8,
        }
    }

    /// For a number of 8 or 16 bits, the kind that has 32, with its keyword and the prefix of its vectors'.
    pub fn widened(self) -> Option<(Self, &'static str, &'static str)> {
        match self {
            Self::Half => Some((Self::Float, "float", "")),
            Self::Integer(true, 1 | 2) => Some((Self::Integer(true, 4), "int", "i")),
            Self::Integer(false, 1 | 2) => Some((Self::Integer(false, 4), "uint", "u")),
            _ => None,
        }
    }
}

fn integer(reals: &[f64]) -> i128 {
    reals.iter().map(|real| *real as i128).sum()
}

pub fn is_scalar(shape: Shape) -> bool {
    shape.rows() == 1
}

pub fn real_count(shape: Shape) -> usize {
    shape.rows() * shape.columns() * Kind::of(shape).real_count()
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
    /// The first place for a value from the byte `from` on, whose numbers are stored as `kind`.
    pub fn new(shape: Shape, kind: Kind, from: usize) -> Self {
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
        let low = |x: &f64| if x.is_finite() { x - f64::from(*x as f32) } else { 0.0 };
        let all: Vec<f64> = reals.iter().copied().chain(reals.iter().map(low)).collect();
        let count = if self.kind.is_integer() { self.kind.real_count() } else { 1 };
        for (offset, reals) in self.offsets().zip(all.chunks(count)) {
            let bits = match self.kind {
                Kind::Bool | Kind::Integer(..) => integer(reals) as u64,
                Kind::Half => F16::from_f64(reals[0]).to_bits().into(),
                Kind::Float | Kind::Pair | Kind::Complex => (reals[0] as f32).to_bits().into(),
                Kind::Double | Kind::DoubleComplex => reals[0].to_bits(),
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
            let unused = 64 - 8 * width;
            let whole = match self.kind {
                Kind::Integer(true, _) => i128::from((bits << unused) as i64 >> unused),
                Kind::Bool | Kind::Integer(false, _) => bits.into(),
                Kind::Half => return vec![F16::from_bits(bits as u16).into()],
                Kind::Float | Kind::Pair | Kind::Complex => {
                    return vec![f32::from_bits(bits as u32).into()];
                }
                Kind::Double | Kind::DoubleComplex => return vec![f64::from_bits(bits)],
            };
            let nearest = whole as f64;
            [nearest, (whole - nearest as i128) as f64][..self.kind.real_count()].to_vec()
        };
        let reals: Vec<f64> = self.offsets().flat_map(real).collect();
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
        Kind::Integer(..) => integer(reals).to_string(),
        Kind::Half if !real.is_finite() => format!("(half {})", literal(Kind::Float, reals)),
        Kind::Half => literal(Kind::Float, reals),
        Kind::Float if real.is_finite() => format!("{:e}", real as f32),
        Kind::Float => format!("(float-from-bits {})", (real as f32).to_bits()),
        Kind::Double | Kind::Pair if real.is_finite() => format!("{real:e}").replace('e', "d"),
        Kind::Double => {
            format!("(pack-double-2x32 (uvec2 {} {}))", real.to_bits() as u32, real.to_bits() >> 32)
        }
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
    let parts: Vec<String> =
        reals.chunks(kind.real_count()).map(|reals| literal(kind, reals)).collect();
    format!("({keyword} {})", parts.join(" "))
}
