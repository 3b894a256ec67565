//! Depths read as they are, arrays of samplers and of buffers, images with no format, and subpass inputs.

use clsl::ash_0_38::ash::vk;
use clsl::ash_0_38::{InputAttachment, StorageBuffer, StorageImage};
use clsl::wgpu_31::wgpu::BindingResource;
use clsl::{BindingKind, Feature, ImageFormat, Program, Stage, Target};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Filter, Library, Resources, Sampler, Texture, Wrap, cpu};
use clsl_tests::{Api, compile_named, device_for, disassemble, dispatch_elsewhere};

use super::{covered, render};

fn library(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap();
    library
}

/// Four invocations each store `form` in their element of `out`.
fn storing(uniforms: &str, form: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size (4))
             (&uniform (out (:array :float) :storage :read-write :group :frame) {uniforms})
           (let ((i (local-invocation-index))) (setf (aref out i) (float {form}))))"
    )
}

/// What a dispatch leaves on the CPU, on a device with just its features, and on the `others`, which must take it.
#[track_caller]
fn runs(source: &str, given: &Resources, others: &[Api]) -> Vec<Resources> {
    let (program, given) = (compile_named(source, "main"), given.clone().buffer("out", &[0f32; 4]));
    let mut all = vec![given.clone(); 2];
    cpu::Program::new(&library(source), "main").unwrap().dispatch(&mut all[0], [1; 3]).unwrap();
    device_for(&program).dispatch(&program, &mut all[1], [1; 3]).unwrap();
    let (apis, elsewhere): (Vec<_>, Vec<_>) =
        dispatch_elsewhere(source, &given, [1; 3]).into_iter().unzip();
    assert_eq!(apis, [others, &[Api::Vulkan11]].concat(), "{source}");
    all.extend(elsewhere);
    all
}

#[track_caller]
fn check(source: &str, given: &Resources, others: &[Api], expected: [f32; 4]) {
    for (position, left) in runs(source, given, others).iter().enumerate() {
        assert_eq!(left.read::<f32>("out").unwrap(), expected, "run {position} of {source}");
    }
}

const DEPTHS: [f32; 4] = [0.125, 0.25, 0.5, 0.75];

fn depths() -> Resources {
    let texture = Texture::new(ImageFormat::R32Float, [2, 2, 1])
        .with_levels(2)
        .with_texels(&[DEPTHS, [1.0; 4]].as_flattened()[..5]);
    let nearest = Sampler::new().filter(Filter::Nearest).level_filter(Filter::Nearest);
    Resources::new()
        .texture("depths", texture)
        .sampler("plain", nearest)
        .sampler("comparing", nearest)
}

#[test]
fn a_shadow_texture_gives_its_depths() {
    let apart = "(depths :texture2d-shadow) (plain :sampler :filterable nil) (comparing :comparison-sampler)";
    let (texel, at) = (
        "(ivec2 (int (logand i 1)) (int (ash i -1)))",
        "(vec2 (+ 0.25 (* 0.5 (float (logand i 1)))) 0.75)",
    );
    for (uniforms, form, expected) in [
        ("(depths :sampler2d-shadow)", format!("(fetch depths {texel})"), DEPTHS),
        (apart, "(fetch depths (ivec2 0) :level i)".to_owned(), [0.125, 1.0, 0.0, 0.0]),
        (
            apart,
            format!("(sample depths {at} :sampler plain :level (* 0.3 (float i)))"),
            [0.5, 0.75, 1.0, 1.0],
        ),
        // A gather starts at the lower left, and goes counter-clockwise.
        (
            apart,
            "(aref (gather depths (vec2 0.5) :sampler plain) i)".to_owned(),
            [0.5, 0.75, 0.25, 0.125],
        ),
        (
            apart,
            format!(
                "(+ (sample depths {at} :sampler plain :level 0) (sample depths {at} :sampler comparing :compare 0.6 :level 0))"
            ),
            [0.5, 1.75, 0.5, 1.75],
        ),
    ] {
        check(&storing(uniforms, &form), &depths(), &[Api::WebGpu], expected);
    }
    let paint = "(define-function depth ((all :texture2d-shadow) (by :sampler) (uv :vec2)) (sample all uv :sampler by))
        (define-shader paint :fragment ((uv :vec2) &uniform (depths :texture2d-shadow) (plain :sampler :filterable nil))
          (depth depths plain uv))";
    let draw = Draw::new(2, 2).targets(&[ImageFormat::R32Float]);
    assert_eq!(render(&covered(paint), &mut depths(), &draw).targets[0].texels::<f32>(), DEPTHS);
    let filtering = library(&covered(&paint.replace(" :filterable nil", "")));
    let refusal = filtering.compile("main", Target::WebGpu).unwrap_err().to_string();
    assert!(refusal.contains("`plain` may") && refusal.contains("test.clsl:6:"), "{refusal}");
}

