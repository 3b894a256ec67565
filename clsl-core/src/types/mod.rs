//! The types of shader code.
//!
//! The language has the IR's types, and also float pairs, complex numbers and enums, which the IR
//! knows only as the numbers that they are made of. So a [`Type`] is a type of the IR and a view of its
//! numbers. [`Type::ir`] drops the view when an instruction is built.
//!
//! A struct's slots each have a view of their own, so they are kept in a side table, [`Records`].

mod address;
mod enumeration;
mod scalar;
mod table;

use std::fmt;

pub(crate) use address::{Referent, Target};
use clsl_ir::types::{self as ir, Image, Space, Texture};
pub(crate) use enumeration::{EnumKind, Enumeration};
use scalar::View;
pub(crate) use scalar::{Class, Scalar, Scalars};
pub(crate) use table::{Member, Qualifiers, Records, Types};

/// A type. Two types of one library are the same exactly when they are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    /// For a scalar, a vector or a matrix, the IR's type with the same rows and columns: a
    /// `:dfvec3` has the shape `:vec3`. For any other type, the IR's type itself.
    shape: ir::Type,
    /// The view of its numbers. An array has the view of its elements.
    view: View,
}

/// The kind of a [`Type`], for matching. [`Types`] knows what an array or a struct holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeKind {
    Void,
    /// A `(:pointer type)`. A slice is a `Struct`.
    Address,
    Scalar(Scalar),
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    Cooperative(ir::Cooperative),
    Texture(Texture),
    Image(Image),
    Sampler {
        compares: bool,
    },
    Scene,
    Array,
    Struct,
    Pointer,
}

/// Defines methods that forward to the type's shape, since they do not depend on the view of its numbers.
macro_rules! ask_the_shape {
    ($($question:ident -> $answer:ty),*) => {$(
        #[doc = concat!("See [`ir::Type::", stringify!($question), "`].")]
        #[inline(always)]
        pub const fn $question(self) -> $answer {
            self.shape.$question()
        }
    )*};
}

impl Type {
    pub const VOID: Self = Self::plain(ir::Type::VOID);
    pub const SCENE: Self = Self::plain(ir::Type::SCENE);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const INT: Self = Self::of(Scalar::Int);
    pub const UINT: Self = Self::of(Scalar::Uint);
    pub const FLOAT: Self = Self::of(Scalar::Float);
    pub const DOUBLE: Self = Self::of(Scalar::Double);
    pub const HALF: Self = Self::of(Scalar::Half);
    pub const INT64: Self = Self::of(Scalar::Int64);
    pub const UINT64: Self = Self::of(Scalar::Uint64);
    pub const PAIR: Self = Self::of(Scalar::Pair);
    pub const COMPLEX: Self = Self::of(Scalar::Complex);
    pub const VEC2: Self = Self::vector(Scalar::Float, 2);
    pub const VEC3: Self = Self::vector(Scalar::Float, 3);
    pub const VEC4: Self = Self::vector(Scalar::Float, 4);
    pub const UVEC2: Self = Self::vector(Scalar::Uint, 2);
    pub const UVEC3: Self = Self::vector(Scalar::Uint, 3);

    /// A type of the IR, whose numbers are read as they are.
    #[inline(always)]
    pub const fn plain(ty: ir::Type) -> Self {
        Self { shape: ty, view: View::PLAIN }
    }

    #[inline(always)]
    pub const fn of(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// A vector, or with a size of 1 a scalar.
    #[inline(always)]
    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// A matrix, or with one column a vector.
    #[inline]
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        Self { shape: ir::Type::matrix(scalar.part(), columns, rows), view: scalar.view() }
    }

    pub const fn sampler(compares: bool) -> Self {
        Self::plain(ir::Type::sampler(compares))
    }

    /// The IR's type that holds a value of this type.
    ///
    /// A complex number is a vector of its real and imaginary parts, and a pair is a vector of its
    /// high and low parts. A vector of pairs is a matrix of two columns: the high parts, then the low.
    #[inline(always)]
    pub const fn ir(self) -> ir::Type {
        if matches!(self.view, View::PLAIN) { self.shape } else { self.ir_of_view() }
    }

