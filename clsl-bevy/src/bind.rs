//! Converts Bevy's handles to the fields of a generated `Resources`, and converts a `Resources` to Bevy's bindings.

use bevy::ecs::system::lifetimeless::SRes;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    BindGroupLayoutEntry, BindingResources, BufferInitDescriptor, BufferUsages,
    OwnedBindingResource,
};
use bevy::render::renderer::RenderDevice;
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::texture::GpuImage;
use clsl::Program;
use clsl::bytemuck::{Pod, bytes_of};
use clsl::wgpu_29::wgpu::{self, BindingResource, BindingType};
use clsl::wgpu_29::{GroupResources, SampledTexture, StorageBuffer, UniformBuffer};
use typed_arena::Arena;

/// A value that supplies everything that a program reads.
pub trait Bind: Clone + Send + Sync + 'static {
    /// The `webgpu::PROGRAM` of the program.
    fn program() -> &'static Program;

    /// The program's generated `Resources`, converted with `into`. `None` means that an asset has not reached the
    /// GPU yet, and Bevy asks again in the next frame.
    fn bind(&self, gpu: &Gpu) -> Option<Bindings>;
}

pub(crate) type GpuAssets = (SRes<RenderAssets<GpuImage>>, SRes<RenderAssets<GpuShaderBuffer>>);

/// Provides the GPU objects for the fields of a generated `Resources`.
pub struct Gpu<'a> {
    device: &'a RenderDevice,
    images: &'a RenderAssets<GpuImage>,
    buffers: &'a RenderAssets<GpuShaderBuffer>,
    /// The buffers that `uniform` has created, which the `Resources` borrows.
    made: Arena<wgpu::Buffer>,
}

impl<'a> Gpu<'a> {
    pub(crate) fn new(
        device: &'a RenderDevice,
        images: &'a RenderAssets<GpuImage>,
        buffers: &'a RenderAssets<GpuShaderBuffer>,
    ) -> Self {
        Self { device, images, buffers, made: Arena::new() }
    }

    /// A new buffer that holds a uniform block.
    pub fn uniform<T: Pod>(&self, block: &T) -> UniformBuffer<'_, T> {
        let wanted = BufferInitDescriptor {
            label: None,
            contents: bytes_of(block),
            usage: BufferUsages::UNIFORM,
        };
        let buffer = self.device.create_buffer_with_data(&wanted);
        UniformBuffer::new(self.made.alloc(wgpu::Buffer::clone(&buffer)), 0)
    }

    /// An image together with its sampler, for a `:sampler2d` or a similar type.
    pub fn sampled(&self, image: &Handle<Image>) -> Option<SampledTexture<'a>> {
        let image = self.images.get(image)?;
        Some(SampledTexture { view: &image.texture_view, sampler: &image.sampler })
    }

    /// An image without a sampler, for a `:texture2d`, an `:image2d` or a similar type.
    pub fn view(&self, image: &Handle<Image>) -> Option<&'a wgpu::TextureView> {
        Some(self.sampled(image)?.view)
    }

    /// A storage buffer. Fill the asset with the bytes of the generated type, as `bytemuck` gives them.
    pub fn storage<T: ?Sized>(
        &self,
        buffer: &Handle<ShaderBuffer>,
    ) -> Option<StorageBuffer<'a, T>> {
        Some(StorageBuffer::new(&self.buffers.get(buffer)?.buffer))
    }

    /// Bevy's device, for anything else.
    pub fn device(&self) -> &'a RenderDevice {
        self.device
    }
}

#[derive(Clone, Debug)]
enum Bound {
    Buffer(wgpu::Buffer),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// The resources that are bound in each group. Convert a generated `Resources` to this type with `into`, or use
/// `default` for a program that has no `Resources`.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Each resource, with its group and its binding number.
    all: Vec<(u32, u32, Bound)>,
}

impl Bindings {
    /// Adds the `Resources` of another group.
    ///
    /// # Panics
    ///
    /// If `resources` contains something that Bevy cannot bind: an array of descriptors, an acceleration structure, or
    /// a buffer at an offset.
    #[must_use]
    #[track_caller]
    pub fn and(mut self, resources: impl GroupResources) -> Self {
        let (group, entries) = resources.group_entries();
        for wgpu::BindGroupEntry { binding, resource } in entries {
            let bound = match resource {
                BindingResource::Buffer(part) if part.offset == 0 => {
                    Bound::Buffer(part.buffer.clone())
                }
                BindingResource::TextureView(view) => Bound::View(view.clone()),
                BindingResource::Sampler(sampler) => Bound::Sampler(sampler.clone()),
                _ => panic!(
                    "Bevy binds only whole buffers, single textures and single samplers, \
                     and binding {binding} of group {group} is none of these"
                ),
            };
            self.all.push((group, binding, bound));
        }
        self
    }

    /// The resource for each entry of `layout`, which is the layout of `group` in `program`.
    pub(crate) fn of_group(
        &self,
        program: &Program,
        group: u32,
        layout: &[BindGroupLayoutEntry],
    ) -> BindingResources {
        let resource = |entry: &BindGroupLayoutEntry| {
            let found = self.all.iter().find(|own| (own.0, own.1) == (group, entry.binding));
            let owned = match (found.map(|own| own.2.clone()), entry.ty) {
                (Some(Bound::Buffer(buffer)), _) => OwnedBindingResource::Buffer(buffer.into()),
                (
                    Some(Bound::View(view)),
                    BindingType::Texture { view_dimension, .. }
                    | BindingType::StorageTexture { view_dimension, .. },
                ) => OwnedBindingResource::TextureView(view_dimension, view.into()),
                (Some(Bound::Sampler(sampler)), BindingType::Sampler(kind)) => {
                    OwnedBindingResource::Sampler(kind, sampler.into())
                }
                _ => panic!(
                    "`bind` gave nothing that fits binding {} of group {group} of `{}`: \
                     give the `Resources` of each of that program's groups, joined by `and`",
                    entry.binding,
                    program.name()
                ),
            };
            (entry.binding, owned)
        };
        BindingResources(layout.iter().map(resource).collect())
    }
}

impl<R: GroupResources> From<R> for Bindings {
    #[track_caller]
    fn from(resources: R) -> Self {
        Self::default().and(resources)
    }
}
