//! Cooperative matrices, in the shapes that the device has, against sums that are computed here.

use clsl::{CooperativeProduct, F16, Feature, Program, Scalar, VulkanVersion};
use clsl_runtime::{Library, Resources, cpu};
use clsl_tests::{Api, Random, compile_named, device, device_for};

/// The device's first product with these types of elements, square if it has one.
fn offered(factor: Scalar, accumulator: Scalar) -> CooperativeProduct {
    let all = device().subgroups().products.iter().copied();
    let fitting =
        all.filter(|one| (one.a, one.b, one.accumulator) == (factor, factor, accumulator));
    fitting
        .min_by_key(|one| (one.m != one.n, one.n != one.k))
        .expect("the device should have such a product")
}

/// The side of the device's square matrices of halves and floats.
fn side() -> usize {
    offered(Scalar::Half, Scalar::Float).m as usize
}

/// A shader of one subgroup, which may name the types `left`, `right` and `sum` of `product`.
fn shader(product: CooperativeProduct, parameters: &str, body: &str) -> String {
    let [left, right, sum] = product.matrices();
    format!(
        "(define-type-alias left {left}) (define-type-alias right {right}) (define-type-alias sum {sum})
         (defconstant +side+ {})
         (define-shader main (:compute :workgroup-size (32)) ({parameters}) {body})",
        product.m
    )
}

fn of_halves(parameters: &str, body: &str) -> String {
    shader(offered(Scalar::Half, Scalar::Float), parameters, body)
}

/// What the CPU and each API of `apis` leave. No other API may take the program.
#[track_caller]
fn run(apis: &[Api], source: &str, given: &Resources) -> Vec<Resources> {
    let (mut library, mut on_cpu) = (Library::new(), given.clone());
    library.load("test.clsl", source).unwrap_or_else(|error| panic!("{error}"));
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut on_cpu, [1; 3]).unwrap();
    let mut results = vec![on_cpu];
    for api in Api::ALL {
        let program = api.compile(&library, "main");
        assert_eq!(program.is_some(), apis.contains(&api), "{api:?}");
        let mut resources = given.clone();
        match program {
            Some(program) if api == Api::WebGpu => {
                resources = api.dispatch(&program, resources, [1; 3])
            }
            Some(program) => {
                device_for(&program).dispatch(&program, &mut resources, [1; 3]).unwrap()
            }
            None => continue,
        }
        results.push(resources);
    }
    results
}

const VULKAN: [Api; 2] = [Api::Vulkan, Api::Vulkan11];
const WITH_WGPU: [Api; 3] = [Api::Vulkan, Api::WebGpu, Api::Vulkan11];

/// Small whole numbers, whose products and sums are exact in every type.
fn numbers(seed: u64, count: usize) -> Vec<f32> {
    Random::new(seed).many(count, |random| random.uint(0..17) as f32 - 8.0)
}

fn halves(numbers: &[f32]) -> Vec<F16> {
    numbers.iter().copied().map(F16::from_f32).collect()
}

#[test]
fn matrices_are_multiplied_by_rows_and_by_columns() {
    let n = side();
    let [a, b, c] = [1, 2, 3].map(|seed| numbers(seed, n * n));
    let source = of_halves(
        "&uniform (a (:array :half) :storage :read) (b (:array :hvec4) :storage :read)
                  (c (:array :float) :storage :read) (d (:array :float) :storage :read-write)",
        "(cooperative-store
           (cooperative-multiply-add (cooperative-load left a 0 +side+)
                                     (cooperative-load right b 0 (floor +side+ 4) :order :column)
                                     (cooperative-load sum c 0 +side+))
           d 0 +side+ :order :column)",
    );
    let given = Resources::new()
        .buffer("a", &halves(&a))
        .buffer("b", &halves(&b))
        .buffer("c", &c)
        .buffer("d", &c);
    let entry = |row: usize, column: usize| {
        c[row * n + column] + (0..n).map(|k| a[row * n + k] * b[column * n + k]).sum::<f32>()
    };
    let expected: Vec<_> = (0..n * n).map(|at| entry(at % n, at / n)).collect();
    for result in run(&WITH_WGPU, &source, &given) {
        assert_eq!(result.read::<f32>("d").unwrap(), expected);
    }
}

