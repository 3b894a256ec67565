//! The passes of a frame, and what they bind.

use std::collections::HashMap;

use clsl::Program;
use clsl::wgpu_31::{SampledTexture, StorageBuffer, UniformBuffer};
use wgpu::{BindGroup, Buffer, BufferUsages as Usages, TextureFormat, TextureUsages, TextureView};

use crate::gpu::{self, DEPTH, Gpu, Targets};
use crate::scene::{self, Kind, Moment};
use crate::shaders::{self, DrawCommand, bake, cull, develop, frame, lit, shadow, viewer};
use crate::{HEIGHT, WIDTH};

const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
const SAMPLES: u32 = 4;
const BUMPS_SIZE: u32 = 256;

/// All that an edit to a shader makes again. Its layouts cannot change, so the bind groups stay.
pub struct Pipelines {
    bake: wgpu::ComputePipeline,
    cull: wgpu::ComputePipeline,
    shadow: HashMap<shadow::Variant, wgpu::RenderPipeline>,
    lit: HashMap<lit::Variant, wgpu::RenderPipeline>,
    develop: wgpu::RenderPipeline,
}

impl Pipelines {
    /// `current` gives the newest code of an embedded program.
    pub fn new<'a>(
        gpu: &Gpu,
        screen: TextureFormat,
        current: impl Fn(&'a Program) -> &'a Program,
    ) -> Self {
        let render = |program, color, has_depth, samples| {
            gpu.render_pipeline(current(program), Targets { color, has_depth, samples })
        };
        let shadow = |variant| (variant, render(shadow::webgpu::program(variant), None, true, 1));
        let lit =
            |variant| (variant, render(lit::webgpu::program(variant), Some(LIGHT), true, SAMPLES));
        Self {
            bake: gpu.compute_pipeline(current(&bake::webgpu::PROGRAM)),
            cull: gpu.compute_pipeline(current(&cull::webgpu::PROGRAM)),
            shadow: shadow::Variant::ALL.map(shadow).into(),
            lit: lit::Variant::ALL.map(lit).into(),
            develop: render(&develop::webgpu::PROGRAM, Some(screen), false, 1),
        }
    }
}

/// The buffer of a group's block, and the bind group that has it.
struct Block {
    buffer: Buffer,
    group: BindGroup,
}

/// What every kind of thing binds.
struct Common {
    bones: Buffer,
    shadows: TextureView,
    bumps: TextureView,
}

/// The things of one kind that one viewer sees, which `cull` writes.
struct Survivors {
    visible: Buffer,
    command: Buffer,
    group: BindGroup,
}

/// A kind of thing, on the device.
struct Batch {
    variant: lit::Variant,
    count: u32,
    no_instances: DrawCommand,
    vertices: Buffer,
    skin: Option<Buffer>,
    indices: Buffer,
    material: BindGroup,
    draw: BindGroup,
    for_sun: Survivors,
    for_eye: Survivors,
}

