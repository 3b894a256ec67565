//! Layouts that other tools have got wrong. The offsets here are glslang's for the same GLSL.

use std::mem::offset_of;

use clsl::ImageFormat;
use clsl::bytemuck::{bytes_of, cast_slice};
use clsl_runtime::vulkan::{Draw, Resources};
use clsl_tests::{dispatch, validate_embedded};

clsl::clsl! {
    (define-struct spark (at :vec3) (age :uint) (vel :vec3) (mass :float))
    (define-struct hull (corners (:array :vec3 2)) (weights (:array :float 3)) (total :uint))
    (define-struct pose (basis :mat3) (scale :float) (warp :mat2) (tail :float))
    (define-struct rig (spark spark) (hulls (:array hull 2)) (pose pose))

    (define-shader copy-rig (:compute :workgroup-size (1))
        (&uniform (source rig) (target rig :storage :read-write)
                  (picks (:array :float) :storage :read-write))
      (setf target source)
      (let ((hull (aref (rig-hulls source) 1))
            (pose (rig-pose source)))
        (setf (aref picks 0) (y (aref (hull-corners hull) 1))
              (aref picks 1) (aref (hull-weights hull) 2)
              (aref picks 2) (z (aref (pose-basis pose) 2))
              (aref picks 3) (x (aref (pose-warp pose) 1)))))

    (define-struct probe (pos :vec3) (dir :vec3) (uv :vec2))
    (define-struct probe-set (used :uint) (probes (:array probe)))
    (define-shader count-probes (:compute :workgroup-size (1))
        (&uniform (all probe-set :storage :read-write) (points (:array :vec3) :storage :read-write))
      (setf (probe-set-used all) (uint (length (probe-set-probes all)))
            (aref points 0) (* 2 (aref points 1))))

    (define-struct precise (small :float) (wide :double) (far :dvec3) (z :complex)
      (pair :dfloat) (pairs :dfvec2) (list (:array :dfloat 2)))
    (define-shader copy-precise (:compute :workgroup-size (1))
        (&uniform (source precise) (target precise :storage :read-write))
      (setf target source))

    (define-struct ramp (stops (:array :float 3)))
    (define-function middle ((r ramp)) (aref (ramp-stops r) 1))
    (define-shader copy-ramp (:compute :workgroup-size (1))
        (&uniform (source ramp) (target ramp :storage :read-write))
      (let ((r source))
        (setf (aref (ramp-stops r) 0) (middle source))
        (setf target r)))

    (define-struct scratch (points (:array :vec3 2)) (done :bool))
    (define-shader cover :vertex ()
      (values (vec4 (if (= (vertex-index) 2) 3.0 -1) (if (= (vertex-index) 1) 3.0 -1) 0 1)
              (vec3 0.25 0.5 0)))
    (define-program local-only :vertex cover :fragment doubled)
    (define-shader doubled :fragment ((c :vec3))
      (let ((s (make-scratch :points (vector c (* 2 c)) :done t)))
        (vec4 (aref (scratch-points s) 1) 1)))

    (define-shader place :vertex ((at :vec3) (normal :vec3) (uv :vec2))
      (values (vec4 at (float (vertex-index))) normal uv))
}

macro_rules! offsets {
    ($ty:ty: $($field:ident)*) => { ([$(offset_of!($ty, $field)),*], size_of::<$ty>()) };
}

#[test]
fn a_scalar_fills_the_end_of_a_vec3() {
    assert_eq!(offsets!(Spark: at age vel mass), ([0, 12, 16, 28], 32));
    // Where the layouts agree there is one type.
    let spark: SparkStd140 = Spark { at: [1.0; 3], age: 2, vel: [3.0; 3], mass: 4.0 };
    assert_eq!(spark.age, 2);
}

#[test]
fn arrays_and_matrices_have_their_strides() {
    assert_eq!(offsets!(HullStd140: corners weights total), ([0, 32, 80], 96));
    assert_eq!(offsets!(Hull: corners weights total), ([0, 32, 44], 48));
    assert_eq!(offsets!(PoseStd140: basis scale warp tail), ([0, 48, 64, 96], 112));
    assert_eq!(offsets!(Pose: basis scale warp tail), ([0, 48, 56, 72], 80));

    let hull = Hull { corners: [[1.0; 3], [2.0; 3]].into(), weights: [3.0, 4.0, 5.0], total: 0 };
    let at =
        |bytes: &[u8], offsets: [usize; 2]| offsets.map(|at| cast_slice::<_, f32>(bytes)[at / 4]);
    assert_eq!(at(bytes_of(&hull), [16, 36]), [2.0, 4.0]);
    assert_eq!(at(bytes_of(&HullStd140::from(hull)), [16, 48]), [2.0, 4.0]);
}

