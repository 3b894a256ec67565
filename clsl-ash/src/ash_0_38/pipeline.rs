//! The parts of a pipeline that a program decides: its stages and its vertex input.

use alloc::vec::Vec;
use core::borrow::Borrow;

use ash::vk;

use super::{stage_flags, vertex_format};
use clsl_types::{Program, Stage, Step, VertexLayout};

/// The shaders of `program`, in the order that they run. For a ray program, this is the order that the indices in
/// [`ShaderBindingTable::groups`](super::ShaderBindingTable::groups) refer to.
pub fn shader_stages(program: &Program) -> impl Iterator<Item = ShaderStage<'_>> {
    (program.shaders()).filter_map(move |one| {
        Some(ShaderStage { stage: one.stage(), words: one.spirv()?, program })
    })
}

/// One of [`shader_stages`].
#[derive(Clone, Copy, Debug)]
pub struct ShaderStage<'a> {
    stage: Stage,
    words: &'a [u32],
    program: &'a Program,
}

impl<'a> ShaderStage<'a> {
    /// Which stage it is.
    pub fn stage(self) -> Stage {
        self.stage
    }

    /// The argument of `create_shader_module`.
    pub fn module_info(self) -> vk::ShaderModuleCreateInfo<'a> {
        vk::ShaderModuleCreateInfo::default().code(self.words)
    }

    /// The create-info of the pipeline stage, given the module created from [`module_info`](Self::module_info). It
    /// requires the subgroup size that the program asks for, and full subgroups if the program needs them.
    pub fn create_info(
        self,
        module: vk::ShaderModule,
    ) -> vk::PipelineShaderStageCreateInfo<'static> {
        let info = vk::PipelineShaderStageCreateInfo::default()
            .stage(stage_flags(self.stage.into()))
            .module(module)
            .name(c"main");
        super::subgroups::require(self.program, info)
    }
}

/// The vertex buffers of a pipeline, and their attributes.
#[derive(Debug)]
pub struct VertexInputState {
    buffers: Vec<vk::VertexInputBindingDescription>,
    attributes: Vec<vk::VertexInputAttributeDescription>,
}

impl VertexInputState {
    /// The buffers of [`Program::vertex_layouts`], each bound at its own [slot](VertexLayout::buffer).
    pub fn new(program: &Program) -> Self {
        Self::bound(program.vertex_layouts().map(|layout| (layout.buffer(), layout)))
    }

    /// A buffer for each of `layouts`, bound from 0 in that order.
    pub fn from_layouts(layouts: impl IntoIterator<Item: Borrow<VertexLayout>>) -> Self {
        Self::bound((0..).zip(layouts))
    }

    fn bound(layouts: impl Iterator<Item = (u32, impl Borrow<VertexLayout>)>) -> Self {
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, layout) in layouts {
            let layout: &VertexLayout = layout.borrow();
            let input_rate = match layout.step() {
                Step::Vertex => vk::VertexInputRate::VERTEX,
                Step::Instance => vk::VertexInputRate::INSTANCE,
            };
            let stride = layout.stride();
            buffers.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.extend(layout.attributes().iter().map(|attribute| {
                vk::VertexInputAttributeDescription {
                    location: attribute.location,
                    binding,
                    format: vertex_format(attribute.format),
                    offset: attribute.offset,
                }
            }));
        }
        Self { buffers, attributes }
    }

    /// The buffers.
    pub fn bindings(&self) -> &[vk::VertexInputBindingDescription] {
        &self.buffers
    }

    /// The attributes, buffer by buffer.
    pub fn attributes(&self) -> &[vk::VertexInputAttributeDescription] {
        &self.attributes
    }

    /// The `vertex_input_state` of a graphics pipeline.
    pub fn create_info(&self) -> vk::PipelineVertexInputStateCreateInfo<'_> {
        vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.buffers)
            .vertex_attribute_descriptions(&self.attributes)
    }
}

/// Where each of a program's specializations is, in the bytes of its generated `Specialization`.
#[derive(Debug)]
pub struct SpecializationMap {
    entries: Vec<vk::SpecializationMapEntry>,
    size: usize,
}

impl SpecializationMap {
    /// The map of `program`'s specialization constants.
    pub fn new(program: &Program) -> Self {
        let entries = program.specializations().map(|one| vk::SpecializationMapEntry {
            constant_id: one.id(),
            offset: one.offset(),
            size: one.size() as usize,
        });
        Self { entries: entries.collect(), size: program.specialization_size() as usize }
    }

    /// The `specialization_info` of each stage. `values` are the bytes of the program's `Specialization`.
    ///
    /// # Panics
    ///
    /// If `values` does not have the size of the program's `Specialization`.
    pub fn info<'a>(&'a self, values: &'a [u8]) -> vk::SpecializationInfo<'a> {
        assert_eq!(
            values.len(),
            self.size,
            "these are not the bytes of this program's `Specialization`"
        );
        vk::SpecializationInfo::default().map_entries(&self.entries).data(values)
    }
}