#[test]
fn integers_keep_their_signs() {
    for (factor, accumulator) in [(Scalar::Int8, Scalar::Int), (Scalar::Uint8, Scalar::Uint)] {
        let product = offered(factor, accumulator);
        let [m, n, k] = [product.m, product.n, product.k].map(|count| count as usize);
        let [a, b] = [m * k, k * n]
            .map(|count| Random::new(count as u64).many(count, |random| random.uint(0..256) as u8));
        let body = format!(
            "(cooperative-store
               (- (cooperative-multiply-add (cooperative-load left a 0 {}) (cooperative-load right b 0 {n}) (+ (zero sum) 7)))
               c 0 {n})",
            k / 4
        );
        let parameters = format!(
            "&uniform (a (:array :uint) :storage :read) (b (:array :{factor}) :storage :read) (c (:array :{accumulator}) :storage :read-write)"
        );
        let given = Resources::new().buffer("a", &a).buffer("b", &b).buffer("c", &vec![0; m * n]);
        let value =
            |byte: u8| if factor == Scalar::Int8 { i32::from(byte as i8) } else { byte.into() };
        let entry = |at: usize| {
            -7 - (0..k).map(|i| value(a[at / n * k + i]) * value(b[i * n + at % n])).sum::<i32>()
        };
        for result in run(&VULKAN, &shader(product, &parameters, &body), &given) {
            assert_eq!(result.read::<i32>("c").unwrap(), (0..m * n).map(entry).collect::<Vec<_>>());
        }
    }
}

#[test]
fn arithmetic_is_by_element() {
    let count = side() * side();
    let data = [numbers(4, count), numbers(5, count), vec![0.0; count]].concat();
    let check = |apis: &[Api], form: &str, expected: fn(f32, f32) -> f32| {
        let body = format!(
            "(let ((a (cooperative-load sum data 0 +side+)) (b (cooperative-load sum data {count} +side+)))
               (cooperative-store {form} data (* 2 {count}) +side+))"
        );
        let source = of_halves("&uniform (data (:array :float) :storage :read-write)", &body);
        let expected: Vec<_> = (0..count).map(|at| expected(data[at], data[count + at])).collect();
        for result in run(apis, &source, &Resources::new().buffer("data", &data)) {
            clsl_tests::assert_close(
                &result.read::<f32>("data").unwrap()[2 * count..],
                &expected,
                1e-6,
            );
        }
    };
    check(&WITH_WGPU, "(+ (- a b) (* 3 a) (* (- b) 0.5) (zero sum))", |a, b| {
        a - b + 3.0 * a - b * 0.5
    });
    check(&VULKAN, "(- (/ (* a b) (+ b 20)) (/ a 4) (/ (- 10 a)))", |a, b| {
        a * b / (b + 20.0) - a / 4.0 - 1.0 / (10.0 - a)
    });
}

#[test]
fn elements_are_converted_between_halves_and_floats() {
    let data = numbers(8, side() * side());
    let source = of_halves(
        "&uniform (wide (:array :float) :storage :read-write) (narrow (:array :half) :storage :read-write)",
        "(when (zerop (subgroup-id))
           (let ((floats (cooperative-load sum wide 0 +side+))
                 (halves (cooperative-load (:cooperative :half +side+ +side+ :accumulator) narrow 0 +side+)))
             (cooperative-store (half (* floats 2)) narrow 0 +side+)
             (cooperative-store (+ (float halves) 4096.5) wide 0 +side+)))",
    );
    let given = Resources::new().buffer("wide", &data).buffer("narrow", &halves(&data));
    let [doubled, raised] = [(2.0, 0.0), (1.0, 4096.5)]
        .map(|(by, plus)| data.iter().map(|x| x * by + plus).collect::<Vec<_>>());
    for result in run(&VULKAN, &source, &given) {
        assert_eq!(result.read::<F16>("narrow").unwrap(), halves(&doubled));
        assert_eq!(result.read::<f32>("wide").unwrap(), raised);
    }
}

