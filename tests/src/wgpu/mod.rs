//! Runs a program in wgpu, on a device with only the features and limits that it says it needs.

mod bind;
mod depths;
mod scenes;
mod textures;

use std::pin::pin;
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::task::{Context, Poll, Waker};

use clsl::wgpu_31::{self as helpers, LayoutEntries, Overrides, PipelineLayout, VertexBuffers};
use clsl::{Feature, ImageFormat, Program, Stage};
use clsl_runtime::__private::host::{self, DrawParts};
use clsl_runtime::vulkan::{Cull, Draw, Topology};
use clsl_runtime::{Compare, Resources, Texture};
use wgpu::util::DeviceExt;

/// The vertex shader for a program that has none. It covers the whole picture, like the Vulkan runner's.
const WHOLE_PICTURE: &str = "
struct Outputs { @builtin(position) position: vec4f, @location(0) corner: vec2f }
@vertex fn vertex_main(@builtin(vertex_index) index: u32) -> Outputs {
    let corner = vec2f(vec2u(index & 1, index >> 1)) * 2;
    return Outputs(vec4f(corner.x * 2 - 1, 1 - corner.y * 2, 0, 1), corner);
}";

/// Returns a future's result without waiting. wgpu's futures are ready immediately, except on the web.
fn ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("wgpu should have answered"),
    }
}

/// A device and its queue. wgpu panics at whatever it finds invalid.
#[derive(Clone)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// A new device.
    pub fn open(wanted: &wgpu::DeviceDescriptor<'_>) -> Self {
        static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
            let flags = wgpu::InstanceFlags::empty();
            wgpu::Instance::new(wgpu::InstanceDescriptor {
                flags,
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            })
        });
        let adapter =
            ready(INSTANCE.request_adapter(&Default::default())).expect("use `cargo xtask test`");
        let (device, queue) = ready(adapter.request_device(wanted))
            .expect("the driver should have what the program needs");
        Self { device, queue }
    }

    /// Returns a device with the features and limits that `program` and `entries` need, plus the features that allow
    /// any format to be sampled. Opening a device is slow, so devices are cached.
    pub fn new(program: &Program, entries: &LayoutEntries<'_>) -> Self {
        static OPEN: Mutex<Vec<(wgpu::Features, wgpu::Limits, Gpu)>> = Mutex::new(Vec::new());
        let formats =
            wgpu::Features::FLOAT32_FILTERABLE | wgpu::Features::TEXTURE_FORMAT_16BIT_NORM;
        let (features, limits) =
            (helpers::required_features(program) | formats, entries.required_limits());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., gpu)) = open.iter().find(|one| (one.0, &one.1) == (features, &limits)) {
            return gpu.clone();
        }
        let wanted = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            #[allow(unsafe_code)]
            // SAFETY: the tests run only programs that the validators have accepted.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let gpu = Self::open(&wanted);
        open.push((features, limits, gpu.clone()));
        gpu
    }

    /// A buffer that can be read back.
    pub fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// Submits the commands that `record` records.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Runs one workgroup of a compute program, with each bind group at its index.
    pub fn compute(
        &self,
        program: &Program,
        layout: &PipelineLayout,
        groups: &[(u32, wgpu::BindGroup)],
    ) {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(layout.handle()),
            module: &self.device.create_shader_module(helpers::shader_module(program)),
            entry_point: Some(program.entry_point(Stage::Compute)),
            compilation_options: helpers::compilation_options(&[]),
            cache: None,
        });
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            groups.iter().for_each(|(index, group)| pass.set_bind_group(*index, group, &[]));
            pass.dispatch_workgroups(1, 1, 1);
        });
    }

    /// The `size` bytes that `copy` puts in a buffer.
    fn download(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        self.submit(|encoder| copy(encoder, &staging));
        // Another thread's poll may be the one that maps the buffer, so wait for the callback.
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the work should end");
        mapped.recv().expect("wgpu should answer").expect("it should be mapped");
        staging.get_mapped_range(..).expect("it has been mapped").to_vec()
    }

    /// Reads a whole buffer, after the submitted work has finished.
    pub fn read_buffer(&self, buffer: &wgpu::Buffer) -> Vec<u8> {
        self.download(buffer.size(), |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, None)
        })
    }
}

/// The objects that both a dispatch and a draw need.
struct Run {
    gpu: Gpu,
    layout: PipelineLayout,
    module: wgpu::ShaderModule,
    overrides: Overrides,
    bound: bind::Bound,
}

