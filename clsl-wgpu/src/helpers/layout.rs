//! The layouts of a program's bind groups and of its pipeline.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use clsl_types::__private::BindingNumbers;
use clsl_types::{
    Access, Binding, BindingKind, Feature, ImageFormat, Program, SampleKind, Stage, TextureShape,
};
use wgpu::{
    BindGroupLayoutEntry, BindingType, SamplerBindingType, ShaderStages, TextureSampleType,
};

use super::{since_31, texture_format, view_dimension, wgpu};

fn writes(binding: Binding) -> bool {
    matches!(binding.kind(), BindingKind::StorageBuffer(access) | BindingKind::Image(.., access) if access.writes())
}

pub(super) fn visibility(program: &Program, binding: Binding) -> ShaderStages {
    // Writable storage can be visible to a vertex shader only with a feature. A member of a `define-group` is visible
    // to every stage by default, so the vertex stage counts as requested only if `:stages` names it.
    let is_fixed =
        || program.groups().any(|group| group.is_fixed() && group.set() == Some(binding.group()));
    let is_named = !binding.stages().is_unrestricted();
    let has_vertex = !writes(binding)
        || program.features().contains(&Feature::VertexStores)
        || (is_named && is_fixed());
    let stage = |stage| match stage {
        Stage::Vertex if has_vertex => ShaderStages::VERTEX,
        // Visibility to the task, mesh and ray stages also needs a feature.
        Stage::Task if is_named => ShaderStages::TASK,
        Stage::Mesh if is_named => ShaderStages::MESH,
        Stage::Fragment => ShaderStages::FRAGMENT,
        Stage::Compute => ShaderStages::COMPUTE,
        _ if is_named => ray_stage(stage),
        _ => ShaderStages::NONE,
    };
    binding.stages().iter().map(stage).fold(ShaderStages::NONE, |all, one| all | one)
}

/// The flag of a stage of a ray program, if this version of wgpu has the stage.
fn ray_stage(stage: Stage) -> ShaderStages {
    since_31! {{
        match stage {
            Stage::RayGeneration => ShaderStages::RAY_GENERATION,
            Stage::Miss => ShaderStages::MISS,
            Stage::ClosestHit => ShaderStages::CLOSEST_HIT,
            Stage::AnyHit => ShaderStages::ANY_HIT,
            _ => ShaderStages::NONE,
        }
    } else {
        { _ = stage; ShaderStages::NONE }
    }}
}

fn texture(shape: TextureShape, is_filterable: bool) -> BindingType {
    let sample_type = match shape.kind {
        _ if shape.shadow => TextureSampleType::Depth,
        SampleKind::Float => {
            TextureSampleType::Float { filterable: is_filterable && !shape.multisampled }
        }
        SampleKind::Int => TextureSampleType::Sint,
        SampleKind::Uint => TextureSampleType::Uint,
    };
    BindingType::Texture {
        sample_type,
        view_dimension: view_dimension(shape),
        multisampled: shape.multisampled,
    }
}

fn sampler(compares: bool, filters: bool) -> BindingType {
    BindingType::Sampler(match (compares, filters) {
        (true, _) => SamplerBindingType::Comparison,
        (false, true) => SamplerBindingType::Filtering,
        (false, false) => SamplerBindingType::NonFiltering,
    })
}

