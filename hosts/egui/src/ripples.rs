//! A widget that a clsl shader paints.

use clsl::Stage;
use clsl::bytemuck::bytes_of;
use clsl::wgpu_30::{PipelineLayout, UniformBuffer, shader_module};
use eframe::egui;
use eframe::egui_wgpu::{self, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};

clsl::clsl! {
    #![target(webgpu)]
    (define-shader cover :vertex ()
      "One triangle that covers the viewport, which egui sets to the widget."
      (let ((at (vec2 (if (= (vertex-index) 1) 3.0 -1) (if (= (vertex-index) 2) 3.0 -1))))
        (values (vec4 at 0 1) at)))

    (define-shader paint :fragment
        ((at :vec2) &uniform (size :vec2) (time :float) (rings :float) (tint :vec3))
      (let* ((point (/ (* at size) (y size)))
             (left (sin (- (* rings (distance point (vec2 -0.4 0))) time)))
             (right (sin (- (* rings (distance point (vec2 0.4 0))) time))))
        (vec4 (* tint (+ 0.5 (* 0.25 (+ left right)))) 1)))

    (define-program waves :vertex cover :fragment paint)
}

/// The pipeline and the uniform buffer of one widget.
#[derive(Clone)]
pub struct Ripples {
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Ripples {
    pub fn new(state: &RenderState) -> Self {
        let (device, program) = (&state.device, &waves::webgpu::PROGRAM);
        let layout = PipelineLayout::new(device, program);
        let module = device.create_shader_module(shader_module(program));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout.handle()),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(program.entry_point(Stage::Vertex)),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(program.entry_point(Stage::Fragment)),
                compilation_options: Default::default(),
                targets: &[Some(state.target_format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<waves::Material>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let resources =
            waves::wgpu_30::material::Resources { block: UniformBuffer::new(&buffer, 0) };
        let group = resources.bind_group(device, &layout);
        Self { pipeline, buffer, group }
    }

    /// Fills the rest of `ui`.
    pub fn show(&self, ui: &mut egui::Ui, rings: f32, tint: [f32; 3]) {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
        let time = 3.0 * ui.input(|input| input.time) as f32;
        let material = waves::MaterialFields { size: rect.size().into(), time, rings, tint }.into();
        let paint = Paint { ripples: self.clone(), material };
        ui.painter().add(egui_wgpu::Callback::new_paint_callback(rect, paint));
    }
}

/// What is drawn in one frame.
struct Paint {
    ripples: Ripples,
    material: waves::Material,
}

impl CallbackTrait for Paint {
    fn prepare(
        &self,
        _: &wgpu::Device,
        queue: &wgpu::Queue,
        _: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        _: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        queue.write_buffer(&self.ripples.buffer, 0, bytes_of(&self.material));
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        pass.set_pipeline(&self.ripples.pipeline);
        pass.set_bind_group(waves::Material::GROUP, &self.ripples.group, &[]);
        pass.draw(0..3, 0..1);
    }
}
