//! The types of the IR.
//!
//! A [`Type`] is 32 bits that describe a number, a vector, a matrix, a texture or a pointer by
//! themselves. Only arrays and structs need a table, [`Types`].

mod cooperative;
mod formula;
mod handle;
mod keywords;
mod layout;
mod number;
mod table;

use std::fmt;

pub use clsl_types::{Dimension, ImageFormat, Layout, SampleKind};
pub use cooperative::{Cooperative, CooperativeUse, Order};
pub use formula::{FORMULA_DEPTH, FORMULA_TERMS, SPECIALIZED_BYTES};
pub use formula::{Formula, Formulas, Length, Operator, Step, Term};
pub use handle::{Image, Shape, Texture};
pub use keywords::{Keywords, keywords};
pub use number::{ScalarKind, ScalarSet};
pub use table::{Array, Member, Struct, Types, spell_specialization};

use clsl_base::Id;

/// The component type of a scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Half,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int64,
    Uint64,
}

impl Scalar {
    pub const ALL: [Self; 12] = [
        Self::Bool,
        Self::Int,
        Self::Uint,
        Self::Float,
        Self::Double,
        Self::Half,
        Self::Int8,
        Self::Uint8,
        Self::Int16,
        Self::Uint16,
        Self::Int64,
        Self::Uint64,
    ];
}

keywords! {
    /// The address space that a pointer points into.
    enum Space {
        Function "function", Private "private", Workgroup "workgroup", Input "input",
        Output "output", Uniform "uniform", Storage "storage", Handle "handle", Push "push",
        /// Memory that is reached by its device address.
        Device "device",
    }
}

keywords! {
    /// How a value is interpolated across a primitive.
    enum Interpolation { Smooth "smooth", Linear "linear", Flat "flat" }
}

keywords! {
    /// Where in a pixel a value is interpolated.
    enum Sampling { Center "center", Centroid "centroid", Sample "sample" }
}

/// A type. Two types of one [`Types`] are the same exactly when they are equal.
///
/// Bits 0 to 23 are the details, 24 to 27 the class, and 28 to 31 a pointer's space, plus one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// A [`Type`] taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    /// A device address. In a library, address types are distinguished by numbers, and linking merges
    /// them into one type.
    Address,
    Scalar(Scalar),
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    Cooperative(Cooperative),
    Texture(Texture),
    Image(Image),
    Sampler {
        compares: bool,
    },
    /// An acceleration structure, which rays are traced through.
    Scene,
    Array(Id<Array>),
    Struct(Id<Struct>),
    Pointer(Space, Type),
}

const NUMERIC: u32 = 1;
const TEXTURE: u32 = 2;
const IMAGE: u32 = 3;
const ARRAY: u32 = 4;
const STRUCT: u32 = 5;
const SAMPLER: u32 = 6;
const ADDRESS: u32 = 7;
const SCENE: u32 = 8;
const COOPERATIVE: u32 = 15;

impl Type {
    pub const VOID: Self = Self(0);
    pub const ADDRESS: Self = Self::address(0);
    pub const SCENE: Self = Self::new(SCENE, 0);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const INT: Self = Self::of(Scalar::Int);
    pub const UINT: Self = Self::of(Scalar::Uint);
    pub const FLOAT: Self = Self::of(Scalar::Float);
    pub const DOUBLE: Self = Self::of(Scalar::Double);
    pub const HALF: Self = Self::of(Scalar::Half);
    pub const UINT64: Self = Self::of(Scalar::Uint64);
    pub const VEC2: Self = Self::vector(Scalar::Float, 2);
    pub const VEC3: Self = Self::vector(Scalar::Float, 3);
    pub const VEC4: Self = Self::vector(Scalar::Float, 4);
    pub const UVEC2: Self = Self::vector(Scalar::Uint, 2);
    pub const UVEC3: Self = Self::vector(Scalar::Uint, 3);

    const fn new(class: u32, details: u32) -> Self {
        Self(class << 24 | details)
    }

    pub const fn of(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// A vector, or with a size of 1 a scalar.
    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// A matrix, or with one column a vector.
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        Self::new(NUMERIC, scalar as u32 | rows << 4 | columns << 7)
    }

    pub const fn sampler(compares: bool) -> Self {
        Self::new(SAMPLER, compares as u32)
    }

    /// The address type that has this number in a library.
    pub const fn address(number: u32) -> Self {
        Self::new(ADDRESS, number)
    }

    /// The number of an address type.
    pub const fn address_number(self) -> Option<u32> {
        if self.is_address() { Some(self.0 & 0xFF_FFFF) } else { None }
    }

