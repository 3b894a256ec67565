//! The contents of a texture or a storage image, in any format.

use super::Defined;
use super::cell::Encoding;
use crate::types::{ImageFormat, SampleKind, Scalar, Shape};

/// The texels of a texture or a storage image.
#[derive(Clone, Debug, PartialEq)]
pub struct Texels {
    /// The format of each texel. Depths are the first channel of any format of floats.
    pub format: ImageFormat,
    /// The width, the height and the depth of the first level; an axis that the texture lacks has size 1.
    pub size: [u32; 3],
    /// The number of layers, which is 1 unless this is an array. A cube has six, in the order +x, -x, +y, -y, +z, -z.
    pub layers: u32,
    /// The number of samples per texel, which is 1 unless the texture is multisampled.
    pub samples: u32,
    /// Each level's bytes, with no padding. Samples vary fastest, then texels, rows, slices and layers.
    pub levels: Vec<Vec<u8>>,
}

/// Names one sample of one texel.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub texel: [i64; 3],
    pub layer: i64,
    pub level: i64,
    pub sample: i64,
}

impl Texels {
    /// Creates texels with one level and one layer, all zeros.
    pub fn new(format: ImageFormat, size: [u32; 3]) -> Self {
        let mut texels = Self { format, size, layers: 1, samples: 1, levels: Vec::new() };
        texels.levels.push(vec![0; texels.level_bytes(0)]);
        texels
    }

    /// The width, the height and the depth of a level.
    pub fn level_size(&self, level: usize) -> [u32; 3] {
        self.size.map(|length| (length >> level.min(31)).max(1))
    }

    /// How many bytes a level must have.
    pub fn level_bytes(&self, level: usize) -> usize {
        let counts = [self.layers, self.samples, self.format.texel_size()];
        let factors = self.level_size(level).into_iter().chain(counts);
        factors.fold(1, |product: usize, factor| product.saturating_mul(factor as usize))
    }

    /// Checks that these texels can have the given shape.
    pub(super) fn check(&self, shape: Shape) -> Result<(), String> {
        let (axes, faces) = if shape.is_cube() { (2, 6) } else { (shape.axes() as usize, 1) };
        let (size, layers) = (self.size, self.layers);
        let is_square = !shape.is_cube() || size[0] == size[1];
        if size.contains(&0) || size[axes..].iter().any(|length| *length != 1) || !is_square {
            return Err(format!("cannot have the size {size:?}"));
        } else if layers == 0 || layers % faces != 0 || (layers > faces && !shape.is_array()) {
            return Err(format!("cannot have {layers} layers"));
        } else if self.samples == 0 || (self.samples > 1 && !shape.is_multisampled()) {
            return Err(format!("cannot have {} samples", self.samples));
        } else if self.levels.is_empty() {
            return Err("needs a level".into());
        }
        let wrong =
            (0..self.levels.len()).find(|at| self.levels[*at].len() != self.level_bytes(*at));
        wrong
            .map_or(Ok(()), |at| Err(format!("needs {} bytes in level {at}", self.level_bytes(at))))
    }

    pub(super) fn level(&self, level: i64) -> Defined<usize> {
        let index = usize::try_from(level).ok().filter(|index| *index < self.levels.len());
        index.ok_or_else(|| format!("the level {level} is out of range"))
    }

    /// The level and the bytes of a texel.
    fn locate(&self, position: Position) -> Defined<(usize, std::ops::Range<usize>)> {
        let Position { texel: [x, y, z], layer, level, sample } = position;
        let level = self.level(level)?;
        let [width, height, depth] = self.level_size(level);
        let mut index = 0;
        for (name, at, length) in [
            ("layer", layer, self.layers),
            ("slice", z, depth),
            ("row", y, height),
            ("column", x, width),
            ("sample", sample, self.samples),
        ] {
            if !(0..length.into()).contains(&at) {
                return Err(format!("the texel's {name} {at} is out of range for {length}"));
            }
            index = index * length as usize + at as usize;
        }
        let size = self.format.texel_size() as usize;
        Ok((level, index * size..(index + 1) * size))
    }

    /// Reads a texel. A channel that the format lacks reads as 0, except that alpha reads as 1.
    pub(super) fn read(&self, position: Position) -> Defined<[f64; 4]> {
        let (level, range) = self.locate(position)?;
        Ok(read_texel(self.format, &self.levels[level][range]))
    }

