//! Deep input is refused with a place, and long input compiles, on a small stack.

mod in_library;
mod in_macro;
mod inputs;
mod nesting;
mod uniformity;

use clsl_core::{DiagnosticKind, Library, Target};
use clsl_tests::validate;

use self::inputs::lines;
use self::nesting::nested;

fn on_small_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, test).unwrap();
    });
}

/// Compiles `(f n)` into a shader, and checks its value for one `n`.
#[track_caller]
fn gives(source: &str, argument: i32, expected: i32) {
    on_small_stack(|| {
        let mut library = Library::new();
        library.load_all(&[("long.clsl", source), ("shader.clsl", nesting::SHADER)]).unwrap();
        validate(&library.compile("s", Target::Vulkan).unwrap());
        clsl_tests::validate_versions(&library, "s", Target::Vulkan);
        assert_eq!(library.eval(&format!("(f {argument})")).unwrap(), expected.to_string());
    });
}

#[track_caller]
fn is_past_limit(source: &str, message: &str) {
    on_small_stack(|| {
        let error = Library::new().load("deep.clsl", source).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(first.message().contains(message), "{}", first.message());
        assert_eq!(first.kind(), DiagnosticKind::Limit);
        assert!(first.location().is_some() && !error.to_string().is_empty());
    });
}

#[test]
fn every_kind_of_form_nests_to_the_limit() {
    for (source, argument, expected) in nesting::to_the_limit() {
        gives(&source, argument, expected);
    }
}

#[test]
fn deeper_forms_are_refused() {
    is_past_limit(&nested("(1+ ", ")", 100_000), "limit of 256 levels");
    is_past_limit(&format!("{}x", "'".repeat(100_000)), "limit of 256 levels");
    nesting::without_end().iter().for_each(|source| is_past_limit(source, "256"));
    is_past_limit(&nested(&format!("(loop {} sum ", "when t ".repeat(100_000)), ")", 1), "256");
    is_past_limit("(define-macro again () '(again)) (again)", "256");
    is_past_limit("(define-function f () (symbol-macrolet ((a (+ a a))) a))", "256");
}

#[test]
fn length_is_not_nesting() {
    let function = |body: String| format!("(define-function f ((n :int)) {body})");
    gives(&function(format!("(let* ({}) n)", "(n (1+ n)) ".repeat(5000))), 0, 5000);
    gives(&function(format!("(+ {})", "n ".repeat(5000))), 2, 10_000);
    gives(&function(format!("(progn {})", "(incf n) ".repeat(5000))), 0, 5000);
    gives(
        &function(format!("(case n {} (t 0))", lines(0..5000, |i| format!("({i} {})", i * 3)))),
        4999,
        14_997,
    );
    gives(
        &function(format!("(if (and {}) 1 0)", lines(0..5000, |i| format!("(/= n {i})")))),
        4999,
        0,
    );
    gives(
        &function(format!("(cond {} (t 0))", lines(0..100, |i| format!("((= n {i}) {})", i * 3)))),
        99,
        297,
    );
}

#[test]
fn a_cond_too_long_for_spirv_is_refused() {
    on_small_stack(|| {
        let clauses = lines(0..5000, |i| format!("((= n {i}) {i})"));
        let mut library = Library::new();
        library
            .load(
                "long.clsl",
                &format!("(define-shader s :fragment ((n :int)) (cond {clauses} (t 0)))"),
            )
            .unwrap();
        let error = library.compile("s", Target::Vulkan).unwrap_err();
        assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::Unsupported);
    });
}

#[test]
fn chains_of_functions_compile_in_either_order() {
    let link = |i: usize| format!("(define-function f{i} ((n :int)) (1+ (f{} n)))", i + 1);
    let ends = "(define-function f ((n :int)) (f0 n)) (define-function f5000 ((n :int)) n)";
    gives(&format!("{ends}{}", lines(0..5000, link)), 0, 5000);
    gives(&format!("{}{ends}", lines((0..5000).rev(), link)), 0, 5000);
}

