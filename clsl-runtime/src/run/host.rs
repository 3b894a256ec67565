//! Exposes a run's inputs to the tests' runners for other graphics APIs.

use std::borrow::Cow;

use clsl_types::{Block, Program, Resource, TextureShape};

use super::error::Result;
use super::resources::Resources;
use super::texture::{Compare, Filter, Sampler, Texture, Wrap};

pub fn block(all: &Resources, program: &Program, block: Block<'_>) -> Result<Vec<u8>> {
    all.pack(program, block, program.stages())
}

pub fn specialized(all: &Resources, program: &Program) -> Result<Vec<u8>> {
    all.specialized(program)
}

pub fn buffers<'a>(
    all: &'a Resources,
    program: &Program,
    one: Resource<'_>,
) -> Result<Vec<&'a [u8]>> {
    all.buffers_for(program, one)
}

pub fn textures<'a>(
    all: &'a Resources,
    program: &Program,
    one: Resource<'_>,
    shape: TextureShape,
) -> Result<Vec<&'a Texture>> {
    all.textures_for(program, one, shape)
}

pub fn samplers(all: &Resources, program: &Program, one: Resource<'_>) -> Result<Vec<Sampler>> {
    all.samplers_for(program, one)
}

pub fn scene<'a>(
    all: &'a Resources,
    program: &Program,
    one: Resource<'_>,
) -> Result<&'a crate::Scene> {
    all.scene_for(program, one).map(|scene| &**scene)
}

pub fn store(all: &mut Resources, one: Resource<'_>, element: usize, bytes: Vec<u8>) {
    all.store(one, element, bytes);
}

/// The filters within a level and between levels, the wrap, and the comparison.
pub fn settings(sampler: Sampler) -> (Filter, Filter, Wrap, Compare) {
    (sampler.filter, sampler.level_filter, sampler.wrap, sampler.compare)
}

/// The fields of a [`Texture`] that have no public accessors.
pub struct Texels<'a> {
    pub layers: u32,
    pub samples: u32,
    pub sampler: Sampler,
    /// Each level's size, and its count of bytes.
    pub levels: Vec<([u32; 3], usize)>,
    pub bytes: Cow<'a, [u8]>,
}

pub fn texels(texture: &Texture) -> Texels<'_> {
    let &Texture { layers, samples, sampler, format, .. } = texture;
    let level = |level| {
        (texture.level_size(level), texture.texels_in_level(level) * format.texel_size() as usize)
    };
    let levels = (0..texture.levels).map(level).collect();
    Texels { layers, samples, sampler, levels, bytes: texture.contents() }
}

#[cfg(feature = "vulkan")]
pub use crate::vulkan::draw::{DrawParts, draw_parts};
