//! The field types of a generated `Resources`, for the bindings where wgpu's own type is not specific enough.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use bytemuck::Pod;

use super::wgpu;

/// The trait that every generated `Resources` implements, for code that takes any of them.
pub trait GroupResources {
    /// The index of the bind group, and the `entries` of its `BindGroupDescriptor`.
    fn group_entries(&self) -> (u32, Vec<wgpu::BindGroupEntry<'_>>);
}

/// Declares a type for a range of a buffer. Its traits are not derived, because that would require them of `T` too.
macro_rules! buffers {
    ($($(#[$attribute:meta])* $ty:ident;)*) => {$(
        $(#[$attribute])*
        pub struct $ty<'a, T: ?Sized = [u8]> {
            buffer: &'a wgpu::Buffer,
            offset: wgpu::BufferAddress,
            size: Option<wgpu::BufferSize>,
            contents: PhantomData<T>,
        }

        impl<'a, T: ?Sized> From<wgpu::BufferBinding<'a>> for $ty<'a, T> {
            fn from(wgpu::BufferBinding { buffer, offset, size }: wgpu::BufferBinding<'a>) -> Self {
                Self { buffer, offset, size, contents: PhantomData }
            }
        }

        impl<'a, T: ?Sized> $ty<'a, T> {
            /// This range as the `resource` of a bind group entry.
            pub const fn resource(self) -> wgpu::BindingResource<'a> {
                let Self { buffer, offset, size, .. } = self;
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
            }
        }

        impl<T: ?Sized> Copy for $ty<'_, T> {}

        impl<T: ?Sized> Clone for $ty<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: ?Sized> fmt::Debug for $ty<'_, T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_tuple(stringify!($ty)).field(&self.resource()).finish()
            }
        }
    )*};
}

buffers! {
    /// The range of a buffer that holds the uniform block `T`.
    UniformBuffer;
    /// The range of a buffer that holds a `T`. For a runtime array, `T` is a slice.
    StorageBuffer;
}

impl<'a, T: Pod> UniformBuffer<'a, T> {
    /// The block at `offset`, a multiple of the limit `min_uniform_buffer_offset_alignment`.
    pub const fn new(buffer: &'a wgpu::Buffer, offset: wgpu::BufferAddress) -> Self {
        Self {
            buffer,
            offset,
            size: wgpu::BufferSize::new(size_of::<T>() as u64),
            contents: PhantomData,
        }
    }
}

impl<'a, T: ?Sized> StorageBuffer<'a, T> {
    /// All of `buffer`. For a part, convert from a `wgpu::BufferBinding`.
    pub const fn new(buffer: &'a wgpu::Buffer) -> Self {
        Self { buffer, offset: 0, size: None, contents: PhantomData }
    }
}

/// A texture with its sampler, such as a `:sampler2d`. WebGPU binds the two separately.
#[derive(Clone, Copy, Debug)]
pub struct SampledTexture<'a> {
    /// The texture.
    pub view: &'a wgpu::TextureView,
    /// The sampler. It must be a comparison sampler for a depth texture, and must not filter an integer texture.
    pub sampler: &'a wgpu::Sampler,
}

/// An array of textures with their samplers.
#[derive(Clone, Copy, Debug)]
pub struct SampledTextures<'a> {
    /// The textures.
    pub views: &'a [&'a wgpu::TextureView],
    /// The sampler of each texture.
    pub samplers: &'a [&'a wgpu::Sampler],
}
