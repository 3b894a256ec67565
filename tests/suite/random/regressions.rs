//! Small programs with their right values: faults that were found, and what chance seldom makes.

use super::compare::{Reached, check, expect};
use super::form::form;
use super::generator::Program;

/// `body` gives an `:int`, and may use the array `cells`, whose tallies are 1 and 2.
#[track_caller]
fn assert_gives(body: &str, value: u32) {
    let cell = |tally| format!("(make-cell :tally {tally} :live t :mask (uvec2 0))");
    let (first, second) = (cell(1), cell(2));
    let body = form!("(let ((cells (vector {first} {second})) (i 0)) (uint (progn {body})))");
    let programs = [Program::written("regression", body)];
    let expected = expect(&programs, &mut Reached::new());
    assert_eq!(expected[0].as_ref().map(|results| results[0]), Ok(value));
    check(&programs, &expected).unwrap();
}

#[test]
fn slots_are_places_though_an_index_assigns() {
    assert_gives(
        "(with-slots (tally) (aref cells (incf i)) (setf tally 7))
         (cell-tally (aref cells 1))",
        7,
    );
    assert_gives(
        "(flet ((second-one () 1))
           (with-slots (tally) (aref cells (second-one))
             (setf (cell-tally (aref cells 1)) 8)
             tally))",
        8,
    );
}

#[test]
fn slots_of_a_copy_are_read_before_its_index() {
    assert_gives(
        "(with-slots (tally) (copy-cell (aref cells (setf (cell-tally (aref cells 0)) 0))) tally)",
        1,
    );
}

#[test]
fn a_divisor_may_be_made_of_a_variable_that_is_zero() {
    assert_gives("(x (truncate (ivec2 9 9) (ivec2 i 2)))", 9);
}

#[test]
fn a_case_whose_key_returns_takes_keys_of_either_type() {
    assert_gives("(loop (case (logand u (return 5)) (4294967294 1)) (case (return 6) (-1 2)))", 5);
}

#[test]
fn an_exit_from_a_function_is_over_when_its_loop_runs_again() {
    assert_gives(
        "(dotimes (lap 2 i)
           (dotimes (turn 3)
             (flet ((leave () (when (= lap 0) (return))))
               (leave)
               (incf i))))",
        3,
    );
}

#[test]
fn a_function_in_dead_code_may_step_a_variable_that_never_got_a_value() {
    assert_gives(
        "(loop (let ((never (return 7)))
                 (flet ((unused () (loop repeat 2 for late = never then late finally (return 0)))
                        (idle () (loop repeat 2 maximize never into most finally (return most))))
                   1)))",
        7,
    );
}

/// Left to itself, Mesa's OpenGL driver lets a copy of an array follow its original.
#[test]
fn a_copy_of_an_array_does_not_follow_the_original() {
    assert_gives(
        "(let ((original (vector a a)))
           (setf (aref original (logand u 1)) 1)
           (let ((copy original))
             (when (/= b 3) (incf (aref original 0)))
             (let ((second copy))
               (aref second (logand u 1)))))",
        1,
    );
}

/// The first program swaps two arrays in a loop. Left to itself, Mesa's OpenGL driver loses one of the two
/// stores. No smaller program that shows this is known.
#[test]
fn arrays_change_places_in_a_loop() {
    let programs = [210_152, 210_153, 210_154].map(Program::new);
    check(&programs, &expect(&programs, &mut Reached::new())).unwrap();
}

/// Left to itself, Mesa's OpenGL driver ignores the swizzle in `shared_vector.xx[index]`.
#[test]
fn a_swizzle_of_shared_memory_takes_a_computed_index() {
    let source = "(define-shader main (:compute :workgroup-size (1))
                      (&uniform (data (:array :int 2) :storage :read-write) &shared (all (:array :ivec3 2)))
                    (symbol-macrolet ((own (aref all (local-invocation-index))))
                      (setf own (ivec3 7 8 (aref data 1)))
                      (setf (aref data 0) (aref (yy (let () (xx own))) (logand (z own) 1)))))";
    let given = clsl_runtime::Resources::new().buffer("data", &[0, 1]);
    for (api, result) in clsl_tests::dispatch_elsewhere(source, &given, [1; 3]) {
        assert_eq!(result.read::<i32>("data").unwrap(), [7, 1], "{api:?}");
    }
}
