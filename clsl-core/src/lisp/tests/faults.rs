//! Spans, refusals and limits.

use super::Loaded;
use crate::lisp::Interpreter;
use clsl_base::{Diagnostic, DiagnosticKind, Location};

/// The fault of the last form of a source, on half of the smallest stack that clsl may get.
fn fault(source: &str) -> Diagnostic {
    let expand = || {
        let mut loaded = Loaded::default();
        let call = loaded.load(source).pop().unwrap();
        loaded.expand(call).expect_err(source)
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, expand).unwrap().join().unwrap())
}

/// "message @ form | help | note's form".
fn summary(source: &str, fault: &Diagnostic) -> String {
    let text = |location: Option<&Location>| &source[location.unwrap().range()];
    let mut parts = vec![format!("{} @ {}", fault.message(), text(fault.location()))];
    parts.extend(fault.help().map(str::to_owned));
    parts.extend(fault.notes().iter().map(|note| text(note.location()).to_owned()));
    parts.join(" | ")
}

#[test]
fn forms_of_the_call_keep_their_spans() {
    let source = "(define-macro m (a &rest more) `(+ ,a ,@(reverse more) 1)) (m (f x) y 2.0)";
    let mut loaded = Loaded::default();
    let call = loaded.load(source)[0];
    let expansion = loaded.expand(call).unwrap();
    let text = |form| &source[loaded.sources.locate(loaded.forms.span(form)).unwrap().range()];
    let items = loaded.forms.list(expansion).unwrap();
    let whole = "(m (f x) y 2.0)";
    assert_eq!(text(expansion), whole);
    assert_eq!(items.iter().map(text).collect::<Vec<_>>(), [whole, "(f x)", "2.0", "y", whole]);
    let inner = loaded.forms.list(items.get(1).unwrap()).unwrap();
    assert_eq!(inner.iter().map(text).collect::<Vec<_>>(), ["f", "x"]);
}

#[test]
fn a_wrong_call_is_blamed_with_a_note_in_the_macro() {
    for (definition, call, expected) in [
        (
            "(a b) a",
            "(m 1)",
            "`m` takes 2 arguments, not 1 @ (m 1) | its lambda list is `(a b)` | (a b)",
        ),
        ("((a b)) a", "(m 1)", "`1` does not match `(a b)` @ (m 1) | (a b)"),
        (
            "(&key size) 1",
            "(m :sise 1)",
            "`m` takes no `:sise` @ (m :sise 1) | did you mean `:size`? | (&key size)",
        ),
        ("(a) (error \"no ~s\" a)", "(m (x))", "no (x) @ (m (x)) | (error \"no ~s\" a)"),
        (
            "(a) (assert (> a 1))",
            "(m 0)",
            "the assertion `(> a 1)` fails @ (m 0) | (assert (> a 1))",
        ),
        (
            "(a) (ecase a (:x 1) (:y 2))",
            "(m :z)",
            "`:z` is not one of `:x`, `:y` @ (m :z) | (ecase a (:x 1) (:y 2))",
        ),
        (
            "(a) (mapcar #'1+ a)",
            "(m (x))",
            "macro code needs a number, and got `x` @ (m (x)) | (mapcar #'1+ a)",
        ),
        ("(a) (/ 1 a)", "(m 0)", "in macro code, this divides by zero @ (m 0) | (/ 1 a)"),
        ("(a) (elt a 1)", "(m (x))", "the index 1 is out of range for `(x)` @ (m (x)) | (elt a 1)"),
    ] {
        let source = format!("(define-macro m {definition}) {call}");
        assert_eq!(summary(&source, &fault(&source)), expected);
    }
}

#[test]
fn what_is_missing_is_refused_by_name() {
    for (body, expected) in [
        (
            "(mapcr #'car nil)",
            "macro code has no function `mapcr` @ mapcr | did you mean `mapcar`? | (m)",
        ),
        (
            "(let ((count 1)) cuont)",
            "macro code has no variable `cuont` @ cuont | did you mean `count`? | (m)",
        ),
        ("(print 1)", "macro code has no function `print` @ print | macro code has no streams"),
        (
            "(random 2)",
            "macro code has no function `random` @ random | a macro must expand the same",
        ),
        (
            "(handler-case 1 (error ((c))))",
            "macro code has no function `handler-case` @ handler-case",
        ),
        ("(format t \"x\")", "macro code has no streams for `format` to write to @ (m)"),
        ("(format nil \"~e\" 1.0)", "`format` in macro code has no `~e` here @ (m)"),
        (
            "(loop for x in nil colect x)",
            "`loop` needs a clause here, not `colect` @ colect | did you mean `collect`?",
        ),
        ("(if)", "`(if)` is malformed @ (if) | write `(if test then [else])` | (m)"),
        ("(setf (length nil) 1)", "macro code cannot assign to `(length nil)` @ (length nil)"),
        ("(list ,a)", "this comma is not inside a backquote @ ,a | (m)"),
        ("(return 1)", "no block named `nil` is around this form @ (return 1) | (m)"),
        (
            "(funcall (block b (lambda () (return-from b))))",
            "this leaves a form that has finished @ (m)",
        ),
        ("#'car", "the expansion holds `#<function>`, which is not code @ (m)"),
        (
            "*a*) (defparameter *a* *b*) (defparameter *b* *a*",
            "the value of `*a*` depends on itself @ (m)",
        ),
    ] {
        let source = format!("(define-macro m () {body}) (m)");
        let summary = summary(&source, &fault(&source));
        assert!(summary.starts_with(expected), "{summary}");
    }
}

