//! Describes the types of a program's inputs, uniforms and resources.

use core::fmt;

use crate::layout::{Extent, saturated};
use crate::parts::{SlotParts, StructParts, TargetParts, TypeRef, TypeTable};
use crate::{Enum, ImageFormat, Layout, TextureShape, VertexFormat};

keywords! {
    /// A single number or truth value.
    #[non_exhaustive]
    pub enum Scalar {
        Bool = "bool",
        Int = "int",
        Uint = "uint",
        Float = "float",
        Double = "double",
        /// A number stored as the sum of two floats: a high part, and a low part for its rounding error. One pair is
        /// laid out as a `:vec2`, and a vector of pairs as a matrix of two columns: the high parts, then the low parts.
        FloatPair = "dfloat",
        /// A float of 16 bits.
        Half = "half",
        Int8 = "int8",
        Uint8 = "uint8",
        Int16 = "int16",
        Uint16 = "uint16",
        Int64 = "int64",
        Uint64 = "uint64",
    }
}

impl Scalar {
    /// The prefix of the names of this scalar's vector, matrix and complex types.
    const fn prefix(self) -> &'static str {
        match self {
            Self::Bool => "b",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Float => "",
            Self::Double => "d",
            Self::FloatPair => "df",
            Self::Half => "h",
            Self::Int8 => "i8",
            Self::Uint8 => "u8",
            Self::Int16 => "i16",
            Self::Uint16 => "u16",
            Self::Int64 => "i64",
            Self::Uint64 => "u64",
        }
    }
}

/// A type of shader code. It prints as the language spells it: `:vec3`, `(:array light 4)`.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub(crate) table: &'a TypeTable,
    pub(crate) reference: TypeRef,
}

/// A [`Type`] that belongs to no program.
#[derive(Clone)]
pub struct OwnedType {
    pub(crate) table: TypeTable,
    pub(crate) reference: TypeRef,
}

impl OwnedType {
    /// Borrows this type as a `Type`.
    pub fn as_type(&self) -> Type<'_> {
        Type { table: &self.table, reference: self.reference }
    }
}

