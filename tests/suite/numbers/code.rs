//! The forms of the language that take numbers: literals, `case`, loops, indices, specializations, subgroups.

use clsl::{F16, Feature};
use clsl_runtime::Resources;

use super::{everywhere, expect, features, kernel};

const INTEGERS: [&str; 6] = ["int8", "uint8", "int16", "uint16", "int64", "uint64"];
const OUT: &str = "(out (:array :int) :storage :read-write)";

#[test]
fn every_integer_chooses_counts_and_indexes() {
    for ty in INTEGERS {
        let body = format!(
            "(let ((n ({ty} i)) (squares (vector 0 1 4 9)) (sum 0))
               (dotimes (k n) (incf sum (aref squares k)))
               (loop for k from n downto 0 do (incf sum (* 100 (int k))))
               (loop for k from (+ n 120) to 127 by 3 do (incf sum 10000))
               (setf (aref out n) (+ sum (aref (ivec4 0 10 20 30) n) (case n (1 1000) ((2 127) 2000) (t 0)))))"
        );
        assert_eq!(
            expect(&kernel(4, OUT, &body), Resources::new(), &[30_000, 31_110, 22_321, 20_635]),
            5
        );
    }
}

#[test]
fn the_high_word_counts_in_a_case_and_in_an_index() {
    let body = "(let ((n (ash (int64 i) 32)) (all (vector 10 20 30)))
                  (setf (aref out i) (+ (aref all n) (case (- n) (0 1) (-4294967296 2) (t 3)))))";
    expect(&kernel(3, OUT, body), Resources::new(), &[11, 2, 3]);
}

#[test]
fn literals_and_constants_keep_every_bit() {
    let source = "(defconstant +prime+ 18446744073709551557) (defconstant +least+ (- (expt 2 63)))"
        .to_owned()
        + &kernel(
            1,
            "(out (:array :uint64) :storage :read-write)",
            "(setf (aref out 0) (+ +prime+ (uint64 i))
                   (aref out 1) (uint64 (+ +least+ 1 (int64 i)))
                   (aref out 2) (* (1+ (uint64 i)) 9007199254740993)
                   (aref out 3) (uint64 (bit-cast :uint16 (+ (half i) 0.1))))",
        );
    let expected = [18_446_744_073_709_551_557u64, (1 << 63) + 1, 9_007_199_254_740_993, 0x2E66];
    assert_eq!(expect(&source, Resources::new(), &expected), 5);
}

#[test]
fn a_users_own_function_may_have_the_name_of_a_conversion() {
    let source = "(define-function half ((x :float)) (/ x 2))
        (define-function uint8 ((n :int)) (min n 255))
        (define-function hvec2 ((n :int)) (* n 2))
        (define-function bit-cast ((n :int)) (- n))"
        .to_owned()
        + &kernel(
            1,
            OUT,
            "(setf (aref out 0) (+ (truncate (half 9.0)) (uint8 300) (hvec2 500) (bit-cast 10)))",
        );
    assert_eq!(features(&source), []);
    expect(&source, Resources::new(), &[1249]);
}

#[test]
fn specializations_have_every_width() {
    let small = "(define-specialization +a+ :int8 -3) (define-specialization +b+ :half 0.5)
                 (define-specialization +c+ :uint16 65535)";
    let body = "(setf (aref out 0) (int +a+) (aref out 1) (truncate (* 4 +b+)) (aref out 2) (int (1+ +c+)))";
    let source = small.to_owned() + &kernel(1, OUT, body);
    expect(&source, Resources::new(), &[-3, 2, 0]);
    let given = Resources::new().uniform("+a+", &-128i8).uniform("+b+", &F16::from_f32(-2.25));
    expect(&source, given.uniform("+c+", &40_000u16), &[-128, -9, 40_001]);

    let source = "(define-specialization +seed+ :uint64 18446744073709551557)".to_owned()
        + &kernel(1, "(out :uint64 :storage :read-write)", "(setf out +seed+)");
    expect(&source, Resources::new(), &[18_446_744_073_709_551_557u64]);
    expect(&source, Resources::new().uniform("+seed+", &((1u64 << 53) + 1)), &[(1u64 << 53) + 1]);
}

#[test]
fn subgroups_exchange_and_combine_every_width() {
    for ty in INTEGERS.into_iter().chain(["half"]) {
        // Each value is held to the same operation on 32 bits, of which a conversion takes the low ones.
        let body = format!(
            "(let* ((n (- (int (mod (* i 37) 23)) (if (> ({ty} -1) 0) 0 11))) (v ({ty} n))
                    (other (logxor (subgroup-invocation-id) 1)))
               (setf (aref out i)
                     (if (and (= (subgroup-reduce #'+ v) ({ty} (subgroup-reduce #'+ n)))
                              (= (subgroup-scan #'max v) ({ty} (subgroup-scan #'max n)))
                              (= (subgroup-reduce #'min v) ({ty} (subgroup-reduce #'min n)))
                              (= (subgroup-shuffle v other) ({ty} (subgroup-shuffle n other)))
                              (= (subgroup-broadcast v 1) ({ty} (subgroup-broadcast n 1))))
                         1 0)))"
        );
        // Every operation is reached by all, since every test passes.
        let source = kernel(64, OUT, &body);
        assert!(features(&source).contains(&Feature::SubgroupExtendedTypes), "{ty}");
        for (machine, left) in everywhere(&source, &Resources::new().buffer("out", &[0; 64])) {
            assert_eq!(left.read::<i32>("out").unwrap(), [1; 64], "{ty} on {machine}");
        }
    }
}

#[test]
fn packed_bytes_are_multiplied_by_the_device() {
    let body = "(setf (aref out 0) (dot-4x8 (int a) (int b)) (aref out 1) (int (dot-4x8 a b)))";
    let source = kernel(1, &format!("(a :uint) (b :uint) {OUT}"), body);
    assert_eq!(features(&source), [Feature::IntegerDotProduct]);
    let given =
        Resources::new().uniform("a", &[1u8, 255, 128, 4]).uniform("b", &[5u8, 6, 128, 254]);
    assert_eq!(expect(&source, given, &[5 - 6 + 16_384 - 8, 5 + 1530 + 16_384 + 1016]), 5);
}
