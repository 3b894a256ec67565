//! The shaders, and the pipeline that draws the triangle with them.

use std::sync::Arc;

use clsl::vulkano_0_35::{CombinedImageSampler, Shaders, pipeline_layout, vertex_input_state};
use vulkano::buffer::{BufferUsage, Subbuffer};
use vulkano::command_buffer::{CopyBufferToImageInfo, RenderPassBeginInfo};
use vulkano::descriptor_set::DescriptorSet;
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::format::Format;
use vulkano::image::sampler::Sampler;
use vulkano::image::view::ImageView;
use vulkano::image::{Image, ImageUsage};
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::color_blend::ColorBlendState;
use vulkano::pipeline::graphics::viewport::Viewport;
use vulkano::pipeline::{DynamicState, GraphicsPipeline, Pipeline, PipelineBindPoint};
use vulkano::render_pass::{Framebuffer, FramebufferCreateInfo, RenderPass};

use crate::Result;
use crate::gpu::{Commands, Gpu};

clsl::clsl! {
    (define-shader place :vertex
        ((corner :vec2) (uv :vec2) &uniform (angle :float :group :push) (aspect :float :group :push))
      (let ((turn (mat2 (cos angle) (sin angle) (- (sin angle)) (cos angle))))
        (values (vec4 (/ (* turn corner) (vec2 aspect 1)) 0 1) uv)))

    (define-shader paint :fragment ((uv :vec2) &uniform (tint :vec4) (face :sampler2d))
      (* tint (sample face uv)))

    (define-program card :vertex place :fragment paint)
}

pub struct Triangle {
    pass: Arc<RenderPass>,
    pipeline: Arc<GraphicsPipeline>,
    vertices: Subbuffer<[card::Vertex]>,
    set: Arc<DescriptorSet>,
}

/// A board of 8 by 8 squares, whose light ones change color across it.
fn checkerboard(gpu: &Gpu) -> Result<Arc<ImageView>> {
    let texel = |at: u8| match (at % 8, at / 8) {
        (x, y) if (x + y) % 2 == 0 => [255, 80 + 25 * y, 30 * x, 255],
        _ => [60, 50, 110, 255u8],
    };
    let texels = gpu.buffer(BufferUsage::TRANSFER_SRC, (0..64).map(texel))?;
    let image = gpu.image(ImageUsage::TRANSFER_DST | ImageUsage::SAMPLED, [8, 8])?;
    let mut commands = gpu.record()?;
    commands.copy_buffer_to_image(CopyBufferToImageInfo::buffer_image(texels, image.clone()))?;
    gpu.run(commands)?;
    Ok(ImageView::new_default(image)?)
}

impl Triangle {
    pub fn new(gpu: &Gpu, format: Format) -> Result<Self> {
        let device = &gpu.device;
        let pass = vulkano::single_pass_renderpass!(
            device.clone(),
            attachments: { color: { format: format, samples: 1, load_op: Clear, store_op: Store } },
            pass: { color: [color], depth_stencil: {} },
        )?;

        let layout = pipeline_layout(device, &card::PROGRAM)?;
        let info = GraphicsPipelineCreateInfo {
            stages: Shaders::new(device, &card::PROGRAM)?.stages()?.into(),
            vertex_input_state: Some(vertex_input_state(&card::PROGRAM)),
            input_assembly_state: Some(Default::default()),
            viewport_state: Some(Default::default()),
            rasterization_state: Some(Default::default()),
            multisample_state: Some(Default::default()),
            color_blend_state: Some(ColorBlendState::with_attachment_states(1, Default::default())),
            dynamic_state: [DynamicState::Viewport].into_iter().collect(),
            subpass: Some(pass.clone().first_subpass().into()),
            ..GraphicsPipelineCreateInfo::layout(layout.clone())
        };
        let pipeline = GraphicsPipeline::new(device.clone(), None, info)?;

        let corners = [
            card::Vertex { corner: [0.0, -0.9], uv: [0.5, 0.0] },
            card::Vertex { corner: [-0.78, 0.45], uv: [0.0, 1.0] },
            card::Vertex { corner: [0.78, 0.45], uv: [1.0, 1.0] },
        ];
        let vertices = gpu.buffer(BufferUsage::VERTEX_BUFFER, corners)?;
        let material = card::Material { tint: [1.0, 0.9, 0.8, 1.0] };
        let block = gpu.buffer(BufferUsage::UNIFORM_BUFFER, [material])?.index(0);
        let (view, sampler) =
            (checkerboard(gpu)?, Sampler::new(device.clone(), Default::default())?);
        let allocator =
            Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default()));

        let resources = card::vulkano_0_35::material::Resources {
            block,
            face: CombinedImageSampler { view, sampler },
        };
        let set = resources.descriptor_set(allocator, &layout)?;
        Ok(Self { pass, pipeline, vertices, set })
    }

    /// Clears `target`, and draws the triangle turned by `angle`.
    pub fn draw(&self, commands: &mut Commands, target: &Arc<Image>, angle: f32) -> Result<()> {
        let attachments = vec![ImageView::new_default(target.clone())?];
        let framebuffer = Framebuffer::new(
            self.pass.clone(),
            FramebufferCreateInfo { attachments, ..Default::default() },
        )?;
        let [width, height] = framebuffer.extent().map(|pixels| pixels as f32);
        let begin = RenderPassBeginInfo {
            clear_values: vec![Some([0.01, 0.012, 0.02, 1.0].into())],
            ..RenderPassBeginInfo::framebuffer(framebuffer)
        };
        let viewport = Viewport { extent: [width, height], ..Default::default() };
        commands
            .begin_render_pass(begin, Default::default())?
            .set_viewport(0, vec![viewport].into())?;

        let (layout, set) = (self.pipeline.layout(), self.set.clone());
        commands
            .bind_pipeline_graphics(self.pipeline.clone())?
            .bind_descriptor_sets(
                PipelineBindPoint::Graphics,
                layout.clone(),
                card::Material::GROUP,
                set,
            )?
            .push_constants(layout.clone(), 0, card::Push { angle, aspect: width / height })?
            .bind_vertex_buffers(0, self.vertices.clone())?;
        // SAFETY: the buffer has three vertices, and clsl's guards keep the shaders within their resources.
        unsafe { commands.draw(3, 1, 0, 0) }?.end_render_pass(Default::default())?;
        Ok(())
    }
}