#[test]
fn nothing_takes_exponential_time() {
    let doubling = |i: usize| format!("(define-function f{i} ((n :int)) (f{0} (f{0} n)))", i - 1);
    let first = "(define-function f0 ((n :int)) (barrier) (1+ n))";
    let shader = "(define-shader s (:compute :workgroup-size (1)) () (f40 0))";
    for functions in [lines(1..41, doubling), lines((1..41).rev(), doubling)] {
        let mut library = Library::new();
        library.load("doubling.clsl", &format!("{shader}{functions}{first}")).unwrap();
        assert!(library.compile("s", Target::Vulkan).is_ok());
    }
    gives(
        &format!(
            "(define-function f0 ((n :int)) (1+ n)) {} (define-function f ((n :int)) (f10 n))",
            lines(1..11, doubling)
        ),
        0,
        1024,
    );
    let structs = lines(1..41, |i| format!("(define-struct s{i} (a s{0}) (b s{0}))", i - 1));
    is_past_limit(&format!("(define-struct s0 (a :float)) {structs}"), "too large");
}

#[test]
fn generic_functions_have_a_limit_of_instances() {
    let link = |i: usize| format!("(define-function g{i} (v) (1+ (g{} v)))", i + 1);
    let ends = "(define-function f ((n :int)) (g0 n)) (define-function g500 (v) v)";
    gives(&format!("{ends}{}", lines(0..500, link)), 0, 500);
    // Each calls the next with two new types.
    let fork = |i: usize| {
        format!("(define-function g{i} (v) (g{0} (vector v)) (g{0} (vector v v)) 0)", i + 1)
    };
    let ends = "(define-function f ((n :int)) (g0 n)) (define-function g20 (v) 0)";
    is_past_limit(&format!("{ends}{}", lines(0..20, fork)), "10,000 sets of types");
}

#[test]
fn chains_of_structs_are_refused_in_either_order() {
    let link = |i: usize| format!("(define-struct s{i} (a s{}))", i + 1);
    let last = "(define-struct s5000 (a :float))";
    is_past_limit(&format!("{}{last}", lines(0..5000, link)), "types nest deeper");
    is_past_limit(&format!("{last}{}", lines((0..5000).rev(), link)), "types nest deeper");
}

#[test]
fn local_functions_chain_unless_each_calls_a_later_one() {
    let link = |i: usize| format!("(g{i} () (1+ (g{})))", i + 1);
    let chain =
        |functions: String| format!("(define-function f ((n :int)) (labels ({functions}) (g0)))");
    gives(&chain(format!("(g500 () n) {}", lines((0..500).rev(), link))), 1, 501);
    is_past_limit(&chain(format!("{} (g500 () n)", lines(0..500, link))), "defines later");
}

#[test]
fn what_a_short_form_stands_for_counts_as_forms() {
    let function = |body: String| format!("(define-function f ((n :int)) {body})");
    let repeated = |leaf: String| {
        let double = |i: usize| format!("(s{i} (progn s{0} s{0}))", i - 1);
        function(format!("(symbol-macrolet ((s0 {leaf}) {}) s12)", lines(1..13, double)))
    };
    for leaf in [
        format!("(progn {})", "1 ".repeat(1000)),
        format!("(case n (({}) 1))", "1 ".repeat(1000)),
        "(make-array 1000 :initial-element 1)".to_owned(),
    ] {
        is_past_limit(&repeated(leaf), "4 million forms");
    }
}

/// Each needs more than half of the steps.
#[test]
fn every_definition_has_steps_of_its_own() {
    gives(
        "(define-function f ((n :int)) (+ (heavy n) (g n) (h n)))
         (define-function g ((n :int)) (heavy n))
         (define-function h ((n :int)) (heavy n))
         (define-macro heavy (form) (make-string 2000000) form)",
        2,
        6,
    );
    is_past_limit(
        "(define-function f ((n :int)) (+ (heavy n) (g n) (heavy n)))
         (define-function g ((n :int)) n)
         (define-macro heavy (form) (make-string 2000000) form)",
        "10 million steps",
    );
}

#[test]
fn a_run_ends_at_the_second_form_that_runs_out_of_steps() {
    let functions = lines(0..50, |i| format!("(define-function f{i} () (vast))"));
    let caller = format!("(define-function f () {})", lines(0..50, |i| format!("(f{i})")));
    for uses in [functions.clone(), caller + &functions, "(vast)".repeat(50)] {
        let source = format!("(define-macro vast () (make-array 4000000000)) {uses}");
        assert_eq!(Library::new().load("vast.clsl", &source).unwrap_err().diagnostics().len(), 2);
    }
}

