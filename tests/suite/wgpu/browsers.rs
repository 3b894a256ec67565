//! Code that naga would take in several spellings is printed in one that browsers take too.

use std::thread;

use clsl::{Stage, Target};
use clsl_runtime::{Resources, cpu};
use clsl_tests::{Api, tint};

use super::{compile, library};

fn source(definitions: &str, shared: &str, body: &str) -> String {
    format!(
        "{definitions} (define-shader main (:compute :workgroup-size (4))
             (&uniform (k :int) (o (:array :int 2) :storage :read-write) &shared (unused :int) {shared})
           {body} (values))"
    )
}

/// Runs `body` in a workgroup of four, on the evaluator and every API, and gives what all leave in `o`.
#[track_caller]
fn run(definitions: &str, shared: &str, body: &str, k: i32) -> Vec<i32> {
    let library = library(&source(definitions, shared, body));
    let given = Resources::new().uniform("k", &k).buffer("o", &[0i32; 2]);
    let mut evaluated = given.clone();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut evaluated, [1; 3]).unwrap();
    let evaluated = evaluated.read::<i32>("o").unwrap();
    for api in Api::ALL {
        let left = api.dispatch(&api.compile(&library, "main").unwrap(), given.clone(), [1; 3]);
        assert_eq!(left.read::<i32>("o").unwrap(), evaluated, "{api:?}");
    }
    evaluated
}

/// Counts one round of a barrier for each invocation.
const ROUND: &str = "(barrier) (atomic-incf (aref o 1))";

#[test]
fn a_variable_stays_uniform_when_some_invocations_call_a_function_that_reads_it() {
    let body = format!(
        "(let ((n (* 2 k)) (pair (vector k 1)))
           (labels ((scaled ((v :int)) (* v n (aref pair (logand v 1))))
                    (twice ((v :int)) (scaled (scaled v)))
                    (rounds () (dotimes (i (+ n (aref pair 1))) {ROUND})))
             (when (zerop (local-invocation-index)) (setf (aref o 0) (twice 3)))
             (rounds)))"
    );
    assert_eq!(run("", "", &body, 2), [12 * 4 * 2, 5 * 4]);
}

#[test]
fn a_clause_that_leaves_a_loop_does_not_reach_its_next_round() {
    let body = format!(
        "(let ((state k))
           (loop (case state
                   ((0 1) {ROUND} (incf state))
                   (2 (case k (0 (incf state)) (t (setf state (aref o 0)) (return))))
                   (t (setf state (+ 7 (aref o 0))) (return))))
           (barrier)
           (atomic-max (aref o 0) state))"
    );
    assert_eq!([0, 1].map(|k| run("", "", &body, k)), [[7, 8], [0, 4]]);
}

#[test]
fn a_uniform_read_of_a_struct_with_an_atomic_is_uniform() {
    let queue = "(define-struct queue (head :uint) (tail :uint) (marks (:array :int 2)))";
    let body = format!(
        "(atomic-incf (queue-tail q)) (atomic-max (aref (queue-marks q) 1) k)
         (let ((all (workgroup-uniform q)))
           (dotimes (i (+ (int (queue-tail all)) (aref (queue-marks all) 1))) {ROUND}))"
    );
    assert_eq!(run(queue, "(q queue)", &body, 3), [0, 7 * 4]);
}

#[test]
fn a_constant_table_is_uniform() {
    let table = "(defconstant +steps+ (vector 1 2 4)) (define-function steps ((at :int)) (aref +steps+ at))";
    assert_eq!(run(table, "", &format!("(dotimes (i (steps k)) {ROUND})"), 2), [0, 16]);
}

