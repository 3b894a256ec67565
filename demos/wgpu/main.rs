//! A textured cube in wgpu, which redraws when the shaders below are saved. Run it, and edit them.

use std::error::Error;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::wgpu_31::{self, PipelineLayout, SampledTexture, UniformBuffer, VertexBuffers};
use clsl::{Program, Stage};
use clsl_runtime::Reloader;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use cube::webgpu::PROGRAM;
use cube::wgpu_31::{frame, material};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

clsl::clsl! {
    #![target(webgpu)]

    (define-function turn ((point :vec3) (angle :float))
      (let ((spun (vec3 (+ (* (x point) (cos angle)) (* (z point) (sin angle)))
                        (y point)
                        (- (* (z point) (cos angle)) (* (x point) (sin angle))))))
        (vec3 (x spun)
              (- (* 0.9 (y spun)) (* 0.44 (z spun)))
              (+ (* 0.44 (y spun)) (* 0.9 (z spun))))))

    (define-shader place :vertex ((corner :vec3) (normal :vec3) (uv :vec2)
                                  &uniform (time :float :group :frame))
      (let* ((seen (turn corner (* 0.5 time)))
             (depth (+ 5 (z seen))))
        (values (vec4 (* 2.4 (swizzle seen :xy)) (- depth 1) depth)
                (turn normal (* 0.5 time))
                uv)))

    (define-shader paint :fragment ((normal :vec3) (uv :vec2) &uniform (tiles :sampler2d))
      (let ((light (+ 0.15 (max 0 (dot normal (normalize (vec3 -0.4 -0.6 -0.7)))))))
        (vec4 (* light (swizzle (sample tiles uv) :xyz) (vec3 1.0 0.55 0.15)) 1)))

    (define-program cube :vertex place :fragment paint)
}

const SIZE: u32 = 640;

/// Two triangles for each face, counter-clockwise from outside.
fn vertices() -> Vec<cube::Vertex> {
    let face = |index: usize| {
        let (axis, side) = (index / 2, if index.is_multiple_of(2) { 1.0 } else { -1.0 });
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(
            |uv: [f32; 2]| {
                let (mut corner, mut normal) =
                    ([side, side * (2.0 * uv[0] - 1.0), 2.0 * uv[1] - 1.0], [side, 0.0, 0.0]);
                corner.rotate_right(axis);
                normal.rotate_right(axis);
                cube::Vertex { corner, normal, uv }
            },
        )
    };
    (0..6).flat_map(face).collect()
}

fn checkerboard(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
    let texels: Vec<[u8; 4]> =
        (0..16).map(|at| [if (at + at / 4) % 2 == 0 { 255 } else { 70 }; 4]).collect();
    let wanted = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: 1 },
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
    program: &Program,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu_31::shader_module(program));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout.handle()),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(program.entry_point(Stage::Vertex)),
            compilation_options: Default::default(),
            buffers: &VertexBuffers::new(program).layouts(),
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(program.entry_point(Stage::Fragment)),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// wgpu's futures are ready at once, except on the web.
fn ready<T>(future: impl Future<Output = T>) -> Result<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Ok(value),
        Poll::Pending => Err("wgpu did not answer at once".into()),
    }
}

struct Scene {
    reloader: Reloader,
    started: Instant,
    pipeline: wgpu::RenderPipeline,
    layout: PipelineLayout,
    groups: [(u32, wgpu::BindGroup); 2],
    block: wgpu::Buffer,
    corners: wgpu::Buffer,
    configuration: wgpu::SurfaceConfiguration,
    surface: wgpu::Surface<'static>,
    queue: wgpu::Queue,
    device: wgpu::Device,
    window: Arc<Window>,
}

impl Scene {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let wanted = Window::default_attributes().with_inner_size(PhysicalSize::new(SIZE, SIZE));
        let window = Arc::new(
            events.create_window(wanted.with_resizable(false).with_title("clsl in wgpu"))?,
        );
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = ready(instance.request_adapter(&options))??;
        let (device, queue) = ready(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu_31::required_features(&PROGRAM),
            required_limits: wgpu_31::required_limits(&PROGRAM),
            ..Default::default()
        }))??;
        let configuration = surface
            .get_default_config(&adapter, SIZE, SIZE)
            .ok_or("the adapter cannot show a window")?;
        surface.configure(&device, &configuration);

        let buffer = |contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let (first, vertices) = (cube::Frame::default(), vertices());
        let block =
            buffer(bytes_of(&first), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let corners = buffer(cast_slice(&vertices), wgpu::BufferUsages::VERTEX);
        let tiles = SampledTexture {
            view: &checkerboard(&device, &queue),
            sampler: &device.create_sampler(&Default::default()),
        };

        let layout = PipelineLayout::new(&device, &PROGRAM);
        let groups = [
            (
                frame::Resources::GROUP,
                frame::Resources { block: UniformBuffer::new(&block, 0) }
                    .bind_group(&device, &layout),
            ),
            (
                material::Resources::GROUP,
                material::Resources { tiles }.bind_group(&device, &layout),
            ),
        ];
        let pipeline = pipeline(&device, &layout, configuration.format, &PROGRAM);
        let (reloader, started) = (Reloader::new(&PROGRAM)?, Instant::now());
        println!("edit {} and save it", file!());
        Ok(Self {
            reloader,
            started,
            pipeline,
            layout,
            groups,
            block,
            corners,
            configuration,
            surface,
            queue,
            device,
            window,
        })
    }

    fn draw(&mut self) {
        // A new program has the old one's layout, so only the pipeline is made again.
        match self.reloader.poll() {
            Some(Ok(program)) => {
                self.pipeline =
                    pipeline(&self.device, &self.layout, self.configuration.format, program)
            }
            Some(Err(error)) => eprintln!("{error}"),
            None => {}
        }
        self.window.request_redraw();
        let picture = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(one)
            | wgpu::CurrentSurfaceTexture::Suboptimal(one) => one,
            _ => return self.surface.configure(&self.device, &self.configuration),
        };
        let frame: cube::Frame =
            cube::FrameFields { time: self.started.elapsed().as_secs_f32() }.into();
        self.queue.write_buffer(&self.block, 0, bytes_of(&frame));

        let (view, mut encoder) = (
            &picture.texture.create_view(&Default::default()),
            self.device.create_command_encoder(&Default::default()),
        );
        let target = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        self.groups.iter().for_each(|(index, group)| pass.set_bind_group(*index, group, &[]));
        pass.set_vertex_buffer(0, self.corners.slice(..));
        pass.draw(0..36, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(picture);
    }
}

/// The scene, or what went wrong, once there has been a window to open.
struct Application(Option<Result<Scene>>);

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.0.get_or_insert_with(|| Scene::new(events)).is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            self.0 = None;
            events.exit();
        } else if let (WindowEvent::RedrawRequested, Some(Ok(scene))) = (event, &mut self.0) {
            scene.draw();
        }
    }
}

fn main() -> Result<()> {
    let mut application = Application(None);
    EventLoop::new()?.run_app(&mut application)?;
    application.0.transpose().map(drop)
}
