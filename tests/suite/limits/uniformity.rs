//! The uniformity analysis gives the same verdicts in deep control flow as in shallow.

use clsl_core::Library;

use super::lines;

/// Whether a barrier may depend on `v`, which starts the same for all, after `code`. That stands
/// in a local function, in the last clause of a `cond` that has so many others.
fn is_uniform(code: &str, clauses: usize) -> bool {
    let clauses = lines(0..clauses, |i| format!("((= n {i}) (incf v))"));
    let source = format!(
        "(define-shader s (:compute :workgroup-size (8)) (&uniform (n :int))
           (let ((v n) (w n) (own (int (local-invocation-index))))
             (flet ((g () (cond {clauses} (t {code} 0)) (values))) (g))
             (when (plusp v) (barrier))))"
    );
    let error = Library::new().load("deep.clsl", &source).err();
    error.inspect(|error| assert!(error.to_string().contains("may not reach"), "{error}")).is_none()
}

#[test]
fn variables_are_followed_at_any_depth() {
    for (code, expected) in [
        ("(setf w own)", true),
        ("(setf v own)", false),
        ("(when (plusp own) (setf v 1))", false),
        ("(dotimes (i n) (setf v w) (setf w own))", false),
        ("(dotimes (i n) (setf w v) (setf w own))", true),
        ("(dotimes (i n) (setf v own) (when (= i 3) (return)) (setf v 0))", false),
        ("(dotimes (i n) (when (= i 3) (return)) (setf v own) (when (= i 4) (return)))", false),
        ("(when (= n -1) (setf v own) (return-from g (values))) (setf v 0)", false),
    ] {
        for clauses in [0, 5, 100, 2000] {
            assert_eq!(is_uniform(code, clauses), expected, "{code} after {clauses} clauses");
        }
    }
}

#[test]
fn a_store_hides_earlier_ones_at_every_depth_that_spirv_allows() {
    for clauses in [0, 5, 100, 1000] {
        assert!(is_uniform("(setf v own) (setf v 0)", clauses));
        assert!(is_uniform("(setf v own) (if (= n -1) (setf v 1) (setf v 2))", clauses));
    }
}