impl fmt::Debug for OwnedType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_type().fmt(formatter)
    }
}

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// A scalar.
    Scalar(Scalar),
    /// A vector of two, three or four components.
    Vector(Scalar, u32),
    /// A matrix, stored by column.
    Matrix {
        /// `Half`, `Float` or `Double`.
        scalar: Scalar,
        /// How many columns it has.
        columns: u32,
        /// How many components each column has.
        rows: u32,
    },
    /// A complex number: its real part, then its imaginary part.
    Complex(Scalar),
    /// An array of a fixed length.
    Array(Type<'a>, u32),
    /// An array of as many elements as its buffer has room for.
    RuntimeArray(Type<'a>),
    /// A type of `define-struct`.
    Struct(Struct<'a>),
    /// A type of `define-enum` or `define-flags`.
    Enum(Enum<'a>),
    /// A pointer: the device address of a value with the given type and layout.
    Pointer(Type<'a>, Layout),
    /// A slice: the device address and the count of values with the given type and layout.
    Slice(Type<'a>, Layout),
    /// A texture with its sampler.
    Texture(TextureShape),
    /// A storage image.
    Image(TextureShape, ImageFormat),
    /// A texture with no sampler.
    SeparateTexture(TextureShape),
    /// A sampler.
    Sampler {
        /// Whether it compares depths.
        compares: bool,
    },
    /// A storage image of `:format :any`.
    UnformattedImage(TextureShape),
    /// An input attachment.
    SubpassInput(TextureShape),
    /// An acceleration structure, through which rays are traced.
    AccelerationStructure,
}

impl<'a> Type<'a> {
    /// What the type is made of.
    pub fn kind(self) -> TypeKind<'a> {
        let table = self.table;
        match self.reference {
            TypeRef::Scalar(scalar) => TypeKind::Scalar(scalar),
            TypeRef::Vector(scalar, count) => TypeKind::Vector(scalar, count),
            TypeRef::Matrix(scalar, columns, rows) => TypeKind::Matrix { scalar, columns, rows },
            TypeRef::Complex(scalar) => TypeKind::Complex(scalar),
            TypeRef::Array(index) => {
                let array = &table.arrays[index as usize];
                let element = Type { table, reference: array.element };
                match array.length {
                    Some(length) => TypeKind::Array(element, length),
                    None => TypeKind::RuntimeArray(element),
                }
            }
            TypeRef::Struct(index) => {
                TypeKind::Struct(Struct { table, parts: &table.structs[index as usize] })
            }
            TypeRef::Enum(index) => TypeKind::Enum(Enum { parts: &table.enums[index as usize] }),
            TypeRef::Pointer(index) | TypeRef::Slice(index) => {
                let TargetParts { ty: reference, is_scalar } = table.targets[index as usize];
                let layout = if is_scalar { Layout::Scalar } else { Layout::Std430 };
                let is_slice = matches!(self.reference, TypeRef::Slice(_));
                let kind = if is_slice { TypeKind::Slice } else { TypeKind::Pointer };
                kind(Type { table, reference }, layout)
            }
            TypeRef::Texture(shape) => TypeKind::Texture(shape),
            TypeRef::Image(shape, format) => TypeKind::Image(shape, format),
            TypeRef::SeparateTexture(shape) => TypeKind::SeparateTexture(shape),
            TypeRef::UnformattedImage(shape) => TypeKind::UnformattedImage(shape),
            TypeRef::SubpassInput(shape) => TypeKind::SubpassInput(shape),
            TypeRef::AccelerationStructure => TypeKind::AccelerationStructure,
            TypeRef::Sampler(compares) => TypeKind::Sampler { compares },
        }
    }

    /// The size of a value in bytes, counting a runtime array as empty. A texture or an image has size 0.
    pub fn size(self, layout: Layout) -> u32 {
        saturated(self.table.extent(self.reference, layout).size)
    }

    /// The alignment of a value in bytes.
    pub fn alignment(self, layout: Layout) -> u32 {
        self.table.extent(self.reference, layout).alignment
    }

    /// The stride in bytes of an array or a slice whose elements have this type.
    pub fn element_size(self, layout: Layout) -> u32 {
        saturated(self.table.extent(self.reference, layout).as_element(layout).size)
    }

    /// The stride in bytes between the elements of an array, between the columns of a matrix, or between the high and
    /// the low parts of a vector of float pairs.
    pub fn stride(self, layout: Layout) -> Option<u32> {
        match self.reference {
            TypeRef::Array(index) => {
                Some(self.table.arrays[index as usize].stride[layout as usize])
            }
            TypeRef::Matrix(scalar, _, rows)
            | TypeRef::Vector(scalar @ Scalar::FloatPair, rows) => {
                let column = Extent::numeric(scalar.component_size(), 1, rows, layout);
                Some(saturated(column.as_element(layout).size))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Scalar(scalar) => write!(formatter, ":{scalar}"),
            TypeKind::Vector(scalar, count) => write!(formatter, ":{}vec{count}", scalar.prefix()),
            TypeKind::Matrix { scalar, columns, rows } => {
                write!(formatter, ":{}mat{columns}", scalar.prefix())?;
                if rows == columns { Ok(()) } else { write!(formatter, "x{rows}") }
            }
            TypeKind::Complex(scalar) => write!(formatter, ":{}complex", scalar.prefix()),
            TypeKind::Array(element, length) => write!(formatter, "(:array {element} {length})"),
            TypeKind::RuntimeArray(element) => write!(formatter, "(:array {element})"),
            TypeKind::Struct(definition) => formatter.write_str(definition.name()),
            TypeKind::Enum(definition) => formatter.write_str(definition.name()),
            TypeKind::Pointer(target, layout) | TypeKind::Slice(target, layout) => {
                let is_slice = matches!(self.reference, TypeRef::Slice(_));
                let option = if layout == Layout::Scalar { " :layout :scalar" } else { "" };
                write!(
                    formatter,
                    "(:{} {target}{option})",
                    if is_slice { "slice" } else { "pointer" }
                )
            }
            TypeKind::Texture(shape) => shape.write("sampler", formatter),
            TypeKind::Image(shape, _) | TypeKind::UnformattedImage(shape) => {
                shape.write("image", formatter)
            }
            TypeKind::SubpassInput(shape) => {
                let samples = if shape.multisampled { "-ms" } else { "" };
                write!(formatter, ":{}subpass-input{samples}", shape.kind.prefix())
            }
            TypeKind::SeparateTexture(shape) => shape.write("texture", formatter),
            TypeKind::AccelerationStructure => formatter.write_str(":acceleration-structure"),
            TypeKind::Sampler { compares: false } => formatter.write_str(":sampler"),
            TypeKind::Sampler { compares: true } => formatter.write_str(":comparison-sampler"),
        }
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A type of `define-struct`.
#[derive(Clone, Copy)]
pub struct Struct<'a> {
    pub(crate) table: &'a TypeTable,
    pub(crate) parts: &'a StructParts,
}

impl<'a> Struct<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its documentation string.
    pub fn documentation(self) -> Option<&'a str> {
        self.parts.documentation.as_deref()
    }

    /// The struct's slots (its fields), in order.
    pub fn slots(self) -> impl ExactSizeIterator<Item = Slot<'a>> + DoubleEndedIterator {
        self.parts.slots.iter().map(move |parts| Slot { table: self.table, parts })
    }

    /// The struct's size in bytes, as [`Type::size`] counts it.
    pub fn size(self, layout: Layout) -> u32 {
        self.parts.size[layout as usize]
    }

    /// The stride in bytes of an array of this struct. It exceeds the struct's size only in the scalar layout.
    pub fn stride(self, layout: Layout) -> u32 {
        let (size, alignment) = (self.size(layout).into(), self.parts.alignment[layout as usize]);
        saturated(Extent { size, alignment }.as_element(layout).size)
    }
}

/// A field of a [`Struct`]. Lisp calls a field a slot.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    table: &'a TypeTable,
    parts: &'a SlotParts,
}

impl<'a> Slot<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its type.
    pub fn ty(self) -> Type<'a> {
        Type { table: self.table, reference: self.parts.ty }
    }

    /// The slot's byte offset in its struct.
    pub fn offset(self, layout: Layout) -> u32 {
        self.parts.offset[layout as usize]
    }

    /// The slot's `:format`, which says how it is stored in a vertex buffer.
    pub fn format(self) -> Option<VertexFormat> {
        self.parts.format
    }
}