impl Run {
    fn new(program: &Program, resources: &Resources) -> Self {
        // A program that a macro embedded, or that replaces another program, has not been validated yet.
        crate::program_verdict(program).unwrap_or_else(|complaint| panic!("{complaint}"));
        let entries = bind::entries(program, resources);
        let gpu = Gpu::new(program, &entries);
        let layout = entries.create(&gpu.device);
        Self {
            module: gpu.device.create_shader_module(helpers::shader_module(program)),
            overrides: Overrides::new(program, &host::specialized(resources, program).unwrap()),
            bound: bind::Bound::new(&gpu, &layout, program, resources),
            layout,
            gpu,
        }
    }
}

#[track_caller]
pub(crate) fn dispatch(program: &Program, resources: &mut Resources, [x, y, z]: [u32; 3]) {
    let Run { gpu, layout, module, overrides, bound } = Run::new(program, resources);
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(layout.handle()),
        module: &module,
        entry_point: Some(program.entry_point(Stage::Compute)),
        compilation_options: helpers::compilation_options(&overrides.constants()),
        cache: None,
    });
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        bound
            .groups
            .iter()
            .for_each(|(index, group, offsets)| pass.set_bind_group(*index, group, offsets));
        bound.immediates.iter().for_each(|bytes| pass.set_immediates(0, bytes));
        pass.dispatch_workgroups(x, y, z);
    });
    bound.read_back(&gpu, program, resources);
}

/// Launches a ray program, and leaves in `resources` what it wrote.
#[track_caller]
pub fn trace_in_wgpu(program: &Program, resources: &mut Resources, [x, y, z]: [u32; 3]) {
    let Run { gpu, layout, overrides, bound, .. } = Run::new(program, resources);
    let pipeline = helpers::ray_pipeline(&gpu.device, program, &layout, &overrides.constants());
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_ray_tracing_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for (index, group, offsets) in &bound.groups {
            pass.set_bind_group(*index, group, offsets);
        }
        bound.immediates.iter().for_each(|bytes| pass.set_immediates(0, bytes));
        pass.trace_rays(x, y, z);
    });
    bound.read_back(&gpu, program, resources);
}

/// The depth test to use. wgpu requires at least one attachment, so a draw with no color targets always gets a depth
/// test.
fn depth_test(draw: &DrawParts<'_>) -> Option<Compare> {
    draw.depth_test.or(draw.targets.is_empty().then_some(Compare::Always))
}

fn view_mask(draw: &DrawParts<'_>) -> Option<std::num::NonZeroU32> {
    std::num::NonZeroU32::new((1 << draw.views) - 1).filter(|_| draw.views > 1)
}

fn render_pipeline(run: &Run, program: &Program, draw: &DrawParts<'_>) -> wgpu::RenderPipeline {
    let (device, constants) = (&run.gpu.device, run.overrides.constants());
    let options = helpers::compilation_options;
    let cover = (program.stages() == Stage::Fragment.into()).then(|| {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(WHOLE_PICTURE.into()),
        })
    });
    // Blend as the Vulkan runner does.
    let both = |dst_factor| wgpu::BlendComponent { dst_factor, ..wgpu::BlendComponent::REPLACE };
    let blend =
        program.features().contains(&Feature::DualSourceBlending).then(|| wgpu::BlendState {
            color: both(wgpu::BlendFactor::Src1),
            alpha: both(wgpu::BlendFactor::Src1Alpha),
        });
    let target = |format: &ImageFormat| {
        Some(wgpu::ColorTargetState { blend, ..helpers::texture_format(*format).into() })
    };
    let targets: Vec<_> = draw.targets.iter().map(target).collect();
    let topology = match draw.topology {
        Topology::Points => wgpu::PrimitiveTopology::PointList,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::LineStrip => wgpu::PrimitiveTopology::LineStrip,
        Topology::TriangleStrip => wgpu::PrimitiveTopology::TriangleStrip,
        _ => wgpu::PrimitiveTopology::TriangleList,
    };
    let cull_mode = match draw.cull {
        Cull::Front => Some(wgpu::Face::Front),
        Cull::Back => Some(wgpu::Face::Back),
        _ => None,
    };
    let primitive = wgpu::PrimitiveState {
        topology: helpers::mesh_topology(program).unwrap_or(topology),
        cull_mode,
        front_face: wgpu::FrontFace::Ccw,
        ..Default::default()
    };
    let depth_stencil = depth_test(draw).map(|compare| wgpu::DepthStencilState {
        format: wgpu::TextureFormat::Depth32Float,
        depth_write_enabled: Some(true),
        depth_compare: Some(textures::comparison(compare)),
        stencil: Default::default(),
        bias: Default::default(),
    });
    let multisample = wgpu::MultisampleState { count: draw.samples, ..Default::default() };
    let fragment = program.stages().contains(Stage::Fragment).then(|| wgpu::FragmentState {
        module: &run.module,
        entry_point: Some(program.entry_point(Stage::Fragment)),
        compilation_options: options(&constants),
        targets: &targets,
    });
    if program.mesh_shape().is_some() {
        return device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
            label: None,
            layout: Some(run.layout.handle()),
            task: program.stages().contains(Stage::Task).then(|| wgpu::TaskState {
                module: &run.module,
                entry_point: Some(program.entry_point(Stage::Task)),
                compilation_options: options(&constants),
            }),
            mesh: wgpu::MeshState {
                module: &run.module,
                entry_point: Some(program.entry_point(Stage::Mesh)),
                compilation_options: options(&constants),
            },
            primitive,
            depth_stencil,
            multisample,
            fragment,
            multiview: None,
            cache: None,
        });
    }
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(run.layout.handle()),
        vertex: wgpu::VertexState {
            module: cover.as_ref().unwrap_or(&run.module),
            entry_point: Some(program.entry_point(Stage::Vertex)),
            compilation_options: options(if cover.is_some() { &[] } else { &constants }),
            buffers: &VertexBuffers::from_layouts(draw.buffers.iter().map(|(layout, _)| layout))
                .layouts(),
        },
        primitive,
        depth_stencil,
        multisample,
        fragment,
        multiview_mask: view_mask(draw),
        cache: None,
    })
}

