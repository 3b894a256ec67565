//! Samplers that come apart from their textures, and arrays of textures and images.

use clsl::ash_0_38::ash::vk;
use clsl::ash_0_38::{PipelineLayout, SampledImage, Sampler as SamplerDescriptor, StorageImage};
use clsl::{Feature, ImageFormat, Program};
use clsl_runtime::{Compare, Filter, Library, Resources, Sampler, Texture, cpu};
use clsl_tests::{compile_named, device_for, dispatch_elsewhere};

/// A row of texels.
fn row(texels: &[f32]) -> Texture {
    Texture::new(ImageFormat::R32Float, [texels.len() as u32, 1, 1]).with_texels(texels)
}

/// Has four invocations store what `form` gives of their number `i`, on each API and on the CPU.
#[track_caller]
fn check(
    definitions: &str,
    form: &str,
    given: Resources,
    expected: [f32; 4],
) -> (Program, [Resources; 2]) {
    let source = format!(
        "{definitions}
         (define-shader main (:compute :workgroup-size (4)) (&uniform (data (:array :float 4) :storage :read-write))
           (let ((i (local-invocation-index))) (setf (aref data i) {form})))"
    );
    let (program, mut library) = (compile_named(&source, "main"), Library::new());
    let mut results = [(); 2].map(|()| given.clone().buffer("data", &[0f32; 4]));
    let elsewhere = dispatch_elsewhere(&source, &results[0], [1; 3]);
    device_for(&program).dispatch(&program, &mut results[0], [1; 3]).unwrap();
    library.load("test.clsl", &source).unwrap();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut results[1], [1; 3]).unwrap();
    for result in results.iter().chain(elsewhere.iter().map(|(_, result)| result)) {
        assert_eq!(result.read::<f32>("data").unwrap(), expected, "{form}");
    }
    let stored = serde_json::to_string(&program).unwrap();
    assert_eq!(serde_json::from_str::<Program>(&stored).unwrap(), program);
    (program, results)
}

#[test]
fn one_texture_is_read_through_two_samplers() {
    let definitions = "(define-uniform picture :texture2d) (define-uniform sharp :sampler) (define-uniform soft :sampler)
        (define-uniform depths :texture2d-shadow) (define-uniform nearer :comparison-sampler)
        (define-function tap ((p :texture2d) (s :sampler)) (x (sample p (vec2 0.375 0.5) :level 0 :sampler s)))";
    let form =
        "(case i (0 (tap picture sharp)) (1 (tap picture soft)) (2 (x (fetch picture (ivec2 1 0))))
                  (t (sample depths (vec2 0.5) :level 0 :compare 0.25 :sampler nearer)))";
    let sharp = Sampler::new().filter(Filter::Nearest);
    let given = Resources::new()
        .texture("picture", row(&[0.0, 4.0]))
        .texture("depths", row(&[0.5]))
        .sampler("sharp", sharp)
        .sampler("soft", Sampler::new().filter(Filter::Linear))
        .sampler("nearer", sharp.compare(Compare::Less));
    _ = check(definitions, form, given, [0.0, 1.0, 4.0, 1.0]);
}

fn three() -> Resources {
    Resources::new()
        .textures("all", [1.0, 2.0, 3.0].map(|texel| row(&[texel])))
        .sampler("s", Sampler::new())
}

#[test]
fn an_index_stays_in_its_array() {
    let form = "(x (sample (aref all (1- (int i))) (vec2 0.5) :level 0))";
    _ = check("(define-uniform all (:array :sampler2d 3))", form, three(), [3.0, 1.0, 2.0, 3.0]);
    let definitions = "(define-specialization +n+ :uint 1) (define-uniform all (:array :texture2d +n+)) (define-uniform s :sampler)";
    let form = "(+ (float (length all)) (x (sample (aref all i) (vec2 0.5) :level 0 :sampler s)))";
    _ = check(definitions, form, three().uniform("+n+", &2u32), [3.0, 4.0, 4.0, 4.0]);
    let form =
        "(locally (declare (optimize (safety 0))) (x (fetch (aref all (mod i 3)) (ivec2 0))))";
    _ = check("(define-uniform all (:array :sampler2d))", form, three(), [1.0, 2.0, 3.0, 1.0]);
}

