//! Draws another crate's program and one of its own, with one descriptor set.

#[allow(dead_code)]
#[path = "HELPERS"]
mod gpu;

use ash::vk;
use clsl::ash_0_38::UniformBuffer;
use engine::common::{Frame, FrameFields, Lamp};
use gpu::{Gpu, Layout, Result, Target};

clsl::clsl! {
    #![shared("../../common.clsl" = engine::common)]
    (import "../../common.clsl")
    (define-shader paint :fragment () (vec4 0 (lamp-level (aref lamps 1)) 0 1))
    (define-program greenish :vertex cover :fragment paint)
}

fn main() -> Result<()> {
    let gpu = Gpu::new(&[])?;
    let target = Target::new(&gpu, [1, 1])?;
    let lamps = [0.0, 1.0].map(|level| Lamp { level, ..Default::default() }.into());
    let block: greenish::Frame = engine::reddish::Frame::from(FrameFields { red: 1.0, lamps });

    // The block is in its buffer at an offset that every device allows, after zeros.
    let bytes = [&[0; 256], clsl::bytemuck::bytes_of(&block)].concat();
    let buffer = gpu.buffer(&bytes, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
    let set = Layout::new(&gpu, &engine::reddish::PROGRAM)?.sets[Frame::GROUP as usize];
    let resources = greenish::ash_0_38::frame::Resources { block: UniformBuffer::new(buffer.handle, 0) };
    unsafe { gpu.device.update_descriptor_sets(&resources.writes(set), &[]) };

    for (program, offset, expected) in [
        (&engine::reddish::PROGRAM, 256, [255, 0, 0, 255]),
        (&greenish::PROGRAM, 256, [0, 255, 0, 255]),
        (&greenish::PROGRAM, 0, [0, 0, 0, 255]),
    ] {
        let layout = Layout::new(&gpu, program)?;
        let pipeline = layout.pipeline(&gpu, &target, program)?;
        let texel = target.draw(&gpu, [0.0; 4], |commands| unsafe {
            let (device, point) = (&gpu.device, vk::PipelineBindPoint::GRAPHICS);
            device.cmd_bind_pipeline(commands, point, pipeline);
            device.cmd_bind_descriptor_sets(commands, point, layout.handle, 0, &[set], &[offset]);
            device.cmd_draw(commands, 3, 1, 0, 0);
        })?;
        assert_eq!(texel, expected);
    }
    gpu.close()
}