fn binding_type(program: &Program, binding: Binding) -> BindingType {
    let buffer = |ty| BindingType::Buffer {
        ty,
        has_dynamic_offset: binding.is_dynamic(),
        min_binding_size: None,
    };
    match binding.kind() {
        BindingKind::StorageBuffer(access) => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !access.writes() })
        }
        BindingKind::Texture(shape) | BindingKind::SeparateTexture(shape) => {
            texture(shape, binding.is_filterable())
        }
        BindingKind::Sampler { compares } => sampler(compares, binding.is_filterable()),
        BindingKind::Image(shape, format, access) => {
            let is_atomic = matches!(
                format,
                ImageFormat::R32Uint | ImageFormat::R32Sint | ImageFormat::R64Uint
            ) && program.features().contains(&Feature::TextureAtomics);
            let access = match access {
                Access::Read => wgpu::StorageTextureAccess::ReadOnly,
                Access::Write => wgpu::StorageTextureAccess::WriteOnly,
                Access::ReadWrite if is_atomic => wgpu::StorageTextureAccess::Atomic,
                Access::ReadWrite => wgpu::StorageTextureAccess::ReadWrite,
            };
            BindingType::StorageTexture {
                access,
                format: texture_format(format),
                view_dimension: view_dimension(shape),
            }
        }
        BindingKind::AccelerationStructure => {
            BindingType::AccelerationStructure { vertex_return: false }
        }
        _ => buffer(wgpu::BufferBindingType::Uniform),
    }
}

/// The entries of a program's bind group layouts, as plain data.
#[derive(Clone, Debug)]
pub struct LayoutEntries<'a> {
    pub(super) program: &'a Program,
    groups: Vec<Vec<BindGroupLayoutEntry>>,
}

impl<'a> LayoutEntries<'a> {
    /// The entries for `program`. Unless declared `:filterable nil`, a float texture is filterable and a separate
    /// sampler is a filtering one. An array whose length the host chooses has one element.
    pub fn new(program: &'a Program) -> Self {
        let samplers = BindingNumbers::new(program.sampler_bindings());
        let arrays = program.resources().filter(|one| one.is_array());
        let lengths = arrays.map(|one| (one.binding(), one.binding().count().unwrap_or(1)));
        let lengths = BindingNumbers::new(lengths);
        let entries = |binding: Binding| {
            let own = BindGroupLayoutEntry {
                binding: binding.number(),
                visibility: visibility(program, binding),
                ty: binding_type(program, binding),
                count: lengths.of(binding).and_then(NonZeroU32::new),
            };
            let is_filterable = binding.is_filterable();
            let paired = match (binding.kind(), samplers.of(binding)) {
                (BindingKind::Texture(shape), Some(binding)) => Some(BindGroupLayoutEntry {
                    binding,
                    ty: sampler(shape.shadow, shape.kind == SampleKind::Float && is_filterable),
                    ..own
                }),
                _ => None,
            };
            [own].into_iter().chain(paired)
        };
        let group = |bindings: Vec<Binding>| {
            let mut all: Vec<_> = bindings.into_iter().flat_map(entries).collect();
            all.sort_by_key(|entry| entry.binding);
            all
        };
        Self { program, groups: program.layout_entries().into_iter().map(group).collect() }
    }

    /// The entry of `binding`, and that of its sampler.
    fn entries_of(&mut self, binding: Binding) -> impl Iterator<Item = &mut BindGroupLayoutEntry> {
        let numbers = [Some(binding.number()), self.program.sampler_binding(binding)];
        let group = self.groups.get_mut(binding.group() as usize).into_iter().flatten();
        group.filter(move |entry| numbers.contains(&Some(entry.binding)))
    }

    /// Marks the texture at `binding` as unfilterable, so that it can have depths or 32-bit floats, for
    /// example. Its sampler must then be non-filtering. If `binding` is a separate sampler, this marks
    /// that sampler as non-filtering.
    #[must_use]
    pub fn unfiltered(mut self, binding: Binding) -> Self {
        for entry in self.entries_of(binding) {
            match &mut entry.ty {
                BindingType::Texture {
                    sample_type: TextureSampleType::Float { filterable },
                    ..
                } => *filterable = false,
                BindingType::Sampler(kind @ SamplerBindingType::Filtering) => {
                    *kind = SamplerBindingType::NonFiltering
                }
                _ => {}
            }
        }
        self
    }

    /// Sets the length of an array of descriptors that is unsized, or whose length is a specialization constant.
    #[must_use]
    pub fn count(mut self, binding: Binding, count: NonZeroU32) -> Self {
        self.entries_of(binding).for_each(|entry| entry.count = entry.count.and(Some(count)));
        self
    }

