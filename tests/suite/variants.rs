//! Options and variants: in the macros, on each API, in a library, in the registry and in hot reload.

use std::collections::HashSet;
use std::mem::offset_of;

use clsl::ash_0_38::{self, ash::vk};
use clsl::bytemuck::{bytes_of, cast_slice};
use clsl::wgpu_31::{self, StorageBuffer, UniformBuffer};
use clsl::{ImageFormat, Program, Stage, Target};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{DiagnosticKind, Library, Options, Registry, Resources, cpu};
use clsl_tests::{Api, Gpu, validate};

clsl::clsl! {
    #![target(vulkan, opengl, webgpu)]
    #![define(+base+ 100)]
    (define-option +base+ 1)
    (define-option +weighted+ nil "Whether there are weights.")
    (define-option +biased+ nil)
    (define-option +quality+ :low (:low :medium :high))

    (define-shader add (:compute :workgroup-size (1))
        (&uniform (bias :float :when +biased+) (gain :float)
                  (weights (:array :float) :storage :read)
                  (out (:array :float) :storage :read-write))
      (setf (aref out 0)
            (+ +base+ (* gain (ecase +quality+ (:low 1.0) (:medium 2.0) (:high 3.0)))
               (if +biased+ bias 0.0)
               (if +weighted+ (aref weights 0) 0.0))))
    (define-program sum :compute add :variants (+weighted+ +biased+ +quality+)
      :only (not (and +biased+ (eql +quality+ :high))))

    (define-option +moved+ nil)
    (define-option +tinted+ t)
    (define-struct surface (tint :vec4 :when +tinted+) (level :float))
    (define-shader place :vertex ((corner :vec2) (shift :vec2 :when +moved+ :buffer 1)
                                  (tint :vec4 :when +tinted+) (level :float))
      (values (vec4 (if +moved+ (+ corner shift) corner) 0 1)
              (make-surface :tint (if +tinted+ tint (vec4 0)) :level level)))
    (define-shader paint :fragment ((at surface))
      (* (surface-level at) (if +tinted+ (surface-tint at) (vec4 1))))
    (define-program card :vertex place :fragment paint :variants (+moved+ +tinted+))
}

fn expected_sum(variant: sum::Variant) -> f32 {
    let steps = match variant.quality {
        Quality::Low => 1.0,
        Quality::Medium => 2.0,
        Quality::High => 3.0,
    };
    100.0 + 10.0 * steps + 0.5 * f32::from(variant.biased) + 0.25 * f32::from(variant.weighted)
}

fn sum_options(target: impl Into<Options>, variant: sum::Variant) -> Options {
    let quality = format!(":{:?}", variant.quality).to_lowercase();
    let options = target.into().define("+weighted+", variant.weighted);
    options.define("+biased+", variant.biased).define("+quality+", quality)
}

fn sum_resources(variant: sum::Variant) -> Resources {
    let block = sum::MaterialFields { bias: 0.5, gain: 10.0 }.padded();
    let resources = Resources::new().block("material", &block).buffer("out", &[0f32]);
    if variant.weighted { resources.buffer("weights", &[0.25f32]) } else { resources }
}

#[test]
fn the_variants_are_the_combinations_that_only_keeps() {
    assert_eq!(HashSet::from(sum::Variant::ALL).len(), 2 * 2 * 3 - 2);
    for (position, variant) in sum::Variant::ALL.into_iter().enumerate() {
        assert_eq!(variant.index(), Some(position));
    }
    let plain = sum::Variant { weighted: false, biased: false, quality: Quality::Low };
    assert_eq!((sum::Variant::default(), sum::program(plain)), (plain, &sum::PROGRAM));
    assert_eq!(sum::Variant { biased: true, quality: Quality::High, ..plain }.index(), None);
    assert_eq!(
        sum::program(sum::Variant { weighted: true, ..plain }).variant().collect::<Vec<_>>(),
        [("+weighted+", "t"), ("+biased+", "nil"), ("+quality+", ":low")]
    );
    assert_eq!((card::Variant::DEFAULT, BASE), (card::Variant { moved: false, tinted: true }, 100));
}

