//! Culls a field of marbles in a compute pass, and draws the rest to `out/crowd.png`.
//!
//! Both programs import one file, and so share its frame group's struct and descriptor set. The
//! cull is tighter than the view, so that its work shows as an empty border.
#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "../gpu/mod.rs"]
mod gpu;
#[path = "../picture/png.rs"]
mod png;

use ash::vk;
use clsl::ash_0_38::{CombinedImageSampler, PipelineLayout, StorageBuffer};
use clsl::bytemuck::{Pod, bytes_of};
use clsl::{Convert, Program};
use glam::{Vec3, camera, vec3};

use gpu::{Gpu, Layout, Result, Target};

clsl::include_clsl!("examples/crowd/cull.clsl", "examples/crowd/show.clsl");

const SIZE: [u32; 2] = [960, 600];
const SIDE: u32 = 99;
/// The fraction of the view in which a marble survives the cull.
const REACH: f32 = 0.85;

fn marble(number: u32) -> Marble {
    let [x, z] = [number % SIDE, number / SIDE].map(|step| step as f32 - SIDE as f32 / 2.0);
    let noise = number.wrapping_mul(0x9E37_79B9).rotate_left(13).wrapping_mul(0x85EB_CA6B) >> 16;
    let centre = [x, (x * 0.3).sin() + (z * 0.25).cos(), z];
    MarbleFields { centre, radius: 0.3 + (noise % 16) as f32 / 80.0, skin: noise / 16 % 6 }.into()
}

fn skin(gpu: &Gpu, number: u32) -> Result<CombinedImageSampler> {
    let [r, g, b] = [1, 2, 4].map(|bit| if (number + 1) & bit == 0 { 60 } else { 235 });
    gpu.texture(64, |x, y| {
        let pattern = [x / 16 + y / 16, y / 8, (x + y) / 16][number as usize % 3];
        if pattern.is_multiple_of(2) { [r, g, b, 255] } else { [250; 4] }
    })
}

/// Binds a pipeline with its sets, the first of which is the frame's, and its push constants.
fn bind(
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    (program, layout, pipeline): (&Program, &Layout, vk::Pipeline),
    frame: vk::DescriptorSet,
    push: impl Pod,
) {
    let point = match program.workgroup_size() {
        Some(_) => vk::PipelineBindPoint::COMPUTE,
        None => vk::PipelineBindPoint::GRAPHICS,
    };
    let stages = PipelineLayout::new(program).push_constant_ranges()[0].stage_flags;
    let sets = [frame, layout.sets[1]];
    unsafe {
        gpu.device.cmd_bind_pipeline(commands, point, pipeline);
        gpu.device.cmd_bind_descriptor_sets(commands, point, layout.handle, 0, &sets, &[]);
        gpu.device.cmd_push_constants(commands, layout.handle, stages, 0, bytes_of(&push));
    }
}

fn main() -> Result<()> {
    use vk::BufferUsageFlags as Usage;
    let gpu = Gpu::new(&[cull::PROGRAM.features(), show::PROGRAM.features()].concat())?;
    let target = Target::new(&gpu, SIZE)?;
    let (culling, showing) =
        (Layout::new(&gpu, &cull::PROGRAM)?, Layout::new(&gpu, &show::PROGRAM)?);
    let culler = (&cull::PROGRAM, &culling, culling.compute_pipeline(&gpu, &cull::PROGRAM)?);
    let shower = (&show::PROGRAM, &showing, showing.pipeline(&gpu, &target, &show::PROGRAM)?);

    let marbles: Vec<_> = (0..SIDE * SIDE).map(marble).collect();
    let view = camera::rh::view::look_at_mat4(vec3(4.0, 13.0, 22.0), vec3(0.0, 0.0, 4.0), Vec3::Y);
    let projection = camera::rh::proj::vulkan::perspective(0.7, 1.6, 4.0, 120.0);
    let block = Frame { view: view.to_field(), projection: projection.to_field() };
    let all = gpu.buffer(&marbles, Usage::STORAGE_BUFFER)?.handle;
    let survivors = gpu.buffer(&vec![0u32; marbles.len()], Usage::STORAGE_BUFFER)?.handle;
    let call = [DrawCall { vertices: 6, ..Default::default() }];
    let call = gpu.buffer(&call, Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER)?;
    let skins: Vec<_> = (0..6).map(|number| skin(&gpu, number)).collect::<Result<_>>()?;

    let (frame, device) = (culling.sets[Frame::GROUP as usize], &gpu.device);
    let shared = cull::ash_0_38::frame::Resources {
        block: gpu.uniform_buffer(block)?,
        marbles: StorageBuffer::new(all),
    };
    let lists = cull::ash_0_38::material::Resources {
        call: StorageBuffer::new(call.handle),
        survivors: StorageBuffer::new(survivors),
    };
    let looks = show::ash_0_38::material::Resources {
        survivors: StorageBuffer::new(survivors),
        skins: std::array::from_fn(|number| skins[number]),
    };
    unsafe {
        device.update_descriptor_sets(&shared.writes(frame), &[]);
        device.update_descriptor_sets(&lists.writes(culling.sets[1]), &[]);
        device.update_descriptor_sets(&looks.writes(showing.sets[1]), &[]);
    }

    let written = [vk::MemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
        .src_access_mask(vk::AccessFlags2::SHADER_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ)];
    gpu.run(|commands| unsafe {
        bind(&gpu, commands, culler, frame, cull::Push { reach: REACH });
        let [x, y, z] = cull::workgroups([marbles.len() as u32, 1, 1]);
        device.cmd_dispatch(commands, x, y, z);
        device.cmd_pipeline_barrier2(
            commands,
            &vk::DependencyInfo::default().memory_barriers(&written),
        );
    })?;
    let texels = target.draw(&gpu, [0.008, 0.01, 0.016, 1.0], |commands| unsafe {
        bind(
            &gpu,
            commands,
            shower,
            frame,
            show::Push::from(show::PushFields { sun: [-0.48, 0.6, 0.64] }),
        );
        device.cmd_draw_indirect(commands, call.handle, 0, 1, 0);
    })?;

    let drawn = unsafe { call.mapped.cast::<DrawCall>().read() }.instances as usize;
    let is_kept = |marble: &&Marble| {
        let clip = projection * view * Vec3::from(marble.centre).extend(1.0);
        clip.x.abs().max(clip.y.abs()) < REACH * clip.w
    };
    let expected = marbles.iter().filter(is_kept).count();
    println!("{drawn} of {} marbles survive, and {expected} on the CPU", marbles.len());
    // A marble exactly on the edge may go either way, depending on rounding.
    assert!(drawn.abs_diff(expected) <= 1);
    png::save("crowd", SIZE, &texels, &gpu.name)?;
    gpu.close()
}
