//! A draw with vertices, instances and a texture, on Vulkan 1.1 and 1.3.

use std::sync::Arc;

use clsl::Program;
use clsl::vulkano_0_35::*;
use vulkano::Version;
use vulkano::buffer::BufferUsage;
use vulkano::command_buffer::{CopyImageToBufferInfo, RenderPassBeginInfo};
use vulkano::image::ImageUsage;
use vulkano::image::sampler::Sampler;
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::color_blend::ColorBlendState;
use vulkano::pipeline::graphics::viewport::{Viewport, ViewportState};
use vulkano::pipeline::{GraphicsPipeline, Pipeline, PipelineBindPoint};
use vulkano::render_pass::{Framebuffer, FramebufferCreateInfo, RenderPass};

use super::gpu::{Gpu, physical};

clsl::clsl! {
    #![vulkan = "1.1"]
    (define-shader place :vertex ((corner :vec2) (shade :vec4 :format :unorm8x4 :step :instance :buffer 2))
      (values (vec4 corner 0 1) (* 0.5 (+ corner 1)) shade))
    (define-shader paint :fragment ((uv :vec2) (shade :vec4) &uniform (tint :hvec4) (face :sampler2d))
      (* (float (* tint tint)) shade (sample face uv)))
    (define-program card :vertex place :fragment paint)
}

/// A pass with one target of 8-bit colors.
pub fn pass(gpu: &Gpu) -> Arc<RenderPass> {
    let pass = vulkano::single_pass_renderpass!(
        gpu.device.clone(),
        attachments: {
            color: { format: vulkano::format::Format::R8G8B8A8_UNORM, samples: 1, load_op: DontCare, store_op: Store },
        },
        pass: { color: [color], depth_stencil: {} },
    );
    pass.unwrap()
}

/// A pipeline that draws 1 by 2 pixels.
pub fn pipeline(gpu: &Gpu, program: &Program, pass: &Arc<RenderPass>) -> Arc<GraphicsPipeline> {
    let viewports = vec![Viewport { extent: [1.0, 2.0], ..Default::default() }].into();
    let has_vertices = program.mesh_shape().is_none();
    let info = GraphicsPipelineCreateInfo {
        stages: Shaders::new(&gpu.device, program).unwrap().stages().unwrap().into(),
        vertex_input_state: has_vertices.then(|| vertex_input_state(program)),
        input_assembly_state: has_vertices.then(Default::default),
        viewport_state: Some(ViewportState { viewports, ..Default::default() }),
        rasterization_state: Some(Default::default()),
        multisample_state: Some(Default::default()),
        color_blend_state: Some(ColorBlendState::with_attachment_states(1, Default::default())),
        subpass: Some(pass.clone().first_subpass().into()),
        ..GraphicsPipelineCreateInfo::layout(pipeline_layout(&gpu.device, program).unwrap())
    };
    GraphicsPipeline::new(gpu.device.clone(), None, info).unwrap()
}

/// The halves of the shader need an extension on Vulkan 1.1.
#[test]
fn a_card_is_drawn_with_its_top_row_first() {
    use card::vulkano_0_35::material::Resources;
    for version in [Version::V1_1, Version::V1_3] {
        let gpu = Gpu::of(physical(version), &card::PROGRAM);
        assert_eq!(
            gpu.device.enabled_extensions().khr_shader_float16_int8,
            version == Version::V1_1
        );
        let (pass, target) = (pass(&gpu), gpu.column(ImageUsage::COLOR_ATTACHMENT, [[0; 4]; 2]));
        let pipeline = pipeline(&gpu, &card::PROGRAM, &pass);
        let tint = [1f32, 0.5, 0.0, 1.0].map(Into::into);
        let resources = Resources {
            block: gpu.buffer(BufferUsage::UNIFORM_BUFFER, card::MaterialFields { tint }.into()),
            face: CombinedImageSampler {
                view: gpu.column(ImageUsage::SAMPLED, [[255; 4], [51; 4]]),
                sampler: Sampler::new(gpu.device.clone(), Default::default()).unwrap(),
            },
        };
        let layout = pipeline.layout().clone();
        let set = resources.descriptor_set(gpu.sets.clone(), &layout).unwrap();
        let corners =
            [[-1.0, -1.0], [-1.0, 3.0], [3.0, -1.0]].map(|corner| card::Vertex { corner });
        let shades = [[0; 4], [100, 200, 50, 255]].map(|shade| card::Instance { shade });
        let info =
            FramebufferCreateInfo { attachments: vec![target.clone()], ..Default::default() };
        let begin = RenderPassBeginInfo {
            clear_values: vec![None],
            ..RenderPassBeginInfo::framebuffer(Framebuffer::new(pass, info).unwrap())
        };
        let pixels = gpu.array(BufferUsage::TRANSFER_DST, [[0u8; 4]; 2]);
        gpu.run(|commands| {
            commands.begin_render_pass(begin, Default::default()).unwrap();
            commands.bind_pipeline_graphics(pipeline).unwrap();
            commands
                .bind_descriptor_sets(PipelineBindPoint::Graphics, layout, Resources::GROUP, set)
                .unwrap();
            commands
                .bind_vertex_buffers(0, gpu.array(BufferUsage::VERTEX_BUFFER, corners))
                .unwrap();
            commands.bind_vertex_buffers(2, gpu.array(BufferUsage::VERTEX_BUFFER, shades)).unwrap();
            // SAFETY: the buffers have these vertices and instances.
            unsafe { commands.draw(3, 2, 0, 0) }
                .unwrap()
                .end_render_pass(Default::default())
                .unwrap();
            let copy = CopyImageToBufferInfo::image_buffer(target.image().clone(), pixels.clone());
            commands.copy_image_to_buffer(copy).unwrap();
        });
        assert_eq!(*pixels.read().unwrap(), [[100, 50, 0, 255], [20, 10, 0, 51]]);
    }
}

#[test]
fn other_layouts_are_bound_from_zero() {
    let state = vertex_input_state_of([card::Instance::LAYOUT, card::Vertex::LAYOUT]);
    assert_eq!([0, 1].map(|binding| state.bindings[&binding].stride), [4, 8]);
    assert_eq!([0, 1].map(|location| state.attributes[&location].binding), [1, 0]);
}
