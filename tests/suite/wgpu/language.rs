//! What WGSL has no direct spelling for still runs as it does on the evaluator.

use clsl::{ImageFormat, Target};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Filter, Options, Resources, Sampler, Texture, cpu};
use clsl_tests::{Api, validate_texts};

use super::library;

/// What one workgroup of `main` leaves in `data`, on which the evaluator and wgpu agree.
#[track_caller]
fn run(source: &str, given: Resources) -> Vec<u32> {
    let (library, mut evaluated) = (library(source), given.clone());
    validate_texts(&library, "main", Options::new(Target::WebGpu).strip(true));
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut evaluated, [1; 3]).unwrap();
    let left = Api::WebGpu.dispatch(&Api::WebGpu.compile(&library, "main").unwrap(), given, [1; 3]);
    assert_eq!(left.read::<u32>("data").unwrap(), evaluated.read::<u32>("data").unwrap());
    left.read("data").unwrap()
}

#[test]
fn a_struct_with_atomics_in_it_is_read_and_written_whole() {
    let source =
        "(define-struct tally (weight :uint) (hits :uvec3) (last :uint) (bins (:array :uvec2 2)))
        (define-shader main (:compute :workgroup-size (8))
            (&uniform (data (:array tally 2) :storage :read-write) &shared (own tally))
          (let ((i (local-invocation-index)))
            (atomic-incf (aref (tally-hits own) (mod i 3)))
            (atomic-max (y (aref (tally-bins own) (mod i 2))) i)
            (atomic-incf (x (tally-hits (aref data 0))))
            (barrier)
            (when (= i 0)
              (setf (aref data 1) own
                    (tally-last (aref data 1)) (z (tally-hits own))))))";
    let left = run(source, Resources::new().buffer("data", &[0u32; 24]));
    assert_eq!((left[4], &left[16..]), (8, &[3, 3, 2, 2, 0, 6, 0, 7][..]));
}

#[test]
fn a_workgroup_reads_an_atomic_together() {
    let source = "(define-shader main (:compute :workgroup-size (8))
            (&uniform (data :uint :storage :read-write) &shared (most :uint))
          (atomic-max most (local-invocation-index))
          (dotimes (i (workgroup-uniform most)) (barrier) (atomic-incf data)))";
    assert_eq!(run(source, Resources::new().buffer("data", &[0u32])), [56]);
}

#[test]
fn a_barrier_orders_a_buffer_only_between_two_uses_of_it() {
    for (before, is_ordered) in [("(setf (aref data (- 1 i)) 5)", true), ("", false)] {
        let source = format!(
            "(define-shader main (:compute :workgroup-size (2)) (&uniform (data (:array :uint 2) :storage :read-write))
               (let ((i (local-invocation-index))) {before} (barrier) (incf (aref data i))))"
        );
        let program = Api::WebGpu.compile_source(&source, "main").unwrap();
        assert_eq!(
            program.source(clsl::Stage::Compute).unwrap().contains("storageBarrier"),
            is_ordered
        );
    }
}

#[test]
fn narrow_uniforms_and_push_constants_take_any_index() {
    let source = "(define-struct pair (a :uint) (b (:array :uint 2)))
        (define-shader main (:compute :workgroup-size (2))
            (&uniform (turn :mat2) (pairs (:array pair 2)) (pushed (:array pair 2) :group :push)
                      (tilt :mat3x2 :group :push) (data (:array :uvec4 2) :storage :read-write))
          (let ((i (local-invocation-index)))
            (setf (aref data i) (uvec4 (uint (round (aref (aref turn i) (- 1 i)))) (aref (pair-b (aref pairs i)) i)
                                       (aref (pair-b (aref pushed i)) i) (uint (round (y (aref tilt (1+ i)))))))))";
    // Each word is its own position, as an integer or as a float.
    let words = |floats: std::ops::Range<u32>, count: u32| -> Vec<u8> {
        let word = |at: u32| if floats.contains(&at) { (at as f32).to_bits() } else { at };
        (0..count).flat_map(|at| word(at).to_ne_bytes()).collect()
    };
    let given = Resources::new()
        .block_bytes("material", &words(0..8, 32))
        .block_bytes("push", &words(6..12, 12));
    assert_eq!(run(source, given.buffer("data", &[0u32; 8])), [1, 12, 1, 9, 4, 28, 5, 11]);
}

#[test]
fn what_wgsl_would_refuse_to_work_out_is_left_to_run() {
    let source = "(define-specialization +zero+ :uint 0) (define-specialization +huge+ :float 3e38)
        (define-shader main (:compute :workgroup-size (1)) (&uniform (data (:array :uint 8) :storage :read-write))
          (let ((seven (aref data 0)) (big (the :float 3e38)) (none (the :uint 0)))
            (setf (aref data 0) (truncate seven +zero+)
                  (aref data 1) (- +zero+ 1)
                  (aref data 2) (ash seven (+ 40 (int +zero+)))
                  (aref data 3) (if (= seven 0) (float-bits (* +huge+ +huge+)) 3)
                  (aref data 4) (if (= seven 0) (float-bits (+ (* big big) (sqrt (- big)))) 4)
                  (aref data 5) (mod seven none)
                  (aref data (+ 9 +zero+)) 9)))";
    let left = run(source, Resources::new().buffer("data", &[7u32; 8]));
    assert_eq!((&left[1..5], &left[6..]), (&[u32::MAX, 0, 3, 4][..], &[7, 7][..]));
}

