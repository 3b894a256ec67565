//! The Vulkan runner puts each texel, vertex and sample where it says, and refuses what cannot fit.

use clsl::{Feature, ImageFormat, Step};
use clsl_runtime::vulkan::{
    Compare, Cull, Device, DeviceOptions, Draw, Error, Filter, Resources, Sampler, Texture,
    Topology, Wrap,
};
use clsl_tests::{assert_close, compile, device, device_for, dispatch, draw};

/// A texture of floats that count from 1, in the order of its bytes.
fn counting(texture: Texture) -> Texture {
    let texels: Vec<_> = (1..=texture.texel_count()).map(|count| count as f32).collect();
    texture.with_texels(&texels)
}

fn floats(size: [u32; 3]) -> Texture {
    Texture::new(ImageFormat::R32Float, size)
}

/// The value of `form`, in which `it` is `texture` as a `ty`.
fn read(ty: &str, texture: Texture, form: &str) -> f32 {
    let program = compile(&format!(
        "(define-shader read (:compute :workgroup-size (1))
             (&uniform (it {ty}) (out :float :storage :read-write))
           (setf out {form}))"
    ));
    let resources = Resources::new().texture("it", texture).buffer("out", &[0f32]);
    dispatch(&program, resources, [1; 3]).read("out").unwrap()[0]
}

#[test]
fn texels_go_by_level_layer_sample_slice_row_and_column() {
    let square = floats([2, 2, 1]);
    for (ty, texture, form, expected) in [
        (":sampler1d", floats([4, 1, 1]).with_levels(3), "(fetch it 1 :level 1)", 6.0),
        (":sampler1d-array", floats([4, 1, 1]).with_layers(2), "(fetch it (ivec2 1 1))", 6.0),
        (
            ":sampler2d-array",
            square.clone().with_layers(3).with_levels(2),
            "(fetch it (ivec3 0 0 2) :level 1)",
            15.0,
        ),
        (":sampler3d", floats([2, 2, 2]), "(fetch it (ivec3 0 1 1))", 7.0),
        (":sampler-buffer", floats([5, 1, 1]), "(fetch it 3)", 4.0),
        (
            ":sampler-cube",
            floats([1; 3]).with_layers(6),
            "(sample it (vec3 0 -1 0) :level 0.0)",
            4.0,
        ),
        (
            ":sampler-cube-array",
            floats([1; 3]).with_layers(12),
            "(sample it (vec4 0 0 1 1) :level 0.0)",
            11.0,
        ),
        (
            ":sampler2d-ms-array",
            square.with_layers(2).with_samples(4),
            "(fetch it (ivec3 1 0 1) :sample 2)",
            26.0,
        ),
    ] {
        assert_eq!(read(ty, counting(texture), &format!("(x {form})")), expected, "{ty}");
    }
}

#[test]
fn samplers_filter_wrap_and_compare() {
    let at = |sampler, u: f32| {
        let texture = counting(floats([2, 1, 1])).with_sampler(sampler);
        read(":sampler2d", texture, &format!("(x (sample it (vec2 {u:?} 0.5) :level 0.0))"))
    };
    assert_close(&[at(Sampler::new().filter(Filter::Linear), 0.5)], &[1.5], 0.01);
    let wrapped = |wrap| [1.25, 1.75].map(|u| at(Sampler::new().wrap(wrap), u));
    assert_eq!(
        [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].map(wrapped),
        [[2.0, 2.0], [1.0, 2.0], [2.0, 1.0]]
    );

    let program = compile(
        "(define-shader lit :fragment ((uv :vec2) &uniform (it :sampler2d-shadow))
           (sample it uv :compare 0.5))",
    );
    for (compare, expected) in [(Compare::Less, [0.0, 1.0]), (Compare::Greater, [1.0, 0.0])] {
        let depths = floats([2, 1, 1]).with_texels(&[0.25f32, 0.75]);
        let resources =
            Resources::new().texture("it", depths.with_sampler(Sampler::new().compare(compare)));
        let frame = draw(&program, resources, &Draw::new(2, 1).targets(&[ImageFormat::R32Float]));
        assert_eq!(frame.targets[0].texels::<f32>(), expected);
    }
}

#[test]
fn storage_images_come_back() {
    for (ty, texture, place, changed) in [
        (":image3d", floats([2, 2, 2]), "(ivec3 1 0 1)", 5),
        (":image-buffer", floats([4, 1, 1]), "2", 2),
        (":image-cube", floats([1; 3]).with_layers(6), "(ivec3 0 0 4)", 4),
    ] {
        let program = compile(&format!(
            "(define-shader negate (:compute :workgroup-size (1)) (&uniform (it {ty} :format :r32-float))
               (image-store it {place} (- (image-load it {place}))))"
        ));
        let texture = counting(texture);
        let mut expected = texture.texels::<f32>();
        expected[changed] *= -1.0;
        let results = dispatch(&program, Resources::new().texture("it", texture), [1; 3]);
        assert_eq!(results.read::<f32>("it").unwrap(), expected, "{ty}");
    }
}

const SHAPES: &str = "
    (define-shader corner :vertex ((at :vec3)) (values (vec4 at 1) (float (instance-index))))
    (define-shader fill :fragment ((instance :float)) (values (+ instance 1) (ivec2 -3 4)))
    (define-program shapes :vertex corner :fragment fill)";

