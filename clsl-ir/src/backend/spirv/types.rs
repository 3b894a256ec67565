//! Declares types. An array or a struct is declared apart for each layout that it is used in.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Decoration, Op as Spirv, StorageClass};

use super::{Limit, NO_ID, Writer};
use crate::types::{Rule, Scalar, Space, Type, TypeKind, Types};

/// How an aggregate is declared. Vulkan wants offsets and strides in buffers, and nowhere else.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Plain,
    /// A part of a buffer.
    Explicit(Rule),
    /// The struct of a whole buffer.
    Block(Rule),
}

impl Layout {
    const COUNT: usize = 1 + 2 * Rule::ALL.len();

    /// Of a variable in `space`.
    pub fn of_variable(space: Space) -> Self {
        match space {
            Space::Uniform => Self::Block(Rule::Std140),
            Space::Storage | Space::Push => Self::Block(Rule::Std430),
            Space::Function
            | Space::Private
            | Space::Workgroup
            | Space::Input
            | Space::Output
            | Space::Handle => Self::Plain,
        }
    }

    pub fn of_parts(self) -> Self {
        self.rule().map_or(Self::Plain, Self::Explicit)
    }

    fn rule(self) -> Option<Rule> {
        match self {
            Self::Plain => None,
            Self::Explicit(rule) | Self::Block(rule) => Some(rule),
        }
    }

    fn index(self) -> usize {
        match self {
            Self::Plain => 0,
            Self::Explicit(rule) => 1 + rule as usize,
            Self::Block(rule) => 1 + Rule::ALL.len() + rule as usize,
        }
    }
}

/// The types declared so far.
pub(super) struct TypeIds {
    /// By scalar, columns and rows.
    numeric: [[[Id; 4]; 4]; Scalar::ALL.len()],
    arrays: Vec<[Id; Layout::COUNT]>,
    structs: Vec<[Id; Layout::COUNT]>,
}

impl TypeIds {
    pub fn new(types: &Types) -> Self {
        Self {
            numeric: Default::default(),
            arrays: vec![[NO_ID; Layout::COUNT]; types.arrays.len()],
            structs: vec![[NO_ID; Layout::COUNT]; types.structs.len()],
        }
    }
}

pub(super) fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Function => StorageClass::Function,
        Space::Private => StorageClass::Private,
        Space::Workgroup => StorageClass::Workgroup,
        Space::Input => StorageClass::Input,
        Space::Output => StorageClass::Output,
        Space::Uniform => StorageClass::Uniform,
        Space::Storage => StorageClass::StorageBuffer,
        Space::Push => StorageClass::PushConstant,
        Space::Handle => StorageClass::UniformConstant,
    }
}

