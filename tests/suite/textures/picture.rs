//! A texture or a storage image of random texels, as the runner and the evaluator each take it.

use clsl::{ImageFormat, SampleKind};
use clsl_core::__private::eval;
use clsl_runtime::vulkan::{Compare, Filter, Sampler, Texture, Wrap};
use clsl_tests::Random;

use super::channels::Texel;

/// A format of each kind.
pub const KINDS: [ImageFormat; 3] =
    [ImageFormat::Rgba32Float, ImageFormat::Rgba32Sint, ImageFormat::Rgba32Uint];

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Plain,
    Cube,
    Multisampled,
    Buffer,
}

#[derive(Clone, Copy)]
pub struct Shape {
    /// How the name of its type ends.
    pub name: &'static str,
    pub family: Family,
    /// The axes of one layer, or of one face.
    pub axes: usize,
    pub is_array: bool,
}

const fn shape(name: &'static str, family: Family, axes: usize, is_array: bool) -> Shape {
    Shape { name, family, axes, is_array }
}

pub const SQUARE: Shape = shape("2d", Family::Plain, 2, false);
pub const CUBE: Shape = shape("-cube", Family::Cube, 2, false);
pub const SHAPES: [Shape; 10] = [
    shape("1d", Family::Plain, 1, false),
    shape("1d-array", Family::Plain, 1, true),
    SQUARE,
    shape("2d-array", Family::Plain, 2, true),
    shape("3d", Family::Plain, 3, false),
    CUBE,
    shape("-cube-array", Family::Cube, 2, true),
    shape("2d-ms", Family::Multisampled, 2, false),
    shape("2d-ms-array", Family::Multisampled, 2, true),
    shape("-buffer", Family::Buffer, 1, false),
];

impl Shape {
    pub fn is_cube(self) -> bool {
        self.family == Family::Cube
    }

    pub fn has_levels(self) -> bool {
        matches!(self.family, Family::Plain | Family::Cube)
    }

    pub fn has_shadows(self) -> bool {
        self.has_levels() && self.axes < 3
    }

    pub fn faces(self) -> u32 {
        if self.is_cube() { 6 } else { 1 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Texture,
    Shadow,
    Image,
}

pub struct Picture {
    pub shape: Shape,
    pub role: Role,
    pub format: ImageFormat,
    pub size: [u32; 3],
    /// Each face of a cube counts.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    /// Within a level, and between levels.
    pub filter: Filter,
    pub wrap: Wrap,
    /// Whether a depth passes by being less than the texel, or else by being greater.
    pub passes_if_less: bool,
    /// By level, layer, sample, slice, row and column.
    pub texels: Vec<Texel>,
}

impl Picture {
    pub fn new(shape: Shape, role: Role, format: ImageFormat) -> Self {
        // A texture's are powers of two, so that coordinates and levels of detail are exact.
        let mut size: [u32; 3] = if role == Role::Image { [5, 4, 2] } else { [8, 4, 16] };
        size[shape.axes..].fill(1);
        if shape.is_cube() {
            size[1] = size[0];
        }
        let mut picture = Self {
            shape,
            role,
            format,
            size,
            layers: shape.faces() * if shape.is_array { 3 } else { 1 },
            levels: if shape.has_levels() && role != Role::Image { 3 } else { 1 },
            samples: if shape.family == Family::Multisampled { 4 } else { 1 },
            filter: Filter::Nearest,
            wrap: Wrap::Clamp,
            passes_if_less: true,
            texels: Vec::new(),
        };
        let (count, signed) = (picture.level_start(picture.levels), role != Role::Shadow);
        picture.texels = Random::new(1).many(count, |random| Texel::random(format, signed, random));
        picture
    }

    /// What the names of its type, and of its texels' type, start with.
    pub fn prefix(&self) -> &'static str {
        match self.format.kind() {
            SampleKind::Float => "",
            SampleKind::Int => "i",
            SampleKind::Uint => "u",
        }
    }

    /// Its type and options, in shader code.
    pub fn declaration(&self) -> String {
        let (prefix, shape) = (self.prefix(), self.shape.name);
        match self.role {
            Role::Texture => format!(":{prefix}sampler{shape}"),
            Role::Shadow => format!(":sampler{shape}-shadow"),
            Role::Image => format!(":{prefix}image{shape} :format :{}", self.format.name()),
        }
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|length| (length >> level).max(1))
    }

