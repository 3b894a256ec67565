//! Programs for Vulkan 1.1 and 1.2, and under Vulkan's memory model: what they report and need.
//!
//! The harness validates every test's program for those versions, and `Api::ALL` has Vulkan 1.1.

use std::ffi::CStr;

use clsl::ash_0_38::DeviceFeatures;
use clsl::ash_0_38::ash::vk;
use clsl::{ClipSpace, Feature, ImageFormat, Program, Stage, Target, VulkanVersion};
use clsl_runtime::vulkan::{Compare, Draw};
use clsl_runtime::{DiagnosticKind, Library, Options, Registry, Resources, Texture};
use clsl_tests::{compile_with, device_for, dispatch};

use VulkanVersion::{V1_1, V1_2, V1_3};

fn on(version: VulkanVersion) -> Options {
    Options::new(Target::Vulkan).vulkan(version)
}

fn load(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap();
    library
}

/// A shader whose four invocations each store what `form` gives of their number, `i`.
fn storing(uniforms: &str, form: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size (4))
             (&uniform (data (:array :float 4) :storage :read-write) {uniforms})
           (let ((i (local-invocation-index))) (setf (aref data i) {form})))"
    )
}

const TESTS_FOR_NAN: &str = "(if (float-nan-p (aref data i)) 1.0 2.0)";

#[test]
fn the_macro_takes_a_version_and_a_clip_space() {
    clsl::clsl! {
        #![vulkan = "1.1"]
        #![clip_space(y_up)]
        #![target(vulkan, webgpu)]
        (define-shader main :vertex ((at :vec4)) at)
    }
    let source = "(define-shader main :vertex ((at :vec4)) at)";
    assert_eq!(main::PROGRAM, compile_with(source, "main", on(V1_1).clip_space(ClipSpace::YUp)));
    assert_eq!(
        (main::PROGRAM.vulkan_version(), main::webgpu::PROGRAM.vulkan_version()),
        (Some(V1_1), None)
    );
    for (version, header) in [(V1_1, 0x0001_0300), (V1_2, 0x0001_0500), (V1_3, 0x0001_0600)] {
        assert_eq!(
            compile_with(source, "main", on(version)).spirv(Stage::Vertex).unwrap()[1],
            header
        );
    }
}

/// Checks the extensions that `source` reports on 1.1, and that it reports none later. Gives each program.
#[track_caller]
fn needing(source: &str, expected: &[&CStr]) -> [Program; 3] {
    [V1_1, V1_2, V1_3].map(|version| {
        let program = compile_with(source, "main", on(version));
        assert_eq!(program.vulkan_extensions(), if version == V1_1 { expected } else { &[] });
        let stored = serde_json::to_value(&program).unwrap();
        assert_eq!(stored["vulkan"], version.name());
        assert_eq!(
            stored["extensions"].as_array().unwrap().len(),
            program.vulkan_extensions().len()
        );
        assert_eq!(serde_json::from_value::<Program>(stored).unwrap(), program);
        program
    })
}

/// What `program` leaves in `data`, on a device that has only what it reports.
#[track_caller]
fn run(program: &Program, mut resources: Resources) -> Vec<f32> {
    device_for(program).dispatch(program, &mut resources, [1; 3]).unwrap();
    resources.read("data").unwrap()
}

#[test]
fn float_controls_are_an_extension_of_1_1() {
    for program in needing(&storing("", TESTS_FOR_NAN), &[vk::KHR_SHADER_FLOAT_CONTROLS_NAME]) {
        let given = Resources::new().buffer("data", &[0.0, f32::NAN, f32::INFINITY, f32::NAN]);
        assert_eq!(run(&program, given), [2.0, 1.0, 2.0, 1.0]);
    }
}

#[test]
fn descriptor_indexing_is_an_extension_of_1_1() {
    let source =
        storing("(maps (:array :sampler2d 4))", "(x (fetch (aref maps (- 3 i)) (ivec2 0)))");
    let texel = |value: f32| Texture::new(ImageFormat::R32Float, [1; 3]).with_texels(&[value]);
    for program in needing(&source, &[vk::EXT_DESCRIPTOR_INDEXING_NAME]) {
        let given = Resources::new()
            .buffer("data", &[0f32; 4])
            .textures("maps", [1.0, 2.0, 3.0, 4.0].map(texel));
        assert_eq!(run(&program, given), [4.0, 3.0, 2.0, 1.0]);
    }
}

#[test]
fn a_vertex_shaders_layer_is_an_extension_of_1_1_on_any_device() {
    let source = "(define-shader place :vertex ((at :vec2)) (setf (layer) 0) (vec4 at 0.25 1))
        (define-shader paint :fragment () (vec4 1))
        (define-program main :vertex place :fragment paint)";
    let programs = needing(source, &[vk::EXT_SHADER_VIEWPORT_INDEX_LAYER_NAME]);
    // Four samples, since Vulkan 1.1 cannot resolve depths by itself.
    let corners = [[-1f32, -1.0], [-1.0, 3.0], [3.0, -1.0]];
    let draw = Draw::new(1, 1).vertex_buffer(&corners).samples(4).depth_test(Compare::Less);
    let devices = programs.each_ref().map(device_for);
    for (program, device) in
        programs.iter().zip(&devices).chain([(&programs[0], clsl_tests::device())])
    {
        let frame = device.draw(program, &mut Resources::new(), &draw).unwrap();
        assert_eq!(frame.targets[0].texels::<u8>(), [255; 4]);
        assert_eq!(frame.depth.unwrap().texels::<f32>(), [0.25]);
    }
    let error = devices[0].draw(&programs[2], &mut Resources::new(), &draw).unwrap_err();
    assert!(
        error.to_string().contains("needs Vulkan 1.3, and the device is made for 1.1"),
        "{error}"
    );
}

