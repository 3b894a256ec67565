//! The wgpu helpers and the generated `Resources` say what WebGPU's specification asks.
//!
//! The harness is built on the helpers, so every test that runs in wgpu tries them on a device.

use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::wgpu_31::*;
use clsl::{BindingKind, ImageFormat, Stage};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Resources, Texture};
use clsl_tests::{Api, Gpu};
use wgpu::{BufferUsages, Features, Limits, ShaderStages, TextureUsages};

use super::compile;

clsl::clsl! {
    #![target(webgpu)]
    (define-specialization +scale+ :float 1)
    (define-shader every (:compute :workgroup-size (1))
        (&uniform (bias :float) (block :sampler2d) (apart :texture2d) (type :sampler)
                  (marks :image2d :format :r32-float :access :read)
                  (sums (:array :float) :storage :read-write :group :draw)
                  (extra :float :group :push)
                  (pair (:array :sampler2d 2) :group :frame) (loose (:array :texture2d 2) :group :frame))
      (setf (aref sums 0)
            (* +scale+ (+ bias extra (x (sample block (vec2 0) :level 0)) (x (image-load marks (ivec2 0)))
                          (x (sample apart (vec2 0) :level 0 :sampler type))
                          (x (sample (aref pair 1) (vec2 0) :level 0)) (x (fetch (aref loose 0) (ivec2 0)))))))

    (define-shader place :vertex ((corner :vec2 :format :snorm16x2) (turn :mat2 :step :instance)
                                  &uniform (scale :float))
      (vec4 (* turn corner scale) 0 1))
    (define-shader paint :fragment (&uniform (tint :vec4) (face :sampler2d) (depths :sampler2d-shadow))
      (* tint (sample face (vec2 0)) (sample depths (vec2 0) :compare 0.5)))
    (define-program card :vertex place :fragment paint)
}

#[test]
fn the_generated_resources_bind_every_kind() {
    use every::wgpu_31::{draw, frame, material};
    let program = &every::webgpu::PROGRAM;
    let gpu = Gpu::new(program, &LayoutEntries::new(program));
    let (device, layout) = (&gpu.device, PipelineLayout::new(&gpu.device, program));
    let BindingKind::Texture(shape) = every::bindings::BLOCK.kind() else {
        panic!("it is a texture")
    };
    let texel = |value: f32| {
        let texture = Texture::new(ImageFormat::R32Float, [1; 3]).with_texels(&[value]);
        gpu.texture(
            shape,
            &texture,
            TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING,
        )
    };
    let sampler = &device.create_sampler(&Default::default());
    let block = gpu.buffer(
        bytes_of(&every::Material::from(every::MaterialFields { bias: 1.0 })),
        BufferUsages::UNIFORM,
    );
    let sums = gpu.buffer(&[0; 4], BufferUsages::STORAGE);
    let material = material::Resources {
        block_: UniformBuffer::new(&block, 0),
        block: SampledTexture { view: &texel(2.0), sampler },
        apart: &texel(4.0),
        r#type: sampler,
        marks: &texel(8.0),
    };
    let frame = frame::Resources {
        pair: SampledTextures { views: &[&texel(0.5), &texel(16.0)], samplers: &[sampler; 2] },
        loose: &[&texel(32.0), &texel(0.25)],
    };
    let draw = draw::Resources { sums: StorageBuffer::new(&sums) };
    let overrides = Overrides::new(program, bytes_of(&every::Specialization { scale: 2.0 }));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(layout.handle()),
        module: &device.create_shader_module(shader_module(program)),
        entry_point: Some(program.entry_point(Stage::Compute)),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &overrides.constants(),
            ..Default::default()
        },
        cache: None,
    });
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(frame::Resources::GROUP, &frame.bind_group(device, &layout), &[]);
        pass.set_bind_group(material::Resources::GROUP, &material.bind_group(device, &layout), &[]);
        pass.set_bind_group(draw::Resources::GROUP, &draw.bind_group(device, &layout), &[]);
        pass.set_immediates(0, bytes_of(&every::Push { extra: 64.0 }));
        pass.dispatch_workgroups(1, 1, 1);
    });
    assert_eq!(gpu.read_buffer(&sums), cast_slice::<f32, u8>(&[254.0]));
}

