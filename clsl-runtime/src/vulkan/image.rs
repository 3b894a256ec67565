//! Images on the device: making them, viewing them, and copying texels in and out.
//!
//! Every image stays in the general layout, which every use accepts.

use std::ops::Range;

use ash::vk;
use clsl_ash::ash_0_38;
use clsl_types::{Dimension, ImageFormat};

use super::error::{Result, driver, require};
use super::job::{Buffer, Job};
use crate::{Compare, Filter, Sampler, Texture, Wrap};

pub(super) struct Image {
    handle: vk::Image,
    pub format: vk::Format,
    pub aspect: vk::ImageAspectFlags,
    /// The image's format, size and counts, without texels.
    pub description: Texture,
}

impl Image {
    fn range(&self, layers: Range<u32>) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect)
            .level_count(self.description.levels)
            .base_array_layer(layers.start)
            .layer_count(layers.end - layers.start)
    }

    /// Where each level lies in a [`Texture`]'s bytes.
    fn regions(&self) -> Vec<vk::BufferImageCopy> {
        let texture = &self.description;
        let mut end = 0;
        let region = |level| {
            let offset = end;
            end += texture.texels_in_level(level) as u64 * u64::from(texture.format.texel_size());
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(self.aspect)
                .mip_level(level)
                .layer_count(texture.layers);
            vk::BufferImageCopy::default()
                .buffer_offset(offset)
                .image_subresource(layers)
                .image_extent(extent(texture.level_size(level)))
        };
        (0..texture.levels).map(region).collect()
    }
}

/// What an image is for.
#[derive(Clone, Copy)]
pub(super) struct Purpose<'a> {
    /// The image's name in error messages.
    pub name: &'a str,
    pub dimension: Dimension,
    pub depth: bool,
    pub usage: vk::ImageUsageFlags,
}

impl<'a> Purpose<'a> {
    /// The purpose of a colour attachment.
    pub fn target(name: &'a str) -> Self {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
        Self { name, dimension: Dimension::Two, depth: false, usage }
    }
}