#[test]
fn both_memory_models_pass_values_between_invocations() {
    let source = "(define-shader main (:compute :workgroup-size (64))
            (&uniform (data (:array :float 64) :storage :read-write) (count :uint :storage :read-write :coherent t)
                      (canvas :image2d :format :r32-float :coherent t)
             &shared (seen (:array :float 64)))
          (let* ((i (local-invocation-index)) (other (- 63 i)))
            (atomic-incf count)
            (setf (aref data i) (float i))
            (barrier)
            (incf (aref seen i) (* 2 (aref data other)))
            (barrier)
            (image-store canvas (ivec2 (int i) 0) (vec4 (1+ (aref seen other))))
            (memory-barrier-image)
            (barrier)
            (setf (aref data i) (+ (float count) (x (image-load canvas (ivec2 (int other) 0)))))))";
    let expected: Vec<_> = (0..64).map(|i| (64 + 1 + 2 * (63 - i)) as f32).collect();
    let given = Resources::new()
        .buffer("data", &[0f32; 64])
        .buffer("count", &[0u32])
        .texture("canvas", Texture::new(ImageFormat::R32Float, [64, 1, 1]));
    for version in [V1_1, V1_2, V1_3] {
        for is_vulkans in [false, true] {
            let program = compile_with(source, "main", on(version).vulkan_memory_model(is_vulkans));
            assert_eq!(program.features().contains(&Feature::VulkanMemoryModel), is_vulkans);
            let has_extension = program.vulkan_extensions() == [vk::KHR_VULKAN_MEMORY_MODEL_NAME];
            assert_eq!(has_extension, is_vulkans && version == V1_1);
            assert_eq!(run(&program, given.clone()), expected, "{version} {is_vulkans}");
        }
    }
}

#[test]
fn a_newer_device_runs_a_program_for_1_2() {
    let program = compile_with(&storing("", "(float i)"), "main", on(V1_2));
    let left = dispatch(&program, Resources::new().buffer("data", &[9f32; 4]), [1; 3]);
    assert_eq!(left.read::<f32>("data").unwrap(), [0.0, 1.0, 2.0, 3.0]);
}

#[test]
fn vulkan_1_1_refuses_to_copy_a_struct_of_a_million_slots() {
    let mut source = "(define-struct s0 (a :float) (b :float))".to_owned();
    for level in 1..20 {
        source += &format!("(define-struct s{level} (a s{0}) (b s{0}))", level - 1);
    }
    source += "(define-shader main (:compute :workgroup-size (1))
                   (&uniform (from s19 :storage :read) (to s19 :storage :read-write))
                 (setf to from))";
    let library = load(&source);
    let error = library.compile("main", on(V1_1)).unwrap_err();
    let first = &error.diagnostics()[0];
    assert!(
        first.kind() == DiagnosticKind::Unsupported && first.message().contains("too many slots"),
        "{error}"
    );
    assert_eq!(library.compile("main", on(V1_2)).unwrap().vulkan_version(), Some(V1_2));
}

#[test]
fn an_edit_keeps_the_options_and_the_extensions_of_its_program() {
    let options = on(V1_1).clip_space(ClipSpace::YUp).vulkan_memory_model(true);
    let source = |scale: u32| format!("(define-shader main :vertex ((at :vec4)) (* {scale} at))");
    let old = compile_with(&source(2), "main", options);
    let new = load(&source(3)).compile_like(&old, Target::Vulkan, &[]).unwrap();
    assert_eq!(new, compile_with(&source(3), "main", options));

    // The host has enabled no extension for the property that the edit needs.
    let edited = load(&storing("", TESTS_FOR_NAN));
    let refit = |version, enabled: &[Feature]| {
        edited.compile_like(
            &compile_with(&storing("", "1.0"), "main", on(version)),
            Target::Vulkan,
            enabled,
        )
    };
    assert_eq!(
        refit(V1_1, &[]).unwrap_err().diagnostics()[0].kind(),
        DiagnosticKind::LayoutChanged
    );
    assert!(refit(V1_1, &[Feature::RoundingModeRteFloat32]).is_ok() && refit(V1_2, &[]).is_ok());
}

#[test]
fn the_registry_keeps_the_options_of_each_request() {
    let source = |scale: u32| format!("(define-shader main :vertex ((at :vec4)) (* {scale} at))");
    let registry = Registry::new();
    registry.define("test.clsl", &source(2)).unwrap();
    let all = [on(V1_3), on(V1_1).clip_space(ClipSpace::YUp)];
    for scale in [2, 3] {
        registry.define("test.clsl", &source(scale)).unwrap();
        for options in all {
            assert_eq!(
                *registry.compile("main", options).unwrap(),
                compile_with(&source(scale), "main", options)
            );
        }
    }
}

#[test]
fn a_device_for_1_1_gets_only_the_structs_of_its_extensions() {
    let mut features = DeviceFeatures::for_vulkan(V1_1, &[Feature::RuntimeDescriptorArrays]);
    features.extensions.push(vk::KHR_SWAPCHAIN_NAME);
    let info = features.enable(Default::default());
    #[allow(unsafe_code)]
    let only = unsafe { &*info.p_next.cast::<vk::PhysicalDeviceDescriptorIndexingFeatures<'_>>() };
    assert_eq!(only.s_type, vk::StructureType::PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    assert!(only.runtime_descriptor_array == vk::TRUE && only.p_next.is_null());
    assert_eq!(info.enabled_extension_count, 2);
}