debug_by_accessors!(Struct: name);
debug_by_accessors!(Slot: name, ty);

impl Scalar {
    /// The size of this scalar in bytes. For a float pair, it is the size of each of the two floats.
    pub const fn component_size(self) -> u32 {
        match self {
            Self::Bool | Self::Int | Self::Uint | Self::Float | Self::FloatPair => 4,
            Self::Int8 | Self::Uint8 => 1,
            Self::Half | Self::Int16 | Self::Uint16 => 2,
            Self::Double | Self::Int64 | Self::Uint64 => 8,
        }
    }

    /// The minimum and maximum of an integer type. It is `None` for any other scalar.
    pub const fn range(self) -> Option<(i128, i128)> {
        let count = 1 << (8 * self.component_size());
        match self {
            Self::Int8 | Self::Int16 | Self::Int | Self::Int64 => Some((-count / 2, count / 2 - 1)),
            Self::Uint8 | Self::Uint16 | Self::Uint | Self::Uint64 => Some((0, count - 1)),
            Self::Bool | Self::Half | Self::Float | Self::Double | Self::FloatPair => None,
        }
    }

    /// Interprets `bits` as an integer of this type. It returns `None` if this is not an integer type.
    pub const fn integer(self, bits: u64) -> Option<i128> {
        let Some((least, most)) = self.range() else { return None };
        Some(((bits as i128 - least) & (most - least)) + least)
    }

    /// How many components one number has: 2 for a float pair, and otherwise 1.
    pub(crate) const fn component_count(self) -> u32 {
        if matches!(self, Self::FloatPair) { 2 } else { 1 }
    }
}
