//! The plain data behind a [`Program`]: the minimum that the compiler must supply.
//!
//! Every field is public and every list is a `Cow`, so that one struct expression makes a program either in a `static`
//! or from owned data. Accessors compute whatever can be derived from this data.
#![allow(missing_docs)]

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::layout::{Extent, LAYOUTS, saturated};
use crate::rays::RayParts;
use crate::subgroups::SubgroupParts;
use crate::variant::VariantParts;
use crate::{
    Access, Binding, BindingKind, ClipSpace, Feature, ImageFormat, Program, Scalar, Stage, Stages,
    Step, Target, TextureShape, VertexAttribute, VertexFormat, VertexLayout, VulkanVersion,
};

pub type Text = Cow<'static, str>;
pub type List<T> = Cow<'static, [T]>;

#[derive(Clone, Debug, PartialEq)]
pub struct ProgramParts {
    pub name: Text,
    pub documentation: Option<Text>,
    pub target: Target,
    /// `None` for a target other than Vulkan.
    pub vulkan: Option<VulkanVersion>,
    pub clip_space: ClipSpace,
    /// The shaders, in the order that their stages run.
    pub shaders: List<ShaderParts>,
    pub workgroup_size: Option<[u32; 3]>,
    pub subgroups: SubgroupParts,
    pub rays: RayParts,
    pub patch_size: Option<u32>,
    pub mesh: Option<crate::MeshShape>,
    pub shared_size: Option<u32>,
    /// A formula for the size of the shared variables in bytes. It is empty unless the size is specialized.
    pub shared_formula: List<crate::formula::Term>,
    /// A formula for each array whose length is specialized. It gives the length if that is too long, and otherwise 0.
    pub excess_formulas: List<List<crate::formula::Term>>,
    pub varying_count: Option<u32>,
    /// The required features, sorted and without duplicates.
    pub features: List<Feature>,
    /// The vertex inputs, in any order.
    pub inputs: List<InputParts>,
    /// The groups that uniforms and resources refer to, ordered by set. A group that nothing refers to is ignored.
    pub groups: List<GroupParts>,
    /// The uniforms, ordered by offset within each group.
    pub uniforms: List<UniformParts>,
    /// The resources, ordered by binding within each group.
    pub resources: List<ResourceParts>,
    /// The specialization constants, ordered by id.
    pub specializations: List<SpecializationParts>,
    pub types: TypeTable,
    pub variant: VariantParts,
}