#[test]
#[should_panic = "leaves this variant out"]
fn a_variant_that_is_left_out_has_no_program() {
    _ = sum::program(sum::Variant { weighted: false, biased: true, quality: Quality::High });
}

#[test]
fn each_embedded_variant_is_what_a_library_compiles_and_gives_its_own_result() {
    let library = Library::from_source(sum::SOURCE).unwrap();
    assert_eq!(library.compile_variants("sum", Target::Vulkan).unwrap(), sum::VARIANTS);
    for variant in sum::Variant::ALL {
        validate(sum::program(variant));
        for (api, program) in [
            (Api::Vulkan, sum::program(variant)),
            (Api::OpenGl, sum::opengl::program(variant)),
            (Api::WebGpu, sum::webgpu::program(variant)),
        ] {
            assert_eq!(
                library.compile("sum", sum_options(api.target(), variant)).unwrap(),
                *program
            );
            let out = api.dispatch(program, sum_resources(variant), [1; 3]).read::<f32>("out");
            assert_eq!(out.unwrap(), [expected_sum(variant)], "{variant:?} on {api:?}");
        }
    }
}

#[test]
fn the_cpu_runs_the_variant_that_is_set() {
    let mut library = Library::from_source(sum::SOURCE).unwrap();
    library.set_option("+weighted+", true).unwrap();
    library.set_option("+quality+", ":high").unwrap();
    let variant = sum::Variant { weighted: true, biased: false, quality: Quality::High };
    let mut resources = sum_resources(variant);
    cpu::Program::new(&library, "sum").unwrap().dispatch(&mut resources, [1; 3]).unwrap();
    assert_eq!(resources.read::<f32>("out").unwrap(), [130.25]);
    assert_eq!(library.compile_variants("sum", Target::Vulkan).unwrap().len(), 1);
}

#[test]
fn places_are_the_same_in_every_variant() {
    for variant in sum::Variant::ALL {
        let program = sum::program(variant);
        let bound: Vec<_> =
            program.resources().map(|one| (one.name(), one.binding().number())).collect();
        assert_eq!(bound, [("weights", 1), ("out", 2)][usize::from(!variant.weighted)..]);
        assert_eq!(program.uniform("gain").unwrap().offset(), 4);
        assert_eq!(program.uniform("bias").is_some_and(|one| one.is_present()), variant.biased);
    }
    assert_eq!((offset_of!(card::Vertex, level), size_of::<card::Vertex1>()), (24, 8));
    for variant in card::Variant::ALL {
        let program = card::program(variant);
        let inputs: Vec<_> =
            program.vertex_inputs().map(|one| (one.name(), one.location())).collect();
        let all = [("corner", 0), ("shift", 1), ("tint", 2), ("level", 3)].into_iter();
        let is_there = [true, variant.moved, variant.tinted, true];
        assert_eq!(inputs, all.filter(|(_, at)| is_there[*at as usize]).collect::<Vec<_>>());
        let strides: Vec<_> = program.vertex_layouts().map(|one| one.stride()).collect();
        assert_eq!(strides, [28, 8][..1 + usize::from(variant.moved)]);
    }
}

#[test]
fn inputs_and_slots_come_and_go_on_every_api() {
    // The triangle covers the left of two pixels, or the right one if it is moved.
    let corners = [[-1.0, -1.0], [0.0, -1.0], [-1.0, 7.0]];
    let vertices =
        corners.map(|corner| card::Vertex { corner, tint: [1.0, 0.5, 0.25, 0.0], level: 0.5 });
    for variant in card::Variant::ALL {
        let mut shape = Draw::new(2, 1)
            .targets(&[ImageFormat::Rgba32Float])
            .vertices(0..3)
            .vertex_buffer(&vertices);
        if variant.moved {
            shape = shape.buffer(card::Vertex1::LAYOUT, &[card::Vertex1 { shift: [1.0, 0.0] }; 3]);
        }
        let color = if variant.tinted { [0.5, 0.25, 0.125, 0.0] } else { [0.5; 4] };
        let expected = if variant.moved { [[0.0; 4], color] } else { [color, [0.0; 4]] };
        for (api, program) in [
            (Api::Vulkan, card::program(variant)),
            (Api::OpenGl, card::opengl::program(variant)),
            (Api::WebGpu, card::webgpu::program(variant)),
        ] {
            let found = api.draw(program, Resources::new(), &shape)[0].texels::<f32>();
            clsl_tests::assert_close(&found, expected.as_flattened(), 1e-6);
        }
    }
}

