//! Declares types. An array or a struct is declared separately for each layout that it is used in.

use clsl_base::FastMap;
use clsl_spirv::Id;
use clsl_spirv::spirv::{Decoration, Op as Spirv, StorageClass};
use clsl_types::__private::LAYOUTS;

use super::{Limit, NO_ID, Writer};
use crate::types::{Layout, Scalar, ScalarKind, ScalarSet, Space, Type, TypeKind, Types};

/// How an aggregate is declared. Vulkan wants offsets and strides in buffers, and nowhere else.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Placement {
    Plain,
    /// A part of a buffer.
    Explicit(Layout),
    /// The struct of a whole buffer, or an array of those.
    Block(Layout),
}

impl Placement {
    const COUNT: usize = 1 + 2 * LAYOUTS.len();

    /// The placement of a whole variable, which has a layout if it is a buffer.
    pub fn of_variable(layout: Option<Layout>) -> Self {
        layout.map_or(Self::Plain, Self::Block)
    }

    pub fn of_parts(self) -> Self {
        self.layout().map_or(Self::Plain, Self::Explicit)
    }

    fn layout(self) -> Option<Layout> {
        match self {
            Self::Plain => None,
            Self::Explicit(layout) | Self::Block(layout) => Some(layout),
        }
    }

    fn index(self) -> usize {
        match self {
            Self::Plain => 0,
            Self::Explicit(layout) => 1 + layout as usize,
            Self::Block(layout) => 1 + LAYOUTS.len() + layout as usize,
        }
    }
}

/// The types declared so far.
pub(super) struct TypeIds {
    /// The ids of the numeric types, indexed by scalar, columns and rows.
    numeric: [[[Id; 4]; 4]; Scalar::ALL.len()],
    arrays: Vec<[Id; Placement::COUNT]>,
    structs: Vec<[Id; Placement::COUNT]>,
    /// The struct of a buffer that holds just one array, by that array's id.
    wrappers: FastMap<Id, Id>,
}

impl TypeIds {
    pub fn new(types: &Types) -> Self {
        Self {
            numeric: Default::default(),
            arrays: vec![[NO_ID; Placement::COUNT]; types.arrays.len()],
            structs: vec![[NO_ID; Placement::COUNT]; types.structs.len()],
            wrappers: FastMap::default(),
        }
    }

    pub fn declared_scalars(&self) -> ScalarSet {
        let mut declared = ScalarSet::NONE;
        for scalar in Scalar::ALL {
            if self.numeric[scalar as usize][0][0] != NO_ID {
                declared = declared.or(ScalarSet::of(scalar));
            }
        }
        declared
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
        Space::Device => StorageClass::PhysicalStorageBuffer,
        Space::Push => StorageClass::PushConstant,
        Space::Handle => StorageClass::UniformConstant,
    }
}