    const fn ir_of_view(self) -> ir::Type {
        match self.shape.scalar() {
            _ if !matches!(self.view, View::PAIR | View::COMPLEX) => self.shape,
            Some(part) if self.is_scalar() => ir::Type::vector(part, 2),
            Some(part) => ir::Type::matrix(part, 2, self.rows()),
            None => self.shape,
        }
    }

    /// The type with this view that the IR holds as `ty`. It undoes [`Self::ir`].
    fn viewing(ty: ir::Type, view: View) -> Self {
        let shape = match view {
            View::PAIR | View::COMPLEX if ty.is_matrix() => ty.column(),
            View::PAIR | View::COMPLEX => ty.component(),
            _ => ty,
        };
        Self { shape, view }
    }

    /// The type of the plain numbers that a pair, a complex number or an enum is made of. Any other
    /// type is unchanged.
    #[inline]
    pub const fn erased(self) -> Self {
        if self.is_array() { self } else { Self::plain(self.ir()) }
    }

    /// The type of a pointer to it. No form has such a type, so it keeps no view.
    #[inline]
    pub const fn pointer(self, space: Space) -> Self {
        Self::plain(self.ir().pointer(space))
    }

    ask_the_shape! {
        rows -> u32, columns -> u32, is_scalar -> bool, is_vector -> bool, is_matrix -> bool,
        is_array -> bool, is_struct -> bool, is_handle -> bool,
        as_cooperative -> Option<ir::Cooperative>
    }

    /// The component type of a scalar, a vector or a matrix.
    #[inline(always)]
    pub const fn scalar(self) -> Option<Scalar> {
        match self.shape.scalar() {
            Some(part) => Scalar::viewing(part, self.view),
            None => None,
        }
    }

    /// Whether it is a scalar, a vector or a matrix of `scalar`.
    #[inline]
    pub const fn has(self, scalar: Scalar) -> bool {
        matches!(self.scalar(), Some(own) if own as u8 == scalar as u8)
    }

    /// The width of each component in bits, or 0 for a type that has no components.
    #[inline]
    pub fn width(self) -> u32 {
        self.scalar().map_or(0, Scalar::width)
    }

    /// The bits of a whole scalar or vector of plain numbers.
    pub fn bits(self) -> u32 {
        self.width() * self.rows()
    }