#[test]
fn equal_code_is_embedded_once() {
    let code =
        |moved, stage| card::program(card::Variant { moved, tinted: true }).spirv(stage).unwrap();
    assert!(std::ptr::eq(code(false, Stage::Fragment), code(true, Stage::Fragment)));
    assert_ne!(code(false, Stage::Vertex), code(true, Stage::Vertex));
}

#[test]
fn one_resources_struct_binds_every_variant_in_wgpu() {
    use wgpu::BufferUsages as Usages;
    let widest = sum::webgpu::program(sum::Variant { weighted: true, ..Default::default() });
    let gpu = Gpu::new(widest, &wgpu_31::LayoutEntries::new(widest));
    let block = gpu
        .buffer(bytes_of(&sum::MaterialFields { bias: 0.5, gain: 10.0 }.padded()), Usages::UNIFORM);
    let [weights, out] = [0.25f32, 0.0].map(|value| gpu.buffer(bytes_of(&value), Usages::STORAGE));
    let resources = sum::wgpu_31::material::Resources {
        block: UniformBuffer::new(&block, 0),
        weights: Some(StorageBuffer::new(&weights)),
        out: StorageBuffer::new(&out),
    };
    for weighted in [false, true] {
        let variant = sum::Variant { weighted, ..Default::default() };
        let program = sum::webgpu::program(variant);
        let layout = wgpu_31::PipelineLayout::new(&gpu.device, program);
        let group = (sum::Material::GROUP, resources.bind_group(&gpu.device, &layout));
        gpu.compute(program, &layout, &[group]);
        assert_eq!(cast_slice::<_, f32>(&gpu.read_buffer(&out)), [expected_sum(variant)]);
    }
}

#[test]
fn ash_writes_only_the_resources_that_are_given() {
    let written = |weights| {
        let resources = sum::ash_0_38::material::Resources {
            block: ash_0_38::UniformBuffer::new(vk::Buffer::null(), 0),
            weights,
            out: ash_0_38::StorageBuffer::new(vk::Buffer::null()),
        };
        let writes = resources.writes(vk::DescriptorSet::null());
        writes.iter().map(|write| write.dst_binding).collect::<Vec<_>>()
    };
    assert_eq!(written(None), [0, 2]);
    assert_eq!(written(Some(ash_0_38::StorageBuffer::new(vk::Buffer::null()))), [0, 1, 2]);
}

#[test]
fn the_reflection_of_a_variant_is_stored_whole() {
    let all =
        [&sum::VARIANTS[..], &card::VARIANTS, &sum::opengl::VARIANTS, &card::webgpu::VARIANTS];
    for program in all.into_iter().flatten() {
        let stored = serde_json::to_string(program).unwrap();
        assert_eq!(serde_json::from_str::<Program>(&stored).unwrap(), *program);
    }
}

#[test]
fn a_bad_definition_says_what_to_write() {
    let library = Library::from_source(sum::SOURCE).unwrap();
    for (name, value, message, help) in [
        ("+wieghted+", "t", "no option is named `+wieghted+`", "`+weighted+`"),
        ("+quality+", ":ultra", "cannot be `:ultra`", "`:low`, `:medium` or `:high`"),
        ("+quality+", "high", "cannot be `high`", "`:high`"),
        ("+weighted+", "1", "cannot be `1`", "`nil` or `t`"),
        ("+base+", "0.5", "cannot be `0.5`", "write an integer"),
        ("+base+", "1 2", "must be given one value", "a number"),
    ] {
        let error =
            library.compile("sum", Options::new(Target::Vulkan).define(name, value)).unwrap_err();
        let found = &error.diagnostics()[0];
        assert!(
            found.message().contains(message) && found.help().unwrap().contains(help),
            "{error}"
        );
        assert!(found.location().is_some(), "{error}");
    }
    let left_out =
        Options::new(Target::Vulkan).define("+biased+", true).define("+quality+", ":high");
    assert!(
        library.compile("sum", left_out).unwrap_err().to_string().contains("leaves no variant")
    );
}

