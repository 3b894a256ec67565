//! A compiled program: its code, and the reflection that a pipeline needs.

use alloc::vec::Vec;
use core::ffi::CStr;
use core::fmt;

use crate::parts::{Origin, ProgramParts, ShaderParts};
use crate::{
    Binding, Block, ClipSpace, Enum, Feature, Group, Resource, Specialization, Stage, Stages,
    Struct, Target, Uniform, VertexInput, VertexLayout, VulkanVersion,
};

/// The stages that draw or compute together, compiled for one target.
///
/// It is the same type whether a macro embedded it or it was compiled at run time, and it never
/// changes.
#[derive(Clone)]
pub struct Program {
    pub(crate) parts: ProgramParts,
    pub(crate) origin: Option<&'static Origin>,
}

impl Program {
    /// The program's name, from its `define-program` or from its only shader.
    pub fn name(&self) -> &str {
        &self.parts.name
    }

    /// The documentation string of the program's `define-program`, or of its only shader.
    pub fn documentation(&self) -> Option<&str> {
        self.parts.documentation.as_deref()
    }

    /// The API that the program is compiled for.
    pub fn target(&self) -> Target {
        self.parts.target
    }

    /// The oldest Vulkan version that the program runs on. It is `None` for other targets.
    pub fn vulkan_version(&self) -> Option<VulkanVersion> {
        self.parts.vulkan
    }

