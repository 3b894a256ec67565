//! Atomics on integers of 64 bits and on floats, in buffers, shared variables and texels.

use clsl::{Feature, ImageFormat};
use clsl_runtime::{Resources, Texture};

use super::{everywhere, expect, features, kernel};

use Feature::*;

/// What 64 invocations do to nine places, which start at zero. `v` has bits in both words.
fn changes(ty: &str, place: impl Fn(usize) -> String) -> String {
    let [p0, p1, p2, p3, p4, p5, p6, p7, p8] = std::array::from_fn(place);
    format!(
        "(let ((v ({ty} (* (- (int64 i) 16) #x180000001))))
           (atomic-incf {p0} v) (atomic-decf {p1} v) (atomic-max {p2} v) (atomic-min {p3} v)
           (atomic-logior {p4} (ash ({ty} 1) i)) (atomic-logxor {p5} v)
           (when (= i 3) (atomic-exchange {p6} v) (atomic-logand {p6} #xFFFF0000FFFF))
           (when (= (compare-and-swap {p7} 0 #x500000007) 0) (atomic-incf {p8})))"
    )
}

fn changed(is_signed: bool) -> [i64; 9] {
    let all = || (0..64).map(|i: i64| (i - 16) * 0x1_8000_0001);
    let order = |v: &i64| if is_signed { i128::from(*v) } else { i128::from(*v as u64) };
    let (most, least) = (all().max_by_key(order).unwrap(), all().min_by_key(order).unwrap());
    let (sum, odd) = (all().sum::<i64>(), all().fold(0, |a, b| a ^ b));
    [sum, -sum, most, least, -1, odd, all().nth(3).unwrap() & 0xFFFF_0000_FFFF, 0x5_0000_0007, 1]
}

const INTEGERS: [(&str, bool); 2] = [("int64", true), ("uint64", false)];

#[test]
fn long_integers_in_a_buffer() {
    for (ty, is_signed) in INTEGERS {
        let uniforms = format!("(out (:array :{ty}) :storage :read-write)");
        let source = kernel(64, &uniforms, &changes(ty, |at| format!("(aref out {at})")));
        assert_eq!(features(&source), [Int64, BufferInt64Atomics]);
        expect(&source, Resources::new(), &changed(is_signed));
    }
}

#[test]
fn long_integers_that_a_workgroup_shares() {
    for (ty, is_signed) in INTEGERS {
        let body = changes(ty, |at| format!("(aref *all* {at})"))
            + "(barrier) (when (< i 9) (setf (aref out i) (aref *all* i)))";
        let source = format!("(define-shared *all* (:array :{ty} 9))")
            + &kernel(64, &format!("(out (:array :{ty}) :storage :read-write)"), &body);
        assert_eq!(features(&source), [Int64, SharedInt64Atomics]);
        expect(&source, Resources::new(), &changed(is_signed));
    }
}

#[test]
fn long_integers_in_texels() {
    for (ty, image, format) in [
        ("int64", ":iimage2d", ImageFormat::R64Sint),
        ("uint64", ":uimage2d", ImageFormat::R64Uint),
    ] {
        let uniforms = format!("(it {image} :format :{} :access :read-write)", format.name());
        let body = changes(ty, |at| format!("(image-texel it (ivec2 {at} 0))"))
            + "(atomic-incf (image-texel it (ivec2 9 0)) 1)";
        let source = kernel(64, &uniforms, &body);
        assert!(features(&source).contains(&ImageInt64Atomics));
        let given = Resources::new().texture("it", Texture::new(format, [9, 1, 1]));
        for (machine, left) in everywhere(&source, &given) {
            assert_eq!(
                left.image("it").unwrap().texels::<i64>(),
                changed(ty == "int64"),
                "{machine}"
            );
        }
    }
}

/// A visibility buffer: the nearest depth wins with its payload. wgpu has this much.
#[test]
fn a_long_texel_is_raised_loaded_and_stored() {
    let uniforms = "(it :uimage2d :format :r64-uint :access :read-write)";
    let texture = Texture::new(ImageFormat::R64Uint, [2, 1, 1]).with_texels(&[5u64 << 40, 7 << 32]);
    let given = Resources::new().texture("it", texture);
    let raise = "(atomic-max (image-texel it (ivec2 (int (logand i 1)) 0)) (logior (ash (uint64 i) 32) 9)) (values)";
    let all = everywhere(&kernel(16, uniforms, raise), &given);
    assert_eq!(all.len(), 4);
    for (machine, left) in all {
        assert_eq!(left.image("it").unwrap().texels::<u64>(), [5 << 40, 15 << 32 | 9], "{machine}");
    }
    let copy =
        "(image-store it (ivec2 1 0) (+ (image-load it (ivec2 0)) (image-load it (ivec2 2 0)) 1))";
    for (machine, left) in everywhere(&kernel(1, uniforms, copy), &given) {
        assert_eq!(
            left.image("it").unwrap().texels::<u64>(),
            [5 << 40, (5 << 40) + 1],
            "{machine}"
        );
    }
}

/// Every partial sum is exact, so the order does not matter.
fn float_changes(place: impl Fn(usize) -> String) -> String {
    let [p0, p1, p2, p3] = std::array::from_fn(place);
    format!(
        "(atomic-incf {p0} (* 0.25 (float i))) (atomic-decf {p1})
         (atomic-incf {p3} (atomic-exchange {p2} 1.5))"
    )
}

const FLOATS_CHANGED: [f32; 4] = [504.0, -64.0, 1.5, 94.5];

#[test]
fn floats_are_added_and_exchanged() {
    let out = "(out (:array :float) :storage :read-write)";
    let source = kernel(64, out, &float_changes(|at| format!("(aref out {at})")));
    assert_eq!(features(&source), [BufferFloat32Atomics, BufferFloat32AtomicAdd]);
    assert_eq!(expect(&source, Resources::new(), &FLOATS_CHANGED), 5);

    let body = float_changes(|at| format!("(aref *all* {at})"))
        + "(barrier) (when (< i 4) (setf (aref out i) (aref *all* i)))";
    let source = "(define-shared *all* (:array :float 4))".to_owned() + &kernel(64, out, &body);
    assert_eq!(features(&source), [SharedFloat32Atomics, SharedFloat32AtomicAdd]);
    expect(&source, Resources::new(), &FLOATS_CHANGED);

    let body = float_changes(|at| format!("(image-texel it (ivec2 {at} 0))"));
    let source = kernel(64, "(it :image2d :format :r32-float :access :read-write)", &body);
    assert_eq!(features(&source), [ImageFloat32Atomics, ImageFloat32AtomicAdd]);
    let given = Resources::new().texture("it", Texture::new(ImageFormat::R32Float, [4, 1, 1]));
    for (machine, left) in everywhere(&source, &given) {
        assert_eq!(left.image("it").unwrap().texels::<f32>(), FLOATS_CHANGED, "{machine}");
    }
}