#[test]
fn lambda_lists_are_checked_without_a_call() {
    for (list, expected) in [
        ("(a &environment e)", "lambda lists have no `&environment` @ &environment | remove it"),
        ("(&optionl a)", "lambda lists have no `&optionl` @ &optionl | did you mean `&optional`?"),
        ("(a (b a))", "`a` is a parameter twice @ a"),
        ("(&rest)", "a variable must follow this @ &rest"),
        ("(&rest a b)", "this is out of place in a lambda list @ b"),
        ("(&key a &optional b)", "this is out of place in a lambda list @ &optional"),
        ("(a 1)", "a variable's name must be a symbol @ 1"),
        ("(t)", "`t` is a constant, not a variable @ t"),
        ("(&optional (a 1 b c))", "this parameter is malformed @ (a 1 b c)"),
        ("x", "a lambda list must be a list @ x"),
    ] {
        let mut loaded = Loaded::default();
        let form = loaded.load(list)[0];
        let fault = Interpreter::check_lambda_list(&loaded.forms, &loaded.names, form).unwrap_err();
        let summary = summary(list, &fault.locate(&loaded.sources));
        assert!(summary.starts_with(expected), "{summary}");
    }
}

#[test]
fn no_macro_runs_for_ever_or_overflows_the_stack() {
    const STEPS: &str = "10 million steps";
    let circle = "(let ((x (list 1))) (setf (cdr x) x))";
    let tower = "(let (x) (dotimes (i 50000 x) (setq x (list x))))";
    for (body, limit) in [
        ("(loop)".to_owned(), STEPS),
        ("(labels ((f (n) (1+ (f n)))) (f 0))".to_owned(), "100,000 calls"),
        ("(labels ((f (n) (mapcar #'f (list n)))) (f 0))".to_owned(), "100,000 calls"),
        ("(make-list 1000000000000)".to_owned(), STEPS),
        ("(format nil \"~2000000000a\" 1)".to_owned(), STEPS),
        ("(let ((x 'x)) (dotimes (i 60 x) (setq x (list '+ x x))))".to_owned(), STEPS),
        (circle.to_owned(), STEPS),
        (format!("(equal {circle} {circle})"), STEPS),
        (format!("(princ-to-string {circle})"), "1 MiB"),
        (format!("(princ-to-string {tower})"), "256 levels"),
        (tower.to_owned(), "256 levels"),
        ("`(m (1+ ,@forms))".to_owned(), "256 levels"),
        ("(macrolet ((again () '(again))) (again))".to_owned(), STEPS),
        ("(m)".to_owned(), "12 levels"),
        ("(expt 3 1000)".to_owned(), "128 bits"),
    ] {
        let fault = fault(&format!("(define-macro m (&rest forms) {body}) (m)"));
        assert!(fault.message().contains(limit), "{fault}");
        assert_eq!(fault.kind(), DiagnosticKind::Limit);
        assert!(fault.location().is_some());
    }
}

#[test]
fn length_and_depth_below_the_limits_work() {
    let mut loaded = Loaded::default();
    let chain = (1..3000).map(|n| format!("(defconstant c{n} (1+ c{}))", n - 1));
    loaded.load(&format!("(defconstant c0 0) {}", chain.collect::<String>()));
    let clauses: String = (0..5000).map(|n| format!("((= x {n}) {n})")).collect();
    for (form, expected) in [
        (
            "(labels ((f (l) (if l (1+ (f (cdr l))) 0))) (f (make-list 20000)))".to_owned(),
            "(20000)",
        ),
        (format!("{}0{}", "(1+ ".repeat(250), ")".repeat(250)), "(250)"),
        (format!("(let* ((x 0) {}) x)", "(x (1+ x))".repeat(5000)), "(5000)"),
        (format!("(let ((x 4999)) (cond {clauses}))"), "(4999)"),
        ("c2999".to_owned(), "(2999)"),
    ] {
        assert_eq!(loaded.evaluate(&form).unwrap(), expected);
    }
}

#[test]
fn each_top_level_form_has_fresh_fuel_and_the_heap_is_dropped() {
    let mut loaded = Loaded::default();
    loaded.load("(defparameter *calls* 0) (defparameter *table* '(a b))");
    for call in 1..=4 {
        let values = loaded.evaluate("(progn (make-list 2000000) (values (incf *calls*) *table*))");
        assert_eq!(values.unwrap(), format!("({call} (A B))"));
        assert!(loaded.interpreter.heap.conses.len() < 4_000_000);
    }
}