    /// The extensions that provide the program's [`features`](Self::features) on a device created for its
    /// [`vulkan_version`](Self::vulkan_version), sorted by name.
    pub fn vulkan_extensions(&self) -> Vec<&'static CStr> {
        self.parts.vulkan.map(|version| version.extensions(self.features())).unwrap_or_default()
    }

    /// Which way y points in the positions that the shader source computes, and so in the host's projection.
    pub fn clip_space(&self) -> ClipSpace {
        self.parts.clip_space
    }

    /// The program's stages.
    pub fn stages(&self) -> Stages {
        self.parts.shaders.iter().map(|shader| shader.stage).collect()
    }

    /// The name of the shader of `stage`. If a ray program has several shaders of that stage, this method and the
    /// others that take a stage use the first.
    pub fn shader_name(&self, stage: Stage) -> Option<&str> {
        self.shader(stage).map(|shader| &*shader.name)
    }

    /// The SPIR-V module of `stage`, whose entry point is `main`.
    ///
    /// The result is `None` for a program that was read from its reflection alone.
    pub fn spirv(&self, stage: Stage) -> Option<&[u32]> {
        self.shader(stage).map(|shader| &*shader.spirv).filter(|words| !words.is_empty())
    }

    /// The source text of `stage`, for a target that takes text. For WebGPU all stages share one text.
    pub fn source(&self, stage: Stage) -> Option<&str> {
        let own = self.shader(stage)?;
        let holder =
            if self.target() == Target::WebGpu { self.parts.shaders.first()? } else { own };
        Some(&*holder.source).filter(|source| !source.is_empty())
    }

    /// The name of the entry point of `stage`. It is `main`, except for WebGPU, where it is the stage's name followed
    /// by `_main`, as in `vertex_main`.
    pub fn entry_point(&self, stage: Stage) -> &'static str {
        stage.facts().wgsl_entry.filter(|_| self.target() == Target::WebGpu).unwrap_or("main")
    }

    fn shader(&self, stage: Stage) -> Option<&ShaderParts> {
        self.parts.shaders.iter().find(|shader| shader.stage == stage)
    }

    /// The size of the workgroups that the host dispatches: that of the compute shader, of the task shader, or else of
    /// the mesh shader. If the size is specialized, this is the default.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        self.parts.workgroup_size
    }

    /// The number of vertices in each input patch, for a program with tessellation.
    pub fn patch_size(&self) -> Option<u32> {
        self.parts.patch_size
    }

    /// The features that a device must support and enable to run the program.
    pub fn features(&self) -> &[Feature] {
        &self.parts.features
    }

    /// The vertex shader's inputs, in the order of their locations.
    pub fn vertex_inputs(&self) -> impl Iterator<Item = VertexInput<'_>> {
        self.declared_inputs().filter(|input| input.is_present())
    }

    /// The vertex inputs of all its variants, in the order of their locations.
    fn declared_inputs(&self) -> impl Iterator<Item = VertexInput<'_>> {
        let mut inputs: Vec<_> = self.parts.inputs.iter().collect();
        inputs.sort_by_key(|input| input.location);
        inputs.into_iter().map(|parts| VertexInput { program: &self.parts, parts })
    }

    /// The layouts of the vertex buffers that feed the inputs, ordered by [slot](VertexLayout::buffer). A buffer that
    /// would hold no input is left out.
    pub fn vertex_layouts(&self) -> impl Iterator<Item = VertexLayout> {
        let mut slots: Vec<_> = self.vertex_inputs().map(VertexInput::buffer).collect();
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().map(|slot| VertexLayout::new(self.declared_inputs(), slot))
    }

    /// The groups in which the program has a uniform block or a resource, ordered by set.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        (0..self.parts.groups.len() as u32)
            .map(|index| Group { program: &self.parts, index })
            .filter(|group| group.block().is_some() || group.resources().next().is_some())
    }

    /// The uniform blocks, in the order of their sets.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.groups().filter_map(Group::block)
    }

    /// The block of the group whose keyword, without its colon, is `group`.
    pub fn block(&self, group: &str) -> Option<Block<'_>> {
        self.blocks().find(|block| block.group().name() == group)
    }

    /// The members of every block, block by block.
    pub fn uniforms(&self) -> impl Iterator<Item = Uniform<'_>> {
        self.blocks().flat_map(Block::uniforms)
    }

    /// The member of a block that has this name.
    pub fn uniform(&self, name: &str) -> Option<Uniform<'_>> {
        self.uniforms().find(|uniform| uniform.name() == name)
    }

    /// The textures, samplers, storage images and buffers, group by group.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        self.groups().flat_map(Group::resources)
    }

    /// The resource that has this name.
    pub fn resource(&self, name: &str) -> Option<Resource<'_>> {
        self.resources().find(|resource| resource.name() == name)
    }

    /// Every binding of every group.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        self.groups().flat_map(Group::bindings)
    }

    /// The entries of each bind group's layout, indexed by group from 0. An unused group that comes before the last
    /// used one has no entries.
    pub fn layout_entries(&self) -> Vec<Vec<Binding>> {
        let mut groups: Vec<Vec<Binding>> = Vec::new();
        for binding in self.bindings() {
            let index = binding.group() as usize;
            groups.resize(groups.len().max(index + 1), Vec::new());
            groups[index].push(binding);
        }
        groups
    }

    /// The specialization constants that the program reads, ordered by id.
    pub fn specializations(&self) -> impl Iterator<Item = Specialization<'_>> {
        self.parts.specializations.iter().map(|parts| Specialization { parts })
    }

    /// The specialization that has this name.
    pub fn specialization(&self, name: &str) -> Option<Specialization<'_>> {
        self.specializations().find(|one| one.name() == name)
    }

    /// The size in bytes of the values of all the program's specialization constants.
    pub fn specialization_size(&self) -> u32 {
        let end = self.specializations().map(|one| one.offset() + one.size()).max().unwrap_or(0);
        end.next_multiple_of(self.specializations().map(Specialization::size).max().unwrap_or(4))
    }

    /// The struct types in the program's inputs, uniforms and resources. Each comes after the structs that it contains.
    pub fn structs(&self) -> impl Iterator<Item = Struct<'_>> {
        let table = &self.parts.types;
        table.structs.iter().map(move |parts| Struct { table, parts })
    }

    /// The enum and flags types in the program's inputs, uniforms and resources.
    pub fn enums(&self) -> impl Iterator<Item = Enum<'_>> {
        self.parts.types.enums.iter().map(|parts| Enum { parts })
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Program")
            .field("name", &self.name())
            .field("target", &self.target())
            .field("stages", &self.stages())
            .finish_non_exhaustive()
    }
}
