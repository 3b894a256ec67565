//! Checks a run's resources against its program, and lends them to the evaluator.

use std::sync::Arc;

use clsl_core::__private::eval::{self, Address, Bindings, Bound, Comparison, CpuProgram, Texels};
use clsl_types::{Binding, BindingKind, Feature, Program, Resource, Stages};

use crate::run::addresses::Addresses;
use crate::run::error::{Result, require};
use crate::{Compare, Filter, Resources, Sampler, Scene, Texture, Wrap};

/// The maximum size of one texture or picture, in bytes.
const LARGEST: usize = if usize::BITS > 32 { 1 << 31 } else { isize::MAX as usize };

/// The data of one resource, or of each element of an array of resources.
enum Held {
    Bytes(Vec<Vec<u8>>),
    Texels(Vec<(Texels, eval::Sampler)>),
    Samplers(Vec<eval::Sampler>),
    Scene(Arc<Scene>),
}

/// A copy of the resources that some stages use, so that a failed run changes nothing.
pub(super) struct Loaded<'p> {
    blocks: Vec<(Option<Binding>, Vec<u8>)>,
    resources: Vec<(Resource<'p>, Held)>,
    /// The memory that pointers and slices point into, if the program dereferences any.
    memory: Option<Vec<u8>>,
}

impl<'p> Loaded<'p> {
    pub fn new(program: &'p Program, stages: Stages, given: &Resources) -> Result<Self> {
        let is_used = |by: Stages| by.intersection(stages) != Stages::NONE;
        let (mut blocks, mut resources) = (Vec::new(), Vec::new());
        let follows = program.features().contains(&Feature::BufferDeviceAddress);
        let mut addresses = follows.then(|| Addresses::new(&given.memory));
        for block in program.blocks().filter(|block| is_used(block.stages())) {
            let bytes = given.pack(program, block, stages)?;
            addresses.as_mut().map(|all| all.in_block(block, &bytes)).transpose()?;
            blocks.push((block.binding(), bytes));
        }
        for resource in program.resources().filter(|own| is_used(own.binding().stages())) {
            let held = match resource.kind().shape() {
                Some(shape) => {
                    let load =
                        |one: &Texture| Ok((texels(resource.name(), one)?, sampler(one.sampler)));
                    let textures = given.textures_for(program, resource, shape)?.into_iter();
                    Held::Texels(textures.map(load).collect::<Result<_>>()?)
                }
                None if resource.kind() == BindingKind::AccelerationStructure => {
                    Held::Scene(given.scene_for(program, resource)?.clone())
                }
                None if resource.kind().is_buffer() => {
                    let buffers = given.buffers_for(program, resource)?;
                    for bytes in &buffers {
                        addresses.as_mut().map(|all| all.in_buffer(resource, bytes)).transpose()?;
                    }
                    Held::Bytes(buffers.into_iter().map(Vec::from).collect())
                }
                None => Held::Samplers(
                    given.samplers_for(program, resource)?.into_iter().map(sampler).collect(),
                ),
            };
            resources.push((resource, held));
        }
        Ok(Self { blocks, resources, memory: follows.then(|| given.memory.bytes.clone()) })
    }

