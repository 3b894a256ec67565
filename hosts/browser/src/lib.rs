//! A turning globe that wgpu draws in a canvas. `cargo xtask browser --serve` builds and serves it.

use clsl::Stage;
use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::wgpu_31::{self, PipelineLayout, SampledTexture, UniformBuffer, VertexBuffers};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use globe::webgpu::PROGRAM;
use globe::wgpu_31::material::Resources;

clsl::clsl! {
    #![target(webgpu)]

    (define-shader place :vertex ((corner :vec2))
      (values (vec4 (* 0.9 corner) 0 1) corner))

    (define-shader paint :fragment ((p :vec2) &uniform (sun :vec3) (turns :float) (land :sampler2d))
      (let ((height (- 1 (dot p p))))
        (when (minusp height) (discard))
        (let* ((normal (vec3 p (sqrt height)))
               (half-turn (float pi 1.0))
               (longitude (/ (atan (x normal) (z normal)) (* 2 half-turn)))
               (latitude (/ (acos (- (y normal))) half-turn))
               (color (sample land (vec2 (fract (- longitude turns)) latitude))))
          (vec4 (* (swizzle color :xyz) (+ 0.15 (* 0.85 (max 0 (dot normal sun))))) 1))))

    (define-program globe :vertex place :fragment paint)
}

/// The square that holds the globe, as a strip of two triangles.
const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
/// The direction of the light, which is at the upper left.
const SUN: [f32; 3] = [-0.48, -0.6, 0.64];
const SECONDS_PER_TURN: f64 = 20.0;

/// All that the page needs to draw a frame.
#[wasm_bindgen]
pub struct Scene {
    surface: wgpu::Surface<'static>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    block: wgpu::Buffer,
    corners: wgpu::Buffer,
}

#[wasm_bindgen]
impl Scene {
    /// Asks the browser for a device that draws in `canvas`.
    pub async fn open(canvas: HtmlCanvasElement) -> Result<Scene, JsError> {
        let (width, height) = (canvas.width(), canvas.height());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let adapter = instance.request_adapter(&Default::default()).await?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: wgpu_31::required_features(&PROGRAM),
            required_limits: wgpu_31::required_limits(&PROGRAM),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&wanted).await?;

        let configuration = surface.get_default_config(&adapter, width, height);
        let configuration =
            configuration.ok_or_else(|| JsError::new("the adapter cannot draw in a canvas"))?;
        surface.configure(&device, &configuration);

        let buffer = |contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let first = globe::Material::default();
        let block =
            buffer(bytes_of(&first), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let vertices = CORNERS.map(|corner| globe::Vertex { corner });
        let corners = buffer(cast_slice(&vertices), wgpu::BufferUsages::VERTEX);
        let view = land(&device, &queue);
        let sampler = device.create_sampler(&Default::default());

        let layout = PipelineLayout::new(&device, &PROGRAM);
        let resources = Resources {
            block: UniformBuffer::new(&block, 0),
            land: SampledTexture { view: &view, sampler: &sampler },
        };
        let group = resources.bind_group(&device, &layout);
        let pipeline = pipeline(&device, &layout, configuration.format);
        Ok(Scene { surface, device, queue, pipeline, group, block, corners })
    }

    /// Draws the globe as it stands at this time.
    pub fn draw(&self, seconds: f64) -> Result<(), JsError> {
        let (wgpu::CurrentSurfaceTexture::Success(picture)
        | wgpu::CurrentSurfaceTexture::Suboptimal(picture)) = self.surface.get_current_texture()
        else {
            return Err(JsError::new("the canvas has no texture to draw in"));
        };
        let turns = (seconds / SECONDS_PER_TURN).fract() as f32;
        let block: globe::Material = globe::MaterialFields { sun: SUN, turns }.into();
        self.queue.write_buffer(&self.block, 0, bytes_of(&block));

        let target = wgpu::RenderPassColorAttachment {
            view: &picture.texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r: 0.04, g: 0.04, b: 0.12, a: 1.0 }),
                store: wgpu::StoreOp::Store,
            },
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(Resources::GROUP, &self.group, &[]);
        pass.set_vertex_buffer(0, self.corners.slice(..));
        pass.draw(0..4, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(picture);
        Ok(())
    }
}

/// A map of 12 by 6 squares. White alternates with orange in the north, and with blue in the south.
fn land(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
    let square = |column: u32, row: u32| match ((column + row) % 2, row < 3) {
        (0, _) => [255u8, 255, 255, 255],
        (_, true) => [255, 140, 40, 255],
        (_, false) => [40, 140, 255, 255],
    };
    let texels: Vec<_> = (0..72).map(|at| square(at % 12, at / 12)).collect();
    let wanted = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 12, height: 6, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device
        .create_texture_with_data(queue, &wanted, Default::default(), cast_slice(&texels))
        .create_view(&Default::default())
}

fn pipeline(
    device: &wgpu::Device,
    layout: &PipelineLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu_31::shader_module(&PROGRAM));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout.handle()),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(PROGRAM.entry_point(Stage::Vertex)),
            compilation_options: Default::default(),
            buffers: &VertexBuffers::new(&PROGRAM).layouts(),
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(PROGRAM.entry_point(Stage::Fragment)),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