#[test]
fn only_an_index_that_may_differ_is_non_uniform() {
    use Feature::{NonUniformTextureIndexing, TextureIndexing};
    for (index, expected, features) in [
        ("1", [2.0; 4], &[][..]),
        ("(1+ first)", [2.0; 4], &[TextureIndexing]),
        ("(+ i first)", [1.0, 2.0, 3.0, 3.0], &[TextureIndexing, NonUniformTextureIndexing]),
    ] {
        let definitions =
            "(define-uniform all (:array :sampler2d 3)) (define-uniform first :uint :value 0)";
        let form = format!("(x (fetch (aref all {index}) (ivec2 0)))");
        assert_eq!(check(definitions, &form, three(), expected).0.features(), features);
    }
}

#[test]
fn each_image_of_an_array_is_written() {
    let counts = Texture::new(ImageFormat::R32Uint, [2, 1, 1]);
    let form = "(progn (atomic-incf (image-texel (aref all (mod i 2)) (ivec2 0)) i)
                       (when (= i 3) (image-store (aref all i) (ivec2 1 0) (uvec4 9)))
                       1.0)";
    let given = Resources::new().textures("all", [counts.clone(), counts]);
    let definitions = "(define-uniform all (:array :uimage2d 2) :format :r32-uint)";
    for result in check(definitions, form, given, [1.0; 4]).1 {
        assert_eq!(
            ["all[0]", "all[1]"].map(|name| result.read::<u32>(name).unwrap()),
            [[2, 0], [4, 9]]
        );
    }
}

clsl::clsl! {
    (define-shader gallery :fragment (&uniform (pictures (:array :texture2d)) (smooth :sampler)
                                               (marks (:array :image2d 2) :format :r32-float))
      (declare (optimize (safety 0)))
      (sample (aref pictures 0) (vec2 0.5) :sampler smooth))
}

#[test]
fn the_generated_resources_fill_whole_arrays() {
    use vk::DescriptorType as Kind;
    let resources = gallery::ash_0_38::material::Resources {
        pictures: &[SampledImage::new(vk::ImageView::null()); 5],
        smooth: SamplerDescriptor::new(vk::Sampler::null()),
        marks: [StorageImage::new(vk::ImageView::null()); 2],
    };
    let expected = [(Kind::SAMPLED_IMAGE, 5), (Kind::SAMPLER, 1), (Kind::STORAGE_IMAGE, 2)];
    let writes = resources.writes(vk::DescriptorSet::null());
    assert_eq!(writes.map(|write| (write.descriptor_type, write.descriptor_count)), expected);
    let layout = PipelineLayout::with_counts(&gallery::PROGRAM, |_| 5);
    let bindings = layout.sets()[1].bindings().iter();
    assert!(bindings.map(|one| (one.descriptor_type, one.descriptor_count)).eq(expected));
}

#[test]
fn hot_reload_refuses_another_length_kind_or_format() {
    let source = |declaration: &str| {
        format!("(define-shader main :fragment (&uniform (it {declaration})) (vec4 1))")
    };
    for [before, after] in [
        ["(:array :sampler2d 2)", "(:array :sampler2d 3)"],
        [":sampler2d", ":texture2d"],
        [":sampler", ":comparison-sampler"],
        ["(:array :image2d 2) :format :r32-float", "(:array :image2d 2) :format :rgba8-unorm"],
    ] {
        let (old, mut library) = (compile_named(&source(before), "main"), Library::new());
        library.load("test.clsl", &source(after)).unwrap();
        let error = library.compile_like(&old, clsl::Target::Vulkan, &[]).unwrap_err().to_string();
        assert!(error.contains("`it` changed from"), "{error}");
    }
}
