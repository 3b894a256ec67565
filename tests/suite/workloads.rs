//! The benchmark's workloads give on each API what their GLSL twins give.

use std::array;
use std::collections::HashSet;
use std::f32::consts::{PI, TAU};

use clsl::{CooperativeProduct, F16, ImageFormat, Program, Scalar, Stage};
use clsl_runtime::Library;
use clsl_runtime::vulkan::{Compare, Draw, Filter, Resources, Sampler, Texture, Wrap};
use clsl_tests::{Api, Random, assert_close, compile, dispatch, draw, glsl_twin, keep_picture};

clsl::include_clsl!(
    "../benches/workloads/blur.clsl",
    "../benches/workloads/matmul.clsl",
    "../benches/workloads/nbody.clsl",
    "../benches/workloads/pbr.clsl",
    "../benches/workloads/scan.clsl",
    "../benches/workloads/sdf.clsl",
);

#[path = "../../benches/workloads/gemm.rs"]
mod gemm;

macro_rules! workload {
    ($file:literal) => {
        include_str!(concat!("../../benches/workloads/", $file))
    };
}

/// What our program leaves on each API, beside what its twin does on Vulkan.
fn dispatch_all(
    program: &Program,
    [lisp, glsl]: [&str; 2],
    resources: &Resources,
    workgroups: [u32; 3],
) -> Vec<[Resources; 2]> {
    let twin =
        dispatch(&glsl_twin(program, &[(Stage::Compute, glsl)]), resources.clone(), workgroups);
    let ours = |api: Api| {
        let program = api.compile_source(lisp, program.name()).unwrap();
        [api.dispatch(&program, resources.clone(), workgroups), twin.clone()]
    };
    Api::ALL.map(ours).into()
}

fn read_all<T: clsl::bytemuck::Pod>(results: &[[Resources; 2]], name: &str) -> Vec<[Vec<T>; 2]> {
    results
        .iter()
        .map(|both| both.each_ref().map(|resources| resources.read(name).unwrap()))
        .collect()
}

#[test]
fn the_macro_and_the_library_make_the_same_programs() {
    assert_eq!(blur::PROGRAM, compile(workload!("blur.clsl")));
    assert_eq!(matmul::PROGRAM, compile(workload!("matmul.clsl")));
    assert_eq!(nbody::PROGRAM, compile(workload!("nbody.clsl")));
    assert_eq!(pbr::PROGRAM, compile(workload!("pbr.clsl")));
    assert_eq!(scan::PROGRAM, compile(workload!("scan.clsl")));
    assert_eq!(sdf::PROGRAM, compile(workload!("sdf.clsl")));
}

#[test]
fn scan_sums_exactly() {
    let numbers = Random::new(1).many(1300, |random| random.uint(1..u32::MAX));
    let resources = Resources::new()
        .block("material", &scan::Material::from(scan::MaterialFields { number_count: 1300 }))
        .buffer("numbers", &numbers)
        .buffer("sums", &[7u32; 1300])
        .buffer("totals", &[7u32; 3]);
    let results = dispatch_all(
        &scan::PROGRAM,
        [workload!("scan.clsl"), workload!("scan.comp")],
        &resources,
        [3, 1, 1],
    );

    let sum = |numbers: &[u32]| numbers.iter().copied().fold(0, u32::wrapping_add);
    let sums: Vec<_> = (0..1300).map(|index| sum(&numbers[index / 512 * 512..index])).collect();
    let totals: Vec<_> = numbers.chunks(512).map(sum).collect();
    for (name, expected) in [("sums", sums), ("totals", totals)] {
        read_all::<u32>(&results, name).iter().flatten().for_each(|one| assert_eq!(*one, expected));
    }
}

#[test]
fn matmul_multiplies() {
    // No side is a whole number of tiles.
    let [m, n, k] = [37, 21, 50];
    let mut random = Random::new(2);
    let [a, b] = [m * k, k * n].map(|count| random.many(count, |random| random.float(-1.0..1.0)));
    let sizes = matmul::MaterialFields { m: m as u32, n: n as u32, k: k as u32 };
    let resources = Resources::new()
        .block("material", &matmul::Material::from(sizes))
        .buffer("a", &a)
        .buffer("b", &b)
        .buffer("c", &vec![f32::NAN; m * n]);
    let workgroups = matmul::workgroups([sizes.n, sizes.m, 1]);
    let results = dispatch_all(
        &matmul::PROGRAM,
        [workload!("matmul.clsl"), workload!("matmul.comp")],
        &resources,
        workgroups,
    );

    let entry = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
    for [ours, twin] in read_all(&results, "c") {
        assert_close(&ours, &twin, 1e-6);
        assert_close(&ours, &(0..m * n).map(entry).collect::<Vec<f32>>(), 1e-5);
    }
}