    pub const fn is_address(self) -> bool {
        self.class() == ADDRESS
    }

    pub const fn pointer(self, space: Space) -> Self {
        Self(self.pointee().0 | (space as u32 + 1) << 28)
    }

    /// A number that no other type of the same table has.
    pub const fn bits(self) -> u32 {
        self.0
    }

    const fn class(self) -> u32 {
        self.0 >> 24
    }

    #[inline(always)]
    pub fn kind(self) -> TypeKind {
        let details = self.0 & 0xFF_FFFF;
        match self.class() {
            NUMERIC => match (Scalar::ALL[details as usize & 15], self.columns(), self.rows()) {
                (scalar, 1, 1) => TypeKind::Scalar(scalar),
                (scalar, 1, size) => TypeKind::Vector(scalar, size),
                (scalar, columns, rows) => TypeKind::Matrix { scalar, columns, rows },
            },
            ADDRESS => TypeKind::Address,
            COOPERATIVE => TypeKind::Cooperative(Cooperative::from_bits(details)),
            TEXTURE => TypeKind::Texture(Texture::from_bits(details)),
            IMAGE => TypeKind::Image(Image::from_bits(details)),
            SAMPLER => TypeKind::Sampler { compares: details != 0 },
            SCENE => TypeKind::Scene,
            ARRAY => TypeKind::Array(Id::new(details as usize)),
            STRUCT => TypeKind::Struct(Id::new(details as usize)),
            _ => self.space().map_or(TypeKind::Void, |at| TypeKind::Pointer(at, self.pointee())),
        }
    }

    /// The space of a pointer.
    #[inline]
    pub fn space(self) -> Option<Space> {
        Space::ALL.get((self.0 >> 28).checked_sub(1)? as usize).copied()
    }

    /// What a pointer points to; any other type itself.
    pub const fn pointee(self) -> Self {
        Self(self.0 & 0x0FFF_FFFF)
    }

    /// The component type of a scalar, a vector or a matrix.
    pub const fn scalar(self) -> Option<Scalar> {
        if self.class() == NUMERIC { Some(Scalar::ALL[self.0 as usize & 15]) } else { None }
    }

    /// The scalar of a number, a vector, a matrix or a pointer to one of those, as a set.
    #[inline(always)]
    pub const fn own_scalars(self) -> ScalarSet {
        ScalarSet(((self.0 >> 24 & 15 == NUMERIC) as u16) << (self.0 & 15))
    }

    /// 1 for a scalar, a vector's size, a matrix's rows; 0 for any other type.
    pub const fn rows(self) -> u32 {
        if self.class() == NUMERIC { self.0 >> 4 & 7 } else { 0 }
    }

    /// 1 for a scalar or a vector, a matrix's columns; 0 for any other type.
    pub const fn columns(self) -> u32 {
        if self.class() == NUMERIC { self.0 >> 7 & 7 } else { 0 }
    }

    pub const fn is_scalar(self) -> bool {
        self.rows() == 1
    }

    pub const fn is_vector(self) -> bool {
        self.columns() == 1 && self.rows() > 1
    }

    pub const fn is_matrix(self) -> bool {
        self.columns() > 1
    }

    pub const fn is_array(self) -> bool {
        self.class() == ARRAY
    }

    pub const fn is_struct(self) -> bool {
        self.class() == STRUCT
    }

    /// Whether it is a texture, a sampler, a storage image or an acceleration structure.
    pub const fn is_handle(self) -> bool {
        matches!(self.class(), TEXTURE | IMAGE | SAMPLER | SCENE)
    }

    pub fn is_subpass_input(self) -> bool {
        matches!(self.kind(), TypeKind::Texture(Texture { subpass: true, .. }))
    }

    /// Whether this is a handle type that can be the element of an array.
    pub fn makes_arrays(self) -> bool {
        match self.kind() {
            TypeKind::Sampler { .. } => true,
            TypeKind::Texture(Texture { subpass: true, .. }) => false,
            TypeKind::Texture(Texture { shape, .. }) | TypeKind::Image(Image { shape, .. }) => {
                shape != Shape::Buffer
            }
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Scene
            | TypeKind::Array(_)
            | TypeKind::Struct(_)
            | TypeKind::Pointer(..) => false,
        }
    }

    /// Whether it is a scalar, a vector or a matrix of `scalar`.
    #[inline]
    pub fn has(self, scalar: Scalar) -> bool {
        self.scalar() == Some(scalar)
    }

