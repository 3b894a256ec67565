//! Draws a lit, textured knot to `out/mesh.png` with plain ash.
//!
//! Every offset, binding number and vertex format comes from the shaders.
#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "../gpu/mod.rs"]
mod gpu;
mod knot;
#[path = "../picture/png.rs"]
mod png;

use ash::vk;
use clsl::Convert;
use glam::{Mat3, Mat4, Quat, Vec3, camera, vec3};

use gpu::{Gpu, Layout, Result, Target};
use lit::ash_0_38::{draw, frame, material};

clsl::clsl! {
    (define-struct lamp (place :vec3) (color :vec3))

    (define-shader place :vertex ((position :vec3) (normal :vec3) (uv :vec2)
                                  &uniform (camera :mat4 :group :frame)
                                           (model :mat4 :group :draw) (normal-matrix :mat3 :group :draw))
      (let ((world (* model (vec4 position 1))))
        (values (* camera world) (swizzle world :xyz) (* normal-matrix normal) uv)))

    (define-shader shade :fragment ((world :vec3) (normal :vec3) (uv :vec2)
                                    &uniform (eye :vec3 :group :frame)
                                             (lamps (:array lamp 2) :group :frame)
                                             (shininess :float) (ambient :vec3) (tiles :sampler2d))
      (let* ((texel (sample tiles uv))
             (base (swizzle texel :xyz))
             (normal (normalize normal))
             (view (normalize (- eye world)))
             (color (* ambient base)))
        (dotimes (i 2)
          (let* ((lamp (aref lamps i))
                 (light (normalize (- (lamp-place lamp) world)))
                 (gleam (expt (max (dot normal (normalize (+ light view))) 0.001) shininess)))
            (incf color (* (lamp-color lamp) (max (dot normal light) 0) (+ base (* (w texel) gleam))))))
        (vec4 color 1)))

    (define-program lit "A textured surface under two lamps." :vertex place :fragment shade)
}

const SIZE: [u32; 2] = [960, 720];

/// Fills the descriptor sets. A uniform or a texture that is added to the shaders is a compile error
/// here until it is given a value.
fn fill(gpu: &Gpu, sets: &[vk::DescriptorSet]) -> Result<()> {
    let eye = vec3(0.0, 1.0, 11.0);
    let aspect = SIZE[0] as f32 / SIZE[1] as f32;
    let projection = camera::rh::proj::vulkan::perspective(0.65, aspect, 4.0, 20.0);
    let view = camera::rh::view::look_at_mat4(eye, vec3(0.0, -0.35, 0.0), Vec3::Y);
    let lamp = |place: Vec3, color| LampFields { place: place.to_field(), color }.into();
    let scene = lit::FrameFields {
        camera: (projection * view).to_field(),
        eye: eye.to_field(),
        lamps: [
            lamp(vec3(-7.0, 9.0, 9.0), [1.0, 0.92, 0.8]),
            lamp(vec3(9.0, -4.0, 2.0), [0.15, 0.22, 0.4]),
        ],
    };
    let frame = frame::Resources { block: gpu.uniform_buffer(scene.into())? };

    let glaze = lit::MaterialFields { shininess: 90.0, ambient: [0.03, 0.035, 0.05] };
    let material = material::Resources {
        block: gpu.uniform_buffer(glaze.into())?,
        tiles: gpu.texture(knot::TEXTURE_SIDE, knot::texel)?,
    };

    let model = Mat4::from_quat(Quat::from_rotation_y(0.35));
    let normal_matrix = Mat3::from_mat4(model).inverse().transpose();
    let pose = lit::Draw { model: model.to_field(), normal_matrix: normal_matrix.to_field() };
    let draw = draw::Resources { block: gpu.uniform_buffer(pose)? };

    let set = |group: u32| sets[group as usize];
    unsafe {
        gpu.device.update_descriptor_sets(&frame.writes(set(frame::Resources::GROUP)), &[]);
        gpu.device.update_descriptor_sets(&material.writes(set(material::Resources::GROUP)), &[]);
        gpu.device.update_descriptor_sets(&draw.writes(set(draw::Resources::GROUP)), &[]);
    }
    Ok(())
}

fn main() -> Result<()> {
    let gpu = Gpu::new(lit::PROGRAM.features())?;
    let target = Target::new(&gpu, SIZE)?;
    let layout = Layout::new(&gpu, &lit::PROGRAM)?;
    let pipeline = layout.pipeline(&gpu, &target, &lit::PROGRAM)?;
    fill(&gpu, &layout.sets)?;

    let (vertices, indices) = knot::mesh();
    let vertex_buffer = gpu.buffer(&vertices, vk::BufferUsageFlags::VERTEX_BUFFER)?.handle;
    let index_buffer = gpu.buffer(&indices, vk::BufferUsageFlags::INDEX_BUFFER)?.handle;
    let texels = target.draw(&gpu, [0.008, 0.01, 0.016, 1.0], |commands| unsafe {
        let (device, point) = (&gpu.device, vk::PipelineBindPoint::GRAPHICS);
        device.cmd_bind_pipeline(commands, point, pipeline);
        device.cmd_bind_descriptor_sets(commands, point, layout.handle, 0, &layout.sets, &[]);
        device.cmd_bind_vertex_buffers(commands, 0, &[vertex_buffer], &[0]);
        device.cmd_bind_index_buffer(commands, index_buffer, 0, vk::IndexType::UINT32);
        device.cmd_draw_indexed(commands, indices.len() as u32, 1, 0, 0, 0);
    })?;
    png::save("mesh", SIZE, &texels, &gpu.name)?;
    gpu.close()
}