#[test]
fn gemm_multiplies_on_cooperative_matrices() {
    let support = clsl_tests::device().subgroups();
    let is_square = |one: &&CooperativeProduct| {
        (one.m, one.n, one.a, one.accumulator) == (one.k, one.k, Scalar::Half, Scalar::Float)
    };
    let side =
        support.products.iter().find(is_square).expect("the device should multiply halves").m;
    for shape in [gemm::Shape::PLAIN, gemm::Shape { band: 2, copies: 2, ..gemm::Shape::TUNED }] {
        let shape = shape.scaled(side, support.usual_size);
        let mut library = Library::new();
        library.load("gemm.clsl", gemm::CLSL).unwrap();
        for (name, value) in shape.options() {
            library.set_option(name, value).unwrap();
        }
        let program = Api::Vulkan.compile(&library, "gemm").unwrap();
        let twin = glsl_twin(&program, &[(Stage::Compute, &shape.glsl())]);

        let sizes = [2 * shape.block()[0], 2 * shape.block()[1], 3 * shape.depth, 0];
        let [m, n, k, _] = sizes.map(|size| size as usize);
        // Sixteenths, whose products and sums a float holds exactly.
        let mut random = Random::new(7);
        let [a, b] = [m * k, k * n]
            .map(|count| random.many(count, |random| random.uint(0..65) as f32 / 16.0 - 2.0));
        let halves = |all: &[f32]| all.iter().copied().map(F16::from_f32).collect::<Vec<_>>();
        let resources = Resources::new()
            .block("material", &sizes)
            .buffer("a", &halves(&a))
            .buffer("b", &halves(&b))
            .buffer("c", &vec![f32::NAN; m * n]);
        let entry = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
        let expected: Vec<f32> = (0..m * n).map(entry).collect();
        for one in [&program, &twin] {
            assert!(
                dispatch(one, resources.clone(), [2, 2, 1]).read::<f32>("c").unwrap() == expected,
                "{shape:?}"
            );
        }
    }
}

#[test]
fn the_running_sum_and_its_twin_agree_with_the_cpu() {
    // A row is two stretches and a part of a third. Whole numbers keep the sums exact.
    let (width, size, mut library) =
        (1100, clsl_tests::device().subgroups().usual_size, Library::new());
    library.load("running-sum.clsl", workload!("running-sum.clsl")).unwrap();
    library.set_option("+subgroup-size+", size).unwrap();
    let program = Api::Vulkan.compile(&library, "running-sum").unwrap();
    let numbers = Random::new(8).many(2 * width, |random| random.uint(0..100) as f32);
    let size = format!("\n#define SUBGROUP_SIZE {size}u\n");
    let twin = glsl_twin(
        &program,
        &[(Stage::Compute, &workload!("running-sum.comp").replacen('\n', &size, 1))],
    );
    let resources = Resources::new()
        .block("material", &[width as u32, 0, 0, 0])
        .buffer("numbers", &numbers)
        .buffer("sums", &numbers);
    let expected: Vec<f32> =
        (0..2 * width).map(|at| numbers[at / width * width..=at].iter().sum()).collect();
    for one in [&program, &twin] {
        assert_eq!(
            dispatch(one, resources.clone(), [2, 1, 1]).read::<f32>("sums").unwrap(),
            expected
        );
    }
}

#[test]
fn nbody_steps() {
    let mut random = Random::new(3);
    let [bodies, velocities] = [0.1..4.0, -1.0..1.0]
        .map(|range| random.many(300, |random| random.vector::<4>(range.clone())));
    let material = nbody::Material { body_count: 300, dt: 0.01, softening: 0.05, damping: 0.99 };
    let resources = Resources::new()
        .block("material", &material)
        .buffer("bodies", &bodies)
        .buffer("velocities", &velocities)
        .buffer("moved", &[[f32::NAN; 4]; 300]);
    let workgroups = nbody::workgroups([300, 1, 1]);
    let results = dispatch_all(
        &nbody::PROGRAM,
        [workload!("nbody.clsl"), workload!("nbody.comp")],
        &resources,
        workgroups,
    );
    for [ours, twin] in
        ["velocities", "moved"].into_iter().flat_map(|name| read_all(&results, name))
    {
        assert_close(&ours, &twin, 1e-5);
    }
}

