//! Reads and writes PNG files, as textures of any format. No colour space is converted.

use std::fs;
use std::io::{self, Cursor};
use std::path::Path;

use clsl_runtime::__private::eval::convert_texels;
use clsl_runtime::Texture;
use clsl_types::{ImageFormat, SampleKind};
use png::{BitDepth, ColorType, Transformations};

use crate::messages::Failure;

/// The contents of a PNG file.
struct Picture {
    size: [u32; 3],
    depth: BitDepth,
    /// Whether the file has an alpha channel. If not, alpha is the largest possible sample.
    has_alpha: bool,
    /// The red, green, blue and alpha of each pixel.
    samples: Vec<u16>,
}

/// A format that holds all that a PNG of this depth can.
pub fn format_for(kind: SampleKind, depth: BitDepth) -> ImageFormat {
    match (kind, depth) {
        (SampleKind::Float, BitDepth::Sixteen) => ImageFormat::Rgba16Unorm,
        (SampleKind::Float, _) => ImageFormat::Rgba8Unorm,
        (SampleKind::Uint, BitDepth::Sixteen) => ImageFormat::Rgba16Uint,
        (SampleKind::Uint, _) => ImageFormat::Rgba8Uint,
        (SampleKind::Int, BitDepth::Sixteen) => ImageFormat::Rgba32Sint,
        (SampleKind::Int, _) => ImageFormat::Rgba16Sint,
    }
}

/// Parses `WxH`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let length = |text: &str| text.parse().ok().filter(|length| *length > 0);
    let both =
        text.split_once('x').and_then(|(width, height)| Some([length(width)?, length(height)?]));
    both.ok_or_else(|| "write a width and a height, as in 640x480".into())
}

/// Reads a picture as a texture of `format`, or else of a format that loses nothing.
///
/// Its samples run from 0 to 1 for a texture of floats, and are integers for the others.
pub fn read(
    path: &Path,
    kind: SampleKind,
    format: Option<ImageFormat>,
) -> Result<Texture, Failure> {
    let picture = fs::read(path).and_then(decode).map_err(Failure::of_file("read", path))?;
    let format = format.unwrap_or(format_for(kind, picture.depth));
    let stored_kind = if kind == SampleKind::Float { kind } else { SampleKind::Uint };
    let bytes: Vec<u8> = match picture.depth {
        BitDepth::Sixteen => picture.samples.iter().flat_map(|one| one.to_le_bytes()).collect(),
        _ => picture.samples.iter().map(|one| *one as u8).collect(),
    };
    let texels = convert_texels(format_for(stored_kind, picture.depth), &bytes, format);
    let texture = Texture::new(format, picture.size).with_texels(&texels);
    if kind == SampleKind::Float {
        return Ok(texture);
    }
    let channels = (format.channels() as usize).min(if picture.has_alpha { 4 } else { 3 });
    let mut pairs = picture.samples.iter().zip(integers(&texture)).enumerate();
    match pairs.find(|(index, (given, kept))| index % 4 < channels && i64::from(**given) != *kept) {
        None => Ok(texture),
        Some((index, (given, _))) => Err(Failure::Other(format!(
            "cannot read `{}`: the pixel at {} has {given}, which :{format} does not hold",
            path.display(),
            place(index, &texture)
        ))),
    }
}

fn decode(file: Vec<u8>) -> io::Result<Picture> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let info = reader.info();
    // The png crate panics on a palette that has a partial colour, or more than 256 colours.
    let palette = info.palette.as_ref().map_or(0, |palette| palette.len());
    if info.color_type == ColorType::Indexed && (!palette.is_multiple_of(3) || palette > 3 * 256) {
        let message =
            format!("its palette has {palette} bytes, not 3 for each of up to 256 colours");
        return Err(io::Error::other(message));
    }
    let has_alpha = info.trns.is_some()
        || matches!(info.color_type, ColorType::Rgba | ColorType::GrayscaleAlpha);
    let size = reader.output_buffer_size().filter(|size| *size <= 1 << 30);
    let mut bytes = vec![0; size.ok_or_else(|| io::Error::other("it is larger than 1 GiB"))?];
    let frame = reader.next_frame(&mut bytes)?;
    bytes.truncate(frame.buffer_size());
    let mut samples: Vec<u16> = match frame.bit_depth {
        BitDepth::Sixteen => bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect(),
        _ => bytes.into_iter().map(u16::from).collect(),
    };
    if frame.color_type == ColorType::GrayscaleAlpha {
        let pixels = samples.as_chunks().0.iter();
        samples = pixels.flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    Ok(Picture { size: [frame.width, frame.height, 1], depth: frame.bit_depth, has_alpha, samples })
}

/// The four channels of each texel of a texture of integers.
fn integers(texture: &Texture) -> Vec<i64> {
    let (wide, widen): (_, fn([u8; 4]) -> i64) = match texture.format().kind() {
        SampleKind::Int => (ImageFormat::Rgba32Sint, |word| i32::from_le_bytes(word).into()),
        _ => (ImageFormat::Rgba32Uint, |word| u32::from_le_bytes(word).into()),
    };
    let bytes = convert_texels(texture.format(), &texture.texels(), wide);
    bytes.as_chunks().0.iter().copied().map(widen).collect()
}

/// The column and the row of the texel that has the channel at `index`.
fn place(index: usize, texture: &Texture) -> String {
    let (texel, width) = (index / 4, texture.size()[0] as usize);
    format!("({}, {})", texel % width, texel / width)
}

/// The samples of the image `name` as a PNG stores them, at the depth that they need.
fn samples(name: &str, texture: &Texture) -> Result<(BitDepth, Vec<u8>), Failure> {
    let format = texture.format();
    if format.kind() == SampleKind::Float {
        use ImageFormat::{R16Unorm, Rg16Unorm, Rgb10a2Unorm, Rgba16Unorm};
        let is_deep = matches!(format, R16Unorm | Rg16Unorm | Rgba16Unorm | Rgb10a2Unorm);
        let depth = if is_deep { BitDepth::Sixteen } else { BitDepth::Eight };
        let mut bytes = convert_texels(format, &texture.texels(), format_for(format.kind(), depth));
        if is_deep {
            bytes.chunks_exact_mut(2).for_each(<[u8]>::reverse);
        }
        return Ok((depth, bytes));
    }
    let narrow = |(index, value): (usize, i64)| {
        u16::try_from(value).map_err(|_| {
            Failure::Other(format!(
                "the texel of `{name}` at {} has {value}, and a PNG holds 0 to 65535: \
                 write `--save {name}=FILE.bin` for its raw bytes",
                place(index, texture)
            ))
        })
    };
    let samples: Vec<u16> =
        integers(texture).into_iter().enumerate().map(narrow).collect::<Result<_, _>>()?;
    Ok(match samples.iter().map(|sample| u8::try_from(*sample)).collect() {
        Ok(bytes) => (BitDepth::Eight, bytes),
        Err(_) => (BitDepth::Sixteen, samples.into_iter().flat_map(u16::to_be_bytes).collect()),
    })
}

/// The PNG file of the image `name`, which has one level of one slice.
pub fn encode(name: &str, texture: &Texture) -> Result<Vec<u8>, Failure> {
    let ([width, height, _], (depth, bytes)) = (texture.size(), samples(name, texture)?);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_depth(depth);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&bytes)?;
        writer.finish()
    });
    written.map_err(|error| Failure::Other(format!("cannot make the PNG: {error}")))?;
    Ok(file)
}
