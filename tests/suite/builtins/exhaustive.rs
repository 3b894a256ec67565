//! The functions of 8-bit integers on all their inputs, and the conversions of all 65,536 halves.

use std::fmt::Write;

use clsl::bytemuck::cast_slice;
use clsl::{F16, Feature, Target};
use clsl_core::Safety;
use clsl_tests::{Api, sbcl};

use super::machines::{Machine, load};
use super::oracle::EXPECTATIONS;

const COUNT: usize = 1 << 16;
const IN_A_WORKGROUP: usize = 64;

/// The tables that `script` prints, whose numbers have so many hexadecimal digits.
fn tables(script: &str, digits: usize) -> Vec<Vec<u32>> {
    let printed =
        sbcl(&[&EXPECTATIONS.join("\n"), include_str!("lisp/exhaustive.lisp"), script].concat());
    let number = |line: &str, at: usize| {
        u32::from_str_radix(&line[at * digits..][..digits], 16).expect("it is hexadecimal")
    };
    printed.lines().map(|line| (0..COUNT).map(|at| number(line, at)).collect()).collect()
}

/// Runs `body` for each `i` below 65,536, with the two buffers of these types. Gives the bytes of `results`.
fn run(
    machine: Machine,
    [from, to]: [&str; 2],
    body: &str,
    arguments: &[u8],
    size: usize,
) -> Vec<u8> {
    let library =
        load(&source([from, to], body), Safety::Guarded).unwrap_or_else(|error| panic!("{error}"));
    let results = machine.run(&library, arguments, size, COUNT / IN_A_WORKGROUP);
    results.unwrap_or_else(|error| panic!("{error}")).expect("the target has these forms")
}

fn source([from, to]: [&str; 2], body: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size ({IN_A_WORKGROUP}))
             (&uniform (arguments (:array {from}) :storage :read) (results (:array {to}) :storage :read-write))
           (let ((i (x (global-invocation-id)))) {body}))"
    )
}

/// A built-in, the position of one of its values, and its arguments as forms of the bytes `a` and `b`.
struct Function(&'static str, usize, &'static str);

/// A function of more than two gets the size and the position of its byte from the two halves of `b`,
/// which reach past every bit.
fn functions(is_signed: bool) -> Vec<Function> {
    let unary = "- 1+ 1- abs signum lognot logcount integer-length find-lsb bitfield-reverse isqrt evenp oddp zerop plusp minusp";
    let binary = "+ - * min max logand logior logxor logeqv lognand lognor logandc1 logandc2 logorc1 logorc2 logtest \
                  logbitp ash expt mod rem = /= < <= > >= eql";
    let twofold = "floor ceiling truncate round multiply-extended";
    let unsigned = if is_signed { "" } else { "add-carry subtract-borrow" };
    let mut all = Vec::new();
    for (names, values, arguments) in [
        (unary, 1, "a"),
        (binary, 1, "a b"),
        (twofold, 2, "a b"),
        (unsigned, 2, "a b"),
        ("clamp", 1, "a b (lognot b)"),
        ("ldb ldb-test mask-field", 1, "[(logand b 15) (logand (ash b -4) 15)] a"),
        ("dpb deposit-field", 1, "(lognot a) [(logand b 15) (logand (ash b -4) 15)] a"),
    ] {
        for name in names.split_whitespace() {
            all.extend((0..values).map(|position| Function(name, position, arguments)));
        }
    }
    all
}

fn every_two_bytes(ty: &str, is_signed: bool) {
    const TESTS: &str = "evenp oddp zerop plusp minusp logtest logbitp = /= < <= > >= eql ldb-test";
    let (all, mut script, mut forms) = (functions(is_signed), String::new(), Vec::new());
    for Function(name, position, arguments) in &all {
        // An expectation takes a byte's size and position as two arguments, and its integers wrapped.
        let plain = arguments.replace(['[', ']'], "");
        _ = writeln!(
            script,
            "(print-bytes {name:?} :{ty} {position} (lambda (a b) (declare (ignorable b)) (mapcar (lambda (n) (wrap n :{ty})) (list {plain}))))"
        );
        let call = format!("({name} {})", arguments.replace('[', "(byte ").replace(']', ")"));
        forms.push(match TESTS.split(' ').any(|test| test == *name) {
            true => format!("(if {call} (the :{ty} 1) 0)"),
            false => format!("(nth-value {position} {call})"),
        });
    }
    // Words hold the results, since not every API stores a byte.
    let (words, vector) = (forms.len().div_ceil(4), if is_signed { "i8vec4" } else { "u8vec4" });
    forms.resize(4 * words, "0".into());
    let packed =
        forms.chunks(4).map(|four| format!("(bit-cast :uint ({vector} {}))\n", four.join(" ")));
    let body = format!(
        "(let* ((both (aref arguments i)) (a ({ty} both)) (b ({ty} (ash both -8))))
           (setf (aref results i) (vector {})))",
        packed.collect::<String>()
    );

    let (expected, arguments) = (tables(&script, 2), Vec::from_iter(0..COUNT as u32));
    assert_eq!(expected.len(), all.len());
    for machine in Machine::all() {
        let results = run(
            machine,
            [":uint", &format!("(:array :uint {words})")],
            &body,
            cast_slice(&arguments),
            COUNT * 4 * words,
        );
        for (column, (Function(name, position, _), table)) in all.iter().zip(&expected).enumerate()
        {
            for (both, (row, wanted)) in results.chunks(4 * words).zip(table).enumerate() {
                assert!(
                    u32::from(row[column]) == *wanted,
                    "{machine:?}: value {position} of `{name}` of the `:{ty}`s in {both:#06x} is {}, and in Lisp {wanted}",
                    row[column]
                );
            }
        }
    }
}