impl Writer<'_> {
    /// The type of a value. A pointer into a buffer needs a type with a layout instead: see [`Self::access`].
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        self.laid_out(ty, Placement::Plain)
    }

    #[inline]
    pub(super) fn laid_out(&mut self, ty: Type, placement: Placement) -> Id {
        let Some(scalar) = ty.scalar() else { return self.declare(ty, placement) };
        let (column, row) = (ty.columns() as usize - 1, ty.rows() as usize - 1);
        if self.types.numeric[scalar as usize][column][row] == NO_ID {
            self.types.numeric[scalar as usize][column][row] = self.declare(ty, placement);
        }
        self.types.numeric[scalar as usize][column][row]
    }

    pub(super) fn pointer(&mut self, space: Space, pointee: Type, placement: Placement) -> Id {
        self.require_storage(space, pointee);
        let pointee = self.laid_out(pointee, placement);
        self.builder.pointer_type(storage_class(space), pointee)
    }

    /// Recurses as deep as types nest, which the verifier limits.
    fn declare(&mut self, ty: Type, placement: Placement) -> Id {
        match ty.kind() {
            TypeKind::Void => self.builder.void_type(),
            TypeKind::Address => self.ty(Type::UVEC2),
            TypeKind::Scalar(scalar) => match scalar.kind() {
                ScalarKind::Bool => self.builder.bool_type(),
                ScalarKind::Signed => self.builder.int_type(scalar.width(), true),
                ScalarKind::Unsigned => self.builder.int_type(scalar.width(), false),
                ScalarKind::Float => self.builder.float_type(scalar.width()),
            },
            TypeKind::Vector(_, size) => {
                let component = self.ty(ty.component());
                self.builder.vector_type(component, size)
            }
            TypeKind::Matrix { columns, .. } => {
                let column = self.ty(ty.column());
                self.builder.matrix_type(column, columns)
            }
            TypeKind::Cooperative(matrix) => self.cooperative_type(matrix),
            TypeKind::Texture(texture) => self.texture_type(texture),
            TypeKind::Image(image) => self.storage_image_type(image),
            TypeKind::Scene => self.builder.intern_type(Spirv::TypeAccelerationStructureKHR, &[]),
            TypeKind::Sampler { .. } => self.builder.intern_type(Spirv::TypeSampler, &[]),
            TypeKind::Pointer(space, pointee) => self.pointer(space, pointee, Placement::Plain),
            TypeKind::Array(id) => {
                if self.types.arrays[id.index()][placement.index()] == NO_ID {
                    let array = &self.module.types.arrays[id];
                    self.types.arrays[id.index()][placement.index()] =
                        self.declare_array(array, placement);
                }
                self.types.arrays[id.index()][placement.index()]
            }
            TypeKind::Struct(id) => {
                if self.types.structs[id.index()][placement.index()] == NO_ID {
                    let declared = self.declare_struct(ty, placement);
                    self.name(declared, self.module.types.structs[id].name);
                    self.types.structs[id.index()][placement.index()] = declared;
                }
                self.types.structs[id.index()][placement.index()]
            }
        }
    }

    fn declare_array(&mut self, array: &crate::types::Array, placement: Placement) -> Id {
        let (element, length) = (array.element, array.length);
        let element_id = self.laid_out(element, placement);
        let id = match length {
            Some(length) => {
                let length = match array.specialized {
                    Some(own) => self.formula(own.declared),
                    None => self.uint(length),
                };
                self.builder.new_type(Spirv::TypeArray, &[element_id, length])
            }
            None => self.builder.new_type(Spirv::TypeRuntimeArray, &[element_id]),
        };
        // An array of whole buffers has no stride.
        if let Placement::Explicit(layout) = placement {
            self.decorate(
                id,
                Decoration::ArrayStride,
                &[self.module.types.stride(element, layout)],
            );
        }
        id
    }

    fn declare_struct(&mut self, ty: Type, placement: Placement) -> Id {
        let types = &self.module.types;
        let members = types.members(ty);
        self.limit(members.len(), Limit::MEMBERS);
        self.limit(types.depth(ty) as usize, Limit::STRUCT_DEPTH);
        let start = self.stack.len();
        for member in members {
            let id = self.laid_out(member.ty, placement.of_parts());
            self.stack.push(id);
        }
        // Buffers of one kind of array differ only in their names, so they share a type where those are left out.
        let is_wrapper = self.options.strip
            && matches!((placement, members), (Placement::Block(_), [only]) if only.ty.is_array());
        let array = is_wrapper.then(|| self.stack[start]);
        if let Some(&shared) = array.and_then(|array| self.types.wrappers.get(&array)) {
            self.stack.truncate(start);
            return shared;
        }
        let id = self.builder.new_type(Spirv::TypeStruct, &self.stack[start..]);
        self.stack.truncate(start);
        self.types.wrappers.extend(array.map(|array| (array, id)));
        for (member, index) in members.iter().zip(0..) {
            self.write_name(Spirv::MemberName, &[id, index], member.name);
        }
        if let Placement::Block(_) = placement {
            self.decorate(id, Decoration::Block, &[]);
        }
        let Some(layout) = placement.layout() else { return id };
        for ((member, offset), index) in members.iter().zip(types.offsets(ty, layout)).zip(0..) {
            let mut decorate = |decoration: Decoration, operands: &[u32]| {
                self.builder.write_parts(
                    Spirv::MemberDecorate,
                    &[id, index, decoration as u32],
                    operands,
                );
            };
            decorate(Decoration::Offset, &[offset]);
            // A matrix's layout is a decoration of the struct member, however many arrays the matrix is nested in.
            let mut inner = member.ty;
            while let Some(array) = types.as_array(inner) {
                inner = array.element;
            }
            if inner.is_matrix() {
                decorate(Decoration::ColMajor, &[]);
                decorate(Decoration::MatrixStride, &[types.stride(inner.column(), layout)]);
            }
        }
        id
    }

    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.builder.write_parts(Spirv::Decorate, &[id, decoration as u32], operands);
    }
}
