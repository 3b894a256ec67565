//! The runner's own shaders, which cover a picture and move samples.
//!
//! Vulkan copies nothing to or from a multisampled image, so each sample is drawn, from or into a
//! layer of a plain image.

use ash::vk;
use clsl_core::Library;
use clsl_types::{Program, SampleKind, Target};

use super::descriptors::{Bindings, sampled};
use super::draw::Draw;
use super::error::{Error, Result};
use super::image::{Image, Purpose};
use super::job::{Buffer, Job};
use super::pass::{Attachment, Pass};
use crate::{Sampler, Texture};

/// What an image needs for its samples to be moved.
pub(super) const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::SAMPLED.as_raw() | vk::ImageUsageFlags::COLOR_ATTACHMENT.as_raw(),
);

fn compile(source: &str) -> Result<Program> {
    let mut library = Library::new();
    (library.load("runner.clsl", source))
        .and_then(|()| library.compile("runner", Target::Vulkan))
        .map_err(|error| Error::Driver(format!("the runner's own shader is at fault:\n{error}")))
}

/// A vertex shader whose one triangle covers the picture, and faces the viewer.
pub(super) fn cover() -> Result<Program> {
    compile(
        "(define-shader runner :vertex ()
           (let ((uv (vec2 (if (= (vertex-index) 2) 2.0 0.0) (if (= (vertex-index) 1) 2.0 0.0))))
             (values (vec4 (- (* 2 uv) 1) 0 1) uv)))",
    )
}

/// A fragment shader that copies a texture, or one sample of it.
fn copier(kind: SampleKind, sample: Option<u32>) -> Result<Program> {
    let prefix = match kind {
        SampleKind::Float => "",
        SampleKind::Int => "i",
        SampleKind::Uint => "u",
    };
    let (suffix, option) = sample.map_or(("", String::new()), |i| ("-ms", format!(":sample {i}")));
    compile(&format!(
        "(define-shader runner :fragment (&uniform (source :{prefix}sampler2d{suffix}))
           (fetch source (truncate (swizzle (fragment-coord) :xy)) {option}))"
    ))
}

impl Job<'_> {
    pub fn fill_samples(&self, image: &Image, bytes: &[u8]) -> Result<()> {
        let planes = self.planes(image)?;
        self.fill(&planes, bytes)?;
        let Texture { format, layers, samples, .. } = image.description;
        let program = copier(format.kind(), None)?;
        (0..layers * samples).try_for_each(|plane| {
            self.copy(&program, (&planes, plane), (image, plane / samples), 1 << (plane % samples))
        })
    }

    pub fn download_samples(&self, image: &Image) -> Result<Buffer> {
        let planes = self.planes(image)?;
        let Texture { format, layers, samples, .. } = image.description;
        for plane in 0..layers * samples {
            let program = copier(format.kind(), Some(plane % samples))?;
            self.copy(&program, (image, plane / samples), (&planes, plane), 1)?;
        }
        self.download(&planes)
    }

    /// An image with a layer for each sample of each layer of `image`.
    fn planes(&self, image: &Image) -> Result<Image> {
        let Texture { format, size, layers, samples, .. } = image.description;
        let purpose = Purpose { usage: USAGE, ..Purpose::target("the samples of an image") };
        self.image(&Texture::new(format, size).with_layers(layers * samples), purpose)
    }

    fn copy(
        &self,
        program: &Program,
        (source, source_layer): (&Image, u32),
        (target, target_layer): (&Image, u32),
        sample_mask: u64,
    ) -> Result<()> {
        let view = self.layer_view(source, source_layer)?;
        let sampler = self.sampler(Sampler::new(), false)?;
        let descriptors =
            program.bindings().map(|binding| (binding, sampled(view, sampler))).collect();
        let Texture { size: [width, height, _], samples, .. } = target.description;
        self.record(&Pass {
            program,
            bindings: &Bindings { descriptors, ..Bindings::default() },
            draw: &Draw::new(width, height).samples(samples),
            buffers: &[],
            colors: &[Attachment::new(self, target, target_layer)?],
            depth: None,
            sample_mask,
        })
    }
}
