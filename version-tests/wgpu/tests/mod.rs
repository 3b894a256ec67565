//! One version of wgpu takes what its helpers make, and computes and draws with it.

mod gpu;

use std::panic::{AssertUnwindSafe, catch_unwind};

use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::{Program, Stage};
use gpu::Gpu;
use helpers::*;
use wgpu::{BufferUsages, naga};

use super::{VERSION, card_groups, every_groups, frame_group, helpers};
use crate::programs::{FrameFields, card, every, extensions, gapped, short};

#[test]
fn a_dispatch_sees_its_groups_push_constants_and_specializations() {
    use every_groups::{draw, material};
    let program = &every::webgpu::PROGRAM;
    let gpu = Gpu::new(program);
    let (device, layout) = (&gpu.device, PipelineLayout::new(&gpu.device, program));
    let time = gpu.buffer(bytes_of(&FrameFields { time: 8.0 }.padded()), BufferUsages::UNIFORM);
    let sum = gpu.buffer(&[0; 4], BufferUsages::STORAGE);
    let [black, white] = [0, 255].map(|value| gpu.column(&[[value; 4]]));
    let frame = frame_group::Resources { block: UniformBuffer::new(&time, 0) };
    let material = material::Resources {
        face: SampledTexture { view: &white, sampler: &device.create_sampler(&Default::default()) },
        pair: &[&black, &white],
    };
    let draw = draw::Resources { sum: StorageBuffer::new(&sum) };
    let overrides = Overrides::new(program, bytes_of(&every::Specialization { scale: 3.0 }));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(layout.handle()),
        module: &device.create_shader_module(shader_module(program)),
        entry_point: Some(program.entry_point(Stage::Compute)),
        compilation_options: compilation_options(&overrides.constants()),
        cache: None,
    });
    let bytes = gpu.run(4, |encoder, staging| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(frame_group::Resources::GROUP, &frame.bind_group(device), &[]);
        pass.set_bind_group(material::Resources::GROUP, &material.bind_group(device, &layout), &[]);
        pass.set_bind_group(draw::Resources::GROUP, &draw.bind_group(device, &layout), &[]);
        pass.set_immediates(0, bytes_of(&every::Push { extra: 16.0 }));
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&sum, 0, staging, 0, None);
    });
    assert_eq!(bytes, (3f32 * (8.0 + 16.0 + 1.0 + 1.0)).to_ne_bytes());
}

#[test]
fn a_draw_reads_its_vertices_and_its_instances() {
    use card_groups::material::Resources;
    let program = &card::webgpu::PROGRAM;
    let gpu = Gpu::new(program);
    let (device, layout) = (&gpu.device, PipelineLayout::new(&gpu.device, program));
    let (module, view) =
        (device.create_shader_module(shader_module(program)), &gpu.column(&[[0; 4]; 2]));
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout.handle()),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some(program.entry_point(Stage::Vertex)),
            compilation_options: Default::default(),
            buffers: &VertexBuffers::new(program).layouts(),
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some(program.entry_point(Stage::Fragment)),
            compilation_options: Default::default(),
            targets: &[Some(view.texture().format().into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let block =
        gpu.buffer(bytes_of(&card::Material { tint: [1.0, 0.5, 0.0, 1.0] }), BufferUsages::UNIFORM);
    let group = Resources { block: UniformBuffer::new(&block, 0) }.bind_group(device, &layout);
    let corners = [[-1.0, -1.0], [-1.0, 3.0], [3.0, -1.0]].map(|corner| card::Vertex { corner });
    let corners = gpu.buffer(cast_slice(&corners), BufferUsages::VERTEX);
    let shades =
        gpu.buffer(bytes_of(&card::Instance { shade: [10, 100, 200, 255] }), BufferUsages::VERTEX);
    let bytes = gpu.run(260, |encoder, buffer| {
        let target = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(Resources::GROUP, &group, &[]);
        pass.set_vertex_buffer(0, corners.slice(..));
        pass.set_vertex_buffer(1, shades.slice(..));
        pass.draw(0..3, 0..1);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        let (from, to) = (view.texture(), wgpu::TexelCopyBufferInfo { buffer, layout });
        encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
    });
    assert_eq!([&bytes[..4], &bytes[256..]], [[10, 50, 0, 255], [10, 100, 200, 255]]);
}

/// Has this version's compiler check the WGSL. It needs no device, which might lack an extension.
#[track_caller]
fn compile(program: &Program) {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let text = &wgsl(program);
    let module = naga::front::wgsl::parse_str(text)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    if let Err(error) =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)
    {
        panic!("{}", error.emit_to_string(text));
    }
}

#[test]
fn every_extension_that_is_printed_is_known() {
    assert_eq!(extensions::ALL.len(), 8);
    extensions::ALL.iter().for_each(|program| compile(program));
}

/// The message with which `action` panics, if it does.
fn refusal(action: impl FnOnce()) -> Option<String> {
    catch_unwind(AssertUnwindSafe(action)).err().map(|message| *message.downcast().unwrap())
}

#[test]
fn integers_of_16_bits_need_wgpu_30() {
    let expected =
        "`short` needs the feature int16, which the WGSL of wgpu 29 lacks: use a later wgpu";
    let seen = refusal(|| compile(&short::webgpu::PROGRAM));
    assert_eq!(seen.as_deref(), (VERSION < 30).then_some(expected));
}

#[test]
fn a_gap_among_the_vertex_buffers_needs_wgpu_30() {
    let seen =
        refusal(|| assert_eq!(VertexBuffers::new(&gapped::webgpu::PROGRAM).layouts().len(), 3));
    assert_eq!(
        seen.map(|message| message.contains("skips a slot")),
        (VERSION < 30).then_some(true)
    );
}