    fn bind_blocks<'a>(
        blocks: &'a [(Option<Binding>, Vec<u8>)],
        code: &'a CpuProgram,
    ) -> Bindings<'a> {
        let mut bindings = code.bindings();
        for (binding, bytes) in blocks {
            bindings.bind_block(*binding, bytes);
        }
        bindings
    }

    /// Bindings that several threads can use at once. It returns `None` if the stage may write to any of them.
    pub fn shared<'a>(&'a self, code: &'a CpuProgram) -> Option<Bindings<'a>> {
        let mut bindings = Self::bind_blocks(&self.blocks, code);
        if let Some(memory) = &self.memory {
            if code.reflection().features().contains(&Feature::FragmentStores) {
                return None;
            }
            bindings.bind_memory(Bound::Bytes(memory));
        }
        for (resource, held) in &self.resources {
            let bound = match (held, resource.kind()) {
                _ if resource.access().writes() => return None,
                (Held::Bytes(all), _) => {
                    whole(*resource, all.iter().map(|bytes| Bound::Bytes(bytes)))
                }
                (Held::Samplers(all), _) => {
                    whole(*resource, all.iter().copied().map(Bound::Sampler))
                }
                (Held::Scene(scene), _) => Bound::Scene(scene),
                (Held::Texels(all), kind) => whole(
                    *resource,
                    all.iter().map(|(texels, sampler)| match kind.is_image() {
                        true => Bound::ReadImage(texels),
                        false => Bound::Texture(texels, *sampler),
                    }),
                ),
            };
            bindings.bind(resource.binding(), bound);
        }
        Some(bindings)
    }

    pub fn exclusive<'a>(&'a mut self, code: &'a CpuProgram) -> Bindings<'a> {
        let mut bindings = Self::bind_blocks(&self.blocks, code);
        if let Some(memory) = &mut self.memory {
            bindings.bind_memory(Bound::BytesMut(memory));
        }
        for (resource, held) in &mut self.resources {
            let bound = match (held, resource.kind()) {
                (Held::Bytes(all), _) => {
                    whole(*resource, all.iter_mut().map(|bytes| Bound::BytesMut(bytes)))
                }
                (Held::Samplers(all), _) => {
                    whole(*resource, all.iter().copied().map(Bound::Sampler))
                }
                (Held::Scene(scene), _) => Bound::Scene(scene),
                (Held::Texels(all), kind) => whole(
                    *resource,
                    all.iter_mut().map(|(texels, sampler)| match kind.is_image() {
                        true => Bound::Image(texels),
                        false => Bound::Texture(texels, *sampler),
                    }),
                ),
            };
            bindings.bind(resource.binding(), bound);
        }
        bindings
    }

    /// Copies whatever the stage may have written back to `given`.
    pub fn store(self, given: &mut Resources) {
        if let Some(memory) = self.memory {
            given.memory.bytes = memory;
        }
        for (resource, held) in self.resources {
            match held {
                _ if !resource.access().writes() => {}
                Held::Samplers(_) | Held::Scene(_) => {}
                Held::Bytes(all) => (0..)
                    .zip(all)
                    .for_each(|(element, bytes)| given.store(resource, element, bytes)),
                Held::Texels(all) => {
                    for (element, (texels, _)) in all.into_iter().enumerate() {
                        given.store(resource, element, texels.levels.concat());
                    }
                }
            }
        }
    }
}

/// Binds `elements` as an array, or binds the single element if the resource is not an array.
fn whole<'a>(resource: Resource<'_>, mut elements: impl Iterator<Item = Bound<'a>>) -> Bound<'a> {
    let only = if resource.is_array() { None } else { elements.next() };
    only.unwrap_or_else(|| Bound::Array(elements.collect()))
}

pub(super) fn check_size(name: &str, texture: &Texture) -> Result<()> {
    texture.check(name)?;
    require!(texture.byte_count() <= LARGEST, "`{name}` is past the CPU's limit of 2 GiB");
    Ok(())
}

fn texels(name: &str, texture: &Texture) -> Result<Texels> {
    check_size(name, texture)?;
    let Texture { format, size, layers, samples, .. } = *texture;
    let (contents, mut start) = (texture.contents(), 0);
    let levels = (0..texture.levels).map(|level| {
        let length = texture.texels_in_level(level) * format.texel_size() as usize;
        start += length;
        contents[start - length..start].to_vec()
    });
    Ok(Texels { format, size, layers, samples, levels: levels.collect() })
}

fn sampler(sampler: Sampler) -> eval::Sampler {
    let filter = |filter| match filter {
        Filter::Nearest => eval::Filter::Nearest,
        Filter::Linear => eval::Filter::Linear,
    };
    let address = match sampler.wrap {
        Wrap::Clamp => Address::ClampToEdge,
        Wrap::Repeat => Address::Repeat,
        Wrap::Mirror => Address::MirroredRepeat,
    };
    let comparison = match sampler.compare {
        Compare::Less => Comparison::Less,
        Compare::LessOrEqual => Comparison::LessOrEqual,
        Compare::Greater => Comparison::Greater,
        Compare::GreaterOrEqual => Comparison::GreaterOrEqual,
        Compare::Always => Comparison::Always,
    };
    eval::Sampler {
        magnify: filter(sampler.filter),
        minify: filter(sampler.filter),
        levels: filter(sampler.level_filter),
        address: [address; 3],
        comparison,
        ..Default::default()
    }
}