/// Draws in wgpu, and returns a picture for each render target. Also returns the depths, if the draw has a depth test
/// and one sample per pixel.
#[track_caller]
pub fn draw_in_wgpu(
    program: &Program,
    resources: &mut Resources,
    draw: &Draw,
) -> (Vec<Texture>, Option<Texture>) {
    let (run, draw) = (Run::new(program, resources), host::draw_parts(draw, program).unwrap());
    let (gpu, pipeline, [r, g, b, a]) =
        (&run.gpu, render_pipeline(&run, program, &draw), draw.clear.map(f64::from));
    let size = [draw.size[0], draw.size[1], draw.views];
    let targets = |samples| -> Vec<_> {
        draw.targets
            .iter()
            .map(|format| gpu.layers(helpers::texture_format(*format), size, samples))
            .collect()
    };
    let (views, resolved) = (targets(draw.samples), (draw.samples > 1).then(|| targets(1)));
    let colors = views.iter().enumerate().map(|(at, view)| {
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
            store: wgpu::StoreOp::Store,
        };
        let resolve_target = resolved.as_ref().map(|all| &all[at]);
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
    });
    let depths = gpu.layers(wgpu::TextureFormat::Depth32Float, size, draw.samples);
    let depth_stencil_attachment = depth_test(&draw).map(|compare| {
        let far = f32::from(!matches!(compare, Compare::Greater | Compare::GreaterOrEqual));
        let depth_ops =
            Some(wgpu::Operations { load: wgpu::LoadOp::Clear(far), store: wgpu::StoreOp::Store });
        wgpu::RenderPassDepthStencilAttachment { view: &depths, depth_ops, stencil_ops: None }
    });
    gpu.submit(|encoder| {
        let color_attachments = &colors.collect::<Vec<_>>();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            depth_stencil_attachment,
            multiview_mask: view_mask(&draw),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        run.bound
            .groups
            .iter()
            .for_each(|(index, group, offsets)| pass.set_bind_group(*index, group, offsets));
        run.bound.immediates.iter().for_each(|bytes| pass.set_immediates(0, bytes));
        for (slot, (_, bytes)) in (0..).zip(&draw.buffers) {
            pass.set_vertex_buffer(slot, gpu.buffer(bytes, wgpu::BufferUsages::VERTEX).slice(..));
        }
        if program.mesh_shape().is_some() {
            let [x, y, z] = draw.workgroups;
            return pass.draw_mesh_tasks(x, y, z);
        }
        let Some(indices) = draw.indices else {
            return pass.draw(draw.vertices.clone(), draw.instances.clone());
        };
        let buffer = gpu.buffer(clsl::bytemuck::cast_slice(indices), wgpu::BufferUsages::INDEX);
        pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..indices.len() as u32, 0, draw.instances.clone());
    });
    run.bound.read_back(gpu, program, resources);
    let picture = |(view, format): (&wgpu::TextureView, &_)| {
        Texture::new(*format, [draw.size[0], draw.size[1], 1])
            .with_layers(draw.views)
            .with_texels(&gpu.read_texture(view.texture()))
    };
    let depths = (draw.depth_test.is_some() && draw.samples == 1)
        .then(|| picture((&depths, &ImageFormat::R32Float)));
    (resolved.as_ref().unwrap_or(&views).iter().zip(draw.targets).map(picture).collect(), depths)
}