const GLOW: &str = "
    (define-option +bright+ nil) (define-option +level+ 0.25)
    (define-function boost () 8.0)
    (define-shader paint :fragment (&uniform (gain :float :when +bright+) (mask :sampler2d))
      (if +bright+ (* gain (boost) (sample mask (vec2 0))) (vec4 +level+)))
    (define-program glow :fragment paint :variants (+bright+))";

fn glow(source: &str) -> Library {
    let mut library = Library::new();
    library.load("glow.clsl", source).unwrap();
    library
}

fn holds(program: &Program, value: f32) -> bool {
    program.spirv(Stage::Fragment).unwrap().contains(&value.to_bits())
}

#[test]
fn the_registry_keeps_variants_apart_and_knows_when_one_is_stale() {
    let (registry, plain) = (Registry::from(glow(GLOW)), Options::new(Target::Vulkan));
    let dim = registry.compile("glow", plain.define("+level+", 0.75)).unwrap();
    let bright = registry.compile("glow", plain.define("+bright+", true)).unwrap();
    assert!(holds(&dim, 0.75) && holds(&bright, 8.0));
    assert!(holds(&registry.compile("glow", plain).unwrap(), 0.25));

    registry.define("edit", "(define-function boost () 16.0)").unwrap();
    assert!(registry.is_stale(&bright));
    assert!(holds(&registry.recompile(&bright).unwrap(), 16.0));
    assert!(holds(&registry.recompile(&dim).unwrap(), 0.75));
}

#[test]
fn hot_reload_keeps_a_programs_variant() {
    let old = glow(GLOW).compile_variants("glow", Target::Vulkan).unwrap();
    let refit = |from, to, at: usize| {
        glow(&GLOW.replace(from, to)).compile_like(&old[at], Target::Vulkan, &[])
    };
    assert_eq!(refit("8.0", "16.0", 0).unwrap(), old[0]);
    let bright = refit("8.0", "16.0", 1).unwrap();
    assert!(holds(&bright, 16.0) && bright.variant().eq([("+bright+", "t")]));
    // The host has bound no mask for the dim variant.
    let error = refit("(vec4 +level+)", "(sample mask (vec2 0))", 0).unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged, "{error}");
}

#[test]
fn a_value_that_a_variant_does_not_take_is_not_computed() {
    let library = glow(
        "(define-option +tinted+ nil)
         (define-shader place :vertex ((at :vec4)) (values at (* 0.75 at)))
         (define-shader paint :fragment ((tint :vec4 :when +tinted+)) (if +tinted+ tint (vec4 1)))
         (define-program tinted :vertex place :fragment paint :variants (+tinted+))",
    );
    let computes = |program: &Program| match program.spirv(Stage::Vertex) {
        Some(words) => words.contains(&0.75f32.to_bits()),
        None => program.source(Stage::Vertex).unwrap().contains("0.75"),
    };
    for target in [Target::Vulkan, Target::OpenGl, Target::WebGpu] {
        let all = library.compile_variants("tinted", target).unwrap();
        assert_eq!(all.iter().map(computes).collect::<Vec<_>>(), [false, true], "{target:?}");
    }
}

#[test]
fn the_most_variants_share_the_checks_and_the_code_of_their_stages() {
    let names: Vec<_> = (0..10).map(|number| format!("+option-{number}+")).collect();
    let options: String = names.iter().map(|name| format!("(define-option {name} nil)")).collect();
    let library = glow(&format!(
        "{options} (define-shader paint :fragment () (vec4 (if +option-0+ 0.75 0.25)))
         (define-program all :fragment paint :variants ({}))",
        names.join(" ")
    ));
    let all = library.compile_variants("all", Target::Vulkan).unwrap();
    assert_eq!(all.len(), 1024);
    assert!(
        all[..512].iter().all(|one| holds(one, 0.25))
            && all[512..].iter().all(|one| holds(one, 0.75))
    );
}