impl Batch {
    fn new(gpu: &Gpu, common: &Common, Kind { mesh, is_bumpy, roughness, things }: Kind) -> Self {
        let (device, count) = (&gpu.device, things.len());
        let things = gpu.buffer(&things, Usages::STORAGE);
        let no_instances =
            DrawCommand { index_count: mesh.indices.len() as u32, ..Default::default() };
        let reach =
            gpu.buffer(&[cull::MaterialFields { reach: mesh.reach() }.padded()], Usages::UNIFORM);
        let survivors = || {
            let visible = gpu
                .buffer(&vec![lit::Instance::default(); count], Usages::STORAGE | Usages::VERTEX);
            let command = gpu.buffer(&[no_instances], Usages::STORAGE | Usages::INDIRECT);
            let resources = cull::wgpu_31::material::Resources {
                block: UniformBuffer::new(&reach, 0),
                things: StorageBuffer::new(&things),
                visible: StorageBuffer::new(&visible),
                command: StorageBuffer::new(&command),
            };
            let group = resources.bind_group(device, &gpu.layout(&cull::webgpu::PROGRAM));
            Survivors { visible, command, group }
        };

        let variant = lit::Variant { skinned: mesh.skin.is_some(), normal_mapped: is_bumpy };
        let layout = gpu.layout(lit::webgpu::program(variant));
        let sampler = |address_mode, compare| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare,
                ..Default::default()
            })
        };
        let comparing = sampler(wgpu::AddressMode::ClampToEdge, Some(wgpu::CompareFunction::Less));
        let repeating = sampler(wgpu::AddressMode::Repeat, None);
        let block = gpu.buffer(&[lit::MaterialFields { roughness }.padded()], Usages::UNIFORM);
        // A bind group leaves out what the variant of its layout lacks.
        let material = lit::wgpu_31::material::Resources {
            block: UniformBuffer::new(&block, 0),
            shadows: SampledTexture { view: &common.shadows, sampler: &comparing },
            bumps: Some(SampledTexture { view: &common.bumps, sampler: &repeating }),
        };
        let draw = lit::wgpu_31::draw::Resources {
            things: StorageBuffer::new(&things),
            bones: Some(StorageBuffer::new(&common.bones)),
        };
        Self {
            variant,
            count: count as u32,
            no_instances,
            vertices: gpu.buffer(&mesh.vertices, Usages::VERTEX),
            skin: mesh.skin.as_ref().map(|skin| gpu.buffer(skin, Usages::VERTEX)),
            indices: gpu.buffer(&mesh.indices, Usages::INDEX),
            material: material.bind_group(device, &layout),
            draw: draw.bind_group(device, &layout),
            for_sun: survivors(),
            for_eye: survivors(),
        }
    }

    /// `shadow` and `lit` have one vertex shader, so both take these.
    fn draw(&self, pass: &mut wgpu::RenderPass<'_>, survivors: &Survivors) {
        pass.set_bind_group(lit::wgpu_31::draw::Resources::GROUP, &self.draw, &[]);
        pass.set_vertex_buffer(lit::Vertex::LAYOUT.buffer(), self.vertices.slice(..));
        if let Some(skin) = &self.skin {
            pass.set_vertex_buffer(lit::Vertex1::LAYOUT.buffer(), skin.slice(..));
        }
        pass.set_vertex_buffer(lit::Instance::LAYOUT.buffer(), survivors.visible.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed_indirect(&survivors.command, 0);
    }
}

pub struct Renderer {
    pipelines: Pipelines,
    common: Common,
    batches: Vec<Batch>,
    frame: Block,
    sun: Block,
    eye: Block,
    samples: TextureView,
    depths: TextureView,
    light: TextureView,
    develop: BindGroup,
}

