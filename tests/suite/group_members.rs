//! Uniform buffers, `:stages` and `:filterable` in a group, a group's own layout, and vertex buffers.

use clsl::ash_0_38::{self, ash::vk};
use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::wgpu_31::{self, SampledTexture, StorageBuffer, UniformBuffer};
use clsl::{BindingKind, ImageFormat, Program, Target};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Library, Resources, cpu};
use clsl_tests::{Api, Gpu};
use wgpu::{BufferUsages, ShaderStages};

clsl::clsl! {
    #![target(vulkan, webgpu)]
    (define-struct camera (zoom :float) (weights (:array :float 2)))
    (define-group :frame
      (time :float)
      (view camera :storage :uniform)
      (gain :vec4 :storage :uniform :binding 5)
      (out (:array :float) :storage :read-write :stages (:compute)))
    (define-shader main (:compute :workgroup-size (1)) ()
      (setf (aref out 0) (+ time (* (camera-zoom view) (aref (camera-weights view) 1)) (w gain))))

    (define-group :maps :set 1 (depths :sampler2d :filterable nil) (colors :sampler2d))
    (define-shader deepen (:compute :workgroup-size (1)) ()
      (setf (aref out 0) (x (sample depths (vec2 0.5) :level 0))))

    (define-struct extras (tint :vec4 :format :unorm8x4) (level :float))
    (define-shader place :vertex ((corner :vec2) (extras extras :buffer 2)
                                  (shift :vec2 :step :instance :buffer 3))
      (values (vec4 (+ corner shift) 0 1) corner (* (extras-level extras) (extras-tint extras)) 7.0))
    (define-shader paint :fragment ((color :vec4 :location 1)) color)
    (define-program card :vertex place :fragment paint)
}

fn camera() -> CameraStd140 {
    Camera { zoom: 10.0, weights: [1.0, 2.0] }.into()
}

#[test]
fn a_group_has_several_uniform_buffers_on_every_api() {
    let given = Resources::new().uniform("time", &100f32).buffer("view", &[camera()]);
    let given = given.buffer("gain", &[[0f32, 0.0, 0.0, 0.5]]).buffer("out", &[0f32]);
    let (library, mut on_cpu) = (Library::from_source(main::SOURCE).unwrap(), given.clone());
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut on_cpu, [1; 3]).unwrap();
    let run =
        |api: Api| api.dispatch(&api.compile(&library, "main").unwrap(), given.clone(), [1; 3]);
    for found in Api::ALL.map(run).into_iter().chain([on_cpu]) {
        assert_eq!(found.read::<f32>("out").unwrap(), [120.5]);
    }
}

#[test]
fn a_groups_own_layout_is_that_of_each_program_with_the_group() {
    use vk::{DescriptorType as Type, ShaderStageFlags as Flags};
    let entries = |set: &ash_0_38::SetLayout| -> Vec<_> {
        let is_hidden = |flags: Flags| flags == Flags::COMPUTE;
        set.bindings()
            .iter()
            .map(|one| (one.binding, one.descriptor_type, is_hidden(one.stage_flags)))
            .collect()
    };
    let mut own = entries(&frame::ash_0_38::layout());
    assert_eq!(own, entries(&ash_0_38::PipelineLayout::new(&main::PROGRAM).sets()[0]));
    own.sort_by_key(|entry| entry.0);
    let uniform = |binding| (binding, Type::UNIFORM_BUFFER, false);
    assert_eq!(own, [uniform(0), uniform(1), (2, Type::STORAGE_BUFFER, true), uniform(5)]);

    let of_program = wgpu_31::LayoutEntries::new(&deepen::webgpu::PROGRAM);
    assert_eq!(wgpu_31::LayoutEntries::new(&frame::LAYOUT).groups()[0], of_program.groups()[0]);
    assert_eq!(wgpu_31::LayoutEntries::new(&maps::LAYOUT).groups()[1], of_program.groups()[1]);
    assert_eq!(of_program.groups()[0][2].visibility, ShaderStages::COMPUTE);
}