    /// The bits of a texel that is one number.
    pub(super) fn read_bits(&self, position: Position) -> Defined<u64> {
        let ((level, range), mut bytes) = (self.locate(position)?, [0; 8]);
        bytes[..range.len()].copy_from_slice(&self.levels[level][range]);
        Ok(u64::from_le_bytes(bytes))
    }

    pub(super) fn write_bits(&mut self, position: Position, bits: u64) -> Defined<()> {
        let (level, range) = self.locate(position)?;
        self.levels[level][range.clone()].copy_from_slice(&bits.to_le_bytes()[..range.len()]);
        Ok(())
    }

    pub(super) fn write(&mut self, position: Position, texel: [f64; 4]) -> Defined<()> {
        let (level, range) = self.locate(position)?;
        write_texel(self.format, texel, &mut self.levels[level][range]);
        Ok(())
    }
}

/// The encoding of the channels, and the bits of each from the lowest up.
#[expect(clippy::wildcard_enum_match_arm, reason = "only packed formats differ")]
pub(super) fn channels(format: ImageFormat) -> (Encoding, impl Iterator<Item = u32>) {
    use ImageFormat::*;
    let encoding = match (format.kind(), format) {
        (SampleKind::Uint, _) => Encoding::Uint,
        (SampleKind::Int, _) => Encoding::Sint,
        (_, R8Snorm | Rg8Snorm | Rgba8Snorm | R16Snorm | Rg16Snorm | Rgba16Snorm) => {
            Encoding::Snorm
        }
        (
            _,
            R8Unorm | Rg8Unorm | Rgba8Unorm | R16Unorm | Rg16Unorm | Rgba16Unorm | Rgb10a2Unorm,
        ) => Encoding::Unorm,
        (SampleKind::Float, _) => Encoding::Float,
    };
    let widths = match format {
        Rgb10a2Unorm | Rgb10a2Uint => [10, 10, 10, 2],
        Rg11b10Ufloat => [11, 11, 10, 0],
        _ => [format.texel_size() * 8 / format.channels(); 4],
    };
    (encoding, widths.into_iter().take(format.channels() as usize))
}

/// The type of a texel that is one integer of 64 bits.
fn wide_scalar(format: ImageFormat) -> Option<Scalar> {
    format.is_64_bit().then(|| Scalar::integer_of(format.kind() == SampleKind::Int, 64))
}

pub(super) fn write_texel(format: ImageFormat, texel: [f64; 4], bytes: &mut [u8]) {
    if let Some(scalar) = wide_scalar(format) {
        let (least, most) = scalar.range().unwrap_or_default();
        return bytes
            .copy_from_slice(&scalar.wrap((texel[0] as i128).clamp(least, most)).to_le_bytes());
    }
    let ((encoding, widths), mut bits, mut shift) = (channels(format), 0, 0);
    for (channel, width) in texel.into_iter().zip(widths) {
        bits |= u128::from(encoding.pack(width, channel)) << shift;
        shift += width;
    }
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}

fn read_texel(format: ImageFormat, bytes: &[u8]) -> [f64; 4] {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    let (mut bits, mut texel) = (u128::from_le_bytes(padded), [0.0, 0.0, 0.0, 1.0]);
    if let Some(scalar) = wide_scalar(format) {
        return [scalar.float(bits as u64), 0.0, 0.0, 1.0];
    }
    let (encoding, widths) = channels(format);
    for (channel, width) in texel.iter_mut().zip(widths) {
        *channel = encoding.unpack(width, bits as u32);
        bits >>= width;
    }
    texel
}

/// Converts texels from one format to the nearest texels of another.
pub fn convert_texels(from: ImageFormat, bytes: &[u8], to: ImageFormat) -> Vec<u8> {
    if from == to {
        return bytes.to_vec();
    }
    let (texels, size) = (bytes.chunks_exact(from.texel_size() as usize), to.texel_size() as usize);
    let mut converted = vec![0; texels.len() * size];
    for (texel, place) in texels.zip(converted.chunks_exact_mut(size)) {
        write_texel(to, read_texel(from, texel), place);
    }
    converted
}