#[test]
fn an_array_of_samplers_is_indexed() {
    let row = Texture::new(ImageFormat::R32Float, [4, 1, 1]).with_texels(&[1f32, 2.0, 3.0, 4.0]);
    let samplers = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]
        .map(|wrap| Sampler::new().filter(Filter::Nearest).wrap(wrap));
    let given = Resources::new().texture("row", row).samplers("wraps", samplers);
    let source = |index: &str| {
        let form =
            format!("(x (sample row (vec2 1.375 0.5) :sampler (aref wraps {index}) :level 0))");
        storing("(row :texture2d) (wraps (:array :sampler 3))", &form)
    };
    check(&source("1"), &given, &[Api::WebGpu], [2.0; 4]);
    check(&source("(+ (x (workgroup-id)) 7)"), &given, &[Api::WebGpu], [3.0; 4]);
    check(&source("i"), &given, &[Api::WebGpu], [4.0, 2.0, 3.0, 3.0]);
    let needed = [Feature::TextureIndexing, Feature::NonUniformTextureIndexing];
    assert_eq!(compile_named(&source("i"), "main").features(), needed);
}

fn lists() -> Resources {
    Resources::new().buffers("lists", [&[1u32][..], &[2, 3], &[4, 5, 6]])
}

#[test]
fn each_of_an_array_of_buffers_has_its_own_length() {
    let uniforms = "(lists (:array :uint) :storage :read :count 3)";
    let sum = "(define-function sum ((all (:array :uint))) (reduce #'+ all))";
    for (form, expected) in [
        // Past the last buffer is the last, and past its end is zero.
        ("(aref lists i 1)", [0.0, 3.0, 5.0, 5.0]),
        ("(aref lists (- (int i)) 0)", [1.0, 4.0, 4.0, 4.0]),
        ("(aref lists 1 i)", [2.0, 3.0, 0.0, 0.0]),
        ("(+ (* 10 (length lists)) (length (aref lists i)))", [31.0, 32.0, 33.0, 33.0]),
        ("(sum (aref lists i))", [1.0, 5.0, 15.0, 15.0]),
    ] {
        check(&(storing(uniforms, form) + sum), &lists(), &[Api::WebGpu], expected);
    }
    let many = Resources::new().buffers("lists", (1..=70).map(|length| vec![0u32; length]));
    let source = storing(
        "(lists (:array :uint) :storage :read :count 70)",
        "(length (aref lists (aref (uvec4 69 7 64 8) i)))",
    );
    check(&source, &many, &[Api::WebGpu], [70.0, 8.0, 65.0, 9.0]);
    let counted =
        storing("(lists (:array :uint) :storage :read :count +lists+)", "(aref lists i 0)")
            + "(define-specialization +lists+ :uint 3)";
    check(&counted, &lists().uniform("+lists+", &2u32), &[Api::WebGpu], [1.0, 2.0, 2.0, 2.0]);
}

#[test]
fn only_a_choice_of_buffer_that_varies_is_marked() {
    use Feature::{NonUniformStorageBufferIndexing, StorageBufferIndexing};
    for (index, needed) in [
        ("2", &[][..]),
        ("(x (workgroup-id))", &[StorageBufferIndexing]),
        ("i", &[StorageBufferIndexing, NonUniformStorageBufferIndexing]),
    ] {
        let source = storing(
            "(lists (:array :uint) :storage :read :count 3)",
            &format!("(aref lists {index} i)"),
        );
        let program = compile_named(&source, "main");
        assert_eq!(program.features(), needed);
        assert_eq!(
            disassemble(program.spirv(Stage::Compute).unwrap()).contains(" NonUniform\n"),
            index == "i"
        );
    }
}