#[test]
fn a_long_cond_does_not_nest() {
    let many = |count: u32, test: &str| {
        format!(
            "(define-function below ((a :int) (b :int)) (< a b))
             (define-macro many (&optional leave)
               `(cond ,@(loop for i below {count} collect `(({test} k ,i) ,@(when leave `((setf (aref o 1) ,i) ,leave)) ,i))
                      (t -1)))"
        )
    };
    let (value, left) =
        ("(setf (aref o 0) (many))", "(dotimes (j 2) (many (return)) (setf (aref o 0) 1))");
    // Beside a barrier it is a chain of `else if`. A call cannot stand in one.
    let beside_barrier = format!("{value} {ROUND}");
    // Lavapipe runs branches nested at most 80 deep, so longer chains are only compiled.
    for (count, test, body) in [(120, "<", &beside_barrier[..]), (1000, "below", left)] {
        let source = source(&many(count, test), "", body);
        assert!(Api::WebGpu.compile_source(&source, "main").is_some());
    }
    let runs = || {
        for (k, expected) in [(0, 1), (68, 69), (900, -1)] {
            assert_eq!(run(&many(70, "<"), "", value, k), [expected, 0]);
            assert_eq!(run(&many(70, "<"), "", &beside_barrier, k), [expected, 4]);
            let after_leaving = if k < 70 { [0, expected] } else { [1, 0] };
            assert_eq!(run(&many(70, "below"), "", left, k), after_leaving);
        }
    };
    // Unoptimised, naga takes much stack for each `else if`.
    let thread = thread::Builder::new().stack_size(256 << 20);
    thread::scope(|scope| thread.spawn_scoped(scope, runs).unwrap().join().unwrap());
}

#[test]
fn shared_variables_are_zero_though_wgpu_does_not_clear_them() {
    let big = "(define-specialization +width+ :uint 3)
        (define-struct big (count :int) (grid (:array (:array :ivec2 7) 9)) (flag :bool))";
    for size in ["4", "+width+ 2"] {
        let library = library(&format!(
            "{big} (define-shader main (:compute :workgroup-size ({size}))
                 (&uniform (o :int :storage :read-write) &shared (all (:array big 2)) (one :int))
               (when (zerop (local-invocation-index))
                 (dotimes (i 2)
                   (with-slots (count grid flag) (aref all i)
                     (atomic-incf o (+ (atomic-incf count) (shiftf-one one) (if flag 1 0)))
                     (setf flag t)
                     (dotimes (j 63)
                       (atomic-incf o (y (aref grid (truncate j 7) (mod j 7))))
                       (setf (aref grid (truncate j 7) (mod j 7)) (ivec2 1000)))))))
             (define-macro shiftf-one (place) `(prog1 ,place (setf ,place 5)))"
        ));
        for api in Api::ALL {
            let program = api.compile(&library, "main").unwrap();
            // Later workgroups get the memory that earlier ones have filled.
            let left = api.dispatch(&program, Resources::new().buffer("o", &[0i32]), [64, 1, 1]);
            assert_eq!(left.read::<i32>("o").unwrap(), [64 * 5], "{api:?}");
        }
    }
}

#[test]
fn subgroups_are_enabled_only_in_the_text_for_browsers() {
    let source = "(define-shader main (:compute :workgroup-size (4)) (&uniform (o :uint :storage :read-write))
        (setf o (subgroup-reduce #'+ (local-invocation-index))))";
    let program = Api::WebGpu.compile_source(source, "main").unwrap();
    assert_eq!(tint(&program.browser_source().unwrap()), Ok(()));
    assert!(tint(program.source(Stage::Compute).unwrap()).unwrap_err().contains("subgroups"));
    for target in [Target::OpenGl, Target::Vulkan] {
        assert_eq!(library(source).compile("main", target).unwrap().browser_source(), None);
    }
}

#[test]
fn a_struct_that_holds_another_twice_is_converted_by_one_helper() {
    let mut source = "(define-struct s0 (l (:array :int 2)))".to_owned();
    let mut path = "u".to_owned();
    for level in (1..=24).rev() {
        source += &format!("(define-struct s{level} (l s{0}) (r s{0}))", level - 1);
        path = format!("(s{level}-l {path})");
    }
    source += &format!(
        "(define-function leaf ((u s24)) (aref (s0-l {path}) 0))
         (define-shader main (:compute :workgroup-size (1)) (&uniform (o :int :storage :read-write) (u s24))
           (setf o (leaf (identity u))))"
    );
    let program = compile(&source).unwrap();
    assert_eq!(program.source(Stage::Compute).unwrap().matches("fn clsl_unpad").count(), 26);
    assert_eq!(clsl_tests::program_verdict(&program), Ok(()));
}