impl Renderer {
    pub fn new(gpu: &Gpu, pipelines: Pipelines) -> Self {
        let (device, screen) = (&gpu.device, [WIDTH, HEIGHT]);
        let (drawn, sampled) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::TEXTURE_BINDING);
        let common = Common {
            bones: gpu.buffer(&Moment::at(0.0, Default::default()).bones, Usages::STORAGE),
            shadows: gpu.texture([2048; 2], DEPTH, 1, drawn | sampled),
            bumps: gpu.texture(
                [BUMPS_SIZE; 2],
                TextureFormat::Rgba8Unorm,
                1,
                TextureUsages::STORAGE_BINDING | sampled,
            ),
        };
        // The bind group of a `define-group` needs no program, and serves them all.
        let buffer = gpu.buffer(&[shaders::Frame::default()], Usages::UNIFORM);
        let group =
            frame::wgpu_31::Resources { block: UniformBuffer::new(&buffer, 0) }.bind_group(device);
        let frame = Block { buffer, group };
        let viewer = || {
            let buffer = gpu.buffer(&[shaders::Viewer::default()], Usages::UNIFORM);
            let group = viewer::wgpu_31::Resources { block: UniformBuffer::new(&buffer, 0) }
                .bind_group(device);
            Block { buffer, group }
        };
        let light = gpu.texture(screen, LIGHT, 1, drawn | sampled);
        let develop = develop::wgpu_31::material::Resources { light: &light };
        let renderer = Self {
            batches: scene::kinds()
                .into_iter()
                .map(|kind| Batch::new(gpu, &common, kind))
                .collect(),
            develop: develop.bind_group(device, &gpu.layout(&develop::webgpu::PROGRAM)),
            samples: gpu.texture(screen, LIGHT, SAMPLES, drawn),
            depths: gpu.texture(screen, DEPTH, SAMPLES, drawn),
            sun: viewer(),
            eye: viewer(),
            pipelines,
            common,
            frame,
            light,
        };
        renderer.bake(gpu);
        renderer
    }

    pub fn set_pipelines(&mut self, gpu: &Gpu, pipelines: Pipelines) {
        self.pipelines = pipelines;
        self.bake(gpu);
    }

    /// Makes the normal map.
    fn bake(&self, gpu: &Gpu) {
        use bake::wgpu_31::material::Resources;
        let group = Resources { bumps: &self.common.bumps }
            .bind_group(&gpu.device, &gpu.layout(&bake::webgpu::PROGRAM));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipelines.bake);
        pass.set_bind_group(Resources::GROUP, &group, &[]);
        let [x, y, z] = bake::workgroups([BUMPS_SIZE, BUMPS_SIZE, 1]);
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }

    pub fn draw(&self, gpu: &Gpu, moment: &Moment, screen: &TextureView) {
        gpu.write(&self.frame.buffer, &[moment.frame]);
        gpu.write(&self.sun.buffer, &[moment.sun]);
        gpu.write(&self.eye.buffer, &[moment.eye]);
        gpu.write(&self.common.bones, &moment.bones);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.cull(gpu, &mut encoder);
        self.cast_shadows(&mut encoder);
        self.light(&mut encoder, moment.frame.sky);
        self.develop(&mut encoder, screen);
        gpu.queue.submit([encoder.finish()]);
    }

    fn cull(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipelines.cull);
        for batch in &self.batches {
            for (viewer, survivors) in [(&self.sun, &batch.for_sun), (&self.eye, &batch.for_eye)] {
                gpu.write(&survivors.command, &[batch.no_instances]);
                pass.set_bind_group(viewer::GROUP, &viewer.group, &[]);
                pass.set_bind_group(cull::Material::GROUP, &survivors.group, &[]);
                let [x, y, z] = cull::workgroups([batch.count, 1, 1]);
                pass.dispatch_workgroups(x, y, z);
            }
        }
    }

    fn cast_shadows(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = gpu::render_pass(encoder, None, Some(&self.common.shadows));
        pass.set_bind_group(viewer::GROUP, &self.sun.group, &[]);
        for batch in &self.batches {
            pass.set_pipeline(
                &self.pipelines.shadow[&shadow::Variant { skinned: batch.variant.skinned }],
            );
            batch.draw(&mut pass, &batch.for_sun);
        }
    }

    fn light(&self, encoder: &mut wgpu::CommandEncoder, sky: [f32; 3]) {
        let color = gpu::color(&self.samples, Some(&self.light), sky);
        let mut pass = gpu::render_pass(encoder, Some(color), Some(&self.depths));
        pass.set_bind_group(frame::GROUP, &self.frame.group, &[]);
        pass.set_bind_group(viewer::GROUP, &self.eye.group, &[]);
        for batch in &self.batches {
            pass.set_pipeline(&self.pipelines.lit[&batch.variant]);
            pass.set_bind_group(lit::Material::GROUP, &batch.material, &[]);
            batch.draw(&mut pass, &batch.for_eye);
        }
    }

    fn develop(&self, encoder: &mut wgpu::CommandEncoder, screen: &TextureView) {
        let mut pass = gpu::render_pass(encoder, Some(gpu::color(screen, None, [0.0; 3])), None);
        pass.set_pipeline(&self.pipelines.develop);
        pass.set_bind_group(frame::GROUP, &self.frame.group, &[]);
        pass.set_bind_group(develop::wgpu_31::material::Resources::GROUP, &self.develop, &[]);
        pass.draw(0..3, 0..1);
    }
}
