//! Spans, refusals and limits.

use clsl_base::{Diagnostic, DiagnosticKind, Location};

use super::Loaded;
use crate::lisp::Interpreter;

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

/// Summarizes a diagnostic as "message @ form | help | note's form".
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
        ("(format nil \"~e\" 1.0)", "`format` in macro code has no `~e` @ (m)"),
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

/// Common Lisp gives each of these a meaning that macro code lacks, or signals an error.
#[test]
fn what_is_not_obeyed_is_never_ignored() {
    for (form, part) in [
        (
            "(let ((*print-case* :downcase) (*print-base* 16)) (format nil \"~a ~a\" 'fog 255))",
            "no way to change `*print-base*`",
        ),
        ("((lambda (*print-case*) 1) :downcase)", "no way to change `*print-case*`"),
        ("(setq *print-length* 2)", "no way to change `*print-length*`"),
        ("(let ((*gensym-counter* 0)) (gensym))", "no way to change `*gensym-counter*`"),
        ("(write-to-string 255 :base 16)", "`write-to-string` takes no `:base`"),
        ("(format nil \"~:f\" 1.0)", "has no `~:f`"),
        ("(format nil \"~:@*\")", "has no `~:@*`"),
        ("(format nil \"~3c\" #\\a)", "`~c` of `format` takes no parameters, not 1"),
        ("(format nil \"~1,2%\")", "`~%` of `format` takes 1 parameter, not 2"),
        ("(format nil \"~r\" 4)", "has no `~r`"),
        ("(format nil \"~2f\" 1.1)", "has no `~2f` of a number as wide as 1.1"),
        ("(format nil \"~x\" 1/16)", "an integer for `~x`"),
        ("(format nil \"~{~}\" \"~a\" '(1))", "has no `~{~}`"),
        ("(format nil \"~{~a~:^~}\" '(1))", "not inside `~:{`"),
        ("(format nil \"~:[a~]\" t)", "needs two clauses"),
        ("(format nil \"~[a~:;b~;c~]\" 1)", "has a `~;` that is out of place"),
        ("(find-if #'oddp '(1) :test #'=)", "`find-if` takes no `:test`"),
        ("(position 1 '(1) :count 1)", "`position` takes no `:count`"),
        ("(union nil nil :tset #'equal)", "`union` takes no `:tset`"),
        ("(member 1 '(1) :test #'= :test-not #'=)", "both `:test` and `:test-not`"),
        ("(make-array 2 :element-type 'bit)", "no vectors of `bit`"),
        ("(typep #(1) '(vector single-float))", "no test for a vector of `single-float`"),
        ("(map '(vector * 3) #'1+ '(1))", "1 item is not of the type `(vector * 3)`"),
        ("(coerce 2 '(float 0.0 1.0))", "`2.0` is not of the type"),
        ("(vector-push-extend 1 (vector))", "has no fill pointer"),
        ("(equalp (make-hash-table) (make-hash-table))", "no `equalp` of two hash tables"),
        ("(intern \"A\" \"OTHER\")", "no package named \"OTHER\""),
        ("(intern \":A\")", "names start with a colon"),
        ("(character \"ab\")", "is not one character"),
        ("(getf '(:a 1 :b) :c)", "keys and values in pairs"),
        ("(pairlis '(a b) '(1))", "as many keys as values"),
        ("(case 1 (t 1) (1 2))", "its clause must be the last"),
        ("(loop for i from 9 to 0 by -1 collect i)", "a positive number after `by`"),
        ("(loop for i downto 0 collect i)", "counts down from nowhere"),
        ("(loop for i downfrom 9 below 3 collect i)", "`below` contradicts"),
        ("(loop for i to 3 to 4 collect i)", "`to` contradicts"),
        ("(loop for i below 2 for i below 3 collect i)", "binds `i` twice"),
        ("(loop with n = 5 repeat 2 sum 1 into n)", "binds `n` twice"),
        ("(loop for i below 2 collect i always i)", "both a list and the answer of a test"),
        ("(loop for i below 2 sum i maximize i)", "both a total and a maximum"),
        ("(loop for k being each hash-key of 1 using (hash-key v))", "is malformed"),
    ] {
        let fault = Loaded::default().evaluate(form).expect_err(form);
        assert!(fault.message().contains(part), "{form}: {fault}");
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
fn each_top_level_form_has_fresh_fuel_and_only_garbage_is_freed() {
    let mut loaded = Loaded::default();
    loaded.load(
        "(defparameter *seen* nil) (defparameter *key* (list 1d0))
         (defparameter *table* (make-hash-table))
         (defparameter *next* (let ((counts (vector 0))) (lambda () (incf (aref counts 0)))))",
    );
    let form = "(progn (make-list 2000000)
        (values (length (push (funcall *next*) *seen*)) (car *seen*) (incf (gethash *key* *table* 0)) *key*))";
    for call in 1..=4 {
        assert_eq!(loaded.evaluate(form).unwrap(), format!("({call} {call} {call} (1.0d0))"));
        assert!(loaded.interpreter.heap.conses.len() < 4_000_000);
    }
}