#[test]
fn bind_groups_made_with_no_program_serve_several_and_take_a_texture_that_cannot_be_filtered() {
    // This device lacks `FLOAT32_FILTERABLE`.
    let gpu = Gpu::open(&Default::default());
    let uniform = |bytes: &[u8]| gpu.buffer(bytes, BufferUsages::UNIFORM);
    let block = uniform(bytes_of(&FrameFields { time: 100.0 }.padded()));
    let (view, gain) = (uniform(bytes_of(&camera())), uniform(bytes_of(&[0f32, 0.0, 0.0, 0.5])));
    let out = gpu.buffer(&[0; 4], BufferUsages::STORAGE);
    let frame = frame::wgpu_31::Resources {
        block: UniformBuffer::new(&block, 0),
        view: UniformBuffer::new(&view, 0),
        gain: UniformBuffer::new(&gain, 0),
        out: StorageBuffer::new(&out),
    };
    let BindingKind::Texture(shape) = deepen::bindings::DEPTHS.kind() else {
        panic!("it is a texture")
    };
    let texel = |format| {
        let texture = clsl_runtime::Texture::new(format, [1; 3]).with_texels(&[0.75f32]);
        gpu.texture(shape, &texture, wgpu::TextureUsages::TEXTURE_BINDING)
    };
    let sampler = &gpu.device.create_sampler(&Default::default());
    let maps = maps::wgpu_31::Resources {
        depths: SampledTexture { view: &texel(ImageFormat::R32Float), sampler },
        colors: SampledTexture { view: &texel(ImageFormat::Rgba8Unorm), sampler },
    };
    let groups = [
        (frame::GROUP, frame.bind_group(&gpu.device)),
        (maps::GROUP, maps.bind_group(&gpu.device)),
    ];
    for (program, count, expected) in
        [(&main::webgpu::PROGRAM, 1, 120.5), (&deepen::webgpu::PROGRAM, 2, 0.75)]
    {
        gpu.compute(program, &wgpu_31::PipelineLayout::new(&gpu.device, program), &groups[..count]);
        assert_eq!(cast_slice::<_, f32>(&gpu.read_buffer(&out)), [expected]);
    }
}

#[test]
fn vertices_come_from_several_buffers_and_a_stage_takes_one_value_of_three() {
    let slots = [card::Vertex::LAYOUT, card::Vertex2::LAYOUT, card::Instance::LAYOUT];
    assert_eq!(slots.each_ref().map(|one| (one.buffer(), one.stride())), [(0, 8), (2, 8), (3, 8)]);
    let [_, extras, shifts] = slots;
    let shape = Draw::new(2, 1).targets(&[ImageFormat::Rgba32Float]).vertices(0..3);
    let shape = shape
        .vertex_buffer(&[[-1f32, -1.0], [0.0, -1.0], [-1.0, 7.0]])
        .buffer(extras, &[[u32::from_le_bytes([255, 51, 0, 0]), 0.5f32.to_bits()]; 3])
        .buffer(shifts, &[card::Instance { shift: [1.0, 0.0] }]);
    let library = Library::from_source(card::SOURCE).unwrap();
    for api in Api::ALL {
        let found = api.draw(&api.compile(&library, "card").unwrap(), Resources::new(), &shape);
        clsl_tests::assert_close(
            &found[0].texels::<f32>(),
            &[0.0, 0.0, 0.0, 0.0, 0.5, 0.1, 0.0, 0.0],
            1e-6,
        );
    }
}

#[test]
fn a_stage_that_only_reads_a_written_member_needs_no_stores() {
    let mut library = Library::new();
    let source = "(define-group :frame (points (:array :vec4) :storage :read-write))
                  (define-shader place :vertex () (aref points 0))";
    library.load("points.clsl", source).unwrap();
    assert_eq!(library.compile("place", Target::Vulkan).unwrap().features(), []);
    let error = library.compile("place", Target::WebGpu).unwrap_err();
    assert!(
        error.diagnostics()[0].help().unwrap().contains("declare it again for reading only"),
        "{error}"
    );
}

#[test]
fn the_reflection_is_stored_whole() {
    for program in [&main::PROGRAM, &deepen::webgpu::PROGRAM, &card::PROGRAM] {
        let stored = serde_json::to_string(program).unwrap();
        assert_eq!(serde_json::from_str::<Program>(&stored).unwrap(), *program);
    }
}