/// A program with no stages and no resources.
pub fn empty_program() -> Program {
    program(ProgramParts {
        name: Text::default(),
        documentation: None,
        target: Target::Vulkan,
        vulkan: Some(VulkanVersion::default()),
        clip_space: ClipSpace::default(),
        shaders: List::default(),
        workgroup_size: None,
        subgroups: SubgroupParts::NONE,
        rays: RayParts::NONE,
        patch_size: None,
        mesh: None,
        shared_size: None,
        shared_formula: List::default(),
        excess_formulas: List::default(),
        varying_count: None,
        features: List::default(),
        inputs: List::default(),
        groups: List::default(),
        uniforms: List::default(),
        resources: List::default(),
        specializations: List::default(),
        types: TypeTable::default(),
        variant: VariantParts::NONE,
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShaderParts {
    pub stage: Stage,
    pub name: Text,
    pub spirv: List<u32>,
    /// The GLSL or WGSL text. For WebGPU, the first stage holds the text of all the stages.
    pub source: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputParts {
    pub name: Text,
    pub ty: TypeRef,
    pub location: u32,
    pub step: Step,
    pub format: Option<VertexFormat>,
    /// The input's `:buffer` option, if it has one.
    pub buffer: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpecializationParts {
    pub name: Text,
    pub scalar: Scalar,
    pub id: u32,
    pub offset: u32,
    pub default: f64,
    /// For a 64-bit integer, the exact default value minus `default`, which is rounded.
    pub default_rest: i32,
    pub axes: [bool; 3],
    pub documentation: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupParts {
    /// The keyword without its colon.
    pub name: Text,
    /// The descriptor set, or `None` for push constants.
    pub set: Option<u32>,
    pub fixed: bool,
    /// Whether the group's uniform block has a dynamic offset.
    pub dynamic: bool,
    /// Whether the group has a uniform block that uses the scalar layout.
    pub is_scalar: bool,
    pub documentation: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UniformParts {
    pub name: Text,
    pub ty: TypeRef,
    /// An index into the program's groups.
    pub group: u32,
    pub offset: u32,
    pub stages: Stages,
    /// The default value, in the form that [`Uniform::default_value`](crate::Uniform::default_value) returns.
    pub default: Option<List<f64>>,
    pub documentation: Option<Text>,
    pub metadata: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResourceParts {
    pub name: Text,
    /// The type of a texture or an image, or the type of a buffer's contents.
    pub ty: TypeRef,
    /// An index into the program's groups.
    pub group: u32,
    pub binding: u32,
    pub dynamic: bool,
    /// What shader code may do to the resource. It is `Read` for a texture.
    pub access: Access,
    /// Whether it is a uniform buffer, of `:storage :uniform`.
    pub is_uniform: bool,
    /// Whether it is a buffer with the scalar layout.
    pub is_scalar: bool,
    pub aliases: List<AliasParts>,
    /// `Some` for an array of buffers, in which case `ty` is the type of each buffer. The inner value is the array's
    /// length, or `None` if the host chooses the length.
    pub buffers: Option<Option<u32>>,
    /// The input attachment index, if the resource is a subpass input.
    pub attachment: u32,
    /// False for a texture or a sampler with `:filterable nil`.
    pub is_filterable: bool,
    /// For an OpenGL texture that has no sampler of its own, the index of its sampler in the program's resources.
    pub sampler: Option<u32>,
    pub stages: Stages,
    pub documentation: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AliasParts {
    pub name: Text,
    pub ty: TypeRef,
    pub is_scalar: bool,
}

/// A type, whose arrays and structs are in a [`TypeTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeRef {
    Scalar(Scalar),
    Vector(Scalar, u32),
    /// A matrix: its scalar type, its number of columns and its number of rows.
    Matrix(Scalar, u32, u32),
    Complex(Scalar),
    Array(u32),
    Struct(u32),
    Enum(u32),
    /// An index into the table's targets.
    Pointer(u32),
    /// An index into the table's targets.
    Slice(u32),
    Texture(TextureShape),
    Image(TextureShape, ImageFormat),
    SeparateTexture(TextureShape),
    /// A sampler. The flag says whether it is a comparison sampler.
    Sampler(bool),
    UnformattedImage(TextureShape),
    SubpassInput(TextureShape),
    AccelerationStructure,
}

/// A program's array and struct types. Each comes after the types that it contains.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeTable {
    pub arrays: List<ArrayParts>,
    pub structs: List<StructParts>,
    pub enums: List<EnumParts>,
    pub targets: List<TargetParts>,
}

/// The type that a pointer or a slice points to. It may be a struct that comes later in the table than the struct that
/// holds the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TargetParts {
    pub ty: TypeRef,
    /// Whether it has the scalar layout, in place of std430.
    pub is_scalar: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EnumParts {
    pub name: Text,
    pub documentation: Option<Text>,
    pub is_flags: bool,
    /// The members' keywords, without their colons. A flags type has at most 32 members.
    pub members: List<Text>,
}

/// An array type. Here and in the structs below, a measure such as `stride` has one entry for each layout. The measures
/// are stored because a struct may contain another twice, so computing them on demand takes exponential time.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayParts {
    pub element: TypeRef,
    /// The length, or `None` for a runtime array.
    pub length: Option<u32>,
    pub stride: [u32; LAYOUTS.len()],
    pub alignment: [u32; LAYOUTS.len()],
}

#[derive(Clone, Debug, PartialEq)]
pub struct StructParts {
    pub name: Text,
    pub documentation: Option<Text>,
    pub slots: List<SlotParts>,
    pub size: [u32; LAYOUTS.len()],
    pub alignment: [u32; LAYOUTS.len()],
}

#[derive(Clone, Debug, PartialEq)]
pub struct SlotParts {
    pub name: Text,
    pub ty: TypeRef,
    pub offset: [u32; LAYOUTS.len()],
    /// The field's format in a vertex buffer, if it has a `:format`.
    pub format: Option<VertexFormat>,
}

impl TypeTable {
    /// Lays out an array type and adds it, unless the table already has it.
    pub fn add_array(&mut self, element: TypeRef, length: Option<u32>) -> TypeRef {
        let same = |array: &ArrayParts| array.element == element && array.length == length;
        if let Some(index) = self.arrays.iter().position(same) {
            return TypeRef::Array(index as u32);
        }
        let extents = LAYOUTS.map(|layout| self.extent(element, layout).as_element(layout));
        self.arrays.to_mut().push(ArrayParts {
            element,
            length,
            stride: extents.map(|extent| saturated(extent.size)),
            alignment: extents.map(|extent| extent.alignment),
        });
        TypeRef::Array(self.arrays.len() as u32 - 1)
    }

    /// The struct of this name, if it has been added.
    pub fn find_struct(&self, name: &str) -> Option<TypeRef> {
        let index = self.structs.iter().position(|parts| parts.name == name)?;
        Some(TypeRef::Struct(index as u32))
    }

    /// Lays out a struct and adds it. The caller adds each struct once.
    pub fn add_struct(
        &mut self,
        name: Text,
        documentation: Option<Text>,
        slots: impl IntoIterator<Item = (Text, TypeRef, Option<VertexFormat>)>,
    ) -> TypeRef {
        let mut extents = [Extent::EMPTY; LAYOUTS.len()];
        let slots: Vec<_> = (slots.into_iter())
            .map(|(name, ty, format)| {
                let append =
                    |layout| saturated(extents[layout as usize].append(self.extent(ty, layout)));
                SlotParts { name, ty, offset: LAYOUTS.map(append), format }
            })
            .collect();
        let ends_open = slots.last().is_some_and(|slot| self.is_open(slot.ty));
        let closed = LAYOUTS.map(|layout| extents[layout as usize].closed(layout));
        self.structs.to_mut().push(StructParts {
            name,
            documentation,
            slots: Cow::Owned(slots),
            size: if ends_open { extents } else { closed }.map(|extent| saturated(extent.size)),
            alignment: closed.map(|extent| extent.alignment),
        });
        TypeRef::Struct(self.structs.len() as u32 - 1)
    }

    /// Adds a pointer target, unless the table already has it, and returns its index.
    pub fn add_target(&mut self, target: TargetParts) -> u32 {
        self.targets.iter().position(|known| *known == target).unwrap_or_else(|| {
            self.targets.to_mut().push(target);
            self.targets.len() - 1
        }) as u32
    }

    /// Adds an enum. The caller adds each enum once.
    pub fn add_enum(&mut self, parts: EnumParts) -> TypeRef {
        self.enums.to_mut().push(parts);
        TypeRef::Enum(self.enums.len() as u32 - 1)
    }

    fn is_open(&self, ty: TypeRef) -> bool {
        matches!(ty, TypeRef::Array(index) if self.arrays[index as usize].length.is_none())
    }
}

pub const fn program(parts: ProgramParts) -> Program {
    embedded(parts, None)
}

/// Where a macro found a program, and how it compiled it.
#[derive(Debug, PartialEq)]
pub struct Origin {
    /// The crate's folder.
    pub folder: &'static str,
    pub written: Written,
    pub guarded: bool,
    pub strip: bool,
    pub debug: bool,
    /// The shader libraries that the sources import from, directly or through others.
    pub dependencies: &'static [Dependency],
    /// The name and the value of each option of `#![define]`.
    pub defines: &'static [(&'static str, &'static str)],
}

impl Origin {
    /// Whether two programs come from the same sources, compiled in the same way.
    pub fn is_beside(&self, other: &Self) -> bool {
        let same_place = match (&self.written, &other.written) {
            (
                Written::Inline { file, line, module },
                Written::Inline { file: a, line: b, module: c },
            ) => (file, line, invocation_of(module)) == (a, b, invocation_of(c)),
            (own, other) => own == other,
        };
        same_place && *self == Self { written: self.written, ..*other }
    }
}

/// The path of the module that a macro made, from the path of a program's module inside that.
fn invocation_of(module: &str) -> &str {
    let start = module.rfind("__clsl_").unwrap_or(0);
    &module[..module[start..].find("::").map_or(module.len(), |length| start + length)]
}

/// Records which shader library a crate refers to as `name`.
#[derive(Debug, PartialEq)]
pub struct Dependency {
    /// The label of the crate that has the dependency. It is empty for the program's own crate.
    pub user: &'static str,
    pub name: &'static str,
    /// The library's package and version, as in `shaderlib@0.1.0`.
    pub label: &'static str,
    pub folder: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Written {
    /// The paths of `include_clsl!`.
    Files(&'static [&'static str]),
    /// An inline invocation of `clsl!`. `module` is the path of the program's own module.
    Inline { file: &'static str, line: u32, module: &'static str },
}

pub const fn embedded(parts: ProgramParts, origin: Option<&'static Origin>) -> Program {
    Program { parts, origin }
}

pub const fn origin_of(program: &Program) -> Option<&'static Origin> {
    program.origin
}

pub fn into_parts(program: Program) -> ProgramParts {
    program.parts
}

pub const fn parts_of(program: &Program) -> &ProgramParts {
    &program.parts
}

/// The sources that a macro compiled, and their options.
#[derive(Clone, Copy, Debug)]
pub struct SourceParts {
    /// Each source's name and text. The first `roots` are the invocation's own.
    pub texts: &'static [(&'static str, &'static str)],
    pub roots: usize,
    /// For each `import`: the name of the importing source, the crate and the path that the `import` names, and the
    /// name of the source that it resolves to.
    pub links: &'static [(&'static str, Option<&'static str>, &'static str, &'static str)],
    pub guarded: bool,
    /// The package and the version of the crate, if `export_clsl!` made this.
    pub label: Option<&'static str>,
    /// The name and the value of each option of `#![define]`.
    pub defines: &'static [(&'static str, &'static str)],
}

pub const fn source(parts: SourceParts) -> crate::Source {
    crate::Source(parts)
}

pub const fn source_parts(source: crate::Source) -> SourceParts {
    source.0
}

pub const fn owned_type(table: TypeTable, reference: TypeRef) -> crate::OwnedType {
    crate::OwnedType { table, reference }
}

pub const fn binding(
    group: u32,
    number: u32,
    kind: BindingKind,
    stages: Stages,
    dynamic: bool,
    count: Option<u32>,
    filterable: bool,
) -> Binding {
    Binding { group, number, kind, stages, dynamic, count, filterable }
}

pub const fn vertex_layout(
    buffer: u32,
    stride: u32,
    step: Step,
    attributes: &'static [VertexAttribute],
) -> VertexLayout {
    VertexLayout { buffer, stride, step, attributes: Cow::Borrowed(attributes) }
}

/// The bytes of `words` in little-endian order. On most hosts this needs no loop, which matters because procedural
/// macros run unoptimised.
pub fn little_endian(words: &[u32]) -> Cow<'_, [u8]> {
    match cfg!(target_endian = "little") {
        true => Cow::Borrowed(bytemuck::cast_slice(words)),
        false => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
    }
}
