//! A render target with a depth buffer, and the pipeline state that does not depend on the shaders.

use ash::vk;

use super::memory::{COLOR, Image};
use super::{Gpu, Result};

/// The only depth format that every device can draw into.
const DEPTH: vk::Format = vk::Format::D16_UNORM;

pub struct Target {
    pub color: Image,
    depth: Image,
}

impl Target {
    pub fn new(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<Self> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let (extent, usage) = (vk::Extent2D { width, height }, Usage::COLOR_ATTACHMENT);
        let color = gpu.image(extent, (COLOR, Aspect::COLOR), usage | Usage::TRANSFER_SRC)?;
        let depth = gpu.image(extent, (DEPTH, Aspect::DEPTH), Usage::DEPTH_STENCIL_ATTACHMENT)?;
        Ok(Self { color, depth })
    }

    /// Completes `info`, which has stages, vertex input and a layout, to draw opaque triangles here.
    pub fn pipeline(
        &self,
        gpu: &Gpu,
        info: vk::GraphicsPipelineCreateInfo<'_>,
    ) -> Result<vk::Pipeline> {
        let extent = self.color.extent;
        let whole = vk::Viewport::default().width(extent.width as f32).height(extent.height as f32);
        let (viewports, scissors) = ([whole.max_depth(1.0)], [extent.into()]);
        let view = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let triangles = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let filled = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let one_sample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let nearest = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let colors = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let opaque = vk::PipelineColorBlendStateCreateInfo::default().attachments(&colors);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR])
            .depth_attachment_format(DEPTH);
        let infos = [info
            .viewport_state(&view)
            .input_assembly_state(&triangles)
            .rasterization_state(&filled)
            .multisample_state(&one_sample)
            .depth_stencil_state(&nearest)
            .color_blend_state(&opaque)
            .push_next(&mut formats)];
        let cache = vk::PipelineCache::null();
        let made = unsafe { gpu.device.create_graphics_pipelines(cache, &infos, None) };
        let first = made.map(|all| all[0]).map_err(|(_, error)| error);
        Ok(gpu.own(first, ash::Device::destroy_pipeline)?)
    }

    /// Clears to `background`, draws what `record` records, and leaves the picture ready to copy.
    pub fn render(
        &self,
        gpu: &Gpu,
        commands: vk::CommandBuffer,
        background: [f32; 4],
        record: impl FnOnce(vk::CommandBuffer),
    ) {
        use vk::ImageLayout as Layout;
        let Self { color, depth } = self;
        let (device, drawn) = (&gpu.device, Layout::ATTACHMENT_OPTIMAL);
        let attachment = |image: &Image, clear| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(drawn)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .clear_value(clear)
        };
        let background = vk::ClearValue { color: vk::ClearColorValue { float32: background } };
        let depth_stencil = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
        let colors = [attachment(color, background)];
        let depths = attachment(depth, vk::ClearValue { depth_stencil });
        let rendering = vk::RenderingInfo::default()
            .render_area(color.extent.into())
            .layer_count(1)
            .color_attachments(&colors)
            .depth_attachment(&depths);
        gpu.transition(commands, color, Layout::UNDEFINED, drawn);
        gpu.transition(commands, depth, Layout::UNDEFINED, drawn);
        unsafe { device.cmd_begin_rendering(commands, &rendering) };
        record(commands);
        unsafe { device.cmd_end_rendering(commands) };
        gpu.transition(commands, color, drawn, Layout::TRANSFER_SRC_OPTIMAL);
    }

    /// As [`Self::render`], and gives the picture's bytes.
    pub fn draw(
        &self,
        gpu: &Gpu,
        background: [f32; 4],
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<Vec<u8>> {
        let (device, color) = (&gpu.device, &self.color);
        let mut bytes = vec![0; (4 * color.extent.width * color.extent.height) as usize];
        let copy = gpu.buffer(&bytes, vk::BufferUsageFlags::TRANSFER_DST)?;
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let to_host = vk::DependencyInfo::default().memory_barriers(&to_host);
        gpu.run(|commands| unsafe {
            self.render(gpu, commands, background, record);
            let (copied, regions) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, [color.whole()]);
            device.cmd_copy_image_to_buffer(commands, color.handle, copied, copy.handle, &regions);
            device.cmd_pipeline_barrier2(commands, &to_host);
        })?;
        unsafe { copy.mapped.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(bytes)
    }
}
