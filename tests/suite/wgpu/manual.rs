//! The Rust of `docs/wgpu.md` is this file's, which draws.

use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::wgpu_31::*;
use clsl::{BindingKind, ImageFormat, Stage};
use clsl_runtime::Texture;
use clsl_tests::Gpu;
use wgpu::{BufferUsages, TextureUsages};

clsl::clsl! {
    #![target(webgpu)]
    (define-shader place :vertex ((corner :vec2) (uv :vec2))
      (values (vec4 corner 0 1) uv))
    (define-shader paint :fragment ((uv :vec2) &uniform (tint :vec4) (face :sampler2d))
      (* tint (sample face uv)))
    (define-program card :vertex place :fragment paint)
}

#[test]
fn the_card_is_drawn_with_its_top_row_first() {
    let program = &card::webgpu::PROGRAM;
    let wanted = wgpu::DeviceDescriptor {
        required_features: required_features(program),
        required_limits: required_limits(program),
        ..Default::default()
    };
    let gpu = Gpu::open(&wanted);
    let (device, format) = (gpu.device.clone(), wgpu::TextureFormat::Rgba8Unorm);

    let layout = PipelineLayout::new(&device, program);
    let module = device.create_shader_module(shader_module(program));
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
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });

    let BindingKind::Texture(shape) = card::bindings::FACE.kind() else {
        panic!("it is a texture")
    };
    let face = Texture::new(ImageFormat::Rgba8Unorm, [1, 2, 1]).with_texels(&[[255u8; 4], [50; 4]]);
    let view = gpu.texture(shape, &face, TextureUsages::TEXTURE_BINDING);
    let sampler = device.create_sampler(&Default::default());
    let buffer =
        gpu.buffer(bytes_of(&card::Material { tint: [1.0, 0.2, 0.0, 1.0] }), BufferUsages::UNIFORM);

    use card::wgpu_31::material::Resources;

    let resources = Resources {
        block: UniformBuffer::new(&buffer, 0),
        face: SampledTexture { view: &view, sampler: &sampler },
    };
    let group = resources.bind_group(&device, &layout);

    let corners = [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0]];
    let corners =
        corners.map(|uv: [f32; 2]| card::Vertex { corner: uv.map(|one| 2.0 * one - 1.0), uv });
    let (corners, view) =
        (gpu.buffer(cast_slice(&corners), BufferUsages::VERTEX), &gpu.target(format, [1, 2], 1));
    gpu.submit(|encoder| {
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
        pass.draw(0..3, 0..1);
    });
    assert_eq!(gpu.read_texture(view.texture()), [255, 51, 0, 255, 50, 10, 0, 50]);
}