#[test]
fn a_specialization_sets_the_size_of_a_workgroup() {
    let source = "(define-specialization +width+ :uint 2) (define-specialization +unread+ :int 0)
        (define-shader main (:compute :workgroup-size (+width+ 2)) (&uniform (data :uvec2 :storage :read-write))
          (atomic-incf (x data))
          (atomic-max (y data) (x (workgroup-size))))";
    assert_eq!(
        run(source, Resources::new().buffer("data", &[0u32; 2]).uniform("+width+", &5u32)),
        [10, 5]
    );
}

#[test]
fn images_of_each_access_stand_beside_one_with_atomics() {
    let source = "(define-macro width (it) `(uint (x (texture-size ,it))))
        (define-shader main (:compute :workgroup-size (4))
            (&uniform (data :uimage2d :format :r32-uint) (from :uimage2d :format :r32-uint :access :read)
                      (to :uimage2d :format :r32-uint :access :write))
          (atomic-incf (image-texel data (ivec2 0)) (+ (width from) (width to) (width data)))
          (atomic-decf (image-texel data (ivec2 1 0)))
          (values))";
    let row = |width| Texture::new(ImageFormat::R32Uint, [width, 1, 1]);
    let given =
        Resources::new().texture("data", row(2)).texture("from", row(10)).texture("to", row(100));
    assert_eq!(run(source, given), [448, -4i32 as u32]);
}

#[test]
fn a_row_of_texels_and_depths_at_the_first_level_are_sampled() {
    let source = "(define-shader main (:compute :workgroup-size (1))
            (&uniform (row :sampler1d) (depths :sampler2d-shadow) (data :uvec3 :storage :read-write))
          (setf data (uint (round (vec3 (x (sample row 0.375 :level 0)) (x (fetch row 1))
                                        (sample depths (vec2 0.5) :compare 0.25 :level 0))))))";
    let row = |texels: &[f32]| Texture::new(ImageFormat::R32Float, [2, 1, 1]).with_texels(texels);
    let given = Resources::new()
        .texture("row", row(&[0.0, 8.0]).with_sampler(Sampler::new().filter(Filter::Linear)))
        .texture(
            "depths",
            row(&[0.5; 2]).with_sampler(Sampler::new().compare(clsl_runtime::Compare::Less)),
        );
    assert_eq!(run(source, given.buffer("data", &[0u32; 4]))[..3], [2, 8, 1]);
}

#[test]
fn structs_arrays_and_matrices_pass_between_stages() {
    let source = "(define-struct parcel (tag :int) (turn :mat3) (steps (:array :vec2 2)))
        (define-shader place :vertex ()
          (values (vec4 (if (= (vertex-index) 2) 3.0 -1) (if (= (vertex-index) 1) 3.0 -1) 0 1)
                  (make-parcel :tag -7 :turn (mat3 1 2 3 4 5 6 7 8 9) :steps (vector (vec2 10 11) (vec2 12 13)))))
        (define-shader paint :fragment ((all parcel :interpolation :flat))
          (vec4 (float (parcel-tag all)) (y (aref (parcel-turn all) 2)) (aref (parcel-steps all) 1)))
        (define-program main :vertex place :fragment paint)";
    for api in Api::ALL {
        let (program, draw) = (api.compile_source(source, "main").unwrap(), Draw::new(1, 1));
        let picture =
            api.draw(&program, Resources::new(), &draw.targets(&[ImageFormat::Rgba32Float]));
        assert_eq!(picture[0].texels::<f32>(), [-7.0, 8.0, 12.0, 13.0], "{api:?}");
    }
}

#[test]
fn a_discarded_fragment_helps_and_writes_nothing() {
    let source = "(define-shader main :fragment (&uniform (count :uint :storage :read-write) (last :uint :storage :read-write))
          (let ((at (fragment-coord)))
            (when (oddp (truncate (x at))) (discard))
            (atomic-incf count)
            (when (> (x at) 3) (setf last 1))
            (vec4 (dfdx-fine (* (x at) (x at))) (dfdy-fine (y at)) 0 1)))";
    let mut resources = Resources::new().buffer("count", &[0u32]).buffer("last", &[0u32]);
    let draw = Draw::new(4, 2).targets(&[ImageFormat::Rgba32Float]).clear([9.0; 4]);
    let program = Api::WebGpu.compile_source(source, "main").unwrap();
    let (targets, _) = clsl_tests::draw_in_wgpu(&program, &mut resources, &draw);
    let row = [[2.0, 1.0, 0.0, 1.0], [9.0; 4], [6.0, 1.0, 0.0, 1.0], [9.0; 4]];
    assert_eq!(targets[0].texels::<[f32; 4]>(), [row, row].concat());
    assert_eq!(["count", "last"].map(|name| resources.read::<u32>(name).unwrap()), [[4], [0]]);
}

#[test]
fn what_two_stages_share_is_declared_once_with_its_name() {
    let source = "(define-struct point-light (glow :vec3)) (define-uniform sun point-light)
        (define-function half-glow ((by :float)) (* by (point-light-glow sun) 0.5))
        (define-shader place :vertex () (vec4 (half-glow 1) 1))
        (define-shader paint :fragment () (vec4 (half-glow 2) 1))
        (define-program main :vertex place :fragment paint)";
    let program = Api::WebGpu.compile_source(source, "main").unwrap();
    let text = program.source(clsl::Stage::Fragment).unwrap();
    for declaration in ["struct PointLight", "fn half_glow", "var<uniform>"] {
        assert_eq!(text.matches(declaration).count(), 1, "{text}");
    }
}
