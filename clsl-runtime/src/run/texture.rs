//! Textures, storage images and pictures as the host holds them, and their samplers.

use std::borrow::Cow;
use std::fmt;

use bytemuck::Pod;
use clsl_types::ImageFormat;

use super::error::{Result, require};

/// The texels of a texture, a storage image or a picture. They are zero until they are set.
///
/// The texture's shape comes from the resource that it is bound to. A cube is six layers, and a shadow texture's depths
/// are [`ImageFormat::R32Float`]. Texels are ordered by level, then by layer, sample, slice, row and column.
#[derive(Clone, PartialEq)]
#[must_use]
pub struct Texture {
    pub(crate) format: ImageFormat,
    pub(crate) size: [u32; 3],
    pub(crate) layers: u32,
    pub(crate) levels: u32,
    pub(crate) samples: u32,
    pub(crate) sampler: Sampler,
    pub(crate) bytes: Option<Vec<u8>>,
}

impl Texture {
    /// Creates a texture with one mip level and one layer. `size` is its width, height and depth.
    pub fn new(format: ImageFormat, size: [u32; 3]) -> Self {
        let sampler = Sampler::new();
        Self { format, size, layers: 1, levels: 1, samples: 1, sampler, bytes: None }
    }

    /// Sets the count of layers.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the count of mip levels.
    pub fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// Sets the count of samples in each texel.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets how the texture is sampled.
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Sets every texel.
    pub fn with_texels<T: Pod>(self, texels: &[T]) -> Self {
        Self { bytes: Some(bytemuck::cast_slice(texels).to_vec()), ..self }
    }

    /// The format of its texels.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The width, height and depth of its first level.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// How many texels all its levels, layers and samples have.
    pub fn texel_count(&self) -> usize {
        let levels = 0..self.levels.min(u32::BITS);
        levels.map(|level| self.texels_in_level(level)).fold(0, usize::saturating_add)
    }

    /// Its bytes, as values of `T`.
    pub fn texels<T: Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.contents())
    }

    pub(crate) fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|length| (length >> level).max(1))
    }

    pub(crate) fn texels_in_level(&self, level: u32) -> usize {
        let factors = self.level_size(level).into_iter().chain([self.layers, self.samples]);
        factors.map(|factor| factor as usize).fold(1, usize::saturating_mul)
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.texel_count().saturating_mul(self.format.texel_size() as usize)
    }

    pub(crate) fn contents(&self) -> Cow<'_, [u8]> {
        self.bytes.as_deref().map_or_else(|| vec![0; self.byte_count()].into(), Cow::Borrowed)
    }

    /// Checks that the texture's size and counts agree with each other and with the number of its bytes.
    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let [width, height, depth] = self.size;
        require!(
            ![width, height, depth, self.layers, self.levels].contains(&0),
            "`{name}` has no texels"
        );
        let most = width.max(height).max(depth).ilog2() + 1;
        require!(self.levels <= most, "`{name}` has room for at most {most} levels");
        require!(self.samples.is_power_of_two(), "`{name}` must have 1, 2, 4, 8 or more samples");
        require!(self.samples == 1 || self.levels == 1, "`{name}` has both samples and levels");
        if let Some(bytes) = &self.bytes {
            let (given, needed) = (bytes.len(), self.byte_count());
            require!(given == needed, "`{name}` needs {needed} bytes of texels, and has {given}");
        }
        Ok(())
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Texture")
            .field("format", &self.format)
            .field("size", &self.size)
            .field("layers", &self.layers)
            .field("levels", &self.levels)
            .field("samples", &self.samples)
            .finish_non_exhaustive()
    }
}

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Sampler {
    pub(crate) filter: Filter,
    pub(crate) level_filter: Filter,
    pub(crate) wrap: Wrap,
    pub(crate) compare: Compare,
}

impl Sampler {
    /// Creates a sampler that takes the nearest texel of the nearest level, and clamps to the edge.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the filter within a level.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Sets the filter between levels.
    pub fn level_filter(self, level_filter: Filter) -> Self {
        Self { level_filter, ..self }
    }

    /// Sets the address mode for coordinates outside the texture.
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// Sets the comparison of a shadow texture.
    pub fn compare(self, compare: Compare) -> Self {
        Self { compare, ..self }
    }
}

/// How neighbouring texels or levels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Takes only the nearest texel or level.
    #[default]
    Nearest,
    /// Interpolates linearly, weighting by distance.
    Linear,
}

/// The address mode: how coordinates outside a texture are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// Uses the texel at the edge.
    #[default]
    Clamp,
    /// Repeats the texture.
    Repeat,
    /// Repeats the texture, mirrored each time.
    Mirror,
}

/// The test that compares a new depth with a stored depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compare {
    /// Passes if the new depth is less.
    Less,
    /// Passes if the new depth is less or equal.
    #[default]
    LessOrEqual,
    /// Passes if the new depth is greater.
    Greater,
    /// Passes if the new depth is greater or equal.
    GreaterOrEqual,
    /// Always passes.
    Always,
}
