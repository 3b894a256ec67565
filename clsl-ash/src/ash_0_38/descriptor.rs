//! The values that are written to bindings, with one Rust type for each descriptor type.

use core::marker::PhantomData;
use core::{fmt, slice};

use ash::vk;
use bytemuck::Pod;

use super::descriptor_type;
use clsl_types::Binding;

mod sealed {
    use ash::vk::WriteDescriptorSet;

    pub trait Sealed {
        fn fill<'a>(&'a self, write: WriteDescriptorSet<'a>) -> WriteDescriptorSet<'a>;
    }
}

/// What can be written to a binding. This trait is sealed.
///
/// A generated `Resources` picks each binding's type for you. Use this trait to change one binding
/// of a set, or for a program that is compiled at run time.
pub trait Descriptor: sealed::Sealed {
    /// Returns the argument of `update_descriptor_sets` that writes this descriptor to `binding` of `set`. The binding
    /// must take this type of descriptor.
    fn write(&self, set: vk::DescriptorSet, binding: Binding) -> vk::WriteDescriptorSet<'_> {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.number());
        self.fill(write.descriptor_type(descriptor_type(binding)))
    }
}

/// Implements [`Descriptor`] for each type, by passing its first field to the given setter.
macro_rules! descriptors {
    ($($ty:ident $(<$contents:ident>)?: $setter:ident;)*) => {$(
        impl $(<$contents: ?Sized>)? Descriptor for $ty $(<$contents>)? {}

        impl $(<$contents: ?Sized>)? sealed::Sealed for $ty $(<$contents>)? {
            fn fill<'a>(&'a self, write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
                write.$setter(slice::from_ref(&self.0))
            }
        }
    )*};
}

descriptors! {
    UniformBuffer<T>: buffer_info;
    StorageBuffer<T>: buffer_info;
    CombinedImageSampler: image_info;
    StorageImage: image_info;
    SampledImage: image_info;
    Sampler: image_info;
    InputAttachment: image_info;
    UniformTexelBuffer: texel_buffer_view;
    StorageTexelBuffer: texel_buffer_view;
}

/// Implements [`Descriptor`] for arrays and slices, which fill a binding from its first element.
macro_rules! arrays {
    ($($ty:ident $(<$contents:ident>)?: $setter:ident of $info:ident;)*) => {$(
        impl $(<$contents: ?Sized>)? Descriptor for &[$ty $(<$contents>)?] {}

        impl<$($contents: ?Sized,)? const N: usize> Descriptor for [$ty $(<$contents>)?; N] {}

        impl $(<$contents: ?Sized>)? sealed::Sealed for &[$ty $(<$contents>)?] {
            fn fill<'a>(&'a self, write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
                write.$setter($ty::infos(self))
            }
        }

        impl<$($contents: ?Sized,)? const N: usize> sealed::Sealed for [$ty $(<$contents>)?; N] {
            fn fill<'a>(&'a self, write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
                write.$setter($ty::infos(self))
            }
        }

        impl $(<$contents: ?Sized>)? $ty $(<$contents>)? {
            #[allow(unsafe_code)]
            fn infos(all: &[Self]) -> &[vk::$info] {
                // SAFETY: the descriptor type is a transparent wrapper around Vulkan's info type.
                unsafe { slice::from_raw_parts(all.as_ptr().cast(), all.len()) }
            }
        }
    )*};
}

arrays! {
    UniformBuffer<T>: buffer_info of DescriptorBufferInfo;
    StorageBuffer<T>: buffer_info of DescriptorBufferInfo;
    CombinedImageSampler: image_info of DescriptorImageInfo;
    SampledImage: image_info of DescriptorImageInfo;
    StorageImage: image_info of DescriptorImageInfo;
    Sampler: image_info of DescriptorImageInfo;
}