#[test]
fn an_array_of_buffers_is_written_and_holds_structs() {
    let types = "(define-struct pair (low :float) (high :float))
                 (define-struct bin (count :uint) (pairs (:array pair)))";
    let form = "(let ((own (ash i -1)))
                  (atomic-incf (bin-count (aref bins own)) (1+ i))
                  (setf (aref (bin-pairs (aref bins own)) (logand i 1)) (make-pair :low (float i) :high 9))
                  (length (bin-pairs (aref bins own))))";
    let source = storing("(bins bin :storage :read-write :count 2)", form) + types;
    let given = Resources::new().buffers("bins", [&[0u32; 5][..], &[0; 3]]);
    for left in runs(&source, &given, &[Api::WebGpu]) {
        assert_eq!(left.read::<f32>("out").unwrap(), [2.0, 2.0, 1.0, 1.0]);
        let [first, second] = ["bins[0]", "bins[1]"].map(|name| left.read::<f32>(name).unwrap());
        assert_eq!([first[0], second[0]].map(f32::to_bits), [3, 7]);
        assert_eq!([&first[1..], &second[1..]], [&[0.0, 9.0, 1.0, 9.0][..], &[2.0, 9.0]]);
    }
    let source = storing(
        "(pairs pair :storage :uniform :count 2)",
        "(let ((one (aref pairs i))) (pair-high one))",
    ) + types;
    let given = Resources::new().buffers("pairs", [[1f32, 2.0, 0.0, 0.0], [3.0, 4.0, 0.0, 0.0]]);
    check(&source, &given, &[], [2.0, 4.0, 4.0, 4.0]);
    let program = compile_named(&source, "main");
    let mut few = given.buffers("pairs", [[0f32; 4]]).buffer("out", &[0f32; 4]);
    let refusal = device_for(&program).dispatch(&program, &mut few, [1; 3]).unwrap_err();
    assert!(refusal.to_string().contains("`pairs` takes 2 buffers, and has 1"), "{refusal}");
}

#[test]
fn an_image_with_no_format_takes_any() {
    let texels = Texture::new(ImageFormat::Rgba8Uint, [3, 1, 1]).with_texels(&[
        [0u8, 7, 0, 0],
        [0, 8, 0, 0],
        [0, 9, 0, 0],
    ]);
    let source = storing("(from :uimage2d :format :any)", "(y (image-load from (uvec2 i 0)))");
    assert_eq!(compile_named(&source, "main").features(), [Feature::UnformattedImageReads]);
    let opengl =
        Api::OpenGl.compile_source(&source, "main").filter(|program| Api::OpenGl.can_run(program));
    check(
        &source,
        &Resources::new().texture("from", texels),
        opengl.map(|_| Api::OpenGl).as_slice(),
        [7.0, 8.0, 9.0, 0.0],
    );

    let source = storing(
        "(to :image2d :format :any :access :write)",
        "(progn (image-store to (uvec2 i 0) (vec4 1 0 0 0)) 0)",
    );
    assert_eq!(compile_named(&source, "main").features(), [Feature::UnformattedImageWrites]);
    for (format, texel) in [(ImageFormat::Rgba8Unorm, 255), (ImageFormat::R32Float, 1f32.to_bits())]
    {
        let given = Resources::new().texture("to", Texture::new(format, [2, 1, 1]));
        for left in runs(&source, &given, &[Api::OpenGl]) {
            assert_eq!(left.read::<u32>("to").unwrap(), [texel; 2]);
        }
    }
}