#[test]
fn signed_bytes_give_what_lisp_gives_on_all_inputs() {
    every_two_bytes("int8", true);
}

#[test]
fn unsigned_bytes_give_what_lisp_gives_on_all_inputs() {
    every_two_bytes("uint8", false);
}

/// Asserts that two tables have the same bits, where `is_nan` does not hold of both.
fn assert_same(
    what: &str,
    actual: impl IntoIterator<Item = u32>,
    expected: &[u32],
    is_nan: fn(u32) -> bool,
) {
    let actual = Vec::from_iter(actual);
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (at, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            actual == expected || is_nan(actual) && is_nan(expected),
            "{what} at {at:#x}: {actual:#x}, and in Lisp {expected:#x}"
        );
    }
}

fn is_float_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

fn is_half_nan(bits: u32) -> bool {
    bits & 0x7FFF > 0x7C00
}

/// Each way to hold a half: what to add to a shader to get it, and whether it computes with halves.
const WAYS: [(&str, bool); 2] =
    [("", false), ("(when (= i 70000) (incf (aref halves 0) (aref halves 1)))", true)];

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word))
}

/// The machines that can keep halves in a buffer. This OpenGL driver cannot.
fn storing_machines() -> impl Iterator<Item = Machine> {
    Machine::all().into_iter().filter(|machine| *machine != Machine::Device(Api::OpenGl))
}

/// `body`, in a shader that only stores and converts halves, and in one that also computes with them.
fn both_ways(types: [&str; 2], body: &str) -> [String; 2] {
    WAYS.map(|(more, computes)| {
        let body = format!("{body} (let ((halves (vector (half i) (half (+ i 1))))) {more} (when (= i 80000) (setf (aref results 0) {})))",
            if types[1] == ":half" { "(aref halves 0)" } else { "(float (aref halves 0))" });
        let library = load(&source(types, &body), Safety::Guarded).unwrap_or_else(|error| panic!("{error}"));
        let program = library.compile("main", Target::Vulkan).expect("it compiles");
        assert_eq!(program.features().contains(&Feature::Float16), computes);
        body
    })
}

#[test]
fn every_half_converts_as_lisp_says() {
    let script = "(print-table 8 65536 (lambda (bits) (bits-of (half-of-bits bits) :float)))
        (print-table 8 65536 (lambda (bits &aux (x (half-of-bits bits)))
                               (cond ((nan-p x) 0) ((finite-p x) (truncate x)) ((plusp x) (greatest :int)) (t (least :int)))))";
    let (expected, all) = (tables(script, 8), Vec::from_iter(0..=u16::MAX));
    let on_host = all.iter().map(|bits| F16::from_bits(*bits).to_f32().to_bits());
    assert_same("`F16::to_f32`", on_host, &expected[0], is_float_nan);

    let types = [":half", ":float"];
    for machine in storing_machines() {
        for body in both_ways(types, "(setf (aref results i) (float (aref arguments i)))") {
            let results = run(machine, types, &body, cast_slice(&all), 4 * COUNT);
            assert_same(
                &format!("{machine:?}: {body}"),
                words(&results),
                &expected[0],
                is_float_nan,
            );
        }
        let body = "(setf (aref results i) (truncate (aref arguments i)))";
        let results = run(machine, [":half", ":int"], body, cast_slice(&all), 4 * COUNT);
        assert_same(&format!("{machine:?}: {body}"), words(&results), &expected[1], |_| false);
    }
}

/// The floats are each half, the tie between it and the next, and the floats on both sides of that tie.
#[test]
fn floats_round_to_every_half_as_lisp_says() {
    let script = "(defun input (bits which &aux (x (half-of-bits bits)))
          (if (or (zerop which) (not (finite-p x)))
              (bits-of x :float)
              (let ((next (if (= (abs x) 65504) (float-sign x 65536d0) (half-of-bits (1+ bits)))))
                (+ (bits-of (/ (+ x next) 2) :float) which -2))))
        (dotimes (which 4)
          (flet ((rounded (bits) (half-bits (of-bits (input bits which) :float))))
            (print-table 8 65536 (lambda (bits) (input bits which)))
            (print-table 8 65536 #'rounded)
            (print-table 8 65536 (lambda (bits) (bits-of (half-of-bits (rounded bits)) :float)))))";
    let all = tables(script, 8);
    let column = |at: usize| all.iter().skip(at).step_by(3).flatten().copied().collect::<Vec<_>>();
    let (floats, halves, rounded) = (column(0), column(1), column(2));
    let on_host = floats.iter().map(|bits| F16::from_f32(f32::from_bits(*bits)).to_bits().into());
    assert_same("`F16::from_f32`", on_host, &halves, is_half_nan);

    let each = |value: &str| {
        format!("(loop for at from i below 262144 by 65536 do (setf (aref results at) {value}))")
    };
    for machine in storing_machines() {
        let types = [":float", ":half"];
        for body in both_ways(types, &each("(half (aref arguments at))")) {
            let results = run(machine, types, &body, cast_slice(&floats), 2 * floats.len());
            let actual = results.as_chunks().0.iter().map(|half| u16::from_le_bytes(*half).into());
            assert_same(&format!("{machine:?}: {body}"), actual, &halves, is_half_nan);
        }
    }
    for machine in Machine::all() {
        let types = [":float", ":float"];
        for body in both_ways(types, &each("(float (half (aref arguments at)))")) {
            let results = run(machine, types, &body, cast_slice(&floats), 4 * floats.len());
            assert_same(&format!("{machine:?}: {body}"), words(&results), &rounded, is_float_nan);
        }
    }
}
