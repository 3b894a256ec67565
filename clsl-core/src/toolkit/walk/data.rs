//! The views of types and constants.

use std::fmt;

use clsl_base::Id;
use clsl_ir::ir::{self, ConstantData};
use clsl_ir::types::{self, ScalarKind, Shape, Space};
use clsl_types::{Dimension, ImageFormat, Layout, SampleKind};

use crate::toolkit::Number;

/// A type. It prints as source spells it. Two types of one module are the same if they are equal.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    module: &'a ir::Module,
    ty: types::Type,
}

/// A [`Type`] taken apart.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// What a statement or a function has when it gives no value.
    Void,
    /// A device address.
    Address,
    /// A scalar, a vector or a matrix.
    Numeric {
        /// The kind of each component.
        kind: ScalarKind,
        /// The bits of each component.
        width: u32,
        /// More than 1 only for a matrix.
        columns: u32,
        /// The components of a vector, or of a matrix's column. A scalar has 1.
        rows: u32,
    },
    /// A matrix that the invocations of a subgroup hold together.
    Cooperative {
        /// The type of its elements.
        element: Type<'a>,
        /// How many rows it has.
        rows: u32,
        /// How many columns it has.
        columns: u32,
        /// The part that it plays in a product.
        usage: clsl_types::CooperativeUse,
    },
    /// An array's element, and its length if it has one.
    Array(Type<'a>, Option<u32>),
    /// A struct's name, which a tuple lacks, and its members.
    Struct(Option<&'a str>, Vec<Member<'a>>),
    /// A pointer's address space, and what it points to.
    Pointer(Space, Type<'a>),
    /// A texture.
    Texture {
        /// How its texels are arranged.
        shape: TextureShape,
        /// Whether it has a sampler of its own.
        has_sampler: bool,
        /// Whether it holds depths, which are compared with a reference.
        is_depth: bool,
    },
    /// An input attachment.
    SubpassInput(TextureShape),
    /// A storage image, and its format if it has one.
    Image(TextureShape, Option<ImageFormat>),
    /// A sampler by itself.
    Sampler {
        /// Whether it compares depths.
        compares: bool,
    },
    /// A scene that rays are traced through.
    AccelerationStructure,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member<'a> {
    /// A tuple's members have no names.
    pub name: Option<&'a str>,
    /// Its type.
    pub ty: Type<'a>,
}

/// What the texels of a texture or an image hold, and how they are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureShape {
    /// What a texel is read as.
    pub kind: SampleKind,
    /// Its axes.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub is_array: bool,
    /// Whether a texel has several samples.
    pub is_multisampled: bool,
}

impl TextureShape {
    fn new(kind: SampleKind, shape: Shape) -> Self {
        let (is_array, is_multisampled) = (shape.is_array(), shape.is_multisampled());
        Self { kind, dimension: shape.dimension(), is_array, is_multisampled }
    }
}

impl<'a> Type<'a> {
    pub(super) fn new(module: &'a ir::Module, ty: types::Type) -> Self {
        Self { module, ty }
    }

    /// What it is made of.
    pub fn kind(self) -> TypeKind<'a> {
        use types::TypeKind as Kind;
        let (module, ty) = (self.module, self.ty);
        let text = |name| module.names.name(name);
        match ty.kind() {
            Kind::Void => TypeKind::Void,
            Kind::Address => TypeKind::Address,
            Kind::Scalar(scalar) | Kind::Vector(scalar, _) | Kind::Matrix { scalar, .. } => {
                let (kind, width) = (scalar.kind(), scalar.width());
                TypeKind::Numeric { kind, width, columns: ty.columns(), rows: ty.rows() }
            }
            Kind::Cooperative(types::Cooperative { scalar, rows, columns, usage }) => {
                let element = Self::new(module, types::Type::of(scalar));
                TypeKind::Cooperative { element, rows, columns, usage }
            }
            Kind::Array(id) => {
                let array = &module.types.arrays[id];
                TypeKind::Array(Self::new(module, array.element), array.length)
            }
            Kind::Struct(id) => {
                let record = &module.types.structs[id];
                let members = record.members.iter().map(|member| Member {
                    name: member.name.map(text),
                    ty: Self::new(module, member.ty),
                });
                TypeKind::Struct(record.name.map(text), members.collect())
            }
            Kind::Pointer(space, pointee) => TypeKind::Pointer(space, Self::new(module, pointee)),
            Kind::Texture(input) if input.subpass => {
                TypeKind::SubpassInput(TextureShape::new(input.kind, input.shape))
            }
            Kind::Texture(texture) => TypeKind::Texture {
                shape: TextureShape::new(texture.kind, texture.shape),
                has_sampler: !texture.apart,
                is_depth: texture.shadow,
            },
            Kind::Image(image) => {
                TypeKind::Image(TextureShape::new(image.kind, image.shape), image.format)
            }
            Kind::Sampler { compares } => TypeKind::Sampler { compares },
            Kind::Scene => TypeKind::AccelerationStructure,
        }
    }

    /// The type's size in a buffer, in bytes. An array with no length counts as 0.
    pub fn size(self, layout: Layout) -> u64 {
        self.module.types.size(self.ty, layout)
    }

    /// The bytes from one element to the next, in an array of this type or a matrix of such columns.
    pub fn stride(self, layout: Layout) -> u32 {
        self.module.types.stride(self.ty, layout)
    }

    /// The offset of each member of a struct in a buffer, in bytes.
    pub fn offsets(self, layout: Layout) -> impl Iterator<Item = u32> {
        self.module.types.offsets(self.ty, layout)
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.module, other.module) && self.ty == other.ty
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.module.spell(self.ty))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A constant of the module.
#[derive(Clone, Copy)]
pub struct Constant<'a> {
    module: &'a ir::Module,
    id: Id<ir::Constant>,
}

/// A [`Constant`] taken apart.
#[derive(Clone, Debug)]
pub enum ConstantKind<'a> {
    /// A scalar.
    Scalar(Number),
    /// The components, columns, elements or members of a composite.
    Composite(Vec<Constant<'a>>),
    /// An array or a struct with nothing but zeros in it.
    Zero,
}

impl<'a> Constant<'a> {
    pub(super) fn new(module: &'a ir::Module, id: Id<ir::Constant>) -> Self {
        Self { module, id }
    }

    /// A number that identifies the constant. Use it to detect parts that several composites share.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// Its type.
    pub fn ty(self) -> Type<'a> {
        Type::new(self.module, self.module.constants[self.id].ty)
    }

    /// Its value.
    pub fn kind(self) -> ConstantKind<'a> {
        let constants = &self.module.constants;
        match (constants[self.id].data, constants[self.id].ty.scalar()) {
            (ConstantData::Scalar(bits), Some(scalar)) => {
                ConstantKind::Scalar(Number::of_bits(scalar, bits))
            }
            (ConstantData::Zero, _) => ConstantKind::Zero,
            (ConstantData::Scalar(_) | ConstantData::Composite { .. }, _) => {
                let parts = constants.parts(self.id).iter();
                ConstantKind::Composite(parts.map(|&id| Self { id, ..self }).collect())
            }
        }
    }
}

impl fmt::Debug for Constant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Constant").field("ty", &self.ty()).finish_non_exhaustive()
    }
}