    /// Whether it is a scalar, a vector or a matrix whose components are of this kind, at any width.
    #[inline]
    pub fn is_of(self, kind: ScalarKind) -> bool {
        self.scalar().is_some_and(|scalar| scalar.kind() == kind)
    }

    /// The same shape with other components.
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self::matrix(scalar, self.columns(), self.rows())
    }

    /// The type of one component of a scalar, a vector or a matrix; any other type itself.
    pub const fn component(self) -> Self {
        match self.scalar() {
            Some(scalar) => Self::of(scalar),
            None => self,
        }
    }

    /// The type of a matrix's column.
    pub const fn column(self) -> Self {
        match self.scalar() {
            Some(scalar) => Self::vector(scalar, self.rows()),
            None => self,
        }
    }

    /// The keyword, without its colon, of a type that is no array, struct or pointer.
    pub fn keyword(self) -> Option<String> {
        let (rows, columns) = (self.rows(), self.columns());
        Some(match self.kind() {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Address => "address".to_owned(),
            TypeKind::Scalar(scalar) => SCALAR_NAMES[scalar as usize].to_owned(),
            TypeKind::Vector(scalar, _) => format!("{}vec{rows}", PREFIXES.get(scalar as usize)?),
            TypeKind::Matrix { scalar, .. } => {
                let prefix = PREFIXES.get(scalar as usize)?;
                match rows == columns {
                    true => format!("{prefix}mat{rows}"),
                    false => format!("{prefix}mat{columns}x{rows}"),
                }
            }
            TypeKind::Texture(texture) => texture.keyword(),
            TypeKind::Image(image) => image.keyword(),
            TypeKind::Sampler { compares } => handle::SAMPLERS[usize::from(compares)].to_owned(),
            TypeKind::Scene => handle::SCENE.to_owned(),
            TypeKind::Cooperative(_) => return None,
            TypeKind::Array(_) | TypeKind::Struct(_) | TypeKind::Pointer(..) => return None,
        })
    }

    /// The type that a keyword, without its colon, names. An image comes with no format.
    pub fn from_keyword(name: &str) -> Option<Self> {
        let size = |digit: &u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
        let kind = |prefix: &[u8]| {
            PREFIXES.iter().position(|known| known.as_bytes() == prefix).map(|at| Scalar::ALL[at])
        };
        let matrix = |prefix, columns, rows| {
            Some(Self::matrix(kind(prefix).filter(|s| s.is_float())?, size(columns)?, size(rows)?))
        };
        match name.as_bytes() {
            [prefix @ .., b'v', b'e', b'c', rows] => Some(Self::vector(kind(prefix)?, size(rows)?)),
            [prefix @ .., b'm', b'a', b't', rows] => matrix(prefix, rows, rows),
            [prefix @ .., b'm', b'a', b't', columns, b'x', rows] => matrix(prefix, columns, rows),
            _ => match SCALAR_NAMES.iter().position(|known| *known == name) {
                Some(at) => Some(Self::of(Scalar::ALL[at])),
                None => handle::from_keyword(name),
            },
        }
    }

    /// Every scalar, vector and matrix type.
    pub fn all_numeric() -> impl Iterator<Item = Self> {
        Scalar::ALL.into_iter().flat_map(|scalar| {
            let most_columns = if scalar.is_float() { 4 } else { 1 };
            (1..=most_columns).flat_map(move |columns| {
                (columns.min(2)..=4).map(move |rows| Self::matrix(scalar, columns, rows))
            })
        })
    }

    /// Every type that has a keyword.
    pub fn all_named() -> impl Iterator<Item = Self> {
        Self::all_numeric().chain(handle::all())
    }
}

/// The name of each [`Scalar`], in order.
const SCALAR_NAMES: [&str; 12] = [
    "bool", "int", "uint", "float", "double", "half", "int8", "uint8", "int16", "uint16", "int64",
    "uint64",
];
/// The prefix of the vector and matrix names of each [`Scalar`], in order.
const PREFIXES: [&str; 12] = ["b", "i", "u", "", "d", "h", "i8", "u8", "i16", "u16", "i64", "u64"];

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.keyword(), self.as_cooperative()) {
            (Some(keyword), _) => write!(f, ":{keyword}"),
            (None, Some(matrix)) => matrix.fmt(f),
            (None, None) => self.kind().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_keyword_reads_back() {
        for ty in Type::all_named() {
            assert_eq!(ty.keyword().and_then(|name| Type::from_keyword(&name)), Some(ty));
        }
        for wrong in ["vec5", "imat2", "mat2x", "sampler3d-array", "isampler2d-shadow", "void"] {
            assert_eq!(Type::from_keyword(wrong), None, "{wrong}");
        }
    }
}