#[test]
fn matrices_pass_through_variables_functions_and_shared_memory() {
    let count = side() * side();
    let data = numbers(6, count);
    let helpers = "(define-variable *kept* sum (zero sum))
        (define-function both (matrix (lane :uint)) (values (+ matrix matrix) lane))
        (define-function add-to ((total sum :inout t) matrix) (incf total matrix))";
    let source = of_halves(
        "&uniform (rounds :uint) (data (:array :float) :storage :read-write)
         &shared (tiles (:array (:array :float (* +side+ +side+)) 2))",
        "(when (zerop (subgroup-id))
           (let ((all (zero (:array sum 2))))
             (dotimes (round rounds)
               (add-to (aref all round) (both (cooperative-load sum data 0 +side+) (subgroup-invocation-id))))
             (setf *kept* (if (> rounds 1) (+ (aref all 0) (aref all 1) (aref all rounds)) (zero sum))))
           (cooperative-store *kept* (aref tiles (- rounds 2)) 0 +side+))
         (barrier)
         (loop for at from (local-invocation-index) below (length data) by 32
               do (setf (aref data at) (aref tiles 1 at)))",
    ) + helpers;
    let given = Resources::new().block("material", &[3u32, 0, 0, 0]).buffer("data", &data);
    for result in run(&WITH_WGPU, &source, &given) {
        assert_eq!(
            result.read::<f32>("data").unwrap(),
            data.iter().map(|x| 4.0 * x).collect::<Vec<_>>()
        );
    }
}

/// Offsets and strides in an array of `length` floats, and whether a load and a store of a tile may go there.
fn placements(length: u32) -> Vec<([u32; 2], [bool; 2])> {
    let n = side() as u32;
    let last = length - n * n;
    vec![
        ([0, n], [true, true]),
        ([last, n], [true, true]),
        ([4, n + 4], [true, true]),
        ([last + 4, n], [false, false]),
        ([last, n + 4], [false, false]),
        ([length, n], [false, false]),
        ([-4i32 as u32, n], [false, false]),
        ([0, -4i32 as u32], [false, false]),
        // This stride wraps to a small extent.
        ([0, (u32::MAX / (n - 1) + 4) & !3], [false, false]),
        ([1, n], [false, false]),
        ([0, n + 2], [false, false]),
        ([8, 0], [true, false]),
        ([0, n - 4], [true, false]),
    ]
}

#[test]
fn a_tile_that_is_out_of_range_or_unaligned_reads_zero_and_is_not_written() {
    let n = side();
    let (length, cases) = (2 * n * n, placements(2 * (n * n) as u32));
    let source_data: Vec<f32> = (1..=length).map(|at| at as f32).collect();
    let (mut read, mut written) = (vec![0.0; cases.len() * n * n], vec![0.0; cases.len() * length]);
    for (case, ([offset, stride], [loads, stores])) in cases.iter().enumerate() {
        for at in 0..n * n {
            let place = *offset as usize + at / n * *stride as usize + at % n;
            if *loads {
                read[case * n * n + at] = source_data[place];
            }
            if *stores {
                written[case * length + place] = source_data[at];
            }
        }
    }
    let parameters = format!(
        "&uniform (places (:array :uvec2) :storage :read) (source (:array :float) :storage :read)
                  (read (:array :float) :storage :read-write) (written (:array (:array :float {length})) :storage :read-write)"
    );
    let body = "(dotimes (case (length places))
        (let ((offset (x (aref places case))) (stride (y (aref places case))))
          (cooperative-store (cooperative-load sum source offset stride) read (* case +side+ +side+) +side+)
          (cooperative-store (cooperative-load sum source 0 +side+) (aref written case) offset stride)))";
    let given = Resources::new()
        .buffer("places", &cases.iter().map(|case| case.0).collect::<Vec<_>>())
        .buffer("source", &source_data)
        .buffer("read", &vec![-1f32; read.len()])
        .buffer("written", &vec![0f32; written.len()]);
    for result in run(&WITH_WGPU, &of_halves(&parameters, body), &given) {
        assert_eq!(result.read::<f32>("read").unwrap(), read);
        assert_eq!(result.read::<f32>("written").unwrap(), written);
    }
}

