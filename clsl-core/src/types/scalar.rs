//! The table of the language's scalars, and sets of them.

use clsl_ir::types as ir;

/// How the language reads the numbers that the IR holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct View(u32);

impl View {
    /// Each number of the IR is one number of the language.
    pub const PLAIN: Self = Self(0);
    /// Two floats are one number: the nearest float, and its rounding error.
    pub const PAIR: Self = Self(1);
    /// Two floats are the real and the imaginary part of one number.
    pub const COMPLEX: Self = Self(2);
    /// A `:uint` stands for a keyword of the library's first enumeration. Later enumerations have
    /// the views after this.
    const ENUM: Self = Self(3);

    pub const fn enumeration(index: usize) -> Self {
        Self(Self::ENUM.0 + index as u32)
    }

    #[inline]
    pub fn enumeration_index(self) -> Option<usize> {
        Some(self.0.checked_sub(Self::ENUM.0)? as usize)
    }
}

/// A family of scalars that the built-ins treat alike, whatever their widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Boolean,
    Integer,
    Float,
    Pair,
    Complex,
    Enum,
}

/// What the table says of one scalar.
struct Facts {
    class: Class,
    /// The IR's scalar that holds it, or each of its two parts.
    part: ir::Scalar,
    /// Its keyword, without the colon.
    name: &'static str,
    /// The prefix before `vec` and `mat` in the keywords of this scalar's types. It is `None` if
    /// there are no such vectors.
    prefix: Option<&'static str>,
}

macro_rules! scalars {
    ($($scalar:ident: $class:ident of $part:ident, $name:literal, $prefix:expr;)*) => {
        /// What the components of a scalar, a vector or a matrix are.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Scalar {
            $($scalar),*
        }

        impl Scalar {
            /// Every scalar. Advice on a conversion prefers a later one to an earlier one.
            pub const ALL: &[Self] = &[$(Self::$scalar),*];
        }

        const FACTS: &[Facts] = &[
            $(Facts { class: Class::$class, part: ir::Scalar::$part, name: $name, prefix: $prefix }),*
        ];
    };
}

scalars! {
    Bool:          Boolean of Bool,   "bool",     Some("b");
    Int8:          Integer of Int8,   "int8",     Some("i8");
    Uint8:         Integer of Uint8,  "uint8",    Some("u8");
    Int16:         Integer of Int16,  "int16",    Some("i16");
    Uint16:        Integer of Uint16, "uint16",   Some("u16");
    Int:           Integer of Int,    "int",      Some("i");
    Uint:          Integer of Uint,   "uint",     Some("u");
    Int64:         Integer of Int64,  "int64",    Some("i64");
    Uint64:        Integer of Uint64, "uint64",   Some("u64");
    Half:          Float   of Half,   "half",     Some("h");
    Float:         Float   of Float,  "float",    Some("");
    Double:        Float   of Double, "double",   Some("d");
    Pair:          Pair    of Float,  "dfloat",   Some("df");
    Complex:       Complex of Float,  "complex",  None;
    DoubleComplex: Complex of Double, "dcomplex", None;
    Enum:          Enum    of Uint,   "enum",     None;
}

/// The language's scalar for each view of each of the IR's scalars, where there is one.
const BY_VIEW: [[Option<Scalar>; ir::Scalar::ALL.len()]; 4] = {
    let mut table = [[None; ir::Scalar::ALL.len()]; 4];
    let mut index = 0;
    while index < Scalar::ALL.len() {
        let scalar = Scalar::ALL[index];
        table[scalar.view().0 as usize][scalar.part() as usize] = Some(scalar);
        index += 1;
    }
    table
};

impl Scalar {
    #[inline(always)]
    pub(super) const fn viewing(part: ir::Scalar, view: View) -> Option<Self> {
        BY_VIEW[if view.0 < View::ENUM.0 { view.0 } else { View::ENUM.0 } as usize][part as usize]
    }

    #[inline(always)]
    pub(super) const fn view(self) -> View {
        match self.class() {
            Class::Boolean | Class::Integer | Class::Float => View::PLAIN,
            Class::Pair => View::PAIR,
            Class::Complex => View::COMPLEX,
            Class::Enum => View::ENUM,
        }
    }

    #[inline(always)]
    pub const fn class(self) -> Class {
        FACTS[self as usize].class
    }

    /// The IR's scalar that holds this one, or each of its two parts.
    #[inline(always)]
    pub const fn part(self) -> ir::Scalar {
        FACTS[self as usize].part
    }

    /// The language's name for one of the IR's scalars.
    #[inline]
    pub const fn plain(part: ir::Scalar) -> Self {
        match Self::viewing(part, View::PLAIN) {
            Some(scalar) => scalar,
            None => Self::Bool,
        }
    }

    /// The bits of this scalar, or of each of its two parts.
    #[inline]
    pub const fn width(self) -> u32 {
        self.part().width()
    }

    /// Whether it is an integer that has a sign.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self.part().is_signed()
    }

    /// The signed or the unsigned integer of 8, 16, 32 or 64 bits.
    pub const fn integer_of(is_signed: bool, width: u32) -> Self {
        Self::plain(ir::Scalar::integer_of(is_signed, width))
    }

    /// The 32-bit scalar of the same kind as an 8-bit or 16-bit one. Any other scalar is unchanged.
    #[inline]
    pub const fn widened(self) -> Self {
        if self.part().is_small() { Self::plain(self.part().in_32_bits()) } else { self }
    }

    pub const fn name(self) -> &'static str {
        FACTS[self as usize].name
    }

    pub(super) const fn prefix(self) -> Option<&'static str> {
        FACTS[self as usize].prefix
    }

    pub const fn is_integer(self) -> bool {
        matches!(self.class(), Class::Integer)
    }

    pub const fn is_float(self) -> bool {
        matches!(self.class(), Class::Float)
    }

    pub const fn is_complex(self) -> bool {
        matches!(self.class(), Class::Complex)
    }
}

/// A set of scalars, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalars(u32);

const _: () = assert!(Scalar::ALL.len() <= u32::BITS as usize);

impl Scalars {
    pub const NONE: Self = Self(0);
    pub const EVERY: Self = Self(u32::MAX);

    pub const fn of(scalar: Scalar) -> Self {
        Self(1 << scalar as u32)
    }

    /// Every scalar of a class.
    pub const fn of_class(class: Class) -> Self {
        let mut set = Self::NONE;
        let mut index = 0;
        while index < FACTS.len() {
            if FACTS[index].class as u8 == class as u8 {
                set = set.or(Self::of(Scalar::ALL[index]));
            }
            index += 1;
        }
        set
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub const fn contains(self, scalar: Scalar) -> bool {
        self.0 & 1 << scalar as u32 != 0
    }

    /// Whether each of its scalars is also in `other`.
    pub const fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}
