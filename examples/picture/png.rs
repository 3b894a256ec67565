//! Writes a picture's bytes to a file.

use std::error::Error;
use std::fs::{self, File};

/// Writes the RGBA `texels` that `device` drew to `out/NAME.png`.
pub fn save(
    name: &str,
    [width, height]: [u32; 2],
    texels: &[u8],
    device: &str,
) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all("out")?;
    let path = format!("out/{name}.png");
    let mut encoder = png::Encoder::new(File::create(&path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(texels)?;
    writer.finish()?;
    println!("drew {path} on {device}");
    Ok(())
}
