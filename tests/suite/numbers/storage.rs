//! A program that only stores and converts a small type needs only the storage feature.

use clsl::{F16, Feature};
use clsl_runtime::Resources;

use super::{expect, features, kernel};

use Feature::*;

fn halves<const N: usize>(bits: [u16; N]) -> [F16; N] {
    bits.map(F16::from_bits)
}

#[test]
fn integers_are_loaded_converted_and_stored_without_arithmetic() {
    let uniforms = "(in (:array :int8) :storage :read) (out (:array :uint16) :storage :read-write)";
    let source = kernel(4, uniforms, "(setf (aref out i) (uint16 (* 300 (int (aref in i)))))");
    assert_eq!(features(&source), [StorageBuffer8Bit, StorageBuffer16Bit]);
    expect(
        &source,
        Resources::new().buffer("in", &[1i8, -1, 127, -128]),
        &[300u16, 65236, 38100, 27136],
    );

    // A value that never reaches memory needs nothing.
    let source = kernel(
        2,
        "(out (:array :int) :storage :read-write)",
        "(setf (aref out i) (int (int8 (+ i 127))))",
    );
    assert_eq!(features(&source), []);
    assert_eq!(expect(&source, Resources::new(), &[127, -128]), 5);
}

#[test]
fn halves_are_loaded_converted_and_stored_without_arithmetic() {
    let uniforms = "(in (:array :half) :storage :read) (out (:array :half) :storage :read-write)";
    let source = kernel(4, uniforms, "(setf (aref out i) (half (* 3 (float (aref in i)))))");
    assert_eq!(features(&source), [StorageBuffer16Bit]);
    // Three times the second and the third lie halfway between two halves, and go to the even one.
    let given = Resources::new().buffer("in", &halves([0x3C00, 0x3C01, 0x3C03, 0xC000]));
    expect(&source, given, &[0x4200u16, 0x4202, 0x4204, 0xC600]);
}

#[test]
fn small_values_are_moved_through_variables_calls_and_structs_without_arithmetic() {
    let source = "(define-struct item (weight :half) (kind :uint8) (place :i16vec2) (turn :hmat2) (tags (:array :int8 4)))
        (define-function choose ((first :bool) (a item) (b item)) (if first a b))"
        .to_owned()
        + &kernel(
            2,
            "(in (:array item) :storage :read) (out (:array item) :storage :read-write)",
            "(let ((one (choose (= i 0) (aref in 1) (aref in 0))))
               (setf (item-kind one) 200
                     (item-place one) (yx (item-place one)))
               (rotatef (aref (item-tags one) 0) (aref (item-tags one) i))
               (setf (aref out i) one))",
        );
    assert_eq!(features(&source), [StorageBuffer8Bit, StorageBuffer16Bit]);
    let given: [[u16; 10]; 2] = [
        [0x3C00, 1, 2, 0xFFFD, 0x4000, 0x4200, 0x4400, 0x4500, 0x8201, 0x0403],
        [0xBC00, 5, 6, 7, 0x4600, 0x4700, 0x4800, 0x4880, 0x0605, 0x0807],
    ];
    let expected: [[u16; 10]; 2] = [
        [0xBC00, 200, 7, 6, 0x4600, 0x4700, 0x4800, 0x4880, 0x0605, 0x0807],
        [0x3C00, 200, 0xFFFD, 2, 0x4000, 0x4200, 0x4400, 0x4500, 0x0182, 0x0403],
    ];
    expect(&source, Resources::new().buffer("in", &given), &expected);
}

#[test]
fn each_kind_of_block_has_a_storage_feature_of_its_own() {
    for (group, ty, bytes, wanted, feature) in [
        (":material", ":int8", &[0xFE][..], -2.0f32, UniformBuffer8Bit),
        (":material", ":uint16", &[0xFE, 0xFF], 65534.0, UniformBuffer16Bit),
        (":material", ":half", &[0x00, 0xB8], -0.5, UniformBuffer16Bit),
        (":push", ":uint8", &[0xFE], 254.0, PushConstant8Bit),
        (":push", ":int16", &[0xFE, 0xFF], -2.0, PushConstant16Bit),
        (":push", ":half", &[0x00, 0xB8], -0.5, PushConstant16Bit),
    ] {
        let uniforms = format!(
            "(before {ty} :group {group}) (given {ty} :group {group}) (out :float :storage :read-write)"
        );
        let source = kernel(1, &uniforms, "(setf out (+ (float before) (float given)))");
        assert_eq!(features(&source), [feature], "{source}");
        let given = Resources::new().uniform_bytes("before", &vec![0; bytes.len()]);
        expect(&source, given.uniform_bytes("given", bytes), &[wanted]);
    }
}

#[test]
fn arithmetic_needs_the_feature_of_its_width_only() {
    for (ty, wanted, needs) in [
        ("int8", 80.0f32, &[Int8][..]),
        ("uint16", 14_160.0, &[Int16]),
        ("int64", 14_160.0, &[Int64]),
        ("half", 14_160.0, &[Float16, RoundingModeRteFloat16]),
    ] {
        let body = format!("(setf out (float (* ({ty} given) 118)))");
        let source = kernel(1, "(given :int) (out :float :storage :read-write)", &body);
        assert_eq!(features(&source), needs, "{ty}");
        expect(&source, Resources::new().uniform("given", &120), &[wanted]);
    }
}

#[test]
fn a_workgroup_shares_every_width() {
    for ty in ["half", "int8", "uint8", "int16", "uint16", "int64", "uint64"] {
        let source = format!("(define-shared *all* (:array :{ty} 8))")
            + &kernel(
                7,
                "(out (:array :float) :storage :read-write)",
                &format!(
                    "(setf (aref *all* i) ({ty} (* 10 (1+ i))))
                     (barrier)
                     (setf (aref out i) (float (aref *all* (1+ i))))"
                ),
            );
        assert_eq!(
            expect(&source, Resources::new(), &[20f32, 30.0, 40.0, 50.0, 60.0, 70.0, 0.0]),
            5
        );
    }
}

#[test]
fn an_array_of_bytes_ends_where_its_buffer_does() {
    let uniforms = "(in (:array :uint8) :storage :read) (out (:array :uint) :storage :read-write)";
    let body =
        "(setf (aref out 0) (uint (length in)) (aref out 1) (uint (aref in (1- (length in)))))";
    expect(
        &kernel(1, uniforms, body),
        Resources::new().buffer("in", &[1u8, 2, 3, 4, 5, 6, 7, 8]),
        &[8u32, 8],
    );
}

#[test]
fn an_array_of_bytes_keeps_the_length_of_its_specialization() {
    let source =
        "(define-specialization +count+ :uint 2) (define-shared *all* (:array :uint8 +count+))"
            .to_owned()
            + &kernel(
                6,
                "(out (:array :uint) :storage :read-write)",
                "(setf (aref *all* i) (uint8 (* 100 i)))
             (barrier)
             (setf (aref out i) (uint (aref *all* (- 5 i))))",
            );
    expect(&source, Resources::new().uniform("+count+", &5u32), &[0u32, 144, 44, 200, 100, 0]);
}

#[test]
fn small_numbers_at_an_address_need_both_features() {
    let uniforms = "(codes (:slice :int8)) (weights (:slice :half))";
    let needed = features(&kernel(4, uniforms, "(setf (aref weights i) (half (aref codes i)))"));
    let wanted = [StorageBuffer8Bit, StorageBuffer16Bit, Int8, Float16];
    assert!(wanted.iter().all(|one| needed.contains(one)), "{needed:?}");
}