/// Declares a type for a range of a buffer. Its traits are not derived, because that would require them of `T` too.
macro_rules! buffers {
    ($($(#[$attribute:meta])* $ty:ident;)*) => {$(
        $(#[$attribute])*
        #[repr(transparent)]
        pub struct $ty<T: ?Sized = [u8]>(vk::DescriptorBufferInfo, PhantomData<T>);

        impl<T: ?Sized> From<vk::DescriptorBufferInfo> for $ty<T> {
            fn from(info: vk::DescriptorBufferInfo) -> Self {
                Self(info, PhantomData)
            }
        }

        impl<T: ?Sized> Copy for $ty<T> {}

        impl<T: ?Sized> Clone for $ty<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: ?Sized> fmt::Debug for $ty<T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_tuple(stringify!($ty)).field(&self.0).finish()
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

impl<T: Pod> UniformBuffer<T> {
    /// The block at `offset`, a multiple of the device's `minUniformBufferOffsetAlignment`.
    pub const fn new(buffer: vk::Buffer, offset: vk::DeviceSize) -> Self {
        let range = size_of::<T>() as vk::DeviceSize;
        Self(vk::DescriptorBufferInfo { buffer, offset, range }, PhantomData)
    }
}

impl<T: ?Sized> StorageBuffer<T> {
    /// All of `buffer`. For a part, convert from a `vk::DescriptorBufferInfo`.
    pub const fn new(buffer: vk::Buffer) -> Self {
        Self(vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }, PhantomData)
    }
}

/// A texture with its sampler, such as a `:sampler2d`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct CombinedImageSampler(vk::DescriptorImageInfo);

impl CombinedImageSampler {
    /// A view of an image that will be in the layout `SHADER_READ_ONLY_OPTIMAL`.
    pub const fn new(image_view: vk::ImageView, sampler: vk::Sampler) -> Self {
        let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        Self(vk::DescriptorImageInfo { sampler, image_view, image_layout })
    }

    /// Sets the layout that the image will be in.
    #[must_use]
    pub const fn layout(self, image_layout: vk::ImageLayout) -> Self {
        Self(vk::DescriptorImageInfo { image_layout, ..self.0 })
    }
}

/// A texture with no sampler, such as a `:texture2d`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct SampledImage(vk::DescriptorImageInfo);

impl SampledImage {
    /// A view of an image that will be in the layout `SHADER_READ_ONLY_OPTIMAL`.
    pub const fn new(image_view: vk::ImageView) -> Self {
        Self(CombinedImageSampler::new(image_view, vk::Sampler::null()).0)
    }

    /// Sets the layout that the image will be in.
    #[must_use]
    pub const fn layout(self, image_layout: vk::ImageLayout) -> Self {
        Self(vk::DescriptorImageInfo { image_layout, ..self.0 })
    }
}

/// An input attachment, such as a `:subpass-input`.
#[derive(Clone, Copy, Debug)]
pub struct InputAttachment(vk::DescriptorImageInfo);

impl InputAttachment {
    /// The framebuffer's view of an attachment that the subpass has in the layout `SHADER_READ_ONLY_OPTIMAL`.
    pub const fn new(image_view: vk::ImageView) -> Self {
        Self(SampledImage::new(image_view).0)
    }

    /// Sets the layout that the attachment has during the subpass.
    #[must_use]
    pub const fn layout(self, image_layout: vk::ImageLayout) -> Self {
        Self(vk::DescriptorImageInfo { image_layout, ..self.0 })
    }
}

/// A `:sampler` or a `:comparison-sampler`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Sampler(vk::DescriptorImageInfo);

impl Sampler {
    /// Wraps `sampler`, which must be a comparison sampler if and only if the shader declares one.
    pub const fn new(sampler: vk::Sampler) -> Self {
        Self(CombinedImageSampler::new(vk::ImageView::null(), sampler).0)
    }
}

/// A storage image, such as an `:image2d`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct StorageImage(vk::DescriptorImageInfo);

impl StorageImage {
    /// A view of an image that will be in the layout `GENERAL`.
    pub const fn new(image_view: vk::ImageView) -> Self {
        let (sampler, image_layout) = (vk::Sampler::null(), vk::ImageLayout::GENERAL);
        Self(vk::DescriptorImageInfo { sampler, image_view, image_layout })
    }
}

/// A uniform texel buffer, such as a `:sampler-buffer`.
#[derive(Clone, Copy, Debug)]
pub struct UniformTexelBuffer(vk::BufferView);

impl UniformTexelBuffer {
    /// The texels that `view` shows.
    pub const fn new(view: vk::BufferView) -> Self {
        Self(view)
    }
}

/// A storage texel buffer, such as an `:image-buffer`.
#[derive(Clone, Copy, Debug)]
pub struct StorageTexelBuffer(vk::BufferView);

impl StorageTexelBuffer {
    /// The texels that `view` shows.
    pub const fn new(view: vk::BufferView) -> Self {
        Self(view)
    }
}

/// An `:acceleration-structure`. It borrows the handle, since Vulkan takes that through a pointer.
#[derive(Clone, Copy, Debug)]
pub struct AccelerationStructure<'a>(vk::WriteDescriptorSetAccelerationStructureKHR<'a>);

impl<'a> AccelerationStructure<'a> {
    /// Wraps a top-level acceleration structure, which holds instances.
    pub fn new(handle: &'a vk::AccelerationStructureKHR) -> Self {
        let write = vk::WriteDescriptorSetAccelerationStructureKHR::default();
        Self(write.acceleration_structures(slice::from_ref(handle)))
    }
}

impl Descriptor for AccelerationStructure<'_> {}

impl sealed::Sealed for AccelerationStructure<'_> {
    fn fill<'a>(&'a self, write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
        vk::WriteDescriptorSet { p_next: (&raw const self.0).cast(), descriptor_count: 1, ..write }
    }
}