    /// The entries of every group, indexed from 0. An unused group that comes before the last used one is empty.
    pub fn groups(&self) -> &[Vec<BindGroupLayoutEntry>] {
        &self.groups
    }

    /// The size in bytes of the program's push constants, which wgpu calls immediates.
    pub fn immediate_size(&self) -> u32 {
        self.program
            .blocks()
            .find(|block| block.binding().is_none())
            .map_or(0, |block| block.size())
    }

    /// Makes the layout of the group at `index` alone.
    pub fn create_group(&self, device: &wgpu::Device, index: u32) -> wgpu::BindGroupLayout {
        let label = Some(self.program.name()).filter(|name| !name.is_empty());
        let entries = self.groups.get(index as usize).map_or(&[][..], Vec::as_slice);
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
    }

    /// Makes the layouts.
    pub fn create(&self, device: &wgpu::Device) -> PipelineLayout {
        let label = Some(self.program.name());
        let group = |(entries, index): (&Vec<_>, u32)| {
            (!entries.is_empty()).then(|| self.create_group(device, index))
        };
        let groups: Vec<_> = self.groups.iter().zip(0..).map(group).collect();
        let handle = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups.iter().map(Option::as_ref).collect::<Vec<_>>(),
            immediate_size: self.immediate_size(),
        });
        let numbers = |entries: &Vec<BindGroupLayoutEntry>| {
            entries.iter().map(|entry| entry.binding).collect()
        };
        PipelineLayout { handle, groups, bindings: self.groups.iter().map(numbers).collect() }
    }
}

/// The layout of a program's pipeline, with those of its bind groups.
#[derive(Clone, Debug)]
pub struct PipelineLayout {
    handle: wgpu::PipelineLayout,
    groups: Vec<Option<wgpu::BindGroupLayout>>,
    /// The numbers of each group's bindings, in order.
    bindings: Vec<Vec<u32>>,
}

impl PipelineLayout {
    /// Creates the layout of `program`, with the entries from [`LayoutEntries::new`].
    pub fn new(device: &wgpu::Device, program: &Program) -> Self {
        LayoutEntries::new(program).create(device)
    }

    /// The `layout` of a pipeline's descriptor.
    pub fn handle(&self) -> &wgpu::PipelineLayout {
        &self.handle
    }

    /// The layout of the group at `index`, if the program uses that group.
    pub fn group(&self, index: u32) -> Option<&wgpu::BindGroupLayout> {
        self.groups.get(index as usize)?.as_ref()
    }

    /// Makes a bind group. A generated `Resources` calls this.
    ///
    /// # Panics
    ///
    /// If the program does not use the group.
    #[track_caller]
    pub fn bind_group(
        &self,
        device: &wgpu::Device,
        index: u32,
        entries: &[wgpu::BindGroupEntry<'_>],
    ) -> wgpu::BindGroup {
        let Some(layout) = self.group(index) else {
            panic!("this layout's program has nothing of the group {index}")
        };
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// As [`Self::bind_group`], without the entries that this layout's variant lacks. `optional` has
    /// the binding and the name of each field that may be `None`.
    #[doc(hidden)]
    #[track_caller]
    pub fn bind_variant(
        &self,
        device: &wgpu::Device,
        index: u32,
        mut entries: Vec<wgpu::BindGroupEntry<'_>>,
        optional: &[(u32, &str)],
    ) -> wgpu::BindGroup {
        let numbers = self.bindings.get(index as usize).map_or(&[][..], Vec::as_slice);
        entries.retain(|entry| numbers.binary_search(&entry.binding).is_ok());
        for (number, name) in
            optional.iter().filter(|(number, _)| numbers.binary_search(number).is_ok())
        {
            let is_given = entries.iter().any(|entry| entry.binding == *number);
            assert!(is_given, "this layout's variant has `{name}`, so that cannot be `None`");
        }
        self.bind_group(device, index, &entries)
    }
}
