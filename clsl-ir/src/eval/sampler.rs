//! Samplers, and reading through one as the Vulkan specification describes, with no anisotropy.

use super::cell::Encoding;
use super::invocation::Slopes;
use super::texels::{Position, channels};
use super::{Defined, Texels};
use crate::types::{SampleKind, Shape};

/// How a sampler filters between texels, or between levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The nearest is taken.
    #[default]
    Nearest,
    /// The neighbours on each side are blended.
    Linear,
}

/// The address mode: how coordinates outside a texture are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Address {
    /// The texture repeats.
    #[default]
    Repeat,
    /// The texture repeats, and every other copy is mirrored.
    MirroredRepeat,
    /// The nearest texel at the edge is used.
    ClampToEdge,
    /// The sampler's border color is used.
    ClampToBorder,
}

/// How a reference depth must compare with a texel's depth for a shadow texture to give 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    #[default]
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

/// How a texture is read. The default takes the nearest texel of the nearest level, and repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// The filter for texels that are larger than a pixel.
    pub magnify: Filter,
    /// The filter for texels that are smaller than a pixel.
    pub minify: Filter,
    /// The filter between mip levels.
    pub levels: Filter,
    /// The address mode for each axis. Cube textures ignore it.
    pub address: [Address; 3],
    /// The border color, for [`Address::ClampToBorder`].
    pub border: [f32; 4],
    /// The comparison for a shadow texture.
    pub comparison: Comparison,
    /// A bias that is added to every level of detail.
    pub bias: f32,
    /// The least and the greatest level of detail.
    pub detail: [f32; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        let (magnify, minify, levels, address, border, comparison, bias) = Default::default();
        Self { magnify, minify, levels, address, border, comparison, bias, detail: [0.0, f32::MAX] }
    }
}

/// For each face of a cube: the axis and the sign of its s, of its t, and of its normal.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

fn on_face(face: usize, vector: &[f64]) -> [f64; 3] {
    FACES[face].map(|(axis, sign)| vector[axis] * sign)
}

/// The cube face that a direction points at, and the coordinates on that face, from 0 to 1.
fn project(direction: &[f64]) -> (usize, [f64; 3]) {
    let [x, y, z] = [0, 1, 2].map(|axis| direction[axis].abs());
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = axis * 2 + usize::from(direction[axis] < 0.0);
    let [s, t, normal] = on_face(face, direction);
    (face, [0.5 * s / normal + 0.5, 0.5 * t / normal + 0.5, 0.0])
}

/// One read through a sampler.
pub(super) struct Lookup<'a> {
    pub texels: &'a Texels,
    pub sampler: Sampler,
    pub shape: Shape,
    pub coordinates: [f64; 4],
    /// The reference depth that a shadow texture's texels are compared with.
    pub depth: Option<f64>,
    pub offset: [f64; 3],
}

