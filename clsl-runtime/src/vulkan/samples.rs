//! The runner's own shaders, which cover a picture with a triangle and copy the samples of multisampled images.
//!
//! Vulkan cannot copy between a buffer and a multisampled image. So each sample is transferred by a draw, from or into
//! a layer of a single-sampled image.

use ash::vk;
use clsl_core::{Library, Options};
use clsl_types::{Program, SampleKind, Target};
use once_cell::sync::OnceCell;

use super::attachments::Attachment;
use super::descriptors::{Bindings, sampled};
use super::device::Device;
use super::draw::Draw;
use super::error::{Error, Result};
use super::image::{Image, Purpose};
use super::job::{Buffer, Job};
use super::pass::Pass;
use crate::{Sampler, Texture};

/// The usage flags that an image needs for its samples to be copied.
pub(super) const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::SAMPLED.as_raw() | vk::ImageUsageFlags::COLOR_ATTACHMENT.as_raw(),
);

/// The shaders of one device, each compiled when it is first needed.
#[derive(Default)]
pub(super) struct Shaders {
    cover: OnceCell<Program>,
    /// Two shaders for each of floats, integers and unsigned integers: one copies a texture, and one copies a sample.
    copiers: [[OnceCell<Program>; 2]; 3],
}

impl Device {
    fn compile(&self, source: &str) -> Result<Program> {
        let (mut library, options) =
            (Library::new(), Options::new(Target::Vulkan).vulkan(self.vulkan_version()));
        (library.load("runner.clsl", source))
            .and_then(|()| library.compile("runner", options))
            .map_err(|error| {
                Error::Driver(format!("the runner's own shader is at fault:\n{error}"))
            })
    }

    /// A vertex shader whose one triangle covers the picture, and faces the viewer.
    pub(super) fn cover(&self) -> Result<&Program> {
        const SOURCE: &str = "
            (define-shader runner :vertex ()
              (let ((uv (vec2 (if (= (vertex-index) 2) 2.0 0.0) (if (= (vertex-index) 1) 2.0 0.0))))
                (values (vec4 (- (* 2 uv) 1) 0 1) uv)))";
        self.shaders.cover.get_or_try_init(|| self.compile(SOURCE))
    }

    /// A fragment shader that copies a texture, or the sample of it that a push constant names.
    fn copier(&self, kind: SampleKind, is_multisampled: bool) -> Result<&Program> {
        let (row, prefix) = match kind {
            SampleKind::Float => (0, ""),
            SampleKind::Int => (1, "i"),
            SampleKind::Uint => (2, "u"),
        };
        let (suffix, uniform, option) = match is_multisampled {
            true => ("-ms", "(which :int :group :push)", ":sample which"),
            false => ("", "", ""),
        };
        self.shaders.copiers[row][usize::from(is_multisampled)].get_or_try_init(|| {
            self.compile(&format!(
                "(define-shader runner :fragment (&uniform (source :{prefix}sampler2d{suffix}) {uniform})
                   (fetch source (truncate (swizzle (fragment-coord) :xy)) {option}))"
            ))
        })
    }
}

/// One sample of one layer of an image.
#[derive(Clone, Copy)]
struct Plane<'a> {
    image: &'a Image,
    layer: u32,
    sample: u32,
}

impl<'a> Plane<'a> {
    /// The plane at `index`, where the samples of each layer follow one another.
    fn at(image: &'a Image, index: u32) -> Self {
        let samples = image.description.samples;
        Self { image, layer: index / samples, sample: index % samples }
    }
}

impl Job<'_> {
    pub fn fill_samples(&self, image: &Image, bytes: &[u8]) -> Result<()> {
        let planes = self.planes(image)?;
        self.fill(&planes, bytes)?;
        (0..planes.description.layers)
            .try_for_each(|index| self.copy(Plane::at(&planes, index), Plane::at(image, index)))
    }

    pub fn download_samples(&self, image: &Image) -> Result<Buffer> {
        let planes = self.planes(image)?;
        for index in 0..planes.description.layers {
            self.copy(Plane::at(image, index), Plane::at(&planes, index))?;
        }
        self.download(&planes)
    }

    /// An image of the first sample of each pixel. Vulkan 1.1 has no other way to resolve depths.
    pub fn first_sample(&self, image: Image) -> Result<Image> {
        let Texture { format, size, samples, .. } = image.description;
        if samples == 1 {
            return Ok(image);
        }
        let resolved = self.image(&Texture::new(format, size), Purpose::target("the depths"))?;
        self.copy(Plane::at(&image, 0), Plane::at(&resolved, 0))?;
        Ok(resolved)
    }

    /// An image with a layer for each sample of each layer of `image`.
    fn planes(&self, image: &Image) -> Result<Image> {
        let Texture { format, size, layers, samples, .. } = image.description;
        let purpose = Purpose { usage: USAGE, ..Purpose::target("the samples of an image") };
        self.image(&Texture::new(format, size).with_layers(layers * samples), purpose)
    }

    fn copy(&self, source: Plane<'_>, target: Plane<'_>) -> Result<()> {
        let Texture { format, samples, .. } = source.image.description;
        let program = self.device.copier(format.kind(), samples > 1)?;
        let view = self.layer_view(source.image, source.layer)?;
        let sampler = self.sampler(Sampler::new(), false)?;
        let descriptors =
            program.bindings().map(|binding| (binding, sampled(view, sampler))).collect();
        let mut push_constants = source.sample.to_ne_bytes().to_vec();
        push_constants.resize(program.block("push").map_or(0, |block| block.size() as usize), 0);
        let Texture { size: [width, height, _], samples, .. } = target.image.description;
        self.record(&Pass {
            program,
            bindings: &Bindings { descriptors, push_constants, ..Bindings::default() },
            draw: &Draw::new(width, height).samples(samples),
            buffers: &[],
            colors: &[Attachment::new(self, target.image, target.layer)?],
            depth: None,
            sample_mask: 1 << target.sample,
        })
    }
}
