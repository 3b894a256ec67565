//! Values that shader compilers are known to get wrong, and the functions with no signatures.
//!
//! The values are SBCL's, wrapped to 32 bits, or the language's defined results.

use std::fmt::Write;

use clsl::bytemuck::{cast_slice, pod_collect_to_vec};
use clsl_core::__private::listing::{Category, built_ins};
use clsl_core::Safety;
use clsl_tests::sbcl;

use super::machines::{Machine, load};

const MIN: i32 = i32::MIN;
const MAX: i32 = i32::MAX;

/// About how many values come of calls whose arguments are written in the code.
const MOST_WRITTEN: usize = 48;

/// Holds forms to SBCL, on every machine. Each gives an integer, of the integers `a` and `b`.
///
/// SBCL reads `prelude` first. It then gets the same text, less the types of the parameters, which must
/// all be `:int`.
#[track_caller]
pub fn agree_with_lisp<const N: usize>(definitions: &str, prelude: &str, forms: &[&str; N]) {
    let arguments = [[0, 0], [1, 6], [3, 4], [7, 2], [5, -3], [-2, 3]];
    let forms = forms.map(|form| format!("(let ((a a) (b b)) {form})")).join("\n");
    let source =
        format!("{definitions}\n(define-function all ((a :int) (b :int)) (values {forms}))");
    let mut in_lisp = source.replace("define-function", "defun");
    while let Some(end) = in_lisp.find(" :int)") {
        let start = in_lisp[..end].rfind('(').expect("a parameter is a list");
        let name = in_lisp[start + 1..end].to_owned();
        let is_parameter = !name.contains(' ');
        let untyped = if is_parameter { name } else { format!("({name} integer)") };
        in_lisp.replace_range(start..end + " :int)".len(), &untyped);
    }
    for (ours, lisps) in [(":int", "integer"), (":float", "float"), (":bool", "boolean")] {
        in_lisp = in_lisp.replace(ours, lisps);
    }
    let calls = arguments
        .map(|[a, b]| format!("(format t \"~{{~d ~}}~%\" (multiple-value-list (all {a} {b})))"));
    let printed = sbcl(&format!(
        "(setf sb-ext:*evaluator-mode* :interpret) (defun uint (n) n) {prelude} {in_lisp} {}",
        calls.concat()
    ));
    let row = |(arguments, line): ([i32; 2], &str)| {
        let values: Vec<i32> = line.split_whitespace().map(|n| n.parse().expect(n)).collect();
        (arguments, <[i32; N]>::try_from(values).expect("each form gave an integer"))
    };
    let rows: Vec<_> = arguments.into_iter().zip(printed.lines()).map(row).collect();
    assert_eq!(rows.len(), arguments.len());
    check(&source, "all", &rows);
}

/// Calls the function `name` of `:int` values with each row's arguments from a buffer, and then
/// with those of the first rows written in the code.
#[track_caller]
pub fn check<const N: usize, const M: usize>(
    definitions: &str,
    name: &str,
    rows: &[([i32; N], [i32; M])],
) {
    let call = |row: &str, arguments: String| {
        let places: String =
            (0..M).map(|at| format!(" (aref results (+ (* {row} {M}) {at}))")).collect();
        format!("(setf (values{places}) ({name}{arguments}))")
    };
    let loaded = (0..N).map(|at| format!(" (aref arguments (+ (* row {N}) {at}))"));
    let mut body = call("row", loaded.collect());
    // A driver makes a copy of the function for each call, and takes more than linear time over them.
    let written = rows.len().min(MOST_WRITTEN.div_ceil(M));
    for (row, (arguments, _)) in rows[..written].iter().enumerate() {
        let arguments = arguments.map(|argument| format!(" {argument}")).concat();
        _ = write!(body, "(when (= row 0) {})", call(&(rows.len() + row).to_string(), arguments));
    }
    let source = format!(
        "{definitions}
         (define-shader main (:compute :workgroup-size (1))
             (&uniform (arguments (:array :int) :storage :read)
                       (results (:array :int) :storage :read-write))
           (let ((row (x (workgroup-id)))) {body}))"
    );
    let library = load(&source, Safety::Guarded).unwrap_or_else(|error| panic!("{error}"));
    let arguments: Vec<i32> = rows.iter().flat_map(|row| row.0).collect();
    for machine in Machine::all() {
        let bytes = machine.run(
            &library,
            cast_slice(&arguments),
            (rows.len() + written) * M * 4,
            rows.len(),
        );
        let results: Vec<i32> = pod_collect_to_vec(
            &bytes.unwrap_or_else(|error| panic!("{error}")).expect("every target has integers"),
        );
        for ((arguments, expected), actual) in rows.iter().cycle().zip(results.chunks(M)) {
            assert_eq!(actual, expected, "{machine:?}: `{name}` of {arguments:?}");
        }
    }
}