impl Lookup<'_> {
    fn axes(&self) -> usize {
        if self.shape.is_cube() { 2 } else { self.shape.axes() as usize }
    }

    /// The cube face, or 0 for other shapes, and the position from 0 to 1.
    fn position(&self) -> (usize, [f64; 3]) {
        let [s, t, r, _] = self.coordinates;
        if self.shape.is_cube() { project(&self.coordinates) } else { (0, [s, t, r]) }
    }

    /// The level of detail that derivatives of the coordinates ask for, before any bias.
    pub fn detail(&self, slopes: Slopes) -> f64 {
        let scale = |mut slope: [f64; 4]| {
            if self.shape.is_cube() {
                let face = self.position().0;
                let (at, by) = (on_face(face, &self.coordinates), on_face(face, &slope));
                for axis in 0..2 {
                    slope[axis] = 0.5 * (at[2] * by[axis] - at[axis] * by[2]) / (at[2] * at[2]);
                }
            }
            let texels =
                (0..self.axes()).map(|axis| slope[axis] * f64::from(self.texels.size[axis]));
            texels.map(|length| length * length).sum::<f64>()
        };
        libm::log2(scale(slopes[0]).max(scale(slopes[1]))) / 2.0
    }

    /// The level to read, with a fraction if two are blended; and whether the texture is minified.
    pub fn level(&self, detail: f64) -> (f64, bool) {
        let Sampler { bias, detail: [least, most], levels, .. } = self.sampler;
        let detail = (detail + f64::from(bias)).max(least.into()).min(most.into());
        let level = detail.max(0.0).min((self.texels.levels.len() - 1) as f64);
        (
            if levels == Filter::Nearest { libm::ceil(level + 0.5) - 1.0 } else { level },
            detail > 0.0,
        )
    }

    pub fn sample(&self, detail: f64) -> Defined<[f64; 4]> {
        let (level, is_minified) = self.level(detail);
        let filter = if is_minified { self.sampler.minify } else { self.sampler.magnify };
        let (first, fraction) = (level as usize, level.fract());
        let blends = filter == Filter::Linear || fraction > 0.0;
        if blends && self.texels.format.kind() != SampleKind::Float {
            return Err("this blends the texels of a texture of integers".into());
        }
        let levels = [(first, 1.0 - fraction), (first + 1, fraction)];
        blend(levels.into_iter(), |level| self.filtered(level, filter))
    }

    /// The face; the first texel that a filter reads; and how far past its centre the position is.
    fn corner(&self, level: usize, filter: Filter) -> (usize, [i64; 3], [f64; 3]) {
        let ((face, position), size) = (self.position(), self.texels.level_size(level));
        let (mut texel, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..self.axes() {
            let centre = if filter == Filter::Linear { 0.5 } else { 0.0 };
            let at = position[axis] * f64::from(size[axis]) + self.offset[axis] - centre;
            texel[axis] = (libm::floor(at) as i64).min(i64::MAX - 1);
            fractions[axis] = if at.is_finite() { at - libm::floor(at) } else { 0.0 };
            if filter == Filter::Nearest && self.shape.is_cube() {
                texel[axis] = texel[axis].clamp(0, i64::from(size[axis]) - 1);
            }
        }
        (face, texel, fractions)
    }

    fn filtered(&self, level: usize, filter: Filter) -> Defined<[f64; 4]> {
        let (face, first, fractions) = self.corner(level, filter);
        let count = if filter == Filter::Linear { self.axes() } else { 0 };
        let neighbours = (0..1 << count).map(|bits: i64| {
            let part = |axis: usize| {
                if bits >> axis & 1 == 1 { fractions[axis] } else { 1.0 - fractions[axis] }
            };
            ([0, 1, 2].map(|axis| first[axis] + (bits >> axis & 1)), (0..count).map(part).product())
        });
        blend(neighbours, |texel| self.texel(level, face, texel))
    }

    pub fn gather(&self, component: usize) -> Defined<[f64; 4]> {
        let ((face, [x, y, _], _), mut gathered) = (self.corner(0, Filter::Linear), [0.0; 4]);
        for (number, [right, down]) in gathered.iter_mut().zip([[0, 1], [1, 1], [1, 0], [0, 0]]) {
            *number = self.texel(0, face, [x + right, y + down, 0])?[component];
        }
        Ok(gathered)
    }

    /// Reads a texel, which may be outside the level, and applies any depth comparison.
    fn texel(&self, level: usize, face: usize, mut texel: [i64; 3]) -> Defined<[f64; 4]> {
        let size = self.texels.level_size(level).map(i64::from);
        if self.shape.is_cube() {
            return self.cube_texel(level, face, [texel[0], texel[1]], size[0]);
        }
        for axis in 0..self.axes() {
            let (at, length) = (texel[axis], size[axis]);
            texel[axis] = match self.sampler.address[axis] {
                Address::Repeat => at.rem_euclid(length),
                Address::MirroredRepeat => {
                    let within = at.rem_euclid(2 * length);
                    within.min(2 * length - 1 - within)
                }
                Address::ClampToEdge => at.clamp(0, length - 1),
                Address::ClampToBorder if (0..length).contains(&at) => at,
                Address::ClampToBorder => {
                    let (mut border, kept) =
                        ([0.0, 0.0, 0.0, 1.0], self.texels.format.channels() as usize);
                    border[..kept].copy_from_slice(&self.sampler.border.map(f64::from)[..kept]);
                    return Ok(self.compared(border));
                }
            };
        }
        self.read(level, 0, texel)
    }

    /// Reads a texel of a cube. Past an edge it reads the next face, and past a corner it averages the
    /// three faces that meet there.
    fn cube_texel(
        &self,
        level: usize,
        face: usize,
        texel: [i64; 2],
        size: i64,
    ) -> Defined<[f64; 4]> {
        let inside = texel.map(|at| at.clamp(0, size - 1));
        if inside[0] != texel[0] && inside[1] != texel[1] {
            let three = [inside, [inside[0], texel[1]], [texel[0], inside[1]]];
            let thirds = three.into_iter().map(|texel| (texel, 1.0 / 3.0));
            return blend(thirds, |texel| self.cube_texel(level, face, texel, size));
        }
        let [s, t] = texel.map(|at| (2.0 * at as f64 + 1.0) / size as f64 - 1.0);
        let mut direction = [0.0; 3];
        for ((axis, sign), length) in FACES[face].into_iter().zip([s, t, 1.0]) {
            direction[axis] = sign * length;
        }
        let (face, position) = project(&direction);
        self.read(level, face, position.map(|at| ((at * size as f64) as i64).min(size - 1)))
    }

    fn read(&self, level: usize, face: usize, texel: [i64; 3]) -> Defined<[f64; 4]> {
        let faces = if self.shape.is_cube() { 6 } else { 1 };
        let layer = libm::roundeven(self.coordinates[self.shape.axes() as usize]) as i64;
        let layer = layer.clamp(0, i64::from(self.texels.layers) / faces - 1) * faces + face as i64;
        let read = self.texels.read(Position { texel, layer, level: level as i64, sample: 0 });
        read.map(|texel| self.compared(texel))
    }

    fn compared(&self, texel: [f64; 4]) -> [f64; 4] {
        let Some(depth) = self.depth else { return texel };
        let is_normalized = channels(self.texels.format).0 == Encoding::Unorm;
        let (given, held) = (if is_normalized { depth.clamp(0.0, 1.0) } else { depth }, texel[0]);
        let passes = match self.sampler.comparison {
            Comparison::Never => false,
            Comparison::Less => given < held,
            Comparison::Equal => given == held,
            Comparison::LessOrEqual => given <= held,
            Comparison::Greater => given > held,
            Comparison::NotEqual => given != held,
            Comparison::GreaterOrEqual => given >= held,
            Comparison::Always => true,
        };
        [passes.into(), 0.0, 0.0, 1.0]
    }
}

/// The weighted sum of some texels. One with no weight is not read.
fn blend<T>(
    weighted: impl Iterator<Item = (T, f64)>,
    read: impl Fn(T) -> Defined<[f64; 4]>,
) -> Defined<[f64; 4]> {
    // Start from negative zero, the only number whose addition changes no value.
    weighted.filter(|(_, weight)| *weight != 0.0).try_fold([-0.0; 4], |sum, (which, weight)| {
        read(which).map(|texel| [0, 1, 2, 3].map(|at| sum[at] + weight * texel[at]))
    })
}
