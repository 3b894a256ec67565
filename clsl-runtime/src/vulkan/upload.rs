//! Checks a run's resources against its program, sends them to the device, and brings them back.

use std::borrow::Cow;

use ash::vk;
use clsl_ash::ash_0_38::{
    self, InputAttachment, SampledImage, Sampler, StorageBuffer, StorageImage, StorageTexelBuffer,
    UniformBuffer, UniformTexelBuffer,
};
use clsl_types::{BindingKind, Dimension, Feature, Program, Resource, TextureShape};

use super::attachments::Attachment;
use super::descriptors::{self, Bindings, Bound};
use super::error::{Result, require};
use super::image::{Image, Purpose};
use super::job::{Buffer, Job};
use super::memory::{DeviceMemory, Offsets};
use crate::Resources;
use crate::Texture;
use crate::run::addresses::Addresses;

/// Where the device holds a resource.
enum Storage {
    /// A buffer, and the offsets of the addresses in it.
    Buffer(Buffer, Offsets),
    Image(Image),
}

/// A run's resources on the device.
pub(super) struct Uploaded<'a> {
    pub bindings: Bindings,
    writable: Vec<((Resource<'a>, usize), Storage)>,
    /// The memory that addresses point into, if the program follows any, and the offsets of the
    /// addresses in that memory.
    memory: Option<(DeviceMemory, Offsets)>,
}

impl Job<'_> {
    pub fn upload<'p>(&self, program: &'p Program, resources: &Resources) -> Result<Uploaded<'p>> {
        let mut bindings =
            Bindings { specialization: resources.specialized(program)?, ..Bindings::default() };
        let limits = self.device.limits();
        let follows = program.features().contains(&Feature::BufferDeviceAddress);
        let memory = follows.then(|| self.device_memory(&resources.memory)).transpose()?;
        let mut addresses = Addresses::new(&resources.memory);
        for block in program.blocks() {
            let most = match block.binding() {
                Some(_) => limits.max_uniform_buffer_range,
                None => limits.max_push_constants_size,
            };
            let group = block.group().name();
            require!(
                block.size() <= most,
                "the block of :{group} is past the device's {most} bytes"
            );
            let mut bytes = resources.pack(program, block, program.stages())?;
            if let Some(memory) = memory {
                let offsets = addresses.in_block(block, &bytes)?.into();
                memory.to_device(&mut bytes, &offsets);
            }
            if let Some(binding) = block.binding() {
                let buffer = self.buffer(&bytes, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
                let whole =
                    vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                bindings.descriptors.push((binding, Box::new(<UniformBuffer>::from(whole))));
            } else {
                bindings.push_constants = bytes;
            }
        }
        let mut writable = Vec::new();
        for resource in program.resources() {
            let mut elements = Vec::new();
            match (resource.kind(), resource.kind().shape()) {
                (BindingKind::AccelerationStructure, _) => {
                    let scene = self.scene(resources.scene_for(program, resource)?)?;
                    bindings.scenes.push((resource.binding(), scene));
                }
                (BindingKind::Sampler { compares }, _) => {
                    for one in resources.samplers_for(program, resource)? {
                        let sampler = Sampler::new(self.sampler(one, compares)?);
                        bindings.descriptors.push((resource.binding(), Box::new(sampler)));
                    }
                }
                (BindingKind::SubpassInput { shape, attachment }, _) => {
                    let texture = resources.textures_for(program, resource, shape)?[0];
                    let input = self.subpass_input(resource.name(), texture)?;
                    let descriptor =
                        InputAttachment::new(input.view).layout(vk::ImageLayout::GENERAL);
                    bindings.descriptors.push((resource.binding(), Box::new(descriptor)));
                    let is_new = bindings.inputs.insert(attachment, input).is_none();
                    require!(
                        is_new,
                        "the runner takes one subpass input for the attachment {attachment}"
                    );
                }
                (_, Some(shape)) => {
                    for one in resources.textures_for(program, resource, shape)? {
                        elements.push(self.texture(resource, shape, one)?);
                    }
                }
                (_, None) => {
                    for mut bytes in
                        resources.buffers_for(program, resource)?.into_iter().map(Cow::from)
                    {
                        let mut offsets = Offsets::default();
                        if let Some(memory) = memory {
                            offsets = addresses.in_buffer(resource, &bytes)?.into();
                            memory.to_device(bytes.to_mut(), &offsets);
                        }
                        let (descriptor, buffer) = self.resource_buffer(resource, &bytes)?;
                        elements.push((descriptor, Storage::Buffer(buffer, offsets)));
                    }
                }
            }
            for (element, (descriptor, storage)) in elements.into_iter().enumerate() {
                bindings.descriptors.push((resource.binding(), descriptor));
                if resource.access().writes() {
                    writable.push(((resource, element), storage));
                }
            }
        }
        let memory = memory.map(|memory| (memory, Offsets::from(addresses.in_memory)));
        if let Some((memory, offsets)) = &memory {
            self.fill_memory(*memory, &resources.memory, offsets);
        }
        Ok(Uploaded { bindings, writable, memory })
    }

    fn resource_buffer(&self, resource: Resource<'_>, bytes: &[u8]) -> Result<(Bound, Buffer)> {
        let (name, given) = (resource.name(), bytes.len());
        let (limits, is_uniform) =
            (self.device.limits(), resource.kind() == BindingKind::UniformBlock);
        let most = if is_uniform {
            limits.max_uniform_buffer_range
        } else {
            limits.max_storage_buffer_range
        };
        require!(given <= most as usize, "`{name}` is past the device's {most} bytes");
        if is_uniform {
            let buffer = self.buffer(bytes, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
            let whole =
                vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
            return Ok((Box::new(<UniformBuffer>::from(whole)), buffer));
        }
        let buffer = self.buffer(bytes, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        Ok((Box::new(<StorageBuffer>::new(buffer.handle)), buffer))
    }

    fn texture(
        &self,
        resource: Resource<'_>,
        shape: TextureShape,
        texture: &Texture,
    ) -> Result<(Bound, Storage)> {
        let sampled = !resource.kind().is_image();
        let view_type = match (shape.dimension, shape.arrayed) {
            (Dimension::Buffer, _) => return self.texel_buffer(resource.name(), texture, sampled),
            (Dimension::One, false) => vk::ImageViewType::TYPE_1D,
            (Dimension::One, true) => vk::ImageViewType::TYPE_1D_ARRAY,
            (Dimension::Two, false) => vk::ImageViewType::TYPE_2D,
            (Dimension::Two, true) => vk::ImageViewType::TYPE_2D_ARRAY,
            (Dimension::Three, _) => vk::ImageViewType::TYPE_3D,
            (Dimension::Cube, false) => vk::ImageViewType::CUBE,
            (Dimension::Cube, true) => vk::ImageViewType::CUBE_ARRAY,
        };
        let mut usage =
            if sampled { vk::ImageUsageFlags::SAMPLED } else { vk::ImageUsageFlags::STORAGE };
        if shape.multisampled {
            usage |= super::samples::USAGE;
        }
        let (name, dimension) = (resource.name(), shape.dimension);
        let image = self.image(texture, Purpose { name, dimension, depth: shape.shadow, usage })?;
        self.fill(&image, &texture.contents())?;
        let view = self.view(&image, view_type, 0..texture.layers)?;
        let bound: Bound = if let BindingKind::SeparateTexture(_) = resource.kind() {
            Box::new(SampledImage::new(view).layout(vk::ImageLayout::GENERAL))
        } else if sampled {
            descriptors::sampled(view, self.sampler(texture.sampler, shape.shadow)?)
        } else {
            Box::new(StorageImage::new(view))
        };
        Ok((bound, Storage::Image(image)))
    }

    fn subpass_input(&self, name: &str, texture: &Texture) -> Result<Attachment> {
        let mut purpose =
            Purpose { usage: vk::ImageUsageFlags::INPUT_ATTACHMENT, ..Purpose::target(name) };
        if texture.samples > 1 {
            purpose.usage |= super::samples::USAGE;
        }
        let image = self.image(texture, purpose)?;
        self.fill(&image, &texture.contents())?;
        Attachment::new(self, &image, 0)
    }

    fn texel_buffer(
        &self,
        name: &str,
        texture: &Texture,
        sampled: bool,
    ) -> Result<(Bound, Storage)> {
        use vk::{BufferUsageFlags as Usage, FormatFeatureFlags as Support};
        texture.check(name)?;
        let (usage, support) = if sampled {
            (Usage::UNIFORM_TEXEL_BUFFER, Support::UNIFORM_TEXEL_BUFFER)
        } else {
            (Usage::STORAGE_TEXEL_BUFFER, Support::STORAGE_TEXEL_BUFFER)
        };
        let (device, format) = (self.device, ash_0_38::image_format(texture.format));
        let properties = unsafe {
            device
                .instance
                .raw
                .get_physical_device_format_properties(device.physical.handle, format)
        };
        require!(
            properties.buffer_features.contains(support)
                && texture.size[0] <= device.limits().max_texel_buffer_elements,
            "the device cannot make `{name}`: {texture:?}"
        );
        let buffer = self.buffer(&texture.contents(), usage)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(buffer.handle)
            .format(format)
            .range(vk::WHOLE_SIZE);
        let view = unsafe { self.raw.create_buffer_view(&info, None) };
        let view = self.own(view, ash::Device::destroy_buffer_view)?;
        let bound: Bound = if sampled {
            Box::new(UniformTexelBuffer::new(view))
        } else {
            Box::new(StorageTexelBuffer::new(view))
        };
        Ok((bound, Storage::Buffer(buffer, Offsets::default())))
    }

    /// Submits the job, and puts what the program may have written back in `resources`.
    pub fn finish(&self, uploaded: &Uploaded<'_>, resources: &mut Resources) -> Result<()> {
        let buffers: Vec<_> = (uploaded.writable.iter())
            .map(|(_, storage)| match storage {
                Storage::Buffer(buffer, _) => Ok(*buffer),
                Storage::Image(image) => self.download(image),
            })
            .collect::<Result<_>>()?;
        self.submit()?;
        for (((resource, element), storage), buffer) in uploaded.writable.iter().zip(buffers) {
            let mut bytes = self.read(buffer);
            if let (Some((memory, _)), Storage::Buffer(_, offsets)) = (&uploaded.memory, storage) {
                memory.to_host(&mut bytes, offsets);
            }
            resources.store(*resource, *element, bytes);
        }
        if let Some((memory, offsets)) = &uploaded.memory {
            self.read_memory(*memory, &mut resources.memory, offsets);
        }
        Ok(())
    }
}