#[test]
fn alignment_counts_from_the_start_of_the_buffer() {
    let count = side() * side();
    // The array starts at the byte 4, so its element 3 is aligned and its element 0 is not.
    let source = of_halves(
        "&uniform (data tagged :storage :read) (out (:array :float) :storage :read-write)",
        "(dotimes (offset (uint 4))
           (cooperative-store (cooperative-load sum (tagged-numbers data) offset +side+) out (* offset +side+ +side+) +side+))",
    ) + "(define-struct tagged (tag :float) (numbers (:array :float)))";
    let data: Vec<f32> = (0..count + 4).map(|at| at as f32).collect();
    let given = Resources::new().buffer("data", &data).buffer("out", &vec![-1f32; 4 * count]);
    for result in run(&WITH_WGPU, &source, &given) {
        assert_eq!(
            result.read::<f32>("out").unwrap(),
            [&vec![0.0; 3 * count], &data[4..]].concat()
        );
    }
}

clsl::clsl! {
    (define-shader oblong (:compute :workgroup-size (64))
        (&uniform (data (:array :uvec4) :storage :read-write))
      (cooperative-store
       (cooperative-multiply-add (cooperative-load (:cooperative :half 2 128 :a) data 0 16)
                                 (cooperative-load (:cooperative :half 128 4 :b) data 0 1)
                                 (zero (:cooperative :float 2 4 :accumulator)))
       data 0 1))
}

#[test]
fn the_reflection_lists_the_shapes_and_the_runner_checks_them() {
    let (program, half) = (&oblong::PROGRAM, Scalar::Half);
    let product =
        CooperativeProduct { m: 2, n: 4, k: 128, a: half, b: half, accumulator: Scalar::Float };
    assert_eq!(program.cooperative_products(), [product]);
    assert_eq!(program.cooperative_matrices().len(), 3);
    assert!(
        program.fits_products(&[product])
            && !program.fits_products(&[CooperativeProduct { k: 64, ..product }])
    );
    let mut features = [Feature::Float16, Feature::CooperativeMatrices, Feature::VulkanMemoryModel];
    features.sort_unstable();
    assert_eq!(program.features(), features);
    assert_eq!(program.vulkan_extensions(), [c"VK_KHR_cooperative_matrix"]);
    assert_eq!(
        serde_json::from_str::<Program>(&serde_json::to_string(program).unwrap()).unwrap(),
        *program
    );

    let library = Library::from_source(oblong::SOURCE).unwrap();
    let oldest = library.compile("oblong", Api::Vulkan11.options()).unwrap();
    assert_eq!(oldest.vulkan_version(), Some(VulkanVersion::V1_1));
    assert!(oldest.features().contains(&Feature::FullSubgroups));

    let mut resources = Resources::new().buffer("data", &[0u32; 1024]);
    let error = device().dispatch(program, &mut resources, [1; 3]).unwrap_err().to_string();
    assert!(
        error.contains("needs the cooperative matrices 2x4x128 (half x half + float)"),
        "{error}"
    );
}

#[test]
fn a_workgroup_must_be_made_of_whole_subgroups() {
    let source = of_halves(
        "&uniform (data (:array :float) :storage :read-write)",
        "(cooperative-store (zero sum) data 0 +side+)",
    );
    let source = source.replace(":workgroup-size (32)", ":workgroup-size (2 16)");
    let mut resources = Resources::new().buffer("data", &[0f32; 256]);
    let error =
        device().dispatch(&compile_named(&source, "main"), &mut resources, [1; 3]).unwrap_err();
    assert!(error.to_string().contains("its workgroup's x is 2"), "{error}");
    let mut library = Library::new();
    library.load("test.clsl", &source).unwrap();
    let error =
        cpu::Program::new(&library, "main").unwrap().dispatch(&mut resources, [1; 3]).unwrap_err();
    assert!(error.to_string().contains("must be a multiple of the subgroups' size"), "{error}");
}
