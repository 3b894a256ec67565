//! Uploads a program's resources to the bindings that its reflection gives, and reads them back.

use std::num::NonZeroU32;

use clsl::wgpu_31::{LayoutEntries, PipelineLayout};
use clsl::{Binding, BindingKind, Feature, ImageFormat, Program, Resource};
use clsl_runtime::__private::host;
use clsl_runtime::Resources;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::Gpu;

/// The program's layout entries, with each array's length taken from `resources`.
pub fn entries<'a>(program: &'a Program, resources: &Resources) -> LayoutEntries<'a> {
    let counts = program.resources().filter_map(|one| {
        let given = match one.kind().shape() {
            Some(shape) => host::textures(resources, program, one, shape).unwrap().len(),
            None if one.kind().is_buffer() => host::buffers(resources, program, one).unwrap().len(),
            None if one.kind() == BindingKind::AccelerationStructure => 1,
            None => host::samplers(resources, program, one).unwrap().len(),
        };
        Some((one.binding(), NonZeroU32::new(given as u32)?))
    });
    counts.fold(LayoutEntries::new(program), |entries, (binding, count)| {
        entries.count(binding, count)
    })
}

/// The wgpu objects at one binding.
#[derive(Default)]
struct Objects {
    buffers: Vec<wgpu::Buffer>,
    views: Vec<wgpu::TextureView>,
    samplers: Vec<wgpu::Sampler>,
    scene: Option<wgpu::Tlas>,
    is_array: bool,
}

impl Objects {
    fn new(gpu: &Gpu, program: &Program, resources: &Resources, resource: Resource<'_>) -> Self {
        let mut all = Self { is_array: resource.is_array(), ..Self::default() };
        let usage = match resource.kind() {
            BindingKind::Image(
                _,
                ImageFormat::R32Uint | ImageFormat::R32Sint | ImageFormat::R64Uint,
                _,
            ) if program.features().contains(&Feature::TextureAtomics) => {
                TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC
            }
            BindingKind::Image(..) => TextureUsages::STORAGE_BINDING,
            _ => TextureUsages::TEXTURE_BINDING,
        };
        if let Some(shape) = resource.kind().shape() {
            for texture in host::textures(resources, program, resource, shape).unwrap() {
                all.views.push(gpu.texture(shape, texture, usage));
                let sampler = program.sampler_binding(resource.binding());
                all.samplers.extend(
                    sampler.map(|_| gpu.sampler(host::texels(texture).sampler, shape.shadow)),
                );
            }
        } else if let BindingKind::Sampler { compares } = resource.kind() {
            let given = host::samplers(resources, program, resource).unwrap();
            all.samplers.extend(given.into_iter().map(|one| gpu.sampler(one, compares)));
        } else if resource.kind() == BindingKind::AccelerationStructure {
            all.scene = Some(gpu.scene(host::scene(resources, program, resource).unwrap()));
        } else {
            let (given, usage) = (
                host::buffers(resources, program, resource).unwrap(),
                BufferUsages::STORAGE | BufferUsages::UNIFORM,
            );
            all.buffers.extend(given.into_iter().map(|bytes| gpu.buffer(bytes, usage)));
        }
        all
    }
}

pub struct Bound {
    objects: Vec<(Binding, Objects)>,
    /// Each bind group, with its index and its dynamic offsets.
    pub groups: Vec<(u32, wgpu::BindGroup, Vec<u32>)>,
    pub immediates: Option<Vec<u8>>,
}

impl Bound {
    pub fn new(
        gpu: &Gpu,
        layout: &PipelineLayout,
        program: &Program,
        resources: &Resources,
    ) -> Self {
        let mut objects: Vec<_> = program
            .resources()
            .map(|one| (one.binding(), Objects::new(gpu, program, resources, one)))
            .collect();
        let mut immediates = None;
        for block in program.blocks() {
            let bytes = host::block(resources, program, block).unwrap();
            match block.binding() {
                Some(at) => objects.push((
                    at,
                    Objects {
                        buffers: vec![gpu.buffer(&bytes, BufferUsages::UNIFORM)],
                        ..Objects::default()
                    },
                )),
                None => immediates = Some(bytes),
            }
        }
        let group = |index| {
            let own = || objects.iter().filter(|(at, _)| at.group() == index);
            let lists: Vec<(Vec<_>, Vec<_>, Vec<_>)> = own()
                .map(|(_, one)| {
                    let buffers = one.buffers.iter().map(wgpu::Buffer::as_entire_buffer_binding);
                    (buffers.collect(), one.views.iter().collect(), one.samplers.iter().collect())
                })
                .collect();
            let mut entries = Vec::new();
            for ((at, one), (buffers, views, samplers)) in own().zip(&lists) {
                let buffer = buffers.first().map(|first| match one.is_array {
                    true => BindingResource::BufferArray(buffers),
                    false => BindingResource::Buffer(first.clone()),
                });
                let view = views.first().map(|first| match one.is_array {
                    true => BindingResource::TextureViewArray(views),
                    false => BindingResource::TextureView(first),
                });
                let sampler = samplers.first().map(|first| match one.is_array {
                    true => BindingResource::SamplerArray(samplers),
                    false => BindingResource::Sampler(first),
                });
                let scene = one.scene.as_ref().map(BindingResource::AccelerationStructure);
                let all = [buffer, scene, view, sampler];
                let numbers = [at.number()].into_iter().chain(program.sampler_binding(*at));
                entries.extend(
                    numbers
                        .zip(all.into_iter().flatten())
                        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
                );
            }
            let offsets = own().filter(|(at, _)| at.is_dynamic()).map(|_| 0).collect();
            (index, layout.bind_group(&gpu.device, index, &entries), offsets)
        };
        let groups = program.groups().filter_map(|group| group.set()).map(group).collect();
        Self { objects, groups, immediates }
    }

    /// Copies every resource that the program can write back into `resources`.
    pub fn read_back(&self, gpu: &Gpu, program: &Program, resources: &mut Resources) {
        for (resource, (_, objects)) in
            program.resources().zip(&self.objects).filter(|(one, _)| one.access().writes())
        {
            let buffer = objects.buffers.iter().map(|buffer| gpu.read_buffer(buffer));
            let all =
                buffer.chain(objects.views.iter().map(|view| gpu.read_texture(view.texture())));
            all.enumerate()
                .for_each(|(element, bytes)| host::store(resources, resource, element, bytes));
        }
    }
}