#[test]
fn a_struct_goes_from_a_block_to_a_buffer_whole() {
    let hull = |base: f32| Hull {
        corners: [[base, 1.5, 2.5], [3.5, base + 4.0, 5.5]].into(),
        weights: [6.5, 7.5, base + 8.0],
        total: 9,
    };
    let pose = PoseFields {
        basis: [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]].into(),
        scale: 10.0,
        warp: [[11.0, 12.0], [13.0, 14.0]],
        tail: 15.0,
    };
    let spark = Spark { at: [1.0, 2.0, 3.0], age: 4, vel: [5.0, 6.0, 7.0], mass: 8.0 };
    let rig = Rig { spark, hulls: [hull(100.0), hull(200.0)], pose: pose.into() };
    let resources = Resources::new()
        .block("material", &copy_rig::Material { source: rig.into() })
        .buffer("target", &[Rig::default()])
        .buffer("picks", &[0f32; 4]);
    validate_embedded(&copy_rig::PROGRAM, copy_rig::SOURCE);
    let results = dispatch(&copy_rig::PROGRAM, resources, [1; 3]);
    assert_eq!(results.read::<Rig>("target").unwrap(), [rig]);
    assert_eq!(results.read::<f32>("picks").unwrap(), [204.0, 208.0, 9.0, 13.0]);
}

#[test]
fn doubles_complex_numbers_and_pairs_go_whole() {
    let precise = Precise::from(PreciseFields {
        small: 1.5,
        wide: 0.1,
        far: [1e300, -2.0, 1.0 / 3.0],
        z: [4.0, 5.0],
        pair: 6_371_000.123.into(),
        pairs: [0.1, 0.2].into(),
        list: [0.3.into(), 0.7.into()],
    });
    let resources = Resources::new()
        .uniform("source", &PreciseStd140::from(precise))
        .buffer("target", &[Precise::default()]);
    validate_embedded(&copy_precise::PROGRAM, copy_precise::SOURCE);
    let results = dispatch(&copy_precise::PROGRAM, resources, [1; 3]);
    assert_eq!(results.read::<Precise>("target").unwrap(), [precise]);
    assert!((f64::from(precise.pair) - 6_371_000.123).abs() < 1e-7);
}

#[test]
fn a_runtime_array_follows_its_header() {
    assert_eq!(offsets!(ProbeSetElement: pos dir uv), ([0, 16, 32], 48));
    assert_eq!((size_of::<ProbeSet>(), ProbeSet::size_for(3)), (16, 160));
    validate_embedded(&count_probes::PROGRAM, count_probes::SOURCE);
    let points: [count_probes::buffers::PointsElement; 2] =
        [[0.0; 3].into(), [1.0, 2.0, 3.0].into()];
    for size in [160, 200] {
        let resources = Resources::new().buffer("all", &vec![0u8; size]).buffer("points", &points);
        let results = dispatch(&count_probes::PROGRAM, resources, [1; 3]);
        assert_eq!(results.read::<u32>("all").unwrap()[0], 3);
        assert_eq!(results.read::<f32>("points").unwrap()[..3], [2.0, 4.0, 6.0]);
    }
}

#[test]
fn one_struct_is_in_a_block_a_buffer_and_a_variable() {
    assert_eq!((size_of::<RampStd140>(), size_of::<Ramp>()), (48, 12));
    let source = RampStd140 { stops: [1.0, 2.0, 3.0].into() };
    let resources =
        Resources::new().uniform("source", &source).buffer("target", &[Ramp::default()]);
    validate_embedded(&copy_ramp::PROGRAM, copy_ramp::SOURCE);
    let results = dispatch(&copy_ramp::PROGRAM, resources, [1; 3]);
    assert_eq!(results.read::<Ramp>("target").unwrap(), [Ramp { stops: [2.0, 2.0, 3.0] }]);
}

#[test]
fn a_struct_that_reaches_no_buffer_needs_no_layout() {
    validate_embedded(&local_only::PROGRAM, local_only::SOURCE);
    let draw = Draw::new(1, 1).vertices(0..3).targets(&[ImageFormat::Rgba32Float]);
    let frame = clsl_tests::draw(&local_only::PROGRAM, Resources::new(), &draw);
    assert_eq!(frame.targets[0].texels::<[f32; 4]>(), [[0.5, 1.0, 0.0, 1.0]]);
}

#[test]
fn a_vertex_has_no_padding() {
    assert_eq!(offsets!(place::Vertex: at normal uv), ([0, 12, 24], 32));
    let layout = place::Vertex::LAYOUT;
    let places: Vec<_> = layout.attributes().iter().map(|one| (one.location, one.offset)).collect();
    assert_eq!((layout.stride(), places), (32, vec![(0, 0), (1, 12), (2, 24)]));
    assert_eq!(place::PROGRAM.vertex_layouts().collect::<Vec<_>>(), [layout]);
}