#[test]
fn blur_blurs_rows_and_columns() {
    let size = [150, 20];
    let image = Texture::new(ImageFormat::Rgba16Float, [size[0], size[1], 1]);
    // The bits of the halves from 1/8 to 2, whose order is that of their values.
    let halves = Random::new(4).many(150 * 20 * 4, |random| random.uint(0x3000..0x4000) as u16);
    for (axis, workgroups) in [([1, 0], [2, 20, 1]), ([0, 1], [1, 150, 1])] {
        let size = size.map(|length| length as i32);
        let fields = blur::MaterialFields { size, axis, radius: 9, sigma: 3.5 };
        let resources = Resources::new()
            .block("material", &blur::Material::from(fields))
            .texture("source", image.clone().with_texels(&halves))
            .texture("blurred", image.clone());
        let results = dispatch_all(
            &blur::PROGRAM,
            [workload!("blur.clsl"), workload!("blur.comp")],
            &resources,
            workgroups,
        );
        for [ours, twin] in read_all::<u16>(&results, "blurred") {
            assert!(twin.iter().all(|half| (0x3000..0x4000).contains(half)) && twin != halves);
            // Within one unit in the last place.
            assert!(ours.iter().zip(&twin).all(|(ours, twin)| ours.abs_diff(*twin) <= 1));
        }
    }
}

#[test]
fn sdf_traces() {
    let resolution = [100, 60];
    let (eye, focus) = ([3.5, 2.5, 5.0], [0.5, 0.6, 0.0]);
    let fields = sdf::MaterialFields { eye, seconds: 0.7, focus, focal_length: 1.8, resolution };
    let resources = Resources::new()
        .block("material", &sdf::Material::from(fields))
        .buffer("pixels", &[0u32; 6000]);
    let workgroups = sdf::workgroups([100, 60, 1]);
    let results = dispatch_all(
        &sdf::PROGRAM,
        [workload!("sdf.clsl"), workload!("sdf.comp")],
        &resources,
        workgroups,
    );

    for (api, [ours, twin]) in Api::ALL.into_iter().zip(read_all::<[u8; 4]>(&results, "pixels")) {
        keep_picture(&format!("sdf-{api:?}"), 100, &ours);
        assert!(twin.iter().collect::<HashSet<_>>().len() > 500, "the scene should be in view");
        // The pixels are floats rounded to bytes, so they may differ by one.
        let mut channels = ours.as_flattened().iter().zip(twin.as_flattened());
        assert_eq!(channels.position(|(ours, twin)| ours.abs_diff(*twin) > 1), None, "{api:?}");
    }
}

/// A matrix near the identity, whose last row keeps `w` at 1.
fn near_identity(random: &mut Random) -> [[f32; 4]; 4] {
    array::from_fn(|column| {
        array::from_fn(|row| {
            f32::from(row == column) + if row < 3 { random.float(-0.08..0.08) } else { 0.0 }
        })
    })
}

/// A sphere whose vertices are skinned at random, and its indices.
fn sphere(random: &mut Random) -> (Vec<pbr::Vertex>, Vec<u32>) {
    const SIDE: u32 = 13;
    let vertex = |index: u32| {
        let uv = [index % SIDE, index / SIDE].map(|step| step as f32 / (SIDE - 1) as f32);
        let ((sin, cos), (radius, height)) =
            ((uv[0] * TAU).sin_cos(), (0.2 + uv[1] * (PI - 0.4)).sin_cos());
        let normal = [radius * cos, height, radius * sin];
        let weights: [f32; 4] = random.vector(0.1..1.0);
        pbr::Vertex {
            position: normal.map(|component| component * 0.85),
            normal,
            tangent: [-sin, 0.0, cos, 1.0],
            uv,
            joints: array::from_fn(|_| random.uint(0..5)),
            weights: weights.map(|weight| weight / weights.iter().sum::<f32>()),
        }
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE != SIDE - 1);
    let indices = corners.flat_map(|at| [0, 1, SIDE, SIDE, 1, SIDE + 1].map(|step| at + step));
    ((0..SIDE * SIDE).map(vertex).collect(), indices.collect())
}

