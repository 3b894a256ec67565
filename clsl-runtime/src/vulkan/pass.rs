//! Makes a graphics pipeline, and records one draw with it.

use ash::vk;
use clsl_ash::ash_0_38::{SpecializationMap, VertexInputState, shader_stages};
use clsl_types::{Feature, Program, VertexLayout};

use super::attachments::Attachment;
use super::descriptors::Bindings;
use super::draw::{Cull, Draw, Topology};
use super::error::Result;
use super::image::comparison;
use super::job::Job;

pub(super) struct Pass<'a> {
    pub program: &'a Program,
    pub bindings: &'a Bindings,
    pub draw: &'a Draw,
    pub buffers: &'a [(VertexLayout, &'a [u8])],
    pub colors: &'a [Attachment],
    pub depth: Option<Attachment>,
    pub sample_mask: u64,
}

impl Pass<'_> {
    pub fn area(&self) -> vk::Rect2D {
        let [width, height] = self.draw.size;
        vk::Extent2D { width, height }.into()
    }

    fn topology(&self) -> vk::PrimitiveTopology {
        match self.draw.topology {
            _ if self.program.patch_size().is_some() => vk::PrimitiveTopology::PATCH_LIST,
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
            Topology::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
            Topology::LinesAdjacency => vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY,
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
            Topology::TrianglesAdjacency => vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY,
        }
    }
}

impl Job<'_> {
    pub fn record(&self, pass: &Pass<'_>) -> Result<()> {
        let (raw, commands, draw) = (self.raw, self.commands, pass.draw);
        let point = vk::PipelineBindPoint::GRAPHICS;
        let target = self.target(pass)?;
        // A multiview pass starts with nothing bound, so bind only after it has begun.
        unsafe {
            raw.cmd_begin_render_pass(commands, &target.begin_info(), vk::SubpassContents::INLINE)
        };
        let layout = self.bind(pass.program, point, pass.bindings)?;
        let pipeline = self.graphics_pipeline(pass, layout, target.render_pass)?;
        unsafe { raw.cmd_bind_pipeline(commands, point, pipeline) };
        for (slot, (_, bytes)) in (0..).zip(pass.buffers) {
            let buffer = self.buffer(bytes, vk::BufferUsageFlags::VERTEX_BUFFER)?;
            unsafe { raw.cmd_bind_vertex_buffers(commands, slot, &[buffer.handle], &[0]) };
        }
        if let Some(indices) = &draw.indices {
            let usage = vk::BufferUsageFlags::INDEX_BUFFER;
            let buffer = self.buffer(bytemuck::cast_slice(indices), usage)?;
            unsafe { raw.cmd_bind_index_buffer(commands, buffer.handle, 0, vk::IndexType::UINT32) };
        }
        let (instances, first) = (draw.instances.len() as u32, draw.instances.start);
        unsafe {
            if pass.program.mesh_shape().is_some() {
                let [x, y, z] = draw.workgroups;
                let meshes = ash::ext::mesh_shader::Device::new(&self.device.instance.raw, raw);
                meshes.cmd_draw_mesh_tasks(commands, x, y, z);
            } else if let Some(indices) = &draw.indices {
                raw.cmd_draw_indexed(commands, indices.len() as u32, instances, 0, 0, first);
            } else {
                let vertices = &draw.vertices;
                raw.cmd_draw(commands, vertices.len() as u32, instances, vertices.start, first);
            }
            raw.cmd_end_render_pass(commands);
        }
        self.barrier();
        Ok(())
    }

    fn graphics_stages(
        &self,
        program: &Program,
    ) -> Result<Vec<vk::PipelineShaderStageCreateInfo<'static>>> {
        let has_vertices = program.stages().iter().any(|stage| stage.facts().places_vertices);
        let cover = (!has_vertices).then(|| self.device.cover()).transpose()?;
        cover
            .into_iter()
            .chain([program])
            .flat_map(shader_stages)
            .map(|stage| self.shader(stage))
            .collect()
    }

    fn graphics_pipeline(
        &self,
        pass: &Pass<'_>,
        layout: vk::PipelineLayout,
        render_pass: vk::RenderPass,
    ) -> Result<vk::Pipeline> {
        let draw = pass.draw;
        let map = SpecializationMap::new(pass.program);
        let values = map.info(&pass.bindings.specialization);
        let stages = self.graphics_stages(pass.program)?.into_iter();
        let stages: Vec<_> = stages.map(|stage| stage.specialization_info(&values)).collect();
        let buffers = VertexInputState::from_layouts(pass.buffers.iter().map(|(layout, _)| layout));
        let vertex_input = buffers.create_info();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(pass.topology());
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(pass.program.patch_size().unwrap_or(1));
        let [width, height] = draw.size.map(|length| length as f32);
        let width = width / draw.viewports as f32;
        let column = |index| {
            vk::Viewport::default()
                .x(index as f32 * width)
                .width(width)
                .height(height)
                .max_depth(1.0)
        };
        let viewports: Vec<_> = (0..draw.viewports).map(column).collect();
        let scissors = vec![pass.area(); viewports.len()];
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .cull_mode(match draw.cull {
                Cull::Nothing => vk::CullModeFlags::NONE,
                Cull::Front => vk::CullModeFlags::FRONT,
                Cull::Back => vk::CullModeFlags::BACK,
            });
        let sample_mask = [pass.sample_mask as u32, (pass.sample_mask >> 32) as u32];
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(draw.samples))
            .sample_mask(&sample_mask);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(draw.depth_test.is_some())
            .depth_write_enable(draw.depth_test.is_some())
            .depth_compare_op(comparison(draw.depth_test.unwrap_or_default()));
        let needs = |feature| pass.program.features().contains(&feature);
        let blending = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let blending = match needs(Feature::DualSourceBlending) {
            true => blending
                .blend_enable(true)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
                .dst_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA),
            false => blending,
        };
        let blending = vec![blending; pass.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blending);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .render_pass(render_pass);
        // Without this state, the pipeline ignores the shading rate that a primitive asks for.
        let mut rate = vk::PipelineFragmentShadingRateStateCreateInfoKHR::default()
            .fragment_size(vk::Extent2D { width: 1, height: 1 })
            .combiner_ops([
                vk::FragmentShadingRateCombinerOpKHR::REPLACE,
                vk::FragmentShadingRateCombinerOpKHR::KEEP,
            ]);
        if needs(Feature::PrimitiveShadingRates) {
            info = info.push_next(&mut rate);
        }
        self.own_pipeline(unsafe {
            self.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        })
    }
}