#[test]
fn division_takes_negative_operands() {
    let source = "(define-function wraps ((a :int) (b :int))
                    (values (mod a b) (rem a b) (floor a b) (truncate a b)))";
    let rows = [
        ([-7, 3], [2, -1, -3, -2]),
        ([7, -3], [-2, 1, -3, -2]),
        ([-7, -3], [-1, -1, 2, 2]),
        ([-1, 1000], [999, -1, -1, 0]),
        ([MIN, 3], [1, -2, -715827883, -715827882]),
        // No float holds this one.
        ([16777219, 2], [1, 1, 8388609, 8388609]),
        ([5, 0], [0, 0, 5, 5]),
        ([MIN, -1], [0, 0, MIN, MIN]),
    ];
    check(source, "wraps", &rows);
}

#[test]
fn shifts_and_bytes_go_past_32_bits() {
    let rows = [
        ([1, 31], [MIN]),
        ([1, 32], [0]),
        ([3, 33], [0]),
        ([-8, -1], [-4]),
        ([-8, -32], [-1]),
        ([8, -32], [0]),
        ([-8, MIN], [-1]),
    ];
    check("(define-function shifted ((v :int) (n :int)) (ash v n))", "shifted", &rows);
    let source = "(define-function top-byte ((v :int))
                    (values (ldb (byte 8 28) v) (int (ldb (byte 8 28) (uint v)))))";
    check(source, "top-byte", &[([-1], [255, 15])]);
}

#[test]
fn an_unsigned_shift_count_is_read_as_signed() {
    let source =
        "(define-function rotate ((v :uint) (n :uint)) (logior (ash v n) (ash v (- n 32))))
                  (defconstant +halved+ (ash (uint 64) (- (uint 1))))
                  (defconstant +spread+ (ash (uvec2 64) (- (uvec2 1 3) 2)))
                  (define-function shifts ((v :int) (n :int))
                    (let ((n (uint n)))
                      (values (int (rotate (uint v) n)) (int (ash (uint v) (- n))) (ash v (- n))
                              (int (y (ash (uvec2 (uint v)) (- (uvec2 0 n)))))
                              (locally (declare (optimize (safety 0))) (ash v (- (logand n 31))))
                              (int (+ +halved+ (x +spread+) (* 2 (y +spread+)))))))";
    let rows = [
        ([MIN + 1, 1], [3, 1 << 30, -1 << 30, 1 << 30, -1 << 30, 320]),
        ([-8, 0], [-8, -8, -8, -8, -8, 320]),
        ([0x1234_5678, 8], [0x3456_7812, 0x12_3456, 0x12_3456, 0x12_3456, 0x12_3456, 320]),
        ([-8, 32], [-8, 0, -1, 0, -8, 320]),
    ];
    check(source, "shifts", &rows);
}

#[test]
fn floats_become_the_nearest_integer_that_fits() {
    let source = "(define-function whole ((bits :int))
                    (let ((v (float-from-bits bits)))
                      (values (truncate v) (floor v) (round v))))";
    let rows = [
        (-0.5, [0, -1, 0]),
        (2.5, [2, 2, 2]),
        (3.5, [3, 3, 4]),
        (2147483520.0, [2147483520; 3]),
        (2147483648.0, [MAX; 3]),
        (3e9, [MAX; 3]),
        (f32::INFINITY, [MAX; 3]),
        (-3e9, [MIN; 3]),
        (f32::NEG_INFINITY, [MIN; 3]),
        (f32::NAN, [0; 3]),
    ];
    check(source, "whole", &rows.map(|(float, whole)| ([f32::to_bits(float) as i32], whole)));
}

