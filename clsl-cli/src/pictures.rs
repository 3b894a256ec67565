//! Reads and writes PNG files, as textures of any format. No colour space is converted.

use std::fs;
use std::io::{self, Cursor};
use std::path::Path;

use clsl_runtime::__private::eval::convert_texels;
use clsl_runtime::Texture;
use clsl_types::{ImageFormat, SampleKind};
use png::Transformations;

use crate::messages::Failure;

/// A picture's bytes run from 0 to 1 for a format of floats, and are integers for the others.
pub fn format_of_bytes(kind: SampleKind) -> ImageFormat {
    match kind {
        SampleKind::Float => ImageFormat::Rgba8Unorm,
        SampleKind::Int => ImageFormat::Rgba8Sint,
        SampleKind::Uint => ImageFormat::Rgba8Uint,
    }
}

/// Parses `WxH`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let length = |text: &str| text.parse().ok().filter(|length| *length > 0);
    let both =
        text.split_once('x').and_then(|(width, height)| Some([length(width)?, length(height)?]));
    both.ok_or_else(|| "write a width and a height, as in 640x480".into())
}

pub fn read(path: &Path, format: ImageFormat) -> Result<Texture, Failure> {
    let (size, bytes) = fs::read(path).and_then(decode).map_err(Failure::of_file("read", path))?;
    let texels = convert_texels(format_of_bytes(format.kind()), &bytes, format);
    Ok(Texture::new(format, size).with_texels(&texels))
}

fn decode(file: Vec<u8>) -> io::Result<([u32; 3], Vec<u8>)> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let size = reader.output_buffer_size().filter(|size| *size <= 1 << 30);
    let mut bytes = vec![0; size.ok_or_else(|| io::Error::other("it is larger than 1 GiB"))?];
    let frame = reader.next_frame(&mut bytes)?;
    bytes.truncate(frame.buffer_size());
    if frame.color_type == png::ColorType::GrayscaleAlpha {
        bytes =
            bytes.chunks_exact(2).flat_map(|grey| [grey[0], grey[0], grey[0], grey[1]]).collect();
    }
    Ok(([frame.width, frame.height, 1], bytes))
}

/// The PNG file of a texture's first slice.
pub fn encode(texture: &Texture) -> Result<Vec<u8>, Failure> {
    let ([width, height, _], format) = (texture.size(), texture.format());
    let bytes = convert_texels(format, &texture.texels(), format_of_bytes(format.kind()));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&bytes[..width as usize * height as usize * 4])?;
        writer.finish()
    });
    written.map_err(|error| Failure::Other(format!("cannot make the PNG: {error}")))?;
    Ok(file)
}
