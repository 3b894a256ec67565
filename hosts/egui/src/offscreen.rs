//! Draws one frame of the demo to a PNG file, with no window.

use std::fs::File;
use std::path::Path;

use eframe::egui;
use eframe::egui_wgpu::{RenderState, ScreenDescriptor};

use crate::{Demo, Result};

/// A row must be a multiple of 256 bytes for wgpu to copy it.
const WIDTH: u32 = 768;
const HEIGHT: u32 = 432;

pub fn draw(file: &Path) -> Result<()> {
    let instance = wgpu::Instance::default();
    let (configuration, options) = Default::default();
    let state = pollster::block_on(RenderState::create(&configuration, &instance, None, options))?;
    let target = state.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH, height: HEIGHT, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: state.target_format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    render(&state, &lay_out(&state), &target);
    let mut encoder = png::Encoder::new(File::create(file)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&read(&state, &target)?)?;
    Ok(writer.finish()?)
}

/// Runs the interface, uploads its font, and gives what there is to paint.
fn lay_out(state: &RenderState) -> Vec<egui::ClippedPrimitive> {
    let (context, mut demo) = (egui::Context::default(), Demo::new(state));
    let screen =
        egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(WIDTH as f32, HEIGHT as f32));
    let mut shapes = Vec::new();
    // A panel takes its width from the frame before.
    for _ in 0..2 {
        let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        let mut output = context.run_ui(input, |ui| demo.show(ui));
        for (id, deltas) in &output.textures_delta.set {
            for delta in deltas {
                state.renderer.write().update_texture(&state.device, &state.queue, *id, delta);
            }
        }
        output.textures_delta.clear();
        shapes = output.shapes;
    }
    context.tessellate(shapes, 1.0)
}

fn render(state: &RenderState, primitives: &[egui::ClippedPrimitive], target: &wgpu::Texture) {
    let RenderState { device, queue, .. } = state;
    let screen = ScreenDescriptor { size_in_pixels: [WIDTH, HEIGHT], pixels_per_point: 1.0 };
    let (mut renderer, mut encoder) =
        (state.renderer.write(), device.create_command_encoder(&Default::default()));
    let uploads = renderer.update_buffers(device, queue, &mut encoder, primitives, &screen);
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    renderer.render(&mut pass.forget_lifetime(), primitives, &screen);
    queue.submit(uploads.into_iter().chain([encoder.finish()]));
}

fn read(state: &RenderState, target: &wgpu::Texture) -> Result<Vec<u8>> {
    let buffer = &state.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * WIDTH * HEIGHT).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH), ..Default::default() };
    let mut encoder = state.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        target.size(),
    );
    state.queue.submit([encoder.finish()]);
    // If the mapping fails, so does `get_mapped_range`.
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    state.device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}