fn pbr_frame(random: &mut Random) -> pbr::Frame {
    let mut into_depth_range = near_identity(random);
    (into_depth_range[2][2], into_depth_range[3][2]) = (0.4, 0.5);
    let mut sun_view_projection = into_depth_range;
    sun_view_projection[2][0] = 0.3;
    let light = |index: usize| {
        PunctualStd140::from(PunctualFields {
            origin: random.vector(-3.0..3.0),
            range: random.float(4.0..9.0),
            color: random.vector(0.2..1.0),
            intensity: random.float(1.0..4.0),
            axis: [0.0, 0.6, 0.8],
            cone_scale: if index.is_multiple_of(2) { 0.0 } else { 0.7 },
            cone_offset: 0.8,
        })
    };
    pbr::Frame {
        view_projection: into_depth_range,
        sun_view_projection,
        eye: [0.3, 0.2, -4.0],
        exposure: 0.6,
        sun_direction: [0.48, 0.6, -0.64],
        shadow_bias: 0.01,
        sun_color: [2.0, 1.8, 1.5],
        light_count: 6,
        lights: array::from_fn(light),
    }
}

fn pbr_resources(random: &mut Random) -> Resources {
    let material = pbr::Material {
        base_color_factor: [0.9, 0.8, 0.7, 1.0],
        emissive_factor: [0.05, 0.02, 0.1],
        metallic_factor: 0.8,
        roughness_factor: 0.9,
        normal_scale: 0.5,
        occlusion_strength: 0.7,
        alpha_cutoff: 0.45,
    };
    let normal_matrix = [[1.0, 0.1, 0.0], [-0.1, 1.0, 0.05], [0.0, -0.05, 1.0]].into();
    let smooth = Sampler::new().filter(Filter::Linear).level_filter(Filter::Linear);
    let depths = Texture::new(ImageFormat::R32Float, [16, 16, 1])
        .with_sampler(smooth.compare(Compare::LessOrEqual))
        .with_texels(&random.many(256, |random| random.float(0.1..0.6)));
    let mut resources = Resources::new()
        .block("frame", &pbr_frame(random))
        .block("material", &material)
        .block("draw", &pbr::Draw { model: near_identity(random), normal_matrix })
        .buffer("joint-matrices", &random.many(5, near_identity))
        .texture("shadow-map", depths);
    let cubes = ["irradiance-map", "radiance-map"].map(|name| (name, 6));
    let maps = ["base-color-map", "metal-rough-map", "normal-map", "occlusion-map", "emissive-map"];
    for (name, layers) in
        cubes.into_iter().chain(maps.map(|name| (name, 1))).chain([("brdf-table", 1)])
    {
        let texture = Texture::new(ImageFormat::Rgba8Unorm, [16, 16, 1])
            .with_layers(layers)
            .with_levels(4)
            .with_sampler(smooth.wrap(Wrap::Repeat));
        let bytes = random.many(texture.texel_count() * 4, |random| random.uint(40..256) as u8);
        resources = resources.texture(name, texture.with_texels(&bytes));
    }
    resources
}

#[test]
fn pbr_draws_with_textures() {
    let mut random = Random::new(5);
    let (vertices, indices) = sphere(&mut random);
    let resources = pbr_resources(&mut random);
    // Back faces show where the alpha cutoff discards front ones.
    let mesh = Draw::new(96, 96)
        .targets(&[ImageFormat::Rgba32Float])
        .depth_test(Compare::Less)
        .vertex_buffer(&vertices)
        .indices(&indices);
    let glsl = [(Stage::Vertex, workload!("pbr.vert")), (Stage::Fragment, workload!("pbr.frag"))];
    let twin =
        draw(&glsl_twin(&pbr::PROGRAM, &glsl), resources.clone(), &mesh).targets[0].texels::<f32>();

    let shades: HashSet<_> = twin.iter().map(|channel| channel.to_bits()).collect();
    assert!(shades.len() > 10_000, "the mesh should be in view, and lit");
    let mut faults = Vec::new();
    for api in Api::ALL {
        let program = api.compile_source(workload!("pbr.clsl"), "pbr").unwrap();
        let ours = api.draw(&program, resources.clone(), &mesh)[0].texels::<[f32; 4]>();
        let bytes: Vec<_> = ours.iter().map(|pixel| pixel.map(|one| (one * 255.0) as u8)).collect();
        keep_picture(&format!("pbr-{api:?}"), 96, &bytes);
        // A quarter of a step of an 8-bit picture.
        let is_close = |(ours, twin): (&f32, &f32)| (ours - twin).abs() <= 1e-3;
        for (at, (ours, twin)) in ours.iter().zip(twin.chunks(4)).enumerate() {
            if !ours.iter().zip(twin).all(is_close) {
                faults.push(format!("{api:?} at {}, {}: {ours:?}, not {twin:?}", at % 96, at / 96));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
