//! The device, and wgpu's descriptors filled in from a `Program`.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use clsl::bytemuck::{Pod, cast_slice};
use clsl::wgpu_31::{self, PipelineLayout, VertexBuffers};
use clsl::{Program, Stage};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::Result;
use crate::shaders::PROGRAMS;

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// What a render pass draws into.
#[derive(Clone, Copy)]
pub struct Targets {
    pub color: Option<TextureFormat>,
    pub has_depth: bool,
    pub samples: u32,
}

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// wgpu's futures are ready at once, except on the web.
fn ready<T>(future: impl Future<Output = T>) -> Result<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Ok(value),
        Poll::Pending => Err("wgpu did not answer at once".into()),
    }
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

impl Gpu {
    /// Opens a device with what all the programs need.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: surface, ..Default::default() };
        let adapter = ready(instance.request_adapter(&options))??;
        let mut wanted = wgpu::DeviceDescriptor::default();
        for program in PROGRAMS {
            wanted.required_features |= wgpu_31::required_features(program);
            wanted.required_limits =
                wgpu_31::required_limits(program).or_better_values_from(&wanted.required_limits);
        }
        let (device, queue) = ready(adapter.request_device(&wanted))??;
        Ok(Self { adapter, device, queue })
    }

    pub fn buffer<T: Pod>(&self, contents: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let (contents, usage) = (cast_slice(contents), usage | BufferUsages::COPY_DST);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, contents: &[T]) {
        self.queue.write_buffer(buffer, 0, cast_slice(contents));
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let wanted = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.device.create_texture(&wanted).create_view(&Default::default())
    }

    pub fn layout(&self, program: &Program) -> PipelineLayout {
        PipelineLayout::new(&self.device, program)
    }

    pub fn compute_pipeline(&self, program: &Program) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(program.name()),
            layout: Some(self.layout(program).handle()),
            module: &self.device.create_shader_module(wgpu_31::shader_module(program)),
            entry_point: Some(program.entry_point(Stage::Compute)),
            compilation_options: wgpu_31::compilation_options(&[]),
            cache: None,
        })
    }

    pub fn render_pipeline(&self, program: &Program, targets: Targets) -> wgpu::RenderPipeline {
        let module = &self.device.create_shader_module(wgpu_31::shader_module(program));
        let colors = [targets.color.map(Into::into)];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(program.name()),
            layout: Some(self.layout(program).handle()),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(program.entry_point(Stage::Vertex)),
                compilation_options: Default::default(),
                buffers: &VertexBuffers::new(program).layouts(),
            },
            fragment: targets.color.map(|_| wgpu::FragmentState {
                module,
                entry_point: Some(program.entry_point(Stage::Fragment)),
                compilation_options: Default::default(),
                targets: &colors,
            }),
            primitive: Default::default(),
            depth_stencil: targets.has_depth.then(|| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: targets.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A color to draw into, which starts as `clear`.
pub fn color<'a>(
    view: &'a wgpu::TextureView,
    resolve_target: Option<&'a wgpu::TextureView>,
    clear: [f32; 3],
) -> wgpu::RenderPassColorAttachment<'a> {
    let [r, g, b] = clear.map(f64::from);
    let load = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
    let ops = wgpu::Operations { load, ..Default::default() };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops }
}

/// Starts a pass that clears its targets.
pub fn render_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<wgpu::RenderPassColorAttachment<'_>>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), ..Default::default() });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &color.into_iter().map(Some).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