/// It covers the picture, and its corners run clockwise there.
const COVER: [[f32; 3]; 3] = [[-1.0, -1.0, 0.5], [3.0, -1.0, 0.5], [-1.0, 3.0, 0.5]];

fn shapes(width: u32) -> Draw {
    Draw::new(width, 1).targets(&[ImageFormat::R32Float, ImageFormat::Rg32Sint]).clear([9.0; 4])
}

#[test]
fn a_draw_culls_tests_depths_and_fills_several_targets() {
    let program = compile(SHAPES);
    let cover = shapes(1).vertex_buffer(&COVER).instances(2..4);
    for (settings, first, second, depth) in [
        (cover.clone().cull(Cull::Front), 4.0, [-3, 4], None),
        (cover.clone().cull(Cull::Back), 9.0, [9, 9], None),
        (cover.clone().depth_test(Compare::Less), 3.0, [-3, 4], Some(vec![0.5])),
        (cover.depth_test(Compare::Greater).samples(4), 3.0, [-3, 4], Some(vec![0.5])),
    ] {
        let frame = draw(&program, Resources::new(), &settings);
        assert_eq!(frame.targets[0].texels::<f32>(), [first], "{settings:?}");
        assert_eq!(frame.targets[1].texels::<i32>(), second);
        assert_eq!(frame.depth.map(|depth| depth.texels::<f32>()), depth);
    }
}

#[test]
fn a_buffer_may_advance_by_instance() {
    let program = compile(SHAPES);
    let layout = program.vertex_layouts().next().unwrap().with_step(Step::Instance);
    let points = shapes(4)
        .topology(Topology::Points)
        .buffer(layout, &[[0.75f32, 0.0, 0.0], [-0.25, 0.0, 0.0]])
        .vertices(0..1)
        .instances(0..2);
    let frame = draw(&program, Resources::new(), &points);
    assert_eq!(frame.targets[0].texels::<f32>(), [9.0, 2.0, 9.0, 1.0]);
}

#[test]
fn samples_are_resolved_or_kept() {
    // Of Vulkan's four standard samples, the first and third are in the left half of the pixel.
    let left_half = [[0f32, -3.0, 0.0], [0.0, 3.0, 0.0], [-9.0, 0.0, 0.0]];
    let half = shapes(1).vertex_buffer(&left_half).samples(4);
    let drawn = |half| draw(&compile(SHAPES), Resources::new(), half).targets[0].texels::<f32>();
    assert_eq!(drawn(&half), [5.0]);
    assert_eq!(drawn(&half.clone().keep_samples()), [1.0, 9.0, 1.0, 9.0]);
}

#[test]
fn what_does_not_fit_is_named() {
    let program = compile(
        "(define-shader all (:compute :workgroup-size (1))
             (&uniform (gain :float) (out :vec4 :storage :read-write) (sky :sampler-cube))
           (setf out (* gain (sample sky (vec3 1) :level 0.0))))",
    );
    let cube = floats([1; 3]).with_layers(6);
    let good = Resources::new().uniform("gain", &2f32).buffer("out", &[0f32; 4]);
    let with_sky = |sky| good.clone().texture("sky", sky);
    for (mut resources, expected) in [
        (Resources::new(), "`all` needs the uniform `gain`, a :float"),
        (good.clone().uniform("gain", &2f64), "`gain`, a :float, takes 4 bytes, and has 8"),
        (good.clone().block("material", &2f32), "the block of :material takes 16 bytes, and has 4"),
        (good.clone().buffer("out", &[0f32]), "`out`, a :vec4, takes 16 bytes, and has 4"),
        (good.clone(), "`all` needs the texture `sky`, a :sampler-cube"),
        (with_sky(floats([1; 3])), "`sky`, a :sampler-cube, cannot be Texture"),
        (with_sky(cube.clone().with_levels(2)), "`sky` has room for at most 1 levels"),
        (with_sky(cube.with_texels(&[0f32])), "`sky` needs 24 bytes of texels, and has 4"),
    ] {
        let error = device().dispatch(&program, &mut resources, [1; 3]).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
    for (settings, expected) in [
        (shapes(1), "one buffer must feed `at` of `shapes`, and 0 do"),
        (
            shapes(1).vertex_buffer(&COVER).indices(&[0, 1, 3]),
            "the vertex buffer needs 48 bytes, and has 36",
        ),
        (shapes(0), "the device cannot draw 2 targets of 0 by 1"),
    ] {
        let error = device().draw(&compile(SHAPES), &mut Resources::new(), &settings).unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn a_device_has_only_the_features_asked_for() {
    let program = compile(
        "(define-shader halve (:compute :workgroup-size (1)) (&uniform (it :double :storage :read-write))
           (setf it (* it 0.5d0)))",
    );
    let mut resources = Resources::new().buffer("it", &[0.1f64]);
    let plain = Device::new(&DeviceOptions::new()).unwrap();
    let refused = plain.dispatch(&program, &mut resources, [1; 3]);
    assert_eq!(refused, Err(Error::MissingFeatures(vec![Feature::Float64])));
    device_for(&program).dispatch(&program, &mut resources, [1; 3]).unwrap();
    assert_eq!(resources.read::<f64>("it").unwrap(), [0.05]);

    let absent = Device::new(&DeviceOptions::new().name("no such device"));
    assert!(matches!(absent, Err(Error::NoDriver(_))));
}
