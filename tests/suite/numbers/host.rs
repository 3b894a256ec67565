//! What Rust sees of each width: generated types, defaults, and a program that is edited while it runs.

use std::mem::offset_of;

use clsl::{F16, Feature, Target};
use clsl_runtime::Resources;
use clsl_tests::{compile_named, dispatch, validate};

use super::{kernel, load};

clsl::clsl! {
    (defconstant +prime+ 18446744073709551557)
    (defconstant +third+ (half (/ 1.0 3)))
    (defconstant +steps+ (i8vec2 -128 127))

    (define-struct voxel (kind :uint8) (density :half) (normal :i8vec3) (id :uint64) (turn :hmat2))
    (define-specialization +salt+ :int64 -9007199254740993)
    (define-specialization +bias+ :int8 -2)
    (define-uniform *key* :uint64 :value 18446744073709551557)
    (define-uniform *gain* :hvec2 :value (hvec2 0.5 -3))

    (define-shader stir (:compute :workgroup-size (1)) (&uniform (voxels (:array voxel) :storage :read-write))
      (incf (voxel-kind (aref voxels 0)) 100)
      (incf (voxel-normal (aref voxels 0)) +bias+)
      (setf (voxel-density (aref voxels 0)) (x (* (voxel-turn (aref voxels 0)) *gain*))
            (voxel-id (aref voxels 0)) (+ *key* (uint64 +salt+))))

    (define-shader place :vertex ((color :u8vec3) (weight :half) (id :uint64))
      (vec4 (float color) (+ (float weight) (float id))))
}

#[test]
fn constants_are_of_their_own_types() {
    assert_eq!(
        (PRIME, THIRD.to_bits(), STEPS),
        (18_446_744_073_709_551_557u64, 0x3555, [-128i8, 127])
    );
}

#[test]
fn generated_structs_and_defaults_reach_the_device() {
    let [zero, one, two] = [0.0, 1.0, 2.0].map(F16::from_f32);
    let turn = [[two, zero], [one, one]];
    let voxel =
        Voxel::from(VoxelFields { kind: 200, density: zero, normal: [1, -127, 3], id: 0, turn });
    assert_eq!(
        [
            offset_of!(Voxel, density),
            offset_of!(Voxel, normal),
            offset_of!(Voxel, id),
            size_of::<Voxel>()
        ],
        [2, 4, 8, 24]
    );
    let given = Resources::new()
        .block("material", &stir::Material::default())
        .specialization(&stir::Specialization::default())
        .buffer("voxels", &[voxel]);
    let left = dispatch(&stir::PROGRAM, given, [1; 3]).read::<Voxel>("voxels").unwrap()[0];
    assert_eq!((left.kind, left.density.to_f32(), left.normal), (44, -2.0, [-1, 127, 1]));
    assert_eq!(left.id, PRIME - 9_007_199_254_740_993);
}

#[test]
fn a_vertex_struct_has_the_layout_that_it_reports() {
    let offsets = place::Vertex::LAYOUT
        .attributes()
        .iter()
        .map(|one| one.offset as usize)
        .collect::<Vec<_>>();
    assert_eq!(
        offsets,
        [
            offset_of!(place::Vertex, color),
            offset_of!(place::Vertex, weight),
            offset_of!(place::Vertex, id)
        ]
    );
    assert_eq!(place::Vertex::LAYOUT.stride() as usize, size_of::<place::Vertex>());
}

#[test]
fn a_half_is_rounded_as_the_crate_half_rounds() {
    for bits in 0..0x7C00u16 {
        let ours = F16::from_bits(bits);
        assert_eq!(ours.to_f32(), half::f16::from(ours).to_f32());
        let between = (ours.to_f32() + F16::from_bits(bits + 1).to_f32().min(65536.0)) / 2.0;
        for value in [between.next_down(), between, between.next_up(), -between] {
            assert_eq!(
                F16::from_f32(value).to_bits(),
                F16::from(half::f16::from_f32(value)).to_bits()
            );
        }
    }
}

#[test]
fn a_small_uniform_that_an_edit_no_longer_reads_keeps_its_place() {
    let source = |form| {
        "(define-uniform *a* :uint8) (define-uniform *b* :i16vec3) (define-uniform *c* :uint8)"
            .to_owned()
            + &kernel(1, "(out :int :storage :read-write)", &format!("(setf out {form})"))
    };
    let old = compile_named(&source("(+ (int *a*) (int (z *b*)) (int *c*))"), "main");
    let new =
        load(&source("(int *c*)")).compile_like(&old, Target::Vulkan, &[] as &[Feature]).unwrap();
    validate(&new);
    let given =
        Resources::new().block_bytes("material", &Vec::from_iter(0..16)).buffer("out", &[0]);
    assert_eq!(dispatch(&new, given, [1; 3]).read::<i32>("out").unwrap(), [14]);
}
