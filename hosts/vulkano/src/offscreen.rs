//! Draws one frame to a PNG file, with no window.

use std::fs::File;
use std::path::Path;

use vulkano::buffer::BufferUsage;
use vulkano::command_buffer::CopyImageToBufferInfo;
use vulkano::image::ImageUsage;

use crate::Result;
use crate::gpu::{self, Gpu};
use crate::triangle::Triangle;

const WIDTH: u32 = 640;
const HEIGHT: u32 = 480;

pub fn draw(file: &Path) -> Result<()> {
    let gpu = Gpu::new(&gpu::instance(Default::default())?, None)?;
    let target =
        gpu.image(ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_SRC, [WIDTH, HEIGHT])?;
    let pixels = gpu.buffer(BufferUsage::TRANSFER_DST, (0..WIDTH * HEIGHT).map(|_| [0u8; 4]))?;
    let mut commands = gpu.record()?;
    Triangle::new(&gpu, target.format())?.draw(&mut commands, &target, 0.2)?;
    commands.copy_image_to_buffer(CopyImageToBufferInfo::image_buffer(target, pixels.clone()))?;
    gpu.run(commands)?;

    let mut encoder = png::Encoder::new(File::create(file)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.read()?.as_flattened())?;
    Ok(writer.finish()?)
}