#[test]
fn samplers_follow_the_last_binding_and_can_be_made_not_to_filter() {
    use wgpu::BindingType::{Sampler, Texture};
    use wgpu::SamplerBindingType::{Comparison, Filtering, NonFiltering};
    let entries = LayoutEntries::new(&card::webgpu::PROGRAM);
    let [none, material] = entries.groups() else { panic!("{entries:?}") };
    let seen: Vec<_> = material.iter().map(|one| (one.binding, one.visibility)).collect();
    let rest = (1..5).map(|binding| (binding, ShaderStages::FRAGMENT));
    assert!(
        none.is_empty()
            && seen.into_iter().eq([(0, ShaderStages::VERTEX_FRAGMENT)].into_iter().chain(rest))
    );
    assert_eq!([material[3].ty, material[4].ty], [Sampler(Filtering), Sampler(Comparison)]);
    let entries = entries.unfiltered(card::bindings::FACE);
    let unfiltered = wgpu::TextureSampleType::Float { filterable: false };
    assert!(
        matches!(entries.groups()[1][1].ty, Texture { sample_type, .. } if sample_type == unfiltered)
    );
    assert_eq!(entries.groups()[1][3].ty, Sampler(NonFiltering));
}

#[test]
fn instances_have_the_second_buffer() {
    let buffers = VertexBuffers::new(&card::webgpu::PROGRAM);
    let [vertex, instance] = [
        &wgpu::vertex_attr_array![0 => Snorm16x2][..],
        &wgpu::vertex_attr_array![1 => Float32x2, 2 => Float32x2],
    ];
    let expected =
        [(4, wgpu::VertexStepMode::Vertex, vertex), (16, wgpu::VertexStepMode::Instance, instance)];
    let layout = |(array_stride, step_mode, attributes)| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    };
    assert_eq!(buffers.layouts(), expected.map(layout));
}

#[test]
fn a_plain_program_needs_nothing_of_a_device() {
    let program = &card::webgpu::PROGRAM;
    assert_eq!(
        (required_features(program), required_limits(program)),
        (Features::empty(), Limits::default())
    );
}

#[test]
#[should_panic(expected = "has no WGSL")]
fn a_program_for_another_target_has_no_module() {
    _ = shader_module(&clsl_tests::compile("(define-shader main :fragment () (vec4 1))"));
}

/// wgpu refuses a pipeline that passes the limits of its device.
#[test]
fn the_limits_rise_to_what_a_program_needs() {
    let buffers: String = (0..9).map(|at| format!("(b{at} :uint :storage :read-write) ")).collect();
    let wide = format!(
        "(define-group :far :set 4 {buffers})
         (define-shader main (:compute :workgroup-size (1 512 1)) (&shared (room (:array :uint 5001)) (one :uint))
           (atomic-incf (aref room (+ 5000 one)))
           (barrier)
           (setf b8 (aref room 5000)))"
    );
    let program = compile(&wide).unwrap();
    let expected = Limits {
        max_bind_groups: 5,
        max_storage_buffers_per_shader_stage: 9,
        max_storage_buffers_in_fragment_stage: 9,
        max_compute_workgroup_size_y: 512,
        max_compute_invocations_per_workgroup: 512,
        max_compute_workgroup_storage_size: 20016 + 16,
        ..Limits::default()
    };
    assert_eq!(required_limits(&program), expected);
    let given = (0..9).fold(Resources::new(), |all, at| all.buffer(&format!("b{at}"), &[0u32]));
    assert_eq!(Api::WebGpu.dispatch(&program, given, [1; 3]).read::<u32>("b8").unwrap(), [512]);

    let many = "(define-shader place :vertex ()
          (values (vec4 (if (= (vertex-index) 2) 3.0 -1) (if (= (vertex-index) 1) 3.0 -1) 0 1)
                  (mat4 1) (mat4 1) (mat4 1) (mat4 1) 1.0))
        (define-shader paint :fragment ((a :mat4) (b :mat4) (c :mat4) (d :mat4) (e :float))
          (* a b c d (vec4 (if (front-facing-p) e 0))))
        (define-program main :vertex place :fragment paint)";
    let program = compile(many).unwrap();
    assert_eq!(required_limits(&program).max_inter_stage_shader_variables, 18);
    assert_eq!(
        Api::WebGpu.draw(&program, Resources::new(), &Draw::new(1, 1))[0].texels::<u8>(),
        [255; 4]
    );
}

#[test]
fn vertex_buffers_count_among_the_buffers_of_their_stage() {
    let most = Limits::default().max_buffers_and_acceleration_structures_per_shader_stage;
    let each = |item: &dyn Fn(u32) -> String| (0..most).map(item).collect::<String>();
    let source = format!(
        "(define-shader main :vertex ((at :vec4) (shift :vec4 :step :instance) &uniform {})
           (+ at shift {}))",
        each(&|at| format!("(b{at} :vec4 :storage :read)")),
        each(&|at| format!("b{at} "))
    );
    let limits = required_limits(&compile(&source).unwrap());
    assert_eq!(limits.max_buffers_and_acceleration_structures_per_shader_stage, most + 2);
}