impl Job<'_> {
    /// Creates an image with the format, size and counts of `texture`. Its texels are undefined.
    pub fn image(&self, texture: &Texture, purpose: Purpose<'_>) -> Result<Image> {
        texture.check(purpose.name)?;
        let (format, aspect) = if purpose.depth {
            let name = purpose.name;
            require!(texture.format == ImageFormat::R32Float, "`{name}` must be :r32-float");
            (vk::Format::D32_SFLOAT, vk::ImageAspectFlags::DEPTH)
        } else {
            (ash_0_38::image_format(texture.format), vk::ImageAspectFlags::COLOR)
        };
        let (kind, flags) = match purpose.dimension {
            Dimension::One | Dimension::Buffer => (vk::ImageType::TYPE_1D, Default::default()),
            Dimension::Two => (vk::ImageType::TYPE_2D, Default::default()),
            Dimension::Three => (vk::ImageType::TYPE_3D, Default::default()),
            Dimension::Cube => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
        };
        let transfer = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(format)
            .extent(extent(texture.size))
            .mip_levels(texture.levels)
            .array_layers(texture.layers)
            .samples(vk::SampleCountFlags::from_raw(texture.samples))
            .usage(purpose.usage | transfer);
        require!(self.supports(&info), "the device cannot make `{}`: {texture:?}", purpose.name);
        let handle =
            self.own(unsafe { self.raw.create_image(&info, None) }, ash::Device::destroy_image)?;
        let needs = unsafe { self.raw.get_image_memory_requirements(handle) };
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        unsafe { self.raw.bind_image_memory(handle, memory, 0) }.map_err(driver)?;
        let description = Texture { bytes: None, ..*texture };
        let image = Image { handle, format, aspect, description };
        let transition = vk::ImageMemoryBarrier::default()
            .image(handle)
            .subresource_range(image.range(0..texture.layers))
            .new_layout(vk::ImageLayout::GENERAL)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        unsafe {
            self.raw.cmd_pipeline_barrier(self.commands, all, all, flags, &[], &[], &[transition]);
        }
        Ok(image)
    }

    fn supports(&self, info: &vk::ImageCreateInfo<'_>) -> bool {
        let most = unsafe {
            self.device.instance.raw.get_physical_device_image_format_properties(
                self.device.physical.handle,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
            )
        };
        most.is_ok_and(|most| {
            info.extent.width <= most.max_extent.width
                && info.extent.height <= most.max_extent.height
                && info.extent.depth <= most.max_extent.depth
                && info.array_layers <= most.max_array_layers
                && info.mip_levels <= most.max_mip_levels
                && most.sample_counts.contains(info.samples)
        })
    }

    pub fn view(
        &self,
        image: &Image,
        kind: vk::ImageViewType,
        layers: Range<u32>,
    ) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default()
            .image(image.handle)
            .view_type(kind)
            .format(image.format)
            .subresource_range(image.range(layers));
        let view = unsafe { self.raw.create_image_view(&info, None) };
        self.own(view, ash::Device::destroy_image_view)
    }

    pub fn layer_view(&self, image: &Image, layer: u32) -> Result<vk::ImageView> {
        self.view(image, vk::ImageViewType::TYPE_2D, layer..layer + 1)
    }

    pub fn sampler(&self, sampler: Sampler, shadow: bool) -> Result<vk::Sampler> {
        let filter = match sampler.filter {
            Filter::Nearest => vk::Filter::NEAREST,
            Filter::Linear => vk::Filter::LINEAR,
        };
        let level_filter = match sampler.level_filter {
            Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
            Filter::Linear => vk::SamplerMipmapMode::LINEAR,
        };
        let wrap = match sampler.wrap {
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(level_filter)
            .address_mode_u(wrap)
            .address_mode_v(wrap)
            .address_mode_w(wrap)
            .compare_enable(shadow)
            .compare_op(comparison(sampler.compare))
            .max_lod(vk::LOD_CLAMP_NONE);
        self.own(unsafe { self.raw.create_sampler(&info, None) }, ash::Device::destroy_sampler)
    }

    /// Records a copy of `bytes`, which hold every texel, into `image`.
    pub fn fill(&self, image: &Image, bytes: &[u8]) -> Result<()> {
        if image.description.samples > 1 {
            return self.fill_samples(image, bytes);
        }
        let buffer = self.buffer(bytes, vk::BufferUsageFlags::TRANSFER_SRC)?.handle;
        let (layout, regions) = (vk::ImageLayout::GENERAL, image.regions());
        unsafe {
            self.raw.cmd_copy_buffer_to_image(
                self.commands,
                buffer,
                image.handle,
                layout,
                &regions,
            );
        }
        self.barrier();
        Ok(())
    }

    /// Records a copy of every texel of `image` into a new buffer.
    pub fn download(&self, image: &Image) -> Result<Buffer> {
        if image.description.samples > 1 {
            return self.download_samples(image);
        }
        let length = image.description.byte_count();
        let buffer = self.unfilled_buffer(length, vk::BufferUsageFlags::TRANSFER_DST)?;
        let (layout, regions, to) = (vk::ImageLayout::GENERAL, image.regions(), buffer.handle);
        unsafe {
            self.raw.cmd_copy_image_to_buffer(self.commands, image.handle, layout, to, &regions);
        }
        Ok(buffer)
    }
}

pub(super) fn comparison(compare: Compare) -> vk::CompareOp {
    match compare {
        Compare::Less => vk::CompareOp::LESS,
        Compare::LessOrEqual => vk::CompareOp::LESS_OR_EQUAL,
        Compare::Greater => vk::CompareOp::GREATER,
        Compare::GreaterOrEqual => vk::CompareOp::GREATER_OR_EQUAL,
        Compare::Always => vk::CompareOp::ALWAYS,
    }
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}
