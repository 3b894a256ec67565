//! The plain data behind a [`Program`]: the least that the compiler must say.
//!
//! Every field is public and every list is a `Cow`, so that one struct expression makes a program
//! either in a `static` or from owned data. What can be worked out from these is left to accessors.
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
    /// In the order that the stages run.
    pub shaders: List<ShaderParts>,
    pub workgroup_size: Option<[u32; 3]>,
    pub subgroups: SubgroupParts,
    pub rays: RayParts,
    pub patch_size: Option<u32>,
    pub mesh: Option<crate::MeshShape>,
    pub shared_size: Option<u32>,
    /// The bytes of the shared variables. It is empty unless they depend on specializations.
    pub shared_formula: List<crate::formula::Term>,
    /// For each array whose length is specialized: that length if it is too long, and else 0.
    pub excess_formulas: List<List<crate::formula::Term>>,
    pub varying_count: Option<u32>,
    /// Sorted, each once.
    pub features: List<Feature>,
    /// In any order.
    pub inputs: List<InputParts>,
    /// The groups that uniforms and resources index, by set. One that nothing indexes is ignored.
    pub groups: List<GroupParts>,
    /// In the order of their offsets within each group.
    pub uniforms: List<UniformParts>,
    /// In the order of their bindings within each group.
    pub resources: List<ResourceParts>,
    /// In the order of their ids.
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
    /// For WebGPU, the first stage has that of all.
    pub source: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputParts {
    pub name: Text,
    pub ty: TypeRef,
    pub location: u32,
    pub step: Step,
    pub format: Option<VertexFormat>,
    /// Its `:buffer`, if it has one.
    pub buffer: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpecializationParts {
    pub name: Text,
    pub scalar: Scalar,
    pub id: u32,
    pub offset: u32,
    pub default: f64,
    /// What `default` misses of an integer of 64 bits.
    pub default_rest: i32,
    pub axes: [bool; 3],
    pub documentation: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupParts {
    /// The keyword without its colon.
    pub name: Text,
    /// `None` for push constants.
    pub set: Option<u32>,
    pub fixed: bool,
    /// Of its block.
    pub dynamic: bool,
    /// Whether it has a block, and that has the scalar layout.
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
    /// As [`Uniform::default_value`](crate::Uniform::default_value) gives it.
    pub default: Option<List<f64>>,
    pub documentation: Option<Text>,
    pub metadata: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResourceParts {
    pub name: Text,
    /// A texture, an image, or else what a buffer holds.
    pub ty: TypeRef,
    /// An index into the program's groups.
    pub group: u32,
    pub binding: u32,
    pub dynamic: bool,
    /// `Read` for a texture.
    pub access: Access,
    /// Whether it is a uniform buffer, of `:storage :uniform`.
    pub is_uniform: bool,
    /// Whether it is a buffer with the scalar layout.
    pub is_scalar: bool,
    pub aliases: List<AliasParts>,
    /// Of an array of buffers, whose `ty` is that of each: its count, unless the host chooses that.
    pub buffers: Option<Option<u32>>,
    /// Of a subpass input.
    pub attachment: u32,
    /// False for a texture or a sampler with `:filterable nil`.
    pub is_filterable: bool,
    /// For OpenGL, of a texture with no sampler: an index into the program's resources.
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
    /// The scalar, the columns, the rows.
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
    /// Whether it compares.
    Sampler(bool),
    UnformattedImage(TextureShape),
    SubpassInput(TextureShape),
    AccelerationStructure,
}

/// A program's arrays and structs, each after those that it holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeTable {
    pub arrays: List<ArrayParts>,
    pub structs: List<StructParts>,
    pub enums: List<EnumParts>,
    pub targets: List<TargetParts>,
}

/// What a pointer or a slice reaches. It may be a struct that comes after the one that holds the address.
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
    /// The keywords without their colons. Flags have at most 32.
    pub members: List<Text>,
}

/// Here and below, an array holds a measure in each layout. They are stored because a
/// struct may hold another twice, so that working them out on demand takes exponential time.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayParts {
    pub element: TypeRef,
    /// `None` for a runtime array.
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
    /// How a vertex buffer holds it, if it has a `:format`.
    pub format: Option<VertexFormat>,
}

impl TypeTable {
    /// Lays out an array and adds it, unless the table has it.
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

    /// Adds a target, unless the table has it, and gives its index.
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

/// Says which shader library a crate calls `name`.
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
    /// `module` is the path of the program's own module.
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

/// What a macro compiled.
#[derive(Clone, Copy, Debug)]
pub struct SourceParts {
    /// Each source's name and text. The first `roots` are the invocation's own.
    pub texts: &'static [(&'static str, &'static str)],
    pub roots: usize,
    /// For each `import`: the name of its source, its crate and its path, and the name of what it finds.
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

/// The bytes of `words`, each word's lowest first. On most hosts that takes no loop, which matters
/// in a macro, since that runs unoptimised.
pub fn little_endian(words: &[u32]) -> Cow<'_, [u8]> {
    match cfg!(target_endian = "little") {
        true => Cow::Borrowed(bytemuck::cast_slice(words)),
        false => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
    }
}