impl Writer<'_> {
    /// The type of a value. A pointer's is that of one to a part of a variable.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        self.laid_out(ty, Layout::Plain)
    }

    #[inline]
    pub(super) fn laid_out(&mut self, ty: Type, layout: Layout) -> Id {
        let Some(scalar) = ty.scalar() else { return self.declare(ty, layout) };
        let (column, row) = (ty.columns() as usize - 1, ty.rows() as usize - 1);
        if self.types.numeric[scalar as usize][column][row] == NO_ID {
            self.types.numeric[scalar as usize][column][row] = self.declare(ty, layout);
        }
        self.types.numeric[scalar as usize][column][row]
    }

    pub(super) fn pointer(&mut self, space: Space, pointee: Type, layout: Layout) -> Id {
        let pointee = self.laid_out(pointee, layout);
        self.builder.pointer_type(storage_class(space), pointee)
    }

    /// Recurses as deep as types nest, which the verifier limits.
    fn declare(&mut self, ty: Type, layout: Layout) -> Id {
        match ty.kind() {
            TypeKind::Void => self.builder.void_type(),
            TypeKind::Scalar(Scalar::Bool) => self.builder.bool_type(),
            TypeKind::Scalar(Scalar::Int) => self.builder.int_type(32, true),
            TypeKind::Scalar(Scalar::Uint) => self.builder.int_type(32, false),
            TypeKind::Scalar(Scalar::Float) => self.builder.float_type(32),
            TypeKind::Scalar(Scalar::Double) => self.builder.float_type(64),
            TypeKind::Scalar(Scalar::Pair | Scalar::Complex | Scalar::DoubleComplex) => {
                self.ty(ty.erased())
            }
            TypeKind::Vector(_, size) => {
                let component = self.ty(ty.component());
                self.builder.vector_type(component, size)
            }
            TypeKind::Matrix { columns, .. } => {
                let column = self.ty(ty.column());
                self.builder.matrix_type(column, columns)
            }
            TypeKind::Texture(texture) => self.texture_type(texture),
            TypeKind::Image(image) => self.storage_image_type(image),
            TypeKind::Sampler { .. } => self.builder.intern_type(Spirv::TypeSampler, &[]),
            TypeKind::Pointer(space, pointee) => {
                self.pointer(space, pointee, Layout::of_variable(space).of_parts())
            }
            TypeKind::Array(id) => {
                if self.types.arrays[id.index()][layout.index()] == NO_ID {
                    let array = &self.module.types.arrays[id];
                    self.types.arrays[id.index()][layout.index()] =
                        self.declare_array(array.element, array.length, layout);
                }
                self.types.arrays[id.index()][layout.index()]
            }
            TypeKind::Struct(id) => {
                if self.types.structs[id.index()][layout.index()] == NO_ID {
                    let declared = self.declare_struct(ty, layout);
                    self.name(declared, self.module.types.structs[id].name);
                    self.types.structs[id.index()][layout.index()] = declared;
                }
                self.types.structs[id.index()][layout.index()]
            }
        }
    }

    fn declare_array(&mut self, element: Type, length: Option<u32>, layout: Layout) -> Id {
        let element_id = self.laid_out(element, layout);
        let id = match length {
            Some(length) => {
                let length = self.uint(length);
                self.builder.new_type(Spirv::TypeArray, &[element_id, length])
            }
            None => self.builder.new_type(Spirv::TypeRuntimeArray, &[element_id]),
        };
        if let Some(rule) = layout.rule() {
            self.decorate(id, Decoration::ArrayStride, &[self.module.types.stride(element, rule)]);
        }
        id
    }

    fn declare_struct(&mut self, ty: Type, layout: Layout) -> Id {
        let types = &self.module.types;
        let members = types.members(ty);
        self.limit(members.len(), Limit::MEMBERS);
        self.limit(types.depth(ty) as usize, Limit::STRUCT_DEPTH);
        let start = self.stack.len();
        for member in members {
            let id = self.laid_out(member.ty, layout.of_parts());
            self.stack.push(id);
        }
        let id = self.builder.new_type(Spirv::TypeStruct, &self.stack[start..]);
        self.stack.truncate(start);
        for (member, index) in members.iter().zip(0..) {
            self.write_name(Spirv::MemberName, &[id, index], member.name);
        }
        if let Layout::Block(_) = layout {
            self.decorate(id, Decoration::Block, &[]);
        }
        let Some(rule) = layout.rule() else { return id };
        for ((member, offset), index) in members.iter().zip(types.offsets(ty, rule)).zip(0..) {
            let mut decorate = |decoration: Decoration, operands: &[u32]| {
                self.builder.write_parts(
                    Spirv::MemberDecorate,
                    &[id, index, decoration as u32],
                    operands,
                );
            };
            decorate(Decoration::Offset, &[offset]);
            // The member says how a matrix lies, however many arrays are around it.
            let mut inner = member.ty;
            while let Some(array) = types.as_array(inner) {
                inner = array.element;
            }
            if inner.is_matrix() {
                decorate(Decoration::ColMajor, &[]);
                decorate(Decoration::MatrixStride, &[types.stride(inner.column(), rule)]);
            }
        }
        id
    }

    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.builder.write_parts(Spirv::Decorate, &[id, decoration as u32], operands);
    }
}