#[test]
fn a_float_reaches_the_upper_half_of_uint() {
    let source = "(define-type-alias word :uint)
                  (define-function depth-bits ((d :float)) (truncate-to :uint (* d 4294967296.0)))
                  (define-function words ((bits :int))
                    (let ((d (float-from-bits bits)))
                      (values (int (depth-bits d))
                              (int (uint (truncate (* d 4294967296.0))))
                              (int (funcall #'truncate-to 'word d)))))";
    let rows = [
        (0.75, [3221225472u32 as i32, MAX, 0]),
        (1.0, [-1, MAX, 1]),
        (-1.0, [0, MIN, 0]),
        (f32::NAN, [0; 3]),
    ];
    check(source, "words", &rows.map(|(float, words)| ([f32::to_bits(float) as i32], words)));
    let source = "(define-function written ((n :int))
                    (values (truncate-to :int -7/3) (truncate-to :int 1d300)
                            (int (truncate-to :uint (expt 10 30)))
                            (truncate-to :int (- (expt 2 30) (expt 2 -60)))))";
    check(source, "written", &[([0], [-2, MAX, -1, (1 << 30) - 1])]);
}

#[test]
fn a_known_test_chooses_as_any_other_does() {
    let source = "(define-function chosen ((n :int))
                    (let ((hits 0))
                      (values (cond (nil 1) ((> n 0) 2) (t 3))
                              (cond ((> 1 2) n) (t (incf hits) 4))
                              (case 2 (1 10) ((2 3) (incf hits) 20) (otherwise n))
                              (case 9 (1 10) (otherwise 30))
                              (block out (or nil (return-from out 5)) 6)
                              (block out (or t (return-from out 5)) 6)
                              hits)))";
    check(source, "chosen", &[([1], [2, 4, 20, 30, 5, 6, 2]), ([0], [3, 4, 20, 30, 5, 6, 2])]);
}

#[test]
fn and_and_or_stop_early() {
    let source = "(define-function guarded ((a :int))
                    (let ((hits 0))
                      (flet ((note ((r :bool)) (incf hits) r))
                        (let* ((p (and (> a 0) (note t)))
                               (q (or (> a 0) (note nil) (note t))))
                          (+ (* 100 hits) (if p 10 0) (if q 1 0))))))";
    check(source, "guarded", &[([1], [111]), ([0], [201])]);
}

#[test]
fn arguments_and_places_are_evaluated_in_order() {
    let source = "(define-function order-a ((n :int)) (+ n (progn (setf n 10) n) n))
                  (define-function order-b ((i :int))
                    (let ((a (vector 0 0 0)))
                      (setf (aref a (incf i)) (* 10 (incf i)))
                      (incf (aref a (decf i)) 5)
                      (values (aref a 0) (aref a 1) (aref a 2) i)))
                  (define-function order-c ((n :int)) (incf n (progn (setf n 100) 1)) n)";
    check(source, "order-a", &[([1], [21])]);
    check(source, "order-b", &[([0], [0, 25, 0, 1])]);
    check(source, "order-c", &[([1], [101])]);
}

#[test]
fn literals_stay_exact_until_they_meet_a_type() {
    let source = "(define-function exact ((n :int))
                    (flet ((bit-of ((b :bool)) (if b 1 0)))
                      (values (bit-of (logtest 4294967295 -1))
                              (bit-of (logbitp 40 (ash 1 40)))
                              (bit-of (ldb-test (byte 4 36) (ash 1 40)))
                              (truncate (* (float n) (conjugate 3)))
                              (truncate (float-sign (imagpart -2.0))))))";
    check(source, "exact", &[([2], [1, 1, 0, 6, 1])]);
}

/// A form of `a`, which is 3, and `v`, which is `(ivec3 3 -4 5)`, and its value.
const GENERIC: [(&str, i32); 19] = [
    ("(+ a (span-high (zero span)))", 3),
    ("(y (xy v))", -4),
    ("(reduce #'* v)", -60),
    ("(if (flag-p (flags sides :left) :left) a 0)", 3),
    ("(x (swizzle v :zy))", 5),
    ("(slot-value (make-span :low 1 :high a) 'high)", 3),
    ("(aref (vector 7 8 9 10) a)", 10),
    ("(aref (vector 7 8 9) a)", 0),
    ("(aref (make-array 20 :initial-element a) (* a 6))", 3),
    ("(let* ((old (vector a a)) (new (copy-seq old))) (incf (aref new 1)) (aref old 1))", 3),
    ("(length v)", 3),
    ("(nth-value 1 (values a (- a)))", -3),
    ("(funcall #'max a (y v))", 3),
    ("(identity a)", 3),
    ("(if (every #'plusp v) 1 0)", 0),
    ("(if (some #'minusp v) 1 0)", 1),
    ("(if (notany #'zerop v) 1 0)", 1),
    ("(if (notevery #'<= v v) 1 0)", 0),
    ("(y (map :ivec3 (lambda (p q) (* p q a)) v (abs v)))", -48),
];

#[test]
fn each_function_with_no_signature_gives_its_value() {
    for listed in built_ins().iter().filter(|listed| listed.category == Category::Generic) {
        let head = format!("({} ", listed.name);
        let is_tried = GENERIC.iter().any(|(form, _)| form.contains(&head));
        // Only Vulkan has addresses, so `memory` tries these.
        let is_elsewhere = ["deref", "null", "subseq"].contains(&listed.name);
        assert!(is_tried || is_elsewhere, "`{}` has no expectation", listed.name);
    }
    let source = format!(
        "(define-struct span (low :int) (high :int))
         (define-flags sides :left :right)
         (define-function generic ((a :int))
           (let ((v (ivec3 a (- -1 a) (+ a 2))))
             (values {})))",
        GENERIC.map(|(form, _)| form).join("\n")
    );
    check(&source, "generic", &[([3], GENERIC.map(|(_, value)| value))]);
}
