//! Draws one frame to a PNG.

use std::fs::File;
use std::path::Path;

use demo_lighting::film::Tonemap;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::gpu::{self, Gpu};
use crate::renderer::{Pipelines, Renderer};
use crate::scene::Moment;
use crate::{HEIGHT, Result, WIDTH};

pub fn save(path: &Path) -> Result<()> {
    let (gpu, format) = (Gpu::new(&gpu::instance(), None)?, TextureFormat::Rgba8UnormSrgb);
    let screen = gpu.texture(
        [WIDTH, HEIGHT],
        format,
        1,
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
    );
    let renderer = Renderer::new(&gpu, Pipelines::new(&gpu, format, |program| program));
    renderer.draw(&gpu, &Moment::at(1.0, Tonemap::ACES), &screen);

    let buffer = &gpu.buffer(&vec![0u32; (WIDTH * HEIGHT) as usize], BufferUsages::MAP_READ);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH), ..Default::default() };
    let (texture, mut encoder) =
        (screen.texture(), gpu.device.create_command_encoder(&Default::default()));
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    // If the mapping fails, so does `get_mapped_range`.
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    let pixels = buffer.get_mapped_range(..)?;

    let mut encoder = png::Encoder::new(File::create(path)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}