    /// The bound of each integer coordinate: the axes, then any layers.
    pub fn extent(&self, level: u32) -> Vec<i32> {
        let mut extent = self.level_size(level)[..self.shape.axes].to_vec();
        if self.layers > 1 {
            extent.push(self.layers);
        }
        extent.into_iter().map(|length| length as i32).collect()
    }

    fn plane_length(&self, level: u32) -> usize {
        self.level_size(level).iter().product::<u32>() as usize
    }

    fn level_start(&self, level: u32) -> usize {
        let planes = (self.layers * self.samples) as usize;
        (0..level).map(|level| self.plane_length(level) * planes).sum()
    }

    /// Where a texel is in `texels`, if it exists. `index` is its level, or else its sample.
    pub fn locate(&self, texel: [i32; 4], index: i32) -> Option<usize> {
        let index = u32::try_from(index).ok().filter(|index| *index < self.indices())?;
        let (level, sample) = if self.samples > 1 { (0, index) } else { (index, 0) };
        let (extent, axes) = (self.extent(level), self.shape.axes);
        if extent.iter().zip(texel).any(|(length, at)| at < 0 || at >= *length) {
            return None;
        }
        let layer = if self.layers > 1 { texel[axes] as u32 } else { 0 };
        let plane = (layer * self.samples + sample) as usize;
        let within = (0..axes).rev().fold(0i32, |sum, axis| sum * extent[axis] + texel[axis]);
        Some(self.level_start(level) + plane * self.plane_length(level) + within as usize)
    }

    /// How many levels it has, or else samples.
    pub fn indices(&self) -> u32 {
        self.levels.max(self.samples)
    }

    /// A texel's value, or zero outside.
    pub fn value(&self, texel: [i32; 4], index: i32) -> [f64; 4] {
        self.locate(texel, index).map_or([0.0; 4], |at| self.texels[at].value)
    }

    pub fn for_device(&self) -> Texture {
        let compare = if self.passes_if_less { Compare::Less } else { Compare::Greater };
        let sampler = Sampler::new().filter(self.filter).level_filter(self.filter);
        let bytes: Vec<u8> = self.texels.iter().flat_map(|texel| texel.bytes.clone()).collect();
        Texture::new(self.format, self.size)
            .with_layers(self.layers)
            .with_levels(self.levels)
            .with_samples(self.samples)
            .with_sampler(sampler.wrap(self.wrap).compare(compare))
            .with_texels(bytes.as_slice())
    }

    /// The evaluator keeps the samples of a texel side by side.
    pub fn for_evaluator(&self) -> eval::Texels {
        let (layers, samples) = (self.layers as usize, self.samples as usize);
        let mut levels = Vec::new();
        for level in 0..self.levels {
            let (start, length) = (self.level_start(level), self.plane_length(level));
            let mut bytes: Vec<u8> = Vec::new();
            for texel in 0..layers * length {
                for sample in 0..samples {
                    let plane = texel / length * samples + sample;
                    bytes.extend(&self.texels[start + plane * length + texel % length].bytes);
                }
            }
            levels.push(bytes);
        }
        let (format, size) = (self.format, self.size);
        eval::Texels { format, size, layers: self.layers, samples: self.samples, levels }
    }

    pub fn evaluator_sampler(&self) -> eval::Sampler {
        let filter = match self.filter {
            Filter::Linear => eval::Filter::Linear,
            _ => eval::Filter::Nearest,
        };
        let address = match self.wrap {
            Wrap::Repeat => eval::Address::Repeat,
            Wrap::Mirror => eval::Address::MirroredRepeat,
            _ => eval::Address::ClampToEdge,
        };
        let comparison =
            if self.passes_if_less { eval::Comparison::Less } else { eval::Comparison::Greater };
        eval::Sampler {
            magnify: filter,
            minify: filter,
            levels: filter,
            address: [address; 3],
            comparison,
            ..eval::Sampler::default()
        }
    }
}
