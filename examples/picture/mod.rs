//! Saves what an example drew.

use std::error::Error;
use std::fs::{self, File};

use clsl_runtime::vulkan::{Device, Frame};

/// Writes the frame's first target to `out/NAME.png`.
pub fn save(name: &str, frame: &Frame, device: &Device) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all("out")?;
    let (path, [width, height, _]) = (format!("out/{name}.png"), frame.targets[0].size());
    let mut encoder = png::Encoder::new(File::create(&path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&frame.targets[0].texels())?;
    writer.finish()?;
    println!("drew {path} on {}", device.name());
    Ok(())
}