#[test]
fn a_subpass_input_gives_the_fragments_own_texel() {
    let source = "(define-group :frame (ids :usubpass-input :attachment 2))
        (define-function brightness ((input :subpass-input)) (x (subpass-load input)))
        (define-shader main :fragment (&uniform (albedo :subpass-input :attachment 0))
          (+ (brightness albedo) (float (x (subpass-load ids)))))";
    let picture = |format| Texture::new(format, [3, 1, 1]);
    let mut given = Resources::new()
        .texture("albedo", picture(ImageFormat::R32Float).with_texels(&[0.5f32, 0.25, 0.125]))
        .texture("ids", picture(ImageFormat::R32Uint).with_texels(&[10u32, 20, 30]));
    let (draw, expected) =
        (Draw::new(3, 1).targets(&[ImageFormat::R32Float]), [10.5, 20.25, 30.125]);
    assert_eq!(render(source, &mut given, &draw).targets[0].texels::<f32>(), expected);
    let on_cpu = cpu::Program::new(&library(source), "main").unwrap();
    let shaded = on_cpu.shade(&mut given, &cpu::Picture::new(3, 1).format(ImageFormat::R32Float));
    assert_eq!(shaded.unwrap().texels::<f32>(), expected);
    let refusal = on_cpu.shade(&mut given, &cpu::Picture::new(4, 1)).unwrap_err().to_string();
    assert!(refusal.contains("4 by 1"), "{refusal}");

    let source = "(define-shader main :fragment (&uniform (votes :isubpass-input-ms :attachment 0))
        (float (x (subpass-load votes (truncate (x (fragment-coord)))))))";
    let votes = picture(ImageFormat::R32Sint)
        .with_samples(4)
        .with_texels(&[0, -1, -2, -10, -11, -12, -20, -21, -22, -30, -31, -32]);
    let frame = render(source, &mut Resources::new().texture("votes", votes), &draw);
    assert_eq!(frame.targets[0].texels::<f32>(), [0.0, -11.0, -22.0]);
}

clsl::clsl! {
    (define-shader compose :fragment
        (&uniform (lights (:array :vec4) :storage :read :count 2)
                  (filters (:array :sampler 2))
                  (log :image2d :format :any :access :write)
                  (albedo :subpass-input :attachment 3))
      (* (subpass-load albedo) (aref lights 1 0)))
}

mod web {
    clsl::clsl! {
        #![target(webgpu)]
        (define-shader pulled :vertex
            (&uniform (meshes (:array :vec4) :storage :read :count 2) (filters (:array :sampler 2)))
          (aref meshes (instance-index) (vertex-index)))
    }
}

#[test]
fn the_host_learns_of_each_kind() {
    let program = &compose::PROGRAM;
    let resources = compose::ash_0_38::material::Resources {
        lights: [StorageBuffer::<[[f32; 4]]>::new(vk::Buffer::null()); 2],
        filters: [clsl::ash_0_38::Sampler::new(vk::Sampler::null()); 2],
        log: StorageImage::new(vk::ImageView::null()),
        albedo: InputAttachment::new(vk::ImageView::null()),
    };
    let writes = resources
        .writes(vk::DescriptorSet::null())
        .map(|one| (one.descriptor_type, one.descriptor_count));
    use vk::DescriptorType as Type;
    assert_eq!(
        writes,
        [
            (Type::STORAGE_BUFFER, 2),
            (Type::SAMPLER, 2),
            (Type::STORAGE_IMAGE, 1),
            (Type::INPUT_ATTACHMENT, 1)
        ]
    );
    let entries = web::pulled::wgpu_31::material::Resources { meshes: &[], filters: &[] }
        .entries()
        .map(|entry| entry.resource);
    assert!(matches!(entries, [BindingResource::BufferArray(_), BindingResource::SamplerArray(_)]));
    let again: Program = serde_json::from_str(&serde_json::to_string(program).unwrap()).unwrap();
    assert!(again.bindings().eq(program.bindings()));
    let types: Vec<_> = again.resources().map(|one| one.ty().to_string()).collect();
    assert_eq!(types, ["(:array :vec4)", "(:array :sampler 2)", ":image2d", ":subpass-input"]);
    assert!(matches!(
        again.resource("albedo").unwrap().kind(),
        BindingKind::SubpassInput { attachment: 3, .. }
    ));
    let source = "(define-shader compose :fragment
        (&uniform (lights (:array :vec4) :storage :read :count 2) (filters (:array :sampler 2))
                  (log :image2d :format :any :access :write) (albedo :subpass-input :attachment 3))
      (subpass-load albedo))";
    library(source).compile_like(program, Target::Vulkan, &[]).unwrap();
    for (from, to) in
        [(":count 2", ":count 4"), (":attachment 3", ":attachment 1"), (":any", ":r32-float")]
    {
        let edited = library(&source.replace(from, to));
        let refusal = edited.compile_like(program, Target::Vulkan, &[]).unwrap_err().to_string();
        assert!(refusal.contains(from) && refusal.contains(to), "{refusal}");
    }
}