    /// Whether it is one integer, of any width.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.is_scalar() && self.scalar().is_some_and(Scalar::is_integer)
    }

    /// Whether its components are integers that have a sign.
    #[inline]
    pub fn is_signed(self) -> bool {
        self.scalar().is_some_and(Scalar::is_signed)
    }

    /// The same shape, with 32 bits in place of 8 or 16. Any other type is unchanged.
    #[inline]
    pub fn widened(self) -> Self {
        match self.scalar() {
            Some(scalar) if scalar.part().is_small() => self.with_scalar(scalar.widened()),
            Some(_) | None => self,
        }
    }

    /// The same shape, with `scalar` as its components.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self::matrix(scalar, self.columns(), self.rows())
    }

    /// The type of one component of a scalar, a vector or a matrix. Any other type is unchanged.
    #[inline(always)]
    pub const fn component(self) -> Self {
        Self { shape: self.shape.component(), view: self.view }
    }

    /// The type of a matrix's column.
    #[inline(always)]
    pub const fn column(self) -> Self {
        Self { shape: self.shape.column(), view: self.view }
    }

    pub fn kind(self) -> TypeKind {
        let scalar = self.scalar().unwrap_or(Scalar::Bool);
        match self.shape.kind() {
            ir::TypeKind::Void => TypeKind::Void,
            ir::TypeKind::Address => TypeKind::Address,
            ir::TypeKind::Scalar(_) => TypeKind::Scalar(scalar),
            ir::TypeKind::Vector(_, size) => TypeKind::Vector(scalar, size),
            ir::TypeKind::Matrix { columns, rows, .. } => {
                TypeKind::Matrix { scalar, columns, rows }
            }
            ir::TypeKind::Cooperative(matrix) => TypeKind::Cooperative(matrix),
            ir::TypeKind::Texture(texture) => TypeKind::Texture(texture),
            ir::TypeKind::Image(image) => TypeKind::Image(image),
            ir::TypeKind::Scene => TypeKind::Scene,
            ir::TypeKind::Sampler { compares } => TypeKind::Sampler { compares },
            ir::TypeKind::Array(_) => TypeKind::Array,
            ir::TypeKind::Struct(_) => TypeKind::Struct,
            ir::TypeKind::Pointer(..) => TypeKind::Pointer,
        }
    }

    /// The type's keyword, without its colon. Arrays, structs, enums and pointers have none.
    pub fn keyword(self) -> Option<String> {
        let Some(scalar) = self.scalar() else { return self.shape.keyword() };
        Some(match (self.columns(), self.rows()) {
            _ if scalar == Scalar::Enum => return None,
            (1, 1) => scalar.name().to_owned(),
            (1, rows) => format!("{}vec{rows}", scalar.prefix()?),
            (columns, rows) if columns == rows => format!("{}mat{rows}", scalar.prefix()?),
            (columns, rows) => format!("{}mat{columns}x{rows}", scalar.prefix()?),
        })
    }

    /// The type that a keyword, without its colon, names. An image comes with no format.
    pub fn from_keyword(name: &str) -> Option<Self> {
        let (prefix, columns, rows) = match name.as_bytes() {
            [prefix @ .., b'v', b'e', b'c', rows @ b'2'..=b'4'] => (prefix, &b'1', rows),
            [prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (prefix, size, size),
            [prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                (prefix, columns, rows)
            }
            _ => return Self::unshaped_from_keyword(name),
        };
        let (columns, rows) = (u32::from(columns - b'0'), u32::from(rows - b'0'));
        for &scalar in Scalar::ALL {
            if matches!(scalar.prefix(), Some(own) if own.as_bytes() == prefix) {
                let exists = columns == 1 || scalar.is_float();
                return exists.then_some(Self::matrix(scalar, columns, rows));
            }
        }
        None
    }

    /// The scalar, the texture, the sampler or the image that a keyword names.
    fn unshaped_from_keyword(name: &str) -> Option<Self> {
        for &scalar in Scalar::ALL {
            if scalar.name() == name && scalar != Scalar::Enum {
                return Some(Self::of(scalar));
            }
        }
        ir::Type::from_keyword(name).filter(|ty| ty.is_handle()).map(Self::plain)
    }

    /// Every scalar, vector and matrix type.
    pub fn all_numeric() -> Vec<Self> {
        let mut all = Vec::new();
        for &scalar in Scalar::ALL.iter().filter(|scalar| **scalar != Scalar::Enum) {
            let most_rows = if scalar.prefix().is_some() { 4 } else { 1 };
            let most_columns = if scalar.is_float() { 4 } else { 1 };
            for columns in 1..=most_columns {
                for rows in columns.min(2)..=most_rows {
                    all.push(Self::matrix(scalar, columns, rows));
                }
            }
        }
        all
    }

    /// Every type that has a keyword.
    pub fn all_named() -> Vec<Self> {
        let mut all = Self::all_numeric();
        for ty in ir::Type::all_named() {
            if ty.is_handle() {
                all.push(Self::plain(ty));
            }
        }
        all
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.keyword() {
            Some(keyword) => write!(f, ":{keyword}"),
            None => self.shape.fmt(f),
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
        for wrong in ["vec5", "imat2", "dfmat2", "mat2x", "mat1x2", "complexvec2", "void"] {
            assert_eq!(Type::from_keyword(wrong), None, "{wrong}");
        }
    }

    #[test]
    fn a_type_that_the_ir_has_too_is_spelled_as_in_its_text() {
        for ty in Type::all_named().into_iter().filter(|ty| ty.erased() == *ty) {
            assert_eq!(ty.keyword(), ty.ir().keyword());
        }
    }

    #[test]
    fn an_array_gives_back_the_type_of_its_elements() {
        let mut module = clsl_ir::ir::Module::default();
        let records = Records::default();
        for element in Type::all_numeric() {
            let row = Type::array(&mut module.types, element, Some(2));
            let grid = Type::array(&mut module.types, row, Some(3));
            let types = Types::new(&module, &records);
            assert_eq!((types.element(grid), types.element(row)), (row, element));
        }
    }
}