#[test]
fn macros_that_define_the_macros_of_earlier_calls_nest() {
    let source = |count: usize| {
        let calls = lines((0..count).rev(), |i| format!("(m{i})"));
        format!(
            "{calls} (next 0) (define-function f ((n :int)) n)
             (define-macro next (i)
               `(define-macro ,(intern (format nil \"M~a\" i)) () '(next ,(1+ i))))"
        )
    };
    gives(&source(100), 7, 7);
    let error = Library::new().load("deep.clsl", &source(300)).unwrap_err();
    assert!(error.to_string().contains("macro expansion nests deeper"), "{error}");
}

#[test]
fn a_program_of_too_many_groups_is_refused() {
    let groups = lines(0..300, |i| format!("(define-group :g{i} :set {} (u{i} :int))", i % 256));
    let sum = lines(0..300, |i| format!("u{i}"));
    let error = clsl_tests::refusal(&format!("{groups} (define-shader s :fragment () (+ {sum}))"));
    assert!(error.diagnostics()[0].message().contains("both are set 0"), "{error}");
}

#[test]
fn an_error_in_a_very_long_line_shows_its_place_and_its_start() {
    let source = format!("\n(define-function f ((n :int)){}(/ n 2))", " ".repeat(10_000));
    let text = Library::new().load("long.clsl", &source).unwrap_err().to_string();
    assert!(text.contains("long.clsl:2:10030") && text.contains("`(/ n 2)`"), "{text}");
    assert!(text.len() < 500, "{text}");
}

#[test]
fn what_is_too_large_for_the_cpu_is_refused_with_a_place() {
    let mut library = Library::new();
    let source = "(define-type-alias vast (:array :int 100000000))
        (define-function taking ((a vast)) 0)
        (define-function holding ((n :int))
          (let ((a (make-array 100000000 :initial-element n))) (aref a n)))
        (define-shader sharing (:compute :workgroup-size (1))
          (&uniform (n :int :storage :read-write) &shared (a vast)) (setf n (aref a n)))";
    library.load("vast.clsl", source).unwrap();
    for error in [
        library.cpu_function("taking").err(),
        library.cpu_function("holding").err(),
        library.eval("(holding 1)").err(),
        library.cpu_program("sharing").err(),
    ] {
        let first = &error.unwrap().diagnostics()[0].clone();
        assert!(first.message().contains("512 MiB") && first.location().is_some(), "{first}");
    }
}

#[test]
fn every_target_takes_doubling_structs_and_refuses_deep_control_flow() {
    let structs = lines(1..29, |i| format!("(define-struct s{i} (a s{0}) (b s{0}))", i - 1));
    let clauses = lines(0..1100, |i| format!("((= n {i}) {i})"));
    let source = format!(
        "(define-struct s0 (a :int)) {structs}
         (define-shader zeroing (:compute :workgroup-size (1))
           (&uniform (out s28 :storage :read-write) &shared (zeroed s28)) (setf out zeroed))
         (define-shader choosing (:compute :workgroup-size (1)) (&uniform (n :int :storage :read-write))
           (barrier) (setf n (cond {clauses} (t 0))))"
    );
    let mut library = Library::new();
    library.load("hard.clsl", &source).unwrap();
    for &target in Target::ALL {
        library.compile("zeroing", target).unwrap();
        let error = library.compile("choosing", target).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(
            first.kind() == DiagnosticKind::Unsupported && first.location().is_some(),
            "{first}"
        );
    }
}

/// Each function alone is within it.
#[test]
fn a_shader_has_a_limit_of_operations() {
    let double = |i: usize| format!("(s{i} (progn s{0} s{0}))", i - 1);
    let body =
        format!("(symbol-macrolet ((s0 (setf n (floor n d))) {}) s17)", lines(1..18, double));
    let source = format!(
        "(define-function f ((n :int) (d :int)) {body}) (define-function g ((n :int) (d :int)) {body})
         (define-shader s :fragment ((n :int)) (g (f n n) n))"
    );
    let error = clsl_tests::refusal(&source);
    assert!(
        error.to_string().contains("shader is past the limit of 4 million operations"),
        "{error}"
    );
}
